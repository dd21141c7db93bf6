"""Whole builds with a stated layout, and with added twins of a vocabulary's sentinels."""

import pytest

from fimbeam.pipeline import Recipe, build
from tests.samples import byte_tokenizer, corpus, rows_of, write_jsonl

TEMPLATE = "<|sfx|>{suffix}<|pfx|>{prefix}<|go|>"


@pytest.fixture
def source(tmp_path):
    return write_jsonl(tmp_path / "rows.jsonl", rows_of(corpus(3)))


@pytest.mark.parametrize("mode", ["file", "repository", "cross_file"])
def test_a_template_governs_the_build_verify_and_inspect(fimbeam, source, tmp_path, mode):
    tokenizer = byte_tokenizer(tmp_path / "t.json", ["</s>", "<|pfx|>", "<|sfx|>", "<|go|>"])
    settings = {"tokenizer.name": tokenizer, "tokenizer.layout": TEMPLATE, "fim.rate": 1, "repo.mode": mode}
    manifest = build(source, out := tmp_path / "out", Recipe().updated(settings | {"repo.template": "deepseek"}))
    assert manifest["counts"]["layouts"].keys() - {"leading", "context"} == {"spm1"}
    assert fimbeam("verify", out)[0] == 0
    shown = fimbeam("inspect", out)[1]
    assert shown.index("<|sfx|>") < shown.index("<|pfx|>") < shown.index("<|go|>")


def test_a_layout_that_nothing_uses_is_a_warning(source, tmp_path, toy_tokenizer):
    recipe = Recipe().updated({"tokenizer.name": toy_tokenizer, "tokenizer.layout": "spm1", "fim.rate": 0})
    with pytest.warns(RuntimeWarning, match="tokenizer.layout had no effect"):
        build(source, tmp_path / "out", recipe)


def test_added_twins_are_a_warning_in_the_summary_and_the_report(fimbeam, source, tmp_path):
    tokenizer = byte_tokenizer(tmp_path / "t.json", ["</s>", "[x_prefix]", "[x_suffix]", "[x_middle]"])
    status, *printed = fimbeam("build", source, "-o", tmp_path / "out", "--tokenizer", tokenizer, "--add-sentinels")
    assert status == 0 and "Warning: --add-sentinels added <fim_prefix>" in "".join(printed)
    assert "[x_prefix] [x_suffix] [x_middle]" in (tmp_path / "out/report.html").read_text()
