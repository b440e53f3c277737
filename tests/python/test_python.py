"""What Python's calls give, over HTTP and in process alike."""

import hashlib
import os
import pickle
import re

import ml_dtypes
import numpy as np
import pytest
from harness import ROOT, request_fields
from hypothesis import example, given
from hypothesis import strategies as st
from python_sources import DTYPES, same
from seedbed import Generator, SeedbedError, _destination, _request, _seeding


@pytest.mark.parametrize("name", DTYPES)
def test_every_dtype_by_name_and_by_type(source, server, name):
    dtype = np.dtype(getattr(ml_dtypes, name, name))
    request = {"op": "bernoulli" if name == "bool" else "bits", "shape": [3, 5], "seed": 0}
    request["attrs"] = {"p": 0.5} if name == "bool" else {}
    expected = server.tensor(**request, dtype=name).tobytes()
    for spelling in (name, dtype, dtype.type):
        got = source.tensor(**request, dtype=spelling)
        assert (got.dtype, got.shape, got.tobytes()) == (dtype, (3, 5), expected)
        assert got.flags.writeable
        assert got.flags.aligned


def test_four_bit_values(source):
    assert source.tensor("iota", 5, start=-2, dtype="int4").tolist() == [-2, -1, 0, 1, 2]
    assert source.tensor("iota", 3, values=[-6, 0.5, 3], dtype="fp4").tolist() == [-6, 0.5, 3]


@pytest.mark.parametrize(
    ("keywords", "query"),
    [
        ({"shape": ()}, "op=normal&shape=[]"),
        ({"shape": (0, 3)}, "op=normal&shape=0,3"),
        ({"shape": np.array([2, 3]), "name": None}, "op=normal&shape=2,3"),
        (
            {"shape": np.int32(4), "seed": 2**64 - 1, "seed2": np.uint64(2**63)},
            "op=normal&shape=4&seed=-1&seed2=0x8000000000000000",
        ),
        (
            {"shape": 4, "attrs": {"mean": 1}, "std": np.float32(2)},
            "op=normal&shape=4&mean=1&std=2",
        ),
        ({"shape": 4, "std": ml_dtypes.bfloat16(2)}, "op=normal&shape=4&std=2"),
        ({"shape": 4, "name": "é &"}, "op=normal&shape=4&name=%C3%A9+%26"),
        ({"shape": [4] * 3, "slice": np.s_[1:, ..., -1]}, "op=normal&shape=4,4,4&slice=1:,:,3"),
        ({"shape": 4, "slice": 0}, "op=normal&shape=4&slice=0"),
        ({"shape": 4, "low": -np.inf}, "op=truncated_normal&shape=4&low=-inf"),
        (
            {"shape": 4, "low": 2**63 + 1, "high": 2**64, "dtype": "u64"},
            f"op=randint&shape=4&low={2**63 + 1}&high={2**64}&dtype=u64",
        ),
        (
            {"shape": 4, "engine": "torch", "after": [{"op": "normal", "shape": (3,)}]},
            'op=normal&shape=4&engine=torch&after=[{"op":"normal","shape":3}]',
        ),
        ({"x": [0.5, 1, 0]}, "op=bernoulli&x=[0.5,1,0]"),
        ({"like": np.empty((2, 3), np.float16)}, "op=uniform&shape=2,3&dtype=f16"),
        ({"shape": 4, "cast": ml_dtypes.bfloat16}, "op=normal&shape=4&cast=bf16"),
        ({"shape": (2, 3), "transpose": (1, 0)}, "op=normal&shape=2,3&transpose=[1,0]"),
        ({"shape": 4, "engine": "np", "seed": 2**99}, f"op=normal&shape=4&engine=np&seed={2**99}"),
        ({"shape": 9, "values": range(3)}, "op=choice&shape=9&values=[0,1,2]"),
        (
            {"shape": 4, "patches": [{"where": {"slice": np.s_[1:3]}, "value": np.nan}]},
            'op=normal&shape=4&patches=[{"where":{"slice":"1:3"},"value":"nan"}]',
        ),
    ],
)
def test_python_values(source, server, keywords, query):
    got = source.tensor(query[3:].split("&")[0], **({"seed": 0} | keywords))
    assert same(got, server.get(f"/v1/tensor?{query}").array())


