import inspect

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.families import create_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from tests import needs


def pieces(tokenizer, text):
    return tokenizer.to_tokens(tokenizer.encode(text).tolist())


def test_additions_take_the_next_ids(saved, vocab_txt):
    tokenizer = saved("wordpiece", vocab_txt, extra_ids=2)
    bert = {"pad": 0, "unknown": 1, "cls": 2, "sep": 3, "mask": 4}
    assert tokenizer.roles == bert | {"start": 16, "end": 17, "sentinel_0": 18, "sentinel_1": 19}
    assert tokenizer.to_tokens([16, 17, 19]) == ["[BOS]", "[EOS]", "<extra_id_1>"]
    assert "whitespace" in tokenizer.loses
    assert "loses whitespace" in tokenizer.notes[0]


def test_an_addition_that_the_file_holds_keeps_its_id(saved, vocab_txt):
    vocab_txt.write_text(vocab_txt.read_text().replace("##s\n", "[BOS]\n"))
    tokenizer = saved("wordpiece", vocab_txt.parent)
    assert (tokenizer.role("start"), tokenizer.role("end"), tokenizer.size) == (7, 16, 17)


def test_a_repeated_token_has_its_later_id_and_moves_no_other(saved, vocab_txt):
    vocab_txt.write_text(vocab_txt.read_text() + "get\n")
    assert saved("wordpiece", vocab_txt).to_ids(["get", "##name", "[BOS]"]) == [16, 6, 17]


def test_encoding_ends_and_decoding(saved, vocab_txt):
    tokenizer = saved("wordpiece", vocab_txt)
    ids, ends = tokenizer.encode_with_ends("getNames\n  = Café\n")
    assert tokenizer.to_tokens(ids.tolist()) == ["get", "##name", "##s", "=", "cafe"]
    assert ends.tolist() == [3, 7, 11, 13, 19]
    assert tokenizer.decode([2, *ids, 17]) == "[CLS] getnames = cafe [EOS]"
    assert tokenizer.decode(ids[:1]) + tokenizer.decode(ids[1:], continuation=True) == "getnames = cafe"


def test_text_never_becomes_a_command(saved, vocab_txt):
    assert pieces(saved("wordpiece", vocab_txt), "[MASK][BOS]") == ["[", "mask", "]", "[", "bos", "]"]


def test_the_longest_word_is_megatrons(saved, vocab_txt):
    tokenizer = saved("wordpiece", vocab_txt)
    assert (len(pieces(tokenizer, "a" * 200)), pieces(tokenizer, "a" * 201)) == (200, ["[UNK]"])


def test_casing_comes_from_the_setting_then_the_config_then_the_vocabulary(saved, vocab_txt):
    assert pieces(saved("wordpiece", vocab_txt), "A") == ["a"]
    assert pieces(saved("wordpiece", vocab_txt, casing="cased"), "A") == ["[UNK]"]
    vocab_txt.write_text(vocab_txt.read_text() + "A\n")
    assert pieces(saved("wordpiece", vocab_txt), "A") == ["A"]
    vocab_txt.with_name("tokenizer_config.json").write_text('{"do_lower_case": true}')
    assert pieces(saved("wordpiece", vocab_txt), "A") == ["a"]


def test_a_saved_tokenizer_takes_more_extra_ids_but_no_other_casing(saved, vocab_txt, tmp_path):
    saved("wordpiece", vocab_txt, extra_ids=1)
    name = str(tmp_path / "saved")
    assert create_tokenizer(TokenizerSettings(name=name, extra_ids=3))[0].role("sentinel_2") == 20
    with pytest.raises(RequestError, match="is not cased"):
        create_tokenizer(TokenizerSettings(name=name, casing="cased"))


def test_a_file_as_windows_saves_it(saved, vocab_txt):
    clean = saved("wordpiece", vocab_txt).vocabulary
    other = vocab_txt.with_name("BERT-VOCAB.TXT")
    other.write_bytes(b"\xef\xbb\xbf" + vocab_txt.read_bytes().replace(b"\n", b" \r\n") + b"\r\n")
    assert saved("wordpiece", other).vocabulary == clean


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.replace(b"[MASK]\n", b""), r"lacks \[MASK\]"),
        (lambda data: data.replace(b"get\n", b"\nget\n"), "Line 6 of .* is empty"),
        (lambda data: data.decode().encode("utf-16"), "saved as UTF-8"),
    ],
)
def test_a_bad_file_is_explained(saved, vocab_txt, change, message):
    vocab_txt.write_bytes(change(vocab_txt.read_bytes()))
    with pytest.raises(RequestError, match=message):
        saved("wordpiece", vocab_txt)


def test_a_missing_file_is_explained(saved, tmp_path):
    with pytest.raises(RequestError, match="no tokenizer at"):
        saved("wordpiece", tmp_path / "vocab.txt")


@pytest.mark.parametrize(("name", "size"), [("bert-base-uncased", 30522), ("bert-base-cased", 28996)])
def test_bert_has_megatrons_ids_and_loads_in_transformers(saved, tmp_path, name, size):
    auto = needs.module("transformers").AutoTokenizer
    name = needs.hub_model(f"google-bert/{name}")
    tokenizer = saved("wordpiece", name, extra_ids=100)
    roles = ["pad", "unknown", "cls", "sep", "mask", "start", "end", "sentinel_0", "sentinel_99"]
    assert list(map(tokenizer.role, roles)) == [0, 100, 101, 102, 103, size, size + 1, size + 2, size + 101]
    assert tokenizer.size == size + 102
    text = inspect.getsource(inspect)[:20000] + " Größe 東京"
    reloaded = auto.from_pretrained(tmp_path / "saved")
    assert [101, *tokenizer.encode(text), 102] == auto.from_pretrained(name).encode(text) == reloaded.encode(text)
    assert reloaded.convert_tokens_to_ids("<extra_id_99>") == size + 101


PARTS = [
    "get",
    "name",
    "s",
    "a",
    "=",
    "[MASK]",
    "Café",
    "e\u0301",
    "\u0338",
    "名",
    "’",
    "a" * 201,
    *" \t\n\r\x0b\x1c\x85\u00a0\u200b",
]


@pytest.mark.parametrize("casing", ["cased", "uncased"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(st.lists(st.sampled_from(PARTS) | st.characters(codec="utf-8")).map("".join))
def test_word_by_word_gives_the_reference_s_ids(vocab_txt, casing, text):
    quick, reference = (
        create_tokenizer(TokenizerSettings(name=str(vocab_txt), family="wordpiece", casing=casing, engine=engine))[0]
        for engine in ("auto", "reference")
    )
    (ids, ends), (right_ids, right_ends) = quick.encode_with_ends(text), reference.encode_with_ends(text)
    assert ids.tolist() == right_ids.tolist() == quick.encode(text).tolist()
    assert ends[-1:].tolist() == right_ends[-1:].tolist() and ends.tolist() == sorted(ends)
    assert not text.isascii() or {*text} & {*map(chr, range(32))} or ends.tolist() == right_ends.tolist()
