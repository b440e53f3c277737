"""The rows that cross a socket. Every server here is started for the row, on loopback."""

import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bench_rounds import Row, Worker, in_turns
from harness import Server
from wire import peak_mib

BULK_BYTES = 512 * 2**20
SMALL_BYTES = 4096
LOAD_SECONDS = 2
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


def download_seconds(url: str, size: int) -> float:
    report = ["-o", "/dev/null", "--write-out", "%{size_download} %{time_total}"]
    received, seconds = subprocess.check_output([*CURL, *report, url]).split()
    if int(received) != size:
        raise RuntimeError(f"{url} gave {int(received)} bytes, not {size}")
    return float(seconds)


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
    with Server() as server, nginx_serving(server) as nginx:
        small, bulk = tensor_url(server, SMALL_BYTES), tensor_url(server, BULK_BYTES)
        small_file, bulk_file = f"{nginx}/{SMALL_BYTES}", f"{nginx}/{BULK_BYTES}"
        with Worker("torch") as torch:
            torch.choose(op="normal", dtype="float32", count=BULK_BYTES // 4)
            got = in_turns(
                rounds,
                {
                    "ours": lambda: BULK_BYTES / download_seconds(bulk, BULK_BYTES) / 1e6,
                    "nginx": lambda: BULK_BYTES / download_seconds(bulk_file, BULK_BYTES) / 1e6,
                    "torch": lambda: 4 * torch.rate("wall"),
                },
            )
        work = "Download 512 MiB of `normal` with curl"
        yield Row(work, got["ours"], "torch (normal_, into warm memory)", got["torch"], "MB/s", 2)
        yield Row(work, got["ours"], "nginx (cached file, sendfile off)", got["nginx"], "MB/s", 0.9)

        got = in_turns(
            rounds,
            {
                "ours": lambda: requests_a_second(small),
                "nginx": lambda: requests_a_second(small_file),
            },
        )
        work = "4 KiB tensors over 32 keep-alive connections"
        yield Row(work, got["ours"], "nginx (static file)", got["nginx"], "req/s", 1)

        got = in_turns(
            rounds,
            {
                "ours": lambda: p99_beside_bulk(small, bulk),
                "nginx": lambda: p99_beside_bulk(small_file, bulk_file),
            },
        )
        work = f"p99 of 4 KiB requests beside {BULK_STREAMS} bulk streams"
        yield Row(work, got["ours"], "nginx (same load)", got["nginx"], "ms", at_most=2)


def size_rows(rounds: int) -> Iterator[Row]:
    large, usual = 10 * BULK_BYTES, BULK_BYTES
    peaks: dict[int, list[float]] = {large: [], usual: []}

    def from_new_server(size: int) -> float:
        with Server() as server:
            seconds = download_seconds(tensor_url(server, size), size)
            peaks[size].append(peak_mib(server))
        return seconds

    times = in_turns(
        rounds, {"large": lambda: from_new_server(large), "usual": lambda: from_new_server(usual)}
    )
    yield Row("Download 5 GiB: time", times["large"], "512 MiB", times["usual"], "s", at_most=11)
    # "The same memory", with a tenth allowed for noise.
    work = "Download 5 GiB: the server's peak memory"
    yield Row(work, peaks[large], "512 MiB", peaks[usual], "MiB", at_most=1.1)
