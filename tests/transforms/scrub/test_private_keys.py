import ast
import base64
import json

import pytest

from fimbeam.transforms.core.draws import Draws
from tests.transforms.scrub.plain import scrubbed
from tests.transforms.scrub.samples import key_lines

GONE = "REDACTED_PRIVATE_KEY"
LINES = key_lines(Draws("key"))
BEGIN, *BODY, END = LINES


@pytest.mark.parametrize(
    "joint",
    ["\n", " ", "", "\\n", "\\\\n", "\\r\\n", "\n    ", "\n// ", "\n * ", "\n# ", "&#10;", "<br>", "\\n\\\n",
     '\\n" +\n  "', '\\n"\n  "', "',\n  '", '\\n");\nb.append("', '";\npem+="'],
)  # fmt: skip
@pytest.mark.parametrize("last", [4, 12, 40])
def test_the_body_goes_however_its_lines_are_joined(joint, last):
    for seed in range(20):
        lines = key_lines(Draws(seed), last=last)
        assert scrubbed(joint.join(lines)).replace("/", "") == joint.join([BEGIN, GONE, END]).replace("/", "")


@pytest.mark.parametrize("label", ["PRIVATE KEY", "EC PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
def test_every_label(label):
    lines = key_lines(Draws(label), label)
    assert scrubbed("\n".join(lines)) == f"{lines[0]}\n{GONE}\n{lines[-1]}"


def test_header_fields_stay_and_a_checksum_goes():
    fields = "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F1E2D3C4B5A69788796A5B4C3D2E1F0\n"
    assert scrubbed("\n".join([BEGIN, fields, *BODY, "=a1B2", END])) == "\n".join([BEGIN, fields, GONE, END])


def test_json_that_escapes_slashes_and_signs():
    text = json.dumps("\n".join(LINES)).replace("/", "\\/").replace("=", "\\u003d")
    assert json.loads(scrubbed(text)) == f"{BEGIN}\n{GONE}\n{END}"


def test_quotes_that_change_between_lines_still_pair():
    text = f"""("{BEGIN}{BODY[0]}" + '{BODY[1]}{END}')"""
    assert scrubbed(text) == f"""("{BEGIN}{GONE}" + '{GONE}{END}')"""
    ast.parse(scrubbed(text))


def test_a_key_that_is_cut_off_goes_and_the_code_after_it_stays():
    code = '"\nreturn loadPrivateKeyFromString(pem)\n'
    assert scrubbed("\n".join([BEGIN, *BODY[:2]]) + code) == f"{BEGIN}\n{GONE}{code}"


def test_putty_and_a_key_in_base64_again():
    assert scrubbed("\n".join(["Private-Lines: 4", *BODY[:4]])) == f"Private-Lines: 4\n{GONE}"
    encoded = base64.b64encode("\n".join(LINES).encode()).decode()
    assert scrubbed(f"client-key-data: {encoded}\n") == f"client-key-data: {GONE}\n"


@pytest.mark.parametrize(
    "text",
    [
        f'pem.replace("{BEGIN}", "").replaceAllLineSeparators().replace("{END}", "")',
        f'"{BEGIN}\\n" + encodedPkcs8KeyMaterial + "\\n{END}"',
        "\n".join(key_lines(Draws(0), "CERTIFICATE")),
        "\n".join(key_lines(Draws(0), "PUBLIC KEY")),
    ],
)
def test_code_about_keys_and_public_material_stay(text):
    assert scrubbed(text) == text
