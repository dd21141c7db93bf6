"""Whether a value is a secret, given its name. The more the name says, the less random the value need look."""

import re

from fimbeam.transforms.scrub import values
from fimbeam.transforms.scrub.detector import Span
from fimbeam.transforms.scrub.mentions import Mention, Says

_SHORTEST_SECRET = 7
_ONE_WORD = re.compile(rb"[\w+/=.~-]++")
_PASSWORD = rb"(?:pass(?:word|wd|phrase)?|pwd)"
_OF_A_SERVICE = re.compile(
    rb"(?i)(?:.*[\W_])?(?:db|database|mysql|mariadb|postgres(?:ql)?|pg|mongo(?:db)?|redis|rabbitmq|smtp|mail|ftp|ssh"
    rb"|ldap|root|admin|wifi|mqtt|datasource|proxy|keystore|store|jwt|session)[\W_]?(?:%s|secret)" % _PASSWORD
)
_JUST_PASSWORD = re.compile(rb"(?i)(?!pass$)" + _PASSWORD)
_ACCOUNT = re.compile(rb"""(?i)(?:user(?:name)?|login|host)["']?\s*(?:=>?|:)\s*["']?(?!user|login)(?-i:[a-z])""")


def is_secret(mention: Mention, value: bytes) -> bool:
    """For the value that the name is given."""
    if not mention.says.is_sure:
        return values.is_key(value)
    return values.is_password(value) and (mention.says is Says.PASSWORD or len(value) >= _SHORTEST_SECRET)


def is_plainly_secret(mention: Mention, value: bytes) -> bool:
    """For a value that is only near the name."""
    if not mention.says.is_sure:
        return values.is_key(value) and bool(_ONE_WORD.fullmatch(value))
    return values.is_strong_password(value)


def is_secret_word(data: bytes, mention: Mention, span: Span) -> bool:
    """A plain word is a service's password, a variable's, or the one beside an account. Elsewhere it is a label."""
    if not mention.says.is_sure or not values.is_made_of_words(data[slice(*span)]):
        return False
    if not _JUST_PASSWORD.fullmatch(mention.name):
        return bool(_OF_A_SERVICE.fullmatch(mention.name))
    is_variable = not mention.is_quoted and data[mention.end : span[0]] in (b' = "', b" = '")
    return is_variable or bool(_ACCOUNT.search(data, max(span[0] - 120, 0), span[0]))
