"""Python's values as seedbed reads them. The cache's keys are hashes of this text, so a request
that is written differently is fetched again."""

import functools
import io
import json
import math
import os
from collections.abc import Mapping
from json.encoder import encode_basestring_ascii as quoted
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np

from ._answer import SeedbedError
from ._seeding import check_seeded, refuse_seed_of_none

FIELDS = frozenset(
    {"op", "shape", "size", "like", "x", "dtype", "attrs", "name", "format"}
    | {"engine", "version", "seed", "seed2", "key_path", "device", "offset", "spare", "after"}
    | {"then", "patches", "cast", "symmetric", "transpose", "slice"}
)

Fields = dict[str, Any]

JSON = "application/json"

json_text = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


class Request(NamedTuple):
    """What to POST."""

    target: str
    body: bytes
    content_type: str = JSON


def index_text(index: object) -> str:
    """Of one axis."""
    if isinstance(index, slice):
        step = [] if index.step in (None, 1) else [index.step]  # the server explains its refusal
        ends = (index.start, index.stop, *step)
        return ":".join("" if end is None else index_text(end) for end in ends)
    value = plain(index) if is_array(index) else index
    if isinstance(value, (list, tuple, range)):
        raise SeedbedError(
            "slice cannot pick a list of indices, as NumPy does. For one index on each axis write "
            "a tuple, such as (0, 2); for a range write np.s_[0:2]",
            422,
            "slice",
        )
    return "..." if value is ... else str(value)


def slice_text(index: object) -> str:
    return ",".join(map(index_text, index)) if isinstance(index, tuple) else index_text(index)


def is_array(value: object) -> bool:
    """Of any framework, without importing one."""
    return hasattr(value, "shape") and hasattr(value, "dtype") and not isinstance(value, type)


def is_torch(value: object, name: str) -> bool:
    return any((kind.__module__, kind.__name__) == ("torch", name) for kind in type(value).__mro__)


@functools.lru_cache(maxsize=256, typed=True)
def dtype_name(dtype: Any) -> str:
    if is_torch(dtype, "dtype"):
        return str(dtype).removeprefix("torch.").removesuffix("_x2")
    return str(np.dtype(getattr(dtype, "as_numpy_dtype", dtype)).name)  # as TensorFlow's have


def layout(array: Any) -> dict[str, Any]:
    shape = list(array.shape)
    if str(array.dtype).endswith("_x2"):  # torch counts pairs of 4-bit elements
        shape[-1] *= 2
    return {"shape": plain(shape), "dtype": dtype_name(array.dtype)}


def values_of(array: Any) -> Any:
    """NumPy cannot read a torch tensor that is on a card or has a gradient."""
    return array.detach().cpu() if is_torch(array, "Tensor") else np.asarray(array)


def plain(value: Any, key: str = "") -> Any:
    """`key` is the field that the value stands for. Of an array, a bundle's entry and an earlier
    draw's x need only what `like` does. JSON has no infinities, so those become strings."""
    if isinstance(value, Mapping):
        if key != "tensors":
            refuse_seed_of_none(value)
        return {
            name: plain(item, "like" if key == "tensors" or (key, name) == ("after", "x") else name)
            for name, item in value.items()
            if item is not None
        }
    if key == "slice":
        return slice_text(value)
    if isinstance(value, (list, tuple, range)):
        return [plain(item, key if key == "after" else "") for item in value]
    if is_array(value):
        if key == "like":
            return layout(value)
        data = plain(values_of(value).tolist())
        return {"dtype": dtype_name(value.dtype), "data": data} if key == "x" else data
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if value is None or isinstance(value, (int, str)):
        return value
    if key in ("dtype", "cast") or isinstance(value, (type, np.dtype)) or is_torch(value, "dtype"):
        return dtype_name(value)
    if is_torch(value, "device"):
        return str(value)
    if hasattr(value, "as_list"):  # TensorFlow's shape
        return value.as_list()
    raise TypeError(f"{key or 'a request'} cannot hold a value of type {type(value).__name__}")


def bundle_request(fields: Mapping[str, Any], **overrides: str) -> Request:
    if isinstance(fields, (str, bytes, os.PathLike)):
        raise TypeError("a bundle's request is a dict; read JSON with json.load or json.loads")
    if overrides and str(fields.get("format")).strip().lower() == "gguf":
        fields = {"metadata": {}, **fields}  # which keeps a cast as it is in GGUF
    return Request("/v1/bundle", json_text(plain({**fields, **overrides})).encode())


def quick_text(value: Any, key: str = "") -> str:
    """json_text(plain(value, key)), which by itself takes longer than making a small tensor."""
    kind = type(value)
    if kind is str:
        return quoted(value)
    if key not in ("slice", "after"):
        if kind is int or (kind is float and math.isfinite(value)):
            return repr(value)
        if kind is tuple or kind is list:
            return f"[{','.join(map(quick_text, value))}]"
        if kind is dict and key in ("", "attrs"):
            members = [
                f"{quoted(name)}:{quick_text(value[name], name)}"
                for name in sorted(value)
                if value[name] is not None
            ]
            return f"{{{','.join(members)}}}"
    return json_text(plain(value, key))


def upload_request(route: str, fields: Mapping[str, Any], x: Any) -> Request:
    upload = io.BytesIO()
    np.save(upload, np.asarray(values_of(x)), allow_pickle=False)
    values = plain(fields)
    attrs = values.pop("attrs", {})
    pairs = [
        (name, value if isinstance(value, str) else json_text(value))
        for name, value in [*values.items(), *attrs.items()]
    ]
    query = urlencode(sorted(pairs))
    return Request(f"{route}?{query}", upload.getvalue(), "application/octet-stream")


def gather_attrs(keywords: dict[str, Any]) -> dict[str, Any]:
    """A keyword that is no field is an attribute."""
    if FIELDS.issuperset(keywords) and "attrs" not in keywords:
        return keywords
    fields = dict(keywords)
    attrs = dict(fields.get("attrs") or {})
    for name in keywords.keys() - FIELDS:
        if name in attrs:
            raise TypeError(f"{name} is given twice: as a keyword and in attrs")
        attrs[name] = fields.pop(name)
    fields["attrs"] = attrs or None
    return fields


def tensor_request(route: str, keywords: dict[str, Any]) -> Request:
    """An array `x` goes as a .npy file."""
    refuse_seed_of_none(keywords)
    fields = gather_attrs(keywords)
    x: Any = fields.get("x")
    if x is None or not hasattr(x, "__array__") or (is_array(x) and not npy_names(x.dtype)):
        return Request(route, quick_text(fields).encode())
    return upload_request(route, fields | {"x": None}, x)


def with_numbers(request: Request, fields: Mapping[str, object]) -> Request:
    """Adds fields that a tensor's request lacks, which is much quicker than writing it again."""
    target, body, content_type = request
    for name, number in fields.items():
        if number is None:
            continue
        if content_type == JSON:
            body = body[:-1] + f',"{name}":{number}}}'.encode()
        else:
            target += "&" + urlencode({name: number})
    return Request(target, body, content_type)


def npy_names(dtype: Any) -> bool:
    """The .npy format has no name for bfloat16 and the other types that NumPy itself lacks."""
    return not dtype_name(dtype).startswith(("bfloat", "float8", "float4"))


def array_request(keywords: dict[str, Any]) -> Request:
    if "format" in keywords:
        raise TypeError("tensor() returns an array, so it takes no format")
    check_seeded(keywords)
    return tensor_request("/v1/tensor", keywords)
