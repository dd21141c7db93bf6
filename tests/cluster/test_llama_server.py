"""Our llama.cpp prompts against those that its own server builds, and `fimbeam eval` against that server."""

import json
import urllib.request

import numpy as np
import pytest

from cluster.standalone import TOOLS
from fimbeam.pipeline import Recipe, build
from fimbeam.pipeline.cli import main
from tests import needs
from tests.built import examples, lines, records
from tests.cluster.servers import free_port, serving, until
from tests.cluster.tiny_gguf import write_model
from tests.manual import ROOT
from tests.samples import python_file, write_files


def post(port, route, body=None):
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(f"http://127.0.0.1:{port}/{route}", data, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request) as response:
        return json.load(response)


def is_ready(port):
    try:
        return post(port, "health")
    except OSError:
        return False


def prompt_ids(port, folder, request, context):
    """The server shows its ids only in a saved slot: a magic number, a version, a count and then the ids."""
    extra = [{"filename": snippet["path"], "text": snippet["text"]} for snippet in context]
    answer = post(port, "infill", request | {"input_extra": extra, "n_predict": 1, "cache_prompt": False})
    post(port, "slots/0?action=save", {"filename": "slot"})
    return np.fromfile(folder / "slot", "<i4", answer["tokens_evaluated"], offset=12).tolist()


def as_the_plugin_asks(text, example):
    """From the whole file, as it stands in the editor."""
    piece, (gap_start,), (gap_end,) = example.pieces[-1], *(example.extras[f"untyped_{it}s"] for it in ("start", "end"))
    *earlier, typed = text[: piece.middle_start].decode().split("\n")
    remainder, *later = (text[piece.middle_end : gap_start] + text[gap_end:]).decode().removesuffix("\n").split("\n")
    return {
        "input_prefix": "\n".join(earlier[-256:]) + "\n",
        "prompt": typed,
        "input_suffix": remainder + "\n" + "\n".join(later[:64]) + "\n",
    }


def as_its_line_says(line):
    earlier, line_end, typed = line["prefix"].rpartition("\n")
    return {"input_prefix": earlier + line_end, "prompt": typed, "input_suffix": line["suffix"]}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("family", "pre_tokenizer", "layout"),
    [
        ("qwen2.5", "qwen2", ""),
        ("starcoder", "starcoder", ""),
        ("starcoder", "starcoder", "spm1"),
        ("deepseek-coder", "deepseek-coder", ""),
        ("codellama", "", ""),
    ],
)
def test_the_prompts_have_the_ids_that_the_server_builds(tool, tmp_path, family, pre_tokenizer, layout):
    server, published = tool(TOOLS / "llama/bin/llama-server"), needs.shared_data("tokenizers", family)
    files = {path.name: path.read_text() for path in (ROOT / "transforms/engine").glob("*.py")}
    source = write_files(tmp_path / "src", files | {f"m{n}.py": python_file(n, 20) for n in range(2)})
    settings = {"examples.objective": "completion", "completion.editor": "llama.cpp", "examples.count": 24}
    settings |= {"tokenizer.name": published, "tokenizer.layout": layout, "output.formats": ["jsonl", "documents"]}
    build(source, out := tmp_path / "out", Recipe().updated(settings), workers=1)
    texts = {row["id"]: row["text"].encode() for row in records(out, "documents")}

    model = write_model(tmp_path / "model.gguf", out / "tokenizer" if pre_tokenizer else published, pre_tokenizer)
    words = [server, "-m", model, "--host", "127.0.0.1", "--port", port := free_port(), "--slot-save-path", tmp_path]
    words += ["-b", 1024, "-ub", 1024, "-c", 4096, "-np", 1, "-t", 1, *["--spm-infill"] * bool(layout)]
    with serving(words, port, tmp_path):
        until(lambda: is_ready(port))
        for example, line in zip(examples(out), lines(out), strict=True):
            ours = example.input_ids[example.extras["labels"] == -100].tolist()
            for request in (as_the_plugin_asks(texts[example.pieces[-1].document_id], example), as_its_line_says(line)):
                assert prompt_ids(port, tmp_path, request, line["context"]) == ours
    assert len(lines(out)) == 24 and sum(bool(line["context"]) for line in lines(out)) > 16


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("family", "pre_tokenizer"), [("starcoder", "starcoder"), ("codellama", "")])
def test_eval_asks_the_server_and_leaves_out_what_outgrows_its_context(tool, tmp_path, capsys, family, pre_tokenizer):
    server, published = tool(TOOLS / "llama/bin/llama-server"), needs.shared_data("tokenizers", family)
    source = write_files(tmp_path / "src", {f"m{n}.py": python_file(n, 1 + n % 2 * 5) for n in range(16)})
    settings = {"examples.objective": "completion", "examples.count": 16, "completion.middle_tokens": 16}
    settings |= {"tokenizer.name": published, "mix.validation": 0.5, "completion.context_rate": 0}
    build(source, out := tmp_path / "out", Recipe().updated(settings), workers=1)
    held_out = examples(out, "validation")
    fitting = [it for it in held_out if len(it.input_ids) <= 256]

    model = write_model(tmp_path / "model.gguf", out / "tokenizer" if pre_tokenizer else published, pre_tokenizer)
    words = [server, "-m", model, "--host", "127.0.0.1", "--port", port := free_port(), "-c", 256, "-np", 1, "-t", 1]
    with serving(words, port, tmp_path):
        assert main(["eval", str(out), "--server", f"http://127.0.0.1:{port}", "--json"]) == 0
    [result] = json.loads(capsys.readouterr().out)["results"]
    assert 0 < result["examples"] == len(fitting) < len(held_out)
    # A model of zeros repeats one token until the limit.
    assert (result["prompt"], result["stopped"], result["exact_match"]) == ("ids", 0, 0)
