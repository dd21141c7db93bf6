import shutil
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.tokenizers.families import create_tokenizer, load_tokenizer, save_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings

LANGUAGES = st.sampled_from(["python", "java", "c++"])
FRAGMENTS = [*"\"'#\\{}()\n \t;>.1@", "/*", "*/", "//", '"""', 'R"(', "f", "u8", "define", "if", "</s>", "NEW_LINE"]


def create(name, **settings):
    return create_tokenizer(TokenizerSettings(name=str(name), family="lexical", **settings))[0]


def test_reserved_words_and_roles(toy):
    tokenizer = toy()
    assert tokenizer.to_tokens([0, 3, 4, 13, 14, 114, 314, 513, 514]) == (
        ["<s>", "<unk>", "<special0>", "<special9>", "CLASS_0", "FUNC_0", "VAR_0", "VAR_199", "▁"]
    )
    assert tokenizer.roles == {"start": 1, "end": 1, "cls": 1, "sep": 1, "pad": 2, "unknown": 3, "mask": 5}
    assert "whitespace" in tokenizer.notes[0]


def test_pieces_follow_the_codes(toy):
    ids = toy().encode("return ab;", language="java")
    assert toy().to_tokens(ids) == ["return", "a@@", "b", ";"]


@pytest.mark.parametrize("word", ["</s>", "<special0>", "VAR_0", "NEW_LINE", "INDENT", "x@@"])
def test_text_that_spells_a_control_token_goes_letter_by_letter(toy, word):
    tokenizer = toy(process_strings=False)
    ids = tokenizer.encode(f's = " {word} ";', language="java")
    assert tokenizer.to_tokens(ids)[3:-2] == [*(f"{letter}@@" for letter in word[:-1]), word[-1]]
    assert tokenizer.decode(ids, language="java") == f's = " {word} " ;\n'


def test_a_space_mark_in_the_text_is_not_a_space(toy):
    assert toy().decode(toy().encode('"a▁b c"', language="java"), language="java") == '"a<unk>b c"'


def test_spell_unknown(toy):
    assert toy().pieces("qz", "java") == ["qz"]
    assert toy().encode("qz", language="java").tolist() == [3]
    assert toy().to_tokens(toy(spell_unknown=True).encode("qz", language="java")) == ["q@@", "z"]


def test_another_language_is_rejected(toy):
    with pytest.raises(Rejection, match="plain_text=fallback") as caught:
        toy().encode("fn main() {}", language="rust")
    assert caught.value.reason == "no_lexer"


@pytest.mark.parametrize(
    ("language", "text"), [("rust", "fn a() {\n\tb\n}"), ("", "A cat"), ("python", "x = (\n"), ("java", "x = 1;\n/* a")]
)
def test_fallback_encodes_as_text_only_what_would_be_rejected(toy, language, text):
    tokenizer = toy(plain_text="fallback")
    assert tokenizer.decode(tokenizer.encode(text, language=language), language=language) == text
    assert tokenizer.decode(tokenizer.encode('x="a b";', language="java"), language="java") == 'x = "a b" ;\n'


def test_plain_text_tokens(toy):
    assert toy(plain_text="always").tokenize("A cat,\tx=1\n", "python") == ["A▁ cat , TABSYMBOL x = 1 STRNEWLINE"]


@given(st.lists(st.sampled_from([*FRAGMENTS, "E", "L", "STRNEWLINE", "x@@"])).map("".join))
def test_plain_text_loses_nothing(toy, text):
    tokenizer = toy(plain_text="always")
    assert tokenizer.decode(tokenizer.encode(text)) == text


@settings(max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS)).map("".join), LANGUAGES, st.booleans())
def test_any_text_is_rejected_or_gives_ids_of_text_whose_every_part_decodes(toy, text, language, process_strings):
    tokenizer = toy(process_strings=process_strings)
    with suppress(Rejection):
        ids = tokenizer.encode(text, language=language).tolist()
        assert all(index >= 514 for index in ids)
        for cut in range(len(ids)):
            (tokenizer.decode(ids[:cut], language=language) + tokenizer.decode(ids[cut:], language=language)).encode()


def test_control_ids_decode_as_their_spellings(toy):
    ids = toy().encode("x = y", language="python").tolist()
    ids[2] = toy().role("mask")
    assert toy().decode([1, *ids, 1, 2], language="python") == "</s>x = <special1>\n</s><pad>"


