"""How a stage declares its section of the recipe: a frozen dataclass whose fields are `setting`s."""

from dataclasses import field
from typing import Annotated, Any

from msgspec import Meta

Share = Annotated[float, Meta(ge=0, le=1)]
Weight = Annotated[float, Meta(ge=0, le=1000)]
Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]

KIB = 1 << 10
MIB = 1 << 20


def setting(default: Any, doc: str) -> Any:
    """A recipe key. Its annotation validates the value, and `doc` is its comment in `fimbeam recipe`.

    TOML has no null, so "not set" is an empty string, tuple or dict, or 0.
    """
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata={"doc": doc})
    return field(default=default, metadata={"doc": doc})
