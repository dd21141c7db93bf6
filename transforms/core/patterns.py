"""RE2 patterns over UTF-8 bytes. RE2 takes linear time on any input, and tries many patterns in one pass."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, cast

import re2  # type: ignore[import-untyped]


@cache
def linear(pattern: str) -> re.Pattern[bytes]:
    return cast(re.Pattern[bytes], re2.compile(pattern.encode(), _options()))


class PatternSet:
    """Tells which of the patterns occur in a text."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._set = re2.Set.SearchSet(_options())
        for pattern in patterns:
            self._set.Add(pattern.encode())
        self._set.Compile()

    def found(self, data: bytes) -> list[int]:
        return sorted(self._set.Match(data) or ())


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.log_errors = False
    options.max_mem = 32 << 20
    return options
