"""llama.cpp's /infill, as llama.vim calls it. The server encodes every part of a request on its own."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.objectives.completion.editors.base import Editor, Part, Window, last_lines, within
from fimbeam.transforms.objectives.completion.holes import Hole
from fimbeam.transforms.objectives.completion.source import Snippet
from fimbeam.transforms.objectives.text import join
from fimbeam.transforms.syntax.lines import Lines
from fimbeam.transforms.tokenizers.base import Tokenizer

_BATCH = 1024
_PREFIX_LINES, _SUFFIX_LINES = 256, 64
_CHUNKS = 16
_BYTES_AFTER_CURSOR = 8
_HEADER_TOKENS = 16
# The server knows these tokens by their spellings alone.
_REPO_NAMES = ("<|fim_repo|>", "<|repo_name|>", "<fim-repo>", "<REPO>", "<reponame>")
_FILE_SEPARATOR = "<|file_sep|>"


class LlamaCpp(Editor):
    usual_room = _BATCH + _HEADER_TOKENS
    spaces_every_part = True

    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__(tokenizer)
        if self.layout not in ("psm", "spm1"):
            raise RequestError(
                f"llama.cpp builds psm and spm1 prompts, and this model needs {self.layout}. Choose another --editor."
            )
        vocabulary = tokenizer.vocabulary
        self._repo_name = next((vocabulary[name] for name in _REPO_NAMES if name in vocabulary), None)
        self._separator = vocabulary.get(_FILE_SEPARATOR)

    def asked(self, hole: Hole, lines: Lines) -> Hole | None:
        remainder = lines.data[hole.end : hole.untyped[0]]
        if len(remainder) > _BYTES_AFTER_CURSOR:
            return None
        # A line of whitespace is sent empty, so the model writes the indentation.
        return hole._replace(start=lines.starts[hole.line]) if hole.cursor == "indent" else hole

    def window(self, before: str, after: str, room: int) -> Window:
        """Each side is no longer than it must be for the server to keep the same tokens of it."""
        earlier, _, line = last_lines(before, _PREFIX_LINES + 1).rpartition("\n")
        remainder, *later = after.removesuffix("\n").split("\n", _SUFFIX_LINES + 1)[: _SUFFIX_LINES + 1]
        prefix, suffix = earlier + "\n", "\n".join([remainder, "\n".join(later), ""])
        prefix_ids, suffix_ids = self._kept(prefix, line, suffix, room)
        shown_prefix, shown_suffix = (self.tokenizer.decode(ids) for ids in (prefix_ids, suffix_ids))
        whole_lines = last_lines(prefix, shown_prefix.count("\n") + 1)
        for shorter in (shown_prefix, whole_lines):
            if prefix.endswith(shorter) and np.array_equal(self._kept(shorter, line, suffix, room)[0], prefix_ids):
                prefix = shorter
                break
        if suffix.startswith(shown_suffix) and np.array_equal(self.ids(shown_suffix), suffix_ids):
            suffix = shown_suffix
        return Window(prefix + line, suffix)

    def chosen(self, snippets: Iterable[Snippet], document: Document, window: Window, room: int) -> list[Snippet]:
        """Only whole chunks are sent, where a server that is short of context would cut one."""

        def tokens(snippet: Snippet) -> int:
            return sum(len(self.ids(part)) for part in self._chunk(*self.sent([snippet])))

        return within(islice(snippets, _CHUNKS), room - _batch(room) - _HEADER_TOKENS, tokens)

    def sent(self, snippets: list[Snippet]) -> list[Snippet]:
        """The best comes last, as the latest does in the editor."""
        return [snippet._replace(text=snippet.text + "\n") for snippet in reversed(snippets)]

    def prompt(self, snippets: Sequence[Snippet], document: Document, window: Window, room: int) -> Ids:
        earlier, line_end, line = window.prefix.rpartition("\n")
        prefix, suffix = self._kept(earlier + line_end, line, window.suffix, room)
        parts = self.filled(join(prefix, self.ids(line)), suffix)
        return join(*map(self.ids, self._extra(snippets)), self.start, *parts)

    def _kept(self, prefix: str, line: str, suffix: str, room: int) -> tuple[Ids, Ids]:
        quarter = _batch(room) // 4
        suffix_tokens = max(0, quarter - 2 - len(self.ids(line)))
        return self.ids(prefix)[-3 * quarter :], self.ids(suffix)[:suffix_tokens]

    def _extra(self, snippets: Sequence[Snippet]) -> Iterator[Part]:
        if self._repo_name is not None:
            yield from (self._repo_name, "myproject\n")
        for snippet in snippets:
            yield from self._chunk(snippet)
        if self._separator is not None:
            yield from (self._separator, "filename\n")

    def _chunk(self, snippet: Snippet) -> list[Part]:
        if self._separator is None:
            return ["\n\n--- snippet ---\n\n", snippet.text]
        return [self._separator, snippet.path + "\n", snippet.text]


def _batch(room: int) -> int:
    return max(min(_BATCH, room - _HEADER_TOKENS), 4)
