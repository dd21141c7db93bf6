import io
import json
import subprocess
import sys

import pytest

from fimbeam.pipeline.cli import main
from fimbeam.pipeline.commands.tokenizer.sample import draw_sample
from fimbeam.transforms.recipe import Recipe

FILES = {f"m{number}.py": f"def größe_{number}(x):\n    return x + {number}\n" for number in range(30)}
FILES["Main.java"] = "class Main { int size = 1; }\n"


@pytest.fixture
def fimbeam(tmp_path, monkeypatch, capsys):
    """Runs `fimbeam tokenizer` beside src/ and a tokenizer trained on it."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "src").mkdir()
    for name, text in FILES.items():
        (tmp_path / "src" / name).write_text(text)

    def run(command, stdin=b"", status=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        assert main(["tokenizer", *command.split()]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    assert (
        run("train src -o tok --vocab-size 280")
        == "Saved a bpe tokenizer of 280 ids in tok, trained on 31 files (0.0 MB).\n"
    )
    return run


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_same_text_in_another_format_gives_the_same_files(fimbeam, tmp_path):
    rows = [json.dumps({"repo": "r", "path": name, "text": text}) for name, text in reversed(FILES.items())]
    (tmp_path / "rows.jsonl").write_text("\n".join(rows))
    fimbeam("train rows.jsonl -o other --vocab-size 280")
    assert contents(tmp_path / "other") == contents(tmp_path / "tok")


def test_the_sample_is_bounded_and_seeded(fimbeam):
    files = [f"src/{name}" for name in FILES]
    sample = draw_sample(files, Recipe(), 400)
    assert 360 < sum(len(text.encode()) for text, _ in sample) <= 400
    assert sample == draw_sample([*reversed(files), "src"], Recipe(), 400)
    assert sample != draw_sample(files, Recipe().updated({"run.seed": 1}), 400)
    assert "trained on 1 file (" in fimbeam("train src -o small --set tokenizer.sample_bytes=1")


def test_a_secret_is_not_learnt(fimbeam, tmp_path):
    secret = "qZxKvJwYbNcRtLpMhGfDsAeUoIkWqXzVbTnH"
    (tmp_path / "keys.py").write_text(f'token = "ghp_{secret}"\n' * 5)
    fimbeam("train keys.py -o clean")
    fimbeam("train keys.py -o raw --set run.skip=scrub")
    assert secret in (tmp_path / "raw/vocab.json").read_text()
    assert secret[:6] not in (tmp_path / "clean/vocab.json").read_text()


def test_encode_and_decode(fimbeam, tmp_path):
    lines = fimbeam("encode src/m1.py src/Main.java --tokenizer tok")
    first, second = map(json.loads, lines.splitlines())
    assert (first["path"], first["language"], second["language"]) == ("src/m1.py", "python", "java")
    vocabulary = json.loads((tmp_path / "tok/vocab.json").read_text())
    assert [vocabulary[token] for token in first["tokens"]] == first["ids"]
    assert fimbeam("decode --tokenizer tok", lines.encode()) == FILES["m1.py"] + FILES["Main.java"]
    for record in (first["ids"], {"tokens": first["tokens"]}):
        (tmp_path / "ids.json").write_text(f"\r\n{json.dumps(record)}\r\n", "utf-16")
        assert fimbeam("decode ids.json --tokenizer tok") == FILES["m1.py"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encode_reads_a_file_as_build_does(fimbeam, encoding):
    data = FILES["m1.py"].replace("\n", "\r\n").encode(encoding)
    ids = json.loads(fimbeam("encode src/m1.py --tokenizer tok"))["ids"]
    assert json.loads(fimbeam("encode - --tokenizer tok", data))["ids"] == ids


def test_dropout_follows_the_seed(fimbeam):
    command = "encode src/m1.py --tokenizer tok --set tokenizer.dropout=0.5 --seed"
    assert fimbeam(f"{command} 1") == fimbeam(f"{command} 1") != fimbeam(f"{command} 2")


def test_show_sets_tokenizers_side_by_side(fimbeam):
    fimbeam("train src -o bytes --vocab-size 257 --set tokenizer.preset=generic")
    shown = fimbeam("show src --tokenizer tok --tokenizer bytes --set tokenizer.tensor_parallel=2")
    rows = {line.split()[0]: line.split()[1:] for line in shown.splitlines() if line}
    assert (rows["size"], rows["padded"]) == (["280", "257"], ["size", "512", "512"])
    assert rows["fim_prefix"] == ["1", "<fim_prefix>", "-"]
    tokens = len(json.loads(fimbeam("encode src/Main.java --tokenizer tok"))["ids"])
    assert rows["java"][-2:] == [f"{len(FILES['Main.java']) / tokens:.2f}", "1.00"]


def test_other_families(fimbeam, tmp_path):
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nsize\n##s\n")
    fimbeam("train --tokenizer vocab.txt -o bert --set tokenizer.family=wordpiece")
    assert json.loads(fimbeam("encode - --tokenizer bert", b"Sizes"))["ids"] == [5, 6]
    fimbeam("train src -o tree --set tokenizer.family=tree")
    line = fimbeam("encode src/m1.py --tokenizer tree")
    assert "<REDUCE>" in json.loads(line)["tokens"]
    assert fimbeam("decode --tokenizer tree", line.encode()).split()[-4:] == ["return", "x", "+", "1"]


def test_a_name_cannot_steer_the_terminal(fimbeam, tmp_path):
    (tmp_path / "a\x9b\u202e.py").write_text("x")
    line = fimbeam("encode a\x9b\u202e.py --tokenizer tok")
    assert line.isascii() and json.loads(line)["path"] == "a\x9b\u202e.py"


@pytest.mark.parametrize(
    ("command", "stdin", "status", "message"),
    [
        ("train src -o tok", b"", 2, "pass --overwrite"),
        ("train src -o src/m1.py", b"", 2, "takes a folder"),
        ("train -o new", b"", 2, "Give either inputs"),
        ("train src --tokenizer tok -o new", b"", 2, "but not both"),
        ("train src -o new --set tokenizer.family=lexical", b"", 2, "cannot be trained"),
        ("show", b"", 2, "Name a tokenizer"),
        ("encode absent.py --tokenizer tok", b"", 2, "Cannot read absent.py"),
        ("encode src --tokenizer tok", b"", 2, "Cannot read src"),
        ("encode - --tokenizer tok", b"a\0b", 1, "binary"),
        ("encode - --tokenizer tok --set read.max_file_bytes=2", b"abc", 1, "too_large"),
        ("decode --tokenizer tok", b"[1]\nnot json", 2, "standard input, line 2"),
        ("decode --tokenizer tok", b"{}", 2, "no `ids`"),
        ("decode --tokenizer tok", b"[280]", 2, "no id 280"),
        ("decode --tokenizer tok", b'{"ids": [9], "tokens": ["x"]}', 2, "the tokenizer that encoded them"),
    ],
)
def test_refusals(fimbeam, command, stdin, status, message):
    assert message in fimbeam(command, stdin, status)


def test_help_imports_no_tokenizer_library():
    command = [sys.executable, "-X", "importtime", "-m", "fimbeam.pipeline", "tokenizer", "train", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "--vocab-size" in result.stdout and "argparse" in imported
    assert not imported & {"tokenizers", "gigatoken", "transformers", "apache_beam", "pyarrow"}
