"""Texts by their keys, held in arrays, so that a cached table is ready without being read."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np

_KEY, _VALUE = b"\xff", b"\xfe"  # open each; no UTF-8 text has these bytes


@dataclass(frozen=True, eq=False)
class TextTable:
    """A hash table. A key has no line end in it."""

    entries: np.ndarray  # bytes, bucket by bucket
    starts: np.ndarray  # [bucket + 1]: into `entries`
    order: np.ndarray  # bytes: the keys as they were given, one a line

    @classmethod
    def of(cls, texts: Mapping[str, str]) -> "TextTable":
        buckets = [b""] * (len(texts) + 1)
        for key, value in zip(map(str.encode, texts), map(str.encode, texts.values()), strict=True):
            buckets[crc32(key) % len(buckets)] += _KEY + key + _VALUE + value
        entries, order = b"".join(buckets), "".join([f"{key}\n" for key in texts]).encode()
        starts = np.cumsum([0, *map(len, buckets)])
        return cls(np.frombuffer(entries, np.uint8), starts, np.frombuffer(order, np.uint8))

    def __len__(self) -> int:
        return len(self.starts) - 2

    def keys(self) -> list[str]:
        return self.order.tobytes().decode().split("\n")[:-1]

    def get(self, key: str) -> str | None:
        (entries, starts), wanted = self._views, key.encode("utf-8", "surrogatepass")
        number = crc32(wanted) % (len(starts) - 1)
        bucket = entries[starts[number] : starts[number + 1]].tobytes()
        _, found, rest = bucket.partition(_KEY + wanted + _VALUE)
        return rest.partition(_KEY)[0].decode() if found else None

    @cached_property
    def _views(self) -> tuple[memoryview, memoryview]:
        """Python indexes these several times faster than arrays."""
        return self.entries.data, self.starts.data
