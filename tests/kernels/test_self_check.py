"""The self-check reaches every kernel, and a wrong one stops the program and the library."""

import json
import os
import platform
import resource
import shutil
import struct
import subprocess
import sys

import pytest
from harness import BINARY, ROOT, host_isas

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
    ("code", "constant"),
    [
        ("<d", "0x1.111111110f87fp-7"),
        ("<f", "0x1.f91ec6p-3"),
        ("<d", "0x1.089cdd5e44be8p-13"),
        ("<d", "0x1.555555551305bp-2"),
        ("<d", "0x1.5555555555577p-2"),
        ("<d", "0x1.555555555543cp-3"),
        ("<d", "0x1.5555555555593p-1"),
        ("<d", "0x1.a8d00ad92b34dp-2"),
        ("<d", "-0x1.5555555555515p-3"),
    ],
    ids=[
        "philox's sine",
        "jax's erfinv",
        "paddle's exp",
        "log",
        "log near 1",
        "exp",
        "log1p",
        "erf",
        "sincos",
    ],
)
def test_a_faulty_kernel_stops_the_start(tmp_path, code, constant):
    """One coefficient is changed in a copy of the binary."""
    good, bad = (struct.pack(code, float.fromhex(constant) * factor) for factor in (1, 1.00001))
    faulty = tmp_path / "seedbed"
    faulty.write_bytes(BINARY.read_bytes().replace(good, bad))
    faulty.chmod(0o755)
    done = subprocess.run([faulty, "serve", "--port", "0"], capture_output=True, timeout=30)
    assert (done.returncode != 0, done.stdout) == (True, b"")
    assert b"self-check failed" in done.stderr


# Eight threads make the first calls at once, through each way into the library.
WAYS_IN = """
import ctypes, json, sys, threading
from concurrent.futures import ThreadPoolExecutor

class Error(ctypes.Structure):
    _fields_ = [("status", ctypes.c_int), ("field", ctypes.c_char * 256),
                ("detail", ctypes.c_char * 1024)]

if sys.argv[2] == "python":
    import seedbed
library = ctypes.CDLL(sys.argv[1])
op, shape = ctypes.c_char_p(b"bits"), (ctypes.c_int64 * 33)(1, 4)
request = (ctypes.c_void_p * 32)(ctypes.cast(op, ctypes.c_void_p), ctypes.addressof(shape))
together = threading.Barrier(8)

def call(_):
    error = Error()
    together.wait()
    if sys.argv[2] == "python":
        try:
            return [seedbed.tensor("bits", 4, seed=0).size == 4, 0, ""]
        except seedbed.SeedbedError as refusal:
            return [False, refusal.status, refusal.detail]
    if sys.argv[2] == "text":
        made = library.sb_result_open(b"op=bits&shape=4", None, ctypes.byref(error))
    else:
        made = library.sb_plan_create(request, ctypes.byref(error))
    return [bool(made), error.status, error.detail.decode()]

print(json.dumps(list(ThreadPoolExecutor(8).map(call, range(16)))))
"""


@pytest.mark.parametrize(("way", "status"), [("text", 4), ("struct", 4), ("python", 500)])
def test_a_faulty_kernel_makes_the_library_refuse(tmp_path, way, status):
    package = shutil.copytree(BINARY.parent / "python/seedbed_native", tmp_path / "seedbed_native")
    library = package / "libseedbed.so.1"

    def outcomes():
        variables = os.environ | {"PYTHONPATH": f"{ROOT}/api/clients/python:{tmp_path}"}
        command = [sys.executable, "-c", WAYS_IN, library, way]
        return json.loads(subprocess.check_output(command, env=variables, timeout=60))

    assert outcomes() == [[True, 0, ""]] * 16
    sine = float.fromhex("0x1.111111110f87fp-7")
    good, bad = struct.pack("<d", sine), struct.pack("<d", sine * 1.00001)
    library.write_bytes(library.read_bytes().replace(good, bad))
    refusals = outcomes()
    assert refusals == [[False, status, refusals[0][2]]] * 16
    assert refusals[0][2].startswith("the self-check failed: the ")
