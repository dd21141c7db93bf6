"""Tabby. Its server keeps the end of a long prompt, even where that loses the first sentinel."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.objectives.completion.editors.base import Editor, Window, last_lines, line_comment, within
from fimbeam.transforms.objectives.completion.holes import Hole
from fimbeam.transforms.objectives.completion.source import Snippet
from fimbeam.transforms.objectives.text import join
from fimbeam.transforms.syntax.lines import TEXT_LANGUAGES, Lines

_LINES = 20
_SNIPPET_BYTES = 768
_PROMPT_BYTES = 1536
_WORD = re.compile(rb"\w")


class Tabby(Editor):
    usual_room = _PROMPT_BYTES // 2
    cuts_sentinels = True

    def asked(self, hole: Hole, lines: Lines) -> Hole | None:
        line_end = hole.untyped[0]
        if not _WORD.search(lines.data, hole.end, line_end):
            # Closing brackets leave the suffix, and the suggestion replaces them.
            return hole._replace(end=line_end) if hole.kind != "empty" or hole.end == line_end else None
        return hole if line_end == lines.end(hole.line) else None

    def window(self, before: str, after: str, room: int) -> Window:
        lines = after.split("\n", _LINES)
        suffix = after.removesuffix(lines[-1]) if len(lines) > _LINES else after
        if room < self.usual_room:
            suffix = suffix[: _prompt_bytes(room) // 4]
        prefix = last_lines(before, _LINES + before.endswith("\n"))
        return Window(_tail(prefix, self._prefix_bytes(suffix or "\n", room)), suffix or "\n")

    def chosen(self, snippets: Iterable[Snippet], document: Document, window: Window, room: int) -> list[Snippet]:
        """Without those that the server would cut off whole."""
        if not (mark := _mark(document)):
            return []
        taken = within(snippets, _SNIPPET_BYTES, lambda snippet: snippet.end - snippet.start)
        spare = self._prefix_bytes(window.suffix, room) - len(window.prefix.encode())
        while taken and len(_comments(taken[1:], mark).encode()) >= spare:
            del taken[0]
        return taken

    def prompt(self, snippets: Sequence[Snippet], document: Document, window: Window, room: int) -> Ids:
        texts = {"prefix": _comments(snippets, _mark(document)) + window.prefix, "suffix": window.suffix}
        left = _prompt_bytes(room)
        kept: list[Ids | list[int]] = []
        for name in reversed(self.order):
            text = texts[name] if name in texts else self._spelling(name)
            if (size := len(text.encode())) > left:
                kept.append(self.ids(_tail(text, left)))
                break
            if name in texts:
                kept.append(self.prefix_ids(text) if name == "prefix" else self.ids(text))
            else:
                kept.append([self.tokenizer.role(name)])
            left -= size
        return join(self.start, *reversed(kept))

    def _prefix_bytes(self, suffix: str, room: int) -> int:
        """What is left for the comments and the prefix."""
        later = takewhile("prefix".__ne__, reversed(self.order))
        return _prompt_bytes(room) - sum(
            len((suffix if it == "suffix" else self._spelling(it)).encode()) for it in later
        )

    def _spelling(self, role: str) -> str:
        """A template spells SentencePiece's mark as a space."""
        token = self.tokenizer.tokens[self.tokenizer.role(role)]
        return f" {token[1:]}" if token.startswith("▁") else token


def _prompt_bytes(room: int) -> int:
    return min(_PROMPT_BYTES, 2 * room)


def _mark(document: Document) -> str:
    return "" if document.language in TEXT_LANGUAGES else line_comment(document.language)


def _comments(snippets: Sequence[Snippet], mark: str) -> str:
    texts = (f"Path: {snippet.path}\n{snippet.text}".removesuffix("\n") for snippet in snippets)
    lines = "\n\n".join(texts).split("\n") if snippets else ()
    return "".join(f"{mark} {line}\n" if line else f"{mark}\n" for line in lines)


def _tail(text: str, size: int) -> str:
    """Its last bytes, in whole characters."""
    return text.encode()[-size:].decode(errors="ignore") if size > 0 else ""
