"""E-mail addresses, told apart from `icon@2x.png`, `a@b.T`, `this@Outer.name` and `git@host:repo`."""

import re

from fimbeam.transforms.scrub.detector import Detector, Match, Spans, after, before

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

_PATTERN = r"[\w.+%\xc3-\xc5\x80-\xbf-]*\w@[A-Za-z0-9][A-Za-z0-9-]*(?:\.[A-Za-z0-9][A-Za-z0-9-]*)+"
_ESCAPE_END = re.compile(rb"x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-7]{1,3}|[nrtfvab]")
_LEAD_IN = re.compile(rb"(?:[.+\x80-\xbf-]|%[0-9A-F]{2})*+")
_RESERVED = re.compile(rb"(?:.*\.)?(?:example\.\w+|(?:openssh|libssh)\.(?:com|org))")
_NOT_PEOPLE = frozenset((b"git", b"hg", b"this", b"super", b"return", b"noreply", b"no-reply"))
_IN_URL = re.compile(rb"//(?:[^\s/@\"'<>]*:)?\Z")


def _address(match: Match) -> Spans:
    data, start = match.string, match.start()
    if before(match, 1) == b"\\" and (escape := _ESCAPE_END.match(data, start)):
        start = escape.end()
    if lead_in := _LEAD_IN.match(data, start):
        start = lead_in.end()
    name, _, domain = data[start : match.end()].lower().partition(b"@")
    *_, second, ending = domain.rstrip(b"-").split(b".")
    is_domain = ending in _ENDINGS or (len(ending) == 2 and second in _SECOND_LEVELS)
    is_code = after(match, 1) in (b"(", b"_") or name.startswith((b"%", b"self.")) or second == b"self"
    is_login = name in _NOT_PEOPLE or (b"://" in before(match, 100) and _IN_URL.search(before(match, 100)))
    if name and is_domain and not (is_code or is_login or _RESERVED.fullmatch(domain)):
        yield start, start + len(name) + 1 + len(domain.rstrip(b"-"))


DETECTORS = (Detector("email", _PATTERN, _address, lambda n: f"user{n if n > 1 else ''}@example.com"),)
