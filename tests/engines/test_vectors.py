"""Replays the vectors recorded from the real frameworks, under every instruction set."""

import hashlib

import pytest
from harness import ROOT, json_lines

VECTORS = {path.stem: json_lines(path) for path in sorted(ROOT.glob("tests/vectors/*.jsonl"))}


def mismatches(server, vectors):
    faults = []
    for vector in vectors:
        answer = server.post("/v1/tensor", vector["request"])
        got = (answer.status, len(answer.body), hashlib.sha256(answer.body).hexdigest())
        if got != (200, vector["bytes"], vector["sha256"]):
            start = answer.body[:32].hex() if answer.status == 200 else answer.body
            faults.append(f"{vector['request']}: begins {start}, expected {vector.get('head')}")
    return faults


@pytest.mark.parametrize("engine", VECTORS)
def test_the_recorded_vectors(isa_server, engine):
    assert VECTORS[engine]
    assert mismatches(isa_server, VECTORS[engine]) == []


def test_every_op_and_dtype_on_offer_has_a_vector(server):
    offered, recorded = set(), set()
    for engine in server.get("/v1/engines").json()["engines"]:
        name = engine["name"]
        if name in ("philox", "ars"):
            continue
        # A GPU's rows state their own evidence, since no card takes part in recording.
        rows = [row for row in engine["ops"] if "evidence" not in row]
        calls = {(row["op"], dtype): row["call"] for row in rows for dtype in row["dtypes"]}
        for (op, dtype), call in calls.items():
            if op != "standard_normal" or call != calls.get(("normal", dtype)):
                offered.add((name, op, dtype))
        for vector in VECTORS.get(name, []):
            request = vector["request"]
            assert request["engine"] == name
            if vector["bytes"] and "cast" not in request:
                recorded.add((name, request["op"], server.inferred(**request)["dtype"]))
    assert offered
    assert sorted(offered - recorded) == []
