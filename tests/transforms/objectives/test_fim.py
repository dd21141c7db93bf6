import unicodedata
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.objectives import spans
from fimbeam.transforms.objectives.base import Malformed
from fimbeam.transforms.tokenizers.presets import PRESETS
from tests.needs import shared_data
from tests.samples import byte_tokenizer, python_file, sentencepiece_tokenizer

TEXT = "lo = min(xs)\nhi = 9"
CODE = st.lists(
    st.sampled_from(["a", "def ", " ", "\n", "    ", "é", "e\u0301", "名", "🙂", "<fim_middle>", "<s>", "9" * 40]),
    min_size=1,
    max_size=120,
).map("".join)


@pytest.fixture
def cut_at(monkeypatch):
    return lambda first, last: monkeypatch.setitem(spans.SPANS, "char", lambda *_: (first, last))


def shown(make, example):
    return "".join(make.tokenizer.to_tokens(example.input_ids.tolist())).replace("Ġ", " ").replace("Ċ", "\n")


@pytest.mark.parametrize(
    ("preset", "spm_rate", "expected"),
    [
        ("starcoder", 0, "<fim_prefix>{p}<fim_suffix>{s}<fim_middle>{m}<|endoftext|>"),
        ("starcoder2", 1, "<fim_prefix><fim_suffix>{s}<fim_middle>{p}{m}<|endoftext|>"),
        ("granite", 0, "<fim_prefix>{p}<fim_suffix>{s}<fim_middle>{m}<|endoftext|>"),
        ("stablecode", 0, "<fim_prefix>{p}<fim_suffix>{s}<fim_middle>{m}<|endoftext|>"),
        ("santacoder", 0, "<fim-prefix>{p}<fim-suffix>{s}<fim-middle>{m}<|endoftext|>"),
        ("qwen", "preset", "<|fim_prefix|>{p}<|fim_suffix|>{s}<|fim_middle|>{m}<|endoftext|>"),
        ("mellum", "preset", "<fim_suffix>{s}<fim_prefix>{p}<fim_middle>{m}<|endoftext|>"),
        ("granite-3.3", "preset", "<fim_prefix>{p}<fim_suffix>{s}<fim_middle>{m}<|end_of_text|>"),
        ("granite-4", "preset", "<|fim_prefix|>{p}<|fim_suffix|>{s}<|fim_middle|>{m}<|end_of_text|>"),
        ("glm-4.5", "preset", "<|code_prefix|>{p}<|code_suffix|>{s}<|code_middle|>{m}<|endoftext|>"),
        ("falcon-h1-tiny", "preset", "<|prefix|>{p}<|suffix|>{s}<|middle|>{m}<|endoftext|>"),
        ("codegemma", 0, "<bos><|fim_prefix|>{p}<|fim_suffix|>{s}<|fim_middle|>{m}<|file_separator|>"),
        ("codestral", "preset", "<s>[SUFFIX]{s}[PREFIX]{p}{m}</s>"),
        (
            "deepseek",
            "preset",
            "<｜begin▁of▁sentence｜><｜fim▁begin｜>{p}<｜fim▁hole｜>{s}<｜fim▁end｜>{m}<｜end▁of▁sentence｜>",
        ),
        (
            "seed-coder",
            "preset",
            "<[begin▁of▁sentence]><[fim-suffix]>{s}<[fim-prefix]>{p}<[fim-middle]>{m}<[end▁of▁sentence]>",
        ),
    ],
)
def test_each_family_has_its_own_layout(maker, cut_at, tmp_path, preset, spm_rate, expected):
    family = PRESETS[preset]
    controls = sorted({*family.spellings.values(), *family.optional.values(), *family.marks})
    settings = {"fim.rate": 1, "fim.spans": "char", "fim.spm_rate": spm_rate}
    make = maker(settings, byte_tokenizer(tmp_path / "tokenizer.json", controls))
    cut_at(5, 12)
    (example,) = make(TEXT)
    assert shown(make, example) == expected.format(p="lo = ", m="min(xs)", s="\nhi = 9")
    assert make.text_of([example]) == TEXT


