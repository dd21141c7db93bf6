import json

import pytest

from fimbeam.pipeline.report.concerns import concerns
from tests.samples import python_file, write_tree


@pytest.fixture
def manifest(data_set):
    return json.loads((data_set() / "manifest.json").read_text())


def test_only_a_large_loss_that_nobody_asked_for_is_a_warning(manifest):
    assert concerns(manifest) == []
    manifest["counts"]["languages"] = {
        "c++": {"files": 70, "rejected": {"syntax": 120, "empty": 10}},
        "go": {"files": 51, "rejected": {"generated": 49}},
        "lua": {"files": 1, "rejected": {"syntax": 19}},
        "rust": {"files": 0, "rejected": {"excluded_language": 500}},
        "unknown": {"files": 0, "rejected": {"unknown_type": 500}},
    }
    assert concerns(manifest) == ["60% of the C++ was rejected by one rule, syntax (120 of 200 files)."]


@pytest.mark.parametrize("reason", ["damaged_container", "malformed_row", "parser_timeout"])
def test_a_loss_that_is_no_verdict_on_the_code_is_a_warning(manifest, reason):
    manifest["counts"]["rejected"][reason] = 7
    assert ["(7)" in concern for concern in concerns(manifest)] == [True]


def test_missing_syntax_matters_only_where_it_was_wanted(manifest):
    manifest["counts"] |= {"kept": 100, "unparsed": 80}
    assert concerns(manifest)[0].startswith("80% of the kept files have no syntax tree")
    manifest["recipe"]["fim"]["spans"] = "char"
    assert concerns(manifest) == []


def test_rows_that_are_mostly_padding(manifest):
    manifest["counts"]["splits"]["train"] |= {"rows": 100, "tokens": 6400}
    assert concerns(manifest) == []
    manifest["recipe"]["pack"]["pad"] = True
    assert concerns(manifest)[0].startswith("75% of the rows' ids are padding")


def test_the_summary_and_the_page_both_warn(fimbeam, tmp_path):
    files = {("src", f"{number}.py"): python_file(0) for number in range(25)}
    output = fimbeam("build", *write_tree(tmp_path, files), "-o", tmp_path / "out", "--format", "documents")[1]
    warning = "96% of the Python was rejected by one rule, duplicate (24 of 25 files)."
    assert f"Warning: {warning}" in output and warning in (tmp_path / "out/report.html").read_text()
