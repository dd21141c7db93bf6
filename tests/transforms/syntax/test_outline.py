from statistics import mean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fimbeam.transforms.syntax.grammars import GRAMMARS, parser_for
from fimbeam.transforms.syntax.outline import NO_ROWS, Outline, pack_rows
from fimbeam.transforms.syntax.outliner import MAX_SPAN, outline_of
from fimbeam.transforms.syntax.parse import parse
from tests.transforms.filter.grammar.samples import SAMPLES

LONG = "".join(
    f"# größe {n}\n@cache\ndef f{n}(a):\n    b = g(a, {n}) + 1\n    return [b, a]\n\n\n" for n in range(1200)
)


def outline(text, language):
    source = text.encode()
    return source, Outline.unpack(outline_of(parse(source, language)))


def assert_on_sound_nodes(source, language, found):
    nodes = [parser_for(language).parse(source).root_node]
    for node in nodes:
        nodes += node.children
    assert {*map(tuple, found.nodes.tolist())} <= {node.byte_range for node in nodes if node.is_named}
    parts = [span for span in found.functions.reshape(-1, 2).tolist() if span != [0, 0]]
    for start, end in [*found.nodes.tolist(), *found.siblings.tolist(), *parts]:
        assert start < end
        assert any(node.start_byte == start for node in nodes)
        assert any(node.end_byte == end for node in nodes)
        assert not [n for n in nodes if (n.is_error or n.is_missing) and n.start_byte <= end and start <= n.end_byte]


def test_every_language_has_a_sample():
    assert SAMPLES.keys() == GRAMMARS.keys()


@pytest.mark.parametrize("language", SAMPLES)
def test_functions_have_their_bodies_and_doc_comments(language):
    text, expected = SAMPLES[language]
    source, found = outline(text, language)
    assert [(source[a:b].decode(), source[c:d].decode()) for _, _, a, b, c, d in found.functions] == expected
    assert len(found.nodes) and len(found.siblings)
    assert_on_sound_nodes(source, language, found)


@settings(max_examples=400)
@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 200), st.integers(0, 9), st.text("{}()\"'é@# \n", max_size=3))
def test_spans_avoid_errors_in_any_edited_file(language, at, removed, inserted):
    text = SAMPLES[language][0]
    source, found = outline(text[:at] + inserted + text[at + removed :] + "\n", language)
    assert_on_sound_nodes(source, language, found)


@pytest.mark.parametrize("language", SAMPLES)
def test_a_missing_final_line_end_changes_no_function_and_no_offset_is_past_the_end(language):
    text = SAMPLES[language][0]
    source, found = outline(text.rstrip(), language)
    assert np.array_equal(found.functions, outline(text, language)[1].functions)
    assert all(table.max(initial=0) <= len(source) for table in vars(found).values())


def test_a_span_that_would_hold_the_missing_line_end_stops_before_it():
    source, found = outline("int a;\n#define WIDTH_OF_THE_BOARD_IN_CELLS 8", "c")
    assert [7, len(source)] in found.nodes.tolist()


def test_a_function_starts_at_its_decorator():
    source, found = outline(SAMPLES["python"][0], "python")
    assert source[slice(*found.functions[0, :2])] == b"@property\n    def size(self):\n        return self.count"


@pytest.mark.parametrize(
    ("language", "lines"),
    [
        ("c", ["/* größe 尺寸 */", "#ifdef DEBUG", 'void show(void) { puts("é"); }']),
        ("c++", ["namespace shop {", "  // größe"]),
        ("elixir", ["  # 尺寸", "  def short(n), do: n"]),
        ("julia", ['"größe"', "function hook end", "# 尺寸"]),
        ("objective-c", ["@implementation Cart", "/// größe", "+ (void)reset { [shared clear]; }"]),
        ("zig", ["const Cart = struct {", "    /// größe", 'test "size" {']),
        ("python", ["class Cart:", "    def twice(self):", "    def hook(self):"]),
        ("ruby", ["class Cart", "  # 尺寸"]),
    ],
)
def test_breaks_stand_between_definitions_and_before_their_comments(language, lines):
    source, found = outline(SAMPLES[language][0], language)
    assert [source[at:].decode().split("\n")[0] for (at,) in found.breaks] == lines


def test_a_table_of_constants_has_breaks_but_not_one_a_line():
    source, found = outline("".join(f"#define REGISTER_{n} {n}\n" for n in range(1000)), "c")
    assert all(source.startswith(b"\n#define", at - 1) for (at,) in found.breaks)
    assert 1000 < np.diff([0, *found.breaks[:, 0]]).max() < 1100


def test_every_stretch_of_a_long_file_has_spans():
    source, found = outline(LONG, "python")
    assert len(found.functions) == 1200
    assert all(source.startswith(b"# gr", at) for (at,) in found.breaks)
    for table in found.nodes, found.siblings:
        assert np.diff([0, *table[:, 0], len(source)]).min() >= 0
        assert np.diff([0, *table[:, 0], len(source)]).max() < 6000
        assert (table[:, 1] - table[:, 0]).max() <= MAX_SPAN
    assert any(source[start:end].count(b"def ") > 1 for start, end in found.siblings)


def test_larger_nodes_are_drawn_more_often():
    short, long = "a" * 10, "b" * 100
    drawn = []
    for n in range(200):
        source, found = outline(f"x{n} = [{short}, {long}]\n" + "pass\n" * 150, "python")
        drawn.append([source[start:end].decode() for start, end in found.nodes])
    assert mean(long in nodes for nodes in drawn) > 5 * mean(short in nodes for nodes in drawn) > 0


@pytest.mark.parametrize(("language", "comment"), [("lua", "--"), ("rust", "///"), ("go", "//")])
def test_comments_are_not_drawn_as_nodes(language, comment):
    assert not len(outline(f"{comment} {'prose ' * 12}\n" * 100, language)[1].nodes)


def test_a_very_deep_tree_needs_no_recursion_and_is_sampled_only_where_shallow():
    source, found = outline("n = " + "1+" * 100_000 + "1\n" + LONG, "python")
    assert len(found.functions) == 1200
    assert not [start for start, _ in found.nodes if 70_000 < start < 190_000]
    assert found.nodes[-1, 0] > len(source) - 6000


def test_packing_round_trips():
    _, found = outline(LONG, "python")
    again = Outline.unpack(pack_rows(*(table.tolist() for table in vars(found).values())))
    assert all(len(table) and np.array_equal(table, getattr(again, name)) for name, table in vars(found).items())
    assert Outline.unpack(NO_ROWS).functions.shape == Outline.unpack(b"").functions.shape == (0, 6)
