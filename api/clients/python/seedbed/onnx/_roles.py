"""What a stored tensor is, by the nodes that take it. Exporters' names say nothing."""

import math

import onnx

from ._graph import Fill, Graph, Use, attribute, constant, dtype_name, is_float

# Fewer numbers than this, where they add or multiply, are constants such as an epsilon.
LEAST_VECTOR = 16
CODE_SPREAD = math.sqrt((255**2 - 1) / 12)  # of the 255 codes around the zero point

NORMS = ("LayerNormalization", "InstanceNormalization", "GroupNormalization", "RMSNormalization")
# By op and input.
VALUES = {
    **{(op, 1): 1 for op in (*NORMS, "BatchNormalization", "SimplifiedLayerNormalization")},
    **{(op, 2): 0 for op in (*NORMS, "BatchNormalization", "Conv", "ConvTranspose", "Gemm")},
    **{(op, 3): 0 for op in ("BatchNormalization", "LSTM", "GRU", "RNN")},
    ("BatchNormalization", 4): 1,
    ("QLinearConv", 8): 0,
    ("PRelu", 1): 0.25,
}
IDENTITIES = {"Add": 0, "Sub": 0, "Mul": 1, "Div": 1}
# The inputs that hold the codes, their scale and their zero point.
QUANTISED = {
    "DequantizeLinear": (0, 1, 2),
    "QLinearMatMul": (3, 4, 5),
    "QLinearConv": (3, 4, 5),
    "MatMulInteger": (1, None, 3),
    "ConvInteger": (1, None, 3),
}


def normal(std: float) -> Fill:
    return {"op": "normal", "attrs": {"std": float(f"{std:.2g}")}}


def fan_in(dims: list[int], use: Use) -> float | None:
    """How many products are summed, if the use is as a layer's weight."""
    node, slot, way = use
    for step in way:
        if step.op_type == "Transpose":
            dims = [dims[axis] for axis in attribute(step, "perm", range(len(dims))[::-1])]
        elif step.op_type not in ("Identity", "Cast", "QuantizeLinear", "DequantizeLinear"):
            return None
    match node.op_type, slot:
        case ("MatMul" | "MatMulInteger", 1) | ("QLinearMatMul", 3):
            return dims[-2:][0]
        case ("MatMul", 0) | ("LSTM" | "GRU" | "RNN", 1 | 2):
            return dims[-1]
        case "Gemm", 0 | 1:
            is_transposed = attribute(node, ("transA", "transB")[slot], 0)
            return dims[slot if is_transposed else 1 - slot]
        case ("Conv" | "ConvInteger", 1) | ("QLinearConv", 3):
            return math.prod(dims[1:])
        case "ConvTranspose", 1:
            spread: int = attribute(node, "group", 1) * math.prod(attribute(node, "strides", []))
            return max(1, dims[0] * math.prod(dims[2:]) / spread)
    return None


def weight_std(dims: list[int], uses: list[Use]) -> float | None:
    """A layer keeps the size of its input. So does an embedding that also makes the logits."""
    for use in uses:
        if inputs := fan_in(dims, use):
            return 1 / math.sqrt(inputs)
    is_matrix = sum(size > 1 for size in dims) > 1 and math.prod(dims) >= LEAST_VECTOR
    is_embedding = any(use.node.op_type == "Gather" and use.slot == 0 for use in uses)
    return 1 / math.sqrt(dims[-1]) if is_matrix and is_embedding else None


def holds_a_mask(tensor: onnx.TensorProto) -> bool:
    is_here = tensor.data_location != onnx.TensorProto.EXTERNAL
    return is_here and bool((onnx.numpy_helper.to_array(tensor) <= -1e4).any())


def plain_fill(tensor: onnx.TensorProto, uses: list[Use]) -> Fill | None:
    dims = list(tensor.dims)
    if std := weight_std(dims, uses):
        return normal(std)
    for node, slot, _ in uses:
        if (node.op_type, slot) in VALUES:
            return constant(VALUES[node.op_type, slot])
    ops = [use.node.op_type for use in uses if use.node.op_type in IDENTITIES]
    if not ops or math.prod(dims) < LEAST_VECTOR or holds_a_mask(tensor):
        return None
    is_position_table = ops[0] == "Add" and sum(size > 1 for size in dims) > 1
    return normal(1 / math.sqrt(dims[-1])) if is_position_table else constant(IDENTITIES[ops[0]])


def scale_after(graph: Graph, product: onnx.NodeProto) -> str | None:
    """An integer product is cast, and multiplied by the input's scale times the weight's."""
    for node, slot, way in graph.uses(product.output[0], ["Add"]):
        both = graph.makers.get(node.input[1 - slot]) if node.op_type == "Mul" and way else None
        if both and both.op_type == "Mul":
            return graph.origin(both.input[1]) or graph.origin(both.input[0])
    return None


def quantised_fills(graph: Graph, name: str, uses: list[Use]) -> dict[str, Fill]:
    """For 8-bit codes, their scale and their zero point; or nothing, if one is not found."""
    tensor = graph.tensors[name]
    std = weight_std(list(tensor.dims), uses)
    fills: dict[str, Fill] = {}
    for node, slot, _ in uses:
        codes, scale_slot, zero_slot = QUANTISED.get(node.op_type, (None, None, 0))
        if slot != codes or not std:
            continue
        scale = graph.origin(node.input[scale_slot]) if scale_slot else scale_after(graph, node)
        zero = graph.origin(node.input[zero_slot]) if len(node.input) > zero_slot else None
        middle = 128 if tensor.data_type == onnx.TensorProto.UINT8 else 0
        if not scale or (middle and not zero):
            return {}
        fills[name] = {"op": "randint", "attrs": {"low": middle - 127, "high": middle + 128}}
        fills[scale] = constant(float(f"{std / CODE_SPREAD:.2g}"))
        if zero:
            fills[zero] = constant(middle)
    return fills


def fills_by_role(graph: Graph) -> dict[str, Fill]:
    plain: dict[str, Fill] = {}
    quantised: dict[str, Fill] = {}
    for name, tensor in graph.tensors.items():
        uses = [
            use
            for use in graph.uses(name, ["QuantizeLinear", "DequantizeLinear"])
            if not any(name in step.input[1:] for step in use.way[:1] if step.op_type != "Concat")
        ]
        dtype = dtype_name(tensor.data_type)
        is_dequantised = any(use.node.op_type.startswith(("Dequantize", "QLinear")) for use in uses)
        if dtype in ("int8", "uint8"):
            quantised |= quantised_fills(graph, name, uses)
        elif is_float(tensor.data_type) or (dtype == "int32" and is_dequantised):
            fill = plain_fill(tensor, uses)
            if fill and (dtype != "int32" or fill == constant(0)):
                plain[name] = fill
    return plain | quantised
