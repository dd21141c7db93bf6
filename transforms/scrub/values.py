"""Tells a secret from what else stands in a secret's place: variables, names, paths, labels and examples."""

import re

from fimbeam.transforms.scrub.randomness import looks_jumbled, looks_random

_SAMPLE = 200
_VARIABLE = re.compile(
    rb"""\$+(?:[A-Za-z_][\w:.>\[\]-]*|\d)? | (?:\$\w+\W?){2,9} | \$[({].* | %\w+% | !\w+! | @\w+@ | __\w+__ | :\w+
    | [{\[(<].*[}\])>] | \W+ | &\w+;.* | (?:.*[\W_])?%\d?\$?[sdvq@](?:[\W_].*)?
    | .*(?: [$\#%]\{.*\} | [$%\\]\(.*\) | \{\{ | \{% | <% | <\? | \{\$?[\w.\[\]]*\} | <[\w -]+>
          | \$[A-Z]+_[A-Z] | \$env: | [-_/:.]\$[A-Za-z_]{3} ).*""",
    re.VERBOSE,
)
_EXAMPLE = re.compile(
    rb"(?i).*(?:your|example|change.?(?:me|this|it)|replace|placeholder|dummy|fake|sample|insert|here\b|todo|xxx"
    rb"|\*\*\*|\.\.\.|\xe2\x80[\xa2\xa6]).*|"
    rb"(?:my|the|a|some|user|db|api|app|auth|access)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|key)"
    rb"|x+|x-oauth-basic|true|false|null|nil|none|undefined|yes|no|empty|string|required|optional"
)
_LOOK_ALIKE = re.compile(
    rb"""(?:[.~]{0,2}/|[A-Za-z]:\\)(?>[a-z_.][\w.-]*+[/\\]*+)++ | (?=.*_|[^A-Z]*$)(?>[\w.-]++/){2,}+[\w.-]*  # paths
    | [\w./-]+\.(?:txt|pem|key|crt|json|ya?ml|p12|pfx|jks|png|svg|html|js|php|py|go|sh)
    | .*://.* | (?:arn|urn|env|file|vault|secret|classpath):.* | [a-z_]{3,}=[a-z].*                    # references
    | \d{4}-\d\d-\d\d.* | [v^~>=]*\d++(?>\.\d++)++(?:-[\w.]+)?                                       # dates, versions
    | \#[0-9A-Fa-f]{3,8} | [\d.]+(?:px|r?em|pt|ms) | (?:ISO|UTF)-.* | .*\b(?:min|max|size):\d.*        # styles, rules
    | .*(?:\\[ux0sdwn\\]|\[\w-\w|\]\[).*                                                         # escapes, patterns
    | [\#.@_-]{0,2}[A-Za-z]++\d{0,3}+(?>(?:[_./:-]|::|->|__)(?:[A-Za-z]++\d{0,3}+[A-Za-z]*+|\d{1,2}+))++[:.]?  # a.b2.c
    | [A-Z][A-Z0-9]*+(?>_[A-Z0-9]++){2,}+                                                              # a constant
    | (?:pass(?:word|wd)?|pwd)[_-]?\d | [a-z][A-Za-z]*(?:Password|Token|Key|Secret)\d                  # password2
    | [A-Za-z_]*(?i:(?:sha|md|base|utf|int|aes|rsa|pkcs|ed|x|oauth|hs|rs)-?
        (?:1|2|5|8|12|16|32|64|128|256|384|509|512|25519))(?:[A-Z_][A-Za-z_]*)?                       # toBase64Url
    """,
    re.VERBOSE,
)
# These look as random as any key: a name in code, a wallet's address, a public key, a certificate.
_NO_KEY = re.compile(
    rb"(?=.{0,48}$).*(?:Key|Secret|Token|With|SHA\d|Cipher|Private|Public)|0x[0-9A-Fa-f]{40}$"
    rb"|MIGfMA0G|MI[IG]..?jANBg|MFkwEw|MII...CC|AAAA[BCE]\w\w[zj][aZ]|LS0tLS1CRUdJTiB(?:DRVJU|QVUJM)"
)
_PRODUCT = re.compile(rb"(?!.*[A-Za-z0-9]{12})(?:.*[-_./])?[A-Z]?[a-z]{4,}(?:[-_./]|$)")
"""Such as `Llama-3.1-8B`."""
_HASH = re.compile(rb"\\?\$+(?:2[abxy]?|[156y]|apr1|argon2\w+|scrypt)\\?\$|\$?(?:pbkdf2|sha\d+|md5|bcrypt)\w*[$:-]")
_MIXED = re.compile(rb"^(?=.*\d).*[A-Za-z]|[A-Za-z][!@#$%^&*+?~]+[A-Za-z]|[a-z][A-Z].*[!@#$%^&*]|[a-z][#$%^&]$")
_APP_PASSWORD = re.compile(rb"(?:[a-z]{4} ){3}[a-z]{4}")
_WORDS = re.compile(rb"[a-z][A-Za-z]{5,}+!?|[a-z]++(?>-[a-z]++){2,}+|(?>[A-Z][a-z]++){2,}+!?")
_SPEAKS_OF_SECRETS = re.compile(rb"(?i)pass|pwd|token|key|auth|login|cred|test|invalid|wrong|mock")
_INTERPOLATED = re.compile(rb"[$#{]\{[\w.:-]*\}|\$\(\w+\)|://\w+\.|\\[ux]")
_LETTERS_AND_DIGITS = re.compile(rb"[a-z]{5,}+\d{2,4}|(?=.{10})[a-z]*+(?>\d++[a-z]++){2,}+\d*")
_NOUNS = (b"Key", b"Secret", b"Token")
_CLASSES = tuple(map(re.compile, (rb"[a-z]", rb"[A-Z]", rb"\d", rb"[!@#$%^&*+?~]")))


