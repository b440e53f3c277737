"""docker/nginx.conf in front of three replicas, with only its addresses and paths changed."""

import hashlib
import os
import re
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest
import wire
from harness import ROOT, Client, Server
from wire import LONG_SUMMARY, TEBIBYTE, Connection, head, wait_until

pytestmark = pytest.mark.plain_build

NGINX = os.environ.get("NGINX_BINARY", ROOT / "build" / "nginx")


def substituted(text, replacements):
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, new)
    return text


class Proxy(Client):
    def __init__(self, folder, replicas):
        super().__init__(wire.free_port())
        self.folder, self.replicas = folder, replicas
        shipped = (ROOT / "docker/nginx.conf").read_text()
        (upstream,) = re.findall(r"server seedbed:8080.*", shipped)
        servers = [upstream.replace("seedbed:8080", f"127.0.0.1:{r.port}") for r in replicas]
        places = {
            "/tmp/": f"{folder}/",
            "/dev/stdout": f"{folder}/access.log",
            "listen 8080": f"listen 127.0.0.1:{self.port}",
            upstream: "\n".join(servers),
        }
        (folder / "nginx.conf").write_text(substituted(shipped, places))

    def logged(self, marker, count):
        """The last replica tried for each request whose line holds the marker."""

        def ports():
            lines = (self.folder / "access.log").read_text().splitlines()
            return [int(line.rsplit(":", 1)[1]) for line in lines if marker in line]

        wait_until(lambda: len(ports()) == count)
        return ports()

    def stored_bytes(self):
        files = [*self.folder.glob("cache/*/*/*"), *self.folder.glob("incoming/*")]
        return sum(file.stat().st_size for file in files)


def kill(replica):
    replica.process.kill()
    replica.process.wait()


@contextmanager
def cluster(*flags, env=None):
    with ExitStack() as stack:
        # Not pytest's folder: under root, nginx's workers run as nobody.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        replicas = []
        for threads in "123":
            replicas.append(Server("--threads", threads, *flags, env=env))
            stack.callback(kill, replicas[-1])
        proxy = Proxy(folder, replicas)
        command = [NGINX, "-e", "stderr", "-c", folder / "nginx.conf"]
        subprocess.run([*command, "-t", "-q"], check=True)
        nginx = stack.enter_context(subprocess.Popen([*command, "-g", "daemon off;"]))
        stack.callback(nginx.terminate)
        wait_until(lambda: wire.is_listening(proxy))
        yield proxy


@pytest.fixture(scope="module")
def proxy():
    with cluster() as running:
        yield running


def streams(replica):
    return wire.metrics(replica)["held_streams"]


def test_every_replica_gives_one_etag(proxy):
    request = {"op": "normal", "shape": [300, 5], "seed": 1, "format": "npy"}
    answers = [proxy.post("/v1/tensor?", request) for _ in range(3)]
    assert len(set(proxy.logged("POST /v1/tensor? ", 3))) == 3
    url = answers[0].headers["Content-Location"]
    answers += [proxy.get(url), *(replica.get(url) for replica in proxy.replicas)]
    assert {answer.status for answer in answers} == {200}
    assert len({(answer.headers["ETag"], answer.body) for answer in answers}) == 1
    assert proxy.get(url, {"If-None-Match": answers[0].headers["ETag"]}).status == 304


def test_a_repeat_is_served_from_the_cache_with_no_replica_left():
    url = "/v1/tensor?op=normal&shape=1000,1000&seed=2"
    with cluster() as proxy:
        first = proxy.get(url)
        assert (first.status, first.headers["X-Cache-Status"]) == (200, "MISS")
        for replica in proxy.replicas:
            kill(replica)
        second = proxy.get(url)
        assert second.headers["X-Cache-Status"] == "HIT"
        assert (second.body, second.headers["ETag"]) == (first.body, first.headers["ETag"])
        other = proxy.get(url + "0")
        assert (other.status, other.headers["Retry-After"]) == (503, "1")
        assert other.headers["Content-Type"] == "application/problem+json"
        assert "no replica" in other.json()["detail"]


@pytest.mark.parametrize("engine", ["philox", "torch"])
def test_ranges_from_different_replicas_join_into_the_right_hash(proxy, engine):
    query = f"op=uniform&shape=1000003&seed=3&engine={engine}"
    parts = [
        proxy.get(f"/v1/tensor?{query}", {"Range": f"bytes={span}"})
        for span in ["0-1000000", "1000001-2999998", "2999999-"]
    ]
    assert [part.status for part in parts] == [206] * 3
    assert len(set(proxy.logged(query, 3))) == 3
    joined = hashlib.sha256(b"".join(part.body for part in parts)).hexdigest()
    assert joined == proxy.replicas[0].get(f"/v1/summary?{query}").json()["sha256"]


def test_curl_finishes_a_download_whose_replica_was_killed(tmp_path):
    size = 1 << 27
    target, file = f"/v1/tensor?op=bits&dtype=uint8&shape={size}&seed=4", tmp_path / "x.bin"
    with cluster() as proxy:
        curl = ["curl", "--silent", "--fail", "--noproxy", "*", "--max-time", "120"]
        curl.append(proxy.url + target)
        # The unread pipe holds the download still.
        with subprocess.Popen(curl, stdout=subprocess.PIPE) as download:
            start = download.stdout.read(1 << 20)
            (serving,) = [replica for replica in proxy.replicas if streams(replica)]
            kill(serving)
            file.write_bytes(start + download.stdout.read())
        assert download.returncode == 18  # "partial file"
        assert 1 << 20 <= file.stat().st_size < size
        subprocess.run([*curl, "-C", "-", "-o", file], check=True)
        survivor = next(replica for replica in proxy.replicas if replica is not serving)
        whole = survivor.get(target).body
        assert len(whole) == size
        assert hashlib.sha256(file.read_bytes()).digest() == hashlib.sha256(whole).digest()


