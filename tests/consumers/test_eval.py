"""`fimbeam eval --model`, with tiny random models."""

import json
import shutil
import socket

import pytest
import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, AutoTokenizer, GPT2Config, LlamaConfig, PreTrainedTokenizerFast

from cluster.standalone import TOOLS
from fimbeam.pipeline import Recipe, build
from fimbeam.pipeline.cli import main
from fimbeam.pipeline.evaluation import decoding
from tests import needs
from tests.built import examples, lines
from tests.cluster.servers import serving
from tests.cluster.tiny_gguf import convert_llama
from tests.samples import byte_tokenizer, corpus, rows_of, write_jsonl

END, OTHER_CONTROL, SENTINELS = "<|endoftext|>", "<|im_end|>", ["<fim_prefix>", "<fim_suffix>", "<fim_middle>"]
BASE_SIZE, SIZE, LIMIT = 500, 503, 17
FIRST_NOT_ASCII = 96


def save_tokenizer(folder, controls):
    folder.mkdir(exist_ok=True)
    file = byte_tokenizer(folder / "tokenizer.json", controls)
    PreTrainedTokenizerFast(tokenizer_file=file, eos_token=END).save_pretrained(folder)
    return folder


def network(size, seed=0, **settings):
    """Its weights are large, so that the prompt matters. It writes only ASCII and two control tokens."""
    torch.manual_seed(seed)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = LlamaConfig(vocab_size=size, num_key_value_heads=2, initializer_range=0.2, **sizes, **settings)
    model = AutoModelForCausalLM.from_config(config).eval()
    with torch.no_grad():
        model.lm_head.weight[FIRST_NOT_ASCII:] = 0
    return model


def save(model, folder, tokenizer):
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(tokenizer).save_pretrained(folder)
    return folder


def one_by_one(model, tokenizer_folder, prompts):
    """What transformers' own loop writes for each prompt alone, and whether it stopped."""
    tokenizer, answers = AutoTokenizer.from_pretrained(tokenizer_folder), {}
    controls = list(tokenizer.added_tokens_decoder)
    for name, prompt in prompts.items():
        ids = torch.tensor([prompt])
        options = {"do_sample": False, "max_new_tokens": LIMIT, "eos_token_id": controls, "pad_token_id": 0}
        written = model.generate(input_ids=ids, attention_mask=torch.ones_like(ids), **options)[0, len(prompt) :]
        answers[name] = tokenizer.decode(written, skip_special_tokens=True), written[-1].item() in controls
    return answers


def kept(result):
    with open(result["predictions"]) as file:
        return {line["id"]: (line["completion"], line["stopped"]) for line in map(json.loads, file)}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """A model with no sentinels."""
    folder = save_tokenizer(tmp_path_factory.mktemp("base"), [END, OTHER_CONTROL])
    network(BASE_SIZE).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def data(tmp_path_factory, base):
    home = tmp_path_factory.mktemp("data")
    settings = {"examples.objective": "completion", "examples.count": 80, "examples.sequence_length": 256}
    settings |= {"tokenizer.name": str(base), "tokenizer.add_sentinels": True, "completion.middle_tokens": LIMIT - 1}
    settings |= {"mix.validation": 0.3, "output.formats": ["parquet", "jsonl"]}
    build(write_jsonl(home / "rows.jsonl", rows_of(corpus(30))), home / "out", Recipe().updated(settings))
    return home / "out"


@pytest.fixture(scope="module")
def prompts(data):
    return {it.id: it.input_ids[it.extras["labels"] == -100].tolist() for it in examples(data, "validation")}


@pytest.fixture
def tuned(tmp_path, data):
    return save(network(SIZE), tmp_path / "tuned", data / "tokenizer")


@pytest.fixture
def run(capsys, data, tmp_path):
    """Gives the exit status, and the results or else the message."""

    def ran(*words):
        capsys.readouterr()
        status = main(["eval", str(data), "--json", "--results", str(tmp_path / "results"), *map(str, words)])
        output, errors = capsys.readouterr()
        return status, errors if status else json.loads(output)["results"]

    return ran


@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
def test_batches_give_what_each_prompt_gives_alone(run, data, prompts, tmp_path, architecture):
    model = network(SIZE)
    if architecture == "gpt2":
        config = GPT2Config(vocab_size=SIZE, n_embd=32, n_layer=2, n_head=2, initializer_range=0.5)
        model = AutoModelForCausalLM.from_config(config).eval()
    status, [result] = run("--model", save(model, tmp_path / "model", data / "tokenizer"))
    expected = one_by_one(model, data / "tokenizer", prompts)
    assert (status, result["prompt"], kept(result)) == (0, "ids", expected)
    assert len(set(map(len, prompts.values()))) > 5
    assert architecture == "gpt2" or 0 < result["stopped"] < 1


def test_a_batch_that_does_not_fit_in_memory_is_halved(run, data, prompts, tuned, monkeypatch):
    def with_little_memory(model, batch, *others, decode=decoding._decode):
        if len(batch) > 3:
            raise torch.OutOfMemoryError
        return decode(model, batch, *others)

    monkeypatch.setattr(decoding, "_decode", with_little_memory)
    _, [result] = run("--model", tuned)
    assert kept(result) == one_by_one(network(SIZE), data / "tokenizer", prompts)


def test_a_model_with_no_sentinels_gets_the_prefix_alone(run, data, base):
    tokenizer = AutoTokenizer.from_pretrained(base)
    prefixes = {line["id"]: tokenizer.encode(line["prefix"]) or [0] for line in lines(data, "validation")}
    _, [result] = run("--model", base)
    assert (result["prompt"], kept(result)) == ("prefix", one_by_one(network(BASE_SIZE), base, prefixes))
    assert run("--predictions", result["predictions"])[1][0]["prompt"] == "prefix"


