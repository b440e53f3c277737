"""Black-box tests of the container image, run by `make image-test`."""

import json
import os
import platform
import signal
import stat
import subprocess
import tarfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import Client
from test_vectors import VECTORS, mismatches, uses_libm
from wire import closed_port, free_port

IMAGE, TOOL = os.environ["IMAGE"], os.environ["IMAGE_TOOL"]


def tool(*arguments):
    return subprocess.run([TOOL, *arguments], check=True, stdout=subprocess.PIPE).stdout.decode()


def image_config():
    if TOOL == "docker":
        return json.loads(tool("image", "inspect", IMAGE))[0]["Config"]
    return json.loads(tool("inspect", "--type", "image", IMAGE))["Docker"]["config"]


class DockerContainer(Client):
    def __init__(self):
        super().__init__(free_port())
        confined = ["--read-only", "--cap-drop", "ALL", "--cpus", "1"]
        self.name = tool("create", *confined, "-p", f"127.0.0.1:{self.port}:8080", IMAGE).strip()

    def start_command(self):
        return ["docker", "start", "--attach", self.name]

    def run(self, command):
        return subprocess.run(["docker", "exec", self.name, *command], stdout=subprocess.PIPE)

    def files(self):
        export = subprocess.Popen(["docker", "export", self.name], stdout=subprocess.PIPE)
        with export, tarfile.open(fileobj=export.stdout, mode="r|") as archive:
            return [(f.name, f.uid, f.mode, f.size) for f in archive if not f.issym()]

    def terminate(self):
        tool("kill", "--signal", "TERM", self.name)

    def remove(self):
        tool("rm", "--force", self.name)


class BuildahContainer(Client):
    """A chroot with the image's user and variables, on the host's network."""

    def __init__(self):
        super().__init__(free_port())
        self.name = tool("from", "--pull-never", IMAGE).strip()
        self._run = ["buildah", "run", "--isolation", "chroot"]
        self._run += ["--env", f"SEEDBED_PORT={self.port}", self.name, "--"]

    def start_command(self):
        config = image_config()
        return self._run + config["Entrypoint"] + config["Cmd"]

    def run(self, command):
        return subprocess.run(self._run + command, stdout=subprocess.PIPE)

    def files(self):
        root = Path(tool("mount", self.name).strip())
        found = [(str(path.relative_to(root)), path.lstat()) for path in [root, *root.rglob("*")]]
        return [(name, s.st_uid, s.st_mode, s.st_size) for name, s in found]

    def server_pid(self):
        pid = self.process.pid
        while children := "".join(
            path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")
        ):
            pid = int(children)
        return pid

    def terminate(self):
        os.kill(self.server_pid(), signal.SIGTERM)

    def remove(self):
        tool("rm", self.name)


@contextmanager
def created():
    container = DockerContainer() if TOOL == "docker" else BuildahContainer()
    try:
        yield container
    finally:
        container.remove()


@contextmanager
def started():
    with created() as container:
        container.process = subprocess.Popen(container.start_command(), stdout=subprocess.PIPE)
        try:
            container.greeting = container.process.stdout.readline().decode()
            yield container
        finally:
            if container.process.poll() is None:
                container.terminate()
            container.process.communicate(timeout=30)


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


def test_it_listens_on_every_interface(container):
    assert container.greeting.startswith("listening on http://0.0.0.0:")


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


def test_vectors_that_hold_on_every_host(container):
    exact = [v for vectors in VECTORS.values() for v in vectors if not uses_libm(container, v)]
    assert exact
    assert mismatches(container, exact) == []


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the reference libm is x86-64's")
def test_its_libm_is_the_reference(container):
    assert container.get("/v1/engines").json()["libm"]["matches_reference"] is True
    dependent = [v for vectors in VECTORS.values() for v in vectors if uses_libm(container, v)]
    assert dependent
    assert mismatches(container, dependent) == []


def test_sigterm_lets_a_download_finish_and_exits_0():
    size = 1 << 26
    with started() as container:
        connection = container.connect()
        connection.request("GET", f"/v1/tensor?op=bits&dtype=uint8&shape={size}")
        response = connection.getresponse()
        container.terminate()
        assert len(response.read()) == size
        connection.close()
        assert container.process.wait(timeout=30) == 0


@pytest.mark.skipif(TOOL != "docker", reason="buildah's chroot has no CPU quota")
def test_threads_follow_the_cpu_quota(container):
    assert "\nseedbed_threads 1\n" in container.get("/metrics").body.decode()
