import argparse
import logging
from pathlib import Path

from baobian.model.folder import BUNDLED
from bundling.accurate import build_accurate, improve_accurate
from bundling.assemble import assemble
from bundling.fast import build_fast, improve_fast, try_students

parser = argparse.ArgumentParser(prog="python -m bundling", description="Rebuild the bundled models.")
parser.add_argument("data", type=Path, help="the folder of corpora")
parser.add_argument("--work", type=Path, default=Path("runs/bundling"), help="where stages and checkpoints are kept")
parser.add_argument("--try-students", action="store_true", help="compare the candidates for `fast`, and stop")
arguments = parser.parse_args()
data, first, second = arguments.data, arguments.work / "first", arguments.work / "second"

logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
for package in ("baobian", "bundling"):
    logging.getLogger(package).setLevel(logging.INFO)

if arguments.try_students:
    try_students(data, arguments.work)
    raise SystemExit
if not (first / "accurate").exists():
    build_accurate(data, first / "accurate")
if not (first / "fast").exists():
    build_fast(data, first)
if not (second / "accurate").exists():
    improve_accurate(data, first, second / "accurate")
if not (second / "fast").exists():
    improve_fast(data, first, second)
assemble(data, second, BUNDLED)
