"""Bernoulli's x as an uploaded .npy file."""

import io

import numpy as np
import pytest
from harness import Server
from wire import Connection, cpu_seconds, peak_mib, post, wait_until_asleep

TARGET = "/v1/tensor?op=bernoulli&seed=3"
X = np.random.default_rng(0).random((3, 5, 7))


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("descr", ["<f4", ">f4", "<f8", ">f8"])
def test_every_layout_equals_the_json_request(server, descr, order, version):
    x = X.astype(descr, order=order)
    uploaded = server.post(TARGET, saved(x, version))
    as_json = {"op": "bernoulli", "seed": 3, "x": {"dtype": x.dtype.name, "data": x.tolist()}}
    expected = server.post("/v1/tensor", as_json)
    assert uploaded.array().shape == X.shape
    assert (uploaded.body, uploaded.headers["ETag"]) == (expected.body, expected.headers["ETag"])


@pytest.mark.parametrize("shape", [(2, 2), (7, 1, 64), (301, 299), (2, 3, 1, 5, 7), (1, 9, 1)])
def test_fortran_order_in_any_shape(server, shape):
    x = np.random.default_rng(1).random(shape, np.float32)
    etags = {server.post(TARGET, saved(x.copy(order))).headers["ETag"] for order in "CF"}
    assert len(etags) == 1
    assert None not in etags


@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3)])
def test_scalar_and_empty(server, shape):
    assert np.array_equal(server.post(TARGET, saved(np.ones(shape))).array(), np.ones(shape))


def test_a_large_upload_is_sliced_and_summarised(server):
    x = np.tile(np.float32([0, 1, 0.25, 0.25]), (1_000_000, 1))
    whole = server.post(TARGET, saved(x)).array()
    assert whole.mean(axis=0) == pytest.approx([0, 1, 0.25, 0.25], abs=0.002)
    assert np.array_equal(server.post(TARGET + "&slice=5:,2", saved(x)).array(), whole[5:, 2])
    summary = server.post(TARGET.replace("tensor", "summary"), saved(x)).json()
    assert summary["mean"] == pytest.approx(whole.mean(dtype=float))


def test_each_value_of_x_counts_in_the_etag(server):
    changed = X.copy()
    changed[-1, -1, -1] = np.nextafter(changed[-1, -1, -1], 0)
    assert len({server.post(TARGET, saved(x)).headers["ETag"] for x in (X, changed)}) == 2


def test_a_file_cut_anywhere_says_so(server):
    file = saved(np.full(3, 0.5))
    for size in range(1, len(file)):
        answer = server.post(TARGET, file[:size])
        assert answer.status == 400
        assert "cut short" in answer.json()["detail"], size


def test_x_is_checked_to_its_end_and_across_pieces(server):
    x = np.zeros((5, 100_003), ">f4", order="F")
    x[range(5), [0, 100_002, 50_000, 7, 99_999]] = 1
    target = "/v1/tensor?op=multinomial&engine=torch&samples=1&replacement=true"
    assert server.post(target, saved(x)).array().ravel().tolist() == x.argmax(1).tolist()
    x[3, 7] = 0
    assert "row 3 of x has no weight" in server.post(target, saved(x)).json()["detail"]
    x[-1, -1] = np.nan
    assert (
        "x[4,100002] (flat index 500014) is nan" in server.post(TARGET, saved(x)).json()["detail"]
    )


@pytest.mark.parametrize("padding", [1, 4, 7])
def test_data_that_is_not_aligned(server, padding):
    file = saved(np.random.default_rng(2).random((301, 99)).T)
    moved = file[:8] + bytes([file[8] + padding, 0]) + b" " * padding + file[10:]
    assert server.post(TARGET, moved).array().tobytes() == server.post(TARGET, file).body


@pytest.mark.plain_build
def test_an_upload_is_dropped_when_its_client_leaves():
    file = saved(np.zeros((3001, 3003), "f4", order="F"))
    request = post("/v1/infer?op=bernoulli", file)

    def seconds_after_the_last_byte(stays):
        with Server() as fresh:
            with Connection(fresh, request[:-1]) as client:
                wait_until_asleep(fresh)
                before = cpu_seconds(fresh)
                client.socket.sendall(request[-1:])
                assert not stays or client.answer().status == 200
            wait_until_asleep(fresh)
            return cpu_seconds(fresh) - before

    assert seconds_after_the_last_byte(stays=False) < seconds_after_the_last_byte(stays=True) / 2


def npz():
    file = io.BytesIO()
    np.savez(file, X)
    return file.getvalue()


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"", 400, "empty"),
        (b'{"x":[0.5]}', 400, "it is JSON"),
        (b"--boundary\r\n", 400, "--data-binary"),
        (npz(), 400, "npz"),
        (saved(X) + b"\n", 400, "too long"),
        (saved(X).replace(b"NUMPY\1", b"NUMPY\4"), 400, "version is 4"),
        (saved(X).replace(b"'shape'", b"'shapo'"), 400, "header"),
        (saved(X.astype("f2")), 422, "float16"),
        (saved([1, 0]), 422, "int64"),
        (saved(np.array([None])), 422, "|O"),
        (saved(np.zeros(2, [("p", "f4")])), 422, "structured"),
        (saved(np.zeros([1] * 33)), 422, "rank 33"),
        (saved(np.asfortranarray([[0, 0, 2.0], [0, 0, 0]])), 422, "x[0,2]"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_files_name_the_cause(server, body, status, words):
    answer = server.post(TARGET, body)
    assert (answer.status, answer.json()["field"]) == (status, "x")
    assert words in answer.json()["detail"]


@pytest.mark.plain_build
def test_fortran_order_takes_no_second_copy():
    file = saved(np.zeros((2048, 2049), "f8", order="F"))
    with Server() as fresh:
        before = peak_mib(fresh)
        assert fresh.post("/v1/infer?op=bernoulli", file).status == 200
        assert peak_mib(fresh) - before < 1.6 * len(file) / 2**20
