import json

import pytest

from fimbeam.transforms.tokenizers.bpe.train import train
from fimbeam.transforms.tokenizers.families import create_tokenizer, save_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from fimbeam.transforms.tokenizers.tree.source import find_source

PYTHON = '''\
"""Größe: 尺寸."""
from ..base import (Shape, area as a)  # noqa
import os.path

@cache
class Box(Shape, metaclass=Meta):
    # A comment of its own.
    def size(self, /, scale: float = 1.5e3, *rest, **options) -> int:
        if self.w and not self.h is None: return -self.w ** 2; pass
        elif 0 < scale <= 0x1F not in rest:
            del options["a:b"], rest[1:, ::2]
        else:
            yield from (x for x in rest if x)
        try:
            with open(f"{self.name = !r:>{scale}} {{}}", r'\\d\\'') as file: file.write(b"\\x00", """a "b"
  c""")
        except (OSError, ValueError) as error:
            raise Stop from error
        total = 1 + \\
            2
        match rest:
            case [1, *more] | {"k": None}: print(lambda y=1: y, end="")
'''
JAVA = '''\
package shapes;
import java.util.*;

/** Größe: 尺寸. */
@Deprecated(since = "17")
public sealed class Box<T extends List<List<T>>> implements Shape permits Cube {
    enum Side { LEFT, RIGHT; int flip() { return -(-ordinal()); } }
    private static final char[] MARKS = {'\\'', ' ', 'ü'}; // trailing
    String text = """
        a "b" \\t
          c""" + " // not a comment " + "";
    int size(int... all) throws Exception {
        for (int i = 0; i < all.length; i++) { if (i >> 1 > 0x1FL) continue; else total += - -i + +1.5e3f; }
        Runnable run = () -> { /* nothing */ };
        return switch (side) { case LEFT -> 1; default -> { yield this.<T>pick(Box::new) ? 2 : 3; } };
    }
}
'''


@pytest.fixture(scope="session")
def samples():
    return {"python": PYTHON, "java": JAVA}


@pytest.fixture(scope="session")
def bpe_folder(tmp_path_factory):
    settings = TokenizerSettings(vocab_size=500, min_frequency=1)
    folder = tmp_path_factory.mktemp("bpe")
    save_tokenizer(train([PYTHON, JAVA], settings), settings, folder)
    return folder


@pytest.fixture(scope="session")
def make(bpe_folder):
    return lambda **keys: create_tokenizer(TokenizerSettings(**{"name": str(bpe_folder), "family": "tree", **keys}))[0]


@pytest.fixture(scope="session")
def python(make):
    return make()


@pytest.fixture(scope="session")
def java(make):
    return make(grammar="java")


@pytest.fixture
def grammar_of():
    return lambda language: json.loads(bytes(find_source(language).grammar))


@pytest.fixture
def grammar_file(tmp_path):
    def write(grammar):
        path = tmp_path / "grammar.json"
        path.write_text(json.dumps(grammar))
        return str(path)

    return write
