"""The prompts, spelt out. `tests/cluster/test_llama_server.py` compares llama.cpp's with its server's."""

import pytest

from fimbeam.transforms import Document
from fimbeam.transforms.objectives.completion.editors import EDITORS
from fimbeam.transforms.objectives.completion.holes import Hole
from fimbeam.transforms.objectives.completion.source import Snippet, Source
from fimbeam.transforms.syntax.lines import Lines
from fimbeam.transforms.tokenizers.families import create_tokenizer
from fimbeam.transforms.tokenizers.presets import PRESETS
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from tests.samples import byte_tokenizer, sentencepiece_tokenizer

DOCUMENT = Document("acme/shop", "app/web/cart.py", "", "python")
ROOM = 3967


def snippet(path, text):
    return Snippet(Source(Document("acme/shop", path, text, "python"), ""), path, 0, len(text), text)


SNIPPETS = [snippet("lib/db/tax.py", "A = 1\n\nB = 2"), snippet("lib/cart.py", "C = 3")]


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    def made(name, family, layout=""):
        preset = PRESETS[family]
        write = sentencepiece_tokenizer if family in ("codestral", "codellama") else byte_tokenizer
        controls = list(dict.fromkeys([*preset.spellings.values(), *preset.optional.values(), *preset.marks]))
        path = write(tmp_path_factory.mktemp("editor") / "tokenizer.json", [it for it in controls if it != "<unk>"])
        return EDITORS[name](create_tokenizer(TokenizerSettings(name=path, layout=layout))[0])

    return made


def prompt(editor, snippets=SNIPPETS, before="x = 1\ny = f(", after=")\nz = 2\n"):
    window = editor.window(before, after, ROOM)
    sent = editor.sent(editor.chosen(snippets, DOCUMENT, window, ROOM))
    return editor.tokenizer.decode(editor.prompt(sent, DOCUMENT, window, ROOM), continuation=True)


P, S = "x = 1\ny = f(", ")\nz = 2\n"
TAX, CART = "A = 1\n\nB = 2", "C = 3"
QWEN = f"<|fim_prefix|>{P}<|fim_suffix|>{S}<|fim_middle|>"
PSM = "<fim_prefix>{}" + f"{P}<fim_suffix>{S}<fim_middle>"
CONTINUE = "# Path: db/tax.py\n# A = 1\n# \n# B = 2\n# Path: lib/cart.py\n# C = 3\n# web/cart.py\n"
TABBY = "# Path: lib/db/tax.py\n# A = 1\n#\n# B = 2\n#\n# Path: lib/cart.py\n# C = 3\n"
COMMENTED = f"# lib/cart.py\n{CART}\n# lib/db/tax.py\n{TAX}\n# app/web/cart.py\n"
CHUNKS = f"\n\n--- snippet ---\n\n{CART}\n\n\n--- snippet ---\n\n{TAX}\n"
FILES = f"{{0}}lib/cart.py\n{CART}\n{{0}}lib/db/tax.py\n{TAX}\n{{0}}"


@pytest.mark.parametrize(
    ("name", "family", "with_snippets", "without"),
    [
        ("plain", "qwen", f"<|repo_name|>acme/shop\n{FILES.format('<|file_sep|>')}app/web/cart.py\n{QWEN}", QWEN),
        (
            "plain",
            "starcoder2",
            f"<repo_name>acme/shop{FILES.format('<file_sep>')}" + PSM.format("app/web/cart.py\n"),
            PSM.format(""),
        ),
        ("plain", "starcoder", PSM.format(COMMENTED), PSM.format("")),
        (
            "plain",
            "mellum",
            f"{FILES.format('<filename>')}app/web/cart.py\n<fim_suffix>{S}<fim_prefix>{P}<fim_middle>",
            f"<fim_suffix>{S}<fim_prefix>{P}<fim_middle>",
        ),
        (
            "plain",
            "codegemma",
            f"<bos>{FILES.format('<|file_separator|>').partition('>')[2]}app/web/cart.py\n{QWEN}",
            f"<bos>{QWEN}",
        ),
        ("plain", "codellama", f"<s>▁<PRE> {COMMENTED}{P}▁<SUF>{S}▁<MID>", f"<s>▁<PRE> {P}▁<SUF>{S}▁<MID>"),
        (
            "llama.cpp",
            "qwen",
            f"<|repo_name|>myproject\n{FILES.format('<|file_sep|>')}filename\n{QWEN}",
            f"<|repo_name|>myproject\n<|file_sep|>filename\n{QWEN}",
        ),
        ("llama.cpp", "starcoder2", CHUNKS + PSM.format(""), PSM.format("")),
        (
            "llama.cpp",
            "starcoder",
            f"<reponame>myproject\n{CHUNKS}" + PSM.format(""),
            "<reponame>myproject\n" + PSM.format(""),
        ),
        (
            "continue",
            "qwen",
            f"<|repo_name|>shop\n<|file_sep|>tax.py\n{TAX}\n<|file_sep|>lib/cart.py\n{CART}\n<|file_sep|>web/cart.py\n{QWEN}",
            QWEN,
        ),
        ("continue", "mellum", PSM.format(CONTINUE), PSM.format("\n# web/cart.py\n")),
        (
            "continue",
            "codestral",
            f"<s>[SUFFIX]{S}[PREFIX] +++++ tax.py \n{TAX}\n\n+++++ lib/cart.py \n{CART}\n\n+++++ web/cart.py\n{P}",
            f"<s>[SUFFIX]{S}[PREFIX] {P}",
        ),
        ("tabby", "starcoder2", PSM.format(TABBY), PSM.format("")),
    ],
)
def test_the_prompt_is_the_editors_own(editor, name, family, with_snippets, without):
    made = editor(name, family)
    assert (prompt(made), prompt(made, [])) == (with_snippets, without)


