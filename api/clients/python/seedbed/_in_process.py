"""Answers from the library of seedbed-native."""

import math
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

from seedbed_native import library

from ._answer import RawTensor, problem_error, refusal_error
from ._request import Request, array_request
from ._source import PIECE_BYTES, Draws, FrameworkDraws, Reader, Source, Writer

if TYPE_CHECKING:
    from seedbed_native.library import Checkpoint, Options


class Opened:
    """The library's result for a request, which may also be a file."""

    shape: Sequence[int]

    def __init__(
        self,
        options: "Options",
        request: Request,
        start: "Checkpoint | None" = None,
    ) -> None:
        self.result, self.size, self.shape, self.dtype, status = library.post(
            request.target, request.body, options, start
        )
        if status != 200:
            raise problem_error(self.whole(), status)

    def read(self, at: int, size: int) -> bytearray:
        return library.read(self.result, at, size)

    def read_into(self, at: int, size: int, address: int) -> None:
        library.read_into(self.result, at, size, address)

    def recipe(self) -> bytes:
        return library.recipe(self.result)

    def whole(self) -> bytearray:
        return library.read(self.result, 0, self.size)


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

    def _open(self, request: Request) -> Opened:
        return Opened(self._options, request)

    def _tensor(self, request: Request) -> RawTensor:
        opened = Opened(self._options, request)
        return opened.shape, opened.dtype, opened.whole()

    def _open_file(self, request: Request) -> Reader:
        return self._open(request).read

    def _file(self, request: Request) -> bytearray:
        return self._open(request).whole()

    _text = _file

    def _save(self, request: Request, out: BinaryIO) -> None:
        opened = self._open(request)
        for at in range(0, opened.size, PIECE_BYTES):
            out.write(opened.read(at, min(opened.size - at, PIECE_BYTES)))

    def _draws(self) -> FrameworkDraws:
        return LocalDraws(self._options)


class LocalDraws:
    """The library hands the generator's state itself from each draw to the next."""

    def __init__(self, options: "Options", start: "Checkpoint | None" = None) -> None:
        self.options, self.start = options, start

    def draw(self, keywords: dict[str, Any]) -> tuple[RawTensor, Draws]:
        opened = Opened(self.options, array_request(keywords), self.start)
        return (opened.shape, opened.dtype, opened.whole()), self._after(opened)

    def fill(self, request: Request, write: Writer) -> FrameworkDraws:
        opened = Opened(self.options, request, self.start)
        write(opened)
        return self._after(opened)

    def _after(self, opened: Opened) -> FrameworkDraws:
        try:
            return LocalDraws(self.options, library.end_of(opened.result))
        except ValueError as refusal:
            raise refusal_error(refusal) from None

    def block(self, number: int) -> bytes:
        return b"" if self.start is None else library.block_of(self.start, number)

    def position(self) -> dict[str, Any]:
        if self.start is None:
            return {}
        offset, spare = library.position_of(self.start)
        return {"offset": offset, "spare": None if math.isnan(spare) else spare}
