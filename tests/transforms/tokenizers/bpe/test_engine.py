import random
import sys
from concurrent.futures import ThreadPoolExecutor

import gigatoken
import pytest

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import JobError, Rejection
from fimbeam.transforms.objectives import text as text_module
from fimbeam.transforms.objectives.text import Text
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.tokenizers.bpe import adapters

FAST = ["gpt2", "spaced", "neox", "starcoder", "qwen", "deepseek", "codellama", "metaspace"]
ATOMS = [*" \t\n\r\xa0\u3000\x1c\x0019asSlt'_.(=<éüöÿþ中가。—²٣😀ſ\u0301▁\U000323b0\U00040000", "  ", "\n\n", "'ll"]


def awkward_texts(count):
    draws = random.Random(0)
    for _ in range(count):
        yield "".join(draws.choices(draws.sample(ATOMS, draws.choice([3, 6, 12])), k=draws.choice([0, 1, 4, 20, 90])))


@pytest.mark.parametrize("kind", FAST)
def test_the_fast_engine_gives_the_librarys_ids(toy, library, kind):
    tokenizer, expected = toy(kind), library(kind)
    assert tokenizer.engine.startswith("gigatoken 0.")
    texts = list(awkward_texts(1500))
    for text in texts:
        assert tokenizer.encode(text).tolist() == expected.encode(text).ids, ascii(text)
    assert sum(tokenizer._engine.encode(text, False) is not None for text in texts) > 900


def test_long_ascii_texts_are_cut_at_digits_as_the_library_cuts_them(toy, library):
    tokenizer, expected, draws = toy("starcoder"), library("starcoder"), random.Random(0)
    for _ in range(100):
        text = "".join(draws.choices("   \t\n\x01\x1c\x1f!/09:a", k=1000))
        assert tokenizer._engine.encode(text, False).tolist() == expected.encode(text).ids, ascii(text)


@pytest.mark.parametrize("kind", FAST)
@pytest.mark.parametrize("continuation", [False, True])
def test_ends_do_not_depend_on_the_engine_and_spell_the_text(toy, kind, continuation):
    fast, slow = toy(kind), toy(kind, engine="reference")
    assert slow.engine.startswith("tokenizers 0.")
    for text in awkward_texts(200):
        ids, ends = (part.tolist() for part in fast.encode_with_ends(text, continuation=continuation))
        assert [ids, ends] == [part.tolist() for part in slow.encode_with_ends(text, continuation=continuation)]
        assert len(ends) == len(ids) and ends == sorted(ends)
        assert not ids or ends[-1] == len(text.encode())
        if ids and fast.decode(ids, continuation=continuation) == text:
            middle = len(ids) // 2
            head = text.encode()[: ends[middle]].decode(errors="replace")
            assert fast.decode(ids[: middle + 1], continuation=continuation) == head


@pytest.mark.parametrize(
    ("kind", "text", "ends"),
    [
        ("starcoder", "x\U00040000y", [1, 2, 5, 6]),
        ("codellama", "x▁y", [0, 1, 4, 5]),
        ("qwen", "xe\u0301y", [1, 4, 5]),
        ("unigram", "ab  c", [0, 1, 4, 4, 5]),
    ],
)
def test_ends_where_the_ids_do_not_spell_the_text(toy, kind, text, ends):
    assert toy(kind).encode_with_ends(text)[1].tolist() == ends


def test_a_letter_newer_than_the_reference_needs_the_guard(toy, library, monkeypatch):
    text = "\U000323b0".join("asSlt(=<._")
    assert toy("gpt2").encode(text).tolist() == library("gpt2").encode(text).ids
    monkeypatch.setattr(adapters, "_DISPUTED", "ʕ")
    with pytest.raises(JobError, match=r"gigatoken .* tokenizers .* --set tokenizer\.engine=reference"):
        toy("gpt2").audit(text)


def test_an_engine_that_fails_the_probe_is_not_used(toy, library, monkeypatch):
    monkeypatch.setattr(adapters.SingleDigits, "prepare", lambda self, text: text)
    tokenizer = toy("starcoder")
    assert tokenizer.engine.startswith("tokenizers")
    assert tokenizer.encode("a  1").tolist() == library("starcoder").encode("a  1").ids


