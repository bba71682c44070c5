"""The TF-IDF baseline, which a trained model has to beat."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from baobian.model.runtime import Matrix
from baobian.reviews import LabelledTexts
from baobian.text.scripts import is_chinese


class Tfidf:
    """Logistic regression on character 1-3-grams for Chinese, or on words and their pairs for English."""

    def __init__(self, train: LabelledTexts) -> None:
        # Characters serve English far better than unsegmented words serve Chinese, so a quarter is enough.
        chinese = sum(map(is_chinese, train.texts)) > len(train.texts) / 4
        grams = (
            {"analyzer": "char", "ngram_range": (1, 3)}
            if chinese
            else {"ngram_range": (1, 2), "token_pattern": r"\w+|\S"}
        )
        self._n_labels = len(train.labels.names)
        self._vectoriser = TfidfVectorizer(**grams, sublinear_tf=True, max_features=500_000, dtype=np.float32)
        features = self._vectoriser.fit_transform(train.texts)
        self._regression = LogisticRegression(C=10, max_iter=300).fit(features, train.targets)

    @property
    def n_parameters(self) -> int:
        return int(self._regression.coef_.size + self._regression.intercept_.size)

    def probabilities(self, texts: list[str]) -> Matrix:
        probabilities = np.zeros((len(texts), self._n_labels))
        probabilities[:, self._regression.classes_] = self._regression.predict_proba(self._vectoriser.transform(texts))
        return probabilities
