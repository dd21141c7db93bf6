import pytest

from fimbeam.pipeline import Recipe, build
from fimbeam.pipeline.cli import main
from tests.samples import corpus, python_file, rows_of, write_jsonl


@pytest.fixture(scope="session")
def kept_files():
    return corpus(12) | {("repo0", "docs/[id].md"): "# Title\n\nSome prose, and then some more of it.\n"}


@pytest.fixture(scope="session")
def data_set(tmp_path_factory, toy_tokenizer, kept_files):
    """Builds the kept files and three rejects with some settings, once for all the tests. Do not change it."""
    home, folders = tmp_path_factory.mktemp("sets"), {}
    rejects = {("z", "a.py"): python_file(0, 1), ("z", "b.py"): python_file(0, 1), ("z", "empty.py"): ""}
    source = write_jsonl(home / "rows.jsonl", rows_of(kept_files | rejects))
    base = {"tokenizer.name": toy_tokenizer, "tokenizer.add_sentinels": True, "examples.sequence_length": 256}
    base |= {"output.shard_bytes": 4096, "dedup.near": False, "run.skip": ["quality", "scrub"]}

    def built(settings=()):
        if (key := repr(settings)) not in folders:
            build(source, folder := home / str(len(folders)), Recipe().updated(base | dict(settings)))
            folders[key] = folder
        return folders[key]

    return built


@pytest.fixture(
    params=[
        {"output.formats": ["parquet", "tfrecord", "megatron", "documents"], "mix.validation": 0.3, "mix.epochs": 2},
        {"output.formats": ["tfrecord"], "pack.mode": "concatenate", "fim.completion_mask": True, "fim.spm_rate": 0.5},
        {"output.formats": ["megatron"], "examples.objective": "causal", "pack.pad": True},
        {"examples.objective": "glm", "pack.pad": True},
        {"examples.objective": "span-corruption"},
        {"examples.objective": "mlm"},
        {"examples.objective": "pairs", "pairs.target_length": 150},
        {"examples.objective": "causal", "tokenizer.family": "tree", "tokenizer.grammar": "python"},
        {"repo.mode": "repository", "repo.metadata_rate": 1},
        {"output.formats": ["documents"]},
        {"examples.objective": "completion", "examples.sequence_length": 1024, "examples.count": 800},
    ],
    ids="formats concatenate megatron glm span-corruption mlm pairs tree repo documents completion".split(),  # noqa: SIM905
)
def any_data_set(request, data_set):
    return data_set(request.param)


@pytest.fixture
def fimbeam(capsys):
    """Runs a command, and gives its exit status, its output and its errors."""
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())
