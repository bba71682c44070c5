"""LSH attention, against an oracle that spells out every query's keys."""

import tomllib
from importlib.resources import files
from unittest.mock import patch

import msgspec
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from baobian.nn import ReformerEncoder
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.nn.layers.packing import PackedTexts
from baobian.nn.reformer import hashing, lsh
from baobian.nn.reformer.hashing import hash_buckets
from baobian.nn.reformer.lsh import MAX_BUCKETS, Chunks, HashedPath, softmax_with_log_norm
from baobian.nn.reformer.network import Reformer
from baobian.nn.reformer.shared_qk import DensePath

HEADS, HEAD_WIDTH = 2, 4


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def pack(lengths):
    lengths = torch.tensor(lengths)
    return PackedTexts(torch.arange(lengths.max()) < lengths[:, None], lengths > 0)


def hashed(lengths, chunk_length, *, buckets=None, n_buckets=4, causal=False, same_bucket_only=False):
    rotations = torch.randn(2 if buckets is None else len(buckets), HEAD_WIDTH, n_buckets // 2)
    chunks = Chunks(pack(lengths), chunk_length, n_buckets)
    path = HashedPath(chunks, rotations, causal=causal, same_bucket_only=same_bucket_only)
    path.buckets = buckets
    return path


def dense(lengths, causal=False):
    return DensePath(pack(lengths), causal=causal)


both_paths = pytest.mark.parametrize(
    "make_path", [dense, lambda lengths, **options: hashed(lengths, 4, **options)], ids=["dense", "hashed"]
)


def queries_and_values(n_tokens):
    return torch.randn(n_tokens, HEADS, 2 * HEAD_WIDTH, dtype=torch.float64)


def in_every_head(*rounds):
    return torch.tensor(rounds)[:, None].expand(-1, HEADS, -1)


def keys_met(buckets, chunk_length, *, causal=False, same_bucket_only=False):
    """The other tokens that each token of one text attends to, in one round."""
    order = sorted(range(len(buckets)), key=lambda token: (buckets[token], token))
    chunks = [order[start : start + chunk_length] for start in range(0, len(order), chunk_length)]
    return {
        query: [
            key
            for key in sorted({*chunks[index - 1], *chunk} - {query})
            if not (causal and key > query) and not (same_bucket_only and buckets[key] != buckets[query])
        ]
        for index, chunk in enumerate(chunks)
        for query in chunk
    }


def oracle(projected, buckets, chunk_length, **options):
    """One text's full score matrix, and for each query one softmax over the keys of all its rounds."""
    heads = []
    for head in range(HEADS):
        queries, values = projected[:, head].chunk(2, dim=1)
        scores = queries @ (queries / queries.norm(dim=1, keepdim=True)).T
        rounds = [keys_met(row, chunk_length, **options) for row in buckets[:, head].tolist()]
        keys = [[key for met in rounds for key in met[query]] or [query] for query in range(len(queries))]
        heads.append(torch.stack([scores[query, met].softmax(0) @ values[met] for query, met in enumerate(keys)]))
    return torch.stack(heads, dim=1)


def attended_tokens(path, n_tokens):
    """Which tokens' values reach each token's output."""
    jacobian = torch.autograd.functional.jacobian(lambda x: path(x)[:, 0, 0], queries_and_values(n_tokens))
    return [row.nonzero().flatten().tolist() for row in jacobian[:, :, 0, HEAD_WIDTH]]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    lengths=st.lists(st.integers(1, 14), min_size=1, max_size=3),
    chunk_length=st.integers(1, 5),
    rounds=st.integers(1, 3),
    options=st.fixed_dictionaries({"causal": st.booleans(), "same_bucket_only": st.booleans()}),
)
@pytest.mark.parametrize("fused", [True, False])
def test_lsh_equals_a_dense_masked_oracle_for_given_buckets(fused, lengths, chunk_length, rounds, options):
    torch.manual_seed(0)
    projected = queries_and_values(sum(lengths)).requires_grad_()
    buckets = torch.randint(4, (rounds, HEADS, sum(lengths)))
    texts = zip(projected.split(lengths), buckets.split(lengths, dim=2), strict=True)

    expected = torch.cat([oracle(*text, chunk_length, **options) for text in texts])
    with patch("baobian.nn.reformer.lsh._can_fuse", return_value=fused):
        actual = hashed(lengths, chunk_length, buckets=buckets, **options)(projected)

    assert_close(actual, expected)
    direction = torch.randn_like(expected)
    assert_close(*(torch.autograd.grad(output, projected, direction) for output in (actual, expected)))


