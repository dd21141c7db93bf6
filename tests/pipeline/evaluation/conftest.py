import json
import subprocess
import warnings

import pytest

from fimbeam.pipeline import Recipe, build
from tests.built import examples, lines
from tests.samples import python_file

OLD_COMMITS, LATER_COMMITS = 16, 8
SETTINGS = {
    "read.cut_off": "2022-01-01",
    "run.skip": ["quality", "scrub"],
    "dedup.near": False,
    "mix.validation": 0.5,
    "examples.sequence_length": 256,
    "examples.test_count": 30,
    "fim.rate": 0.8,
    "fim.spans": {"char": 0.5, "token": 0.5},
    "completion.middle_tokens": 40,
    "completion.kinds": {"line": 0.6, "block": 0.2, "empty": 0.2},
    "pack.pad": True,
    "output.formats": ["parquet", "jsonl"],
}


@pytest.fixture(scope="session")
def files():
    return {f"m{number}.py": python_file(number, 2) for number in range(OLD_COMMITS + LATER_COMMITS)}


@pytest.fixture(scope="session")
def folder(tmp_path_factory, toy_tokenizer, files):
    """A data set with FIM examples in `validation/` and holes in `test/`. Each commit added one file."""
    home, stream = tmp_path_factory.mktemp("evaluation"), ""
    for number, (path, text) in enumerate(files.items()):
        seconds = (1_600_000_000 if number < OLD_COMMITS else 1_700_000_000) + number
        stream += f"commit refs/heads/main\ncommitter Ann <ann@example.com> {seconds} +0000\ndata 3\nAdd\n"
        stream += f"M 644 inline {path}\ndata {len(text.encode())}\n{text}\n"
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", repo := home / "shop.git"], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], input=stream.encode(), cwd=repo, check=True)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        build(repo, home / "data", Recipe().updated(SETTINGS | {"tokenizer.name": toy_tokenizer}), workers=1)
    return home / "data"


@pytest.fixture(scope="session")
def held_out(folder):
    """The lines of `test/`, each with its `prompt_ids`."""
    prompts = {it.id: it.input_ids[it.extras["labels"] == -100].tolist() for it in examples(folder, "test")}
    return [line | {"prompt_ids": prompts[line["id"]]} for line in lines(folder, "test")]


@pytest.fixture
def evaluate(fimbeam, folder, tmp_path):
    """Gives the exit status, the output and the errors."""
    return lambda *words: fimbeam("eval", folder, "--results", tmp_path / "results", *words)


@pytest.fixture
def results(evaluate):
    """Of an evaluation that has to succeed."""

    def succeeded(*words):
        status, output, errors = evaluate("--json", *words)
        assert status == 0, errors
        return json.loads(output)["results"]

    return succeeded
