import json
import shutil
import threading
from pathlib import Path

import pytest
from huggingface_hub import constants, file_download

from fimbeam.pipeline.cli import main
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.tokenizers.families import create_tokenizer, load_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from tests.mock_hub import REPO, Hub
from tests.samples import python_file, write

BERT = b"[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nx\n"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The client reads its environment at import, so only child processes take it from there."""
    hub = Hub()
    settings = {"HF_HUB_CACHE": str(tmp_path / "cache"), "HF_ASSETS_CACHE": str(tmp_path / "assets")}
    for name, value in (settings | {"HF_HUB_OFFLINE": 0, "HF_HUB_DISABLE_IMPLICIT_TOKEN": 1}).items():
        monkeypatch.setenv(name, str(value))
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setenv("HF_ENDPOINT", hub.url)
    monkeypatch.setattr(constants, "ENDPOINT", hub.url)
    template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    # Before version 1, the client reads its own copy.
    monkeypatch.setattr(file_download, "HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
    monkeypatch.setattr("time.sleep", lambda _: None)
    yield hub
    hub.stop()


@pytest.fixture
def model(toy_tokenizer):
    """Its vocab.json would give other ids than its tokenizer.json, and its config makes id 4 the unknown token."""
    return {
        "tokenizer.json": Path(toy_tokenizer).read_bytes(),
        "vocab.json": b'{"x": 0}',
        "merges.txt": b"",
        "tokenizer_config.json": b'{"unk_token": "<fim_pad>"}',
    }


def create(name=REPO, family="bpe"):
    """The unknown token's id, and the name with its commit."""
    tokenizer, settings = create_tokenizer(TokenizerSettings(name=name, family=family))
    return tokenizer.roles.get("unknown"), settings.name


def test_a_revision_is_a_branch_or_a_commit(hub, model):
    old = hub.push(model, "refs/pr/1")
    new = hub.push(model | {"tokenizer_config.json": b"{}"})
    assert create() == (None, f"{REPO}@{new}")
    assert create(f"{REPO}@refs/pr/1") == create(f"{REPO}@{old}") == (4, f"{REPO}@{old}")


@pytest.mark.parametrize("moment", range(1, 9))
def test_all_files_are_of_one_commit_although_the_branch_moves(hub, model, moment):
    old = hub.push(model)
    new = hub.push(model | {"tokenizer_config.json": b"{}"}, "next")
    hub.fault = lambda _: hub.branches.update(main=new) if len(hub.requests) == moment else None
    assert create() in [(4, f"{REPO}@{old}"), (None, f"{REPO}@{new}")]


@pytest.mark.parametrize("file", ["tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"])
@pytest.mark.parametrize("family", ["bpe", "tree", "wordpiece", "glm"])
@pytest.mark.parametrize(
    ("status", "error", "message"),
    [(503, JobError, "HTTP 503"), (429, JobError, "HTTP 429"), (403, RequestError, "HF_TOKEN")],
)
def test_a_fault_is_no_proof_that_a_file_is_absent(hub, model, file, family, status, error, message):
    hub.push(model)
    hub.fault = {file: status}.get
    with pytest.raises(error, match=message):
        create(family=family)


def test_a_hub_that_is_silent_or_away_is_a_passing_fault(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.05)
    done = threading.Event()
    hub.fault = lambda _: done.wait()
    with pytest.raises(JobError, match="Timeout"):
        create()
    done.set()
    hub.stop()
    with pytest.raises(JobError, match=r"Connect(ion)?Error"):
        create()


@pytest.mark.parametrize("is_mirror", [False, True])
@pytest.mark.parametrize(("family", "unknown"), [("bpe", 4), ("wordpiece", 1), ("glm", 1)])
def test_a_hub_that_is_down_is_asked_once_and_then_the_cache_serves(hub, model, is_mirror, family, unknown):
    hub.is_mirror = is_mirror
    commit = hub.push(model if family == "bpe" else {"vocab.txt": BERT})
    assert create(family=family) == (unknown, f"{REPO}@{commit}")
    hub.fault, hub.requests = lambda _: 503, []
    assert create(family=family) == (unknown, f"{REPO}@{commit}")
    assert len(hub.requests) == 1


@pytest.mark.parametrize("file", ["tokenizer.json", "tokenizer_config.json"])
def test_a_file_that_the_cache_lacks_is_not_taken_for_absent(hub, model, tmp_path, monkeypatch, file):
    hub.push(model)
    create()
    [cached] = tmp_path.glob(f"cache/*/snapshots/*/{file}")
    for name in ("vocab.json", "merges.txt"):
        write(cached.with_name(name), model[name])
    cached.unlink()
    hub.fault = lambda _: 503
    with pytest.raises(JobError, match="HTTP 503"):
        create()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(RequestError, match=f"the cache lacks its {file}"):
        create()


def test_a_cache_without_marks_of_absence_serves_in_offline_mode(hub, model, tmp_path, monkeypatch):
    hub.is_mirror = True
    commit = hub.push(model)
    create()
    shutil.rmtree(tmp_path / "assets")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert create() == (4, f"{REPO}@{commit}")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (REPO, "has no tokenizer for it at main"),
        (f"{REPO}@v2", "has no revision v2"),
        ("shop/other", "Check the name; a gated or private model needs HF_TOKEN"),
        ("shop/a--b", "no hub name"),
        (f"{REPO}@", "There is no tokenizer at"),
    ],
)
def test_a_wrong_name_is_a_wrong_request(hub, name, message):
    hub.push({"README.md": b"A model."})
    with pytest.raises(RequestError, match=message):
        load_tokenizer(name)


@pytest.mark.parametrize(("file", "kind"), [("tekken.json", "Tekken"), ("tiktoken.model", "tiktoken")])
@pytest.mark.parametrize("family", ["bpe", "wordpiece", "glm"])
def test_a_format_that_is_not_read_is_named(hub, tmp_path, file, kind, family):
    hub.push({file: b"{}"})
    local = write(tmp_path / "local" / file, "{}")
    for name in (REPO, local, local.parent):
        with pytest.raises(RequestError, match=f"in {file}, in .*{kind} format"):
            create(str(name), family)


@pytest.mark.parametrize(("status", "exit_status"), [(503, 1), (403, 2)])
def test_the_commands_exit_status_tells_a_passing_fault_from_a_refusal(hub, tmp_path, capsys, status, exit_status):
    hub.fault = lambda _: status
    source, out = str(write(tmp_path / "a.py", python_file(0))), str(tmp_path / "out")
    for words in (["build", source, "-o", out], ["build", source, "-o", out, "--dry-run"], ["tokenizer", "show"]):
        assert main([*words, "--tokenizer", REPO]) == exit_status
        assert f"HTTP {status}" in capsys.readouterr().err
    assert not Path(out).exists()


def test_the_manifest_has_the_commit_and_a_later_one_alone_builds_nothing(hub, model, tmp_path, capsys):
    commit = hub.push(model)
    source, out = write(tmp_path / "a.py", python_file(0)), tmp_path / "out"
    words = ["build", str(source), "-o", str(out), "--tokenizer", REPO, "--workers", "1"]
    assert main(words) == 0
    hub.push(model | {"README.md": b"A model."})
    assert main(words) == 0
    assert "already" in capsys.readouterr().out
    assert json.loads((out / "manifest.json").read_bytes())["tokenizer"]["commit"] == commit
