"""The form in which the long lists of this package are written."""

from collections.abc import Iterator


def rows(table: str) -> Iterator[tuple[str, list[str]]]:
    """Each line is a head, a colon and words."""
    for line in table.strip().splitlines():
        head, words = line.split(": ")
        yield head, words.split()


def inverse(table: str) -> dict[str, str]:
    return {word: head for head, words in rows(table) for word in words}
