"""core/seedbed_stream.h gives the library's bytes. The long cases need Clang, PoCL and nvcc."""

import math
import platform
import re
import shutil
import subprocess

import numpy as np
import pytest
from device_cases import header_faults, output_of, packed
from harness import ROOT
from python_sources import in_process

pytestmark = pytest.mark.plain_build

STRICT = "-Wall -Wextra -Wshadow -Wdouble-promotion -pedantic -Werror"
FUSING = "-O3 -march=native -ffp-contract=fast"
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")


def run(command, *more):
    return subprocess.check_output([*command.split(), *more], cwd=ROOT, text=True)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    built = tmp_path_factory.mktemp("header") / "on_cpu"
    run(f"gcc -std=c99 {FUSING} {STRICT} -I. tests/device/on_cpu.c -o", built)
    return built


def test_it_is_right_where_the_compiler_fuses(program):
    assert header_faults(in_process(), [program], 1024) == []


def test_bad_attributes_give_nan(program):
    draws = [
        {"op": "uniform", "low": 1, "high": 1},
        {"op": "uniform", "low": -3e38, "high": 3e38},
        {"op": "normal", "std": -1},
        {"op": "normal", "mean": math.inf},
        {"op": "log_normal", "std": math.nan},
        {"op": "truncated_normal", "low": 1, "high": -1, "std": 1},
        {"op": "truncated_normal", "low": -1, "high": 1, "std": 0},
    ]
    cases = [packed(draw | {"dtype": "bfloat16"}, (1, 2), 0, 8) for draw in draws]
    assert np.isnan(output_of([program], cases).astype(np.uint32).view(np.float32)).all()


def test_fast_math_is_refused():
    command = ["gcc", "-ffast-math", "-fsyntax-only", ROOT / "core/seedbed_stream.h"]
    assert "without it" in subprocess.run(command, capture_output=True, text=True).stderr


@pytest.mark.long
@pytest.mark.parametrize(
    "compiler",
    [
        "gcc -O0",
        "gcc -O2",
        "gcc -O1 -fsanitize=undefined,float-cast-overflow -fno-sanitize-recover=all",
        f"g++ -std=c++11 {FUSING} -x c++",
        "clang -O2",
        f"clang -std=c99 {FUSING}",
        f"clang++ -std=c++11 {FUSING} -x c++",
    ],
)
def test_other_compilers(compiler, tmp_path):
    run(f"{compiler} {STRICT} -I. tests/device/on_cpu.c -o", tmp_path / "on_cpu")
    assert header_faults(in_process(), [tmp_path / "on_cpu"], 8192) == []


@pytest.mark.long
def test_the_other_architecture(tmp_path):
    other = "aarch64" if platform.machine() == "x86_64" else "x86_64"
    run(f"{other}-linux-gnu-gcc -O3 -static -I. tests/device/on_cpu.c -o", tmp_path / "on_cpu")
    assert header_faults(in_process(), [f"qemu-{other}", tmp_path / "on_cpu"], 512) == []


@pytest.mark.long
def test_opencl(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("POCL_CACHE_DIR", str(tmp_path))
    run("g++ -I. tests/device/on_opencl.cpp -lOpenCL -o", tmp_path / "on_opencl")
    assert header_faults(in_process(), [tmp_path / "on_opencl"], 8192) == []


@pytest.mark.long
def test_opencl_without_doubles():
    target = "-target spir64 -Xclang -cl-ext=-cl_khr_fp64 -Xclang -finclude-default-header"
    run(f"clang -x cl -cl-std=CL1.2 {target} -Werror -fsyntax-only core/seedbed_stream.h")


@pytest.mark.long
def test_hip_fuses_no_product(tmp_path):
    """Division and the square root hold fused steps of their own, so the IR tells, not the code."""
    source = tmp_path / "draw.hip"
    source.write_text(
        '#include "tests/device/case.h"\n'
        "__attribute__((device, used))\n"
        "void draw(stream_case *c, sb_i64 *out) { draw_case(c, 0, out); }"
    )
    hip = (
        "clang -x hip --offload-arch=gfx90a --cuda-device-only -nogpuinc -nogpulib -O3 -I. -S -o -"
    )
    assert "v_mul_f32" in run(hip, source)
    code = run(f"{hip} -emit-llvm", source)
    assert "fmuladd" not in code
    functions = code.split("\ndefine ")
    products = [(name, text) for text in functions for name in re.findall(r"(%\w+) = fmul", text)]
    assert len(products) > 100
    for name, text in products:
        users = re.findall(rf"^.*= .*{name}\b.*$", text, re.M)
        assert users and all(" asm " in line for line in users)


@pytest.mark.long
@needs_nvcc
@pytest.mark.parametrize("flags", ["", "--use_fast_math"])
def test_nvcc_fuses_and_approximates_nothing(flags, tmp_path):
    ptx = tmp_path / "on_card.ptx"
    run(f"nvcc -arch=sm_90 {flags} -Werror all-warnings -I. -ptx tests/device/on_card.cu -o", ptx)
    code = ptx.read_text()
    steps = set(re.findall(r"\b(?:fma|mad|mul|div|rcp|r?sqrt)\.[\w.]*f(?:32|64)", code))
    assert steps == {f"{op}.rn.{type}" for op in ("mul", "div", "sqrt") for type in ("f32", "f64")}


@pytest.mark.long
@needs_nvcc
def test_the_example_builds_and_stores_vectors(tmp_path):
    nvcc = "nvcc -arch=sm_90 -Werror all-warnings -Icore docs/examples/fill.cu"
    run(nvcc, "-o", tmp_path / "fill")
    run(nvcc, "-ptx", "-o", tmp_path / "fill.ptx")
    code = (tmp_path / "fill.ptx").read_text()
    assert "st.global.v4" in code and ".local" not in code
