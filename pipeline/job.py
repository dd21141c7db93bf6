"""One build, from the checks to the manifest."""

import importlib
import os
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

import xxhash

from fimbeam.pipeline.inspection.built import Built
from fimbeam.pipeline.output.draft import counts_of, draft_data_set
from fimbeam.pipeline.output.folder import Folder
from fimbeam.pipeline.output.published import published_recipe
from fimbeam.pipeline.plan import Plan
from fimbeam.pipeline.report.page import report
from fimbeam.pipeline.request import Request, absolute, check_output, checked_request, with_tokenizer
from fimbeam.pipeline.runners.base import Runner
from fimbeam.pipeline.runners.choose import choose_runner
from fimbeam.transforms import storage
from fimbeam.transforms.core.child import Child, ChildDied
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.core.versions import code_versions, versions
from fimbeam.transforms.dataset.manifest import REPORT, Manifest
from fimbeam.transforms.engine.files import Blob
from fimbeam.transforms.engine.pool import Progress
from fimbeam.transforms.engine.tally import Tally
from fimbeam.transforms.read.listing import INPUTS, ListInputs
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.tokenizers.shipping import shipped_tokenizer

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Outcome:
    manifest: Manifest
    built: bool
    """False where the folder already held this very data set."""
    tally: Tally = field(default_factory=Tally)
    warning: str = ""


class _NothingKept(RequestError):
    pass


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
    outcome = run_build(paths, os.fspath(output), recipe or Recipe(), workers, overwrite, beam_options)
    if outcome.warning:
        warnings.warn(outcome.warning, RuntimeWarning, stacklevel=2)
    return outcome.manifest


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
    folder = Folder(absolute(output), runner.spread if runner.has_workers else None)
    request = checked_request(inputs, recipe)
    check_output(request, output)
    request = _with_tokenizer_and_beam(request)
    try:
        with folder.claimed(overwrite) as old:
            # A request that is refused leaves the work of an earlier one as it was.
            resumable = folder.holds_work()
            if old and not overwrite:
                try:
                    _check_same(request, old, folder, runner, progress)
                    return _with_report(Outcome(old, built=False), folder, None)
                finally:
                    storage.delete_folder(folder.scratch if resumable else folder.work)
            try:
                plan = _run(request, folder, runner, progress)
            except _NothingKept:
                if not resumable:
                    folder.clear_work()
                raise
            manifest = folder.publish(draft_data_set(plan), old)
            outcome = _with_report(Outcome(manifest, True, plan.tally), folder, plan.tokenizer)
            folder.clear_work()
            return outcome
    except OSError as error:
        raise JobError(f"{error}. Mend that, and run the same command again to resume.") from error


def _run(request: Request, folder: Folder, runner: Runner, progress: Progress) -> Plan:
    from fimbeam.pipeline import graph

    # Work is resumed only by the code and the libraries that began it.
    work = storage.join(folder.work, xxhash.xxh3_64_hexdigest(repr([versions(), code_versions()]).encode()))
    plan = Plan(request, folder.path, work)
    with runner.session(work, progress) as workers:
        runner.run(graph.curate, plan, workers)
        _check_kept(plan.staged_files, plan.tally)
        runner.run(graph.choose, plan, workers)
        if plan.trains and plan.tally.get("planned", "files") and not plan.tokenizer:
            raise RequestError("No training file was drawn to train a tokenizer on. Name one with --tokenizer.")
        runner.run(graph.encode, plan, workers)
    _check_kept(counts_of(plan.tally)["kept"], plan.tally)
    return plan


def _check_same(request: Request, manifest: Manifest, folder: Folder, runner: Runner, progress: Progress) -> None:
    def list_files(job: Any, plan: Plan) -> None:
        job.run(ListInputs(plan.recipe.read, plan.output, plan.run), *job.load(INPUTS))
        job.save()

    plan = Plan(request, folder.path, folder.scratch)
    with runner.session(folder.scratch, progress) as workers:
        runner.run(list_files, plan, workers)
    if manifest["request"] == request.digest(plan.tally.get("listing"), manifest["recipe"]):
        return
    how = "from other input"
    if Recipe().updated(manifest["recipe"]).to_dict() != published_recipe(request.recipe):
        how = "by another recipe"
    elif [step["sha256"] for step in manifest.get("steps", ())] != [step.sha256 for step in request.steps]:
        how = "before a step's code was changed"
    raise RequestError(
        f"{folder.path} holds a data set built {how}. Choose another folder, or pass --overwrite to replace it."
    )


def _check_kept(kept: int, tally: Tally) -> None:
    if kept:
        return
    counts = counts_of(tally)
    if not counts["read"]:
        raise _NothingKept("The input holds no files. Check its path, and that git does not ignore it.")
    why = ", ".join(f"{count:,} {reason}" for reason, count in counts["rejected"].items())
    examples = "".join(f"\n  {tally.firsts[reason]}" for reason in counts["rejected"])
    raise _NothingKept(
        f"Nothing was kept of the {counts['read']:,} files read. Rejected: {why}.{examples}\n"
        "Check the input, or relax the rule (`fimbeam recipe` lists them, and --skip leaves a stage out)."
    )


def _with_report(outcome: Outcome, folder: Folder, tokenizer: Blob | None) -> Outcome:
    """The data set is complete without its report, so no fault in making that can cost the build."""
    manifest = outcome.manifest
    if any(file["path"] == REPORT for file in manifest["files"]) or storage.is_file(storage.join(folder.path, REPORT)):
        return outcome
    try:
        page = report(Built(folder.path, manifest, shipped_tokenizer(tokenizer) if tokenizer else None))
    except Exception as error:
        warning = f"The data set is complete, but {REPORT} could not be made ({error!r}). A rerun tries again."
        return replace(outcome, warning=warning)
    return replace(outcome, manifest=folder.add(manifest, REPORT, page.encode()))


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
