"""Scrubbing, with each stand-in's number left out, for the tests that are about what is found."""

import re

from fimbeam.transforms.scrub.scrub import scrub_text
from fimbeam.transforms.scrub.settings import ScrubSettings

NUMBERED = {
    r"(REDACTED_[A-Z_]+?)_[0-9A-F]{8}": r"\1",
    r"user\d+@example\.com": "user@example.com",
    r"(?:192\.0\.2|198\.51\.100|203\.0\.113)\.\d+": "IPV4",
    r"2001:db8::[0-9a-f]+:[0-9a-f]+": "IPV6",
}


def unnumbered(text):
    for pattern, plain in NUMBERED.items():
        text = re.sub(pattern, plain, text)
    return text


def scrubbed(text):
    return unnumbered(scrub_text(text, ScrubSettings()))
