"""The languages: which one a file is in, what else each is called, and how it writes a comment."""

from fimbeam.transforms.syntax.languages.aliases import normal_language
from fimbeam.transforms.syntax.languages.comments import comment
from fimbeam.transforms.syntax.languages.detect import language_of, needs_text
from fimbeam.transforms.syntax.languages.names import LANGUAGES, PROSE

__all__ = ["LANGUAGES", "PROSE", "comment", "language_of", "needs_text", "normal_language"]
