"""Running the command, with bytes in and out."""

import subprocess
from pathlib import Path

from harness import BINARY


def run(*words: str | Path, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([BINARY, *words], input=stdin, capture_output=True, timeout=120)


def output_of(*words: str | Path, stdin: bytes = b"") -> bytes:
    done = run(*words, stdin=stdin)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout
