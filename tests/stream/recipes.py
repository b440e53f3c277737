"""Running the commands of docs/recipes.md."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "recipes.md"


def run_recipes(folder: Path) -> str:
    """Under a plain POSIX shell. Returns what they wrote on standard error."""
    binary = Path(os.environ.get("SEEDBED_BINARY", ROOT / "build" / "seedbed"))
    done = subprocess.run(
        ["sh", "-ec", "\n".join(re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.S))],
        cwd=folder,
        env={"PATH": f"{binary.parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stderr
