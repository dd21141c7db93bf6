from hypothesis import given
from hypothesis import strategies as st

from fimbeam.transforms.staging.phrases import PHRASE, Phrases, letters

LINES = st.lists(st.sampled_from([b"", b"ab", b"b" * 7, b"abc" * 5, b"c" * 24, b"ba" * 15]), max_size=8)


def test_letters_ignore_layout_punctuation_and_case():
    assert letters('  Größe_1("a",\r\n\tb);'.encode()) == "größe1ab".encode()


@given(LINES, LINES, LINES)
def test_a_line_is_seen_as_a_plain_search_says(lines, earlier, later):
    passage, whole, known = dict(enumerate(lines)), b"".join(lines), b"".join(earlier)
    phrases = Phrases([passage])
    phrases.look_in([(1, b" (\n".join(earlier)), (2, b"".join(later))])
    starts = range(len(whole) - PHRASE + 1)

    def is_seen(number):
        start = len(b"".join(lines[:number]))
        end = start + len(lines[number])
        if end - start >= PHRASE:
            return all(whole[at : at + PHRASE] in known for at in starts if start <= at <= end - PHRASE)
        return end > start and any(whole[at : at + PHRASE] in known for at in starts if end - PHRASE <= at <= start)

    assert phrases.unseen(passage, passage, time=2) == [number for number in passage if not is_seen(number)]
