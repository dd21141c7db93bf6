"""The data set card, whose header also tells `datasets.load_dataset` where the splits are."""

import re
from collections.abc import Iterator

from fimbeam.pipeline.toml import toml_value
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.errors import printable
from fimbeam.transforms.dataset.formats import FORMATS, JSONL
from fimbeam.transforms.dataset.manifest import (
    FROM_COMMITS,
    TEST,
    Manifest,
    examples_name,
    files_in,
    fill,
    fim_rate,
    splits_of,
)
from fimbeam.transforms.dataset.rows import DESCRIBING
from fimbeam.transforms.recipe import Recipe

_LOAD = """\
from functools import partial
from fimbeam.pipeline import Dataset, collate

rows = Dataset(DIR)  # or datasets.load_dataset(DIR, split="train"), from Parquet
collator = partial(collate, tensors="pt")"""

_TRAINERS = """\
Stock settings damage packed rows without a word. Use these:

| Trainer | Settings | Otherwise |
|---|---|---|
| Transformers | `data_collator=collator`, `remove_unused_columns=False` | `seq_lengths` is dropped, examples \
attend to each other, and end tokens lose their labels where they are also the pad token |
| TRL | the same, with `max_length=None` and `dataset_kwargs={"skip_prepare_dataset": True}` | rows are cut at 1,024 \
tokens |"""

_COMPLETION = """\
`labels` is -100 on the prompt, so the loss falls on the answer and its end token. TRL, Axolotl and Unsloth need no \
collator. Give TRL `max_length=None`, or it cuts examples at 1,024 tokens and loses their answers."""


def card(manifest: Manifest) -> str:
    return "\n\n".join([_header(manifest), *_sections(manifest)]) + "\n"


def _header(manifest: Manifest) -> str:
    lines = ["---", "tags:", "- code", "- fimbeam", "configs:"]
    # `datasets` names its cache by the folder's name and this header, and would serve an earlier build's rows.
    shards = hash64(*(file["sha256"] for file in manifest["files"]))
    for name, files in _configs(manifest).items():
        lines += [f"- config_name: {name}", f"  description: shards {shards:016x}", "  data_files:"]
        lines += [f"  - split: {split}\n    path: {pattern}" for split, pattern in files.items()]
    if _loads_text(manifest) and "holes" in manifest["counts"]:
        lines += ["dataset_info:", "- config_name: default", "  features:", *_text_features(TEST in manifest)]
    elif _test_joins_others(manifest) and not _loads_text(manifest):
        lines += ["dataset_info:", "- config_name: default", "  features:", *_row_features(manifest)]
    return "\n".join([*lines, "---"])


def _configs(manifest: Manifest) -> dict[str, dict[str, str]]:
    """`datasets` reads all of a card's configurations in the format of the first."""
    # Named even without Parquet rows, since `datasets` would then load the rejects in their place.
    suffix = JSONL if _loads_text(manifest) else "parquet"
    splits = {split: f"{split}/*.{suffix}" for split in manifest["counts"]["splits"]}
    configs = {"default": splits} if manifest["rows"] else {}
    if TEST in manifest:
        configs.setdefault("default" if _test_joins_others(manifest) else TEST, {})[TEST] = f"{TEST}/*.{suffix}"
    if "documents" in manifest["recipe"]["output"]["formats"] and suffix == "parquet":
        configs["documents" if configs else "default"] = {"train": "documents/*.parquet"}
    return configs


def _loads_text(manifest: Manifest) -> bool:
    formats = manifest["recipe"]["output"]["formats"]
    return JSONL in formats and "parquet" not in formats


def _test_joins_others(manifest: Manifest) -> bool:
    """The splits of one configuration share their columns. Empty `labels` in the training rows would mislead."""
    recipe = manifest["recipe"]
    has_own_test = recipe["examples"]["objective"] in ("completion", *FROM_COMMITS)
    is_alike = has_own_test and not recipe["output"]["separate_provenance"]
    return TEST in manifest and is_alike


def _row_features(manifest: Manifest) -> Iterator[str]:
    """Stated, since the training rows lack the test's own columns."""
    columns = manifest["rows"]["columns"].items()
    yield from (f"  - name: {name}\n    sequence: {column['type']}" for name, column in columns)
    yield from (f"  - name: {name}\n    dtype: string" for name in DESCRIBING)


def _text_features(has_test: bool) -> Iterator[str]:
    """Stated, since lines without snippets would not show the type of their context."""
    names = ("id", "prompt", "completion", "prefix", "suffix", "context", "repo", "path", "language", "kind")
    for name in (*names, *["commit"] * has_test):
        fields = "list:\n    - name: path\n      dtype: string\n    - name: text\n      dtype: string"
        yield f"  - name: {name}\n    {fields if name == 'context' else 'dtype: string'}"


