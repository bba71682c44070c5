"""The baselines' own layers, each against another way to compute it."""

import msgspec
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.nn.functional import elu, pad
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torch.testing import assert_close

from baobian.nn.architectures import AnyArchitecture
from baobian.nn.baselines.cnn import Convolutions
from baobian.nn.baselines.linear_transformer import LinearTransformer
from baobian.nn.baselines.transformer import Transformer, TransformerEncoder
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.nn.layers.recurrent import BiLstm, OneWayLstm

WIDTH = 8
quick = settings(derandomize=True, deadline=None, max_examples=20)
any_lengths = given(lengths=st.lists(st.integers(1, 9), min_size=1, max_size=4))


def make_batch(lengths):
    """Random vectors, in the padding too."""
    torch.manual_seed(0)
    return torch.randn(len(lengths), 9, WIDTH), torch.arange(9) < torch.tensor(lengths)[:, None]


def build(**table):
    torch.manual_seed(0)
    return msgspec.convert(table, AnyArchitecture).build(TokenEmbedding({"words": 10}, WIDTH), n_labels=3)


@pytest.mark.parametrize("layer", [OneWayLstm, BiLstm])
@quick
@any_lengths
def test_an_lstm_equals_torchs_own_on_packed_sequences(layer, lengths):
    x, mask = make_batch(lengths)
    ours, theirs = layer(WIDTH, 5), nn.LSTM(WIDTH, 5, batch_first=True, bidirectional=layer is BiLstm)
    weights = ours.rightwards.state_dict()
    if layer is BiLstm:
        weights |= {f"{name}_reverse": weight for name, weight in ours.leftwards.state_dict().items()}
    theirs.load_state_dict(weights)

    packed, _ = theirs(pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False))
    expected, _ = pad_packed_sequence(packed, batch_first=True, total_length=9)
    assert_close(ours(x, mask), expected)


def test_an_lstm_is_handed_the_autocast_type_so_that_torch_picks_a_kernel_that_the_cpu_has():
    layer, dtypes = BiLstm(WIDTH, 5), []
    for lstm in layer.children():
        lstm.register_forward_pre_hook(lambda _module, inputs: dtypes.append(inputs[0].dtype))
    with torch.autocast("cpu", torch.bfloat16):
        layer(*make_batch([3]))
    assert dtypes == [torch.bfloat16] * 2


@pytest.mark.parametrize(("architecture", "looks_ahead"), [("lstm", False), ("bilstm", True)])
def test_only_bilstm_reads_later_tokens(architecture, looks_ahead):
    x, mask = make_batch([9])
    first_state = build(architecture=architecture, depth=2).encode(x.requires_grad_(), mask)[0, 0]
    first_state.sum().backward()
    assert x.grad[0, 1:].any() == looks_ahead


@quick
@any_lengths
def test_convolutions_equal_a_product_with_each_tokens_window(lengths):
    x, mask = make_batch(lengths)
    layer = Convolutions(WIDTH, filters=3, kernel_widths=[1, 2, 5], dropout=0)
    for row, length, features in zip(x, lengths, layer(x, mask), strict=True):
        for bank, actual in zip(layer.banks, features[:length].chunk(3, dim=1), strict=True):
            (size,) = bank.kernel_size
            windows = pad(row[:length], (0, 0, size // 2, (size - 1) // 2)).unfold(0, size, 1)
            assert_close(actual, (windows.flatten(1) @ bank.weight.flatten(1).T + bank.bias).relu())


@quick
@any_lengths
def test_linear_attention_equals_its_quadratic_form(lengths):
    _, mask = make_batch(lengths)
    queries, keys, values = torch.randn(3, len(lengths), 2, 9, 4)
    attended = LinearTransformer.attend(queries, keys, values, mask)
    for text, length in enumerate(lengths):
        weights = (elu(queries[text]) + 1) @ (elu(keys[text, :, :length]) + 1).transpose(1, 2)
        assert_close(attended[text], weights / weights.sum(dim=2, keepdim=True) @ values[text, :, :length])


def test_linear_attention_stays_finite_when_its_features_round_to_zero():
    very_negative = torch.full((1, 2, 1, 4), -30.0)
    assert LinearTransformer.attend(*[very_negative] * 3, torch.tensor([[True]])).isfinite().all()


@quick
@any_lengths
def test_the_transformer_equals_torchs_own_pre_norm_layers(lengths):
    x, mask = make_batch(lengths)
    ours = TransformerEncoder(Transformer.attend, width=WIDTH, depth=2, heads=2, ff_width=12, dropout=0.5).eval()
    expected = x
    for attention, feed_forward in zip(ours.attentions, ours.feed_forwards, strict=True):
        layer = nn.TransformerEncoderLayer(WIDTH, 2, 12, dropout=0, batch_first=True, norm_first=True)
        layer.self_attn.in_proj_weight, layer.self_attn.in_proj_bias = attention.query_key_value.parameters()
        layer.norm1, layer.self_attn.out_proj = attention.norm, attention.output
        layer.norm2, layer.linear1, layer.linear2 = feed_forward.norm, feed_forward.hidden, feed_forward.output
        expected = layer(expected, src_key_padding_mask=~mask)
    assert_close(ours(x, mask)[mask], ours.norm(expected)[mask])


def test_the_two_transformers_differ_in_attention_alone():
    softmax, linear = (build(architecture=name).eval() for name in ("transformer", "linear-transformer"))
    assert_close(softmax.state_dict(), linear.state_dict())
    tokens, mask = torch.randint(10, (1, 9, 1)), torch.ones(1, 9, dtype=torch.bool)
    assert not torch.allclose(softmax(tokens, mask), linear(tokens, mask))
    assert_close(softmax(tokens[:, :1], mask[:, :1]), linear(tokens[:, :1], mask[:, :1]))  # one key takes all weight


def test_the_transformers_blocks_apply_dropout_in_training():
    x, mask = make_batch([9])
    blocks = TransformerEncoder(Transformer.attend, width=WIDTH, depth=1, heads=2, ff_width=12, dropout=0.5)
    assert not torch.allclose(blocks(x, mask), blocks(x, mask))


@pytest.mark.parametrize("architecture", ["cnn", "lstm", "bilstm", "transformer", "linear-transformer"])
def test_a_baseline_trains_on_a_one_token_text_under_autocast(architecture):
    network = build(architecture=architecture)
    with torch.autocast("cpu", torch.bfloat16):
        logits = network(torch.tensor([[[4]]]), torch.tensor([[True]]))
    logits.sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"architecture": "cnn", "kernel_widths": []}, "kernel_widths"),
        ({"architecture": "cnn", "kernel_widths": [3, 0]}, "kernel_widths"),
        ({"architecture": "lstm", "directions": 2}, "unknown field `directions`"),
        ({"architecture": "transformer", "heads": 5}, "128 is not a multiple of 5"),
        ({"architecture": "linear-transformer", "heads": 5}, "128 is not a multiple of 5"),
    ],
)
def test_a_bad_setting_is_named(table, message):
    with pytest.raises(msgspec.ValidationError, match=message):
        build(**table)
