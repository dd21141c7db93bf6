import re
from collections import Counter, namedtuple
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

from fimbeam.pipeline import Recipe
from fimbeam.transforms import Document
from fimbeam.transforms.objectives.base import Malformed, objective_class
from fimbeam.transforms.objectives.repos.groups import Member, send_group
from fimbeam.transforms.objectives.repos.templates import TEMPLATES
from fimbeam.transforms.tokenizers.families import create_tokenizer
from fimbeam.transforms.tokenizers.layouts import LAYOUTS
from fimbeam.transforms.tokenizers.presets import PRESETS
from tests.needs import shared_data
from tests.samples import byte_tokenizer, python_file, sentencepiece_tokenizer

UTIL = Document("acme/tool", "util.py", "\n\nLIMIT = (1)\n", "python", stars=100)
MAIN = Document("acme/tool", "src/main.go", "    run(limit)\n", "go")
NAMED = {"repo.metadata_rate": 1, "repo.fim_share": 1, "fim.spans": "char", "fim.spm_rate": 0}
PLAIN, FIM = NAMED | {"fim.rate": 0}, NAMED | {"fim.rate": 1}
BOS, EOS = "<｜begin▁of▁sentence｜>", "<｜end▁of▁sentence｜>"
# {u} and {m} are the files, and {u[0]}, {u[1]} and {u[2]} a file's prefix, middle and suffix.
LAID_OUT = [
    ("starcoder2", PLAIN, "<repo_name>acme/tool<file_sep>util.py\n{u}<file_sep>src/main.go\n{m}<|endoftext|>"),
    ("starcoder2", PLAIN | {"repo.metadata_rate": 0}, "<file_sep>{u}<file_sep>{m}<|endoftext|>"),
    (
        "starcoder2",
        FIM,
        "<repo_name>acme/tool<file_sep><fim_prefix>util.py\n{u[0]}<fim_suffix>{u[2]}<fim_middle>{u[1]}"
        "<file_sep><fim_prefix>src/main.go\n{m[0]}<fim_suffix>{m[2]}<fim_middle>{m[1]}<|endoftext|>",
    ),
    (
        "qwen",
        FIM,
        "<|repo_name|>acme/tool\n<|file_sep|>util.py\n{u}\n<|file_sep|>src/main.go\n"
        "<|fim_prefix|>{m[0]}<|fim_suffix|>{m[2]}<|fim_middle|>{m[1]}<|endoftext|>",
    ),
    (
        "codegemma",
        FIM,
        "<bos>util.py\n<|fim_prefix|>{u[0]}<|fim_suffix|>{u[2]}<|fim_middle|>{u[1]}<|file_separator|>"
        "src/main.go\n<|fim_prefix|>{m[0]}<|fim_suffix|>{m[2]}<|fim_middle|>{m[1]}<|file_separator|>",
    ),
    ("codegemma", PLAIN, "<bos>util.py\n{u}<|file_separator|>src/main.go\n{m}<|file_separator|>"),
    (
        "mellum",
        FIM | {"fim.spm_rate": "preset"},
        "<filename>util.py\n{u}<filename>src/main.go\n"
        "<fim_suffix>{m[2]}<fim_prefix>{m[0]}<fim_middle>{m[1]}<|endoftext|>",
    ),
    ("deepseek", PLAIN, BOS + "# util.py\n{u}\n// src/main.go\n{m}" + EOS),
    (
        "deepseek",
        FIM,
        BOS + "<｜fim▁begin｜># util.py\n{u}\n// src/main.go\n{m[0]}<｜fim▁hole｜>{m[2]}<｜fim▁end｜>{m[1]}" + EOS,
    ),
    (
        "starcoder",
        PLAIN,
        "<reponame>acme/tool<filename>util.py<gh_stars>10-100\n{u}<|endoftext|>"
        "<reponame>acme/tool<filename>src/main.go<gh_stars>0\n{m}<|endoftext|>",
    ),
    (
        "starcoder",
        FIM,
        "<fim_prefix><reponame>acme/tool<filename>util.py<gh_stars>10-100\n{u[0]}<fim_suffix>{u[2]}<fim_middle>{u[1]}"
        "<|endoftext|><fim_prefix><reponame>acme/tool<filename>src/main.go<gh_stars>0\n{m[0]}<fim_suffix>{m[2]}"
        "<fim_middle>{m[1]}<|endoftext|>",
    ),
    ("starcoder", PLAIN | {"repo.metadata_rate": 0}, "{u}<|endoftext|>{m}<|endoftext|>"),
]
Group = namedtuple("Group", ["examples", "tokens", "rejections"])
PUBLISHED = {"qwen": "qwen2.5", "deepseek": "deepseek-coder", "starcoder": "starcoder"}


