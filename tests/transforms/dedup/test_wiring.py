import random
from collections import Counter
from dataclasses import replace

import pytest

from benchmarks.dedup_accuracy import exact_shingles, jaccard, stage
from fimbeam.transforms.core.document import Document
from fimbeam.transforms.dataset.records import kept_file
from fimbeam.transforms.dedup import near, routes
from fimbeam.transforms.dedup.exact import SpreadTexts
from fimbeam.transforms.dedup.minhash import BANDS
from fimbeam.transforms.dedup.settings import DedupSettings
from fimbeam.transforms.engine import Route
from fimbeam.transforms.engine.files import gather
from fimbeam.transforms.engine.task import run_task


def files(texts):
    """The earlier a text, the more stars."""
    return [Document("repo", f"{index}.py", text, stars=len(texts) - index) for index, text in enumerate(texts)]


def keepers(drops):
    """The position among `files` of each drop's kept file, which must not have been dropped itself."""
    found = {index: int(kept_file(detail)[len("repo/") : -len(".py")]) for index, (_, detail) in drops.items()}
    assert not found.keys() & found.values()
    return found


@pytest.fixture
def mixed(code):
    return [
        Document("b", "best one.py", code(1).replace(" = ", "\t="), stars=9),
        Document("a", "one.py", code(1), stars=1),
        Document("a", "two.py", code(1)),
        Document("z", "other.py", code(2)),
        Document("", "other.py", code(2)),
        Document("a", "third.py", code(3)),
        Document("z", "third.py", code(3), stars=0),
    ]


def test_survivors_go_by_stars_and_then_by_name_and_every_copy_names_one(dedup, mixed):
    assert dedup(mixed) == {
        1: ("near_duplicate", "100% like b/best one.py"),
        2: ("near_duplicate", "100% like b/best one.py"),
        3: ("duplicate", "same as other.py"),
        5: ("duplicate", "same as z/third.py"),
    }
    assert kept_file("100% like b/best one.py") == "b/best one.py"


def test_near_off_leaves_exact_matching(dedup, mixed):
    drops = dedup(mixed, near=False)
    assert drops.keys() == {2, 3, 5}
    assert drops[2] == ("duplicate", "same as a/one.py")


def test_the_threshold_decides_what_is_near(dedup, code):
    documents = files([code(1), code(1, start=20), code(2), code(2, start=7)])  # Similarities of 0.67 and 0.87.
    assert [keepers(dedup(documents, threshold=value)) for value in (0.6, 0.75, 0.95)] == [{1: 0, 3: 2}, {3: 2}, {}]


def test_short_files_get_exact_matching_only(dedup, code):
    texts = ["import os\n", "DEBUG = 1\n", "import  os\n", "", *[code(1)] * 3, "import os\n"]
    assert keepers(dedup(files(texts), parts=4)) == {5: 4, 6: 4, 7: 0}


def test_no_documents_give_no_drops(dedup):
    assert dedup([]) == {}


def test_one_document_read_twice_is_kept_once(dedup):
    document = Document("repo", "a.py", "pass\n")
    assert list(dedup([document] * 5, near=False).values()) == [("duplicate", "same as repo/a.py")] * 4


def test_records_of_one_file_have_the_same_survivor_in_any_order(dedup):
    records = [
        Document("repo", "a.py", "pass\n", license=license, input=number) for license in "AB" for number in (0, 1)
    ]
    [forwards] = {0, 1, 2, 3} - dedup(records, near=False).keys()
    [backwards] = {0, 1, 2, 3} - dedup(records[::-1], near=False).keys()
    assert forwards == 3 - backwards


def test_a_shared_licence_does_not_make_files_alike(dedup, code):
    licence = "# Copyright 2020 Example. All rights reserved.\n" + code("licence", 200).replace("v", "# v")
    assert dedup(files([licence + code(seed, 1 + seed % 15) for seed in range(200)])) == {}


def test_tables_that_differ_in_numbers_or_operators_are_not_alike(dedup):
    numbers = ["".join(f"    ({row}, {row * step}),\n" for row in range(1, 200)) for step in (7, 11)]
    operators = ["".join(f"y{row} = a{row} {sign} b{row}\n" for row in range(200)) for sign in "+-"]
    assert dedup(files(numbers + operators)) == {}


@pytest.mark.parametrize("ranked", [True, False])
def test_a_chain_of_small_steps_is_not_one_cluster(dedup, code, ranked):
    documents = files([code(1, start=3 * step) for step in range(30)])
    if not ranked:
        documents = [replace(document, stars=-1) for document in documents]
    found = keepers(dedup(documents))
    assert 10 <= len(found) <= 27
    for pair in found.items():
        assert jaccard(*(exact_shingles(documents[index].text) for index in pair)) > 0.65
        assert documents[pair[1]].stars >= documents[pair[0]].stars


def test_a_file_whose_only_match_goes_is_kept(dedup, code):
    assert keepers(dedup(files([code(1, start=start) for start in (0, 10, 20, 21)]))) == {1: 0, 3: 2}


def test_many_near_copies_collapse_with_linear_work(dedup, code, monkeypatch):
    compared = []
    similarity = near.similarity
    monkeypatch.setattr(near, "similarity", lambda left, right: compared.append(len(left)) or similarity(left, right))
    text = code(1, 40)
    assert keepers(dedup(files([f"{text}version = {number}\n" for number in range(3000)]))) == dict.fromkeys(
        range(1, 3000), 0
    )
    assert sum(compared) <= 2 * BANDS * 3000


def test_a_cluster_collapses_though_its_best_files_go_to_another(dedup, code):
    closer, further = code(1, start=10), code(1, start=20)
    texts = [code(1), *(f"{text}version = {number}\n" for text in (closer, further) for number in range(200))]
    assert Counter(keepers(dedup(files(texts))).values()) == {0: 200, 201: 199}


def test_copies_are_combined_before_they_are_shuffled(tmp_path):
    staged = stage(files(["pass\n"] * 100_000), DedupSettings(), str(tmp_path), parts=2)
    spread = run_task(SpreadTexts(Route("dedup", 21)), str(tmp_path), staged)
    assert sorted(gather(list(map(routes.COPIES.value, spread.messages)))["path"].to_pylist()) == ["0.py", "1.py"]


def test_drops_do_not_depend_on_order_parts_buckets_or_fan_out(dedup, code, monkeypatch):
    draw = random.Random(0)
    documents = [
        Document("repo", f"{index}.py", code(draw.randrange(3), 40, draw.randrange(40)), stars=draw.randrange(3))
        for index in range(150)
    ]
    drops = dedup(documents, parts=1)
    assert {reason for reason, _ in drops.values()} == {"duplicate", "near_duplicate"}
    assert keepers(drops)
    monkeypatch.setattr(routes, "BUCKET_DOCUMENTS", 40)
    order = draw.sample(range(150), 150)
    shuffled = dedup([documents[index] for index in order], parts=7, fan_out=3)
    assert {order[position]: drop for position, drop in shuffled.items()} == drops
