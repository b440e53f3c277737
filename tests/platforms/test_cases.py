"""Every frozen and recorded case, on each platform that this machine can stand in for."""

import pytest
from replay import CASES, failures
from stand_ins import BUILD, RUNNERS

PROGRAMS = {
    name: [*runner, BUILD / "zig" / name / ("answer.exe" if "windows" in name else "answer")]
    for name, runner in RUNNERS.items()
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_every_case(name):
    assert failures(PROGRAMS[name], CASES) == []


def test_a_cpu_without_avx():
    assert failures(["qemu-x86_64", "-cpu", "Nehalem", *PROGRAMS["x86_64-glibc"]], CASES[::9]) == []
