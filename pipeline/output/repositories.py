"""What the manifest says of the repositories that were read, and of the test."""

from collections import Counter
from collections.abc import Iterator, Sequence

from fimbeam.pipeline.output.published import scrubbed
from fimbeam.pipeline.plan import Plan
from fimbeam.transforms.dataset.manifest import TEST, Repository
from fimbeam.transforms.git.address import address_of
from fimbeam.transforms.git.repository import WHOLE_CLONE
from fimbeam.transforms.read.git import working_tree
from fimbeam.transforms.read.repositories import UNREACHABLE, repository_at
from fimbeam.transforms.read.repository_files import MISSING

_USEFUL_HOLES, _USEFUL_COMMITS = 200, 40
"""With fewer, an interval is wider than the gains that tuning usually brings."""
_NAMED = 3


def repository_facts(plan: Plan) -> tuple[list[Repository], list[str]]:
    """Each repository with its commit, and the warnings."""
    repositories, unfilled = [], []
    for repo, (_, tip, cut) in plan.snapshots:
        repositories.append(Repository(repo=repo, commit=cut.commit, date=cut.date))
        if plan.recipe.read.cut_off:
            repositories[-1] |= {"tip": tip, "later_commits": cut.later}
    for name in plan.request.inputs:
        if (address := address_of(name)) and not repository_at(name, plan.recipe.reading):
            commit, lacks_submodules = working_tree(address)
            repositories.append(Repository(repo=address.repo, commit=commit, working_tree=True))
            unfilled += [address.repo] * lacks_submodules
    for repository in repositories:
        repository["repo"] = scrubbed(repository["repo"], plan.recipe)
    return repositories, scrubbed([*_losses(plan, unfilled), *_surprises(plan), *_small_test(plan)], plan.recipe)


def _losses(plan: Plan, unfilled: list[str]) -> Iterator[str]:
    rejected = {reason: sum(counts.values()) for reason, counts in plan.tally.under("rejected").items()}
    if count := rejected.get(UNREACHABLE):
        yield f"Repositories could not be read ({count:,}). `fimbeam inspect --rejected` says why."
    if count := plan.tally.get("unread_histories"):
        yield f"Repositories could not be read a second time ({count:,}), so the test lacks their later commits."
    if rejected.get("shallow_clone"):
        yield "A clone is shallow, and lacks its older commits. `git fetch --unshallow` gets them."
    if count := rejected.get(MISSING):
        yield f"Files are missing from a partial or damaged clone ({count:,}). {WHOLE_CLONE}."
    if (count := rejected.get("submodule")) and not plan.recipe.of_commits:
        yield f"Submodules were left out ({count:,}). To use their code, give their URLs as inputs."
    if unfilled:
        yield f"Submodules of {_some(unfilled)} are not checked out. `git submodule update --init` fetches them."
    if count := rejected.get("lfs_pointer"):
        yield f"Files in Git LFS were left out ({count:,}). They are read from a checkout after `git lfs pull`."


def _surprises(plan: Plan) -> Iterator[str]:
    if namesakes := [repo for repo, count in Counter(repo for repo, _ in plan.snapshots).items() if count > 1]:
        yield f"Several inputs have the name {_some(namesakes)}, and so count as one repository."
    if young := [repo for repo, snapshot in plan.snapshots if not snapshot.cut.commit]:
        yield f"{_some(young)} had no commit before the cut-off, and so gave no training code."
    if misdated := [repo for repo, snapshot in plan.snapshots if snapshot.cut.misdated]:
        yield (
            f"In {_some(misdated)}, commits dated before the cut-off follow one that is dated after it. "
            "They were left out of training too; the manifest has the date of the commit that was read."
        )


def _small_test(plan: Plan) -> Iterator[str]:
    recipe = plan.recipe
    if not (recipe.read.cut_off and recipe.examples.test_count):
        return
    holes, commits = plan.tally.get(TEST, "examples"), plan.tally.get(TEST, "commits")
    later = sum(snapshot.cut.later for _, snapshot in plan.snapshots)
    name = "examples" if recipe.of_commits else "holes"
    if not recipe.for_test:
        yield "No test was made. It needs rows of the completion, fim, next-edit or commit objective."
    elif holes < _USEFUL_HOLES or commits < _USEFUL_COMMITS:
        is_limited = 2 * holes > recipe.examples.test_count
        cause = "examples.test_count is too low" if is_limited else "There is too little history after the cut-off"
        yield (
            f"{cause} for a useful test: it has {holes:,} {name}, from {commits:,} of {later:,} later commits. "
            f"Aim for {_USEFUL_HOLES} {name} from {_USEFUL_COMMITS} commits at least"
        ) + ("." if is_limited else ", with an earlier --cut-off or more repositories.")


def _some(repos: Sequence[str]) -> str:
    return ", ".join(repos[:_NAMED]) + (f" and {len(repos) - _NAMED:,} more" if len(repos) > _NAMED else "")
