"""Runs a build's Beam jobs in turn, and stops between them where there is nothing to go on with."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from fimbeam.pipeline import budgeting, graph
from fimbeam.pipeline.changes import graph as change_graph
from fimbeam.pipeline.changes.plan import ChangePlan
from fimbeam.pipeline.later_holes import begin_history, make_test, read_commits, read_history
from fimbeam.pipeline.output.draft import counts_of
from fimbeam.pipeline.output.setting_warnings import selection_warnings
from fimbeam.pipeline.plan import Plan
from fimbeam.transforms.core.errors import RequestError, one_line
from fimbeam.transforms.engine.task import Workers

Run = Callable[[Callable[[Any, Any], None]], None]


class NothingToWrite(RequestError):
    """A rerun would end the same, so the work is not worth keeping."""


def from_files(run: Run, plan: Plan, workers: Workers, after_parsing: Callable[[], None]) -> None:
    run(graph.curate)
    after_parsing()
    _check_kept(plan, plan.staged_files)
    begin_history(plan, workers)
    run(graph.choose)
    _check_tokenizer(plan)
    if plan.budget and plan.tokenizer:
        run(budgeting.measure)
        run(budgeting.take)
    run(graph.encode)
    _check_kept(plan, counts_of(plan.tally)["kept"])
    if plan.draws_holes:
        _check_examples(plan, "files have no hole, since no line of theirs is short enough. Add code.")
    if read_commits(plan).quotas:
        run(read_history)
    if plan.has_additions:
        run(make_test)


def from_commits(run: Run, plan: ChangePlan) -> None:
    run(change_graph.survey)
    surveyed = deepcopy(plan.ledger)
    while True:
        run(change_graph.read)
        if plan.staged_files:
            run(graph.choose)
        if plan.tokenizer:
            run(change_graph.draw)
        if not (commits := plan.commits_needed()):
            break
        plan.commits, plan.ledger = commits, deepcopy(surveyed)
    _check_kept(plan, plan.staged_files)
    _check_tokenizer(plan)
    run(change_graph.encode)
    _check_kept(plan, counts_of(plan.tally)["kept"])
    if plan.tokenizer:
        _check_examples(plan, "commits give no example. Add repositories, or raise --sequence-length or --validation.")


def _check_kept(plan: Plan, kept: int) -> None:
    if kept:
        return
    tally, counts = plan.tally, counts_of(plan.tally)
    if not counts["read"] and plan.recipe.read.cut_off:
        raise NothingToWrite("No repository had any file at the cut-off. Give a later --cut-off.")
    if not counts["read"]:
        raise NothingToWrite("The input holds no files. Check its path, and that git does not ignore it.")
    why = ", ".join(f"{count:,} {one_line(reason)}" for reason, count in counts["rejected"].items())
    examples = "".join(f"\n  {one_line(tally.firsts[reason])}" for reason in counts["rejected"])
    hints = "".join(f"{warning}\n" for warning in selection_warnings(plan.recipe, tally))
    raise NothingToWrite(
        f"Nothing was kept of the {counts['read']:,} files read. Rejected: {why}.{examples}\n{hints}"
        "Check the input, or relax the rule (`fimbeam recipe` lists them, and --skip leaves a stage out)."
    )


def _check_tokenizer(plan: Plan) -> None:
    if plan.trains and plan.tally.get("planned", "files") and not plan.tokenizer:
        raise RequestError("No training file was drawn to train a tokenizer on. Name one with --tokenizer.")


def _check_examples(plan: Plan, complaint: str) -> None:
    for split, counts in plan.tally.under("splits").items():
        if "examples" not in counts:
            raise NothingToWrite(f"The {split} {complaint}")
