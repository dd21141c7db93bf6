import pytest
from hypothesis import given
from hypothesis import strategies as st

from fimbeam.transforms.syntax.blanking import blanked
from fimbeam.transforms.syntax.languages import LANGUAGES
from fimbeam.transforms.syntax.lines import Lines
from fimbeam.transforms.syntax.outline import Outline
from fimbeam.transforms.syntax.outliner import outline_of
from fimbeam.transforms.syntax.parse import parse
from fimbeam.transforms.syntax.symbols import defined_names, outside_bodies


@pytest.mark.parametrize(
    ("language", "text", "code"),
    [
        ("python", 'f("a(#", b)  # c(\n', 'f(""""", b)'),
        ("python", "x = '''a\n(b'''\ny = 1", 'x = """"""""""\ny = 1'),
        ("python", "from a import (\n  b,\n)\nimport c\nimported = 1", "imported = 1"),
        ("go", 'import (\n\t"a"\n)\nvar a = `(\n`; b := \'"\' /* (\n */', 'var a = """"; b := """'),
        ("rust", "use a::{b::{c},\n d};\nfn f<'a>(x: &'a u8) { '(' }", 'fn f<\'a>(x: &\'a u8) { """ }'),
        ("rust", 'f(r#"a"("#, r"\\")', 'f(r""""""", r""")'),
        ("typescript", "export { a } from 'b'\nexport const c = f(/[`(]/, d / 2)", 'export const c = f("""""", d / 2)'),
        ("java", "package a.b;\nimport c.D;\n/** ( */ class E {} // }", "class E {}"),
        ("shell", "echo $# ${#a} # b", "echo $# ${#a}"),
        ("html", "<!-- a\nb --><p>", "<p>"),
    ],
)
def test_comments_imports_and_strings_are_blanked(language, text, code):
    assert blanked(text.encode(), language).decode().strip() == code


@given(st.text("\"'`\\/*#-<!>(){} \nr;import ü", max_size=60), st.sampled_from(sorted(LANGUAGES)))
def test_blanking_moves_no_offset(text, language):
    assert len(blanked(text.encode(), language)) == len(text.encode())


PYTHON = """\
def f(a):
    b = g(
        a,
    )
    if b:  # (
        return \"\"\"
x\"\"\"
# far left
    else:
        c = 1

    return c


d = 1
"""
GO = """\
func f() {
	switch a {
	case 1:
		b()
	default:
		c().
			d()
	}
	if e {
	} else {
		g()
	}
}
"""
RUBY = "def f\n  if a\n    b\n  end\n  c\nend\n"


@pytest.mark.parametrize(
    ("language", "text", "statements", "blocks"),
    [
        ("python", PYTHON, {0: 11, 1: 3, 4: 9, 5: 6, 9: 9, 11: 11, 14: 14}, {0: 14, 1: 11, 2: 2, 5: 6, 9: 9}),
        ("go", GO, {0: 12, 1: 7, 2: 3, 3: 3, 4: 6, 5: 6, 8: 11, 10: 10}, {1: 11, 3: 3, 5: 6, 10: 10}),
        ("ruby", RUBY, {0: 5, 1: 3, 2: 2, 4: 4}, {1: 4, 2: 2}),
    ],
)
def test_statements_and_blocks_end_on_their_last_lines(language, text, statements, blocks):
    lines = Lines(text.encode(), language)
    found = {line: lines.statement_end(line, 30) for line in range(len(lines))}
    assert {line: last for line, last in found.items() if last is not None} == statements
    assert {line: lines.block_end(line, 30) for line in blocks} == blocks
    assert lines.statement_end(0, 2) is None


@pytest.mark.parametrize(
    ("language", "text", "statements"),
    [
        ("python", "@a\n@b.c(\n    1,\n)\ndef f():\n    pass\ng()\n", {0: 5, 1: 5, 4: 5, 5: 5, 6: 6}),
        ("java", "@A @B(1)\nvoid f() {\n}\n@C int d;\nint e;\n", {0: 2, 1: 2, 3: 3, 4: 4}),
        ("rust", "#[test]\nfn f() {\n}\nfn g() {}\n", {0: 2, 1: 2, 3: 3}),
        ("c#", "[Fact]\nvoid F()\n{\n}\nint g;\n", {0: 3, 1: 3, 4: 4}),
        ("ruby", "@a.b(1)\nc\n", {0: 0, 1: 1}),
        ("python", "a = {\n    b: c\n    for b in d\n    if b\n}\n", {0: 4}),
        ("python", "with a:\n    import b\nc()\n", {2: 2}),
    ],
)
def test_a_decorator_a_clause_or_a_header_is_no_statement_by_itself(language, text, statements):
    lines = Lines(text.encode(), language)
    found = {line: lines.statement_end(line, 30) for line in range(len(lines))}
    assert {line: last for line, last in found.items() if last is not None} == statements


def test_the_closing_bracket_is_that_of_the_innermost_call():
    lines = Lines(text := b'f(a, g(b)[0], ")", {c: d},\n  e)\n', "python")
    closers = {word: lines.closing_bracket(0, text.index(word), 99) for word in (b"f", b"a", b"b", b"0", b"d")}
    assert closers == {b"f": None, b"a": 30, b"b": 8, b"0": 11, b"d": None}


@pytest.mark.parametrize(
    ("language", "text", "names"),
    [
        (
            "python",
            "LIMIT = 1\nclass Cart(Base):\n    size: int\n    @cached\n    def add(self):\n        x = 1\n",
            "LIMIT Cart size add",
        ),
        ("go", "package a\ntype Cart struct {\n\tSize int\n}\nfunc (c *Cart) Add() {\n\tx := 1\n}\n", "Cart Size Add"),
        (
            "rust",
            "pub(crate) struct Cart<T> {\n    pub size: T,\n}\npub fn add<T>(a: T) {\n    let x = 1;\n}\n",
            "Cart size add",
        ),
        (
            "typescript",
            "export interface Cart extends B {\n  size?: number\n}\nexport const add = () => {\n  let x = 1\n}\n",
            "Cart size add",
        ),
        (
            "java",
            "public class Cart extends B {\n  int size;\n  public List<A> add(A a) {\n    int x = 1;\n  }\n}\n",
            "Cart size add",
        ),
    ],
)
def test_the_names_outside_bodies_are_defined(language, text, names):
    lines = Lines(data := text.encode(), language)
    offsets = defined_names(lines, outside_bodies(lines, Outline.unpack(outline_of(parse(data, language)))))
    assert offsets.count(-1) == len(offsets) - len(names.split())
    assert [at for at in offsets if at >= 0] == [
        text.index(name, text.index("\n") * (language == "go")) for name in names.split()
    ]
