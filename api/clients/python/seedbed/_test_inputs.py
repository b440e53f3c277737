"""A stream for each test, and the commands that make a failed test's inputs again."""

import hashlib
import json
import math
import shlex
from collections.abc import Mapping
from typing import Any

from ._request import gather_attrs, json_text, plain

MOST_LISTED = 200
MOST_VALUES_IN_A_LINE = 1024


def stream_of(*names: object) -> int:
    """A seed2 that depends on these alone, and so not on the order of tests or on the worker."""
    return int.from_bytes(hashlib.sha256(json.dumps(names).encode()).digest()[:8], "little")


class Inputs:
    """What one test, fixture or module drew."""

    def __init__(self) -> None:
        self._lines: list[tuple[str, str]] = []
        self._unlisted = 0

    def add(self, label: str, request: Mapping[str, Any]) -> None:
        if len(self._lines) == MOST_LISTED:
            self._unlisted += 1
        elif math.prod(getattr(request.get("x"), "shape", ())) > MOST_VALUES_IN_A_LINE:
            self._lines.append((f"{label}, from an x that is too large to print", ""))
        else:
            text = json_text(plain(gather_attrs(dict(request))))
            self._lines.append((label, f"seedbed get {shlex.quote(text)}"))

    def commands(self, prefix: str = "input") -> list[str]:
        """Lines for a shell. Labels are users' text, so they are escaped and name no file."""
        lines = [
            f"{command} -o {prefix}{number}.safetensors  # {ascii(label)[1:-1]}"
            if command
            else f"# {ascii(label)[1:-1]}"
            for number, (label, command) in enumerate(self._lines)
        ]
        return [*lines, f"# and {self._unlisted} later draws"] if self._unlisted else lines
