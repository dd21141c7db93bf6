"""What an input stands for: a path, a glob or a repository becomes sources."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.dataset.manifest import DamagedManifest, files_in, is_data_set, read_manifest
from fimbeam.transforms.read import arrow, globs, repositories, trees
from fimbeam.transforms.read.containers import Damage, container_kind
from fimbeam.transforms.read.documents import screen
from fimbeam.transforms.read.json_files import is_json, json_shards, judge
from fimbeam.transforms.read.repository_lists import is_named
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import File, Kind, Source, batches
from fimbeam.transforms.read.sources import check_source
from fimbeam.transforms.storage.hub import is_on_hub
from fimbeam.transforms.syntax.languages import language_of

_CHECKED_FILES = 2000
_ALL = sys.maxsize
"""As the limit of a walk, it spares that the reading of what the tree declares."""
_CHECKED_CONTAINERS, _CHECKED_REMOTE_CONTAINERS = 64, 4
_UNSUPPORTED = re.compile(r"\.(7z|rar|gz|zstd?|bz2|xz|lz4|avro|orc|tfrecords?|csv|tsv|xlsx)\Z")
_MAP_CACHE = re.compile(r"(\A|/)cache-[0-9a-f]{16}\w*\.arrow\Z")
"""What `datasets` leaves beside a data set that it has mapped or filtered."""
# What lies beside a data set's shards without making the folder a source tree: its card, metadata and logs.
_COMPANIONS = ("", "csv", "ini", "json", "text", "toml", "yaml")

_Found = tuple[Kind, File]


class Glimpse(NamedTuple):
    """Of an input's first few files: the columns that they keep, and the bytes to be read."""

    columns: set[str]
    size: int


def check_input(spec: str, settings: ReadSettings) -> Glimpse:
    """Raises RequestError for faults that show in the input's first few files."""
    if address := repositories.repository_at(spec, settings):
        return Glimpse(set(), repositories.listed(spec, address, settings).size)
    found = list(islice(_find(spec, settings, "", _CHECKED_FILES), _CHECKED_FILES))
    if not found:
        raise RequestError(f"{spec} holds no files, or only ones that git ignores (see read.gitignore).")
    for kind, _ in found:
        _check_has_commits(spec, kind, settings)
    has_content = any(kind != "files" or _is_source(file.path) for kind, file in found)
    if not has_content and len(found) < _CHECKED_FILES and settings.kind != "source":
        _refuse_other_containers(file for _, file in found)
    containers = [_container(kind, file, 0) for kind, file in found if kind != "files"]
    checked = containers[: _CHECKED_REMOTE_CONTAINERS if storage.is_remote(spec) else _CHECKED_CONTAINERS]
    columns = {column for source in checked for column in check_source(source, settings)}
    return Glimpse(columns, sum(file.size for kind, file in found if kind != "files" or not screen(file, settings)))


def list_input(spec: str, number: int, settings: ReadSettings, skip: str = "") -> Iterator[Source]:
    """The sources of one path or glob, in a fixed order. Nothing in the folder `skip` is listed."""
    prose = any(is_named(spec, name) for name in settings.prose)
    return (replace(source, prose=prose) for source in _sources(spec, number, settings, skip))


def _sources(spec: str, number: int, settings: ReadSettings, skip: str) -> Iterator[Source]:
    if address := repositories.repository_at(spec, settings):
        file = repositories.listed(spec, address, settings)
        yield Source(kind="git", input=number, size=file.size, files=(file,), streamed=True)
        return
    containers: list[Source] = []

    def plain_files() -> Iterator[tuple[File, int]]:
        for kind, file in _find(spec, settings, skip, None):
            _check_has_commits(spec, kind, settings)
            if kind == "files":
                yield file, 0 if screen(file, settings) else file.size
            else:
                containers.append(_container(kind, file, number))

    for batch in batches(plain_files(), lambda pair: pair[1], settings.batch_bytes):
        files, sizes = zip(*batch, strict=True)
        yield Source(kind="files", input=number, size=sum(sizes), files=files)
    yield from containers


def list_files(spec: str, settings: ReadSettings, skip: str) -> Iterator[File]:
    """The files of `list_input`, without what their trees declare. A commit has none that could change."""
    if is_on_hub(spec) or repositories.repository_at(spec, settings):
        return iter(())
    return (file for _, file in _find(spec, settings, skip, _ALL))


def _check_has_commits(spec: str, kind: Kind, settings: ReadSettings) -> None:
    if settings.of_commits and kind not in ("jsonl", "parquet", "arrow"):
        raise RequestError(
            f"This objective learns from commits, and {spec} is not a git repository. Give a URL or the top folder "
            "of a checkout; for a folder of checkouts, give FOLDER/* without quotes."
        )


def _refuse_other_containers(files: Iterable[File]) -> None:
    for file in files:
        if match := _UNSUPPORTED.search(file.path.lower()):
            raise RequestError(
                f"{os.fsdecode(file.location)} is a {match[0]} file, which fimbeam does not open. Unpack it, or "
                'convert it to JSON Lines or Parquet. If it is no container, set read.kind = "source".'
            )


def _container(kind: Kind, file: File, number: int) -> Source:
    return Source(kind=kind, input=number, size=file.size, files=(file,))


