import ast
import inspect
import io
import sys
import tokenize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fimbeam.transforms.core.errors import Rejection

EXAMPLE = 'def f(x):\n    """Add one."""\n    return x+1  # inc\n'


def tokens(tokenizer, source):
    return " ¦ ".join(tokenizer.tokenize(source, "python"))


def again(tokenizer, source):
    return tokenizer.decode(tokenizer.encode(source, language="python"), language="python")


@pytest.mark.parametrize(
    ("settings", "docstring", "comment"),
    [
        ({"keep_comments": False}, "", ""),
        ({}, '""" Add ▁ one . """ ¦ NEW_LINE ¦ ', "# ▁ inc ENDCOM ¦ "),
        ({"process_strings": False}, '"""Add one.""" ¦ NEW_LINE ¦ ', "# inc ENDCOM ¦ "),
    ],
)
def test_comments_and_strings_follow_the_settings(toy, settings, docstring, comment):
    head = "def ¦ f ¦ ( ¦ x ¦ ) ¦ : ¦ NEW_LINE ¦ INDENT"
    assert tokens(toy(**settings), EXAMPLE) == f"{head} ¦ {docstring}return ¦ x ¦ + ¦ 1 ¦ {comment}NEW_LINE ¦ DEDENT"


@pytest.mark.parametrize(
    ("literal", "token"),
    [
        ('"a\\tb c_d 3.14"', '" a\\tb ▁ c _ d ▁ 3.14"'),
        ('"1"', '"1"'),
        ('""', '" "'),
        ('rb"ab"', 'rb " ab "'),
        ('f"if x"', 'f" if▁ x "'),
    ],
)
def test_a_string_is_spread_into_words(toy, literal, token):
    assert toy().tokenize(f"x = {literal}", "python")[2] == token


@pytest.mark.parametrize(
    "save",
    [lambda text: text.replace("\n", "\r\n"), lambda text: text.replace("\n", "\r"), "\ufeff".__add__, str.strip],
)
def test_line_ends_and_a_byte_order_mark_change_nothing(toy, save):
    assert tokens(toy(), save(EXAMPLE)) == tokens(toy(), EXAMPLE)


@pytest.mark.parametrize("process_strings", [True, False])
@pytest.mark.parametrize(
    "source",
    [
        'x = "a\\r\\n" + "a. b" + "a\\"b" + \'it\\\'s\' + "c\\\\" + "" "" + rb"\\""\n',
        'x = """a\\"""" + """"b""" + \'\'\'"""\'\'\'\n',
        "x = 1 .real + 1. .imag + (1. if y else .5)\n",
        'x = r"""a\nb""" + "c\\\nd"\n',
        'x = f"{y:\'^9}" + f"{{" + f"\\{y}" + f"{y[1:2]!r:{w}}" + f"""{\ny}"""\n',
        'x = (\n    "a"\n    "b"\n)\ny = \\\n    "c"\n',
        "NEW_LINE = INDENT + DEDENT + MY_NEW_LINE + X_INDENT + INDENTED + ENDCOM\n",
        'x = "NEW_LINE STRNEWLINE TABSYMBOL ENDCOM INDENT STOKEN00 # x@@ y"\n',
        "if x:\n\ty\n\f\tz\n",
    ],
)
@pytest.mark.filterwarnings("ignore:.*invalid escape")
def test_awkward_code_keeps_its_meaning(toy, source, process_strings):
    assert ast.dump(ast.parse(again(toy(process_strings=process_strings), source))) == ast.dump(ast.parse(source))


@pytest.mark.parametrize("string", ['f"{x["a"]:{y["b"]}}"', 'f"{f"{"#"}"}"', 'f"""{x # it\'s\n}"""', 't"{x["a"]}"'])
def test_newer_f_strings_are_one_token_in_every_python(toy, string):
    assert len(toy().tokenize(f"y = {string} + 1", "python")) == 6
    assert again(toy(), f"y = {string} + 1") == f"y = {string} + 1\n"


@given(st.text("ab1 \t\n\r\\\"'#{}._é"), st.sampled_from(["", "r", "u"]))
def test_any_string_keeps_its_value(toy, value, prefix):
    source = f"x = {prefix}{value!r} ; y = 1\n"
    assert again(toy(), source) == source


def test_a_block_that_held_only_a_docstring_keeps_a_body(toy):
    source = 'class A:\n    def f():\n        """Doc."""\nx = 1\ndef g():\n    """Doc."""\n'
    expected = "class A :\n    def f ( ) :\n        pass\nx = 1\ndef g ( ) :\n    pass\n"
    assert again(toy(keep_comments=False), source) == expected


def test_an_f_string_is_no_docstring(toy):
    assert again(toy(keep_comments=False), 'f"{go()}"\n') == 'f"{go()}"\n'


def test_shortening_runs_spares_escapes(toy):
    assert again(toy(), '"""so ======= \\U0000000a \\\\\\\\\\\\"""\n') == '"""so ===== \\U0000000a \\\\\\\\\\\\"""\n'


@pytest.mark.parametrize(
    ("source", "detail"),
    [
        ("x = 1\ny = 'a\n'", "line 2: a string never ends"),
        ('x = f"{y"\n', "line 1: a string never ends"),
        ("if x:\n    y\n  z\n", "line 3: its indentation matches no outer level"),
        ("x = 1\ny = (2,\n", "line 2: the file ends inside this statement"),
        ("x = 1)\n", "line 1: a bracket is closed that was never opened"),
    ],
)
def test_what_will_not_lex_is_rejected_with_its_place(toy, source, detail):
    with pytest.raises(Rejection) as caught:
        toy().encode(source, language="python")
    assert (caught.value.reason, caught.value.detail) == ("will_not_lex", detail)


def test_deep_nesting_needs_no_recursion(toy):
    source = "x = " + 'f"{' * 3000 + "1" + '}"' * 3000 + "\n"
    assert again(toy(), source) == source


def test_code_tokens_are_those_of_the_standard_library(toy):
    source = inspect.getsource(inspect)
    kinds = {tokenize.NEWLINE: "NEW_LINE", tokenize.INDENT: "INDENT", tokenize.DEDENT: "DEDENT"}
    theirs, depth = [], 0
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if sys.version_info >= (3, 12):
            depth += (token.type == tokenize.FSTRING_START) - (token.type == tokenize.FSTRING_END)
        if not depth and token.type in (tokenize.NAME, tokenize.NUMBER, tokenize.OP, *kinds):
            theirs.append(kinds.get(token.type, token.string))
    ours = toy().tokenize(source, "python")
    assert [token for token in ours if token[0] != "#" and token[-1] not in "\"'"] == theirs
