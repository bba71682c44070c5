"""`ReformerEncoder` as a part of someone else's model."""

import io

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from onnxruntime import InferenceSession
from torch.testing import assert_close

from baobian.nn import ReformerEncoder

WIDTH = 8
VARIANTS = {
    "default": {},
    "always-hashed": {"dense_short_texts": False},
    "causal": {"causal": True},
    "paper": {"n_buckets": 10, "causal": True, "same_bucket_only": True, "dense_short_texts": False},
}
every_variant = pytest.mark.parametrize("variant", VARIANTS)


def make_encoder(variant="default"):
    torch.manual_seed(0)
    return ReformerEncoder(width=WIDTH, depth=2, heads=2, ff_width=12, chunk_length=4, **VARIANTS[variant])


def make_batch(*lengths):
    return torch.randn(len(lengths), max(lengths), WIDTH), torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    variant=st.sampled_from(list(VARIANTS)),
    lengths=st.lists(st.integers(0, 30), min_size=1, max_size=4),
    padding=st.sampled_from([0.0, 1e30, float("inf"), float("nan")]),
)
def test_states_depend_on_neither_the_batch_nor_where_padding_lies_nor_what_it_holds(variant, lengths, padding):
    encoder = make_encoder(variant).double().eval()
    mask = torch.stack([torch.randperm(32) < length for length in lengths])
    x = torch.randn(*mask.shape, WIDTH, dtype=torch.float64).masked_fill(~mask[:, :, None], padding)
    for row, real, states in zip(x, mask, encoder(x, mask), strict=True):
        assert_close(states[real], encoder(row[real][None])[0])
        assert not states[~real].any()


@settings(derandomize=True, deadline=None, max_examples=15)
@given(variant=st.sampled_from(list(VARIANTS)), lengths=st.lists(st.integers(1, 30), min_size=1, max_size=4))
def test_padding_changes_no_gradient_in_training_and_receives_none(variant, lengths):
    def gradients(n_padding):
        encoder = make_encoder(variant)
        x, mask = make_batch(*lengths)
        x = torch.nn.functional.pad(x, (0, 0, 0, n_padding), value=float("nan")).requires_grad_()
        mask = torch.nn.functional.pad(mask, (0, n_padding))
        encoder(x, mask)[:, :, 0].sum().backward()
        assert not x.grad[~mask].any()
        return [x.grad[mask], *(parameter.grad for parameter in encoder.parameters())]

    assert_close(gradients(n_padding=9), gradients(n_padding=0))


@every_variant
def test_a_text_full_of_nan_does_not_spoil_its_neighbours(variant):
    encoder = make_encoder(variant).eval()
    x, mask = make_batch(3, 7, 13, 21, 10)
    expected = encoder(x, mask)
    x[1::2] = float("nan")
    assert_close(encoder(x, mask)[::2], expected[::2])


@every_variant
@pytest.mark.parametrize("autocast", [False, True])
def test_a_one_token_text_stays_finite(variant, autocast):
    encoder = make_encoder(variant)
    for x, mask in make_batch(1), make_batch(1, 5, 20):
        with torch.autocast("cpu", torch.bfloat16, enabled=autocast):
            states = encoder(x, mask)
        states[:, :, 0].sum().backward()
        assert states.isfinite().all()
        assert all(parameter.grad.isfinite().all() for parameter in encoder.parameters())


@every_variant
@pytest.mark.parametrize("shape", [(2, 3), (2, 0), (0, 3)])
def test_a_batch_with_no_real_token_gives_zeros_and_zero_gradients(variant, shape):
    encoder = make_encoder(variant)
    states = encoder(torch.randn(*shape, WIDTH), torch.zeros(shape, dtype=torch.bool))
    states.sum().backward()
    assert_close(states, torch.zeros(*shape, WIDTH))
    assert not any(parameter.grad.any() for parameter in encoder.parameters())


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_a_half_precision_encoder_trains_in_its_own_type(dtype):
    encoder = make_encoder().to(dtype)
    x, mask = make_batch(1, 5, 20)
    states = encoder(x.to(dtype), mask)
    states[:, :, 0].sum().backward()
    assert states.dtype == dtype
    assert all(parameter.grad.isfinite().all() for parameter in encoder.parameters())


def test_manual_seed_fixes_a_training_pass():
    def training_pass(seed):
        encoder, (x, mask) = make_encoder(), make_batch(5, 20)
        torch.manual_seed(seed)
        states = encoder(x, mask)
        return states, torch.autograd.grad(states[:, :, 0].sum(), list(encoder.parameters()))

    assert_close(training_pass(1), training_pass(1), rtol=0, atol=0)
    for one_text, other_seed in zip(training_pass(1)[0], training_pass(2)[0], strict=True):
        assert not torch.allclose(one_text, other_seed)


def test_a_tokenizers_integer_mask_is_read_as_booleans():
    encoder, (x, mask) = make_encoder().eval(), make_batch(5, 20)
    assert_close(encoder(x, mask.long()), encoder(x, mask))


@pytest.mark.slow
@every_variant
@pytest.mark.filterwarnings("ignore::DeprecationWarning", "error::torch.jit.TracerWarning")
def test_onnx_agrees_with_torch_at_lengths_and_batch_sizes_that_it_was_not_traced_on(variant):
    encoder, graph = make_encoder(variant).eval(), io.BytesIO()
    axes = {name: {0: "batch", 1: "length"} for name in ("x", "mask")}
    torch.onnx.export(
        encoder, make_batch(3, 2), graph, dynamo=False, opset_version=18, input_names=list(axes), dynamic_axes=axes
    )
    session = InferenceSession(graph.getvalue())
    for lengths in [1], [8], [9], [150], [2, 8, 5], [9, 40, 23], [31, 1, 0, 8, 64], [1, 0]:
        x, mask = make_batch(*lengths)
        (states,) = session.run(None, {"x": x.numpy(), "mask": mask.numpy()})
        assert_close(torch.from_numpy(states), encoder(x, mask), rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_buckets": 5}, "n_buckets must be even"),
        ({"n_buckets": 0}, "n_buckets must be a positive integer"),
        ({"width": 10, "heads": 4}, "10 is not a multiple of 4"),
        ({"depth": 0}, "depth must be a positive integer"),
        ({"heads": True}, "heads must be a positive integer"),
        ({"chunk_length": 2.5}, "chunk_length must be a positive integer"),
        ({"ff_chunk_length": 0}, "ff_chunk_length must be a positive integer"),
        ({"reversible": "no"}, "reversible must be True, False or"),
        ({"activation_megabytes": 0}, "activation_megabytes must be a positive integer"),
        ({"dropout": 1}, "dropout must be at least 0 and less than 1"),
    ],
)
def test_a_bad_setting_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        ReformerEncoder(**options)


@pytest.mark.parametrize(
    ("x", "mask", "message"),
    [
        (torch.zeros(3, WIDTH), None, "x must be floats of shape"),
        (torch.zeros(1, 3, 2 * WIDTH), None, "x must be floats of shape"),
        (torch.zeros(1, 3, WIDTH, dtype=torch.long), None, "x must be floats of shape"),
        (torch.zeros(2, 3, WIDTH), torch.ones(3, 2, dtype=torch.bool), "mask must be booleans of shape"),
        (torch.zeros(2, 3, WIDTH), torch.zeros(2, 3), "mask must be booleans of shape"),
    ],
)
def test_a_bad_input_is_named(x, mask, message):
    with pytest.raises(ValueError, match=message):
        make_encoder()(x, mask)
