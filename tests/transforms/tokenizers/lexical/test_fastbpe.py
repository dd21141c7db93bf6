from hypothesis import given
from hypothesis import strategies as st

from fimbeam.transforms.tokenizers.lexical import fastbpe
from fimbeam.transforms.tokenizers.lexical.fastbpe import merge


def merge_slowly(word, ranks):
    symbols = [*word[:-1], word[-1] + "</w>"]
    while known := [pair for pair in zip(symbols, symbols[1:], strict=False) if pair in ranks]:  # noqa: RUF007
        best, merged = min(known, key=ranks.get), []
        while symbols:
            width = 2 if tuple(symbols[:2]) == best else 1
            merged.append("".join(symbols[:width]))
            del symbols[:width]
        symbols = merged
    return [*symbols[:-1], symbols[-1].removesuffix("</w>")]


PARTS = ["a", "b", "aa", "ab", "ba", "aab"]
PAIRS = [(left, right + end) for left in PARTS for right in PARTS for end in ("", "</w>")]


@given(st.lists(st.text("ab", min_size=1, max_size=30), min_size=5), st.permutations(PAIRS))
def test_merging_equals_the_definition(words, codes):
    ranks = {pair: rank for rank, pair in enumerate(codes)}
    assert [merge(word, ranks) for word in words] == [merge_slowly(word, ranks) for word in words]


def test_a_very_long_word():
    assert merge("a" * (1 << 17), {("a", "a"): 0, ("aa", "aa"): 1}) == ["aaaa"] * ((1 << 15) - 1) + ["aa", "a", "a"]


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(fastbpe, "_CACHED_WORDS", 4)
    cache = fastbpe._Cache(lambda word: (len(word),))
    assert [cache["x" * length] for length in range(100)] == [(length,) for length in range(100)]
    assert list(cache) == ["x" * 64]
