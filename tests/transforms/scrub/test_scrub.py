import ast
import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.scrub.scrub import scrub_batch, scrub_document, scrub_text
from fimbeam.transforms.scrub.settings import ScrubSettings
from fimbeam.transforms.staging.batch import Batch
from tests.transforms.scrub import samples
from tests.transforms.scrub.plain import scrubbed, unnumbered

DEFAULT = ScrubSettings()
TOKENS = samples.tokens(Draws("tokens"))
TOKEN = TOKENS["GitHub"]
HASH = samples.noise(Draws("hash"), 40, samples.HEX)


def scrub(document, settings):
    document, replaced = scrub_document(document, settings)
    return document, Counter(kind for _, kind in replaced)


@pytest.mark.parametrize("provider", TOKENS)
def test_a_providers_token_goes_whole_wherever_it_stands(provider):
    for line in ("{}", 'x = "{}"', "# é {}, and", '"one\\n{}\\n"', "?q=a%20{}&b", "MY_{}", "<a>{}</a>"):
        assert scrubbed(line.format(TOKENS[provider])) == line.format("REDACTED_KEY")


CONTEXTS = dict(samples.in_context(Draws("contexts")))


@pytest.mark.parametrize("line", CONTEXTS)
def test_context_gives_a_secret_away(line):
    assert scrubbed(line.format(CONTEXTS[line])) in (line.format("REDACTED_KEY"), line.format("REDACTED_PASSWORD"))


@pytest.mark.parametrize(
    "text",
    [
        f'commit = "{HASH}"',
        f'"integrity": "sha512-{samples.noise(Draws(1), 86, samples.BASE64)}=="',
        'id = "3f2b8c1e-9a47-4d06-b5e3-7c1d0a6f8e92"',
        'token = "ghp_' + "x" * 36 + '"',
        'api_key = "your-api-key-goes-here-please"',
        'secret = "DJANGO_SECRET_KEY_NAME_2024"',
        'token = "/var/run/secrets/kubernetes.io/serviceaccount/token"',
        "def sign(private_key: MLDSA44Ed25519PrivateKey): ...",
        "cert.PrivateKey = testEd25519PrivateKey",
        "token = _mm512_maskz_cvtsepi64_epi8(a)",
        "token = rx_q2->tx_dma_cfg_v2_idx;",
        "task-" + "0123456789abcdef" * 2,
        "http://localhost:8080/a@b",
        "http://localhost:8080?to=a@b",
        "db://user:${PASSWORD}@host db://user:$PW@host db://u:{pw}@host db://u:%s@host db://u:#{pw}@host",
        "db://user:password@host db://user:****@host db://u:%(pw)s@host db://u:{{pw}}@host",
        '"login?user=" + user + "&password=" + password',
    ],
)
def test_look_alikes_stay(text):
    assert scrubbed(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("http://jane:p@ssw0rd@corp.com/x", "http://jane:REDACTED_PASSWORD@corp.com/x"),
        ("imap://jane@corp.com:h4x@mail.corp.com", "imap://user@example.com:REDACTED_PASSWORD@mail.corp.com"),
        (f"https://bot:{TOKEN}@corp.com", "https://bot:REDACTED_KEY@corp.com"),
        (
            f"s3://{TOKENS['AWS']}:a/{samples.noise(Draws(2), 38)}@bucket",
            "s3://REDACTED_KEY:REDACTED_KEY@bucket",
        ),
    ],
)
def test_neighbours_in_a_url_are_kept_apart(text, expected):
    assert scrubbed(text) == expected


def test_letters_that_no_word_starts_with_look_random():
    value = "Mhebpasv" + "0WrmFyZF" + "TkgomUln"
    assert scrubbed(f'token = "{value}"') == 'token = "REDACTED_KEY"'


