"""No byte and no refusal depends on the host's math library."""

import hashlib
import os
import platform
import re
import subprocess

import pytest
from harness import BINARY, ROOT, host_isas

pytestmark = pytest.mark.plain_build

# IEEE 754 gives each of these one right answer.
EXACT = re.compile(
    "(ceil|copysign|fabs|floor|fma|fmax|fmin|fmod|frexp|ilogb|ldexp|l{0,2}rint|l{0,2}round|modf"
    "|nearbyint|nextafter|remainder|scalbn|sqrt|trunc)f?|fe[gs]et(env|mode|round)"
)


def names(*command):
    listing = subprocess.check_output(["nm", "--format=just-symbols", *command], text=True)
    return {line.partition("@")[0] for line in listing.split()}


def test_the_library_imports_only_exact_math():
    libm = subprocess.check_output(["gcc", "-print-file-name=libm.so.6"], text=True).strip()
    offered = names("--dynamic", "--defined-only", libm)
    assert {"log", "sincos", "exp2"} <= offered
    imported = names("--dynamic", "--undefined-only", BINARY.parent / "libseedbed.so")
    assert "memcpy" in imported
    assert [name for name in imported & offered if not EXACT.fullmatch(name)] == []


# Large enough to meet the few arguments in 10,000 where glibc without FMA rounds otherwise. The
# hashes are those of glibc 2.36 with FMA.
DRAWS = {
    "engine=numpy-legacy&op=exponential": "68a8d8744dfe7ea8",
    "engine=numpy&op=log_normal&mean=0&std=1": "a954301f4a19ba6a",
    "engine=python&op=normal": "5a47c0493c16d390",
    "engine=torch&op=normal": "f28abdd360c03616",
    "engine=torch&op=exponential": "188a44ce8a0fbef8",
    "engine=torch&op=log_normal": "9b81d580abac769f",
    "engine=tensorflow&op=normal&seed2=1": "7e4dae88ad25f8b2",
}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 may lack FMA")
@pytest.mark.parametrize("draw", DRAWS)
def test_the_bytes_stay_without_fma(draw):
    masked = os.environ | {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2"}
    query = f"{draw}&dtype=float64&shape=50000&seed=42&format=raw"
    found = subprocess.check_output([BINARY, "get", query, "--isa", "portable"], env=masked)
    assert hashlib.sha256(found).hexdigest()[:16] == DRAWS[draw]


def test_the_portable_fma_rounds_once():
    done = subprocess.run(
        [BINARY.parent / "tests/kernels/soft_fma"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.skipif("avx2" not in host_isas(), reason="it fuses with AVX2's FMA")
def test_the_self_check_refuses_fused_math(tmp_path):
    """One file is built again. The other two have no product that a compiler could fuse."""
    flags = ["-O2", "-mavx2", "-mfma", "-mf16c", "-mbmi2", "-DSB_ISA=avx2", f"-I{ROOT}"]
    flags += ['-DSB_ISA_HEADER="core/isa/avx2.h"', "-fno-strict-aliasing"]
    sources = [ROOT / "tests/kernels/known_answers.c", ROOT / "core/math/log1p_erf.isa.c"]
    libraries = [BINARY.parent / "libseedbed.a", "-lm"]

    def verdict(contraction):
        check = tmp_path / contraction
        command = ["gcc", *flags, f"-ffp-contract={contraction}", *sources, *libraries, "-o", check]
        subprocess.run(command, check=True)
        return subprocess.run([check, "avx2"], capture_output=True, text=True).stdout

    assert verdict("off") == ""
    assert "kernels give wrong logarithms" in verdict("fast")
