"""A Jupyter notebook as a script: its code, with its prose as comments and without its outputs."""

import json
import re
from typing import Any

from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.normal import normal_text, without_surrogates
from fimbeam.transforms.syntax.languages import comment, normal_language

NOTEBOOK = "jupyter-notebook"
# A picture pasted into prose is an output in all but name.
_EMBEDDED_DATA = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{64,}")


def notebook_script(text: str) -> tuple[str, str]:
    """The script, and the kernel's language."""
    try:
        notebook = json.loads(text)
        # Before version 4 of the format, cells stood in worksheets.
        cells = [cell for sheet in notebook.get("worksheets") or [notebook] for cell in sheet["cells"]]
        language = _kernel_language(notebook.get("metadata") or {})
        blocks = [_block(cell, language) for cell in cells]
    except json.JSONDecodeError as error:
        raise Rejection("malformed_notebook", f"not JSON at line {error.lineno}") from None
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise Rejection("malformed_notebook", "JSON, but not a list of cells") from None
    return without_surrogates("\n".join(filter(None, blocks))), without_surrogates(language)


def _kernel_language(metadata: dict[str, Any]) -> str:
    kernel = metadata.get("kernelspec") or {}
    name = (metadata.get("language_info") or {}).get("name") or kernel.get("language")
    name = normal_language(name or ("r" if kernel.get("name") == "ir" else "python"))
    return "c++" if name.startswith("c++") else name


def _block(cell: dict[str, Any], language: str) -> str:
    source = normal_text("".join(cell.get("source") or cell.get("input") or "")).rstrip().lstrip("\n")
    if not source:
        return ""
    if cell["cell_type"] == "code":
        return f"{source}\n"
    return "".join(comment(line, language).rstrip() + "\n" for line in _EMBEDDED_DATA.sub("", source).split("\n"))
