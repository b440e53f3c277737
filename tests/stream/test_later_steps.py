"""Every step after the draw, under every engine and on each way of filling."""

import re

import numpy as np
import pytest
import reference
import wire
from harness import ROOT, Server, request_fields

TABLE = (ROOT / "core/engines/engines.def").read_text()
ENGINE_COUNT = len(re.findall(r"^SB_ENGINE\(", TABLE, re.MULTILINE))
# These say what is drawn, or how it is sent.
OTHER_FIELDS = {"op", "shape", "like", "x", "dtype", "seed", "seed2", "attrs", "engine", "name"}
OTHER_FIELDS |= {"format", "after", "key_path", "offset", "spare", "device", "version"}
STEPS = {
    "then": [{"mul": 0.5}, {"add": 3}],
    "patches": [{"where": {"band": [1, "inf"]}, "value": 7}],
    "cast": "float16",
    "symmetric": True,
    "transpose": [1, 0],
    "slice": "1:,2:",
}


def after_steps(drawn, steps):
    if "then" in steps:
        drawn = drawn * 0.5 + 3
    if "patches" in steps:
        drawn = np.where(np.triu(np.ones(drawn.shape, bool), 1), 7, drawn)
    return reference.arranged(drawn.astype(steps.get("cast", drawn.dtype)), steps)


def test_a_field_is_part_of_the_draw_or_is_tried_here():
    assert set(request_fields()) - OTHER_FIELDS == set(STEPS)


# Threads share the larger one, by shares of blocks or by jumps.
@pytest.mark.parametrize("side", [5, 300])
@pytest.mark.parametrize("index", range(ENGINE_COUNT))
def test_every_step_works_under_every_engine(server, index, side):
    engine = server.get("/v1/engines").json()["engines"][index]["name"]
    request = {"engine": engine, "op": "normal", "shape": [side, side], "seed": 1}
    request |= {"device": "T4"} if engine == "torch-cuda" else {}
    drawn = server.tensor(**request)
    for steps in [*({name: value} for name, value in STEPS.items()), STEPS]:
        assert np.array_equal(server.tensor(**request, **steps), after_steps(drawn, steps)), steps


@pytest.mark.parametrize("engine", ["torch", "numpy"])  # one jumps and one replays
@pytest.mark.parametrize("order", [[0, 1, 2], [0, 2, 1], [2, 0, 1]], ids=str)
@pytest.mark.parametrize("symmetric", [False, True])
def test_a_reordered_slice_is_that_part_of_the_whole(server, engine, order, symmetric):
    request = {"engine": engine, "op": "normal", "shape": [40, 40, 40]}
    drawn = server.tensor(**request)
    cuts = [":", "7", "39", "3:9", "5:30", "20:"]
    for rows in cuts:
        for columns in cuts:
            text = f"2:5,{rows},{columns}"
            steps = {"symmetric": symmetric, "transpose": order, "slice": text}
            got = server.tensor(**request, **steps)
            assert np.array_equal(got, reference.arranged(drawn, steps)), text


@pytest.mark.plain_build
def test_a_reordered_slice_holds_only_what_it_needs():
    request = {"engine": "torch", "op": "normal", "shape": [11000, 11000], "cast": "complex128"}
    with Server("--max-permutation-elements", "22000") as server:
        element = server.tensor(**request, slice="9000,7")
        assert server.tensor(**request, transpose=[1, 0], slice="7,9000") == element
        assert server.tensor(**request, symmetric=True, slice="7")[9000] == element
        assert wire.peak_mib(server) < 100
        refusal = server.refusal(**request, transpose=[1, 0], slice=":3")
        assert "max-permutation-elements" in refusal["detail"]
