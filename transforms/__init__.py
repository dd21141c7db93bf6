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

__getattr__ = lazy_exports(
    __name__,
    {
        "Deduplicate": ".composites.records",
        "Document": ".core.document",
        "FilterCode": ".composites.records",
        "MakeExamples": ".composites.rows",
        "PackRows": ".composites.rows",
        "ParseCode": ".composites.records",
        "ReadCode": ".composites.records",
        "Reject": ".core.document",
        "ScrubCode": ".composites.records",
        "WriteRows": ".composites.rows",
    },
)
