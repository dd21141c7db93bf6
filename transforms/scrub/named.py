"""A secret-like name near a literal, however they are joined. The closer they are, the less random it need look."""

import re
from collections.abc import Iterator
from functools import partial

from fimbeam.transforms.scrub import joints, unquoted, values
from fimbeam.transforms.scrub.detector import Detector, Match, Span, Spans, line_before, past_escape
from fimbeam.transforms.scrub.literals import bare, is_label, later_strings, open_quote, quoted
from fimbeam.transforms.scrub.mentions import Mention, Says, mentions, says

_PASSWORD_WORDS = r"pass(?:w|phrase|code|\b|_)|pwd|pw\b"
_SECRET_WORDS = (
    r"secret|psk\b|masterauth|(?:api|app|access|auth|master|signing|encryption|license|shared)[_.-]?key"
    r"|(?:api|access|auth|bearer|bot|admin)[_.-]?token"
)
_HINTS = r"token|key|auth(?:\b|orization)|cred|_pat\b|salt\b"
_SHORTEST_SECRET = 7
_UUID = re.compile(rb"[0-9A-Fa-f]{8}-[0-9A-Fa-f-]{27}")
_OPENS_BLOCK = re.compile(rb"[ \t]*[:=][ \t]*[{\n]")
# Names whose value is a password even if it is a plain word. Any other may label a form's field.
_OF_AN_ACCOUNT = re.compile(
    rb"(?i)(?:.*[\W_])?(?:db|database|mysql|mariadb|postgres(?:ql)?|pg|mongo(?:db)?|redis|rabbitmq|smtp|mail|ftp|ssh"
    rb"|ldap|root|admin|wifi|mqtt|datasource|proxy|keystore|store|jwt|session)[\W_]?(?:pass(?:word|wd)?|pwd|secret)"
)
_ACCOUNT = re.compile(rb"""(?i)(?:user(?:name)?|login|host)["']?\s*(?:=>?|:)\s*["']?(?!user|login)(?-i:[a-z])""")


def _named_first(words: re.Pattern[bytes], match: Match) -> Spans:
    data = match.string
    for mention in mentions(match, words):
        # Rows and widgets have a UUID as their `key`.
        spans = _values(data, mention)
        yield from (span for span in spans if mention.name.lower() != b"key" or not _UUID.fullmatch(data, *span))


def _values(data: bytes, mention: Mention) -> Iterator[Span]:
    joint = joints.JOINT.match(data, mention.end)
    if joint and joint.lastgroup == "comma" and not mention.is_quoted:
        # In `f(key, "text")` the string is just another argument.
        if mention.says is not Says.HINT and mention.lead.endswith((b"(", b"{", b"(&", b", ")):
            yield from _later(data, mention, joint)
    elif span := (joint and _given(data, mention, joint)) or _paired(data, mention):
        yield span
    elif joint:
        yield from _later(data, mention, joint)
        yield from _long_word(data, joint)


def _given(data: bytes, mention: Mention, joint: Match) -> Span | None:
    """The literal right after the joint."""
    is_assigned = joint.lastgroup == "assignment"
    if span := quoted(data, joint.end(), mention.inside):
        is_next_key = (joint.lastgroup == "comma" or b"\n" in joint[0]) and is_label(data, span)
        return span if not is_next_key and _is_secret(data, mention, span, allow_words=is_assigned) else None
    span = bare(data, joint.end())
    if not span or joint.lastgroup in ("call", "comma") or unquoted.is_expression(word := data[slice(*span)]):
        return None
    if unquoted.is_in_text(data, mention, span):
        return span if _is_secret(data, mention, span, allow_words=is_assigned) else None
    if unquoted.is_variable(data, span):
        return None
    # A number in code or TOML cannot become a word.
    is_setting = unquoted.is_setting(data, mention, span) and not (word.isdigit() and b":" not in joint[0])
    if is_setting and (is_assigned or mention.name.isupper()):
        return span if _is_secret(data, mention, span, allow_words=is_assigned and b" =" not in joint[0]) else None
    # In prose any word may follow "password".
    is_stated = is_assigned or is_setting or joint[0].startswith(b" is") or not mention.name[1:].isalpha()
    return span if (_is_plainly_secret(mention, word) if is_stated else values.is_key(word)) else None


