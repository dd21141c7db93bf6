"""What `inspect` shows of the data itself: rows, or documents where there are none."""

from itertools import islice

from fimbeam.pipeline.inspection.built import Built, full_name, reading
from fimbeam.pipeline.inspection.excerpts import captions
from fimbeam.pipeline.inspection.printer import Printer
from fimbeam.pipeline.inspection.wanted import Wanted, find_rows, known
from fimbeam.transforms.core.errors import RequestError, counted
from fimbeam.transforms.dataset.manifest import splits_of
from fimbeam.transforms.objectives.base import Segment


def show_contents(built: Built, printer: Printer, wanted: Wanted, split: str, start: int, limit: int) -> None:
    splits = splits_of(built.manifest)
    split = split or next(iter(splits))
    known("split", split, splits)
    unit = "rows" if built.manifest["rows"] else "files"
    if start >= (size := splits[split][unit]):
        raise RequestError(f"The {split} split has {size:,} {unit}, numbered from 0. Give a --row below that.")
    show = _show_rows if built.manifest["rows"] else _show_documents
    if not show(built.for_split(split), printer, wanted, split, start, limit):
        printer.line(
            f"Nothing in the {split} split matches. With --rejected, the files that were not used are searched."
        )


def _show_rows(built: Built, printer: Printer, wanted: Wanted, split: str, start: int, limit: int) -> bool:
    rows = list(islice(find_rows(built, split, start, wanted.ids(built), wanted.span), limit))
    pieces = (piece for found in rows for example, _ in found.examples for piece in example.pieces)
    documents = built.documents({piece.document_id for piece in pieces})
    for found in rows:
        row = found.shard.row(found.row)
        lengths = row["seq_lengths"]
        examples = counted(len(lengths), "example")
        facts = [f"{found.shard.name} row {found.row:,}", f"{sum(lengths):,} tokens", examples]
        facts += [f"commit {row['commit'][:12]}"] if "commit" in row and not built.recipe.of_commits else []
        printer.title(f"== {split} row {found.number:,}", facts)
        for example, place in found.examples:
            first, last = (found.number - found.row + number for number in (place[0], place[-1]))
            own = [f"{len(example.input_ids):,} tokens"]
            if example.epoch > 0:
                own.append(f"epoch {example.epoch}")
            if first < last:
                own.append(f"cut across rows {first:,} to {last:,}")
            printer.line()
            *earlier, (name, facts) = captions(example, documents, built, printer.full)
            for title in (*earlier, (name, facts + own)):
                printer.title(*title)
            with reading(found.shard.name):
                segments = built.objective.segments(example)
            printer.text(segments)
        printer.line()
    return bool(rows)


def _show_documents(built: Built, printer: Printer, wanted: Wanted, split: str, start: int, limit: int) -> bool:
    records = built.records("documents", ("repo", "path", "language", "split", "size", "text"))
    numbered = islice(enumerate(record for record in records if record["split"] == split), start, None)
    number = -1
    for number, record in islice((pair for pair in numbered if wanted.has_file(pair[1])), limit):
        facts = [f"{split} document {number:,}", record["language"] or "unknown", f"{record['size']:,} bytes"]
        printer.title(full_name(record), facts)
        printer.text([Segment("text", record["text"])])
        printer.line()
    return number >= 0
