"""A model's card, in Markdown, made from its manifest."""

from collections.abc import Iterator

from baobian.formatting import escape, markdown_table
from baobian.model.manifest import Figures, Manifest

_PERCENTAGES = {"accuracy": "Accuracy", "macro_f1": "Macro F1", "macro_recall": "Macro recall"}


def render_card(manifest: Manifest) -> str:
    return "\n\n".join(_blocks(manifest)) + "\n"


def _blocks(manifest: Manifest) -> Iterator[str]:
    provenance, blend = manifest.provenance, manifest.blend
    order = "in no order" if manifest.polarities is None else "from most negative to most positive"
    facts = [f"Labels, {order}: {', '.join(map(escape, manifest.labels))}"]
    facts += [
        f"Network `{name}`: {network.architecture}, reading {network.window} tokens at a time"
        for name, network in manifest.networks.items()
    ]
    if blend and blend.sure == 1:
        facts.append(f"The two are blended, with a weight of {blend.share:g} on `{blend.second}`")
    elif blend:
        doubt = f"`{blend.second}` is blended in where the confidence of `{blend.first}` is below {blend.sure:g}"
        facts.append(f"{doubt}, and sooner in texts of under {blend.short} tokens" if blend.short else doubt)
    if blend and blend.longest:
        facts.append(f"`{blend.first}` alone reads a text of over {blend.longest:,} tokens")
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
    if scores := (blend or next(iter(manifest.networks.values()))).scores:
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
