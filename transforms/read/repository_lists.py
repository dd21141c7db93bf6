"""From the inputs as they were typed to one name for each. A file that lists repositories stands for those."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import Rejection, RequestError, one_line
from fimbeam.transforms.core.normal import normal_text
from fimbeam.transforms.core.settings import MIB
from fimbeam.transforms.git.address import address_of, is_url, without_credentials
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.text import decode
from fimbeam.transforms.storage.hub import Address, is_on_hub, unpinned

_LONGEST_LIST = 64 * MIB
_USUAL_ENDINGS = ("", ".txt", ".list", ".lst")


def input_names(given: Iterable[str], settings: ReadSettings) -> list[str]:
    """Paths become absolute, and a hub's revisions commits."""
    return storage.pinned([name for spec in given for name in _listed(spec, settings) or [input_name(spec)]])


def is_named(path: str, name: str) -> bool:
    """Whether a recipe means that input by the name: as it was typed, by its last part, or by its repository."""
    if is_on_hub(path):
        whole = unpinned(path)
        return unpinned(name) == whole or name in (os.path.basename(whole), Address.of(path).repo)
    address = address_of(path)
    return path == input_name(name) or name in (os.path.basename(path), address and address.repo)


def with_whole_names(settings: ReadSettings, paths: Sequence[str]) -> ReadSettings:
    """A worker has another working folder, and would take a relative path in `prose` for another input."""
    return replace(settings, prose=tuple(input_name(it) if input_name(it) in paths else it for it in settings.prose))


def input_name(spec: str) -> str:
    return spec if not spec or is_url(spec) else storage.absolute(spec)


def _listed(spec: str, settings: ReadSettings) -> list[str]:
    """Empty for an input that is no list. One that lacks the `@` is known by its first entry."""
    if spec.startswith("@") and not os.path.lexists(spec) and "*" not in spec:
        path = spec[1:]
        try:
            entries = _entries(path)
        except (OSError, Rejection) as error:
            raise RequestError(f"Cannot read the list of repositories {path}: {error.args[-1]}.") from None
        if not entries:
            raise RequestError(f"{path} lists no repository. Write one URL or path on each line.")
        return list(_checked(entries, path))
    may_be_list = os.path.splitext(spec)[1].lower() in _USUAL_ENDINGS and os.path.isfile(spec)
    if not may_be_list or settings.kind == "source":
        return []
    try:
        entries = _entries(spec)
    except (OSError, Rejection):
        return []
    return list(_checked(entries, spec)) if entries and _is_repository(entries[min(entries)]) else []


def _entries(path: str) -> dict[int, str]:
    """By line. A relative path starts at the list's folder."""
    if storage.entry(path).size > _LONGEST_LIST:
        raise Rejection("too_large", f"it has over {_LONGEST_LIST // MIB} MiB, so cut it into several")
    lines = (line.partition(" #")[0].strip() for line in normal_text(decode(storage.read(path))).split("\n"))
    return {
        number: line if is_url(line) else os.path.join(os.path.dirname(path), os.path.expanduser(line))
        for number, line in enumerate(lines, 1)
        if line and not line.startswith("#")
    }


def _checked(entries: dict[int, str], path: str) -> Iterator[str]:
    for number, entry in entries.items():
        if not _is_repository(entry):
            raise RequestError(
                f"Line {number} of {path} is not a git repository: {one_line(without_credentials(entry))[:200]}. "
                'Write one URL or path on each line. If the file is no list, set read.kind = "source".'
            )
        yield input_name(entry)


def _is_repository(entry: str) -> bool:
    return len(entry.split()) == 1 if is_url(entry) else "\0" not in entry and bool(address_of(entry))
