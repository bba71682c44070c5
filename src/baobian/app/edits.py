"""The user's corrections. Stored rows hold what the model said, and the log of edits is replayed over them.

A new kind of edit is a class here or in `theme_edits`, a member of `Correction`, and its description in `changes.html`.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Annotated, Any, Self, TypeAlias

from msgspec import Meta, Struct

from baobian.app.theme_edits import (
    AddTheme,
    HideTheme,
    MergeTheme,
    MoveComplaint,
    RenameTheme,
    ThemeEdit,
    with_theme_edits,
)
from baobian.model.cascade import Figures
from baobian.model.probe import Probe
from baobian.reporting.annotated import Annotated as Rows
from baobian.reporting.teaching import taught
from baobian.training.quick import AFTER, BEFORE


class SetVerdict(Struct, frozen=True, tag="verdict"):
    """The user's own label for the review of that id. It may be the model's, which it then confirms.

    Attributes:
        asked: The queue chose the review. Those that the user picks are mostly mistakes, and so no fair sample.
    """

    review: Annotated[int, Meta(ge=0, lt=2**31)]
    label: str
    asked: bool = False

    @property
    def subject(self) -> str:
        """What it changes. Two tabs conflict only over one subject."""
        return f"review {self.review}"

    def fits(self, rows: Rows) -> bool:
        """Whether what it changes is still there, once a file has been taken out."""
        return self.review < len(rows)

    @classmethod
    def apply(cls, rows: Rows, edits: Sequence[Self]) -> Rows:
        """Takes a run of edits of its own kind, since each call copies a column."""
        return rows.corrected({edit.review: edit.label for edit in edits})


class Learn(Struct, frozen=True, tag="learn"):
    """A probe that was fitted to the user's verdicts. It judges the other reviews, those of later files too."""

    probe: Probe
    priors: tuple[float, ...]
    scores: Figures

    @property
    def subject(self) -> str:
        return "model"

    @property
    def gain(self) -> dict[str, object]:
        """The figures that a page shows."""
        before, after = (f"{self.scores[name]['accuracy']:.0%}" for name in (BEFORE, AFTER))
        return {"n": int(self.scores[AFTER]["rows"]), "before": before, "after": after}

    def fits(self, rows: Rows) -> bool:
        return True

    @classmethod
    def apply(cls, rows: Rows, edits: Sequence[Self]) -> Rows:
        return taught(rows, edits[-1].probe, edits[-1].priors)


Correction: TypeAlias = SetVerdict | MoveComplaint | RenameTheme | HideTheme | MergeTheme  # what a page may send
Edit: TypeAlias = Correction | AddTheme | Learn


class LoggedEdit(Struct, frozen=True):
    """An edit's entry in the log. `id` gives the order. One that is undone stays, so that it can be redone."""

    id: int
    edit: Edit
    time: str
    undone: bool


def replay(rows: Rows, edits: Iterable[Edit]) -> Rows:
    """Themes come first and complaints last, since neither depends on a verdict, and a run of one kind is cheap."""
    edits = list(edits)
    if to_themes := tuple(edit for edit in edits if isinstance(edit, ThemeEdit)):
        rows = with_theme_edits(rows, to_themes)
    last = next((edit for edit in reversed(edits) if isinstance(edit, Learn)), None)  # it replaces the ones before
    kind: Any
    for kind, run in groupby((edit for edit in edits if edit is last or isinstance(edit, SetVerdict)), type):
        rows = kind.apply(rows, list(run))
    moves = [edit for edit in edits if isinstance(edit, MoveComplaint)]
    return MoveComplaint.apply(rows, moves) if moves else rows


def check(rows: Rows, edit: Edit) -> None:
    """Raise if an edit would not hold for these rows. Logged, it would do nothing, or spoil every replay."""
    if isinstance(edit, ThemeEdit):
        edit.edited(rows.topics, rows)
    elif isinstance(edit, MoveComplaint):
        rows.moved({edit.opinion: edit.theme})
    else:
        replay(rows, [edit])
