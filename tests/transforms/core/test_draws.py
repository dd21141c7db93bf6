from collections import Counter

import pytest

from fimbeam.transforms.core.draws import Draws


def test_the_stream_is_splitmix64():
    draws = Draws()
    draws._state = 1234567
    assert [draws.bits(), draws.bits()] == [6457827717110365317, 3203168211198807973]


def test_one_at_a_time_and_all_at_once_agree():
    one, many = Draws(0, "a"), Draws(0, "a")
    assert [one.uniform() for _ in range(5)] == [*many.uniforms(4).tolist(), many.uniform()]


def test_weights_count_and_their_order_does_not():
    chosen = [Draws(n).weighted({"a": 1, "b": 3, "c": 0}) for n in range(4000)]
    assert chosen == [Draws(n).weighted({"c": 0, "b": 3, "a": 1}) for n in range(4000)]
    assert Counter(chosen) == pytest.approx({"a": 1000, "b": 3000}, abs=80)
