import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from baobian.model.manifest import Blend
from baobian.model.runtime import blend_weights, split_windows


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
