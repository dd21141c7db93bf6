from itertools import pairwise
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from fimbeam.pipeline.verify.coverage import Coverage
from fimbeam.transforms.core.example import Example, Piece

EXACT = SimpleNamespace(samples=False, loses="", tokenizer=SimpleNamespace(cuts_text=True))
spans = st.sets(st.integers(0, 5), min_size=2, max_size=2).map(sorted)


def wrong(pieces, times=1):
    coverage = Coverage()
    for _ in range(times):
        coverage.expect("a", "train", 5, 1)
    coverage.add(Example([], pieces, 0), "train", EXACT)
    return coverage.wrong(EXACT)


@given(st.sets(st.integers(1, 4)), st.lists(spans, max_size=2), st.integers(0, 2))
def test_it_agrees_with_counting_each_byte(cuts, extra, dropped):
    pieces = [*extra, *list(pairwise([0, *sorted(cuts), 5]))[dropped:]]
    once = sorted(byte for start, end in pieces for byte in range(start, end)) == list(range(5))
    assert wrong([Piece("a", *span, chunk) for chunk, span in enumerate(sorted(pieces, key=min))]) == (
        [] if once else ["a"]
    )


def test_context_covers_nothing():
    whole, context = Piece("a", 0, 5, 0), Piece("a", 0, 5, 0, "context")
    assert (wrong([context, whole]), wrong([context])) == ([], ["a"])


def test_a_document_that_is_indexed_twice_is_covered_twice():
    whole = Piece("a", 0, 5, 0)
    assert (wrong([whole, whole], times=2), wrong([whole], times=2)) == ([], ["a"])
