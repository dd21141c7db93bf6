from hypothesis import given
from hypothesis import strategies as st

from fimbeam.pipeline import Recipe
from fimbeam.transforms.objectives.repos.order import RECORD_BYTES, Listing, groups_of


def listing(imports, language="python", splits=None, sizes=None):
    """From each path's scanned imports."""
    paths, count = list(imports), len(imports)
    lines = ["\n".join(names) for names in imports.values()]
    return Listing("repo", paths, paths, [language] * count, sizes or [10] * count, splits or ["train"] * count, lines)


def groups(files, most_bytes=1 << 30, **settings):
    return list(
        groups_of(files, Recipe().updated({"repo": {"mode": "repository"} | settings}).example_spec, most_bytes)
    )


def order(files, **settings):
    return [files.path[number] for group in groups(files, **settings) for number in group.own]


def test_the_three_orders():
    files = listing({"a.py": ["c", "b"], "b.py": ["d"], "c.py": [], "d.py": [], "e.py": ["a"], "f.py": []})
    assert order(files) == ["c.py", "d.py", "b.py", "a.py", "e.py", "f.py"]
    assert order(files, order="path") == files.path
    assert sorted(order(files, order="random")) == files.path != order(files, order="random")


@given(st.lists(st.lists(st.tuples(st.integers(0, 3), st.sampled_from("012*")), max_size=2), min_size=12, max_size=12))
def test_outside_cycles_a_file_follows_what_it_imports(imports):
    paths = [f"a/p{number // 3}/C{number % 3}.java" for number in range(12)]
    lines = [[f"a.p{package}.{'C' * (name != '*')}{name}" for package, name in names] for names in imports]
    edges = {
        (number, 3 * package + member)
        for number, names in enumerate(imports)
        for package, name in names
        for member in (range(3) if name == "*" else [int(name)])
    }
    reach = set(edges)
    for via in range(12):
        reach |= {(a, b) for a in range(12) for b in range(12) if (a, via) in reach and (via, b) in reach}
    ordered = order(listing(dict(zip(paths, lines, strict=True)), "java"))
    assert sorted(ordered) == paths
    for importer, imported in edges:
        assert (imported, importer) in reach or ordered.index(paths[imported]) < ordered.index(paths[importer])


def test_a_cycle_through_a_package_does_not_excuse_its_other_files():
    files = listing(
        {"a/m/M.java": ["a.x.*"], "a/x/X.java": ["a.y.Y"], "a/x/Z.java": [], "a/y/Y.java": ["a.x.*"]}, "java"
    )
    assert order(files) == ["a/x/Z.java", "a/y/Y.java", "a/x/X.java", "a/m/M.java"]


def test_a_deep_chain_needs_no_recursion():
    files = listing({f"m{number}.py": [f"m{number + 1}"] for number in range(5000)})
    assert order(files) == files.path[::-1]


def test_a_package_that_all_its_files_import_gives_bounded_context():
    files = listing({f"a/b/C{number}.java": ["a.b.*"] for number in range(600)}, "java")
    (group,) = groups(files, mode="cross_file")
    assert len(group.own) == 600
    assert {len(context) for context in group.own.values()} == {255, 256}


def test_groups_are_bounded_and_keep_the_splits_apart():
    files = listing({f"m{number}.py": [] for number in range(8)}, splits=["train"] * 7 + ["validation"])
    assert [list(group.own) for group in groups(files, most_bytes=3 * RECORD_BYTES)] == [[0, 1, 2], [3, 4, 5], [6], [7]]


def test_context_is_of_the_same_split_and_could_fit_a_row():
    imports = {"a.py": ["b", "c", "d", "e"], "b.py": [], "c.py": [], "d.py": [], "e.py": []}
    files = listing(imports, splits=["train", "validation", *["train"] * 3], sizes=[10, 10, 1 << 20, 0, 10])
    *_, last, held_out = groups(files, most_bytes=1, mode="cross_file")
    assert (last.own, sorted(last.places), last.size, held_out.own) == (
        {0: [4]},
        [0, 4],
        20 + 2 * RECORD_BYTES,
        {1: []},
    )
