import io

import numpy as np
import pytest
import soundfile
from tiny_grammar import TINY, write, write_words

from angie.workbench.server import make_app, make_server
from angie.workbench.session import Session

OURS = {"X-Angie": "workbench"}
MAIN = 'include "tiny.grammar"\ninclude "../outside.grammar"\ninclude "notes.txt"\n'
FILES = {"main.grammar": MAIN, "tiny.grammar": TINY}
EDITED = FILES | {"tiny.grammar": TINY + "layer part\nONSET -> p t\n"}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "grammar").mkdir()
    for name, text in (FILES | {"../outside.grammar": "", "notes.txt": ""}).items():
        write(tmp_path / "grammar", name, text)
    return tmp_path / "grammar"


@pytest.fixture
def client(folder):
    return make_app(Session(folder, dictionary=write_words(folder.parent))).test_client()


def ask(client, name, **body):
    return client.post(f"/api/{name}", json=body, headers=OURS)


def test_edits_are_parsed_but_not_written(client, folder):
    parses = ask(client, "check", files=EDITED, watched=["PTA", "P A", "tap"]).json["parses"]
    assert [(each.get("syllables"), each["changed"]) for each in parses] == [
        ("P T A", True),
        ("P A", False),
        (None, False),
    ]
    assert ask(client, "diff", files=EDITED).json["gained"] == ["pta", "pti"]
    assert (folder / "tiny.grammar").read_text() == TINY


def test_save_writes_the_edit(client, folder):
    assert ask(client, "open").json["files"] == FILES
    assert ask(client, "save", files=EDITED, base=FILES).status_code == 200
    assert (folder / "tiny.grammar").read_text() == EDITED["tiny.grammar"]


def test_an_outside_change_is_never_overwritten(client, folder):
    write(folder, "tiny.grammar", TINY + "// theirs\n")
    both = EDITED | {"main.grammar": MAIN + "// ours\n"}
    assert ask(client, "save", files=both, base=FILES).status_code == 409
    assert (folder / "tiny.grammar").read_text().endswith("// theirs\n")
    assert (folder / "main.grammar").read_text() == MAIN


@pytest.mark.parametrize("name", ["../outside.grammar", "notes.txt", "new.grammar"])
def test_no_other_file_can_be_written(client, folder, name):
    assert ask(client, "save", files={name: "x"}, base={name: ""}).status_code == 400
    assert not (folder / name).exists() or (folder / name).read_text() == ""


def test_a_model_s_own_grammar_is_read_only(folder, tmp_path):
    write(tmp_path, "model.json", '{"version": 1}')
    client = make_app(Session(model=tmp_path)).test_client()
    assert "not saved" in ask(client, "save", files=EDITED, base=FILES).json["error"]
    assert (folder / "tiny.grammar").read_text() == TINY


@pytest.mark.parametrize(
    "headers",
    [
        {},
        OURS | {"Origin": "http://site.example"},
        OURS | {"Origin": "http://localhost:1"},
        OURS | {"Origin": "null"},
        OURS | {"Host": "site.example", "Origin": "http://site.example"},
    ],
)
def test_other_sites_are_refused(client, folder, headers):
    response = client.post("/api/save", json={"files": EDITED, "base": FILES}, headers=headers)
    assert response.status_code == 403
    assert (folder / "tiny.grammar").read_text() == TINY


def test_it_listens_on_loopback_alone(folder):
    server = make_server(Session(folder), 0)
    with server.socket as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"files": [], "watched": []},
        {"files": FILES, "watched": 3},
        {"files": FILES, "watched": [3]},
        {"files": FILES, "watched": ["a"] * 51},
        {"files": FILES, "watched": ["a" * 10_001]},
    ],
)
def test_a_bad_request_gets_a_message(client, body):
    response = ask(client, "check", **body)
    assert (response.status_code, list(response.json)) == (400, ["error"])


def test_a_file_that_is_no_recording(client):
    data = {"audio": (io.BytesIO(b"words"), "a.wav"), "text": ""}
    error = client.post("/api/align", data=data, headers=OURS).json["error"]
    assert error.startswith("The recording cannot be used")


def test_a_recording_that_is_too_long(client):
    long = io.BytesIO()
    soundfile.write(long, np.zeros(8000 * 125), 8000, format="WAV")
    form = {"audio": (io.BytesIO(long.getvalue()), "long.wav"), "text": "tap"}
    assert "at most 120 s" in client.post("/api/align", data=form, headers=OURS).json["error"]
