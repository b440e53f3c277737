"""ETags, conditional requests and ranges."""

import pytest
from harness import Server

URL = "/v1/tensor?op=normal&shape=300,1000&dtype=float64&format=npy"
BASE = {"op": "normal", "shape": [4, 6], "seed": 1}


@pytest.fixture(scope="module")
def whole(server):
    return server.get(URL)


def test_headers(server, whole):
    assert {k: v for k, v in whole.headers.items() if k not in ("Date", "ETag")} == {
        "Content-Type": "application/octet-stream",
        "Content-Length": str(128 + 2_400_000),
        "Accept-Ranges": "bytes",
        "Cache-Control": "public, max-age=86400",
        "Seedbed-Shape": "[300,1000]",
        "Seedbed-Dtype": "float64",
        "Seedbed-Engine": "philox",
    }


@pytest.mark.parametrize("url", [URL, "/v1/tensor?op=normal&shape=9&format=json"])
def test_head_has_the_headers_of_get(server, url):
    head, get = server.request("HEAD", url), server.get(url)
    del head.headers["Date"], get.headers["Date"]
    assert (head.status, head.body, dict(head.headers)) == (200, b"", dict(get.headers))


def test_another_process_gives_the_same_etag(whole):
    with Server("--threads", "1", "--isa", "portable") as other:
        assert other.request("HEAD", URL).headers["ETag"] == whole.headers["ETag"]


def test_whatever_changes_the_bytes_changes_the_etag(server):
    draw = {"op": "normal", "shape": [3]}
    changes = [
        {},
        {"op": "uniform"},
        {"shape": [6, 4]},
        {"shape": [24]},
        {"seed": 2},
        {"seed2": 1},
        {"name": "w"},
        {"dtype": "float16"},
        {"dtype": "bfloat16"},
        {"attrs": {"std": 2}},
        {"attrs": {"mean": 2}},
        {"slice": "0"},
        {"slice": "0:1"},
        {"slice": ":,0:1"},
        {"format": "npy"},
        {"format": "json"},
        {"format": "safetensors"},
        {"format": "safetensors", "name": "w", "seed2": 0},
        {"engine": "torch"},
        {"engine": "torch", "after": [draw]},
        {"engine": "torch", "after": [{**draw, "repeat": 2}]},
        {"engine": "torch", "after": [{**draw, "op": "uniform"}]},
        {"engine": "jax"},
        {"engine": "jax", "key_path": [{"fold_in": 1}]},
        {"engine": "jax", "key_path": [{"split": [3, 2]}, {"fold_in": 1}]},
    ]
    etags = set()
    for change in changes:
        posted = server.post("/v1/tensor", {**BASE, **change})
        got = server.get(posted.headers["Content-Location"])
        assert (got.status, got.body, got.headers["ETag"]) == (
            200,
            posted.body,
            posted.headers["ETag"],
        )
        etags.add(posted.headers["ETag"])
    assert len(etags) == len(changes)


def test_a_small_x_has_a_url_and_a_large_one_has_none(server):
    small = server.post("/v1/tensor", {"op": "bernoulli", "x": [[0.1, 0.9], [1, 1e-30]]})
    assert server.get(small.headers["Content-Location"]).headers["ETag"] == small.headers["ETag"]
    large = server.post("/v1/tensor", {"op": "bernoulli", "x": [0.1] * 400})
    assert (large.status, large.headers["Content-Location"]) == (200, None)


@pytest.mark.parametrize("listed", ["{}", "W/{}", '"other", {}', "*"])
def test_if_none_match(server, whole, listed):
    etag = whole.headers["ETag"]
    answer = server.get(URL, {"If-None-Match": listed.format(etag), "Range": "bytes=0-1"})
    assert (answer.status, answer.body, answer.headers["ETag"]) == (304, b"", etag)
    assert answer.headers["Cache-Control"] == whole.headers["Cache-Control"]
    assert server.get(URL, {"If-None-Match": '"other*"'}).body == whole.body


@pytest.mark.parametrize("file_format", ["raw", "json"])
def test_post_is_conditional_too(server, file_format):
    request = {**BASE, "format": file_format}
    etag = server.post("/v1/tensor", request).headers["ETag"]
    assert server.post("/v1/tensor", request, {"If-None-Match": etag}).status == 304


@pytest.mark.parametrize(
    ("spec", "part"),
    [
        ("0-0", slice(0, 1)),
        ("5-200", slice(5, 201)),
        ("1001-1010", slice(1001, 1011)),
        ("1003-1004", slice(1003, 1005)),
        ("131-", slice(131, None)),
        ("-13", slice(-13, None)),
        ("-99999999", slice(None)),
        ("2400000-99999999999999999999999", slice(2_400_000, None)),
    ],
)
def test_ranges(server, whole, spec, part):
    answer = server.get(URL, {"Range": f"bytes={spec}"})
    first, end, _ = part.indices(len(whole.body))
    assert (answer.status, answer.body) == (206, whole.body[part])
    assert answer.headers["Content-Range"] == f"bytes {first}-{end - 1}/{len(whole.body)}"


@pytest.mark.parametrize("spec", ["2400128-", "-0", "99999999999999999999999-"])
def test_unsatisfiable_ranges(server, spec):
    answer = server.get(URL, {"Range": f"bytes={spec}"})
    assert (answer.status, answer.headers["Content-Range"]) == (416, "bytes */2400128")


@pytest.mark.parametrize("spec", ["0-3", "9999999-"])
def test_head_ignores_a_range(server, whole, spec):
    answer = server.request("HEAD", URL, headers={"Range": f"bytes={spec}"})
    assert (answer.status, answer.headers["Content-Range"]) == (200, None)
    assert answer.headers["Content-Length"] == str(len(whole.body))


@pytest.mark.parametrize(("spec", "status"), [("-5", 200), ("-0", 416), ("0-", 416)])
def test_only_a_suffix_of_an_empty_body_is_satisfiable(server, spec, status):
    assert server.get("/v1/tensor?op=normal&shape=0", {"Range": f"bytes={spec}"}).status == status


@pytest.mark.parametrize("header", ["bytes=0-1,5-6", "bytes=5-1", "bytes=-", "items=0-1", "bytes="])
def test_anything_but_one_byte_range_gets_the_whole(server, whole, header):
    answer = server.get(URL, {"Range": header})
    assert (answer.status, answer.body) == (200, whole.body)


def test_if_range_needs_the_strong_etag(server, whole):
    etag = whole.headers["ETag"]
    for validator, status in [
        (etag, 206),
        (f"W/{etag}", 200),
        ('"old"', 200),
        (whole.headers["Date"], 200),
    ]:
        assert server.get(URL, {"Range": "bytes=0-9", "If-Range": validator}).status == status


def test_json_has_no_ranges(server):
    answer = server.post("/v1/tensor", {**BASE, "format": "json"}, {"Range": "bytes=0-9"})
    assert (answer.status, answer.headers["Accept-Ranges"]) == (200, "none")
    assert answer.json()["shape"] == [4, 6]


@pytest.mark.parametrize("engine", ["philox", "numpy", "torch"])
def test_a_long_range_that_starts_inside_an_element(server, engine):
    request = {
        "op": "normal",
        "engine": engine,
        "shape": [900, 700],
        "dtype": "f64",
        "slice": ":,1:",
    }
    part = server.post("/v1/tensor", request, {"Range": "bytes=1003-4900004"})
    assert part.body == server.post("/v1/tensor", request).body[1003:4900005]
