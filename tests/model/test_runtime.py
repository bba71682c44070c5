from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from baobian.model.batching import batch_by_length, overlapping_windows, split_windows
from baobian.model.cascade import Cascade
from baobian.model.folder import open_folder
from baobian.model.runtime import Graph

FOLDER = Path(__file__).parent / "formats" / "1"


def test_a_long_text_gets_the_mean_of_its_windows_logits():
    (network,) = open_folder(FOLDER)[1].networks.values()
    graph = Graph(FOLDER / network.graph, replace(network, window=4))
    features = graph.session.get_inputs()[0].shape[2]
    ids = np.repeat(np.arange(1, 13, dtype=np.int32)[:, None], features, axis=1)
    windows = graph.logits([ids[:4], ids[4:8], ids[8:]])
    assert np.ptp(windows, axis=0).min() > 1e-3
    np.testing.assert_allclose(graph.logits([ids[:4], ids]), [windows[0], windows.mean(axis=0)], atol=1e-5)


@settings(derandomize=True)
@given(st.integers(1, 3000), st.sampled_from([8, 50, 256]))
def test_overlapping_windows_give_each_token_one_core_with_a_margin(length, size):
    windows = overlapping_windows(length, size)
    assert [token for window in windows for token in window.core] == list(range(length))
    for start, end, core in windows:
        assert end - start <= size
        assert (start, end) == (max(0, core.start - size // 8), min(length, core.stop + size // 8))


@settings(derandomize=True)
@given(st.integers(1, 500), st.integers(1, 64))
def test_windows_hold_the_whole_text_in_near_equal_parts(length, window):
    ids = np.arange(length)[:, None]
    parts = split_windows(ids, window)
    assert np.array_equal(np.concatenate(parts), ids)
    assert max(map(len, parts)) <= min(window, min(map(len, parts)) + 1)


def test_the_second_networks_weight_grows_without_a_step():
    cascade = Cascade(first="a", second="b", upper=0.9, lower=0.7, weight=0.8)
    confidence = np.array([1, 0.9, 0.9 - 1e-9, 0.8, 0.7, 0.5])
    weights = cascade.weights(1 - confidence, [1, 2, 3, 40, 50, 60])
    np.testing.assert_allclose(weights, [0, 0, 0, 0.4, 0.8, 0.8], atol=1e-6)


def test_doubt_counts_for_more_in_a_short_text():
    cascade = Cascade(first="a", second="b", upper=0.9, lower=0.7, weight=0.8, short=20)
    weights = cascade.weights(np.full(4, 0.1), [200, 20, 10, 1])
    np.testing.assert_allclose(weights, [0, 0, 0.4, 0.8], atol=1e-6)


def test_a_text_past_the_longest_is_left_to_the_first_network():
    cascade = Cascade(first="a", second="b", upper=0.9, lower=0.7, weight=0.8, longest=100)
    weights = cascade.weights(np.full(3, 0.5), [100, 101, 5000])
    np.testing.assert_allclose(weights, [0.8, 0, 0])


@settings(derandomize=True)
@given(st.lists(st.integers(1, 300), max_size=60), st.sampled_from([0, 64, 4096]))
def test_batches_hold_each_text_once_within_the_budget_and_with_little_padding(lengths, budget):
    batches = list(batch_by_length(lengths, budget, 0.2))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for own in ([lengths[index] for index in batch] for batch in batches):
        assert len(own) == 1 or len(own) * max(own) <= budget
        assert min(own) >= 0.8 * max(own)


def test_like_lengths_share_a_batch():
    assert list(batch_by_length([10, 50, 9, 48, 45, 3], 100, 0.2)) == [[1, 3], [4], [0, 2], [5]]
    assert list(batch_by_length([10, 9, 10], 100, 0)) == [[0, 2], [1]]
