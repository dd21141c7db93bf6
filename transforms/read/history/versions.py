"""Curates the versions of files that later commits hold, each once."""

from collections.abc import Sequence

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.read.repositories import CommitFiles
from fimbeam.transforms.read.source import File
from fimbeam.transforms.staging.batch import Batch, Step, run_steps


class Versions:
    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self._curated: dict[File, Document | None] = {}
        self.size = 0

    @property
    def documents(self) -> list[Document]:
        return list({document.id: document for document in self._curated.values() if document}.values())

    def curated(self, files: CommitFiles, file: File) -> Document | None:
        """None if it is rejected. Each file is a batch of its own, since a step may change its name."""
        if file not in self._curated:
            kept = run_steps(self._steps, Batch().holding([files.document(file)])).documents
            self._curated[file] = kept[0] if kept else None
            self.size += sum(len(document.text) for document in kept)
        return self._curated[file]
