"""ONNX Runtime's CPU provider: the first run of a model that holds one random node."""

import ctypes
import random
from typing import Any

import float32_attrs as pick
import numpy as np
import onnxruntime
from cast_cases import FRACTION_BITS, WIDE, edge_draw, patched
from onnx import AttributeProto, GraphProto, helper
from oracles import Request

ENGINES = ("onnxruntime",)
OPSET = 21


def random_request(engine: str, rng: random.Random) -> Request:
    if rng.random() < 0.1:
        draw = edge_draw(rng, WIDE, [*FRACTION_BITS, "float64", "bool"])
        return {"engine": engine, **draw, "seed": pick.seed(rng, 63)}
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


def session_of(graph: GraphProto) -> onnxruntime.InferenceSession:
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=10)
    return onnxruntime.InferenceSession(
        model.SerializeToString(), providers=["CPUExecutionProvider"]
    )


def cast(drawn: Any, target: str) -> bytes:
    """The result is read from memory, since NumPy lacks most of these types."""
    source, to = (helper.np_dtype_to_tensor_dtype(np.dtype(d)) for d in (drawn.dtype, target))
    x, y = (helper.make_tensor_value_info(n, code, None) for n, code in (("x", source), ("y", to)))
    graph = helper.make_graph([helper.make_node("Cast", ["x"], ["y"], to=to)], "g", [x], [y])
    inputs = {"x": onnxruntime.OrtValue.ortvalue_from_numpy(drawn)}
    [result] = session_of(graph).run_with_ort_values(["y"], inputs)
    return ctypes.string_at(result.data_ptr(), result.tensor_size_in_bytes())


def after_step(drawn: Any, name: str, number: float) -> Any:
    code = helper.np_dtype_to_tensor_dtype(drawn.dtype)
    x, n, y = (helper.make_tensor_value_info(value, code, None) for value in "xny")
    graph = helper.make_graph([helper.make_node(name.title(), ["x", "n"], ["y"])], "g", [x, n], [y])
    return session_of(graph).run(None, {"x": drawn, "n": np.array(number, drawn.dtype)})[0]


def run(request: Request) -> tuple[bytes, str]:
    op = "RandomUniform" if request["op"] == "uniform" else "RandomNormal"
    given = {**request.get("attrs", {}), "seed": request["seed"]}
    attrs = {"scale" if name == "std" else name: float(value) for name, value in given.items()}
    shape, dtype = request["shape"], request["dtype"]
    code = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    node = helper.make_node(op, [], ["y"], dtype=code, **attrs)
    node.attribute.append(helper.make_attribute("shape", shape, attr_type=AttributeProto.INTS))
    graph = helper.make_graph([node], "g", [], [helper.make_tensor_value_info("y", code, None)])
    drawn = session_of(graph).run(None, {})[0]
    arguments = ", ".join(f"{name}={value}" for name, value in attrs.items())
    call = f"{op}({arguments}) {dtype} {shape}, opset {OPSET}, CPU, first run"
    for step in request.get("then", []):
        [(name, number)] = step.items()
        drawn, call = after_step(drawn, name, number), f"{call}; {name.title()} {number}"
    if "cast" in request:
        return cast(patched(drawn, request), request["cast"]), f"{call}; Cast"
    return drawn.tobytes(), call


def source(request: Request) -> str:
    return pick.described(f"onnxruntime {onnxruntime.__version__}", request["op"] != "uniform")