def test_a_stated_layout_is_a_custom_template_to_continue(editor):
    expected = f"<|fim_suffix|>{S}<|fim_prefix|>{CONTINUE}{P}<|fim_middle|>"
    assert prompt(editor("continue", "qwen", layout="spm1")) == expected


def test_llama_cpp_refuses_a_layout_that_it_cannot_build(editor):
    with pytest.raises(ValueError, match=r"needs codestral\. Choose another --editor"):
        editor("llama.cpp", "codestral")


def test_the_windows_have_the_editors_limits(editor):
    before, after = "~\n" * 900 + "~", "~\n" * 900
    windows = {name: editor(name, "qwen").window(before, after, ROOM) for name in EDITORS}
    lines = {name: (prefix.count("~"), suffix.count("~")) for name, (prefix, suffix) in windows.items()}
    assert lines == {"plain": (550, 200), "llama.cpp": (257, 65), "continue": (154, 102), "tabby": (20, 20)}
    prefix, suffix = editor("llama.cpp", "qwen").window("~~~~~~~\n" * 200 + "~" * 4, "~~~~~~~\n" * 60, ROOM)
    assert (len(prefix), len(suffix)) == (768 + 4, 254 - 4)
    assert {editor(name, "qwen").window("a", "", ROOM).suffix for name in ("continue", "tabby")} == {"\n"}


@pytest.mark.parametrize(("name", "count"), [("plain", 39), ("llama.cpp", 16), ("continue", 9), ("tabby", 7)])
def test_the_snippets_have_the_editors_budgets(editor, name, count):
    made, snippets = editor(name, "qwen"), [snippet("a.py", "~" * 100)] * 50
    assert len(made.chosen(snippets, DOCUMENT, made.window("a", "b", ROOM), ROOM)) == count


def test_tabby_keeps_the_last_bytes_of_its_prompt_and_so_may_lose_a_sentinel(editor):
    tabby, before = editor("tabby", "starcoder2"), "é" * 730
    whole = PSM.format(TABBY).replace(P, before)
    assert prompt(tabby, before=before) == whole.encode()[-1536:].decode()
    window = tabby.window(before + "é" * 10, S, ROOM)
    assert tabby.chosen(SNIPPETS, DOCUMENT, window, ROOM) == SNIPPETS[1:]


@pytest.mark.parametrize(
    ("name", "marked", "asked"),
    [
        ("llama.cpp", "  [f(a)]\n", "[  f(a)]\n"),
        ("llama.cpp", "f([a]).then(b);\n", None),
        ("tabby", "g(f([a]));\n", "g(f([a));]\n"),
        ("tabby", "f([a]).b\n", "f([a]).b\n"),
        ("tabby", "f([a,\nb]).c\n", None),
        ("tabby", "f([])\n", None),
    ],
)
def test_an_editor_asks_for_a_hole_in_its_own_way(editor, name, marked, asked):
    text, start, end = marked.replace("[", "").replace("]", ""), marked.index("["), marked.index("]") - 1
    kind, cursor = "arguments" if end > start else "empty", "indent" if marked[0] == " " else "bracket"
    hole = Hole(kind, cursor, 0, start, end, (len(text) - 1,) * 2)
    hole = editor(name, "qwen").asked(hole, Lines(text.encode(), "go"))
    assert (hole and f"{text[: hole.start]}[{text[hole.start : hole.end]}]{text[hole.end :]}") == asked
