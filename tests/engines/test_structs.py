"""The engines' defaults, as the structs of seedbed.h meet them."""

import subprocess

import pytest
from outside import linked_with_the_library


@pytest.mark.plain_build
def test_structs_have_the_frameworks_defaults_and_the_refusals_of_text(tmp_path):
    program = linked_with_the_library("tests/engines/structs.c", tmp_path)
    lines = subprocess.check_output([program], text=True).splitlines()
    assert lines[:4] == [
        "-1.10122 1.54575",  # set_seed(1); normal([2])
        "0.40309 -1.08802",  # the call after it
        "0.91080 0.42241",  # set_seed(-1); normal([2], seed=1)
        "-0.39916 2.10444",  # normal([2], seed=0)
    ]
    refusals = [
        ("attrs.std", "std=0.01"),
        ("dtype", "int8"),
        ("dtype", "float8_e4m3fn"),
        ("attrs.value", "-max"),
        ("op", r"\u001B[2J\u009B\xFF"),
    ]
    for line, (field, words) in zip(lines[4:], refusals, strict=True):
        assert line.startswith(f"{field}: ")
        assert words in line
