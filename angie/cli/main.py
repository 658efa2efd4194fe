"""The `angie` command: finds the subcommand, and turns faults into messages."""

import atexit
import errno
import gc
import logging
import os
import signal
import sys
from importlib import import_module

import typer

from angie.cli.outputs import checked
from angie.errors import AngieError

# Each command's name, and the function (or group of commands) in this package that serves it.
COMMANDS = {
    "parse": "parse:parse",
    "pronounce": "pronounce:pronounce",
    "spell": "pronounce:spell",
    "phones": "phones:phones",
    "align": "align:align",
    "spot": "spot:spot",
    "index": "index:index",
    "recognize": "recognize:recognize",
    "perplexity": "perplexity:perplexity",
    "serve": "serve:serve",
    "grammar": "grammar:app",
    "train lexicon": "train_lexicon:lexicon",
    "train phones": "train_phones:phones",
    "train acoustics": "train_acoustics:acoustics",
    "train durations": "train_durations:durations",
    "train lm": "train_lm:lm",
    "train sentences": "train_sentences:sentences",
    "score words": "score_words:words",
    "score phones": "score_phones:phones",
    "score spots": "score_spots:spots",
    "score pronunciations": "score_pronunciations:pronunciations",
}
GROUPS = {"train": "Make or retrain a part of a model.", "score": "Score results."}
WITHOUT_SCIPY = {"parse", "pronounce", "spell", "phones", "align", "spot", "index", "recognize"}


class _Messages(logging.Handler):
    """Writes to the standard error of the moment, which a progress bar may have taken over."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


def _group(summary: str) -> typer.Typer:
    group = typer.Typer(
        help=summary,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    group.callback()(lambda: None)  # keeps a group of one command a group
    return group


def build_app(arguments: list[str] | None = None) -> typer.Typer:
    """The command tree. Only the command that `arguments` name is loaded, if they name one."""
    named = [name for name in COMMANDS if (arguments or [])[: name.count(" ") + 1] == name.split()]
    app = _group("ANGIE sees the structure inside words, in text and in speech.")
    groups = {"": app}
    for name in named or COMMANDS:
        module, attribute = COMMANDS[name].split(":")
        group, _, verb = name.rpartition(" ")
        if group not in groups:
            groups[group] = _group(GROUPS[group])
            app.add_typer(groups[group], name=group)
        served = getattr(import_module(f"angie.cli.{module}"), attribute)
        if isinstance(served, typer.Typer):
            for each in served.registered_commands:
                each.callback = each.callback and checked(each.callback)
            groups[group].add_typer(served, name=verb)
        else:
            groups[group].command(verb)(checked(served))
    return app


def _hide_blas() -> None:
    """numba imports much of SciPy just to see whether this is there. No kernel uses it."""
    sys.modules.setdefault("scipy.linalg.cython_blas", None)  # type: ignore[arg-type]


def main(arguments: list[str] | None = None) -> None:
    # Work is shared out by input, so a library's own threads would only break `--jobs`.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Modules and results are many small objects, with few cycles to collect, now or at the end.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # A polite kill unwinds as Ctrl-C does, so that no draft of an output is left behind.
    for kill in signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM):
        if signal.getsignal(kill) != signal.SIG_IGN:  # as under nohup
            signal.signal(kill, lambda number, _: sys.exit(128 + number))
    log = logging.getLogger("angie")
    log.handlers = [_Messages()]
    log.setLevel(logging.INFO)
    if arguments is None:  # the process is the command's alone
        arguments = sys.argv[1:]
        if WITHOUT_SCIPY.intersection(arguments[:1]):
            _hide_blas()
    try:
        build_app(arguments)(arguments, prog_name="angie")
    except AngieError as error:
        log.error("error: %s", error)
        sys.exit(2)
    except KeyboardInterrupt:  # while a command is being loaded; typer sees to the rest
        sys.exit(128 + signal.SIGINT)
    except MemoryError:
        log.error("error: out of memory")
        sys.exit(2)
    except OSError as error:
        cause = "the disk is full" if error.errno == errno.ENOSPC else error.strerror or error
        log.error("error: %s%s", f"{error.filename}: " if error.filename else "", cause)
        sys.exit(2)
