"""Requests for one rank's part of a tensor, and of a bundle."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ._request import Fields, bundle_request
from ._source import OpenTensor, Source, TensorInFile

NO_SECOND_SLICE = "a sharded tensor takes no slice, since each rank's shard is one"


def shard_slice(whole: Iterable[int], starts: Iterable[int], sizes: Iterable[int]) -> str:
    """Each stop counts from the end, so that a request for another shape gives another size."""
    axes = zip(whole, starts, sizes, strict=True)
    return ",".join(f"{start}:{start + size - length or ''}" for length, start, size in axes)


def sliced(fields: Fields, part: str | None) -> Fields:
    if not part:
        return fields
    if fields.get("slice") is not None:
        raise ValueError(NO_SECOND_SLICE)
    return fields | {"slice": part}


def open_shards(
    source: Source, request: Mapping[str, Any], parts: Mapping[str, str | None]
) -> dict[str, OpenTensor]:
    """A bundle's tensors in the file's order, each cut to its slice in `parts`."""
    fields = json.loads(bundle_request(request).body)
    levels = [fields, *(fields.get("rules") or [])]
    if any(parts.values()) and any(isinstance(one, dict) and "slice" in one for one in levels):
        raise ValueError(NO_SECOND_SLICE)
    if isinstance(tensors := fields.get("tensors"), dict):
        fields["tensors"] = {name: sliced(own, parts.get(name)) for name, own in tensors.items()}
    if isinstance(draws := fields.get("draws"), list):
        fields["draws"] = [sliced(own, parts.get(own.get("name"))) for own in draws]

    read = source._open_file(bundle_request(fields, format="indexed"))
    length = int.from_bytes(read(0, 8), "little")
    entries = json.loads(bytes(read(8, length)))
    entries.pop("__metadata__", None)
    return {
        name: TensorInFile(one["shape"], one["dtype"], read, 8 + length + one["data_offsets"][0])
        for name, one in sorted(entries.items(), key=lambda item: item[1]["data_offsets"])
    }
