"""The files of the container image, run as a container runs them: alone, and as process 1."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import BINARY, ROOT, Client

pytestmark = pytest.mark.plain_build

UNSHARE = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    if not shutil.which("dpkg-query"):
        pytest.skip("the image is made of Debian's packages")
    if subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("this machine allows no namespaces")
    folder = tmp_path_factory.mktemp("image")
    subprocess.run([ROOT / "docker/gather-files", BINARY, folder], check=True)
    return folder


@contextmanager
def contained(root, *arguments):
    # A shell's background job inherits an ignored SIGINT, and a container does not.
    command = [
        "env",
        "--default-signal",
        *UNSHARE,
        f"--root={root}",
        "/usr/bin/seedbed",
        *arguments,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def stop(process, number):
    child = int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())
    assert f"NSpid:\t{child}\t1\n" in Path(f"/proc/{child}/status").read_text()
    os.kill(child, number)
    return process.wait(timeout=20)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_the_server_stops_cleanly_with_16_threads(root, number):
    with contained(root, "serve", "--port", "0", "--threads", "16") as process:
        server = Client(int(process.stdout.readline().rsplit(b":", 1)[1]))
        assert server.tensor(op="normal", shape=4_000_000).size == 4_000_000
        assert stop(process, number) == 0


def test_get_ends_cleanly_with_16_threads(root):
    request = "engine=torch&op=normal&shape=4e6"
    with contained(root, "get", "--threads", "16", request) as process:
        assert len(process.stdout.read()) == 16_000_000
        assert process.wait(timeout=20) == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_get_stops_at_a_signal(root, number):
    with contained(root, "get", "--threads", "16", "op=normal&shape=1e11") as process:
        assert process.stdout.read(1)
        assert stop(process, number) == 128 + number
