"""Writing files in each input format, and reading an input as a job does."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.read.inputs import check_input, list_input
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import Source
from fimbeam.transforms.read.sources import read_source, split_source

PACKERS = {
    "gz": gzip.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    "xz": lambda data: lzma.compress(data, preset=0),
    "bz2": bz2.compress,
}


def pieces(spec, skip="", number=0, **keys):
    settings = ReadSettings(**keys)
    sources = list_input(str(spec), number, settings, str(skip))
    return [_stored(piece) for source in sources for piece in split_source(_stored(source), settings)]


def read(spec, skip="", number=0, **keys):
    settings = ReadSettings(**keys)
    check_input(str(spec), settings)
    return [item for piece in pieces(spec, skip, number, **keys) for item in read_source(piece, settings)]


def documents(items):
    return sorted((item for item in items if isinstance(item, Document)), key=lambda d: (d.repo, d.path, d.text))


def names(items):
    return [(document.repo, document.path) for document in documents(items)]


def reasons(items):
    return {item.path: item.reason for item in items if isinstance(item, Reject)}


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def parquet(rows, **options):
    buffer = io.BytesIO()
    pq.write_table(rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows), buffer, **options)
    return buffer.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(files):
    """A name may be a ready header."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name) if isinstance(name, str) else name
            member.size = len(_bytes(data))
            archive.addfile(member, io.BytesIO(_bytes(data)))
    return buffer.getvalue()


def _bytes(data):
    return data.encode() if isinstance(data, str) else data


def _stored(source):
    return msgspec.json.decode(msgspec.json.encode(source), type=Source)
