"""What stands in a secret's place and is none. Each pattern is for a whole value, unless it says otherwise."""

import re


def _any_of(*patterns: bytes) -> re.Pattern[bytes]:
    return re.compile(b"|".join(patterns))


VARIABLE = _any_of(
    rb"\$+(?:[A-Za-z_][\w:.>\[\]-]*|\d)?|(?:\$\w+\W?){2,9}|\$[({].*",  # $name, $a$b, $(command
    rb"%[\w.:()]+%|!\w+!|@\w+@|__\w+__|:\w+|&\w+;.*|[{\[(<].*[}\])>]",  # other templates
    rb"(?:.*[\W_])?%\d?\$?[sdvq@](?:[\W_].*)?",  # %s
    rb".*(?:[$#%]\{.*\}|[$%\\]\(.*\)|\{\{|\{%|<%|<\?|\{\$?[\w.\[\]]*\}|<[\w -]+>).*",  # text around a template
    rb".*(?:\$[A-Z]+_[A-Z]|\$env:|[-_/:.]\$[A-Za-z_]{3}).*",  # text around a variable
)
EXAMPLE = _any_of(
    rb"(?i).*(?:your|example|change.?(?:me|this|it)|replace|placeholder|dummy|fake|sample|insert|here\b|todo).*",
    rb".*(?:xxx|\*\*\*|\.\.\.|\xe2\x80[\xa2\xa6]).*|x+|\W+",  # masked
    rb"(?:my|the|a|some|user|db|api|app|auth|access)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|key)",
    rb"x-oauth-basic|true|false|null|nil|none|undefined|yes|no|empty|string|required|optional",
)
OTHER_TEXT = _any_of(
    rb"(?:[.~]{0,2}/|[A-Za-z]:\\)(?>[a-z_.][\w.-]*+[/\\]*+)++|(?=.*_|[^A-Z]*$)(?>[\w.-]++/){2,}+[\w.-]*",  # paths
    rb"[\w./-]+\.(?:txt|pem|key|crt|json|ya?ml|p12|pfx|jks|png|svg|html|js|php|py|go|sh)",  # files
    rb".*://.*|(?:arn|urn|env|file|vault|secret|classpath):.*|(?:[^:]*+:){3}.*",  # references
    rb"[?&]?[a-z_]{3,}=[a-z\d].*|[A-Z_]+&[a-z_]+",  # queries
    rb"\d{4}-\d\d-\d\d.*|[v^~>=]*\d++(?>\.\d++)++(?:-[\w.]+)?",  # dates and versions
    rb"#[0-9A-Fa-f]{3,8}|[\d.]+(?:px|r?em|pt|ms)|(?:ISO|UTF)-.*",  # colours, sizes and encodings
    rb"[A-Za-z]+\(\w*\)|.*\b(?:min|max|size):\d.*",  # VARCHAR(80), env(NAME), required|min:8
    rb".*(?:\\[ux0sdwn\\]|\[\^?\w-\w|\]\[).*",  # escapes and patterns
    rb"[#.@_-]{0,2}[A-Za-z]++\d{0,3}+(?>(?:[_./:-]|::|->|__)(?:[A-Za-z]++\d{0,3}+[A-Za-z]*+|\d{1,2}+))++[:.]?",  # a.b2
    rb"[A-Z][A-Z0-9]*+(?>_[A-Z0-9]++){2,}+",  # KEY_OF_2024
    rb"(?:pass(?:word|wd)?|pwd)[_-]?\d|[a-z][A-Za-z]*(?:Password|Token|Key|Secret)\d",  # password2
    rb"[A-Za-z_]*(?i:sha|md|base|utf|int|aes|rsa|pkcs|ed|x|oauth|hs|rs)-?"
    rb"(?:1|2|5|8|12|16|32|64|128|256|384|509|512|25519)(?:[A-Z_][A-Za-z_]*)?",  # toBase64Url
)

# The rest are for a value's start.
PASSWORD_HASH = _any_of(
    rb"\\?\$+(?:2[abxy]?|[156y]|apr1|argon2\w+|scrypt)\\?\$",
    rb"\$?(?:pbkdf2|sha\d+|md5|bcrypt)\w*[$:-]",
)
RANDOM_BUT_NO_KEY = _any_of(
    rb"(?=.{0,48}$).*(?:Key|Secret|Token|With|SHA\d|Cipher|Private|Public)",  # PBEWithSHA1AndRC2_40
    rb"(?i:[fp]k|uq|uniq|idx?|ix)_[0-9A-Fa-f]+$",  # a database's constraint
    rb"0x[0-9A-Fa-f]{40}$",  # a wallet's address
    rb"MIGfMA0G|MI[IG]..?jANBg|MFkwEw|MII...CC|AAAA[BCE]\w\w[zj][aZ]|LS0tLS1CRUdJTiB(?:DRVJU|QVUJM)",  # public keys
)
WITH_WORDS = _any_of(
    rb"(?!.*[A-Za-z0-9]{12})(?:.*[-_./])?[A-Z]?[a-z]{4,}(?:[-_./]|$)",  # Llama-3.1-8B
    rb"(?=\w{0,32}$).*(?:[A-Z][a-z]{8}|[A-Z][a-z]{4,}+[A-Z][a-z]{4})",  # kAudioFormatMPEG4AAC
)
