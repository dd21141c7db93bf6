"""The fenced blocks of the README and the docs."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def blocks(page, language, heading=""):
    text = (ROOT / page).read_text()
    if heading:
        text = text.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def run_example(page, heading):
    """The names that the section's first Python block defines."""
    exec(blocks(page, "python", heading)[0], names := {})
    return names
