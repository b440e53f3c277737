"""The handles and functions of seedbed.h. A refusal raises ValueError(detail, field)."""

from typing import NewType

VERSION: str

Options = NewType("Options", object)
Result = NewType("Result", object)
Checkpoint = NewType("Checkpoint", object)

def create_options() -> Options: ...
def set_option(options: Options, name: str, value: int, /) -> None: ...
def post(
    target: str, body: bytes, options: Options, start: Checkpoint | None, /
) -> tuple[Result, int, tuple[int, ...], str, int]:
    """The result and its size, a single tensor's shape and dtype, and the status."""

def read(result: Result, offset: int, size: int, /) -> bytearray:
    """The bytes must lie within the result."""

def read_into(result: Result, offset: int, size: int, address: int, /) -> None: ...
def recipe(result: Result | None, /) -> bytes:
    """JSON, or nothing if no kernel makes the result."""

def end_of(result: Result, /) -> Checkpoint: ...
def position_of(checkpoint: Checkpoint, /) -> tuple[int, float]:
    """`offset`, and `spare` or NaN."""

def block_of(checkpoint: Checkpoint, number: int, /) -> bytes:
    """PyTorch's 624 words, in 64 bits each; or nothing if it does not hold that block."""

def sketch(address: int, shape: tuple[int, ...], dtype: str, /) -> str:
    """The data lies there, in C order."""

def sketch_error(found: str, expected: str, /) -> tuple[float, str | None]: ...