def is_literal(value: bytes) -> bool:
    """Whether it can be a password at all, in a place that holds nothing else."""
    is_doubtful = _VARIABLE.fullmatch(value[:_SAMPLE]) or _EXAMPLE.fullmatch(value[:_SAMPLE])
    return not is_doubtful or _is_generated(value.removeprefix(b"$"))


def is_key(value: bytes) -> bool:
    """Whether it looks generated, and is long enough to be a key."""
    if len(value) < 16 or not value.isascii() or b" " in value or _NO_KEY.match(value) or not looks_random(value):
        return False
    return _is_opaque(value) and (not _PRODUCT.match(value[:_SAMPLE]) or _is_generated(value))


def is_password(value: bytes) -> bool:
    """Whether it is more than a word or a name: it has digits or symbols among its letters, or looks generated."""
    if len(value) < 5 or b" " in value:
        return bool(_APP_PASSWORD.fullmatch(value))
    is_number = value.isdigit() and len(value) > 5
    is_mixed = _MIXED.search(value[:_SAMPLE]) or looks_jumbled(value)
    return _is_opaque(value) if is_number or is_mixed else is_key(value)


def is_strong_password(value: bytes) -> bool:
    """Whether little else looks like it, so that it needs less of a name."""
    if len(value) < 7 or value.endswith(_NOUNS) or not is_password(value):
        return is_key(value)
    is_varied = sum(bool(pattern.search(value)) for pattern in _CLASSES) >= 3 or looks_jumbled(value)
    return is_varied or bool(_LETTERS_AND_DIGITS.fullmatch(value)) or is_key(value)


def is_made_of_words(value: bytes) -> bool:
    """Whether it could be a password such as `sunshine`, and does not speak of passwords as labels do."""
    return bool(_WORDS.fullmatch(value)) and not _SPEAKS_OF_SECRETS.search(value) and is_literal(value)


def _is_generated(value: bytes) -> bool:
    """Whether it is so plainly random that any likeness to a name or an example is chance."""
    if len(value) < 16 or b" " in value or b"xxxx" in value.lower():
        return False
    is_even = min(len(letters.findall(value)) for letters in _CLASSES[:2]) > len(value) / 5
    return is_even and looks_random(value) and looks_jumbled(value) and not _INTERPOLATED.search(value)


def _is_opaque(value: bytes) -> bool:
    if _HASH.match(value) or not is_literal(value):
        return False
    return not _LOOK_ALIKE.fullmatch(value[:_SAMPLE]) or _is_generated(value)
