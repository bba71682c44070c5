import argparse
import logging
from pathlib import Path

from baobian.model.folder import BUNDLED
from baobian.training.devices import choose_device
from bundling.assemble import assemble
from bundling.distil import distil
from bundling.mix import ENCODER, STEPS, TEACHER
from bundling.prepare import prepare
from bundling.teacher import train_teacher


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m bundling", description="Rebuild the bundled models.")
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--work", type=Path, default=Path("runs/bundling"), help="where finished stages are kept")
    parser.add_argument("--output", type=Path, default=BUNDLED, help="the model folder to write")
    parser.add_argument("--encoder", default=ENCODER, help="what `accurate` starts from")
    parser.add_argument("--teacher", default=TEACHER, help="what the teacher starts from")
    parser.add_argument("--steps", type=int, default=STEPS, help="of distillation")
    parser.add_argument("--device", help="default: a GPU if there is one")
    options = parser.parse_args(arguments)
    work, device = options.work, choose_device(options.device)

    if not (work / "train.npz").exists():
        prepare(options.data, work, {"small.pt": options.encoder, "large.pt": options.teacher})
    if not (work / "accurate.pt").exists():
        if not (work / "teacher.pt").exists():
            train_teacher(work, device)
        distil(work, device, options.steps)
    assemble(options.data, work, options.output)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("bundling").setLevel(logging.INFO)
    main()