@pytest.mark.parametrize("dtype", ["<f4", ">f8"])
def test_array_is_uploaded(source, server, dtype):
    x = np.linspace(0, 1, 600).astype(dtype).reshape(20, 30).T
    as_json = {"dtype": x.dtype.name, "data": x.tolist()}
    expected = server.tensor(op="bernoulli", x=as_json, seed="-1", slice="2:5", name="a+b c")
    keywords = {"x": x, "shape": x.shape, "seed": 2**64 - 1, "slice": np.s_[2:5], "name": "a+b c"}
    assert same(source.tensor("bernoulli", **keywords), expected)
    assert source.infer("bernoulli", **keywords)["shape"] == [3, 20]
    assert source.summary("bernoulli", **keywords)["sha256"] == hashlib.sha256(expected).hexdigest()
    assert source.tensor("bernoulli", x=np.ones(1 << 20), seed=0).all()  # more than JSON may carry


KEYS = st.sampled_from(["attrs", "slice", "after", "dtype", "x", "std", 'é"'])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, VALUES))
@example({"x": 2**63, "std": -(2**63), "attrs": {"std": -0.0, "x": 2.0**63}, "slice": (1, 2)})
def test_the_quick_writer_gives_the_same_text(fields):
    def outcome(write):
        try:
            return write(fields)
        except SeedbedError as refusal:
            return refusal.args

    assert outcome(_request.quick_text) == outcome(lambda x: _request.json_text(_request.plain(x)))


def test_of_an_earlier_draws_input_only_the_layout_is_sent(source):
    large = np.zeros((600, 600), np.float32)  # more than JSON may carry
    got = source.tensor(
        "uniform", 2, engine="torch", seed=0, after=[{"op": "bernoulli", "x": large}]
    )
    assert same(got, source.tensor("uniform", 2, engine="torch", seed=0, offset=large.size))


@pytest.mark.parametrize(
    "index", [[0, 2], np.array([0, 2]), range(2), np.s_[:, [0, 2]], np.s_[:, (0, 2)]]
)
def test_a_list_as_slice_is_refused(source, index):
    with pytest.raises(SeedbedError, match=r"tuple, such as \(0, 2\)") as caught:
        source.tensor("normal", (3, 3, 3), seed=0, slice=index)
    assert (caught.value.status, caught.value.field) == (422, "slice")
    with pytest.raises(SeedbedError, match="tuple"):
        source.bundle({"op": "normal", "tensors": {"w": {"shape": (3, 3, 3), "slice": index}}})


@pytest.mark.parametrize(
    "keywords",
    [
        {"op": "normal"},
        {"op": "normal", "seed2": None, "name": None},
        {"op": "normal", "engine": "torch", "name": "q"},
        {"op": "normal", "engine": "jax", "key_path": [{"fold_in": 1}]},
        {"op": "bernoulli", "x": np.full(4, 0.5)},
        {"op": "zeros", "patches": [{"where": {"p": 0.5}, "value": 1}]},
        {"op": "zeros", "patches": [{"where": {"n_of_m": [2, 4]}, "value": 1}]},
        {"op": "iota", "patches": [{"where": {"slice": "1:"}, "op": "bits"}]},
    ],
)
def test_a_random_tensor_needs_a_seed(source, keywords):
    with pytest.raises(SeedbedError, match=r"seed is missing.*seed=0") as caught:
        source.tensor(shape=4, **keywords)
    assert (caught.value.status, caught.value.field) == (422, "seed")


def test_a_name_or_seed2_will_do_for_a_seed(source, server):
    for fields in {"name": "q"}, {"seed2": 0}, {"seed": 0}, {"name": "k", "engine": "Philox"}:
        expected = server.tensor(op="normal", shape=[4], **fields)
        assert same(source.tensor("normal", 4, **fields), expected)


def test_what_is_not_random_needs_no_seed(source):
    table = (ROOT / "core/ops/ops.def").read_text()
    for name, others in re.findall(r'^SB_OP\(\w+, "(\w+)",\s+"([^"]*)"', table, re.M):
        for spelling in name, *others.split():
            assert _seeding.is_fixed_op(spelling) == (name in ("constant", "iota")), spelling
    patches = [{"where": {"slice": "1:"}, "value": 3}]
    assert source.tensor("Ones", 2, patches=patches).tolist() == [1, 3]


