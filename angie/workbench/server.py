"""The workbench's web server. It listens on loopback, and answers only its own page."""

import logging
import socket
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import flask
import werkzeug.serving
from flask import request
from werkzeug.exceptions import BadRequest, Forbidden, HTTPException

from angie.errors import AngieError, UsageError
from angie.workbench.documents import Conflict
from angie.workbench.model_views import Answer
from angie.workbench.session import Session

LOOPBACK = "127.0.0.1"
MAX_UPLOAD_BYTES = 200 * 2**20
MAX_TEXT = 10_000  # characters of a word, a phrase or a transcript
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def make_server(session: Session, port: int) -> werkzeug.serving.BaseWSGIServer:
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise UsageError(f"port {port} cannot be used ({error.strerror}); try --port") from None
    with listener:
        app, descriptor = make_app(session), listener.fileno()
        return werkzeug.serving.make_server(LOOPBACK, port, app, threaded=True, fd=descriptor)


def make_app(session: Session) -> flask.Flask:
    app = flask.Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_UPLOAD_BYTES
    app.json.sort_keys = False  # type: ignore[attr-defined]
    actions: dict[str, Callable[[], Answer | None]] = {
        "open": session.open,
        "check": lambda: session.check(_field("files", dict), _field("watched", list)),
        "save": lambda: session.documents.save(_field("files", dict), _field("base", dict)),
        "coverage": lambda: session.coverage(_field("files", dict)),
        "diff": lambda: session.diff(_field("files", dict)),
        "pronounce": lambda: session.model_views.pronounce(_field("text", str)),
        "spell": lambda: session.model_views.spell(_field("text", str)),
        "align": lambda: _with_recording(session.model_views.align),
        "spot": lambda: _with_recording(session.model_views.spot),
    }
    app.before_request(_refuse_strangers)

    @app.get("/")
    def page() -> flask.Response:
        return app.send_static_file("index.html")

    @app.post(f"/api/<any({', '.join(actions)}):name>")
    def act(name: str) -> Answer:
        return actions[name]() or {}

    @app.after_request
    def guard(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(AngieError)
    @app.errorhandler(OSError)
    def fault(error: Exception) -> tuple[Answer, int]:
        return {"error": str(error)}, 409 if isinstance(error, Conflict) else 400

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> tuple[Answer, int]:
        return {"error": error.description}, error.code or 500

    return app


def _refuse_strangers() -> None:
    """Another site's page cannot send our header without asking first, which is never granted.

    A site that points its own name at this machine is caught by the host that it names.
    """
    if request.host.partition(":")[0] not in (LOOPBACK, "localhost"):
        raise Forbidden("The workbench answers only at 127.0.0.1 and localhost.")
    foreign = request.origin not in (None, f"http://{request.host}")
    if foreign or (request.method != "GET" and "X-Angie" not in request.headers):
        raise Forbidden("The workbench answers only its own page.")


def _field(name: str, kind: type) -> Any:
    """A string, or a list or dictionary of them, from the request's JSON."""
    body = request.get_json()
    value = body.get(name) if isinstance(body, dict) else None
    texts: Any = (
        value.values() if isinstance(value, dict) else value if type(value) is list else [value]
    )
    if not isinstance(value, kind) or not all(isinstance(text, str) for text in texts):
        raise BadRequest(f"`{name}` is missing or is not text.")
    if kind is not dict and any(len(text) > MAX_TEXT for text in texts):
        raise BadRequest(f"A text has at most {MAX_TEXT:,} characters.")
    return value


def _with_recording(work: Callable[[Path, str], Answer]) -> Answer:
    with TemporaryDirectory() as folder:
        recording = Path(folder) / "recording"
        request.files["audio"].save(recording)
        return work(recording, request.form["text"])
