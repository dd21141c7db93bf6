"""How each model family spells a moment. A template is three texts with fields in braces."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from string import Formatter
from typing import NamedTuple

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.objectives.next_edit.moment import Edit, Moment
from fimbeam.transforms.objectives.settings import NextEditSettings
from fimbeam.transforms.syntax.diffs import text_of

_FIELDS = {
    "prompt": ("history", "path", "prefix", "before", "before_cursor", "after_cursor", "original", "suffix", "top"),
    "edit": ("path", "hunk", "old", "new"),
    "answer": ("after",),
}
_TAG = re.compile(r"<[^<>\s]+>")
_SHORTEST_MARKER = 5


class Part(NamedTuple):
    text: str
    is_template: bool = False
    """Only the template's own text can spell a control token."""


@dataclass(frozen=True)
class Template:
    prompt: str
    edit: str
    """One of the history."""
    answer: str
    region_bytes: int = 1050
    context_bytes: int = 450
    """Zed allows 350 and 150 tokens, and counts three bytes as one."""
    reach: int = 1000
    """The most lines of the region on each side of the cursor."""
    top: str = ""
    """Its field's text, where the excerpt begins with the file."""
    no_suffix: str = ""

    def prompt_parts(self, moment: Moment) -> Iterator[Part]:
        is_top = moment.line == moment.prefix.count("\n")
        texts = {
            "path": moment.path,
            "prefix": moment.prefix,
            "before": moment.before,
            "before_cursor": moment.before[: moment.cursor],
            "after_cursor": moment.before[moment.cursor :],
            "original": moment.original if "{original}" in self.prompt else "",
            "suffix": moment.suffix or self.no_suffix,
        }
        history = [part for edit in moment.history[-moment.shown :] for part in self._edit_parts(edit)]
        return _filled(self.prompt, texts, history=history, top=[Part(self.top * is_top, True)])

    def answer_parts(self, moment: Moment) -> Iterator[Part]:
        return _filled(self.answer, {"after": moment.after})

    def region_in(self, answer: str) -> str:
        """An answer may lack its markers, or hold the cursor's."""
        head, tail = self.around_answer
        if head.strip() and head.strip() in answer:
            answer = answer.partition(head.strip())[2].removeprefix("\n")
        answer = answer.partition(tail.strip())[0] if tail.strip() else answer
        cursor = re.search(r"\{before_cursor\}([^{}\n]+)\{after_cursor\}", self.prompt)
        return answer.replace(cursor[1], "") if cursor else answer

    @cached_property
    def around_answer(self) -> list[str]:
        return self.answer.format(after="\0").split("\0")

    @cached_property
    def markers(self) -> list[str]:
        """Its tags and its own lines. Code that spells one would be taken for the template's."""
        own = [self.top, *(text for form in (self.prompt, self.answer) for text, _ in _parsed(form))]
        lines = [line for text in own for line in text.splitlines(keepends=True)]
        tags = [tag for line in lines for tag in _TAG.findall(line)]
        return sorted({*tags, *(line for line in lines if len(line.strip()) >= _SHORTEST_MARKER)})

    def _edit_parts(self, edit: Edit) -> Iterator[Part]:
        old, new = (text_of(edit.above + lines + edit.below) for lines in (edit.removed, edit.added))
        return _filled(self.edit, {"path": edit.path, "hunk": edit.hunk, "old": old, "new": new})


# Zeta 1's instruction is a part of its format, and so stands as its makers wrote it.
TEMPLATES = {
    "zeta2": Template(
        prompt="<[fim-suffix]>{suffix}<[fim-prefix]><filename>edit_history\n{history}\n<filename>{path}\n{prefix}"
        "<<<<<<< CURRENT\n{before_cursor}<|user_cursor|>{after_cursor}=======\n<[fim-middle]>",
        edit="--- a/{path}\n+++ b/{path}\n{hunk}",
        answer="{after}>>>>>>> UPDATED\n",
        no_suffix="\n",
    ),
    "zeta1": Template(
        prompt="### Instruction:\nYou are a code completion assistant and your task is to analyze user edits and then "
        "rewrite an excerpt that the user provides, suggesting the appropriate edits within the excerpt, taking into "
        "account the cursor location.\n\n### User Edits:\n\n{history}### User Excerpt:\n\n```{path}\n{top}{prefix}"
        "<|editable_region_start|>\n{before_cursor}<|user_cursor_is_here|>{after_cursor}<|editable_region_end|>\n"
        "{suffix}```\n\n### Response:\n",
        edit="User edited {path}:\n```diff\n{hunk}\n```\n\n",
        answer="<|editable_region_start|>\n{after}<|editable_region_end|>",
        top="<|start_of_file|>\n",
    ),
    "sweep": Template(
        prompt="{history}<|file_sep|>original/{path}\n{original}<|file_sep|>current/{path}\n{before}"
        "<|file_sep|>updated/{path}\n",
        edit="<|file_sep|>{path}.diff\noriginal:\n{old}updated:\n{new}",
        answer="{after}",
        region_bytes=4096,
        context_bytes=0,
        reach=10,
    ),
}


@cache
def template_of(settings: NextEditSettings) -> Template:
    """The named one, with any texts of the user's own in the place of its."""
    own = {name: text for name in _FIELDS if (text := getattr(settings, name))}
    for name, text in own.items():
        _check(name, text)
    return replace(TEMPLATES[settings.template], **own)


def _check(name: str, text: str) -> None:
    known = ", ".join(f"{{{field}}}" for field in _FIELDS[name])
    try:
        found = [(field, *formatting) for _, field, *formatting in Formatter().parse(text) if field is not None]
    except ValueError:
        raise RequestError(f"next_edit.{name} has a single brace. Write a brace that is no field twice.") from None
    for field, *formatting in found:
        if field not in _FIELDS[name] or any(formatting):
            raise RequestError(f"next_edit.{name} has no field {field!r}, and formats none. It has {known}.")
    fields = [field for field, *_ in found]
    is_whole = {
        "prompt": "history" in fields and ("before" in fields or {"before_cursor", "after_cursor"} <= set(fields)),
        "edit": "hunk" in fields or "new" in fields,
        "answer": fields == ["after"],
    }
    needs = {
        "prompt": "{history}, and {before} or both {before_cursor} and {after_cursor}",
        "edit": "{hunk} or {new}",
        "answer": "{after}, once",
    }
    if not is_whole[name]:
        raise RequestError(f"next_edit.{name} needs {needs[name]}.")


def _filled(form: str, texts: Mapping[str, str], **parts: list[Part]) -> Iterator[Part]:
    for own, field in _parsed(form):
        yield Part(own, True)
        yield from parts[field] if field in parts else [Part(texts.get(field, ""))]


@cache
def _parsed(form: str) -> list[tuple[str, str]]:
    """Each stretch of its own text, with the field that follows."""
    return [(own, field or "") for own, field, _, _ in Formatter().parse(form)]
