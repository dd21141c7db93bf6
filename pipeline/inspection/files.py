"""What `inspect` says of the files: which were rejected or scrubbed, and what happened to one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from fimbeam.pipeline.inspection.built import Built, Record, full_name
from fimbeam.pipeline.inspection.excerpts import caption
from fimbeam.pipeline.inspection.printer import Printer
from fimbeam.pipeline.inspection.wanted import Wanted, find_rows, is_named, known
from fimbeam.transforms.core.change import in_commit
from fimbeam.transforms.core.errors import RequestError, counted
from fimbeam.transforms.dataset.records import kept_file
from fimbeam.transforms.scrub.settings import KINDS

DUPLICATES = ("duplicate", "near_duplicate")


def original_of(reject: Record) -> str:
    """The kept file of which it is a duplicate, if it is one."""
    return kept_file(reject["detail"]) if reject["reason"] in DUPLICATES else ""


def show_rejects(built: Built, printer: Printer, wanted: Wanted, reason: str, limit: int) -> None:
    if reason:
        known("reject reason", reason, [name.lower() for name in built.manifest["counts"]["rejected"]])
    rejects = (row for row in built.records("rejected") if reason in ("", row["reason"].lower()))
    lines = ((row["reason"], _with_detail(row)) for row in rejects if wanted.has_file(row))
    _list_by_heading(printer, lines, limit, "No rejected file matches.")


def show_scrubbed(built: Built, printer: Printer, wanted: Wanted, kind: str, limit: int) -> None:
    counts = built.manifest["counts"]["scrubbed"]
    if kind:
        known("scrubbed kind", kind, counts)
    if counts.keys() & set(KINDS) and not built.names("scrubbed"):
        raise RequestError("This data set is from a version that kept no list of what it scrubbed. Build it again.")
    rows = (row for row in built.records("scrubbed") if kind in ("", row["kind"]) and wanted.has_file(row))
    _list_by_heading(printer, ((row["kind"], _with_line(row)) for row in rows), limit, "Nothing was replaced there.")


def _with_detail(reject: Record) -> str:
    return ": ".join(filter(None, [full_name(reject), reject["detail"]]))


def _with_line(replacement: Record) -> str:
    return full_name(replacement) + (f":{replacement['line']}" if replacement["line"] else ": in its name or a column")


def _list_by_heading(printer: Printer, lines: Iterable[tuple[str, str]], limit: int, if_none: str) -> None:
    counts: Counter[str] = Counter()
    shown = defaultdict(list)
    for heading, line in lines:
        counts[heading] += 1
        if counts[heading] <= limit:
            shown[heading].append(line)
    for heading, count in counts.most_common():
        printer.title(heading, [f"{count:,}"])
        _list(printer, shown[heading], count)
    if not counts:
        printer.line(if_none)


def show_file(built: Built, printer: Printer, path: str, limit: int) -> None:
    records = chain(built.records("index"), built.records("rejected"))
    matches = (record for record in records if is_named(record, path))
    shown = list(islice(matches, limit))
    for record in shown:
        if "reason" in record:
            why = ": ".join(filter(None, ["rejected", record["reason"], record["detail"]]))
            printer.title(full_name(record), [why])
        else:
            _show_kept(built, printer, record, limit)
    if more := sum(1 for _ in matches):
        printer.line(f"{more:,} more files match. Give more of the path, or a higher --limit.")
    if not shown:
        printer.line(
            f"No file named {path} was read. It is not in the inputs, git ignores it, or its name was scrubbed."
        )


def _show_kept(built: Built, printer: Printer, record: Record, limit: int) -> None:
    name = full_name(record)
    facts = [f"kept in {record['split']}", record["language"] or "unknown", f"{record['size']:,} bytes"]
    if record["tokens"]:
        facts.append(f"{record['tokens']:,} tokens")
    if built.recipe.of_commits:
        count = record.get("examples", 0)
        facts += [counted(count, "example"), f"commit {record['commit'][:12] or 'unknown'}"]
    elif built.manifest["rows"] and built.objective.samples:
        facts.append(f"{record['examples']:,} holes that cover {record['middle_bytes']:,} bytes")
    elif record["copies"] > 1:
        facts.append(f"written {record['copies']:,} times")
    printer.title(name, facts)
    own = in_commit(record["commit"]) if built.recipe.of_commits else ""
    skipped = (row for row in built.records("skipped") if full_name(row) == name and row["detail"].startswith(own))
    # A copy names the file of its original, and not which of its changes that is.
    rejects = () if built.recipe.of_commits else built.records("rejected")
    copies = (reject for reject in rejects if original_of(reject) == name)
    for lines in (
        [line for *_, line in sorted(_places(built, record))] if built.manifest["rows"] else [],
        [f"skipped: {row['reason']}: {row['detail']}" for row in skipped],
        [f"kept instead of {full_name(reject)} ({reject['reason']})" for reject in copies],
    ):
        _list(printer, lines[:limit], len(lines))


def _places(built: Built, record: Record) -> Iterator[tuple[int, int, int, str]]:
    split = record["split"]
    for found in find_rows(built, split, 0, {record["id"]}):
        for example, _ in found.examples:
            for piece in example.pieces:
                if piece.document_id == record["id"]:
                    facts = [piece.span_kind] if built.recipe.of_commits else caption(piece, {})[1]
                    if example.epoch > 0:
                        facts.append(f"epoch {example.epoch}")
                    line = f"{split} row {found.number:,}: {', '.join(facts)}"
                    yield example.epoch, piece.byte_start, piece.chunk, line


def _list(printer: Printer, lines: list[str], count: int) -> None:
    for line in lines:
        printer.line(f"  {line}")
    if count > len(lines):
        printer.line(f"  … and {count - len(lines):,} more")
