"""Each stage as a `PTransform`, for other Beam pipelines. Only what is listed here is supported."""

from typing import TYPE_CHECKING

from fimbeam.transforms.core.exports import lazy_exports

if TYPE_CHECKING:
    from fimbeam.transforms.core.document import Document, Reject
    from fimbeam.transforms.dedup.deduplicate import Deduplicate
    from fimbeam.transforms.filter.transform import FilterCode, ParseCode
    from fimbeam.transforms.objectives.transform import MakeExamples
    from fimbeam.transforms.pack.transform import PackRows
    from fimbeam.transforms.read.transform import ReadCode
    from fimbeam.transforms.scrub.transform import ScrubCode
    from fimbeam.transforms.write.transform import WriteRows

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
        "Deduplicate": ".dedup.deduplicate",
        "Document": ".core.document",
        "FilterCode": ".filter.transform",
        "MakeExamples": ".objectives.transform",
        "PackRows": ".pack.transform",
        "ParseCode": ".filter.transform",
        "ReadCode": ".read.transform",
        "Reject": ".core.document",
        "ScrubCode": ".scrub.transform",
        "WriteRows": ".write.transform",
    },
)