def test_a_tebibyte_is_neither_stored_nor_fetched_for_a_part_of_it():
    with cluster() as proxy:
        described = proxy.request("HEAD", TEBIBYTE)
        assert described.headers["Content-Length"] == str(1 << 40)
        assert proxy.get(TEBIBYTE, {"If-None-Match": described.headers["ETag"]}).status == 304
        tail = {"Range": "bytes=-9", "If-Range": described.headers["ETag"]}
        assert proxy.get(TEBIBYTE, tail).body == proxy.replicas[0].get(TEBIBYTE, tail).body
        connection = proxy.connect()
        connection.request("GET", TEBIBYTE)
        response = connection.getresponse()
        assert len(response.read(1 << 24)) == 1 << 24
        assert proxy.stored_bytes() == 0
        response.close()
        connection.close()
        wait_until(lambda: not any(map(streams, proxy.replicas)))


def test_posts_and_uploads_pass_a_dead_and_a_busy_replica():
    upload = wire.npy(np.random.default_rng(5).random(1 << 20, np.float32))
    with cluster("--max-streams", "1") as proxy:
        dead, busy, free = proxy.replicas
        expected = free.post("/v1/tensor?op=bernoulli", upload).body
        kill(dead)
        holder = busy.connect()
        holder.request("GET", TEBIBYTE)
        held = holder.getresponse()
        assert (held.status, busy.get(TEBIBYTE).status) == (200, 503)
        for _ in range(3):
            wait_until(lambda: not streams(free))
            answer = proxy.post("/v1/tensor?op=bernoulli", upload)
            assert (answer.status, answer.body) == (200, expected)
        assert proxy.logged("op=bernoulli", 3) == [free.port] * 3
        holder.close()


@pytest.mark.parametrize("form", ["npy", "json"])
def test_a_replicas_headers_arrive_unchanged(proxy, form):
    url = f"/v1/tensor?op=normal&shape=2,3&seed=6&format={form}"
    direct = proxy.replicas[0].get(url).headers
    for headers, cache in [({}, "MISS"), ({}, "HIT"), ({"If-None-Match": '"other"'}, None)]:
        relayed = proxy.get(url, headers).headers
        assert relayed["X-Cache-Status"] == cache
        for name in set(direct) - {"Date", "Connection", "Server"}:
            assert relayed.get_all(name) == direct.get_all(name), name


def test_if_match_reaches_a_replica(proxy):
    url = "/v1/tensor?op=normal&shape=5&seed=7"
    for _ in "uncached", "cached":
        assert proxy.get(url, {"If-Match": '"other"'}).status == 412
        assert proxy.get(url, {"If-Match": proxy.get(url).headers["ETag"]}).status == 200


def test_clients_of_one_url_do_not_wait_for_each_other():
    with cluster() as proxy, ExitStack() as stack:
        for _ in range(3):
            stack.enter_context(Connection(proxy, head("GET", LONG_SUMMARY)))
        # Under a cache lock, the second would be passed on only after five seconds.
        wait_until(lambda: sum(map(streams, proxy.replicas)) == 3, seconds=4)


def test_posts_to_one_url_do_not_share_an_answer(proxy):
    bodies = {proxy.tensor(op="bits", shape=4, seed=seed).tobytes() for seed in range(4)}
    assert len(bodies) == 4


def test_what_a_token_fetched_is_not_served_without_it():
    url = "/v1/tensor?op=bits&shape=4"
    with cluster(env={"SEEDBED_TOKEN": "sesame"}) as proxy:
        answer = proxy.get(url, {"Authorization": "Bearer sesame"})
        assert answer.status == 200
        assert answer.headers["Cache-Control"].startswith("private")
        assert proxy.get(url).status == 401
        assert proxy.get(url, {"Authorization": "Bearer barley"}).status == 401
        assert proxy.stored_bytes() == 0


def test_long_urls_and_headers_fit(proxy):
    url = "/v1/tensor?op=bernoulli&x=[" + ",".join(["0.5"] * 5000) + "]"
    assert [proxy.get(url).array().shape for _ in range(2)] == [(5000,)] * 2
    request = {"op": "bits", "shape": [1] * 32, "format": "safetensors", "name": "/" * 550}
    answer = proxy.post("/v1/tensor", request)
    assert answer.status == 200
    assert len(answer.headers["Content-Location"]) > 1700


def test_the_proxy_refuses_the_same_uploads_as_a_replica(proxy):
    limit = 256 << 20
    for client in proxy, proxy.replicas[0]:
        statuses = []
        for size in limit, limit + 1:
            opening = head("POST", wire.UPLOAD, {"Expect": "100-continue", "Content-Length": size})
            with Connection(client, opening) as connection:
                statuses.append(connection.headers().status)
        assert statuses == [100, 413]
    answer = proxy.post("/v1/tensor?op=bernoulli", b"", {"Content-Length": str(limit + 1)})
    assert answer.headers["Content-Type"] == "application/problem+json"
    assert "256 MiB" in answer.json()["detail"]
