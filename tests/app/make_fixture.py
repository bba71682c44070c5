"""Write a tiny project in the current format, under formats/. Never write a released format's again.

python -m tests.app.make_fixture
"""

import shutil
import tempfile
from pathlib import Path

from baobian.app.edits import Learn
from baobian.app.project import FORMAT
from baobian.app.workspace import Workspace
from baobian.model.probe import Probe
from baobian.training.quick import AFTER, BEFORE
from tests.app.using import CountingAnalyzer, Session, table

HEADER = "text,product,date,stars"
JANUARY = [
    ["The price is bad", "kettle", "2026-01-05", 1],
    ["It is bad, they said", "lamp", "2026-01-06", 3],
    ["质量很好", "kettle", "2026-01-07", 5],
]


def main():
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        workspace.analyzer = lambda name: CountingAnalyzer()
        session = Session(workspace)
        project = session.add(table(HEADER, JANUARY), "january.csv")
        session.client.put(f"{project}/name", json={"name": "A small shop"})
        session.correct(project, 1, "neutral")
        mistake = session.correct(project, 0, "positive").json()["id"]
        session.client.put(f"{project}/edits/{mistake}", json={"undone": True})
        session.add_theme(project, "Lids", "the lid is bad").raise_for_status()
        session.edit(project, "move", opinion=0, theme="lids").raise_for_status()
        session.edit(project, "rename", theme="price", name="Cost").raise_for_status()
        merged = session.edit(project, "merge", theme="quality", into="price").raise_for_status().json()["id"]
        session.edit(project, "hide", merged, theme="quality", hidden=True).raise_for_status()
        stored, figures = session.stored(project), {"rows": 20, "accuracy": 0.5}
        probe = Probe.identity(stored.load().rows.vectors.shape[1], 3)
        stored.append(Learn(probe, (0.4, 0.2, 0.4), {BEFORE: figures, AFTER: figures | {"accuracy": 0.75}}), after=0)
        session.add(table(HEADER, [["快遞很慢", "lamp", "2026-02-01", 2]]), "february.csv", project)
        session.add(table("text", ["good"]), "rival.csv", project, rival=True)
        session.upload(table(HEADER, [["So good", "lamp", "2026-03-01", 5]]), "waiting.csv", project)

        target = Path(__file__).with_name("formats") / str(FORMAT)
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(session.stored(project).folder, target)


if __name__ == "__main__":
    main()
