"""The start-up check reaches every kernel, and a wrong one stops the program."""

import platform
import resource
import shutil
import struct
import subprocess

import pytest
from harness import BINARY, host_isas

pytestmark = pytest.mark.plain_build

CHECK = BINARY.parent / "tests" / "kernels" / "known_answers"
TRAP = b"\xcc" if platform.machine() == "x86_64" else bytes(4)


def output_rows(*command):
    return [line.split() for line in subprocess.check_output(command, text=True).splitlines()]


def kernel_offsets(program, isa):
    """Where in the file each kernel begins. Of the global names, only theirs end in the set's."""
    [(address, offset)] = [
        (int(row[3], 16), int(row[5], 16))
        for row in output_rows("objdump", "-h", program)
        if row[1:2] == [".text"]
    ]
    return {
        row[2]: int(row[0], 16) - address + offset
        for row in output_rows("nm", "--defined-only", program)
        if row[1] in "Tt" and row[2].startswith("sb_") and row[2].endswith(f"_{isa}")
    }


def without_core_dumps():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@pytest.mark.parametrize("isa", host_isas())
def test_the_known_answers_hold(isa):
    done = subprocess.run([CHECK, isa], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_every_kernel_is_reached(tmp_path):
    """Each kernel in turn begins with a trap, which must end the check."""
    isa = host_isas()[-1]
    kernels = kernel_offsets(CHECK, isa)
    assert len(kernels) >= 50
    copy = shutil.copy(CHECK, tmp_path)

    def exchange(offset, new):
        with open(copy, "r+b") as file:
            file.seek(offset)
            old = file.read(len(new))
            file.seek(offset)
            file.write(new)
        return old

    def is_reached(offset):
        original = exchange(offset, TRAP)
        status = subprocess.run([copy, isa], preexec_fn=without_core_dumps).returncode
        exchange(offset, original)
        return status < 0

    assert [name for name, offset in kernels.items() if not is_reached(offset)] == []
    assert subprocess.run([copy, isa]).returncode == 0


@pytest.mark.skipif("avx512" not in host_isas(), reason="auto uses only one set here")
def test_the_set_for_small_tensors_is_checked_too(tmp_path):
    """The request is large, so only the check can meet the trap."""
    faulty = shutil.copy(BINARY, tmp_path)
    with open(faulty, "r+b") as file:
        file.seek(kernel_offsets(BINARY, "avx2")["sb_normal_f32_avx2"])
        file.write(TRAP)
    command = [faulty, "get", "op=bits&shape=4096", "-o", "/dev/null", "--isa"]
    assert subprocess.run([*command, "avx512"]).returncode == 0
    assert subprocess.run([*command, "auto"], preexec_fn=without_core_dumps).returncode < 0


@pytest.mark.parametrize(
    ("code", "constant", "uses_libm"),
    [
        ("<d", "0x1.111111110f87fp-7", False),
        ("<f", "0x1.f91ec6p-3", False),
        ("<d", "0x1.089cdd5e44be8p-13", True),
    ],
    ids=["philox's sine", "jax's erfinv", "paddle's exp"],
)
def test_a_faulty_kernel_stops_the_start(server, tmp_path, code, constant, uses_libm):
    """One coefficient is changed in a copy of the binary."""
    if uses_libm and not server.get("/v1/engines").json()["libm"]["matches_reference"]:
        pytest.skip("under another libm, only the portable kernel, changed too, is a witness")
    good, bad = (struct.pack(code, float.fromhex(constant) * factor) for factor in (1, 1.00001))
    faulty = tmp_path / "seedbed"
    faulty.write_bytes(BINARY.read_bytes().replace(good, bad))
    faulty.chmod(0o755)
    done = subprocess.run([faulty, "serve", "--port", "0"], capture_output=True, timeout=30)
    assert (done.returncode != 0, done.stdout) == (True, b"")
    assert b"self-check failed" in done.stderr
