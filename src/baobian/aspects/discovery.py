"""Find the subjects that a file's texts keep judging and no set names.

A keyword is any frequent word. A subject is a noun that stands where verdicts are passed: 翻译很差, "the plot is thin".
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from baobian.aspects import cues
from baobian.aspects.lexicon import Lexicon, Role, Term
from baobian.aspects.sets import AspectSet
from baobian.text.scripts import HAN

_MAX_SUBJECTS = 10
_LEAST_TEXTS = 3
_LEAST_SHARE = 0.004  # of all the texts, that judge it
_LEAST_JUDGED = 0.12  # of the texts that hold it
_MAX_POINTED_AT = 0.2  # "this kettle" and 这款水壶 are the thing under review, not a side of it

_CHINESE_VERDICT = re.compile(
    rf"([{HAN}]{{2,12}}?)(?:方面|[也都还就是]|真的|实在|确实){{0,3}}"
    r"(?:很|太|非常|特别|比较|相当|十分|挺|超级|有点|不错|一般|不好|不行|不够|差|好(?![像多几久]))"
)
_ENGLISH_VERDICT = re.compile(
    r"\b(?:the|its|their) (?:[a-z]+ )??([a-z]{3,20}) (?:is|was|are|were|feels?|seems?|looks?)\b"
)
_POINTING = re.compile(r"(?:\b(?:this|these|my) |这[个款本部家台种套件次只]?|[该此本]|[买用]的)$")
_NOUN_TAGS = ("n", "nz", "vn", "ng")
_VERB_TAG = "v"  # jieba has one tag a word, and 翻译, 安装 and 印刷 are verbs to it
_NOT_SUBJECTS = """
东西 商品 产品 宝贝 物品 感觉 总体 整体 方面 时候 问题 地方 有点 个人 大家 朋友 孩子 小孩 儿子 女儿 宝宝 老公 老婆
妈妈 爸爸 家人 老人 同事 时间 结果 事情 部分 原因 情况 心情 心里 评价 评论 好评 差评 五星 缺点 优点 基本 实际 本人
确实 真心 真系 酒店 电影 片子 影片 小说 本书 书本 作品 购物 生活 人们 感情 道理 意识 人员 小哥 体验
one thing item product stuff rest other only first last second time way problem issue reason fact point result itself
people person kid son daughter wife husband guy man woman world day year truth end whole same part place store
movie film book show review difference idea thought question answer two three lot pro con downside case unit
here there that this they you which who
"""


def discover(texts: Sequence[str], known: AspectSet) -> AspectSet:
    """The commonest subjects of normalised, lower-cased texts. Each is its own key, name and term."""
    judged = Counter(subject for text in texts for subject in dict.fromkeys(_judged_subjects(text, known)))
    least = max(_LEAST_TEXTS, _LEAST_SHARE * len(texts))
    excluded = Lexicon(Term(word, Role.SIGN) for word in _NOT_SUBJECTS.split())
    candidates = [
        word
        for word, count in judged.most_common()
        if count >= least and word not in known.names and not (known.lexicon.find(word) or excluded.find(word))
    ]
    candidates = [word for word in candidates if not (word.endswith("s") and word[:-1] in candidates)]
    lexicon = Lexicon(Term(word, Role.SUBJECT, word) for word in candidates)
    held: Counter[str] = Counter()
    pointed_at: Counter[str] = Counter()
    for text in texts if candidates else ():
        mentions = lexicon.find(text)
        held.update({each.aspect for each in mentions})
        pointed_at.update(
            {each.aspect for each in mentions if _POINTING.search(text, max(0, each.start - 7), each.start)}
        )
    subjects = [
        word
        for word in candidates
        if judged[word] >= _LEAST_JUDGED * held[word] and pointed_at[word] < _MAX_POINTED_AT * held[word]
    ][:_MAX_SUBJECTS]
    terms = tuple(Term(word, Role.BROAD, word) for word in subjects)
    return AspectSet({word: {} for word in subjects}, terms, discovered=tuple(subjects))


def _judged_subjects(text: str, known: AspectSet) -> Iterator[str]:
    """A noun that follows a known term is that term's: 送餐速度, "the battery cover"."""

    def is_new(lead: str) -> bool:
        return all(mention.role is Role.SIGN for mention in known.lexicon.find(lead))

    for match in _ENGLISH_VERDICT.finditer(text):
        if is_new(match[0]) and not cues.OPINION.fullmatch(match[1]):
            yield match[1]
    for lead in filter(is_new, _CHINESE_VERDICT.findall(text)):
        import rjieba  # English text never needs its dictionary

        *before, (word, tag) = rjieba.tag(lead)
        is_noun = tag in _NOUN_TAGS or (tag == _VERB_TAG and bool(before) and before[-1][0] == "的")
        if is_noun and len(word) > 1 and not cues.OPINION.search(word):
            yield word
