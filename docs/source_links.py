"""A MkDocs hook. Links to the repository's other files work in a clone; the built manual names their paths instead."""

import logging
import re
from pathlib import Path

log = logging.getLogger("mkdocs.hooks.source_links")

_ROOT = Path(__file__).parents[1]
_LINK = re.compile(r"\[([^\]]+)\]\(\.\./([^)#]+)[^)]*\)")


def on_page_markdown(markdown: str, **_: object) -> str:
    return _LINK.sub(_name_path, markdown)


def _name_path(link: re.Match[str]) -> str:
    text, path = link.groups()
    if not (_ROOT / path).exists():
        log.warning("A page links to %s, which does not exist.", path)
    return f"`{path}`" if path.endswith(text.strip("`/")) else f"{text} (`{path}`)"
