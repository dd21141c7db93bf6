"""Provider keys and tokens, and passwords in URLs."""

import re

from fimbeam.transforms.scrub.detector import Detector, Match, Spans, after, past_escape, starts_word
from fimbeam.transforms.scrub.randomness import looks_random

# Tokens that their own shape gives away. None starts with a counted repeat, which would multiply RE2's states.
_PROVIDERS = {
    "1Password": r"ops_eyJ[\w+/=-]{100,}",
    "age": r"AGE-SECRET-KEY-1[0-9A-Z]{58}",
    "Alibaba": r"LTAI[0-9A-Za-z]{16,}",
    "Anthropic, OpenAI, OpenRouter": r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{32,}|sk-[0-9A-Za-z]{32,}",
    "Atlassian": r"AT(?:ATT|CTT)3[\w=-]{100,}",
    "AWS": r"(?:AKIA|ASIA|ABIA|ACCA)[0-9A-Z]{16}\b",
    "Databricks": r"dapi[0-9a-f]{32}(?:-\d)?",
    "DigitalOcean": r"do[opr]_v1_[0-9a-f]{64}",
    "Docker": r"dckr_[op]at_[\w-]{27,}",
    "Doppler": r"dp\.(?:pt|st|sa|ct)\.[\w.]{40,}",
    "GitHub": r"gh[pousr]_[0-9A-Za-z]{36,}|github_pat_\w{50,}",
    "GitLab": r"gl(?:pat|ptt|dt|rt|cbt|oas|soat)-[\w-]{20,}(?:\.\w{2}\.\w{9})?",
    "Google": r"AIza[\w-]{35,}|GOCSPX-[\w-]{28,}|ya29\.[\w.-]{40,}|1//0[\w-]{40,}",
    "Grafana": r"gl(?:sa|c)_[\w+/=]{32,}",
    "Groq, Perplexity, Replicate, xAI": r"(?:gsk_|pplx-|r8_|xai-)[0-9A-Za-z]{37,}",
    "HashiCorp": r"hv[sbr]\.[\w-]{24,}|[0-9A-Za-z]+\.atlasv1\.[\w=-]{60,}",
    "Hugging Face": r"(?:hf|api_org)_[0-9A-Za-z]{34,}",
    "JSON Web Token": r"eyJ[\w-]{10,}\.ey[\w-]{10,}\.[\w-]{16,}",
    "Linear, Notion": r"(?:lin_api|ntn)_[0-9A-Za-z]{40,}",
    "Mailchimp": r"[0-9a-f]+-us\d\d?\b",
    "npm": r"npm_[0-9A-Za-z]{36,}",
    "Postman": r"PMAK-[0-9a-f]{24}-[0-9a-f]{34}",
    "PyPI": r"pypi-Ag[\w-]{50,}",
    "RubyGems": r"rubygems_[0-9a-f]{48}",
    "SendGrid": r"SG\.[\w-]{22}\.[\w-]{43,}",
    "Sentry": r"sntry[su]_[\w+/=]{60,}",
    "Shopify": r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}",
    "Slack": r"x(?:ox[abeoprs]|app)-\d[0-9A-Za-z-]{16,}",
    "Square": r"sq0(?:atp|csp)-[\w-]{22,}",
    "Stripe": r"[sr]k_(?:live|test)_[0-9A-Za-z]{20,}|whsec_[0-9A-Za-z+/]{32,}",
    "Telegram": r"(?:bot)?\d+:AA[\w-]{33,}",
    "Twilio": r"SK[0-9a-f]{32}\b",
}
# Secrets that what comes before them gives away. The group is the secret.
_MARKED = (
    r"hooks\.slack\.com/(?:services|workflows|triggers)/([0-9A-Za-z/]{30,})",
    r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{60,})",
    r"A[KS]IA[0-9A-Z]{16}[:,]([0-9A-Za-z+/]{40})",
    r"(?:AccountKey|SharedAccessKey)=([0-9A-Za-z+/]{40,}=*)",
    r"(?:[?&;]sig|X-Amz-Signature)=([0-9A-Za-z%]{40,})",
    r"(?:Bearer|(?i:authorization)\W{1,6}(?:Basic|[Tt]oken)) ([\w+/.~-]{20,}=*)",
)
_NAME = (
    r"(?i:secret|token|passw(?:or)?d|(?:api|access|secret|private|auth|app|master|signing|encryption)[_.-]?key"
    r"|secret_key_base|\b_auth)(?i:[_.-]?(?:prod(?:uction)?|dev|test|live|value|\d))?"
)
_GIVEN = r"""\\?["'\]]{0,2}[ \t]*(?::[ \t]*&?[sS]tr(?:ing)?[ \t]*)?(?:=>|:=|[:=>])\s*"""
_QUOTE = r"""[bru@]?\\?["'`]"""
_ASSIGNED = rf"""{_NAME}(?:{_GIVEN}(?:{_QUOTE})?|[ \t]+{_QUOTE})([\w+/~-][\w+/.~-]{{19,}}=*)"""
_SIGNING_SECRET = r"""SECRET_KEY[ \t]*=[ \t]*["']([^\s"'\\{}]{32,})["']"""
_PASSWORDS = (
    r"""://[^\s:/?"'`<>\\]*:([^\s/"'`<>\\]+)@[\w\[$%{#]""",
    r"""(?:[?&](?:amp;)?(?:password|passwd|pwd)|;(?:Password|Pwd|PWD))=([\w\x80-\xff!@*+.~%^-][^\s&;,"'`<>\\()\[\]{}]*)""",
)
_URL_TOKEN = r"https?://([\w-]{20,})(?::x-oauth-basic|:)?@\w"

