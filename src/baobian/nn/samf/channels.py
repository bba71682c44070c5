"""The feature channels of SAMF-BiLSTM and their self-attention: equations 7-14 of the paper."""

from collections.abc import Mapping, Sequence
from typing import Literal

import torch
from torch import Tensor, nn

from baobian.nn.layers.recurrent import BiLstm

Feature = Literal["tags", "positions", "relations"]


class ChannelAttention(nn.Module):
    """One channel's weights over a sentence, from its own states, its feature and the other channels' states.

    A `feature_width` or `n_others` of 0 leaves that term out of equation 12.
    """

    def __init__(self, hidden: int, scorer_width: int, *, feature_width: int, n_others: int) -> None:
        super().__init__()
        self.reads_feature = feature_width > 0
        self.mix_others = nn.Linear(n_others * 2 * hidden, hidden, bias=False) if n_others else None  # L
        self.score = nn.Sequential(
            nn.Linear(2 * hidden + feature_width + (hidden if n_others else 0), hidden + scorer_width),  # L1
            nn.Tanh(),
            nn.Linear(hidden + scorer_width, scorer_width),  # L2
            nn.Tanh(),
            nn.Linear(scorer_width, 1, bias=False),  # L3; a bias would cancel in the softmax
        )

    def forward(self, states: Tensor, feature: Tensor, others: Sequence[Tensor], mask: Tensor) -> Tensor:
        """(batch, length, 1), summing to one over each sentence's real tokens."""
        terms = [states, feature] if self.reads_feature else [states]
        if self.mix_others is not None:
            terms.append(self.mix_others(torch.cat(list(others), dim=2)))  # equation 11
        scores: Tensor = self.score(torch.cat(terms, dim=2))  # equations 12 and 13
        return scores.masked_fill(~mask[:, :, None], float("-inf")).softmax(dim=1)


class Channel(nn.Module):
    """Words joined with one feature's embedding, through a BiLSTM and layer normalisation: equations 7-10."""

    def __init__(self, word_width: int, n_ids: int, feature_width: int, hidden: int, *, layer_norm: bool) -> None:
        super().__init__()
        self.embed = nn.Embedding(n_ids, feature_width)
        nn.init.normal_(self.embed.weight, std=0.1)  # small beside the words, which carry the sentiment
        self.lstm = BiLstm(word_width + feature_width, hidden)
        self.norm = nn.LayerNorm(2 * hidden) if layer_norm else nn.Identity()

    def forward(self, words: Tensor, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The states, (batch, length, 2 * hidden), and the feature's own embedding, the paper's `Tag`."""
        feature = self.embed(ids)
        return self.norm(self.lstm(torch.cat([words, feature], dim=2), mask)), feature


class SentenceEncoder(nn.Module):
    """Every channel, pooled and joined into one vector of `width` numbers. `SamfBilstm` explains the arguments."""

    def __init__(
        self,
        word_width: int,
        channels: Mapping[Feature, int],
        *,
        hidden: int,
        feature_width: int,
        layer_norm: bool,
        attention: bool,
        feature_term: bool,
        cross_term: bool,
    ) -> None:
        super().__init__()
        self.hidden, self.width = hidden, len(channels) * 2 * hidden
        self.n_positions = channels.get("positions", 1)
        self.channels = nn.ModuleDict(
            {
                name: Channel(word_width, n_ids, feature_width, hidden, layer_norm=layer_norm)
                for name, n_ids in channels.items()
            }
        )
        terms = {"feature_width": feature_width * feature_term, "n_others": (len(channels) - 1) * cross_term}
        self.attend = nn.ModuleList(ChannelAttention(hidden, feature_width, **terms) for _ in channels if attention)

    def forward(self, words: Tensor, tags: Tensor, relations: Tensor, mask: Tensor) -> tuple[Tensor, Tensor | None]:
        """The sentences' vectors, (batch, width), and with attention its weights, (batch, length, channels)."""
        positions = (mask.long().cumsum(dim=1) - 1).clamp(max=self.n_positions - 1)
        ids = {"tags": tags, "positions": positions, "relations": relations}
        encoded = [channel(words, ids[name], mask) for name, channel in self.channels.items()]
        states, features = zip(*encoded, strict=True)
        if not self.attend:
            return torch.cat([self._last_state(own, mask) for own in states], dim=1), None
        weights = [
            attend(states[own], features[own], states[:own] + states[own + 1 :], mask)
            for own, attend in enumerate(self.attend)
        ]
        pooled = [(weight * own).sum(dim=1) for weight, own in zip(weights, states, strict=True)]  # equation 14
        return torch.cat(pooled, dim=1), torch.cat(weights, dim=2)

    def _last_state(self, states: Tensor, mask: Tensor) -> Tensor:
        """Each direction's state once it has read the whole sentence."""
        last = (mask.sum(dim=1) - 1)[:, None, None].expand(-1, 1, self.hidden)
        return torch.cat([states[:, :, : self.hidden].gather(1, last)[:, 0], states[:, 0, self.hidden :]], dim=1)
