"""A bundle knows its file's layout only through the format's container."""

import re
import subprocess

import pytest
from harness import BINARY, ROOT

pytestmark = pytest.mark.plain_build


def test_every_format_that_takes_a_bundle_places_its_tensors(server):
    table = (ROOT / "api/formats/formats.def").read_text()
    request = {"op": "bits", "dtype": "int8", "tensors": {"w": {"shape": 3}}}
    taken = {
        name
        for name in re.findall(r"^SB_FORMAT\((\w+)\)", table, re.M)
        if server.post(f"/v1/bundle?format={name}", request).status == 200
    }
    checked = subprocess.check_output(BINARY.parent / "tests/api/containers", text=True)
    assert set(checked.split()) == taken >= {"safetensors", "indexed"}
