"""What counts as a text, which texts are not scored, and how many are taken at a time."""

from collections.abc import Iterable, Iterator, Mapping
from numbers import Number

from baobian.errors import BaobianError
from baobian.text.aligned import AlignedText
from baobian.text.languages import is_foreign
from baobian.text.mojibake import is_garbled
from baobian.text.normalise import normalise
from baobian.text.placeholders import is_placeholder
from baobian.text.settings import TextSettings

MAX_CHARACTERS = 100_000


def as_text(value: object) -> str:
    """Read an item of a caller's list or data frame column. Missing values become blank."""
    if isinstance(value, str):
        return value
    # pandas' missing values are known by name, so that pandas need not be installed.
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if hasattr(value, "as_py"):  # an item of an Arrow column
        return as_text(value.as_py())
    if isinstance(value, Number):
        return str(value) if value == value else ""
    if isinstance(value, Iterable):
        cure = (
            "Decode it first" if isinstance(value, bytes) else "Give predict one text, or predict_many a list of them"
        )
        raise BaobianError(f"Expected a text, and got {type(value).__name__}.\n{cure}.")
    return str(value)


def as_texts(values: Iterable[object], method: str) -> Iterator[str]:
    """Read what a caller gave to `method`, such as `predict_many`, which takes several texts."""
    if isinstance(values, str | bytes):
        single = method.removesuffix("_many")
        raise BaobianError(f"{method} takes several texts, and was given one.\nCall {single}, or pass a list.")
    if isinstance(values, Mapping):
        raise BaobianError(f"{method} takes a list of texts, and was given a dict.\nPass its values().")
    if hasattr(values, "columns"):
        raise BaobianError(f'{method} takes one column, and was given a table.\nPass table["text"].')
    return map(as_text, values)


def reason_to_skip(text: str) -> str | None:
    """The flag of a text that gets no verdict."""
    if not text or text.isspace():
        return "empty"
    if len(text) > MAX_CHARACTERS:
        return "too_long"
    if is_garbled(text):
        return "damaged"
    return "placeholder" if is_placeholder(text) else None


def screen(
    texts: Iterable[str], settings: TextSettings, languages: tuple[str, ...] | None
) -> tuple[dict[str, AlignedText], dict[str, str]]:
    """The texts that a model can read, normalised; and the flag of each of the others."""
    readable, skipped = {}, {}
    for text in texts:
        if reason := reason_to_skip(text):
            skipped[text] = reason
        elif not (aligned := normalise(text, settings)).text:  # only a link, a tag or someone else's words
            skipped[text] = "empty"
        elif languages and is_foreign(aligned.text, languages):
            skipped[text] = "unsupported_language"
        else:
            readable[text] = aligned
    return readable, skipped


def in_chunks(texts: Iterable[str], characters: int, max_texts: int | None = None) -> Iterator[list[str]]:
    """A chunk ends with the text that brings it to either limit."""
    chunk: list[str] = []
    held = 0
    for text in texts:
        chunk.append(text)
        held += len(text)
        if held >= characters or len(chunk) == max_texts:
            yield chunk
            chunk, held = [], 0
    if chunk:
        yield chunk
