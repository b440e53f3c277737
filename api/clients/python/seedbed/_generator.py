"""Successive draws."""

import os
import sys
import threading
import weakref
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from numpy.typing import NDArray

from ._answer import RawTensor
from ._arrays import as_array
from ._client import Client
from ._default import default_source
from ._request import Fields, array_request, gather_attrs, plain
from ._seeding import OWN_STREAMS
from ._source import Draws, Source

# These say where a generator starts, so they belong to its first draw only.
START = frozenset({"offset", "spare", "after"})
SEEDING = START | {"engine", "version", "seed", "seed2", "key_path", "device"}


class CountedDraws:
    """For an engine with no one position, where a rule gives the next draw's fields."""

    def __init__(self, source: Source, first: Fields, rule: Callable[[Fields], Fields]) -> None:
        self.source, self.fields, self.rule = source, first, rule

    def draw(self, keywords: Fields) -> tuple[RawTensor, Draws]:
        keywords = keywords | self.fields
        raw = self.source._tensor(array_request(keywords))
        return raw, CountedDraws(self.source, self.rule(keywords), self.rule)

    def position(self) -> Fields:
        return self.fields


def whole_number(accepted: Any) -> int:
    """Of any spelling that a request may have, such as "010", "0x10" or 1e3."""
    text = str(plain(accepted))
    return int(text, 16) if "x" in text.lower() else int(Decimal(text))


def next_stream(draw: Fields) -> Fields:
    return {"seed2": (whole_number(draw["seed2"]) + 1) % 2**64}


def repeat_of(call: Fields) -> int:
    return 1 if call.get("repeat") is None else whole_number(call["repeat"])


def next_unseeded_op(draw: Fields) -> Fields:
    if draw.get("key_path"):
        before = whole_number(draw["key_path"][0]["unseeded_op"])
    else:
        before = sum(map(repeat_of, draw.get("after") or []))
    return {"key_path": [{"unseeded_op": before + 1}]}


def next_seeded_op(draw: Fields) -> Fields:
    """TensorFlow's counters only add up, so calls that are alike are listed once."""
    fields = plain(gather_attrs(draw))
    after = fields.get("after", [])
    call = {name: fields.get(name) for name in ("op", "shape", "size", "like", "dtype", "attrs")}
    for earlier in after:
        if all(earlier.get(name) == value for name, value in call.items()):
            earlier["repeat"] = repeat_of(earlier) + 1
            return {"after": after}
    return {"after": [*after, call]}


def draws_of(source: Source, fields: Fields) -> Draws:
    engine = fields["engine"].strip().lower()
    if engine in OWN_STREAMS:
        return CountedDraws(source, {"seed2": fields.get("seed2", 0)}, next_stream)
    if engine not in ("tensorflow", "tf"):
        return source._draws()
    is_seeded = fields.get("seed2") is not None and not fields.get("key_path")
    return CountedDraws(source, {}, next_seeded_op if is_seeded else next_unseeded_op)


class Generator:
    """A framework's generator: each draw begins where the one before ended. Threads may share one.

        generator = seedbed.Generator("torch", 42)  # torch.manual_seed(42)
        w = generator.tensor("normal", (2, 3))      # torch.randn(2, 3)
        b = generator.tensor("uniform", 3)          # torch.rand(3)

    Keywords are the other fields that seed an engine, such as `device`, `offset` and `key_path`.
    `client` sends the draws to that server.
    """

    def __init__(
        self,
        engine: str = "philox",
        seed: Any = ...,
        *,
        client: Client | None = None,
        **fields: Any,
    ) -> None:
        if not isinstance(engine, str):
            raise TypeError('the engine comes first, and then the seed: Generator("torch", 42)')
        if stray := fields.keys() - SEEDING:
            raise TypeError(f"{min(stray)} belongs to a draw; give it to tensor()")
        self._client = client
        if seed is not ...:
            fields["seed"] = seed
        elif fields.get("seed2") is None:  # Beside seed2, the engine has its own default.
            fields["seed"] = 0
        first = plain({"engine": engine, **fields})
        self._later_fields = {name: first[name] for name in first.keys() - START}
        self._next = first, draws_of(client or default_source(), first)
        self._lock = threading.Lock()
        living.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy goes on from the same place, on its own."""
        fields, draws = self._next
        return partial(type(self), client=self._client, **(fields | draws.position())), ()

    def tensor(self, op: str, shape: Any = None, **keywords: Any) -> NDArray[Any]:
        """As seedbed.tensor. The generator moves past the whole draw, even with a `slice`."""
        return as_array(self._draw({"op": op, "shape": shape, **keywords}))

    def _draw(self, keywords: Fields) -> RawTensor:
        if stray := SEEDING.intersection(keywords):
            raise TypeError(f"{min(stray)} belongs to the generator; give it to Generator()")
        with self._lock:
            fields, draws = self._next
            raw, moved = draws.draw(fields | keywords)
            self._next = self._later_fields, moved
            return raw


living: weakref.WeakSet[Generator] = weakref.WeakSet()


def renew_locks() -> None:
    """A forked child lacks the threads that were drawing, so their draws never happen there."""
    for generator in living:
        generator._lock = threading.Lock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=renew_locks)
