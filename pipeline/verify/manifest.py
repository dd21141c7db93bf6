"""Checks what the manifest states twice: beside its recipe, its other fields, or the tokenizer that it describes."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from fimbeam.pipeline.inspection.built import Built
from fimbeam.pipeline.verify.findings import Findings
from fimbeam.transforms import storage
from fimbeam.transforms.dataset.formats import JSONL, format_class
from fimbeam.transforms.dataset.manifest import NAME, QUARANTINED, SPLITS, TEST
from fimbeam.transforms.row_layout import row_facts
from fimbeam.transforms.tokenizers.families import DESCRIPTION
from fimbeam.transforms.tokenizers.settings import TokenizerSettings


def check_manifest(built: Built, findings: Findings) -> None:
    for message in (*_contradictions(built), *_unlisted(built)):
        findings.fault(NAME, message)


def check_tokenizer(built: Built, findings: Findings) -> None:
    """Trainers take the ids of the sentinels and the padding from the manifest, and not from the tokenizer."""
    tokenizer, stated = built.objective.tokenizer, built.manifest["tokenizer"]
    description = json.loads(storage.read(storage.join(built.folder, "tokenizer", DESCRIPTION)))
    found = {
        "family": tokenizer.family,
        "preset": tokenizer.preset.name,
        "size": tokenizer.size,
        "padded_size": msgspec.convert(description["settings"], TokenizerSettings).padded(tokenizer.size),
        "pad_id": tokenizer.pad_id,
        "roles": tokenizer.roles,
    }
    _compare("tokenizer", found, {key: stated[key] for key in found}, "tokenizer/", findings)
    # A later release may word a loss in another way.
    rows = {**row_facts(built.recipe, tokenizer.size), "loses": built.manifest["rows"]["loses"]}
    _compare("rows", rows, built.manifest["rows"], "the recipe", findings)
    for key, loses in (("tokenizer", tokenizer.loses), ("rows", built.objective.loses)):
        if bool(loses) != bool(built.manifest[key]["loses"]):
            findings.fault(NAME, f"{key}.loses is {built.manifest[key]['loses']!r}, and should be {loses!r}")


def _contradictions(built: Built) -> Iterator[str]:
    manifest, counts = built.manifest, built.manifest["counts"]
    has_rows, rejected = bool(built.recipe.output.row_formats), counts["rejected"]
    if bool(manifest["rows"]) != has_rows or bool(manifest["tokenizer"]) != has_rows:
        yield "rows and tokenizer do not fit the recipe's output.formats"
    if (TEST in manifest) != bool(built.names(TEST)):
        yield "test does not fit the files that it lists"
    if manifest["format_version"] < 1:
        yield f"there is no format version {manifest['format_version']}"
    if not 0 < len(manifest["inputs"]) <= manifest["input_count"]:
        yield "input_count does not fit the inputs that it lists"
    if "funnel" in manifest and sum(manifest["funnel"].values()) != sum(rejected.values()):
        yield "the funnel does not add up to the rejected files"
    if not 0 <= counts["unparsed"] <= counts["kept"]:
        yield "counts.unparsed is not a share of the kept files"
    if manifest["held_out"] not in (("repos", "files", "commits") if built.recipe.mix.validation else (None,)):
        yield f"held_out is {manifest['held_out']!r}, which does not fit the recipe's mix.validation"
    for key, reasons in (("timed_out", ["parser_timeout"]), ("quarantined", QUARANTINED)):
        count = sum(rejected.get(reason, 0) for reason in reasons)
        if not min(1, count) <= len(manifest[key]) <= count:
            yield f"{key} does not fit the count of {' and '.join(reasons)}"
    for path, times in Counter(file["path"] for file in manifest["files"]).items():
        if times > 1:
            yield f"it lists {path} {times} times"


def _unlisted(built: Built) -> Iterator[str]:
    """Every split has every shard in every format of the recipe, and in no other."""
    formats = built.recipe.output.formats
    suffixes = {f".{name}" if name == JSONL else format_class(name).suffix for name in built.recipe.output.row_formats}
    suffixes |= {".idx"} if "megatron" in formats else set()
    for split in SPLITS:
        listed = set(built.names(split))
        stems = {name.rpartition(".")[0] for name in listed} or {f"{split}/part-00000"}
        needed = {stem + suffix for stem in stems for suffix in suffixes if split in built.manifest["counts"]["splits"]}
        yield from (f"it lacks {name}" for name in sorted(needed - listed))
        yield from (f"its recipe and counts have no place for {name}" for name in sorted(listed - needed))
    if bool(built.names("documents")) != ("documents" in formats):
        yield "documents/ does not fit the recipe's output.formats"


def _compare(key: str, found: Any, stated: Any, source: str, findings: Findings) -> None:
    if isinstance(found, Mapping) and isinstance(stated, Mapping):
        for inner in sorted(found.keys() | stated.keys()):
            _compare(f"{key}.{inner}", found.get(inner), stated.get(inner), source, findings)
    elif found != stated:
        findings.fault(NAME, f"{key} is {stated!r}, and {source} gives {found!r}")
