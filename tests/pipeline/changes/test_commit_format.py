"""StarCoder's format, from repositories and from CommitPack's columns."""

import gzip
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fimbeam.pipeline import load_tokenizer
from fimbeam.transforms.core.errors import RequestError
from tests import needs
from tests.built import examples, lines, records, shard_hashes
from tests.repositories import git
from tests.samples import write, write_jsonl

COMMIT = {"examples.objective": "commit"}
ROW = {
    "commit": "1f" * 20,
    "old_file": "a.py",
    "new_file": "a.py",
    "old_contents": "x = 1\n",
    "new_contents": "x = 2\n",
    "subject": "Raise x",
    "message": "Raise x\n\nSigned-off-by: Ann Lee <ann@shopmail.org>\n",
    "lang": "Python",
    "license": "mit",
    "repos": "shop/api,fork/api",
}
ROWS = [
    ROW,
    ROW | {"old_contents": "", "new_contents": "y = '<commit_msg>'\n", "new_file": "b.py", "old_file": "b.py"},
    ROW | {"commit": "2f" * 20, "repos": "shop/web"},
    ROW | {"new_contents": "", "old_file": "c.py", "new_file": "c.py"},
    ROW | {"new_contents": "z = 3\n", "subject": ""},
    ROW | {"new_contents": "z = 4\n", "subject": 'Revert "Raise x"'},
    ROW | {"new_contents": "z = 5\n", "subject": "Merge branch 'main'"},
]


def test_a_row_of_commitpack_has_these_very_ids(built, tmp_path):
    folder = built(write_jsonl(tmp_path / "rows.jsonl", ROWS), COMMIT)
    encode = load_tokenizer(folder / "tokenizer").encode
    assert sorted(it.input_ids.tolist() for it in examples(folder)) == [
        [1, 2, *encode("Raise x"), 3, *encode("y = '<commit_msg>'\n"), 0],
        [1, *encode("x = 1\n"), 2, *encode("Raise x"), 3, *encode("x = 2\n"), 0],
    ]
    [line] = lines(folder)
    assert line["text"] == "<commit_before>x = 1\n<commit_msg>Raise x<commit_after>x = 2\n<|endoftext|>"
    assert (line["repo"], line["path"], line["language"], line["commit"]) == ("shop/api", "a.py", "python", "1f" * 20)
    reasons = sorted(row["reason"] for row in records(folder, "rejected"))
    assert reasons == ["duplicate", "empty", "merge_commit", "no_message", "revert"]


def test_every_form_of_the_rows_gives_the_same_shards(built, tmp_path):
    plain = write_jsonl(tmp_path / "rows.jsonl", ROWS)
    pq.write_table(pa.Table.from_pylist(ROWS), tmp_path / "rows.parquet")
    saved = [{name.upper(): it.replace("\n", "\r\n") for name, it in row.items()} for row in ROWS]
    packed = write(tmp_path / "rows.jsonl.gz", gzip.compress(plain.read_bytes()))
    others = [tmp_path / "rows.parquet", packed, write_jsonl(tmp_path / "windows.jsonl", saved)]
    expected = shard_hashes(built(plain, COMMIT))
    assert all(shard_hashes(built(other, COMMIT)) == expected for other in others)


def test_rows_of_the_wrong_kind_are_refused(built, tmp_path):
    with pytest.raises(RequestError, match="holds no commits"):
        built(write_jsonl(tmp_path / "files.jsonl", [{"text": "x = 1\n"}]), COMMIT)
    with pytest.raises(RequestError, match="Add --objective commit"):
        built(write_jsonl(tmp_path / "rows.jsonl", ROWS), {"examples.objective": "causal"})


def test_the_window_has_the_whole_change_and_one_in_five_is_the_whole_file(commits, shop):
    whole = 0
    for line in (found := lines(commits)):
        _, before, message, after, _ = re.split(r"<commit_[a-z]+>|<\|endoftext\|>", line["text"])
        old, new = (git(shop, "show", f"{line['commit']}{step}:{line['path']}") for step in ("^", ""))
        assert message == git(shop, "log", "-1", "--format=%s", line["commit"])
        old, new = f"\n{old}\n\n\n", f"\n{new}\n\n\n"
        places = [found.start() for found in re.finditer(f"(?={re.escape(before)})", old)]
        assert new.split() in [(old[:at] + after + old[at + len(before) :]).split() for at in places]
        whole += before.strip() == old.strip()
    assert 0.1 < whole / len(found) < 0.6


def test_a_change_that_does_not_fit_is_rejected_and_not_cut(built, shop):
    folder = built(shop, COMMIT | {"examples.sequence_length": 1024})
    assert {row["reason"] for row in records(folder, "rejected")} == {"first_commit", "too_long"}
    assert len(lines(folder)) == len(records(folder, "index"))


def test_starcoders_own_sentinels_are_used_and_others_are_added_when_asked(built, tmp_path, toy_tokenizer):
    rows = write_jsonl(tmp_path / "rows.jsonl", [ROW])
    with pytest.raises(RequestError, match="--add-sentinels"):
        built(rows, COMMIT | {"tokenizer.name": toy_tokenizer})
    assert lines(built(rows, COMMIT | {"tokenizer.name": toy_tokenizer, "tokenizer.add_sentinels": True}))
    [example] = examples(built(rows, COMMIT | {"tokenizer.name": needs.shared_data("tokenizers", "starcoder")}))
    assert [index for index in example.input_ids if index < 19] == [15, 16, 17, 0]
