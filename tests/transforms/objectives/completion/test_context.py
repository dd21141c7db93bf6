import re

import pytest

from fimbeam.transforms import Document
from fimbeam.transforms.objectives.completion import groups
from fimbeam.transforms.objectives.completion.cursors import Query
from fimbeam.transforms.objectives.completion.holes import Hole
from fimbeam.transforms.objectives.completion.library import Library
from fimbeam.transforms.objectives.completion.source import Source
from fimbeam.transforms.objectives.repos.order import Listing
from tests.built import lines
from tests.samples import python_file

# The first file uses a name that the second defines. The last defines it too, and is not the one that is meant.
REPOS = {
    "python": {
        "app/main.py": "from shop import levy\n\ndef run(cart):\n    total = levy(cart)\n    return levy(total)\n",
        "shop/taxes/vat.py": "def levy(amount):\n    return amount * 2\n",
        "shop/__init__.py": "from .taxes import levy\n",
        "shop/taxes/__init__.py": "from .vat import *\n",
        "aaa/old.py": "def levy(old):\n    pass\n",
    },
    "typescript": {
        "app/main.ts": "import { levy } from '../shop'\n\nexport function run(cart) {\n  return levy(levy(cart))\n}\n",
        "shop/vat.ts": "export function levy(amount: number) {\n  return amount * 2\n}\n",
        "shop/index.ts": "export * from './vat'\n",
        "aaa/old.ts": "export function levy(old: string) {\n  throw old\n}\n",
    },
    "rust": {
        "src/run.rs": "use crate::shop::levy;\n\nfn run(cart: u8) -> u8 {\n    levy(levy(cart))\n}\n",
        "src/shop/vat.rs": "pub fn levy(amount: u8) -> u8 {\n    amount * 2\n}\n",
        "src/shop/mod.rs": "mod vat;\npub use self::vat::levy;\n",
        "src/aaa.rs": "pub fn levy(old: bool) {\n    drop(old);\n}\n",
    },
    "go": {
        "shop/run.go": "package shop\n\nfunc Run(cart int) int {\n\tcart = levy(cart)\n\treturn levy(cart)\n}\n",
        "shop/vat.go": "package shop\n\nfunc levy(amount int) int {\n\treturn amount * 2\n}\n",
        "aaa/old.go": "package aaa\n\nfunc levy(old bool) {\n\tpanic(old)\n}\n",
    },
    "java": {
        "shop/Run.java": "package shop;\nclass Run {\n  int run(int cart) {\n    return Vat.levy(cart);\n  }\n}\n",
        "shop/Vat.java": "package shop;\nclass Vat {\n  static int levy(int amount) {\n    return 2;\n  }\n}\n",
        "aaa/Old.java": "package aaa;\n\nclass Old {\n  void levy(boolean old) {\n    assert old;\n  }\n}\n",
    },
}


def test_the_definition_is_found_through_re_exports_and_in_the_package(built):
    files = {(language, path): text for language, repo in REPOS.items() for path, text in repo.items()}
    settings = {"examples.count": 1000, "completion.context_rate": 1, "completion.cursors": "bracket"}
    found = lines(built(files, settings))
    for language, repo in REPOS.items():
        user, home, *_ = repo
        calls = [it for it in found if it["path"] == user and it["prefix"].endswith("levy(")]
        assert calls, language
        for line in calls:
            # Similar code has its bodies, and a definition has none.
            signatures = [it for it in line["context"] if re.search(r"levy\(.*[{:]\Z", it["text"])]
            assert home in [it["path"] for it in line["context"]] and {it["path"] for it in signatures} <= {home}
    assert {it["path"] for line in found for it in line["context"] if it["path"] not in REPOS[line["repo"]]} == set()


