"""The position-wise feed-forward layer."""

from torch import Tensor, nn


class FeedForward(nn.Module):
    """A block's pre-norm ReLU branch. It treats each token alone, so `reversible.Step` may run it in chunks."""

    def __init__(self, width: int, ff_width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.hidden = nn.Linear(width, ff_width)
        self.output = nn.Linear(ff_width, width)

    def forward(self, x: Tensor) -> Tensor:
        update: Tensor = self.output(self.hidden(self.norm(x)).relu_())  # (tokens, width)
        return update
