"""The row formats. A module and a line here add one."""

import pkgutil
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fimbeam.transforms.dataset.shard import Shard

# Named, not imported, since the recipe needs only the names. The quickest to read comes first.
FORMATS = {
    "parquet": "parquet:ParquetShard",
    "megatron": "megatron:MegatronShard",
    "tfrecord": "tfrecord:TfRecordShard",
}
JSONL = "jsonl"
"""It holds text and no rows. Where it is the only format, the rows lie in `provenance/`."""


def format_class(name: str) -> type["Shard"]:
    found: type[Shard] = pkgutil.resolve_name(f"{__package__}.{FORMATS[name]}")
    return found


def suffixes() -> list[str]:
    return [format_class(name).suffix for name in FORMATS]


def rows_folder(manifest: Mapping[str, Any], split: str) -> str:
    return split if FORMATS.keys() & manifest["recipe"]["output"]["formats"] else f"provenance/{split}"


def open_shard(folder: str, name: str, manifest: Mapping[str, Any]) -> "Shard":
    kind = next(kind for kind in map(format_class, FORMATS) if name.endswith(kind.suffix))
    shard = kind(folder, name, manifest)
    if manifest["recipe"]["output"].get("separate_provenance"):
        shard.provenance = format_class("parquet")(folder, f"provenance/{name.rpartition('.')[0]}.parquet", manifest)
    return shard
