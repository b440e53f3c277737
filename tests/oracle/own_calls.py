"""Makes each call that /v1/engines lists as a user would: by the framework's own names, with no
dtype, and with every subset of its arguments, so that the framework's defaults decide the rest."""

import itertools
import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from oracles import Request

SHAPE = [5, 8]
WEIGHTS = [0.125, 0.5, 0.25, 0.75, 0.0625, 0.875]
REALS = {
    **dict.fromkeys(["low", "a", "min", "minval", "from", "lower"], -0.75),
    **dict.fromkeys(["high", "b", "max", "maxval", "to", "upper"], 1.5),
    **dict.fromkeys(["mean", "loc", "mu"], 0.25),
    **dict.fromkeys(["std", "sigma", "scale", "stddev", "lambd"], 1.75),
    **{"p": 0.3, "n": 40, "num_samples": 2, "replacement": True},
}
CHANCES = [(i + 1) / 2080 for i in range(64)]
POPULATIONS = {
    **{name: [i / 8 for i in range(64)] for name in ("seq", "population")},
    **{"a": 64, "p": CHANCES, "weights": CHANCES, "replace": False},
}
INTEGERS = {
    **dict.fromkeys(["low", "a", "minval", "from", "start"], 2),
    **dict.fromkeys(["high", "b", "maxval", "to", "stop"], 9),
}

# How a call gets its shape or input, and the fields that say the same. F is the function, and K
# its keyword arguments.
Form = tuple[str, Request]
SHAPED: Request = {"shape": SHAPE}
ROW: Request = {"shape": [40]}
LIKE: Request = {"like": {"shape": SHAPE, "dtype": "float64"}}
X: Request = {"x": {"dtype": "float32", "data": WEIGHTS}}


@dataclass(frozen=True)
class Framework:
    modules: tuple[str, ...]  # whose zeros and ones it compares
    setup: str  # imports and seeds
    forms: dict[str, Form]  # by the end of a call's name; the first that fits counts
    to_bytes: str = "y.numpy().tobytes()"


def tensor_forms(empty: str, integers: str) -> dict[str, Form]:
    return {
        "randint_like": (f"F({integers}, **K)", {"like": {"shape": SHAPE, "dtype": "int32"}}),
        "random_": (f"F({integers}, **K)", {**SHAPED, "dtype": "int32"}),
        "_like": (f"F({empty.format('float64')}, **K)", LIKE),
        "_": (f"F({empty.format('float32')}, **K)", SHAPED),
    }