@pytest.mark.parametrize(
    ("layout", "expected", "spm_rate"),
    [
        ("psm", "<fim_prefix>{p}<fim_suffix>{s}<fim_middle>{m}", 0),
        ("spm1", "<fim_suffix>{s}<fim_prefix>{p}<fim_middle>{m}", 1),
        ("spm2", "<fim_prefix><fim_suffix>{s}<fim_middle>{p}{m}", 1),
        ("codestral", "<fim_suffix>{s}<fim_prefix>{p}{m}", 1),
    ],
)
def test_a_stated_layout_is_the_only_one(maker, cut_at, layout, expected, spm_rate):
    settings = {"fim.rate": 1, "fim.spans": "char", "tokenizer.layout": layout}
    cut_at(5, 12)
    for make in (maker(settings), maker(settings | {"fim.spm_rate": spm_rate})):
        found = {shown(make, example) for example in make(TEXT, copies=20)}
        assert found == {expected.format(p="lo = ", m="min(xs)", s="\nhi = 9") + "<|endoftext|>"}
    with pytest.raises(RequestError, match=f"the {layout} layout, and fim.spm_rate is 0.5"):
        maker(settings | {"fim.spm_rate": 0.5})


def test_a_layout_needs_only_its_own_sentinels(maker, tmp_path):
    tokenizer = byte_tokenizer(tmp_path / "t.json", ["</s>", "<p>", "<q>"])
    assert maker({"tokenizer.layout": "<q>{suffix}<p>{prefix}"}, tokenizer).tokenizer.size == 500


def test_codestral_matches_its_published_prompt(maker, cut_at, tmp_path):
    tokenizer = sentencepiece_tokenizer(tmp_path / "t.json", ["<s>", "</s>", "[PREFIX]", "[MIDDLE]", "[SUFFIX]"])
    make = maker({"fim.rate": 1, "fim.spans": "char"}, tokenizer)
    cut_at(6, 6)
    assert shown(make, make("def f(return a + b")[0]) == "<s>[SUFFIX]return▁a▁+▁b[PREFIX]▁def▁f(</s>"
    with pytest.raises(RequestError, match="always puts the suffix first"):
        maker({"fim.spm_rate": 0.5}, tokenizer)


@pytest.mark.parametrize(
    ("name", "controls"),
    [
        ("starcoder", [1, 3, 2, 0]),
        ("santacoder", [49153, 49155, 49154, 49152]),
        ("codellama", [1, 32007, 32008, 32009, 32010]),
        ("deepseek-coder", [32013, 32016, 32015, 32017, 32014]),
        ("qwen2.5", [151659, 151661, 151660, 151643]),
    ],
)
def test_real_tokenizers_give_their_published_ids(maker, cut_at, name, controls):
    make = maker({"fim.rate": 1, "fim.spans": "char", "fim.spm_rate": 0}, shared_data("tokenizers", name))
    cut_at(5, 12)
    p, m, s = (make.tokenizer.encode(TEXT[a:b], continuation=a > 0).tolist() for a, b in pairwise([0, 5, 12, 19]))
    *start, prefix, suffix, middle, end = controls
    assert make(TEXT)[0].input_ids.tolist() == [*start, prefix, *p, suffix, *s, middle, *m, end]


@pytest.mark.parametrize(
    ("spm_rate", "expected"),
    [
        (0, "<s> ▁<PRE> ▁total ▁= ▁pr ▁<SUF> e ▁<MID> ic ▁<EOT>"),
        (1, "<s> ▁<PRE> ▁<SUF> e ▁<MID> ▁total ▁= ▁pr ic ▁<EOT>"),
    ],
)
def test_code_llama_pieces_gain_no_space(maker, cut_at, spm_rate, expected):
    make = maker({"fim.rate": 1, "fim.spans": "char", "fim.spm_rate": spm_rate}, shared_data("tokenizers/codellama"))
    cut_at(10, 12)
    assert make.tokenizer.to_tokens(make("total = price")[0].input_ids.tolist()) == expected.split()


@pytest.mark.parametrize("kind", ["char", "token", "line", "lines", "line_rest", "node"])
@pytest.mark.parametrize("family", ["bytes", "codellama", "generic"])
def test_any_text_comes_back_whole_from_rows_that_fit(maker, tmp_path, toy_tokenizer, kind, family):
    controls = ["<s>", "</s>", "▁<PRE>", "▁<SUF>", "▁<MID>", "▁<EOT>"][: 6 if family == "codellama" else 2]
    tokenizer = toy_tokenizer if family == "bytes" else sentencepiece_tokenizer(tmp_path / "t.json", controls)
    make = maker({"fim.rate": 0.8, "fim.spans": kind, "examples.sequence_length": 32}, tokenizer)

    @given(CODE)
    def check(text):
        examples = make(text)
        assert make.text_of(examples) == text
        assert max(len(example.input_ids) for example in examples) <= 32
        for example in examples:
            piece = example.pieces[0]
            assert make.text_of([example]).encode() == text.encode()[piece.byte_start : piece.byte_end]
            middles = [segment.text for segment in make.objective.segments(example) if segment.kind == "middle"]
            assert "".join(middles).encode() == text.encode()[piece.middle_start : piece.middle_end]

    check()


