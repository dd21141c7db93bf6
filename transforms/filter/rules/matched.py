"""Which entries of the select section matched a file. One that matched none is most likely misspelt."""

from collections.abc import Iterator
from functools import cache
from itertools import chain

from fimbeam.transforms.engine import Tally
from fimbeam.transforms.filter.rules import globs, licenses, repos
from fimbeam.transforms.filter.rules.select import Selection, license_of
from fimbeam.transforms.filter.rules.settings import SelectSettings
from fimbeam.transforms.staging.batch import Batch
from fimbeam.transforms.syntax.languages import normal_language

_LANGUAGES = ("languages", "exclude_languages")
_PATHS = ("paths", "exclude_paths")
_LICENSES = ("licenses", "exclude_licenses")
_REPO_NAMES = "repo names"


def note_matches(batch: Batch, selection: Selection) -> Batch:
    """Files that are rejected already count too, or an exclusion of `*.png` would seem to match nothing."""
    for key, place in chain(_repos(batch, selection), _others(batch, selection.settings)):
        batch.tally.count("matched", key, str(place), amount=0)
    return batch


def unmatched(settings: SelectSettings, tally: Tally) -> dict[str, list[int]]:
    """The entries' places, by their keys."""
    matched = tally.under("matched")
    left = {
        key: [place for place in range(len(getattr(settings, key))) if str(place) not in matched.get(key, ())]
        for key in (*repos.KEYS, *_LANGUAGES, *_PATHS, *_LICENSES)
    }
    return {key: places for key, places in left.items() if places}


def exclusions_naming_repos(tally: Tally) -> list[int]:
    """Their places in `exclude_paths`."""
    return list(map(int, tally.under("matched").get(_REPO_NAMES, ())))


def _repos(batch: Batch, selection: Selection) -> Iterator[tuple[str, int]]:
    for name in {file.repo for file in batch.records}:
        if compiled := selection.repos:
            yield from ((key, place) for key in repos.KEYS for place in repos.entries_naming(name, key, compiled))
        for place, glob in enumerate(selection.settings.exclude_paths):
            if globs.names_repo(glob, name):
                yield _REPO_NAMES, place


def _others(batch: Batch, settings: SelectSettings) -> Iterator[tuple[str, int]]:
    def has_language(name: str) -> bool:
        return normal_language(name) in {file.language for file in batch.records}

    def has_path(glob: str) -> bool:
        return any(globs.matches(file.path, (glob.removeprefix("!"),), file.repo) for file in batch.records)

    @cache
    def expressions() -> set[str]:
        return {license_of(document)[0] for document in batch.documents}

    def has_license(name: str) -> bool:
        return any(licenses.mentions(expression, name) for expression in expressions())

    for keys, has in ((_LANGUAGES, has_language), (_PATHS, has_path), (_LICENSES, has_license)):
        for key in keys:
            yield from ((key, place) for place, entry in enumerate(getattr(settings, key)) if has(entry))
