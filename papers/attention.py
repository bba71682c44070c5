"""Where SAMF-BiLSTM looks in the four reviews of the paper's Table 1."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure

from baobian import Analyzer, BaobianError, Span
from baobian.formatting import markdown_table
from baobian.reviews import read_labelled
from baobian.training.comparison.study import model_folders
from papers.experiments import EXPERIMENTS
from papers.key_words import find_examples, key_characters
from papers.running import Sources, complete, read_folds

Attention = Mapping[str, Sequence[Span]]  # by channel


def study_attention(sources: Sources, runs: Path, output: Path) -> str:
    """The table is over the models of `samf-mr`; the picture is of its first seed."""
    experiment = EXPERIMENTS["samf-mr"]
    texts = find_examples(read_labelled(sources.data / experiment.corpus / "train.csv.gz").texts)
    config = complete(experiment.rows["samf-bilstm"], experiment, sources)
    folders = model_folders("samf-bilstm", config, read_folds(experiment, sources.data), runs)
    if len(folders) < experiment.seeds:
        raise BaobianError("The attention is that of the models of samf-mr.\nRun that table first.")
    by_seed = [[model.explain(text).attention for text in texts] for model in map(Analyzer.load, folders)]
    output.mkdir(parents=True, exist_ok=True)
    draw(texts, by_seed[0], output / "attention.png")

    rows = []
    for channel in by_seed[0][0]:
        shares = [fmean(map(weight_on_key_words, texts, (own[channel] for own in seed))) for seed in by_seed]
        even = fmean(fmean(are_key(text, own[channel])) for text, own in zip(texts, by_seed[0], strict=True))
        rows.append([channel, f"{fmean(shares):.0%} ({min(shares):.0%} to {max(shares):.0%})", f"{even:.0%}"])
    return markdown_table(["Channel", "Attention on the key words", "Their share of the tokens"], rows)


def are_key(text: str, tokens: Sequence[Span]) -> list[bool]:
    marked = key_characters(text)
    return [token.start in marked for token in tokens]


def weight_on_key_words(text: str, tokens: Sequence[Span]) -> float:
    return sum(token.weight for token, is_key in zip(tokens, are_key(text, tokens), strict=True) if is_key)


def draw(texts: Sequence[str], attentions: Sequence[Attention], file: Path) -> None:
    figure = Figure(figsize=(10, 1.9 * len(texts)), layout="constrained")
    for axes, text, attention in zip(figure.subplots(len(texts)), texts, attentions, strict=True):
        tokens = next(iter(attention.values()))
        weights = np.array([[token.weight for token in channel] for channel in attention.values()])
        image = axes.imshow(weights, cmap="Blues", vmin=0, vmax=0.4, aspect="auto")
        axes.set_yticks(range(len(attention)), list(attention))
        axes.set_xticks(range(len(tokens)), [token.text for token in tokens], rotation=45, ha="right")
        for label, is_key in zip(axes.get_xticklabels(), are_key(text, tokens), strict=True):
            label.set(fontweight="bold" if is_key else "normal", color="firebrick" if is_key else "black")
    figure.colorbar(
        image, ax=figure.axes, extend="max", shrink=0.5, label="Attention; the paper's key words are in bold"
    )
    figure.savefig(file, dpi=100)
