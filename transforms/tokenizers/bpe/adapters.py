"""Restates a tokenizer, and each text, in terms that gigatoken supports and that give the same ids.

Where gigatoken lacks a way of splitting text into words, a separator is put into the text. It has an id of its own,
which is then taken out.
"""

import re

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.tokenizers.bpe.definition import SPACE_MARK, Added, Definition, steps
from fimbeam.transforms.tokenizers.bpe.reference import matching
from fimbeam.transforms.tokenizers.bpe.splitting import DIGITS, byte_level, isolating
from fimbeam.transforms.tokenizers.bpe.surface import BYTE_PIECES, BYTE_SYMBOLS, MARK_SPACES, NFC, unspell

# gigatoken's Unicode is newer than the reference's, so it has letters that the reference does not know. The case of ʕ
# differs between versions too, and a pattern that ignores case may take ſ for an s.
_DISPUTED = r"[\p{Cn}ʕſ]"
_DIGIT_AFTER_SPACES = re.compile(r"[0-9](?<=\s\s.)", re.ASCII)
_SHORT = 500
"""Below this many characters, a pattern is done before NumPy has started."""
_CJK = "[一-龥ࠀ-一가-퟿]"
_DEEPSEEK_WORDS = ["[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", _CJK + "+"]
_LETTER, _PUNCTUATION, _IN_CJK, _SPACE, _ALONE, _IN_DISPUTE = (1 << bit for bit in range(6))
_KNOWN = 0x80


class CharacterClasses:
    """Classes of characters as the reference's regular expressions see them, whatever Unicode version Python has.

    Bit N of a character's flags is set if the Nth pattern matches it. Each character is looked up once.
    """

    def __init__(self, *patterns: str) -> None:
        self._patterns = patterns
        self._flags = np.zeros(0x110000, np.uint8)
        self._learn(np.arange(256))
        self._ascii = self._flags[:256].tobytes()

    def flags(self, text: str) -> NDArray[np.uint8]:
        if text.isascii():
            return np.frombuffer(text.encode().translate(self._ascii), np.uint8)
        codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        flags = self._flags.take(codes)
        if flags.all():
            return flags
        self._learn(np.unique(codes[flags == 0]))
        return self._flags.take(codes)

    def _learn(self, codes: NDArray[np.integer]) -> None:
        characters = "".join(map(chr, codes.tolist()))
        flags = np.full(len(codes), _KNOWN, np.uint8)
        for bit, pattern in enumerate(self._patterns):
            flags[matching(pattern, characters)] |= 1 << bit
        self._flags[codes] = flags


