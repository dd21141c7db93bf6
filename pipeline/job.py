"""One build, from the checks to the manifest."""

import importlib
import os
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial

import xxhash

from fimbeam.pipeline.cache import cache_warning, check_cache, open_memo
from fimbeam.pipeline.changes.plan import ChangePlan
from fimbeam.pipeline.output.draft import draft_data_set
from fimbeam.pipeline.output.folder import Folder
from fimbeam.pipeline.output.published import published_recipe
from fimbeam.pipeline.plan import Plan
from fimbeam.pipeline.report.page import report
from fimbeam.pipeline.request import Request, absolute, checked_request, with_tokenizer
from fimbeam.pipeline.runners.base import Runner
from fimbeam.pipeline.runners.choose import choose_runner
from fimbeam.transforms import storage
from fimbeam.transforms.core.child import Child, ChildDied
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.core.shortage import shortages
from fimbeam.transforms.core.versions import code_versions, versions
from fimbeam.transforms.dataset.manifest import REPORT, Manifest
from fimbeam.transforms.engine import Blob, Tally
from fimbeam.transforms.engine.pool import Progress
from fimbeam.transforms.engine.task import Workers
from fimbeam.transforms.filter.grammar import examine
from fimbeam.transforms.read.listing import ListInputs
from fimbeam.transforms.read.repository_lists import input_names
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.syntax.guard import start_parser

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Outcome:
    manifest: Manifest
    built: bool
    """False where the folder already held this very data set."""
    tally: Tally = field(default_factory=Tally)
    cached: bool = False
    warning: str = ""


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
    with shortages():
        outcome = run_build(paths, os.fspath(output), recipe or Recipe(), workers, overwrite, beam_options)
    for warning in filter(None, [*outcome.manifest.get("warnings", ()), outcome.warning]):
        warnings.warn(warning, RuntimeWarning, stacklevel=2)
    return outcome.manifest


def run_build(
    inputs: Sequence[str],
    output: str,
    recipe: Recipe,
    workers: int,
    overwrite: bool,
    beam_options: Sequence[str],
    progress: Progress = lambda *_: None,
    helper: Child | None = None,
) -> Outcome:
    """The `helper` loads the tokenizer, and may then be a worker. A caller that has one gains its start-up."""
    inputs = input_names(inputs, recipe.read)
    runner = choose_runner(beam_options, workers, inputs, absolute(output), recipe.read.access)
    folder = Folder(absolute(output), runner.spread, makes_test=bool(recipe.for_test))
    request = checked_request(inputs, output, recipe)
    if request.cache:
        check_cache(request.cache, folder.path, on_cluster=bool(runner.spread))
    # A small build parses in this process's own child, which can start while Beam is imported.
    parser = start_parser(examine.__name__) if recipe.run.runs("grammar") and not recipe.of_commits else None
    helper = helper or (Child() if recipe.tokenizer.name else None)
    try:
        request = _with_tokenizer_and_beam(request, helper)
        with folder.claimed(overwrite) as old:
            job = _Job(request, folder, runner, progress)
            return job.confirm(old) if old and not overwrite else job.build(old, parser, helper)
    except OSError as error:
        raise JobError(f"{error}. Mend that, and run the same command again to resume.") from error
    finally:
        if helper:
            helper.close()