def test_a_seed_of_none_is_refused(source):
    for call in (
        lambda: source.tensor("normal", 2, seed=None, name="q"),
        lambda: source.infer("normal", 2, seed=None),
        lambda: source.summary("normal", 2, seed=None),
        lambda: source.bundle({"op": "normal", "seed": None, "tensors": {"w": {"shape": 2}}}),
        lambda: source.bundle({"op": "normal", "tensors": {"w": {"shape": 2, "seed": None}}}),
        lambda: Generator("numpy", None, client=source),
    ):
        with pytest.raises(SeedbedError, match="seed=None"):
            call()


def test_knows_every_field():
    assert set(request_fields()) | {"size"} == _request.FIELDS


def test_refusal_carries_the_servers_words(source, server):
    problem = server.refusal(op="normal", shape=2, attrs={"sdt": 1})
    with pytest.raises(SeedbedError) as caught:
        source.tensor("normal", 2, seed=0, sdt=1)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status, error.field, error.detail) == (422, problem["field"], problem["detail"])
    assert problem["detail"] in str(error)
    with pytest.raises(SeedbedError, match="without a step"):
        source.tensor("normal", 8, seed=0, slice=np.s_[::2])
    with pytest.raises(TypeError, match="twice"):
        source.tensor("normal", 2, seed=0, std=1, attrs={"std": 2})
    with pytest.raises(TypeError, match="format"):
        source.tensor("normal", 2, format="npy")


def test_a_value_that_json_cannot_hold_is_named(source):
    with pytest.raises(TypeError, match="std cannot hold a value of type set"):
        source.tensor("normal", 2, seed=0, std={1})


@pytest.mark.parametrize(("call", "route"), [("infer", "/v1/infer"), ("summary", "/v1/summary")])
def test_descriptions(source, server, call, route):
    expected = server.post(route, {"op": "uniform", "shape": [300, 1000], "attrs": {"low": 0.5}})
    assert getattr(source, call)("uniform", (300, 1000), low=0.5) == expected.json()


@pytest.mark.parametrize("call", ["tensor", "infer", "summary"])
def test_a_name_that_does_nothing_is_refused(source, call):
    with pytest.raises(SeedbedError, match="every name gives the same values"):
        getattr(source, call)("normal", 2, seed=0, engine="torch", name="w")


@pytest.mark.parametrize("shape", [[3, 5], []])
def test_a_bundles_arrays_equal_tensors_in_every_dtype(source, shape):
    entries = {name: {"dtype": name} for name in DTYPES if name != "bool"}
    for last in "x", "x" * 9:  # so that the header ends on either half of 16 bytes
        request = {"op": "bits", "shape": shape, "format": "safetensors"}
        arrays = source.bundle(request | {"tensors": entries | {last: {}}})
        for name in entries:
            assert same(arrays[name], source.tensor("bits", shape, dtype=name, name=name))
            assert arrays[name].ctypes.data % arrays[name].itemsize == 0


def test_bundle_as_arrays_and_as_a_file(source, server, tmp_path):
    dtypes = ["uint8", "float64", "float4_e2m1fn", "bfloat16", "complex64"]
    entries = {dtype: {"shape": [3, 2], "dtype": dtype} for dtype in dtypes}
    entries |= {"empty": {"shape": [0]}, "large": {"shape": [1_100_000]}, "é": {"shape": []}}
    metadata = {"__metadata__": {"format": "pt"}}
    request = {"op": "bits", "seed": 1, "tensors": entries | metadata}
    arrays = source.bundle(request)
    assert list(arrays) == list(entries)
    for name, array in arrays.items():
        assert same(array, source.tensor("bits", seed=1, name=name, **entries[name]))
        assert array.flags.aligned
        assert array.flags.writeable
    expected = server.post("/v1/bundle", request).body
    path = tmp_path / "model"
    assert source.bundle(request, path).read_bytes() == expected
    assert source.bundle(request | {"tensors": arrays | metadata}, path).read_bytes() == expected


