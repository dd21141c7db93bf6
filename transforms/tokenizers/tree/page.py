"""Lines of code in the making: tokens, the spaces and line breaks between them, and comments."""

from fimbeam.transforms.tokenizers.tree.network import Joint

_INDENT = b"    "


class Page:
    def __init__(self) -> None:
        self.joint = Joint.LINE
        """What goes before the next token."""
        self.wants_blank_line = False
        self._parts: list[bytes] = []
        self._comments: list[bytes] = []
        self._line_is_closed = False
        """A comment runs to its end."""

    def join(self, joint: Joint) -> None:
        if joint > self.joint:
            self.joint = joint

    def write(self, token: bytes, depth: int, spaced: bool) -> None:
        if self.joint is Joint.LINE or self._comments or self._line_is_closed:
            # A line that only a comment broke goes on one level deeper.
            depth += self.joint is not Joint.LINE
            self.place_comments(depth)
            self._start_line(depth)
        elif spaced and self.joint is Joint.SPACE:
            self._parts.append(b" ")
        self._parts.append(token)
        self.joint = Joint.LINE if token[-1] == 10 else Joint.NONE

    def comment(self, text: bytes, trailing: bool, closes_line: bool) -> None:
        """One on a line of its own waits for the next token, whose indentation it takes."""
        if trailing and self._parts and not self._comments and not self._line_is_closed:
            self._parts += (b"  " if closes_line else b" ", text)
            self._line_is_closed = closes_line
        else:
            self._comments.append(text)

    def place_comments(self, depth: int) -> None:
        for comment in self._comments:
            self._start_line(depth)
            self._parts.append(comment)
            self.joint = Joint.LINE
        self._comments.clear()

    def finish(self, end_line: bool) -> bytes:
        self.place_comments(0)
        if end_line or self.joint is Joint.LINE:
            self.wants_blank_line = False
            self._start_line(0)
        return b"".join(self._parts)

    def _start_line(self, depth: int) -> None:
        if self._parts:
            self._parts.append(b"\n" * (self.wants_blank_line + (not self._parts[-1].endswith(b"\n"))))
        if depth:
            self._parts.append(_INDENT * depth)
        self.wants_blank_line = self._line_is_closed = False
