"""One set of bits from every instruction set, compiler, optimisation level and thread count."""

import hashlib
import os
import platform
import subprocess

import pytest
from harness import BINARY, ROOT, Client, host_isas

pytestmark = pytest.mark.plain_build

BUILD = BINARY.parent
OTHER = "aarch64" if platform.machine() == "x86_64" else "x86_64"
EMULATOR = [f"qemu-{OTHER}", "-L", f"/usr/{OTHER}-linux-gnu"]


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return done.stdout.splitlines()


def tool(build, name):
    return BUILD / build / "tests" / "kernels" / name


@pytest.fixture(scope="module")
def usual():
    return run(tool(".", "digest"), "auto", "1")


@pytest.mark.parametrize(
    ("build", "isa", "threads"),
    [
        *((".", isa, 2) for isa in host_isas()),
        *((".", "auto", threads) for threads in (3, 4, 7, 16)),
        pytest.param("O0", "auto", 1, marks=pytest.mark.long),
        pytest.param("O0", "portable", 1, marks=pytest.mark.long),
        pytest.param("clang", "auto", 5, marks=pytest.mark.long),
        pytest.param("clang", "portable", 1, marks=pytest.mark.long),
    ],
)
def test_on_this_cpu(usual, build, isa, threads):
    assert run(tool(build, "digest"), isa, str(threads)) == usual


@pytest.mark.parametrize("isa", ["auto", pytest.param("portable", marks=pytest.mark.long)])
def test_on_the_other_architecture(usual, isa):
    assert len(usual) > 1000
    assert run(*EMULATOR, tool("cross", "digest"), isa, "2") == usual


@pytest.mark.skipif(OTHER == "x86_64", reason="needs an x86-64 build of the whole program")
def test_a_cpu_without_avx2_starts_and_serves(server):
    old_cpu = ["qemu-x86_64", "-cpu", "core2duo", BINARY]
    # Without this the server would start itself again, outside the emulator.
    environment = {**os.environ, "OMP_WAIT_POLICY": "passive"}
    refused = subprocess.run(
        [*old_cpu, "serve", "--isa", "avx2"], capture_output=True, env=environment
    )
    assert refused.returncode != 0
    assert b"Allowed: auto, portable" in refused.stderr

    command = [*old_cpu, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            emulated = Client(int(process.stdout.readline().rsplit(":", 1)[1]))
            for engine in ("philox", "torch", "jax"):
                request = {"op": "normal", "engine": engine, "shape": 30_000, "dtype": "float16"}
                expected = hashlib.sha256(server.tensor(**request).tobytes()).hexdigest()
                assert emulated.post("/v1/summary", request).json()["sha256"] == expected
        finally:
            process.terminate()


def test_the_team_grows_with_the_work():
    assert run(tool(".", "teams")) == ["16383: 1", "16384: 4", "131072: 4", "131073: 9"]


def test_only_auto_keeps_a_small_tensor_from_the_widest_vectors():
    best = host_isas()[-1]
    assert run(tool(".", "widths"), best) == [best, best]
    assert run(tool(".", "widths"), "auto") == ["avx2" if best == "avx512" else best, best]


def test_extreme_words():
    assert run(tool(".", "extremes")) == ["extreme words: ok"]
    assert run(*EMULATOR, tool("cross", "extremes")) == ["extreme words: ok"]


def test_elementary_functions_keep_their_bounds_on_samples():
    assert len(run(tool(".", "accuracy"), "499", "100000")) == 13


@pytest.mark.parametrize("flag", ["-ffast-math", "-Ofast", "-funsafe-math-optimizations"])
def test_the_build_refuses_fast_math(tmp_path, flag):
    target = tmp_path / "portable/core/dtypes/encode.isa.o"
    command = ["make", "-C", ROOT, f"BUILD={tmp_path}", f"CFLAGS={flag}", target]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    assert "cannot be built with fast-math" in done.stderr
