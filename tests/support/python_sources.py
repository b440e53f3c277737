"""What the tests of the Python package share."""

import re
import sys
from typing import Any

from harness import BINARY, ROOT
from numpy.typing import NDArray

CLIENT = ROOT / "api/clients/python"
NATIVE = BINARY.parent / "python"
DTYPES = re.findall(r'^SB_DTYPE\(\w+, "(\w+)"', (ROOT / "core/dtypes/dtypes.def").read_text(), re.M)


def in_process() -> Any:
    """A source of its own, on the library beside the binary."""
    sys.path.append(str(NATIVE))
    try:
        from seedbed._in_process import InProcess
    finally:
        sys.path.pop()
    return InProcess()


def same(got: NDArray[Any], expected: NDArray[Any]) -> bool:
    return (got.dtype, got.shape, got.tobytes()) == (
        expected.dtype,
        expected.shape,
        expected.tobytes(),
    )
