import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.filter.grammar import judge as module
from fimbeam.transforms.filter.grammar.judge import check_grammars, has_grammar, judge
from fimbeam.transforms.filter.grammar.languages import GRAMMARS
from fimbeam.transforms.filter.grammar.outline import Outline
from fimbeam.transforms.filter.grammar.settings import GrammarSettings

HEADER = Document("shop", "box.h", "template <class T> T same(T a) { return a; }\n", "c", stars=3)


def crash(*arguments):
    os.kill(os.getpid(), signal.SIGKILL)


def hang(*arguments):
    time.sleep(600)


def test_a_kept_document_gains_its_language_and_outline():
    assert judge(HEADER, GrammarSettings(), outline=False) == replace(HEADER, language="c++", outline=Outline().pack())
    outlined = judge(HEADER, GrammarSettings(), outline=True)
    assert Outline.unpack(outlined.outline).functions.tolist() == [[0, 44, 33, 42, 0, 0]]


def test_a_rejection_crosses_from_the_child():
    with pytest.raises(Rejection) as caught:
        judge(Document("shop", "a.py", "if a:\nb()\n", "python"), GrammarSettings(), outline=True)
    assert (caught.value.reason, caught.value.detail) == ("indentation", "1:5: no indented block follows")


@pytest.mark.parametrize(
    ("parser", "expected"),
    [(crash, ("parser_crash", "signal SIGKILL")), (hang, ("parser_timeout", "no result after 1 s"))],
)
def test_a_crash_or_a_hang_costs_one_file(monkeypatch, parser, expected):
    with monkeypatch.context() as patch, pytest.raises(Rejection) as caught:
        patch.setattr(module, "examine", parser)
        judge(HEADER, GrammarSettings(timeout_seconds=1), outline=False)
    assert (caught.value.reason, caught.value.detail) == expected
    assert judge(HEADER, GrammarSettings(), outline=False).language == "c++"


def test_kotlin_that_ends_in_an_annotation_does_not_hang_its_scanner():
    def kotlin(text):
        return judge(Document("shop", "A.kt", text, "kotlin"), GrammarSettings(), outline=True)

    assert not len(Outline.unpack(kotlin("val a = 1\nfun A.b() = this@b").outline).functions)
    for ending in "@Jvm", "@Jvm(a", "@Jvm(a, b":
        with pytest.raises(Rejection, match="cut_off"):
            kotlin("class A {\n  val a = 1\n  " + ending)


def test_threads_get_their_own_answers_and_the_path_does_not_change_them():
    documents = [replace(HEADER, text=HEADER.text * n) for n in range(1, 40)]
    with ThreadPoolExecutor(2) as threads:
        together = list(threads.map(lambda document: judge(document, GrammarSettings(), True).outline, documents))
    assert together == [judge(replace(each, path="b.h"), GrammarSettings(), True).outline for each in documents]


def test_only_whole_files_in_known_languages_have_a_grammar():
    assert has_grammar(HEADER)
    others = [replace(HEADER, fragment=True), replace(HEADER, language="markdown"), replace(HEADER, language="")]
    assert not any(map(has_grammar, others))


def test_a_missing_grammar_is_an_error_at_the_start(monkeypatch):
    check_grammars()
    monkeypatch.setitem(GRAMMARS, "go", replace(GRAMMARS["go"], module="tree_sitter_absent"))
    with pytest.raises(RequestError, match=r"pip install tree-sitter-absent$"):
        check_grammars()
