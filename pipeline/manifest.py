"""`manifest.json`: what a data set holds and how it was made. It is written last, so it marks a complete folder."""

import json
import platform
from collections import Counter
from importlib import metadata
from pathlib import PurePosixPath
from typing import Any

from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.engine.tally import Tally
from fimbeam.transforms.objectives.example import CONTEXT, LEADING
from fimbeam.transforms.read.outputs import MANIFEST

Manifest = dict[str, Any]
NAME = MANIFEST
FOLDERS = ("train", "validation", "provenance", "index", "rejected", "skipped", "documents", "tokenizer")
"""All that a data set may have."""
FORMAT_VERSION = 1
_LIBRARIES = ("fimbeam", "apache-beam", "beautifulsoup4", "chardet", "numpy", "pyarrow", "tokenizers", "tree-sitter")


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
        if version > FORMAT_VERSION:
            raise RequestError(f"{folder} has format version {version}. Upgrade fimbeam to read it.")
        paths = [PurePosixPath(file["path"]) for file in manifest["files"]]
        if any(path.is_absolute() or ".." in path.parts for path in paths) or "fimbeam" not in manifest["versions"]:
            raise ValueError("it lists a file outside its folder")
    except RequestError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise DamagedManifest(f"{path} is damaged, or is not fimbeam's ({error!r}).") from None
    return manifest


def write_manifest(folder: str, manifest: Manifest) -> None:
    storage.write(storage.join(folder, NAME), json.dumps(manifest, indent=1).encode() + b"\n")


def versions() -> dict[str, str]:
    """Of all that can change a byte of the output."""
    required = (line.split(";")[0].rstrip("0123456789.,<>=!~ ") for line in metadata.requires("fimbeam") or ())
    grammars = sorted(name for name in required if name.startswith("tree-sitter-"))
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in (*_LIBRARIES, *grammars)}


def counts_of(tally: Tally) -> dict[str, Any]:
    rejected: Counter[str] = Counter()
    languages = _grouped(tally.under("languages"))
    for name, count in tally.under("rejected").items():
        reason, _, language = name.partition("/")
        rejected[reason] += count
        languages.setdefault(language, {"bytes": 0, "files": 0, "tokens": 0}).setdefault("rejected", {})[reason] = count
    splits = _grouped(tally.under("splits"))
    return {
        "read": tally.counts.get("read", 0),
        "kept": sum(split["files"] for split in splits.values()),
        "unparsed": tally.counts.get("unparsed", 0),
        "rejected": dict(rejected.most_common()),
        "scrubbed": tally.under("scrubbed"),
        "splits": splits,
        "languages": {
            language or "unknown": {"rejected": {}} | counts for language, counts in sorted(languages.items())
        },
        "layouts": tally.under("layouts"),
        "spans": tally.under("spans"),
        "masking": _grouped(tally.under("masking")),
        "skipped": tally.under("skipped"),
        "histograms": {name: list(bins.values()) for name, bins in _grouped(tally.under("histograms")).items()},
    }


def total(manifest: Manifest, name: str) -> int:
    """`files`, `bytes`, `examples`, `rows` or `tokens`, over both splits."""
    return sum(split.get(name, 0) for split in manifest["counts"]["splits"].values())


def fim_rate(manifest: Manifest) -> float:
    """Among the pieces that could have been rearranged."""
    layouts = {name: count for name, count in manifest["counts"]["layouts"].items() if name not in (CONTEXT, LEADING)}
    return float(1 - layouts.get("plain", 0) / max(sum(layouts.values()), 1))


def fill(manifest: Manifest) -> float:
    """The share of the rows' room that holds tokens."""
    room: int = total(manifest, "rows") * manifest["recipe"]["examples"]["sequence_length"]
    return total(manifest, "tokens") / max(room, 1)


def _grouped(counts: dict[str, int]) -> dict[str, dict[str, Any]]:
    groups: dict[str, dict[str, Any]] = {}
    for name, count in counts.items():
        group, _, key = name.rpartition("/")
        groups.setdefault(group, {})[key] = count
    return groups
