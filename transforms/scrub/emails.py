"""E-mail addresses, told apart from `icon@2x.png`, `a@b.T`, `this@Outer.name` and `git@host:repo`."""

import re

from fimbeam.transforms.scrub.detector import Detector, Match, Spans, after, before, line_before, past_escape

_GENERIC = """
com org net edu gov mil int info biz name pro aero coop museum mobi asia cat app dev xyz tech online site cloud email
club space store shop blog page live life world team systems solutions software digital network ninja rocks codes tools
works studio design agency company group consulting engineering engineer science social zone top vip fun one art wtf lol
"""
# Countries, less those that are far more often a file's extension or an attribute: md, py, so, ps, mk, ml, mm, do.
_COUNTRIES = """
ac ad ae af ag ai al am ao ar as at au az ba bd be bf bg bh bi bj bm bn bo br bs bt bw by bz ca cc cd cf cg ch ci ck cl
cm cn co cr cu cv cx cy cz de dj dk dm dz ec ee eg es et eu fi fj fm fo fr ga gd ge gg gh gi gl gm gp gq gr gs gt gy hk
hn hr ht hu id ie il im in io iq ir is it je jm jo jp ke kg kh kp kr kw ky kz la lb lc li lk ls lt lu lv ly ma mc me mg
mn mo ms mt mu mv mw mx my mz na nc ne nf ng ni nl no np nu nz om pa pe pf pg ph pk pl pm pr pt pw qa re ro rs ru rw sa
sc sd se sg sh si sk sm sn st su sv sy sz tc tf tg th tj tk tl tm tn to tr tt tv tw tz ua ug uk us uy uz va vc ve vg vn
vu ws ye yu za zm zw
"""
_ENDINGS = frozenset((_GENERIC + _COUNTRIES).encode().split())
# Left out above, but plainly a country after one of these, as in `com.py`.
_SECOND_LEVELS = frozenset((b"com", b"org", b"net", b"edu", b"gov", b"co", b"ac"))

# The name may hold accented Latin letters.
_PATTERN = r"[\w.+%\xc3-\xc5\x80-\xbf-]*[\w\x80-\xbf]@[A-Za-z0-9][A-Za-z0-9-]*(?:\.[A-Za-z0-9](?:-*[A-Za-z0-9])*)+"
_WORD = re.compile(rb"\w+")
_LEAD_IN = re.compile(rb"(?>[.+\x80-\xbf-]|%[0-9A-F]{2})*+")
# Domains kept for examples, the names of SSH's algorithms, and a package's version.
_NOT_DOMAINS = re.compile(rb"(?:.*\.)?(?:example\.\w+|(?:openssh|libssh)\.(?:com|org))|v?\d+\.\d.*|self\..*")
_NOT_NAMES = re.compile(rb"git|hg|this|super|return|no-?reply|%.*|self\..*|")
_EXTENSIONS = frozenset(b"json txt pem pub key yml yaml csv gpg asc md xml conf html".split())
_SURE_ENDINGS = (b".com", b".org", b".net", b".edu", b".gov")
# Code up to an operand: an assignment, a call or a `return`, and then no string and no comment.
_BEFORE_OPERAND = re.compile(rb"""[^"'#]*(?:=|\w\(|\breturn |\s[-+*/] )(?:[^"'#]*[-+*/,(\[=])? ?""")
_OF_ALGEBRA = re.compile(rb"^\w\w?@|^[A-Z]_|\.T@|@\w\w?\.")
_OPERATOR = re.compile(rb" [-+*/] ?@|@ [-+*/] ")
_ABOUT_MAIL = re.compile(rb"(?i)mail|author|contact|user|maintainer|owner|admin|\b(?:from|to|cc)\b|^\W*(?:\*|//|--)")
_IN_AUTHORITY = re.compile(rb"""://[^\s/?#"'<>]*\Z""")
_PASSWORD_FOLLOWS = re.compile(rb":[^\s/]*@")


def _address(match: Match) -> Spans:
    start = _start(match)
    name, _, domain = match.string[start : match.end()].partition(b"@")
    domain = _mail_domain(domain)
    if not domain or _NOT_NAMES.fullmatch(name.lower()) or _NOT_DOMAINS.fullmatch(domain.lower()):
        return
    is_sure = domain.lower().endswith(_SURE_ENDINGS)
    is_code = after(match, 1) == b"(" or match.string[start - 1 : start] in (b"$", b"\\")
    is_code |= not is_sure and (after(match, 1) == b"_" or _is_product(match, name, domain))
    # In `ssh://login@host.org` the domain is a host, but in `imap://me@mail.org:password@host` it is not.
    is_login = _IN_AUTHORITY.search(before(match, 200)) and not _PASSWORD_FOLLOWS.match(after(match, 200))
    if not is_code and not is_login:
        yield start, start + len(name) + 1 + len(domain)


def _is_product(match: Match, left: bytes, right: bytes) -> bool:
    """Whether it multiplies matrices, as in `y = H@state.mu`: it stands in code, and its operands are variables."""
    lead = line_before(match.string, match.start(), 120)
    if not _BEFORE_OPERAND.fullmatch(lead) or _ABOUT_MAIL.search(lead):
        return False
    is_variable = not {left.partition(b".")[0], right.partition(b".")[0]}.isdisjoint(_WORD.findall(before(match, 2000)))
    return is_variable or bool(_OF_ALGEBRA.search(match[0]) or _OPERATOR.search(lead + b"@" + after(match, 3)))


def _start(match: Match) -> int:
    """Where the name starts: after the rest of an escape such as `\\n` or `%20`, and after punctuation."""
    lead_in = _LEAD_IN.match(match.string, past_escape(match.string, match.start()))
    return lead_in.end() if lead_in else match.start()


def _mail_domain(name: bytes) -> bytes:
    """The dotted name if mail could go there, without a file's extension after it. Otherwise nothing."""
    rest, _, ending = name.rpartition(b".")
    outer, _, second = rest.lower().rpartition(b".")
    is_known = ending.lower() in _ENDINGS or (len(ending) == 2 and second in _SECOND_LEVELS)
    if is_known and (ending.istitle() or ending.islower() or ending.isupper()):
        return name
    is_file = second in (b"com", b"org", b"edu") or (second in _ENDINGS and ending in _EXTENSIONS)
    return rest if outer and is_file else b""


DETECTORS = (Detector("email", _PATTERN, _address),)
