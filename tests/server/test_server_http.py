"""Framing, keep-alive and the corners of HTTP that libmicrohttpd leaves to its user."""

import ctypes
import socket

import numpy as np
import pytest
from wire import MIB, SMALL, TEBIBYTE, UPLOAD, Connection, chunked, head, npy, padded_request, post

BULK = "/v1/tensor?op=normal&shape=1e5"
# From version 1.0 on, libmicrohttpd refuses most doubtful framing itself, in HTML.
LIBRARY = ctypes.CDLL("libmicrohttpd.so.12")
LIBRARY.MHD_get_version.restype = ctypes.c_char_p
LIBRARY_CHECKS_FRAMING = not LIBRARY.MHD_get_version().startswith(b"0.")
CHUNKED = {"Transfer-Encoding": "chunked"}


def test_one_connection_carries_every_kind_of_answer(server):
    body = padded_request(10_000)
    requests = [
        (head("GET", SMALL), 200),
        (head("GET", "/nowhere"), 404),
        (head("GET", BULK), 200),
        (post("/v1/tensor", body), 200),
        (head("DELETE", "/healthz"), 405),
        (head("GET", "/v1/tensor?op=normal&shape=0"), 200),
        (head("GET", "/v1/summary?op=normal&shape=1e6"), 200),
        (head("GET", "/v1/tensor?op=nromal"), 422),
        (head("GET", "/metrics"), 200),
    ]
    with Connection(server, b"".join(request for request, _ in requests)) as client:
        answers = [client.answer() for _ in requests]
    assert [answer.status for answer in answers] == [status for _, status in requests]
    assert answers[0].body == answers[3].body == server.get(SMALL).body
    assert answers[2].body == server.get(BULK).body


@pytest.mark.parametrize(("target", "size"), [(SMALL, 4096), (TEBIBYTE, 1 << 40)])
def test_head_and_304_give_the_real_length_and_no_body(server, target, size):
    with Connection(server, head("HEAD", target)) as client:
        described = client.headers()
        client.socket.sendall(head("GET", target, {"If-None-Match": described.headers["ETag"]}))
        unchanged = client.headers()
        client.socket.sendall(head("GET", "/healthz"))
        assert client.answer().status == 200
    assert (described.status, unchanged.status) == (200, 304)
    assert described.headers["Content-Length"] == unchanged.headers["Content-Length"] == str(size)


def test_nothing_follows_a_304_of_unknown_length(server):
    target = SMALL + "&format=json"
    whole = server.get(target)
    assert server.request("HEAD", target).headers["Content-Length"] == str(len(whole.body))
    with Connection(
        server, head("GET", target, {"If-None-Match": whole.headers["ETag"]})
    ) as client:
        answer = client.headers()
        assert (answer.status, answer.headers["Content-Length"]) == (304, None)
        assert client.rest() == b""


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("Host: a\r\nContent-Length: 2\r\nContent-Length: 40", "more than once"),
        ("Host: a\r\nContent-Length: 2\r\nTransfer-Encoding: chunked", "not both"),
        ("Host: a\r\nTransfer-Encoding: gzip", "chunked"),
        ("Host: a\r\nContent-Length : 40", "space"),
        ("Host: a\r\nHost: b", "more than once"),
        ("Accept: */*", "Host"),
    ],
)
def test_doubtful_framing_is_refused_and_ends_the_connection(server, lines, cause):
    request = f"POST /v1/tensor HTTP/1.1\r\n{lines}\r\n\r\n{{}}".encode() + head("GET", SMALL)
    with Connection(server, request) as client:
        answer = client.answer()
        if LIBRARY_CHECKS_FRAMING and answer.body.startswith(b"<html>"):
            assert answer.status in (400, 501)
        else:
            assert answer.status == 400
            assert cause in answer.json()["detail"]
        assert client.rest() == b""


@pytest.mark.parametrize(
    ("request_bytes", "status"),
    [
        (head("GET", "/v1/tensor?" + "a" * 100_000), 414),
        (head("GET", SMALL, {"Cookie": "a" * 100_000}), 431),
        (head("POST", "/v1/tensor", {"Content-Length": "ten"}), 400),
        (head("POST", "/v1/tensor", CHUNKED) + b"zz\r\n", 400),
        (b"GET /healthz HTTP/3.0\r\n\r\n", 505),
    ],
    ids=["target", "header", "length", "chunk", "version"],
)
def test_what_the_library_refuses_itself(server, request_bytes, status):
    with Connection(server, request_bytes) as client:
        assert client.headers().status == status


def test_a_length_beyond_64_bits(server):
    with Connection(server, head("POST", "/v1/tensor", {"Content-Length": "9" * 30})) as client:
        assert client.headers().status in ((400, 413) if LIBRARY_CHECKS_FRAMING else (413,))


