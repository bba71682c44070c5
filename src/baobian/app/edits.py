"""The user's corrections. Stored rows hold what the model said, and the log of edits is replayed over them.

A new kind of edit is a class here, a member of `Edit`, and its description in `changes.html`.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Annotated, Self, TypeAlias

from msgspec import Meta, Struct

from baobian.reporting.annotated import Annotated as Rows


class SetVerdict(Struct, frozen=True, tag="verdict"):
    """The user's own label for the review of that id. It may be the model's, which it then confirms."""

    review: Annotated[int, Meta(ge=0, lt=2**31)]
    label: str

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


Edit: TypeAlias = SetVerdict


class LoggedEdit(Struct, frozen=True):
    """An edit's entry in the log. `id` gives the order. One that is undone stays, so that it can be redone."""

    id: int
    edit: Edit
    time: str
    undone: bool


def replay(rows: Rows, edits: Iterable[Edit]) -> Rows:
    for kind, run in groupby(edits, lambda edit: type(edit)):
        rows = kind.apply(rows, list(run))
    return rows
