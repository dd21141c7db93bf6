"""Keys and tokens that need no name: their shape, or their place in a URL or a header, gives them away."""

from fimbeam.transforms.scrub.detector import Detector, Match, Spans, past_escape, starts_word
from fimbeam.transforms.scrub.randomness import looks_random

# Tokens that their own shape gives away. None starts with a counted repeat, which would multiply RE2's states.
_PROVIDERS = {
    "1Password": r"ops_eyJ[\w+/=-]{100,}",
    "age": r"AGE-SECRET-KEY-1[0-9A-Z]{58}",
    "Airtable": r"pat[0-9A-Za-z]{14}\.[0-9a-f]{64}",
    "Alibaba": r"LTAI[0-9A-Za-z]{16,}",
    "Anthropic, OpenAI, OpenRouter": r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{32,}|sk-[0-9A-Za-z]{32,}",
    "Atlassian": r"AT(?:ATT|CTT)3[\w=-]{100,}",
    "AWS": r"(?:AKIA|ASIA|ABIA|ACCA)[0-9A-Z]{16}\b",
    "Azure": r"[0-9A-Za-z.~-]*\dQ~[\w.~-]{31,34}|[0-9A-Za-z]+JQQJ99[0-9A-Za-z]{20,}",
    "Brevo": r"x(?:keys|smtps)ib-[0-9a-f]{64}-[0-9A-Za-z]{16}",
    "Buildkite, CircleCI": r"bk[a-z]{2}_[0-9a-f]{40}|CCIP(?:AT|RJ)_\w{50,}",
    "Databricks": r"dapi[0-9a-f]{32}(?:-\d)?",
    "DigitalOcean": r"do[opr]_v1_[0-9a-f]{64}",
    "Discord": r"[MNO][DTjz][0-9A-Za-z]{21,}\.[\w-]{6}\.[\w-]{27,}",
    "Docker": r"dckr_[op]at_[\w-]{27,}",
    "Doppler": r"dp\.(?:pt|st|sa|ct)\.[\w.]{40,}",
    "Dropbox": r"sl\.(?:u\.)?[A-Z][\w-]{120,}",
    "Dynatrace": r"dt0[a-z]\d\d\.[0-9A-Z]{24}\.[0-9A-Z]{64}",
    "Facebook": r"EAA[B-Z][0-9A-Za-z]+Z[ABCD][0-9A-Za-z]{60,}ZDZD",
    "Figma, Netlify, NVIDIA": r"(?:figd_|nfp_|nvapi-)[\w-]{36,}",
    "Firebase": r"[0-9A-Za-z-]+:APA91b[\w-]{100,}",
    "Fly.io": r"fo1_[\w-]{43}|fm[12][ar]?_[\w+/]{100,}=*",
    "GitHub": r"gh[pousr]_[0-9A-Za-z]{36,}|github_pat_\w{50,}",
    "GitLab": r"gl(?:pat|ptt|dt|rt|cbt|oas|soat)-[\w-]{20,}(?:\.\w{2}\.\w{9})?",
    "Google": r"AIza[\w-]{35,}|GOCSPX-[\w-]{28,}|ya29\.[\w.-]{40,}|1//0[\w-]{40,}",
    "Grafana": r"gl(?:sa|c)_[\w+/=]{32,}",
    "Groq, Perplexity, Replicate, xAI": r"(?:gsk_|pplx-|r8_|xai-)[0-9A-Za-z]{37,}",
    "HashiCorp": r"hv[sbr]\.[\w-]{24,}|[0-9A-Za-z]+\.atlasv1\.[\w=-]{60,}",
    "Heroku": r"HRKU-[\w-]{36,}",
    "HubSpot": r"pat-(?:na|eu)\d-[0-9a-f-]{36}",
    "Hugging Face": r"(?:hf|api_org)_[0-9A-Za-z]{34,}",
    "JFrog": r"AKCp[0-9A-Za-z]{60,}|cmVmdGtu[0-9A-Za-z]{50,}",
    "JSON Web Token": r"eyJ[\w-]{10,}\.ey[\w-]{10,}\.[\w-]{16,}",
    "LangSmith, Pinecone, Tavily": r"(?:lsv2_(?:pt|sk)_|pcsk_|tvly-)[\w-]{32,}",
    "Linear, Notion": r"(?:lin_api|ntn)_[0-9A-Za-z]{40,}",
    "Mailchimp": r"[0-9a-f]+-us\d\d?\b",
    "Mailgun": r"key-[0-9a-f]{32}\b",
    "Mapbox": r"sk\.eyJ[\w-]{20,}\.[\w-]{20,}",
    "New Relic": r"NR(?:AK|II|IQ)-[\w-]{27,}",
    "npm": r"npm_[0-9A-Za-z]{36,}",
    "NuGet": r"oy2[a-z0-9]{43}\b",
    "PlanetScale": r"pscale_(?:tkn|pw|oauth)_[\w-]{32,}",
    "Postman": r"PMAK-[0-9a-f]{24}-[0-9a-f]{34}",
    "Pulumi": r"pul-[0-9a-f]{40}",
    "PyPI": r"pypi-Ag[\w-]{50,}",
    "RubyGems": r"rubygems_[0-9a-f]{48}",
    "SendGrid": r"SG\.[\w-]{22}\.[\w-]{43,}",
    "Sentry": r"sntry[su]_[\w+/=]{60,}",
    "Shopify": r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}",
    "Slack": r"x(?:ox[abeoprs]|app)-\d[0-9A-Za-z-]{16,}",
    "SonarQube": r"sq[apu]_[0-9a-f]{40}",
    "Square": r"sq0(?:atp|csp)-[\w-]{22,}",
    "Stripe": r"[sr]k_(?:live|test)_[0-9A-Za-z]{20,}|whsec_[0-9A-Za-z+/]{32,}",
    "Supabase": r"sb_secret_[\w-]{28,}|sbp_[0-9a-f]{40}",
    "Tailscale": r"tskey-[a-z]+-[0-9A-Za-z]+-[0-9A-Za-z]{20,}",
    "Telegram": r"(?:bot)?\d+:AA[\w-]{33,}",
    "Tencent": r"AKID[0-9A-Za-z]{32}\b",
    "Twilio": r"SK[0-9a-f]{32}\b",
}
# Secrets that what comes before them gives away. The group is the secret.
_MARKED = (
    r"hooks\.slack\.com/(?:services|workflows|triggers)/([0-9A-Za-z/]{30,})",
    r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{60,})",
    r"webhook\.office\.com/[\w@/-]+/IncomingWebhook/([0-9a-f]{32})",
    r"https?://([\w-]{20,})(?::x-oauth-basic|:)?@\w",
    r"://[\w.-]*:([0-9A-Za-z][0-9A-Za-z+]*/[0-9A-Za-z+/]{8,}=*)@\w",
    r"A[KS]IA[0-9A-Z]{16}[^\w+/]{1,20}([0-9A-Za-z+/]{40})(?:[^\w+/]|$)",
    r"(?:AccountKey|SharedAccessKey)=([0-9A-Za-z+/]{40,}=*)",
    r"(?:[?&;]sig|X-Amz-Signature)=([0-9A-Za-z%]{40,})",
    r"(?:[Bb]earer|Basic|(?i:authorization)\W{1,6}\w+) ([\w+/.~-]{20,}=*)",
)


def _token(match: Match) -> Spans:
    # Templates such as ghp_xxxxxxxx are documentation.
    if starts_word(match.string, match.start()) and len(match[0]) >= 20 and len(set(match[0][-16:])) > 4:
        yield past_escape(match.string, match.start()), match.end()


def _random_value(match: Match) -> Spans:
    if looks_random(match[1]):
        yield match.span(1)


DETECTORS = (
    *(Detector("key", pattern, _token) for pattern in _PROVIDERS.values()),
    *(Detector("key", pattern, _random_value) for pattern in _MARKED),
)
