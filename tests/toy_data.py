"""Tiny labelled sets and networks, which train in a second."""

import csv
from itertools import product

import numpy as np

from baobian.reviews import LabelledTexts, LabelSet

LABELS = LabelSet(("negative", "positive"), (-1.0, 1.0))
_SUBJECTS = ["food", "film", "room", "soup", "bed", "staff"]
_VERDICTS = {"bad": 0, "awful": 0, "good": 1, "lovely": 1}
_ENDINGS = ["", " today", " and we said so . we left at noon"]

_ATTENTION = {"network.width": 16, "heads": 2, "ff_width": 16, "depth": 2}
_RECURRENT = {"hidden": 8}
SMALL = {
    "reformer": _ATTENTION | {"chunk_length": 4},  # so that the longer texts are hashed
    "reformer-paper": _ATTENTION | {"chunk_length": 4},
    "transformer": _ATTENTION,
    "linear-transformer": _ATTENTION,
    "cnn": {"filters": 8},
    "student": {"pair_buckets": 101, "hidden": 16},
    "lstm": _RECURRENT,
    "bilstm": _RECURRENT,
    "samf-bilstm": _RECURRENT,
    "samf-bilstm-d": _RECURRENT,
    "pretrained": {"frozen": False, "weights": "float32"},
}
QUICK = {
    "embedding.width": 16,
    "epochs": 8,
    "batch_size": 12,
    "learning_rate": 0.01,
    "window": 32,
    "precision": "float32",
}


def reviews():
    rows = list(product(_SUBJECTS, _VERDICTS, _ENDINGS))
    texts = [f"the {subject} was {verdict}{ending}" for subject, verdict, ending in rows]
    return LabelledTexts(texts, np.array([_VERDICTS[verdict] for _, verdict, _ in rows]), LABELS)


def write_reviews(path, names=LABELS.names):
    data = reviews()
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(data.texts, np.take(names, data.targets), strict=True)])
    return path


def flags(settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]


def make_tiny_encoder(folder, kind="bert", **config):
    """An untrained Hugging Face encoder that knows the words of `reviews`."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

    words = ["<s>", "<pad>", "</s>", "<unk>", *sorted({word for text in reviews().texts for word in text.split()})]
    pieces = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "<unk>"))
    pieces.pre_tokenizer = pre_tokenizers.Whitespace()
    pieces.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    PreTrainedTokenizerFast(tokenizer_object=pieces, pad_token="<pad>").save_pretrained(folder)
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 140}
    sizes["hidden_dim" if kind == "distilbert" else "intermediate_size"] = 64
    torch.manual_seed(0)
    AutoModel.from_config(
        AutoConfig.for_model(kind, vocab_size=len(words), pad_token_id=1, **sizes, **config)
    ).save_pretrained(folder)
    return folder
