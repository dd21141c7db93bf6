"""Drafts the manifest of a finished job, and names the final place of each of its files."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from fimbeam.pipeline.output.card import card
from fimbeam.pipeline.output.folder import Draft
from fimbeam.pipeline.output.published import published_recipe, scrubbed
from fimbeam.pipeline.output.repositories import repository_facts
from fimbeam.pipeline.output.setting_warnings import setting_warnings
from fimbeam.pipeline.output.shares import mix_facts
from fimbeam.pipeline.plan import Plan
from fimbeam.pipeline.report.mix import mix_warnings
from fimbeam.transforms.core.versions import versions
from fimbeam.transforms.dataset.manifest import CARD, FORMAT_VERSION, QUARANTINED, TEST, Counts, Fields, File, TestFacts
from fimbeam.transforms.engine import Tally
from fimbeam.transforms.filter.rules.scores import DEFAULT, thresholds
from fimbeam.transforms.git.address import without_credentials
from fimbeam.transforms.objectives.completion.profile import hole_counts
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.row_layout import row_facts
from fimbeam.transforms.storage.hub import is_on_hub
from fimbeam.transforms.tokenizers.shipping import Shipment
from fimbeam.transforms.write.shards import SHARDS, TEST_SHARDS, Written

_LISTED_INPUTS = 1000
_TRL_LENGTH = 1024


def draft_data_set(plan: Plan) -> Draft:
    request, recipe, tally = plan.request, plan.recipe, plan.tally
    shipment = Shipment.read(tokenizer) if (tokenizer := plan.tokenizer) else None
    shards = dict(_numbered([*plan.ledger.values(SHARDS), *plan.ledger.values(TEST_SHARDS)]))
    counts, (repositories, history_warnings) = counts_of(tally), repository_facts(plan)
    fields = Fields(
        format_version=FORMAT_VERSION,
        versions=versions(),
        request=request.digest(tally.get("listing"), recipe.to_dict()),
        inputs=scrubbed(list(map(_shown_input, request.inputs[:_LISTED_INPUTS])), recipe),
        input_count=len(request.inputs),
        recipe=published_recipe(recipe),
        steps=[{"use": step.name, "sha256": step.sha256} for step in request.steps],
        tokenizer=shipment.published_facts if shipment else None,
        rows=row_facts(recipe, shipment.facts["size"]) if shipment else None,
        counts=counts,
        funnel=_funnel(plan),
        held_out=_held_out(plan) if recipe.mix.validation else None,
        timed_out=tally.samples.get("parser_timeout", []),
        quarantined=[name for reason in QUARANTINED for name in tally.samples.get(reason, [])],
        notes=[*(shipment.notes if shipment else ()), *_notes(recipe, counts)],
        warnings=[*(shipment.warnings if shipment else ()), *setting_warnings(recipe, tally), *history_warnings],
        files=[_listed(path, shard) for path, shard in shards.items()],
    )
    if mix := mix_facts(plan):
        fields["mix"] = mix
        fields["warnings"] += mix_warnings(mix, int(recipe.mix.tokens))
    if repositories:
        fields["repositories"] = repositories
    if shipment and recipe.for_test and tally.under(TEST):
        fields["test"] = TestFacts(counts=tally.under(TEST), rows=row_facts(recipe.for_test, shipment.facts["size"]))
    small_files = {f"tokenizer/{name}": data for name, data in shipment.files.items()} if shipment else {}
    small_files[CARD] = card(manifest := dict(fields)).encode()
    return Draft(manifest, {path: shard.location for path, shard in shards.items()}, small_files)


def counts_of(tally: Tally) -> Counts:
    languages, splits = tally.under("languages"), tally.under("splits")
    rejected: Counter[str] = Counter()
    for reason, by_language in tally.under("rejected").items():
        for language, files in by_language.items():
            rejected[reason] += files
            counts = languages.setdefault(language, {"bytes": 0, "files": 0, "tokens": 0})
            counts.setdefault("rejected", {})[reason] = files
    totals = Counts(
        read=tally.get("read"),
        kept=sum(split["files"] for split in splits.values()),
        unparsed=tally.get("unparsed"),
        rejected=dict(rejected.most_common()),
        scrubbed=tally.under("scrubbed"),
        splits=splits,
        languages={name or "unknown": {"rejected": {}} | languages[name] for name in sorted(languages)},
        layouts=tally.under("layouts"),
        spans=tally.under("spans"),
        masking=tally.under("masking"),
        skipped=tally.under("skipped"),
        histograms={name: list(bins.values()) for name, bins in tally.under("histograms").items()},
    )
    if prose := tally.get("prose pieces"):
        totals["prose_pieces"] = prose
    if holes := hole_counts(tally):
        totals["holes"] = holes
    if commits := tally.under("commits"):
        totals["commits"] = commits
    return totals


def _shown_input(name: str) -> str:
    """A data set gets published, and whole paths tell of the machine. A hub's address says which commit was read."""
    return name if is_on_hub(name) else os.path.basename(without_credentials(name))


def _held_out(plan: Plan) -> str:
    return "repos" if plan.assign().by_repo else "commits" if plan.tally.get("commits", "all") else "files"


def _funnel(plan: Plan) -> dict[str, int]:
    """The files that each step rejected, in the steps' order."""
    steps = ["read", *(step.name for step in (*plan.first_steps, *plan.last_steps))]
    lost = dict.fromkeys(steps, 0) | plan.tally.under("funnel")
    return {step: files for step, files in lost.items() if files}


def _listed(path: str, shard: Written) -> File:
    file = File(path=path, size=shard.size, sha256=shard.sha256, rows=shard.rows)
    if shard.tokens:
        file["tokens"] = shard.tokens
    return file


def _numbered(files: list[Written]) -> Iterator[tuple[str, Written]]:
    """A bucket that got no row wrote no shard, and leaves no gap in the numbers."""
    for folder, in_folder in groupby(sorted(files), lambda file: file.folder):
        shards = [list(shard) for _, shard in groupby(in_folder, lambda file: file.number)]
        digits = max(5, len(str(len(shards) - 1)))
        for number, shard in enumerate(shards):
            yield from ((f"{folder}/part-{number:0{digits}}{file.suffix}", file) for file in shard)


def _notes(recipe: Recipe, counts: Counts) -> Iterator[str]:
    if recipe.mix.validation and "validation" not in counts["splits"]:
        yield "No file was drawn for validation. Raise --validation, or change --seed."
    if "train" not in counts["splits"]:
        yield "Every file was drawn for validation. Lower --validation, or change --seed."
    if "megatron" in recipe.output.formats and not recipe.pack.pad and recipe.pack.mode != "concatenate":
        yield (
            "Megatron joins rows and cuts them again, which splits examples. "
            "With --set pack.pad=true, each of its windows is one row."
        )
    ends = "middles" if "holes" in counts else "answers" if recipe.examples.objective == "next-edit" else ""
    if ends and recipe.examples.sequence_length > _TRL_LENGTH:
        yield f"By default TRL cuts examples at {_TRL_LENGTH:,} tokens and loses {ends}. Give it max_length=None."
    if "commits" in counts and "sampled_out" in counts["rejected"] and not recipe.examples.count:
        yield "The examples come from a sample of the commits. With --examples, more are read."
    named = {
        f"select.min_scores.{name}": set(by) - {DEFAULT} for name, by in thresholds(recipe.select.min_scores).items()
    }
    for key, languages in {"mix.language_weights": set(recipe.mix.by_language), **named}.items():
        for language in sorted(languages - counts["languages"].keys() - {""}):
            yield f"{key} names {language!r}, but no file is in that language."
