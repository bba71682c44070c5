import argparse
import logging
import sys
from pathlib import Path

from baobian import BaobianError
from baobian.files import atomic_write
from papers.attention import study_attention
from papers.experiments import EXPERIMENTS
from papers.running import Sources, check_sources, run_experiment

ATTENTION = "samf-attention"

parser = argparse.ArgumentParser(
    prog="python -m papers", description="Run the papers' experiments. Repeat the command to go on after a stop."
)
parser.add_argument("data", type=Path, metavar="DATA", help="the corpora, as <language>/<set>/<split>.csv.gz")
parser.add_argument("tables", nargs="+", metavar="TABLE", choices=[*EXPERIMENTS, ATTENTION], help="%(choices)s")
parser.add_argument("--rows", nargs="+", metavar="ROW", help="run these rows alone, beside TF-IDF")
parser.add_argument("--stopwords", type=Path, metavar="FILE", help="the HIT stop list, for reformer-paper")
parser.add_argument("--pipelines", type=Path, metavar="DIR", help="a folder of spaCy's pipelines, if none is installed")
parser.add_argument(
    "--output", "-o", type=Path, metavar="DIR", default=Path("runs/papers"), help="default: %(default)s"
)
arguments = parser.parse_args()
sources = Sources(arguments.data, arguments.stopwords, arguments.pipelines)

logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
logging.getLogger("baobian").setLevel(logging.INFO)
try:
    chosen = {
        name: EXPERIMENTS["samf-mr" if name == ATTENTION else name].only(arguments.rows) for name in arguments.tables
    }
    for experiment in chosen.values():
        check_sources(experiment, sources)
    for name in arguments.tables:
        folders = sources, arguments.output, arguments.output / name
        tables = study_attention(*folders) if name == ATTENTION else run_experiment(chosen[name], *folders)
        with atomic_write(arguments.output / name / "tables.md", force=True) as draft:
            draft.write_text(tables, encoding="utf-8")
        print(f"## {name}\n\n{tables}", flush=True)
except BaobianError as error:
    sys.exit(f"Error: {error}")
except KeyboardInterrupt:
    sys.exit("Stopped. Repeat the command to go on.")
