"""The fenced blocks, headings and links of the README and the docs."""

import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
_FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def fenced(page, heading=""):
    """The language and the text of each block. A page is named from the root, or by an absolute path."""
    text = (ROOT / page).read_text()
    if heading:
        text = text.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return _FENCED.findall(text)


def blocks(page, language, heading=""):
    return [text for kind, text in fenced(page, heading) if kind == language]


def run_example(page, heading):
    """The names that the section's first Python block defines."""
    exec(blocks(page, "python", heading)[0], names := {})
    return names


def save_named_blocks(page, folder):
    """A block whose first line is a comment such as `# rules.py` is a file that the page's commands may use."""
    named = [(match[1], text) for _, text in fenced(page) if (match := re.match(r"# ([\w-]+\.\w+)\n", text))]
    assert len(dict(named)) == len(named), f"Two blocks of {page} have the same file name."
    for name, text in named:
        (folder / name).write_text(text)


def prose(page):
    return _FENCED.sub("", (ROOT / page).read_text())


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    names = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{name}-{number}" if number else name for name, count in names.items() for number in range(count)}


def broken_links(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return broken