TORCH = Framework(
    ("torch",),
    "import torch; torch.manual_seed(seed)",
    {
        **tensor_forms(
            "torch.empty(shape, dtype=torch.{})",
            "torch.empty(shape, dtype=torch.int32)",
        ),
        "bernoulli": ("F(torch.tensor(weights), **K)", X),
        "multinomial": ("F(torch.tensor(weights), **K)", X),
        "randperm": ("F(**K)", ROW),
        "": ("F(size=shape, **K)", SHAPED),
    },
)
NUMPY = Framework(
    ("np", "numpy"),
    "import numpy, numpy as np; np.random.seed(seed)\n"
    "own = [np.random.default_rng(seed)] * ('Generator' in name)\n"
    "own += [np.random.RandomState(seed)] * ('RandomState' in name)",
    {
        "zeros": ("F(shape)", SHAPED),
        "ones": ("F(shape)", SHAPED),
        "_like": ("F(np.empty(shape, 'float32'))", {"like": {"shape": SHAPE, "dtype": "float32"}}),
        "rand": ("F(*own, *shape)", SHAPED),
        "randn": ("F(*own, *shape)", SHAPED),
        "permutation": ("F(*own, 40)", ROW),
        "shuffle": ("np.arange(40); F(*own, y)", ROW),
        "": ("F(*own, size=shape, **K)", SHAPED),
    },
    "y.tobytes()",
)
PYTHON = Framework(
    (),
    "import random; random.seed(seed); own = [random.Random(seed)] * ('Random' in name)",
    {
        "shuffle": ("list(range(40)); F(*own, y)", ROW),
        "choices": ("F(*own, k=40, **K)", ROW),
        "sample": ("F(*own, k=40, **K)", ROW),
        "": ("[F(*own, **K) for _ in range(40)]", ROW),
    },
    "struct.pack('40q' if isinstance(y[0], int) else '40d', *y)",
)
JAX = Framework(
    ("jnp", "jax.numpy"),
    "import jax, jax.numpy as jnp, numpy as np\n"
    "jax.config.update('jax_enable_x64', False); key = jax.random.key(seed)",
    {
        "zeros": ("F(shape)", SHAPED),
        "ones": ("F(shape)", SHAPED),
        "_like": ("F(jnp.empty(shape, 'int32'))", {"like": {"shape": SHAPE, "dtype": "int32"}}),
        "permutation": ("F(key, 40)", ROW),
        "choice": (
            "F(key, shape=shape, "
            "**{k: np.array(v) if k == 'p' else v for k, v in dict(**K).items()})",
            SHAPED,
        ),
        "categorical": ("F(key, jnp.array(weights), shape=shape)", X | SHAPED),
        "": ("F(key, shape=shape, **K)", SHAPED),
    },
    "np.asarray(y).tobytes()",
)
TENSORFLOW = Framework(
    ("tf", "tensorflow"),
    "import tensorflow, tensorflow as tf; tf.random.set_seed(seed)",
    {"_like": ("F(tf.ones(shape, 'float64'))", LIKE), "": ("F(shape, **K)", SHAPED)},
)
PADDLE = Framework(
    ("paddle",),
    "import paddle; paddle.set_default_dtype('float32'); paddle.seed(seed)",
    {
        "bernoulli": ("F(paddle.empty(shape), **K) if K else None", SHAPED),
        **tensor_forms("paddle.empty(shape, '{}')", "paddle.zeros(shape, 'int32')"),
        "": ("F(shape=shape, **K)", SHAPED),
    },
)
ONNX_NODE = """
import numpy as np, onnx.helper as h, onnxruntime
def node(kind, inputs, **attrs):
    made = h.make_node(kind, list(inputs), ['y'], seed=float(seed), **attrs)
    given = [h.make_tensor_value_info(x, 11, shape) for x in inputs]
    graph = h.make_graph([made], 'g', given, [h.make_empty_tensor_value_info('y')])
    model = h.make_model(graph, opset_imports=[h.make_opsetid('', 21)], ir_version=10)
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)[0]
"""
OWN_ENGINES = ("philox", "ars")
FRAMEWORKS = {
    "torch": TORCH,
    "torch-2.6": TORCH,
    "numpy": NUMPY,
    "numpy-legacy": NUMPY,
    "python": PYTHON,
    "jax": JAX,
    "jax-0.4": JAX,
    "tensorflow": TENSORFLOW,
    "tensorflow-stateless": replace(
        TENSORFLOW, modules=(), forms={"": ("F(shape, [seed, 7], **K)", {**SHAPED, "seed2": 7})}
    ),
    "tensorflow-generator": replace(
        TENSORFLOW,
        modules=(),
        forms={"": ("F(tf.random.Generator.from_seed(seed), shape, **K)", SHAPED)},
    ),
    "paddle": PADDLE,
    "mindspore": Framework(
        (),
        "import mindspore, mindspore as ms",
        {"": ("F(seed)(tuple(shape))", SHAPED)},
        "y.asnumpy().tobytes()",
    ),
    "onnxruntime": Framework(
        (),
        ONNX_NODE,
        {
            "Like": ("node(name[5:], {'x': np.zeros(shape)}, **K)", LIKE),
            "": ("node(name[5:], {}, shape=shape, **K)", SHAPED),
        },
        "y.tobytes()",
    ),
}


@dataclass(frozen=True)
class Call:
    engine: str
    name: str
    op: str
    arguments: list[str]


@dataclass(frozen=True)
class Case:
    request: Request
    code: str
    expected: bytes
    is_complete: bool


def calls_for(engine: str, framework: Framework, listed: list[dict[str, Any]]) -> list[Call]:
    """The engine's calls, and those of its framework that seedbed's own engines have."""
    return [
        Call(row["name"], f"{module}.{call['function']}", call["op"], call["arguments"])
        for row in listed
        for call in row["calls"]
        for module in call["modules"]
        if row["name"] == engine or (row["name"] in OWN_ENGINES and module in framework.modules)
    ]


def keyword_sets(call: Call) -> Iterator[dict[str, Any]]:
    """Also names that are not listed, since the framework may take one in another sense."""
    values: dict[str, Any] = INTEGERS if call.op == "randint" else REALS
    if call.op in ("choice", "choices", "sample"):
        values = POPULATIONS
    for count in range(len(call.arguments) + 1):
        for names in itertools.combinations(call.arguments, count):
            yield {name: values[name] for name in names}
    yield from ({name: values[name]} for name in values if name not in call.arguments)


def cases(call: Call, framework: Framework, seed: int) -> Iterator[Case]:
    """Each with the module and without. What the framework itself rejects is left out."""
    form, fields = next(form for end, form in framework.forms.items() if call.name.endswith(end))
    for keywords in keyword_sets(call):
        if keywords and "**K" not in form:
            continue
        code = form.replace("F(", f"{call.name}(").replace("K", repr(keywords))
        names = {"seed": seed, "shape": SHAPE, "weights": WEIGHTS, "name": call.name}
        scope: dict[str, Any] = {**names, "struct": struct}
        exec(framework.setup, scope)
        try:
            exec(f"y = {code}", scope)
            expected = eval(framework.to_bytes, scope)
        except Exception:  # Each framework has its own errors
            continue
        spellings = [call.name]
        if call.engine not in OWN_ENGINES:
            spellings.append(call.name.rpartition(".")[2])
        for op in spellings:
            request = {"engine": call.engine, "op": op, "seed": seed, **fields, "attrs": keywords}
            yield Case(request, code, expected, list(keywords) == call.arguments)
