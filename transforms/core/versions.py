"""The versions of all that can change a byte of the output."""

import platform
import re
from functools import cache
from importlib import metadata
from pathlib import Path

import xxhash

_WITHOUT_EFFECT = ("cryptography", "huggingface-hub", "jinja2", "proclimits", "rapidfuzz", "rich", "urllib3")


def requirements() -> list[str]:
    lines = metadata.requires("fimbeam") or ()
    return [re.split(r"[^\w.-]", line)[0] for line in lines if "extra ==" not in line]


def versions() -> dict[str, str]:
    names = [name for name in ("fimbeam", *requirements()) if name not in _WITHOUT_EFFECT]
    return {"python": platform.python_version()} | {name: _version(name) for name in names}


@cache
def code_versions() -> dict[str, str]:
    """With a hash of fimbeam's stages, since a checkout changes under one number."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    source = xxhash.xxh32_hexdigest(b"".join(map(Path.read_bytes, sources)))
    return versions() | {"fimbeam": f"{_version('fimbeam')} (source {source})"}


@cache
def _version(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return "missing"
