"""Warnings about a data set that is sound, but may not be what its maker wanted. They follow from its manifest."""

from collections.abc import Iterator

from fimbeam.pipeline.report.edits import edit_concerns
from fimbeam.transforms.dataset.manifest import AFTER_CUT_OFF, Manifest, fill, total
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.syntax.languages import LANGUAGES, PROSE

_FEWEST = 20
"""A share of fewer files or rows than this says little."""
_FEWEST_PARAGRAPHS = 5
_MOST_LANGUAGES = 5
_LINE_RULES = ("long_lines", "mean_line")
_ASKED_FOR = ("excluded_", "low_score", "sampled_out", "in_earlier_data_set", AFTER_CUT_OFF)


def concerns(manifest: Manifest) -> list[str]:
    return [
        *manifest.get("warnings", ()),
        *_rules(manifest),
        *_prose(manifest),
        *_losses(manifest),
        *_rows(manifest),
        *edit_concerns(manifest),
    ]


def language_name(language: str) -> str:
    return _SPELLINGS.get(language) or (language.upper() if language in _CAPITALS else language.capitalize())


def _rules(manifest: Manifest) -> Iterator[str]:
    """Languages of which one rule took half or more, the largest losses first."""
    found = []
    for language, counts in manifest["counts"]["languages"].items():
        read = counts["files"] + sum(counts["rejected"].values())
        for reason, count in counts["rejected"].items():
            may_be_prose = language == "unknown" or (language not in LANGUAGES and reason in _LINE_RULES)
            if not may_be_prose and count >= max(_FEWEST, read / 2) and not reason.startswith(_ASKED_FOR):
                found.append((-count, language, reason, read))
    for lost, language, reason, read in sorted(found)[:_MOST_LANGUAGES]:
        yield (
            f"{-lost / read:.0%} of the {language_name(language)} was rejected by one rule, {reason} "
            f"({-lost:,} of {read:,} files)."
        )


def _prose(manifest: Manifest) -> Iterator[str]:
    """A data set of text names no language, or a natural one, and has a paragraph on each line."""
    others = [counts for language, counts in manifest["counts"]["languages"].items() if language not in LANGUAGES]
    lost = sum(counts["rejected"].get(reason, 0) for counts in others for reason in _LINE_RULES)
    if lost >= max(_FEWEST_PARAGRAPHS, sum(counts["files"] for counts in others) / 4):
        yield (
            f"{lost:,} rows in no programming language were rejected for their long lines, by rules for code. "
            "If an input is prose, name it in read.prose, which also spares it FIM."
        )


def _losses(manifest: Manifest) -> Iterator[str]:
    rejected = manifest["counts"]["rejected"]
    if count := rejected.get("damaged_container"):
        yield f"Damaged archives or shards were left out ({count:,}), and what they held is in no count."
    if count := rejected.get("malformed_row"):
        yield f"Rows of the input could not be read ({count:,})."
    if count := rejected.get("parser_timeout"):
        yield f"The parser ran out of time on some files ({count:,}). Another run may keep them, and give other shards."


def _rows(manifest: Manifest) -> Iterator[str]:
    if not manifest["rows"]:
        return
    counts, recipe = manifest["counts"], Recipe().updated(manifest["recipe"])
    by_syntax = recipe.examples.objective == "fim" and recipe.fim.uses_syntax and recipe.run.runs("grammar")
    prose = counts["languages"].get(PROSE, {}).get("files", 0)
    if by_syntax and counts["unparsed"] - prose >= max(_FEWEST, (counts["kept"] - prose) / 2):
        share = (counts["unparsed"] - prose) / (counts["kept"] - prose)
        yield f"{share:.0%} of the kept files have no syntax tree, so their middles are lines and not syntax."
    if left_out := recipe.output.writes_text and total(manifest, "examples") - total(manifest, "lines"):
        yield f"The JSON Lines leave out the examples whose text spells a control token ({left_out:,})."
    if recipe.pack.pad and total(manifest, "rows") >= _FEWEST and fill(manifest) < 0.5:
        yield f"{1 - fill(manifest):.0%} of the rows' ids are padding. Lower --sequence-length, or do not pad."


_CAPITALS = {"css", "csv", "cuda", "html", "ini", "json", "php", "scss", "sql", "svg", "toml", "tsx", "xml", "yaml"}
_SPELLINGS = {"javascript": "JavaScript", "typescript": "TypeScript", "restructuredtext": "reStructuredText"}
