import pytest
from hypothesis import given
from hypothesis import strategies as st

from fimbeam.transforms.core.errors import Rejection
from tests.needs import shared_data

PAIRS = {"examples.objective": "pairs"}


def sides(make, example):
    return tuple(segment.text for segment in make.objective.segments(example) if segment.kind != "control")


def test_two_columns_come_back_framed(maker):
    make = maker(PAIRS)

    @given(st.text(min_size=1, max_size=40).filter(str.strip), st.text(min_size=1, max_size=80))
    def check(description, code):
        (example,) = make(code, description=description)
        assert sides(make, example) == (description, code)
        assert [ids[end] for ids in (example.input_ids, example.extras["labels"]) for end in (0, -1)] == [0] * 4

    check()


@pytest.mark.parametrize(
    ("language", "text", "pair"),
    [
        (
            "python",
            'class A:\n    def f(self):\n        """Größe.\n\n        More.\n        """\n        return 1\n'
            "def g():\n    pass\n",
            ("Größe.\n\nMore.", "def f(self):\n    return 1\n"),
        ),
        (
            "java",
            "class A {\n  /**\n   * Adds.\n   * Twice.\n   */\n  int f() {\n    return 1;\n  }\n}\n",
            ("Adds.\nTwice.", "int f() {\n  return 1;\n}\n"),
        ),
        (
            "go",
            "package a\n\n// F adds.\nfunc F() int {\n\treturn 1\n}\n",
            ("F adds.", "func F() int {\n\treturn 1\n}\n"),
        ),
        (
            "elixir",
            'defmodule A do\n  @doc """\n  Adds.\n  """\n  def f do\n    1\n  end\nend\n',
            ("Adds.", "def f do\n  1\nend\n"),
        ),
        ("powershell", "<# Adds. #>\nfunction F {\n    1\n}\n", ("Adds.", "function F {\n    1\n}\n")),
        ("rust", "/// Adds.\n/// Twice.\nfn f() -> u8 {\n    1\n}\n", ("Adds.\nTwice.", "fn f() -> u8 {\n    1\n}\n")),
    ],
)
def test_a_documented_function_loses_its_description(maker, language, text, pair):
    make = maker(PAIRS)
    assert [sides(make, example) for example in make(text, language=language, parse=True)] == [pair]


@pytest.mark.parametrize(("key", "side"), [("source_length", "description"), ("target_length", "code")])
def test_a_long_pair_is_rejected_with_its_length(maker, key, side):
    with pytest.raises(Rejection) as caught:
        maker(PAIRS | {f"pairs.{key}": 8})("@" * 7, description="@" * 7)
    assert caught.value.args == ("pair_too_long", f"its {side} has 9 tokens, and the limit is 8")


def test_one_long_function_does_not_cost_the_others(maker):
    make = maker(PAIRS | {"pairs.target_length": 30})
    text = 'def f():\n    """Short."""\n    return 1\n\ndef g():\n    """Long."""\n    return ' + "1 + " * 50 + "1\n"
    assert len(make(text, parse=True)) == 1
    assert [rejection.detail.split(":")[0] for rejection in make.skipped] == ["the function at line 5"]


def test_a_file_without_pairs_is_rejected(maker):
    with pytest.raises(Rejection, match="no documented function"):
        maker(PAIRS)("x = 1\n", parse=True)


@pytest.mark.parametrize(
    ("family", "code"),
    [
        ("tree", "def f(x):\n    return x + 1\n"),
        ("lexical", "def f ( x ) : NEW_LINE INDENT return x + 1 NEW_LINE DEDENT"),
    ],
)
def test_the_target_may_be_of_a_family_that_takes_only_code(maker, toy_tokenizer, family, code):
    make = maker(PAIRS | {"tokenizer.family": family}, shared_data("codegen") if family == "lexical" else toy_tokenizer)
    (example,) = make("def f(x):\n  return x+1\n", description="Add one (isn't hard).")
    assert sides(make, example) == ("Add one (isn't hard).", code)
    with pytest.raises(Rejection):
        make("def f(x):\n  return 'x\n", description="Broken.")
