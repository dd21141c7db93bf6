import pytest

from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.filter.grammar.examine import examine
from fimbeam.transforms.filter.grammar.settings import RULES, GrammarSettings
from fimbeam.transforms.syntax.grammars import GRAMMARS, parser_for
from tests.transforms.filter.grammar.samples import SAMPLES


def verdict(text, language, path="file", **settings):
    """The language of a kept file, or why it was rejected."""
    try:
        return examine(text.encode(), language, path, GrammarSettings(**settings), outline=True)[0]
    except Rejection as rejection:
        return f"{rejection.reason} {rejection.detail}"


def reason(*arguments, **settings):
    return verdict(*arguments, **settings).split()[0]


@pytest.mark.parametrize("language", SAMPLES)
class TestEveryLanguage:
    def test_valid_and_empty_files_are_kept(self, language):
        text = SAMPLES[language][0]
        assert [verdict(valid, language) for valid in (text, text.rstrip(), "", "\n")] == [language] * 4

    def test_a_cut_inside_a_function_is_caught(self, language):
        text, functions = SAMPLES[language]
        cut = text[: text.index(functions[0][0] if functions else "name =")]
        assert reason(cut, language) == ("indentation" if language == "python" else "cut_off")

    def test_a_conflict_is_caught(self, language):
        text = SAMPLES[language][0]
        first = text.count("\n") + 1
        conflicted = text + "<<<<<<< HEAD\na\n=======\n>>>>>>> main\n"
        assert verdict(conflicted, language) == f"merge_conflict {first}:1: a merge left its markers"

    def test_an_error_page_is_caught(self, language):
        for page in "<html><body>Gone</body></html>", "\n<!-- cached -->\n<!DOCTYPE html>\n<p>Gone", "<?xml ?><a/>":
            assert reason(page, language) == "wrong_language"

    def test_an_unfilled_template_is_caught(self, language):
        first, rest = SAMPLES[language][0].split("\n", 1)
        assert reason(f"{first}\n{{% if cache %}}\n{rest}{{% endif %}}\n", language) == "unfilled_template"

    def test_the_table_names_only_kinds_that_the_grammar_has(self, language):
        family = {"javascript": "typescript", "c": "c++"}.get(language, language)
        grammar, known = GRAMMARS[language], parser_for(family).language
        kinds = "call" if grammar.defines_by_calls else f"{grammar.functions} {grammar.containers} {grammar.lists}"
        assert [kind for kind in kinds.split() if not known.id_for_node_kind(kind, True)] == []


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("c", '#ifdef __cplusplus\nextern "C" {\n#endif\nint f(void);\n#ifdef __cplusplus\n}\n#endif\n'),
        ("c", "char *next(va_list ap) {\n  return va_arg(ap, char *);\n}\n"),
        ("c", "#ifdef WIDE\nint f(long a) {\n#else\nint f(int a) {\n#endif\n  return a; /* { */\n}\n"),
        (
            "c",
            "#define BEGIN do { /* open */ \\\n  lock(\n"
            "static int __init start(void) { return '{'; }\nmodule_init(start)",
        ),
        ("python", "def pick[K = int](k: K): return k"),
        ("python", "lazy import csv"),
        ("rust", "pub macro twice($a:expr) {\n    $a + $a\n}\n"),
        ("go", "package a\n\nvar page = `{{ .Name }} <%= x %> /*`\nvar later = new syntax\n"),
    ],
)
def test_macros_and_new_syntax_are_kept(language, text):
    assert parser_for(language).parse(text.encode()).root_node.has_error
    assert verdict(text, language) == language
    assert reason(text, language, tolerance={language: 0, "c++": 0}) == "syntax"


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("python", '"""Title\n=======\n\n>>>>>>> f()\nArgs:\nnone\n"""\nsizes = {\n1:\n2}\n'),
        ("python", "if (a and\n        b):  # why:\n# note\n\n    go()\nx = 1; y = 2\n  # aside\n"),
        ("python", 'print "old"\nfor a in b:\n\tpass\n'),
        ("shell", 'rm build/*\necho "{{ name }}" ${HOME} # {% if %}\ncat <<END\n@VERSION@\nEND\n'),
        ("scala", 'val a = s"${b} {{ c }}"\n'),
        ("javascript", "<!-- hide from old browsers\nvar all = 'src/*';\n// -->\n"),
        ("rust", "///* A list item\nfn a() {}\n"),
        ("java", "class A {}\n// reads src/*\n"),
        ("php", "<!DOCTYPE html>\n<p><?= $name ?></p>\n"),
    ],
)
def test_text_that_only_looks_like_damage_is_kept(language, text):
    assert verdict(text, language) == language


