"""Start from weights that exist: a model folder's, or a Hugging Face encoder's."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from baobian.errors import BaobianError, Parameter
from baobian.model.folder import BUNDLED_NAMES, load_tokeniser, open_folder
from baobian.model.heads import SIDES
from baobian.model.manifest import Manifest
from baobian.model.probe import Probe, load_probe
from baobian.nn.pretrained import Pretrained, strip_ends
from baobian.tables.labels import LabelSet
from baobian.text.subwords import SubwordTokeniser
from baobian.text.tokeniser import TokenIds
from baobian.training.examples import pad
from baobian.training.export import load_weights
from baobian.training.prepare import TrainingSetup, build_network
from baobian.training.probing import label_weights
from baobian.training.recipe import Recipe, load_recipe

_HUB = "hf:"
_MAX_STATE_ERROR = 1e-4  # relative; rounding alone gives about 1e-6


def stored_recipe(source: str) -> Recipe:
    """The recipe that `source` was made with, or ours for an encoder that has none."""
    if _is_encoder(source):
        return load_recipe(architecture="pretrained")
    manifest = _single_network(open_folder(source)[1])
    (network,) = manifest.networks.values()
    return msgspec.convert(network.recipe, Recipe)


def require_architecture(source: str, wanted: str) -> None:
    if (own := stored_recipe(source).architecture) != wanted:
        raise BaobianError(
            f"The architecture of {source} is {own}, not {wanted}.\nLeave out ",
            Parameter("arch"),
            " or ",
            Parameter("from_"),
            ".",
        )


def start_from(source: str, recipe: Recipe, labels: LabelSet, *, seed: int, parser: str | None = None) -> TrainingSetup:
    torch.manual_seed(seed)
    require_architecture(source, recipe.architecture)
    if _is_encoder(source):
        return _from_encoder(source.removeprefix(_HUB), recipe, len(labels.names))
    return _from_folder(source, recipe, labels, parser)


def _is_encoder(source: str) -> bool:
    return source.startswith(_HUB) or (source not in BUNDLED_NAMES and (Path(source) / "config.json").is_file())


def _single_network(manifest: Manifest) -> Manifest:
    return manifest.only(manifest.cascade.second) if manifest.cascade else manifest


def _from_folder(source: str, recipe: Recipe, labels: LabelSet, parser: str | None) -> TrainingSetup:
    folder, manifest = open_folder(source)
    (network,) = _single_network(manifest).networks.values()
    # The weights fix the tokens and the encoder; a recipe changes only how they are trained.
    stored = stored_recipe(source)
    embedding = msgspec.structs.replace(recipe.embedding, width=stored.embedding.width)
    text = msgspec.structs.replace(manifest.text, mask_others=recipe.text.mask_others)
    recipe = msgspec.structs.replace(recipe, text=text, embedding=embedding)
    if isinstance(stored.network, Pretrained):
        recipe = _with_config(recipe, stored.network.config)
    tokeniser = load_tokeniser(folder, msgspec.structs.replace(manifest, text=text), parser)
    probe = load_probe(folder, manifest)
    model = build_network(recipe, tokeniser.sizes, len(SIDES if probe else manifest.labels))
    load_weights(model, folder / network.graph)
    if probe:
        model.classify = _fold_probe(model.classify, probe, network.temperature)
    model.classify = _adapt_head(model.classify, LabelSet(manifest.labels, manifest.polarities), labels)
    origins = [f"Started from the weights of {Path(source).name}."]
    return TrainingSetup(recipe, tokeniser, model, origins, frozenset(manifest.languages or ()))


@torch.no_grad()
def _fold_probe(classify: nn.Linear, probe: Probe, temperature: float) -> nn.Linear:
    """A probe reads the network's logits and the features that they are linear in, so the two make one layer."""
    weights = torch.tensor(probe.weights)
    of_logits, of_features = weights[: classify.out_features], weights[classify.out_features :]
    head = nn.Linear(classify.in_features, len(probe.bias))
    head.weight.copy_(of_logits.T @ classify.weight / temperature + of_features.T)
    head.bias.copy_(classify.bias @ of_logits / temperature + torch.tensor(probe.bias))
    return head


