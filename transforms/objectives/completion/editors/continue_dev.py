"""Continue. It counts tokens with Llama's or GPT-4's tokenizer, and the model's own stands in for those."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.objectives.completion.editors.base import Editor, Part, Window, line_comment, within
from fimbeam.transforms.objectives.completion.source import Snippet
from fimbeam.transforms.tokenizers.base import Tokenizer

_BUDGET = 1024
_PREFIX_SHARE, _SUFFIX_SHARE = 0.3, 0.2
_SNIPPET_TOKENS = 10
"""What it adds to a snippet's tokens for the path."""
_KNOWN_MARKS = ("python", "ruby", "julia", "r", "yaml", "haskell", "lua", "clojure")
"""The languages whose comment mark it knows not to be `//`."""


class Continue(Editor):
    usual_room = _BUDGET

    def __init__(self, tokenizer: Tokenizer) -> None:
        preset, has_files = tokenizer.preset, {"repo_name", "file_sep"} <= tokenizer.roles.keys()
        self._is_qwen = preset.name == "qwen" and has_files and not preset.stated
        self._is_codestral = preset.name == "codestral" and not preset.stated
        # Its own templates put the prefix first, even for a model that wants the suffix first.
        super().__init__(tokenizer, preset.layout if preset.stated or self._is_codestral else "psm")

    def window(self, before: str, after: str, room: int) -> Window:
        budget = min(room, _BUDGET)
        prefix = self._first_lines(reversed(before.split("\n")), budget * _PREFIX_SHARE)
        suffix = self._first_lines(after.split("\n"), budget * _SUFFIX_SHARE)
        return Window("\n".join(reversed(prefix)), "\n".join(suffix) or "\n")

    def chosen(self, snippets: Iterable[Snippet], document: Document, window: Window, room: int) -> list[Snippet]:
        shown = window.prefix + window.suffix
        budget = min(room, _BUDGET) - len(self.ids(shown))
        new = (snippet for snippet in snippets if snippet.text.strip() not in shown)
        return within(new, budget, lambda snippet: len(self.ids(snippet.text)) + _SNIPPET_TOKENS)

    def prompt(self, snippets: Sequence[Snippet], document: Document, window: Window, room: int) -> Ids:
        if self._is_qwen:
            return self.framed(self._qwen_files(snippets, document) if snippets else (), *window)
        if self._is_codestral:
            return self.framed((), _codestral_files(snippets, document, window) + window.prefix, window.suffix)
        return self.framed((), _comments(snippets, document) + window.prefix, window.suffix)

    def _first_lines(self, lines: Iterable[str], budget: float) -> list[str]:
        """Lines are counted one by one, with a token for each line end between them."""
        taken, tokens = [], -1
        for line in lines:
            tokens += len(self.ids(line)) + 1
            if tokens > budget:
                break
            taken.append(line)
        return taken

    def _qwen_files(self, snippets: Sequence[Snippet], document: Document) -> Iterator[Part]:
        *names, own = _unique_endings([*(snippet.path for snippet in snippets), document.path])
        separator = self.tokenizer.role("file_sep")
        yield from (self.tokenizer.role("repo_name"), (_ending(document.repo, 1) or "myproject") + "\n")
        for name, snippet in zip(names, snippets, strict=True):
            yield from (separator, f"{name}\n{snippet.text}\n")
        yield from (separator, f"{own}\n")


def _codestral_files(snippets: Sequence[Snippet], document: Document, window: Window) -> str:
    if not snippets:
        return "" if "".join(window).strip() else f"+++++ {_ending(document.path, 2)}\n"
    *names, own = _unique_endings([*(snippet.path for snippet in snippets), document.path])
    return "".join(f"+++++ {name} \n{it.text}\n\n" for name, it in zip(names, snippets, strict=True)) + f"+++++ {own}\n"


def _comments(snippets: Sequence[Snippet], document: Document) -> str:
    language = document.language
    mark = line_comment(language) if language in _KNOWN_MARKS else "" if language == "markdown" else "//"
    texts = [f"Path: {_ending(snippet.path, 2)}\n{snippet.text}" for snippet in snippets]
    others = "\n".join(f"{mark} {line}" for text in texts for line in text.strip().split("\n"))
    return f"{others}\n{mark} {_ending(document.path, 2)}\n"


def _ending(path: str, parts: int) -> str:
    return "/".join(path.split("/")[-parts:])


def _unique_endings(paths: Sequence[str]) -> list[str]:
    """A path that is listed twice has none, and stays whole."""
    endings = [[_ending(path, parts + 1) for parts in range(path.count("/") + 1)] for path in paths]
    counts = Counter(ending for own in endings for ending in own)
    return [next((ending for ending in own if counts[ending] == 1), own[-1]) for own in endings]
