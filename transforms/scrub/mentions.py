"""Finds names such as `dbPassword`, `X-Api-Key` or `token`, and tells what each says about its value."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from fimbeam.transforms.scrub.detector import Match, line_before
from fimbeam.transforms.scrub.literals import open_quote


class Says(Enum):
    PASSWORD = "a password, which may be short and made by a person"
    SECRET = "a secret or a service's key, which a person may have made too"
    HINT = "a key if it looks random, since lexers have tokens and maps have keys"
    ASIDE = "a hint that is not the name's last word, as in `TOKEN_FOR_CI`, and counts only in an assignment"

    @property
    def is_sure(self) -> bool:
        return self in (Says.PASSWORD, Says.SECRET)


class Mention(NamedTuple):
    name: bytes
    says: Says
    lead: bytes
    """Its line, up to the name."""
    end: int
    """Past its closing quote, if it has one."""
    is_quoted: bool
    """It is a string or a symbol, as in `get("password")` and `set :password`."""
    inside: bytes
    """The quote of a string that goes on after it."""


_NAME_PART = re.compile(rb"[\w.-]{0,60}+")
_NAME_END = re.compile(rb"""([\w-]{0,60}+)(\\?["'`])?""")
_PATH_OR_END_TAG = re.compile(rb"[\w<]/")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# These match a name's words in lower case, joined by spaces.
_QUALIFIERS = re.compile(
    r"(?> (?:prod|production|dev|staging|test|live|local|default|value|val|str|string|text|plain|raw|hex|base|b|v"
    r"|set|spec|admin|root|user|db|mysql|postgres|redis|smtp))++$"
)
_PASSWORD = re.compile(
    r"(?:pass ?(?:word|wd|phrase|code)|pwd|(?:\b|db|user|root|admin|bind|require|store|key|ssh|smtp)(?:pass|pw))$"
)
_OTHER_SENSE = re.compile(
    r"\b(?:(?:first|second|last|next|render|shadow|depth|low|high|band|by|proxy|fastcgi|uwsgi) pass"
    r"|(?:pull|existing|tls) secret)$"
)
_SECRET = re.compile(
    r"(?:secret|secret key base|(?:api|app|access|auth|secret|master|signing|encryption|license|shared) ?key"
    r"|(?:api|access|auth|bearer|bot|admin|secret) ?token|\bpsk|masterauth)$"
)
_HINT = re.compile(r"(?:token|(?:\b|private)key|\b(?:cred(?:ential)?s?|o?auth|authorization|pat|salt))$")
_ASIDE = re.compile(r"secret|passw|token(?!i[sz])|(?:\b|api|app|access|private)keys?\b|\bcred(?:ential)?s?\b")
_PUBLIC_OR_ABOUT = re.compile(
    r"\b(?:pub|public|publishable|site|cache|idempotency|primary|foreign|unique|sort|row|object|host|gpg|pgp)"
    r" (?:\w+ )?key|pubkey|\b(?:page|next|continuation|sync|cancellation) token"
    r"|\b(?:hash|hashed|digest|sha|checksum|fingerprint|thumbprint)\b"
    r"|\b(?:id|ids|uuid|guid|name|names|ref|arn|url|uri|path|file|dir|type|address|version|algorithm|prefix|regex"
    r"|pattern|chars|alphabet|format|label|field|header|error|message|server|handle|bucket|index|count|info|kind)$"
)
_MEANINGS = (
    (_OTHER_SENSE, None),
    (_PASSWORD, Says.PASSWORD),
    (_SECRET, Says.SECRET),
    (_PUBLIC_OR_ABOUT, None),
    (_HINT, Says.HINT),
    (_ASIDE, Says.ASIDE),
)


def mentions(match: Match, words: re.Pattern[bytes]) -> Iterator[Mention]:
    """The telling names within the match that hold one of the words."""
    data, end = match.string, 0
    for word in words.finditer(match[0].lower()):
        position = match.start() + word.start()
        if position < end or not (rest := _NAME_END.match(data, position)):
            continue
        start = position - len(_NAME_PART.findall(data[max(position - 60, 0) : position][::-1])[0])
        end, closing = rest.end(1), rest[2] or b""
        if (said := says(data[start:end])) and not _PATH_OR_END_TAG.match(data[max(start - 2, 0) : start]):
            yield _mention(data[start:end], said, line_before(data, start), end, closing)


def _mention(name: bytes, said: Says, lead: bytes, end: int, closing: bytes) -> Mention:
    inside = open_quote(lead)
    # The name may be the last part of a string, as in "Jwt:Secret".
    is_last_part = closing == inside and lead.endswith(b":") and lead[-2:-1].isalnum()
    if closing and (lead.endswith(closing) or is_last_part):
        return Mention(name, said, lead, end + len(closing), True, b"" if closing == inside else inside)
    return Mention(name, said, lead, end, lead.endswith((b" :", b"(:", b"[:")), inside)


@lru_cache(4096)
def says(name: bytes) -> Says | None:
    words = _QUALIFIERS.sub("", " ".join(_WORD.findall(name.decode())).lower())
    return next((said for pattern, said in _MEANINGS if pattern.search(words)), None)