@torch.no_grad()
def _adapt_head(old: nn.Linear, old_labels: LabelSet, labels: LabelSet) -> nn.Linear:
    mix = torch.tensor(label_weights(old_labels, labels).T, dtype=torch.float32)  # (labels, old labels)
    head = nn.Linear(old.in_features, len(labels.names))
    head.weight.copy_(mix @ old.weight)
    head.bias.copy_(mix @ old.bias)
    return head


def _from_encoder(name: str, recipe: Recipe, n_labels: int) -> TrainingSetup:
    body, pieces = _download(name)
    marks = pieces("")["input_ids"]
    if body.config.is_encoder_decoder or len(marks) != 2 or not pieces.is_fast:
        raise BaobianError(f"{name} is not an encoder of BERT's kind.\nName one such as hf:FacebookAI/roberta-base.")
    if recipe.training.window + 4 > body.config.max_position_embeddings:  # two marks, and RoBERTa's offset of two
        longest = body.config.max_position_embeddings - 4
        raise BaobianError(
            f"{name} reads at most {longest} tokens at a time.\nAdd ", Parameter("settings", {"window": longest}), "."
        )

    table = body.get_input_embeddings().weight.detach()
    embedding = msgspec.structs.replace(recipe.embedding, width=table.size(1))
    text = msgspec.structs.replace(recipe.text, tokeniser="subwords")
    config = {
        key: value for key, value in body.config.to_diff_dict().items() if not key.startswith(("_", "id2", "label2"))
    }
    recipe = _with_config(msgspec.structs.replace(recipe, text=text, embedding=embedding), config)
    tokeniser = SubwordTokeniser(text, pieces.backend_tokenizer.to_str())

    texts = _probe_texts(tokeniser.sizes["words"], recipe.training.window, body.config.pad_token_id)
    with torch.no_grad():
        expected = [body(torch.tensor([[marks[0], *ids[:, 0], marks[1]]])).last_hidden_state[0, 1:-1] for ids in texts]
    model: Any = build_network(recipe, tokeniser.sizes, n_labels)
    model.embed.words.weight.data.copy_(table[: tokeniser.sizes["words"]])
    model.encode.marks.data.copy_(table[marks])
    model.encode.body.load_state_dict(strip_ends(body).state_dict())
    if not _reproduces(model, texts, expected):
        raise BaobianError(
            f"{name} ({body.config.model_type}) can't be fine-tuned here: our copy of it would compute other states "
            "than the original.\nName an encoder with BERT's plain attention, such as hf:FacebookAI/roberta-base."
        )
    return TrainingSetup(recipe, tokeniser, model, [f"Started from the encoder {Path(name).name}."])


def _probe_texts(n_pieces: int, window: int, padding: int | None) -> list[TokenIds]:
    """A whole window, which shows up local attention, and a short text that is padded beside it."""
    pieces = np.flatnonzero(np.arange(n_pieces) != padding).astype(np.int32)  # RoBERTa gives padding no position
    return [np.random.default_rng(0).choice(pieces, (length, 1)) for length in (window, min(window, 5))]


@torch.no_grad()
def _reproduces(model: Any, texts: list[TokenIds], expected: list[Tensor]) -> bool:
    """We pass an encoder our own attention mask, which DeBERTa misreads and which replaces ModernBERT's sliding one."""
    tokens, mask = pad(texts)
    try:
        states = model.eval().encode(model.embed(tokens), mask)[mask]
    except (RuntimeError, TypeError, ValueError):  # it takes a mask of another shape or type
        return False
    original = torch.cat(expected)
    return bool((states - original).norm() <= _MAX_STATE_ERROR * original.norm())


def _download(name: str) -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer, logging

    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        body = AutoModel.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)
        return body, AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise BaobianError(
            f"Cannot load the encoder {name}: {str(error).splitlines()[0]}\nCheck its name, and the connection."
        ) from error


def _with_config(recipe: Recipe, config: dict[str, Any]) -> Recipe:
    return msgspec.structs.replace(recipe, network=msgspec.structs.replace(recipe.network, config=config))
