"""A group is repeated as `(?>ab)*+`.

`(?:ab)*` takes over 100 bytes for every repeat. Before 3.11.5, as on Debian 12, `(?:ab)*+` may end inside a repeat that
failed.
"""

import gc
import importlib
import pkgutil
import re
from re import _parser as parser

import fimbeam.pipeline
import fimbeam.transforms
from fimbeam.transforms.tokenizers.tree.patterns import _PIECE

ONE_CHARACTER = (parser.LITERAL, parser.NOT_LITERAL, parser.ANY, parser.IN)


def is_unsafe(item):
    if isinstance(item, tuple) and item[0] in (parser.POSSESSIVE_REPEAT, parser.MAX_REPEAT, parser.MIN_REPEAT):
        _, most, body = item[1]
        kind = body[0][0] if len(body) == 1 else None
        wrong = kind is not parser.ATOMIC_GROUP if item[0] is parser.POSSESSIVE_REPEAT else most == parser.MAXREPEAT
        if wrong and kind not in ONE_CHARACTER:
            return True
    return isinstance(item, tuple | list | parser.SubPattern) and any(map(is_unsafe, item))


def patterns_in(value):
    if isinstance(value, re.Pattern):
        return [value]
    inner = gc.get_referents(value) if isinstance(value, dict | list | tuple) else []
    return [pattern for part in inner for pattern in patterns_in(part)]


def test_every_group_is_repeated_safely():
    assert all(is_unsafe(parser.parse(it)) for it in ("(x|(?:ab)*+)", "(?>(?:ab)*)", "(?:ab)+?"))
    assert not any(is_unsafe(parser.parse(it)) for it in ("[ab]*+", "(?>ab)*+", "(?:ab){1,3}"))
    patterns = [
        pattern
        for package in (fimbeam.pipeline, fimbeam.transforms)
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        if not module.name.endswith(("__main__", "evaluation.decoding"))  # The latter needs PyTorch.
        for name, value in vars(importlib.import_module(module.name)).items()
        if not name.startswith("__")
        for pattern in patterns_in(value)
    ]
    assert len(patterns) > 100
    # That one reads a grammar's own short patterns, and no source code.
    assert {it for it in patterns if is_unsafe(parser.parse(it.pattern, it.flags))} == {_PIECE}
