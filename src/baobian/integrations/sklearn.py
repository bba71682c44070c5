"""A scikit-learn classifier of raw texts."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from baobian.errors import BaobianError, require_extra

require_extra("sklearn", "SentimentClassifier")

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, check_random_state, column_or_1d

from baobian.analyzer import Analyzer
from baobian.formatting import pluralize
from baobian.integrations._classes import Classes, labels_to_train, match_to_model
from baobian.integrations._serialized import SerializedModel
from baobian.reviews import LabelledTexts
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
        settings: Any other keys of the recipe, such as `{"batch_size": 64}`.
        parser: A spaCy pipeline, for models that read syntax.
        device: Where to train, by default the fastest; or with `train=False`, where to score, by default the CPU.
        threads: By default, one for each core.
        random_state: The seed, or a `RandomState` to draw one from.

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
        device: str | None = None,
        threads: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.model, self.train, self.arch, self.recipe = model, train, arch, recipe
        self.epochs, self.learning_rate, self.settings = epochs, learning_rate, settings
        self.parser, self.device, self.threads, self.random_state = parser, device, threads, random_state

    def fit(self, X: Iterable[object], y: Any) -> Self:
        texts, y = _texts(X), column_or_1d(y, warn=True)
        check_consistent_length(texts, y)
        if missing := sum(not as_text(label).strip() for label in y):
            raise BaobianError(f"y has no label in {pluralize(missing, 'row')}.\nDrop them, or label them.")
        check_classification_targets(y)
        classes = Classes(*np.unique(y, return_inverse=True))
        if self.train:
            labels, columns = labels_to_train(classes, texts)
            serialized = self._train(LabelledTexts(texts, columns[classes.targets], labels))
            analyzer = self._open(serialized)
        else:
            serialized = SerializedModel.load(
                Path(self.model) if isinstance(self.model, os.PathLike) else self.model or "balanced"
            )
            analyzer = self._open(serialized)
            columns = match_to_model(classes, texts, analyzer)
        self._columns, self._serialized, self._analyzer = columns, serialized, analyzer
        self.classes_, self.class_prior_ = classes.values, np.bincount(classes.targets) / len(texts)
        return self

    def predict_proba(self, X: Iterable[object]) -> NDArray[np.float64]:
        """A column for each of `classes_`. Where the model has more labels, it chooses among these."""
        check_is_fitted(self)
        if not hasattr(self, "_analyzer"):
            self._analyzer = self._open(self._serialized)
        predictions = self._analyzer.predict_many(_texts(X))
        probabilities = np.tile(self.class_prior_, (len(predictions), 1))
        for row, prediction in zip(probabilities, predictions, strict=True):
            if prediction.label is not None:
                row[:] = np.take(list(prediction.probabilities.values()), self._columns)
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))

    def predict(self, X: Iterable[object]) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def save(self, folder: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write an ordinary model folder. Unlike a pickle, it opens in every later release."""
        check_is_fitted(self)
        self._serialized.save(Path(folder), force=force)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_analyzer"}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _open(self, serialized: SerializedModel) -> Analyzer:
        device = "cpu" if self.train else self.device or "cpu"
        return serialized.open(parser=self.parser, threads=self.threads, device=device)

    def _train(self, data: LabelledTexts) -> SerializedModel:
        require_extra("train", "Training")
        from baobian.training.config import TrainConfig, source_name
        from baobian.training.prepare import Resources
        from baobian.training.splits import select
        from baobian.training.train import train_model

        readable = np.flatnonzero([reason_to_skip(text) is None for text in data.texts])
        if not readable.size:
            raise BaobianError("X holds no text to learn from.\nPass the column of texts.")
        named = {"epochs": self.epochs, "learning_rate": self.learning_rate}
        config = TrainConfig(
            architecture=self.arch,
            recipe=self.recipe,
            settings={**(self.settings or {}), **{key: value for key, value in named.items() if value is not None}},
            source=source_name(self.model),
            resources=Resources(parser=self.parser),
            seed=_seed(self.random_state),
            device=self.device,
            threads=self.threads,
        )
        trained = train_model(config, select(data, readable))
        return SerializedModel.of(trained.manifest, trained.files)


def _seed(random_state: int | np.random.RandomState | None) -> int:
    """A number is the seed itself, so that the classifier and `baobian train` agree."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def _texts(X: Any) -> list[str]:
    """A `ColumnTransformer` or `frame[["text"]]` gives a table of one column."""
    if isinstance(X, str | bytes):
        raise BaobianError("X is one text.\nPass a list of texts.")
    if len(getattr(X, "shape", ())) == 2:
        if X.shape[1] != 1:
            raise BaobianError(f"X has {X.shape[1]} columns.\nPass the one column of raw texts.")
        X = np.asarray(X, dtype=object)[:, 0]
    return [as_text(item) for item in X]
