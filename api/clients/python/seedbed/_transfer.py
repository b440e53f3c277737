"""Getting one whole answer, through overload and cut connections."""

import contextlib
import http.client
import json
import os
import random
import re
import shutil
import socket
import ssl
import time
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple
from urllib.parse import urlsplit

from ._answer import SeedbedError, problem_error
from ._request import Request

CHUNK_BYTES = 1 << 20
LONGEST_PAUSE_SECONDS = 30
USUAL_PORTS = {"http": 80, "https": 443}
# An overloaded server, or a proxy whose server is restarting.
PASSING_STATUSES = (502, 503, 504)
# Not every OSError: a full disk is no reason to try again.
BROKEN_CONNECTION = (ConnectionError, TimeoutError, ssl.SSLError, http.client.HTTPException)


@dataclass(frozen=True)
class Description:
    """What the headers say of a body. A bundle has no shape or dtype."""

    etag: str | None
    shape: list[int] | None
    dtype: str | None


def describe(response: http.client.HTTPResponse) -> Description:
    shape = json.loads(response.getheader("Seedbed-Shape", "null"))
    return Description(response.getheader("ETag"), shape, response.getheader("Seedbed-Dtype"))


def refusal(response: http.client.HTTPResponse) -> SeedbedError:
    body = response.read(1 << 16)
    if response.getheader("Content-Type") == "application/problem+json":
        with contextlib.suppress(ValueError, KeyError):
            return problem_error(body, response.status)
    text = body[:200].decode(errors="replace")  # a proxy's page, say
    return SeedbedError(f"HTTP {response.status} {response.reason}: {text}", response.status)


def pause(failures: int, retry_after: str) -> None:
    seconds = max(0.1 * 2 ** min(failures, 10), int(retry_after) if retry_after.isdecimal() else 0)
    # The global generator belongs to the caller, who has probably seeded it.
    time.sleep(min(seconds, LONGEST_PAUSE_SECONDS) * random.SystemRandom().uniform(1, 1.25))


class UnixConnection(http.client.HTTPConnection):
    def __init__(self, path: str, timeout: float) -> None:
        super().__init__("localhost", timeout=timeout)
        self.path = path

    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(self.timeout)
        self.sock.connect(self.path)


class Address(NamedTuple):
    """Two spellings of one URL have equal addresses."""

    scheme: str
    host: str  # or a socket's path
    port: int = 0
    prefix: str = ""


def address_of(url: str) -> Address:
    if url.startswith("unix:") and not re.match(r"unix:\d+(/|$)", url):  # or a host so named
        path = os.path.expanduser(url.removeprefix("unix:").removeprefix("//"))
        return Address("unix", os.path.abspath(path))
    parts = urlsplit(url if "://" in url else f"http://{url}")
    if parts.scheme not in USUAL_PORTS or not parts.hostname or "@" in parts.netloc:
        raise ValueError(
            "the URL must be http(s)://HOST[:PORT][/PREFIX], without credentials, or unix:PATH"
        )
    port = USUAL_PORTS[parts.scheme] if parts.port is None else parts.port
    return Address(parts.scheme, parts.hostname, port, parts.path.rstrip("/"))


class Endpoint:
    def __init__(self, url: str, token: str, timeout: float, retries: int) -> None:
        self.url, self.address, self.timeout, self.retries = url, address_of(url), timeout, retries
        self.credentials = {"Authorization": f"Bearer {token}"} if token else {}
        self.reached = False

    def connection(self) -> http.client.HTTPConnection:
        """http.client follows no redirect and takes no proxy, so the token goes nowhere else."""
        scheme, host, port, _ = self.address
        if scheme == "unix":
            return UnixConnection(host, self.timeout)
        kind = http.client.HTTPSConnection if scheme == "https" else http.client.HTTPConnection
        return kind(host, port, timeout=self.timeout)

    def download(self, request: Request, out: BinaryIO, held: Description | None) -> Description:
        """Leaves the body in `out`. `held` describes a body that is there already, and is itself
        returned if that one is still right."""
        transfer = Transfer(self, request, out, held)
        failures = furthest = 0
        while True:
            try:
                return transfer.attempt()
            except SeedbedError as error:
                if error.status == 401 and not self.credentials:
                    advice = "Give Client a token; SEEDBED_TOKEN is sent only to SEEDBED_URL"
                    raise SeedbedError(f"{error.detail}. {advice}", 401, error.field) from None
                if error.status not in PASSING_STATUSES and error.field != "Range":
                    raise
                failure = error
            except BROKEN_CONNECTION as error:
                failure = SeedbedError(f"the connection to {self.url} failed: {error!r}")
            if transfer.received > furthest:
                failures, furthest = 0, transfer.received
            if failures == self.retries:
                raise failure
            pause(failures, transfer.retry_after)
            failures += 1


class Transfer:
    def __init__(
        self, endpoint: Endpoint, request: Request, out: BinaryIO, held: Description | None
    ) -> None:
        self.endpoint, self.request, self.out, self.held = endpoint, request, out, held
        self.begun: Description | None = None
        self.retry_after = ""

    @property
    def received(self) -> int:
        return self.out.tell() if self.begun else 0

    def headers(self) -> dict[str, str]:
        headers = {"Content-Type": self.request.content_type, **self.endpoint.credentials}
        if self.begun and self.begun.etag and self.received:
            headers |= {"Range": f"bytes={self.received}-", "If-Range": self.begun.etag}
        elif self.held and self.held.etag:
            headers["If-None-Match"] = self.held.etag
        return headers

    def attempt(self) -> Description:
        self.retry_after = ""
        with contextlib.closing(self.endpoint.connection()) as connection:
            try:
                connection.connect()
            except OSError as error:
                # It may be restarting, or the queue of its unix socket is full.
                if self.endpoint.reached or isinstance(error, BlockingIOError):
                    raise ConnectionError(error) from error
                raise SeedbedError(f"cannot reach {self.endpoint.url}: {error}") from error
            self.endpoint.reached = True
            target = self.endpoint.address.prefix + self.request.target
            # A server that refuses a large body answers without reading it.
            with contextlib.suppress(ConnectionError):
                connection.request("POST", target, self.request.body, self.headers())
            with connection.getresponse() as response:
                return self.receive(response)

    def receive(self, response: http.client.HTTPResponse) -> Description:
        continues = response.getheader("Content-Range", "").startswith(f"bytes {self.received}-")
        if response.status == 304 and self.held:
            return self.held
        if response.status == 200:
            self.begun, self.held = describe(response), None
            self.out.seek(0)
            self.out.truncate()
        elif not (response.status == 206 and continues and self.begun == describe(response)):
            self.retry_after = response.getheader("Retry-After", "")
            error = refusal(response)
            if error.field == "Range":  # too far for a sequential engine to replay: start again
                self.begun = None
            raise error
        shutil.copyfileobj(response, self.out, CHUNK_BYTES)
        if response.length:  # read(n) takes an early end for the end
            raise http.client.IncompleteRead(b"", response.length)
        return describe(response)
