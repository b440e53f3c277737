"""The rows that cross a socket. Every server here is started for the row, on loopback."""

import ctypes
import ctypes.util
import hashlib
import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from pathlib import Path

import costly
from bench_rounds import Worker, in_turns
from bench_table import OUR_ISAS, OURS, Row, Target
from bench_ways import ATTRS
from harness import Server
from wire import peak_mib

BULK_BYTES = 512 * 2**20
SMALL_BYTES = 4096
SUMMARY_BYTES = 16 * 2**20
SUMMARIES_ON_PAGE = ("float32", "bfloat16", "float8_e4m3fn", "float4_e2m1fn", "int64")
LOAD_SECONDS = 1
BULK_STREAMS = 8
# More than one stream can finish while wrk runs.
DOWNLOADS_PER_STREAM = 100

# -q leaves out the user's .curlrc.
CURL = ("curl", "-q", "--silent", "--show-error", "--fail", "--noproxy", "*", "--max-time", "120")

NGINX_CONFIG = """
daemon off;
worker_processes auto;
pid nginx.pid;
events {{}}
http {{
    sendfile off;
    access_log off;
    keepalive_requests 100000000;
    client_body_temp_path spool;
    proxy_temp_path spool;
    fastcgi_temp_path spool;
    uwsgi_temp_path spool;
    scgi_temp_path spool;
    server {{
        listen 127.0.0.1:{port} reuseport;
        root .;
    }}
}}
"""


def tensor_url(server: Server, size: int) -> str:
    return f"{server.url}/v1/tensor?op=normal&shape={size // 4}&seed=42"


@contextmanager
def our_servers(*flags: str) -> Iterator[dict[str, Server]]:
    with ExitStack() as stack:
        yield {
            side: stack.enter_context(Server("--isa", isa, *flags))
            for side, isa in OUR_ISAS.items()
        }


@contextmanager
def running(*command: str) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def nginx_serving(server: Server) -> Iterator[str]:
    """Yields the URL under which nginx serves the same tensors, each named by its size."""
    with tempfile.TemporaryDirectory() as name, socket.socket() as reserved:
        folder = Path(name)
        # Started by root, nginx reads its files as another user.
        folder.chmod(0o755)
        for size in (SMALL_BYTES, BULK_BYTES):
            subprocess.run([*CURL, "-o", folder / str(size), tensor_url(server, size)], check=True)
            (folder / str(size)).chmod(0o644)
        subprocess.run(["sync", folder / str(BULK_BYTES)], check=True)
        # Bound but never listening, this socket keeps the port from any other program.
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        (folder / "nginx.conf").write_text(NGINX_CONFIG.format(port=port))
        with running(os.environ["NGINX_BINARY"], "-p", name, "-c", "nginx.conf", "-e", "stderr"):
            url = f"http://127.0.0.1:{port}"
            patience = ["--retry", "10", "--retry-delay", "1", "--retry-connrefused"]
            warm = [*CURL, *patience, "--no-show-error", "-o", "/dev/null", f"{url}/{BULK_BYTES}"]
            subprocess.run(warm, check=True)
            yield url


def download_seconds(url: str, size: int, *flags: str) -> float:
    report = ["-o", "/dev/null", "--write-out", "%{size_download} %{time_total}"]
    received, seconds = subprocess.check_output([*CURL, *flags, *report, url]).split()
    if int(received) != size:
        raise RuntimeError(f"{url} gave {int(received)} bytes, not {size}")
    return float(seconds)


def download_rate(url: str, *flags: str) -> float:
    """In MB/s."""
    return BULK_BYTES / download_seconds(url, BULK_BYTES, *flags) / 1e6


def wrk(url: str, connections: int, pattern: str) -> re.Match[str]:
    load = ["-t1", f"-c{connections}", f"-d{LOAD_SECONDS}s", "--latency"]
    report = subprocess.check_output(["wrk", *load, url], text=True)
    found = re.search(pattern, report)
    if not found or re.search(r"Non-2xx|Socket errors|\s0 requests in", report):
        raise RuntimeError(f"some requests failed:\n{report}")
    return found


def requests_a_second(url: str) -> float:
    return float(wrk(url, 32, r"Requests/sec:\s+([\d.]+)")[1])


def p99_beside_bulk(small_url: str, bulk_url: str) -> float:
    """In milliseconds."""
    with ExitStack() as stack:
        command = [*CURL, "--fail-early", *[bulk_url] * DOWNLOADS_PER_STREAM]
        streams = [stack.enter_context(running(*command)) for _ in range(BULK_STREAMS)]
        time.sleep(0.2)
        figure, unit = wrk(small_url, 4, r"99%\s+([\d.]+)(us|ms|s)").groups()
        if any(stream.poll() is not None for stream in streams):
            raise RuntimeError(f"a bulk stream from {bulk_url} ended early")
    return float(figure) * {"us": 1e-3, "ms": 1, "s": 1e3}[unit]


