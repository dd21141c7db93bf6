"""`manifest.json`: what a data set holds and how it was made. It is written last, so it marks a complete folder."""

import json
import os
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any, NotRequired, TypedDict

import msgspec

from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.example import CONTEXT, LEADING
from fimbeam.transforms.core.settings import MIB

NAME = "manifest.json"
CARD, REPORT = "README.md", "report.html"
SPLITS = ("train", "validation")
TEST = "test"
"""With a cut-off, the split of holes or changes in later commits. Its files are not in the index or its counts."""
FOLDERS = (*SPLITS, "provenance", "index", "rejected", "skipped", "scrubbed", "documents", "tokenizer")
CONTENTS = (NAME, CARD, REPORT, *FOLDERS)
"""All that a data set may have, but for a test."""
QUARANTINED = ("damaged_container", "unreachable_repository")
"""The reasons for which a whole input, or a whole file of one, is left out."""
FROM_COMMITS = ("next-edit", "commit")
"""The objectives whose files are changes: what one commit did to one file."""
AFTER_CUT_OFF = "after_cut_off"
"""The reason of a change that is too late for training. It may be in the test."""
FORMAT_VERSION = 1
_LARGEST = 256 * MIB

Manifest = dict[str, Any]
"""It has the `Fields`."""


class File(TypedDict):
    path: str
    size: int
    sha256: str
    rows: NotRequired[int]
    tokens: NotRequired[int]


class Counts(TypedDict):
    read: int
    kept: int
    unparsed: int
    rejected: dict[str, int]
    scrubbed: dict[str, int]
    splits: dict[str, dict[str, int]]
    languages: dict[str, dict[str, int | dict[str, int]]]
    layouts: dict[str, int]
    spans: dict[str, int]
    masking: dict[str, dict[str, int]]
    skipped: dict[str, int]
    histograms: dict[str, list[int]]
    prose_pieces: NotRequired[int]
    """They are among the plain ones in `layouts`."""
    holes: NotRequired[dict[str, int]]
    """What the training examples of the completion objective are like."""
    commits: NotRequired[dict[str, int]]
    """For an objective that learns from them: `all` that the repositories have, and how many were `read`."""


class TokenizerFacts(TypedDict):
    """What is known of a tokenizer without loading it."""

    family: str
    preset: str
    engine: str
    size: int
    padded_size: int
    roles: dict[str, int]
    pad_id: int
    loses: str
    commit: NotRequired[str]
    """Where it came from a hub."""


class RowFacts(TypedDict):
    packing: str
    loses: str
    columns: dict[str, dict[str, str]]
    tfrecord_features: dict[str, str] | None
    megatron_type: str | None


class Repository(TypedDict):
    repo: str
    commit: str
    """The one that was read. Empty where the repository began after the cut-off."""
    date: NotRequired[str]
    tip: NotRequired[str]
    """With a cut-off, the one that was asked for."""
    later_commits: NotRequired[int]
    working_tree: NotRequired[bool]
    """The files on the disk were read, which may differ from the commit's."""


class Share(TypedDict):
    by: str
    """`language` or `input`."""
    name: str
    """Empty for all that the recipe does not name."""
    asked: float
    supply: int
    tokens: int


class MixFacts(TypedDict):
    """In training tokens: those that the files could give, with every repeat allowed, and those that were taken."""

    supply: int
    tokens: int
    shares: list[Share]


class TestFacts(TypedDict):
    counts: dict[str, int]
    rows: RowFacts


class Fields(TypedDict):
    """A field that an earlier release did not write is `NotRequired`."""

    format_version: int
    versions: dict[str, str]
    request: str
    inputs: list[str]
    input_count: int
    repositories: NotRequired[list[Repository]]
    recipe: dict[str, Any]
    steps: NotRequired[list[dict[str, str]]]
    tokenizer: TokenizerFacts | None
    rows: RowFacts | None
    counts: Counts
    mix: NotRequired[MixFacts]
    test: NotRequired[TestFacts]
    funnel: NotRequired[dict[str, int]]
    held_out: str | None
    timed_out: list[str]
    quarantined: list[str]
    notes: list[str]
    warnings: NotRequired[list[str]]
    files: list[File]


class DamagedManifest(RequestError):
    """To `verify`, this is a fault of the data set and not of the request."""


