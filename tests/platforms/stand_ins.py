"""How this machine runs another platform's programs."""

import os
import zipfile
from pathlib import Path

from harness import BINARY

BUILD = BINARY.parent
# The overrides keep Wine from offering downloads.
WINE = ["env", f"WINEPREFIX={BUILD}/wine", "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml="]
RUNNERS = {
    "x86_64-glibc": [],
    "x86_64-musl": [],
    "aarch64-glibc": ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"],
    "aarch64-musl": ["qemu-aarch64"],
    "x86_64-windows": [*WINE, "LC_ALL=C.UTF-8", "wine"],
}


def wheel(tag: str) -> Path:
    (found,) = (BUILD / "wheels").glob(f"seedbed*{tag}.whl")
    return found


def unpack(tag: str, folder: Path) -> Path:
    """The folder of the package seedbed_native."""
    with zipfile.ZipFile(wheel(tag)) as archive:
        for entry in archive.infolist():
            os.chmod(archive.extract(entry, folder), entry.external_attr >> 16)
    return folder / "seedbed_native"
