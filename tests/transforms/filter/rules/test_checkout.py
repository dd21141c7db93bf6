import pytest

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.filter.rules.checkout import lfs_pointer, link_as_text, merge_conflict
from fimbeam.transforms.syntax.languages import language_of

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0f' * 32}\nsize 9\n"
CONFLICT = "<<<<<<< HEAD\nours\n||||||| base\nold\n=======\ntheirs\n>>>>>>> topic\n"


def file(path, text):
    return Document("repo", path, text, language_of(path))


def test_a_pointer_is_the_whole_text():
    assert lfs_pointer(file("a.json", POINTER)) and lfs_pointer(file("a.json", POINTER.rstrip()))
    assert not lfs_pointer(file("a.md", f"A pointer:\n{POINTER}"))
    assert not lfs_pointer(file("a.md", f"{POINTER}is a pointer.\n"))


@pytest.mark.parametrize(
    ("path", "text", "is_link"),
    [
        ("CONTRIBUTING.md", "GUIDE.md", True),
        ("docs/index.md", "../Read Me.rst", True),
        ("include/a.h", "../src/a.h\n", True),
        ("site/app.js", "/srv/shared/App.JS", True),
        ("web/Dockerfile", "docker/Dockerfile", True),
        ("run.sh", "../build.sh\n", False),
        ("a.py", "sys.exit", False),
        ("a.md", "See README.md", False),
        ("a.md", "@GUIDE.md", False),
        ("version.txt", "1.2.3", False),
        ("files.txt", "a.txt\nb.txt", False),
    ],
)
def test_links_as_text(path, text, is_link):
    assert bool(link_as_text(file(path, text))) == is_link


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("a.toml", CONFLICT.rstrip(), 1),
        ("a.toml", "a\n<<<<<<<< HEAD:a\n========\nb\n>>>>>>>> topic:b\n", 2),
        ("a.md", f"Title\n=======\n```sh\nmake\n```\n{CONFLICT}", 6),
        ("a.md", f"```inline``` code\n{CONFLICT}", 2),
        ("a.rst", f"Title\n~~~~~\n{CONFLICT}", 3),
        ("a.md", f"Git writes:\n```text\n{CONFLICT}```\n", 0),
        ("a.md", f"````\n```\n{CONFLICT}```\n````\n", 0),
        ("a.md", f"~~~\n{CONFLICT}~~~\n", 0),
        ("a.adoc", f"----\n{CONFLICT}----\n", 0),
        ("a.html", f"<PRE>\n{CONFLICT}</PRE>\n", 0),
        ("a.rst", "Install\n<<<<<<<\n\nOptions\n=======\n\nLicence\n>>>>>>>\n", 0),
        ("a.txt", "<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE\n", 0),
        ("a.txt", "<<<<<<< HEAD\nand no end\n=======\n", 0),
        ("a.py", CONFLICT, 0),
    ],
    ids=range(14),
)
def test_conflicts_where_no_grammar_looks(path, text, line):
    assert merge_conflict(file(path, text)) == (f"{line}:1: a merge left its markers" if line else "")
