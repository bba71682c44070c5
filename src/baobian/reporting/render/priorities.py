"""The words for a complaint to fix first, which the page and the workbook share."""

from baobian.reporting.aggregate import Summary
from baobian.reporting.aggregate.priorities import Priority
from baobian.reporting.render.wording import Wording


def told_trend(priority: Priority, summary: Summary, say: Wording) -> str:
    if (change := priority.trend) is None or summary.trend is None:
        return ""
    since, earlier = say.since(change.since, summary.trend.unit), say.stretch(*change.earlier, summary.trend.unit)
    return say(f"fix.{change.kind}", before=change.before, after=change.after, since=since, earlier=earlier)


def told_group(priority: Priority, say: Wording) -> str:
    if (worst := priority.worst_group) is None:
        return ""
    return say("fix.worst" if worst.real else "fix.highest", group=say.group(worst.name), share=worst.reviews)
