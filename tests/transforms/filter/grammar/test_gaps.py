"""Valid code that a grammar cannot read is kept, and the damage that looks most like it is not."""

import pytest

from fimbeam.transforms.filter.grammar.examine import examine
from fimbeam.transforms.filter.grammar.settings import GrammarSettings
from fimbeam.transforms.syntax import parse as parsing
from fimbeam.transforms.syntax.grammars import parser_for
from fimbeam.transforms.syntax.outline import NO_ROWS
from tests.transforms.filter.grammar.test_examine import reason, verdict

SHELL = """#!/bin/bash
warn() {
  echo "$1" >&2
}

%s
if [ -n "$value" ]; then
  warn "found $value in ${HOME}"
fi

echo "done :-("
"""
KOTLIN = """package shop

%s

fun label(item: Item): String {
    return "$prefix${item.name} costs ${item.price} ("
}

val Item.short: String
    get() = name.take(3)
"""
GAPS = [
    ("shell", SHELL % 'value="${SEARCH:+$SEARCH;}lib"'),
    ("shell", SHELL % 'value="${KINDS:-a|b|c}"'),
    ("shell", SHELL % 'value="${value%]*}"'),
    ("shell", (SHELL % 'value="${KINDS:-a|b|c}"').replace("\n\n", "\n") + 'warn "${value}" "$1"\n' * 40),
    ("kotlin", KOTLIN % 'val folder = $$"${env.data}/shop"'),
    ("kotlin", KOTLIN % "context(log: Log)\nfun note(text: String) = log.add(text)"),
    ("c++", "int f(int a) {\n#if 0\n  if (a) {\n#endif\n  return a;\n}\n"),
    ("c++", "int f(int a) {\n  if (a) {\n#if 0\n  }}\n#else\n  }\n#endif\n  return a;\n}\n"),
    ("c++", "void f() {\n  EM_ASM({ console.log(`at ${place}`); });\n}\n"),
    ("swift", "import Foundation\n\nfunc f() {\n    let a = /<b\\s+n=[\"'](?<n>[^\"']+)[\"']/\n    use(a)\n}\n"),
    ("c++", "constexpr int f(int n) {\n  if consteval { Pair p{{n}}; return p.a; }\n  return n;\n}\n"),
]


@pytest.mark.parametrize(("language", "text"), GAPS)
def test_a_gap_in_the_grammar_is_no_damage_with_or_without_a_final_line_end(language, text):
    assert parser_for(language).parse(text.encode()).root_node.has_error
    assert [verdict(text, language), verdict(text.rstrip(), language)] == [language] * 2


@pytest.mark.parametrize(("language", "text"), GAPS)
def test_a_gap_hides_no_cut(language, text):
    opening = {"shell": 'if true; then\n  echo "a', "kotlin": "fun more() {\n    val a = 1\n", "c++": "void g() {\n"}
    assert reason(text + opening.get(language, "func g() {\n"), language) == "cut_off"


@pytest.mark.parametrize(("language", "text"), GAPS)
def test_a_gap_hides_no_placeholder(language, text):
    assert reason(text.replace("\n", "\n{% if fast %}\n", 1), language) == "unfilled_template"


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("c", "int a;\n#define LAST 3"),
        ("c", "BEGIN_DECLS\nint size(void);\nEND_DECLS"),
        ("c++", '#include "box.hpp"'),
        ("c#", "#if DEBUG\nclass A {}\n#endif"),
        ("go", "package a\n\ntype Name string"),
        ("objective-c", "NS_ASSUME_NONNULL_BEGIN\n@interface A : NSObject\n@end\nNS_ASSUME_NONNULL_END"),
        ("shell", "cat <<END\ntext\nEND"),
    ],
)
def test_a_whole_file_needs_no_final_line_end(language, text):
    assert verdict(text, language) == language


def test_objective_c_needs_its_end_but_not_after_a_forward_declaration():
    header = "NS_ASSUME_NONNULL_BEGIN\n@protocol Sized;\n@interface Box : NSObject\n- (int)size;\n"
    assert reason(header, "objective-c") == "cut_off"
    assert reason(header + "@end\nNS_ASSUME_NONNULL_END\n", "objective-c") == "objective-c"


@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_cut_inside_a_here_document_or_a_string_is_caught(ending):
    assert verdict(f"cat <<'END'\nsome\ntext{ending}", "shell") == "cut_off 1:5: a here-document is never closed"
    assert reason(f"return {{\n  help = [[\nSee https://a.b/c\n\nIt is `on` here.\n\nMore{ending}", "lua") == "cut_off"
    assert reason(f'name = """sho\np{ending}', "python") == "cut_off"


@pytest.mark.parametrize(
    ("language", "valid", "template"),
    [
        ("shell", "podman ps --format={{.Names}}\n", "podman ps {{ .Values.flags }}\n"),
        ("shell", "pactl get-sink-mute @DEFAULT_SINK@\n", "pactl get-sink-mute @SINK@\n"),
        ("shell", "sed s/@NAME@/shop/ a.in\nsed s@old@new@ b\n", "sed s/name/@NAME@/ a.in\n"),
        ("scala", "inline def name =\n  ${Macros.name}\n", "def name = ${Macros.name}\n"),
        ("powershell", "Write-Host ${name} 3MB/s ?? ]\n", "$a = {{ .Values.name }} ]\n"),
        ("c++", "Pair p{{n}}; NEW SYNTAX HERE;\n", "int {{n}} = 1;\n"),
    ],
)
def test_a_language_s_own_syntax_is_no_placeholder(language, valid, template):
    assert [reason(valid, language), reason(template, language)] == [language, "unfilled_template"]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("help.BLADE.php", "Ask at the desk.\n", "php"),
        ("", "@props(['title'])\n<h2>Title</h2>\n", "php"),
        ("", "Dear {{ $name }},\n\nyour order has left.\n", "php"),
        ("", "<!DOCTYPE html>\n<html><body>@yield('main')</body></html>\n", "php"),
        ("", "<html><title>{{ title }}</title></html>\n", "php"),
        ("", "{% extends 'base.html' %}\n", "php"),
        ("footer.php", "</main>\n<footer>The shop</footer>\n", "php"),
        ("index.php", "<html><style>@media (x) {}</style><body>Bad gateway</body></html>\n", "wrong_language"),
        ("index.php", "@cache\ndef size(a):\n    return {a: {1}}\n", "wrong_language"),
    ],
)
def test_a_view_needs_no_php_tag(path, text, expected):
    assert reason(text, "php", path) == expected


def test_a_terminal_s_colour_codes_are_no_nesting():
    assert verdict('shown = "\\x1b[1;31mred\\x1b[0m"\n' * 600, "python") == "python"


def test_a_typical_line_does_not_excuse_text_that_is_no_code():
    assert reason("package tables\n\n" + "1, 2, 3,\n" * 50, "go") == "syntax"


def test_a_file_that_exhausts_the_parser_is_kept_without_an_outline_if_it_is_whole(monkeypatch):
    monkeypatch.setattr(parsing, "MAX_RECOVERY", 1)
    text = "package a\n\n" + "func f() {\n\tnew ? ? ? syntax\n}\n\nfunc g() int {\n\treturn 1 + 2\n}\n\n" * 200
    assert examine(text.encode(), "go", "a.go", GrammarSettings(), outline=True) == ("go", NO_ROWS)
    assert reason(text + "func h() {\n", "go") == "parser_lost"
    assert reason(text, "go", tolerance={"go": 0.5}) == "parser_lost"
