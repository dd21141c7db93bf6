"""In what order a commit is replayed, and where it is stopped."""

import json

import pytest

from fimbeam.pipeline import Recipe
from fimbeam.transforms.core.change import Change
from fimbeam.transforms.objectives.next_edit.objective import NextEdit
from fimbeam.transforms.objectives.next_edit.order import ordered
from fimbeam.transforms.objectives.next_edit.quotas import quotas
from fimbeam.transforms.syntax.diffs import hunks_between, lines_of

GAP = "".join(f"filler_{number} = {number}\n" for number in range(4))


def change(path, old, new):
    language, hunks = "markdown" if path.endswith(".md") else "python", hunks_between(lines_of(old), lines_of(new))
    return Change("shop", path, new, language, commit="1f", old=Change("shop", path, old), hunks=hunks)


def foreseen(*commit):
    """The kind of each such edit, and the lines that it removes and adds."""
    drafts = [
        it for own in NextEdit.drafts(list(commit), Recipe().example_spec) for it in own if it.group == "foreseen"
    ]
    moments = [json.loads(draft.record) for draft in drafts]
    hunks = [hunks_between(lines_of(it["before"]), lines_of(it["after"])) for it in moments]
    return [(moment["kind"], hunk.removed, hunk.added) for moment, [hunk] in zip(moments, hunks, strict=True)]


def test_a_definition_comes_before_its_callers_and_tests_and_prose_come_last():
    commit = [
        change("README.md", "Call total.\n", "Call amount.\n"),
        change("a_test.py", "total()\n", "amount()\n"),
        change("app.py", "print(total())\n", "print(amount())\n"),
        change("shop.py", f"x = total()\n{GAP}def total():\n", f"x = amount()\n{GAP}def amount():\n"),
    ]
    added = [step.hunk.added[0] for step in ordered(commit)]
    assert added == ["def amount():", "x = amount()", "print(amount())", "amount()", "Call amount."]


def test_a_rename_is_carried_on_in_another_file():
    commit = (
        change("app.py", "x = total(1)\n", "x = amount(1)\n"),
        change("b.py", "def total(n):\n", "def amount(n):\n"),
    )
    assert foreseen(*commit) == [("repeat", ["x = total(1)"], ["x = amount(1)"])]


def test_a_new_parameter_is_passed_at_a_caller():
    old, new = f"def total(cart):\n{GAP}total(own)\n", f"def total(cart, tax=0):\n{GAP}total(own, tax)\n"
    assert foreseen(change("a.py", old, new)) == [("name", ["total(own)"], ["total(own, tax)"])]


def test_a_name_just_used_is_imported_and_what_cannot_be_known_is_typed():
    old, new = f"import os\n{GAP}x = 1\n", f"import os\nfrom shop.money import Price\n{GAP}x = Price(1)\n"
    [(kind, [typed], added)] = foreseen(change("a.py", old, new))
    assert (kind, added) == ("import", ["from shop.money import Price"])
    assert typed.startswith("from shop.money") and "Price" not in typed


def test_an_import_goes_after_its_last_use():
    old, new = f"import os\nimport shutil\n{GAP}x = shutil.copy\n", f"import os\n{GAP}x = None\n"
    assert foreseen(change("a.py", old, new)) == [("import", ["import shutil"], [])]


def test_unrelated_changes_are_not_foreseen():
    old, new = f"limit = 10\n{GAP}title = 'Shop'\n", f"limit = 25\n{GAP}title = 'Bazaar'\n"
    assert foreseen(change("a.py", old, new)) == []


def test_no_edit_is_needed_only_where_the_region_has_none_waiting():
    old = f"a = 1\n{GAP}b = 1\n"
    [drafts] = NextEdit.drafts(
        [change("a.py", old, old.replace("a = 1", "a = x").replace("b = 1", "b = y"))], Recipe().example_spec
    )
    [pause] = [json.loads(it.record) for it in drafts if it.group == "none"]
    assert pause["before"] == pause["after"] == f"a = x\n{GAP}b = y\n"


@pytest.mark.parametrize(
    ("offered", "asked", "fills_up", "taken"),
    [
        ((9000, 9000, 9000), 1000, True, (720, 80, 200)),
        ((900, 9000, 9000), 10**6, False, (900, 100, 250)),
        ((900, 9000, 9000), 10**6, True, (900, 900, 450)),
        ((100, 9000, 9000), 10**6, True, (100, 300, 100)),
        ((10, 9000, 9000), 10**6, False, (10, 30, 10)),
        ((900, 0, 10), 1000, True, (90, 0, 10)),
        ((0, 0, 50), 1000, True, (0, 0, 0)),
    ],
)
def test_guesses_are_few_unless_the_history_has_too_little_else(offered, asked, fills_up, taken):
    groups = ("foreseen", "guess", "none")
    assert quotas(dict(zip(groups, offered, strict=True)), asked, fills_up) == dict(zip(groups, taken, strict=True))
