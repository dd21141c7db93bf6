"""Passwords that their place gives away: in an address, a command, a statement of SQL or a call that logs in."""

import re

from fimbeam.transforms.scrub import values
from fimbeam.transforms.scrub.detector import Detector, Match, Spans, before, line_before
from fimbeam.transforms.scrub.literals import bare, is_paired, later_strings, open_quote, quoted

_WORD = r"""[^\s"'`<>\\;|]"""
# Each cue, and its pattern, whose group is the password.
_MARKED = {
    r"://[^\s/]*@": r"""://[^\s:/?"'`<>\\\[]*:([^\s/"'`<>\\]+)@[\w\[$%{#]""",
    r"@(?:tcp[46]?|unix|cloudsql)\(": rf"\w:({_WORD}+)@(?:tcp[46]?|unix|cloudsql)\(",
    r"@[/(]": rf"""["']\w+:({_WORD}+)@(?:/\w|\([\w.-]+:\d)""",
    r"jdbc:oracle|sqlplus": rf"(?:jdbc:oracle:\w+:|sqlplus +(?:-\w+ +)?)\w+/({_WORD}+)@",
    r"curl|wget|--auth": rf"""\s(?:-u ?|--(?:proxy-)?user[ =]|--auth[ =])["']?[\w.@$%{{}}+-]+:({_WORD}+)""",
    r"chpasswd|\| *base64": rf"""\becho +(?:-n +)?["']?[\w${{}}]+:({_WORD}+)["']? *\| *(?:sudo )?(?:chpasswd|base64)""",
    r"sudo -S|password-stdin": rf"""\becho +(?:-n +)?["']?({_WORD}+)["']? *\| *(?:sudo -S|\w+ (?:registry )?login)""",
    r"(?i:-AsPlainText)": rf"""(?i:ConvertTo-SecureString +(?:-\w+ +){{0,3}})["']({_WORD}+)["']""",
    r":[56]432:": r"(?m)^[\w.*-]+:[56]432:[\w*-]+:[\w*-]+:([^\s:]+)$",
}
# Commands, and what comes just before the password among their arguments.
_COMMANDS = {
    r"(?:mysql|mariadb)(?:-?dump|-?admin)?": "-p",
    r"sshpass|(?:docker|podman|registry|az|oc|cf) login|mongo(?:sh|dump|restore)": "-p ?",
    r"redis-cli": "-a ",
    r"sqlcmd|mosquitto_[ps]ub|ipmitool": "-P ",
    r"ldap(?:search|add|modify|delete)": "-w ",
    r"htpasswd": r"-\w*b\w* +(?:-\w+ +)*(?:\S*[/.]\S* +)?\w+ +",
    r"rabbitmqctl": r"(?:add_user|change_password) +\S+ +",
    r"lftp": r"-u \w+,",
    r"machine": r"login\s+\S+\s+password +",
}
_ARGUMENTS = r"""(?:["'],)?(?:(?: |\\\n)+[^\s|;&]+){0,12}?(?:\s|\\\n)+["']?"""
_SQL = (
    r"(?i:\bidentified\s+(?:with\s+\w+\s+)?by"
    r"|\b(?:create|alter) (?:user|role|login)\s+\S+\s+(?:\w+\s+){0,6}password(?:\s*=)?)\s+"
)
_CALL = (
    r"(?:(?i:login|sign_?in|auth(?:enticat(?:e|ion))?|credentials?|connect(?:ion)?)|mysqli|PDO|Sequelize|WiFi\.begin"
    r"|jwt\.(?:sign|verify|encode|decode)|[sS]tore\.load)(?: ?= ?)?([(\[])"
)

# A port before a query that holds an address, and the rest of a URL.
_PART_OF_URL = re.compile(rb"//.*|\d+[?#].*=.*")
_OF_A_USER = re.compile(rb"(?i)\b(?:create|alter) (?:user|role|login)\b|\bgrant\b[^;]* to\b")
_PROSE = re.compile(rb"[a-z]++[ .,]")
_WEB_CLIENT = re.compile(rb"\b(?:curl|wget|https?)\b")
_OPEN_VARIABLE = re.compile(rb"(?:\{[\w.\[\]]*|\$env)\Z")


def _marked(match: Match) -> Spans:
    data, (start, end), value = match.string, match.span(1), match[1]
    # To other programs, `-u` gives a user and a group.
    if match[0][:1].isspace() and not _WEB_CLIENT.search(data, max(start - 400, 0), start):
        return
    lead = line_before(data, start - 1)
    if _OPEN_VARIABLE.search(lead) or _PART_OF_URL.fullmatch(value[:200]) or not values.is_literal(value):
        return
    # A bracket without its partner belongs to the code around it, except in a URL that a string holds.
    if is_paired(value) or (match[0].startswith(b"://") and open_quote(lead) and not set(value) & set(b"{}")):
        yield start, end


def _following(match: Match) -> Spans:
    data = match.string
    span = quoted(data, match.end(), open_quote(line_before(data, match.end()))) or bare(data, match.end())
    if span and span[1] - span[0] > 2 and values.is_literal(data[slice(*span)]) and not data.startswith(b"-", span[0]):
        yield span


def _in_sql(match: Match) -> Spans:
    # Prose and ASN.1 have "identified by" too.
    if _OF_A_USER.search(before(match, 200) + match[0]) and not _PROSE.match(match.string, match.end()):
        yield from _following(match)


def _argument(match: Match) -> Spans:
    data, start = match.string, match.end(1)
    for span in later_strings(data, start, depth=1):
        if b"," in data[start : span[0]] and values.is_strong_password(data[slice(*span)]):
            yield span


DETECTORS = (
    *(Detector("password", pattern, _marked, cue) for cue, pattern in _MARKED.items()),
    *(
        Detector("password", rf"\b(?:{command}){_ARGUMENTS}{flag}", _following, cue=command)
        for command, flag in _COMMANDS.items()
    ),
    Detector("password", _SQL, _in_sql, cue=r"(?i:identified\s+(?:with|by)|(?:create|alter) (?:user|role|login))"),
    Detector("password", rf"""{_CALL}[^()]*?,\s*["']""", _argument, cue=_CALL),
)
