"""The calls that users make, whether a server or the library answers them."""

import ctypes
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Protocol, overload

from numpy.typing import NDArray

from ._answer import Bytes, RawTensor, SeedbedError, warn_caller
from ._arrays import as_array, split_indexed
from ._destination import Destination, check_destination
from ._files import remove_abandoned_drafts, replacing
from ._find import find_request
from ._imitate import Model, NoHeaderError, imitate_request
from ._request import Request, array_request, bundle_request, tensor_request


class Draws(Protocol):
    """A generator at one place. It never changes, so no failure or fork finds it half moved."""

    def draw(self, keywords: dict[str, Any]) -> "tuple[RawTensor, Draws]":
        """The next draw, and the generator after it."""

    def position(self) -> dict[str, Any]:
        """The fields that say where the last draw ended; none before the first."""


class OpenTensor(Protocol):
    """A request that was accepted. Offsets and sizes count bytes."""

    shape: Sequence[int]
    dtype: str

    def read(self, at: int, size: int) -> Bytes: ...

    def read_into(self, at: int, size: int, address: int) -> None: ...

    def recipe(self) -> bytes:
        """For a card's kernel, if there is one."""


Reader = Callable[[int, int], Bytes]
PIECE_BYTES = 8 << 20


@dataclass
class TensorInFile:
    """One whose bytes begin at `start` of what `reader` reads."""

    shape: Sequence[int]
    dtype: str
    reader: Reader
    start: int = 0

    def read(self, at: int, size: int) -> Bytes:
        return self.reader(self.start + at, size)

    def read_into(self, at: int, size: int, address: int) -> None:
        out = memoryview((ctypes.c_char * size).from_address(address)).cast("B")
        for done in range(0, size, PIECE_BYTES):
            out[done : done + PIECE_BYTES] = self.read(at + done, min(size - done, PIECE_BYTES))

    def recipe(self) -> bytes:
        return b""


def _reader_of(data: Bytes) -> Reader:
    return lambda at, size: memoryview(data)[at : at + size]


Writer = Callable[[OpenTensor], None]


class FrameworkDraws(Draws, Protocol):
    """Those of an engine with one position."""

    def fill(self, request: Request, write: Writer) -> "FrameworkDraws":
        """Hands the next draw to `write`, and returns the generator after it."""

    def block(self, number: int) -> bytes:
        """That block of PyTorch's CPU generator as its state has it, if it is at hand."""


class Source(ABC):
    def tensor(self, op: str, shape: Any = None, **keywords: Any) -> NDArray[Any]:
        """A new, writable array. Keywords are the request's fields and the op's attributes:

        tensor("normal", (2, 3), seed=42, std=0.02, dtype="bfloat16", slice=np.s_[1:])
        """
        return as_array(self._tensor(array_request({"op": op, "shape": shape, **keywords})))

    @overload
    def bundle(self, request: Mapping[str, Any], path: None = None) -> dict[str, NDArray[Any]]: ...
    @overload
    def bundle(self, request: Mapping[str, Any], path: Destination) -> Path: ...
    def bundle(
        self, request: Mapping[str, Any], path: Destination | None = None
    ) -> dict[str, NDArray[Any]] | Path:
        """A bundle's arrays by name; or its file, written whole or not at all."""
        if path is None:
            return {name: as_array(raw) for name, raw in self._bundle(request).items()}
        if Path(path).suffix.lower() == ".gguf" and isinstance(request, Mapping):
            request = {"format": "gguf", **request}
        asked = bundle_request(request)
        check_destination(path, request.get("format"))
        remove_abandoned_drafts(Path(path).resolve().parent)
        with replacing(Path(path)) as file:
            self._save(asked, file)
        return Path(path)

    def infer(self, op: str, shape: Any = None, **keywords: Any) -> dict[str, Any]:
        """The shape, dtype, size and ETag that tensor() would get."""
        return self._ask(tensor_request("/v1/infer", {"op": op, "shape": shape, **keywords}))

    def summary(self, op: str, shape: Any = None, **keywords: Any) -> dict[str, Any]:
        """The tensor's SHA-256, range, moments and histogram, without holding it in memory."""
        return self._ask(tensor_request("/v1/summary", {"op": op, "shape": shape, **keywords}))

    def imitate(
        self,
        model: Model,
        *,
        config: Mapping[str, Any] | None = None,
        copy_vocabulary: bool = False,
    ) -> dict[str, Any]:
        """A request for bundle(), for random weights under which the model runs. `model` is a
        path, as for the command, or a state_dict(). `config` stands for its config.json.
        `copy_vocabulary` keeps a GGUF's own tokens, and not only their number."""
        try:
            return self._ask(imitate_request(model, config, copy_vocabulary))
        except NoHeaderError as unread:
            path, start = unread.path, unread.request
        try:
            self._ask(start)
        except SeedbedError as refusal:
            raise SeedbedError(f'"{path}": {refusal.detail}', refusal.status) from None
        raise SeedbedError(f'"{path}" has a header of over 100 MB', 422)

    def find(
        self, values: Any, seed: Any = None, *, dtype: Any = None, name: str | None = None
    ) -> list[dict[str, Any]]:
        """The requests that give `values`, the likeliest first: printed numbers, a path, an array
        or a list. It warns if they could be chance."""
        answer = self._ask(find_request(values, seed, dtype, name))
        if answer["requests"] and not answer["certain"]:
            warn_caller(answer["note"])
        return list(answer["requests"])

    def _ask(self, request: Request) -> dict[str, Any]:
        return dict(json.loads(self._text(request)))

    def _bundle(self, request: Mapping[str, Any]) -> dict[str, RawTensor]:
        """In the request's order, which is not the file's."""
        tensors = split_indexed(self._file(bundle_request(request, format="indexed")))
        asked = [name for name in request.get("tensors") or () if name in tensors]
        return {name: tensors[name] for name in asked} | tensors

    def _open(self, request: Request) -> OpenTensor:
        shape, dtype, data = self._tensor(request)
        return TensorInFile(shape, dtype, _reader_of(data))

    def _open_file(self, request: Request) -> Reader:
        return _reader_of(self._file(request))

    @abstractmethod
    def _tensor(self, request: Request) -> RawTensor: ...

    @abstractmethod
    def _text(self, request: Request) -> bytes | bytearray: ...

    @abstractmethod
    def _file(self, request: Request) -> Bytes: ...

    @abstractmethod
    def _save(self, request: Request, out: BinaryIO) -> object: ...

    @abstractmethod
    def _draws(self) -> FrameworkDraws: ...
