"""The exceptions that baobian raises on purpose."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib.util import find_spec

_EXTRAS = {
    "train": ("torch", "onnx", "psutil", "safetensors", "sklearn", "transformers"),
    "syntax": ("spacy",),
    "serve": ("fastapi", "uvicorn", "prometheus_client", "platformdirs"),
    "spark": ("pyspark", "pyarrow", "pandas"),
    "sklearn": ("sklearn",),
}


@dataclass(frozen=True)
class Parameter:
    """A parameter that an error or a notice names. Python spells it `text=`, and the command line as its flag."""

    name: str
    value: object = None  # the value to suggest, if any

    def __str__(self) -> str:
        return f"{self.name}={'' if self.value is None else repr(self.value)}"


def any_of(parameters: Iterable[Parameter]) -> list[str | Parameter]:
    """The parts of a message that offers a choice: `text=1 or text=2`."""
    return [part for parameter in parameters for part in (" or ", parameter)][1:]


class BaobianError(Exception):
    """A problem that the user can mend. Its message names the cause and the cure.

    Args:
        *parts: The message, as text and the parameters that it names.
    """

    def __init__(self, *parts: str | Parameter) -> None:
        super().__init__(*parts)

    @property
    def parameter(self) -> str | None:
        """The name of the first parameter that the message names, if any."""
        return next((part.name for part in self.args if isinstance(part, Parameter)), None)

    def __str__(self) -> str:
        return "".join(map(str, self.args))


class Cancelled(BaobianError):
    """Raise this from a progress callback to stop the job. No output is left half written."""

    def __init__(self, *parts: str | Parameter) -> None:
        super().__init__(*parts or ("The job was cancelled.",))


def require_extra(extra: str, purpose: str) -> None:
    """Stop with the install command unless every library of an extra is present."""
    if missing := [module for module in _EXTRAS[extra] if find_spec(module) is None]:
        raise BaobianError(
            f"{purpose} needs the [{extra}] extra, and {missing[0]} is not installed.\n"
            f'In baobian\'s folder, run: pip install ".[{extra}]"'
        )
