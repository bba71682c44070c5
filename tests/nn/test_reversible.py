"""The reversible backward pass, against plain autograd on the same weights and random draws."""

import gc

import pytest
import torch
from torch.testing import assert_close

from baobian.nn import ReformerEncoder
from baobian.nn.layers.seeded_dropout import SeededDropout
from baobian.nn.reformer import lsh

WIDTH = 8
MASK = torch.arange(30) < torch.tensor([[30], [1], [6], [17]])  # two texts are hashed, two are dense


def make_encoder(**options):
    torch.manual_seed(0)
    defaults = {"depth": 3, "ff_width": 12, "n_hashes": 3, "chunk_length": 4, "dropout": 0.3, "ff_chunk_length": 16}
    return ReformerEncoder(width=WIDTH, heads=2, **defaults | {"reversible": True} | options)


def loss_of(encoder, x, mask=MASK):
    # A plain sum of normalised states is constant, and would make every gradient zero.
    states = encoder(x, mask)
    return (states * torch.randn(states.shape)).sum()


def gradients(encoder, loss=loss_of, *, dtype=torch.float64, frozen_input=False):
    x = torch.randn(*MASK.shape, WIDTH, dtype=dtype, requires_grad=not frozen_input)
    loss(encoder.to(dtype), x).backward()
    return {"x": x.grad} | {name: parameter.grad for name, parameter in encoder.named_parameters()}


def assert_gradients_equal_plain_autograd(loss=loss_of, *, frozen_input=False, **options):
    reversible = gradients(make_encoder(**options), loss, frozen_input=frozen_input)
    plain = gradients(make_encoder(**options | {"reversible": False}), loss, frozen_input=frozen_input)
    assert all(grad.abs().max() > 1e-3 for name, grad in plain.items() if name != "x")
    assert_close(reversible, plain)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ff_chunk_length": None},
        {"n_buckets": 10, "causal": True, "same_bucket_only": True, "dense_short_texts": False},
    ],
    ids=["default", "unchunked", "paper"],
)
def test_reversible_gradients_equal_plain_autograd_with_dropout_and_several_rounds(options):
    assert_gradients_equal_plain_autograd(**options)


@pytest.mark.parametrize(("megabytes", "runs"), [(1, [2, 2, 2]), (2, [2, 2, 1]), (4, [2, 1, 1]), (256, [1, 1, 1])])
def test_only_the_first_blocks_that_miss_the_budget_are_recomputed_to_the_same_gradients(megabytes, runs):
    options = {"ff_width": 3500, "ff_chunk_length": None}  # 1.6 MB a block
    encoder, calls = make_encoder(**options, reversible="auto", activation_megabytes=megabytes), []
    for attention in encoder.attentions:
        attention.register_forward_hook(lambda module, _inputs, _update: calls.append(module))
    assert_close(gradients(encoder), gradients(make_encoder(**options, reversible=False)))
    assert [calls.count(attention) for attention in encoder.attentions] == runs


