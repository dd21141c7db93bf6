from types import SimpleNamespace

import pytest

from fimbeam.pipeline.evaluation.answers import Answer, ended
from fimbeam.pipeline.evaluation.metrics import marks, shares


def scored(*cases):
    """Each is a middle, a completion and perhaps whether it stopped."""
    return shares([marks(SimpleNamespace(middle=middle), Answer("id", *answer)) for middle, *answer in cases])


@pytest.mark.parametrize(
    ("middle", "completion", "exact", "first_line"),
    [
        ("a = 1", "a = 1", 1, 1),
        ("a = 1", "a = 1 \n", 1, 1),
        ("a\r\nb", "a\nb", 1, 1),
        ("a = 1", "a = 1\n\n", 0, 1),
        ("a = 1", "a = 1\nb = 2", 0, 1),
        ("a = 1", " a = 1", 0, 0),
        ("a = 1", "a  = 1", 0, 0),
        ("a = 1", "\na = 1", 0, 0),
        ("if a:\n    b", "if a:\n  b", 0, 1),
        ("\n    b\n    c", "\n    b", 0, 1),
        ("\n    b", "\n    x", 0, 0),
        ("", "", 1, 1),
        ("", "\nb = 2", 0, 1),
        ("", "x", 0, 0),
    ],
)
def test_matches(middle, completion, exact, first_line):
    figures = scored((middle, completion))
    assert (figures["exact_match"], figures["first_line_match"]) == (exact, first_line)


def test_shares_over_several_holes():
    assert scored(("abcdef", "abc", True), ("名前", "x前", False), ("", "", True), ("", "x", True)) == {
        "exact_match": 1 / 4,
        "first_line_match": 1 / 4,
        "edit_similarity": (1 / 2 + 1 / 2 + 1 + 0) / 4,
        "characters_saved": 3 / 8,
        "stopped": 3 / 4,
        "rightly_empty": 1 / 2,
    }


def test_what_is_not_known_is_none():
    figures = scored(("a", "a", True), ("b", "b"))
    assert (figures["stopped"], figures["rightly_empty"]) == (None, None)
    assert scored(("", ""))["characters_saved"] is None


@pytest.mark.parametrize(
    ("middle", "completion", "expected"),
    [
        ("a", "a<EOT>b<end>", Answer("id", "a", True)),
        ("a", "a", Answer("id", "a")),
        ("'<end>'", "'<end>'", Answer("id", "'<end>'")),
    ],
)
def test_a_control_token_ends_an_answer_unless_the_middle_spells_it(middle, completion, expected):
    assert ended(Answer("id", completion), SimpleNamespace(middle=middle), ["<end>", "▁<EOT>"]) == expected