@both_paths
def test_a_key_is_its_own_query_at_unit_length_and_the_query_keeps_its_length(make_path):
    queries = torch.tensor([[3.0, 0, 0, 0], [50, 0, 0, 0], [0, 7, 0, 0]])
    projected = torch.cat([queries, torch.eye(3, 4)], dim=1)[:, None].repeat(1, HEADS, 1)
    weights = make_path([3])(projected)[0, 0]
    assert_close(weights[1:3], torch.tensor([3.0, 0.0]).softmax(dim=0))


def test_a_bucket_is_the_argmax_over_the_rotated_vector_and_its_negation():
    vectors, rotations = torch.randn(HEADS, 200, HEAD_WIDTH), torch.randn(3, HEAD_WIDTH, 5)
    buckets = hash_buckets(vectors, rotations, n_directions=torch.full((200,), 5))
    for round_buckets, rotation in zip(buckets, rotations, strict=True):
        assert_close(round_buckets, torch.cat([vectors @ rotation, -vectors @ rotation], dim=2).argmax(dim=2))
    assert buckets.unique().tolist() == list(range(10))


def test_hashing_a_block_of_tokens_at_a_time_moves_no_token(monkeypatch):
    arguments = torch.randn(HEADS, 200, HEAD_WIDTH), torch.randn(3, HEAD_WIDTH, 5), torch.randint(1, 6, (200,))
    at_once = hash_buckets(*arguments)
    monkeypatch.setattr(hashing, "_BLOCK_SIZE", 3 * HEADS * 5 * 7)
    assert torch.equal(hash_buckets(*arguments), at_once)


def test_attending_a_head_at_a_time_changes_no_output_or_gradient(monkeypatch):
    path, projected = hashed([13, 22], 4, causal=True, same_bucket_only=True), queries_and_values(35).requires_grad_()
    together = path(projected)
    monkeypatch.setattr(lsh, "_GROUP_SLOTS", 1)
    apart, direction = path(projected), torch.randn_like(together)
    assert_close(apart, together)
    assert_close(*(torch.autograd.grad(output, projected, direction) for output in (apart, together)))


@pytest.mark.parametrize("training", [True, False])
def test_each_round_has_its_own_rotation(training, hashings):
    ReformerEncoder(width=8, depth=1, heads=2, chunk_length=4).train(training)(torch.randn(1, 40, 8))
    ((first, second),) = hashings
    assert (first != second).float().mean() > 0.5


def test_tokens_are_sorted_by_bucket_then_position_and_fillers_are_hidden():
    # Sorted, the chunks are (1, 4), (6, 0), (3, 2) and (5, filler).
    path = hashed([7], chunk_length=2, buckets=in_every_head([1, 0, 2, 1, 0, 2, 0]))
    assert attended_tokens(path, 7) == [[1, 4, 6], [4, 5], [0, 3, 6], [0, 2, 6], [1, 5], [2, 3], [0, 1, 4]]


def test_the_causal_mask_uses_positions_from_before_the_sort():
    path = hashed([4], chunk_length=2, buckets=in_every_head([3, 2, 1, 0]), causal=True)
    assert attended_tokens(path, 4) == [[0], [0], [0, 1], [0, 1, 2]]


@both_paths
def test_a_token_attends_to_itself_only_when_it_has_nothing_else(make_path):
    assert attended_tokens(make_path([3, 1]), 4) == [[1, 2], [0, 2], [0, 1], [3]]
    assert attended_tokens(make_path([3], causal=True), 3) == [[0], [0], [0, 1]]


def test_rounds_are_merged_by_logsumexp_so_one_that_found_nothing_has_no_say():
    projected = queries_and_values(2)
    apart_then_together = in_every_head([0, 1], [0, 0])
    outputs = hashed([2], chunk_length=2, buckets=apart_then_together, same_bucket_only=True)(projected)
    assert_close(outputs, projected[:, :, HEAD_WIDTH:].flip(0))


def test_the_fused_softmax_and_logsumexp_have_the_right_values_and_gradients():
    scores = torch.randn(3, 5, dtype=torch.float64, requires_grad=True)
    assert_close(softmax_with_log_norm(scores), (scores.softmax(dim=1), scores.logsumexp(dim=1, keepdim=True)))
    assert torch.autograd.gradcheck(softmax_with_log_norm, scores)


