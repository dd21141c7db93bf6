"""How each model family lays out a repository's files. One entry adds a template."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.syntax.languages import comment
from fimbeam.transforms.tokenizers.presets import Preset

Fields = list[tuple[str, str]]
"""Control tokens by role, each with the text that follows it."""
Heading = Callable[[Document], str]
"""Gives the line that stands before a file's code, without its line end; empty where there is none."""

_STARS = {0: "0", 10: "1-10", 100: "10-100", 1000: "100-1000"}
"""By the most that each bucket holds."""


def _path(document: Document) -> str:
    # A heading is taken off again at the first line end.
    return document.path.replace("\n", " ")


def _path_comment(document: Document) -> str:
    return comment(_path(document), document.language) if document.path else ""


def no_heading(document: Document) -> str:
    return ""


@dataclass(frozen=True, kw_only=True)
class Template:
    name: str
    spellings: Mapping[str, str] = field(default_factory=dict)
    """The roles that it needs beyond those of file-level examples."""
    heading: Heading = _path
    after_repo: str = ""
    between: str = ""
    """Text after each file but the last."""
    separator: Literal["before", "after", ""] = ""
    """On which side of each file a token stands. After a file, it takes the end token's place."""
    separator_role: str = "file_sep"
    prefix_holds: Literal["code", "heading", "everything"] = "code"
    rearranges: Literal["any", "last"] = "any"
    """Which files of an example may be rearranged."""
    joins_files: bool = True
    metadata_rate: float = 1
    fim_share: float = 1

    def names(self, document: Document, draws: Draws, rate: float) -> tuple[Fields, Heading]:
        """What opens an example that begins with the document, and what heads its files."""
        if not draws.chance(rate):
            return [], no_heading
        named = "repo_name" in self.spellings and document.repo
        return [("repo_name", document.repo + self.after_repo)] if named else [], self.heading


class MetadataHeader(Template):
    """Each field is drawn on its own. The last one's value is the heading: no control token parts it from the code."""

    def names(self, document: Document, draws: Draws, rate: float) -> tuple[Fields, Heading]:
        stars = [*_STARS.values(), "1000+"][bisect_left(list(_STARS), document.stars)]
        values = {"repo_name": document.repo.replace("\n", " "), "file_name": _path(document), "stars": stars}
        fields = [(role, value) for role, value in values.items() if draws.chance(rate) and value]
        if not fields:
            return [], no_heading
        role, value = fields.pop()
        return [*fields, (role, "")], lambda _: value


TEMPLATES = {
    template.name: template
    for template in [
        Template(
            name="starcoder2",
            spellings={"repo_name": "<repo_name>", "file_sep": "<file_sep>"},
            separator="before",
            prefix_holds="heading",
            metadata_rate=0.5,
            fim_share=0.5,
        ),
        Template(
            name="qwen",
            spellings={"repo_name": "<|repo_name|>", "file_sep": "<|file_sep|>"},
            after_repo="\n",
            between="\n",
            separator="before",
            rearranges="last",
        ),
        Template(name="deepseek", heading=_path_comment, between="\n", prefix_holds="everything", rearranges="last"),
        Template(name="codegemma", spellings={"file_sep": "<|file_separator|>"}, separator="after"),
        Template(
            name="mellum",
            spellings={"file_name": "<filename>"},
            separator="before",
            separator_role="file_name",
            rearranges="last",
        ),
        MetadataHeader(
            name="starcoder",
            spellings={"repo_name": "<reponame>", "file_name": "<filename>", "stars": "<gh_stars>"},
            prefix_holds="everything",
            joins_files=False,
            metadata_rate=0.2,
        ),
    ]
}


def template_for(spec: ExampleSpec, preset: Preset) -> Template:
    if spec.repo.template != "preset":
        return TEMPLATES[spec.repo.template]
    return TEMPLATES[preset.repo_template or "starcoder2"]
