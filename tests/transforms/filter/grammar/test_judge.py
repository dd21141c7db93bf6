import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.filter.grammar import judge as module
from fimbeam.transforms.filter.grammar.judge import check_grammars, has_grammar, judge
from fimbeam.transforms.filter.grammar.settings import GrammarSettings
from fimbeam.transforms.staging.batch import Batch
from fimbeam.transforms.syntax.grammars import GRAMMARS
from fimbeam.transforms.syntax.outline import NO_ROWS, Outline

HEADER = Document("shop", "box.h", "template <class T> T same(T a) { return a; }\n", "c", stars=3)


def judged(document, outline=True):
    return next(judge(Batch([document]), GrammarSettings(), outline))


def treacherous(source, language, path, *arguments):
    name = source.split()[0]
    if name == b"crash.h":
        os.kill(os.getpid(), signal.SIGKILL)
    time.sleep({b"hang.h": 600, b"slow.h": 0.6}.get(name, 0))
    return language, name


def test_a_kept_document_gains_its_language_and_outline():
    assert judged(HEADER, outline=False) == replace(HEADER, language="c++", outline=NO_ROWS)
    assert Outline.unpack(judged(HEADER).outline).functions.tolist() == [[0, 44, 33, 42, 0, 0]]


def test_a_batch_keeps_its_order_whatever_becomes_of_each_document():
    broken, prose = Document("shop", "a.py", "if a:\nb()\n", "python"), Document("shop", "a.md", "# A\n", "markdown")
    assert list(judge(Batch([prose, broken, HEADER, prose]), GrammarSettings(), outline=True)) == [
        prose,
        broken.rejected("indentation", "1:5: no indented block follows"),
        judged(HEADER),
        prose,
    ]


def test_a_crash_or_a_hang_costs_one_file_and_each_has_the_whole_time_limit(monkeypatch):
    monkeypatch.setattr(module, "examine", treacherous)
    paths = ["slow.h", "slow.h", "slow.h", "slow.h", "crash.h", "a.h", "hang.h", "b.h", "crash.h"]
    records = judge(
        Batch([replace(HEADER, text=f"{path} {n}") for n, path in enumerate(paths)]),
        GrammarSettings(timeout_seconds=2),
        outline=False,
    )
    crash, hang = ("parser_crash", "signal SIGKILL"), ("parser_timeout", "no result after 2 s")
    assert [it.outline if isinstance(it, Document) else (it.reason, it.detail) for it in records] == [
        *[b"slow.h"] * 4,
        *[crash, b"a.h", hang, b"b.h", crash],
    ]


def test_kotlin_that_ends_in_an_annotation_does_not_hang_its_scanner():
    def kotlin(text):
        return judged(Document("shop", "A.kt", text, "kotlin"))

    whole = kotlin("val a = 1\nfun A.b() = this@b")
    assert Outline.unpack(whole.outline).functions.tolist() == [[10, 28, 22, 28, 0, 0]]
    for ending in "@Jvm", "@Jvm(a", "@Jvm(a, b":
        assert kotlin("class A {\n  val a = 1\n  " + ending).reason == "cut_off"


def test_threads_get_their_own_answers_and_the_path_does_not_change_them():
    documents = [replace(HEADER, text=HEADER.text * n) for n in range(1, 40)]
    with ThreadPoolExecutor(2) as threads:
        together = [document.outline for document in threads.map(judged, documents)]
    assert together == [judged(replace(each, path="b.h")).outline for each in documents]


def test_only_whole_files_in_known_languages_have_a_grammar():
    assert has_grammar(HEADER)
    others = [replace(HEADER, fragment=True), replace(HEADER, language="markdown"), replace(HEADER, language="")]
    templates = [replace(HEADER, path="box.h.in"), replace(HEADER, path="box.h.TEMPLATE")]
    assert not any(map(has_grammar, others + templates))


def test_a_missing_grammar_is_an_error_at_the_start(monkeypatch):
    check_grammars()
    monkeypatch.setitem(GRAMMARS, "go", replace(GRAMMARS["go"], module="tree_sitter_absent"))
    with pytest.raises(RequestError, match=r"pip install tree-sitter-absent$"):
        check_grammars()
