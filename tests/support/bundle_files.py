"""Asking for a bundle, and taking its file apart."""

import json
import struct
from typing import Any

from harness import Answer, Client


def fetch(server: Client, request: Any) -> Answer:
    return server.accepted("/v1/bundle", **request)


def data_start(file: bytes) -> int:
    size: int = struct.unpack_from("<Q", file)[0]
    assert size % 8 == 0
    return 8 + size


def header_of(file: bytes) -> Any:
    return json.loads(file[8 : data_start(file)])


def raw_tensors(file: bytes) -> dict[str, bytes]:
    """Each tensor's bytes, in the header's order."""
    data = file[data_start(file) :]
    return {
        name: data[slice(*entry["data_offsets"])]
        for name, entry in header_of(file).items()
        if name != "__metadata__"
    }
