"""Python's values as the server reads them."""

import io
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import numpy as np

FIELDS = frozenset(
    {"op", "shape", "like", "x", "dtype", "seed", "seed2", "attrs"}
    | {"engine", "name", "slice", "format", "after", "key_path"}
)


@dataclass(frozen=True)
class Request:
    """What to POST."""

    target: str
    body: bytes
    content_type: str = "application/json"


def slice_text(index: object) -> str:
    if isinstance(index, tuple):
        return ",".join(map(slice_text, index))
    if isinstance(index, slice):
        step = [] if index.step in (None, 1) else [index.step]  # the server explains its refusal
        return ":".join("" if end is None else str(end) for end in (index.start, index.stop, *step))
    return "..." if index is ... else str(index)


def plain(value: Any, key: str = "") -> Any:
    """JSON has no infinities, and the server's parser no integers beyond int64."""
    if isinstance(value, Mapping):
        return {name: plain(item, name) for name, item in value.items() if item is not None}
    if key == "slice":
        return slice_text(value)
    if isinstance(value, type | np.dtype):
        return np.dtype(value).name
    if isinstance(value, np.ndarray | np.generic):
        data = plain(value.tolist())
        return {"dtype": value.dtype.name, "data": data} if key == "x" else data
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        return str(value)
    return value


def json_text(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def json_request(route: str, fields: Mapping[str, Any]) -> Request:
    return Request(route, json_text(plain(fields)).encode())


def tensor_request(route: str, keywords: Mapping[str, Any]) -> Request:
    """A keyword that is no field is an attribute. An array `x` goes as a .npy file."""
    fields = {name: value for name, value in keywords.items() if name in FIELDS}
    attrs = dict(fields.pop("attrs", None) or {})
    for name in keywords.keys() - FIELDS:
        if name in attrs:
            raise TypeError(f"{name} is given twice: as a keyword and in attrs")
        attrs[name] = keywords[name]
    if not hasattr(fields.get("x"), "__array__"):
        return json_request(route, fields | {"attrs": attrs or None})

    upload = io.BytesIO()
    np.save(upload, np.asarray(fields.pop("x")), allow_pickle=False)
    pairs = [
        (name, value if isinstance(value, str) else json_text(value))
        for name, value in [*plain(fields).items(), *plain(attrs).items()]
    ]
    query = urlencode(sorted(pairs))
    return Request(f"{route}?{query}", upload.getvalue(), "application/octet-stream")
