"""Names, counts and tables, made fit for a message or a Markdown page."""

import re
from collections.abc import Iterable, Sequence


def sanitize(text: str, limit: int = 60) -> str:
    """A user's text made fit for a terminal: short, on one line, with control characters spelled out."""
    cut = text if len(text) <= limit else text[: limit - 1] + "…"
    return "".join(c if c.isprintable() or c in "\u3000\xa0" else ascii(c)[1:-1] for c in cut)


def quoted(text: str) -> str:
    return f'"{sanitize(text)}"'


def listed(names: Iterable[str], limit: int = 20) -> str:
    """`"a", "b" and "c"`."""
    items = list(names)
    parts = [quoted(name) for name in items[:limit]]
    if len(items) > limit:
        parts.append(f"{len(items) - limit:,} more")
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def pluralize(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A column of names, then columns of figures."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---", *["--:"] * (len(header) - 1)], *rows))


def escape(text: str) -> str:
    """Labels and file names are the user's text, not markup."""
    return re.sub(r"[\\`*<\[\]|]", r"\\\g<0>", re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text))
