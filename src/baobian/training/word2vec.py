"""Word vectors learnt from the training texts alone."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from baobian.errors import BaobianError, Parameter

_TOKENS = 10_000_000  # a small corpus is read more often, up to this many tokens in all
_MIN_PASSES, _MAX_PASSES = 2, 20


def learn_vectors(
    texts: Sequence[list[str]], words: Sequence[str], *, width: int, skipgram: bool, seed: int
) -> NDArray[np.float32]:
    """A vector for each of `words`, all of which occur in `texts`."""
    try:
        from gensim.models import Word2Vec
    except ImportError as error:  # it has no wheel for the newest Python, so the extra leaves it out there
        raise BaobianError(
            "Learning word vectors needs gensim, which is not installed.\nRun `pip install gensim`, give ",
            Parameter("vectors"),
            ", or start from random vectors with ",
            Parameter("settings", {"word2vec": "none"}),
            ".",
        ) from error

    passes = np.clip(_TOKENS // max(1, sum(map(len, texts))), _MIN_PASSES, _MAX_PASSES)
    # With several workers, one seed would not give one result.
    model = Word2Vec(texts, vector_size=width, sg=skipgram, min_count=1, epochs=int(passes), seed=seed, workers=1)
    return np.asarray(model.wv[list(words)])
