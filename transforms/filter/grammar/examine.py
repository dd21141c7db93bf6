"""What the parsing child does with one file."""

import re

from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.filter.grammar import damage
from fimbeam.transforms.filter.grammar.damage import Fault
from fimbeam.transforms.filter.grammar.indentation import misindented
from fimbeam.transforms.filter.grammar.languages import GRAMMARS
from fimbeam.transforms.filter.grammar.outliner import outline_of
from fimbeam.transforms.filter.grammar.parse import Parse, parse

_CPP = re.compile(rb"\n[ \t]*+(?:namespace\b[\w: ()]*+\s*+\{|template ?<|class \w+\s*+[:{;]|public:|using [\w :]+[=;])")
_OBJECTIVE_C = re.compile(rb"\n(?:@interface|@protocol|#import) ")


def examine(source: bytes, language: str, path: str, tolerance: dict[str, float], outline: bool) -> tuple[str, bytes]:
    """The file's language and its packed outline. Raises `Rejection`."""
    fault = damage.conflict(source) or damage.web_page(source, language)
    if not fault:
        if language == "c" and not path.endswith(".c") and _CPP.search(b"\n" + source[:16384]):
            language = "c++"
        parsed = parse(source, language)
        fault = _fault(parsed, tolerance)
        for rival in GRAMMARS[language].rivals:
            if parsed.errors and (fault or language != "c"):
                if language == "c" and _OBJECTIVE_C.search(b"\n" + source):
                    return "objective-c", b""
                other = parse(source, rival)
                if other.strays < parsed.strays:
                    parsed, fault = other, _fault(other, tolerance)
    if fault:
        line = source.count(b"\n", 0, fault.offset) + 1
        column = len(source[source.rfind(b"\n", 0, fault.offset) + 1 : fault.offset].decode(errors="ignore")) + 1
        raise Rejection(fault.reason, f"{line}:{column}: {fault.what}")
    return parsed.language, outline_of(parsed).pack() if outline else b""


def _fault(parsed: Parse, tolerance: dict[str, float]) -> Fault | None:
    fault = None
    if parsed.errors or parsed.grammar.lenient:
        fault = damage.placeholder(parsed)
    if parsed.errors:
        limit = tolerance.get(parsed.language, parsed.grammar.tolerance)
        fault = fault or damage.other_language(parsed) or damage.cut_off(parsed) or damage.too_broken(parsed, limit)
    return fault or (misindented(parsed) if parsed.language == "python" else None)
