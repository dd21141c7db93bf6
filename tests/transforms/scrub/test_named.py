import pytest

from fimbeam.transforms.core.draws import Draws
from tests.transforms.scrub import forms, samples
from tests.transforms.scrub.plain import scrubbed

KEY = samples.noise(Draws("key"), 32)
PASSWORD = "Harbour" + "!1987"


def assert_goes(form, secret):
    assert scrubbed(form.replace("§", secret)).replace("_PASSWORD", "_KEY") == (
        form.replace("§", "REDACTED_KEY").replace("_PASSWORD", "_KEY")
    )


@pytest.mark.parametrize(("_", "form"), forms.each(forms.QUOTED) + forms.each(forms.BARE))
def test_a_password_goes_and_nothing_else(_, form):
    for secret in KEY, PASSWORD, "falcon" + "42":
        assert_goes(form + "\n", secret)


@pytest.mark.parametrize(("_", "form"), forms.each(forms.KEYS))
def test_a_key_goes_and_nothing_else(_, form):
    for alphabet in samples.ALNUM, samples.HEX, samples.BASE64:
        assert_goes(form + "\n", "a" + samples.noise(Draws(form), 39, alphabet))


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("DB_PASSWORD=§", "sunshine"),
        ("connect(user='ops', password='§')", "sunshine"),
        ('password = "§"', "correcthorse" + "batterystaple"),
        ("smtp_password: §", "84736251"),
        ("EMAIL_HOST_PASSWORD = '§'", " ".join(["abcd", "wxyz"] * 2)),
        ("password = '§'", "a(b]c}9$x&<Q"),
        ("password: §  # rotate", "Xy#9&k$2!"),
        ("login?user=a&password=§&next=1", "falcon" + "42"),
        ("password = '§'\ncheck('§')", PASSWORD),
    ],
)
def test_passwords_that_people_choose(form, secret):
    assert_goes(form, secret)


@pytest.mark.parametrize(
    "form", ['key = "§" +\n  "§";', "secret = ('§'\n  '§')", 'key = """§\n  §"""', "key: |\n  §\n  §\n"]
)
def test_every_piece_of_a_long_key_goes(form):
    assert scrubbed(form.replace("§", KEY, 1).replace("§", KEY[::-1])) == form.replace("§", "REDACTED_KEY")


def test_the_name_decides_the_kind():
    text = scrubbed(f'password = "{KEY}"\ntoken = "{KEY[::-1]}"')
    assert text == 'password = "REDACTED_PASSWORD"\ntoken = "REDACTED_KEY"'


@pytest.mark.parametrize(
    "text",
    [
        # Variables and expressions
        "password = password2",
        "def log_in(entry42):\n    password = entry42",
        "connect(user=name, password=args.pw1)",
        "user=form.Name();password=form.Hidden2();",
        "password = base64.b64decode(blob)",
        "render_pass = 0x1F00A2",
        "password = 123456",
        '{"password": 12345678}',
        '"password=" + pw1 + "&next=" + page2',
        "'pwd='.$pw1.'&a=1'",
        'password = f"{prefix}-2024"',
        'val password = "mock1-$number"',
        "password: ${{ secrets.DB2_PASSWORD }}",
        "password: '{{ vault_db1 }}'",
        "password: *default1",
        "DB_PASSWORD=%DB2_PASSWORD%",
        "API_KEY=\nMODEL=gpt-4o-mini",
        "https://$S3_USER:$S3_PASS2@host https://ci:$env:PAT@host db://${USER:-app}@host",
        "docker run -u 1000:1000 -p 8080:80 app; mysql -u root -p shop",
        # Labels, names and places
        '{"password": "Passwort", "newPassword": "Enter 8 characters", "username": "Benutzer"}',
        '{"key.password", "Schl\\u00FCsselkennwort"}',
        'fields = ["password", "password2"]',
        'password = getElementById("step2-field")',
        'RESET_PASSWORD = "auth/reset_password"',
        'password_file = "/run/secrets/db1"',
        'password = "<your password 1>"',
        'api_key = "YOUR_API_KEY_123"',
        'Token("STRING_LITERAL_UTF16_BIG_ENDIAN")',
        'token = "[A-Za-z_][A-Za-z0-9_]*"',
        "password: 'required|min:8', PASS: '#00ff00', imagePullSecret: 'regcred01'",
        'tokenizer = load("Qwen/Qwen2.5-Coder-1.5B")',
        "rename_index('access_tokens', 'idx_91c4e07b5a2fd386')",
        'get "hooks/:secret" => "hooks#run2"',
        "grant them to a role, identified by name, as shown",
        'secret_key = "env(S3_SECRET)"\nsecret: "%app.secret2%"',
        "and then pass `retries=10` to it",
        "<key>LSRequiresIPhoneOS</key>\n<true/>",
        "a login and password manager, identified by name",
        # What is public, and what has a label of its own
        f'public_key = "{KEY}"',
        f'password_hash = "{KEY}"',
        f'token_id = "{KEY}"',
        f'password = "$2b$12${KEY}"',
        f'{{token: current, commit: "{KEY}"}}',
        f'cache(token, "{KEY}")',
        f"key: https://files.internal/{KEY}",
        f"- name: DB_PASSWORD\n  valueFrom: vault\n- name: BUILD\n  value: {KEY}",
        f"<key>Build</key>\n<string>{KEY}</string>",
        f"grant_type=password client_id={KEY}",
        f"- kind: ConfigMap\n  data:\n    build: {KEY}\n- kind: Secret\n",
        f"kind: ConfigMap\ndata:\n  build: {KEY}\n---\nkind: Secret\nmetadata:\n  uid: {KEY}\n",
    ],
)
def test_good_code_stays(text):
    assert scrubbed(text) == text
