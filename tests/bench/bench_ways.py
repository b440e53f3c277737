"""The ordinary ways in which each peer makes a tensor. The worker picks the fastest.

Each function runs in its own venv, and fills a warm buffer wherever its library allows that.
"""

import ctypes
import math
import random
import re
import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

Ways = dict[str, Callable[[], object]]

CHANCE = 0.3
INTEGERS = 1000
LOG_MEAN, LOG_STD = 1.0, 2.0
SEED = 42
ATTRS: dict[str, dict[str, float]] = {"bernoulli": {"p": CHANCE}, "randint": {"high": INTEGERS}}
CHOICES = [-2, -1, -0.5, 0, 0.5, 1, 2]
MEAN_GAP = 64
TOP, EXPERTS = 8, 256


def numpy_ways(op: str, dtype: str, count: int) -> Ways:
    import numpy as np

    if dtype == "bfloat16":
        return {}
    rng = np.random.default_rng(SEED)
    out = np.zeros(count, dtype)
    drawn = np.zeros(count, "float32") if dtype == "float16" else out
    flags = np.zeros(count, bool)
    uniform = partial(rng.random, dtype=drawn.dtype, out=drawn)
    normal = partial(rng.standard_normal, dtype=drawn.dtype, out=drawn)

    def truncated_normal() -> None:
        outside = np.flatnonzero(np.abs(normal()) > 2)
        while outside.size:
            out[outside] = rng.standard_normal(outside.size, out.dtype)
            outside = outside[np.abs(out[outside]) > 2]

    def log_normal() -> None:
        np.exp(np.add(np.multiply(normal(), LOG_STD, out), LOG_MEAN, out), out)

    ways: dict[str, Ways] = {
        "uniform": {"random": uniform},
        "normal": {"standard_normal": normal if drawn is out else lambda: np.copyto(out, normal())},
        "truncated_normal": {"standard_normal, redrawn": truncated_normal},
        "log_normal": {
            "lognormal": lambda: rng.lognormal(LOG_MEAN, LOG_STD, count),
            "exp of standard_normal": log_normal,
        },
        "bernoulli": {"random < p": lambda: np.less(uniform(), CHANCE, flags)},
        "randint": {"integers": lambda: rng.integers(0, INTEGERS, count, out.dtype)},
        "permutation": {"permutation": lambda: rng.permutation(count)},
        "bits": {"random_raw": lambda: rng.bit_generator.random_raw(out.nbytes // 8)},
    }
    return ways[op]


def numpy_lines(lines: str, shape: list[int]) -> Ways:
    """What a test writes in place of seedbed's ops and patches."""
    import numpy as np

    rng = np.random.default_rng(SEED)
    rows, count = shape[0], math.prod(shape)
    out = np.zeros(shape, np.float32)
    values = np.array(CHOICES, np.float32)

    def finite_floats() -> object:
        codes = rng.integers(0, 2 * 0x7F800000, count, np.uint32)
        return (codes >> 1 | codes << 31).view(np.float32)

    def keys() -> Any:
        return rng.random((rows, EXPERTS), np.float32)

    ways: dict[str, Ways] = {
        "floats": {"integers, viewed": finite_floats},
        "choice": {
            "choice": lambda: rng.choice(values, count),
            "take of integers": lambda: values.take(
                rng.integers(0, values.size, count), out=out, mode="clip"
            ),
        },
        "iota": {"arange": lambda: np.arange(count, dtype=np.int32)},
        "memset": {"fill of as many bytes": partial(out.view(np.uint8).fill, 1)},
        "cycle": {"arange // each % period": lambda: np.arange(count, dtype=np.int32) // 3 % 100},
        "offsets": {
            "sort of integers": lambda: np.sort(
                rng.integers(0, MEAN_GAP * count, count, np.int32)
            ).astype(int),
        },
        "exponential": {
            "standard_exponential": partial(rng.standard_exponential, dtype=out.dtype, out=out)
        },
        "routing": {
            "argsort": lambda: keys().argsort()[:, :TOP],
            "argpartition": lambda: keys().argpartition(TOP)[:, :TOP],
        },
        "causal": {
            "triu of full": lambda: np.triu(np.full(shape, -np.inf, np.float32), 1),
            "where of tri": lambda: np.where(np.tri(rows, dtype=bool), np.float32(0), -np.inf),
        },
    }
    return ways[lines]


def python_ways(op: str, dtype: str, count: int) -> Ways:
    state = random.Random(SEED)
    draw = state.random if op == "uniform" else state.gauss
    return {draw.__name__: lambda: [draw() for _ in range(count)]}


def wheel_ways(shape: list[int], engine: str = "philox") -> Ways:
    """As a user calls it, so each call makes a new tensor."""
    import seedbed.torch
    import seedbed_native  # noqa: F401 - without it the package would look for a server

    return {"tensor": partial(seedbed.torch.tensor, "normal", shape, seed=SEED, engine=engine)}


def model_ways(model: str, count: int, engine: str | None = None) -> Ways:
    """Builds a model `count` times. Entering the block is part of the time."""
    import diffusers
    import seedbed.torch
    import seedbed_native  # noqa: F401 - without it the package would look for a server
    import timm
    import torch
    import transformers

    make: Callable[[], object] = {
        "GPT-2": lambda: transformers.GPT2Model(transformers.GPT2Config()),
        "ResNet-50": lambda: timm.create_model("resnet50"),
        "UNet": lambda: diffusers.UNet2DModel(32, block_out_channels=(128, 256, 256, 256)),
        "Small layers": lambda: [torch.nn.Linear(128, 128) for _ in range(200)],
    }[model]
    card = "A100" if engine == "torch-cuda" else None

    def build() -> object:
        with seedbed.torch.use(engine, device=card) if engine else nullcontext():
            torch.manual_seed(SEED)
            return [make() for _ in range(count)]

    return {model: build}


def randn_ways(shape: list[int]) -> Ways:
    import torch

    return {"randn": partial(torch.randn, shape)}


def numpy_legacy_ways(op: str, dtype: str, count: int) -> Ways:
    import numpy as np

    state = np.random.RandomState(SEED)
    draw = state.random_sample if op == "uniform" else state.standard_normal
    return {draw.__name__: lambda: draw(count)}


def torch_ways(op: str, dtype: str, count: int) -> Ways:
    import torch

    torch.set_num_threads(1)
    out = torch.zeros(count, dtype=getattr(torch, dtype))
    flags = torch.zeros(count, dtype=torch.bool)
    inside = math.erf(math.sqrt(2))
    ways: dict[str, Ways] = {
        "uniform": {"uniform_": out.uniform_},
        "normal": {"normal_": out.normal_},
        "truncated_normal": {
            "trunc_normal_": lambda: torch.nn.init.trunc_normal_(out),
            "erfinv_": lambda: out.uniform_(-inside, inside).erfinv_().mul_(math.sqrt(2)),
        },
        "bernoulli": {
            "bernoulli_": lambda: out.bernoulli_(CHANCE),
            "bernoulli_, bool": lambda: flags.bernoulli_(CHANCE),
            "uniform_ < p": lambda: out.uniform_().lt_(CHANCE),
        },
        "randint": {"random_": lambda: out.random_(0, INTEGERS)},
    }
    return ways[op]


def jax_ways(op: str, dtype: str, count: int, *, partitionable: bool) -> Ways:
    import jax

    jax.config.update("jax_threefry_partitionable", partitionable)
    jax.config.update("jax_enable_x64", dtype == "float64")
    special: dict[str, dict[str, Any]] = {
        "truncated_normal": {"lower": -2, "upper": 2, "dtype": dtype},
        "bernoulli": {"p": CHANCE},
        "randint": {"minval": 0, "maxval": INTEGERS, "dtype": dtype},
    }
    arguments = special.get(op, {"dtype": dtype})
    draw = partial(getattr(jax.random, op), shape=(count,), **arguments)
    key = jax.random.key(SEED)
    jitted = jax.jit(draw)
    in_place = jax.jit(lambda key, _: draw(key), donate_argnums=1, keep_unused=True)
    held = [jitted(key)]
    return {
        "jit": lambda: jitted(key).block_until_ready(),
        "jit, donated": lambda: held.append(in_place(key, held.pop()).block_until_ready()),
    }


def tensorflow_ways(op: str, dtype: str, count: int, *, stateless: bool) -> Ways:
    import tensorflow as tf

    tf.config.threading.set_intra_op_parallelism_threads(1)
    prefix, seed = ("stateless_", [SEED, 1]) if stateless else ("", SEED)
    name = prefix + ("uniform" if op in ("bernoulli", "randint") else op)
    bounds = {"maxval": INTEGERS} if op == "randint" else {}
    draw = partial(getattr(tf.random, name), [count], seed=seed, dtype=dtype, **bounds)

    def eager() -> Any:
        return draw() < CHANCE if op == "bernoulli" else draw()

    if stateless:
        # As an argument, the seed keeps the graph from being folded into a constant.
        traced = tf.function(
            lambda key: draw(seed=key) < CHANCE if op == "bernoulli" else draw(seed=key),
            autograph=False,
        )
        return {name: eager, f"{name}, tf.function": partial(traced, tf.constant(seed))}
    return {name: eager, f"{name}, tf.function": tf.function(eager, autograph=False)}


def tensorflow_generator_ways(op: str, dtype: str, count: int) -> Ways:
    import tensorflow as tf

    tf.config.threading.set_intra_op_parallelism_threads(1)
    draw = partial(getattr(tf.random.Generator.from_seed(SEED), op), [count], dtype=dtype)
    return {op: draw, f"{op}, tf.function": tf.function(lambda: draw(), autograph=False)}


def mindspore_ways(op: str, dtype: str, count: int) -> Ways:
    import numpy as np
    from mindspore import _c_expression

    name = f"_random_{op}"
    return {name: partial(getattr(_c_expression, name), SEED, np.zeros(count, dtype), 0.0, 1.0)}


def paddle_ways(op: str, dtype: str, count: int) -> Ways:
    import paddle

    paddle.seed(SEED)
    out = paddle.zeros([count], dtype)
    fresh = paddle.rand if op == "uniform" else paddle.randn
    return {
        f"{op}_": partial(getattr(out, f"{op}_"), 0.0, 1.0),
        fresh.__name__: lambda: fresh([count], dtype),
    }


def onnxruntime_ways(op: str, dtype: str, count: int) -> Ways:
    import numpy as np
    import onnxruntime
    from onnx import TensorProto, helper

    name = f"Random{op.title()}"
    node = helper.make_node(name, [], ["y"], shape=[count], seed=float(SEED))
    result = helper.make_tensor_value_info("y", TensorProto.FLOAT, [count])
    model = helper.make_model(
        helper.make_graph([node], name, [], [result]),
        ir_version=8,
        opset_imports=[helper.make_opsetid("", 15)],
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
    binding = session.io_binding()
    out = onnxruntime.OrtValue.ortvalue_from_numpy(np.zeros(count, dtype))
    binding.bind_ortvalue_output("y", out)
    return {name: lambda: (session.run_with_iobinding(binding), out)}


# Every pseudo-random generator of mkl_vsl_defines.h, and each distribution's methods in order.
MKL_GENERATORS = {
    "MCG31": 1,
    "R250": 2,
    "MRG32K3A": 3,
    "MCG59": 4,
    "WH": 5,
    "MT19937": 8,
    "MT2203": 9,
    "SFMT19937": 13,
    "ARS5": 15,
    "PHILOX4X32X10": 16,
}
MKL_FUNCTIONS: dict[str, tuple[str, list[str], list[Any]]] = {
    "uniform": ("vsRngUniform", ["STD"], [ctypes.c_float(0), ctypes.c_float(1)]),
    "normal": (
        "vsRngGaussian",
        ["BOXMULLER", "BOXMULLER2", "ICDF"],
        [ctypes.c_float(0), ctypes.c_float(1)],
    ),
    "log_normal": (
        "vsRngLognormal",
        ["BOXMULLER2", "ICDF"],
        [ctypes.c_float(value) for value in (LOG_MEAN, LOG_STD, 0, 1)],
    ),
    "bernoulli": ("viRngBernoulli", ["ICDF"], [ctypes.c_double(CHANCE)]),
    "randint": ("viRngUniform", ["STD"], [0, INTEGERS]),
}


def mkl_ways(op: str, dtype: str, count: int, generators: str = "") -> Ways:
    """With the generators whose names begin so."""
    mkl = ctypes.CDLL(str(next(Path(sys.prefix, "lib").glob("libmkl_rt.so*"))))
    name, methods, parameters = MKL_FUNCTIONS[op]
    out = (ctypes.c_uint64 * count)()
    if dtype == "float64":
        name = name.replace("vs", "vd")
        parameters = [ctypes.c_double(parameter.value) for parameter in parameters]

    def fill(method: int, stream: ctypes.c_void_p) -> None:
        if status := getattr(mkl, name)(method, stream, count, out, *parameters):
            raise RuntimeError(f"{name} returned {status}")

    ways: Ways = {}
    for generator, number in MKL_GENERATORS.items():
        stream = ctypes.c_void_p()
        # This fails for a generator that the CPU cannot run.
        if (
            generator.startswith(generators)
            and mkl.vslNewStream(ctypes.byref(stream), number << 20, SEED) == 0
        ):
            for method, method_name in enumerate(methods):
                ways[f"{generator} {method_name}"] = partial(fill, method, stream)
    # MKL picks its kernels by the CPU's vendor too, so the table names the ones that it loaded.
    kernels = re.findall(r"libmkl_vml_(\w+)", Path("/proc/self/maps").read_text())[0]
    return {f"{way}, {kernels}": call for way, call in ways.items()}


PEERS: dict[str, Callable[..., Ways]] = {
    "numpy": numpy_ways,
    "numpy-legacy": numpy_legacy_ways,
    "torch": torch_ways,
    "numpy-lines": numpy_lines,
    "python": python_ways,
    "wheel": wheel_ways,
    "randn": randn_ways,
    "model": model_ways,
    "jax": partial(jax_ways, partitionable=True),
    "jax-0.4": partial(jax_ways, partitionable=False),
    "tensorflow-generator": tensorflow_generator_ways,
    "tensorflow": partial(tensorflow_ways, stateless=False),
    "tensorflow-stateless": partial(tensorflow_ways, stateless=True),
    "mindspore": mindspore_ways,
    "paddle": paddle_ways,
    "onnxruntime": onnxruntime_ways,
    "mkl": mkl_ways,
    "mkl-philox": partial(mkl_ways, generators="PHILOX"),
}
