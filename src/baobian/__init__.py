"""Sentiment analysis for Chinese and English.

The public interface is what this module, `baobian.nn` and `baobian.integrations` export, the command line and the
server's routes. Every other module is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from baobian.errors import BaobianError, Cancelled
from baobian.prediction import Prediction

__all__ = [
    "Analyzer",
    "Aspect",
    "BaobianError",
    "Cancelled",
    "Comparison",
    "Evaluation",
    "Explanation",
    "Opinion",
    "Prediction",
    "Report",
    "ScoreCounts",
    "Span",
    "compare",
    "evaluate",
    "report",
    "score",
    "train",
]
__version__ = "0.1.0"

# Imported on first use: numpy and ONNX Runtime would slow the start of every command.
_MODULES = {
    "Analyzer": "analyzer",
    "Aspect": "aspects",
    "Comparison": "training.comparison.results",
    "Evaluation": "evaluation",
    "Explanation": "explain.weights",
    "Report": "api.report",
    "ScoreCounts": "scoring",
    "Opinion": "opinions.opinion",
    "Span": "explain.weights",
    "compare": "api.compare",
    "evaluate": "api.evaluate",
    "report": "api.report",
    "score": "api.score",
    "train": "api.train",
}

if TYPE_CHECKING:
    from baobian.analyzer import Analyzer
    from baobian.api.compare import compare
    from baobian.api.evaluate import evaluate
    from baobian.api.report import Report, report
    from baobian.api.score import score
    from baobian.api.train import train
    from baobian.aspects import Aspect
    from baobian.evaluation import Evaluation
    from baobian.explain.weights import Explanation, Span
    from baobian.opinions.opinion import Opinion
    from baobian.scoring import ScoreCounts
    from baobian.training.comparison.results import Comparison
else:

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"baobian.{_MODULES[name]}"), name)

    def __dir__():
        return sorted({*globals(), *__all__})
