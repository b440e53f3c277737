"""Requests as people type them, with the values that their framework printed."""

import numpy as np
import pytest
from harness import ROOT, json_lines

FILES = sorted(ROOT.glob("tests/vectors/everyday/*.jsonl"))
CASES = [case for path in FILES for case in json_lines(path)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["need"])
def test_the_request_gives_what_its_author_meant(server, case):
    request = case["request"]
    is_query = isinstance(request, str)
    values = server.get(f"/v1/tensor?{request}").array() if is_query else server.tensor(**request)
    if values.dtype.kind == "c":
        values = np.stack([values.real, values.imag], axis=-1)
    exact = object if values.dtype.kind in "iu" else float
    found, expected = values.astype(exact).ravel(), np.array(case["values"], exact).ravel()
    if case.get("atol"):
        np.testing.assert_allclose(found, expected, rtol=0, atol=case["atol"])
    else:
        # As text, NaN equals itself and -0 differs from 0.
        assert str(found.tolist()) == str(expected.tolist())
