import json
import os
import re
import shutil
import subprocess

import pytest
from bs4 import BeautifulSoup

from fimbeam.pipeline import Recipe, build
from fimbeam.pipeline.inspection.built import Built
from fimbeam.pipeline.report.page import funnel, report, short
from tests import needs
from tests.samples import corpus, rows_of, write_jsonl

SCRIPT = "<script>document.title='ran'</script>"
HOSTILE = f"</pre></code>\"'>{SCRIPT}<img src=x onerror=\"document.title='ran'\">{{{{7*7}}}}&amp;<!--"
FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"


def parsed(html):
    """End tags that HTML lets one leave out make the standard parser nest cells, so cells are found by pattern."""
    return BeautifulSoup(html, "html.parser")


def cells(html, section):
    table = re.search(f'<section id="{section}">.*?</table>', html, re.DOTALL)[0]
    return [[parsed(cell).text.strip() for cell in re.split("<td[^>]*>", row)[1:]] for row in table.split("<tr>")[2:]]


@pytest.fixture(scope="module")
def hostile(tmp_path_factory, toy_tokenizer):
    """Script tags as the text, the repo, the path and the language of a kept file, a duplicate and an empty one."""
    home = tmp_path_factory.mktemp("hostile")
    texts = [f"{HOSTILE}\x1b\u202e\n"] * 2 + [""]
    rows = [{"repo": HOSTILE, "path": f"{HOSTILE}{n}", "language": SCRIPT, "text": t} for n, t in enumerate(texts)]
    recipe = Recipe().updated({"tokenizer.name": toy_tokenizer, "run.skip": ["quality", "scrub"], "fim.rate": 0})
    build(write_jsonl(home / "rows.jsonl", rows), home / "out", recipe)
    return (home / "out/report.html").read_text()


@pytest.fixture
def chromium(tmp_path):
    """The page as Chromium has it once it has loaded. It runs with no network, since it calls home at start."""
    as_root = os.geteuid() == 0
    isolated = [needs.program("unshare"), "--net", *([] if as_root else ["--map-current-user"])]
    command = [*isolated, needs.program("chromium"), *FLAGS.split(), *["--no-sandbox"] * as_root]

    def load(html):
        (page := tmp_path / "page.html").write_text(html)
        words = ["--disable-component-update", f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", page.as_uri()]
        return parsed(subprocess.run([*command, *words], capture_output=True, text=True, check=True).stdout)

    return load


def without_policy(html):
    html, count = re.subn('<meta http-equiv="Content-Security-Policy".*?>', "", html)
    assert count == 1
    return html


def test_source_stays_text_in_a_browser_even_without_the_policy(hostile, chromium):
    page = chromium(without_policy(hostile) + "<script>document.body.id='scripts-run'</script>")
    assert (page.title.text, page.body["id"]) == ("Data set report", "scripts-run")
    assert len(page("script")) == 1 and not (page("img") or page(src=True) or page(href=True) or page(onerror=True))
    assert page.pre.text == f"{HOSTILE}\\x1b\\u202e\n<|endoftext|>"
    name = f"{HOSTILE}/{HOSTILE}"
    assert [code.text for code in page.find(id="clusters")("code")] == [f"{name}0", f"{name}1"]
    assert [code.text for code in page.find(id="reasons").table("code")] == [f"{name}1", f"{name}2"]
    assert page.find(id="languages").td.text == SCRIPT


def test_the_policy_stops_a_script_that_got_in(hostile, chromium):
    page = chromium(hostile + SCRIPT)
    assert page.script and page.title.text == "Data set report"


def test_every_kind_of_data_set_has_a_report_that_depends_on_its_data_alone(any_data_set, tmp_path, toy_tokenizer):
    html = (any_data_set / "report.html").read_text()
    assert len(parsed(html)("pre")) == 4
    assert not re.search(r"<script|<link|url\(|@import|https?:", html)
    assert os.path.commonpath([any_data_set, toy_tokenizer]) not in html
    moved = Built.open(str(shutil.copytree(any_data_set, tmp_path / "moved")))
    assert report(moved.folder, moved.manifest) == html


def test_the_figures(data_set):
    html = (data_set() / "report.html").read_text()
    assert cells(html, "funnel") == [
        ["Files read", "", "", "16"],
        ["Readable source", "", "1", "15"],
        ["Not duplicates", "", "2", "13"],
    ]
    assert [row[:1] + row[3:] for row in cells(html, "languages")] == [
        ["Python", "12", "80.0%"],
        ["Markdown", "1", "100.0%"],
    ]
    assert cells(html, "reasons")[1] == ["empty", "1", "6.2%", "z/empty.py"]
    assert cells(html, "clusters") == [["repo0/src/m0.py", "2", "z/a.pyz/b.py"]]
    counts = json.loads((data_set() / "manifest.json").read_text())["counts"]
    assert {row[0]: int(row[2]) for row in cells(html, "mix")} == counts["layouts"]
    bars = [int(bar["title"].split()[0]) for bar in parsed(html).find(id="lengths")("span", title=True)]
    assert bars == counts["histograms"]["examples"] + counts["histograms"]["rows"]
    assert "from a sample" not in html


def test_of_a_large_data_set_only_first_shards_are_read_and_the_page_says_so(data_set):
    built = Built.open(str(data_set()))
    built.manifest["counts"] |= {"read": 43, "rejected": {"duplicate": 20, "empty": 9, "binary": 1}}
    built.manifest["files"] += [{"path": f"{folder}/part-00099.parquet"} for folder in ("rejected", "train", "index")]
    html = report(built.folder, built.manifest)
    assert cells(html, "clusters")[0][1] == "about 20" and cells(html, "reasons")[2][3] == "None is in the sample."
    assert "Estimated from a sample of 3 of the 30 rejected files" in html


def test_the_funnel_follows_the_steps_that_rejected_files(tmp_path, toy_recipe):
    files = corpus(6) | {
        ("r", "empty.py"): "",
        ("r", "node_modules/left/a.js"): "let a = 1\n",
        ("r", "skip/a.py"): "a = 1\n",
        ("r", "skip/b.py"): "b = 1\n",
        ("r", "cut.py"): "def f(a):\n    return g(a, [\n",
        ("z", "copy.py"): corpus(6)["repo0", "src/m0.py"],
    }
    recipe = toy_recipe.updated({"select.exclude_paths": ["skip/"]})
    manifest = build(write_jsonl(tmp_path / "rows.jsonl", rows_of(files)), tmp_path / "out", recipe)
    assert list(funnel(manifest)) == [
        ("Files read", 12, 0),
        ("Readable source", 11, 1),
        ("Selected", 9, 2),
        ("Passed the quality rules", 8, 1),
        ("Passed the grammar rules", 7, 1),
        ("Not duplicates", 6, 1),
    ]


def test_short_numbers():
    assert [short(number) for number in (999, 1000, 999_960, 2.5e9)] == ["999", "1.0 k", "1.0 M", "2.5 B"]
    assert [short(number, "B") for number in (12, 2.5e9)] == ["12 B", "2.5 GB"]
