"""The Transformer baseline whose cost is linear in a text's length."""

from torch import Tensor
from torch.nn.functional import elu

from baobian.nn.baselines.transformer import Transformer

_EPSILON = 1e-6  # very negative queries or keys round to features of zero


class LinearTransformer(Transformer, frozen=True, tag="linear-transformer"):
    """After Katharopoulos, Vyas, Pappas and Fleuret, "Transformers are RNNs" (ICML 2020).

    A query's weight on a key is `φ(q)·φ(k)`, with `φ = elu + 1`. That product lets the keys be summed once for all
    queries, which a softmax does not.
    """

    @staticmethod
    def attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        queries = elu(queries) + 1
        keys = ((elu(keys) + 1) * mask[:, None, :, None]).transpose(2, 3)  # (batch, heads, head_width, length)
        summary = keys @ values  # (batch, heads, head_width, head_width)
        return (queries @ summary) / (queries @ keys.sum(dim=3, keepdim=True) + _EPSILON)
