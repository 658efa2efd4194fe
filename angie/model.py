"""A model is a versioned folder. Each knowledge source keeps its own files in it.

Arrays are stored as safetensors and everything else as text, so opening a model runs no code.
"""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import safetensors
import safetensors.numpy

from angie.errors import InputError, ModelError, Place, UsageError
from angie.files import (
    GRAMMARS,
    PACKAGE,
    PathLike,
    read_text,
    replacing_folder,
    write_bytes,
    write_text,
)

FORMAT_VERSION = 1
MANIFEST = "model.json"
ENGLISH = PACKAGE / "models" / "english"
ENGLISH_GRAMMAR = GRAMMARS / "english"


@dataclass(frozen=True)
class Model:
    folder: Path

    @classmethod
    def open(cls, model: "ModelLike" = None) -> "Model":
        """The model in a folder; by default, the shipped English."""
        if isinstance(model, Model):
            return model
        opened = cls(ENGLISH if model is None else Path(model))
        if not opened.has(MANIFEST):
            raise ModelError(f"this is not a model: it has no {MANIFEST}", opened.place(""))
        version = opened.read_json(MANIFEST).get("version")
        if version != FORMAT_VERSION:
            message = f"the model's format is {version!r}; this ANGIE reads {FORMAT_VERSION}"
            raise ModelError(message, opened.place(MANIFEST))
        return opened

    @staticmethod
    def check_target(out: PathLike) -> None:
        """Writing a model replaces a whole folder, so that must be a model or empty."""
        target = Path(out)
        occupied = target.exists() and (not target.is_dir() or any(target.iterdir()))
        if occupied and not (target / MANIFEST).is_file():
            raise UsageError("this exists and is not a model; name a new folder", Place(str(out)))

    @classmethod
    @contextmanager
    def writing(cls, out: PathLike, *, base: "Model | None" = None) -> Iterator["Model"]:
        """Yields a draft, empty or a copy of `base`, which becomes `out` only on success."""
        target = Path(out)
        cls.check_target(out)
        with replacing_folder(target) as folder:
            draft = cls(folder)
            if base:
                _copy_files(base.folder, folder)
                if target.resolve() != ENGLISH.resolve():
                    _copy_files(base.grammar_folder, folder / "grammar")
            draft.write_json(MANIFEST, {"format": "angie model", "version": FORMAT_VERSION})
            yield draft

    @property
    def grammar_folder(self) -> Path:
        """A model holds its own grammar, but for the shipped one, whose grammar is `grammars/`."""
        own = self.folder / "grammar"
        return own if own.is_dir() else ENGLISH_GRAMMAR

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def place(self, name: str) -> Place:
        return Place(str(self.folder / name))

    def read_text(self, name: str) -> str:
        try:
            return read_text(self.folder / name)
        except InputError as error:
            raise ModelError(error.message, error.place) from None

    def read_json(self, name: str) -> dict[str, Any]:
        try:
            content = json.loads(self.read_text(name))
        except (ValueError, RecursionError) as error:
            raise damaged(self.folder / name, str(error)) from None
        if not isinstance(content, dict):
            raise damaged(self.folder / name, "it is not a JSON object")
        return content

    def write_json(self, name: str, content: Mapping[str, Any]) -> None:
        write_text(self.folder / name, json.dumps(content, indent=1, ensure_ascii=False) + "\n")

    def read_arrays(self, name: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        return read_arrays(self.folder / name)

    def write_arrays(
        self, name: str, arrays: Mapping[str, np.ndarray], header: Mapping[str, Any] | None = None
    ) -> None:
        write_arrays(self.folder / name, arrays, header)


ModelLike = Model | PathLike | None


def damaged(path: PathLike, cause: str) -> ModelError:
    return ModelError(f"the file is damaged: {cause}", Place(str(path)))


def write_arrays(
    path: PathLike, arrays: Mapping[str, np.ndarray], header: Mapping[str, Any] | None = None
) -> None:
    """Stores arrays with a JSON header and a checksum of both."""
    plain = {name: np.require(array, requirements="C") for name, array in arrays.items()}
    text = json.dumps(header or {})  # in ASCII, since a file's name in it may be any bytes
    # One metadata entry, since safetensors writes several in no fixed order.
    metadata = {"angie": f"{_checksum(plain, text)} {text}"}
    write_bytes(path, safetensors.numpy.save(plain, metadata))


def read_arrays(path: PathLike) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The arrays and header that `write_arrays` stored. A cut-off or altered file is refused."""
    with _opened(path) as (stored, checksum, text):
        arrays = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
    if checksum != _checksum(arrays, text):
        raise damaged(path, "its checksum is wrong")
    return arrays, json.loads(text)


def read_header(path: PathLike) -> dict[str, Any]:
    """The header alone, quickly and unchecked."""
    with _opened(path) as (_, _, text):
        return dict(json.loads(text))


@contextmanager
def _opened(path: PathLike) -> Iterator[tuple[Any, str, str]]:
    """The file, its checksum and its header's text."""
    try:
        with safetensors.safe_open(path, framework="numpy") as stored:
            checksum, _, text = (stored.metadata() or {}).get("angie", "").partition(" ")
            yield stored, checksum, text
    except OSError:
        raise ModelError("the file is missing or cannot be read", Place(str(path))) from None
    except (safetensors.SafetensorError, TypeError, ValueError) as error:
        raise damaged(path, str(error)) from None


def _checksum(arrays: Mapping[str, np.ndarray], header: str) -> str:
    total = crc32(header.encode())
    for name, array in sorted(arrays.items()):
        total = crc32(f"{name} {array.dtype} {array.shape}".encode(), total)
        total = crc32(array.reshape(-1).view(np.uint8).data, total)
    return f"{total:08x}"


def _copy_files(source: Path, target: Path) -> None:
    """Copies contents alone, since an installed model may be read-only."""
    for path in source.rglob("*"):
        if path.is_file():
            copy = target / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
