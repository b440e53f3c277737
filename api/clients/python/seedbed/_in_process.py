"""Answers from the library of seedbed-native."""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any, BinaryIO

from seedbed_native import library

from ._answer import Bytes, RawTensor, SeedbedError, problem_error
from ._request import Request, array_request
from ._source import Draws, OpenTensor, Source

FILE_CHUNK_BYTES = 4 << 20


class InProcess(Source):
    def __init__(self) -> None:
        self._options = library.create_options()

    def configure(self, name: str, value: int) -> None:
        if not 0 <= operator.index(value) < 2**64:
            raise ValueError(f"{name} must be from 0 to 2^64 - 1; got {value}")
        try:
            library.set_option(self._options, name, int(value))
        except ValueError as refusal:
            raise ValueError(refusal.args[0]) from None

    def _post(
        self, request: Request, start: "library.Checkpoint | None" = None
    ) -> "tuple[library.Result, int, tuple[int, ...], str]":
        result, size, shape, dtype, status = library.post(
            request.target, request.body, self._options, start
        )
        if status != 200:
            raise problem_error(library.read(result, 0, size), status)
        return result, size, shape, dtype

    def _tensor(self, request: Request) -> RawTensor:
        result, size, shape, dtype = self._post(request)
        return shape, dtype, library.read(result, 0, size)

    def _open(self, request: Request) -> OpenTensor:
        result, _, shape, dtype = self._post(request)
        read, recipe = partial(library.read, result), partial(library.recipe, result)
        return OpenTensor(shape, dtype, read, recipe)

    def _open_file(self, request: Request) -> Callable[[int, int], Bytes]:
        return partial(library.read, self._post(request)[0])

    def _file(self, request: Request) -> bytearray:
        result, size, *_ = self._post(request)
        return library.read(result, 0, size)

    _text = _file

    def _save(self, request: Request, out: BinaryIO) -> None:
        result, size, *_ = self._post(request)
        for offset in range(0, size, FILE_CHUNK_BYTES):
            out.write(library.read(result, offset, min(size - offset, FILE_CHUNK_BYTES)))

    def _draws(self) -> Draws:
        return LocalDraws(self)


class LocalDraws:
    """The library hands the generator's state itself from each draw to the next."""

    def __init__(self, source: InProcess, start: "library.Checkpoint | None" = None) -> None:
        self.source, self.start = source, start

    def draw(self, keywords: dict[str, Any]) -> tuple[RawTensor, Draws]:
        result, size, shape, dtype = self.source._post(array_request(keywords), self.start)
        data = library.read(result, 0, size)
        try:
            end = library.end_of(result)
        except ValueError as refusal:
            detail, field = refusal.args
            raise SeedbedError(detail, 422, field or None) from None
        return (shape, dtype, data), LocalDraws(self.source, end)

    def position(self) -> dict[str, Any]:
        if self.start is None:
            return {}
        offset, spare = library.position_of(self.start)
        return {"offset": offset, "spare": None if math.isnan(spare) else spare}
