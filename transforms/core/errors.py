"""The three ways in which things go wrong, and how a message shows text that came from outside."""

import re

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class RequestError(ValueError):
    """The user asked for something that cannot be done. The message says what to do instead. Exit status 2."""


class JobError(RuntimeError):
    """A sound request failed while it ran. Exit status 1."""


class Rejection(Exception):
    """One document cannot be used. It gets a row in `rejected/`, and the job goes on."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail


def printable(text: str) -> str:
    """The text with every character that could steer a terminal spelt out. Tabs and newlines stay."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return printable(text).replace("\n", r"\n").replace("\t", r"\t")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