def test_no_cut_parts_a_letter_from_its_accent(maker):
    make = maker(
        {"fim.rate": 1, "fim.spans": "char", "examples.sequence_length": 64}, shared_data("tokenizers/qwen2.5")
    )
    text = "e\u0301\u1112\u1161\u11ab" * 200
    assert make.text_of(make(text)) == unicodedata.normalize("NFC", text)


def test_only_a_files_last_plain_chunk_ends_with_the_end_token(maker):
    text = python_file(1, 20)
    examples = maker({"fim.rate": 0, "examples.sequence_length": 128})(text)
    assert len(examples) > 5
    assert [0 in example.input_ids for example in examples] == [False] * (len(examples) - 1) + [True]
    assert all(text.encode()[example.pieces[0].byte_end - 1] == ord("\n") for example in examples)


def test_files_of_one_length_get_their_own_cuts_at_the_rates_asked_for(maker):
    make = maker({"fim.rate": 0.7, "fim.spm_rate": 0.25, "fim.spans": "char"})
    pieces = [make(f"value = {number:04} + other_value\n")[0].pieces[0] for number in range(2000)]
    layouts = Counter(piece.layout for piece in pieces)
    assert layouts["plain"] / 2000 == pytest.approx(0.3, abs=0.03)
    assert layouts["spm2"] / (2000 - layouts["plain"]) == pytest.approx(0.25, abs=0.03)
    assert len({(piece.middle_start, piece.middle_end) for piece in pieces}) > 300


def test_seeds_and_epochs_change_the_cuts_and_nothing_else_does(maker):
    def middles(seed):
        examples = maker({"fim.rate": 1, "fim.spans": "char", "run.seed": seed})(python_file(2), copies=2)
        return [example.pieces[0][-2:] for example in examples]

    assert middles(0) == middles(0)
    assert len({*middles(0), *middles(1)}) == 4


def test_token_cuts_keep_the_whole_texts_ids(maker):
    make = maker({"fim.rate": 1, "fim.spans": "token"})
    text = python_file(3)
    for example in make(text, copies=30):
        assert make.objective.restore(example)[0].tolist() == make.tokenizer.encode(text).tolist()


@pytest.mark.parametrize(
    ("kind", "middles"),
    [
        ("line", {"ab\n", "  c\n"}),
        ("lines", {"ab\n\n", "ab\n\n  c\n", "  c\n"}),
        ("line_rest", {"ab", "b", "c"}),
    ],
)
def test_line_spans(maker, kind, middles):
    text = "ab\n\n  c\n"
    examples = maker({"fim.rate": 1, "fim.spans": kind})(text, copies=100)
    assert {text[slice(*example.pieces[0][-2:])] for example in examples} == middles


def test_a_function_span_is_the_body_after_its_docstring(maker):
    text = 'def größe(x):\n    """Döc."""\n    y = x\n    return y\n'
    (example,) = maker({"fim.rate": 1, "fim.spans": "function"})(text, parse=True)
    piece = example.pieces[0]
    assert (piece.span_kind, text.encode()[piece.middle_start : piece.middle_end]) == (
        "function",
        b"y = x\n    return y",
    )


def test_syntax_spans_fall_back_to_lines_without_a_parse(maker):
    make = maker({"fim.rate": 1, "fim.spans": {"node": 1, "siblings": 1}})
    assert {example.pieces[0].span_kind for example in make(python_file(4), copies=20)} == {"lines"}
    assert {example.pieces[0].span_kind for example in make(python_file(4), parse=True, copies=20)} == {
        "node",
        "siblings",
    }


@pytest.mark.parametrize("spm_rate", [0, 1])
def test_the_completion_mask_covers_the_middle_and_its_end(maker, cut_at, spm_rate):
    make = maker({"fim.rate": 1, "fim.spans": "char", "fim.spm_rate": spm_rate, "fim.completion_mask": True})
    cut_at(5, 12)
    (example,) = make(TEXT)
    assert (
        make.tokenizer.decode(example.input_ids[example.extras["completion_mask"] == 1].tolist())
        == "min(xs)<|endoftext|>"
    )


def test_a_plain_example_is_learnt_whole(maker):
    assert maker({"fim.rate": 0, "fim.completion_mask": True})(TEXT)[0].extras["completion_mask"].all()


def test_swapped_sentinels_are_malformed(maker):
    make = maker({"fim.rate": 1, "fim.spm_rate": 0})
    (example,) = make(TEXT)
    example.input_ids[example.input_ids == 3] = 2
    with pytest.raises(Malformed, match="psm"):
        make.objective.restore(example)
