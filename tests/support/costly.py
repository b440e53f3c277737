"""Bundles that are large, or that could cost far more to plan than their size suggests."""

import json
from typing import Any


def compact(request: dict[str, Any]) -> bytes:
    return json.dumps(request, separators=(",", ":")).encode()


def checkpoint(count: int, shape: list[int]) -> bytes:
    """The header of an expert model, with 64 rules, of which the last applies to most tensors."""
    entry = {"dtype": "BF16", "shape": shape, "data_offsets": [10**11, 10**11]}
    names = (
        f"model.layers.{i // 1000}.mlp.experts.{i % 1000}.up_proj.weight" for i in range(count)
    )
    rules = [{"match": f"*.experts.{i}.*", "seed": i} for i in range(63)]
    rules.append({"match": "*proj.weight", "op": "uniform"})
    return compact({"op": "normal", "rules": rules, "tensors": dict.fromkeys(names, entry)})


def empty_entries(count: int, **shared: Any) -> bytes:
    tensors: dict[str, Any] = {f"t{i}": {} for i in range(count)}
    return compact({"op": "normal", "shape": 1, **shared, "tensors": tensors})


def long_shared_shape(count: int = 35_000) -> bytes:
    return empty_entries(count, shape=["0" * 2047 + "1"] * 32)


def long_glob(glob: str = "*[" + "b" * 65_000 + "]") -> bytes:
    rule = {"match": glob, "op": "uniform", "optional": True}
    return compact({"op": "normal", "shape": 1, "rules": [rule], "tensors": {"a" * 65_000: {}}})
