import hashlib
import random

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.dedup_accuracy import TOKEN, exact_shingles, jaccard
from fimbeam.transforms.core.document import Document
from fimbeam.transforms.dedup.fingerprint import SCHEMA, fingerprint_batch
from fimbeam.transforms.dedup.minhash import band_keys, band_rows, similarity, sketch, unpack
from fimbeam.transforms.dedup.shingles import shingles
from fimbeam.transforms.staging.batch import Batch

PIECES = [b" ", b"\n", b"\t", b"\0", b"(", b"+", b"a", b"1", b"_", b"eight_by", "é".encode(), b"a ( a ( a ("]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map(b"".join)
HAN, KANA, THAI, KHMER, RARE_HAN = (
    [chr(first + at) for at in range(40)] for first in (0x4E00, 0x3041, 0x0E01, 0x1780, 0x20000)
)


def prose(seed, letters, length):
    """With a comma after every twenty letters."""
    rng = random.Random(seed)
    return "".join("，" if at % 20 == 19 else rng.choice(letters) for at in range(length))


def fingerprints(documents):
    return fingerprint_batch(Batch(documents), near=True).fingerprints


def sketches(texts):
    return unpack(pa.chunked_array([sketch([text.encode() for text in texts])]))


@given(st.lists(TEXTS, max_size=5))
def test_shingles_have_one_hash_just_when_they_have_the_same_tokens(texts):
    tokens = [TOKEN.findall(text) for text in texts]
    expected = [[tuple(own[start : start + 5]) for start in range(len(own) - 4)] for own in tokens]
    hashes, counts = shingles(texts)
    assert counts.tolist() == [len(own) for own in expected]
    pairs = set(zip([shingle for own in expected for shingle in own], hashes.tolist(), strict=True))
    assert len(pairs) == len(dict(pairs)) == len(set(hashes.tolist()))


def test_every_byte_of_a_long_name_counts_and_so_does_its_place():
    names = [b"a" * place + b"b" + b"a" * (40 - place) for place in range(41)]
    hashes, _ = shingles([b"x = %s + 1" % name for name in names])
    assert len(set(hashes.tolist())) == 41


@pytest.mark.parametrize("lines", [12, 40, 400])
def test_similarity_is_close_to_jaccard_at_every_size(code, lines):
    left = [code(seed, lines) for seed in range(40)]
    right = [code(seed, lines, start=lines // 6) for seed in range(40)]
    exact = [jaccard(exact_shingles(a), exact_shingles(b)) for a, b in zip(left, right, strict=True)]
    errors = similarity(sketches(left), sketches(right)) - exact
    assert abs(errors.mean()) < 0.015
    assert abs(errors).max() < 0.1


@pytest.mark.parametrize("lines", [12, 100])
def test_alike_texts_share_a_band_and_unrelated_ones_do_not(code, lines):
    left = band_keys(sketches([code(seed, lines) for seed in range(100)]), 0.75)
    right = band_keys(sketches([code(seed, lines, start=lines // 12) for seed in range(100)]), 0.75)
    assert (left == right).any(axis=1).sum() >= 97
    assert len(np.unique(left)) == left.size


@pytest.mark.parametrize("letters", [HAN, KANA, THAI, KHMER, RARE_HAN], ids=lambda letters: letters[0])
def test_text_without_spaces_is_like_its_near_copy_and_no_other(letters):
    texts = [prose(seed, letters, 400) for seed in range(20)]
    edited = [f"{text[:90]}{letters[0]}{text[90:200]}{text[201:]}" for text in texts]
    assert similarity(sketches(texts), sketches(edited)).min() > 0.85
    assert similarity(sketches(texts), sketches(texts[::-1])).max() < 0.05


def test_a_shared_chinese_header_does_not_make_short_files_alike(code):
    left, right = (sketches([f"# {prose(0, HAN, 300)}\n{code(seed, 8)}"]) for seed in (1, 2))
    assert similarity(left, right) < 0.7


def test_bands_follow_the_threshold():
    assert [band_rows(threshold) for threshold in (0.6, 0.75, 0.85, 1)] == [4, 8, 14, 16]


def test_short_and_repetitive_texts_have_no_sketch():
    assert sketch([b"", b"import os\n", b"0, " * 5000, b"x" * 100_000]) == [None] * 4


def test_a_fingerprint_does_not_depend_on_its_neighbours(code):
    texts = ["", code(1, 8000), "x", code(2), code(3, 8000), "日本語 " * 30, prose(0, HAN, 200), code(4, 20)]
    documents = [Document("repo", "path", text) for text in texts]
    table = fingerprints(documents)
    assert table["minhash"].is_valid().to_pylist() == [False, True, False, True, True, False, True, True]
    alone = pa.concat_tables(fingerprints([document]) for document in documents)
    assert table == alone
    assert fingerprints([]) == SCHEMA.empty_table()


def test_fingerprints_stay_as_released_indexes_hold_them():
    text = "".join(f"a_rather_long_name_{number} = größe({number})\n" for number in range(50))
    [row] = fingerprints([Document("repo", "path", text)]).to_pylist()
    assert hashlib.sha256(row["text_hash"] + row["minhash"]).hexdigest()[:16] == "aef259bf1ac2fc53"


def test_korean_and_code_with_a_few_chinese_comments_keep_their_released_sketches():
    korean = " ".join(f"이름{number} 「값」 ✓🙂" for number in range(60))
    commented = "".join(f"total_{number} = price({number})  # 总价\n" for number in range(50))
    assert hashlib.sha256(sketches([korean, commented])).hexdigest()[:16] == "7f1c44298e43973b"
