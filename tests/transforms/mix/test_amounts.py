import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fimbeam.transforms.mix.amounts import amounts


@pytest.mark.parametrize(
    ("supply", "shares", "budget", "taken"),
    [
        ([900, 100, 1000], [0.4, 0.1, 0.5], 500, [200, 50, 250]),
        ([900, 100, 1000], [0.4, 0.1, 0.5], 0, [400, 100, 500]),
        ([900, 20, 1000], [0.4, 0.1, 0.5], 500, [200, 20, 280]),
        ([900, 900, 20, 0], [0.3, 0.1, 0.1, 0.5], 420, [300, 100, 20, 0]),
        ([900, 0, 600], [0.4, 0.1, 0.5], 0, [400, 0, 600]),
        ([100, 100, 1000], [0.5, 0.5, 0], 500, [100, 100, 0]),
        ([0, 1000], [1, 0], 500, [0, 0]),
    ],
)
def test_what_a_share_lacks_comes_from_the_rest_and_then_from_the_others(supply, shares, budget, taken):
    assert amounts(np.array([supply], float).T, shares, [1], budget).ravel() == pytest.approx(taken)


def test_two_lists_of_shares_take_what_their_scarcest_cell_allows():
    # Half is to be Python and three tenths from the first input, so a fifth must be the second's Python.
    taken = amounts(np.array([[9e6, 1e5], [0, 9e6]]), [0.5, 0.5], [0.3, 0.7], 0)
    assert taken.ravel() == pytest.approx([1.5e5, 1e5, 0, 2.5e5], rel=0.01)


@given(st.lists(st.integers(0, 10**9), min_size=6, max_size=6), st.integers(1, 10**9))
def test_no_cell_gives_more_than_it_has_and_together_they_meet_the_budget(cells, budget):
    supply = np.array(cells, float).reshape(3, 2)
    taken = amounts(supply, [0.2, 0.3, 0.5], [0.9, 0.1], budget)
    assert (taken >= 0).all() and (taken <= supply).all()
    assert taken.sum() == pytest.approx(min(budget, supply.sum()), rel=0.001)
