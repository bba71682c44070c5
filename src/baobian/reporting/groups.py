"""Groups side by side: which draw more blame than the rest, and for what."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from baobian.reporting.counts import Counts
from baobian.reporting.entry import Entry, Labels
from baobian.reporting.statistics import real_differences

MOST_GROUPS = 20


@dataclass(slots=True)
class Group:
    """A value of the `--by` column, or with `merged`, that many of the smallest summed under no name.

    Attributes:
        standing: "worse" or "better" where its negative share differs from the others' by more than chance.
        stands_out_for: The complaints that are commoner here than elsewhere, by more than chance.
    """

    name: str | None
    counts: Counts
    entries: list[Entry] = field(repr=False)
    merged: int = 0
    standing: str | None = None
    stands_out_for: list[str] = field(default_factory=list)


def compare_groups(entries: Sequence[Entry], labels: Labels, whole: Counts) -> list[Group]:
    """The most negative first; then those too small to rank, by size; then the rest."""
    members = sorted(_members(entries), key=len, reverse=True)
    kept = len(members) if len(members) <= MOST_GROUPS + 1 else MOST_GROUPS
    groups = [Group(_name(each), Counts.of(each, labels, whole.complaints), each) for each in members[:kept]]
    groups.sort(key=lambda group: 1 if group.counts.small else -(group.counts.negative.share or 0))
    _mark_differences(groups, whole)
    if rest := [entry for each in members[kept:] for entry in each]:
        groups.append(Group(None, Counts.of(rest, labels, whole.complaints), rest, merged=len(members) - kept))
    return groups


def _members(entries: Sequence[Entry]) -> list[list[Entry]]:
    """`Kettle`, `kettle ` and `Ｋettle.` are one product."""
    members = defaultdict(list)
    for entry in entries:
        members[" ".join(unicodedata.normalize("NFKC", entry.group).casefold().rstrip(" .。").split())].append(entry)
    return list(members.values())


def _name(entries: Sequence[Entry]) -> str:
    return Counter(entry.group.strip() for entry in entries).most_common(1)[0][0]


def _mark_differences(groups: Sequence[Group], whole: Counts) -> None:
    negative = {at: (g.counts.negative, whole.negative.without(g.counts.negative)) for at, g in enumerate(groups)}
    for at in real_differences(negative):
        here, elsewhere = negative[at]
        groups[at].standing = "worse" if here.exceeds(elsewhere) else "better"
    cells = {
        (at, aspect): (share, whole.complaints[aspect].without(share))
        for at, group in enumerate(groups)
        for aspect, share in group.counts.complaints.items()
    }
    for at, aspect in real_differences(cells):
        here, elsewhere = cells[at, aspect]
        if here.exceeds(elsewhere):
            groups[at].stands_out_for.append(aspect)