def _paired(data: bytes, mention: Mention) -> Span | None:
    """The literal in the field beside the name's."""
    is_field = mention.is_quoted or mention.lead.endswith((b">", b": ")) or _OPENS_BLOCK.match(data, mention.end)
    if not is_field or not (pair := joints.PAIR.match(data, mention.end)):
        return None
    span = quoted(data, pair.end(), mention.inside)
    if not span and (span := bare(data, pair.end())) and not pair[0].endswith(b">"):
        word = data[slice(*span)]
        if word.isdigit() or unquoted.is_expression(word) or unquoted.is_variable(data, span):
            return None
    return span if span and _is_secret(data, mention, span, allow_words=True) else None


def _later(data: bytes, mention: Mention, joint: Match) -> Iterator[Span]:
    """Strings further on in the name's expression, as in `password = cached or Secret("...")`."""
    if joint.lastgroup not in ("element", "space") and not mention.inside:
        strings = later_strings(data, joint.end(), depth=joint.lastgroup in ("call", "comma"))
        yield from (span for span in strings if _is_plainly_secret(mention, data[slice(*span)]))


def _long_word(data: bytes, joint: Match) -> Iterator[Span]:
    """A key that soon follows, whatever lies between."""
    if word := joints.LONG_WORD.match(data, joint.end()):
        span = past_escape(data, word.start(1)), word.end()
        is_name = data[span[0] - 1] not in b"\"'" and unquoted.is_variable(data, span)
        if values.is_key(data[slice(*span)]) and not is_name and not unquoted.is_expression(word[1]):
            yield span


def _named_last(match: Match) -> Spans:
    data, said = match.string, says(match[2])
    is_secret = values.is_key if said is Says.HINT else values.is_password
    span = quoted(data, match.start(1), open_quote(line_before(data, match.start(1))))
    if said and span and is_secret(data[slice(*span)]):
        yield span


def _is_secret(data: bytes, mention: Mention, span: Span, allow_words: bool) -> bool:
    value = data[slice(*span)]
    if mention.says is Says.HINT:
        return values.is_key(value)
    if values.is_password(value):
        return mention.says is Says.PASSWORD or len(value) >= _SHORTEST_SECRET
    if allow_words and values.is_made_of_words(value):
        is_beside_account = mention.says is Says.PASSWORD and _ACCOUNT.search(data, max(span[0] - 120, 0), span[0])
        return bool(_OF_AN_ACCOUNT.fullmatch(mention.name) or (is_beside_account and len(mention.name) < 9))
    return False


def _is_plainly_secret(mention: Mention, value: bytes) -> bool:
    return values.is_key(value) if mention.says is Says.HINT else values.is_strong_password(value)


def _name_first(kind: str, words: str, in_reach: str) -> Detector:
    # A match takes the rest of its line, so that no long line is searched twice.
    pattern = rf"(?i:{words}){in_reach}.*"
    return Detector(kind, pattern, partial(_named_first, re.compile(words.encode())), cue=f"(?i:{words})")


def _name_last(kind: str, words: str, before: str, between: str) -> Detector:
    string, name = r"""(["'][^\s"']{6,}["'])""", rf"([\w-]*(?i:{words})[\w-]*)"
    return Detector(kind, before + string + between + name, _named_last, cue=f"""["']{between}{name}""")


DETECTORS = (
    _name_first("password", _PASSWORD_WORDS, joints.PASSWORD_IN_REACH),
    _name_first("key", _SECRET_WORDS, joints.PASSWORD_IN_REACH),
    _name_first("key", _HINTS, joints.KEY_IN_REACH),
    *(_name_last("password", "passw|pwd", *around) for around in joints.AROUND_A_VALUE),
    *(_name_last("key", "secret|token|key", *around) for around in joints.AROUND_A_VALUE),
)
