"""Choose real texts to label, and turn the answers into labels that hold no text. labels/README.md has the steps.

python -m bundling.labelling sample DATA FOLDER
python -m bundling.labelling check FOLDER/zh-1-00.answers
python -m bundling.labelling collect FOLDER
"""

import argparse
import gzip
import hashlib
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

LABELS_FOLDER = Path(__file__).parent.parent / "labels"

_SIDES = {"-": "negative", "0": "neutral", "+": "positive"}
_LENGTHS = {"zh": range(5, 110), "en": range(15, 400)}  # in characters
_CANDIDATES = 3  # texts scored for each one chosen
_LABELLED_TWICE = 200
_SHEET_ROWS = 200

_ZH_HARM = (
    "过敏|拉肚子|拉稀|腹泻|中毒|着火|起火|冒烟|漏电|触电|爆炸|烫伤"
    "|割|划破|划伤|扣费|乱扣|被骗|红肿|头皮痒|吃出|自燃|刹不住"
)
_ZH_SERVICES = (
    "(?i)app|软件|游戏|闪退|更新|老板|加班|工资|公司|银行|信用卡|快递|客服|航班|高铁|移动|联通|网速|物业|医院"
)
_EN_HARM = (
    r"(?i)\b(fire|smok(e|ed|ing)|burn(ed|t|s)?|shock(ed)?|spark(s|ed)?|explod\w+|injur\w+|cut my|sick|rash|poisoning"
    r"|charged|scam|stole|unauthori[sz]ed|fraud|dangerous|hazard|bleed\w*|hurt)\b"
)
_ZH_SYMPTOMS = "疼|痛|咳|烧|病|药|医|痒|失眠|过敏|感冒"
_EN_RESERVATION = r"(?i)\b(love|great|good|nice|like)\b.*\b(but|wish|except|though|please|only (thing|problem|issue))\b"
_EN_SERVICES = r"(?i)\b(cars?|bank|flight|train|boss|job|phone|internet|delivery|customer|hotel|doctor|game|update)\b"


class Draw(NamedTuple):
    """`count` texts of a training split, from one `domain` of it or matching `pattern`."""

    corpus: str
    count: int
    domain: str | None = None
    pattern: str = ""
    lengths: range | None = None

    @property
    def language(self) -> str:
        return self.corpus.removeprefix("teaching/")[:2]


