import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from firehorizon.models.verification.selection import order_statistics


@settings(derandomize=True, deadline=None)
@given(arrays(st.sampled_from([np.float32, np.float64]), array_shapes(max_dims=3, max_side=12)))
def test_every_rank_is_that_of_a_sort_with_ties_infinities_and_nans(draws):
    found = order_statistics(draws, range(draws.shape[-1]))
    np.testing.assert_array_equal(np.moveaxis(found, 0, -1), np.sort(draws))


def test_long_rows_in_any_layout():
    draws = np.random.default_rng(0).normal(size=(10_001, 5)).round(3).T
    ranks = [0, 250, 5000, 9750, 10_000]
    np.testing.assert_array_equal(order_statistics(draws, ranks).T, np.sort(draws)[:, ranks])
