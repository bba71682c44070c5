"""SAMF-BiLSTM: a BiLSTM classifier with self-attention and multi-channel features."""

from typing import Annotated

from msgspec import Meta
from torch import Tensor, nn

from baobian.errors import BaobianError, Parameter
from baobian.nn.classifier import Architecture, Count, Rate, TextNetwork
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.nn.samf.channels import Feature, SentenceEncoder


class SamfSettings(Architecture, frozen=True):
    """What the sentence model and the document model share. The last five fields are for ablations.

    Attributes:
        hidden: The paper's H, a BiLSTM's units in each direction.
        feature_width: The paper's m, the width of a tag's, position's or relation's embedding.
        sentence_length: The number of positions that have an embedding of their own.
        word_dropout: Dropout on the word vectors; `dropout` is on the pooled ones.
        channels: The features that get a channel.
        feature_term: Attention sees the channel's own feature, the paper's `Tag`.
        cross_term: Attention sees the other channels' states.
        attention: Without it, a channel is summed up by its last state in each direction.
    """

    hidden: Count = 64
    feature_width: Count = 30
    sentence_length: Count = 64
    word_dropout: Rate = 0.5
    dropout: Rate = 0.5
    channels: Annotated[tuple[Feature, ...], Meta(min_length=1)] = ("tags", "positions", "relations")
    feature_term: bool = True
    cross_term: bool = True
    attention: bool = True
    layer_norm: bool = True

    def sentence_encoder(self, embedding: TokenEmbedding) -> SentenceEncoder:
        if "relations" not in embedding.sizes:
            raise BaobianError(
                "A SAMF network reads tags and dependency relations, which only the `parsed` tokeniser gives.\nAdd ",
                Parameter("settings", {"text.tokeniser": "parsed"}),
                ", or start from the recipe samf-bilstm.",
            )
        sizes = {**embedding.sizes, "positions": self.sentence_length}
        return SentenceEncoder(
            embedding.width,
            {name: sizes[name] for name in self.channels},
            hidden=self.hidden,
            feature_width=self.feature_width,
            layer_norm=self.layer_norm,
            attention=self.attention,
            feature_term=self.feature_term,
            cross_term=self.cross_term,
        )


class SamfBilstm(SamfSettings, frozen=True, tag="samf-bilstm"):
    """After Li, Qi and Yu, Journal of Software 32(9), 2021. It reads a whole text as one sentence."""

    def build(self, embedding: TokenEmbedding, n_labels: int) -> "SamfNetwork":
        return SamfNetwork(self, embedding, n_labels)


class SamfNetwork(TextNetwork):
    """Unless attention is off, its outputs include `attention`: (batch, length, channels), each summing to one."""

    def __init__(self, settings: SamfSettings, embed: TokenEmbedding, n_labels: int, width: int | None = None) -> None:
        super().__init__()
        self.embed = embed
        self.word_dropout = nn.Dropout(settings.word_dropout)
        self.encode = settings.sentence_encoder(embed)
        self.dropout = nn.Dropout(settings.dropout)
        self.classify = nn.Linear(width or self.encode.width, n_labels)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        return self.outputs(tokens, mask)["logits"]

    def outputs(self, tokens: Tensor, mask: Tensor) -> dict[str, Tensor]:
        vectors, attention = self.read(self.word_dropout(self.embed(tokens)), tokens, mask)
        logits = self.classify(self.dropout(vectors))
        return {"logits": logits} if attention is None else {"logits": logits, "attention": attention}

    def read(self, words: Tensor, tokens: Tensor, mask: Tensor) -> tuple[Tensor, Tensor | None]:
        """One vector for each row of `tokens`, and the attention that made it."""
        tags, relations = self.embed.feature(tokens, "tags"), self.embed.feature(tokens, "relations")
        vectors, attention = self.encode(words, tags, relations, mask)
        return vectors, attention
