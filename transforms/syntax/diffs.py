"""The lines that differ between two texts, and unified diffs of them."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Indel, Postfix, Prefix

from fimbeam.transforms.core.change import Hunk
from fimbeam.transforms.core.errors import Rejection

CONTEXT_LINES = 3
_WIDEST = 20_000
"""Lines from the first change to the last. Memory grows with their square."""
_BRIDGED_LINES = 2


def lines_of(text: str) -> list[str]:
    """Whether the last one has a line end makes no difference."""
    return text.removesuffix("\n").split("\n") if text else []


def text_of(lines: Sequence[str]) -> str:
    return "\n".join(lines) + "\n" if lines else ""


def hunks_between(old: list[str], new: list[str]) -> list[Hunk]:
    if (width := max(len(old), len(new))) > _WIDEST:
        width -= Prefix.similarity(old, new) + Postfix.similarity(old, new)
    if width > _WIDEST:
        raise Rejection("huge_commit", f"its changes are spread over {width} lines, limit {_WIDEST}")
    return list(_slid(_bridged(list(differences(old, new)), old), old))


def differences(old: list[str], new: list[str]) -> Iterator[Hunk]:
    """What lies between the runs of a longest common subsequence, of lines or of tokens."""
    old_at = new_at = 0
    for old_start, new_start, size in Indel.opcodes(old, new).as_matching_blocks():
        if (old_start, new_start) != (old_at, new_at):
            yield Hunk(old_at, old[old_at:old_start], new[new_at:new_start])
        old_at, new_at = old_start + size, new_start + size


def unified(hunks: Sequence[Hunk], old: list[str]) -> str:
    """Hunks whose context would overlap share a header."""
    parts, shift = [], 0
    for near in _neighbours(hunks):
        first = done = max(near[0].start - CONTEXT_LINES, 0)
        runs = []
        for hunk in near:
            runs += [(" ", old[done : hunk.start]), ("-", hunk.removed), ("+", hunk.added)]
            done = hunk.end
        parts.append(hunk_text(first, [*runs, (" ", old[done : done + CONTEXT_LINES])], shift))
        shift += sum(hunk.growth for hunk in near)
    return "".join(parts)


def hunk_text(first: int, runs: list[tuple[str, list[str]]], shift: int = 0) -> str:
    """From runs of lines with their signs. The first is line `first` of the old text, and `shift` later in the new."""
    old_count, new_count = (sum(len(lines) for sign, lines in runs if sign != other) for other in "+-")
    header = f"@@ -{first + bool(old_count)},{old_count} +{first + shift + bool(new_count)},{new_count} @@"
    return "".join([header, *(f"\n{sign}".join(["", *lines]) for sign, lines in runs), "\n"])


def _neighbours(hunks: Sequence[Hunk]) -> list[list[Hunk]]:
    groups: list[list[Hunk]] = []
    for hunk in hunks:
        if not groups or hunk.start - groups[-1][-1].end > 2 * CONTEXT_LINES:
            groups.append([])
        groups[-1].append(hunk)
    return groups


def _bridged(hunks: list[Hunk], old: list[str]) -> list[Hunk]:
    """A blank line or a brace that two versions share by chance does not part one change in two."""
    joined = hunks[:1]
    for hunk in hunks[1:]:
        last = joined[-1]
        gap = old[last.end : hunk.start]
        if len(gap) <= _BRIDGED_LINES and not any(map(str.isalnum, "".join(gap))):
            joined[-1] = Hunk(last.start, last.removed + gap + hunk.removed, last.added + gap + hunk.added)
        else:
            joined.append(hunk)
    return joined


def _slid(hunks: list[Hunk], old: list[str]) -> Iterator[Hunk]:
    """Lines that are only added or only removed may fit in several places. A block begins where it is least deep."""
    floor = 0
    ceilings = [*(hunk.start - 1 for hunk in hunks[1:]), len(old)]
    for hunk, ceiling in zip(hunks, ceilings, strict=False):
        if not (hunk.removed and hunk.added):
            lines = hunk.removed or hunk.added
            with_them = old[floor : hunk.start] + lines + old[hunk.end : ceiling]
            start = _best_start(with_them, hunk.start - floor, len(lines))
            lines = with_them[start : start + len(lines)]
            hunk = Hunk(floor + start, lines, []) if hunk.removed else Hunk(floor + start, [], lines)
        yield hunk
        floor = hunk.end + 1


def _best_start(lines: list[str], start: int, size: int) -> int:
    """Of the runs whose removal leaves the same text, the last of those that begin best."""
    first = last = start
    while first and lines[first - 1] == lines[first - 1 + size]:
        first -= 1
    while last + size < len(lines) and lines[last] == lines[last + size]:
        last += 1
    return min(range(last, first - 1, -1), key=lambda place: _badness(lines[place]))


def _badness(first_line: str) -> tuple[bool, int]:
    code = first_line.lstrip()
    return not code or code[0] in ")]}", len(first_line) - len(code)
