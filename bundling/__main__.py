import argparse
import logging
import subprocess
from pathlib import Path

import torch

from baobian.model.folder import BUNDLED
from bundling.assemble import assemble, export_accurate
from bundling.distil import train_fast
from bundling.mix import ENCODER, START
from bundling.prepare import prepare
from bundling.rounds import train_rounds


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m bundling", description="Rebuild the bundled models.")
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--work", type=Path, default=Path("runs/bundling"), help="where finished stages are kept")
    parser.add_argument("--output", type=Path, default=BUNDLED, help="the model folder to write")
    parser.add_argument("--encoder", default=ENCODER, help="the published encoder behind `accurate`")
    origin = parser.add_mutually_exclusive_group()
    origin.add_argument("--start", type=Path, help=f"the model folder to go on from; default: that of commit {START}")
    origin.add_argument("--afresh", action="store_true", help="start from the published encoder, with a new vocabulary")
    options = parser.parse_args(arguments)
    work = options.work
    start = None if options.afresh else options.start or _committed(work / "start")

    torch.set_num_threads(1)  # the training loop forks, and a thread pool would not survive that
    if not (work / "train.npz").exists():
        prepare(options.data, work, options.encoder, start)
    if not (work / "accurate.pt").exists():
        train_rounds(work, start)
    accurate = export_accurate(work)
    if not (work / "fast.pt").exists():
        train_fast(work, accurate.graph)
    assemble(options.data, work, options.output, accurate)


def _committed(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("accurate.onnx", "tokenizer.json"):
        (folder / name).write_bytes(subprocess.check_output(["git", "show", f"{START}:src/baobian/bundled/{name}"]))
    return folder


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("bundling").setLevel(logging.INFO)
    main()
