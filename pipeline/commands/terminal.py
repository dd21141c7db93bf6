"""What a build prints: progress on standard error, and a summary on standard output."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from fimbeam.pipeline.job import Outcome
from fimbeam.pipeline.report.concerns import concerns
from fimbeam.pipeline.report.edits import edit_figures
from fimbeam.pipeline.report.holes import hole_figures
from fimbeam.pipeline.report.mix import mix_figures
from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import one_line, printable
from fimbeam.transforms.dataset.manifest import (
    FROM_COMMITS,
    TEST,
    Manifest,
    examples_name,
    files_in,
    fill,
    fim_rate,
    splits_of,
    total,
)
from fimbeam.transforms.engine.pool import Progress

_LISTED_REPOSITORIES = 5
_ACTIVITIES = {
    "list": "Listing",
    "survey": "Reading the log",
    "unpack": "Unpacking",
    "curate": "Curating",
    "recheck": "Listing again",
    "dedup": "Deduplicating",
    "mix": "Choosing",
    "train": "Training a tokenizer",
    "order": "Ordering",
    "history": "Reading later commits",
    "test": "Making the test",
    "shuffle": "Shuffling",
    "encode": "Encoding",
    "write": "Writing",
}


@contextmanager
def progress_display() -> Iterator[Progress]:
    """A bar on a terminal, and a line for each step anywhere else."""
    with _bar() if sys.stderr.isatty() else _lines() as progress:
        yield lambda activity, done, size: progress(_ACTIVITIES.get(activity, activity), done, size)


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import console, progress

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description:<21}", markup=False),
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TransferSpeedColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("Starting", total=None)

        def show(step: str, done: int, size: int) -> None:
            nonlocal task
            if not done:
                bar.remove_task(task)
                task = bar.add_task(step, total=size or None)
            bar.update(task, completed=done)

        yield show


@contextmanager
def _lines() -> Iterator[Progress]:
    last = ""

    def show(step: str, done: int, size: int) -> None:
        nonlocal last
        if step not in (last, "Shuffling"):
            last = step
            print(f"{step} ...", file=sys.stderr, flush=True)

    yield show


def print_summary(outcome: Outcome, folder: str, seconds: float, timings: bool) -> None:
    manifest = outcome.manifest
    if outcome.built:
        reused = outcome.tally.reused_tasks
        lines = [f"Built {folder} in {seconds:.1f} s" + (f", resuming {reused:,} finished tasks." if reused else ".")]
    else:
        lines = [f"{folder} is already built from this input and recipe. Nothing was done."]
    lines += [f"  {name:<22} {value}" for name, value in _figures(manifest)]
    if outcome.cached:
        known, asked = (outcome.tally.get("memo", name) for name in ("known", "asked"))
        lines.append(f"  {'from the cache':<22} {known:,} of {asked:,} results")
    if timings:
        spent = outcome.tally.seconds
        lines.append("Seconds in each stage, summed over the workers:")
        lines += [f"  {stage:<22} {spent[stage]:.1f}" for stage in sorted(spent, key=spent.__getitem__, reverse=True)]
    lines += [f"Note: {note}" for note in manifest["notes"]]
    lines += [f"Warning: {concern}" for concern in [*concerns(manifest), outcome.warning] if concern]
    lines += _megatron_paths(manifest, folder)
    print(printable("\n".join(lines)))


def _figures(manifest: Manifest) -> Iterator[tuple[str, str]]:
    counts = manifest["counts"]
    of_commits = manifest["recipe"]["examples"]["objective"] in FROM_COMMITS
    unparsed = f", {counts['unparsed']:,} of them unparsed" if counts["unparsed"] and not of_commits else ""
    yield from _repositories(manifest)
    if commits := counts.get("commits"):
        yield "commits", f"{commits['all']:,}, of which {commits['read']:,} were opened"
    yield "changes read" if of_commits else "files read", f"{counts['read']:,}"
    yield "kept", f"{counts['kept']:,} ({total(manifest, 'bytes') / 1e6:,.1f} MB){unparsed}"
    yield "rejected", f"{sum(counts['rejected'].values()):,}"
    yield from ((f"  {reason}", f"{count:,}") for reason, count in counts["rejected"].items())
    if counts["scrubbed"]:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in counts["scrubbed"].items())
        yield "scrubbed", kinds + " (`fimbeam inspect --scrubbed` lists them)" * bool(files_in(manifest, "scrubbed"))
    if not (tokenizer := manifest["tokenizer"]):
        return
    yield "tokenizer", f"{tokenizer['size']:,} ids, {tokenizer['preset']} preset, on {tokenizer['engine']}"
    for name, split in counts["splits"].items():
        yield name, f"{split['tokens']:,} tokens in {split['examples']:,} examples and {split['rows']:,} rows"
    yield from ((figure.label, figure.value) for figure in mix_figures(manifest))
    if of_commits:
        yield from ((figure.label, figure.value) for figure in edit_figures(manifest))
    if manifest["recipe"]["examples"]["objective"] == "fim":
        yield "FIM rate", f"{fim_rate(manifest):.1%}"
    for kind, masking in counts["masking"].items():
        yield f"masked, {kind}", f"{masking['masked'] / masking['tokens']:.1%}"
    for reason, count in counts["skipped"].items():
        yield "skipped examples" if of_commits else "skipped functions", f"{count:,} {reason}"
    if "holes" in counts:
        yield from ((figure.label, figure.value) for figure in hole_figures(manifest))
    elif manifest["recipe"]["examples"]["objective"] != "next-edit" or manifest["rows"]["packing"] != "single":
        yield "fill of the rows", f"{fill(manifest):.1%}"
    if test := splits_of(manifest).get(TEST):
        yield TEST, f"{test['examples']:,} {examples_name(manifest)} from {test['commits']:,} later commits"


def _repositories(manifest: Manifest) -> Iterator[tuple[str, str]]:
    if read := [it for it in manifest.get("repositories", ()) if it.get("date")]:
        yield "repositories", f"{len(read):,}"
    for repository in read if len(read) <= _LISTED_REPOSITORIES else ():
        yield f"  {one_line(repository['repo'])}", f"at {repository['commit'][:12]} of {repository['date'][:10]}"


def _megatron_paths(manifest: Manifest, folder: str) -> Iterator[str]:
    """Megatron draws from shards that have no weights in proportion to their sizes."""
    indexes = [file["path"].removesuffix(".idx") for file in manifest["files"] if file["path"].endswith(".idx")]
    flags = {"train": "--data-path"}
    if "validation" in manifest["counts"]["splits"]:
        flags = {"train": "--train-data-path", "validation": "--valid-data-path"}
    for split, flag in flags.items():
        if prefixes := [storage.join(folder, path) for path in indexes if path.startswith(f"{split}/")]:
            yield f"For Megatron: {flag} {shlex.join(prefixes)}"