@pytest.fixture(scope="module")
def objective(tmp_path_factory):
    @cache
    def tokenizer(family, kind):
        preset = PRESETS[family]
        controls = list(dict.fromkeys([*preset.spellings.values(), *preset.optional.values(), *preset.marks]))
        path = tmp_path_factory.mktemp(family) / "tokenizer.json"
        name = str(shared_data("tokenizers", PUBLISHED[family])) if kind is None else kind(path, controls)
        return create_tokenizer(Recipe().updated({"tokenizer.name": name}).tokenizer)[0]

    @cache
    def fitted(family, kind, template):
        own = tokenizer(family, kind)
        needs = TEMPLATES[template].spellings if template != "preset" else {}
        missing = {role: token for role, token in needs.items() if role not in own.roles}
        return own.extended(missing) if missing else own

    def make(family, changes, kind=byte_tokenizer):
        recipe = Recipe().updated({"repo.mode": "repository"} | changes)
        return objective_class(recipe.example_spec)(fitted(family, kind, recipe.repo.template), recipe.example_spec)

    return make


def group_examples(members, objective):
    sent = []
    outcome = send_group(members, objective, lambda examples: sent.append(list(examples)))
    return Group(*sent, *outcome)


def made(objective, documents):
    """Each file may have all those before it as context."""
    members = [Member(row, it, it.id, 1, row, list(range(row))) for row, it in enumerate(documents)]
    return group_examples(members, objective)


def spelt(objective, ids):
    return objective.tokenizer.decode(list(ids), continuation=True)


@pytest.mark.parametrize(
    ("family", "changes", "template", "kind"),
    [(*case, byte_tokenizer) for case in LAID_OUT] + [(*case, None) for case in LAID_OUT if case[0] in PUBLISHED],
)
def test_a_template_comes_out_id_for_id(objective, tmp_path, family, changes, template, kind):
    objective = objective(family, changes, kind)
    examples = made(objective, [UTIL, MAIN]).examples
    pieces = [piece for example in examples for piece in example.pieces]
    parts = [
        (text[: it.middle_start], text[it.middle_start : it.middle_end], text[it.middle_end :])
        if it.span_kind
        else text
        for it, text in zip(pieces, (UTIL.text, MAIN.text), strict=True)
    ]
    objective.tokenizer.save(tmp_path)
    reference = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    expected = reference.encode(template.format(u=parts[0], m=parts[1]), add_special_tokens=False).ids
    ids = [index for example in examples for index in example.input_ids.tolist()]
    assert spelt(objective, ids) == template.format(u=parts[0], m=parts[1])
    # DeepSeek's own vocabulary has no token that spans a line end, as the toy one has, so none spans two files.
    assert ids == expected or (family, kind) == ("deepseek", byte_tokenizer)


AWKWARD = st.lists(
    st.sampled_from(["\n", " ", "x", "größe", "名", "<file_sep>", "<|endoftext|>", "<bos>", "def f():\n"])
)


