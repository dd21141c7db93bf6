"""`--dry-run`: what a build would give, from its own steps and graph run on a sample in a temporary folder.

Reading and the cheap rules remove most files, and see a large sample. The costly steps see a part of what is left.
"""

import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from fimbeam.pipeline import graph
from fimbeam.pipeline.dry_run.sampling import Sampler
from fimbeam.pipeline.dry_run.shrinking import Survivor, effort, fewer
from fimbeam.pipeline.output.draft import counts_of
from fimbeam.pipeline.output.folder import Folder
from fimbeam.pipeline.plan import Plan
from fimbeam.pipeline.request import absolute, checked_request, with_tokenizer
from fimbeam.pipeline.runners.choose import choose_runner
from fimbeam.pipeline.runners.local import LocalRunner
from fimbeam.transforms import storage
from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.core.settings import KIB, MIB
from fimbeam.transforms.dataset.manifest import SPLITS
from fimbeam.transforms.dataset.rows import spilled_ids
from fimbeam.transforms.engine import Output
from fimbeam.transforms.engine.machine import machine_workers
from fimbeam.transforms.objectives.completion.planning import Totals
from fimbeam.transforms.objectives.completion.quotas import quotas
from fimbeam.transforms.read.curate import send_part
from fimbeam.transforms.read.inputs import list_input
from fimbeam.transforms.read.repository_lists import input_names
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.staging.batch import Batch, run_steps
from fimbeam.transforms.tokenizers.shipping import shipped_tokenizer
from fimbeam.transforms.write.shards import SHARDS

READ_BYTES = 48 * MIB
ENCODED_BYTES = 4 * MIB
_SURVIVORS = 25_000
_SAMPLED_HOLES = 2000
_BANDED_BYTES = 6 * KIB
"""The work files of near-deduplication for each text, whose sketch goes to every band."""


class _SamplePlan(Plan):
    """A sample holds too few of a file's copies to show them."""

    deduplicates = False

    @property
    def holes(self) -> Totals:
        return Totals.of(_SAMPLED_HOLES, self.tally)

    def holes_at(self, scale: float) -> int:
        """Those of an input that has so many times the sample's code."""
        weights = {split: {0: int(scale * sum(it.weights.values()))} for split, it in self.holes.quotas.items()}
        return sum(quota.holes for quota in quotas(self.recipe.examples.count, weights).values())


@dataclass
class Estimate:
    workers: int
    """0 for a cluster."""
    share: float = 1
    """Of the input, that was read."""
    kept: float = 0
    text_bytes: float = 0
    tokens: float = 0
    rejected: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    final_bytes: float = 0
    work_bytes: float = 0
    """Beside the final ones, until the build ends."""
    start_seconds: float = 0
    work_seconds: float = 0
    """Summed over the workers."""
    notes: list[str] = field(default_factory=list)

    @property
    def read(self) -> float:
        return self.kept + sum(self.rejected.values())


def estimate(
    inputs: Sequence[str], output: str, recipe: Recipe, workers: int, overwrite: bool, beam_options: Sequence[str]
) -> Estimate:
    if recipe.of_commits:
        raise RequestError("--dry-run samples files, and not commits. For a quick trial, build with --examples 100.")
    start = time.perf_counter()
    inputs = input_names(inputs, recipe.read)
    runner = choose_runner(beam_options, workers, inputs, absolute(output), recipe.read.access)
    request = with_tokenizer(checked_request(inputs, output, recipe))
    result = Estimate(0 if runner.spread else workers or machine_workers())
    try:
        if Folder(absolute(output)).current(overwrite) and not overwrite:
            result.notes.append(f"{output} holds a data set. The build needs --overwrite, unless it is the same one.")
        sources = (
            source
            for number, name in enumerate(request.inputs)
            for source in list_input(name, number, recipe.read, skip=absolute(output))
        )
        sampler = Sampler(sources, recipe.read, READ_BYTES, recipe.run.seed)
        result.start_seconds = time.perf_counter() - start
        with tempfile.TemporaryDirectory(prefix="fimbeam-") as work:
            plan = _SamplePlan(replace(request, inputs=[], recipe=recipe.updated({"repo.mode": "file"})), "", work)
            if survivors := _apply_rules(sampler, plan, result):
                _finish(survivors, plan, work, result)
    except OSError as error:
        raise JobError(f"{error}. Mend that, and run the same command again.") from error
    if recipe.repo.mode != "file" and result.tokens:
        result.notes.append("A sample holds no whole repos. Paths and imported files will add to these tokens.")
    if recipe.examples.objective == "completion" and result.tokens:
        result.notes.append("A sample holds no whole repos. Snippets may add to these tokens.")
    if recipe.mix.budget_keys and result.tokens:
        result.notes.append("These figures come before --tokens and the shares, which take a part of the tokens.")
    if recipe.for_test:
        result.notes.append("The test, and the time that it takes, are not estimated.")
    result.notes += request.tokenizer.warnings if request.tokenizer else ()
    if not result.kept:
        result.notes.append("Nothing in the sample was kept, and a build that keeps nothing fails.")
    elif recipe.run.runs("dedup"):
        result.notes.append("A sample cannot show duplicates. They are counted as kept, so the build will give less.")
    return result


