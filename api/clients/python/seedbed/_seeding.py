"""In Python a call without a seed is expected to give fresh numbers. Here it would give those of
seed 0 each time, so that `q` equals `k`. Such a call is refused."""

import re
from collections.abc import Mapping
from typing import Any

from ._answer import SeedbedError

# The spellings of constant and iota, without a module, capitals or joiners.
FIXED_OPS = frozenset(
    {"constant", "full", "zeros", "zeroslike", "ones", "oneslike", "iota", "arange"}
)


def refuse_seed_of_none(fields: Mapping[str, Any]) -> None:
    if fields.get("seed", 0) is None:
        raise SeedbedError(
            "seed=None does not give fresh numbers, as seedbed has no source of chance. Give a "
            "number, such as seed=0 or seed=secrets.randbits(31)",
            422,
            "seed",
        )


# The engines that follow no framework, and take a stream from seed2 or a name.
OWN_STREAMS = ("philox", "ars")


def is_fixed_op(op: object) -> bool:
    return re.sub(r".*\.|[-_\s]", "", str(op).lower()) in FIXED_OPS


def is_random(fields: Mapping[str, Any]) -> bool:
    """Of a request, or of one of its patches."""
    where, patches = fields.get("where"), fields.get("patches")
    if isinstance(where, Mapping) and (where.get("p") is not None or "n_of_m" in where):
        return True
    if isinstance(patches, (list, tuple)) and any(
        is_random(patch) for patch in patches if isinstance(patch, Mapping)
    ):
        return True
    return not is_fixed_op(fields.get("op") or "constant")


def check_seeded(fields: Mapping[str, Any]) -> None:
    if "seed" in fields or fields.get("seed2") is not None:
        return
    takes_name = str(fields.get("engine") or "philox").strip().lower() in OWN_STREAMS
    if not (takes_name and fields.get("name") is not None) and is_random(fields):
        ways = 'seed=0, seed=1, ... or a name, such as name="q"'
        if not takes_name:
            ways = "the framework's seed, such as seed=0; for successive draws use a Generator"
        raise SeedbedError(
            f"seed is missing, so every such call would give the same numbers. Give {ways}",
            422,
            "seed",
        )
