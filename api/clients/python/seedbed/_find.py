"""The request to /v1/find for printed numbers, a file or an array."""

import io
import os
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np

from ._request import (
    Request,
    is_array,
    is_torch,
    json_text,
    npy_names,
    plain,
    values_of,
)


def npy_file(array: Any) -> bytes:
    """A dtype that the format lacks goes as opaque elements."""
    values = values_of(array)
    if not npy_names(array.dtype):
        size = values.dtype.itemsize
        if is_torch(values, "Tensor"):
            values = values.view(getattr(sys.modules["torch"], f"int{8 * size}"))
        values = np.asarray(values).view(f"V{size}")
    file = io.BytesIO()
    np.save(file, np.asarray(values), allow_pickle=False)
    return file.getvalue()


def find_request(values: Any, seed: Any, dtype: Any, name: str | None) -> Request:
    if isinstance(values, os.PathLike) or (isinstance(values, str) and os.path.isfile(values)):
        body = Path(values).read_bytes()
    elif isinstance(values, (str, bytes)):
        body = values.encode() if isinstance(values, str) else values
    elif is_array(values):
        body, dtype = npy_file(values), values.dtype if dtype is None else dtype
    else:
        body = json_text(plain(values)).encode()
    given = {"seed": seed, "dtype": dtype, "name": name}
    fields = plain({key: value for key, value in given.items() if value is not None})
    query = {
        key: item if isinstance(item, str) else json_text(item) for key, item in fields.items()
    }
    return Request(f"/v1/find?{urlencode(query)}", body, "application/octet-stream")