def _find(spec: str, settings: ReadSettings, skip: str, limit: int | None) -> Iterator[_Found]:
    remote, spec = storage.is_remote(spec), storage.absolute(spec)
    if storage.is_file(spec):
        yield _single_file(spec, settings)
    elif any(islice(storage.walk(spec), 1)) if remote else os.path.isdir(spec):
        yield from _folder(spec, settings, skip, limit)
    elif not remote and os.path.exists(spec):
        raise RequestError(f"{spec} is a pipe or a device, which cannot be read twice. Save it to a file first.")
    elif globs.WILDCARD.search(spec):
        yield from _glob(spec, settings, skip, limit)
    else:
        raise RequestError(f"{spec} does not exist. An input is a folder, a file, a glob or a URL.")


def _single_file(location: str, settings: ReadSettings) -> _Found:
    entry = storage.entry(location)
    # It has no repo, since the folder that happens to hold it must not change the output.
    file = File(os.fsencode(location), "", trees.base_name(location), entry.size, entry.stamp)
    kind, doubt = _kind(file, settings)
    if doubt:
        raise RequestError(doubt)
    return kind, file


def _kind(file: File, settings: ReadSettings) -> tuple[Kind, str]:
    """Of a file that is named or matched. With it comes any doubt that a `.json` file is source code."""
    if not is_json(file.path) or settings.kind == "source":
        return container_kind(file.path) or "files", ""
    if settings.kind == "dataset":
        return "jsonl", ""
    verdict = judge(_as_shard(file), settings)
    return "jsonl" if verdict.content == "records" else "files", verdict.doubt


def _folder(folder: str, settings: ReadSettings, skip: str, limit: int | None) -> Iterator[_Found]:
    if is_data_set(folder):
        if not (shards := _curated_shards(folder, settings, limit)):
            raise RequestError(
                f"{folder} is fimbeam's output, and has no documents/ folder to read. "
                "Build it with --format documents, or give the inputs that it was built from."
            )
        yield from shards
        return
    # Git has no say in what a data set holds, since projects ignore their data.
    shards = [] if settings.kind == "source" else _shards(trees.walk(folder, skip, False, limit or _ALL), settings)
    if not shards and settings.kind == "dataset":
        raise RequestError(
            f'{folder} holds no JSON Lines, JSON, Parquet, Arrow or archives, but read.kind is "dataset".'
        )
    yield from shards or (("files", file) for file in trees.walk(folder, skip, settings.gitignore, limit))


def _curated_shards(output: str, settings: ReadSettings, limit: int | None) -> list[_Found]:
    folder = storage.join(output, "documents")
    present = {f"documents/{name}" for name in storage.children(folder)}
    with suppress(DamagedManifest):
        if missing := {file["path"] for file in files_in(read_manifest(output), "documents")} - present:
            raise RequestError(f"{output} has lost its {min(missing)}. Restore it, or name {folder} to read the rest.")
    return _shards(trees.walk(folder, "", False, limit), settings) if present else []


def _shards(files: Iterable[File], settings: ReadSettings) -> list[_Found]:
    """The containers among the files; none if they turn out to be a source tree."""
    shards: list[_Found] = []
    json_files: list[File] = []
    for file in files:
        if any(part.startswith(".") for part in file.path.split("/")):
            continue
        if _MAP_CACHE.search(file.path):
            continue
        if kind := container_kind(file.path):
            shards.append((kind, _as_shard(file)))
        elif settings.kind != "dataset" and _is_source(file.path):
            return []
        elif is_json(file.path):
            json_files.append(_as_shard(file))
    if any(kind != "arrow" for kind, _ in shards):
        shards = [(kind, file) for kind, file in shards if kind != "arrow" or _has_text(file, settings)]
    shards += [("jsonl", file) for file in json_shards(json_files, settings, beside_others=bool(shards))]
    return [(kind, file) for kind, file in shards if file.fault != "special_file"]


def _has_text(file: File, settings: ReadSettings) -> bool:
    """Beside other shards, an Arrow file may be an index or embeddings. One that is damaged must not pass for those."""
    try:
        arrow.check(_container("arrow", file, 0), settings)
    except (RequestError, Damage) as error:
        return isinstance(error, Damage)
    return True


def _as_shard(file: File) -> File:
    """A download cache, such as Hugging Face's, holds each shard as a link."""
    if file.fault != "link":
        return file
    return trees.local_file(os.fsdecode(file.location), file.repo, file.path, follow=True)


def _is_source(path: str) -> bool:
    language = language_of(path)
    is_card = language == "markdown" and ("/" not in path or path.lower().endswith("/readme.md"))
    return language not in _COMPANIONS and not is_card


def _glob(pattern: str, settings: ReadSettings, skip: str, limit: int | None) -> Iterator[_Found]:
    match, doubt, has_source = None, "", False
    for match in globs.matches(pattern, skip, settings.gitignore, limit):
        if isinstance(match, str):
            is_ours = is_data_set(match)
            found = _curated_shards(match, settings, limit) if is_ours else _folder(match, settings, skip, limit)
        else:
            kind, own_doubt = _kind(match, settings)
            doubt = doubt or own_doubt
            file = match if kind == "files" else _as_shard(match)
            found = [(kind, file)] if kind == "files" or file.fault != "special_file" else []
        for kind, file in found:
            has_source = has_source or (kind == "files" and _is_source(file.path))
            yield kind, file
    # Among source code, JSON that may be either is source code too.
    if doubt and not has_source:
        raise RequestError(doubt)
    if match is None and limit:
        yield from _glob(pattern, settings, skip, None)
    elif match is None:
        raise RequestError(f"Nothing matches {pattern}. `**` reaches into subfolders, except those that git ignores.")
