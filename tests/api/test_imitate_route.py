"""POST /v1/imitate answers what the command prints."""

import json
import subprocess

import pytest
from harness import BINARY, Server

HEADER = {
    "fc.weight": {"dtype": "BF16", "shape": [8, 4]},
    "fc.bias": {"dtype": "BF16", "shape": [8]},
}
TEXT = json.dumps(HEADER).encode()
START = len(TEXT).to_bytes(8, "little") + TEXT


@pytest.mark.parametrize(
    "body",
    [HEADER, START, START + bytes(100), {"headers": [{name: HEADER[name]} for name in HEADER]}],
    ids=["header", "first bytes", "more bytes", "shards"],
)
def test_each_kind_of_body(server, body):
    answer = server.post("/v1/imitate", body)
    assert answer.body == subprocess.check_output([BINARY, "imitate", "-"], input=START)
    assert server.post("/v1/bundle", answer.body).status == 200


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (START[:20], 400, f"needs its first {len(START)} bytes"),
        (b"PK\3\4 and more", 400, "zip archive"),
        ({"model_type": "bert"}, 422, "config.json"),
        ({"weight_map": {"w": "a.safetensors"}}, 422, "index.json"),
        ({"headers": []}, 422, "no tensors"),
        ({"headers": [HEADER, 1]}, 400, "no JSON object"),
        ({"headers": [HEADER], "confg": {}}, 422, "config"),
        ({"headers": [HEADER], "config": "config.json"}, 422, "config must be"),
        ({"headers": [HEADER, {"fc.bias": {"dtype": "F32", "shape": [8]}}]}, 422, "disagree"),
    ],
)
def test_refusals(server, body, status, cause):
    answer = server.post("/v1/imitate", body)
    assert (answer.status, cause in answer.json()["detail"]) == (status, True), answer.body


def test_a_query_is_not_ignored(server):
    assert "would be ignored" in server.refusal("/v1/imitate?op=normal", **HEADER)["detail"]


def test_the_limits_hold():
    header = {f"{i}": {"dtype": "F32", "shape": [1]} for i in range(100)}
    with Server("--max-json-values", "10", "--max-json-body-bytes", "10000") as server:
        assert server.post("/v1/imitate", HEADER).status == 200
        assert "--max-json-values" in server.post("/v1/imitate", header).json()["detail"]
        assert server.post("/v1/imitate", START + bytes(10000)).status == 413
