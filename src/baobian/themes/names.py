"""Name a theme in its reviewers' words."""

from collections import Counter

from baobian.text.scripts import is_chinese
from baobian.themes.opinions import Indices, Opinions


def name_theme(opinions: Opinions, members: Indices) -> dict[str, str]:
    names: dict[str, str] = {}
    for term, _ in Counter(filter(None, opinions.term[members])).most_common() or [(opinions.phrase[members[0]], 1)]:
        names.setdefault("zh" if is_chinese(term) else "en", term[0].upper() + term[1:])
    return names
