"""Checks the tables beside the rows: the index, the rejects and the curated documents."""

from collections import Counter
from collections.abc import Iterator, Sequence

from fimbeam.pipeline.inspection.built import Built, Record, full_name
from fimbeam.pipeline.verify.coverage import Coverage
from fimbeam.pipeline.verify.findings import Findings
from fimbeam.transforms.core.document import document_id
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.dataset.manifest import NAME, files_in
from fimbeam.transforms.objectives.base import objective_class

_SHARED = ("id", "repo", "path", "language", "split", "size")


def check_index(built: Built, coverage: Coverage, findings: Findings) -> None:
    found: Counter[str] = Counter()
    samples = built.manifest["rows"] and objective_class(built.recipe.example_spec).samples
    expect, times = (coverage.expect_samples, "examples") if samples else (coverage.expect, "copies")
    for _, record in _records(built, "index", ("id", "language", "split", "size", times, "tokens"), findings):
        expect(record["id"], record["split"], record["size"], record[times])
        language = record["language"] or "unknown"
        for group in (record["split"], language):
            found[f"{group} files"] += 1
            found[f"{group} bytes"] += record["size"]
        found[f"{language} tokens"] += record["tokens"]
        found["kept files"] += 1
    counts = built.manifest["counts"]
    stated = Counter({"kept files": counts["kept"]})
    for groups, keys in (("splits", ("files", "bytes")), ("languages", ("files", "bytes", "tokens"))):
        stated.update({f"{name} {key}": group.get(key, 0) for name, group in counts[groups].items() for key in keys})
    if not findings.faults:
        findings.compare("index/", found, stated)


def check_rejects(built: Built, findings: Findings) -> None:
    counts = built.manifest["counts"]
    reasons, by_language = Counter[str](), Counter[str]()
    for _, record in _records(built, "rejected", ["reason", "language"], findings):
        reasons[record["reason"]] += 1
        by_language[f"{record['reason']} in {record['language'] or 'unknown'}"] += 1
    findings.compare("rejected/", reasons, counts["rejected"], "rows for {}")
    if not findings.faults:
        stated = {
            f"{reason} in {language}": files
            for language, own in counts["languages"].items()
            for reason, files in own.get("rejected", {}).items()
        }
        findings.compare("rejected/", by_language, stated, "rows for {}")
    skipped = Counter(record["reason"] for _, record in _records(built, "skipped", ["reason"], findings))
    findings.compare("skipped/", skipped, counts["skipped"], "rows for {}")
    # 1.0.0 counted replacements without listing them.
    if files_in(built.manifest, "scrubbed"):
        kinds = Counter(record["kind"] for _, record in _records(built, "scrubbed", ["kind"], findings))
        findings.compare("scrubbed/", kinds, counts["scrubbed"], "rows for {}")
    read = counts["kept"] + sum(counts["rejected"].values())
    findings.compare(NAME, {"files read": read}, {"files read": counts["read"]})


def check_documents(built: Built, coverage: Coverage, findings: Findings) -> None:
    seen, difference = set(), -sum(map(_mark, built.records("index", _SHARED)))
    for name, record in _records(built, "documents", (*_SHARED, "text"), findings):
        seen.add(record["id"])
        difference += _mark(record)
        if document_id(record["repo"], record["path"], record["text"].encode()) != record["id"]:
            findings.fault(name, f"the text of {full_name(record)} does not match its id")
        elif coverage.split_of(record["id"]) != record["split"]:
            findings.fault(name, f"{full_name(record)} is not among the index's {record['split']} files")
    findings.compare("documents/", {"documents": len(seen)}, {"documents": len(coverage)})
    if difference and not findings.faults:
        findings.fault("documents/", f"it differs from index/ in one of {', '.join(_SHARED)}")


def _mark(record: Record) -> int:
    """Two tables have the same sum of these if they hold the same records, in whatever order."""
    return hash64(*(record[name] for name in _SHARED))


def _records(built: Built, folder: str, columns: Sequence[str], findings: Findings) -> Iterator[tuple[str, Record]]:
    for file in files_in(built.manifest, folder):
        name, rows = file["path"], 0
        with findings.reading(name):
            for record in built.records_in(name, columns):
                if None in (record[column] for column in columns):
                    raise ValueError(f"row {rows} lacks a value")
                rows += 1
                yield name, record
            findings.compare(name, {"rows": rows}, {"rows": file.get("rows", 0)})
