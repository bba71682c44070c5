"""Other people's words inside a review or a post. The patterns see text whose width and script are already folded."""

import re

from baobian.text.aligned import AlignedText

_DATE = r"\d{4}[年/.-]\d{1,2}[月/.-]\d{1,2}日?"
_REPLY = r"(?:宾馆|酒店|商家|店家|卖家|掌柜)(?:反馈|回复)"
# Without a date, brackets or a line of its own, "商家回复:…" is the customer telling the story.
_REPLY_START = rf"{_REPLY} *{_DATE} *:|[\[【]{_REPLY}[\]】]|\n{_REPLY} *:"
_FOLLOW_UP = rf"补充点评 *{_DATE}|[\[【\n]追加?评[论价]? *[\]】:]"  # the customer again
_SELLER_REPLY = re.compile(rf"(?:{_REPLY_START}).*?(?={_FOLLOW_UP}|\Z)", re.DOTALL)

_NAME = r"[\w·-]"
# One who reposts without a word says what the first quoted post says. That is a fifth of some Weibo exports.
_BARE_REPOST = re.compile(rf"^\s*(?:(?:转发微博 *)?// ?@{_NAME}{{1,30}} ?: *)+")
_QUOTED_POST = re.compile(r"// ?@.*")

_HOST = r"(?=[a-z0-9-]{1,63}\.[a-z])"
_LINK = re.compile(rf"(?:https?:(?://|{_HOST})|(?<![a-z])www\.{_HOST})[!#-&*-;=?-Z_a-z~]+", re.IGNORECASE)

# Chinese has no spaces, so a name must visibly end; "@客服东西太差了" is a complaint.
_MENTION = rf"@{_NAME}{{2,15}}(?=@)|@[A-Za-z_][A-Za-z0-9_]{{0,29}}|@{_NAME}{{2,15}}(?=\s)|(?<!^)@{_NAME}{{2,6}}$"
_NAMES = re.compile(
    rf"""
      (?:回复\ ?|(?<![A-Za-z0-9]))@(?!\d\d?:\d\d){_NAME}{{1,30}}\ ?:     # the one addressed, and not "@3:15"
    | (?<![A-Za-z0-9])(?:{_MENTION})+                                   # not an e-mail address
    """,
    re.VERBOSE,
)

_ANY_SIGN = re.compile("反馈|回复|@|http|www")  # each pattern above needs one of these, and most texts hold none


def mask_others(aligned: AlignedText) -> None:
    """Blank out sellers' replies, quoted posts, links and @names."""
    if _ANY_SIGN.search(aligned.text.lower()):
        # Quoted posts go before links, which would swallow their "//@".
        for pattern in (_SELLER_REPLY, _BARE_REPOST, _QUOTED_POST, _LINK, _NAMES):
            aligned.replace(pattern, " ")
