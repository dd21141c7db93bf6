import random
import re
import subprocess

import pytest

from fimbeam.transforms.read.attributes import Attributes
from tests.transforms.read.test_git import checkout

pytestmark = pytest.mark.usefixtures("plain_git")

PIECES = [
    "a",
    "b",
    "é",
    ".c",
    "*",
    "*",
    "?",
    "/",
    "/",
    "/**/",
    "[ab]",
    "[!a]",
    "[]a-c]",
    "[[:upper:]]",
    "\\a",
    "[",
    "B",
]
STATES = ["linguist-generated", "-linguist-generated", "!linguist-generated", "linguist-generated=false", "made"]
STATES += ["linguist-vendored=true", "-linguist-vendored", "linguist-language=Go", "-linguist-language", "-made", "#"]
NAMES = ["a", "b", "B", "ab", "a.c", "é.c", "a b", "]"]
FLAGS = {"set": "{}", "true": "{}", "unset": "-{}", "false": "-{}"}


def random_lines(rng):
    def line():
        pattern = rng.choice(["", "", "", "/", "**/", "!"]) + "".join(rng.choices(PIECES, k=rng.randint(1, 3)))
        # Against its manual, git lets the stars of `a**/b` match folders.
        pattern = re.sub(r"(?<=[^/*])\*\*+", "*", pattern) + rng.choice(["", "", "/**"])
        pattern = rng.choice([pattern] * 8 + [f'"{pattern}"', '"a b"', '"\\303\\251*"', "[attr]made"])
        return f"{rng.choice(['', ' '])}{pattern}\t{' '.join(rng.choices(STATES, k=rng.randint(1, 2)))}\n"

    return "".join(line() for _ in range(25))


@pytest.mark.parametrize("seed", range(20))
def test_git_agrees(tmp_path, seed):
    rng = random.Random(seed)
    top, inner = random_lines(rng), random_lines(rng)
    checkout(tmp_path, {".gitattributes": top, "a/.gitattributes": inner})
    paths = ["/".join(rng.choices(NAMES, k=rng.randint(1, 4))) for _ in range(300)]
    command = ["git", "check-attr", "-z", "--stdin", "linguist-language", "linguist-generated", "linguist-vendored"]
    words = subprocess.run(command, cwd=tmp_path, input="\0".join(paths), capture_output=True, text=True, check=True)
    answers = iter(words.stdout.split("\0")[2::3])
    outer = Attributes(top, "", None)
    nested = Attributes(inner, "a/", outer)
    for path, language, *values in zip(paths, answers, answers, answers, strict=True):
        flags = [FLAGS[value].format(name) for name, value in zip(command[-2:], values, strict=True) if value in FLAGS]
        expected = "go" if language == "Go" else "", " ".join(flags)
        assert (nested if path.startswith("a/") else outer).of(path) == expected, path


def test_the_last_of_many_lines_wins():
    text = "".join(f"f{n}.x linguist-language=C++\n" for n in range(250)) + "f7.* linguist-language=golang\n"
    attributes = Attributes(text, "", None)
    assert [attributes.of(f"src/f{n}.x")[0] for n in (7, 249, 250)] == ["go", "c++", ""]


def test_a_pattern_of_many_stars_ends():
    attributes = Attributes("*a" * 500 + "b linguist-generated\n", "", None)
    assert [attributes.of("a" * 900 + end)[1] for end in "bc"] == ["linguist-generated", ""]
