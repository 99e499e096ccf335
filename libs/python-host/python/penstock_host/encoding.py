"""JSON for whatever a plugin hands over.

orjson takes the common case. The standard library takes what orjson refuses: lone surrogates
and integers beyond 64 bits.
"""

import dataclasses
import datetime
import enum
import json
import math
from collections import deque
from collections.abc import Mapping, Set
from typing import Any

import orjson
from pydantic import BaseModel

JsonObject = dict[str, Any]

MAX_DEPTH = 255


def decode(text: bytes | bytearray) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return json.loads(text)


def encode(value: object) -> bytes:
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:
        # Only a lone surrogate is escaped: escaping all that is not ASCII could triple the size.
        text = json.dumps(plain(value), ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="backslashreplace")


def copy_json(value: JsonObject) -> JsonObject:
    """For what came off the wire. Many times faster than copying in Python."""
    copy: JsonObject = decode(encode(value))
    return copy


def to_text(value: object) -> str:
    return json.dumps(plain(value), indent=2, ensure_ascii=False)


def is_json(value: object) -> bool:
    """Whether the value is JSON as it stands, with nothing approximated."""
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError, RecursionError):
        return False
    return True


def plain(value: object, depth: int = 0) -> Any:
    """The nearest JSON value. Only a cycle, or nesting as deep as one, has none."""
    if depth > MAX_DEPTH:
        raise ValueError("The value contains itself, or is nested too deeply for JSON.")
    depth += 1
    match value:
        case enum.Enum():
            return plain(value.value, depth)
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Mapping():
            return {_key(key): plain(item, depth) for key, item in value.items()}
        case list() | tuple() | Set() | deque():
            return [plain(item, depth) for item in value]
        case bytes() | bytearray():
            return value.decode(errors="replace")
        case datetime.date() | datetime.time():
            return value.isoformat()
        case BaseModel():
            return plain(value.model_dump(), depth)
    if dataclasses.is_dataclass(value):
        names = (field.name for field in dataclasses.fields(value))
        return {name: plain(getattr(value, name), depth) for name in names}
    return str(value)


def _key(key: object) -> str:
    return key if isinstance(key, str) else str(key)
