"""What holds in every format: the same documents, encodings, limits and notebooks."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.text import decode
from tests.samples import write, write_files
from tests.transforms.read.helpers import PACKERS, documents, jsonl, parquet, read, reasons, tarred, zipped

NOTEBOOK = {
    "metadata": {"kernelspec": {"name": "python3", "language": "python"}},
    "cells": [
        {"cell_type": "markdown", "source": ["# Sums\r\n", "\n", "![](data:image/png;base64," + "A" * 99 + ")"]},
        {"cell_type": "code", "source": ["x = 1\n", "x"], "outputs": [{"data": {"image/png": "B" * 5000}}]},
        {"cell_type": "code", "source": []},
    ],
}
FILES = {
    "crlf.py": "a = 1\r\nb = 2\rc = 3\r\n",
    "bom.cs": "\ufeffclass A {}\n",
    "源码/main.go": "package main // \u2028 \x85 \x0c 尺寸\n",
    "pages/[slug].tsx": "export {}\n",
    "bin/run": "#!/bin/sh\nprintf '\x1b[0m ~{ +AGE-'\n",
    "BMI.md": "BMI is a ratio.\n",
    "full.py": "é" * 50,
    "sums.ipynb": json.dumps(NOTEBOOK),
    "over.py": "é" * 50 + "\n",
    "over_as_stored.py": "a\r\n" * 34,
    "blank.py": " \r\n\t",
    "none.py": "",
    "x.c": "\x7fELF\0\0\1",
}
EXPECTED = [
    Document("proj", "BMI.md", "BMI is a ratio.\n", "markdown", input=3),
    Document("proj", "bin/run", FILES["bin/run"], "shell", input=3),
    Document("proj", "bom.cs", "class A {}\n", "c#", input=3),
    Document("proj", "crlf.py", "a = 1\nb = 2\nc = 3\n", "python", input=3),
    Document("proj", "full.py", "é" * 50, "python", input=3),
    Document("proj", "pages/[slug].tsx", "export {}\n", "tsx", input=3),
    Document(
        "proj",
        "sums.ipynb",
        "# # Sums\n#\n# ![](data:image/png;base64,)\n\nx = 1\nx\n",
        "python",
        input=3,
        fragment=True,
    ),
    Document("proj", "源码/main.go", FILES["源码/main.go"], "go", input=3),
]
ROWS = [{"repo": "proj", "path": path, "text": text} for path, text in FILES.items()]
WRAPPED = {f"proj/{path}": text for path, text in FILES.items()}
CONTAINERS = {
    "a.jsonl": jsonl(ROWS),
    "raw.NDJSON": "\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS),
    "unpacked.jsonl.gz": jsonl(ROWS),
    "a.parquet": parquet(ROWS, row_group_size=2),
    "bytes.parquet": parquet([row | {"text": row["text"].encode()} for row in ROWS]),
    "proj.zip": zipped(FILES),
    "download.zip": zipped(WRAPPED | {"__MACOSX/proj/._crlf.py": "\0"}),
    "windows.zip": zipped({path.replace("/", "\\"): text for path, text in WRAPPED.items()}),
    "proj.tar": tarred({f"./{path}": text for path, text in FILES.items()}),
    **{f"a.jsonl.{suffix}": pack(jsonl(ROWS[:3])) + pack(jsonl(ROWS[3:])) for suffix, pack in PACKERS.items()},
    **{f"download.tar.{suffix}": pack(tarred(WRAPPED)) for suffix, pack in PACKERS.items()},
}


@pytest.mark.parametrize("batch_bytes", [1, 1 << 20])
@pytest.mark.parametrize("name", ["tree", *CONTAINERS])
def test_every_format_gives_the_same_documents_and_rejects(tmp_path, name, batch_bytes):
    spec = write_files(tmp_path / "proj", FILES) if name == "tree" else write(tmp_path / name, CONTAINERS[name])
    items = read(spec, number=3, max_file_bytes=100, batch_bytes=batch_bytes)
    assert documents(items) == EXPECTED
    assert len(items) == len(FILES)
    assert Reject("proj", "over.py", "too_large", "101 bytes, limit 100", "python") in items
    assert reasons(items) == {
        "over.py": "too_large",
        "over_as_stored.py": "too_large",
        "blank.py": "empty",
        "none.py": "empty",
        "x.c": "binary",
    }


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "mark", "comment"),
    [
        ("utf-8", "", "Größe 尺寸"),
        ("utf-8", "\ufeff", "Größe 尺寸"),
        ("utf-16-le", "\ufeff", "Größe 尺寸"),
        ("utf-16-be", "\ufeff", "Größe 尺寸"),
        ("utf-32-le", "\ufeff", "Größe 尺寸"),
        ("latin-1", "", "Größe der Fläche für die Übersicht"),
        ("cp1252", "", "“quoted” – €5"),
        ("gbk", "", "计算两个数的和并返回结果"),
        ("shift_jis", "", "二つの数の合計を計算して返します"),
    ],
)
def test_encodings_and_line_ends_give_the_same_text(tmp_path, encoding, mark, comment, line_end):
    text = f"using System;\n\n// {comment}\nclass P {{ }}\n"
    [document] = read(write(tmp_path / "P.cs", (mark + text.replace("\n", line_end)).encode(encoding)))
    assert document.text == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff")))
def test_utf8_is_never_taken_for_anything_else(text):
    assert decode(f"MZ{text}".encode()) == f"MZ{text}"


def test_a_named_code_page_replaces_the_guess_but_not_unicode(tmp_path):
    text = "x = 'é'\n"
    write_files(tmp_path, {"old.py": text.encode("cp437"), "new.py": text})
    assert [document.text == text for document in documents(read(tmp_path))] == [True, False]
    assert [document.text for document in read(tmp_path, legacy_encoding="cp437")] == [text, text]


@pytest.mark.parametrize("end", ["\x1a", "\x1a\r\n", "\x1a" * 100, "\x1a\0\0\0"])
def test_a_ctrl_z_goes_only_at_the_end(tmp_path, end):
    [document] = read(write(tmp_path / "A.PAS", f"const Eof = '\x1a';\r\n{end}"))
    assert document.text == "const Eof = '\x1a';\n"


def test_utf16_with_no_mark_is_rejected_with_the_cause(tmp_path):
    [reject] = read(write(tmp_path / "a.py", "x = 1\n".encode("utf-16-le")))
    assert reject.reason == "binary"
    assert "UTF-16 with no byte-order mark" in reject.detail


@pytest.mark.parametrize("keys", [{"legacy_encoding": "klingon"}, {"legacy_encoding": "hex"}, {"max_record_bytes": 9}])
def test_impossible_settings_are_refused(keys):
    with pytest.raises(RequestError, match=f"read.{next(iter(keys))}"):
        ReadSettings(**keys)


def test_a_notebook_is_commented_in_its_kernels_language(tmp_path):
    cells = [{"cell_type": "markdown", "source": "Add \ud83d"}, {"cell_type": "code", "input": ["1 + 1"]}]
    notebook = {"metadata": {"language_info": {"name": "C++17"}}, "worksheets": [{"cells": cells}]}
    [document] = read(write(tmp_path / "old.ipynb", json.dumps(notebook)))
    assert document == Document("", "old.ipynb", "// Add \ufffd\n\n1 + 1\n", "c++", fragment=True)


@pytest.mark.parametrize(
    ("metadata", "cell", "language"),
    [
        ({"language": "Haskell"}, {"language": "python"}, "haskell"),
        ({"name": "plots"}, {"language": "ruby"}, "ruby"),
        ({"kernelspec": {"name": "julia-0.4"}}, {"language": "python"}, "julia"),
        ({"kernelspec": {"name": "ir"}}, {}, "r"),
        ({"kernelspec": {"name": ".net-csharp"}}, {}, "c#"),
        ({"kernelspec": {"name": "ml-course"}}, {}, "python"),
        ({"kernel_info": {"name": "spark", "language": "Scala"}}, {}, "scala"),
        ({"application/vnd.databricks.v1+notebook": {"language": "sql"}}, {}, "sql"),
        ({}, {"metadata": {"vscode": {"languageId": "typescript"}}}, "typescript"),
        ({"language_info": {"name": "python"}, "language": "fr"}, {}, "python"),
    ],
)
def test_a_notebooks_language_is_found_wherever_it_is_stated(tmp_path, metadata, cell, language):
    cells = [{"cell_type": "code", "input": ["a = 1", "b = 2"], **cell}]
    [document] = read(write(tmp_path / "a.ipynb", json.dumps({"metadata": metadata, "worksheets": [{"cells": cells}]})))
    assert (document.language, document.text) == (language, "a = 1\nb = 2\n")


def test_a_notebook_has_one_limit_as_stored_and_one_for_its_script(tmp_path):
    path = write(tmp_path / "a.ipynb", json.dumps(NOTEBOOK))
    assert read(path, max_file_bytes=40)[0].detail == f"{len(EXPECTED[6].text)} bytes, limit 40"
    assert read(path, max_file_bytes=99, max_record_bytes=5000)[0].detail.endswith("limit 5000")


@pytest.mark.parametrize(
    "text", ["{", "[]", "{}", '{"cells": [1]}', '{"cells": [{"source": [1]}]}', pytest.param("[" * 10**5, id="deep")]
)
def test_a_malformed_notebook_is_rejected(tmp_path, text):
    assert reasons(read(write(tmp_path / "a.ipynb", text))) == {"a.ipynb": "malformed_notebook"}
