"""TF-IDF with logistic regression, as an ONNX graph over subword pieces.

On a few thousand rows it errs where a fine-tuned network does not, so the two do better together than either alone.
"""

import numpy as np
import onnx
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from baobian.text.subwords import SubwordTokeniser
from baobian.text.tokeniser import TokenIds, Tokeniser
from baobian.training.examples import Examples

_PAIR_BUCKETS, _PAIR_FACTOR = 131_071, 40_503
_GRAPH = """
<ir_version: 8, opset_import: ["": 18]>
ngrams (int64[batch, length, 1] tokens, bool[batch, length] mask) => (float[batch, labels] logits)
<int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}, int64[1] last = {-1}, int64[1] end = {2147483647}>
{
    pieces = Squeeze(tokens, two)
    left = Slice(pieces, zero, last, one)
    right = Slice(pieces, one, end, one)
    shifted = Mul(left, factor)
    mixed = Add(shifted, right)
    buckets = Mod(mixed, n_buckets)
    pairs = Add(buckets, n_pieces)
    entries = Concat<axis = 1>(pieces, pairs)
    pair_mask = Slice(mask, one, end, one)
    real = Concat<axis = 1>(mask, pair_mask)
    flat = Cast<to = 1>(real)
    counts = Unsqueeze(flat, one)
    entry_weights = Gather(weights, entries)
    entry_norms = Gather(squared_norms, entries)
    total = MatMul(counts, entry_weights)
    squared_norm = MatMul(counts, entry_norms)
    norm = Sqrt(squared_norm)
    scaled = Div(total, norm)
    unbiased = Squeeze(scaled, one)
    logits = Add(unbiased, bias)
}
"""


def fit_ngrams(train: Examples, tokeniser: Tokeniser) -> bytes:
    """An entry is a piece or a hashed pair of them. The model is linear, so its features fold into a row for each."""
    n_pieces, n_labels = tokeniser.sizes["words"], train.targets.shape[1]
    features = sparse.block_diag([_piece_features(tokeniser), sparse.identity(_PAIR_BUCKETS)], "csr")
    entries = [_entries(ids, n_pieces) for ids in train.ids]
    columns, starts = np.concatenate(entries), np.cumsum([0, *map(len, entries)])
    counts = sparse.csr_matrix((np.ones(len(columns)), columns, starts), (len(train), features.shape[0]))

    document_frequency = (counts @ features).getnnz(axis=0)
    seen = np.flatnonzero(document_frequency)
    weighted = features[:, seen] @ sparse.diags(np.log((1 + len(train)) / (1 + document_frequency[seen])) + 1)
    squared_norms = np.asarray(weighted.power(2).sum(axis=1)) + 1e-6  # a text of unseen pieces must not divide by zero
    rows = sparse.diags(1 / np.sqrt(counts @ squared_norms).ravel()) @ counts @ weighted
    regression = LogisticRegression(C=10, max_iter=300).fit(rows, train.targets.argmax(axis=1))

    # With two classes there is one row of weights, for the second. A class with no rows is never the answer.
    weights, bias = np.zeros((len(seen), n_labels)), np.full(n_labels, -30.0)
    bias[regression.classes_] = 0
    fitted = regression.classes_[-len(regression.coef_) :]
    weights[:, fitted], bias[fitted] = regression.coef_.T, regression.intercept_

    tables = {"weights": weighted @ weights, "squared_norms": squared_norms, "bias": bias}
    numbers = {"factor": _PAIR_FACTOR, "n_buckets": _PAIR_BUCKETS, "n_pieces": n_pieces}
    model = onnx.parser.parse_model(_GRAPH)
    for values, kind in ((tables, np.float32), (numbers, np.int64)):
        model.graph.initializer.extend(
            onnx.numpy_helper.from_array(np.array(values[name], kind), name) for name in values
        )
    return bytes(model.SerializeToString())


def _piece_features(tokeniser: Tokeniser) -> sparse.csr_matrix:
    """A piece stands for itself and, if Chinese, for each of its characters too."""

    def features_of(piece: str) -> set[str]:
        word = piece.removeprefix("▁")
        return {piece} if word.isascii() else {word, *word}

    assert isinstance(tokeniser, SubwordTokeniser)  # default training starts from a bundled model
    return CountVectorizer(analyzer=features_of).fit_transform(tokeniser.pieces)


def _entries(ids: TokenIds, n_pieces: int) -> NDArray[np.int64]:
    pieces = ids[:, 0].astype(np.int64)
    return np.concatenate([pieces, n_pieces + (pieces[:-1] * _PAIR_FACTOR + pieces[1:]) % _PAIR_BUCKETS])
