"""ONNX Runtime's CPU provider: the first run of a model that holds one random node."""

import random

import float32_attrs as pick
import numpy as np
import onnxruntime
from onnx import AttributeProto, helper
from oracles import Request

ENGINES = ("onnxruntime",)
OPSET = 21


def random_request(engine: str, rng: random.Random) -> Request:
    # Reversed bounds, or a scale that is not positive, abort the process.
    low, high = sorted(pick.bounds(rng).values())
    scale = max(abs(pick.real(rng)), 1e-44)
    attrs = {
        "uniform": {"low": low, "high": high},
        "normal": {"mean": pick.real(rng), "std": scale},
        "random_normal": {"mean": pick.real(rng), "scale": scale},
        "standard_normal": {},
    }
    op = rng.choice(list(attrs))
    return {
        "engine": engine,
        "op": op,
        "shape": pick.shape(rng),
        "dtype": rng.choice(["float32", "float64"]),
        "seed": pick.seed(rng, 63) * rng.choice([1, 1, 1, -1]),
        "attrs": attrs[op],
    }


def run(request: Request) -> tuple[bytes, str]:
    op = "RandomUniform" if request["op"] == "uniform" else "RandomNormal"
    given = {**request.get("attrs", {}), "seed": request["seed"]}
    attrs = {"scale" if name == "std" else name: float(value) for name, value in given.items()}
    shape, dtype = request["shape"], request["dtype"]
    code = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    node = helper.make_node(op, [], ["y"], dtype=code, **attrs)
    node.attribute.append(helper.make_attribute("shape", shape, attr_type=AttributeProto.INTS))
    graph = helper.make_graph([node], "g", [], [helper.make_tensor_value_info("y", code, None)])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=10)
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), providers=["CPUExecutionProvider"]
    )
    arguments = ", ".join(f"{name}={value}" for name, value in attrs.items())
    call = f"{op}({arguments}) {dtype} {shape}, opset {OPSET}, CPU, first run"
    return session.run(None, {})[0].tobytes(), call


def source(request: Request) -> str:
    return pick.described(f"onnxruntime {onnxruntime.__version__}", request["op"] != "uniform")
