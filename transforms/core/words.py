"""Replaces many strings at once, where they stand as whole words."""

from collections.abc import Mapping

from ahocorasick_rs import AhoCorasick, MatchKind


class Replacer:
    def __init__(self, replacements: Mapping[str, str]) -> None:
        self._replacements = replacements
        self._search = AhoCorasick(list(replacements), MatchKind.LeftmostLongest) if replacements else None

    def __call__(self, text: str) -> str:
        pieces, done = [], 0
        for _, start, end in self._search.find_matches_as_indexes(text) if self._search else ():
            if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
                pieces += [text[done:start], self._replacements[text[start:end]]]
                done = end
        return "".join([*pieces, text[done:]])
