"""Users keep what `imitate` and the recorder wrote in place of the tensors, so it keeps its bytes.

released.jsonl has requests that the first release wrote, with its answers. No line ever changes.
"""

import json
from pathlib import Path

import pytest
from freeze import outcome

LINES = Path(__file__).with_name("released.jsonl").read_text().splitlines()
RELEASED = {line.pop("what"): line for line in map(json.loads, LINES)}


@pytest.mark.parametrize("what", RELEASED)
def test_a_stored_request_keeps_its_bytes_and_its_etag(server, what):
    assert outcome(server, RELEASED[what]["request"]) == RELEASED[what]
