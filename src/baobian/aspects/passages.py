"""For each mention of an aspect, the clause or clauses that judge it."""

from collections.abc import Iterator, Sequence

from baobian.aspects import cues
from baobian.aspects.clauses import Clause, Link, cut_clauses
from baobian.aspects.lexicon import Mention, Role
from baobian.text.aligned import Span

_REACH = 3  # clauses, on either side
_LIST_REACH = 8  # for a list of subjects, or a form's answer


def find_passages(text: str, mentions: Sequence[Mention]) -> Iterator[tuple[Mention, Span]]:
    """Each mention that counts, and its passage of the normalised, lower-cased text."""
    clauses = cut_clauses(text, mentions)
    for place, clause in enumerate(clauses):
        if not clause.mentions:
            continue
        if clause.is_heading:
            first, last = place, _end_of_answer(clauses, place)
            if cues.NO_ANSWER.fullmatch(text, clause.end, clauses[last].end):
                continue
        else:
            first, last = _with_verdict(text, clauses, *_with_predicate(clauses, place))
        passage = _with_brackets(text, clauses[first].start, clauses[last].end)
        for mention in _counted(clause.mentions):
            yield mention, passage


def _with_brackets(text: str, start: int, end: int) -> Span:
    """A passage that holds one bracket of a pair takes the other from its edge."""
    for opening, closing in ("()", "【】"):
        unclosed = text.count(opening, start, end) - text.count(closing, start, end)
        end += unclosed > 0 and text.startswith(closing, end)
        start -= unclosed < 0 and text.endswith(opening, 0, start)
    return start, end


def _counted(mentions: Sequence[Mention]) -> Sequence[Mention]:
    return [mention for mention in mentions if mention.role is not Role.BROAD] or mentions[:1]


def _link_after(clauses: Sequence[Clause], place: int) -> Link:
    return clauses[place + 1].link if place + 1 < len(clauses) else Link.BREAK


def _end_of_answer(clauses: Sequence[Clause], heading: int) -> int:
    """An answer runs to the end of its sentence, or until it leaves the heading's subject."""
    last = heading
    while last < heading + _LIST_REACH and _link_after(clauses, last) < Link.STOP:
        following = clauses[last + 1]
        if last > heading and following.aspects and not following.aspects & clauses[heading].aspects:
            break
        last += 1
    return last


def _with_predicate(clauses: Sequence[Clause], place: int) -> tuple[int, int]:
    """A bare subject shares what is said after it (味道和服务都好) or before it ("great food and service")."""
    if not clauses[place].is_bare:
        first, last = place, place
        if not clauses[place].has_opinion:
            first -= _joins_terms(clauses, place - 1)
            last += _joins_terms(clauses, place)
        return first, last
    first = last = place
    while clauses[first].is_bare and clauses[first].link <= Link.PAUSE and first > place - _LIST_REACH:
        first -= 1
    while clauses[last].is_bare and last < place + _LIST_REACH:
        link = _link_after(clauses, last)
        if link > Link.PAUSE and (link is Link.BREAK or clauses[last + 1].mentions):  # but "Service? Awful."
            break
        last += 1
    ends_a_list = clauses[place].link is Link.AND and _link_after(clauses, place) is not Link.AND
    if not clauses[first].is_bare and (clauses[last].is_bare or ends_a_list):
        return first, place
    return place, last


def _joins_terms(clauses: Sequence[Clause], place: int) -> bool:
    """Whether this clause and the next are only halves of one, cut between two terms: 这样的设施和服务怎么行."""
    if _link_after(clauses, place) is not Link.AND:
        return False
    left, right = clauses[place : place + 2]
    if not (left.mentions and right.mentions):
        return False
    return left.mentions[-1].end == left.end and right.mentions[0].start == right.start


def _with_verdict(text: str, clauses: Sequence[Clause], first: int, last: int) -> tuple[int, int]:
    """Take in the neighbours that speak of nothing else, for as long as no opinion has been given."""
    aspects = frozenset().union(*(clause.aspects for clause in clauses[first : last + 1]))
    judged = any(clause.has_opinion for clause in clauses[first : last + 1])
    for following in clauses[last + 1 : last + 1 + _REACH]:
        if following.link is Link.BREAK or not following.aspects <= aspects:
            break
        if cues.SAME_SUBJECT.match(text, following.start):
            goes_on = following.link < Link.STOP or not judged
        elif following.link is Link.AND:
            goes_on = not (judged and following.mentions)
        else:
            goes_on = not judged and following.link < Link.STOP
        if not goes_on:
            break
        last += 1
        judged |= following.has_opinion
    for _ in range(_REACH):
        if judged or clauses[first].link > Link.PAUSE or not clauses[first - 1].aspects <= aspects:
            break
        first -= 1
        judged = clauses[first].has_opinion
    return first, last
