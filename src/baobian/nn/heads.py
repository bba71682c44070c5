"""Several heads on one encoder: the verdict, emotion, opinions, and what they are about."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from baobian.model.heads import EMOTIONS, SIDES, TAGS, TOPIC_WIDTH, WORDING_WIDTH
from baobian.nn.classifier import Classifier

_LINK_WIDTH = 64
_MAX_DISTANCE = 24  # tokens; any further off count as this far


class MultiTaskClassifier(Classifier):
    """Adds heads to a classifier, whose weights keep their names, so that it can be fine-tuned without them."""

    def __init__(self, base: Classifier) -> None:
        width, n_labels = base.classify.in_features, base.classify.out_features
        super().__init__(base.embed, base.encode, base.pool, width=width, n_labels=n_labels, dropout=base.dropout.p)
        self.classify = base.classify
        sizes = {
            "emotion": len(EMOTIONS),
            "tags": len(TAGS),
            "sides": len(SIDES),
            "queries": _LINK_WIDTH,
            "terms": _LINK_WIDTH,
            "distances": 2 * _MAX_DISTANCE + 1,
            "about": TOPIC_WIDTH + WORDING_WIDTH,
        }
        self.heads = nn.ModuleDict({name: nn.Linear(width, size) for name, size in sizes.items()})
        self.heads["words"] = nn.Linear(self.embed.width, WORDING_WIDTH, bias=False)
        for weight in self.heads["distances"].parameters():
            nn.init.zeros_(weight)

    def outputs(self, tokens: Tensor, mask: Tensor) -> dict[str, Tensor]:
        words = self.embed(tokens)
        states = self.encode(words, mask)  # (batch, length, width)
        # Training for sentiment wears the words' own meaning out of the states, so the wording reads them directly.
        about = self.heads["about"](states) + pad(self.heads["words"](words), (TOPIC_WIDTH, 0))
        pooled = self.dropout(self.pool(states, mask))
        return {
            "logits": self.classify(pooled),  # (batch, labels)
            "features": pooled,  # (batch, width), on which a new verdict head can be fitted
            "emotion": self.heads["emotion"](pooled),  # (batch, emotions)
            "tags": self.heads["tags"](states),  # (batch, length, tags)
            "sides": self.heads["sides"](states),  # (batch, length, sides)
            "links": self._links(states),  # (batch, judging token, judged token)
            "about": about,  # (batch, length, topic + wording)
        }

    def _links(self, states: Tensor) -> Tensor:
        """Each token asks for a kind of term, and for where it lies (Shaw et al. 2018, relative positions)."""
        queries, terms = self.heads["queries"](states), self.heads["terms"](states)
        positions = torch.arange(states.size(1), device=states.device)
        distances = (positions - positions[:, None]).clamp(-_MAX_DISTANCE, _MAX_DISTANCE) + _MAX_DISTANCE
        by_distance = self.heads["distances"](states).gather(2, distances.expand(states.size(0), -1, -1))
        links: Tensor = queries @ terms.transpose(1, 2) * _LINK_WIDTH**-0.5 + by_distance
        return links