_FIRST_ROUND = (
    Draw("zh/shopping", 170, pattern=_ZH_HARM),
    Draw("zh/waimai", 50, pattern=_ZH_HARM),
    Draw("zh/shopping", 2_000),
    Draw("zh/waimai", 330),
    Draw("zh/car_forum", 750),
    Draw("zh/unlabelled", 250, "car"),
    Draw("zh/unlabelled", 450, "travel"),
    Draw("zh/unlabelled", 400, "restaurants and local services"),
    Draw("zh/unlabelled", 150, "TV show"),
    Draw("zh/unlabelled", 100, "film"),
    Draw("zh/finfe", 400),
    Draw("zh/smp_weibo", 600, pattern=_ZH_SERVICES),
    Draw("zh/nlpcc_weibo", 350, pattern=_ZH_SERVICES),
    Draw("zh/douban_books", 200),
    Draw("en/unlabelled", 110, "kitchen", _EN_HARM),
    Draw("en/unlabelled", 50, "electronics", _EN_HARM),
    Draw("en/unlabelled", 30, "air travel", _EN_HARM),
    Draw("en/android_apps", 70, pattern=_EN_HARM),
    Draw("en/android_apps", 1_500),
    Draw("en/amazon_stars", 250),
    Draw("en/unlabelled", 600, "employer"),
    Draw("en/glassdoor_stars", 200),
    Draw("en/unlabelled", 700, "air travel"),
    Draw("en/unlabelled", 500, "kitchen"),
    Draw("en/unlabelled", 550, "electronics"),
    Draw("en/unlabelled", 150, "books"),
    Draw("en/fin_tweets", 250),
    Draw("en/senti4sd", 350),
    Draw("en/goemotions_polarity", 290, pattern=_EN_SERVICES),
    Draw("en/tweet_extraction", 400, pattern=_EN_SERVICES),
)
_SECOND_ROUND = (  # longer reviews, as exports hold them
    Draw("zh/shopping", 700, lengths=range(60, 220)),
    Draw("zh/shopping", 700, pattern="安装|售后|退|维修|噪音|降价|价保|赠品|发票|系统|软件|屏幕|电池"),
    Draw("zh/waimai", 150),
    Draw("zh/car_forum", 350),
    Draw("zh/unlabelled", 200, "makeup"),
    Draw("zh/unlabelled", 200, "stock forum"),
    Draw("zh/weibo_emoticon", 300, pattern=_ZH_SERVICES),
    Draw("en/android_apps", 900, lengths=range(90, 600)),
    Draw("en/blitzer_amazon", 900, lengths=range(40, 600)),
    Draw("en/skytrax_stars", 350, lengths=range(40, 600)),
    Draw("en/glassdoor_stars", 200, lengths=range(40, 600)),
    Draw("en/cebab", 250),
    Draw("en/tweets", 400, pattern=_EN_SERVICES),
    Draw("en/isarcasm", 200),
)
_THIRD_ROUND = (  # complaints inside praise, and plain talk
    Draw("zh/shopping", 900, pattern="(不错|满意|很好|喜欢|好评).*(但|就是|不过|只是|希望|可惜|唯一)"),
    Draw("zh/shopping", 2_500),
    Draw("zh/shopping", 400, lengths=range(60, 180)),
    Draw("zh/waimai", 250),
    Draw("zh/car_forum", 700),
    Draw("zh/unlabelled", 1_500),
    Draw("zh/finfe", 300),
    Draw("zh/nlpcc_weibo", 500),
    Draw("zh/smp_weibo", 300, pattern=_ZH_SYMPTOMS),
    Draw("zh/weibo_emoticon", 300),
    Draw("zh/douban_books", 150),
    Draw("en/android_apps", 700, pattern=_EN_RESERVATION),
    Draw("en/blitzer_amazon", 300, pattern=_EN_RESERVATION),
    Draw("en/amazon_stars", 350, pattern=_EN_RESERVATION),
    Draw("en/android_apps", 700, pattern=r"(?i)\b(game|level|graphics|controls|account|log ?in|sync|update)"),
    Draw("en/android_apps", 900),
    Draw("en/blitzer_amazon", 500),
    Draw("en/unlabelled", 600, "electronics"),
    Draw("en/unlabelled", 1_600),
    Draw("en/senti4sd", 650),
    Draw("en/goemotions_polarity", 700),
    Draw("en/tweet_extraction", 400),
    Draw("en/tweets", 400),
)
_FOURTH_ROUND = (  # negation, sarcasm and unspoken faults, which real text holds too thinly
    *(Draw(f"teaching/{language}", 600, "changes", lengths=range(400)) for language in _LENGTHS),
    *(Draw("teaching/zh", 350, file) for file in ("reviews", "services", "turns", "unspoken", "figures")),
    *(Draw("teaching/en", 250, file) for file in ("reviews", "services", "turns", "unspoken", "outcomes", "logic")),
    Draw("teaching/en", 150, pattern=_EN_HARM),
    Draw("en/unlabelled", 200, pattern=_EN_HARM),
    Draw("teaching/zh", 100, pattern=_ZH_HARM),
    Draw("zh/shopping", 150, pattern="^.{0,8}[：:】].*[：:】]"),  # a form's headings
)
# Each with the names of its labellers
_ROUNDS = ((_FIRST_ROUND, "12"), (_SECOND_ROUND, "34"), (_THIRD_ROUND, "567"), (_FOURTH_ROUND, "89"))


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def sample(data: Path, folder: Path) -> None:
    """Write numbered sheets for each labeller and language. Run again, it writes the next round's."""
    folder.mkdir(parents=True, exist_ok=True)
    index, rng = folder / "corpora.json", random.Random(0)
    earlier = json.loads(index.read_text(encoding="utf-8")) if index.exists() else {}
    draws, labellers = next(each for each in _ROUNDS if not any(folder.glob(f"*-{each[1][0]}-00.txt")))
    chosen, shared = {}, 0 if earlier else _LABELLED_TWICE
    for draw in draws:
        chosen |= dict.fromkeys(_choose(data, draw, {*earlier, *chosen}, rng), draw.corpus)
    index.write_text(json.dumps(earlier | chosen, ensure_ascii=False), encoding="utf-8")
    for language in _LENGTHS:
        texts = [text for text, corpus in chosen.items() if language in corpus.split("/")]
        rng.shuffle(texts)
        for turn, labeller in enumerate(labellers):
            own = texts[:shared] + texts[shared + turn :: len(labellers)]
            for sheet, start in enumerate(range(0, len(own), _SHEET_ROWS)):
                lines = (f"{n} {_one_line(text)}\n" for n, text in enumerate(own[start : start + _SHEET_ROWS], 1))
                (folder / f"{language}-{labeller}-{sheet:02}.txt").write_text("".join(lines), encoding="utf-8")


