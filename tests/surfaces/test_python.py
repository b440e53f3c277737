"""What Python's calls give, over HTTP and in process alike."""

import hashlib
import pickle
import re
import warnings

import ml_dtypes
import numpy as np
import pytest
from harness import ROOT
from hypothesis import example, given
from hypothesis import strategies as st
from python_sources import DTYPES, same
from seedbed import SeedbedError, SeedbedWarning, _request


@pytest.mark.parametrize("name", DTYPES)
def test_every_dtype_by_name_and_by_type(source, server, name):
    dtype = np.dtype(getattr(ml_dtypes, name, name))
    request = {"op": "bernoulli" if name == "bool" else "bits", "shape": [3, 5]}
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
        ({"shape": np.array([2, 3]), "seed": None}, "op=normal&shape=2,3"),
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
    got = source.tensor(query[3:].split("&")[0], **keywords)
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
    assert source.tensor("bernoulli", x=np.ones(1 << 20)).all()  # more than JSON may carry


KEYS = st.sampled_from(["attrs", "slice", "after", "dtype", "x", "std", 'é"'])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner),
    max_leaves=6,
)


@pytest.mark.filterwarnings("ignore:a list as slice")
@given(st.dictionaries(KEYS, VALUES))
@example({"x": 2**63, "std": -(2**63), "attrs": {"std": -0.0, "x": 2.0**63}, "slice": (1, 2)})
def test_the_quick_writer_gives_the_same_text(fields):
    assert _request.quick_text(fields) == _request.json_text(_request.plain(fields))


def test_of_an_earlier_draws_input_only_the_layout_is_sent(source):
    large = np.zeros((600, 600), np.float32)  # more than JSON may carry
    got = source.tensor("uniform", 2, engine="torch", after=[{"op": "bernoulli", "x": large}])
    assert same(got, source.tensor("uniform", 2, engine="torch", offset=large.size))


@pytest.mark.parametrize("index", [[0, 1], np.array([0, 1])])
def test_a_list_as_slice_gets_a_warning(source, index):
    with pytest.warns(SeedbedWarning, match="does not pick rows"):
        got = source.tensor("normal", (2, 2), slice=index)
    assert same(got, source.tensor("normal", (2, 2), slice=(0, 1)))


def test_knows_every_field():
    table = (ROOT / "api/input/fields.def").read_text()
    assert set(re.findall(r'^SB_FIELD\(\w+, "(\w+)"', table, re.M)) | {"size"} == _request.FIELDS


def test_refusal_carries_the_servers_words(source, server):
    problem = server.refusal(op="normal", shape=2, attrs={"sdt": 1})
    with pytest.raises(SeedbedError) as caught:
        source.tensor("normal", 2, sdt=1)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status, error.field, error.detail) == (422, problem["field"], problem["detail"])
    assert problem["detail"] in str(error)
    with pytest.raises(SeedbedError, match="without a step"):
        source.tensor("normal", 8, slice=np.s_[::2])
    with pytest.raises(TypeError, match="twice"):
        source.tensor("normal", 2, std=1, attrs={"std": 2})
    with pytest.raises(TypeError, match="format"):
        source.tensor("normal", 2, format="npy")


def test_a_value_that_json_cannot_hold_is_named(source):
    with pytest.raises(TypeError, match="std cannot hold a value of type set"):
        source.tensor("normal", 2, std={1})


@pytest.mark.parametrize(("call", "route"), [("infer", "/v1/infer"), ("summary", "/v1/summary")])
def test_descriptions(source, server, call, route):
    expected = server.post(route, {"op": "uniform", "shape": [300, 1000], "attrs": {"low": 0.5}})
    assert getattr(source, call)("uniform", (300, 1000), low=0.5) == expected.json()


@pytest.mark.parametrize("call", ["tensor", "infer", "summary"])
def test_warning_has_the_servers_words_and_the_callers_line(source, server, call):
    expected = server.post("/v1/infer", {"op": "normal", "shape": 2, "engine": "tensorflow"}).json()
    with pytest.warns(SeedbedWarning) as caught:
        getattr(source, call)("normal", 2, engine="tensorflow")
    assert [str(each.message) for each in caught] == expected["warnings"]
    assert {each.filename for each in caught} == {__file__}
    with warnings.catch_warnings(action="error"):
        getattr(source, call)("normal", 2, engine="tensorflow", seed2=1)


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


def test_bundle_is_refused_and_warned_of(source, tmp_path):
    request = {"op": "normal", "tensors": {"w": {"shape": 2}}}
    with pytest.warns(SeedbedWarning, match="norm"):
        source.bundle(request | {"rules": [{"match": "*norm", "op": "uniform"}]})
    with pytest.raises(SeedbedError, match="std") as caught:
        source.bundle(request | {"attrs": {"std": -1}}, tmp_path / "model")
    assert caught.value.status == 422
    with pytest.raises(TypeError, match="is a dict"):
        source.bundle(str(request), tmp_path / "model")
    assert list(tmp_path.iterdir()) == []
    with pytest.warns(SeedbedWarning, match="writes one file"):
        assert source.bundle(request, f"{tmp_path}/model/").is_file()