class _Job:
    def __init__(self, request: Request, folder: Folder, runner: Runner, progress: Progress) -> None:
        self.request = request
        self.folder = folder
        self.runner = runner
        self.progress = progress
        self.resumable = folder.holds_work()
        """Then a request that builds nothing leaves that work as it is."""

    def build(self, old: Manifest | None, parser: Child | None, helper: Child | None) -> Outcome:
        # Work is resumed only by the code and the libraries that began it.
        code = xxhash.xxh3_64_hexdigest(repr(code_versions()).encode())
        work = storage.join(self.folder.work, code)
        request, runner = self.request, self.runner
        with (
            open_memo(request.cache, work, bool(runner.spread)) as memo,
            runner.session(work, self.progress) as workers,
        ):
            plan = (ChangePlan if request.recipe.of_commits else Plan)(request, self.folder.path, work, memo)
            if helper:
                workers.adopt(helper, request.least_bytes)
            # The inputs can be listed while Beam is imported.
            workers.begin(ListInputs(plan.listing), plan.listing_tasks, request.least_bytes)
            self._run_phases(plan, workers, parser)
            manifest = self.folder.publish(draft_data_set(plan), old)
            outcome = self._with_report(Outcome(manifest, True, plan.tally, memo.lasts), workers, plan.tokenizer)
        self.folder.clear_work()
        return replace(outcome, warning=outcome.warning or cache_warning(request.cache, plan.tally))

    def confirm(self, manifest: Manifest) -> Outcome:
        """Lists the inputs, and raises `RequestError` unless the data set was built from this very request."""
        from fimbeam.pipeline import graph

        folder, request = self.folder, self.request
        try:
            plan = Plan(request, folder.path, folder.scratch)
            with self.runner.session(folder.scratch, self.progress) as workers:
                self.runner.run(graph.list_files, plan, workers)
                if manifest["request"] == request.digest(plan.tally.get("listing"), manifest["recipe"]):
                    folder.check_intact(manifest)
                    return self._with_report(Outcome(manifest, built=False), workers, None)
        finally:
            storage.delete_folder(folder.scratch if self.resumable else folder.work)
        raise RequestError(
            f"{folder.path} holds a data set built {_difference(manifest, request)}. "
            "Choose another folder, or pass --overwrite to replace it."
        )

    def _run_phases(self, plan: Plan, workers: Workers, parser: Child | None) -> None:
        from fimbeam.pipeline.phases import NothingToWrite, from_commits, from_files

        run = partial(self.runner.run, plan=plan, workers=workers)
        try:
            if isinstance(plan, ChangePlan):
                from_commits(run, plan)
            else:
                from_files(run, plan, workers, parser.close if parser else lambda: None)
        except NothingToWrite:
            if not self.resumable:
                self.folder.clear_work()
            raise

    def _with_report(self, outcome: Outcome, workers: Workers, tokenizer: Blob | None) -> Outcome:
        """The data set is complete without its report, so no fault in making that can cost the build."""
        path, manifest = self.folder.path, outcome.manifest
        if REPORT in storage.children(path) or any(file["path"] == REPORT for file in manifest["files"]):
            return outcome
        try:
            # A worker has the tokenizer already.
            page = workers.call(report, path, manifest, tokenizer)
        except Exception as error:
            warning = f"The data set is complete, but {REPORT} could not be made ({error!r}). A rerun tries again."
            return replace(outcome, warning=warning)
        return replace(outcome, manifest=self.folder.add(manifest, REPORT, page.encode()))


def _difference(manifest: Manifest, request: Request) -> str:
    if published_recipe(Recipe().updated(manifest["recipe"])) != published_recipe(request.recipe):
        return "by another recipe"
    if [step["sha256"] for step in manifest.get("steps", ())] != [step.sha256 for step in request.steps]:
        return "before a step's code was changed"
    if manifest["versions"]["fimbeam"] != versions()["fimbeam"]:
        return f"from other input, or read otherwise by fimbeam {manifest['versions']['fimbeam']}"
    return "from other input"


def _with_tokenizer_and_beam(request: Request, child: Child | None) -> Request:
    """Loading a tokenizer and importing Beam each take seconds, so a child does the one while this does the other."""
    if not (child and request.recipe.tokenizer.name):
        return request
    with ThreadPoolExecutor(1) as thread:
        try:
            prepared = thread.submit(child.call, with_tokenizer, request)
            importlib.import_module("fimbeam.pipeline.phases")
            return prepared.result()
        except ChildDied as death:
            name = request.recipe.tokenizer.name
            raise JobError(f"Loading {name} crashed ({death}). Check its files, and that memory is free.") from None
        except BaseException:
            child.kill()
            raise