@pytest.mark.parametrize(
    ("family", "template", "kind"),
    [(name, name, kind) for name in TEMPLATES for kind in (byte_tokenizer, sentencepiece_tokenizer)]
    + [("codellama", name, sentencepiece_tokenizer) for name in TEMPLATES],
)
@settings(max_examples=25)
@given(
    files=st.lists(st.tuples(AWKWARD.map("".join), AWKWARD.map("".join).filter(bool)), min_size=1, max_size=5),
    repo=AWKWARD.map("".join),
    length=st.sampled_from([16, 60, 200]),
    cross_file=st.booleans(),
    spans=st.sampled_from(["char", "token", "lines"]),
)
def test_any_files_fit_and_come_back(objective, kind, family, template, files, repo, length, cross_file, spans):
    mode = "cross_file" if cross_file and template != "starcoder" else "repository"
    changes = {"examples.sequence_length": length, "repo.mode": mode, "repo.metadata_rate": 0.7, "fim.spans": spans}
    objective = objective(family, changes | {"fim.spm_rate": 0.5, "fim.rate": 0.7, "repo.template": template}, kind)
    documents = list({it.id: it for it in (Document(repo, path, text) for path, text in files)}.values())
    examples, tokens, rejects = made(objective, documents)
    assert not rejects
    assert sum(tokens.values()) == sum(len(example.input_ids) for example in examples)
    texts, found = {it.id: it.text.encode() for it in documents}, dict.fromkeys((it.id for it in documents), "")
    for example in examples:
        assert len(example.input_ids) <= length
        assert objective.end not in example.input_ids[:-1]
        middles = [texts[it.document_id][it.middle_start : it.middle_end].decode() for it in example.pieces]
        segments = objective.segments(example)
        assert "".join(text for kind, text in segments if kind == "middle") == "".join(middles)
        assert "".join(text for _, text in segments) == spelt(objective, example.input_ids)
        for piece, text in zip(example.pieces, objective.texts(example), strict=True):
            assert text == texts[piece.document_id][piece.byte_start : piece.byte_end].decode()
            found[piece.document_id] += text * (piece.layout != "context")
    assert found == {it.id: it.text for it in documents}


# A family whose suffix-first layout is each of these, and the rate that chooses it.
WITH_LAYOUT = {"psm": ("qwen", 0), "spm2": ("codellama", 1), "spm1": ("seed-coder", 1), "codestral": ("codestral", 1)}


@pytest.mark.parametrize("layout", ["plain", *LAYOUTS])
@pytest.mark.parametrize("template", TEMPLATES)
@settings(max_examples=15)
@given(sizes=st.lists(st.integers(1, 40), min_size=1, max_size=4), seed=st.integers(0, 99), cross_file=st.booleans())
def test_a_pieces_text_lies_between_its_offset_and_the_next(objective, template, layout, sizes, seed, cross_file):
    family, spm_rate = WITH_LAYOUT.get(layout, ("qwen", 0))
    changes = FIM | {"fim.rate": int(layout != "plain"), "fim.spm_rate": spm_rate, "repo.metadata_rate": 0.6}
    changes |= {"repo.template": template, "run.seed": seed, "examples.sequence_length": 100}
    mode = "cross_file" if cross_file and template != "starcoder" else "repository"
    objective = objective(family, changes | {"repo.mode": mode})
    # Each file is one character, repeated, that no name, template or other file has.
    documents = [Document("r", f"m{number}", chr(1 + number) * size) for number, size in enumerate(sizes)]
    letters = {it.id: it.text[0] for it in documents}
    for example in made(objective, documents).examples:
        head, *runs = (spelt(objective, ids) for ids in np.split(example.input_ids, example.extras["piece_offsets"]))
        texts = [letters[it.document_id] * (it.byte_end - it.byte_start) for it in example.pieces]
        assert objective.texts(example) == texts and example.pieces[-1].layout == layout
        expected = ["", *texts]
        if template == "deepseek" and layout not in ("plain", "psm") and len(texts) > 1:
            # Earlier files stand between the last one's suffix and its prefix.
            cut = example.pieces[-1].middle_end - example.pieces[-1].byte_start
            expected[0], expected[-1] = texts[-1][cut:], texts[-1][:cut]
        assert [re.sub("[^\x01-\x04]", "", run) for run in (head, *runs)] == expected


