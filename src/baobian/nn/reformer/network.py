"""The Reformer classifier."""

from typing import Literal

from baobian.nn.classifier import Architecture, Classifier, Count, Rate
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.nn.layers.pooling import Pooling, make_pool
from baobian.nn.layers.positions import Positions, WithPositions
from baobian.nn.reformer.encoder import ACTIVATION_MEGABYTES, ReformerEncoder


class Reformer(Architecture, frozen=True, tag="reformer"):
    """After Wang, Huang and Qiao, 基于Reformer模型的文本情感分析 (2022). `ReformerEncoder` explains the fields."""

    width: Count = 128
    depth: Count = 2
    heads: Count = 4
    ff_width: Count = 256
    n_hashes: Count = 2
    chunk_length: Count = 64
    n_buckets: Count | None = None
    causal: bool = False
    same_bucket_only: bool = False
    dense_short_texts: bool = True
    reversible: bool | Literal["auto"] = "auto"
    activation_megabytes: Count = ACTIVATION_MEGABYTES
    positions: Positions = "convolution"
    pooling: Pooling = "max"
    dropout: Rate = 0.1

    def build(self, embedding: TokenEmbedding, n_labels: int) -> Classifier:
        blocks = ReformerEncoder(
            width=self.width,
            depth=self.depth,
            heads=self.heads,
            ff_width=self.ff_width,
            n_hashes=self.n_hashes,
            chunk_length=self.chunk_length,
            n_buckets=self.n_buckets,
            causal=self.causal,
            same_bucket_only=self.same_bucket_only,
            dense_short_texts=self.dense_short_texts,
            reversible=self.reversible,
            activation_megabytes=self.activation_megabytes,
            dropout=self.dropout,
        )
        encode = WithPositions(
            blocks, in_width=embedding.width, width=self.width, positions=self.positions, dropout=self.dropout
        )
        pool = make_pool(self.pooling, self.width)
        return Classifier(embedding, encode, pool, width=self.width, n_labels=n_labels, dropout=self.dropout)