def _apply_rules(sampler: Sampler, plan: Plan, result: Estimate) -> list[Survivor]:
    survivors: list[Survivor] = []
    draws = Draws(plan.recipe.run.seed, "dry run", "survivors")
    last = time.perf_counter()
    for record, weight in sampler.records():
        batch = run_steps(plan.rules, Batch().holding([record]))
        survivors += [(document, weight) for document in batch.documents]
        if len(survivors) > _SURVIVORS:
            survivors = fewer(survivors, _SURVIVORS / 2, draws)
        for reject in batch.rejects:
            result.rejected[reject.reason] += weight
        before, last = last, time.perf_counter()
        result.work_seconds += (last - before) * weight
    result.share = sampler.share
    if sampler.heads_only:
        result.notes.append("Of compressed files and tar archives only the start was read, and the rest may differ.")
    return survivors


def _finish(survivors: list[Survivor], plan: _SamplePlan, work: str, result: Estimate) -> None:
    """The other stages. What they give is scaled up by files or by characters, whichever it follows."""
    recipe, tally = plan.recipe, plan.tally
    count = max(1, len(survivors) * ENCODED_BYTES / effort([document for document, _ in survivors], plan))
    sample = [document for document, _ in fewer(survivors, count, Draws(recipe.run.seed, "dry run", 2))]
    by_files = sum(weight for _, weight in survivors) / len(sample)
    by_size = sum(len(it.text) * weight for it, weight in survivors) / sum(len(it.text) for it in sample)

    start = time.perf_counter()
    _build(sample, plan, work)
    counts = counts_of(tally)
    for reason, files in counts["rejected"].items():
        result.rejected[reason] += files * by_files
    totals = sum(map(Counter, counts["splits"].values()), Counter[str]())
    result.kept, result.text_bytes = counts["kept"] * by_files, totals["bytes"] * by_size
    by_rows = plan.holes_at(by_size) / max(totals["examples"], 1) if plan.draws_holes else by_size
    result.tokens = totals["tokens"] * by_rows
    tokenizer_bytes = len(plan.tokenizer.read()) if plan.tokenizer else 0
    result.final_bytes = tokenizer_bytes
    for shard in plan.ledger.values(SHARDS):
        has_rows = shard.folder.endswith(SPLITS)
        result.final_bytes += shard.size * (by_files if shard.folder == "index" else by_rows if has_rows else by_size)
    work_bytes = sum(entry.size for entry in storage.walk(storage.join(work, "data")))
    result.work_bytes = tokenizer_bytes + (work_bytes - tokenizer_bytes - len(plan.request.benchmarks)) * by_size
    if rows := plan.row_format():
        result.work_bytes += totals["tokens"] * spilled_ids(rows.vocabulary_size).byte_width * (by_rows - by_size)
    result.work_bytes += tally.get("staged", "sketches") * by_files * _BANDED_BYTES
    seconds = sum(spent for name, spent in tally.seconds.items() if name != "train")
    for_rows = sum(tally.seconds.get(name, 0) for name in ("encode", "pack", "write"))
    result.work_seconds += (seconds - for_rows) * by_size + for_rows * by_rows
    result.start_seconds += time.perf_counter() - start - seconds
    if plan.trains and by_size > 1:
        result.notes.append("The tokenizer was trained on this very sample, so the tokens are a rough guess.")


def _build(sample: list[Document], plan: Plan, work: str) -> None:
    steps, output = (*plan.first_steps[len(plan.rules) :], *plan.last_steps), Output(work)
    # What loads once in a process must not be timed with the sample, or it would be scaled up with it.
    smallest = {document.language: document for document in reversed(sample)}
    run_steps(steps, Batch(list(smallest.values())))
    with plan.tally.timing("curate"):
        send_part(run_steps(steps, Batch(sample, tally=plan.tally)), "sample", output)
    plan.ledger.write_page(work, output.finish().messages)
    if not plan.staged_files:
        return
    runner = LocalRunner(1, {})
    with runner.session(work, lambda *_: None) as workers:
        runner.run(graph.choose, plan, workers)
        if plan.tokenizer:
            tokenizer = shipped_tokenizer(plan.tokenizer)
            tokenizer.audit("x")
            if tokenizer.cuts_text:
                tokenizer.encode_with_ends("x")
        runner.run(graph.encode, plan, workers)
