"""The checks, in order. Each relies on those before it, so one fault is not told again as its many consequences."""

from collections.abc import Iterator

from fimbeam.pipeline.inspection.built import Built
from fimbeam.pipeline.verify.coverage import Coverage
from fimbeam.pipeline.verify.findings import Findings
from fimbeam.pipeline.verify.lines import check_lines
from fimbeam.pipeline.verify.manifest import check_manifest, check_tokenizer
from fimbeam.pipeline.verify.records import check_documents, check_index, check_rejects
from fimbeam.pipeline.verify.rows import check_rows, check_test
from fimbeam.transforms import storage
from fimbeam.transforms.dataset.manifest import FOLDERS, NAME, TEST, examples_name, splits_of, total


def verify(built: Built) -> Findings:
    findings, coverage, manifest = Findings(), Coverage(), built.manifest
    _check_files(built, findings)
    if findings.faults:
        return findings
    findings.notes.append(f"{len(manifest['files']):,} files have their checksums.")
    check_index(built, coverage, findings)
    if not findings.faults:
        check_rejects(built, findings)
    if not findings.faults:
        check_manifest(built, findings)
    if not findings.faults and manifest["rows"]:
        with findings.reading("tokenizer/"):
            check_tokenizer(built, findings)
    if findings.faults:
        return findings
    if "documents" in built.recipe.output.formats:
        check_documents(built, coverage, findings)
    if manifest["rows"]:
        check_rows(built, coverage, findings)
    if built.recipe.output.writes_text and not findings.faults:
        check_lines(built, findings)
    if TEST in manifest and not findings.faults:
        check_test(built.for_split(TEST), findings)
    if not findings.faults:
        findings.notes += _passed(built)
    return findings


def _check_files(built: Built, findings: Findings) -> None:
    for file in built.manifest["files"]:
        name, path = file["path"], storage.join(built.folder, file["path"])
        with findings.reading(name):
            if not storage.is_file(path):
                findings.fault(name, "is missing")
            elif (size := storage.entry(path).size) != file["size"]:
                findings.fault(name, f"has {size:,} bytes, and the manifest says {file['size']:,}")
            elif storage.sha256(path) != file["sha256"]:
                findings.fault(name, "does not match its checksum: it is damaged, or comes from another run")
    listed = {NAME, *(file["path"] for file in built.manifest["files"])}
    # Loaders take whatever lies in these folders, but for hidden files. The rest of the folder is the user's.
    for folder in (*FOLDERS, *[TEST] * (TEST in built.manifest)):
        start = storage.join(built.folder, "")
        for entry in storage.walk(start + folder):
            name = entry.path.removeprefix(start)
            if name not in listed and "/." not in name and not name.endswith("/"):
                findings.fault(name, "is not in the manifest, and loaders would read it: move it away")


def _passed(built: Built) -> Iterator[str]:
    manifest = built.manifest
    counts = manifest["counts"]
    yield f"{counts['kept']:,} kept and {counts['read'] - counts['kept']:,} rejected files match the counts."
    if manifest["rows"]:
        formats = ", ".join(built.recipe.output.row_formats)
        yield f"{total(manifest, 'rows'):,} rows ({formats}) hold {total(manifest, 'tokens'):,} well-formed tokens."
        exactly = built.objective.tokenizer.cuts_text and not built.objective.loses
        if built.recipe.of_commits:
            yield "Every change has the examples that the index gives it."
        elif built.objective.samples:
            yield "Every file has the examples that the index gives it, and no training example has held-out context."
        else:
            yield "The examples cover every kept file" + (", without gap or overlap." if exactly else ".")
    if test := splits_of(manifest).get(TEST):
        yield f"The test's {test['examples']:,} {examples_name(manifest)} are well formed."
