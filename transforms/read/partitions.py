"""Hive partitions: a folder such as `lang=c%23` holds a column's value for all the rows below it."""

import os
from itertools import takewhile
from urllib.parse import unquote

from fimbeam.transforms.core.normal import normal_name
from fimbeam.transforms.read.source import File

_NULL = "__HIVE_DEFAULT_PARTITION__"


def partition_of(shard: File) -> dict[str, str | None]:
    """From the folders inside the input, and from those just above, since the input may itself be a partition."""
    folders = normal_name(os.fsdecode(shard.location)).split("/")[:-1]
    top = len(folders) - shard.path.count("/")
    top -= len(list(takewhile(_is_partition, reversed(folders[:top]))))
    pairs = (folder.split("=", 1) for folder in folders[top:] if _is_partition(folder))
    return {unquote(name): None if value == _NULL else unquote(value) for name, value in pairs}


def _is_partition(folder: str) -> bool:
    return folder.find("=") > 0
