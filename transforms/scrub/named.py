"""A secret-like name near a literal, however they are joined."""

import re
from collections.abc import Iterator
from functools import partial

from fimbeam.transforms.scrub import joints, unquoted, values
from fimbeam.transforms.scrub.detector import Detector, Match, Span, Spans, line_before, past_escape
from fimbeam.transforms.scrub.literals import bare, continuation, is_label, later_strings, open_quote, quoted
from fimbeam.transforms.scrub.mentions import Mention, Says, mentions, says
from fimbeam.transforms.scrub.verdicts import is_plainly_secret, is_secret, is_secret_word

_PASSWORD_WORDS = r"pass(?:w|phrase|code|\b|_)|pwd|pw\b"
_SECRET_WORDS = (
    r"secret|psk\b|masterauth|(?:api|app|access|auth|master|signing|encryption|license|shared)[_.-]?key"
    r"|(?:api|access|auth|bearer|bot|admin)[_.-]?token"
)
_HINT_WORDS = r"token|key|auth(?:\b|orization)|cred|_pat\b|salt\b"
_UUID = re.compile(rb"[0-9A-Fa-f]{8}-[0-9A-Fa-f-]{27}")
_OPENS_BLOCK = re.compile(rb"[ \t]*[:=][ \t]*[{\n]")


def _after_names(words: re.Pattern[bytes], match: Match) -> Spans:
    data = match.string
    for mention in mentions(match, words):
        for start, end in _values(data, mention):
            # Rows and widgets have a UUID as their `key`.
            if mention.name.lower() != b"key" or not _UUID.fullmatch(data, start, end):
                yield from ((start, end), *continuation(data, end))


def _values(data: bytes, mention: Mention) -> list[Span]:
    joint = joints.JOINT.match(data, mention.end)
    how = joint.lastgroup if joint else None
    if how in ("call", "comma") and mention.says is Says.ASIDE and not mention.name.isupper():
        return []
    # The verb, as in "then pass `size=2`".
    if how == "space" and mention.name == b"pass" and mention.lead.strip():
        return []
    if joint and how == "comma" and not mention.is_quoted:
        # In `f(key, "text")` the string is just another argument, but not in `define(PASSWORD, "...")`.
        is_argument = mention.lead.endswith((b"(", b"{", b"(&", b", "))
        return list(_later(data, mention, joint)) if is_argument and mention.says.is_sure else []
    if span := (joint and _given(data, mention, joint)) or _paired(data, mention):
        return [span]
    return [*_later(data, mention, joint), *_long_word(data, joint)] if joint else []


def _given(data: bytes, mention: Mention, joint: Match) -> Span | None:
    """The literal right after the joint."""
    if span := quoted(data, joint.end(), mention.inside):
        is_next_name = (joint.lastgroup == "comma" or b"\n" in joint[0]) and is_label(data, span)
        is_word = joint.lastgroup == "assignment" and is_secret_word(data, mention, span)
        return span if (is_word or is_secret(mention, data[slice(*span)])) and not is_next_name else None
    span = None if joint.lastgroup in ("call", "comma") else bare(data, joint.end())
    return span if span and _is_bare_secret(data, mention, joint, span) else None


def _is_bare_secret(data: bytes, mention: Mention, joint: Match, span: Span) -> bool:
    word, is_assigned = data[slice(*span)], joint.lastgroup == "assignment"
    is_text = unquoted.is_in_text(data, mention, span)
    if unquoted.is_expression(word) or (not is_text and unquoted.is_variable(data, span)):
        return False
    # A number in code or TOML cannot become a word.
    is_setting = unquoted.is_setting(data, mention, span) and not (word.isdigit() and b":" not in joint[0])
    if is_text or (is_setting and (is_assigned or mention.name.isupper())):
        is_word = is_assigned and b" =" not in joint[0] and is_secret_word(data, mention, span)
        return is_word or is_secret(mention, word)
    is_prose = not (is_assigned or is_setting or joint[0].startswith(b" is")) and mention.name[1:].isalpha()
    return values.is_key(word) if is_prose else is_plainly_secret(mention, word)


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
    return span if span and (is_secret(mention, data[slice(*span)]) or is_secret_word(data, mention, span)) else None


def _later(data: bytes, mention: Mention, joint: Match) -> Iterator[Span]:
    """Strings further on in the name's expression, as in `password = cached or Secret("...")`."""
    if joint.lastgroup not in ("element", "space") and not mention.inside:
        strings = later_strings(data, joint.end(), depth=joint.lastgroup in ("call", "comma"))
        yield from (span for span in strings if is_plainly_secret(mention, data[slice(*span)]))


def _long_word(data: bytes, joint: Match) -> Iterator[Span]:
    """A key that soon follows, whatever lies between."""
    # In `(id, password) VALUES ('...'` the name only ends a list.
    if joint[0] != b") " and (word := joints.LONG_WORD.match(data, joint.end())):
        span = past_escape(data, word.start(1)), word.end()
        is_name = data[span[0] - 1] not in b"\"'" and unquoted.is_variable(data, span)
        if values.is_key(data[slice(*span)]) and not is_name and not unquoted.is_expression(word[1]):
            yield span


def _before_name(match: Match) -> Spans:
    data, said = match.string, says(match[2])
    span = quoted(data, match.start(1), open_quote(line_before(data, match.start(1))))
    if said and span and (values.is_password if said.is_sure else values.is_key)(data[slice(*span)]):
        yield span


def _name_first(kind: str, words: str, in_reach: str) -> Detector:
    # A match takes the rest of its line, so that no long line is searched twice.
    pattern = rf"(?i:{words}){in_reach}.*"
    return Detector(kind, pattern, partial(_after_names, re.compile(words.encode())), cue=f"(?i:{words})")


def _value_first(kind: str, words: str, before: str, between: str) -> Detector:
    string, name = r"""(["'][^\s"']{6,}["'])""", rf"([\w-]*(?i:{words})[\w-]*)"
    return Detector(kind, before + string + between + name, _before_name, cue=f"""["']{between}{name}""")


DETECTORS = (
    _name_first("password", _PASSWORD_WORDS, joints.PASSWORD_IN_REACH),
    _name_first("key", _SECRET_WORDS, joints.PASSWORD_IN_REACH),
    _name_first("key", _HINT_WORDS, joints.KEY_IN_REACH),
    *(_value_first("password", "passw|pwd", *around) for around in joints.AROUND_A_VALUE),
    *(_value_first("key", "secret|token|key", *around) for around in joints.AROUND_A_VALUE),
)
