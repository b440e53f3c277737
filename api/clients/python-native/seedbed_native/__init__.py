"""The seedbed library and program. The `seedbed` package uses them when they are installed.

The classes wrap the handles of seedbed.h. Every call that may take long returns within some
milliseconds and is repeated from here, so that Python can raise KeyboardInterrupt in between.
"""

import ctypes
import math
import operator
import os
import signal
import sys
from ctypes import byref, c_bool, c_char, c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p
from typing import Any, NoReturn

FOLDER = os.path.dirname(os.path.abspath(__file__))
PROGRAM = os.path.join(FOLDER, "seedbed")
LIBRARY = os.path.join(FOLDER, "libseedbed.so")

# Long enough that threads pay off, and short enough for Ctrl-C.
READ_BYTES = 16 << 20
NO_MEMORY = 3  # of sb_status


class RefusalError(ValueError):
    def __init__(self, detail: str, field: str) -> None:
        super().__init__(detail)
        self.field = field


class Error(ctypes.Structure):
    _fields_ = (("status", c_int), ("field", c_char * 256), ("detail", c_char * 1024))

    def exception(self) -> Exception:
        detail, field = (text.decode(errors="replace") for text in (self.detail, self.field))
        return MemoryError() if self.status == NO_MEMORY else RefusalError(detail, field)


def declare(library: ctypes.CDLL, name: str, result: Any, *arguments: Any) -> Any:
    function = library[name]
    function.restype, function.argtypes = result, arguments
    return function


# Work is done without the GIL. Instant calls keep it, since getting it back can take milliseconds.
work, instant = ctypes.CDLL(LIBRARY), ctypes.PyDLL(LIBRARY)
Handle = c_void_p
options_create = declare(instant, "sb_options_create", Handle)
options_set = declare(instant, "sb_options_set", c_int, Handle, c_char_p, c_uint64, c_void_p)
options_free = declare(instant, "sb_options_free", None, Handle)
checkpoint_position = declare(instant, "sb_checkpoint_position", c_int, Handle, *[c_void_p] * 3)
checkpoint_free = declare(instant, "sb_checkpoint_free", None, Handle)
post = declare(work, "sb_result_post_after", Handle, Handle, c_char_p, c_char_p, c_size_t, Handle)
step = declare(work, "sb_result_step", c_bool, Handle)
read = declare(work, "sb_result_read", c_int64, Handle, c_uint64, c_size_t, c_void_p)
step_to_end = declare(work, "sb_result_checkpoint", c_int, Handle, c_void_p, c_void_p)
status = declare(instant, "sb_result_status", ctypes.c_uint, Handle)
size = declare(instant, "sb_result_size", c_uint64, Handle)
header = declare(instant, "sb_result_header", c_char_p, Handle, c_char_p)
warning = declare(instant, "sb_result_warning", c_char_p, Handle, c_size_t)
close = declare(instant, "sb_result_close", None, Handle)


class Owner:
    """Of one handle, which `release` frees."""

    handle: int | None = None
    release: Any

    def __del__(self) -> None:
        self.release(self.handle)

    def __reduce__(self) -> NoReturn:
        raise TypeError("memory of the seedbed library cannot be copied or pickled")


class Options(Owner):
    release = options_free

    def __init__(self) -> None:
        self.handle = options_create()
        if not self.handle:
            raise MemoryError

    def set(self, name: str, value: int) -> None:
        if not 0 <= operator.index(value) < 1 << 64:
            raise ValueError(f"{name} must be from 0 to 2^64 - 1; got {value}")
        error = Error()
        if options_set(self.handle, name.encode(), int(value), byref(error)):
            raise error.exception()


class Checkpoint(Owner):
    release = checkpoint_free

    def __init__(self, handle: int) -> None:
        self.handle = handle

    def position(self) -> dict[str, int | float]:
        """As /v1/position gives it."""
        offset, spare, error = c_uint64(), ctypes.c_double(), Error()
        if checkpoint_position(self.handle, byref(offset), byref(spare), byref(error)):
            raise error.exception()
        return {"offset": offset.value} | (
            {} if math.isnan(spare.value) else {"spare": spare.value}
        )


class Result(Owner):
    """The answer to a POST. A draw begins at `start`, if there is one."""

    release = close

    def __init__(
        self, target: bytes, body: bytes, options: Options, start: Checkpoint | None
    ) -> None:
        self.start = start  # the library borrows it
        self.handle = handle = post(start and start.handle, target, body, len(body), options.handle)
        if not handle:
            raise MemoryError
        while step(handle):
            pass
        self.status: int = status(handle)
        self.size: int = size(handle)
        self.warnings: list[str] = []
        while sentence := warning(handle, len(self.warnings)):
            self.warnings.append(sentence.decode())

    def header(self, name: bytes) -> bytes:
        return header(self.handle, name) or b""

    def read_into(self, out: Any, offset: int) -> None:
        """Fills a writable buffer of bytes."""
        done, wanted = 0, len(out)
        address = ctypes.addressof(c_char.from_buffer(out)) if wanted else 0
        while done < wanted:
            count = read(self.handle, offset + done, min(wanted - done, READ_BYTES), address + done)
            if count < 0:
                raise MemoryError if offset + wanted <= self.size else IndexError(offset)
            done += count

    def end(self) -> Checkpoint:
        """Where the generator stands after this draw."""
        end, error = Handle(), Error()
        while not end.value:
            if step_to_end(self.handle, byref(end), byref(error)):
                raise error.exception()
        return Checkpoint(end.value)


def main() -> NoReturn:
    """The `seedbed` command. The program would inherit the signals that Python ignores."""
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAM, ["seedbed", *sys.argv[1:]])
