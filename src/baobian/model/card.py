"""A model's card, in Markdown, made from its manifest."""

from collections.abc import Iterator

from baobian.formatting import escape, markdown_table
from baobian.model.cascade import Figures
from baobian.model.manifest import Manifest

_PERCENTAGES = {"accuracy": "Accuracy", "macro_f1": "Macro F1", "macro_recall": "Macro recall"}


def render_card(manifest: Manifest) -> str:
    return "\n\n".join(_blocks(manifest)) + "\n"


def _blocks(manifest: Manifest) -> Iterator[str]:
    provenance, cascade = manifest.provenance, manifest.cascade
    order = "in no order" if manifest.polarities is None else "from most negative to most positive"
    facts = [f"Labels, {order}: {', '.join(map(escape, manifest.labels))}"]
    facts += [
        f"Network `{name}`: {network.architecture}, reading {network.window} tokens at a time"
        for name, network in manifest.networks.items()
    ]
    if cascade and cascade.upper == 1:
        facts.append(f"The two are blended, with a weight of {cascade.weight:g} on `{cascade.second}`")
    elif cascade and cascade.learned:
        facts.append(f"`{cascade.second}` is consulted where `{cascade.first}` has learnt to expect that it is wrong")
    elif cascade:
        doubt = f"`{cascade.second}` is blended in where the confidence of `{cascade.first}` is below {cascade.upper:g}"
        facts.append(f"{doubt}, and sooner in texts of under {cascade.short} tokens" if cascade.short else doubt)
    if cascade and cascade.longest:
        facts.append(f"`{cascade.first}` alone reads a text of over {cascade.longest:,} tokens")
    if manifest.probe:
        facts.append("A linear probe on that network's vectors gives the verdict")
    if manifest.languages:
        facts.append(f"Languages: {', '.join(map(escape, manifest.languages))}")
    if manifest.parser:
        facts.append(f"Needs the spaCy pipeline {escape(manifest.parser.name)} {escape(manifest.parser.version)}")
    facts += [
        f"Tokens: {manifest.text.tokeniser}",
        f"Flagged `uncertain` below a confidence of {manifest.uncertain_below:g}",
        f"Seed {provenance.seed}; folder format {manifest.format}",
        "Made with " + ", ".join(f"{name} {version}" for name, version in provenance.libraries.items()),
    ]
    yield "# Sentiment model"
    yield _bullets(facts)
    yield "## Data"
    yield _bullets([escape(line) for line in provenance.data])
    if scores := (cascade or next(iter(manifest.networks.values()))).scores:
        yield "## Scores"
        yield _table(scores)
    for heading, text in provenance.notes.items():
        yield f"## {heading}"
        yield text.strip()


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _table(scores: Figures) -> str:
    rows = []
    for name, figures in scores.items():
        percentages = [f"{100 * figures[metric]:.1f}" for metric in _PERCENTAGES]
        rows.append([escape(name), f"{figures['rows']:,.0f}", *percentages, f"{figures['ece']:.3f}"])
    return markdown_table(["Set", "Rows", *_PERCENTAGES.values(), "Calibration error"], rows)
