"""What must hold for any request."""

import functools
import math

import numpy as np
import reference
from harness import numpy_dtype
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from reference.blocks import BLOCKS
from stream_cases import FLOATS, SMALL_FLOATS

finite = st.floats(allow_nan=False, allow_infinity=False) | st.floats(-50, 50)
spread = st.floats(0, allow_infinity=False) | st.floats(0, 5)
NEEDED_ATTRS = {
    "bernoulli": {"p": 0.4},
    "bernoulli_scalar": {"p": 0.4},
    "randint": {"high": 2},
    "constant": {"value": 1},
    "choice": {"values": "special"},
    "iota": {"as_bits": True},
    "offsets": {"total": 7},
    "choices": {"values": [1, 2, 3]},
    "sample": {"n": 2**21},
}


@functools.cache
def offers(server):
    engines = server.get("/v1/engines").json()["engines"]
    return [
        (engine["name"], row["op"], row["dtypes"]) for engine in engines for row in engine["ops"]
    ]


def request_for(engine, op, dtype, shape, seed):
    if op in ("permutation", "offsets"):
        shape = [min(math.prod(shape), 100 if numpy_dtype(dtype).kind in "iu" else 5)]
    request = {
        "engine": engine,
        "op": op,
        "dtype": dtype,
        "shape": shape,
        "seed": seed,
        "attrs": NEEDED_ATTRS.get(op, {}),
    }
    if op == "offsets":
        request["shape"] = [shape[0] + 1]
    if op == "codes":
        *rows, last = shape or [1]
        weights = BLOCKS[dtype][0]
        request["shape"] = [*rows, math.ceil(last / weights) * weights]
    if op == "sample" and dtype in FLOATS:  # n gives only integers
        request |= {"shape": [min(math.prod(shape), 20)], "attrs": {"values": list(range(20))}}
    if op == "categorical":
        request |= {"shape": [7], "x": [[1, 2, 3]] * 7}
    if op == "multinomial":
        # torch-2.6 offers only several samples with replacement, and torch-cuda only one sample.
        samples = 1 if engine == "torch-cuda" else 2
        request |= {"shape": [7, samples], "x": [[1, 2, 3]] * 7}
        request["attrs"] = {"samples": samples, "replacement": engine == "torch-2.6" or seed % 2}
    if engine == "torch-cuda":
        request["device"] = "RTX 4090"
    return request


def test_all_that_is_on_offer_is_accepted(server):
    requests = [
        request_for(engine, op, dtype, shape, seed)
        for engine, op, dtypes in offers(server)
        for dtype in dtypes
        for shape, seed in (([], 1), ([3, 1500], 2**31 - 2))
    ]
    assert [r for r in requests if server.post("/v1/infer", r).status != 200] == []


def any_request(data, server):
    engine, op, dtypes = data.draw(st.sampled_from(offers(server)))
    shape = data.draw(st.lists(st.integers(1, 9), max_size=3))
    shape += data.draw(st.lists(st.integers(1, 1500), max_size=1))
    dtype = data.draw(st.sampled_from(dtypes))
    return request_for(engine, op, dtype, shape, data.draw(st.integers(1, 2**31 - 1)))


def any_slice(data, shape):
    index = []
    for size in shape[: data.draw(st.integers(0, len(shape)))]:
        start = data.draw(st.integers(0, size - 1))
        stop = data.draw(st.integers(start, size))
        index.append(
            data.draw(st.sampled_from([slice(start, stop), slice(start - size, size), start]))
        )
    text = ",".join(f"{i.start}:{i.stop}" if isinstance(i, slice) else str(i) for i in index)
    return tuple(index), text


