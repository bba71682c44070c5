"""How much of scoring is spent inside ONNX Runtime, and how near that comes to this CPU's matrix rate.

    python -m benchmarks.kernels DATA [--split test]

It reads zh/shopping on one thread, and needs the [train] extra.
"""

import re
import time
import timeit
from functools import partial
from statistics import median
from unittest.mock import patch

import numpy as np
import onnx

from baobian import Analyzer
from baobian.formatting import markdown_table
from baobian.model.folder import BUNDLED
from baobian.model.hardware import Session, open_session
from benchmarks.inputs import common_options, machine, read_split

EVERY = {"fast": 1, "accurate": 10}  # a slow network reads an even sample
SIDE = 1024
PRODUCT = f"""
<ir_version: 8, opset_import: ["": 18]>
product (uint8[{SIDE}, {SIDE}] x) => (int32[{SIDE}, {SIDE}] y) {{ y = MatMulInteger(x, weights) }}
"""


def matrix_rate() -> float:
    """Operations a second in one large int8 product."""
    model = onnx.parser.parse_model(PRODUCT)
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((SIDE, SIDE), np.int8), "weights"))
    multiply = partial(open_session(model.SerializeToString()).run, None, {"x": np.ones((SIDE, SIDE), np.uint8)})
    return 2 * SIDE**3 / median(timeit.repeat(multiply, number=1, repeat=100))


def operations_a_token(network: str) -> int:
    """A product and a sum for each entry of the matrices that every token passes through."""
    stored = onnx.load(BUNDLED / f"{network}.onnx").graph.initializer
    layers = [each for each in stored if re.search(r"\.(layer|convolutions)\..*\.int8$", each.name)]
    return 2 * sum(int(np.prod(each.dims)) for each in layers)


def watch(network: str, texts: list[str]) -> tuple[float, float, int]:
    """The seconds in all, those inside ONNX Runtime, and the tokens that it was given."""
    analyzer, run, calls = Analyzer.load(network, threads=1), Session.run, []
    analyzer.predict_many(texts[:50])

    def timed(session: Session, outputs: list[str], inputs: dict[str, np.ndarray]) -> object:
        started = time.perf_counter()
        result = run(session, outputs, inputs)
        calls.append((time.perf_counter() - started, inputs["mask"].sum()))
        return result

    with patch.object(Session, "run", timed):
        whole = timeit.timeit(partial(analyzer.predict_many, texts), number=1)
    return whole, *map(sum, zip(*calls, strict=True))


def main() -> None:
    arguments = common_options(__doc__, model=False).parse_args()
    texts = list(dict.fromkeys(row["text"] for row in read_split(arguments.data / "zh/shopping", arguments.split)))
    rows = []
    for network, step in EVERY.items():
        whole, inside, tokens = watch(network, texts[::step])
        rate, peak = operations_a_token(network) * tokens / inside, matrix_rate()
        rows.append(
            [f"`{network}`", f"{inside / whole:.0%}", f"{rate / 1e9:.0f}", f"{rate / peak:.0%} of {peak / 1e9:.0f}"]
        )
    header = ["Network", "Time in ONNX Runtime", "Billion operations a second there", "Against one large product"]
    print(f"{machine()}\n\n{markdown_table(header, rows)}")


if __name__ == "__main__":
    main()
