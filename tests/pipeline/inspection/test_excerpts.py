import re

from hypothesis import given
from hypothesis import strategies as st

from fimbeam.pipeline.inspection.excerpts import shortened
from fimbeam.transforms.objectives.base import Segment


def test_the_ends_of_a_long_stretch_stay():
    text = "".join(f"{number}\n" for number in range(20))
    assert shortened([Segment("prefix", text)], 2) == [
        ("prefix", "0\n1\n"),
        ("gap", "… 16 lines …"),
        ("prefix", "\n18\n19\n"),
    ]
    assert shortened([Segment("text", "x" * 1000)], 1) == [
        ("text", "x" * 120),
        ("gap", "… 760 characters …"),
        ("text", "x" * 120),
    ]
    assert len(shortened([Segment("text", "x")] * 1000, 1)) == 81


@given(st.lists(st.sampled_from(["\n", "a", "b" * 100]), max_size=40).map("".join))
def test_a_gap_says_how_much_it_hides(text):
    short = shortened([Segment("text", text)], 2)
    if len(short) == 1:
        assert short == [("text", text)]
        return
    head, gap, tail = (part for _, part in short)
    count, unit = re.fullmatch(r"… ([\d,]+) (\w+) …", gap).groups()
    hidden = text.removeprefix(head).removesuffix(tail)
    assert head + hidden + tail == text
    assert int(count.replace(",", "")) == len(hidden.split("\n") if unit == "lines" else hidden)
