"""What comes back, from a server or from the library alike."""

import json
import sys
import warnings
from collections.abc import Sequence

Bytes = bytearray | memoryview
# A shape, a dtype's name, and writable bytes as the raw format has them.
RawTensor = tuple[Sequence[int], str, Bytes]


def printable(text: str) -> str:
    """A refusal quotes the request, which must not steer the terminal that shows a traceback."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


class SeedbedError(Exception):
    """A refusal, in seedbed's words. `status` is that of HTTP, or None if no answer came."""

    def __init__(self, detail: str, status: int | None = None, field: str | None = None) -> None:
        detail, field = printable(detail), field and printable(field)
        super().__init__(detail, status, field)
        self.detail, self.status, self.field = detail, status, field

    def __str__(self) -> str:
        place = self.detail.split(": ")[0]  # in a bundle, the tensor or rule that holds the field
        named = (
            not self.field
            or self.detail.startswith(self.field)
            or self.field.startswith(f"{place}.")
        )
        return self.detail if named else f"{self.field}: {self.detail}"


class SeedbedWarning(UserWarning):
    """The call went through, but could not do all: cache, record a draw, or rule out chance."""


def problem_error(body: bytes | bytearray, status: int) -> SeedbedError:
    problem = json.loads(body)
    return SeedbedError(problem["detail"], status, problem.get("field"))


def refusal_error(refusal: ValueError) -> SeedbedError:
    """From what the library's functions raise."""
    detail, field = refusal.args
    return SeedbedError(detail, 422, field or None)


def warn_caller(sentence: str) -> None:
    """Blames the line that called this package, so that each such line is warned once."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").split(".")[0] == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(sentence, SeedbedWarning, stacklevel=level)
