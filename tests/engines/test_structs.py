"""The engines' defaults, as the structs of seedbed.h meet them."""

import subprocess

import pytest
from harness import BINARY, ROOT


@pytest.mark.plain_build
def test_a_field_that_is_zero_has_the_frameworks_default(tmp_path):
    source, program = ROOT / "tests" / "engines" / "structs.c", tmp_path / "structs"
    links = [f"-L{BINARY.parent}", f"-Wl,-rpath,{BINARY.parent}", "-lseedbed"]
    subprocess.run(["cc", f"-I{ROOT}", source, "-o", program, *links], check=True)
    assert subprocess.check_output([program], text=True).splitlines() == [
        "-1.10122 1.54575",  # set_seed(1); normal([2])
        "0.40309 -1.08802",  # the call after it
        "0.91080 0.42241",  # set_seed(-1); normal([2], seed=1)
        "-0.39916 2.10444",  # normal([2], seed=0)
        "attrs.std",
    ]