@pytest.mark.parametrize(
    ("path", "given", "text", "found"),
    [
        ("box.h", "c", "template <class T> struct Box { T get() const; };", "c++"),
        ("box.h", "c", "namespace box {\nint size();\n}\n", "c++"),
        ("box.h", "c", "/* Which class of box? */\nint size(int class);\n", "c"),
        ("box.h", "c", "#import <Foundation/Foundation.h>\n@interface Box : NSObject\n@end\n", "objective-c"),
        ("tag.ts", "typescript", "const Tag = () => <b>hi</b>;", "tsx"),
        ("n.tsx", "tsx", "const n = <number>raw;", "typescript"),
        ("tag.js", "javascript", "const Tag = () => <b>hi</b>;", "javascript"),
        ("flow.js", "javascript", "// @flow\nconst Tag = (name: string): Node => <b>{name}</b>;", "tsx"),
    ],
)
def test_the_grammar_that_fits_names_the_language(path, given, text, found):
    assert verdict(text, given, path) == found


DAMAGED = [
    ("go", "<<<<<<< a\n=======\n>>>>>>> b\n", "merge_conflict 1:1: a merge left its markers"),
    ("ruby", "\n  <HTML>", "wrong_language 2:3: it is HTML or XML"),
    ("php", "echo 1;\n", "wrong_language 1:1: no PHP opening tag"),
    ("c", "package a.b;\nimport c.D;\n", "wrong_language 1:10: 4 nodes are out of place, but 0 as java"),
    ("java", 'class A { String größe = "é" + ${name}; }', "unfilled_template 1:32: a placeholder stands in the code"),
    ("c", "#ifndef A\n#define A\nint a;\n", "cut_off 3:7: brackets, blocks or quotes still open at the end: 1"),
    ("ruby", "class A\n  def b\n    c\n", "cut_off 3:6: brackets, blocks or quotes still open at the end: 2"),
    ("javascript", "import a from './a", "cut_off 1:19: brackets, blocks or quotes still open at the end: 1"),
    ("scala", "val a = 1\n/** Adds\n * one", "cut_off 2:1: a comment is never closed"),
    ("java", "import java.util.", "cut_off 1:18: the last line is unfinished"),
    ("python", "if ready:\ngo()\n", "indentation 1:9: no indented block follows"),
    ("python", "class A:\n def f(self):  # why\n  # note\n return 1\n", "indentation 2:13: no indented block follows"),
    ("python", "def f():\n    a()\nb()\n    c()\n", "indentation 4:5: an indent follows no block's header"),
    ("go", "1, 2, 3,\n" * 50, "syntax 1:1: 74.63% of the nodes are out of place, over 15.00%"),
]


@pytest.mark.parametrize(("language", "text", "expected"), DAMAGED)
def test_a_rejection_names_its_rule_and_place_and_the_rule_can_be_switched_off(language, text, expected):
    assert verdict(text, language) == expected
    rule = expected.split()[0]
    assert reason(text, language, allow=(rule,)) != rule
    assert verdict(text, language, allow=RULES) == language


def test_nesting_is_refused_before_it_can_crash_the_parser():
    def nested(levels):
        return "".join("\t" * level + "while x:\n" for level in range(levels)) + "\t" * levels + 'y = "z"\n'

    assert verdict(nested(300), "python") == "python"
    assert verdict(nested(520), "python", allow=RULES) == "too_deep 521:1: 520 different indents, over 300"
    assert verdict("x = " + "[" * 1000 + "]" * 1000, "python") == "python"
    assert verdict("x = " + "[" * 1001 + "]" * 1001, "python") == "too_deep 1:1005: brackets are 1001 deep, over 1000"


def test_endless_error_recovery_is_stopped_by_steps_not_seconds():
    first, second = (verdict("16, 16, 16,\n" * lines, "c") for lines in (40_000, 80_000))
    assert first == second
    assert first.startswith("parser_lost ")


@pytest.mark.parametrize("settings", [{"allow": ("too_deep",)}, {"tolerance": {"cobol": 0.1}}])
def test_an_unknown_rule_or_language_is_refused(settings):
    with pytest.raises(RequestError, match=r"names '\w+'\. Choose among"):
        GrammarSettings(**settings)
