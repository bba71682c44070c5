"""Torch modules. `ReformerEncoder` is public, for use in other people's models."""

from importlib.util import find_spec

from baobian.errors import require_extra

if find_spec("torch") is None:  # torch alone is enough here, without the rest of the extra
    require_extra("train", "baobian.nn")

from baobian.nn.reformer.encoder import ReformerEncoder

__all__ = ["ReformerEncoder"]
