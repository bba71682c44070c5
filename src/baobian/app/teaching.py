"""Learn from a project's corrections, and hand the result over as a model folder."""

import io
import tempfile
import zipfile
from pathlib import Path

import numpy as np

from baobian.app.edits import Learn, SetVerdict, replay
from baobian.app.project import Project
from baobian.app.workspace import Snapshot
from baobian.formatting import pluralize
from baobian.model.folder import write_folder
from baobian.reporting.columnar import Mask
from baobian.reporting.teaching import learn
from baobian.tables.labels import LabelSet
from baobian.training.probing import Fit
from baobian.training.quick import AFTER, ProbeModel


def asked(snapshot: Snapshot) -> Mask:
    """The reviews that the queue asked about, even if the answer was changed later."""
    edits = (logged.edit for logged in snapshot.edits)
    return np.isin(snapshot.rows.id, [edit.review for edit in edits if isinstance(edit, SetVerdict) and edit.asked])


def lesson(snapshot: Snapshot) -> Learn | None:
    """The one that is in force."""
    return next((logged.edit for logged in reversed(snapshot.edits) if isinstance(logged.edit, Learn)), None)


def learn_anew(snapshot: Snapshot) -> Fit | None:
    """From every correction so far, as if nothing had been learnt before."""
    verdicts = [logged.edit for logged in snapshot.edits if isinstance(logged.edit, SetVerdict)]
    return learn(replay(snapshot.stored.rows, verdicts), asked(snapshot))


def zipped_model(project: Project, learnt: Learn, name: str) -> bytes:
    """A ZIP file that holds one model folder of that name. No review is in it."""
    encoder = ProbeModel.load(project.model())
    labels = LabelSet(encoder.manifest.labels, encoder.manifest.polarities)
    answers = pluralize(int(learnt.scores[AFTER]["rows"]), "answer")
    note = f"A linear probe was fitted to {answers} in the app, on the encoder described below."
    model = encoder.with_probe(learnt.probe, labels, learnt.priors, learnt.scores, note, seed=0)
    content = io.BytesIO()
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(content, "w") as archive:
        write_folder(folder := Path(scratch, name), model.manifest, model.files)
        for path in sorted(folder.iterdir()):
            archive.write(path, path.relative_to(scratch))
    return content.getvalue()
