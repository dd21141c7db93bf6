"""The model's own published form. It has no limits, so these are ours, and count characters."""

from collections.abc import Iterable, Sequence

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.objectives.completion.editors.base import Editor, Part, Window, within
from fimbeam.transforms.objectives.completion.source import Snippet
from fimbeam.transforms.objectives.repos.templates import TEMPLATES
from fimbeam.transforms.tokenizers.base import Tokenizer

_PREFIX, _SUFFIX, _SNIPPETS = 1100, 400, 4100


class Plain(Editor):
    usual_room = 1600

    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__(tokenizer)
        own = TEMPLATES.get(tokenizer.preset.repo_template)
        # DeepSeek's path comments need no control token, so they serve a family that has published no form.
        is_usable = own and own.joins_files and own.spellings.keys() <= tokenizer.roles.keys()
        self._template = own if own and is_usable else TEMPLATES["deepseek"]

    def window(self, before: str, after: str, room: int) -> Window:
        """Whole lines, and the cursor's own line however long it is."""
        most = self._scaled(_PREFIX, room)
        if len(before) > most:
            start = before.find("\n", len(before) - most - 1)
            before = before[(start if start >= 0 else before.rfind("\n")) + 1 :]
        most = self._scaled(_SUFFIX, room)
        if len(after) > most:
            after = after[: after.rfind("\n", 0, most) + 1 or most]
        return Window(before, after)

    def chosen(self, snippets: Iterable[Snippet], document: Document, window: Window, room: int) -> list[Snippet]:
        return within(snippets, self._scaled(_SNIPPETS, room), lambda it: len(it.path) + len(it.text))

    def sent(self, snippets: list[Snippet]) -> list[Snippet]:
        """The best comes last, next to the file."""
        return snippets[::-1]

    def prompt(self, snippets: Sequence[Snippet], document: Document, window: Window, room: int) -> Ids:
        if not snippets:
            return self.framed((), *window)
        template, heading = self._template, self._headed(document, "")
        if template.prefix_holds == "everything":
            files = "".join(self._headed(it.source.document, it.text + "\n") for it in snippets)
            return self.framed((), files + heading + window.prefix, window.suffix)
        head = self._head(snippets, document)
        if template.prefix_holds == "heading":
            return self.framed(head, heading + window.prefix, window.suffix)
        return self.framed([*head, heading], *window)

    def _head(self, snippets: Sequence[Snippet], document: Document) -> list[Part]:
        """All before the file's own heading."""
        template, heading = self._template, self._template.heading
        separator = self.tokenizer.role(template.separator_role)
        parts: list[Part] = []
        if "repo_name" in template.spellings:
            parts += [self.tokenizer.role("repo_name"), document.repo + template.after_repo]
        if template.separator == "before":
            parts.append(separator)
        for snippet in snippets:
            parts += [f"{heading(snippet.source.document)}\n{snippet.text}\n", separator]
        return parts

    def _headed(self, document: Document, text: str) -> str:
        return f"{self._template.heading(document)}\n{text}"

    def _scaled(self, characters: int, room: int) -> int:
        return characters * min(room, self.usual_room) // self.usual_room