def read_manifest(folder: str) -> Manifest:
    path = storage.join(folder, NAME)
    if not storage.is_file(path):
        raise RequestError(
            f"{folder} has no {NAME}, so it is not a finished data set. Name what -o named in the build."
        )
    try:
        manifest: Manifest = json.loads(storage.read(path))
        version = manifest["format_version"]
        if version <= FORMAT_VERSION:
            msgspec.convert(manifest, Fields)
            paths = [PurePosixPath(file["path"]) for file in manifest["files"]]
            if any(path.is_absolute() or ".." in path.parts for path in paths):
                raise ValueError("it lists a file outside its folder")
            return manifest
    except msgspec.ValidationError as error:
        raise DamagedManifest(f"{path} is damaged: {error}") from None
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise DamagedManifest(f"{path} is damaged, or is not fimbeam's ({error!r}).") from None
    raise RequestError(f"{folder} has format version {version}. Upgrade fimbeam to read it.")


def write_manifest(folder: str, manifest: Manifest) -> None:
    storage.write(storage.join(folder, NAME), json.dumps(manifest, indent=1).encode() + b"\n")


def is_data_set(folder: str) -> bool:
    """Whether its manifest is ours, of whatever version, and not that of a web app or a browser extension."""
    path = storage.join(folder, NAME)
    if not storage.is_file(path) or os.path.islink(path):
        return False
    try:
        data = storage.read(path, 0, min(storage.entry(path).size, _LARGEST))
        fields = msgspec.json.decode(data, type=dict[str, msgspec.Raw])
        return "recipe" in fields and "fimbeam" in msgspec.json.decode(fields["versions"], type=dict)
    except (ValueError, KeyError, msgspec.DecodeError, RecursionError, PermissionError):
        return False


def files_in(manifest: Manifest, folder: str) -> list[File]:
    return [file for file in manifest["files"] if file["path"].startswith(f"{folder}/")]


def splits_of(manifest: Manifest) -> dict[str, dict[str, int]]:
    """The counts of each, and of any test."""
    return {**manifest["counts"]["splits"], **({TEST: manifest[TEST]["counts"]} if TEST in manifest else {})}


def for_split(manifest: Manifest, split: str) -> Manifest:
    """The manifest as it describes that split's rows. A test's have a recipe of their own."""
    if split != TEST or TEST not in manifest:
        return manifest
    test, recipe = manifest[TEST], manifest["recipe"]
    own = settings_of_test(recipe["examples"]["objective"], recipe["output"]["formats"])
    changed = {name: recipe[name] | keys for name, keys in own.items()}
    counts = manifest["counts"] | {"splits": {TEST: test["counts"]}}
    return manifest | {"recipe": recipe | changed, "rows": test["rows"], "counts": counts}


def settings_of_test(objective: str, formats: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Whatever the training rows are like, a test has one hole or one change in each whole row of Parquet."""
    own_formats = {name if name == "jsonl" else "parquet" for name in formats if name != "documents"}
    return {
        "examples": {"objective": objective if objective in FROM_COMMITS else "completion"},
        "repo": {"mode": "file"},
        "pack": {"mode": "single", "pad": False},
        "output": {"formats": sorted(own_formats), "separate_provenance": False},
    }


def total(manifest: Manifest, name: str) -> int:
    """`files`, `bytes`, `examples`, `rows` or `tokens`, over both splits."""
    return sum(split.get(name, 0) for split in manifest["counts"]["splits"].values())


def fim_rate(manifest: Manifest) -> float:
    """Among the pieces that could have been rearranged."""
    layouts = {name: count for name, count in manifest["counts"]["layouts"].items() if name not in (CONTEXT, LEADING)}
    pieces = sum(layouts.values())
    return float((pieces - layouts.get("plain", 0)) / max(pieces - manifest["counts"].get("prose_pieces", 0), 1))


def fill(manifest: Manifest) -> float:
    """The share of the rows' room that holds tokens."""
    room: int = total(manifest, "rows") * manifest["recipe"]["examples"]["sequence_length"]
    return total(manifest, "tokens") / max(room, 1)


def examples_name(manifest: Manifest) -> str:
    """What those of a test are called."""
    return "examples" if manifest["recipe"]["examples"]["objective"] in FROM_COMMITS else "holes"