def test_a_tensor_may_have_the_name_of_a_field(source):
    names = [*_request.FIELDS, "tensors"]
    entry = {"shape": np.array([2]), "x": np.array([0.0, 1.0])}
    arrays = source.bundle({"op": "bernoulli", "tensors": dict.fromkeys(names, entry)})
    assert {name: x.tolist() for name, x in arrays.items()} == {name: [0, 1] for name in names}


def test_bundle_is_refused(source, tmp_path):
    request = {"op": "normal", "tensors": {"w": {"shape": 2}}}
    with pytest.raises(SeedbedError, match="norm"):
        source.bundle(request | {"rules": [{"match": "*norm", "op": "uniform"}]})
    with pytest.raises(SeedbedError, match="std") as caught:
        source.bundle(request | {"attrs": {"std": -1}}, tmp_path / "model")
    assert caught.value.status == 422
    with pytest.raises(TypeError, match="is a dict"):
        source.bundle(str(request), tmp_path / "model")
    assert list(tmp_path.iterdir()) == []


SMALL_BUNDLE = {"op": "normal", "tensors": {"w": {"shape": 2}}}


@pytest.mark.parametrize("mode", [0o600, 0o666, 0o750])
def test_a_bundle_keeps_the_mode_of_its_file(source, tmp_path, mode):
    file, link = tmp_path / "model", tmp_path / "link"
    file.touch()
    file.chmod(mode)
    link.symlink_to(file)
    source.bundle(SMALL_BUNDLE, link)
    assert link.is_symlink()
    assert file.stat().st_size
    assert file.stat().st_mode & 0o777 == mode


def test_a_bundle_leaves_a_read_only_file(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.chmod(0o777)
    (tmp_path / "model").write_text("kept")
    (tmp_path / "model").chmod(0o444)
    user = os.getuid()
    os.setresuid(user or 65534, -1, -1)  # root may write any file
    try:
        with pytest.raises(PermissionError, match="model"):
            source.bundle(SMALL_BUNDLE, "model")
    finally:
        os.setresuid(user, -1, -1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


@pytest.mark.parametrize("name", ["notes/", "notes/.", "absent/", "."])
def test_a_bundle_is_no_folder(source, tmp_path, name):
    (tmp_path / "notes").write_text("kept")
    with pytest.raises(IsADirectoryError, match="seedbed get -o DIR/"):
        source.bundle(SMALL_BUNDLE, f"{tmp_path}/{name}")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


def test_a_bundle_leaves_the_file_behind_a_descriptor(source, tmp_path):
    (tmp_path / "log").write_text("kept")
    with (tmp_path / "log").open("a") as log, pytest.raises(OSError, match="not a regular"):
        source.bundle(SMALL_BUNDLE, f"/dev/fd/{log.fileno()}")
    assert (tmp_path / "log").read_text() == "kept"


def test_knows_the_commands_extensions():
    table = (ROOT / "api/formats/extension.c").read_text()
    ours = dict(re.findall(r'"(\.\w+)", &sb_format_(\w+)', table))
    assert ours == _destination.FORMAT_OF_EXTENSION
    assert set(re.findall(r'"(\.\w+)"', table)) - set(ours) == _destination.FOREIGN_EXTENSIONS


def test_a_bundles_extension_must_fit_its_format(source, tmp_path):
    named = SMALL_BUNDLE | {"format": "safetensors"}
    for request, name in [
        *((SMALL_BUNDLE, name) for name in ("z.pt", "z.NPZ", "z.onnx", "z.json", "z.pb")),
        (named, "z.npy"),
        (SMALL_BUNDLE | {"format": "indexed"}, "z.safetensors"),
    ]:
        with pytest.raises(ValueError, match=r"name it 'z\.(safetensors|indexed)'"):
            source.bundle(request, tmp_path / name)
    assert list(tmp_path.iterdir()) == []
    assert source.bundle(named, tmp_path / "z.pt").is_file()


def test_a_refusal_cannot_steer_the_terminal_that_shows_its_traceback(source):
    with pytest.raises(SeedbedError) as refusal:
        source.tensor("\x1b[2J\u202e", 2, seed=0)
    assert r"\x1b[2J\u202e" in str(refusal.value)
    assert refusal.value.detail.isprintable()
