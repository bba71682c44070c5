"""Recipes: every choice that makes a model, in TOML. docs/training.md lists the keys."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
import numpy as np
from msgspec import Meta, Struct

from baobian.errors import BaobianError, Parameter
from baobian.nn.architectures import AnyArchitecture
from baobian.nn.classifier import Architecture, Count, Rate
from baobian.text.settings import TextSettings

BUNDLED = Path(__file__).parent.parent / "recipes"
ARCHITECTURES: dict[str, type[Architecture]] = {
    str(kind.__struct_config__.tag): kind for kind in get_args(AnyArchitecture)
}

Weights = Literal["float32", "compact", "int8"]
Tables = dict[str, dict[str, Any]]


class EmbeddingSettings(Struct, frozen=True, forbid_unknown_fields=True):
    width: Count = 128
    min_count: Count = 2
    max_entries: Count = 60_000
    extra_words: Annotated[int, Meta(ge=0)] = 50_000
    word2vec: Literal["none", "cbow", "skipgram"] = "skipgram"
    frozen: bool = False
    token_dropout: Rate = 0.0


class LoopSettings(Struct, frozen=True, forbid_unknown_fields=True):
    epochs: Count = 6
    batch_size: Count = 32
    batch_tokens: Count = 16_384
    learning_rate: Annotated[float, Meta(gt=0, le=1)] = 1e-3
    head_learning_rate: Annotated[float, Meta(gt=0, le=1)] | None = None
    weight_decay: Annotated[float, Meta(ge=0, le=10)] = 0.01
    warmup: Rate = 0.05
    label_smoothing: Rate = 0.0
    window: Count = 256
    checks_per_epoch: Count = 1
    patience: Count = 3
    precision: Literal["float32", "bfloat16"] = "float32"
    weights: Weights = "float32"


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    network: AnyArchitecture
    text: TextSettings = TextSettings()
    embedding: EmbeddingSettings = EmbeddingSettings()
    training: LoopSettings = LoopSettings()
    needs_stopwords: bool = False

    @property
    def architecture(self) -> str:
        return str(self.network.__struct_config__.tag)


def load_recipe(name: str | None = None, *, architecture: str | None = None) -> Recipe:
    """A bundled recipe or a TOML file. `architecture` names the recipe that it changes, or that stands alone."""
    if architecture is not None and architecture not in ARCHITECTURES:
        raise BaobianError(f'There is no architecture "{architecture}".\nChoose one of: {", ".join(ARCHITECTURES)}.')
    tables = _read(name or str(architecture))
    if architecture and "architecture" not in _table(tables, "network"):
        tables = _merge(_read(architecture), tables)
    recipe = _convert(tables, f"The recipe {name}")
    if architecture not in (None, recipe.architecture):
        raise BaobianError(
            f"The recipe {name} is for {recipe.architecture}, not {architecture}.\nLeave out ", Parameter("arch"), "."
        )
    return recipe


def with_settings(recipe: Recipe, settings: Mapping[str, object]) -> Recipe:
    """Change some keys. A key needs its table's name, as in `network.width`, only where two tables have it."""
    tables: Tables = msgspec.to_builtins(recipe)
    keys = [f"{name}.{key}" for name, table in tables.items() if isinstance(table, dict) for key in table]
    for key, value in settings.items():
        matches = [full for full in keys if key.replace("-", "_") in (full, full.partition(".")[2])]
        if len(matches) != 1:
            raise BaobianError(
                Parameter("settings"), f' cannot use the key "{key}".\nName one of these: {", ".join(matches or keys)}.'
            )
        table, _, field = matches[0].partition(".")
        # A grid made by numpy holds numpy's own numbers.
        tables[table][field] = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    return _convert(tables, "A value given to ", Parameter("settings"), strict=False)


def _read(name: str, extended_by: tuple[Path, ...] = ()) -> dict[str, Any]:
    """A recipe's tables, laid over those of the one that it extends: a bundled one, or a file beside it."""
    bundled = {path.stem: path for path in sorted(BUNDLED.glob("*.toml"))}
    path = bundled.get(name, extended_by[-1].parent / name if extended_by else Path(name)).resolve()
    if path in extended_by:
        raise BaobianError(f"The recipe {name} extends itself.\nChange its `extends`.")
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise BaobianError(
            f"Cannot read the recipe {name}: {error.strerror}.\nName a TOML file, or one of: {', '.join(bundled)}."
        ) from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise BaobianError(f"The recipe {name} is not TOML: {error}.\nMend it, and save it as UTF-8.") from error
    base = tables.pop("extends", None)
    return _merge(_read(str(base), (*extended_by, path)), tables) if base else tables


def _table(tables: dict[str, Any], name: str) -> dict[str, Any]:
    return table if isinstance(table := tables.get(name), dict) else {}


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        name: _table(base, name) | change if isinstance(change, dict) else change for name, change in changes.items()
    }


def _convert(tables: dict[str, Any], *subject: str | Parameter, strict: bool = True) -> Recipe:
    try:
        return msgspec.convert(tables, Recipe, strict=strict)
    except msgspec.ValidationError as error:
        raise BaobianError(
            *subject,
            f" is wrong: {str(error).replace('$.', '')}.\n"
            "docs/training.md lists the keys. A recipe that names no architecture needs ",
            Parameter("arch"),
            " or `extends`.",
        ) from error
