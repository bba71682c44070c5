"""What counts as a text, which texts are not scored, and how many are taken at a time."""

from collections.abc import Iterable, Iterator
from numbers import Number

from baobian.errors import BaobianError
from baobian.text.mojibake import is_garbled
from baobian.text.placeholders import is_placeholder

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


def reason_to_skip(text: str) -> str | None:
    """The flag of a text that gets no verdict."""
    if not text or text.isspace():
        return "empty"
    if len(text) > MAX_CHARACTERS:
        return "too_long"
    if is_garbled(text):
        return "damaged"
    return "placeholder" if is_placeholder(text) else None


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
