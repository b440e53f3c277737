"""Talking to a server byte by byte, and watching its process."""

import contextlib
import http.client
import io
import os
import re
import resource
import socket
import struct
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np
import pytest
from harness import BINARY, Answer, Client, Server
from numpy.typing import ArrayLike

MIB = 1 << 20
SMALL = "/v1/tensor?op=normal&shape=1024&seed=1"
TEBIBYTE = f"/v1/tensor?op=normal&shape={1 << 38}"
LONG_SUMMARY = f"/v1/summary?op=normal&shape={1 << 32}"
REPLAY = "/v1/tensor?engine=numpy&op=normal&shape=3e9&slice="
# Each computes for minutes before it has a byte of its body to send.
LONG_WORK = [LONG_SUMMARY, REPLAY + "-4:", REPLAY + "-1000000:"]
UPLOAD = "/v1/tensor?op=bernoulli&dtype=bool"


def run(
    *arguments: str | Path, env: Mapping[str, str] | None = None, binary: Path = BINARY
) -> subprocess.CompletedProcess[str]:
    environment = {**os.environ, **(env or {})}
    return subprocess.run(
        [binary, *arguments], capture_output=True, text=True, env=environment, timeout=20
    )


def complaint(result: subprocess.CompletedProcess[str]) -> str:
    """The one line that a failed command must print."""
    assert result.returncode in (1, 2)
    assert result.stdout == ""
    assert re.fullmatch(r"seedbed: [^\n]+\n", result.stderr), result.stderr
    return result.stderr


def head(method: str, target: str, headers: Mapping[str, object] | None = None) -> bytes:
    lines = [f"{name}: {value}\r\n" for name, value in {"Host": "test", **(headers or {})}.items()]
    return f"{method} {target} HTTP/1.1\r\n{''.join(lines)}\r\n".encode("latin-1")


def post(target: str, body: bytes) -> bytes:
    return head("POST", target, {"Content-Length": len(body)}) + body


def chunked(body: bytes, size: int) -> bytes:
    pieces = [body[at : at + size] for at in range(0, len(body), size)]
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in [*pieces, b""])


def npy(values: ArrayLike) -> bytes:
    file = io.BytesIO()
    np.save(file, values)
    return file.getvalue()


def padded_request(size: int) -> bytes:
    """A JSON body of this size that asks for SMALL."""
    return b'{"op":"normal","shape":1024,"seed":1}'.ljust(size)


def reset_on_close(connection: socket.socket) -> None:
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


class Connection(contextlib.AbstractContextManager["Connection"]):
    """One connection to a server or a Unix socket. It sends `opening`, then what it is told to."""

    def __init__(self, server: Client | Path, opening: bytes = b"") -> None:
        if isinstance(server, Path):
            self.socket = socket.socket(socket.AF_UNIX)
            self.socket.settimeout(30)
            self.socket.connect(str(server))
        else:
            self.socket = socket.create_connection(("127.0.0.1", server.port), timeout=30)
        self.file = self.socket.makefile("rb")
        self.socket.sendall(opening)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.file.close()
        self.socket.close()

    def reset(self) -> None:
        reset_on_close(self.socket)
        self.close()

    def headers(self) -> Answer:
        status = self.file.readline()
        assert status.startswith(b"HTTP/1.1 "), status
        return Answer(int(status.split()[1]), http.client.parse_headers(self.file), b"")

    def answer(self) -> Answer:
        answer = self.headers()
        answer.body = self.file.read(int(answer.headers["Content-Length"]))
        return answer

    def rest(self) -> bytes:
        """All that comes until the server ends the connection."""
        pieces = []
        with contextlib.suppress(ConnectionResetError):
            while piece := self.file.read1(MIB):
                pieces.append(piece)
        return b"".join(pieces)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


@contextlib.contextmanager
def closed_port() -> Iterator[int]:
    """A port that refuses connections, and that no other program can take meanwhile."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def is_listening(server: Client) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", server.port)) == 0


def wait_until(condition: Callable[[], object], seconds: float = 20) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)


def metrics(server: Server) -> dict[str, float]:
    answer = server.get("/metrics")
    assert answer.status == 200, answer.body
    rows = (line.split() for line in answer.body.decode().splitlines() if line[0] != "#")
    return {name.removeprefix("seedbed_"): float(value) for name, value in rows}


def wait_for_metric(server: Server, name: str, value: float, seconds: float = 20) -> None:
    wait_until(lambda: metrics(server).get(name) == value, seconds)


def wait_until_all_is_released(server: Server, seconds: float = 20) -> None:
    def held() -> dict[str, float]:
        return {name: n for name, n in metrics(server).items() if name.startswith("held_") and n}

    wait_until(lambda: held() == {"held_connections": 1}, seconds)


def process_status(server: Server, field: str) -> int:
    lines = Path(f"/proc/{server.process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:"))


def peak_mib(server: Server) -> float:
    return process_status(server, "VmHWM") / 1024


def resident_mib(server: Server) -> float:
    return process_status(server, "VmRSS") / 1024


@contextlib.contextmanager
def descriptor_limit(count: int) -> Iterator[None]:
    """Sets this process's ulimit -n, or skips the test if it may not."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard < count:
        pytest.skip(f"the hard ulimit -n is {hard}, not {count}")
    resource.setrlimit(resource.RLIMIT_NOFILE, (count, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def descriptor_count(server: Server) -> int:
    return len(os.listdir(f"/proc/{server.process.pid}/fd"))


def cpu_seconds(server: Server) -> float:
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def wait_until_asleep(server: Server, seconds: float = 10) -> None:
    """Until the process passes a third of a second without using the CPU."""

    def is_asleep() -> bool:
        before = cpu_seconds(server)
        time.sleep(0.33)
        return cpu_seconds(server) == before

    wait_until(is_asleep, seconds)
