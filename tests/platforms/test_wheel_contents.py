"""What each wheel of `make wheels` holds, run where this machine can, and otherwise inspected."""

import json
import os
import re
import subprocess
import zipfile
from pathlib import Path

import pytest
from harness import BINARY, Client
from stand_ins import RUNNERS, unpack, wheel

# Debian's musl is x86-64's, so the program for Arm has no loader here.
RUNNABLE = {
    "manylinux_2_28_x86_64": "x86_64-glibc",
    "manylinux_2_28_aarch64": "aarch64-glibc",
    "musllinux_1_2_x86_64": "x86_64-musl",
    "win_amd64": "x86_64-windows",
}
SYSTEM_LIBRARIES = {
    "manylinux_2_28_x86_64": r"(lib(c|m|dl|pthread)|ld-linux-x86-64)\.so\.\d",
    "manylinux_2_28_aarch64": r"(lib(c|m|dl|pthread)|ld-linux-aarch64)\.so\.\d",
    "musllinux_1_2_x86_64": r"libc\.so",
    "musllinux_1_2_aarch64": r"libc\.so",
    "macosx_11_0_x86_64": r"/usr/lib/libSystem\.B\.dylib",
    "macosx_11_0_arm64": r"/usr/lib/libSystem\.B\.dylib",
    "win_amd64": r"(api-ms-win-crt-.*|KERNEL32|ADVAPI32|ntdll|python3)\.dll",
}
# Its bytes include CR, LF and Ctrl-Z, and it is large enough for threads.
QUERY = "engine=torch&op=normal&shape=1000003&seed=7"
BUNDLE = {"op": "normal", "tensors": {"é": {"shape": 3}, "a:b?": {"shape": 2}, "nul": {"shape": 1}}}


def native(*arguments):
    return subprocess.run([BINARY, *arguments], check=True, capture_output=True).stdout


class Command:
    def __init__(self, tag, package, folder):
        self.name, self.folder = RUNNABLE[tag], folder
        self.is_windows = "windows" in self.name
        self.words = [*RUNNERS[self.name], *package.glob("seedbed*")]

    def __call__(self, *arguments, status=0, given=b""):
        done = subprocess.run(
            [*self.words, *arguments],
            cwd=self.folder,
            input=given,
            capture_output=True,
        )
        assert done.returncode == status, done.stderr
        return done.stderr.decode() if status == 2 else done.stdout


@pytest.fixture(params=RUNNABLE)
def seedbed(request, tmp_path):
    (tmp_path / "work").mkdir()
    return Command(request.param, unpack(request.param, tmp_path / "site"), tmp_path / "work")


@pytest.mark.parametrize("tag", SYSTEM_LIBRARIES)
def test_it_needs_only_the_system(tag, tmp_path):
    package = unpack(tag, tmp_path)
    (extension,) = [path for path in package.glob("library.*") if path.suffix != ".pyi"]
    assert b"PyInit_library" in extension.read_bytes()
    for path in (extension, *package.glob("seedbed*")):
        report = subprocess.check_output(["llvm-readobj", "--needed-libs", path], text=True)
        assert f"Arch: {'x86_64' if re.search('x86_64|amd64', tag) else 'aarch64'}\n" in report
        needed = set(re.findall(r"^  (\S+)$", report, re.M)) - set(os.listdir(package))
        assert needed
        assert [name for name in needed if not re.fullmatch(SYSTEM_LIBRARIES[tag], name)] == []


@pytest.mark.parametrize("tag", ["macosx_11_0_x86_64", "macosx_11_0_arm64"])
def test_macos_would_find_every_symbol(tag, tmp_path):
    """The extension is linked with loose ends, and the linker would not mind one too many."""
    extension = unpack(tag, tmp_path) / "library.abi3.so"
    command = ["llvm-objdump", "--macho", "--bind", "--lazy-bind", extension]
    loose = re.findall(r"flat-namespace +(\S+)", subprocess.check_output(command, text=True))
    assert loose
    assert [name for name in loose if not re.match("_+Py", name)] == []


@pytest.mark.parametrize("name", ["library.abi3.so", "seedbed"])
def test_it_is_signed_as_macos_on_arm_demands(name, tmp_path):
    path = unpack("macosx_11_0_arm64", tmp_path) / name
    assert b"LC_CODE_SIGNATURE" in subprocess.check_output(["llvm-objdump", "-p", "--macho", path])


