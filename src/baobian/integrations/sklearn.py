"""A scikit-learn classifier of raw texts."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from baobian.errors import BaobianError, require_extra

require_extra("sklearn", "SentimentClassifier")

import msgspec
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from baobian.analyzer import Analyzer
from baobian.formatting import listed, pluralize
from baobian.integrations._serialized import SerializedModel
from baobian.model.manifest import FILE
from baobian.reviews import LabelledTexts
from baobian.tables.labels import LabelReading, LabelSet, read_labels
from baobian.text.intake import as_text, reason_to_skip

__all__ = ["SentimentClassifier"]


class SentimentClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`fit` trains as `baobian train` does. A pickle holds the whole model, and predicts without torch.

    Args:
        model: A bundled model's name or a folder, to start from; or `hf:NAME`. By default, what fits the data's size.
        train: If False, `model` is used as it is, and `fit` only matches the labels of `y` to its own.
        arch: Train a new network of this architecture.
        recipe: A bundled recipe's name, or a TOML file.
        epochs: By default, the recipe's.
        learning_rate: By default, the recipe's.
        settings: Any other keys of the recipe, as `--set` takes them.
        parser: A spaCy pipeline, for models that read syntax.
        random_state: The seed.

    Attributes:
        classes_: The labels of `y`, sorted.
        class_prior_: Their shares of `y`, which are the answer for a text that can't be scored, such as a blank one.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        train: bool = True,
        arch: str | None = None,
        recipe: str | None = None,
        epochs: int | None = None,
        learning_rate: float | None = None,
        settings: Mapping[str, object] | None = None,
        parser: str | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.model, self.train, self.arch, self.recipe = model, train, arch, recipe
        self.epochs, self.learning_rate, self.settings = epochs, learning_rate, settings
        self.parser, self.random_state = parser, random_state

    def fit(self, X: Iterable[object], y: Any) -> Self:
        texts, y = _texts(X), column_or_1d(y, warn=True)
        check_consistent_length(texts, y)
        if missing := sum(not as_text(label).strip() for label in y):
            raise BaobianError(f"y has no label in {pluralize(missing, 'row')}.\nDrop them, or label them.")
        check_classification_targets(y)
        classes, targets, counts = np.unique(y, return_inverse=True, return_counts=True)
        names = [str(name) for name in classes]
        spellings = Counter(dict(zip(names, counts.tolist(), strict=True)))
        if self.train:
            reading = read_labels(spellings)
            parcel = self._trained(texts, _places(reading, names)[targets], reading.labels)
        else:
            parcel = SerializedModel.of(self._source() or "balanced")
        analyzer = parcel.open(parser=self.parser, threads=None)
        if not self.train:
            reading = _matched(spellings, analyzer)
        self._columns, self._parcel, self._analyzer = _places(reading, names), parcel, analyzer
        self.classes_, self.class_prior_ = classes, counts / counts.sum()
        return self

    def predict_proba(self, X: Iterable[object]) -> NDArray[np.float64]:
        """A column for each of `classes_`. Where the model has more labels, it chooses among these."""
        check_is_fitted(self)
        if not hasattr(self, "_analyzer"):
            self._analyzer = self._parcel.open(parser=self.parser, threads=None)
        predictions = self._analyzer.predict_many(_texts(X))
        shares = np.tile(self.class_prior_, (len(predictions), 1))
        for row, prediction in zip(shares, predictions, strict=True):
            if prediction.label is not None:
                row[:] = np.take(list(prediction.probabilities.values()), self._columns)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def predict(self, X: Iterable[object]) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def save(self, folder: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write an ordinary model folder. Unlike a pickle, it opens in every later release."""
        check_is_fitted(self)
        if Path(folder, FILE).exists() and not force:
            raise BaobianError(f"{folder} already holds a model.\nChoose another folder, or pass force=True.")
        self._parcel.save(Path(folder), force=force)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_analyzer"}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _source(self) -> str | None:
        # As in `Analyzer.load`, a path is never taken for a bundled model's name.
        return self.model if self.model is None or isinstance(self.model, str) else str(Path(self.model).absolute())

    def _trained(self, texts: list[str], targets: NDArray[np.int64], labels: LabelSet) -> SerializedModel:
        require_extra("train", "Training")
        from baobian.training.plan import TrainConfig, begin
        from baobian.training.prepare import Resources
        from baobian.training.splits import select, split_off_dev
        from baobian.training.train import train_model

        if len(labels.names) < 2:
            raise BaobianError(f"y has one class, {listed(labels.names)}.\nGive rows of two or more.")
        named = {"epochs": self.epochs, "learning_rate": self.learning_rate}
        changes = {**(self.settings or {}), **{key: value for key, value in named.items() if value is not None}}
        # A grid made by numpy holds numpy's own numbers.
        encode = msgspec.json.Encoder(enc_hook=lambda number: number.item()).encode
        settings = tuple(f"{key}={encode(value).decode()}" for key, value in changes.items())
        seed = int(np.random.randint(2**31) if self.random_state is None else self.random_state)
        plan = TrainConfig(self.arch, self.recipe, settings, self._source(), Resources(parser=self.parser), seed)

        readable = np.flatnonzero([reason_to_skip(text) is None for text in texts])
        if not readable.size:
            raise BaobianError("X holds no text to learn from.\nPass the column of texts.")
        data, dev = split_off_dev(select(LabelledTexts(texts, targets, labels), readable), seed)
        described = [f"Trained on {len(data.texts):,} rows, and checked and calibrated on {len(dev.texts):,} others."]
        trained = train_model(begin(plan, data), data, dev, seed=seed, data=described)
        return SerializedModel.packed(trained.manifest, trained.files)


def _texts(X: Any) -> list[str]:
    """A `ColumnTransformer` or `frame[["text"]]` gives a table of one column."""
    if isinstance(X, str | bytes):
        raise BaobianError("X is one text.\nPass a list of texts.")
    if len(getattr(X, "shape", ())) == 2:
        if X.shape[1] != 1:
            raise BaobianError(f"X has {X.shape[1]} columns.\nPass the one column of raw texts.")
        X = np.asarray(X, dtype=object)[:, 0]
    return [as_text(item) for item in X]


def _matched(spellings: Counter[str], analyzer: Analyzer) -> LabelReading:
    try:
        return read_labels(spellings, known=LabelSet(analyzer.labels, analyzer.polarities))
    except BaobianError:  # its cure is an option of the command line
        raise BaobianError(
            f"y has labels that the model lacks: {listed(list(spellings))} against {listed(analyzer.labels)}.\n"
            "Rename them in y, or train the model on them with train=True."
        ) from None


def _places(reading: LabelReading, names: list[str]) -> NDArray[np.int64]:
    """Each class's place among the model's labels."""
    places = [reading.targets[name] for name in names]
    if clashing := [
        name for name, place in zip(names, places, strict=True) if place is None or places.count(place) > 1
    ]:
        raise BaobianError(
            f"The classes {listed(clashing)} have no label to themselves among {listed(reading.labels.names)}.\n"
            "Merge them in y, or drop their rows."
        )
    return np.array(places, np.int64)
