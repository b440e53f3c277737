"""`seedbed find`, POST /v1/find and `seedbed.find`. printouts.jsonl has what the real frameworks
printed; `make record-printouts` writes it."""

import json
import re
import subprocess

import numpy as np
import pytest
from harness import BINARY, Server, json_lines
from safetensors.numpy import save_file

PRINTOUTS = json_lines("tests/find/printouts.jsonl")
ON_A_CARD = "tensor([[ 0.1940,  2.1614]], device='cuda:0')"
CARD = {"engine": "torch-cuda", "seed": 42, "op": "normal", "dtype": "float32", "shape": [1, 2]}
RANDN = {"engine": "torch", "seed": 42, "op": "normal", "dtype": "float32", "shape": [5, 7]}


def find(*words, **options):
    command = [BINARY, "find", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()], done.stderr


def shown_numbers(printed):
    """Each with half a unit of its last digit."""
    printed = printed.replace("True", "1").replace("False", "0").replace("grad=1", "grad")
    data = re.sub(r"shape=\(.*?\)|'.*?'|[A-Za-z][\w.]{2,}", "", printed)
    found = re.findall(r"(-?\d+\.?(\d*)(?:e([+-]\d+))?)", data)
    units = [10.0 ** (int(exponent or 0) - len(decimals)) for _, decimals, exponent in found]
    return np.array([float(text) for text, _, _ in found]), 0.5001 * np.array(units)


def shown_part(values, printed):
    for axis, size in enumerate(values.shape):
        if "..." in printed and size > 6:
            values = values.take([0, 1, 2, -3, -2, -1], axis)
    return values.astype(float).ravel()


@pytest.mark.parametrize("case", PRINTOUTS, ids=lambda case: case["program"])
def test_what_the_frameworks_printed(server, case):
    status, requests, note = find(case["printed"], "--seed", case["request"]["seed"])
    assert (status, note) == (0, "")
    assert {name: requests[0].get(name) for name in case["request"]} == case["request"]
    numbers, slack = shown_numbers(case["printed"])
    for request in requests:
        values = shown_part(server.tensor(**request), case["printed"])
        assert np.all(abs(values - numbers) <= slack)


@pytest.mark.parametrize(
    "words",
    [
        [ON_A_CARD],
        [ON_A_CARD, "--seed", "42"],
        [f">>> torch.randn(1, 2, device='cuda')\r\n{ON_A_CARD}\r\n"],
        [f"\ufeffOut[3]: {ON_A_CARD}".replace(" ", "\xa0")],
        [f"torch.Size([1, 2]) {ON_A_CARD}"],
        ['[["0.1940","2.1614"]]\r\n', "--dtype", "float32"],
        ["[[1.940e-01, 2.1614e+00], ...]", "--dtype", "float32"],
    ],
)
def test_as_people_paste_it(words):
    status, requests, note = find(*words)
    assert (status, requests[0], note) == (0, CARD, "")


@pytest.mark.parametrize("minus", ["-", "\u2212"])
def test_a_negative_first_value_in_several_words(minus):
    status, requests, _ = find(f"{minus}0.1383", "0.6477", "1.5230", "--seed", "42")
    assert (status, requests[0]["engine"], requests[0]["shape"]) == (0, "numpy-legacy", [3])


def test_a_large_tensor_names_its_card(server):
    request = CARD | {"shape": [600, 700], "device": "RTX 4090", "offset": 12}
    with np.printoptions(precision=4):
        assert find(repr(server.tensor(**request)), "--seed", 42)[1] == [request]


@pytest.mark.parametrize("engine", ["torch", "numpy-legacy"])
def test_a_corner_of_a_larger_tensor(server, engine):
    corner = server.tensor(engine=engine, seed=0, op="normal", shape=[50, 77])[:2, :3]
    (request,) = find(repr(corner))[1]
    assert (request["engine"], request["shape"][1]) == (engine, 77)
    np.testing.assert_array_equal(server.tensor(**request), corner)


def test_the_last_bits_tell_the_release(server, tmp_path):
    request = RANDN | {"engine": "jax", "version": "0.12.2"}
    np.save(tmp_path / "x.npy", server.tensor(**request))
    assert find(tmp_path / "x.npy")[1] == [request]


def test_no_stated_shape_makes_the_work_endless():
    start = str(np.random.default_rng(1).normal(size=3))[:-1]
    status, _, note = find(f"array({start} ... 0.1 0.2 0.3], shape=({10**12},))", "--seed", 1)
    assert status == 1
    assert '{"engine":"numpy"' in note


