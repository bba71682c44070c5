"""The small words that show how a review is built. They say where a verdict is; only the model says what it is."""

import re

from baobian.text.scripts import HAN


def _any_of(chinese: str, english: str) -> str:
    """One pattern from two lists of patterns. In the English ones, _ is a space and * is any ending."""
    words = "|".join(english.split()).replace("_", "[ ]").replace("*", "[a-z]*")
    return rf"{'|'.join(chinese.split())}|(?<![a-z])(?=[a-z])(?:{words})(?![a-z])"


TURN = _any_of(
    r"""(?<!不)但是?(?![愿凡]) 可是 (?<![说看信])不过(?![去来关分如瘾敏]) 然而 (?<!不)只是 可惜 唯独 美中不足的?是?
    (?<=[,\s了错好的以行快])就是""",
    "(?<!nothing_)(?<!anything_)but however whereas except (?<=,_)yet (?<=,_)while unfortunately",
)
CONCESSION = _any_of("虽然 虽说 尽管", "although even_though though despite in_spite_of")
AND = _any_of("、 & 而且 并且 以及 还有(?!点) (?<![暖柔温缓饱随平])和(?![蔼气善谐])", "and plus as_well_as")

# With its terms and these taken out, a clause that only names its subject has nothing left.
FILLER = re.compile(
    _any_of(
        r"""至于 关于 对于 说到 再说 说说 说一下 首先 其次 然后 另外 最后 总体 整体 方面 的话 来说 来讲 而言
        这个 那个 这家 这里 他们?家 酒店 包括 不[管论]是? 无论是? 还是 尤其是? 特别是
        [上的嘛呢吧啊呀么也与及] [\W\d_]""",
        """the an? its their my our your this these that both also as for to about regarding even especially of
        overall""",
    )
)

OPINION = re.compile(
    _any_of(
        """[很太挺超蛮好不没差棒赞烂慢快贵脏吵臭旧坏] 非常 特别 比较 相当 十分 有点 有些 真心 一般 还行 可以 凑合
        满意 喜欢 失望 垃圾 给力 一流 完美 糟糕 恶心 恶劣 漂亮 舒服 舒适 方便 干净 热情 周到 实惠 便宜 划算 新鲜
        清晰 流畅 严实 严重 合适 合理 精致 优雅 安静 耐用 值得 丰富 齐全 顺利 及时 迅速 可怜 难[吃喝用看闻听]
        [偏略较稍够极][大小高低少多长短硬软薄厚咸淡甜足佳] [大小高低少多足够]了?$""",
        """very too so really pretty quite extremely super not never no *n't cannot
        good great excellent amazing awesome fantastic wonderful perfect* superb outstanding incredibl* terrific nice*
        best better fine ok okay decent average mediocre bad* worse worst poor* terribl* horribl* awful lousy
        love* liked enjoy* hated? recommend* disappoint* impress* happy pleased pleasant annoy* suck* lack*
        fast quick* prompt slow* easy hard difficult cheap expensive reasonabl* friendly helpful attentive rude
        clean dirty fresh delicious tasty bland cold dry loud noisy quiet comfortable cozy beautiful* gorgeous solid
        small* tiny big huge large short long high low weak broken? useless fail* died? crash* problems? issues?
        limited generous superior exceptional horrendous ridiculous disgusting""",
    )
)

# How a clause begins when it goes on about the subject of the one before. What is slow or far is rarely that subject.
SAME_SUBJECT = re.compile(
    _any_of(
        "(?:有点|有些|太|偏|略|稍微?|不够|不太)(?!.{0,3}[慢久远晚])",
        "it its they which is was are were *n't not too very a_bit a_little kind_of rather",
    )
)

NO_ANSWER = re.compile(r"\W*+(?:无|暂无|没有|没|略|n/?a|none)?\W*")
HEADING = re.compile(rf"(?<![^\s,。;!.])[{HAN}]{{2,6}} ?:|其[他它]特色 ?:|(?:(?<=[.!?;] )|(?<=\n))[a-z]{{3,12}}:")
