"""The platforms that a wheel can be built for."""

import platform
import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    arch: str
    system: str
    triple: str  # Zig's, with the oldest system that is supported
    tag: str  # the wheel's

    @property
    def name(self) -> str:
        return f"{self.arch}-{self.system}"

    @property
    def is_linux(self) -> bool:
        return self.system in ("glibc", "musl")


TARGETS = {
    target.name: target
    for target in [
        Target("x86_64", "glibc", "x86_64-linux-gnu.2.28", "manylinux_2_28_x86_64"),
        Target("aarch64", "glibc", "aarch64-linux-gnu.2.28", "manylinux_2_28_aarch64"),
        Target("x86_64", "musl", "x86_64-linux-musl", "musllinux_1_2_x86_64"),
        Target("aarch64", "musl", "aarch64-linux-musl", "musllinux_1_2_aarch64"),
        Target("x86_64", "macos", "x86_64-macos.11.0", "macosx_11_0_x86_64"),
        Target("aarch64", "macos", "aarch64-macos.11.0", "macosx_11_0_arm64"),
        Target("x86_64", "windows", "x86_64-windows-gnu", "win_amd64"),
    ]
}


def this_machine() -> Target:
    machine = platform.machine().lower()
    arch = {"amd64": "x86_64", "arm64": "aarch64"}.get(machine, machine)
    linux = "glibc" if platform.libc_ver()[0] == "glibc" else "musl"
    system = {"linux": linux, "darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    name = f"{arch}-{system}" if sys.maxsize > 2**32 else f"32-bit {system}"
    if name not in TARGETS:
        sys.exit(
            f"seedbed's library is not built for {name}. For a server's client alone, end the URL "
            "in #subdirectory=api/clients/python"
        )
    return TARGETS[name]
