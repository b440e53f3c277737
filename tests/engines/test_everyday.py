"""Requests as people type them, with the values that their framework printed."""

import json

import numpy as np
import pytest
from harness import ROOT

CASES = [
    json.loads(line)
    for path in sorted((ROOT / "tests" / "vectors" / "everyday").glob("*.jsonl"))
    for line in path.read_text().splitlines()
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["need"])
def test_the_request_gives_what_its_author_meant(server, case):
    values = server.tensor(**case["request"]).ravel()
    if case["atol"]:
        np.testing.assert_allclose(values, case["values"], rtol=0, atol=case["atol"])
    else:
        assert values.tolist() == case["values"]
