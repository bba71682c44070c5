"""A Hugging Face encoder as a classifier."""

from typing import Annotated, Any

import torch
from msgspec import Meta
from torch import Tensor, nn

from baobian.nn.classifier import Architecture, Classifier, Rate
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.nn.layers.pooling import MeanPool

_MASK_BIAS = -1e4  # added to the attention scores of padding; finite in every precision


class Pretrained(Architecture, frozen=True, tag="pretrained"):
    """
    Attributes:
        config: The encoder's own configuration, copied from the model that is fine-tuned.
        frozen_layers: How many of the lowest layers keep their weights, which saves their backward pass.
    """

    config: dict[str, Any] = {}  # noqa: RUF012 - msgspec copies it
    frozen_layers: Annotated[int, Meta(ge=0)] = 0
    dropout: Rate = 0.1

    def build(self, embedding: TokenEmbedding, n_labels: int) -> Classifier:
        from transformers import AutoConfig, AutoModel  # seconds to import, and no other architecture needs it

        config = AutoConfig.for_model(**self.config)
        config.vocab_size = (config.pad_token_id or 0) + 1  # its table is dropped, so it need not be initialised
        # On a CPU in bfloat16, plain attention trains nearly twice as fast as the fused kernel.
        body = AutoModel.from_config(config, dtype=torch.float32, attn_implementation="eager")  # type: ignore[no-untyped-call]
        encode = PretrainedEncoder(strip_ends(body), embedding.width)
        encode.set_dropout(self.dropout)
        encode.freeze(self.frozen_layers)
        width = config.hidden_size
        return Classifier(embedding, encode, MeanPool(), width=width, n_labels=n_labels, dropout=self.dropout)


class PretrainedEncoder(nn.Module):
    """Runs the encoder on our word vectors, between its special start and end tokens (`marks`)."""

    def __init__(self, body: Any, in_width: int) -> None:
        super().__init__()
        self.body = body
        self.marks = nn.Parameter(torch.zeros(2, in_width))

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        start, end = (mark.expand_as(vectors[:, :1]) for mark in self.marks.unbind())
        # Padding is filled with end marks, so that one follows each text, whatever its length.
        marked = torch.cat([start, torch.where(mask[:, :, None], vectors, end), end], dim=1)
        visible = torch.cat([mask[:, :1], mask[:, :1], mask], dim=1)  # (batch, length + 2)
        # A mask with four axes is used as it is; the library's own has branches that a trace would fix.
        bias = (~visible)[:, None, None, :].to(marked.dtype) * _MASK_BIAS
        states: Tensor = self.body(inputs_embeds=marked, attention_mask=bias).last_hidden_state
        return states[:, 1:-1]

    def set_dropout(self, rate: float) -> None:
        """Attention weights get no dropout: on a CPU, sampling it costs more than the attention."""
        for module in self.body.modules():
            for child in module.children():
                if isinstance(child, nn.Dropout):
                    child.p = 0.0 if type(module).__name__.endswith("SelfAttention") else rate

    def freeze(self, n_layers: int) -> None:
        if n_layers:
            layers = next(module for module in self.body.modules() if isinstance(module, nn.ModuleList))
            self.requires_grad_(False)
            layers[n_layers:].requires_grad_(True)


def strip_ends(body: Any) -> Any:
    """Remove the word embeddings and the pooler from a Hugging Face model: the classifier has its own."""
    body.set_input_embeddings(nn.Identity())
    if hasattr(body, "pooler"):
        body.pooler = None
    return body
