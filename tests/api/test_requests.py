"""Requests as people spell them: one tensor and one ETag, or a message that names the cause."""

import json

import pytest
from harness import Server

CLEAN = {"op": "normal", "shape": [2, 3], "seed": 1000, "attrs": {"std": 0.5}}
PRETTY = json.dumps(CLEAN, indent=2).encode()


def assert_same(answer, expected):
    assert answer.status == 200, answer.body
    assert (answer.body, answer.headers["ETag"]) == (expected.body, expected.headers["ETag"])


@pytest.mark.parametrize(
    "body",
    [
        b"\xef\xbb\xbf" + PRETTY.replace(b"\n", b"\r\n") + b"\r\n",
        PRETTY.upper(),
        dict(reversed(CLEAN.items())),
        {**CLEAN, "op": "_random_normal", "attrs": {"sigma": "5e-1", "mean": 0}},
        {**CLEAN, "op": " Normal ", "dtype": "FP32", "engine": "philox", "format": "raw"},
        {**CLEAN, "seed": 1e3, "seed2": 0, "shape": [2.0, "3"]},
        {**CLEAN, "seed": "0x3E8", "slice": "0:2, :"},
        {**CLEAN, "seed": "01000", "like": {"shape": [2, 3], "dtype": "f32"}},
    ],
)
def test_json_spellings(server, body):
    labelled_as_curl_does = {"Content-Type": "application/x-www-form-urlencoded"}
    assert_same(
        server.post("/v1/tensor", body, labelled_as_curl_does), server.post("/v1/tensor", CLEAN)
    )


@pytest.mark.parametrize(
    "query",
    [
        "shape=2,3&seed=1000",
        "shape=2x3&seed=1e3",
        "shape=[2,3]&seed=1e+3",
        "shape=(2,+3)&seed=1e%2B3",
        "shape=%282%2C%203%2C%29&Seed=1000&",
        "shape=%7B%22dtype%22:%22int32%22,%22data%22:[2,3]%7D&seed=1000",
        "like=%7B%22shape%22:[2,3]%7D&seed=1000",
    ],
)
def test_query_spellings(server, query):
    assert_same(
        server.get(f"/v1/tensor?op=normal&std=.5&{query}"), server.post("/v1/tensor", CLEAN)
    )


@pytest.mark.parametrize(
    ("spelling", "op"),
    [
        ("RandomUniform", "uniform"),
        ("_random_uniform", "uniform"),
        ("_random_normal", "normal"),
        ("RandomNormal", "random_normal"),
        ("RandomNormalLike", "random_normal"),
        ("_truncated_normal", "truncated_normal"),
        ("StandardNormal", "standard_normal"),
        ("RandomStandardNormal", "standard_normal"),
        ("LogNormalReverse", "log_normal"),
        ("lognormal", "log_normal"),
    ],
)
def test_op_spellings(server, spelling, op):
    assert server.get(f"/v1/infer?op={spelling}&shape=1").json()["op"] == op


@pytest.mark.parametrize(
    ("query", "shape"),
    [("[]", []), ("()", []), ("2x0x3", [2, 0, 3]), ("(3,)", [3]), ("2,None", [2, -1])],
)
def test_query_shapes(server, query, shape):
    assert server.get(f"/v1/infer?op=normal&shape={query}").json()["shape"] == shape


def test_seeds_are_echoed_as_strings(server):
    inferred = server.post("/v1/infer", {**CLEAN, "seed": -1, "seed2": 5}).json()
    assert (inferred["seed"], inferred["seed2"]) == (str(2**64 - 1), "5")


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"", 400, "empty"),
        (b'{"op":"normal",\n "shape":[2,]}', 400, "line 2, column 13"),
        (b'{"op":"normal",}', 400, "no comma"),
        (b'{"shape":[2,]}', 400, "no comma"),
        (b"{ // note\n}", 400, "no comments"),
        (b"```json\n{}\n```", 400, "Markdown"),
        (b'{"op":"normal","op":"uniform"}', 400, "duplicate"),
        (b'{"op":"normal","OP":"uniform"}', 422, "twice"),
        (b"{'op':'normal'}", 400, "double quotes"),
        (b'{"seed":1e999}', 400, "as a string"),
        (b'{"attrs":{"high":Infinity}}', 400, "as a string"),
        (b'{"attrs":{"low":-Infinity}}', 400, "as a string"),
        (b'{"name":"\xff"}', 400, "0xff"),
        (PRETTY.decode().encode("utf-16"), 400, "UTF-16"),
        (b"\x93NUMPY\1\0", 400, "op=bernoulli"),
        (b"[" * 100_000, 400, "depth"),
        (b"[1]", 422, "JSON object"),
        ({**CLEAN, "std": 1}, 422, "twice"),
        ({"tensors": {}}, 422, "/v1/bundle"),
        ({**CLEAN, "seed": None}, 422, "got null"),
        ({**CLEAN, "seed": 2.0**53}, 422, "digits"),
        ({**CLEAN, "seed": str(2**64)}, 422, str(2**64 - 1)),
        ({**CLEAN, "attrs": {"std": "0,5"}}, 422, '"0,5"'),
        ({**CLEAN, "attrs": {"std": "1e999"}}, 422, '"1e999"'),
        ({**CLEAN, "op": "é" * 30 + '"\n'}, 422, "unknown op"),
        ({**CLEAN, "op": "a" + "é" * 100}, 422, "the limit is 64 bytes"),
        ({**CLEAN, "attrs": {"s" + "_" * 62 + "td": 1}}, 422, "the limit is 64 bytes"),
        ({**CLEAN, "s" + "_" * 62 + "ed": 1}, 422, "the limit is 64 bytes"),
        ({**CLEAN, "name": "w" * (2**20 + 1)}, 422, "1 MiB"),
    ],
)
def test_bad_bodies(server, body, status, words):
    answer = server.post("/v1/tensor", body)
    assert (answer.status, answer.headers["Content-Type"]) == (status, "application/problem+json")
    assert words in answer.json()["detail"]