def any_slice_of_blocks(data, shape, dtype):
    """The last axis is cut between blocks: in weights in the text, in bytes in the index."""
    weights, size, *_ = BLOCKS[dtype]
    index, text = any_slice(data, shape[:-1])
    if len(index) < len(shape) - 1:
        return index, text
    start = data.draw(st.integers(0, shape[-1] // weights - 1))
    stop = data.draw(st.integers(start, shape[-1] // weights))
    last = f"{start * weights}:{stop * weights}"
    return (*index, slice(start * size, stop * size)), f"{text},{last}" if text else last


@settings(max_examples=400)
@given(data=st.data())
def test_a_slice_and_a_range_are_that_part_of_the_whole(server, data):
    request = any_request(data, server)
    if request["op"] == "codes":
        index, text = any_slice_of_blocks(data, request["shape"], request["dtype"])
    else:
        index, text = any_slice(data, request["shape"])
    expected, part = server.tensor(**request)[index], server.tensor(**request, slice=text)
    assert (part.shape, part.tobytes()) == (expected.shape, expected.tobytes())

    check_a_range(data, server, {**request, "slice": text})


def check_a_range(data, server, request):
    body = server.post("/v1/tensor", request).body
    request |= {"format": "onnx"}
    file = server.post("/v1/tensor", request).body
    assert file.endswith(body)
    first = data.draw(st.integers(0, len(file) - 1))
    last = data.draw(st.integers(first, len(file) - 1))
    ranged = server.post("/v1/tensor", request, {"Range": f"bytes={first}-{last}"})
    assert (ranged.status, ranged.body) == (206, file[first : last + 1])


def any_where(data, shape, is_random):
    ends = st.integers(-12, 12)
    keys = {"slice": st.just(any_slice(data, shape)[1]), "not": st.booleans()}
    if len(shape) >= 2:
        keys["band"] = st.tuples(ends, ends).map(sorted) | st.tuples(st.just("-inf"), ends).map(
            list
        )
        keys["beyond"] = st.lists(
            st.integers(-1, 50), min_size=shape[0], max_size=shape[0]
        ) | st.just({"op": "randint", "dtype": "int8", "shape": shape[:1], "attrs": {"high": 20}})
    if is_random:
        keys["p"] = st.sampled_from([0, 0.02, 0.5, 1])
    if is_random and shape:
        m = data.draw(st.sampled_from([m for m in range(32, 0, -1) if shape[-1] % m == 0]))
        keys["n_of_m"] = st.tuples(st.integers(0, m), st.just(m)).map(list)
    where = data.draw(st.fixed_dictionaries({}, optional=keys))
    if "p" in where:
        where["block"] = data.draw(st.lists(st.integers(1, 70), max_size=len(shape)))
    if "beyond" in where:
        where["axis"] = data.draw(st.integers(1, len(shape) - 1))
    return where


def any_result(data, engine, dtypes, ops):
    """A request with any of the fields that work on a drawn tensor."""
    shape = data.draw(st.lists(st.integers(1, 4), max_size=2))
    shape += data.draw(st.sampled_from([[], [1100], [7, 7], [96, 96], [33, 60], [300, 2]]))
    request = {"engine": engine, "op": "normal", "shape": shape, "seed": 5}
    request["dtype"] = data.draw(st.sampled_from(dtypes))
    request["patches"] = [
        {"where": any_where(data, shape, engine == "philox"), **data.draw(st.sampled_from(ops))}
        for _ in range(data.draw(st.integers(0, 2)))
    ]
    request["cast"] = data.draw(st.sampled_from([request["dtype"], "bool", "complex128"]))
    request["symmetric"] = len(shape) > 1 and shape[-1] == shape[-2] and data.draw(st.booleans())
    request["transpose"] = data.draw(st.permutations(range(len(shape))))
    request["slice"] = any_slice(data, [shape[axis] for axis in request["transpose"]])[1]
    return request


@settings(max_examples=150)
@given(data=st.data())
def test_any_result_is_what_the_page_defines(server, data):
    dtypes = ["float32", "bfloat16", "float4_e2m1fn", "complex64", "float64"]
    ops = [{"value": -1}, {"op": "uniform"}, {"op": "iota", "attrs": {"period": 5}}]
    request = any_result(data, "philox", dtypes, ops)
    served, expected = server.tensor(**request), reference.tensor(request)
    assert (served.shape, served.tobytes()) == (expected.shape, expected.tobytes())
    check_a_range(data, server, request)


@settings(max_examples=60)
@given(data=st.data())
def test_a_sequential_engine_gives_its_results_in_the_same_way(server, data):
    request = any_result(data, "torch", ["float32", "float16"], [{"value": 3}])
    drawn = server.tensor(
        **{key: request[key] for key in ("engine", "op", "shape", "dtype", "seed")}
    )
    marks = reference.tensor(
        {key: request[key] for key in ("shape", "dtype", "patches")}
        | {"op": "constant", "attrs": {"value": 0}}
    )
    patched = np.where(marks == 0, drawn, marks)
    expected = reference.arranged(reference.cast(patched, request["cast"]), request)
    assert server.tensor(**request).tobytes() == expected.tobytes()
    check_a_range(data, server, request)


@st.composite
def real_requests(draw):
    op = draw(st.sampled_from(["uniform", "normal", "log_normal", "truncated_normal"]))
    attrs = {} if op == "uniform" else {"mean": draw(finite), "std": draw(spread)}
    if op in ("uniform", "truncated_normal"):
        bound = finite if op == "uniform" else finite | st.sampled_from([-math.inf, math.inf])
        attrs["low"], attrs["high"] = sorted([draw(bound), draw(bound)])
    return {
        "op": op,
        "dtype": draw(st.sampled_from(FLOATS + SMALL_FLOATS)),
        "shape": [200],
        "attrs": {name: repr(value) for name, value in attrs.items()},
    }


@settings(max_examples=600)
@given(request_fields=real_requests())
def test_an_accepted_request_stays_in_its_support_and_on_the_page(isa_server, request_fields):
    answer = isa_server.post("/v1/tensor", request_fields)
    assume(answer.status != 422)
    values, op, attrs = answer.array().astype(float), request_fields["op"], request_fields["attrs"]
    low, high = float(attrs.get("low", "-inf")), float(attrs.get("high", "inf"))
    assert np.isfinite(values).all()
    assert (values > 0 if op == "log_normal" else values >= low).all()
    assert (values < high if op == "uniform" else values <= high).all()
    assert answer.array().tobytes() == reference.tensor(request_fields).tobytes()


@given(low=st.integers(-(2**63), 2**63), high=st.integers(-(2**63), 2**63))
def test_randint_stays_in_its_range(server, low, high):
    assume(low < high)
    values = server.tensor(op="randint", shape=99, attrs={"low": str(low), "high": str(high)})
    assert low <= int(values.min()) <= int(values.max()) < high


# Few choices a field, so that different spellings of one request meet.
close_requests = st.fixed_dictionaries(
    {
        "op": st.sampled_from(["normal", "random_normal"]),
        "shape": st.sampled_from([2, [2], [1, 2]]),
    },
    optional={
        "seed": st.sampled_from([0, 1, "1"]),
        "seed2": st.sampled_from([0, 1]),
        "name": st.sampled_from(["tensor", "w"]),
        "attrs": st.sampled_from([{}, {"mean": 0}, {"mean": 1}]),
        "slice": st.sampled_from([":", "0", "0:1"]),
        "format": st.sampled_from(["raw", "npy", "safetensors"]),
    },
)


def test_equal_etags_mean_equal_bytes(server):
    bodies, spellings = {}, set()

    @settings(max_examples=1000)
    @given(close_requests)
    def fetch(request):
        answer = server.post("/v1/tensor", request)
        if {"name", "seed2"} <= request.keys() and request.get("format") != "safetensors":
            assert answer.status == 422  # the name would do nothing
            return
        assert answer.status == 200
        assert bodies.setdefault(answer.headers["ETag"], answer.body) == answer.body
        spellings.add(repr(request))

    fetch()
    assert len(bodies) < 0.8 * len(spellings)