@pytest.mark.parametrize("flags", [[], ["--seed", "42"]])
def test_made_up_values_give_nothing(flags):
    status, requests, note = find("0.7316, -1.2045, 0.0878, 1.6692, -0.4431", *flags)
    assert (status, requests) == (1, [])
    assert "no request was found" in note


def test_it_says_when_it_could_be_chance():
    status, _, note = find("0.34, 0.13", "--seed", 42)
    assert status == 0
    assert "too few to rule out chance" in note
    assert find("0.3367, 0.1288, 0.2345", "--seed", 42)[::2] == (0, "")


def test_files(server, tmp_path):
    x = server.tensor(**RANDN).copy()
    np.save(tmp_path / "x.npy", np.asfortranarray(x, ">f4"))
    x.tofile(tmp_path / "x.bin")
    save_file({"a": x + 1, "b": x}, tmp_path / "x.safetensors")
    (tmp_path / "x.txt").write_text(repr(x))
    for words in (["x.npy"], ["x.safetensors", "--name", "b"], ["x.txt"], ["@x.txt"]):
        assert find(*words, cwd=tmp_path)[:2] == (0, [RANDN])
    assert find("-", input=repr(x))[:2] == (0, [RANDN])
    assert find("x.bin", "--dtype", "f32", cwd=tmp_path)[1] == [RANDN | {"shape": [35]}]
    assert "dtype is needed" in find("x.bin", cwd=tmp_path)[2]
    assert "name must pick" in find("x.safetensors", cwd=tmp_path)[2]


def test_every_value_of_a_file_counts(server, tmp_path):
    x = server.tensor(**RANDN | {"shape": [5000]}).copy()
    x[4321] = np.nextafter(x[4321], np.float32(9))
    np.save(tmp_path / "x.npy", x)
    status, _, note = find(tmp_path / "x.npy", "--seed", 42)
    assert status == 1
    assert 'the first are those of {"engine":"torch"' in note


def test_check_says_how_to_ask(server, tmp_path):
    server.tensor(**RANDN).tofile(tmp_path / "FILE")
    command = [BINARY, "check", "FILE", json.dumps(RANDN | {"engine": "jax"})]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    advice = done.stderr.split("seedbed find ")[1].replace(" N", " 42").split()
    assert find(*advice, cwd=tmp_path)[1][0]["engine"] == "torch"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "find needs values"),
        (["tensor([])"], "holds no number"),
        (["noise.npy"], "no file of that name"),
        (["[0.5, nan]"], '"nan]", which is no finite real number'),
        (["-1,1229;0,1288"], "decimal comma"),
        (["[0.5+1.2j]"], "view_as_real"),
        (["[[1., ..., 2.], [3.]]"], "rows that differ"),
        (["[" * 99], "nested too deeply"),
        (["0.5", "--seed", "x"], "seed"),
        (["0.5", "--name", "w"], "this is text"),
        (["0.1234 0.5678", "--max-replay-draws", "1000"], "max-replay-draws"),
    ],
)
def test_refusals(words, cause):
    status, _, note = find(*words)
    assert status == 2
    assert cause in note


def test_the_route(server):
    answer = server.post("/v1/find", {"values": ON_A_CARD, "seed": 42}).json()
    assert answer == {"requests": find(ON_A_CARD)[1], "certain": True}
    assert server.post("/v1/find?seed=42", ON_A_CARD.encode()).json() == answer
    assert server.post("/v1/find", {"values": [[0.194, 2.1614]]}).json()["requests"][0] == CARD
    mask = {"engine": "jax", "seed": 0, "op": "bernoulli", "dtype": "bool", "shape": [64]}
    found = server.post("/v1/find", {"values": server.tensor(**mask).tolist()}).json()
    assert found["requests"][0] == mask | {"attrs": {"p": 0.5}}
    file = server.post("/v1/tensor", RANDN | {"format": "safetensors"}).body
    assert server.post("/v1/find", file).json()["requests"] == [RANDN]
    assert "chance" in server.post("/v1/find", b"0.3").json()["note"]
    assert server.refusal("/v1/find", values="0.3", engine="torch")["field"] == "engine"
    assert server.refusal("/v1/find", seed=1)["field"] == "values"
    assert server.post("/v1/find?op=normal", b"0.3").status == 422
    assert server.post("/v1/find", b"").status == 422


def test_the_limit_on_work_holds_in_a_server():
    with Server("--max-replay-draws", "1e6") as limited:
        assert limited.post("/v1/find?seed=42", ON_A_CARD.encode()).status == 200
        refusal = limited.refusal("/v1/find", values="0.7316, -1.2045, 0.0878")
        assert "max-replay-draws" in refusal["detail"]
