import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fimbeam.transforms.core.change import Hunk
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.syntax.diffs import hunks_between, unified

LINES = st.lists(st.sampled_from(["", "}", "a", "  b", "c"]), max_size=14)


@given(LINES, LINES)
@settings(max_examples=500)
def test_the_hunks_lead_from_one_text_to_the_other(old, new):
    hunks, text = hunks_between(old, new), list(old)
    for hunk in reversed(hunks):
        assert text[hunk.start : hunk.end] == hunk.removed != hunk.added
        text[hunk.start : hunk.end] = hunk.added
    assert text == new


@pytest.mark.parametrize("first", ["x", "y"])
def test_a_new_block_begins_with_its_head(first):
    a, b, c = ([f"func {name}() {{", "\tstart()", f"\t{name}()", "\tstop()", "}", ""] for name in "abc")
    assert hunks_between(["x", *a, *c, "z"], [first, *a, *b, *c, "w"])[-2] == Hunk(7, [], b)


def test_a_brace_that_stays_does_not_part_a_change():
    assert hunks_between(["a", "}", "b"], ["c", "}", "d"]) == [Hunk(0, ["a", "}", "b"], ["c", "}", "d"])]


def test_a_unified_diff_counts_the_lines_of_both_texts():
    old = list("abcdefghij")
    diff = unified(hunks_between(old, [*"xyabcdefghi"]), old)
    assert diff == "@@ -1,3 +1,5 @@\n+x\n+y\n a\n b\n c\n@@ -7,4 +9,3 @@\n g\n h\n i\n-j\n"


def test_changes_that_lie_very_far_apart_are_refused():
    lines = list(map(str, range(30_000)))
    assert hunks_between(lines, [*lines, "end"]) == [Hunk(30_000, [], ["end"])]
    with pytest.raises(Rejection, match="spread over"):
        hunks_between(lines, ["top", *lines, "end"])


def test_near_hunks_share_their_context():
    old = list("abcde")
    assert unified(hunks_between(old, list("xbcdy")), old) == "@@ -1,5 +1,5 @@\n-a\n+x\n b\n c\n d\n-e\n+y\n"
