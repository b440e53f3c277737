"""`after`, a told position and a bundle's `draws` all reach the same later draw."""

import pytest
import safetensors

# Odd sizes leave a spare normal or half a word, and the long draw makes the generator jump.
PROGRAM = [
    {"op": "normal", "shape": [3]},
    {"op": "randint", "shape": [701], "attrs": {"high": 1000}},
    {"op": "uniform", "shape": [2**24 + 1]},
    {"op": "normal", "shape": [4]},
    {"op": "randint", "shape": [4], "attrs": {"high": 1000}},
]
SHORT = [0, 1, 3, 4]
WITH_OFFSET = ["numpy", "numpy-legacy", "python", "paddle", "tensorflow-generator"]


def by_after(server, seeding, index):
    return server.tensor(**seeding, **PROGRAM[index], after=PROGRAM[:index]).tobytes()


@pytest.mark.parametrize("engine", WITH_OFFSET)
def test_each_draw_starts_at_the_position_that_the_last_one_told(server, engine):
    seeding, position, told = {"engine": engine, "seed": 7}, {}, set()
    for index, draw in enumerate(PROGRAM):
        request = {**seeding, **position, **draw}
        if index in SHORT:
            assert server.tensor(**request).tobytes() == by_after(server, seeding, index)
        position = server.post("/v1/position", request).json()
        told |= position.keys()
    assert ("spare" in told) == (engine in ("numpy", "numpy-legacy", "python"))


@pytest.mark.parametrize("engine", [*WITH_OFFSET, "tensorflow"])
def test_a_programs_draws_equal_the_single_requests(server, engine):
    seeding = {"engine": engine, "seed": 7}
    draws = [draw | ({"name": str(i)} if i in SHORT else {}) for i, draw in enumerate(PROGRAM)]
    answer = server.post("/v1/bundle", {**seeding, "draws": draws})
    assert answer.status == 200, answer.body
    entries = {int(name): entry["data"] for name, entry in safetensors.deserialize(answer.body)}
    assert entries == {index: by_after(server, seeding, index) for index in SHORT}


@pytest.mark.parametrize("spare", [0.5, -1, 2**32])
def test_numpys_spare_is_half_a_word(server, spare):
    assert server.refusal(engine="numpy", op="normal", shape=1, spare=spare)["field"] == "spare"
