import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fimbeam.transforms.objectives.text import join
from tests.needs import hub_model
from tests.samples import python_file

CODE = st.lists(
    st.sampled_from(["a", "def ", " ", "\n", "é", "名", "[MASK]", "<extra_id_0>", "[CLS]"]), min_size=1, max_size=150
).map("".join)
SETTINGS = [
    {"examples.objective": "causal"},
    {"examples.objective": "mlm"},
    {"examples.objective": "span-corruption"},
    {"examples.objective": "span-corruption", "span_corruption.rate": 0.5, "span_corruption.mean_span": 1},
    {"examples.objective": "glm", "glm.modes": "blanks", "glm.rate": 0.5},
    {"examples.objective": "glm", "glm.modes": "lines"},
    {"examples.objective": "glm", "glm.modes": "generation"},
]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_any_text_comes_back_from_examples_that_fit(maker, settings):
    make = maker(settings | {"examples.sequence_length": 32})

    @given(CODE)
    def check(text):
        examples = make(text)
        assert make.text_of(examples) == text
        assert all(
            len(values) <= 32 for example in examples for values in [example.input_ids, *example.extras.values()]
        )

    check()


@pytest.mark.parametrize("rate", [0.15, 0.3])
@pytest.mark.parametrize(
    ("section", "settings"),
    [("mlm", {}), ("span_corruption", {}), ("glm", {"glm.modes": "blanks"}), ("glm", {"glm.modes": "lines"})],
)
def test_the_rate_is_met(maker, section, settings, rate):
    make = maker({"examples.objective": section.replace("_", "-"), f"{section}.rate": rate} | settings)
    examples = make(python_file(0, 40))
    # Counted from the columns, not from the objective's own count.
    if section == "mlm":
        masked = sum((example.extras["labels"] != -100).sum() for example in examples)
    else:
        targets = [
            e.extras["labels"] if "labels" in e.extras else e.extras["targets"][e.extras["loss_mask"] == 1]
            for e in examples
        ]
        masked = (~np.isin(np.concatenate(targets), list(make.tokenizer.roles.values()))).sum()
    assert masked == sum(example.masked[0] for example in examples)
    assert masked / len(make.tokenizer.encode(python_file(0, 40))) == pytest.approx(rate, abs=0.01)


@pytest.mark.parametrize("mean", [1, 3, 8])
def test_masked_spans_have_the_mean_length(maker, mean):
    settings = {"examples.objective": "span-corruption", "span_corruption.mean_span": mean}
    examples = maker(settings)(python_file(0, 40))
    masked = sum(example.masked[0] for example in examples)
    # The labels are the masked tokens, a sentinel for each span, and the end token.
    spans = sum(len(example.extras["labels"]) - 1 for example in examples) - masked
    assert masked / spans == pytest.approx(mean, rel=0.02)


def test_glm_gives_the_reference_example(maker):
    make = maker({"examples.objective": "glm"})
    cls, mask, sop, eop = map(make.tokenizer.role, ["cls", "mask", "sop", "eop"])
    a, b, c, d, e, f, g = make.tokenizer.to_ids("abcdefg")
    inputs, columns = make.objective.lay_out(join([cls, a, b, c, d, e, f, g]), [(4, 6), (2, 3)], mask)
    assert inputs.tolist() == [cls, a, mask, c, mask, f, g, sop, d, e, sop, b]
    assert {name: list(values) for name, values in columns.items()} == {
        "targets": [cls, a, mask, c, mask, f, g, d, e, eop, b, eop],
        "loss_mask": [0] * 7 + [1] * 5,
        "position_ids": [0, 1, 2, 3, 4, 5, 6, 4, 4, 4, 2, 2],
        "block_position_ids": [0] * 7 + [1, 2, 3, 1, 2],
        "separators": [7],
    }


def test_a_glm_tail_has_no_end_of_piece_and_uses_the_generation_mask(maker):
    settings = {"glm.modes": "generation", "glm.tail_rate": 1, "glm.least_generated": 1}
    make = maker({"examples.objective": "glm", "tokenizer.roles": {"gmask": "<fim_pad>"}} | settings)
    cls, sop = map(make.tokenizer.role, ["cls", "sop"])
    x, y = make.tokenizer.to_ids("@$")
    (example,) = make("@$")
    assert example.input_ids.tolist() == [cls, 4, sop, x, y]
    assert example.extras["targets"].tolist() == [cls, 4, x, y, 0]


def test_glm_blanks_never_touch_and_lines_are_whole(maker):
    text = "".join(f"x{number} = {number * 7919}\n" for number in range(200))
    make = maker({"examples.objective": "glm", "glm.modes": "blanks"})
    assert np.diff(np.flatnonzero(make(text)[0].input_ids == make.tokenizer.role("mask"))).min() > 1
    make = maker({"examples.objective": "glm", "glm.modes": "lines"})
    spans = [segment.text for segment in make.objective.segments(make(text)[0]) if segment.kind == "middle"]
    assert spans and set(spans) <= set(text.splitlines(keepends=True))


def test_t5_gives_the_reference_lengths(maker):
    make = maker({"examples.objective": "span-corruption", "examples.sequence_length": 512})
    (example,) = make("@" * 568)
    assert (len(example.input_ids), len(example.extras["labels"])) == (512, 114)
    assert example.input_ids[-2] == make.tokenizer.role("sentinel_27")


@pytest.mark.parametrize(("order", "first"), [("numbered", 0), ("ascending", 0), ("descending", 99)])
def test_either_sentinel_order(maker, order, first):
    make = maker({"examples.objective": "span-corruption", "span_corruption.sentinel_order": order})
    assert make("@" * 100)[0].extras["labels"][0] == make.tokenizer.role(f"sentinel_{first}")


def test_t5s_own_sentinels_descend_from_the_last_id(maker):
    make = maker({"examples.objective": "span-corruption"}, hub_model("google-t5/t5-small"))
    labels = make("one two three four five six seven eight nine ten " * 6)[0].extras["labels"]
    assert labels[labels >= 32000].tolist() == [32099, 32098, 32097]


def test_chunks_shrink_to_suit_the_sentinels(maker):
    examples = maker({"examples.objective": "span-corruption"})("@" * 9000)
    assert [example.masked[0] / example.masked[1] for example in examples] == pytest.approx([0.15] * 5, abs=0.001)


def test_mlm_masks_whole_words_and_replaces_as_bert_does(maker):
    make = maker({"examples.objective": "mlm", "examples.sequence_length": 40000})
    (example,) = make("qwxzy;" * 6000)
    labels, inputs = example.extras["labels"][1:-1], example.input_ids[1:-1]
    assert set((labels != -100).reshape(-1, 6)[:, :5].sum(1)) == {0, 5}
    labels, inputs = labels[labels != -100], inputs[labels != -100]
    assert (inputs == make.tokenizer.role("mask")).mean() == pytest.approx(0.8, abs=0.02)
    assert (inputs == labels).mean() == pytest.approx(0.1, abs=0.02)
    assert not np.isin(inputs, [0, 1, 2, 3, 4]).any()