def offered(marked, others):
    """The snippets for the hole between « and », with a window of its own line."""
    text, start, end = marked.replace("«", "").replace("»", ""), marked.index("«"), marked.index("»") - 1
    sources = [Source(Document("r", f"{n}.py", it, "python"), "") for n, it in enumerate([text, *others])]
    line_end = text.index("\n", end)
    hole = Hole(
        "line",
        "name" if text[start - 1].isalpha() else "equals",
        text.count("\n", 0, start),
        start,
        end,
        (line_end,) * 2,
    )
    (offer,) = Library(sources, {0: []}).offers([Query(0, hole, (text.rfind("\n", 0, start) + 1, line_end))])
    return [(snippet.path, snippet.text) for snippet in offer.snippets], offer.needed


def filler(name, count=30):
    return "".join(f"{name}{n}.go({n})\n" for n in range(count))


def test_the_middle_has_no_say_in_the_choice():
    others = ["alpha = 1\n", "omega = 2\n", "alpine = 3\n", "kappa = 4\n"]
    one, other = (offered(f"print(kappa)\nx = al«{middle}»\n", others) for middle in ("pha + omega", "together"))
    assert one[0] == other[0] and sorted(one[0]) == [
        ("1.py", "alpha = 1"),
        ("3.py", "alpine = 3"),
        ("4.py", "kappa = 4"),
    ]
    assert (one[1], other[1]) == ({b"omega"}, set())


def test_similar_code_shows_how_another_file_goes_on():
    other = filler("a") + "conn.pool.open(retries)\nconn.pool.drain(now)\n" + filler("b")
    snippets, _ = offered(filler("c") + "conn.pool.open(retries)\n«finish()»\n", [filler("d"), other])
    assert snippets[0][0] == "2.py" and "conn.pool.drain(now)" in snippets[0][1]


@pytest.mark.parametrize("middle", ["drain(now, force=True, timeout=limit + 30)", "drain(now)"])
def test_no_snippet_holds_the_hole(middle):
    lead = "conn.pool.open(retries, backoff)\n"
    own = filler("c") + f"{lead}conn.pool.«{middle}»\n"
    others = [filler("a") + f"if ok:\n    {lead}    conn.pool.{it}\n" + filler("b") for it in (middle, "flush()")]
    others[1] = others[1].replace("a1", "e1").replace("b", "f").replace("fackoff", "backoff")
    texts = [text for _, text in offered(own, others)[0]]
    assert any("flush()" in text for text in texts) and not any(middle in text for text in texts)


def test_a_near_copy_is_no_context_even_where_deduplication_keeps_it(built):
    text = python_file(1, 12)
    edited = "".join(
        line if number % 4 else line.replace("1", "2") for number, line in enumerate(text.splitlines(True))
    )
    kin = python_file(2, 12) + "\n\n" + text.partition("\n\n\n")[0] + "\n"
    files = {("r", "a.py"): text, ("r", "same.py"): text, ("r", "edited.py"): edited, ("r", "kin.py"): kin}
    found = lines(built(files, {"run.skip": ["dedup"], "examples.count": 600}))
    assert {it["path"] for line in found if line["path"] == "a.py" for it in line["context"]} == {"kin.py"}


def test_a_monorepo_is_cut_into_bounded_groups_that_bring_their_imports():
    count, size = 20_000, 2000
    paths = [f"p{number // 100:03}/m{number:05}.py" for number in range(count)]
    imports = [paths[number * 7919 % count][:-3].replace("/", ".") for number in range(count)]
    splits = ["validation" if number % 10 == 9 else "train" for number in range(count)]
    files = Listing("mono", paths, paths, ["python"] * count, [size] * count, splits, imports)
    found = list(groups.groups_of(files, [number % 2 for number in range(count)], [False] * count))
    assert sorted(number for group in found for number in group.own) == list(range(1, count, 2))
    assert max(len(group.library) for group in found) * size < 8 << 20
    for own, library in found:
        (split,) = {splits[number] for number in own}
        assert {splits[number] for number in library} == {split, "train"}
        for number, imported in own.items():
            other = number * 7919 % count
            assert imported == [other] * (other != number and splits[other] in (split, "train"))
