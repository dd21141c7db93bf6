"""The lexical family: a lexer's tokens, cut into pieces by BPE and numbered by CodeGen's dictionary."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Self

import regex  # type: ignore[import-untyped]

from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.lexical.dictionary import SAVED, Dictionary, read_dictionary
from fimbeam.transforms.tokenizers.lexical.fastbpe import CODES, FastBpe, read_codes
from fimbeam.transforms.tokenizers.lexical.languages import LANGUAGES, detokenize, is_plain_text, lex
from fimbeam.transforms.tokenizers.lexical.literals import Literals, restore, spread
from fimbeam.transforms.tokenizers.lexical.markers import NAMES, SPACE, mark, spell
from fimbeam.transforms.tokenizers.lexical.roberta import RobertaBpe, read_roberta
from fimbeam.transforms.tokenizers.settings import TokenizerSettings

_BETWEEN_FILES = ("<s>", "</s>", "<pad>")


class LexicalTokenizer(Tokenizer):
    family = "lexical"
    cuts_text = False
    # Its Unicode tables say what punctuation is.
    engine = f"python, regex {regex.__version__}"

    def __init__(self, dictionary: Dictionary, bpe: FastBpe | RobertaBpe, settings: TokenizerSettings) -> None:
        self._dictionary = dictionary
        self._bpe = bpe
        self._settings = settings
        self._literals = Literals(settings.keep_comments, settings.process_strings and not settings.roberta)
        self.vocabulary = dictionary.ids
        self.roles = {role: dictionary.ids[word] for role, word in dictionary.roles.items()}
        self.max_length = dictionary.max_length
        self.loses = _losses(settings)
        self.notes = (f"The lexical family loses {self.loses}.",)
        if self.max_length:
            self.notes += (f"The checkpoint was trained on {self.max_length} ids at most: mind --sequence-length.",)

    @classmethod
    def create(cls, settings: TokenizerSettings) -> Self:
        path = Path(settings.name).expanduser()
        if settings.name and path.is_dir():
            published = "roberta-base-vocab" if settings.roberta else "vocab"
            path /= SAVED if (path / SAVED).is_file() else published
        if not path.is_file():
            raise RequestError(
                f"The lexical family finds no dictionary at {path}. Give --tokenizer a CodeGen vocabulary file, "
                "a checkpoint, or a folder that holds `vocab` and `codes`."
            )
        return cls._read(path, settings)

    @classmethod
    def load(cls, folder: Path, settings: TokenizerSettings) -> Self:
        return cls._read(folder / SAVED, settings)

    @classmethod
    def _read(cls, path: Path, settings: TokenizerSettings) -> Self:
        if settings.dropout or settings.preset:
            raise RequestError("The lexical family has no tokenizer.dropout and no tokenizer.preset. Unset them.")
        try:
            dictionary = read_dictionary(path).limited(settings.max_vocab)
            missing = [word for word in settings.roles.values() if word not in dictionary.ids]
            if missing and not settings.add_sentinels:
                raise RequestError(
                    f"The dictionary has no {', '.join(missing)}. Check tokenizer.roles, or use --add-sentinels."
                )
            dictionary = dictionary.with_roles(settings.roles)
            if settings.roberta:
                return cls(dictionary, RobertaBpe(read_roberta(path.parent), dictionary), settings)
            codes = read_codes(path.parent / CODES)
            return cls(dictionary, FastBpe(codes, dictionary, settings.spell_unknown), settings)
        except OSError as error:
            raise RequestError(
                f"Cannot read {error.filename}: {error.strerror}. Check the tokenizer's files."
            ) from None

    def save(self, folder: Path) -> None:
        self._dictionary.save(folder)
        self._bpe.save(folder)

    def extended(self, spellings: Mapping[str, str]) -> Self:
        dictionary = self._dictionary.with_roles(spellings)
        return type(self)(dictionary, self._bpe.numbered_by(dictionary), self._settings)

    def encode(self, text: str, *, language: str = "", continuation: bool = False, seed: int | None = None) -> Ids:
        return self._bpe.encode(" ".join(self._lex(text, language)))

    def decode(self, ids: Iterable[int], *, language: str = "", continuation: bool = False) -> str:
        """Ids do not say which language they are in. Without one, the result is the tokens with spaces between."""
        parts: list[str] = []
        for between, pieces in groupby(self.to_tokens(ids), _BETWEEN_FILES.__contains__):
            if between:
                parts += pieces
            else:
                parts.append(self._code(self._bpe.decode(pieces), language))
        return "".join(parts)

    def encode_prose(self, text: str) -> Ids:
        return self._bpe.encode(self._plain(text))

    def decode_prose(self, ids: Iterable[int]) -> str:
        return spell(self._unplain(self._bpe.decode(self.to_tokens(ids))))

    def tokenize(self, text: str, language: str = "") -> list[str]:
        """The lexer's tokens, before BPE. Raises `Rejection`."""
        return list(map(spell, self._lex(text, language)))

    def pieces(self, text: str, language: str = "") -> list[str]:
        """The pieces that `encode` numbers, with those that the dictionary lacks still spelt out."""
        return self._bpe.pieces(" ".join(self._lex(text, language)))

    def detokenize(self, tokens: Sequence[str], language: str = "") -> str:
        """The inverse of `tokenize`. Unlike ids, tokens do not tell a marker from text that spells its name."""
        text = mark(" ".join(tokens))
        return self._code(text if self._settings.roberta else text.replace(NAMES[SPACE], SPACE), language)

    def _lex(self, text: str, language: str) -> list[str]:
        if self._settings.plain_text != "always":
            try:
                return lex(text, language, self._literals)
            except Rejection:
                if self._settings.plain_text == "never":
                    raise
        return [self._plain(text)] if text else []

    def _plain(self, text: str) -> str:
        return text if self._settings.roberta else spread(text)

    def _unplain(self, text: str) -> str:
        return text if self._settings.roberta else restore(text.replace(" ", ""))

    def _code(self, text: str, language: str) -> str:
        mode, processed = self._settings.plain_text, self._literals.process
        if mode == "always" or (mode == "fallback" and is_plain_text(text, language, processed)):
            code = self._unplain(text)
        else:
            code = detokenize(text, language, processed) if language in LANGUAGES else text
        if self._settings.one_line:
            code = " ".join(filter(None, (line.strip(" \t") for line in code.split("\n"))))
        return spell(code)


def _losses(settings: TokenizerSettings) -> str:
    losses = [] if settings.roberta else ["pieces outside its dictionary"]
    if settings.plain_text != "always":
        losses.append("the whitespace between tokens")
        losses.append("very short comments, and long runs in the others" if settings.keep_comments else "comments")
        if not settings.roberta:
            kinds = "macros, raw strings and text blocks" if settings.process_strings else "strings and macros"
            losses.append(f"runs of spaces and tabs in {kinds}")
    return "; ".join(losses)