class Adapter:
    """For a SentencePiece BPE, which gigatoken takes as it is."""

    separator = -1
    """The id to take out, if any."""
    renewal = 64 * MIB
    """gigatoken remembers every word, without limit, so it is built anew after this much text. SentencePiece's words
    run from space to space and seldom recur: their cache grows faster than the text."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.limit = definition.size
        """Other ids from here up stand for bytes that the vocabulary lacks."""
        self.lacks_bytes = definition.is_byte_level and bool(_missing_bytes(definition))

    def prepare(self, text: str) -> str | None:
        """What to give gigatoken, or None if only the reference can be trusted with the text."""
        return text


class ByteLevel(Adapter):
    """For one regular expression, such as GPT-2's or Qwen's."""

    renewal = 1024 * MIB

    def __init__(self, definition: Definition) -> None:
        super().__init__(definition)
        self.definition = _with_every_byte(replace(definition, normalizer=None))
        self._classes = CharacterClasses(_DISPUTED)

    def prepare(self, text: str) -> str | None:
        return text if text.isascii() or not (self._classes.flags(text) & 1).any() else None


class SingleDigits(ByteLevel):
    """For StarCoder's words: each digit alone, and GPT-2's words between digits.

    Without merges that hold a digit, GPT-2's words alone give the same ids but in one case. They hand the last
    character of a run of whitespace to what follows, whereas a run before a digit ends the text that they see.
    Numerals outside ASCII are rare, and are cut out on both sides.
    """

    def __init__(self, definition: Definition) -> None:
        super().__init__(definition)
        self._classes = CharacterClasses(_DISPUTED, r"\s", "[0-9]", r"[\p{N}&&[^0-9]]")
        self.separator = self.definition.size
        has_digit = re.compile("[0-9]").search
        self.definition = replace(
            self.definition,
            pre_tokenizer=byte_level(),
            added_tokens=(*definition.added_tokens, Added(self.separator, "\0")),
        ).with_options(merges=[pair for pair in definition.merges if not has_digit(pair[0] + pair[1])])

    def prepare(self, text: str) -> str | None:
        if "\0" in text:
            return None
        if len(text) < _SHORT and text.isascii():
            return _DIGIT_AFTER_SPACES.sub(lambda digit: "\0" + digit[0], text)
        if text.isascii():
            # A cut before a digit is never wrong, so control characters may pass for spaces. That spares a table.
            codes = np.frombuffer(text.encode(), np.uint8)
            return _separated(text, _digits_after_spaces(codes <= ord(" "), codes - np.uint8(ord("0")) < 10))
        flags = self._classes.flags(text)
        if (flags & 1).any():
            return None
        digits, numerals = _digits_after_spaces(flags & 2 != 0, flags & 4 != 0), (flags & 8).nonzero()[0]
        return _separated(text, np.unique(np.concatenate([digits, numerals, numerals + 1])))


def _digits_after_spaces(spaces: NDArray[np.bool_], digits: NDArray[np.bool_]) -> NDArray[np.intp]:
    return (spaces[:-2] & spaces[1:-1] & digits[2:]).nonzero()[0] + 2


def _separated(text: str, cuts: NDArray[np.intp]) -> str:
    bounds = cuts.tolist()
    return "\0".join([text[start:end] for start, end in zip([0, *bounds], [*bounds, None], strict=True)])


class DeepSeekWords(Adapter):
    """For DeepSeek-Coder's chain of splits, computed here.

    gigatoken's SentencePiece engine merges freely between spaces. So it gets a space before each word, and bytes as
    Latin-1 characters, with the real spaces as 0xFF, which UTF-8 never uses.
    """

    renewal = 256 * MIB

    def __init__(self, definition: Definition) -> None:
        super().__init__(definition)
        added = "".join(token.content for token in definition.added_tokens)
        letters, alone = rf"[\p{{L}}&&[^\n{added}]]", rf"[\r\n\p{{N}}{added}]"
        self._classes = CharacterClasses(letters, r"\p{P}", _CJK, r"[\s&&[^\r\n]]", alone, _DISPUTED)
        full = _with_every_byte(definition)
        self.separator = full.size
        ours = {piece: _as_latin_1(unspell(piece)) for piece in full.pieces if BYTE_SYMBOLS[0xFF] not in piece}
        vocab = {ours[piece]: index for piece, index in full.pieces.items() if piece in ours}
        vocab |= {piece: index for index, piece in enumerate(BYTE_PIECES, self.separator + 1)}
        vocab[SPACE_MARK] = self.separator
        merges = [(ours[left], ours[right]) for left, right in definition.merges if left + right in ours]
        # Each added token is one letter of two bytes, and a word of its own.
        for token in definition.added_tokens:
            data = _as_latin_1(token.content.encode())
            vocab[data] = token.id
            merges.insert(0, (data[0], data[1]))
        empty = Definition(normalizer=MARK_SPACES, model={})
        self.definition = empty.with_options(type="BPE", byte_fallback=True, vocab=vocab, merges=merges)

    def prepare(self, text: str) -> str | None:
        flags = self._classes.flags(text)
        is_ascii = text.isascii()
        if not is_ascii and (flags & _IN_DISPUTE).any():
            return None
        kinds = flags & (_LETTER | _PUNCTUATION | _IN_CJK)
        # One whitespace character joins the letters or punctuation after it, and starts their word.
        joins = (flags[:-1] & _SPACE != 0) * (flags[1:] & (_LETTER | _PUNCTUATION))
        kinds[:-1] |= joins
        starts = flags & _ALONE != 0
        starts[1:] |= starts[:-1] | (kinds[1:] != kinds[:-1])
        starts[:-1] |= joins != 0
        data = np.frombuffer(text.encode().replace(b" ", b"\xff"), np.uint8)
        places = starts.nonzero()[0]
        if not is_ascii:
            places = (data & 0xC0 != 0x80).nonzero()[0].take(places)
        # Each byte gets a slot before it, holding a space or 0xFE, which UTF-8 never uses either.
        spaced = data.astype("<u2") << 8 | 0xFE
        spaced.view(np.uint8)[places * 2] = 0x20
        return str(spaced.tobytes().translate(None, b"\xfe"), "latin-1")


def _as_latin_1(data: bytes) -> str:
    return data.replace(b" ", b"\xff").decode("latin-1")


def adapt(definition: Definition) -> Adapter | None:
    """For a definition that adds no space, and texts in the normal form that it asks for."""
    normalizers, splitters = steps(definition.normalizer), steps(definition.pre_tokenizer)
    added = [token.content for token in definition.added_tokens]
    if any(token.lstrip or token.rstrip or token.single_word for token in definition.added_tokens):
        return None
    if not definition.is_byte_level:
        plain = normalizers in ([], [MARK_SPACES]) and definition.option("byte_fallback")
        return Adapter(definition) if plain else None
    if normalizers not in ([], [NFC]) or definition.option("byte_fallback"):
        return None
    *before, last = splitters
    splits_itself = last.get("use_regex", True)
    if last["type"] != "ByteLevel":
        return None
    if (not before and splits_itself) or (len(before) == 1 and not splits_itself):
        return ByteLevel(definition)
    if definition.option("ignore_merges"):
        return None
    if before == [DIGITS] and splits_itself and not any(it.isnumeric() or it == "\0" for it in "".join(added)):
        return SingleDigits(definition)
    latin_letters = all(re.fullmatch("[À-ÿ]", token) for token in added)
    if before == [*map(isolating, _DEEPSEEK_WORDS), DIGITS] and not splits_itself and latin_letters:
        return DeepSeekWords(definition)
    return None


def _missing_bytes(definition: Definition) -> list[str]:
    return [symbol for symbol in BYTE_SYMBOLS.values() if symbol not in definition.pieces]


def _with_every_byte(definition: Definition) -> Definition:
    missing = _missing_bytes(definition)
    fillers = {symbol: index for index, symbol in enumerate(missing, definition.size)}
    return definition.with_options(vocab={**definition.pieces, **fillers}) if missing else definition
