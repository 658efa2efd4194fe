"""Reads JSON Lines, also as `jq` leaves them: spread over several lines, or in one array."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from angie.errors import InputError, Place

Record = dict[str, Any]
Value = TypeVar("Value")

_OPENING = re.compile(r'^[ \t]*(\[\s*)?\{\s*"', re.MULTILINE)
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")


def is_json(text: str) -> bool:
    return _OPENING.search(text, 0, 1000) is not None


def json_records(
    text: str, source: str, build: Callable[[Record], Value], expected: str
) -> Iterator[tuple[Place, Value]]:
    """What `build` makes of each record. It may take the record's keys and types on trust."""
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            record, end = decoder.raw_decode(text, start)
            value = build(record)
        except json.JSONDecodeError as error:
            message = f"this is cut off, or is not JSON ({error.msg}); expected {expected}"
            raise InputError(message, Place(source, line)) from None
        except (ArithmeticError, AttributeError, KeyError, RecursionError, TypeError, ValueError):
            raise InputError(f"expected {expected}", Place(source, line)) from None
        yield Place(source, line), value
