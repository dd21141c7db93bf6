"""What a dry run prints."""

from collections.abc import Iterator

from fimbeam.pipeline.dry_run.estimate import Estimate
from fimbeam.pipeline.report.page import short
from fimbeam.transforms.core.errors import printable


def print_estimate(estimate: Estimate) -> None:
    share = "all" if estimate.share == 1 else f"{100 * estimate.share:.2g}%"
    lines = [f"Nothing was written. Estimates, from {share} of the input:"]
    lines += [f"  {name:<22} {value}" for name, value in _figures(estimate)]
    lines += [f"Note: {note}" for note in estimate.notes]
    print(printable("\n".join(lines)))


def _figures(estimate: Estimate) -> Iterator[tuple[str, str]]:
    yield "files read", _rough(estimate.read)
    yield "kept", f"{_rough(estimate.kept)} ({short(estimate.text_bytes, 'B')})"
    yield "rejected", _rough(estimate.read - estimate.kept)
    for reason, count in sorted(estimate.rejected.items(), key=lambda pair: (-pair[1], pair[0])):
        yield f"  {reason}", _rough(count)
    if estimate.tokens:
        yield "tokens", short(estimate.tokens)
    yield "disk", f"{short(estimate.final_bytes, 'B')}, and {short(estimate.work_bytes, 'B')} more while it runs"
    if estimate.workers:
        seconds = estimate.start_seconds + estimate.work_seconds / estimate.workers
        yield "time", f"{_duration(seconds)} with --workers {estimate.workers}"
    else:
        yield "time", f"{_duration(estimate.work_seconds)} of one core like this machine's, and the cluster's start-up"


def _rough(count: float) -> str:
    """Three digits, since a sample supports no more."""
    return f"{round(float(f'{count:.3g}')):,}"


def _duration(seconds: float) -> str:
    unit, length = ("h", 3600) if seconds > 7200 else ("min", 60) if seconds > 120 else ("s", 1)
    return f"{max(1, round(seconds / length)):,} {unit}"
