"""The recipe's select, quality and decontaminate sections."""

from dataclasses import dataclass

from fimbeam.transforms.core.settings import setting


@dataclass(frozen=True, kw_only=True)
class SelectSettings:
    """Which files are wanted."""


@dataclass(frozen=True, kw_only=True)
class QualitySettings:
    """Files that are not hand-written code are rejected."""


@dataclass(frozen=True, kw_only=True)
class DecontaminateSettings:
    """Files that hold a benchmark's task are rejected."""

    files: tuple[str, ...] = setting((), "Benchmarks in JSON Lines or Parquet.")
