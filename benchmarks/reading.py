"""Are files read in the right encoding, and how quickly is a file past a limit refused?

    python -m benchmarks.reading DATA

Each file holds 1 to 500 real reviews, drawn with a fixed seed. A file counts as changed if any cell differs from what
was written. In the damaged files, one row in a hundred ends in half a character, and only the other rows are compared.
"""

import csv
import gzip
import io
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from opencc import OpenCC

from baobian import BaobianError
from baobian.tables.reading import open_table
from benchmarks.commands import run_command
from benchmarks.inputs import common_options, machine, read_split, show

FILES = 100
SIZES = (1, 2, 3, 4, 5, 10, 20, 50, 100, 500)
DAMAGED_SHARE = 0.01
MEGABYTE = 1_000_000

# For each file past a limit: its name, its start, and a megabyte or so that is repeated a thousand times.
OVERSIZED = {
    "One line of letters": ("line.csv.gz", b"text\n", b"a" * MEGABYTE),
    "One line of Chinese": ("chinese.csv.gz", b"text\n", "好".encode() * (MEGABYTE // 3)),
    "One line of commas": ("commas.csv.gz", b"id,text\n", b"," * MEGABYTE),
    "Lines of a million commas": ("wide.csv.gz", b"id,text\n", b"," * MEGABYTE + b"\n"),
    "Lines of 200,000 quoted cells": ("quoted.csv.gz", b"", b'"ab",' * (MEGABYTE // 5) + b"\n"),
    "One line of JSON Lines": ("line.jsonl.gz", b'{"text": "a"}\n' * 30 + b'{"text": "', b"a" * MEGABYTE),
    "One JSON array": ("array.json.gz", b"[", b'{"text": "good"},' * (MEGABYTE // 17)),
}


def main() -> None:
    data = common_options(__doc__, model=False, split=False).parse_args().data
    with TemporaryDirectory() as folder:
        print(f"| Refusing 1 GB, gzipped ({machine()}) | Time, and memory |\n|---|---|")
        for name, (file, start, block) in OVERSIZED.items():
            path = Path(folder, file)
            path.write_bytes(gzip.compress(start) + gzip.compress(block) * 1000)
            cost = run_command("score", path, "-o", Path(folder, "scored.csv"), status=1)
            show(name, f"{cost.seconds:.1f} s, {cost.peak_bytes / MEGABYTE:,.0f} MB")

        print(f"\n| {FILES} files of | Changed: 1-2 rows | 3 or more | Refused | Damaged: changed | refused |")
        print("|---|--:|--:|--:|--:|--:|")
        for name, encoding, texts in _samples(data):
            show(name, _outcomes(Path(folder, "reviews.csv"), encoding, texts))


def _samples(data: Path) -> Iterator[tuple[str, str, list[str]]]:
    def texts(*corpora: str) -> list[str]:
        return [row["text"] for corpus in corpora for row in read_split(data / corpus, "dev")]

    english = [text.replace("'", "’") for text in texts("en/android_apps", "en/amazon_stars") if "'" in text]
    chinese = texts("zh/waimai", "zh/shopping")
    yield "English in cp1252", "cp1252", english
    yield "Chinese in GB18030", "gb18030", chinese
    yield "Chinese in Big5", "cp950", list(map(OpenCC("s2tw").convert, chinese))
    yield "Chinese in UTF-8", "utf-8", chinese
    yield "English in UTF-8", "utf-8", english
    yield "Both in UTF-16", "utf-16", english + chinese
    yield "Half of each in GB18030", "gb18030", english + chinese[: len(english)]
    yield "English in GB18030", "gb18030", english


def _outcomes(path: Path, encoding: str, texts: Sequence[str]) -> str:
    texts = [text for text in texts if text.encode(encoding, "replace").decode(encoding) == text]
    draw = random.Random(0)
    tally: Counter[str] = Counter()
    for number in range(FILES):
        written = draw.sample(texts, SIZES[number % len(SIZES)])
        outcome = _read_back(path, encoding, written)
        tally[f"{outcome}, short" if outcome == "changed" and len(written) < 3 else outcome] += 1
        written = draw.sample(texts, SIZES[-1])
        damaged = draw.sample(range(len(written)), round(DAMAGED_SHARE * len(written)))
        tally["damaged, " + _read_back(path, encoding, written, damaged)] += 1
    columns = ("changed, short", "changed", "refused", "damaged, changed", "damaged, refused")
    return " | ".join(str(tally[column]) for column in columns)


def _read_back(path: Path, encoding: str, texts: Sequence[str], damaged: Sequence[int] = ()) -> str:
    file = io.StringIO(newline="")
    rows = [[str(index), text + "\x1e" * (index in damaged)] for index, text in enumerate(texts)]
    csv.writer(file).writerows([["id", "text"], *rows])
    if encoding == "utf-16":
        path.write_bytes(file.getvalue().replace("\x1e", "\ud83d").encode(encoding, "surrogatepass"))
    else:
        path.write_bytes(file.getvalue().encode(encoding).replace(b"\x1e", b"\xe5"))
    try:
        read = {str(row.cells[0]): row.cells for row in open_table(path).rows()}
    except BaobianError:
        return "refused"
    return "right" if all(read.get(row[0]) == row for row in rows if int(row[0]) not in damaged) else "changed"


if __name__ == "__main__":
    main()
