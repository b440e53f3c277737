"""Install one release of PyTorch or JAX into a folder, for PYTHONPATH.

PyTorch's wheel needs gigabytes of GPU libraries only to be loaded. They are left out, and empty
libraries of the same names stand in. The code that draws on the CPU is the wheel's own.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

PIP = [sys.executable, "-m", "pip", "--quiet", "--no-cache-dir"]
LEFT_OUT = re.compile(
    r"torch/(include|test)/|torch/lib/lib(torch_cuda|torch_nvshmem|cu[bdfs]|nccl)"
)
CUDA_HAS_NO_DEVICE = 100
PRELUDE = """static char zeros[4096];
static void nothing() {}
static void *methods[16] = {0, 0, [2 ... 15] = nothing};"""


def install(folder: Path, *packages: str) -> None:
    subprocess.run([*PIP, "install", "--no-compile", "--target", folder, *packages], check=True)


def definition(symbol: str) -> str:
    if symbol.startswith("_ZTI"):  # a C++ type, whose name is read
        return f'void *{symbol}[8] = {{0, "{symbol}"}};'
    if "NCCL7OptionsC1" in symbol:  # a constructor, whose object's type is looked up
        return f"void {symbol}(void **self) {{ *self = methods + 2; }}"
    result = CUDA_HAS_NO_DEVICE if symbol.startswith("cuda") else "zeros"
    return f"long {symbol}() {{ return (long){result}; }}"


def stand_in_for_gpu(libraries: Path) -> None:
    def lacking(pattern: str) -> set[str]:
        needing = [libraries / "libtorch_python.so", libraries / "libtorch_global_deps.so"]
        report = subprocess.run(["ldd", "-r", *needing], capture_output=True, text=True, check=True)
        return set(re.findall(pattern, report.stdout))

    def build(name: str, source: str = "") -> None:
        command = ["cc", "-shared", "-w", "-xc", "-", "-o", str(libraries / name)]
        subprocess.run(command, input=source, text=True, check=True)

    symbols = lacking(r"undefined symbol: ((?!_?Py)\w+)")
    for name in lacking(r"(\S+) => not found"):
        build(name)
    build("libtorch_cuda.so", PRELUDE + "".join(map(definition, symbols)))


def install_torch(folder: Path, version: str) -> None:
    install(folder, "numpy==1.26.4", "typing_extensions", "sympy")
    with tempfile.TemporaryDirectory() as downloads:
        subprocess.run(
            [*PIP, "download", "--no-deps", "-d", downloads, f"torch=={version}"], check=True
        )
        with zipfile.ZipFile(next(Path(downloads).iterdir())) as wheel:
            wheel.extractall(folder, [n for n in wheel.namelist() if not LEFT_OUT.match(n)])
    stand_in_for_gpu(folder / "torch" / "lib")
    # Newer releases wrap some GPU kernels at import, and those are now missing.
    for wrapping in folder.glob("torch/_native/__init__.py"):
        wrapping.write_text(
            wrapping.read_text().replace("registry._register_all_overrides()", "pass")
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", help="such as torch-2.9.1 or jax-0.6.2")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    framework, version = args.release.split("-")
    if framework == "torch":
        install_torch(args.folder, version)
    else:
        install(args.folder, f"jax=={version}")


if __name__ == "__main__":
    main()
