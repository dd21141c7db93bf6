"""Reads the dictionary out of a torch checkpoint, without torch and without running the pickle's code."""

import pickle
import resource
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from fimbeam.transforms.core.child import Child, ChildDied
from fimbeam.transforms.core.errors import RequestError

_SECONDS = 120
_LARGEST_PICKLE = 256 << 20
_MEMORY = 2 << 30
_LEGACY_MAGIC = 0x1950A86A20F9469CFC6C


def is_checkpoint(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4).startswith((b"PK\x03\x04", pickle.PROTO))


def read_checkpoint(path: Path) -> tuple[tuple[str, ...], int, int]:
    """The words in the order of their ids, `max_vocab` and `max_len`."""
    # Even plain data can crash or stall Python, such as a deeply nested tuple that is used as a key.
    child = Child()
    try:
        return child.call(_read, path, seconds=_SECONDS)
    except (ChildDied, ValueError) as error:
        raise RequestError(
            f"Cannot read the checkpoint {path}: {error}. Give a whole CodeGen checkpoint, or its vocabulary file."
        ) from None
    finally:
        child.close()


def _read(path: Path) -> tuple[tuple[str, ...], int, int]:
    # The unpickler allocates as large a table as a file asks for. A lower hard limit stays.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    try:
        content = _unpickle(path)
    except MemoryError:
        raise ValueError("it asks for far more memory than a dictionary needs") from None
    except Exception as error:
        raise ValueError(f"it is damaged ({type(error).__name__})") from None
    ids = content.get("dico_word2id") if isinstance(content, dict) else None
    if not isinstance(ids, dict):
        raise ValueError("it holds no dico_word2id")
    words = {index: word for word, index in ids.items() if isinstance(word, str) and isinstance(index, int)}
    if words.keys() != set(range(len(ids))):
        raise ValueError("its dico_word2id does not number words from 0 without gaps")
    params = content.get("params")
    limits = [params.get(name) if isinstance(params, dict) else 0 for name in ("max_vocab", "max_len")]
    max_vocab, max_length = (max(limit, 0) if isinstance(limit, int) else 0 for limit in limits)
    return tuple(words[index] for index in range(len(words))), max_vocab, max_length


def _unpickle(path: Path) -> Any:
    with path.open("rb") as file:
        if file.peek(1).startswith(pickle.PROTO):
            # Before torch 1.6: a magic number, a version, facts about the machine, and then the content.
            first = _DataOnly(file).load()
            return [_DataOnly(file).load() for _ in range(3)][-1] if first == _LEGACY_MAGIC else first
        with zipfile.ZipFile(file) as archive:
            entry = next(entry for entry in archive.infolist() if entry.filename.endswith("/data.pkl"))
            if entry.file_size > _LARGEST_PICKLE:
                raise MemoryError
            with archive.open(entry) as member:
                return _DataOnly(member).load()


class _Inert(dict[Any, Any]):
    """Stands in for every class and function that a pickle names. It keeps items and attributes, and does nothing."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        if isinstance(state, dict):
            self.update(state)

    def append(self, item: Any) -> None:
        pass


class _DataOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        return _Inert

    def persistent_load(self, pid: Any) -> type:
        """Tensors are stored apart from the pickle, and are never read. The older layout names classes so too."""
        return _Inert
