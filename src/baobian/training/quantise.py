"""Store a graph's matrices in int8, one scale a row, under names that further training can read back.

ONNX Runtime's own quantiser renames and transposes weights, and gives a whole embedding table one scale.
An integer operator that is added here needs a rule in `model/dequantise.py`, for CUDA.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

Ranges = Mapping[str, tuple[float, float]]  # by a linear layer's weight, the least and the most that it is fed

_CONTRIB = "com.microsoft"
_CODES, _SCALES = ".int8", ".scales"
_SMALLEST = 4096  # smaller matrices, such as the head, save too little to be worth their error
_FULL_RANGE = 127
SAFE_RANGE = 63  # without VNNI, x86 adds pairs of 8-bit products in 16 bits, and a wider range overflows


def quantise(model: onnx.ModelProto, *, integer_products: bool, ranges: Ranges | None = None) -> None:
    """Change `model` in place. Its arithmetic stays in floats, unless `integer_products` is set.

    Dynamic quantisation picks one scale a batch, so such a graph must be given one text at a time. With `ranges`,
    scales are static, and only the linear layers whose weights it names multiply in integers.
    """
    graph = model.graph
    readers: dict[str, list[NodeProto]] = defaultdict(list)
    for node in graph.node:
        for name in node.input:
            readers[name].append(node)

    first: list[NodeProto] = []
    replacements: dict[str, list[NodeProto]] = {}  # by the replaced node's output
    for tensor in [
        tensor for tensor in graph.initializer if len(tensor.dims) > 1 and np.prod(tensor.dims) >= _SMALLEST
    ]:
        name, users = tensor.name, readers[tensor.name]
        products = [product for user in users for product in readers[user.output[0]]]
        limit = _FULL_RANGE
        if all(user.op_type == "Gather" for user in users):
            replacements |= {user.output[0]: list(_look_up(name, user)) for user in users}
        elif integer_products and _are_linear_layers(users, products) and (ranges is None or name in ranges):
            limit = SAFE_RANGE
            replacements |= {user.output[0]: [] for user in users}
            for product in products:
                nodes = _multiply(name, product) if ranges is None else _multiply_static(name, product, *ranges[name])
                replacements[product.output[0]] = list(nodes)
        else:  # ONNX Runtime works this out once, as it loads the graph
            first += _scale(name + _CODES, name + _SCALES, name)
        codes, scales = encode_rows(numpy_helper.to_array(tensor), limit)
        graph.initializer.remove(tensor)
        graph.initializer.append(numpy_helper.from_array(codes, name + _CODES))
        graph.initializer.append(numpy_helper.from_array(scales, name + _SCALES))

    rewritten = first + [new for node in graph.node for new in replacements.get(node.output[0], [node])]
    del graph.node[:]
    graph.node.extend({node.output[0]: node for node in rewritten}.values())  # layers with one input quantise it once
    if ranges:
        model.opset_import.append(helper.make_opsetid(_CONTRIB, 1))


def read_weights(model: onnx.ModelProto) -> dict[str, NDArray[Any]]:
    """A graph's initialisers as floats, under their first names."""
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    names = [name.removesuffix(_CODES) for name in stored if not name.endswith(_SCALES)]
    return {name: stored[name] if name in stored else stored[name + _CODES] * stored[name + _SCALES] for name in names}


def encode_rows(weight: NDArray[np.float32], limit: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    largest = np.abs(weight).max(axis=tuple(range(1, weight.ndim)), keepdims=True)
    scales = np.where(largest > 0, largest / limit, 1).astype(np.float32)
    return (weight / scales).round().astype(np.int8), scales


def _are_linear_layers(users: list[NodeProto], products: list[NodeProto]) -> bool:
    transposed = {user.output[0] for user in users if user.op_type == "Transpose"}
    return len(transposed) == len(users) and all(
        product.op_type == "MatMul" and product.input[1] in transposed for product in products
    )


def _scale(codes: str, scales: str, output: str) -> Iterator[NodeProto]:
    yield helper.make_node("Cast", [codes], [f"{output}/floats"], to=TensorProto.FLOAT)
    yield helper.make_node("Mul", [f"{output}/floats", scales], [output])


def _look_up(table: str, gather: NodeProto) -> Iterator[NodeProto]:
    """Only the rows that a text needs become floats."""
    ids, output = gather.input[1], gather.output[0]
    yield helper.make_node("Gather", [table + _CODES, ids], [f"{output}/codes"])
    yield helper.make_node("Gather", [table + _SCALES, ids], [f"{output}/scales"])
    yield from _scale(f"{output}/codes", f"{output}/scales", output)


def _multiply(weight: str, product: NodeProto) -> Iterator[NodeProto]:
    """The pattern that ONNX Runtime fuses into one kernel."""
    output = product.output[0]
    x, x_scale, x_zero, codes, scales, both, sums = (
        f"{output}/{part}" for part in ("x", "x_scale", "x_zero", "codes", "scales", "both_scales", "sums")
    )
    yield helper.make_node("DynamicQuantizeLinear", [product.input[0]], [x, x_scale, x_zero])
    yield helper.make_node("Transpose", [weight + _CODES], [codes])
    yield helper.make_node("Squeeze", [weight + _SCALES], [scales])
    yield helper.make_node("MatMulInteger", [x, codes, x_zero], [sums])
    yield helper.make_node("Mul", [x_scale, scales], [both])
    yield from _scale(sums, both, output)


def _multiply_static(weight: str, product: NodeProto, low: float, high: float) -> Iterator[NodeProto]:
    output = product.output[0]
    x, x_scale, x_zero = (f"{product.input[0]}/{part}" for part in ("x", "x_scale", "x_zero"))
    codes, scales = f"{output}/codes", f"{output}/scales"
    step = (max(high, 0) - min(low, 0)) / 255
    for name, value in ((x_scale, np.float32(step)), (x_zero, np.uint8(round(-min(low, 0) / step)))):
        yield helper.make_node("Constant", [], [name], value=numpy_helper.from_array(np.array(value)))
    yield helper.make_node("QuantizeLinear", [product.input[0], x_scale, x_zero], [x])
    yield helper.make_node("Transpose", [weight + _CODES], [codes])
    yield helper.make_node("Squeeze", [weight + _SCALES], [scales])
    yield helper.make_node("MatMulIntegerToFloat", [x, codes, x_scale, scales, x_zero], [output], domain=_CONTRIB)