def http_rows(rounds: int) -> Iterator[Row]:
    with our_servers() as servers, nginx_serving(servers[OURS]) as nginx:

        def urls(size: int) -> dict[str, str]:
            ours = {side: tensor_url(server, size) for side, server in servers.items()}
            return {**ours, "nginx": f"{nginx}/{size}"}

        small, bulk = urls(SMALL_BYTES), urls(BULK_BYTES)
        with Worker("torch") as torch:
            torch.choose(op="normal", dtype="float32", count=BULK_BYTES // 4)
            sides = {side: partial(download_rate, url) for side, url in bulk.items()}
            got = in_turns(rounds, {**sides, "torch": lambda: 4 * torch.rate("wall")})
        work = "Download 512 MiB of `normal` with curl"
        yield Row(work, got, "torch", "MB/s", Target(2, 2.3), "normal_, into warm memory")
        yield Row(work, got, "nginx", "MB/s", Target(0.9, 1.2), "cached file, sendfile off")

        with (
            tempfile.TemporaryDirectory() as folder,
            Server("--unix-socket", f"{folder}/s") as both,
        ):
            over_tcp = partial(download_rate, tensor_url(both, BULK_BYTES))
            local = partial(over_tcp, "--unix-socket", f"{folder}/s")
            got = in_turns(rounds, {OURS: local, "TCP": over_tcp})
        yield Row("The same over a Unix socket", got, "TCP", "MB/s")

        got = in_turns(rounds, {side: partial(requests_a_second, u) for side, u in small.items()})
        work = "4 KiB tensors over 32 keep-alive connections"
        yield Row(work, got, "nginx", "req/s", Target(1), "static file")

        got = in_turns(
            rounds, {s: partial(p99_beside_bulk, small[s], bulk[s]) for s in (OURS, "nginx")}
        )
        work = f"Their 99th percentile, beside {BULK_STREAMS} downloads"
        yield Row(work, got, "nginx", "ms", Target(at_most=2), "same load")


def summary_request(server: Server, dtype: str) -> dict[str, object]:
    """SUMMARY_BYTES of the first op here that has the dtype."""
    for op in ("normal", "bits", "bernoulli"):
        request = {"op": op, "dtype": dtype, "attrs": ATTRS.get(op, {})}
        sample = server.post("/v1/tensor", {**request, "shape": 1024})
        if sample.status == 200:
            return {**request, "shape": SUMMARY_BYTES // len(sample.body) * 1024}
    raise RuntimeError(f"no op makes {dtype}")


def summary_rate(server: Server, request: dict[str, object]) -> float:
    start = time.perf_counter()
    answer = server.post("/v1/summary", request)
    if answer.status != 200:
        raise RuntimeError(answer.body.decode())
    return SUMMARY_BYTES / (time.perf_counter() - start) / 1e6


@cache
def nettle() -> ctypes.CDLL:
    return ctypes.CDLL(ctypes.util.find_library("nettle"))


def nettle_sha256(data: bytes) -> None:
    """The one that seedbed uses."""
    state = ctypes.create_string_buffer(256)
    nettle().nettle_sha256_init(state)
    nettle().nettle_sha256_update(state, ctypes.c_size_t(len(data)), data)


def hash_rate(sha256: Callable[[bytes], object], data: bytes) -> float:
    start = time.perf_counter()
    sha256(data)
    return len(data) / (time.perf_counter() - start) / 1e6


def summary_rows(rounds: int) -> Iterator[Row]:
    with our_servers("--threads", "2") as servers:
        server = servers[OURS]
        for dtype in sorted(dtype["name"] for dtype in server.get("/v1/ops").json()["dtypes"]):
            request = summary_request(server, dtype)
            sides = {side: partial(summary_rate, s, request) for side, s in servers.items()}
            data = server.post("/v1/tensor", request).body
            sides["OpenSSL"] = partial(hash_rate, hashlib.sha256, data)
            if dtype == "float32":
                sides["Nettle"] = partial(hash_rate, nettle_sha256, data)
            rates = in_turns(rounds, sides)
            work = f"`{request['op']}`, {dtype}"
            yield Row(
                work, rates, "OpenSSL", "MB/s", Target(0.6), on_page=dtype in SUMMARIES_ON_PAGE
            )
            if "Nettle" in rates:
                yield Row(work, rates, "Nettle", "MB/s")


def size_rows(rounds: int) -> Iterator[Row]:
    sizes = {OURS: 10 * BULK_BYTES, "512 MiB": BULK_BYTES}
    peaks: dict[str, list[float]] = {side: [] for side in sizes}

    def from_new_server(side: str) -> float:
        with Server() as server:
            seconds = download_seconds(tensor_url(server, sizes[side]), sizes[side])
            peaks[side].append(peak_mib(server))
        return seconds

    times = in_turns(min(rounds, 3), {side: partial(from_new_server, side) for side in sizes})
    # "In proportion" and "the same memory", with a tenth allowed for noise.
    yield Row("Download 5 GiB: time", times, "512 MiB", "s", Target(at_most=11))
    work = "Download 5 GiB: the server's peak memory"
    yield Row(work, peaks, "512 MiB", "MiB", Target(at_most=1.1))


def bundle_rows(rounds: int) -> Iterator[Row]:
    headers = {
        side: costly.checkpoint(tensors, [4, 4])
        for side, tensors in ((OURS, 200_000), ("20,000", 20_000))
    }
    peaks: dict[str, list[float]] = {side: [] for side in headers}

    def from_new_server(side: str) -> float:
        with Server() as server:
            start = time.perf_counter()
            if server.post("/v1/bundle", headers[side]).status != 200:
                raise RuntimeError("the bundle was refused")
            peaks[side].append(peak_mib(server))
            return time.perf_counter() - start

    times = in_turns(min(rounds, 3), {side: partial(from_new_server, side) for side in headers})
    yield Row("A bundle of 200,000 tensors: time", times, "20,000", "s", Target(at_most=12))
    work = "A bundle of 200,000 tensors: the server's peak memory"
    yield Row(work, peaks, "20,000", "MiB", Target(at_most=12))
