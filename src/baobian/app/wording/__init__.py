"""The app's words in one language, on top of the report's. Each language is a TOML file beside this one."""

import re
import tomllib
from datetime import datetime
from functools import cache
from itertools import takewhile
from pathlib import Path

from baobian.errors import BaobianError
from baobian.reporting.render.wording import Wording

LANGUAGES = ("en", "zh")


class AppWording(Wording):
    def __init__(self, language: str) -> None:
        super().__init__(language)
        source = Path(__file__).with_name(f"{language}.toml").read_text(encoding="utf-8")
        self.sections = self.sections | tomllib.loads(source)

    def moment(self, time: str) -> str:
        """A stored time, on this machine's clock."""
        local = datetime.fromisoformat(time).astimezone()
        return f"{self.period(local.date(), 'day')} {local:%H:%M}"


@cache
def wording(language: str) -> AppWording:
    return AppWording(language)


def choose_language(chosen: str | None, accepted: str) -> str:
    """The user's own choice, else the first of ours in the browser's `Accept-Language`."""
    asked = [chosen, *re.findall(r"(?:^|,)\s*([a-z]+)", accepted.lower())]
    return next((language for language in asked if language in LANGUAGES), "en")


def message(error: BaobianError) -> str:
    """The library's message, up to any line that names a parameter: the page has controls in their place."""
    leading = list(takewhile(lambda part: isinstance(part, str), error.args))
    text = "".join(leading)
    return text if len(leading) == len(error.args) else text.rpartition("\n")[0] or str(error)
