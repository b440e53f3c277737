"""The seedbed library and program. The `seedbed` package uses them when they are installed."""

import os
import signal
import sys
from typing import NoReturn

PROGRAM = os.path.join(os.path.dirname(os.path.abspath(__file__)), "seedbed")


def main() -> NoReturn:
    """The `seedbed` command. The program would inherit the signals that Python ignores."""
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAM, ["seedbed", *sys.argv[1:]])
