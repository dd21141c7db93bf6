"""Knowing an earlier run's output folder when it is met as input."""

import os

import msgspec

from fimbeam.transforms import storage
from fimbeam.transforms.core.settings import MIB

MANIFEST = "manifest.json"
DOCUMENTS = "documents"
_LARGEST_MANIFEST = 256 * MIB


class _Manifest(msgspec.Struct):
    """What tells ours from the manifest of a web app or a browser extension."""

    recipe: dict[str, msgspec.Raw]
    versions: dict[str, msgspec.Raw]


def is_output(folder: str) -> bool:
    manifest = storage.join(folder, MANIFEST)
    if not storage.is_file(manifest) or os.path.islink(manifest):
        return False
    try:
        data = storage.read(manifest, 0, min(storage.entry(manifest).size, _LARGEST_MANIFEST))
        return "fimbeam" in msgspec.json.decode(data, type=_Manifest).versions
    except (ValueError, msgspec.DecodeError, RecursionError, PermissionError):
        return False
