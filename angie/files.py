"""Reading text, writing atomically, and where ANGIE keeps things."""

import codecs
import gzip
import io
import os
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

from angie.errors import InputError, Place

PathLike = str | os.PathLike[str]

PACKAGE = Path(__file__).parent
# A wheel holds the grammars inside the package, a checkout beside it.
GRAMMARS = PACKAGE / "grammars" if (PACKAGE / "grammars").is_dir() else PACKAGE.parent / "grammars"

MAX_FILE_BYTES = 1_000_000_000  # unzipped; some formats have a lower limit
MAX_LINE_LENGTH = 10_000_000  # characters; the longest transcript is one line of Kaldi text
_BLOCK_BYTES = 1 << 20
_NOT_TEXT = "this is not UTF-8 text; save it as plain text or CSV, in UTF-8"


def name_of(path: PathLike) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_text(path: PathLike, most: int = MAX_FILE_BYTES, encoding: str = "utf-8-sig") -> str:
    """The text of a file, plain or gzipped, or of standard input for `-`."""
    return "".join(text_blocks(path, most, encoding))


def read_lines(path: PathLike) -> Iterator[tuple[Place, str]]:
    """The lines that are not blank, stripped, each with its place."""
    name = name_of(path)
    for number, line in numbered_lines(text_blocks(path), name):
        yield Place(name, number), line.strip()


def numbered_lines(blocks: Iterable[str], name: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, of a text that comes in any number of blocks."""
    first, unfinished = 1, ""
    for block in chain(blocks, ["\n"]):
        lines = (unfinished + block).split("\n")
        if len(longest := max(lines, key=len)) > MAX_LINE_LENGTH:
            place = Place(name, first + lines.index(longest))
            raise InputError(f"a line may hold {MAX_LINE_LENGTH:,} characters", place)
        unfinished = lines.pop()
        yield from (each for each in enumerate(lines, first) if each[1].strip())
        first += len(lines)


def text_blocks(
    path: PathLike, most: int = MAX_FILE_BYTES, encoding: str = "utf-8-sig"
) -> Iterator[str]:
    """A text bit by bit, with every kind of line end made a newline."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
    line = 1
    try:
        for data in chain(_byte_blocks(path, most), [b""]):
            if "\0" in (block := decoder.decode(data, final=not data)):
                raise InputError(_NOT_TEXT, Place(name_of(path)))
            line += block.count("\n")
            yield block
    except UnicodeDecodeError as error:
        line += error.object.count(b"\n", 0, error.start)
        raise InputError(_NOT_TEXT, Place(name_of(path), line)) from None


def _byte_blocks(path: PathLike, most: int) -> Iterator[bytes]:
    place = Place(name_of(path))
    too_large = InputError(f"this is too large: it may hold {most:,} bytes", place)
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else Path(path).open("rb") as file:
            stream: Any = file
            if str(path) != "-" and file.seekable():
                if stream.peek(2).startswith(b"\x1f\x8b"):
                    stream = gzip.GzipFile(fileobj=file)
                stream.seek(most)  # so that the refusal comes before any work
                if stream.read(1):
                    raise too_large
                stream.seek(0)
            while data := stream.read(_BLOCK_BYTES):
                if (most := most - len(data)) < 0:
                    raise too_large
                yield data
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot be read: {cause}", place) from None


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields a draft path to write a file at. It takes the place of `path` only on success."""
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)  # a device or a pipe must not be replaced
        return
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = _hidden_sibling(target)
    try:
        draft.touch()
        if target.exists():
            shutil.copymode(target, draft)  # first, so that a private file's draft is private too
        yield draft
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(path: PathLike) -> Iterator[Path]:
    """Like `replacing`, for a model's folder. What a user has put in the old one is kept."""
    target = Path(path).resolve()
    draft, old = _hidden_sibling(target), _hidden_sibling(target)
    draft.mkdir(parents=True)
    try:
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        if target.exists():
            target.rename(old)
        draft.rename(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        elif old.exists():
            _move_strangers(old, target)
        shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(old, ignore_errors=True)


def _move_strangers(old: Path, new: Path) -> None:
    for entry in list(old.iterdir()):
        moved = new / entry.name
        if not (entry.suffix == ".safetensors" or os.path.lexists(moved)):
            entry.rename(moved)
        elif entry.is_dir() and moved.is_dir() and not entry.is_symlink():
            _move_strangers(entry, moved)


def write_bytes(path: PathLike, data: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(data)


def write_text(path: PathLike, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))  # a file's name may be any bytes


def cache_folder() -> Path:
    """Where things that can be made again are kept: $ANGIE_CACHE, or the user's cache."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("ANGIE_CACHE") or user_cache_path("angie"))


def _hidden_sibling(target: Path) -> Path:
    return target.with_name(f".{os.urandom(4).hex()}.{target.name[-100:]}")
