"""`--dry-run`: what a build would give, from its own stages run on a sample, in a temporary folder and without Beam.

Reading and the cheap rules remove most files, and see a large sample. The costly stages see a part of what is left.
"""

import operator
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from fimbeam.pipeline.dry_run.rehearsal import Rehearsal
from fimbeam.pipeline.dry_run.sampling import Sampler, spread
from fimbeam.pipeline.manifest import counts_of
from fimbeam.pipeline.output.folder import Folder
from fimbeam.pipeline.request import Request, absolute, check_output, checked_request, with_tokenizer
from fimbeam.pipeline.runners.choose import choose_runner
from fimbeam.transforms import storage
from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.core.errors import JobError
from fimbeam.transforms.core.settings import KIB, MIB
from fimbeam.transforms.engine.pool import machine_workers
from fimbeam.transforms.engine.tally import Tally
from fimbeam.transforms.filter.curate import Batch, apply_rules
from fimbeam.transforms.read.inputs import list_input
from fimbeam.transforms.recipe import Recipe

READ_BYTES = 48 * MIB
ENCODED_BYTES = 4 * MIB
_BANDED_BYTES = 6 * KIB
"""The work files of near-deduplication for each text, whose sketch goes to every band."""
_TRAINING = "seconds/train"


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
    start = time.perf_counter()
    runner = choose_runner(beam_options, workers, inputs, absolute(output))
    request = with_tokenizer(checked_request(inputs, recipe))
    check_output(request, output)
    result = Estimate(0 if runner.has_workers else workers or machine_workers())
    try:
        if Folder(absolute(output)).current(overwrite) and not overwrite:
            result.notes.append(f"{output} holds a data set. The build needs --overwrite, unless it is the same one.")
        sources = [
            source
            for number, name in enumerate(request.inputs)
            for source in list_input(name, number, recipe.read, skip=absolute(output))
        ]
        result.start_seconds = time.perf_counter() - start
        survivors = _screen(Sampler(sources, recipe.read, READ_BYTES, recipe.run.seed), request, result)
        if survivors:
            with tempfile.TemporaryDirectory(prefix="fimbeam-") as work:
                _finish(survivors, request, work, result)
    except OSError as error:
        raise JobError(f"{error}. Mend that, and run the same command again.") from error
    if not result.kept:
        result.notes.append("Nothing in the sample was kept, and a build that keeps nothing fails.")
    elif recipe.run.runs("dedup"):
        result.notes.append("A sample cannot show duplicates. They are counted as kept, so the build will give less.")
    return result


def _screen(sampler: Sampler, request: Request, result: Estimate) -> list[tuple[Document, float]]:
    """Reading and the cheap rules."""
    survivors = []
    last = time.perf_counter()
    for record, weight in sampler.records():
        (batch := Batch()).add(record)
        apply_rules(batch, Tally(), request.recipe, request.benchmarks)
        survivors += [(document, weight) for document in batch.documents]
        for reject in batch.rejects:
            result.rejected[reject.reason] += weight
        before, last = last, time.perf_counter()
        result.work_seconds += (last - before) * weight
    result.share = sampler.share
    if sampler.heads_only:
        result.notes.append("Of compressed files and tar archives only the start was read, and the rest may differ.")
    return survivors


def _finish(survivors: list[tuple[Document, float]], request: Request, work: str, result: Estimate) -> None:
    """The other stages. What they give is scaled up by files or by characters, whichever it follows."""
    recipe = request.recipe
    documents, weights = zip(*sorted(survivors, key=lambda pair: (pair[0].language, len(pair[0].text))), strict=True)
    sizes = [len(document.text) for document in documents]
    count = max(1, len(documents) * ENCODED_BYTES / recipe.mix.epochs / sum(sizes))
    sample = [document for document, _ in spread(documents, weights, count, Draws(recipe.run.seed, "dry run", 2))]
    by_files = sum(weights) / len(sample)
    by_size = sum(map(operator.mul, weights, sizes)) / sum(len(document.text) for document in sample)

    rehearsal = Rehearsal(request, work)
    start = time.perf_counter()
    rehearsal.run(sample)
    tally = rehearsal.plan.tally
    counts = counts_of(tally)
    for reason, files in counts["rejected"].items():
        result.rejected[reason] += files * by_files
    totals = sum(map(Counter, counts["splits"].values()), Counter[str]())
    result.kept, result.text_bytes = counts["kept"] * by_files, totals["bytes"] * by_size
    result.tokens = totals["tokens"] * by_size
    result.final_bytes = sum(file.size * (by_files if file.folder == "index" else by_size) for file in tally.files)
    result.work_bytes = sum(length for *_, length in rehearsal.spilt) * by_size
    if rehearsal.plan.tokenizer:
        size = storage.entry(rehearsal.plan.tokenizer).size
        result.final_bytes, result.work_bytes = result.final_bytes + size, result.work_bytes + size
    if recipe.run.runs("dedup") and recipe.dedup.near:
        result.work_bytes += result.kept * _BANDED_BYTES
    seconds = sum(spent for name, spent in tally.effort.items() if name.startswith("seconds/") and name != _TRAINING)
    result.work_seconds += seconds * by_size
    result.start_seconds += time.perf_counter() - start - seconds
    if recipe.repo.mode != "file" and result.tokens:
        result.notes.append("A sample holds no whole repos. Paths and imported files will add to these tokens.")
    if rehearsal.plan.trains and by_size > 1:
        result.notes.append("The tokenizer was trained on this very sample, so the tokens are a rough guess.")
