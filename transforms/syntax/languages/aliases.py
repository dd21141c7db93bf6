"""Others' names for a language, turned into ours."""

from fimbeam.transforms.syntax.languages.file_names import OWN_NAMES
from fimbeam.transforms.syntax.languages.libraries import LIBRARY_ALIASES
from fimbeam.transforms.syntax.languages.names import own_name, spelling


def normal_language(name: str) -> str:
    """Our name for what a data set calls a language: `C-Sharp` is `c#`. Others are only put in lower case."""
    name = spelling(name)
    if name in ("unknown", "none", "null", "nan"):
        return ""
    return own_name(name) or OWN_NAMES.get(f".{name}") or OWN_NAMES.get(name) or LIBRARY_ALIASES.get(name, name)