# Variables of shells and templates, a row of stars, and a port before a query that holds an address.
_VARIABLE = re.compile(
    rb"\$[A-Za-z_]+|\$\d|%\w+%|%[sv@]?|:\w+|.*(?:[$#]\{|[$%]\(|\{\{).*|[{\[(].*[}\])]|\W+|\d+[?#].*=.*"
)
_NAME_IN_CODE = re.compile(rb"[a-z0-9]*+_[a-z0-9_]*+|[A-Z0-9]*+_[A-Z0-9_]*+|[\w-]*(?:Key|[Ss]ecret|[Tt]oken).*")
_STAND_IN = re.compile(rb"(?i)(?:my|your)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token)|x+|x-oauth-basic|REDACTED\w*")


def _token(match: Match) -> Spans:
    # Templates such as ghp_xxxxxxxx are documentation.
    if starts_word(match.string, match.start()) and len(match[0]) >= 20 and len(set(match[0][-16:])) > 4:
        yield past_escape(match), match.end()


def _random_value(match: Match) -> Spans:
    if looks_random(match[1]):
        yield match.span(1)


def _assigned_value(match: Match) -> Spans:
    is_quoted = match.string[match.start(1) - 1] in b"\"'`"
    # Without quotes it may be an expression, whose names only look random.
    is_expression = after(match, 1) in (b"(", b"[") or b"." in match[1] or b"->" in match[1] + after(match, 1)
    if is_quoted or not (is_expression or _NAME_IN_CODE.fullmatch(match[1][:200])):
        yield from _random_value(match)


def _password(match: Match) -> Spans:
    if not _VARIABLE.fullmatch(match[1][:200]) and not _STAND_IN.fullmatch(match[1]):
        yield match.span(1)


def _key(number: int) -> str:
    return "REDACTED_KEY" if number == 1 else f"REDACTED_KEY_{number}"


DETECTORS = (
    *(Detector("password", pattern, _password, lambda _: "REDACTED_PASSWORD") for pattern in _PASSWORDS),
    *(Detector("key", pattern, _token, _key) for pattern in _PROVIDERS.values()),
    *(Detector("key", pattern, _random_value, _key) for pattern in (*_MARKED, _URL_TOKEN, _SIGNING_SECRET)),
    Detector("key", _ASSIGNED, _assigned_value, _key),
)
