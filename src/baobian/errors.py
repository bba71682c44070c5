"""The one exception that baobian raises on purpose."""

from importlib.util import find_spec

_EXTRAS = {
    "train": ("torch", "onnx", "safetensors", "gensim", "sklearn"),
    "syntax": ("spacy",),
    "serve": ("fastapi", "uvicorn", "prometheus_client"),
    "spark": ("pyspark", "pyarrow", "pandas"),
    "sklearn": ("sklearn",),
}


class BaobianError(Exception):
    """A problem that the user can mend. Its message names the cause and the cure."""


def require_extra(extra: str, purpose: str) -> None:
    """Stop with the install command unless every library of an extra is present."""
    if missing := [module for module in _EXTRAS[extra] if find_spec(module) is None]:
        raise BaobianError(
            f"{purpose} needs the [{extra}] extra, and {missing[0]} is not installed.\n"
            f'In baobian\'s folder, run: pip install ".[{extra}]"'
        )
