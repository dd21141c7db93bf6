import base64
import re
import tomllib
from ipaddress import IPv4Address

import pytest

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.scrub.scrub import scrub_document, scrub_text
from fimbeam.transforms.scrub.settings import ScrubSettings
from fimbeam.transforms.scrub.stand_ins import StandIns
from tests.transforms.scrub import samples

DEFAULT = ScrubSettings()
TOKENS = ["ghp_" + samples.noise(Draws(seed), 36) for seed in range(50)]
GUESSABLE = [
    ('password = "{}"', "falcon" + "42", "Winter" + "2019!"),
    ('password = "{}"', "C0rr3ct-H0rse" + "-B4ttery-St4ple", "Tr0ub4dor-4nd" + "-M0r3-W0rd5"),
    ('password = "{}"', *(samples.noise(Draws(seed), 32, samples.HEX) for seed in (1, 2))),
    ('"auth": "{}"', *(base64.b64encode(b"deploy:falcon%d" % year).decode() for year in (2019, 2020))),
    ("Ask {}.", "ann@corp.com", "bob@corp.com"),
    ("ping {}", "81.2.69.160", "81.2.69.161"),
    ("ping {}", "2a02:6b8::11", "2a02:6b8::12"),
]


def scrubbed(text, stand_ins=None):
    return scrub_text(text, DEFAULT, stand_ins=stand_ins)


def test_a_key_has_a_stand_in_of_its_own_in_every_text():
    stand_ins = [scrubbed(token) for token in TOKENS]
    assert len(set(stand_ins)) == 50
    assert all(re.fullmatch("REDACTED_KEY_[0-9A-F]{8}", it) for it in stand_ins)
    assert scrubbed(f"a/{TOKENS[0]}\n{TOKENS[1]}") == f"a/{stand_ins[0]}\n{stand_ins[1]}"


@pytest.mark.parametrize(("line", "one", "other"), GUESSABLE)
def test_a_stand_in_says_nothing_of_a_guessable_value(line, one, other):
    assert scrubbed(line.format(one) + "\n") == scrubbed(line.format(other) + "\n")


@pytest.mark.parametrize(("line", "one", "other"), GUESSABLE)
def test_guessable_values_differ_between_files_and_within_one(line, one, other):
    assert len({scrubbed(f"{line.format(one)}\n# {number}").partition("\n")[0] for number in range(10)}) == 10
    first, second, third = scrubbed("\n".join(map(line.format, (one, other, one)))).splitlines()
    assert first == third != second


def test_copies_of_a_file_stay_copies():
    text = "\n".join(line.format(value) for line, value, _ in GUESSABLE)
    one, other = (scrub_document(Document(name, f"{name}/ann@corp.com", text), DEFAULT)[0] for name in "ab")
    assert one.text == other.text != text


def test_the_files_of_a_folder_stay_together():
    assert scrubbed("users/ann@corp.com/a.py").removesuffix("a.py") == scrubbed("users/ann@corp.com/")


def test_two_versions_of_a_file_can_share_their_stand_ins():
    stand_ins, old = StandIns(), "\n".join(line.format(value) for line, value, _ in GUESSABLE)
    old, new = scrubbed(old, stand_ins), scrubbed(f"Ask eve@corp.com.\n{old}", stand_ins)
    added, _, rest = new.partition("\n")
    assert rest == old
    assert added not in old


def test_the_keys_of_a_table_stay_apart_when_a_range_runs_out():
    examples = [f"192.0.2.{last}" for last in range(1, 255)]
    addresses = [str(IPv4Address("81.102.69.1") + 256 * (n % 100) + n // 100) for n in range(1000)]
    table = tomllib.loads(scrubbed("".join(f'"{address}:80" = 1\n' for address in examples + addresses)))
    assert len(table) == 1254
    assert not any(key.startswith("81.") for key in table)
