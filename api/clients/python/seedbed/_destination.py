"""Where a bundle's file may go: the rules of `seedbed get -o`."""

import errno
import os
from pathlib import Path

Destination = str | os.PathLike[str]

FORMAT_OF_EXTENSION = {
    ".safetensors": "safetensors",
    ".npy": "npy",
    ".json": "json",
    ".pb": "onnx",
    ".indexed": "indexed",
    ".gguf": "gguf",
}
# Their loaders open no format of seedbed's.
FOREIGN_EXTENSIONS = frozenset(
    {".pt", ".pth", ".ckpt", ".npz", ".pkl", ".pickle", ".joblib", ".pdparams"}
    | {".onnx", ".tflite", ".keras"}
    | {".h5", ".hdf5", ".mat", ".nc", ".msgpack", ".parquet", ".arrow"}
    | {".txt", ".csv", ".tsv", ".yaml", ".yml"}
    | {".gz", ".bz2", ".xz", ".zst", ".zip", ".tar", ".tgz"}
    | {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".wav"}
)
# Replacing the file behind a descriptor would lose what it holds, and reach no reader.
DESCRIPTORS = ("/dev/fd/", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/proc/")


def check_extension(path: Path, given_format: object) -> None:
    extension = path.suffix.lower()
    written = str(given_format or "safetensors").strip().lower()
    if FORMAT_OF_EXTENSION.get(extension, written) != written:
        raise ValueError(
            f"{str(path)!r} would hold the format {written}, and {extension} stands for "
            f"{FORMAT_OF_EXTENSION[extension]}; name it {path.stem + '.' + written!r}"
        )
    if extension in FOREIGN_EXTENSIONS and not given_format:
        raise ValueError(
            f"no loader of {extension} files opens a bundle; name it "
            f'{path.stem + ".safetensors"!r}, or put "format": "safetensors" in the request'
        )


def check_destination(destination: Destination, given_format: object) -> None:
    text = os.fspath(destination)  # Path would drop a last slash
    if os.path.basename(text) in ("", ".", "..") or os.path.isdir(text):
        advice = "bundle() writes one file; to fill a folder, run seedbed get -o DIR/"
        raise IsADirectoryError(errno.EISDIR, advice, text)
    if os.path.abspath(text).startswith(DESCRIPTORS):
        raise OSError(f"{text} is not a regular file")
    check_extension(Path(text), given_format)
    if os.path.exists(text) and not os.access(text, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), text)
