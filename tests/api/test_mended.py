"""Requests that once gave other numbers than were meant: the frameworks' own, or a refusal."""

import json

import numpy as np
import pytest
from harness import ROOT

LINES = (ROOT / "tests/vectors/corrections/mended.jsonl").read_text().splitlines()
CASES = [json.loads(line) for line in LINES]


def ask(server, route, request):
    if isinstance(request, str):
        return server.get(f"/v1/{route}?{request}")
    return server.post(
        "/v1/bundle" if {"tensors", "draws"} & set(request) else f"/v1/{route}", request
    )


def cases_with(key):
    return [pytest.param(case, id=case["need"]) for case in CASES if key in case]


def test_every_line_is_run():
    assert len(cases_with("refused")) + len(cases_with("values")) == len(LINES)


@pytest.mark.parametrize("case", cases_with("refused"))
def test_is_refused(server, case):
    answer = ask(server, "tensor", case["request"])
    assert answer.status == 422, answer.body[:300]


@pytest.mark.parametrize("case", cases_with("values"))
def test_has_the_frameworks_values(server, case):
    found = ask(server, "tensor", case["request"]).array()
    if found.dtype.kind == "c":
        found = np.stack([found.real, found.imag], axis=-1)
    # As text, NaN equals itself and -0 differs from 0.
    assert str(found.astype(float).tolist()) == str(np.array(case["values"], float).tolist())
