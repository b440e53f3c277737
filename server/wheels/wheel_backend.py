"""Packs wheels: for pip, as the repository's build backend, and for make, as a program.

No wheel depends on `seedbed` or `seedbed-native`, since pip would look for those names in a
registry, where they are not this project's. So pip's one wheel holds both packages.
"""

import base64
import hashlib
import io
import os
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import wheel_server
from flit_core import buildapi as flit
from wheel_compile import NATIVE, ROOT, VERSION, ZIG, Compiler, sources
from wheel_targets import TARGETS, Target, this_machine

Files = dict[str, bytes]
METADATA = f"""Metadata-Version: 2.1
Name: seedbed-native
Version: {VERSION}
Summary: The seedbed library and program, for reproducible random tensors with no server
Requires-Python: >=3.10
"""


def client_wheel(folder: Path) -> Path:
    folder, before = folder.resolve(), Path.cwd()
    os.chdir(ROOT / "api/clients/python")
    try:
        return folder / str(flit.build_wheel(str(folder)))
    finally:
        os.chdir(before)


def write_wheel(folder: Path, name: str, target: Target, files: Files, built: list[Path]) -> str:
    """Adds the package seedbed_native, with the `built` files, to the others."""
    info, tag = f"{name}-{VERSION}.dist-info", f"cp310-abi3-{target.tag}"
    package = sources("*.py *.pyi py.typed", NATIVE / "seedbed_native") + built
    files = {f"seedbed_native/{path.name}": path.read_bytes() for path in package} | files
    notices = (path.read_text("utf-8").partition("*/")[0] for path in sources("core/math/*.isa.c"))
    files[f"{info}/licenses/math/NOTICE"] = "".join(f"{text}*/\n" for text in notices).encode()
    if target.system == "windows":  # its start-up code is linked in
        files[f"{info}/licenses/mingw-w64/COPYING"] = (ZIG / "lib/libc/mingw/COPYING").read_bytes()
    files[f"{info}/entry_points.txt"] = (
        b"[console_scripts]\nseedbed = seedbed_native:main\n\n"
        + files.get(f"{info}/entry_points.txt", b"")
    )
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    files.pop(f"{info}/RECORD", None)
    record = ""
    for path, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        record += f"{path},sha256={digest},{len(data)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    wheel = f"{name}-{VERSION}-{tag}.whl"
    with zipfile.ZipFile(folder / wheel, "w") as archive:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)  # with a fixed date
            entry.external_attr = (0o100755 if Path(path).name == "seedbed" else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel


def native_wheel(folder: Path, compiler: Compiler, unpacked: Path) -> str:
    info = f"seedbed_native-{VERSION}.dist-info"
    files = {f"{info}/METADATA": METADATA.encode()}
    built = [compiler.extension()]
    if compiler.target.is_linux:
        built += wheel_server.command_and_server(compiler, unpacked)
        for name, path in wheel_server.licences(unpacked).items():
            files[f"{info}/licenses/{name}"] = path.read_bytes()
    else:
        built.append(compiler.command())
    return write_wheel(folder, "seedbed_native", compiler.target, files, built)


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    with tempfile.TemporaryDirectory() as work:
        compiler = Compiler(this_machine(), Path(work))
        with zipfile.ZipFile(client_wheel(Path(work))) as client:
            files = {name: client.read(name) for name in client.namelist()}
        built = [compiler.extension(), compiler.command()]
        return write_wheel(Path(wheel_directory), "seedbed", compiler.target, files, built)


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"seedbed-{VERSION}"
    with tempfile.TemporaryDirectory() as work, zipfile.ZipFile(client_wheel(Path(work))) as client:
        metadata = client.read(f"{name}.dist-info/METADATA")
    with tarfile.open(Path(sdist_directory, f"{name}.tar.gz"), "w:gz") as archive:
        for path in ("pyproject.toml", "Makefile", "core", "api", "server"):
            archive.add(ROOT / path, f"{name}/{path}")
        entry = tarfile.TarInfo(f"{name}/PKG-INFO")
        entry.size = len(metadata)
        archive.addfile(entry, io.BytesIO(metadata))
    return f"{name}.tar.gz"


def main(build: str, *names: str) -> None:
    """`build` is make's folder. A name is a target's, "all" or "this"."""
    folder = Path(build, "wheels")
    folder.mkdir(parents=True)
    print(client_wheel(folder).name)
    for name in TARGETS if names == ("all",) else names:
        if name != "this" and name not in TARGETS:
            sys.exit(f"{name} is not a platform; they are {' '.join(TARGETS)}")
        compiler = Compiler(TARGETS.get(name) or this_machine(), Path(build, "zig"))
        print(native_wheel(folder, compiler, Path(build, "sources").resolve()), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
