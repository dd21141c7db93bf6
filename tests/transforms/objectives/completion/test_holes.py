import re
from collections import Counter
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fimbeam.transforms import Document
from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.objectives.completion.holes import Holes
from fimbeam.transforms.objectives.completion.quotas import quotas
from fimbeam.transforms.objectives.completion.source import CODE_LINE, Source
from fimbeam.transforms.objectives.settings import CompletionSettings
from fimbeam.transforms.syntax.parse import parse
from tests.manual import ROOT

TEXT = """\
def total(cart):
    tax = rate(cart.region, 2)
    cart.close()
    if tax:
        log(tax)
    return tax
"""
REAL = "".join(path.read_text() for path in sorted((ROOT / "transforms/engine").glob("*.py")))


def holes_of(text, count=10**9, language="python", **settings):
    holes = Holes(Source(Document("r", "p", text, language), ""), CompletionSettings(**settings), 128, Draws(0))
    return list(islice(iter(lambda: next(holes.choices(), None), None), count))


def shown(text, hole):
    before, after = hole.sides(text.encode())
    return f"{before.rpartition(chr(10))[2]}▮{text.encode()[hole.start : hole.end].decode()}▮{after}"


@pytest.mark.parametrize(
    ("kind", "cursor", "untyped", "expected"),
    [
        ("line", "dot", 0, "    cart.▮close()▮\n    if tax:\n        log(tax)\n    return tax\n"),
        ("line", "equals", 1, "    tax = ▮rate(cart.region, 2)▮\n"),
        ("line", "keyword", 1, "    if ▮tax:▮\n"),
        ("statement", "keyword", 0, "    if ▮tax:\n        log(tax)▮\n    return tax\n"),
        ("arguments", "bracket", 1, "        log(▮tax▮)\n    return tax\n"),
        ("arguments", "comma", 1, "    tax = rate(cart.region, ▮2▮)\n"),
        ("block", "indent", 0, "    ▮if tax:\n        log(tax)\n    return tax▮\n"),
        ("empty", "dot", 1, "    cart.close(▮▮)\n"),
        ("empty", "dot", 1, "    cart.close()▮▮\n"),
    ],
)
def test_a_hole_starts_at_a_pause_and_ends_where_its_kind_does(kind, cursor, untyped, expected):
    holes = holes_of(TEXT, kinds=kind, cursors=cursor, untyped_rate=untyped)
    assert expected in [shown(TEXT, hole) for hole in holes if hole.kind == kind]


def test_the_mix_follows_the_settings_and_prose_in_code_is_rare():
    holes, settings = holes_of(REAL, 400), CompletionSettings()
    kinds = Counter(hole.kind for hole in holes)
    assert all(abs(kinds[kind] / 400 - weight) < 0.07 for kind, weight in settings.kind_weights.items())
    assert {hole.cursor for hole in holes} == {*settings.cursor_weights, "end"}
    lines = REAL.split("\n")
    assert sum(lines[it.line].lstrip().startswith(("#", '"""', "from ", "import ")) for it in holes) < 400 * 0.03
    assert {hole.cursor for hole in holes_of(REAL, 50, kinds={"line": 1, "arguments": 1}, cursors="comma")} == {"comma"}


def test_statements_blocks_and_arguments_end_where_the_grammar_ends_a_node():
    root = parse(data := REAL.encode(), "python").root
    for hole in holes_of(REAL, 300, kinds={"statement": 1, "block": 1, "arguments": 1}):
        if hole.kind == "arguments":
            assert root.descendant_for_byte_range(hole.end, hole.end + 1).type in ")]"
        elif hole.kind != "line" and data[hole.end :].lstrip()[:1] not in b")]}":
            node = root.descendant_for_byte_range(hole.end - 1, hole.end)
            while node.end_byte == hole.end and not re.search("statement|definition|comment", node.type):
                node = node.parent
            assert node.end_byte == hole.end or data[hole.start : hole.end].endswith(b'"""'), shown(REAL, hole)[:200]


def test_a_language_without_a_grammar_gets_line_holes():
    holes = holes_of(text := "SELECT a.b, f(c)\nFROM d\n-- e\n", language="sql")
    assert {(hole.kind, text[hole.end]) for hole in holes} == {("line", "\n")}
    assert {"dot", "bracket", "comma", "name", "indent"} == {hole.cursor for hole in holes}


@given(st.text('ab é(),.="#:{}\n\t', min_size=1, max_size=80), st.sampled_from(["python", "go", "markdown", "rust"]))
def test_any_text_runs_out_of_holes_without_repeating_a_cursor_or_cutting_a_character(text, language):
    holes, data = holes_of(text, language=language), text.encode()
    assert len({hole.start for hole in holes}) == len(holes)
    for hole in holes:
        assert hole.start <= hole.end <= hole.untyped[0] <= hole.untyped[1] <= len(data)
        assert bool(data[hole.start : hole.end].decode()) == (hole.kind != "empty")


@given(st.lists(st.lists(st.integers(0, 500), min_size=1, max_size=9), min_size=1, max_size=4), st.integers(1, 300))
def test_the_shares_add_up_to_the_count_and_follow_the_weights(buckets, asked):
    buckets = [[CODE_LINE * lines for lines in bucket] for bucket in [*buckets, [100]]]
    quota = quotas(asked, {"train": dict(enumerate(map(sum, buckets)))})["train"]
    shares = [share for number, bucket in enumerate(buckets) for share in quota.shares(number, bucket, seed=0)]
    weights = [weight for bucket in buckets for weight in bucket]
    assert sum(shares) == asked
    assert all(abs(share - asked * weight / sum(weights)) < 1 for share, weight in zip(shares, weights, strict=True))


@pytest.mark.parametrize(
    ("asked", "lines", "holes"),
    [
        (0, 1000, (200, 20)),
        (0, 10**7, (100_000, 10_000)),
        (50, 1000, (50, 5)),
        (10**6, 1000, (4000, 400)),
        (0, 1, (1, 1)),
    ],
)
def test_the_count_has_a_default_and_a_ceiling_and_validation_is_as_dense(asked, lines, holes):
    found = quotas(asked, {"train": {0: lines * CODE_LINE}, "validation": {0: lines * CODE_LINE // 10}})
    assert (found["train"].holes, found["validation"].holes) == holes
