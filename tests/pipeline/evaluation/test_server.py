import base64
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
import urllib3
from tokenizers import Tokenizer

from fimbeam.pipeline.cli import main
from tests.pipeline.evaluation.mock_server import MockServer, running
from tests.samples import byte_tokenizer

HOLES = 4
CONTROLS = ["<|endoftext|>", "<fim_prefix>", "<fim_middle>", "<fim_suffix>", "<fim_pad>"]


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that the retries would have slept."""
    slept = []
    monkeypatch.setattr(urllib3.util.retry, "time", SimpleNamespace(sleep=slept.append))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    return slept


@pytest.fixture
def held_out(held_out):
    return held_out[:HOLES]


@pytest.fixture
def evaluate(evaluate):
    return lambda *words: evaluate("--limit", HOLES, *words)


@pytest.fixture
def server(held_out, toy_tokenizer):
    with running(MockServer(held_out, Tokenizer.from_file(toy_tokenizer))) as mock:
        yield mock


def failing(status, message="", **headers):
    return lambda handler: handler.reply(status, {"error": {"message": message}}, headers)


def answering_only(lines, others):
    return lambda line: line["completion"] if line in lines else others


FAULTS = {
    "busy": failing(429),
    "overloaded": failing(503),
    "silent": lambda handler: handler.rfile.read(1),
    "dead": lambda handler: handler.connection.shutdown(socket.SHUT_RDWR),
    "dead while it answers": failing(200, **{"Content-Length": 9999}),
}


@pytest.mark.parametrize("ending", ["", "/v1/", "/v1/completions"])
def test_it_is_sent_the_ids_and_one_limit(results, server, held_out, ending):
    [result] = results("--server", server.url + ending)
    assert (result["name"], result["examples"], result["notes"]) == (server.url, len(held_out), [])
    assert (result["exact_match"], result["stopped"], result["prompt"]) == (1, 1, "ids")
    assert sorted(it["prompt"] for it in server.requests) == sorted(line["prompt_ids"] for line in held_out)
    settings = {(it["model"], it["max_tokens"], it["temperature"], *it["stop_token_ids"]) for it in server.requests}
    assert settings == {("tuned", 41, 0, 0, 1, 2, 3, 4)}


def test_requests_are_concurrent(results, server):
    together = threading.Barrier(3, timeout=20)
    server.respond = lambda line: str(together.wait())
    [result] = results("--server", server.url, "--limit", 3, "--concurrency", 3)
    with open(result["predictions"]) as file:
        assert sorted(json.loads(line)["completion"] for line in file) == ["0", "1", "2"]


@pytest.mark.parametrize(("ending", "exact", "stopped"), [("<fim_pad>more", 1, 1), ("more", 0, 0)])
def test_any_control_token_ends_an_answer(results, server, ending, exact, stopped):
    server.respond = lambda line: lambda handler: handler.complete(line["completion"] + ending, "length", 41)
    [result] = results("--server", server.url)
    assert (result["exact_match"], result["stopped"]) == (exact, stopped)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried(results, server, fault):
    faults = [FAULTS[fault]]
    server.respond = lambda line: faults.pop() if faults else line["completion"]
    [result] = results("--server", server.url, "--limit", 2, "--concurrency", 1, "--timeout", 0.3)
    assert (result["examples"], result["exact_match"], faults) == (2, 1, [])


def test_it_waits_as_long_as_the_server_asks(results, server, pauses):
    faults = [failing(429, **{"Retry-After": 17})]
    server.respond = lambda line: faults.pop() if faults else line["completion"]
    assert results("--server", server.url, "--limit", 1)[0]["exact_match"] == 1
    assert pauses == [17]


@pytest.mark.parametrize(
    "fault", [FAULTS["busy"], FAULTS["dead"], failing(200), lambda handler: handler.complete("", "abort")]
)
def test_a_lasting_fault_scores_nothing_and_the_same_command_resumes(evaluate, results, server, held_out, fault):
    words = ["--server", server.url, "--concurrency", 1]
    server.respond = answering_only(held_out[:3], fault)
    status, output, errors = evaluate(*words)
    assert (status, output) == (1, "")
    assert "3 answers are kept in" in errors and errors.endswith("Run the same command again to resume.\n")

    server.respond, server.requests = lambda line: line["completion"], []
    [result] = results(*words)
    assert (result["examples"], result["exact_match"]) == (4, 1)
    assert [it["prompt"] for it in server.requests] == [held_out[3]["prompt_ids"]]


def test_a_server_that_is_not_there_is_found_before_any_other_is_asked(evaluate, server, tmp_path):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        status, _, errors = evaluate("--server", server.url, "--server", f"http://127.0.0.1:{unheard.getsockname()[1]}")
    assert status == 1 and "cannot be reached (Connection refused)" in errors
    assert not server.requests and not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("refusal", "note"),
    [
        (failing(400, "This model's maximum context length is 256 tokens."), "too long"),
        (failing(400, "request (300 tokens) exceeds the available context size (256 tokens)"), "too long"),
        (lambda handler: handler.complete("x", "length", 1), "too long"),
        (failing(500, "Failed to parse input at pos 0: \ufffd"), "not UTF-8"),
    ],
)
def test_what_a_server_cannot_answer_is_left_out_and_asked_next_time(results, server, held_out, refusal, note):
    longest = max(held_out, key=lambda line: len(line["completion"]))
    server.respond = lambda line: refusal if line is longest else line["completion"]
    [result] = results("--server", server.url)
    assert (result["examples"], result["unanswered"], result["exact_match"]) == (len(held_out) - 1, 1, 1)
    assert len(server.requests) == len(held_out) and note in result["notes"][0]
    assert results("--predictions", result["predictions"])[0]["unanswered"] == 1

    server.respond = lambda line: line["completion"]
    assert results("--server", server.url)[0]["examples"] == len(held_out)
    assert len(server.requests) == len(held_out) + 1


def test_a_torn_line_is_asked_again(results, server, held_out):
    [first] = results("--server", server.url)
    kept = Path(first["predictions"])
    kept.write_bytes(kept.read_bytes()[:-5])
    assert results("--server", server.url) == [first]
    assert len(server.requests) == len(held_out) + 1
    [read_back] = results("--predictions", kept)
    assert read_back == first | {"name": str(kept), "prompt": None}


@pytest.mark.parametrize("change", [{"models": [{"id": "tuned", "root": "/other"}]}, {"probe_answer": "retrained"}])
def test_another_model_behind_the_url_is_asked_afresh(results, server, change):
    assert results("--server", server.url)[0]["exact_match"] == 1
    vars(server).update(change, respond=lambda line: "wrong")
    assert results("--server", server.url)[0]["exact_match"] == 0


def test_a_rebuilt_data_set_is_asked_afresh(results, server, folder, held_out, monkeypatch):
    results("--server", server.url)
    manifest = json.loads((folder / "manifest.json").read_text())
    rebuilt = manifest | {"files": [file | {"sha256": "0"} for file in manifest["files"]]}
    monkeypatch.setattr("fimbeam.transforms.dataset.reader.read_manifest", lambda folder: rebuilt)
    results("--server", server.url)
    assert len(server.requests) == 2 * len(held_out)


def test_runs_at_the_same_time_ask_each_model_once(results, server, folder, held_out, tmp_path, capsys):
    server.models = [{"id": "base"}, {"id": "org/lora"}]
    urls = [f"{server.url}#{name}" for name in ("base", "org/lora", "base")]
    words = ["eval", str(folder), "--results", str(tmp_path / "results"), "--limit", str(HOLES), "--server"]
    commands = [[*words, url] for url in urls]
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(main, commands)) == [0, 0, 0]
    capsys.readouterr()
    assert [it["name"] for it in results("--server", urls[1], "--server", urls[0])] == [urls[1], urls[0]]
    assert sorted(it["model"] for it in server.requests) == ["base"] * len(held_out) + ["org/lora"] * len(held_out)


@pytest.mark.parametrize("choice", ["", "#other"])
def test_one_of_several_models_has_to_be_chosen(evaluate, server, choice):
    server.models = [{"id": "base"}, {"id": "lora"}]
    status, _, errors = evaluate("--server", server.url + choice)
    assert status == 2 and f"serves base, lora. Choose one, as in --server '{server.url}#base'." in errors


@pytest.mark.parametrize("login", ["", "ann:s3cret@"])
def test_credentials_reach_the_server_and_nothing_else(evaluate, server, monkeypatch, tmp_path, login):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-s3cret\n")
    header = f"Basic {base64.b64encode(b'ann:s3cret').decode()}" if login else "Bearer sk-s3cret"
    url = server.url.replace("//", f"//{login}")
    outcomes = [evaluate("--server", url, "--limit", 1, "--json")]
    for status in (401, 403, 500):
        server.respond = lambda line, status=status: failing(status, f"{header} is no good")
        outcomes.append(evaluate("--server", url, "--limit", 2))
    assert [status for status, *_ in outcomes] == [0, 2, 2, 1] and server.authorizations == {header}
    written = repr([outcomes, *((path.name, path.read_text()) for path in (tmp_path / "results").iterdir())])
    assert "s3cret" not in written and header not in written


@pytest.mark.parametrize("url", ["ann:s3cret@{}", "http://ann:s3cret/@{}", "http://{}?key=s3cret", "ftp://s3cret@{}"])
def test_a_url_that_is_refused_is_not_quoted(evaluate, server, url):
    status, _, errors = evaluate("--server", url.format(server.url.removeprefix("http://")))
    assert status == 2 and "takes a URL such as" in errors and "s3cret" not in errors


def test_a_server_that_does_not_tokenize_is_noted(results, server):
    server.tokenizer = None
    [result] = results("--server", server.url)
    assert result["exact_match"] == 1 and "has no /tokenize" in result["notes"][0]


@pytest.mark.parametrize(("controls", "form", "key"), [(CONTROLS[::-1], "text", "prompt"), ([], "prefix", "prefix")])
def test_another_tokenizer_gets_text(results, server, held_out, tmp_path, controls, form, key):
    server.tokenizer = Tokenizer.from_file(byte_tokenizer(tmp_path / "other.json", controls))
    assert results("--server", server.url)[0]["prompt"] == form
    assert sorted(it["prompt"] for it in server.requests) == sorted(line[key] or "\n" for line in held_out)


def test_a_tokenizer_with_other_sentinels_is_refused(evaluate, server, tmp_path):
    server.tokenizer = Tokenizer.from_file(byte_tokenizer(tmp_path / "other.json", ["<|fim_suffix|>"]))
    status, _, errors = evaluate("--server", server.url)
    assert status == 2 and "is not the data set's, and lacks <fim_" in errors
