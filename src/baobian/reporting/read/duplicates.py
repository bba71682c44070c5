"""Tell a review that was fetched twice from two reviews with the same words."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from hashlib import blake2b

import numpy as np

from baobian.reporting.columnar import Integers
from baobian.tables.cells import normalize_name
from baobian.tables.names import name_key
from baobian.tables.table import Table

# For each role, the names of its column from the surest down.
_ROLES = {
    "author": (
        "(?:user|author|reviewer|customer|buyer|用户|用戶|会员|买家)id|uid",
        "(?:reviews?)?(?:user|author|reviewer|customer|buyer|profile|screen)(?:name|nick|nickname)?|nickname|name"
        "|(?:用户|用戶|会员|會員|买家|買家|作者)(?:名|名称|名稱|昵称|暱稱)?|昵称|暱稱|评论(?:人|者|用户)|评价人",
    ),
    "reference": (
        "(?:review|comment|response)id|(?:评论|評論|评价|評價)(?:id|编号)",
        "(?:order|booking|ticket|transaction)(?:id|no|number|ref)?|(?:订单|訂單|工单)(?:号|號|编号|編號|id)?",
    ),
    "product": (
        "(?:product|item|goods|sku|app)id|sku|asin|(?:商品|产品|產品)(?:id|编号|編號)",
        "(?:product|item|goods|app|hotel)(?:name|title)?|(?:商品|产品|產品|宝贝)(?:名|名称|名稱|标题|標題)?",
    ),
    "serial": ("id",),
}
_NOBODY = re.compile("|匿名|匿名用户|匿名用戶|匿名买家|anonymous|agoogleuser|amazoncustomer|guest")
# A time on the hour is usually a bare date, moved to some time zone. Unix times and Excel's fractions are clocks too.
_CLOCK = re.compile(r"(?<![\d:+-])\d\d?:(?!00(?!:(?!00)\d\d))\d\d|^\d{10,19}(?:\.\d+)?$|^\d{5}[.,]\d*[1-9]")
_MIN_DISTINCTIVE_BYTES = 60  # twenty Chinese characters, or about eleven English words


def identifying_columns(table: Table) -> dict[str, int]:
    """The columns, by role, that tell one review from another."""
    keys = {index: name_key(name) for index, name in enumerate(table.columns) if table.sample[index]}
    found = {
        role: [index for name in names for index, key in keys.items() if re.fullmatch(name, key)]
        for role, names in _ROLES.items()
    }
    return {role: indices[0] for role, indices in found.items() if indices}


def fingerprints(texts: Sequence[str], identity: Mapping[str, Sequence[str]]) -> Integers:
    """A hash of what identifies each review, or 0 where two people could well have written the same row.

    `identity` holds the cells of the `identifying_columns`, and those of the "time".
    """
    texts = [text.strip() for text in texts]
    times, authors, references, products, serials = (
        [cell.strip() for cell in identity[role]] if role in identity else [""] * len(texts)
        for role in ("time", *_ROLES)
    )
    occasions = Counter(text for text, _ in set(zip(texts, times, strict=True)))
    hashes = np.zeros(len(texts), np.int64)
    rows = zip(texts, times, authors, references, products, serials, strict=True)
    for index, (text, time, author, reference, product, serial) in enumerate(rows):
        # Many nameless buyers write 好评 on one day, but not in one minute. A text seen on several days is a template.
        exact = _CLOCK.search(time) is not None
        named = bool(author) and not _NOBODY.fullmatch(normalize_name(author))
        distinctive = len(text.encode()) >= _MIN_DISTINCTIVE_BYTES and occasions[text] == 1
        if reference or (time and (exact or named or serial or distinctive)):
            # An "id" may only count a scraper's rows, so it decides nothing that a clock or a name can.
            key = text, time, author, reference, product, "" if exact or named or reference else serial
            hashes[index] = int.from_bytes(blake2b(repr(key).encode(), digest_size=8).digest(), signed=True)
    return hashes
