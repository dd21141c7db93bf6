"""Before 3.11.5, as on Debian 12, `(?:ab)*+` may end inside a repeat that failed. `(?>(?:ab)*)` never does."""

import gc
import importlib
import pkgutil
import re
from re import _parser as parser

import fimbeam.pipeline
import fimbeam.transforms


def repeats_a_group_possessively(item):
    if isinstance(item, tuple) and item[0] is parser.POSSESSIVE_REPEAT:
        body = item[1][2]
        if len(body) > 1 or body[0][0] not in (parser.LITERAL, parser.NOT_LITERAL, parser.ANY, parser.IN):
            return True
    return isinstance(item, tuple | list | parser.SubPattern) and any(map(repeats_a_group_possessively, item))


def patterns_in(value):
    if isinstance(value, re.Pattern):
        return [value]
    inner = gc.get_referents(value) if isinstance(value, dict | list | tuple) else []
    return [pattern for part in inner for pattern in patterns_in(part)]


def test_no_pattern_repeats_a_group_possessively():
    assert [repeats_a_group_possessively(parser.parse(it)) for it in ("(x|(?:ab)*+)", "[ab]*+")] == [True, False]
    patterns = [
        pattern
        for package in (fimbeam.pipeline, fimbeam.transforms)
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        if not module.name.endswith("__main__")
        for name, value in vars(importlib.import_module(module.name)).items()
        if not name.startswith("__")
        for pattern in patterns_in(value)
    ]
    assert len(patterns) > 100
    assert {it.pattern for it in patterns if repeats_a_group_possessively(parser.parse(it.pattern, it.flags))} == set()
