"""Lets a request through only once seedbed has answered it with the right bytes."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import product

import numpy as np

from .._answer import SeedbedError
from .._request import Fields
from .._source import Source
from .guesses import BY_ERFINV, Origin, Origins, fills, row_patches
from .notes import Array, Draw, bits_of, checksum_of
from .places import CannotGiveError, Places, gap

REFUSALS = (413, 422)
PIECE_ELEMENTS = 2**22
BUILT_WHOLE = ("truncated_normal", "permutation")
NORMALS_IN_PAIRS_BELOW = 16
MOST_PATCHED_ROWS = 2**16
USUAL_ULP = 4
STREAM = ("engine", "version", "seed")
# For a release that seedbed does not know: the newest of each run of releases that draw alike.
STAND_INS = ("2.16.0", "2.12.1", "2.11.0", "2.6.0")
UNKNOWN_ORIGIN = "neither a draw nor a simple fill; it was computed, loaded, or drawn elsewhere"


class Checker:
    def __init__(self, draws: list[Draw], version: str, source: Source) -> None:
        self._source = source
        self._places = Places((m for draw in draws for m in (draw.start, draw.end)), self._tensor)
        self._version = version

    @cached_property
    def _versions(self) -> tuple[str, ...]:
        try:
            nothing = {"engine": "torch", "seed": 0, "op": "uniform", "shape": [0]}
            self._tensor(nothing | {"version": self._version})
        except CannotGiveError:
            return STAND_INS
        return (self._version,)

    def request_for_draw(self, draw: Draw) -> Fields:
        def checked(request: Fields) -> Fields | None:
            return request if checksum_of(self._pieces(request)) == draw.checksum else None

        if request := self._in_some_release(draw, _offered(draw), checked):
            return request
        raise CannotGiveError(f"this PyTorch's {draw.call} differs from the engine torch")

    def request_for_tensor(self, array: Array, origins: Origins, ulp: float) -> Fields:
        reasons: list[CannotGiveError] = []
        for origin in origins.of(array, lambda draw: self._tensor(self.request_for_draw(draw))):
            try:
                return self._request_from(origin, array, ulp)
            except CannotGiveError as reason:
                reasons.insert(0 if origin.fields.get("op") and not ulp else len(reasons), reason)
        for request in fills(array):
            try:
                if self._differing_rows(request, array) == []:
                    return request
            except CannotGiveError:
                continue
        raise (reasons[0] if reasons else CannotGiveError(UNKNOWN_ORIGIN))

    def in_program_order(self, given: Mapping[str, tuple[Draw, Fields]]) -> Fields | None:
        """The same draws as `draws`, which needs no jumps, if they lie in order in one stream."""
        if not given or any("seed" not in request for _, request in given.values()):
            return None
        pairs = list(given.values())
        (first, first_request), (last, _) = pairs[0], pairs[-1]
        entries: list[Fields] = []
        try:
            top = {key: first_request[key] for key in STREAM} | self._places.fields(first.start)
            at, spare = top["offset"], first.start.spare
            for name, (draw, request) in given.items():
                words = self._places.offset(draw.start) - at
                same_stream = all(request[key] == top[key] for key in STREAM)
                if not same_stream or words < 0 or draw.start.spare != spare:
                    return None
                entries += [*gap(words), {"name": name, **_offered(draw)}]
                at, spare = self._places.offset(draw.end), draw.end.spare
            ends_right = self._ends_at(top, entries, self._places.offset(last.end))
        except CannotGiveError:
            return None
        return top | {"draws": entries} if ends_right else None

    def _ends_at(self, top: Fields, entries: list[Fields], offset: int) -> bool:
        """Equal values need not have used as many words: think of a probability of 1."""
        probe = {"op": "uniform", "shape": [4]}
        unnamed = [{key: entry[key] for key in entry.keys() - {"name"}} for entry in entries]
        with _refusals():
            following = self._source.bundle(top | {"draws": [*unnamed, {"name": "next", **probe}]})
        return bool((following["next"] == self._tensor(top | probe | {"offset": offset})).all())

    def _request_from(self, origin: Origin, array: Array, ulp: float) -> Fields:
        is_inexact = origin.fields.get("op") == BY_ERFINV

        def checked(request: Fields) -> Fields | None:
            rows = self._differing_rows(request, array, (ulp or USUAL_ULP) * is_inexact)
            if rows and array.ndim and (patches := row_patches(array, rows)):
                request = request | {"patches": patches}
                rows = self._differing_rows(request, array, (ulp or USUAL_ULP) * is_inexact)
            return request if rows == [] else None

        _offered(origin.draw)
        if request := self._in_some_release(origin.draw, origin.request(array), checked):
            if is_inexact and not ulp:
                raise CannotGiveError(
                    "a truncated normal made by erfinv, which seedbed gives only within a few "
                    f"ulp; allow that with manifest(..., ulp={USUAL_ULP})"
                )
            return request
        raise CannotGiveError(
            f"resembles a draw of {origin.draw.call}, but was changed afterwards, or this PyTorch "
            "differs from the engine torch there"
        )

    def _in_some_release(
        self, draw: Draw, request: Fields, checked: Callable[[Fields], Fields | None]
    ) -> Fields | None:
        if "engine" in request:
            return checked(request)
        place = self._places.fields(draw.start)
        if not _takes_spare(request, draw.count):
            del place["spare"]
        refusal = None
        forms = [request]
        if draw.call == "random_":  # Without bounds, it takes fewer words in int32.
            forms.append(request | {"op": "random_", "attrs": None})
        for version, form in product(self._versions, forms):
            try:
                if found := checked({"engine": "torch", "version": version} | place | form):
                    return found
            except CannotGiveError as reason:
                refusal = reason if version == self._versions[0] and form is request else refusal
        if refusal:
            raise refusal
        return None

    def _differing_rows(self, request: Fields, array: Array, ulp: float = 0) -> list[int] | None:
        """Along the first axis. None stands for another shape or dtype, or too many rows."""
        array, rows, at = np.atleast_1d(array), [], 0
        for piece in map(np.atleast_1d, self._pieces(request)):
            theirs = array[at : at + len(piece)]
            if (piece.shape, piece.dtype) != (theirs.shape, theirs.dtype):
                return None
            differs = bits_of(piece) != bits_of(theirs)
            if ulp:
                differs[differs] = ~_are_close(
                    piece[differs], theirs[differs], request["attrs"]["mean"], ulp
                )
            differs = differs.any(axis=tuple(range(1, array.ndim)))
            rows += (np.flatnonzero(differs) + at).tolist()
            at += len(piece)
            if len(rows) > MOST_PATCHED_ROWS:
                return None
        return rows if at == len(array) else None

    def _pieces(self, request: Fields) -> Iterator[Array]:
        """A tensor, a few rows at a time where that is cheap, so that no large copy is held."""
        shape = request.get("shape", [])
        count = math.prod(shape)
        if count <= PIECE_ELEMENTS or request["op"] in BUILT_WHOLE or "transpose" in request:
            yield self._tensor(request)
            return
        rows = max(1, PIECE_ELEMENTS * shape[0] // count)
        for first in range(0, shape[0], rows):
            yield self._tensor(request | {"slice": f"{first}:{min(first + rows, shape[0])}"})

    def _tensor(self, request: Fields) -> Array:
        with _refusals():
            return self._source.tensor(**request)


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except SeedbedError as error:
        if error.status not in REFUSALS:
            raise
        raise CannotGiveError(f"seedbed refuses it: {error}") from error


def _are_close(ours: Array, theirs: Array, mean: float, ulp: float) -> Array:
    """Adding the mean can cancel digits, so the distance from it may set the scale."""
    wide = theirs.astype(np.float64)
    size = np.maximum(abs(wide), abs(wide - mean)).astype(theirs.dtype)
    return np.asarray(
        abs(ours.astype(np.float64) - wide) <= ulp * np.spacing(size).astype(np.float64)
    )


def _offered(draw: Draw) -> Fields:
    if draw.request is None:
        raise CannotGiveError(f"drawn by {draw.call}, whose result seedbed does not offer")
    return draw.request


def _takes_spare(request: Fields, count: int) -> bool:
    in_pairs = count < NORMALS_IN_PAIRS_BELOW or request.get("attrs", {}).get("strided", False)
    return request["op"] == "log_normal" or (request["op"].endswith("normal") and in_pairs)
