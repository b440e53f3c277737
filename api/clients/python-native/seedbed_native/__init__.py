"""The seedbed library and program. The `seedbed` package uses them when they are installed."""

import os
import signal
import subprocess
import sys
from typing import NoReturn

FOLDER = os.path.dirname(os.path.abspath(__file__))
PROGRAM = os.path.join(FOLDER, "seedbed.exe" if sys.platform == "win32" else "seedbed")


def main() -> NoReturn:
    """The `seedbed` command."""
    if sys.platform == "win32":
        # There, exec returns to the shell at once. Ctrl-C reaches the program too, which tidies up.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([PROGRAM, *sys.argv[1:]]))
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # it would inherit that Python ignores these
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAM, ["seedbed", *sys.argv[1:]])
