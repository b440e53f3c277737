"""What must hold for any request."""

import math

import numpy as np
import reference
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from stream_cases import FLOATS

finite = st.floats(allow_nan=False, allow_infinity=False) | st.floats(-50, 50)
spread = st.floats(0, allow_infinity=False) | st.floats(0, 5)
NEEDED_ATTRS = {"bernoulli": {"p": 0.4}, "randint": {"high": 2}, "constant": {"value": 1}}


def any_request(data, server):
    """Any engine, op and dtype on offer."""
    engine = data.draw(st.sampled_from(server.get("/v1/engines").json()["engines"]))
    row = data.draw(st.sampled_from(engine["ops"]))
    shape = data.draw(st.lists(st.integers(1, 9), max_size=3))
    shape += data.draw(st.lists(st.integers(1, 1500), max_size=1))
    if row["op"] == "permutation":
        shape = [min(math.prod(shape), 100)]
    return {
        "engine": engine["name"],
        "op": row["op"],
        "dtype": data.draw(st.sampled_from(row["dtypes"])),
        "shape": shape,
        "seed": data.draw(st.integers(1, 2**31 - 1)),
        "attrs": NEEDED_ATTRS.get(row["op"], {}),
    }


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


@settings(max_examples=400)
@given(data=st.data())
def test_a_slice_and_a_range_are_that_part_of_the_whole(server, data):
    request = any_request(data, server)
    index, text = any_slice(data, request["shape"])
    expected, part = server.tensor(**request)[index], server.tensor(**request, slice=text)
    assert (part.shape, part.tobytes()) == (expected.shape, expected.tobytes())

    request |= {"slice": text, "format": "safetensors"}
    file = server.post("/v1/tensor", request).body
    assert file.endswith(part.tobytes())
    first = data.draw(st.integers(0, len(file) - 1))
    last = data.draw(st.integers(first, len(file) - 1))
    ranged = server.post("/v1/tensor", request, {"Range": f"bytes={first}-{last}"})
    assert (ranged.status, ranged.body) == (206, file[first : last + 1])


@st.composite
def real_requests(draw):
    op = draw(st.sampled_from(["uniform", "normal", "log_normal", "truncated_normal"]))
    attrs = {} if op == "uniform" else {"mean": draw(finite), "std": draw(spread)}
    if op in ("uniform", "truncated_normal"):
        bound = finite if op == "uniform" else finite | st.sampled_from([-math.inf, math.inf])
        attrs["low"], attrs["high"] = sorted([draw(bound), draw(bound)])
    return {
        "op": op,
        "dtype": draw(st.sampled_from(FLOATS)),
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
    assert answer.body == reference.tensor(request_fields).tobytes()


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
        assert answer.status == 200
        assert bodies.setdefault(answer.headers["ETag"], answer.body) == answer.body
        spellings.add(repr(request))

    fetch()
    assert len(bodies) < 0.8 * len(spellings)
