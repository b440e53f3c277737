"""core/plan/corrections.c changes the ETags of corrected results, and no others."""

import pytest
from harness import json_lines

# The ETags that release 1.1.0 gave, and whether each request's bytes can differ from those.
RELEASED = json_lines("tests/stream/corrected.jsonl")


@pytest.mark.parametrize("line", RELEASED, ids=lambda line: line["query"][:70])
def test_only_a_corrected_request_has_a_new_etag(server, line):
    answer = server.get(f"/v1/{line['query']}")
    assert answer.status == 200, answer.body
    assert (answer.headers["ETag"] != line["etag"]) == line["corrected"]


def test_a_bundle_has_a_new_etag_only_with_a_corrected_tensor(server):
    def etag(op):
        bundle = {"tensors": {"w": {"op": op, "shape": [2], "dtype": "complex64"}}}
        return server.accepted("/v1/bundle", **bundle).headers["ETag"]

    assert etag("zeros") == '"b4e3e0068f7276ffc9b1789b26ec8e28"'
    assert etag("ones") != '"6873bb17553d211def15ca2bc2d0ec55"'