def test_another_tokenizer_with_the_same_sentinels_gets_the_text(run, data, tmp_path):
    other = save_tokenizer(tmp_path / "other", [END, *SENTINELS])
    network(BASE_SIZE).save_pretrained(other)
    tokenizer = AutoTokenizer.from_pretrained(other)
    texts = {line["id"]: tokenizer.encode(line["prompt"]) for line in lines(data, "validation")}
    _, [result] = run("--model", other)
    assert (result["prompt"], kept(result)) == ("text", one_by_one(network(BASE_SIZE), other, texts))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("size", "has_tokenizer"), [(SIZE, True), (SIZE, False), (512, False), (BASE_SIZE, False)])
def test_a_lora_adapter_runs_on_its_base(run, data, base, prompts, tmp_path, size, has_tokenizer):
    model = AutoModelForCausalLM.from_pretrained(base)
    model.resize_token_embeddings(size)
    with torch.no_grad():
        model.lm_head.weight[BASE_SIZE:] = 0
    model = get_peft_model(model, LoraConfig(target_modules=["q_proj", "v_proj"], init_lora_weights=False)).eval()
    model.save_pretrained(adapter := tmp_path / "adapter")
    if has_tokenizer:
        AutoTokenizer.from_pretrained(data / "tokenizer").save_pretrained(adapter)
    _, [plain, result] = run("--model", base, "--model", adapter)
    if size == BASE_SIZE:
        assert result["prompt"] == "prefix" and kept(result) != kept(plain)
    else:
        assert (result["prompt"], kept(result)) == ("ids", one_by_one(model, data / "tokenizer", prompts))


def test_kept_answers_spare_the_weights_until_those_change(run, tuned, monkeypatch):
    _, [first] = run("--model", tuned)
    with monkeypatch.context() as patch:
        patch.delattr(decoding, "load")
        assert run("--model", tuned) == (0, [first])
    network(SIZE, seed=1).save_pretrained(tuned)
    _, [second] = run("--model", tuned)
    assert kept(second).keys() == kept(first).keys() and kept(second) != kept(first)


def test_a_prompt_that_outgrows_the_context_is_left_out(run, data, prompts, tmp_path):
    lengths = sorted(map(len, prompts.values()))
    longest = lengths[len(lengths) // 2]
    short = save(network(SIZE, max_position_embeddings=longest + LIMIT), tmp_path / "short", data / "tokenizer")
    _, [result] = run("--model", short)
    fitting = sum(length <= longest for length in lengths)
    assert (result["examples"], result["unanswered"]) == (fitting, len(lengths) - fitting)


def other_sentinels(folder):
    save_tokenizer(folder, [END, "<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>"])


def not_resized(folder):
    network(BASE_SIZE).save_pretrained(folder)


def no_tokenizer(folder):
    (folder / "tokenizer.json").unlink()


def no_weights(folder):
    (folder / "model.safetensors").unlink()


def own_code(folder):
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}))
    (folder / "own.py").write_text("raise SystemExit('it ran')")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (other_sentinels, "is not the data set's, and lacks <fim_"),
        (not_resized, "has embeddings for 500 tokens, and the prompts hold the id 502"),
        (no_tokenizer, "has no tokenizer"),
        (no_weights, "holds no *.safetensors"),
        (own_code, "needs code of its own, which fimbeam never runs"),
    ],
)
def test_a_model_is_refused_before_any_is_run(run, tuned, tmp_path, damage, message):
    damage(broken := shutil.copytree(tuned, tmp_path / "broken"))
    status, errors = run("--model", tuned, "--model", broken)
    assert status == 2 and message in errors and not (tmp_path / "results").exists()


def test_weights_that_are_missing_are_not_made_up(run, tuned):
    weights = load_file(tuned / "model.safetensors")
    del weights["model.norm.weight"]
    save_file(weights, tuned / "model.safetensors")
    status, errors = run("--model", tuned)
    assert status == 2 and "has no weights for model.norm.weight" in errors


def test_an_adapter_that_does_not_fit_its_base_is_refused(run, base, tmp_path):
    model = get_peft_model(AutoModelForCausalLM.from_pretrained(base), LoraConfig(target_modules=["q_proj"]))
    model.save_pretrained(tmp_path / "adapter")
    path = tmp_path / "adapter/adapter_model.safetensors"
    save_file({f"module.{name}": tensor for name, tensor in load_file(path).items()}, path)
    status, errors = run("--model", tmp_path / "adapter")
    assert status == 2 and "does not fit its base" in errors


@pytest.mark.parametrize("name", ["tuned", "base"])
def test_llama_cpp_writes_what_transformers_writes(run, request, tmp_path, name):
    if not (server := TOOLS / "llama/bin/llama-server").exists():
        needs.lacking(f"needs {server}: run `make cluster-tools`")
    folder = request.getfixturevalue(name)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = [server, "-m", convert_llama(tmp_path / "model.gguf", folder, "gpt-2"), "--host", "127.0.0.1"]
    # Half precision in its cache would tip a random model's close calls.
    words += ["--port", port, "-t", 1, "-c", 2048, "-ctk", "f32", "-ctv", "f32", "-fa", "off"]
    with serving(words, port, tmp_path):
        _, [local, served] = run("--model", folder, "--server", f"http://127.0.0.1:{port}")
    assert (served["prompt"], kept(served)) == (local["prompt"], kept(local))
    assert 0 < served["stopped"] < 1