def _sections(manifest: Manifest) -> Iterator[str]:
    counts, recipe = manifest["counts"], manifest["recipe"]
    yield "# Source code for training"
    yield (
        f"Built by fimbeam {manifest['versions']['fimbeam']}. Of {counts['read']:,} files read, {counts['kept']:,} "
        "were kept. `index/` lists those, and `rejected/` gives a reason for each of the others. "
        "The code keeps the licences of its sources."
    )
    names = ("files", "bytes", "examples", "rows", "tokens") if manifest["rows"] else ("files", "bytes")
    yield _table(
        ("split", *names), {split: [values[name] for name in names] for split, values in counts["splits"].items()}
    )
    if manifest["rows"]:
        yield from _training(manifest)
    if test := splits_of(manifest).get(TEST):
        yield "## Testing on it"
        yield (
            "The training code is as it was at the recipe's cut-off. `test/` has "
            f"{test['examples']:,} {examples_name(manifest)} from {test['commits']:,} later commits. "
            "`fimbeam eval` scores models on them."
        )
    yield "## Sources"
    more = manifest["input_count"] - len(manifest["inputs"])
    yield _fenced("\n".join([*manifest["inputs"], *[f"and {more:,} more"] * (more > 0)]))
    kept = sorted(counts["languages"].items(), key=lambda item: -item[1]["bytes"])
    yield _fenced(
        "\n".join(
            f"{name:<20} {each['files']:>12,} files {each['bytes']:>16,} bytes" for name, each in kept if each["files"]
        )
    )
    if counts["rejected"]:
        yield "## Rejected files"
        yield _table(("reason", "files"), {reason: [count] for reason, count in counts["rejected"].items()})
    if files_in(manifest, "scrubbed"):
        yield "## Secrets and personal data"
        yield (
            "`scrubbed/` has the file, line and kind of each value that was replaced. It shows where the sources "
            "hold secrets, so rotate those before you share it."
        )
        yield _table(("kind", "replaced"), {kind: [count] for kind, count in counts["scrubbed"].items()})
    yield "## Recipe"
    yield "The settings that differ from the defaults. `manifest.json` has all of them, and the libraries' versions."
    defaults = Recipe().to_dict()
    changed = [
        f"{section}.{key} = {toml_value(value)}"
        for section in defaults
        for key, value in recipe[section].items()
        if value != defaults[section][key]
    ]
    if "steps" in recipe:
        changed.append(f"steps = {toml_value(recipe['steps'])}")
    yield _fenced("\n".join(changed) or "# none", "toml")


def _training(manifest: Manifest) -> Iterator[str]:
    recipe = manifest["recipe"]
    objective, formats = recipe["examples"]["objective"], recipe["output"]["formats"]
    size = manifest["tokenizer"]["size"]
    rate = f" {fim_rate(manifest):.1%} of the examples are fill-in-the-middle." if objective == "fim" else ""
    yield "## Training on it"
    yield f"The objective is `{objective}`, and `tokenizer/` holds the tokenizer, of {size:,} ids.{rate}"
    if objective == "completion":
        yield (
            f"The examples are a sample of holes, with prompts for `--editor {recipe['completion']['editor']}`. "
            "`index/` shows how much of each file they cover."
        )
    if objective in FROM_COMMITS:
        template = f" The prompts follow `{recipe['next_edit']['template']}`." if objective == "next-edit" else ""
        yield f"The examples come from commits, and a file here is what one commit did to one file.{template}"
    if JSONL in formats:
        yield "The JSON Lines hold the examples as text, but for those whose code spells a control token."
        load = "DIR" if _loads_text(manifest) else '"json", data_files=f"{DIR}/train/*.jsonl"'
        yield _fenced(f'lines = datasets.load_dataset({load}, split="train")', "python")
    is_prompted = objective in ("completion", "next-edit") and manifest["rows"]["packing"] == "single"
    if FORMATS.keys() & formats and is_prompted:
        yield from (_fenced('rows = datasets.load_dataset(DIR, split="train")  # from Parquet', "python"), _COMPLETION)
    elif FORMATS.keys() & formats:
        yield (
            f"A row has up to {recipe['examples']['sequence_length']:,} tokens in `input_ids`, and the length of each "
            f"example in `seq_lengths`. Rows are {fill(manifest):.1%} full."
        )
        yield from (_fenced(_LOAD, "python"), _TRAINERS)


def _table(heads: tuple[str, ...], rows: dict[str, list[int]]) -> str:
    lines = [heads, ["---", *["---:"] * (len(heads) - 1)]]
    lines += [[_escaped(name), *(f"{value:,}" for value in values)] for name, values in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _escaped(text: str) -> str:
    """A step's reason may hold any mark. An underscore inside a word means nothing to Markdown."""
    return re.sub(r"[^\w ]|\b_|_\b", lambda mark: f"&#{ord(mark[0])};", text)


def _fenced(text: str, language: str = "text") -> str:
    """In a fence that nothing in the text can close, so that users' names stay text."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable(text)}\n{fence}"
