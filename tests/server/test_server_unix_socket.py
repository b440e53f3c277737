"""--unix-socket."""

import json
import subprocess

import numpy as np
import pytest
import wire
from harness import BINARY, Server
from wire import LONG_SUMMARY, MIB, SMALL, TEBIBYTE, UPLOAD, Connection, head


@pytest.fixture
def path(tmp_path):
    return tmp_path / "socket"


def test_it_gives_what_the_port_gives(path):
    bulk, upload = "/v1/tensor?op=normal&shape=3e6", wire.npy(np.full(MIB, 0.5))
    with Server("--unix-socket", str(path), "--access-log", "-") as server:
        assert server.process.stdout.readline().decode() == f"listening on unix:{path}\n"
        with Connection(path, head("GET", SMALL) + head("GET", bulk)) as client:
            answers = [client.answer().body, client.answer().body]
            client.socket.sendall(wire.post(UPLOAD, upload))
            answers.append(client.answer().body)
        assert json.loads(server.process.stdout.readline())["client"] == "unix:"
        expected = [server.get(SMALL), server.get(bulk), server.post(UPLOAD, upload)]
        assert answers == [answer.array().tobytes() for answer in expected]
    assert not path.exists()


def test_refused_and_vanishing_clients(path):
    with Server("--unix-socket", str(path)) as server:
        with Connection(path, wire.post("/nowhere", bytes(8 * MIB))) as client:
            assert client.answer().status == 404
        with Connection(path, head("GET", TEBIBYTE)), Connection(path, head("GET", LONG_SUMMARY)):
            wire.wait_for_metric(server, "held_streams", 2)
        wire.wait_until_all_is_released(server, seconds=5)


def test_alone_it_opens_no_port_and_replaces_a_killed_server(path):
    for _ in range(2):
        command = [BINARY, "serve", "--unix-socket", path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout.readline() == f"listening on unix:{path}\n"
                assert "socket in use" in wire.complaint(wire.run("serve", "--unix-socket", path))
                assert wire.run("health", "--unix-socket", path).returncode == 0
                assert wire.run("health", env={"SEEDBED_UNIX_SOCKET": str(path)}).returncode == 0
            finally:
                process.kill()
            assert process.stdout.read() == ""
        assert "refused" in wire.complaint(wire.run("health", "--unix-socket", path))


def test_another_kind_of_file_is_left_alone(path):
    path.write_text("precious")
    assert "not a socket" in wire.complaint(wire.run("serve", "--unix-socket", path))
    assert path.read_text() == "precious"