def _choose(data: Path, draw: Draw, taken: set[str], rng: random.Random) -> list[str]:
    """Favours complaints, and texts that the bundled model gets wrong or is unsure of."""
    from baobian import Analyzer
    from bundling.corpora import training_rows

    labels = {
        row["text"]: row.get("label", "")
        for row in training_rows(data, draw.corpus)
        if draw.domain in (None, row.get("domain")) and len(row["text"]) in (draw.lengths or _LENGTHS[draw.language])
        if row["text"] not in taken and re.search(draw.pattern, row["text"])
    }
    texts = rng.sample(list(labels), min(len(labels), _CANDIDATES * draw.count))
    keys = {}
    for text, prediction in zip(texts, Analyzer.load("fast").predict_many(texts), strict=True):
        if prediction.label:
            label = {"1": "negative", "2": "negative", "3": "neutral", "4": "positive", "5": "positive"}.get(
                labels[text], labels[text] or prediction.label
            )
            weight = 1 + 2 * (label == "negative") + 2 * (1 - prediction.probabilities.get(label, 0))
            keys[text] = rng.random() ** (1 / weight)  # weighted sampling without replacement
    return sorted(keys, key=keys.__getitem__, reverse=True)[: draw.count]


def _one_line(text: str) -> str:
    """Every character keeps its offset."""
    return re.sub(r"\s", " ", text)


def read_answers(path: Path) -> Iterator[tuple[str, dict[str, Any] | str]]:
    """Each text of a sheet, with its label or with what is wrong with its answer. A later answer wins."""
    answers = dict(line.partition(" ")[::2] for line in path.read_text(encoding="utf-8").split("\n"))
    for line in path.with_suffix(".txt").read_text(encoding="utf-8").split("\n")[:-1]:
        number, _, text = line.partition(" ")
        try:
            verdict, *opinions = (part.strip() for part in answers[number].split(" ; "))
            yield text, {"verdict": _SIDES[verdict], "opinions": list(_locate(text, opinions))}
        except (KeyError, ValueError) as error:
            yield text, f"{number}: {error} in: {text}"


def _locate(text: str, opinions: list[str]) -> Iterator[dict[str, Any]]:
    """Words are sought from the opinion before, and a term is the mention nearest to its words."""
    previous, seen = 0, set()
    for opinion in opinions:
        words, term, side, topic = (part.strip() for part in opinion.split("|"))
        repeated = (words, term) in seen
        span = min(_mentions(words, text), key=lambda span: (span[0] < previous + repeated, span[0]))
        target = min(_mentions(term, text), key=lambda at: max(at[0] - span[1], span[0] - at[1])) if term else None
        previous = span[0]
        seen.add((words, term))
        marks = {name: True for mark, name in (("!", "harm"), ("~", "other")) if mark in side}
        yield {"target": target, "opinion": span, "polarity": _SIDES[side[:1]], "category": topic.lower(), **marks}


def _mentions(words: str, text: str) -> list[tuple[int, int]]:
    pattern = r"\s+".join(map(re.escape, words.split()))
    for bounded in (rf"(?<![a-z]){pattern}(?![a-z])", pattern):
        if words and (spans := [match.span() for match in re.finditer(bounded, text, re.IGNORECASE)]):
            return spans
    raise ValueError(f"{words!r} is not")


def collect(folder: Path) -> None:
    """Write labels/LANGUAGE.jsonl.gz, and the second labeller's sheet 00 as labels/LANGUAGE-again.jsonl.gz."""
    corpora = json.loads((folder / "corpora.json").read_text(encoding="utf-8"))
    originals = {_one_line(text): text for text in corpora}
    files: dict[str, list[str]] = {}
    for path in sorted(folder.glob("*.answers")):
        lines = files.setdefault(path.stem[:2] + "-again" * path.stem.endswith("2-00"), [])
        for text, label in read_answers(path):
            if isinstance(label, dict):
                row = {"corpus": corpora[originals[text]], "hash": text_hash(originals[text]), **label}
                lines.append(json.dumps(row, separators=(",", ":")) + "\n")
    for name, lines in files.items():
        (LABELS_FOLDER / f"{name}.jsonl.gz").write_bytes(gzip.compress("".join(sorted(lines)).encode(), mtime=0))


def check(path: Path) -> None:
    print("\n".join(label for _, label in read_answers(path) if isinstance(label, str)) or "Every answer is usable.")


if __name__ == "__main__":
    steps = {"sample": sample, "check": check, "collect": collect}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=steps)
    parser.add_argument("paths", type=Path, nargs="+")
    arguments = parser.parse_args()
    steps[arguments.step](*arguments.paths)