def test_a_token_span_has_its_range_where_a_token_joins_the_heading_to_the_code(objective):
    objective = objective("starcoder2", FIM | {"fim.spans": "token"})
    documents = [Document("", f"m{number}.py", "    a\n") for number in range(20)]
    for example in made(objective, documents).examples:
        (piece,) = example.pieces
        middle = "".join(text for kind, text in objective.segments(example) if kind == "middle")
        assert middle == "    a\n"[piece.middle_start : piece.middle_end]


def test_the_offset_that_release_1_0_0_gave_a_suffix_first_file_is_still_read(objective):
    objective = objective("starcoder", FIM | {"fim.spm_rate": 1})
    (example,) = made(objective, [UTIL]).examples
    assert example.extras["piece_offsets"].tolist() == [0]
    after_opening = example.input_ids.tolist().index(objective.tokenizer.role("stars")) + 1
    assert objective.texts(replace(example, extras={**example.extras, "piece_offsets": [after_opening]})) == [UTIL.text]


@pytest.mark.parametrize("family", TEMPLATES)
def test_nothing_says_stop_in_the_middle_of_a_file(objective, family):
    objective = objective(family, {"examples.objective": "causal", "examples.sequence_length": 128})
    documents = [Document("repo", f"m{seed}.py", python_file(seed, 1 + seed % 3)) for seed in range(6)]
    sizes = {it.id: len(it.text.encode()) for it in documents}
    examples = made(objective, documents).examples
    assert len(examples) > len(documents)
    for example in examples:
        *earlier, ends_file = (piece.byte_end == sizes[piece.document_id] for piece in example.pieces)
        assert all(earlier)
        assert (example.input_ids[-1] in objective.tokenizer.roles.values()) == ends_file


def test_the_published_probabilities_are_the_defaults(objective):
    documents = [Document("", f"m{number}.py", "x\n", stars=5) for number in range(3000)]
    examples = made(objective("starcoder2", {}), documents).examples
    assert sum(it.extras["piece_headings"][0] for it in examples) / 3000 == pytest.approx(0.5, abs=0.02)
    assert sum(it.pieces[0].layout != "plain" for it in examples) / 3000 == pytest.approx(0.25, abs=0.02)
    header = objective("starcoder", {"fim.rate": 0})
    examples = made(header, [replace(it, repo="repo") for it in documents]).examples
    found = Counter(index for it in examples for index in it.input_ids.tolist())
    for role in ("repo_name", "file_name", "stars"):
        assert found[header.tokenizer.role(role)] / 3000 == pytest.approx(0.2, abs=0.02)


def test_the_star_buckets_include_their_upper_ends(objective):
    header = objective("starcoder", PLAIN)
    examples = made(header, [Document("", "", "x", stars=stars) for stars in (-1, 0, 1, 10, 11, 1000, 1001)]).examples
    buckets = ["0", "0", "1-10", "1-10", "10-100", "100-1000", "1000+"]
    assert [spelt(header, it.input_ids) for it in examples] == [f"<gh_stars>{it}\nx<|endoftext|>" for it in buckets]


def test_names_stay_text_and_never_crowd_out_the_code(objective):
    objective = objective("starcoder2", PLAIN | {"examples.sequence_length": 128})
    (example,) = made(objective, [Document("<file_sep>", "<|endoftext|>\n", "x")]).examples
    controls = [text for kind, text in objective.segments(example) if kind == "control"]
    assert controls == ["<repo_name>", "<file_sep>", "<|endoftext|>"]
    (example,) = made(objective, [Document("repo", "long/" * 99, "x")]).examples
    assert spelt(objective, example.input_ids) == "<repo_name>repo<file_sep>x<|endoftext|>"


def test_imported_files_come_whole_as_far_as_the_length_allows(objective):
    objective = objective("qwen", FIM | {"repo.mode": "cross_file", "examples.sequence_length": 128})
    example = made(objective, [replace(UTIL, path="big.py", text=python_file(0)), UTIL, MAIN]).examples[-1]
    assert [(it.document_id, it.layout) for it in example.pieces] == [(UTIL.id, "context"), (MAIN.id, "psm")]


