"""Finds the file that a hub name, folder or file name stands for."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def find_file(name: str, candidates: Iterable[str]) -> Path | None:
    """The file itself, or the first candidate in the folder or on the hub. `read_tokenizer` explains a failure."""
    path = Path(name).expanduser()
    if path.is_file():
        return path
    if name and path.is_dir():
        return next(filter(Path.is_file, map(path.joinpath, candidates)), None)
    from huggingface_hub import hf_hub_download

    for candidate in candidates:
        with suppress(Exception):
            found = Path(hf_hub_download(name, candidate))
            with suppress(Exception):
                hf_hub_download(name, "tokenizer_config.json")
            return found
    return None
