"""Made-up secrets, assembled at run time so that the repository holds none."""

import string

ALNUM = string.ascii_letters + string.digits
BASE64 = ALNUM + "+/"
URL_SAFE = ALNUM + "_-"
HEX = "0123456789abcdef"
CAPITALS = string.ascii_uppercase + "234567"


def noise(draws, size, alphabet=ALNUM):
    return "".join(draws.choice(alphabet) for _ in range(size))


def tokens(draws):
    """For each provider, a token that needs no context."""

    def n(size, alphabet=ALNUM):
        return noise(draws, size, alphabet)

    return {
        "1Password": "ops_eyJ" + n(200),
        "age": "AGE-SECRET-KEY-1" + n(58, CAPITALS),
        "Alibaba": "LTAI" + n(20),
        "Anthropic": "sk-ant-api03-" + n(93, URL_SAFE) + "AA",
        "Atlassian": "ATATT3" + n(180, URL_SAFE) + "=" + n(8, CAPITALS),
        "AWS": "AKIA" + n(16, CAPITALS),
        "Databricks": "dapi" + n(32, HEX),
        "DigitalOcean": "dop_v1_" + n(64, HEX),
        "Docker": "dckr_pat_" + n(27, URL_SAFE),
        "Doppler": "dp.pt." + n(43),
        "GitHub": "ghp_" + n(36),
        "GitHub, fine-grained": "github_pat_" + n(22) + "_" + n(59),
        "GitLab": "glpat-" + n(20, URL_SAFE),
        "Google": "AIza" + n(35, URL_SAFE),
        "Google OAuth": "GOCSPX-" + n(28, URL_SAFE),
        "Grafana": "glsa_" + n(32) + "_" + n(8, HEX),
        "Groq": "gsk_" + n(52),
        "Hugging Face": "hf_" + n(34, string.ascii_letters),
        "JSON Web Token": f"eyJ{n(33, URL_SAFE)}.eyJ{n(60, URL_SAFE)}.{n(43, URL_SAFE)}",
        "Linear": "lin_api_" + n(40),
        "Mailchimp": n(32, HEX) + "-us14",
        "npm": "npm_" + n(36),
        "OpenAI": "sk-" + n(48),
        "OpenAI, project": "sk-proj-" + n(120, URL_SAFE),
        "Postman": f"PMAK-{n(24, HEX)}-{n(34, HEX)}",
        "PyPI": "pypi-AgEI" + n(150, URL_SAFE),
        "RubyGems": "rubygems_" + n(48, HEX),
        "SendGrid": f"SG.{n(22, URL_SAFE)}.{n(43, URL_SAFE)}",
        "Sentry": "sntryu_" + n(64, HEX),
        "Shopify": "shpat_" + n(32, HEX),
        "Slack": f"xoxb-{n(12, string.digits)}-{n(13, string.digits)}-{n(24)}",
        "Square": "sq0atp-" + n(22, URL_SAFE),
        "Stripe": "sk_live_" + n(24),
        "Telegram": f"{n(10, string.digits)}:AA{n(33, URL_SAFE)}",
        "Terraform": f"{n(14)}.atlasv1.{n(67)}",
        "Twilio": "SK" + n(32, HEX),
        "Vault": "hvs." + n(90, URL_SAFE),
    }


def in_context(draws):
    """Pairs of a line with `{}` for the secret, and a secret that only this line gives away."""
    return [
        ("aws_secret_access_key = {}", noise(draws, 40, BASE64)),
        ("export AWS_SECRET_ACCESS_KEY={}", noise(draws, 40, BASE64)),
        ('"client_secret": "{}",', noise(draws, 32, URL_SAFE)),
        ("const apiKey: string = '{}';", noise(draws, 32, HEX)),
        ('headers["X-Auth-Token"] = "{}"', noise(draws, 24)),
        ('API_KEY_PROD = "{}"', noise(draws, 32)),
        ("  password: {}", noise(draws, 24)),
        ("<password>{}</password>", noise(draws, 32)),
        ('#define API_KEY "{}"', noise(draws, 32)),
        ("SECRET_KEY = '{}'", noise(draws, 50, string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)")),
        ("curl -H 'Authorization: Bearer {}'", noise(draws, 40)),
        ("AccountName=a;AccountKey={};", noise(draws, 86, BASE64) + "=="),
        ("https://hooks.slack.com/services/{}", f"T{noise(draws, 8, CAPITALS)}/B{noise(draws, 8)}/{noise(draws, 24)}"),
        ("git clone https://{}@github.com/a/b", noise(draws, 40, HEX)),
        ("postgres://admin:{}@db.internal:5432/app", noise(draws, 12)),
        ("redis://:{}@localhost", "p@" + noise(draws, 6) + "$#!"),
        ("jdbc:mysql://db/app?user=root&password={}&ssl=1", noise(draws, 10)),
        ("Server=db;User Id=sa;Password={};", noise(draws, 10) + "!"),
    ]


def key_lines(draws, label="RSA PRIVATE KEY", last=8):
    body = [noise(draws, 64, BASE64) for _ in range(4)] + [noise(draws, last - 2, BASE64) + "=="]
    return [f"-----BEGIN {label}-----", *body, f"-----END {label}-----"]


def planted(draws):
    """Triples of a name, a piece of code, and what must be gone from it."""
    for name, token in tokens(draws).items():
        yield name, draws.choice(('x = "{}"', "# {}", "run --with={} now", '"a\\n{}"')).format(token), token
    for line, secret in in_context(draws):
        yield line, line.format(secret), secret
    lines = key_lines(draws)
    yield "private key", draws.choice(("\n", "\\n", '\\n" +\n  "', "\n# ")).join(lines), draws.choice(lines[1:-1])
    address = f"{noise(draws, 8)}@{noise(draws, 6, string.ascii_lowercase)}.{draws.choice(('com', 'de', 'co.uk'))}"
    yield "e-mail address", f"Author: <{address}>", address
    address = f"{draws.choice((23, 52, 81, 151, 212))}.{draws.below(256)}.{draws.below(256)}.{1 + draws.below(254)}"
    yield "IP address", f'host = "{address}"', address
