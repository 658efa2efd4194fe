"""Options of the form `[NAME=]FILE`."""

from pathlib import Path


def named_file(argument: str) -> tuple[str | None, Path]:
    name, sign, path = argument.partition("=")
    return (name, Path(path)) if sign and not Path(argument).exists() else (None, Path(argument))
