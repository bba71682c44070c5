"""Turn a graph's integer products back into float ones, which ONNX Runtime can run on CUDA.

Its CUDA provider has no kernel for DynamicQuantizeLinear or MatMulIntegerToFloat, and its MatMulInteger takes no
unsigned input. It would leave all of those to the CPU, and not say so.

The rules here cover the graphs that baobian has written, in which a weight's zero point is always zero.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import onnx
from onnx import NodeProto, TensorProto
from onnx.helper import make_node


def dequantise(stored: Path | bytes) -> bytes:
    """The same network, with its activations left unrounded. ONNX Runtime expands the weights once, as it loads it."""
    model = onnx.load(stored) if isinstance(stored, Path) else onnx.load_from_string(stored)
    nodes = [new for old in model.graph.node for new in (_RULES[old.op_type](old) if old.op_type in _RULES else [old])]
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    return bytes(model.SerializeToString())


def _skip_rounding(node: NodeProto) -> Iterator[NodeProto]:
    yield make_node("Identity", node.input[:1], node.output[:1])


def _skip_dynamic_rounding(node: NodeProto) -> Iterator[NodeProto]:
    """Later nodes multiply by the scale that this one chose, so it becomes one."""
    yield from _skip_rounding(node)
    yield make_node("Constant", [], [node.output[1]], value_float=1.0)


def _multiply(node: NodeProto) -> Iterator[NodeProto]:
    """Later nodes apply the weight's scales."""
    (x, codes, *_), floats = node.input, f"{node.output[0]}/weight"
    yield make_node("Cast", [codes], [floats], to=TensorProto.FLOAT)
    yield make_node("MatMul", [x, floats], node.output)


def _multiply_and_scale(node: NodeProto) -> Iterator[NodeProto]:
    x, codes, _, scales, _ = node.input
    floats, weight = f"{node.output[0]}/floats", f"{node.output[0]}/weight"
    yield make_node("Cast", [codes], [floats], to=TensorProto.FLOAT)
    yield make_node("Mul", [floats, scales], [weight])
    yield make_node("MatMul", [x, weight], node.output)


_RULES: dict[str, Callable[[NodeProto], Iterator[NodeProto]]] = {
    "QuantizeLinear": _skip_rounding,
    "DynamicQuantizeLinear": _skip_dynamic_rounding,
    "MatMulInteger": _multiply,
    "MatMulIntegerToFloat": _multiply_and_scale,
}