def test_without_a_language_decoding_gives_the_tokens(toy):
    assert toy().decode(toy().encode('x = "a b"', language="python")) == 'x = " a ▁ b " NEW_LINE'


def test_one_line(toy):
    ids = toy().encode("int f() {\n  return 1;\n}\n", language="c")
    assert toy(one_line=True).decode(ids, language="c") == "int f ( ) { return 1 ; }"


def test_max_vocab_applies_to_encoding_and_decoding(toy):
    tokenizer = toy(max_vocab=toy().vocabulary["b"])
    assert tokenizer.size == toy().vocabulary["b"]
    assert tokenizer.to_tokens(tokenizer.encode("a b", language="java")) == ["a", "<unk>"]
    with pytest.raises(RequestError, match="no room for text"):
        toy(max_vocab=100)


def test_a_saved_folder_needs_nothing_else(toy_folder, tmp_path):
    source = shutil.copytree(toy_folder, tmp_path / "source")
    chosen = TokenizerSettings(name=str(source / "vocab"), family="lexical", keep_comments=False, max_vocab=750)
    tokenizer = create_tokenizer(chosen)[0].extended({"sentinel_0": "<extra_id_0>"})
    save_tokenizer(tokenizer, chosen, tmp_path / "saved")
    shutil.rmtree(source)
    loaded = load_tokenizer(tmp_path / "saved")
    assert (loaded.vocabulary, loaded.roles) == (tokenizer.vocabulary, tokenizer.roles)
    assert loaded.role("sentinel_0") == 750
    assert loaded.to_tokens(loaded.encode("x // so far", language="java")) == ["x"]
    save_tokenizer(loaded, chosen, tmp_path / "again")
    for path in (tmp_path / "saved").iterdir():
        assert path.read_bytes() == (tmp_path / "again" / path.name).read_bytes()
        assert str(tmp_path).encode() not in path.read_bytes()


def test_a_word_that_is_given_a_role_is_no_longer_text(toy_folder):
    tokenizer = create(toy_folder, roles={"sep": "return"})
    assert tokenizer.role("sep") == tokenizer.vocabulary["return"]
    assert len(tokenizer.encode("return", language="java")) == 6
    with pytest.raises(RequestError, match="has no <x>"):
        create(toy_folder, roles={"sep": "<x>"})


@pytest.mark.parametrize("save", [lambda data: b"\xef\xbb\xbf" + data, lambda data: data.replace(b"\n", b"\r\n\r\n")])
def test_files_as_windows_saves_them(toy, toy_folder, tmp_path, save):
    for name in ("vocab", "codes"):
        (tmp_path / name).write_bytes(save((toy_folder / name).read_bytes()))
    assert create(tmp_path).vocabulary == toy().vocabulary
    assert create(tmp_path).pieces("NEW return", "java") == toy().pieces("NEW return", "java")


def test_lines_that_codegen_skips_take_no_id(toy_folder, tmp_path):
    shutil.copy(toy_folder / "codes", tmp_path)
    (tmp_path / "vocab").write_bytes("a 9\na 8\nb\u2028 7\nc\xa0d 6\n\xa0 5\ne\rf 4\n<s> 3\ng 2\n".encode())
    assert list(create(tmp_path).vocabulary)[514:] == ["a", "f", "g"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "finds no dictionary"),
        ({"vocab": b"a 1\n"}, "codes are missing"),
        ({"vocab": b"a 1\n", "codes": b"\n"}, "is empty"),
        ({"vocab": b"a 1\n", "codes": b"a b 1\n#version: 0.2\n"}, "Line 2 of .*codes"),
        ({"vocab": b"[PAD]\n[UNK]\n"}, "No line of"),
        ({"vocab": b"token count\na 1\n"}, "Line 1 of .*vocab"),
        ({"vocab": "a 1\n".encode("utf-16")}, "not UTF-8"),
        ({"dictionary.json": b"{"}, "damaged"),
    ],
)
def test_bad_files_are_explained(tmp_path, files, message):
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    with pytest.raises(RequestError, match=message):
        create(tmp_path)


@pytest.mark.parametrize(("settings", "message"), [({"dropout": 0.1}, "dropout"), ({"preset": "qwen"}, "preset")])
def test_keys_of_other_families_that_would_do_nothing_are_refused(toy, settings, message):
    with pytest.raises(RequestError, match=message):
        toy(**settings)
