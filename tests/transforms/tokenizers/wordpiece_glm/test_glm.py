import inspect

import pytest
import sentencepiece
from hypothesis import given
from hypothesis import strategies as st

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.families import create_tokenizer, load_tokenizer, save_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from tests import needs

BLOCK, TASK, DECODER = {"block_symbols": True}, {"task_masks": True}, {"decoder_mask": True}
ALL = BLOCK | TASK | DECODER
ROLES = ["pad", "end", "cls", "mask", "sep", "unknown", "sop", "eop", "gmask", "smask", "dblock"]
TABLE = {
    "openai-community/gpt2": [50256, 50256, 50259, 50260, 50261, 50262, 50257, 50258, 50263, 50264, 50265],
    "FacebookAI/roberta-base": [2, 2, 0, 50264, 1, 3, 50265, 50266, 50267, 50268, 50269],
    "google-bert/bert-base-uncased": [0, 0, 101, 103, 102, 100, 30522, 30523, 30524, 30525, 30526],
}
CODE = inspect.getsource(inspect)[:20000] + "größe = '東京 𠜎'\n"
COMMANDS = "<|endoftext|> [CLS] [MASK] [SEP] <|startofpiece|> [sMASK] <s> </s> <mask> [PAD]"


def create(name, **settings):
    return create_tokenizer(TokenizerSettings(name=str(name), family="glm", **settings))[0]


@pytest.mark.parametrize("name", TABLE)
def test_real_vocabularies_have_glms_ids_and_load_in_transformers(saved, tmp_path, name):
    auto = needs.module("transformers").AutoTokenizer
    tokenizer = saved("glm", needs.hub_model(name), **ALL)
    assert tokenizer.roles == dict(zip(ROLES, TABLE[name], strict=True))
    assert tokenizer.size == TABLE[name][-1] + 1
    assert tokenizer.to_ids(["[CLS]", "[MASK]", "[SEP]", "[UNK]"]) == TABLE[name][2:6]
    assert set(tokenizer.encode(COMMANDS).tolist()).isdisjoint(TABLE[name])
    reloaded = auto.from_pretrained(tmp_path / "saved")
    for theirs in (auto.from_pretrained(name), reloaded):
        assert tokenizer.encode(CODE).tolist() == theirs.encode(CODE, add_special_tokens=False)
    assert reloaded.convert_tokens_to_ids(["<|startofpiece|>", "[dBLOCK]"]) == [TABLE[name][6], TABLE[name][10]]
    if "/bert" not in name:
        assert tokenizer.decode(tokenizer.encode(CODE + COMMANDS)) == CODE + COMMANDS
        expected = [*tokenizer.encode("a"), tokenizer.role("mask"), *tokenizer.encode(" b"), tokenizer.role("end")]
        assert tokenizer.encode_with_commands("a \n[MASK] b<|endoftext|>").tolist() == expected


def test_gpt2_without_switches_has_only_pad_and_end():
    tokenizer = create(needs.hub_model("openai-community/gpt2"))
    assert (tokenizer.roles, tokenizer.size) == ({"pad": 50256, "end": 50256}, 50257)


def test_berts_numbered_sentinels():
    tokenizer = create(needs.hub_model("google-bert/bert-base-uncased"), **ALL, numbered_sentinels=4)
    assert tokenizer.to_ids(["[MASK1]", "<|startofpiece1|>", "[MASK3]"]) == [30527, 30528, 30531]
    assert tokenizer.size == 30533


@pytest.mark.parametrize(
    ("settings", "added"),
    [
        ({}, []),
        (TASK | DECODER, []),
        (BLOCK | DECODER, ["<|startofpiece|>", "<|endofpiece|>", "[dBLOCK]"]),
        (
            {"numbered_sentinels": 2, "commands": {"sql": "[SQL]", "go": "[GO]"}},
            ["[MASK1]", "<|startofpiece1|>", "[SQL]", "[GO]"],
        ),
    ],
)
def test_a_switch_that_is_off_moves_later_ids_down(saved, vocab_txt, settings, added):
    tokenizer = saved("glm", vocab_txt, **settings)
    assert tokenizer.to_tokens(range(16, tokenizer.size)) == added
    assert any("add nothing" in note for note in tokenizer.notes) == (settings == TASK | DECODER)


@pytest.mark.parametrize(
    ("settings", "offsets", "total"),
    [
        ({}, {}, 5),
        (BLOCK, {"sop": 6, "eop": 7}, 8),
        (BLOCK | DECODER, {"sop": 6, "eop": 7, "dblock": 8}, 9),
        (ALL, {"sop": 6, "eop": 7, "smask": 8, "gmask": 9, "dblock": 10}, 11),
        (BLOCK | DECODER | {"glm_10b": True}, {"sop": 6, "eop": 7, "dblock": 7}, 8),
        (ALL | {"glm_10b": True}, {"sop": 6, "eop": 7, "smask": 8, "gmask": 7, "dblock": 9}, 10),
    ],
)
def test_commands_follow_a_sentencepiece_model(saved, piece_model, settings, offsets, total):
    tokenizer = saved("glm", piece_model, **settings)
    offsets = {"pad": 0, "end": 0, "sep": 1, "cls": 2, "mask": 3, "unknown": 4} | offsets
    assert tokenizer.roles == {role: 300 + offset for role, offset in offsets.items()}
    assert tokenizer.size == 300 + total
    if total > 5:
        shared = "[gMASK]" if "gmask" in offsets else "[dBLOCK]"
        assert tokenizer.decode([305, 307]) == "[UNUSED305]" + (shared if "glm_10b" in settings else "<|endofpiece|>")


