"""A graph for `fast` that is written by hand, to multiply in integers and still take batches.

Integer products take their scale from the whole input. So the graph itself goes through a batch one text at a time,
which also skips the padding, and spares Python a call for each text.
"""

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import numpy_helper

from baobian.training.quantise import SAFE_RANGE, encode_rows, read_weights

_GRAPH = """
<ir_version: 8, opset_import: ["": 18, "com.microsoft": 1]>
fast (int64[batch, length, 1] tokens, bool[batch, length] mask) => (float[batch, labels] logits)
{{
    logits = Scan<num_scan_inputs = 2, body = text (int64[length, 1] padded, bool[length] real) => (float[labels] own)
    {{
        ids = Compress<axis = 0>(padded, real)
        codes = Gather("network.embed.words.weight.int8", ids)
        scales = Gather("network.embed.words.weight.scales", ids)
        floats = Cast<to = 1>(codes)
        vectors = Mul(floats, scales)
        states = com.microsoft.DynamicQuantizeLSTM<direction = "bidirectional", hidden_size = {hidden}>(
            vectors, ih, hh, bias, "", "", "", "", ih_scales, zeros, hh_scales, zeros
        )
        pooled = ReduceMax(states, time)
        joined = Reshape(pooled, flat)
        votes = MatMul("network.classify.weight", joined)
        own = Add(votes, "network.classify.bias")
    }}>(tokens, mask)
}}
"""
_ONNX_GATES = [0, 3, 1, 2]  # torch's order is input, forget, cell, output; ONNX has the output gate second


def rewrite_bilstm(compact: onnx.ModelProto) -> onnx.ModelProto:
    """From the `compact` export of a one-layer BiLSTM with max pooling. Its weights stay, for `train --from`."""
    weights = read_weights(compact)

    def both_ways(name: str) -> NDArray[np.float32]:
        """(directions, 4 * hidden, ...)"""
        ways = (weights[f"network.encode.layers.0.{way}.{name}_l0"] for way in ("rightwards", "leftwards"))
        return np.stack([np.concatenate([np.split(own, 4)[gate] for gate in _ONNX_GATES]) for own in ways])

    shape = both_ways("bias_ih").shape
    tables = {
        "bias": np.concatenate([both_ways("bias_ih"), both_ways("bias_hh")], axis=1),
        "zeros": np.zeros(shape, np.int8),
        "time": np.array([0]),
        "flat": np.array([-1]),
    }
    for name in ("ih", "hh"):
        codes, scales = encode_rows(np.concatenate(both_ways(f"weight_{name}")), SAFE_RANGE)
        tables |= {name: codes.reshape(*shape, -1).swapaxes(1, 2), f"{name}_scales": scales.reshape(shape)}

    model = onnx.parser.parse_model(_GRAPH.format(hidden=shape[1] // 4))
    model.graph.initializer.extend(compact.graph.initializer)
    model.graph.initializer.extend(numpy_helper.from_array(table, name) for name, table in tables.items())
    return model
