"""Codestral and Code Llama are prompted with SentencePiece's leading space before every prefix."""

import json

import numpy as np
import pytest
import sentencepiece

from fimbeam.transforms import Document
from fimbeam.transforms.core.example import Example, Piece
from fimbeam.transforms.objectives import spans
from fimbeam.transforms.objectives.fitting import given_tokenizer
from fimbeam.transforms.objectives.repos.groups import Member, send_group
from fimbeam.transforms.tokenizers.families import save_tokenizer
from tests.needs import shared_data
from tests.samples import python_file, sentencepiece_tokenizer

FIM = {"fim.rate": 1, "fim.spans": "char"}


@pytest.fixture(params=["normalizer", "metaspace"])
def codestral(tmp_path, request):
    """Metaspace, unlike SentencePiece, puts no space before a text that begins with one."""
    path = tmp_path / "t.json"
    sentencepiece_tokenizer(path, ["<s>", "</s>", "[PREFIX]", "[MIDDLE]", "[SUFFIX]"])
    if request.param == "metaspace":
        step = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": False}
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"normalizer": None, "pre_tokenizer": step}))
    return path


@pytest.fixture(autouse=True)
def middle_is_the_last_byte_but_one(monkeypatch):
    monkeypatch.setitem(spans.SPANS, "char", lambda text, start, end, draws: (max(start, end - 2), end - 1))


def shown(make, example):
    return "".join(make.tokenizer.to_tokens(example.input_ids.tolist())).replace("<0x0A>", "\n")


def test_every_chunks_prefix_has_one_space_more_than_its_text(maker, codestral):
    make, text = maker(FIM | {"examples.sequence_length": 16}, codestral), " if ab:\n  cd(e)\nfg = hi\n"
    examples = make(text)
    assert [shown(make, example) for example in examples] == [
        "<s>[SUFFIX]\n[PREFIX]▁▁if▁ab:</s>",
        "<s>[SUFFIX]\n[PREFIX]▁▁▁cd(e)</s>",
        "<s>[SUFFIX]\n[PREFIX]▁fg▁=▁hi</s>",
    ]
    assert make.text_of(examples) == text
    assert [text for kind, text in make.objective.segments(examples[1]) if kind == "prefix"] == ["  cd(e"]


def test_a_plain_chunk_goes_on_without_one(maker, codestral):
    make = maker({"fim.rate": 0, "examples.sequence_length": 16}, codestral)
    assert [shown(make, it) for it in make("ab = cd + ef\ngh = ij\n")] == ["<s>▁ab▁=▁cd▁+▁ef\n", "<s>gh▁=▁ij\n</s>"]


@pytest.mark.parametrize("mode", ["repository", "cross_file"])
@pytest.mark.parametrize(
    ("template", "names", "expected"),
    [
        ("starcoder2", 1, "<file_sep>[SUFFIX]z[PREFIX]▁b.py\n▁xy</s>"),
        ("starcoder2", 0, "<file_sep>[SUFFIX]z[PREFIX]▁▁xy</s>"),
        ("mellum", 1, "<s><filename>a.py\n▁abc<filename>b.py\n[SUFFIX]z[PREFIX]▁▁xy</s>"),
        ("deepseek", 1, "<s>[SUFFIX]z[PREFIX]▁#▁a.py\n▁abc\n#▁b.py\n▁xy</s>"),
        ("deepseek", 0, "<s>[SUFFIX]z[PREFIX]▁▁abc\n▁xy</s>"),
    ],
)
def test_it_precedes_all_that_a_template_puts_in_the_prefix(maker, codestral, mode, template, names, expected):
    repo = {"repo.mode": mode, "repo.template": template, "repo.metadata_rate": names, "repo.fim_share": 1}
    make, examples = maker(FIM | repo, codestral), []
    documents = [Document("r", "a.py", " abc", "python"), Document("r", "b.py", " xyz", "python")]
    members = [Member(row, it, it.id, 1, row, list(range(row))) for row, it in enumerate(documents)]
    send_group(members, make.objective, examples.extend)
    assert shown(make, examples[-1]).endswith(expected)
    assert make.objective.texts(examples[-1]) == [" abc", " xyz"]


@pytest.mark.parametrize("spm_rate", [0, 1])
def test_code_llamas_prefixes_have_sentencepieces_own_ids(maker, spm_rate):
    folder, text = shared_data("tokenizers/codellama"), python_file(1, 20)
    encode = sentencepiece.SentencePieceProcessor(model_file=str(folder / "tokenizer.model")).encode
    examples = maker(FIM | {"fim.spm_rate": spm_rate, "examples.sequence_length": 48}, folder)(text)
    assert len(examples) > 10
    for example in examples:
        (piece,), ids = example.pieces, example.input_ids.tolist()
        prefix = ids[ids.index(32009) + 1 : -1] if spm_rate else ids[2 : ids.index(32008)]
        end = piece.middle_end if spm_rate else piece.middle_start
        assert prefix == encode(text.encode()[piece.byte_start : end].decode())


def test_a_data_set_of_release_1_2_is_read_as_it_was_written(maker, codestral, tmp_path):
    make, folder = maker(FIM, codestral), tmp_path / "saved"
    save_tokenizer(make.tokenizer, make.recipe.tokenizer, folder)
    controls = json.loads((folder / "controls.json").read_bytes())
    del controls["spaces_prefix"]
    (folder / "controls.json").write_text(json.dumps(controls))
    old = maker(FIM, folder)
    ids = old.tokenizer.to_ids(["<s>", "[SUFFIX]", "c", "[PREFIX]", "▁", "a", "b", "</s>"])
    assert old.text_of([Example(np.array(ids), [Piece("id", 9, 13, 1, "codestral", "char", 11, 12)], 0)]) == " abc"
    # A new build with that tokenizer encodes with the copy that it ships.
    shipped = given_tokenizer(old.recipe.tokenizer, old.recipe.example_spec)
    assert json.loads(shipped.files["controls.json"])["spaces_prefix"]
