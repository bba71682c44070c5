"""What exports call their columns. Every name here is `normalize_name`."""

import re

from baobian.tables.cells import normalize_name


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


TEXT = _names(
    "text texts review reviews reviewtext reviewstext reviewbody reviewcontent comment comments commenttext"
    " commentcontent content body feedback sentence tweet tweettext fulltext ratecontent verbatim"
    " 评论 評論 评价 評價 评论内容 評論內容 评价内容 評價內容 初评 初評 初评内容 首次评价 用户评论 用户评价 买家评价"
    " 文本 内容 內容 正文 微博正文 微博内容 短评 点评 点评内容 评语 留言 反馈 反馈内容 句子"
)
TEXT_OR_VERDICT = _names("review feedback 评价 評價")  # may hold 好评 and 差评, beside the review itself
# Columns that hold one part of a review, and are joined to the rest.
TITLES = _names("reviewtitle reviewstitle reviewheadline reviewsummary commenttitle 评论标题 評論標題 评价标题")
FOLLOW_UPS = _names("followup followupreview appendcomment 追评 追評 追评内容 追評內容 追加评论 追加评价")
TEXT_PARTS = TITLES | FOLLOW_UPS | _names("positivereview negativereview pros cons 优点 缺点 優點 缺點")
# These may be about the product instead, and are joined only if their cells are the reviewers' own.
MAYBE_TITLES = _names("title headline heading subject summary 标题 標題 主题 主題 帖子标题")
MAYBE_PARTS = MAYBE_TITLES | _names("details selftext 详细内容 詳細內容 详细评价 详细描述 详情 詳情")
# From the surest down: a scored file has `sentiment` beside the `label` that it should be judged by.
LABELS = (
    _names("label labels gold goldlabel truelabel 标签 標籤 标注 情感标签"),
    _names("sentiment sentimentlabel polarity 情感 情感倾向 情感傾向 情感极性 极性 倾向 评价类型 好差评"),
    _names("target class y emotion 情绪 情緒"),
)
STARS = _names(
    "star stars rating ratings starrating reviewrating reviewsrating reviewerscore score overall"
    " 评分 評分 得分 打分 星级 星級 星数 评价星级 评论星级 分数"
)
_OTHERS = _names(
    "id index date time product user author name title category source url"
    " 序号 编号 订单号 日期 时间 商品 用户 昵称 姓名 标题 类别"
)
_KNOWN = TEXT.union(TEXT_PARTS, STARS, _OTHERS, *LABELS)

_HINT = re.compile("review|comment|feedback|text|opinion|评论|評論|评价|評價|点评|意见|意見|建议|建議|反馈|留言|文本")
_TEXT_HEADING = re.compile(
    "(?:customer|user|guest|client|buyer|product|app|your|other|additional|general|open|free|raw|clean(?:ed)?)*"
    "(?:reviews?|comments?|feedback|texts?|opinions?|responses?|answers?|remarks?|suggestions?|messages?|content|body)+|"
    "(?:客户|客戶|用户|用戶|顾客|顧客|买家|買家|学生|员工|商品|产品|酒店|您的|其他|原始)*"
    "(?:评论|評論|评价|評價|点评|意见|意見|建议|建議|反馈|留言|文本|感受|内容|內容|[和与及或])+"
)
_NEVER = re.compile(
    "reply|replies|回复|回覆|回復|答复|"
    "(?:seller|developer|owner|merchant|management|hotel|host|shop|store)s?(?:response|comment|feedback|answer)|"
    "responsefrom|(?:商家|卖家|賣家|店家|掌柜|酒店|宾馆|客服)(?:反馈|解释|留言|回应)|"
    "(?:product|item|goods|listing|app|book|movie)(?:title|description)|^(?:product|item|商品|产品|宝贝)$|"
    "(?:商品|产品|產品|宝贝)(?:标题|標題|描述|属性|信息)|"
    "(?:name|url|link|address|sku|型号|型號|规格|規格|名称|名稱|昵称|暱稱|用户名|地址|链接)$"
)
_ASIDE = re.compile(r"[(（\[【][^()（）\[\]【】]*[)）\]】]\s*$")


def name_key(name: str) -> str:
    """A header's spelling in the lists above, without an aside such as "(optional)"."""
    return normalize_name(_ASIDE.sub("", name[:200]))


def is_known(name: str) -> bool:
    return name_key(name) in _KNOWN


def names_text(name: str) -> bool:
    return name_key(name) in TEXT | TEXT_PARTS


def is_text_heading(name: str) -> bool:
    """Whether a cell is made only of words such as "customer feedback". "Bad review" and 不建议买 are not."""
    return _TEXT_HEADING.fullmatch(name_key(name)) is not None


def hints_at_text(name: str) -> bool:
    return _HINT.search(name_key(name)) is not None


def is_never_text(name: str) -> bool:
    """Whether a column holds words that are not the reviewer's: a seller's reply, a product's title."""
    return not name.rstrip().endswith(("?", "？")) and _NEVER.search(name_key(name)) is not None