@pytest.fixture(scope="module")
def over_pieces(piece_model):
    return create(piece_model.parent, **ALL)


@given(st.lists(st.sampled_from([*"ab \n\tö東", "return", " width", "[gMASK]", "<s>", "[MASK]"])).map("".join))
def test_sentencepiece_text_round_trips_and_cuts_at_its_ends(over_pieces, piece_model, text):
    ids, ends = over_pieces.encode_with_ends(text)
    assert ids.tolist() == sentencepiece.SentencePieceProcessor(model_file=str(piece_model)).encode(text)
    assert over_pieces.decode(ids) == text
    assert over_pieces.decode(over_pieces.encode(text, continuation=True), continuation=True) == text
    data = text.encode()
    for count, end in enumerate(ends.tolist(), 1):
        if end == len(data) or data[end] & 0xC0 != 0x80:
            assert over_pieces.decode(ids[:count]) == data[:end].decode()
            assert over_pieces.decode(ids[count:], continuation=True) == data[end:].decode()


@pytest.mark.parametrize("source", ["codellama", "t5"])
def test_real_sentencepiece_models_give_their_own_ids(saved, tmp_path, source):
    name = needs.hub_model("google-t5/t5-small") if source == "t5" else needs.shared_data("tokenizers", source)
    tokenizer = saved("glm", name, **ALL)
    theirs = sentencepiece.SentencePieceProcessor(model_file=str(tmp_path / "saved" / "tokenizer.model"))
    text = CODE + COMMANDS
    assert tokenizer.encode(text).tolist() == tokenizer.encode_with_ends(text)[0].tolist() == theirs.encode(text)
    assert tokenizer.role("dblock") == theirs.get_piece_size() + 10
    assert bool(tokenizer.notes) == ("whitespace" in tokenizer.loses) == (source == "t5")
    for rest in ("ing", " it"):
        assert tokenizer.decode(tokenizer.encode(rest, continuation=True), continuation=True) == rest


@pytest.mark.parametrize(
    ("strip", "before", "after"),
    [({}, "a", " b"), ({"mask": "none"}, "a \n", " b"), ({"mask": "after"}, "a \n", "b"), ({"mask": "both"}, "a", "b")],
)
def test_commands_are_recognised_on_request_and_strip_whitespace(piece_model, strip, before, after):
    tokenizer = create(piece_model, command_strip=strip)
    expected = [*tokenizer.encode(before), 303, *tokenizer.encode(after)]
    assert tokenizer.encode_with_commands("a \n[MASK] b").tolist() == expected
    assert tokenizer.encode("a \n[MASK] b").max() < 300


def test_a_users_command_is_found_by_its_name(saved, vocab_txt):
    tokenizer = saved("glm", vocab_txt, commands={"sql": "[SQL]"})
    assert tokenizer.encode_with_commands("[CLS]a [SQL]").tolist() == [2, 8, tokenizer.role("sql")]
    assert tokenizer.role("sql") not in tokenizer.encode("[SQL]")


def test_a_missing_command_names_its_switch(vocab_txt):
    tokenizer = create(vocab_txt)
    with pytest.raises(RequestError, match=r"block_symbols=true --set tokenizer\.task_masks=true"):
        tokenizer.role("gmask")
    with pytest.raises(RequestError, match="block_symbols=true"):
        tokenizer.extended({"sop": "<|startofpiece|>"})


def test_added_sentinels_are_saved(piece_model, tmp_path):
    save_tokenizer(create(piece_model).extended({"fim_prefix": "<PRE>"}), TokenizerSettings(), tmp_path)
    assert load_tokenizer(tmp_path).role("fim_prefix") == 305


def test_a_saved_tokenizer_refuses_other_switches(saved, vocab_txt, tmp_path):
    saved("glm", vocab_txt)
    with pytest.raises(RequestError, match="saved with other commands"):
        create(tmp_path / "saved", **BLOCK)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"commands": {"mask": "[M]"}}, "repeats"),
        ({"commands": {"mine": "[CLS]"}}, "repeats"),
        ({"commands": {"mine": ""}}, "two characters"),
        ({"command_strip": {"sql": "both"}}, "no command's role"),
        ({"glm_10b": True}, "for a SentencePiece model"),
    ],
)
def test_bad_settings_are_explained(vocab_txt, settings, message):
    with pytest.raises(RequestError, match=message):
        create(vocab_txt, **settings)


@pytest.mark.parametrize("data", [b"", b"not a model"])
def test_a_bad_model_is_explained(tmp_path, data):
    (tmp_path / "tokenizer.model").write_bytes(data)
    with pytest.raises(RequestError, match="not a SentencePiece model"):
        create(tmp_path)
