"""A digest of a module's code, so that nothing compiled by older code is ever used."""

import re
from functools import cache
from pathlib import Path

from xxhash import xxh3_128

from angie.files import PACKAGE

_IMPORT = re.compile(r"from (angie[\w.]*) import (\([^)]*|.*)")
_STORAGE = {"angie.cache", "angie.errors"}  # which cannot change what is compiled


@cache
def code_digest(module: str) -> str:
    """Covers all of ANGIE that the module imports, however indirectly."""
    reached, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in reached and name not in _STORAGE:
            reached.add(name)
            waiting += _read(name)[1]
    return xxh3_128(b"".join(_read(name)[0] for name in sorted(reached))).hexdigest()


@cache
def _read(module: str) -> tuple[bytes, list[str]]:
    """The digest of its own text, and the names that it imports. Nothing, if it is no module."""
    path = f"{PACKAGE.parent}/{module.replace('.', '/')}"
    for file in Path(f"{path}.py"), Path(path, "__init__.py"):
        if file.is_file():
            text, imported = file.read_bytes(), []
            for source, names in _IMPORT.findall(text.decode()):
                imported.append(source)
                if _is_package(source):
                    imported += [f"{source}.{name}" for name in re.findall(r"\w+", names)]
            return xxh3_128(text).digest(), imported
    return b"", []


@cache
def _is_package(module: str) -> bool:
    return PACKAGE.parent.joinpath(*module.split(".")).is_dir()
