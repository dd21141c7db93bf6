"""A Jupyter notebook as a script: its code, with its prose as comments and without its outputs."""

import json
import re
from typing import Any

from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.normal import normal_text, without_surrogates
from fimbeam.transforms.syntax.languages import LANGUAGES, comment, normal_language

NOTEBOOK = "jupyter-notebook"
_KERNELS = {"ir": "r", "bash": "shell", "xcpp": "c++", "ihaskell": "haskell", "gophernotes": "go"}
# A picture pasted into prose is an output in all but name.
_EMBEDDED_DATA = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{64,}")


def notebook_script(text: str) -> tuple[str, str]:
    """The script, and the kernel's language."""
    try:
        notebook = json.loads(text)
        # Before version 4 of the format, cells stood in worksheets.
        cells = [cell for sheet in notebook.get("worksheets") or [notebook] for cell in sheet["cells"]]
        language = _kernel_language(notebook.get("metadata") or {}, cells)
        blocks = [_block(cell, language, "worksheets" in notebook) for cell in cells]
    except json.JSONDecodeError as error:
        raise Rejection("malformed_notebook", f"not JSON at line {error.lineno}") from None
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise Rejection("malformed_notebook", "JSON, but not a list of cells") from None
    return without_surrogates("\n".join(filter(None, blocks))), without_surrogates(language)


def _kernel_language(metadata: dict[str, Any], cells: list[Any]) -> str:
    """Each version of the format, and some editors, have a place of their own for it."""
    code: Any = next((cell for cell in cells if cell.get("cell_type") == "code"), {})
    kernel = metadata.get("kernelspec") or metadata.get("kernel_info") or {}
    stated = (
        (metadata.get("language_info") or {}).get("name"),
        kernel.get("language"),
        metadata.get("language"),
        (metadata.get("application/vnd.databricks.v1+notebook") or {}).get("language"),
        _language_in_name(kernel.get("name") or ""),
        code.get("language"),
        ((code.get("metadata") or {}).get("vscode") or {}).get("languageId"),
    )
    name = next(filter(None, (normal_language(it) for it in stated if isinstance(it, str))), "python")
    return "c++" if name.startswith("c++") else name


def _language_in_name(kernel: str) -> str:
    """Kernels are named as `julia-1.10`, `ir` and `.net-csharp` are. Any other name is that of an environment."""
    word = re.split(r"[-_\d]", kernel.lower().removeprefix(".net-"))[0]
    name = normal_language(word)
    # An extension is no evidence: `ml` is far more often machine learning than OCaml.
    return _KERNELS.get(word) or (name if name in LANGUAGES and (name == word or len(word) > 4) else "")


def _block(cell: dict[str, Any], language: str, is_old: bool) -> str:
    lines = cell.get("source") or cell.get("input") or ""
    # The first notebooks hold lines without their ends.
    lacks_ends = is_old and isinstance(lines, list) and not any("\n" in line for line in lines)
    source = normal_text(("\n" if lacks_ends else "").join(lines)).rstrip().lstrip("\n")
    if not source:
        return ""
    if cell["cell_type"] == "code":
        return f"{source}\n"
    return "".join(comment(line, language).rstrip() + "\n" for line in _EMBEDDED_DATA.sub("", source).split("\n"))
