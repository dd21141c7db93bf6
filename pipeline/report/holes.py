"""What the holes of a completion data set are like, for the summary and the report."""

from collections.abc import Iterator
from typing import NamedTuple

from fimbeam.transforms.dataset.manifest import Manifest


class Figure(NamedTuple):
    label: str
    """For the summary, which has little room."""
    title: str
    value: str


def hole_figures(manifest: Manifest) -> Iterator[Figure]:
    if not (holes := manifest["counts"].get("holes")):
        return
    share = {name: f"{count / holes['examples']:.1%}" for name, count in holes.items()}
    files = f"{holes['files']:,} of {manifest['counts']['splits']['train']['files']:,} files"
    yield Figure("holes", "Training examples", f"{holes['examples']:,}, drawn from {files}")
    yield Figure("  partly typed lines", "Finish a partly typed line", share["partly_typed"])
    yield Figure("  after a dot", "Cursor at foo.▮", share["after_dot"])
    yield Figure("  after a bracket", "Cursor at foo(▮)", share["after_bracket"])
    yield Figure("  empty", "Nothing to add", share["empty"])
    yield Figure("  not code", "Middles in comments, imports, licences or strings", share["not_code"])
    yield Figure("  99% are at most", "The 99th percentile of a middle", f"{holes['middle_tokens_p99']:,} tokens")
    yield Figure("  with context", "Examples with snippets from other files", share["with_context"])
    if needed := holes["names_needed"]:
        shown = f"{holes['names_shown'] / needed:.1%} of the {needed:,} that middles need from other files"
        yield Figure("  names in context", "Names that the context shows", shown)
