"""Encoders of one size, each with its best settings. Each maps (batch, length, width) to its states."""

from collections.abc import Callable
from functools import partial

from torch import Tensor, nn

from baobian.nn import ReformerEncoder

WIDTH, HEADS, FF_WIDTH, HASHES, CHUNK, DROPOUT = 128, 4, 512, 2, 64, 0.1
OURS, REVERSIBLE, EXACT = "baobian", "baobian, reversible", "Exact attention"
PUBLIC_REFORMERS = ("transformers", "reformer-pytorch")


def baobian(depth: int, length: int, **options: object) -> nn.Module:
    sizes = {"width": WIDTH, "heads": HEADS, "ff_width": FF_WIDTH, "n_hashes": HASHES, "chunk_length": CHUNK}
    return ReformerEncoder(depth=depth, dropout=DROPOUT, **sizes, **options)


class Transformers(nn.Module):
    def __init__(self, depth: int, length: int) -> None:
        from transformers import ReformerConfig, ReformerModel

        super().__init__()
        config = ReformerConfig(
            attn_layers=["lsh"] * depth,
            hidden_size=WIDTH,
            num_attention_heads=HEADS,
            attention_head_size=WIDTH // HEADS,
            feed_forward_size=FF_WIDTH,
            num_hashes=HASHES,
            lsh_attn_chunk_length=CHUNK,
            hidden_dropout_prob=DROPOUT,
            lsh_attention_probs_dropout_prob=0.0,
            axial_pos_embds=False,
            max_position_embeddings=length,
            use_cache=False,
        )
        self.model = ReformerModel(config)

    def forward(self, x: Tensor) -> Tensor:
        return self.model(inputs_embeds=x).last_hidden_state


def reformer_pytorch(depth: int, length: int) -> nn.Module:
    """Like ours, it gives exact attention to texts of up to two chunks."""
    from reformer_pytorch import Reformer

    sizes = {"heads": HEADS, "bucket_size": CHUNK, "n_hashes": HASHES, "ff_mult": FF_WIDTH // WIDTH}
    return Reformer(WIDTH, depth, post_attn_dropout=DROPOUT, full_attn_thres=2 * CHUNK, **sizes)


def exact(depth: int, length: int) -> nn.Module:
    """Dropout is on each branch's output alone, as in ours. That also lets torch use its fused attention."""
    layer = nn.TransformerEncoderLayer(WIDTH, HEADS, FF_WIDTH, dropout=0.0, batch_first=True, norm_first=True)
    layer.dropout1.p = layer.dropout2.p = DROPOUT
    return nn.TransformerEncoder(layer, depth, enable_nested_tensor=False)


ENCODERS: dict[str, Callable[[int, int], nn.Module]] = {
    OURS: baobian,
    REVERSIBLE: partial(baobian, reversible=True),
    "transformers": Transformers,
    "reformer-pytorch": reformer_pytorch,
    EXACT: exact,
}
