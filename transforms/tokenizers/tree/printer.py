"""Items to code. The automaton says where the grammar needs a line break, and where it forbids a space."""

from collections.abc import Iterable
from dataclasses import dataclass

from fimbeam.transforms.tokenizers.tree.alphabet import REDUCE, Item
from fimbeam.transforms.tokenizers.tree.automaton import Automaton, Opening
from fimbeam.transforms.tokenizers.tree.network import Joint
from fimbeam.transforms.tokenizers.tree.page import Page
from fimbeam.transforms.tokenizers.tree.style import Look, Spacing

_DEEPEST_BRACES = 32
"""Beyond this, braces indent no further, or the output would grow with the square of the nesting."""


@dataclass(slots=True)
class _Frame:
    opening: Opening
    look: Look
    depth: int
    holds_lines: bool
    """Each statement in it starts a line."""
    children: int = 0
    opener: bytes = b""
    braced: bool = False
    broke_line: bool = False
    after_statement: bool = False


class Printer:
    """Prints one sequence. It may start or stop anywhere, and what breaks the grammar is printed all the same."""

    def __init__(self, automaton: Automaton, looks: list[Look], keep_layout: bool) -> None:
        self._automaton, self._looks, self._keep_layout = automaton, looks, keep_layout
        self._page, self._spacing = Page(), Spacing()
        outside = Look(verbatim=keep_layout)
        self._frames = [_Frame(Opening(automaton, []), outside, 0, True)]
        self.fault: int | None = None
        """The position of the first item that the grammar forbids."""

    def print(self, items: Iterable[Item]) -> bytes:
        automaton, looks, page, frames = self._automaton, self._looks, self._page, self._frames
        state, dead = automaton.start, automaton.dead
        # All that a verbatim node holds is one token. `kept` counts the open nodes from the outermost such node on.
        text: list[bytes] = []
        kept = int(self._keep_layout)
        for position, item in enumerate(items):
            frame = frames[-1]
            if isinstance(item, bytes):
                joint, state = state.text_joint, state.after_text(item)
                frame.children += 1
                if kept:
                    text.append(item)
                else:
                    page.join(joint)
                    self._write(item, frame, fixed=False)
            elif item != REDUCE:
                opening, look = state.opening[item], looks[item]
                if opening.inside is dead:
                    self.fault = position if self.fault is None else self.fault
                    opening = automaton.stray[item]
                state = opening.inside
                if not kept and not look.comment:
                    self._begin(frame, look, opening.joint)
                frame.children += not look.comment
                kept += bool(kept or look.verbatim)
                frames.append(_Frame(opening, look, frame.depth + look.indented, look.indented or len(frames) == 1))
            elif len(frames) > 1:
                look = frames.pop().look
                implied = b"" if frame.children else look.implied
                if kept:
                    text.append(implied)
                    if not (kept := kept - 1):
                        closes_line = state.after_byte[32] is not dead and state.after_byte[10] is dead
                        self._write_kept(text, look, closes_line)
                elif implied:
                    self._write_fixed(implied, frames[-1])
                elif state.ends_line or look.indented:
                    page.place_comments(frame.depth)
                    page.joint = Joint.LINE
                if look.definition:
                    page.wants_blank_line = True
                state = frame.opening.after[state.finished]
            else:
                state = dead
            if state is dead and self.fault is None:
                self.fault = position
        if self._keep_layout:
            return b"".join(text)
        if kept:
            self._write_kept(text, frames[-kept].look, closes_line=True)
        return page.finish(end_line=len(frames) == 1 and bool(state.finished))

    def _begin(self, parent: _Frame, look: Look, joint: Joint) -> None:
        page = self._page
        if look.indented or (parent.holds_lines and (look.statement or parent.after_statement) and not look.implied):
            joint = Joint.LINE
            page.wants_blank_line |= look.definition and parent.after_statement
        parent.after_statement = look.statement
        parent.broke_line |= joint is Joint.LINE
        page.join(joint)

    def _write(self, token: bytes, parent: _Frame, fixed: bool) -> None:
        spaced = self._spacing.before(token, fixed, parent.children == 1, parent.opener, parent.look.tight)
        self._page.write(token, parent.depth, spaced)

    def _write_kept(self, text: list[bytes], look: Look, closes_line: bool) -> None:
        token = b"".join(text)
        text.clear()
        if token and look.comment:
            self._page.comment(token, look.trailing, closes_line)
        elif token:
            self._write(token, self._frames[-1], fixed=False)

    def _write_fixed(self, token: bytes, parent: _Frame) -> None:
        page = self._page
        if token == b"}" and parent.braced:
            page.wants_blank_line = False
            page.place_comments(parent.depth)
            parent.depth = self._frames[-2].depth
            if parent.broke_line:
                page.joint = Joint.LINE
        self._write(token, parent, fixed=True)
        if parent.children == 1:
            parent.opener = token
        if token == b"{" and len(self._frames) > 1:
            parent.depth += parent.depth < _DEEPEST_BRACES
            parent.holds_lines = parent.braced = True
