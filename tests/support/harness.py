"""Starting the real binary and talking to it."""

import functools
import http.client
import json
import math
import os
import re
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("SEEDBED_BINARY", ROOT / "build" / "seedbed"))
FOUR_BIT_DTYPES = {"float4_e2m1fn", "int4", "uint4"}


@functools.cache
def host_isas() -> list[str]:
    """The instruction sets that the binary runs on this CPU, slowest first."""
    command = [str(BINARY), "get", "--isa", "unknown", "op=bits&shape=0"]
    refusal = subprocess.run(command, capture_output=True, text=True).stderr
    _, found, names = refusal.strip().partition("Allowed: auto, ")
    assert found, refusal
    return names.split(", ")[::-1]


def json_lines(path: str | Path) -> list[Any]:
    """A relative path starts at the project's root."""
    return [json.loads(line) for line in (ROOT / path).read_text().splitlines()]


def request_fields() -> list[str]:
    table = (ROOT / "api/input/fields.def").read_text()
    return re.findall(r'^SB_FIELD\(\w+, "(\w+)"', table, re.M)


def numpy_dtype(name: str) -> np.dtype[Any]:
    return np.dtype(getattr(ml_dtypes, name, name))


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)

    def array(self) -> NDArray[Any]:
        assert self.status == 200, self.body
        name, shape = self.headers["Seedbed-Dtype"], json.loads(self.headers["Seedbed-Shape"])
        codes = np.frombuffer(self.body, np.uint8)
        if name in FOUR_BIT_DTYPES:
            count = math.prod(shape)
            assert len(codes) == (count + 1) // 2
            codes = np.stack([codes & 15, codes >> 4], axis=1).ravel()[:count]
        return codes.view(numpy_dtype(name)).reshape(shape)


class Client:
    """Talks to whatever answers on a loopback port."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.url = f"http://127.0.0.1:{port}"

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def request(
        self, method: str, target: str, body: Any = None, headers: Mapping[str, str] | None = None
    ) -> Answer:
        """A body that is not bytes is sent as JSON."""
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        connection = self.connect()
        try:
            connection.request(method, target, body, dict(headers or {}))
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, target: str, headers: Mapping[str, str] | None = None) -> Answer:
        return self.request("GET", target, None, headers)

    def post(self, target: str, body: Any, headers: Mapping[str, str] | None = None) -> Answer:
        return self.request("POST", target, body, headers)

    def accepted(self, target: str = "/v1/tensor", **request: Any) -> Answer:
        answer = self.post(target, request)
        assert answer.status == 200, answer.body[:500]
        return answer

    def inferred(self, **request: Any) -> Any:
        return self.accepted("/v1/infer", **request).json()

    def tensor(self, **request: Any) -> NDArray[Any]:
        return self.post("/v1/tensor", request).array()

    def refusal(self, target: str = "/v1/tensor", status: int = 422, **request: Any) -> Any:
        """The problem that a request must be refused with."""
        answer = self.post(target, request)
        assert answer.status == status, answer.body[:300]
        assert answer.headers["Content-Type"] == "application/problem+json"
        return answer.json()


class Server(Client):
    """`seedbed serve` on a free port. Leaving the `with` block demands a clean exit."""

    def __init__(
        self, *flags: str, env: Mapping[str, str] | None = None, binary: Path = BINARY
    ) -> None:
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the process
        self.process = subprocess.Popen(
            [binary, "serve", "--port", "0", *flags],
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            env={**os.environ, **(env or {})},
        )
        assert self.process.stdout
        line = self.process.stdout.readline().decode()
        assert line.startswith("listening on http://"), self.stderr()
        super().__init__(int(line.rsplit(":", 1)[1]))
        self.url = line.split()[-1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        try:
            self.process.communicate(timeout=30)
        finally:
            self.process.kill()
        assert self.process.returncode == 0, self.stderr()
        self._stderr.close()

    def stderr(self) -> str:
        return os.pread(self._stderr.fileno(), 1 << 24, 0).decode(errors="replace")
