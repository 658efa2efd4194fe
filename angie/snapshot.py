"""A nest of records and arrays in one file, which is mapped into memory rather than read.

    checksum of the rest (8 bytes) | length of the outline (8) | outline, in JSON | arrays

The reader names the record types that it will accept, so a file cannot make it run anything.
"""

import json
import mmap
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from xxhash import xxh3_64

from angie.files import replacing

_FIELD = 8  # bytes
_ALIGNMENT = 64


def write_snapshot(path: Path, value: Any, types: Sequence[type]) -> None:
    """`types` are the named tuples and dataclasses in `value`."""
    data = bytearray()

    def outline(item: Any) -> Any:
        if isinstance(item, np.ndarray):
            data.extend(bytes(-len(data) % _ALIGNMENT))
            place = len(data)
            data.extend(bytes_of(item))
            return {"array": [dtype_to_descr(item.dtype), item.shape, place]}
        if type(item) in types:
            named = isinstance(item, tuple)
            parts = item if named else [getattr(item, each.name) for each in fields(item)]
            return {type(item).__name__: list(map(outline, parts))}
        if type(item) is dict:
            return {"dict": [[outline(key), outline(each)] for key, each in item.items()]}
        if type(item) is tuple:
            return {"tuple": list(map(outline, item))}
        if type(item) is list:
            return list(map(outline, item))
        if item is None or isinstance(item, str | int | float):
            return item
        raise TypeError(f"{type(item).__name__} is not among the types to store")

    text = json.dumps(outline(value), separators=(",", ":")).encode()
    text += b" " * (-(2 * _FIELD + len(text)) % _ALIGNMENT)
    head = len(text).to_bytes(_FIELD) + text
    checksum = xxh3_64(head)
    checksum.update(data)
    with replacing(path) as draft, draft.open("wb") as file:
        file.writelines([checksum.digest(), head, data])


def read_snapshot(path: Path, types: Sequence[type]) -> Any:
    """Raises ValueError if the file is damaged. Changing its arrays leaves the file as it is."""
    content = mapped(path)
    if content[:_FIELD] != xxh3_64(content[_FIELD:]).digest():
        raise ValueError("its checksum is wrong")
    first_array = 2 * _FIELD + int.from_bytes(content[_FIELD : 2 * _FIELD])
    makers: dict[str, Any] = {
        **{each.__name__: each for each in types},
        "tuple": lambda *items: items,
        "dict": lambda *pairs: dict(pairs),
        "array": lambda descr, shape, place: np.ndarray(
            shape, descr_to_dtype(descr), content, first_array + place
        ),
    }

    def make(record: dict[str, list]) -> Any:
        [(name, parts)] = record.items()
        if name not in makers:
            raise ValueError(f"it holds a {name}")
        return makers[name](*parts)

    return json.loads(bytes(content[2 * _FIELD : first_array]), object_hook=make)


def mapped(path: Path) -> memoryview:
    with path.open("rb") as file:
        if not file.read(1):  # an empty file cannot be mapped
            return memoryview(b"")
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))


def bytes_of(array: np.ndarray) -> memoryview:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
