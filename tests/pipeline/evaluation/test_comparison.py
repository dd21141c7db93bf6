import pytest

from fimbeam.pipeline.evaluation.comparison import compare, sentence


def commits(count, holes=1):
    return [("repo", str(number)) for number in range(count) for _ in range(holes)]


def test_the_interval_is_that_of_the_normal_approximation():
    gains = [1] * 150 + [-1] * 50 + [0] * 800
    found = compare(gains, commits(1000))
    margin = 1.96 * ((0.2 - 0.1**2) / 1000) ** 0.5
    assert found == (0.1, pytest.approx((0.1 - margin, 0.1 + margin), abs=0.003), "better")
    assert compare(gains[::-1], commits(1000)[::-1]) == found


def test_more_holes_from_the_same_commits_are_no_more_evidence():
    gains = [1] * 12 + [-1] * 8 + [0] * 10
    tenfold = [gain for gain in gains for _ in range(10)]
    assert compare(tenfold, commits(30, holes=10)) == compare(gains, commits(30))
    assert (compare(gains, commits(30)).verdict, compare(tenfold, commits(300)).verdict) == ("unclear", "better")


@pytest.mark.parametrize(
    ("gains", "ending"),
    [
        ([1] * 20, "against a (95% interval +100.0 to +100.0, by commit). It is really better."),
        ([-1] * 20, "It is really worse."),
        ([0] * 20, "(95% interval +0.0 to +0.0, by commit). That could be chance."),
        ([1] * 5 + [0] * 15, "That could be chance."),
        ([1] * 19, "There is no telling whether that is real: it takes 20 commits, and the examples come from 19."),
    ],
)
def test_the_sentence(gains, ending):
    assert sentence("b", "a", compare(gains, commits(len(gains))), len(gains), "commit").endswith(ending)
