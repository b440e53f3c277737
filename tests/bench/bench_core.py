"""seedbed's side of the in-process rows: libseedbed.so, through core/seedbed.h."""

import ctypes
import json
import math
from collections.abc import Callable
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

import numpy as np
from harness import BINARY, numpy_dtype

OUR_LIBRARY = str(BINARY.parent / "tests" / "bench" / "libseedbed.so")

# What to call, and how many elements a call makes.
Way = tuple[Callable[[], None], int]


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


def checked(handle: int | None, error: Error) -> c_void_p:
    if not handle:
        raise RuntimeError(error.detail.decode())
    return c_void_p(handle)


def text_way(library: ctypes.CDLL, request: dict[str, Any], threads: int) -> Way:
    library.sb_options_create.restype = library.sb_result_open.restype = c_void_p
    library.sb_result_size.restype = c_uint64
    text, shape, error = json.dumps(request).encode(), Shape(), Error()
    options = c_void_p(library.sb_options_create())
    library.sb_options_set(options, b"threads", c_uint64(threads), None)
    sample = checked(library.sb_result_open(text, options, byref(error)), error)
    library.sb_result_shape(sample, byref(shape))
    out = np.zeros(library.sb_result_size(sample), np.uint8)
    library.sb_result_close(sample)

    def fill() -> None:
        result = checked(library.sb_result_open(text, options, byref(error)), error)
        status = library.sb_result_fill(result, c_uint64(0), c_size_t(out.size), out.ctypes)
        library.sb_result_close(result)
        if status:
            raise RuntimeError(f"sb_result_fill returned {status}")

    return fill, math.prod(shape.dims[: shape.rank])


def struct_way(library: ctypes.CDLL, request: dict[str, Any], threads: int) -> Way:
    """Every release has these functions."""
    library.sb_plan_create.restype = c_void_p
    library.sb_plan_count.restype = c_uint64
    attrs = [Attr(name.encode(), value) for name, value in request["attrs"].items()]
    names = ("op", "dtype", "engine", "slice")
    struct = Request(
        shape=ctypes.pointer(Shape(len(request["shape"]), tuple(request["shape"]))),
        seed=request["seed"],
        attrs=(Attr * len(attrs))(*attrs),
        attr_count=len(attrs),
        **{name: request[name].encode() for name in names if name in request},
    )
    error = Error()
    sample = checked(library.sb_plan_create(byref(struct), byref(error)), error)
    count = library.sb_plan_count(sample)
    library.sb_plan_free(sample)
    out = np.zeros(count, numpy_dtype(request.get("dtype", "float32"))).ctypes

    def fill() -> None:
        plan = checked(library.sb_plan_create(byref(struct), byref(error)), error)
        status = library.sb_fill(plan, c_uint64(0), c_size_t(count), out, threads)
        library.sb_plan_free(plan)
        if status:
            raise RuntimeError(f"sb_fill returned {status}")

    return fill, count


def seedbed_way(
    request: dict[str, Any],
    threads: int = 1,
    isa: str = "auto",
    library: str = OUR_LIBRARY,
    as_struct: bool = False,
) -> Way:
    """Each call checks the request anew and, for a sequential engine, seeds it."""
    loaded, error = ctypes.CDLL(library), Error()
    if library == OUR_LIBRARY:
        loaded.bench_choose_isa.restype = ctypes.c_bool
        checked(loaded.bench_choose_isa(isa.encode(), byref(error)), error)
    return (struct_way if as_struct else text_way)(loaded, request, threads)