def test_a_file_is_cut_only_to_close_a_wide_gap(objective):
    def chunks(*lines):
        documents = [Document("repo", str(number), "\x01\n" * count) for number, count in enumerate(lines)]
        examples = made(objective("starcoder2", PLAIN | {"examples.sequence_length": 200}), documents).examples
        return [[piece.chunk for piece in example.pieces] for example in examples]

    assert chunks(88, 50) == [[0], [0]]
    assert chunks(50, 88) == [[0, 0], [1]]


@pytest.mark.parametrize(
    ("family", "changes", "learnt"),
    [
        ("starcoder2", FIM, ["{0}<file_sep>", "{1}<|endoftext|>"]),
        ("codegemma", FIM, ["{0}<|file_separator|>", "{1}<|file_separator|>"]),
        ("deepseek", FIM | {"fim.spm_rate": 1}, ["{1}" + EOS]),
        ("qwen", PLAIN | {"repo.mode": "cross_file"}, ["<|file_sep|>src/main.go\n" + MAIN.text + "<|endoftext|>"]),
    ],
)
def test_the_completion_mask(objective, family, changes, learnt):
    objective = objective(family, changes | {"fim.completion_mask": True})
    example = made(objective, [UTIL, MAIN]).examples[-1]
    middles = [it.text[at.middle_start : at.middle_end] for it, at in zip([UTIL, MAIN], example.pieces, strict=True)]
    edges = [place for place, (a, b) in enumerate(pairwise([0, *example.extras["completion_mask"], 0])) if a != b]
    runs = [spelt(objective, example.input_ids[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    assert runs == [run.format(*middles) for run in learnt]


@pytest.mark.parametrize("family", ["starcoder2", "qwen", "codegemma"])
def test_a_damaged_example_is_malformed(objective, family):
    objective = objective(family, FIM)
    (example,) = made(objective, [UTIL, MAIN]).examples
    for place, index in enumerate(example.input_ids):
        if index in objective.tokenizer.roles.values() and index != objective.tokenizer.roles.get("repo_name"):
            damaged = example.input_ids.copy()
            damaged[place] = 100
            with pytest.raises(Malformed):
                objective.restore(replace(example, input_ids=damaged))


def test_a_file_that_cannot_fit_is_rejected_and_its_neighbours_are_kept(objective, monkeypatch):
    objective = objective("starcoder2", PLAIN | {"examples.sequence_length": 16})
    encode = objective.tokenizer.encode
    monkeypatch.setattr(objective.tokenizer, "encode", lambda text, **how: encode(text.replace("!", "!" * 20), **how))
    monkeypatch.setattr(objective.tokenizer, "encode_with_ends", lambda text, **_: (None, np.arange(len(text)) + 1))
    documents = [
        Document("repo", path, text) for path, text in [("a", "x"), ("b", "x\n" * 20 + "!"), ("c", ""), ("d", "y")]
    ]
    examples, tokens, rejects = made(objective, documents)
    assert [objective.texts(example) for example in examples] == [["x", "y"]]
    assert (list(tokens), {row: it.reason for row, it in rejects.items()}) == ([0, 3], {2: "empty", 1: "too_long"})


def test_each_epoch_has_its_own_random_order_of_the_files_with_that_many_copies(objective):
    objective = objective("starcoder2", {"repo.order": "random"})
    documents = [Document("repo", f"m{number}.py", "x\n") for number in range(8)]
    members = [Member(row, it, it.id, 3 if row else 1, row, []) for row, it in enumerate(documents)]
    orders = [[piece.document_id for piece in it.pieces] for it in group_examples(members, objective).examples]
    assert orders[0] == [it.id for it in documents]
    assert sorted(orders[1]) == sorted(orders[2]) == sorted(orders[0][1:])
    assert orders[0][1:] != orders[1] != orders[2]
