"""Which language a file is in: by its name, and by its text where the name leaves a doubt."""

import re

from fimbeam.transforms.core.normal import normal_text
from fimbeam.transforms.syntax.languages.declarations import interpreter, mode_line, opening
from fimbeam.transforms.syntax.languages.file_names import OWN_NAMES
from fimbeam.transforms.syntax.languages.libraries import LIBRARY_NAMES, NO_CODE
from fimbeam.transforms.syntax.languages.shared import SHARED, by_signs

_HEAD = 16_384
# What never is code, whatever it starts with, beside the binaries, pictures and keys that identify knows.
_NO_CODE = NO_CODE.union(
    """
    .o .a .obj .lib .dylib .class .pyc .wasm .mo .bin .db .sqlite .pkl .npy .npz .mat .h5 .pt .onnx .safetensors .mp3 .mp4
    .ogg .docx .xlsx .pptx .7z .rar .xz .zst .zstd .gzip .lz4 .tbz .tbz2 .txz .tzst .parquet .pq .arrow .feather .avro .orc
    .jsonl .ndjson .jsonlines .log .out .err .dump .dat .data .cache .snap .golden .expected .map .har .sarif .trx
    .history .rhistory .bak .backup .orig .old .guess .sub .rej .tmp .swp
    .geojson .topojson .gpx .kml .osm .gltf .dae .drawio .excalidraw .graphml .excalidrawlib .xcscheme .xcworkspacedata .piskel .mscx
    .tfstate .jwk .jwks .ejson .eyaml .publishsettings .pypirc .dockercfg .my.cnf .renviron
    """.split()
)
_BY_NAME = {name: language for name, language in LIBRARY_NAMES.items() if name not in SHARED and name not in _NO_CODE}
_BY_NAME |= OWN_NAMES
_KNOWN = frozenset((*_BY_NAME, *SHARED, *_NO_CODE))

# `config.h.in` is what `config.h` is.
_TEMPLATES = (".in", ".dist", ".example", ".sample", ".template")
# Names that hold whatever follows a dot, unless that is a known extension: `Dockerfile.dev`.
_STEMS = ("dockerfile", "containerfile", "makefile", "kconfig", "jenkinsfile", ".env")
_PROSE = re.compile(r"(licen[cs]e|copying)([-.](mit|apache|bsd|l?gpl).*)?|readme|notice|authors|change(log|s)|news")


def language_of(path: str, text: str = "") -> str:
    """The language of the file; empty if it is not known. Without the text, it is the usual one for the name."""
    name = path.rpartition("/")[2].lower()
    key = _key(name)
    language = _BY_NAME.get(key, "")
    if text and _is_open(key):
        language = _by_text(text, SHARED.get(key, []), language)
    return language or ("text" if _PROSE.fullmatch(name) else "")


def needs_text(path: str) -> bool:
    """Whether the name leaves the language open, so that the text may say what it is."""
    return _is_open(_key(path.rpartition("/")[2].lower()))


def _key(name: str) -> str:
    """The part of the name that the tables know: all of it, its last two extensions, its last, or its stem."""
    if name in _KNOWN:
        return name
    stem, dot, last = name.rpartition(".")
    extension = dot + last
    if "." in stem and (both := name[stem.rindex(".") :]) in _KNOWN:
        return both
    if stem in _STEMS and extension not in OWN_NAMES:
        return stem
    if extension in _KNOWN:
        return extension
    return _key(stem) if extension in _TEMPLATES and not stem.endswith(_TEMPLATES) else ""


def _is_open(key: str) -> bool:
    return "." not in key or key in SHARED or _BY_NAME.get(key) == "shell"


def _by_text(text: str, candidates: list[str], usual: str) -> str:
    head = normal_text(text[:_HEAD])
    run_by = interpreter(head)
    if usual and not candidates:
        return run_by or usual
    if not usual:
        return run_by or by_signs(head, candidates) or mode_line(text) or opening(head)
    if run_by in candidates:
        return run_by
    if language := by_signs(head, candidates):
        return language
    return mode if (mode := mode_line(text)) in candidates else usual
