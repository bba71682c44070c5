"""Tell a review that was fetched twice from two people who wrote the same words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from baobian.tables.cells import Cell, as_text, normalize_name
from baobian.tables.names import name_key
from baobian.tables.table import Table

# From the surest down. A review's or an order's number tells authors apart as well as a name does.
_AUTHORS = (
    re.compile("(?:user|author|reviewer|customer|buyer|用户|用戶|会员|买家)id|uid"),
    re.compile(
        "(?:reviews?)?(?:user|author|reviewer|customer|buyer|profile|screen)(?:name|nick|nickname)?|nickname|name"
        "|(?:用户|用戶|会员|會員|买家|買家|作者)(?:名|名称|名稱|昵称|暱稱)?|昵称|暱稱|评论(?:人|者|用户)|评价人"
    ),
    re.compile("(?:review|comment|order|response)id|id|(?:评论|评价)id|订单号|訂單號|订单编号"),
)
_NOBODY = re.compile("|匿名|匿名用户|匿名用戶|匿名买家|anonymous|agoogleuser|amazoncustomer|guest")


def author_column(table: Table) -> int | None:
    keys = [name_key(name) for name in table.columns]
    places = (place for name in _AUTHORS for place, key in enumerate(keys) if name.fullmatch(key))
    return next((place for place in places if table.sample[place]), None)


@dataclass(slots=True)
class Repeats:
    """Remembers who wrote what and when, across files."""

    seen: set[tuple[str, str, str]]
    count: int = 0

    def is_repeat(self, text: str, cells: Sequence[Cell], time: int | None, author: int | None) -> bool:
        if time is None or author is None:
            return False
        when, who = as_text(cells[time]).strip(), as_text(cells[author]).strip()
        # Many nameless buyers write 好评 on one day, but not in one second.
        if not when or (_NOBODY.fullmatch(normalize_name(who)) and not _has_clock(when)):
            return False
        key = (text.strip(), when, who)
        repeated = key in self.seen
        self.seen.add(key)
        self.count += repeated
        return repeated


def _has_clock(when: str) -> bool:
    return ":" in when and "00:00:00" not in when