def test_inference_hashes_with_rotations_that_are_stored_with_the_weights():
    saved, loaded = (ReformerEncoder(width=8, depth=2, heads=2, chunk_length=4).eval() for _ in range(2))
    loaded.load_state_dict(saved.state_dict())
    x = torch.randn(1, 40, 8)
    assert torch.equal(saved(x), saved(x))
    assert torch.equal(saved(x), loaded(x))


def test_training_hashes_with_new_rotations_on_every_call(hashings):
    encoder, x = ReformerEncoder(width=8, depth=1, heads=2, chunk_length=4, dropout=0), torch.randn(1, 40, 8)
    encoder(x)
    encoder(x)
    assert not torch.equal(*hashings)


def test_bucket_count_chunks_and_wrap_around_depend_on_the_text_alone(hashings):
    encoder = ReformerEncoder(width=8, depth=1, heads=2, chunk_length=4).double().eval()
    x = torch.randn(2, 90, 8, dtype=torch.float64)
    alone = encoder(x[1:, :14])
    batched = encoder(x, torch.arange(90) < torch.tensor([[90], [14]]))
    assert hashings[0].unique().tolist() == [0, 1, 2, 3]
    assert_close(hashings[1][:, :, 90:], hashings[0])
    assert_close(batched[1:, :14], alone)


def test_the_bucket_count_stops_growing_at_the_size_of_the_stored_rotations(hashings):
    ReformerEncoder(width=8, depth=1, heads=2, chunk_length=1).eval()(torch.randn(1, 2 * MAX_BUCKETS, 8))
    assert MAX_BUCKETS // 2 < hashings[0].max() < MAX_BUCKETS


@pytest.mark.parametrize(("dense_short_texts", "n_hashed_tokens"), [(True, 9), (False, 1 + 8 + 9)])
def test_only_a_text_of_at_most_two_chunks_may_skip_hashing(dense_short_texts, n_hashed_tokens, hashings):
    encoder = ReformerEncoder(width=8, depth=1, heads=2, chunk_length=4, dense_short_texts=dense_short_texts)
    encoder(torch.randn(3, 9, 8), torch.arange(9) < torch.tensor([[1], [8], [9]]))
    assert [buckets.size(2) for buckets in hashings] == [n_hashed_tokens]


@pytest.mark.parametrize("dense_short_texts", [True, False])
def test_the_rule_for_skipping_hashing_is_saved_with_a_models_settings(dense_short_texts, hashings):
    saved = msgspec.json.encode(Reformer(dense_short_texts=dense_short_texts))
    network = msgspec.json.decode(saved, type=Reformer).build(TokenEmbedding({"words": 10}, 8), n_labels=2)
    network(torch.randint(10, (1, 5, 1)), torch.ones(1, 5, dtype=torch.bool))
    assert bool(hashings) != dense_short_texts


def test_the_papers_recipe_hashes_even_a_short_text_into_ten_buckets_in_six_blocks(hashings):
    recipe = tomllib.loads((files("baobian") / "recipes" / "reformer-paper.toml").read_text(encoding="utf-8"))
    network = msgspec.convert(recipe["network"], Reformer).build(TokenEmbedding({"words": 10}, 8), n_labels=2)
    network(torch.arange(10).view(1, 10, 1), torch.ones(1, 10, dtype=torch.bool))
    assert len(hashings) == 6
    assert network.encode.encoder.reversible is True
    assert torch.stack(hashings).unique().tolist() == list(range(10))


@pytest.mark.parametrize("causal", [False, True])
def test_the_dense_path_equals_hashing_for_texts_that_fit_one_window(causal):
    lengths = [8, 1, 5, 4]
    projected = queries_and_values(sum(lengths))
    assert_close(dense(lengths, causal)(projected), hashed(lengths, 4, causal=causal)(projected))


@both_paths
def test_a_query_of_zeros_has_finite_outputs_and_gradients(make_path):
    projected = torch.zeros(3, HEADS, 2 * HEAD_WIDTH, requires_grad=True)
    outputs = make_path([3])(projected)
    outputs.sum().backward()
    assert outputs.isfinite().all()
    assert projected.grad.isfinite().all()
