"""Links answer.c with the very objects that went into the named wheels."""

import sys
from pathlib import Path

from wheel_compile import Compiler
from wheel_targets import TARGETS

if __name__ == "__main__":
    for name in sys.argv[2:]:
        compiler = Compiler(TARGETS[name], Path(sys.argv[1], "zig"))
        own = compiler.objects([Path(__file__).with_name("answer.c")], "-I.")
        # Debian's musl is x86-64's, so the program for Arm brings its own.
        flags = ["-dynamic"] if compiler.target.is_linux and name != "aarch64-musl" else []
        compiler.link_program("answer", own + compiler.library, *flags)
