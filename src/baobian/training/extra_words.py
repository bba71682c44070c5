"""Words that have a pretrained vector and are in no training text."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.linear_model import Ridge

from baobian.nn.layers.embedding import TokenEmbedding
from baobian.text.vocabulary import Vocabulary
from baobian.text.words import WordTokeniser
from baobian.training.vectors import Vectors


@dataclass(frozen=True)
class ExtraWords:
    """They join the model after training, so they cost it no time and no optimiser state.

    Training moves the other words' vectors, and the network comes to expect that. So each extra word is moved by the
    linear map that best explains those moves, as in Kiros et al., "Skip-Thought Vectors" (2015).

    Attributes:
        anchor_ids: The training words that began with a pretrained vector; `anchors` are those vectors.
    """

    tokeniser: WordTokeniser
    words: list[str]
    vectors: Vectors
    anchor_ids: NDArray[np.int64]
    anchors: Vectors

    def add_to(self, embedding: TokenEmbedding) -> None:
        """Extend the trained `embedding`, and the tokeniser's vocabulary with it."""
        moves = embedding.words.weight.detach().numpy()[self.anchor_ids] - self.anchors
        # The penalty weighs as much as one unmoved word a dimension, so a small vocabulary can't overfit the map.
        drift = Ridge(alpha=embedding.width * float(np.mean(self.anchors**2))).fit(self.anchors, moves)
        embedding.add_words(torch.from_numpy(self.vectors + drift.predict(self.vectors).reshape(self.vectors.shape)))
        vocabularies = self.tokeniser.vocabularies
        vocabularies["words"] = Vocabulary([*vocabularies["words"].entries, *self.words])
