import shutil

import pytest

from fimbeam.pipeline.evaluation.held_out import HeldOut
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.dataset.manifest import read_manifest, write_manifest
from tests.built import examples
from tests.manual import ROOT

RELEASED = ROOT / "tests/fixtures/format-1"
PROMPTS = {
    "psm": "<fim_prefix>{prefix}<fim_suffix>{suffix}<fim_middle>",
    "spm2": "<fim_prefix><fim_suffix>{suffix}<fim_middle>{prefix}",
}


def test_a_fim_example_is_cut_exactly_where_its_middle_begins(folder, files, tmp_path):
    manifest = read_manifest(str(folder))
    without_test = [file for file in manifest["files"] if not file["path"].startswith("test/")]
    write_manifest(copy := str(shutil.copytree(folder, tmp_path / "data")), manifest | {"files": without_test})
    held_out = HeldOut(copy)
    assert (held_out.split, held_out.unit) == ("validation", "file")
    pieces = {it.id: it.pieces[0] for it in examples(folder, "validation") if it.pieces[0].layout != "plain"}
    assert [hole.id for hole in held_out.holes] == list(pieces)
    assert {piece.layout for piece in pieces.values()} == set(PROMPTS)
    for hole in held_out.holes:
        data, piece = files[hole.path].encode(), pieces[hole.id]
        prefix = data[piece.byte_start : piece.middle_start].decode()
        middle = data[piece.middle_start : piece.middle_end].decode()
        suffix = data[piece.middle_end : piece.byte_end].decode()
        assert (hole.prefix, hole.middle, hole.suffix, hole.kind) == (prefix, middle, suffix, piece.span_kind)
        assert held_out.prompt_text(hole) == PROMPTS[piece.layout].format(prefix=prefix, suffix=suffix)
        assert len(held_out.tokenizer.encode(middle)) < held_out.token_limit


def test_a_released_data_set_is_read():
    rearranged = [it.id for it in examples(RELEASED, "validation") if it.pieces[0].layout != "plain"]
    assert rearranged and [hole.id for hole in HeldOut(str(RELEASED)).holes] == rearranged


def test_a_data_set_without_held_out_holes_is_refused(tmp_path):
    manifest = read_manifest(str(RELEASED))
    manifest["recipe"]["examples"]["objective"] = "causal"
    write_manifest(str(tmp_path), manifest)
    with pytest.raises(RequestError, match="has the causal objective, whose examples have no hole"):
        HeldOut(str(tmp_path))
    del manifest["counts"]["splits"]["validation"]
    write_manifest(str(tmp_path), manifest)
    with pytest.raises(RequestError, match="has no test/ and no validation/"):
        HeldOut(str(tmp_path))
