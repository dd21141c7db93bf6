"""Each stage as a `PTransform`, for other Beam pipelines. Only what is listed here is supported."""

from typing import TYPE_CHECKING

from fimbeam.transforms.core.exports import lazy_exports

if TYPE_CHECKING:
    from fimbeam.transforms.composites.records import Deduplicate, FilterCode, ParseCode, ReadCode, ScrubCode
    from fimbeam.transforms.composites.rows import MakeExamples, PackRows, WriteRows
    from fimbeam.transforms.core.document import Document, Reject

__all__ = [
    "Deduplicate",
    "Document",
    "FilterCode",
    "MakeExamples",
    "PackRows",
    "ParseCode",
    "ReadCode",
    "Reject",
    "ScrubCode",
    "WriteRows",
]

_NAMES = {
    ".composites.records": ["Deduplicate", "FilterCode", "ParseCode", "ReadCode", "ScrubCode"],
    ".composites.rows": ["MakeExamples", "PackRows", "WriteRows"],
    ".core.document": ["Document", "Reject"],
}
__getattr__ = lazy_exports(__name__, _NAMES)
