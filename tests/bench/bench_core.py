"""seedbed's side of the in-process rows: libseedbed.so, through core/seedbed.h."""

import ctypes
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p

import numpy as np
from bench_ways import CHANCE, INTEGERS, SEED, Ways
from harness import BINARY, numpy_dtype

ATTRS: dict[str, dict[str, float]] = {"bernoulli": {"p": CHANCE}, "randint": {"high": INTEGERS}}


class Shape(Structure):
    _fields_ = (("rank", c_int), ("dims", ctypes.c_int64 * 32))


class Attr(Structure):
    _fields_ = (("name", c_char_p), ("value", ctypes.c_double), ("offset", ctypes.c_int64))


class Error(Structure):
    _fields_ = (("status", c_int), ("field", ctypes.c_char * 256), ("detail", ctypes.c_char * 1024))


class Request(Structure):
    _fields_ = (
        ("op", c_char_p),
        ("shape", POINTER(Shape)),
        ("dtype", c_char_p),
        ("seed", c_uint64),
        ("seed2", c_uint64),
        ("has_seed2", ctypes.c_bool),
        ("attrs", POINTER(Attr)),
        ("attr_count", c_size_t),
        ("engine", c_char_p),
        ("slice", c_char_p),
        ("like", c_void_p),
        ("x", c_void_p),
        ("after", c_void_p),
        ("after_count", c_size_t),
        ("key_path", c_void_p),
        ("key_path_count", c_size_t),
    )


def seedbed_ways(
    op: str,
    dtype: str,
    count: int,
    engine: str = "philox",
    threads: int = 1,
    slice_from: int | None = None,
) -> Ways:
    """Each call checks the request anew and, for a sequential engine, seeds it."""
    library = ctypes.CDLL(str(BINARY.with_name("libseedbed.so")))
    library.sb_plan_create.restype = c_void_p
    attrs = [Attr(name.encode(), value) for name, value in ATTRS.get(op, {}).items()]
    request = Request(
        op=op.encode(),
        shape=ctypes.pointer(Shape(1, (count if slice_from is None else 2**51,))),
        dtype=dtype.encode(),
        seed=SEED,
        attrs=(Attr * len(attrs))(*attrs),
        attr_count=len(attrs),
        engine=engine.encode(),
        slice=None if slice_from is None else f"{slice_from}:{slice_from + count}".encode(),
    )
    out = np.zeros(count, numpy_dtype(dtype))
    error = Error()

    def fill() -> None:
        plan = c_void_p(library.sb_plan_create(byref(request), byref(error)))
        if not plan:
            raise RuntimeError(error.detail.decode())
        status = library.sb_fill(plan, c_uint64(0), c_size_t(count), out.ctypes, threads)
        library.sb_plan_free(plan)
        if status:
            raise RuntimeError(f"sb_fill returned {status}")

    return {"sb_fill": fill}
