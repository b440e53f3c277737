"""The Python client, against the real server and through a relay that misbehaves."""

import hashlib
import json
import multiprocessing
import os
import random
import socket
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest
from harness import BINARY, Server
from outside import examples, publish, shell
from python_sources import CLIENT, same
from relay import Relay
from seedbed import Client, SeedbedError, SeedbedWarning, _files, _transfer

BIG = {"op": "normal", "shape": [300, 1000], "seed": 3}
BUNDLE = {"op": "normal", "tensors": {"w": {"shape": [500, 100]}, "slice": {"shape": [3]}}}


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that the client would have slept."""
    for name in ("SEEDBED_URL", "SEEDBED_TOKEN", "SEEDBED_CACHE"):
        monkeypatch.delenv(name, raising=False)
    slept = []
    monkeypatch.setattr(_transfer, "time", type("Clock", (), {"sleep": slept.append}))
    return slept


@pytest.fixture
def relay(server):
    with Relay(server) as running:
        yield running


def cut(size):
    def fault(answer):
        answer.body = answer.body[:size]

    return fault


def replace_with(status, content_type, body, **headers):
    def fault(answer):
        answer.status, answer.body = status, body
        answer.headers = {"Content-Type": content_type, "Content-Length": len(body), **headers}

    return fault


BUSY = replace_with(503, "application/problem+json", b'{"detail":"busy"}', **{"Retry-After": "2"})


def as_older_release(answer):
    answer.headers.replace_header("ETag", '"older"')
    answer.body = bytes(len(answer.body))


def test_token_and_early_refusal(monkeypatch):
    with Server("--max-npy-body-bytes", "1000", env={"SEEDBED_TOKEN": "sesame"}) as guarded:
        with pytest.raises(SeedbedError, match="demands a token"):
            Client(guarded.url).tensor("bits", 1, seed=0)
        monkeypatch.setenv("SEEDBED_URL", guarded.url.removeprefix("http://"))
        monkeypatch.setenv("SEEDBED_TOKEN", "sesame\r\n")
        assert Client().tensor("bits", 1, seed=0) == 0x6627E8D5
        with pytest.raises(SeedbedError, match="--max-npy-body-bytes"):
            Client().tensor("bernoulli", x=np.zeros(8 << 20), seed=0)


def test_the_variables_token_goes_only_to_the_variables_url(monkeypatch):
    with Server(env={"SEEDBED_TOKEN": "sesame"}) as guarded:
        monkeypatch.setenv("SEEDBED_TOKEN", "sesame")
        host = guarded.url.removeprefix("http://")
        for meant in "", "127.0.0.1:1", f"https://{host}", f"{host}/team", "unix:a", "ftp://a":
            monkeypatch.setenv("SEEDBED_URL", meant)
            with pytest.raises(SeedbedError, match=r"demands a token.*only to SEEDBED_URL"):
                Client(guarded.url).infer("bits", 1)
            assert Client(guarded.url, token="sesame").infer("bits", 1)
        monkeypatch.setenv("SEEDBED_URL", f"{host}/")
        assert Client(guarded.url).infer("bits", 1)


def test_a_token_follows_no_redirect_and_takes_no_proxy(relay, server, monkeypatch):
    with Relay(server) as elsewhere:
        for name in "http_proxy", "HTTP_PROXY", "all_proxy":
            monkeypatch.setenv(name, elsewhere.url)
        monkeypatch.setenv("no_proxy", "")
        relay.faults = [replace_with(307, "text/html", b"", Location=f"{elsewhere.url}/v1/infer")]
        with pytest.raises(SeedbedError, match="307"):
            Client(relay.url, token="sesame").infer("bits", 1)
        assert (relay.statuses(), elsewhere.statuses()) == ([307], [])


def test_no_server_fails_at_once(pauses):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        with pytest.raises(SeedbedError, match="cannot reach"):
            Client(f"127.0.0.1:{bound.getsockname()[1]}").tensor("bits", 1, seed=0)
    assert pauses == []


def test_retries_503_as_told_then_gives_up(relay, server, pauses):
    state = random.getstate()
    relay.faults = [BUSY] * 5
    with pytest.raises(SeedbedError, match="busy"):
        Client(relay.url, retries=2).tensor(**BIG)
    assert same(Client(relay.url, retries=2).tensor(**BIG), server.tensor(**BIG))
    assert relay.statuses() == [503] * 5 + [200]
    assert [int(seconds) for seconds in pauses] == [2] * 4
    assert random.getstate() == state


def test_a_refusal_is_not_retried(server, pauses):
    with pytest.raises(SeedbedError, match="std"):
        Client(server.url).tensor("normal", 2, seed=0, std=-1)
    assert pauses == []


@pytest.mark.parametrize("status", [502, 504])
def test_retries_while_a_proxy_has_no_server(relay, status):
    relay.faults = [replace_with(status, "text/html", b"<h1>Gateway")] * 2
    assert Client(relay.url).tensor("bits", 1, seed=0) == 0x6627E8D5
    assert relay.statuses() == [status, status, 200]


@pytest.mark.parametrize("scheme", ["unix:", "unix://"])
def test_waits_on_a_unix_socket_for_a_server_that_restarts(scheme, tmp_path, monkeypatch):
    path = str(tmp_path / "a b.sock")
    client = Client(scheme + path)
    with pytest.raises(SeedbedError, match="cannot reach"):
        client.tensor("bits", 1, seed=0)
    with Server("--unix-socket", path) as first:
        expected = first.tensor(**BIG)
        assert same(client.tensor(**BIG), expected)
    with ExitStack() as stack:
        monkeypatch.setattr(
            _transfer, "pause", lambda *_: stack.enter_context(Server("--unix-socket", path))
        )
        assert same(client.tensor(**BIG), expected)


@pytest.mark.parametrize("status", [200, 302, 500])
def test_answer_of_something_else_is_an_error(relay, status):
    relay.faults = [replace_with(status, "text/html", b"<p>Sign in")]
    with pytest.raises(SeedbedError) as caught:
        Client(relay.url).tensor(**BIG)
    assert caught.value.status == status


@pytest.mark.parametrize("engine", ["philox", "numpy"])
def test_resumes_for_as_long_as_bytes_come(relay, server, engine):
    relay.faults = [cut(1001), cut(70001), BUSY, cut(3), cut(0)]
    expected = server.tensor(**BIG, engine=engine)
    assert same(Client(relay.url, retries=2).tensor(**BIG, engine=engine), expected)
    assert relay.statuses() == [200, 206, 503, 206, 206, 206]
    assert sum(len(each.body) for each in relay.answers if each.status < 300) == expected.nbytes


def test_never_splices_two_versions(relay, server):
    relay.faults = [lambda answer: (as_older_release(answer), cut(5000)(answer))]
    assert same(Client(relay.url).tensor(**BIG), server.tensor(**BIG))
    assert relay.statuses() == [200, 200]


def test_starts_again_where_a_resume_would_replay_too_much(server):
    with Server("--max-replay-draws", "1000") as strict, Relay(strict) as relay:
        relay.faults = [cut(1 << 20)]
        got = Client(relay.url).tensor(**BIG, engine="numpy")
    assert same(got, server.tensor(**BIG, engine="numpy"))
    assert relay.statuses() == [200, 422, 200]


def test_bundle_is_whole_or_absent(relay, server, tmp_path):
    file = tmp_path / "out/model.safetensors"
    file.parent.mkdir()
    file.write_bytes(b"old")
    client = Client(relay.url, retries=1, cache=tmp_path / "cache")
    relay.faults = [cut(500), cut(0)]
    with pytest.raises(SeedbedError, match="connection"):
        client.bundle(BUNDLE, file)
    assert [path.read_bytes() for path in file.parent.iterdir()] == [b"old"]
    relay.faults = [cut(500)]
    expected = server.post("/v1/bundle", BUNDLE).body
    assert client.bundle(BUNDLE, file).read_bytes() == expected
    assert client.bundle(BUNDLE, tmp_path / "copy").read_bytes() == expected
    assert relay.statuses() == [200, 206, 200, 206, 304]


WRITER = """import pathlib, sys
from seedbed._files import replacing
with replacing(pathlib.Path("never")) as draft:
    draft.write(bytes(1 << 16))
    print(pathlib.Path(draft.name).name, flush=True)
    sys.stdin.read()"""


def test_draft_stays_only_while_its_writer_lives(server, tmp_path):
    def files_after_a_bundle():
        Client(server.url).bundle(BUNDLE, tmp_path / "model")
        return {path.name for path in tmp_path.iterdir()}

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    variables = {"PYTHONPATH": CLIENT}
    with subprocess.Popen(
        [sys.executable, "-c", WRITER], cwd=tmp_path, env=variables, **pipes
    ) as writer:
        draft = writer.stdout.readline().strip()
        os.utime(tmp_path / draft, (0, 0))
        assert files_after_a_bundle() == {"model", draft}
        writer.kill()
    (tmp_path / draft).touch()
    assert files_after_a_bundle() == {"model"}


def test_drafts_of_other_machines_go_when_old(server, tmp_path):
    folder = tmp_path / "v1"
    folder.mkdir()
    old = [".seedbed-" + "0" * 16 + ".0123abcd", ".seedbed-notes"]
    recent = [".seedbed-" + "1" * 16 + ".0123abcd"]
    just_begun = ".seedbed-" + "2" * 16 + _files.THIS_MACHINE
    for name in old + recent:
        (folder / name).write_text("begun")
    for name in old:
        os.utime(folder / name, (0, 0))
    (folder / just_begun).touch()
    Client(server.url, cache=tmp_path).tensor("bits", 1, seed=0)
    assert {path.name for path in folder.glob(".*")} == {".seedbed-notes", *recent, just_begun}


def test_cache_is_revalidated_and_shared_between_servers(relay, server, tmp_path):
    relay.faults = [as_older_release]
    assert not Client(relay.url, cache=tmp_path).tensor(**BIG).any()
    expected = Client(server.url, cache=tmp_path).tensor(**BIG)
    assert expected.all()
    assert same(Client(relay.url, cache=tmp_path).tensor(**BIG), expected)
    assert relay.statuses() == [200, 304]


def test_cache_never_answers_what_the_server_now_refuses(server, tmp_path):
    Client(server.url, cache=tmp_path).tensor(**BIG)
    refused = pytest.raises(SeedbedError, match="max-response-bytes")
    with Server("--max-response-bytes", "8") as strict, refused:
        Client(strict.url, cache=tmp_path).tensor(**BIG)


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: b"",
        lambda entry: entry[:-1],
        lambda entry: entry + b"\0",
        lambda entry: entry[:-1] + bytes([entry[-1] ^ 1]),
        lambda entry: entry.replace(b"[300,1000]", b"[1000,300]"),
    ],
)
def test_damaged_entry_is_fetched_again(relay, tmp_path, damage):
    client = Client(relay.url, cache=tmp_path)
    expected = client.tensor(**BIG)
    (entry,) = (tmp_path / "v1").iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert same(client.tensor(**BIG), expected)
    assert same(client.tensor(**BIG), expected)
    assert relay.statuses() == [200, 200, 304]


def test_cache_layout_v1_is_frozen(relay, tmp_path):
    body = b'{"op":"bits","seed":0,"shape":[1]}'
    etag = json.dumps(relay.upstream.post("/v1/tensor", body).headers["ETag"])
    rest = b'{"dtype":"uint32","etag":%s,"shape":[1]}\n\xd5\xe8\x27\x66' % etag.encode()
    content = hashlib.sha256(rest).hexdigest().encode() + b"\n" + rest
    entry = tmp_path / "v1" / hashlib.sha256(b"/v1/tensor\n" + body).hexdigest()
    entry.parent.mkdir()
    entry.write_bytes(content)
    client = Client(relay.url, cache=tmp_path)
    assert client.tensor("bits", [1], seed=0) == 0x6627E8D5
    entry.unlink()
    client.tensor("bits", [1], seed=0)
    assert entry.read_bytes() == content
    assert relay.statuses() == [304, 200]


def test_cache_gives_up_what_an_earlier_release_got_wrong(relay, tmp_path):
    """The entry is as 1.1 wrote it, when randint never gave b."""
    key = "b79a960eec1e003b182d1957213851ab5a7937a98626d0c6f5d1d16c44954d75"
    etag = json.dumps('"a6324b73d91d638ba14a4ab63949ffcd"')
    rest = b'{"dtype":"int64","etag":%s,"shape":[3]}\n' % etag.encode() + np.ones(3, "i8").tobytes()
    (tmp_path / "v1").mkdir()
    (tmp_path / "v1" / key).write_bytes(hashlib.sha256(rest).hexdigest().encode() + b"\n" + rest)
    client, theirs = Client(relay.url, cache=tmp_path), random.Random(0)
    got = client.tensor("randint", 3, engine="python", seed=0, a=1, b=2, dtype="int64")
    assert got.tolist() == [theirs.randint(1, 2) for _ in range(3)] != [1, 1, 1]
    assert [path.name for path in (tmp_path / "v1").iterdir()] == [key]


def test_unwritable_cache_only_warns(server, tmp_path):
    (tmp_path / "file").touch()
    with pytest.warns(SeedbedWarning, match="cannot write its cache") as caught:
        assert Client(server.url, cache=tmp_path / "file").tensor("bits", 1, seed=0) == 0x6627E8D5
    assert {each.filename for each in caught} == {__file__}


def digests_through_cache(url, folder):
    client = Client(url, cache=folder)
    return [hashlib.sha256(client.tensor("bits", 99999, seed=i)).digest() for i in range(30)]


def test_processes_share_a_cache(server, tmp_path):
    with ProcessPoolExecutor(3, multiprocessing.get_context("fork")) as pool:
        results = list(pool.map(digests_through_cache, [server.url] * 3, [tmp_path] * 3))
    assert results == [digests_through_cache(server.url, "")] * 3
    assert len(list((tmp_path / "v1").iterdir())) == 30


@pytest.mark.plain_build
def test_pip_installs_it_with_its_fixtures(server, relay, tmp_path):
    (tmp_path / "test_mine.py").write_text(*examples("python.md", "pytest", "python"))
    variables = {"python": sys.executable, "PYTHONPATH": tmp_path / "site"}
    shell(
        """$python -m pip install -q --no-index --no-deps --no-build-isolation --target site \
            "git+$url#subdirectory=api/clients/python" """,
        tmp_path,
        url=publish(tmp_path),
        **variables,
    )
    assert (tmp_path / "site/seedbed/py.typed").exists()
    version = shell('"$binary" --version', tmp_path, binary=BINARY).split()[-1]
    assert (tmp_path / f"site/seedbed-{version}.dist-info").exists()

    run = "$python -m pytest -q -p no:schemathesis -p no:hypothesispytest test_mine.py"
    assert "1 passed" in shell(run, tmp_path, PATH=f"{BINARY.parent}:/bin", **variables)
    absent = variables | {"SEEDBED_BINARY": "absent"}
    assert "1 passed" in shell(run, tmp_path, SEEDBED_URL=relay.url, **absent)
    assert relay.statuses() == [200]
    assert "cannot run absent" in shell(f"! {run}", tmp_path, **absent)