@pytest.mark.slow
@pytest.mark.parametrize(("length", "fused"), [(32, True), (512, True), (512, False)])
def test_the_kept_activations_come_near_the_budget(length, fused, monkeypatch):
    monkeypatch.setattr(lsh, "_can_fuse", lambda _projected: fused)
    encoder, sizes = ReformerEncoder(width=32, depth=16, ff_width=64, chunk_length=16, activation_megabytes=10), {}

    def record(saved):
        sizes[saved.untyped_storage().data_ptr()] = saved.untyped_storage().nbytes()
        return saved.detach()

    with torch.autograd.graph.saved_tensors_hooks(record, lambda saved: saved):
        encoder(torch.randn(512 // length, length, 32))
    assert 7 < sum(sizes.values()) / 1e6 < 11.5


def test_gradients_equal_finite_differences():
    encoder = make_encoder(depth=2).double()

    def seeded(x):
        torch.manual_seed(1)
        return encoder(x, MASK)

    x = torch.randn(*MASK.shape, WIDTH, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(seeded, x, fast_mode=True)


def test_a_block_adds_attention_to_one_stream_then_feed_forward_to_the_other():
    encoder, x = make_encoder(depth=1, ff_chunk_length=None).eval(), torch.randn(5, WIDTH)
    updates = []
    encoder.attentions[0].register_forward_hook(lambda _module, _inputs, update: updates.append(update))
    states = encoder(x[None])[0]
    y1 = x + updates[0]
    y2 = x + encoder.feed_forwards[0](y1)
    assert_close(states, encoder.norm(y1 + y2))


def test_the_backward_pass_replays_stored_buckets_and_does_not_hash_again(hashings):
    gradients(make_encoder(depth=3))
    assert len(hashings) == 3


def test_dropout_is_replayed_whatever_was_drawn_since_the_forward_pass():
    def loss_then_reseed(encoder, x):
        loss = loss_of(encoder, x)
        torch.manual_seed(99)
        return loss

    assert_gradients_equal_plain_autograd(loss_then_reseed, dropout=0.5)


def test_the_backward_pass_leaves_the_global_random_stream_alone():
    loss = loss_of(make_encoder(), torch.randn(*MASK.shape, WIDTH))
    before = torch.get_rng_state()
    loss.backward()
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("as_on_a_gpu", [False, True])
def test_dropout_drops_at_its_rate_keeps_the_mean_and_follows_its_seed(rate, as_on_a_gpu, monkeypatch):
    if as_on_a_gpu:
        monkeypatch.setattr(SeededDropout, "_kept_on_cpu", SeededDropout._kept_on_device)
    like = torch.empty(1001, 101)
    noise = SeededDropout(rate, seed=1).noise(like)
    assert_close(noise.unique(), torch.tensor([0, 1 / (1 - rate)]))
    assert (noise == 0).float().mean() == pytest.approx(rate, abs=0.005)
    assert torch.equal(SeededDropout(rate, seed=1).noise(like), noise)
    assert not torch.equal(SeededDropout(rate).noise(like), SeededDropout(rate).noise(like))


def test_two_forward_passes_may_come_before_one_backward():
    assert_gradients_equal_plain_autograd(lambda encoder, x: loss_of(encoder, x) + loss_of(encoder, -x, MASK.flip(0)))


def test_a_switch_to_evaluation_before_the_backward_pass_changes_nothing():
    def loss_then_eval(encoder, x):
        loss = loss_of(encoder, x)
        encoder.eval()
        return loss

    assert_gradients_equal_plain_autograd(loss_then_eval)


def test_a_retained_graph_can_be_walked_twice():
    def loss_walked_once(encoder, x):
        loss = loss_of(encoder, x)
        loss.backward(retain_graph=True)
        return loss

    assert_gradients_equal_plain_autograd(loss_walked_once)


def loss_in_bfloat16(encoder, x):
    with torch.autocast("cpu", torch.bfloat16):
        return loss_of(encoder, x.bfloat16())


def test_the_recomputation_re_enters_autocast():
    encoder, dtypes = make_encoder(ff_chunk_length=None), []
    for branch in encoder.attentions[0], encoder.feed_forwards[0]:
        branch.register_forward_hook(lambda _module, _inputs, update: dtypes.append(update.dtype))
    gradients(encoder, loss_in_bfloat16, dtype=torch.float32)
    assert dtypes == [torch.bfloat16] * 4  # two branches, each run twice


def test_streams_and_logsumexp_stay_in_float32_under_autocast(monkeypatch):
    dtypes, merge_rounds = {}, lsh.merge_rounds

    def record_log_norms(outputs, log_norms):
        dtypes["logsumexp"] = log_norms.dtype
        return merge_rounds(outputs, log_norms)

    def record_stream(saved):
        if saved.shape == (MASK.sum(), WIDTH):
            dtypes.setdefault("stream", saved.dtype)
        return saved

    monkeypatch.setattr(lsh, "merge_rounds", record_log_norms)
    with torch.autograd.graph.saved_tensors_hooks(record_stream, lambda saved: saved):
        loss_in_bfloat16(make_encoder(), torch.randn(*MASK.shape, WIDTH))
    assert dtypes == {"logsumexp": torch.float32, "stream": torch.float32}


def test_gradients_under_autocast_are_close_to_plain_autograd():
    reversible = gradients(make_encoder(), loss_in_bfloat16, dtype=torch.float32)
    plain = gradients(make_encoder(reversible=False), loss_in_bfloat16, dtype=torch.float32)
    for name, grad in plain.items():
        assert (reversible[name] - grad).norm() < 0.02 * grad.norm(), name


def test_parameters_get_gradients_when_the_input_needs_none():
    assert_gradients_equal_plain_autograd(frozen_input=True)


def test_a_frozen_branch_gets_no_gradients_but_passes_them_on():
    def loss_with_a_frozen_branch(encoder, x):
        encoder.attentions[1].requires_grad_(False)
        return loss_of(encoder, x)

    reversible = gradients(make_encoder(), loss_with_a_frozen_branch)
    assert reversible["attentions.1.output.weight"] is None
    assert_close(reversible, gradients(make_encoder(reversible=False), loss_with_a_frozen_branch))


def test_the_feed_forward_layer_is_chunked_in_the_backward_pass_as_well():
    encoder, events = make_encoder(depth=1, ff_chunk_length=20), []

    def record(_module, _inputs, update):
        events.append(len(update))
        if update.requires_grad:
            update.register_hook(lambda _grad: events.append("freed"))

    encoder.feed_forwards[0].register_forward_hook(record)
    gradients(encoder)
    assert events == [20, 20, 14, 20, "freed", 20, "freed", 14, "freed"]


def test_chunking_the_feed_forward_layer_changes_no_gradient():
    assert_close(gradients(make_encoder(ff_chunk_length=7)), gradients(make_encoder(ff_chunk_length=None)))


def bytes_kept_for_backward(**options):
    """The activations, of a token's width or more, that are alive after a forward pass, whoever holds them."""

    def alive():
        tensors = [found for found in gc.get_objects() if type(found) is torch.Tensor]
        storages = [tensor.untyped_storage() for tensor in tensors if tensor.is_floating_point()]
        return {storage.data_ptr(): storage for storage in storages if storage.nbytes() >= x.nbytes}

    encoder, x = make_encoder(ff_chunk_length=None, **options), torch.randn(1, 64, WIDTH, requires_grad=True)
    before = alive()
    with torch.autograd.graph.saved_tensors_hooks(torch.Tensor.detach, lambda saved: saved):  # shows them to gc
        states = encoder(x)
    assert states.requires_grad
    return sum(storage.nbytes() for address, storage in alive().items() if address not in before)


@pytest.mark.slow
def test_stored_activations_do_not_grow_with_depth():
    assert bytes_kept_for_backward(depth=6) == bytes_kept_for_backward(depth=1)
    assert bytes_kept_for_backward(depth=6, reversible=False) > 4 * bytes_kept_for_backward(depth=1, reversible=False)
