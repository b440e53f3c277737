"""From the notes of a PyTorch program to the requests that replay it."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._answer import warn_caller
from .._arrays import array_of
from .._client import Client
from .._default import default_source
from .._request import Fields, is_torch, plain
from .checker import STREAM, UNKNOWN_ORIGIN, Checker
from .elsewhere import Elsewhere
from .guesses import Origins
from .notes import Array, Draw, Mark
from .places import CannotGiveError

NAMES_SHOWN = 5
UNSEEN_MOVE = (
    "a generator moved in no call that the recorder sees, or was given a state from outside the "
    "recording; draws made there have no number"
)


@dataclass
class Manifest:
    request: Fields  # a bundle request, ready for json.dump
    leftover: dict[str, Any]  # the tensors that it does not give
    reasons: dict[str, str]  # why, for each of those


@dataclass
class Recording:
    """What `record()` yields. Its methods may be called inside the block, or after it."""

    notes: list[Draw]
    version: str  # PyTorch's
    client: Client | None = None
    elsewhere: Elsewhere = field(default_factory=Elsewhere)
    # Where the default generator stood at the block's start and end.
    opening: Mark | None = None
    closing: Mark | None = None

    def __repr__(self) -> str:
        return f"<Recording of {len(self.notes)} draws>"

    @property
    def reasons(self) -> dict[str, str]:
        """What the program drew that has no note, and why."""
        return self.elsewhere.reasons() | dict.fromkeys(self._unseen_moves(), UNSEEN_MOVE)

    def _unseen_moves(self) -> Iterator[str]:
        """A known seed's generator goes on from its seeding, or from where it was seen before."""
        numbered = _numbered(list(self.notes))
        steps = [(f"before {name}", draw.start, draw.end) for name, draw in numbered.items()]
        if self.closing:
            steps.append(("at the end", self.closing, self.closing))
        seen = {self.opening.seed: {self.opening}} if self.opening else {}
        for where, start, end in steps:
            if start.used and start.seed in seen and start not in seen[start.seed]:
                yield where
            seen.setdefault(start.seed, set()).update((start, end))

    def draws(self, *, noise: bool = False) -> Fields:
        """A bundle request for the draws, named 0000, 0001, ... in order.

        With `noise`, a call that takes a tensor, such as multinomial, gives the noise inside it in
        place of its result, named 0000.noise. A draw that seedbed cannot give keeps its number and
        is left out, with a warning."""
        noted = list(self.notes)
        given: dict[str, tuple[Draw, Fields]] = {}
        reasons, remarks = {}, {}
        with self._checker(noted) as checker:
            for name, call in _numbered(noted).items():
                if call.too_large and not noise:
                    raise ValueError(
                        f"a request cannot hold the results of {call.call} from draw {name} on, "
                        "which are too many; draws(noise=True) gives the noise inside them"
                    )
                draw = call.noise if call.noise and (noise or call.request is None) else call
                name += "" if draw is call else ".noise"
                try:
                    given[name] = draw, checker.request_for_draw(draw)
                    if draw is not call and not noise:
                        remarks[name] = f"the {given[name][1]['op']} noise inside {call.call}"
                except CannotGiveError as reason:
                    reasons[name] = str(reason)
            request = checker.in_program_order(given)
        _warn("these draws are left out of the request", reasons | self.reasons)
        _warn("these draws depend on tensors that the request cannot hold, so it gives", remarks)
        return dict(plain(request or _bundle({name: pair[1] for name, pair in given.items()})))

    def manifest(self, tensors: Mapping[str, Any], *, ulp: float = 0) -> Manifest:
        """Splits a dict, such as a state_dict(), into a bundle request and what is left over.

        `ulp` is how far a truncated normal made by erfinv may be off. All else is exact."""
        if not isinstance(tensors, Mapping):
            raise TypeError(
                "manifest() takes a dict of tensors, such as model.state_dict(); "
                f"got {type(tensors).__name__}"
            )
        noted = list(self.notes)
        origins = Origins(noted)
        entries, reasons = {}, {}
        with self._checker(noted) as checker:
            for name, tensor in tensors.items():
                try:
                    entries[name] = checker.request_for_tensor(
                        _plain_array(name, tensor), origins, ulp
                    )
                except CannotGiveError as reason:
                    reasons[name] = str(reason)
        if others := " and ".join(self.elsewhere.reasons()):
            told = f"{UNKNOWN_ORIGIN}: the recording lacks the draws of {others}"
            reasons = {
                name: told if why == UNKNOWN_ORIGIN else why for name, why in reasons.items()
            }
        _warn("these tensors are left over", reasons)
        request = _bundle(entries)
        request["tensors"]["__metadata__"] = {"format": "pt"}
        return Manifest(plain(request), {name: tensors[name] for name in reasons}, reasons)

    @contextmanager
    def _checker(self, noted: list[Draw]) -> Iterator[Checker]:
        """Warnings about a guess, seedbed's or NumPy's, say nothing about the caller's program."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield Checker(noted, self.version, self.client or default_source())


def _numbered(draws: list[Draw]) -> dict[str, Draw]:
    digits = max(4, len(str(len(draws) - 1)))
    return {f"{index:0{digits}}": draw for index, draw in enumerate(draws)}


def _plain_array(name: Any, tensor: Any) -> Array:
    if not isinstance(name, str) or name in ("", "__metadata__"):
        raise CannotGiveError("not a name that a safetensors file can hold")
    if not isinstance(tensor, np.ndarray) and not is_torch(tensor, "Tensor"):
        raise CannotGiveError(f"not a tensor, but of type {type(tensor).__name__}")
    try:
        array = tensor if isinstance(tensor, np.ndarray) else array_of(tensor)
    except (AttributeError, BufferError, RuntimeError, TypeError, ValueError) as error:
        raise CannotGiveError("not a dense tensor that holds its values") from error
    if array.dtype.kind not in "biufV" or array.dtype.names:
        raise CannotGiveError(f"of dtype {array.dtype}, which the torch engines lack")
    return array


def _bundle(entries: Mapping[str, Fields]) -> Fields:
    """The draws' most common engine, version and seed stand once, at the top."""
    pairs = Counter(tuple(map(entry.get, STREAM)) for entry in entries.values() if "seed" in entry)
    top = dict(zip(STREAM, pairs.most_common(1)[0][0], strict=True)) if pairs else {}
    tensors = {
        name: {key: value for key, value in entry.items() if key not in top or top[key] != value}
        for name, entry in entries.items()
    }
    return top | {"tensors": tensors}


def _warn(what: str, reasons: Mapping[Any, str]) -> None:
    names = defaultdict(list)
    for name, reason in reasons.items():
        names[reason].append(str(name))
    lines = [f"{what}:"]
    for reason, sharing in names.items():
        more = f" and {len(sharing) - NAMES_SHOWN} more" if len(sharing) > NAMES_SHOWN else ""
        lines.append(f"  {', '.join(sharing[:NAMES_SHOWN])}{more}: {reason}")
    if reasons:
        warn_caller("\n".join(lines))
