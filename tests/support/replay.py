"""The frozen and recorded cases, for a program that reads a request from each line and writes
"SIZE ETAG", a newline and the bytes."""

import hashlib
import io
import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness import ROOT, json_lines

FILES = [ROOT / "tests/stream/frozen.jsonl", *sorted(ROOT.glob("tests/vectors/**/*.jsonl"))]
# Of some published cases only a few digits are known, of the values or of the hash.
CASES = [case for path in FILES for case in json_lines(path) if len(case.get("sha256", "")) == 64]


def answers(command: Sequence[str | Path], lines: list[str]) -> tuple[list[tuple[str, bytes]], str]:
    """Each line's ETag and bytes; and what the program wrote to stderr."""
    done = subprocess.run(command, input="\n".join([*lines, ""]).encode(), capture_output=True)
    output = io.BytesIO(done.stdout)
    found = []
    while head := output.readline().decode():
        size, etag = head.removesuffix("\n").split(" ", 1)
        found.append((etag, output.read(int(size))))
    assert (done.returncode, len(found)) == (0, len(lines)), done.stderr.decode()[-2000:]
    return found, done.stderr.decode()


def failures(command: Sequence[str | Path], cases: list[dict[str, Any]]) -> list[dict[str, Any]]:
    assert cases
    found, _ = answers(command, [json.dumps(case["request"]) for case in cases])
    return [
        case["request"]
        for case, (etag, body) in zip(cases, found, strict=True)
        if (hashlib.sha256(body).hexdigest(), etag) != (case["sha256"], case.get("etag", etag))
    ]
