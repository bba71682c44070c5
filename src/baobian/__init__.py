"""Sentiment analysis for Chinese and English.

The public interface is what this module, `baobian.nn` and `baobian.integrations` export, the command line and the
server's routes. Every other module is private.
"""

from typing import TYPE_CHECKING

from baobian.errors import BaobianError
from baobian.prediction import Prediction

__all__ = ["Analyzer", "Aspect", "BaobianError", "Explanation", "Prediction", "Span"]
__version__ = "0.1.0"

if TYPE_CHECKING:
    from baobian.analysis.aspects import Aspect
    from baobian.analysis.explain import Explanation, Span
    from baobian.analyzer import Analyzer
else:

    def __getattr__(name):
        # Put off until first use: numpy and ONNX Runtime would slow every `baobian --help`.
        if name == "Aspect":
            from baobian.analysis.aspects import Aspect

            return Aspect
        if name in ("Analyzer", "Explanation", "Span"):
            from baobian import analyzer

            return getattr(analyzer, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
