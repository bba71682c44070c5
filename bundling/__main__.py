import argparse
import logging
from pathlib import Path

from baobian.model.folder import BUNDLED
from baobian.training.devices import choose_device
from bundling.assemble import assemble
from bundling.distil import distil, train_teacher
from bundling.mix import ENCODER, STEPS, TEACHER
from bundling.prepare import prepare
from bundling.rounds import train_rounds


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m bundling", description="Rebuild the bundled models.")
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--work", type=Path, default=Path("runs/bundling"), help="where finished stages are kept")
    parser.add_argument("--output", type=Path, default=BUNDLED, help="the model folder to write")
    parser.add_argument("--encoder", default=ENCODER, help="the published encoder behind `accurate`")
    parser.add_argument("--start", type=Path, default=BUNDLED, help="the model folder that training goes on from")
    parser.add_argument("--teacher", nargs="?", const=TEACHER, help="distil both networks from this encoder instead")
    parser.add_argument("--steps", type=int, default=STEPS, help="of distillation")
    parser.add_argument("--device", help="for distillation; default: a GPU if there is one")
    options = parser.parse_args(arguments)
    work, device = options.work, choose_device(options.device)

    if not (work / "train.npz").exists():
        teacher = {"large.pt": options.teacher} if options.teacher else {}
        prepare(options.data, work, {"small.pt": options.encoder} | teacher)
    if options.teacher and not (work / "teacher.pt").exists():
        train_teacher(work, device)
    if not (work / "accurate.pt").exists():
        distil(work, device, options.steps) if options.teacher else train_rounds(work, options.start)
    assemble(options.data, work, options.output, start=options.start, teacher=options.teacher)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("bundling").setLevel(logging.INFO)
    main()
