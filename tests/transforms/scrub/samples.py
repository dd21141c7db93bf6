"""Made-up secrets, assembled at run time so that the repository holds none."""

import string

ALNUM = string.ascii_letters + string.digits
BASE64 = ALNUM + "+/"
URL_SAFE = ALNUM + "_-"
HEX = "0123456789abcdef"
CAPITALS = string.ascii_uppercase + "234567"
WORDS = ("summer", "falcon", "harbour", "winter", "monkey", "granite", "welcome", "dragon", "pepper", "london")


def noise(draws, size, alphabet=ALNUM):
    return "".join(draws.choice(alphabet) for _ in range(size))


def uuid(draws):
    return "-".join(noise(draws, size, HEX) for size in (8, 4, 4, 4, 12))


def key(draws):
    """A generated secret of no provider's shape."""
    size, alphabet = draws.choice(((20, ALNUM), (24, ALNUM), (32, ALNUM), (32, HEX), (40, BASE64), (43, URL_SAFE)))
    return draws.choice(ALNUM[:6]) + noise(draws, size - 1, alphabet)


def password(draws):
    """One that a person might choose, or a password manager."""
    word, other = (draws.choice(WORDS) for _ in range(2))
    number, sign = draws.choice((draws.below(90) + 10, 1970 + draws.below(60))), draws.choice("!@#%*")
    return draws.choice(
        (
            f"{word}{number}",
            f"{word.title()}{number}{sign}",
            f"{word.title()}{sign}{number}",
            f"{word.title()}{other.title()}{number}",
            f"{word.title()}_{other}{number}{sign}",
            word.title().translate(str.maketrans("aeio", "@310")) + sign,
            noise(draws, 4) + str(number) + noise(draws, 6),
            noise(draws, 2) + noise(draws, 12, ALNUM + "!@#%^*-_+") + str(number),
        )
    )


def tokens(draws):
    """For each provider, a token that needs no context."""

    def n(size, alphabet=ALNUM):
        return noise(draws, size, alphabet)

    return {
        "1Password": "ops_eyJ" + n(200),
        "age": "AGE-SECRET-KEY-1" + n(58, CAPITALS),
        "Airtable": f"pat{n(14)}.{n(64, HEX)}",
        "Alibaba": "LTAI" + n(20),
        "Anthropic": "sk-ant-api03-" + n(93, URL_SAFE) + "AA",
        "Atlassian": "ATATT3" + n(180, URL_SAFE) + "=" + n(8, CAPITALS),
        "AWS": "AKIA" + n(16, CAPITALS),
        "Azure": f"{n(3)}8Q~{n(34)}",
        "Azure, services": f"{n(52)}JQQJ99{n(26)}",
        "Brevo": f"xkeysib-{n(64, HEX)}-{n(16)}",
        "Buildkite": "bkua_" + n(40, HEX),
        "Databricks": "dapi" + n(32, HEX),
        "DigitalOcean": "dop_v1_" + n(64, HEX),
        "Discord": f"MT{n(24)}.G{n(5)}.{n(38, URL_SAFE)}",
        "Docker": "dckr_pat_" + n(27, URL_SAFE),
        "Doppler": "dp.pt." + n(43),
        "Dropbox": "sl.B" + n(135, URL_SAFE),
        "Dynatrace": f"dt0c01.{n(24, CAPITALS)}.{n(64, CAPITALS)}",
        "Facebook": f"EAAG{n(40)}ZC{n(100)}ZDZD",
        "Figma": "figd_" + n(40, URL_SAFE),
        "Firebase": f"AAAA{n(7)}:APA91b{n(134, URL_SAFE)}",
        "Fly.io": "fo1_" + n(43, URL_SAFE),
        "GitHub": "ghp_" + n(36),
        "GitHub, fine-grained": "github_pat_" + n(22) + "_" + n(59),
        "GitLab": "glpat-" + n(20, URL_SAFE),
        "Google": "AIza" + n(35, URL_SAFE),
        "Google OAuth": "GOCSPX-" + n(28, URL_SAFE),
        "Grafana": "glsa_" + n(32) + "_" + n(8, HEX),
        "Groq": "gsk_" + n(52),
        "Heroku": "HRKU-AA" + n(58, URL_SAFE),
        "HubSpot": "pat-na1-" + uuid(draws),
        "Hugging Face": "hf_" + n(34, string.ascii_letters),
        "JFrog": "AKCp" + n(69),
        "JSON Web Token": f"eyJ{n(33, URL_SAFE)}.eyJ{n(60, URL_SAFE)}.{n(43, URL_SAFE)}",
        "Linear": "lin_api_" + n(40),
        "Mailchimp": n(32, HEX) + "-us14",
        "Mailgun": "key-" + n(32, HEX),
        "Mapbox": f"sk.eyJ{n(60)}.{n(22, URL_SAFE)}",
        "New Relic": "NRAK-" + n(27, CAPITALS),
        "npm": "npm_" + n(36),
        "NuGet": "oy2" + n(43, CAPITALS).lower(),
        "OpenAI": "sk-" + n(48),
        "OpenAI, project": "sk-proj-" + n(120, URL_SAFE),
        "Pinecone": f"pcsk_{n(6)}_{n(63)}",
        "PlanetScale": "pscale_tkn_" + n(43, URL_SAFE),
        "Postman": f"PMAK-{n(24, HEX)}-{n(34, HEX)}",
        "Pulumi": "pul-" + n(40, HEX),
        "PyPI": "pypi-AgEI" + n(150, URL_SAFE),
        "RubyGems": "rubygems_" + n(48, HEX),
        "SendGrid": f"SG.{n(22, URL_SAFE)}.{n(43, URL_SAFE)}",
        "Sentry": "sntryu_" + n(64, HEX),
        "Shopify": "shpat_" + n(32, HEX),
        "Slack": f"xoxb-{n(12, string.digits)}-{n(13, string.digits)}-{n(24)}",
        "SonarQube": "squ_" + n(40, HEX),
        "Square": "sq0atp-" + n(22, URL_SAFE),
        "Stripe": "sk_live_" + n(24),
        "Supabase": f"sb_secret_{n(22)}_{n(8)}",
        "Tailscale": f"tskey-auth-{n(17)}-{n(33)}",
        "Telegram": f"{n(10, string.digits)}:AA{n(33, URL_SAFE)}",
        "Tencent": "AKID" + n(32),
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
