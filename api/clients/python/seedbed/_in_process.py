"""Answers from the library of seedbed-native."""

import functools
import json
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
from seedbed_native import Checkpoint, Options, RefusalError, Result

from ._answer import Bytes, RawTensor, SeedbedError, problem_error, warn_caller
from ._request import Request, array_request
from ._source import Draws, Source

FILE_CHUNK_BYTES = 4 << 20


@functools.lru_cache(1024)
def parse_shape(text: bytes) -> Sequence[int]:
    return tuple(json.loads(text))


def read_all(result: Result) -> Bytes:
    data = np.empty(result.size, np.uint8)
    result.read_into(data, 0)
    return data


def read_tensor(result: Result) -> RawTensor:
    shape, dtype = result.header(b"Seedbed-Shape"), result.header(b"Seedbed-Dtype")
    return RawTensor(parse_shape(shape), dtype.decode(), read_all(result))


class InProcess(Source):
    def __init__(self) -> None:
        self.options = Options()

    def _post(self, request: Request, start: Checkpoint | None = None) -> Result:
        result = Result(request.target.encode(), request.body, self.options, start)
        if result.status != 200:
            raise problem_error(read_all(result).tobytes(), result.status)
        if result.warnings:
            warn_caller(result.warnings)
        return result

    def _tensor(self, request: Request) -> RawTensor:
        return read_tensor(self._post(request))

    def _text(self, request: Request) -> bytes:
        return self._file(request).tobytes()

    def _file(self, request: Request) -> Bytes:
        return read_all(self._post(request))

    def _save(self, request: Request, out: BinaryIO) -> None:
        result = self._post(request)
        size = result.size
        chunk = np.empty(FILE_CHUNK_BYTES, np.uint8)
        for offset in range(0, size, FILE_CHUNK_BYTES):
            piece = chunk[: size - offset]
            result.read_into(piece, offset)
            out.write(piece.data)

    def _draws(self) -> Draws:
        return LocalDraws(self)


class LocalDraws:
    """The library hands the generator's state itself from each draw to the next."""

    def __init__(self, source: InProcess) -> None:
        self.source = source
        self.start: Checkpoint | None = None

    def draw(self, keywords: dict[str, Any]) -> RawTensor:
        result = self.source._post(array_request(keywords), self.start)
        raw = read_tensor(result)
        try:
            self.start = result.end()
        except RefusalError as refusal:
            raise SeedbedError(str(refusal), 422, refusal.field or None) from None
        return raw

    def position(self) -> dict[str, Any]:
        return self.start.position() if self.start else {}
