"""A small convolutional network for distillation, which keeps most of what it knows in tables, which cost no time."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from baobian.nn.classifier import Architecture, Count, Rate, TextNetwork
from baobian.nn.layers.embedding import TokenEmbedding

_HASH_MULTIPLIER = 40_503
_HIDDEN = -1e4  # added to the attention paid to padding
_DEFERRAL_WIDTH = 32


class Student(Architecture, frozen=True, tag="student"):
    """
    Attributes:
        pair_buckets: The rows of the table into which each pair of neighbouring tokens is hashed.
        dilations: One residual convolution for each, over a token and its neighbours at that distance.
        hidden: The width of the layer between pooling and the labels.
    """

    pair_buckets: Count = 65_521
    dilations: tuple[Count, ...] = (1, 2, 4)
    hidden: Count = 192
    dropout: Rate = 0.1

    def build(self, embedding: TokenEmbedding, n_labels: int) -> "StudentNetwork":
        return StudentNetwork(self, embedding, n_labels)


class StudentNetwork(TextNetwork):
    def __init__(self, settings: Student, embedding: TokenEmbedding, n_labels: int) -> None:
        super().__init__()
        width = embedding.width
        self.embed, self.dilations = embedding, settings.dilations
        self.pairs = nn.Embedding(settings.pair_buckets, width, _weight=torch.zeros(settings.pair_buckets, width))
        self.convolutions = nn.ModuleList(nn.Linear(3 * width, width) for _ in settings.dilations)
        self.context = nn.Linear(width, width)
        self.attend = nn.Linear(width, 2, bias=False)
        self.hidden = nn.Linear(3 * width, settings.hidden)
        self.dropout = nn.Dropout(settings.dropout)
        self.classify = nn.Linear(settings.hidden, n_labels)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        logits: Tensor = self.classify(self.dropout(self.features(tokens, mask)))
        return logits

    def features(self, tokens: Tensor, mask: Tensor) -> Tensor:
        words = self.embed.feature(tokens, "words")
        pairs = (pad(words, (1, 0))[:, :-1] * _HASH_MULTIPLIER + words) % self.pairs.num_embeddings
        x = self.dropout(self.embed(tokens) + self.pairs(pairs))  # (batch, length, width)
        real = mask[:, :, None].to(x.dtype)
        for depth, (convolve, step) in enumerate(zip(self.convolutions, self.dilations, strict=True), 1):
            if depth == len(self.dilations):  # the last layer also sees the whole text
                x = x + self.context((x * real).amax(dim=1, keepdim=True).relu())
            x = x * real
            # As one matrix product for the whole batch: on short texts that is much faster than Conv1d.
            wide = pad(x, (0, 0, step, step))
            x = x + convolve(torch.cat([wide[:, : -2 * step], x, wide[:, 2 * step :]], dim=2)).relu()
        weights = (self.attend(x) + (1 - real) * _HIDDEN).transpose(1, 2).softmax(dim=2)  # (batch, 2, length)
        pooled = torch.cat([(weights @ x).flatten(1), (x * real).amax(dim=1).relu()], dim=1)
        features: Tensor = self.hidden(pooled).relu()
        return features  # (batch, hidden)


class DeferringStudent(StudentNetwork):
    """Also outputs `deferral`: the logit of how much a larger network would improve on its verdict."""

    def __init__(self, settings: Student, embedding: TokenEmbedding, n_labels: int) -> None:
        super().__init__(settings, embedding, n_labels)
        width = settings.hidden + n_labels + 2
        deferral = nn.Sequential(nn.Linear(width, _DEFERRAL_WIDTH), nn.ReLU(), nn.Linear(_DEFERRAL_WIDTH, 1))
        # One number a token, so that it can learn which words it misreads.
        risk = nn.Embedding(embedding.sizes["words"], 1, _weight=torch.zeros(embedding.sizes["words"], 1))
        # Not learnt: a text's mean is added to its logit, which gives one language more of the larger network's time.
        leeway = nn.Embedding(embedding.sizes["words"], 1, _weight=torch.zeros_like(risk.weight))
        self.heads = nn.ModuleDict({"deferral": deferral, "risk": risk, "leeway": leeway})

    def outputs(self, tokens: Tensor, mask: Tensor) -> dict[str, Tensor]:
        features = self.features(tokens, mask)
        logits = self.classify(self.dropout(features))
        probabilities = logits.softmax(dim=1)
        words, length = self.embed.feature(tokens, "words"), mask.sum(dim=1, keepdim=True).to(logits.dtype)
        risk, leeway = ((self.heads[name](words) * mask[:, :, None]).sum(dim=1) for name in ("risk", "leeway"))
        evidence = torch.cat([0.1 * features, probabilities, 4 * probabilities.amax(dim=1, keepdim=True)], dim=1)
        deferral = self.heads["deferral"](torch.cat([evidence.detach(), risk / length.sqrt()], dim=1))
        return {"logits": logits, "deferral": deferral + leeway / length}
