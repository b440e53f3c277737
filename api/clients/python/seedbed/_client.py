"""Answers from a server."""

import io
import os
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ._answer import Bytes, RawTensor, SeedbedError, warn_caller
from ._cache import CacheEntry
from ._files import remove_abandoned_drafts
from ._request import Request, array_request, tensor_request, with_numbers
from ._source import Draws, FrameworkDraws, Source, Writer
from ._transfer import Description, Endpoint, address_of


def contents(body: io.BytesIO) -> memoryview:
    """With no copy. The array hides the view from the cycle collector, which under Python 3.13
    would close `body` first, and report a BufferError."""
    return np.frombuffer(body.getbuffer(), np.uint8).data


def default_url() -> str:
    return (os.environ.get("SEEDBED_URL") or "http://127.0.0.1:8080").strip()


def token_for(url: str) -> str:
    """SEEDBED_TOKEN is meant for the server that the environment names, and for no other."""
    try:
        is_meant = address_of(url) == address_of(default_url())
    except ValueError:
        return ""
    return os.environ.get("SEEDBED_TOKEN", "") if is_meant else ""


class Client(Source):
    """A seedbed server. Threads may share one.

    `url`, `token` and `cache` (a folder) default to SEEDBED_URL, SEEDBED_TOKEN and SEEDBED_CACHE;
    an empty string means no token or no cache. SEEDBED_TOKEN goes only to the default URL.
    `timeout` is the longest silence in seconds, and `retries` counts further attempts in a row
    that bring no new byte.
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
        self.url = url.strip() if url else default_url()
        token = token_for(self.url) if token is None else token
        cache = os.environ.get("SEEDBED_CACHE") if cache is None else cache
        self._endpoint = Endpoint(self.url, token.strip("\ufeff \t\r\n"), timeout, max(retries, 0))
        self._cache = Path(cache).expanduser().absolute() if cache else None
        self._cache_is_tidy = False

    def _tensor(self, request: Request) -> RawTensor:
        body = io.BytesIO()
        found = self._save(request, body)
        if found.dtype is None or found.shape is None:
            raise SeedbedError(f"{self.url} answered without Seedbed-Shape and Seedbed-Dtype", 200)
        return found.shape, found.dtype, contents(body)

    def _text(self, request: Request) -> bytes:
        body = io.BytesIO()
        self._endpoint.download(request, body, None)
        return body.getvalue()

    def _file(self, request: Request) -> Bytes:
        body = io.BytesIO()
        self._save(request, body)
        return contents(body)

    def _save(self, request: Request, out: BinaryIO) -> Description:
        entry = CacheEntry(self._cache, request) if self._cache else None
        if entry and not self._cache_is_tidy:  # once only, as a cache may be a large folder
            remove_abandoned_drafts(entry.path.parent)
            self._cache_is_tidy = True
        held = entry.load(out) if entry else None
        found = self._endpoint.download(request, out, held)
        if entry and found is not held and found.etag:
            try:
                entry.store(found, out)
            except OSError as error:
                warn_caller(f"seedbed cannot write its cache: {error}")
        return found

    def _draws(self) -> FrameworkDraws:
        return RemoteDraws(self, {})


class RemoteDraws:
    """A server keeps nothing between requests, so each draw says where the one before ended."""

    def __init__(self, client: Client, end: dict[str, Any]) -> None:
        self.client, self.end = client, end

    def draw(self, keywords: dict[str, Any]) -> tuple[RawTensor, Draws]:
        keywords = keywords | self.end
        raw = self.client._tensor(array_request(keywords))
        end = self.client._ask(tensor_request("/v1/position", keywords))
        return raw, RemoteDraws(self.client, end)

    def fill(self, request: Request, write: Writer) -> FrameworkDraws:
        request = with_numbers(request, self.end)
        write(self.client._open(request))
        asked = request._replace(target=request.target.replace("/v1/tensor", "/v1/position", 1))
        return RemoteDraws(self.client, self.client._ask(asked))

    def block(self, number: int) -> bytes:
        return b""

    def position(self) -> dict[str, Any]:
        return self.end
