"""What a budget and its shares came to, for the summary and the report, and warnings about what fell short."""

from collections.abc import Iterator

from fimbeam.pipeline.report.holes import Figure
from fimbeam.transforms.core.errors import one_line
from fimbeam.transforms.dataset.manifest import Manifest, MixFacts, Share

_TOLERANCE = 0.02
_MORE = "Add data, or allow repeats with mix.epochs."
_UNNAMED = {"language": "other languages", "input": "other inputs"}
_KEYS = {"language": "mix.shares", "input": "mix.input_shares"}


def mix_figures(manifest: Manifest) -> Iterator[Figure]:
    if not (facts := manifest.get("mix")):
        return
    drawn = f"{facts['tokens'] / max(facts['supply'], 1):.1%} of the {facts['supply']:,} training tokens at hand"
    yield Figure("drawn", "Drawn", drawn)
    for share in facts["shares"]:
        if share["asked"] or share["name"]:
            value = f"{share['tokens'] / max(facts['tokens'], 1):.1%} of the tokens ({share['asked']:.1%} asked)"
            yield Figure(f"  {_name(share)}", _name(share), value)


def mix_warnings(facts: MixFacts, budget: int) -> Iterator[str]:
    total, shares = max(facts["tokens"], 1), [share for share in facts["shares"] if share["asked"]]
    if total < budget * (1 - _TOLERANCE):
        if facts["tokens"] == facts["supply"] or any(map(_is_used_up, shares)):
            yield f"--tokens asks for {budget:,}, and the training files gave only {total:,}. {_MORE}"
        else:
            yield f"--tokens asks for {budget:,}, and only {total:,} fit, since files are taken whole. Raise it."
    for share in shares:
        if share["tokens"] < share["asked"] * total * (1 - _TOLERANCE):
            asked = f"{_KEYS[share['by']]} gives {share['asked']:.1%} to {_name(share)}"
            yield f"{asked}, which fell short with {share['tokens'] / total:.1%}: {_shortage(share)}"
    scarce = [_name(share) for share in shares if share["supply"] and _is_used_up(share)]
    if not budget and scarce and total < facts["supply"] / 2:
        yield (
            f"To keep the shares, {1 - total / facts['supply']:.0%} of the tokens were left out, since there is no "
            f"more of {' or '.join(scarce)}. Lower that share, or set --tokens."
        )


def _is_used_up(share: Share) -> bool:
    return share["tokens"] >= share["supply"] * (1 - _TOLERANCE)


def _shortage(share: Share) -> str:
    if not share["supply"]:
        return "no training file belongs there. Check the name."
    if _is_used_up(share):
        return f"it has only {share['supply']:,} tokens. {_MORE}"
    return "its files are too large for so few tokens, or the other shares leave it no room."


def _name(share: Share) -> str:
    return one_line(share["name"]) or _UNNAMED[share["by"]]