class Panic(BaseException):
    """As Rust's panics are."""


def panic(*_, **__):
    raise Panic


def test_a_panic_in_the_fast_engine_falls_back_for_that_text(toy, library, monkeypatch):
    tokenizer = toy("gpt2")
    tokenizer.encode("warm")
    with monkeypatch.context() as patch:
        patch.setattr(gigatoken.Tokenizer, "encode", panic)
        assert tokenizer.encode("a sail").tolist() == library("gpt2").encode("a sail").ids
    assert tokenizer._engine.encode("a sail", False) is not None


def test_a_broken_install_of_the_fast_engine_is_not_taken_for_a_refusal(toy, monkeypatch):
    monkeypatch.setitem(sys.modules, "gigatoken", None)
    with pytest.raises(ImportError):
        toy("gpt2").encode("a")


def test_a_panic_in_the_reference_rejects_the_file(toy):
    tokenizer = toy("gpt2", engine="reference")
    tokenizer._reference(False)._tokenizer = type("Broken", (), {"encode": panic})()
    with pytest.raises(Rejection) as caught:
        tokenizer.encode("secret")
    assert (caught.value.reason, caught.value.detail) == ("tokenizer_failed", "the tokenizer raised Panic")


@pytest.mark.parametrize("kind", ["starcoder", "deepseek", "codellama"])
def test_a_huge_line(toy, kind):
    tokenizer, text = toy(kind), 'blob = "' + "7" * 2_000_000 + '"'
    ids, ends = tokenizer.encode_with_ends(text)
    assert ends[-1] == len(text) and len(ids) > 2_000_000


def test_the_cache_is_dropped_and_threads_share_an_engine(toy, library, monkeypatch):
    monkeypatch.setattr(adapters.Adapter, "renewal", 1000)
    tokenizer, texts = toy("codellama"), list(awkward_texts(300))
    tokenizer.encode("a")
    first = tokenizer._engine._backend
    with ThreadPoolExecutor(4) as pool:
        results = [ids.tolist() for ids in pool.map(tokenizer.encode, texts)]
    assert results == [encoding.ids for encoding in map(library("codellama").encode, texts)]
    assert tokenizer._engine._backend not in (first, None)


@pytest.mark.parametrize("kind", FAST)
def test_a_stretch_has_its_own_ids_even_where_the_whole_file_lends_them(toy, kind, monkeypatch):
    monkeypatch.setattr(text_module, "_LEAST_REUSED", 0)
    tokenizer, draws, lent = toy(kind, seams=True), random.Random(0), 0
    assert tokenizer.has_seams
    for source in awkward_texts(400):
        source = "".join(letter + draws.choice(["a ", "9 ", ", ", *[""] * 9]) for letter in source)
        cold, warm = (Text(Document("", "", source), "", 0, tokenizer, Recipe().example_spec) for _ in range(2))
        for _ in range(5 if len(source) > 20 and warm.cut(0, 1) else 0):
            start, end = sorted(len(source[: draws.randint(0, len(source))].encode()) for _ in range(2))
            continuation = draws.random() < 0.5
            assert warm.encode(start, end, continuation).tolist() == cold.encode(start, end, continuation).tolist()
            lent += source.encode().count(b"a ", start, end) > 1
    assert lent > 100


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("codellama", {}),
        ("gpt2", {}),
        ("gpt2", {"seams": True, "dropout": 0.1}),
        ("gpt2", {"seams": True, "engine": "reference"}),
        ("unigram", {}),
    ],
)
def test_seams_are_used_only_where_they_are_certain(toy, kind, settings):
    assert not toy(kind, **settings).has_seams


def test_the_audit_finds_a_seam_that_is_none(toy):
    tokenizer = toy("codellama")
    tokenizer.audit(text := "a X s X l X t X")
    tokenizer.has_seams = True
    with pytest.raises(JobError, match="different ids"):
        tokenizer.audit(text)
