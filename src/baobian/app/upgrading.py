"""Read a project's reviews anew once a release has brought another encoder, since its vectors mean other things."""

from msgspec.structs import replace

from baobian.analyzer import Analyzer
from baobian.app.edits import Edit, Learn
from baobian.app.project import Conflict, Project, Stored
from baobian.app.theme_edits import AddTheme, MoveComplaint
from baobian.progress import Progress
from baobian.reporting.annotate.renewal import renew
from baobian.reporting.annotate.verdicts import read_reviews
from baobian.themes.theme import embedded


def up_to_date(project: Project, analyzer: Analyzer, progress: Progress) -> Stored | None:
    """The project's rows as this analyzer's encoder reads them. If another one stored them, they are replaced."""
    stored, reader = project.load(), analyzer.reader
    if stored is None or stored.rows.encoder == reader.checksum:
        return stored
    rows = read_reviews(stored.rows.export, analyzer, None, progress)
    moved = {logged.edit.opinion for logged in project.log() if isinstance(logged.edit, MoveComplaint)}
    rows, ids = renew(stored.rows, rows, moved, reader.embed)

    def renewed(edit: Edit) -> Edit | None:
        if isinstance(edit, MoveComplaint):
            if edit.opinion not in ids:
                raise Conflict("A complaint was moved meanwhile.\nTry again.")
            return replace(edit, opinion=ids[edit.opinion])
        if isinstance(edit, AddTheme):
            return replace(edit, vectors=tuple(embedded(edit.examples, reader.embed).values()))
        # A project that has learnt keeps its encoder. If that copy was lost, the probe has nothing to read.
        return None if isinstance(edit, Learn) else edit

    stored = Stored(stored.version + 1, rows, stored.searchable)
    project.rewrite(stored, renewed)
    return stored
