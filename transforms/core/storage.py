"""Files on a local disk or in any of Beam's file systems. Local paths never import Beam, which takes seconds."""

import glob
import os
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast


class Entry(NamedTuple):
    path: str
    size: int
    stamp: str
    """Changes when the content does."""


_options: dict[str, Any] = {}


def configure(options: Mapping[str, Any]) -> None:
    """Gives this process the Beam options that file systems read, such as `s3_endpoint_url`."""
    _options.update(options)


def is_remote(path: str) -> bool:
    return re.match(r"[a-z][a-z0-9+.-]+://", path) is not None


def join(folder: str, *names: str) -> str:
    return "/".join([folder.rstrip("/"), *names])


def open_file(path: str) -> BinaryIO:
    """The file's bytes as stored, seekable. Beam's own decompression takes a cut-off stream for a whole one."""
    if not is_remote(path):
        return open(path, "rb")
    return cast(BinaryIO, _beam().open(path, compression_type="uncompressed"))


def read(path: str, offset: int = 0, length: int = -1) -> bytes:
    with open_file(path) as file:
        file.seek(offset)
        return file.read(length)


def write(path: str, *chunks: Any) -> None:
    """Writes the buffers as one file, which appears whole or not at all."""
    if is_remote(path):
        with _beam().create(path, compression_type="uncompressed") as upload:
            for chunk in chunks:
                upload.write(chunk)
        return
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(chunks)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def is_file(path: str) -> bool:
    return bool(_beam().exists(path)) if is_remote(path) else os.path.isfile(path)


def move(source: str, target: str) -> None:
    """Not atomic on an object store, where it is a copy and then a deletion."""
    if is_remote(source):
        _beam().rename([source], [target])
    else:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        os.replace(source, target)


def delete(paths: Iterable[str]) -> None:
    """Deletes those of the files that exist."""
    remote = []
    for path in paths:
        if is_remote(path):
            remote.append(path)
        else:
            with suppress(FileNotFoundError):
                os.remove(path)
    if remote:
        _beam().delete(remote)


def walk(folder: str) -> Iterator[Entry]:
    """Every file below the folder, in no set order. Links to folders are not followed."""
    if is_remote(folder):
        yield from map(_remote_entry, _beam().get_filesystem(folder)._list(join(folder, "")))
    else:
        for parent, _, names in os.walk(folder):
            yield from (_local_entry(os.path.join(parent, name), follow=False) for name in names)


def entry(path: str) -> Entry:
    if is_remote(path):
        return _remote_entry(_beam().get_filesystem(path).metadata(path))
    return _local_entry(path, follow=True)


def match(pattern: str) -> list[str]:
    """The paths that a glob matches, sorted. Local ones include folders."""
    if is_remote(pattern):
        return sorted(found.path for found in _beam().match([pattern])[0].metadata_list)
    return sorted(glob.glob(pattern, recursive=True))


def _local_entry(path: str, follow: bool) -> Entry:
    status = os.stat(path, follow_symlinks=follow)
    return Entry(path, status.st_size, f"{status.st_mtime_ns}:{status.st_ctime_ns}")


def _remote_entry(metadata: Any) -> Entry:
    return Entry(metadata.path, metadata.size_in_bytes, str(metadata.last_updated_in_seconds))


def _beam() -> Any:
    from apache_beam.io.filesystems import FileSystems
    from apache_beam.options.pipeline_options import PipelineOptions

    if _options:
        FileSystems.set_options(PipelineOptions([], **_options))
    return FileSystems
