"""The whole build, on toy corpora and tiny encoders."""

import csv
import gzip
import json

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from baobian import Analyzer
from bundling import corpora, distil, mix, supervised
from bundling.__main__ import main
from bundling.labelling import text_hash

THINGS = ["bed", "room", "soup", "lamp", "door", "desk"]
WORDS = {"negative": "bad", "neutral": "okay", "positive": "good"}
FILLERS = {"train": ["the", "my", "our"], "dev": ["that"], "test": ["this"]}


def toy_rows(split):
    rows = []
    for opening in FILLERS[split]:
        for thing in THINGS:
            for label, word in WORDS.items():
                text, at = f"{opening} {thing} is {word}.", len(opening) + 1
                spans = {"target": [at, at + len(thing)], "opinion": [len(text) - len(word) - 1, len(text) - 1]}
                rows.append(
                    {"text": text, "label": label, "opinions": [{**spans, "polarity": label, "category": thing}]}
                )
    return rows


def write_corpus(folder, split):
    folder.mkdir(parents=True, exist_ok=True)
    rows = toy_rows(split)
    if folder.name == "dmaste":
        with gzip.open(folder / f"{split}.jsonl.gz", "wt") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
        return
    emotions = {"negative": "angry", "neutral": "none", "positive": "happy"} if "emotion" in folder.name else {}
    with gzip.open(folder / f"{split}.csv.gz", "wt", newline="") as file:
        cells = [[row["text"], emotions.get(row["label"], row["label"])] for row in rows]
        csv.writer(file).writerows([["text", "label"], *cells])


def write_encoder(folder):
    words = [*THINGS, *WORDS.values(), *(word for own in FILLERS.values() for word in own), "is"]
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", ".", *"abcdefghijklmnopqrstuvwxyz", *(f"▁{word}" for word in words)]
    tokeniser = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokeniser.pre_tokenizer = pre_tokenizers.Metaspace()
    tokeniser.add_special_tokens(pieces[:4])
    tokeniser.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    PreTrainedTokenizerFast(tokenizer_object=tokeniser).save_pretrained(folder)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)


@pytest.mark.slow
def test_one_command_builds_a_model_and_another_trains_it_further(tmp_path, monkeypatch):
    data, encoder = tmp_path / "data", tmp_path / "encoder"
    for name in ("zh/shopping", "en/sst2", "zh/smp_emotion6", "en/dmaste"):
        for split in FILLERS:
            write_corpus(data / name, split)
    write_encoder(encoder)
    labels = [
        {"corpus": "en/sst2", "hash": text_hash(row["text"]), "verdict": row["label"], "opinions": row["opinions"]}
        for row in toy_rows("train")
    ]
    (tmp_path / "en.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, labels)).encode()))
    monkeypatch.setattr(corpora, "LABELS_FOLDER", tmp_path)
    names = ("labels/en", "zh/shopping", "en/sst2", "zh/smp_emotion6", "en/dmaste")
    monkeypatch.setattr("bundling.prepare.SOURCES", tuple(mix.Source(name, 40, passes=60) for name in names))
    for name, value in {"TRAINED_ON": names, "VERDICT_DEV": names[1:3], "OTHER_DEV": names[3:]}.items():
        monkeypatch.setattr(f"bundling.prepare.{name}", value)
    for name in ("UNSEEN", "UNSEEN_OPINIONS"):
        monkeypatch.setattr(f"bundling.prepare.{name}", ())
    for name, value in {"BATCH_TOKENS": 300, "RATE": 2e-3, "HEAD_RATE": 5e-3}.items():
        monkeypatch.setattr(supervised, name, value)
    monkeypatch.setattr(distil, "BATCH_TOKENS", 600)
    monkeypatch.setattr("bundling.assemble.notes", lambda *_: {})  # it scores thousands of sentences
    small = distil.Student(pair_buckets=101)
    for module in ("distil", "assemble"):
        monkeypatch.setattr(f"bundling.{module}.FAST", small)

    def build(name, *options):
        folders = [f"--work={tmp_path / name}-work", f"--output={tmp_path / name}", f"--encoder={encoder}"]
        main([str(data), *folders, *options])
        return Analyzer.load(tmp_path / name)

    fresh = build("fresh", "--afresh")
    text = "my soup is bad."
    (opinion,) = fresh.opinions(text)
    assert (text[opinion.term_start : opinion.term_end], text[opinion.start : opinion.end]) == ("soup", "bad")
    assert (opinion.prediction.label, fresh.emotion(text).label) == ("negative", "anger")
    for analyzer in (fresh, build("further", f"--start={tmp_path / 'fresh'}")):
        assert [analyzer.predict(f"our lamp is {word}.").label for word in WORDS.values()] == list(WORDS)
