import io
import json
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from ._files import CacheEntry, replacing
from ._request import Request, json_request, tensor_request
from ._transfer import Description, Endpoint, SeedbedError


class Client:
    """A seedbed server. Threads may share one.

    `url`, `token` and `cache` (a folder) default to SEEDBED_URL, SEEDBED_TOKEN and SEEDBED_CACHE;
    an empty string means no token or no cache. `timeout` is the longest silence in seconds, and
    `retries` counts further attempts in a row that bring no new byte.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        cache: str | os.PathLike[str] | None = None,
        timeout: float = 300,
        retries: int = 8,
    ) -> None:
        self.url = (url or os.environ.get("SEEDBED_URL") or "http://127.0.0.1:8080").strip()
        token = os.environ.get("SEEDBED_TOKEN", "") if token is None else token
        cache = os.environ.get("SEEDBED_CACHE") if cache is None else cache
        self._endpoint = Endpoint(self.url, token.strip("\ufeff \t\r\n"), timeout, max(retries, 0))
        self._cache = Path(cache).expanduser().absolute() if cache else None

    def tensor(self, op: str, shape: Any = None, **keywords: Any) -> NDArray[Any]:
        """A new, writable array. Keywords are the request's fields and the op's attributes:

        client.tensor("normal", (2, 3), seed=42, std=0.02, dtype="bfloat16", slice=np.s_[1:])
        """
        if "format" in keywords:
            raise TypeError("tensor() returns an array, so it takes no format")
        body = io.BytesIO()
        request = tensor_request("/v1/tensor", {"op": op, "shape": shape, **keywords})
        found = self._fetch(request, body)
        if found.dtype is None or found.shape is None:
            raise SeedbedError(f"{self.url} answered without Seedbed-Shape and Seedbed-Dtype", 200)
        dtype = np.dtype(getattr(ml_dtypes, found.dtype, found.dtype))
        return np.frombuffer(body.getbuffer(), dtype).reshape(found.shape)

    def bundle(self, request: Mapping[str, Any], path: str | os.PathLike[str]) -> Path:
        """Writes a /v1/bundle request's safetensors file, whole or not at all."""
        with replacing(Path(path)) as file:
            self._fetch(json_request("/v1/bundle", request), file)
        return Path(path)

    def infer(self, op: str, shape: Any = None, **keywords: Any) -> dict[str, Any]:
        """The shape, dtype, size and ETag that tensor() would get."""
        return self._ask("/v1/infer", {"op": op, "shape": shape, **keywords})

    def summary(self, op: str, shape: Any = None, **keywords: Any) -> dict[str, Any]:
        """The tensor's SHA-256, range, moments and histogram, without downloading it."""
        return self._ask("/v1/summary", {"op": op, "shape": shape, **keywords})

    def _ask(self, route: str, keywords: Mapping[str, Any]) -> dict[str, Any]:
        body = io.BytesIO()
        self._endpoint.download(tensor_request(route, keywords), body, None)
        return dict(json.loads(body.getvalue()))

    def _fetch(self, request: Request, out: BinaryIO) -> Description:
        entry = CacheEntry(self._cache, request) if self._cache else None
        held = entry.load(out) if entry else None
        found = self._endpoint.download(request, out, held)
        if entry and found is not held and found.etag:
            try:
                entry.store(found, out)
            except OSError as error:
                warnings.warn(f"seedbed cannot write its cache: {error}", stacklevel=3)
        return found