@pytest.mark.parametrize(
    ("sizes", "build"),
    [
        (range(31_900, 33_000, 13), lambda size: head("GET", SMALL + "&name=" + "a" * size)),
        (range(31_900, 33_000, 13), lambda size: head("GET", SMALL, {"A": "a" * size})),
        (range(15_800, 16_800, 13), lambda size: head("GET", SMALL, {"Cookie": "a=" + "a" * size})),
        (range(400, 520, 3), lambda size: head("GET", SMALL, {f"A{i}": 1 for i in range(size)})),
    ],
    ids=["target", "header", "cookie", "lines"],
)
def test_a_head_near_the_limit_is_always_answered(server, sizes, build):
    statuses = []
    for size in sizes:
        with Connection(server, build(size)) as client:
            statuses.append(client.headers().status)
    assert statuses[0] == 200
    assert set(statuses[statuses.count(200) :]) in ({414}, {431}, {414, 431})


@pytest.mark.parametrize(("pairs", "status"), [(499, 422), (500, 414), (5000, 414)])
def test_a_query_of_very_many_pairs(server, pairs, status):
    answer = server.get("/v1/tensor?" + "&".join(["a=1"] * pairs))
    assert (answer.status, answer.json()["status"]) == (status, status)


@pytest.mark.parametrize(
    ("name", "matching", "other"), [("If-None-Match", 304, 200), ("If-Match", 200, 412)]
)
def test_several_lines_of_etags_are_one_list(server, name, matching, other):
    etag = server.get(SMALL).headers["ETag"]
    lists = [[etag], [etag, '"a"'], ['"a"', etag, '"b"'], ['"a"'], ['"a"', '"b"']]
    for tags in lists:
        lines = "".join(f"{name}: {tag}\r\n" for tag in tags)
        with Connection(server, head("GET", SMALL)[:-2] + f"{lines}\r\n".encode()) as client:
            assert client.headers().status == (matching if etag in tags else other), tags


@pytest.mark.parametrize("junk", [b"GET \r\n\r\n", b"\x16\x03\x01\x02\x00\r\n\r\n", b"\0\0 \0\n\n"])
def test_junk_ends_the_connection(server, junk):
    with Connection(server, junk) as client:
        client.socket.shutdown(socket.SHUT_WR)
        assert b" 200 " not in client.rest()


@pytest.mark.parametrize("path", ["/healthz%00x", "/v1%2Fops", "/healthz/", "//healthz", "*"])
def test_a_path_is_matched_as_it_was_sent(server, path):
    with Connection(server, head("GET", path)) as client:
        assert client.answer().status == 404


@pytest.mark.parametrize("query", ["seed=1%002", "seed", "seed=1&seed=2", "seed=%zz", "\xff=1"])
def test_an_odd_query_gets_a_readable_refusal(server, query):
    with Connection(server, head("GET", "/v1/tensor?op=normal&shape=1&" + query)) as client:
        answer = client.answer()
    assert answer.status in (400, 422)
    assert answer.json()["detail"]


def test_older_and_proxy_style_requests(server):
    for request in (f"GET {SMALL} HTTP/1.0\r\n\r\n".encode(), head("GET", "http://test:1" + SMALL)):
        with Connection(server, request) as client:
            assert client.answer().body == server.get(SMALL).body


def test_a_client_may_close_its_sending_side(server):
    with Connection(server, head("GET", BULK, {"Connection": "close"})) as client:
        client.socket.shutdown(socket.SHUT_WR)
        assert client.answer().body == server.get(BULK).body


@pytest.mark.parametrize("piece", [7, 100_000])
def test_chunked_bodies(server, piece):
    file = npy(np.linspace(0, 1, 50_000))
    for target, body in [("/v1/tensor", padded_request(9000)), (UPLOAD, file)]:
        with Connection(server, head("POST", target, CHUNKED) + chunked(body, piece)) as client:
            assert client.answer().array().tobytes() == server.post(target, body).body


def test_continue_is_sent_only_for_a_body_that_fits(server):
    expect = {"Expect": "100-continue"}
    with Connection(server, head("POST", "/v1/tensor", {"Content-Length": 99, **expect})) as client:
        assert client.headers().status == 100
        client.socket.sendall(padded_request(99))
        assert client.answer().status == 200
        client.socket.sendall(head("POST", "/v1/tensor", {"Content-Length": 1 << 40, **expect}))
        assert client.answer().status == 413


@pytest.mark.parametrize(
    ("method", "target", "headers", "status"),
    [
        ("POST", "/v1/tensor", {}, 413),
        ("POST", "/nowhere", {}, 404),
        ("PUT", "/v1/tensor", {}, 405),
        ("POST", "/metrics", {}, 405),
        ("GET", SMALL, {}, 400),
        ("POST", UPLOAD, {"Content-Encoding": "gzip"}, 400),
    ],
)
def test_a_client_that_sends_it_all_first_sees_its_refusal(server, method, target, headers, status):
    answer = server.request(method, target, bytes(65 * MIB), headers)
    assert answer.status == status
    assert answer.json()["detail"]
