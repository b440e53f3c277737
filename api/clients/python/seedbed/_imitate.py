"""Gathers a model's headers for /v1/imitate. It picks a folder's files as the command does."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import _gguf
from ._answer import SeedbedError
from ._request import Request, is_array, layout, plain

Model = str | os.PathLike[str] | Mapping[str, Any]

ROUTE = "/v1/imitate"
LENGTH_BYTES = 8
MOST_HEADER_BYTES = 100_000_000
# The first of these that anything matches is the folder's model, as its loader would choose.
MODEL_FILES = (
    "model.safetensors",
    "model.safetensors.index.json",
    "*.safetensors.index.json",
    "diffusion_pytorch_model.safetensors",
    "adapter_model.safetensors",
    "*.safetensors.index.*.json",
    "*.safetensors",
)


class NoHeaderError(Exception):
    """`request` holds the file's first bytes, from which the library can tell what it is."""

    def __init__(self, path: Path, start: bytes) -> None:
        self.path, self.request = path, Request(ROUTE, start, "application/octet-stream")


def read_object(path: Path) -> dict[str, Any]:
    """The JSON that the file is, or that a safetensors file begins with."""
    with path.open("rb") as file:
        start = file.read(LENGTH_BYTES)
        length = int.from_bytes(start, "little")
        has_length = len(start) == LENGTH_BYTES and length <= MOST_HEADER_BYTES
        is_json = start.removeprefix(b"\xef\xbb\xbf").lstrip()[:1] in (b"{", b"")
        rest = file.read(length if has_length else MOST_HEADER_BYTES if is_json else 1)
    try:
        found = json.loads(rest if has_length else start + rest)
    except ValueError:
        found = None
    if not isinstance(found, dict):
        raise NoHeaderError(path, start + rest)
    return found


def headers_in(path: Path) -> list[dict[str, Any]]:
    found = read_object(path)
    weight_map = found.get("weight_map")
    if not isinstance(weight_map, dict):
        return [found]
    shards: dict[str, dict[str, Any]] = {}
    for name, file in weight_map.items():
        if not isinstance(file, str):
            raise SeedbedError(f'"{path}" names no file for "{name}"', 422)
        if file not in shards:
            shards[file] = read_object(path.parent / file)
        if name not in shards[file]:
            raise SeedbedError(f'"{path}" puts "{name}" in "{file}", which lacks it', 422)
    return list(shards.values())


def files_in_model(path: Path) -> int:
    """A shard's name says how many there are."""
    count = path.stem.rpartition("-")[2].partition(".")[0]
    is_shard = path.match("*-[0-9]*-of-[0-9]*.safetensors") and count.isdecimal()
    return int(count) if is_shard else 1


def model_files(folder: Path) -> list[Path]:
    for pattern in MODEL_FILES:
        files = sorted(path for path in folder.glob(pattern) if not path.name.startswith("."))
        if any(files_in_model(path) != len(files) for path in files):
            raise SeedbedError(
                f'"{folder}" holds several models, or only some shards of one; name a file, '
                f'such as "{files[0]}"',
                422,
            )
        if files:
            return files
    raise SeedbedError(
        f'"{folder}" holds no .safetensors file or index; name a GGUF or ONNX file itself, '
        "or the folder of one of a pipeline's parts",
        422,
    )


def entry_of(name: str, value: Any) -> Any:
    if is_array(value):
        return layout(value)
    if isinstance(value, Mapping):
        return plain(value)
    raise TypeError(f"{name} is of type {type(value).__name__}, and no tensor; leave it out")


def gguf_header(model: Model) -> bytes | None:
    if isinstance(model, (str, os.PathLike)) and Path(model).is_file():
        with open(model, "rb") as file:
            if file.read(len(_gguf.MAGIC)) == _gguf.MAGIC:
                return _gguf.read_header(file)
    return None


def imitate_request(
    model: Model, config: Mapping[str, Any] | None, copy_vocabulary: bool = False
) -> Request:
    target = f"{ROUTE}?copy_vocabulary=true" if copy_vocabulary else ROUTE
    if header := gguf_header(model):
        if config is not None:
            raise TypeError("a GGUF file holds its own settings; leave config out")
        return Request(target, header, "application/octet-stream")
    named = {}
    if isinstance(model, Mapping):
        headers = [{name: entry_of(name, value) for name, value in model.items()}]
    elif isinstance(model, (str, os.PathLike)):
        path = Path(model)
        files = model_files(path) if path.is_dir() else [path]
        headers = [header for file in files for header in headers_in(file)]
        if files[0].name.isprintable():  # a name that is not UTF-8 has surrogates
            named["file"] = files[0].name
        beside = files[0].parent / "config.json"
        is_packed = any(name.endswith("weight_packed") for header in headers for name in header)
        if config is None and is_packed and beside.exists():
            config = read_object(beside)
    else:
        raise TypeError(f"a model is a path or a state_dict(); got {type(model).__name__}")
    if not isinstance(config, Mapping | None):
        raise TypeError("config is a dict, such as model.config.to_dict()")
    told = plain({"quantization_config": (config or {}).get("quantization_config")})
    return Request(target, json.dumps({"headers": headers, "config": told, **named}).encode())