def test_planted_secrets_go_and_the_code_still_parses():
    for _, piece, secret in samples.planted(Draws("planted")):
        for quote, parse in (repr, ast.literal_eval), (json.dumps, json.loads):
            assert secret not in parse(scrubbed(quote(piece)))


def test_every_field_is_scrubbed_and_counted():
    document = Document(f"https://{TOKEN}@github.com/a/b", "img/icon@2x.png", "ann@corp.com", description=TOKEN)
    document, counts = scrub(document, DEFAULT)
    assert [unnumbered(it) for it in (document.repo, document.path, document.text, document.description)] == [
        "https://REDACTED_KEY@github.com/a/b",
        "img/icon@2x.png",
        "user@example.com",
        "REDACTED_KEY",
    ]
    assert counts == {"key": 2, "email": 1}


@pytest.mark.parametrize("provider", ["AWS", "GitHub", "GitLab", "OpenAI", "Slack", "Stripe"])
def test_a_token_goes_from_the_name_of_a_folder_or_a_file(provider):
    for name in ("keys/{}/a.py", "keys/{}"):
        assert scrubbed(name.format(TOKENS[provider])) == name.format("REDACTED_KEY")


def test_replacements_are_listed_by_their_lines_as_read():
    key = "\n".join(samples.key_lines(Draws("lines")))
    text = f"#!/bin/sh\n# Copyright 2020 Ann\n# MIT licence\n\nA={TOKEN}\n{key}\n\nmail ann@corp.com 81.2.69.160\n"
    documents = [Document("r", f"{TOKEN}.sh", text, columns={"by": "ann@corp.com"}), Document("r", "b.py", "x = 1\n")]
    batch = scrub_batch(Batch(documents), ScrubSettings(strip_license_headers=True))
    assert {(it.repo, it.path) for it in batch.replacements} == {("r", batch.documents[0].path)}
    assert [(it.line, it.kind) for it in batch.replacements] == [
        (0, "email"),
        (0, "key"),
        (2, "license_header"),
        (5, "key"),
        (7, "private_key"),
        (14, "email"),
        (14, "ip_address"),
    ]
    assert batch.tally.under("scrubbed") == Counter(it.kind for it in batch.replacements)


def test_a_clean_document_is_returned_as_it_is():
    document = Document("r", "a.py", "# Copyright 2020 Ann\nx = 1\n")
    assert scrub(document, DEFAULT) == (document, {})


def test_licence_headers_go_when_asked():
    document, counts = scrub(
        Document("r", "a.py", "# Copyright 2020 Ann\nx = 1\n"), ScrubSettings(strip_license_headers=True)
    )
    assert (document.text, counts) == ("x = 1\n", {"license_header": 1})


def test_kinds_choose_what_is_replaced():
    text = scrub_text(f"{TOKEN} ann@corp.com", ScrubSettings(kinds=("key",)))
    assert unnumbered(text) == "REDACTED_KEY ann@corp.com"
    with pytest.raises(RequestError, match="no kind 'emails'"):
        ScrubSettings(kinds=("emails",))


PIECES = [piece for _, piece, _ in samples.planted(Draws("pieces"))][-25:]
PIECES += [
    *"@.:/\\\"' \n=-_é中%n1",
    "://",
    "token=",
    "ann@corp.com",
    "81.2.69.160",
    "2a02:6b8::11",
    "REDACTED_KEY",
    TOKEN,
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_scrubbing_twice_changes_nothing_more(text):
    once = scrub_text(text, DEFAULT)
    assert scrub_text(once, DEFAULT) == once


UNITS = [
    "@",
    "a@",
    "a.",
    "1.",
    "://a:",
    "\\",
    "token= ",
    "eyJ",
    "BEGIN PRIVATE KEY----- a ",
    "mysql ",
    "kind: Secret\n",
]


@pytest.mark.parametrize("unit", UNITS)
def test_a_huge_line_of_near_misses_comes_back(unit):
    text = unit * (300_000 // len(unit))
    assert scrubbed(text) == text
