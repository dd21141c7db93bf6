"""An unquoted word after a name is a value in a setting, a flag or a connection string, and a variable in code."""

import re

from fimbeam.transforms.scrub.detector import Span
from fimbeam.transforms.scrub.mentions import Mention

_IDENTIFIER = re.compile(rb"[&*!@:$-]{0,2}[A-Za-z_](?>\w|\??\.|->|::)*+[!?:]?")
_NAMED_AS_CODE = re.compile(
    rb"[&*!@:$-].*|.*(?:\.|->|::|[:?]$).*|[a-z0-9]*_[a-z0-9_]*|[A-Z0-9]*_[A-Z0-9_]*"
    rb"|(?!.*\d\d).*(?:Key|Secret|Token|Pass)\w*"
)
_EXPRESSION = re.compile(
    rb"-?0[xX]\w+|[\d_.]+[eE][-+]?\d{1,6}|\d+[a-zA-Z]{1,3}"
    rb"|[a-z_][a-z_\d]{0,11}[-+*/%=&]{1,2}[a-z_]*\d{0,2}|[A-Za-z_.]+=[^=].*"
)
_USE = re.compile(rb"[ \t]*(?::?=|[.,():\[])")
_AMONG_FIELDS = re.compile(rb"(?:[?&]|&amp;|\w=[^=;()]*; ?|\w=\S*[^\s,] |-e |--env |--set |--from-literal=)\Z")
_STARTS_SETTING = re.compile(rb"[\s#-]*(?:(?i:export|env|arg|set|setenv|define)\s+)?")
_ENDS_ELEMENT = re.compile(rb"\s*</|\]\]>")
_ENDS_LINE = re.compile(rb"[ \t]*(?:\n|\Z|\\\n)|[ \t]+#")


def is_expression(word: bytes) -> bool:
    return bool(_EXPRESSION.fullmatch(word[:200]))


def is_variable(data: bytes, span: Span) -> bool:
    """Whether the word is named as variables are, or the code before it declares or uses it."""
    word = data[slice(*span)]
    if not _IDENTIFIER.fullmatch(word):
        return False
    start = data.rfind(word, max(span[0] - 3000, 0), span[0])
    return bool(_NAMED_AS_CODE.fullmatch(word[:200]) or (start >= 0 and _USE.match(data, start + len(word))))


def is_in_text(data: bytes, mention: Mention, span: Span) -> bool:
    """Whether it stands where no code does: in an element, a flag, a connection string or a shell's variable."""
    joint = data[mention.end : span[0]]
    if joint == b"=":
        return bool(
            mention.inside
            or mention.name.isupper()
            or mention.name.startswith(b"-")
            or _AMONG_FIELDS.search(mention.lead[-80:])
        )
    is_element = joint.rstrip().endswith((b">", b"[")) and _ENDS_ELEMENT.match(data, span[1])
    is_default = mention.lead.endswith(b"${") and joint in (b":", b":-", b":=")
    return bool(is_element) or is_default or (mention.name.startswith(b"-") and not joint.strip(b" \\\n-"))


def is_setting(data: bytes, mention: Mention, span: Span) -> bool:
    """Whether the name and the word have their line to themselves."""
    return not mention.is_quoted and bool(_STARTS_SETTING.fullmatch(mention.lead) and _ENDS_LINE.match(data, span[1]))
