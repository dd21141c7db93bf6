import functools

import pytest

from fimbeam.transforms.tokenizers.families import create_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from tests import needs

LETTERS = [*map(chr, range(33, 127)), "é"]
WORDS = ["NEW_LINE", "INDENT", "DEDENT", "ENDCOM", "STRNEWLINE", "TABSYMBOL", "return", "x@@"]
RESERVED = ["</s>", "<special0>", "VAR_0"]


@functools.cache
def _create(name, **settings):
    return create_tokenizer(TokenizerSettings(name=str(name), family="lexical", **settings))[0]


@pytest.fixture(scope="session")
def toy_folder(tmp_path_factory):
    """Codes that make each of a few words one piece, and a vocabulary that has those and every letter."""
    folder = tmp_path_factory.mktemp("toy")
    codes, pieces = [], ["▁", *LETTERS]
    for word in WORDS + RESERVED:
        codes += [f"{word[:cut]} {word[cut]}{end} 1" for cut in range(1, len(word)) for end in ("", "</w>")]
        pieces += [word[:cut] for cut in range(2, len(word) + 1)]
    (folder / "codes").write_text("\n".join([*codes, "q z</w> 1", ""]))
    (folder / "vocab").write_text("".join(f"{piece} 1\n{piece}@@ 1\n" for piece in pieces), encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def toy(toy_folder):
    return functools.partial(_create, toy_folder)


@pytest.fixture(scope="session")
def codegen():
    return functools.partial(_create, needs.shared_data("codegen"))
