import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from baobian.model.manifest import Blend
from baobian.model.runtime import batch_by_length, blend_weights, split_windows


@settings(derandomize=True)
@given(st.integers(1, 500), st.integers(1, 64))
def test_windows_hold_the_whole_text_in_near_equal_parts(length, window):
    ids = np.arange(length)[:, None]
    parts = split_windows(ids, window)
    assert np.array_equal(np.concatenate(parts), ids)
    assert max(map(len, parts)) <= min(window, min(map(len, parts)) + 1)


def test_the_second_networks_say_grows_without_a_step():
    blend = Blend(first="a", second="b", sure=0.9, unsure=0.7, share=0.8)
    confidence = np.array([1, 0.9, 0.9 - 1e-9, 0.8, 0.7, 0.5])
    weights = blend_weights(np.stack([confidence, 1 - confidence], axis=1), [1, 2, 3, 40, 50, 60], blend)
    np.testing.assert_allclose(weights, [0, 0, 0, 0.4, 0.8, 0.8], atol=1e-6)


def test_doubt_counts_for_more_in_a_short_text():
    blend = Blend(first="a", second="b", sure=0.9, unsure=0.7, share=0.8, short=20)
    weights = blend_weights(np.tile([0.9, 0.1], (4, 1)), [200, 20, 10, 1], blend)
    np.testing.assert_allclose(weights, [0, 0, 0.4, 0.8], atol=1e-6)


def test_a_text_past_the_longest_is_left_to_the_first_network():
    blend = Blend(first="a", second="b", sure=0.9, unsure=0.7, share=0.8, longest=100)
    weights = blend_weights(np.tile([0.5, 0.5], (3, 1)), [100, 101, 5000], blend)
    np.testing.assert_allclose(weights, [0.8, 0, 0])


@settings(derandomize=True)
@given(st.lists(st.integers(1, 300), max_size=60), st.sampled_from([0, 64, 4096]))
def test_batches_hold_each_text_once_within_the_budget_and_with_little_padding(lengths, budget):
    batches = list(batch_by_length(lengths, budget))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for own in ([lengths[index] for index in batch] for batch in batches):
        assert len(own) == 1 or len(own) * max(own) <= budget
        assert min(own) >= 0.8 * max(own)


def test_like_lengths_share_a_batch():
    assert list(batch_by_length([10, 50, 9, 48, 45, 3], budget=100)) == [[1, 3], [4], [0, 2], [5]]
