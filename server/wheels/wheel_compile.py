"""Compiles for any target with Zig's Clang. A Mac or a PC may lack make, so only its flags are
taken from the Makefile."""

import importlib.resources
import os
import re
import shutil
import struct
import subprocess
import sysconfig
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from wheel_targets import Target

ROOT = Path(__file__).resolve().parents[2]
ZIG = Path(str(importlib.resources.files("ziglang")))
NATIVE = ROOT / "api/clients/python-native"
COMMAND = "server/cli/*.c server/system/*.c server/config/*.c"
# What only `serve` and `health` use.
SERVER = r"server/(cli/(serve|health)|config/(address|budget|cors|process|token))"

Word = str | Path


def make_variable(name: str) -> list[str]:
    text = "".join((ROOT / path).read_text("utf-8") for path in ("Makefile", "core/isa/isas.mk"))
    found = re.search(rf"^{name} := (.*)", text.replace("\\\n", ""), re.MULTILINE)
    value = found[1] if found else ""
    return re.sub(r"\$\((\w+)\)", lambda use: " ".join(make_variable(use[1])), value).split()


(VERSION,) = make_variable("VERSION")


def sources(patterns: str, folder: Path = ROOT) -> list[Path]:
    return [path for pattern in patterns.split() for path in sorted(folder.glob(pattern))]


class Compiler:
    """Zig's cache makes a second build in the same folder quick."""

    def __init__(self, target: Target, folder: Path) -> None:
        self.target = target
        self.folder = folder.resolve() / target.name
        self.folder.mkdir(parents=True, exist_ok=True)
        self.own_flags = ["-std=c11", f'-DSB_VERSION="{VERSION}"', "-I.", "-fopenmp-simd"]
        self.own_flags += ["-fvisibility=hidden", *make_variable("EXACT")]
        self.own_flags.append("-Wno-pass-failed")  # `omp simd` is a hint, which a target may lack

    def zig(self, *words: Word) -> None:
        cache = {"ZIG_LOCAL_CACHE_DIR": str(self.folder / "cache")}
        subprocess.run([ZIG / "zig", *words], cwd=ROOT, env=os.environ | cache, check=True)

    def objects(self, paths: Iterable[Path], *flags: Word, variant: str = "") -> list[Path]:
        def build(path: Path) -> Path:
            source = path.resolve()
            out = self.folder / "objects" / variant / source.relative_to(source.anchor)
            out.parent.mkdir(parents=True, exist_ok=True)
            common = ["-O2", "-g0", "-fPIC", "-D_GNU_SOURCE", "-UNDEBUG", *flags]
            out = out.with_suffix(".o")
            self.zig("cc", "-target", self.target.triple, *common, "-c", source, "-o", out)
            return out

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(build, paths))

    def link(self, name: str, objects: Sequence[Path], *flags: Word) -> Path:
        listing = self.folder / "objects.rsp"  # Windows has short command lines
        listing.write_text("".join(f'"{path.as_posix()}"\n' for path in objects), "utf-8")
        out = self.folder / name
        self.zig("cc", "-target", self.target.triple, "-O2", "-s", f"@{listing}", *flags, "-o", out)
        return out

    def link_program(self, name: str, objects: Sequence[Path], *flags: Word) -> Path:
        if self.target.system == "windows":
            return self.link(f"{name}.exe", objects, self._manifest(), *flags)
        return self.link(name, objects, *flags)

    def _manifest(self) -> Path:
        """As a .res file: an empty resource, then number 1 of kind 24. Zig would first have to
        build its resource compiler."""
        text = (ROOT / "server/system/windows.manifest").read_bytes()
        header = struct.Struct("<II4H16x")
        entries = header.pack(0, 32, 0xFFFF, 0, 0xFFFF, 0)
        entries += header.pack(len(text), 32, 0xFFFF, 24, 0xFFFF, 1) + text + bytes(-len(text) % 4)
        resources = self.folder / "manifest.res"
        resources.write_bytes(entries)
        return resources

    @cached_property
    def library(self) -> list[Path]:
        kernels = sources("core/**/*.isa.c")
        left_out = {*kernels, *sources("api/clients/**/*.c")}
        others = [path for path in sources("core/**/*.c api/**/*.c") if path not in left_out]
        objects = self.objects(others, *self.own_flags)
        for isa in ["portable", *make_variable(f"ISAS_{self.target.arch}")]:
            names = [f"-DSB_ISA={isa}", f'-DSB_ISA_HEADER="core/isa/{isa}.h"']
            flags = [*self.own_flags, *names, *make_variable(f"ISA_FLAGS_{isa}")]
            objects += self.objects(kernels, *flags, variant=isa)
        return objects

    def extension(self) -> Path:
        headers = self.folder / "python"
        shutil.copytree(sysconfig.get_path("include"), headers, dirs_exist_ok=True)
        shutil.copy(Path(__file__).with_name("pyconfig.h"), headers)
        own = self.objects(sources("*.c", NATIVE), *self.own_flags, "-isystem", headers)
        objects = own + self.library
        if self.target.system == "windows":
            return self.link("library.pyd", objects, "-shared", self._python_imports(own))
        macos = ["-Wl,-undefined,dynamic_lookup", "-Wl,-install_name,library.abi3.so"]
        flags = macos if self.target.system == "macos" else []
        return self.link("library.abi3.so", objects, "-shared", *flags)

    def _python_imports(self, objects: list[Path]) -> Path:
        """An import library for what the objects take from Python."""
        names = re.findall(rb"__imp_(_?Py\w+)", b"".join(path.read_bytes() for path in objects))
        exports, imports = self.folder / "python3.def", self.folder / "python3.lib"
        exports.write_bytes(b"\n".join([b"LIBRARY python3.dll", b"EXPORTS", *sorted(set(names))]))
        self.zig("dlltool", "-m", "i386:x86-64", "-d", exports, "-l", imports)
        return imports

    def command(self) -> Path:
        """Without the server."""
        wanted = [path for path in sources(COMMAND) if not re.search(SERVER, path.as_posix())]
        objects = self.objects(wanted, *self.own_flags, "-DSB_NO_SERVER", variant="command")
        return self.link_program("seedbed", objects + self.library)
