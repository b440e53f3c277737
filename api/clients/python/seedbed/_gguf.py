"""Finds where a GGUF file's header ends. The library reads it, and says what is wrong with it."""

import contextlib
from typing import BinaryIO

MAGIC = b"GGUF"
MOST_BYTES = 100_000_000
STRING, ARRAY = 8, 9
VALUE_BYTES = {0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}


def read_header(file: BinaryIO) -> bytes:
    """The file stands after MAGIC. A damaged header is given as far as it could be followed."""
    header = bytearray(MAGIC)

    def take(size: int) -> bytes:
        piece = file.read(size) if len(header) + size <= MOST_BYTES else b""
        header.extend(piece)
        if len(piece) < size:
            raise EOFError
        return piece

    def number(size: int) -> int:
        return int.from_bytes(take(size), "little")

    with contextlib.suppress(EOFError, KeyError):
        _version, tensors, keys = number(4), number(8), number(8)
        for _ in range(keys):
            take(number(8))
            kind = number(4)
            kind, count = (number(4), number(8)) if kind == ARRAY else (kind, 1)
            if kind != STRING:
                take(count * VALUE_BYTES[kind])
            for _ in range(count if kind == STRING else 0):
                take(number(8))
        for _ in range(tensors):
            take(number(8))
            take(8 * number(4) + 12)  # the dimensions, the type and the offset
    return bytes(header)
