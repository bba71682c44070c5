import csv
from pathlib import Path

import pytest

from bundling.corpora import LABELS, TEACHING, Annotation, Row, as_typed, read_set


@pytest.mark.parametrize("path", sorted(TEACHING.glob("*/*.csv")), ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_every_row_is_whole(path):
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["group", "kind", "label", "text"]
    for group, kind, label, text in rows:
        assert group.startswith(f"{path.parent.name}-{path.stem}-")
        assert label in LABELS.names
        assert kind
        assert text.strip()


@pytest.mark.parametrize("language", ["zh", "en"])
def test_a_tenth_is_set_aside(language):
    train, dev, test = (len(read_set(Path(), f"teaching/{language}", split)) for split in ("train", "dev", "test"))
    assert train >= 4000
    assert test / (train + dev + test) == pytest.approx(0.1, abs=0.015)


def test_tokenised_corpora_are_read_as_people_type():
    row = as_typed(Row("It does n't work -LRB- really -RRB- , `` sadly '' .", 0))
    assert row.text == 'It doesn\'t work (really), "sadly".'


def test_opinions_keep_their_words_when_the_spaces_go():
    row = as_typed(Row("it ' s odd , the fan does n ' t spin .", opinions=(Annotation((21, 36), (17, 20), 0),)))
    (opinion,) = row.opinions
    assert (row.text[slice(*opinion.term)], row.text[slice(*opinion.words)]) == ("fan", "doesn't spin")