@pytest.mark.parametrize(
    ("query", "status", "field", "words"),
    [
        ("shape=1&sead=1", 422, "sead", 'did you mean "seed"'),
        ("shape=1&sdt=1", 422, "sdt", 'did you mean "std"'),
        ("shape=1&std=-1", 422, "std", "got -1"),
        ("shape=1&p=1", 422, "p", "Allowed: mean, std"),
        ("shape=1&seed=1&seed=1", 422, "seed", "twice"),
        ("shape=1&std=1&std=1", 422, "std", "twice"),
        ("shape=1&seed", 400, "seed", "no value"),
        ("shape=1&seed=", 422, "seed", "whole number"),
        ("shape=1&name=a%00b", 400, "name", "NUL"),
        ("shape=1&name=%ff", 400, "name", "UTF-8"),
        ("shape=1&name=100%", 400, "name", "%25"),
        ("shape=2x", 422, "shape", "dimension 1"),
        ("shape=2,,3", 422, "shape", "dimension 1"),
        ("shape=[2,3", 422, "shape", "dimension 0"),
        ("like=%7B", 400, "like", "line 1"),
    ],
)
def test_bad_queries(server, query, status, field, words):
    answer = server.get(f"/v1/tensor?op=normal&{query}")
    assert (answer.status, answer.json()["field"]) == (status, field)
    assert words in answer.json()["detail"]


def test_nothing_beside_the_request_is_ignored(server):
    npy = server.post("/v1/tensor", {**CLEAN, "format": "npy"})
    assert_same(server.post("/v1/tensor?format=npy", CLEAN), npy)
    assert "twice" in server.refusal("/v1/tensor?seed=1000", **CLEAN)["detail"]
    assert server.request("GET", "/v1/tensor?op=normal&shape=1", CLEAN).status == 400


def test_wrong_paths_and_methods(server):
    missing = server.get("/v1/tensors")
    assert missing.status == 404
    assert 'did you mean "/v1/tensor"' in missing.json()["detail"]
    wrong = server.get("/v1/bundle")
    assert (wrong.status, wrong.headers["Allow"]) == (405, "POST")


@pytest.mark.parametrize(
    ("flag", "route", "fits", "exceeds"),
    [
        ("max-response-bytes", "tensor", {"shape": 25}, {"shape": 25, "format": "npy"}),
        ("max-summary-bytes", "summary", {"shape": 25}, {"shape": 26}),
        (
            "max-json-elements",
            "tensor",
            {"shape": 100, "format": "json"},
            {"shape": 101, "format": "json"},
        ),
        (
            "max-json-elements",
            "tensor",
            {"shape": [100, 0], "format": "json"},
            {"shape": [2**50, 2**50, 0], "format": "json"},
        ),
        (
            "max-json-values",
            "infer",
            {"op": "bernoulli", "x": [1] * 97},
            {"op": "bernoulli", "x": [1] * 98},
        ),
        (
            "max-replay-draws",
            "tensor",
            {"engine": "numpy", "shape": 999, "slice": "100:"},
            {"engine": "numpy", "shape": 999, "slice": "101:"},
        ),
        (
            "max-replay-draws",
            "tensor",
            {"engine": "numpy", "shape": [9, 9], "slice": ":,0"},
            {"engine": "numpy", "shape": [99, 9], "slice": ":,0"},
        ),
        (
            "max-permutation-elements",
            "tensor",
            {"engine": "numpy", "op": "permutation", "shape": 100},
            {"engine": "numpy", "op": "permutation", "shape": 101},
        ),
    ],
)
def test_limits_hold_to_the_unit_and_state_themselves(flag, route, fits, exceeds):
    with Server(f"--{flag}", "100") as limited:
        assert limited.post(f"/v1/{route}", {"op": "normal", **fits}).status == 200
        problem = limited.refusal(f"/v1/{route}", **{"op": "normal", **exceeds})
        assert f"is 100 (--{flag})" in problem["detail"]


def test_replay_for_a_range_or_for_after_is_limited(server):
    request = {"op": "normal", "engine": "numpy", "shape": [2**36]}
    answer = server.post("/v1/tensor", request, {"Range": "bytes=-8"})
    assert (answer.status, answer.json()["field"]) == (422, "Range")
    endless = [{"op": "normal", "shape": [2**60], "repeat": 2**62}]
    assert str(2**32) in server.refusal(**request, after=endless)["detail"]


def test_a_refusal_cannot_steer_the_terminal_that_shows_it(server):
    odd = "\x1b\x7f\x9b\u202e"
    answer = server.post("/v1/tensor", CLEAN | {"op": odd})
    assert odd in answer.json()["detail"]
    assert answer.body.decode().strip().isprintable()
