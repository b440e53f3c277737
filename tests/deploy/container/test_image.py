"""Black-box tests of the container image, run by `make image-test`."""

import json
import os
import signal
import socket
import stat
import subprocess
import tarfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import Client
from test_vectors import VECTORS, mismatches
from wire import closed_port, free_port

IMAGE, IS_DOCKER = os.environ["IMAGE"], os.environ["IMAGE_TOOL"] == "docker"
ENGINE = ["docker"] if IS_DOCKER else ["podman", "--runtime", "runc"]
MEMORY = 256 << 20
# podman's own ulimits may lie above the machine's, and its health timer needs systemd.
CONFINED = f"""--read-only --cap-drop ALL --security-opt no-new-privileges --cpus 1
    --memory {MEMORY} --ulimit nofile=4096:4096 --ulimit nproc=4096:4096 --no-healthcheck""".split()


def engine(*arguments):
    return subprocess.run([*ENGINE, *arguments], check=True, stdout=subprocess.PIPE).stdout.decode()


def image_config():
    (image,) = json.loads(engine("image", "inspect", IMAGE))
    return {"Healthcheck": image.get("Healthcheck"), **image["Config"]}  # podman has it outside


class Container(Client):
    """It serves on this machine's loopback, unless it is `isolated` from every network."""

    def __init__(self, isolated=False):
        super().__init__(free_port())
        if isolated:
            network = "--network none"
        elif IS_DOCKER:
            network = f"-p 127.0.0.1:{self.port}:8080"
        else:
            network = f"--network host -e SEEDBED_HOST=127.0.0.1 -e SEEDBED_PORT={self.port}"
        self.name = engine("create", *CONFINED, *network.split(), IMAGE).strip()

    def run(self, command):
        return subprocess.run([*ENGINE, "exec", self.name, *command], capture_output=True)

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def state(self):
        return json.loads(engine("inspect", self.name))[0]["State"]

    def files(self):
        export = subprocess.Popen([*ENGINE, "export", self.name], stdout=subprocess.PIPE)
        with export, tarfile.open(fileobj=export.stdout, mode="r|") as archive:
            return [(f.name, f.uid, f.mode, f.size) for f in archive if not f.issym()]


@contextmanager
def created(**options):
    container = Container(**options)
    try:
        yield container
    finally:
        engine("rm", "--force", container.name)


@contextmanager
def started(**options):
    with created(**options) as container:
        command = [*ENGINE, "start", "--attach", container.name]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as container.process:
            try:
                container.greeting = container.process.stdout.readline().decode()
                yield container
            finally:
                engine("stop", container.name)


@pytest.fixture(scope="module")
def container():
    with started() as running:
        yield running


@pytest.fixture(scope="module")
def files():
    with created() as unstarted:
        return unstarted.files()


def test_it_is_under_20_mb(files):
    assert 1e6 < sum(size for *_, size in files) < 20e6


def test_its_user_is_not_root_and_can_write_nowhere(files):
    assert image_config()["User"] == "65534:65534"
    assert [name for name, owner, mode, _ in files if owner or mode & stat.S_IWOTH] == []


def test_each_package_comes_with_its_licence(files):
    names = {name for name, *_ in files}
    packages = {Path(name).name for name in names if "status.d/" in name}
    assert {"libc6", "libmicrohttpd12"} <= packages
    assert {f"usr/share/doc/{package}/copyright" for package in packages} <= names
    assert "usr/share/common-licenses/LGPL-2.1" in names


def test_it_listens_on_every_interface():
    with started(isolated=True) as container:
        assert container.greeting.startswith("listening on http://0.0.0.0:8080")
        assert container.run(["seedbed", "health"]).returncode == 0


def test_its_root_is_read_only(container):
    refused = container.run(["seedbed", "get", "op=bits&shape=2", "-o", "/usr/x.npy"])
    assert b"Read-only file system" in refused.stderr


def test_the_health_check_tells_a_server_from_none(container):
    form, *command = image_config()["Healthcheck"]["Test"]
    assert (form, container.run(command).returncode) == ("CMD", 0)
    with closed_port() as closed:
        assert container.run([*command, "--port", str(closed)]).returncode == 1


def test_the_server_and_get_give_the_philox_stream(container):
    query = "op=bits&shape=2"
    words = bytes.fromhex("d5e82766 8dc569e1")
    assert container.get(f"/v1/tensor?{query}").body == words
    assert container.run(["seedbed", "get", query]).stdout == words


def test_every_recorded_vector(container):
    every = [vector for vectors in VECTORS.values() for vector in vectors]
    assert every
    assert mismatches(container, every) == []


def test_a_stop_lets_a_download_finish_within_the_memory_limit_and_exits_0():
    size = 2 * MEMORY
    with started() as container:
        connection = container.connect()
        connection.request("GET", f"/v1/tensor?op=bits&dtype=uint8&shape={size}")
        response = connection.getresponse()
        with subprocess.Popen([*ENGINE, "stop", "-t", "15", container.name]) as stop:
            while container.is_listening():
                time.sleep(0.02)
            assert len(response.read()) == size
            connection.close()
        assert (stop.returncode, container.process.wait(timeout=30)) == (0, 0)
        assert container.state()["OOMKilled"] is False


def test_the_memory_limit_is_in_force(container):
    transposed = "engine=numpy-legacy&op=uniform&shape=8192,8192&transpose=1,0"  # held whole
    killed = container.run(["seedbed", "get", transposed, "-o", "/dev/null"])
    assert killed.returncode == 128 + signal.SIGKILL


def test_threads_follow_the_cpu_quota(container):
    assert "\nseedbed_threads 1\n" in container.get("/metrics").body.decode()