def test_no_wheel_sends_pip_to_a_registry_for_our_names():
    for path in (wheel(tag) for tag in [*SYSTEM_LIBRARIES, "any"]):
        with zipfile.ZipFile(path) as archive:
            (name,) = (name for name in archive.namelist() if name.endswith("/METADATA"))
            assert not re.search(rb"^Requires-Dist: seedbed", archive.read(name), re.M)


def test_streams_are_binary_on_vector_kernels_and_threads(seedbed):
    isa = "neon" if "aarch64" in seedbed.name else "avx2"
    expected = native("get", QUERY)
    assert seedbed("get", "@-", "--isa", isa, "--threads", "3", given=QUERY.encode()) == expected
    seedbed("check", "-", QUERY, given=expected)
    seedbed("check", "-", QUERY, given=expected[:-1] + b"\0", status=1)


def test_a_file_is_replaced_whole_or_not_at_all(seedbed):
    path, query = seedbed.folder / "种子 é.npy", "op=normal&shape=9&name=种é&format=npy"
    path.write_text("old")
    seedbed("get", "op=nonsense&shape=9", "-o", path.name, status=2)
    assert path.read_text() == "old"
    seedbed("get", query, "-o", path.name)
    assert path.read_bytes() == native("get", query)
    seedbed("check", path.name, query)
    path.write_text(query)
    assert "was read from" in seedbed("get", f"@{path.name}", "-o", f"./{path.name}", status=2)
    assert os.listdir(seedbed.folder) == [path.name]


def test_a_checkpoint_is_written_replaced_and_imitated(seedbed):
    (seedbed.folder / "r.json").write_text(json.dumps(BUNDLE))
    folder = "é\\m\\" if seedbed.is_windows else "é/m/"
    seedbed("get", "@r.json", "-o", folder)
    assert "--replace" in seedbed("get", "@r.json", "-o", folder, "--shard-bytes", "12", status=2)
    seedbed("get", "@r.json", "-o", folder, "--shard-bytes", "12", "--replace")
    shards = [f"model-0000{number}-of-00002.safetensors" for number in (1, 2)]
    assert sorted(os.listdir(seedbed.folder / "é/m")) == [*shards, "model.safetensors.index.json"]
    assert seedbed("imitate", folder) == native("imitate", seedbed.folder / "é/m")


def test_each_tensor_gets_a_name_that_the_system_allows(seedbed):
    seedbed("get", "@-", "-o", "out/", "--format", "raw", given=json.dumps(BUNDLE).encode())
    names = {"é", "a%3Ab%3F", "%6Eul"} if seedbed.is_windows else set(BUNDLE["tensors"])
    assert set(os.listdir(seedbed.folder / "out")) == names


def test_it_serves_on_linux_and_elsewhere_says_so(seedbed):
    if seedbed.is_windows:
        assert "this build has no server" in seedbed("serve", status=2)
        return
    command = [*seedbed.words, "serve", "--host", "127.0.0.1", "--port", "0", "--threads", "8"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            server = Client(int(process.stdout.readline().rsplit(b":", 1)[1]))
            assert server.get(f"/v1/tensor?{QUERY}").body == native("get", QUERY)
            assert "/v1/tensor" in server.get("/openapi.json").json()["paths"]
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.mark.skipif("WINDOWS_PYTHON" not in os.environ, reason="WINDOWS_PYTHON names none")
def test_windows_python(tmp_path):
    unpack("win_amd64", tmp_path)
    zipfile.ZipFile(wheel("any")).extractall(tmp_path)
    (tmp_path / "main.py").write_text(
        f"""import sys, seedbed, seedbed_native
seedbed.tensor("normal", 1000003, seed=7, engine="torch").tofile("x")
sys.argv[1:] = ["check", "x", "{QUERY}"]
seedbed_native.main()"""
    )
    command = [*RUNNERS["x86_64-windows"], Path(os.environ["WINDOWS_PYTHON"]).resolve(), "main.py"]
    # Under Wine, Python starts only if its streams are pipes.
    done = subprocess.run(command, cwd=tmp_path, input=b"", capture_output=True)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "x").read_bytes() == native("get", QUERY)
