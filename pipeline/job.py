"""One build, from the checks to the manifest."""

import importlib
import os
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import xxhash

from fimbeam.pipeline.manifest import Manifest, counts_of, versions
from fimbeam.pipeline.output.draft import draft_manifest
from fimbeam.pipeline.output.folder import Folder
from fimbeam.pipeline.plan import Plan
from fimbeam.pipeline.request import Request, absolute, check_output, checked_request, with_tokenizer
from fimbeam.pipeline.runners.base import Runner
from fimbeam.pipeline.runners.choose import choose_runner
from fimbeam.transforms import storage
from fimbeam.transforms.core.child import Child, ChildDied
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.engine.launch import installed
from fimbeam.transforms.engine.ledger import write_page
from fimbeam.transforms.engine.pool import Progress
from fimbeam.transforms.engine.task import Output, store
from fimbeam.transforms.read.tasks import put_inputs
from fimbeam.transforms.recipe import Recipe

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Outcome:
    manifest: Manifest
    built: bool
    """False where the folder already held this very data set."""
    effort: dict[str, float] = field(default_factory=dict)


def build(
    inputs: Location | Sequence[Location],
    output: Location,
    recipe: Recipe | None = None,
    *,
    workers: int = 0,
    overwrite: bool = False,
    beam_options: Sequence[str] = (),
) -> Manifest:
    """Builds a data set, or resumes the build, and returns its manifest.

    Raises `ValueError` for a wrong request and `RuntimeError` for a job that failed.
    """
    names = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    paths = [os.fspath(name) for name in names]
    return run_build(paths, os.fspath(output), recipe or Recipe(), workers, overwrite, beam_options).manifest


def run_build(
    inputs: Sequence[str],
    output: str,
    recipe: Recipe,
    workers: int,
    overwrite: bool,
    beam_options: Sequence[str],
    progress: Progress = lambda *_: None,
) -> Outcome:
    runner = choose_runner(beam_options, workers, inputs, absolute(output))
    folder = Folder(absolute(output), runner)
    request = checked_request(inputs, recipe)
    check_output(request, output)
    request = _with_tokenizer_and_beam(request)
    try:
        with folder.claimed(overwrite) as old:
            job = _Job(request, folder, runner)
            with runner.session(job.plan.work, progress):
                if old and not overwrite:
                    job.check_same_as(old)
                    return Outcome(old, built=False)
                job.run()
            manifest, moves = draft_manifest(request, job.plan)
            return Outcome(folder.publish(manifest, moves, job.plan.tokenizer, old), True, job.plan.tally.effort)
    except OSError as error:
        raise JobError(f"{error}. Mend that, and run the same command again to resume.") from error


class _Job:
    def __init__(self, request: Request, folder: Folder, runner: Runner) -> None:
        self.request = request
        self.folder = folder
        self.runner = runner
        # Work is resumed only by the code and the libraries that began it.
        code = xxhash.xxh3_64_hexdigest(repr([versions(), installed("fimbeam")]).encode())
        work = storage.join(folder.work, code)
        self.plan = Plan(
            request.recipe,
            folder.path,
            work,
            run=uuid.uuid4().hex,
            benchmarks=store(work, request.benchmarks) if request.benchmarks else "",
            earlier=request.earlier,
            input_weights=request.input_weights,
            tokenizer=store(work, request.tokenizer.pack()) if request.tokenizer else "",
        )
        put_inputs(request.inputs, start := Output(work, "inputs"))
        self.pages = [write_page(work, start.finish().slices)]

    def run(self) -> None:
        from fimbeam.pipeline import graph

        plan = self.plan
        self._phase(graph.curate)
        self._check_kept(plan.staged_files)
        self._phase(graph.choose)
        if plan.trains and plan.tally.counts.get("planned/files"):
            if "tokenizer" not in plan.tally.samples:
                raise RequestError("No training file was drawn to train a tokenizer on. Name one with --tokenizer.")
            (plan.tokenizer,) = plan.tally.samples["tokenizer"]
        self._phase(graph.encode)
        self._check_kept(counts_of(plan.tally)["kept"])

    def check_same_as(self, manifest: Manifest) -> None:
        from fimbeam.pipeline import graph

        try:
            self._phase(graph.list_files)
        finally:
            self.folder.clear_work()
        if manifest["request"] != self.request.digest(self.plan.tally.counts.get("listing", 0)):
            how = "from other input" if manifest["recipe"] == self.request.recipe.to_dict() else "by another recipe"
            raise RequestError(
                f"{self.folder.path} holds a data set built {how}. "
                "Choose another folder, or pass --overwrite to replace it."
            )

    def _phase(self, phase: Callable[[Any, Plan], Any]) -> None:
        ledger = self.runner.run(phase.__name__, self.plan.work, self.pages, lambda start: phase(start, self.plan))
        self.pages = ledger.pages
        self.plan.tally.add(ledger.tally)

    def _check_kept(self, kept: int) -> None:
        if kept:
            return
        counts, samples = counts_of(self.plan.tally), self.plan.tally.samples
        why = ", ".join(f"{count:,} {reason}" for reason, count in counts["rejected"].items())
        examples = "".join(f"\n  {line}" for reason in counts["rejected"] for line in samples[f"first/{reason}"])
        self.folder.clear_work()
        raise RequestError(
            f"Nothing was kept of the {counts['read']:,} files read. Rejected: {why}.{examples}\n"
            "Check the input, or relax the rule (`fimbeam recipe` lists them, and --skip leaves a stage out)."
            if counts["read"]
            else "The input holds no files. Check its path, and that git does not ignore it."
        )


def _with_tokenizer_and_beam(request: Request) -> Request:
    """Loading a tokenizer and importing Beam each take seconds, so a child does the one while this does the other."""
    if not request.recipe.tokenizer.name:
        return request
    child = Child()
    with ThreadPoolExecutor(1) as thread:
        try:
            prepared = thread.submit(child.call, with_tokenizer, request)
            importlib.import_module("fimbeam.pipeline.graph")
            return prepared.result()
        except ChildDied as death:
            raise RequestError(f"Loading {request.recipe.tokenizer.name} crashed ({death}). Check its files.") from None
        finally:
            child.kill()
