"""A tokenizer's files from a model hub, all at one commit. The client is slow to import, so each function does that.

A file counts as absent only if the hub has said so. Were a fault to pass for absence, the next file would be read in
its place, and could give other ids.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.tokenizers.files import CONFIGS, OLDER_CONFIGS, check_format

_NAME = re.compile(r"((?:\w[\w.-]*/)?\w[\w.-]*(?<!\.json)(?<!\.model)(?<!\.txt))(?:@(?!.*\.\.)(\w[\w./+-]*))?")


class Model(NamedTuple):
    repo: str
    revision: str


_Fetch = Callable[[Model, str], Path | None]
"""Gives a file's place in the cache, or None if the model lacks it."""


class _NotCached(Exception):
    """The cache has neither this file nor proof that the model lacks it."""


def hub_model(name: str) -> Model | None:
    """What `owner/name` or `owner/name@revision` stands for, unless it is a path."""
    match = _NAME.fullmatch(name)
    return Model(match[1], match[2] or "main") if match and not Path(name).exists() else None


def download(model: Model, candidates: Sequence[str]) -> tuple[Path, str]:
    """The first of the candidates that the model has, with its configs beside it, and their commit."""
    try:
        _knock(model, candidates[0])
        found = _gather(model, candidates, _from_hub)
    except Exception as fault:
        try:
            found = _gather(model, candidates, _from_cache)
        except (_NotCached, ValueError, OSError) as lacking:
            raise _explained(fault, model, str(lacking)) from fault
    if found is None:
        raise RequestError(
            f"{model.repo} is not a file or folder, and the hub has no tokenizer for it at {model.revision}. "
            "Check the name."
        )
    check_format(found.name, model.repo)
    return found, found.parent.name


def _knock(model: Model, file: str) -> None:
    """Asks just once whether the hub answers, since a download keeps trying for half a minute."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url

    url = hf_hub_url(model.repo, file, revision=model.revision)
    try:
        get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    except Exception as error:
        if not _proves_absence(error):
            raise


def _gather(model: Model, candidates: Sequence[str], fetch: _Fetch) -> Path | None:
    def first(model: Model) -> Path | None:
        return next(filter(None, (fetch(model, file) for file in candidates)), None)

    # A branch may move at any moment, so it only serves to find the commit, which names a folder of the cache.
    if not (found := first(model)):
        return None
    pinned = Model(model.repo, found.parent.name)
    if found := first(pinned):
        for file in (*CONFIGS, "merges.txt") if found.name == "vocab.json" else CONFIGS:
            fetch(pinned, file)
    return found


def _from_hub(model: Model, file: str) -> Path | None:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model.repo, file, revision=model.revision))
    except Exception as error:
        if not _proves_absence(error):
            raise
    with suppress(OSError):
        _absence_mark(model, file).mkdir(parents=True)
    return None


def _from_cache(model: Model, file: str) -> Path | None:
    from huggingface_hub import constants, try_to_load_from_cache

    cached = try_to_load_from_cache(model.repo, file, revision=model.revision)
    if isinstance(cached, str):
        return Path(cached)
    # A cache that `hf download` filled for use offline has no marks, and few models still have the older configs.
    if (
        cached is not None
        or _absence_mark(model, file).exists()
        or (constants.HF_HUB_OFFLINE and file in OLDER_CONFIGS)
    ):
        return None
    raise _NotCached(file)


def _absence_mark(model: Model, file: str) -> Path:
    """The client leaves marks of its own, but not for a mirror's 404."""
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE, "fimbeam", "absent", *model, file)


def _proves_absence(error: Exception) -> bool:
    """The hub says what it is that it lacks. A mirror may give a bare 404."""
    response = _response(error)
    return response is not None and response.status_code == 404 and _code(response) in ("", "EntryNotFound")


def _response(error: Exception) -> Any:
    """The hub's answer, if it gave one. A download reports most answers as the cause of a miss in the cache."""
    # Before version 1, the client's response is false if its status is an error.
    response = getattr(error, "response", None)
    return getattr(error.__cause__, "response", None) if response is None else response


def _code(response: Any) -> str:
    return str(response.headers.get("X-Error-Code", ""))


def _explained(fault: Exception, model: Model, lacking: str) -> Exception:
    from huggingface_hub import constants, errors

    response = _response(fault)
    status = 0 if response is None else response.status_code
    if isinstance(fault, errors.HFValidationError):
        return RequestError(f"There is no tokenizer at {model.repo}, and it is no hub name. Check the path.")
    if constants.HF_HUB_OFFLINE:
        return RequestError(
            f"{model.repo} is not a file or folder, HF_HUB_OFFLINE is set, and the cache lacks its {lacking}. "
            "Run once with the hub in reach, or name a folder that holds the tokenizer."
        )
    if status and _code(response) == "RevisionNotFound":
        return RequestError(f"{model.repo} has no revision {model.revision}. Give a branch, a tag or a commit.")
    if 400 <= status < 500 and status not in (408, 429):
        return RequestError(
            f"{model.repo} is not a file or folder, and the hub did not give it (HTTP {status}). "
            "Check the name; a gated or private model needs HF_TOKEN."
        )
    root = fault.__cause__ or fault
    cause = f"HTTP {status}" if status >= 400 else getattr(root, "strerror", None) or type(root).__name__
    return JobError(
        f"{model.repo} is not a file or folder, and could not be fetched from the hub ({cause}). "
        "Run the same command again later, or name a folder that holds the tokenizer."
    )
