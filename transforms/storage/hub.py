"""Data sets on the Hugging Face hub, as `hf://datasets/OWNER/NAME@REVISION/PATH`. They can only be read.

The hub limits requests, and its own file system lists a whole folder in each process that opens a file. Here a
revision becomes a commit once. Nothing in a commit can change, so no listing or size is asked for twice.
"""

import errno
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn
from urllib.parse import quote, unquote

from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.storage.base import Entry, PassingFault, is_passing
from fimbeam.transforms.storage.patience import Patience

SCHEME = "hf://"
_ADDRESS = re.compile(
    r"hf://datasets/(?P<repo>\w[\w.-]*/\w[\w.-]*)"
    r"(?:@(?P<revision>refs/(?:convert|pr)/[^/]+|[^/]+))?(?:/(?P<file>.*))?",
    re.ASCII | re.DOTALL,
)
_COMMIT = re.compile(r"[0-9a-f]{40}")
_RESET = re.compile(r"\bt=(\d+)")
_TIMEOUT_SECONDS = 60


class Address(NamedTuple):
    repo: str
    revision: str
    file: str

    @classmethod
    def of(cls, path: str) -> "Address":
        if not (match := _ADDRESS.fullmatch(path)):
            raise RequestError(f"{path} is no data set's address. Write it as hf://datasets/OWNER/NAME@REVISION/PATH.")
        revision = unquote(match["revision"] or "").replace("~parquet", "refs/convert/parquet")
        return cls(match["repo"], revision, (match["file"] or "").strip("/"))

    def __str__(self) -> str:
        revision = self.revision and f"@{quote(self.revision, safe='')}"
        return f"{SCHEME}datasets/{self.repo}{revision}/{self.file}".removesuffix("/")

    @property
    def quoted_revision(self) -> str:
        return quote(self.revision or "main", safe="")


def is_on_hub(path: str) -> bool:
    return path.startswith(SCHEME)


def unpinned(path: str) -> str:
    """Any path, without a hub's revision."""
    return str(Address.of(path)._replace(revision="")) if is_on_hub(path) else path


class Hub:
    deletions_per_request = 1

    def __init__(self) -> None:
        from huggingface_hub import constants

        if constants.HF_HUB_OFFLINE:
            raise RequestError("HF_HUB_OFFLINE is set, so hf:// cannot be read. Unset it, or name a downloaded folder.")
        self._endpoint = constants.ENDPOINT.rstrip("/")
        self._patiently = Patience()
        self._folders: dict[Address, list[Address]] = {}
        self._sizes: dict[Address, int] = {}

    def commit(self, address: Address) -> str:
        url = f"{self._endpoint}/api/datasets/{address.repo}/revision/{address.quoted_revision}"
        try:
            commit = self._patiently(_json, url, address)[0].get("sha")
        except FileNotFoundError:
            raise _refusal(address, 404) from None
        if not (isinstance(commit, str) and _COMMIT.fullmatch(commit)):
            raise RequestError(f"{self._endpoint} names no commit for {address}. Check HF_ENDPOINT.")
        return commit

    def get(self, path: str, offset: int, length: int) -> bytes:
        address = Address.of(path)
        span = {"Range": f"bytes={offset}-{offset + length - 1 if length > 0 else ''}"}
        answer = self._patiently(_ask, "GET", self._file_url(address), address, span)
        if answer.status_code == 200:
            return bytes(answer.content[offset : offset + length if length > 0 else None])
        return bytes(answer.content) if answer.status_code == 206 else b""

    def entry(self, path: str) -> Entry:
        address = Address.of(path)
        if address not in self._sizes:
            if not address.file or self._listed(address) is not None:
                raise FileNotFoundError(errno.ENOENT, "No such file", path)
            answer = self._patiently(_ask, "HEAD", self._file_url(address), address, {})
            self._sizes[address] = int(answer.headers.get("X-Linked-Size") or answer.headers["Content-Length"])
        return Entry(path, self._sizes[address], "")

    def walk(self, prefix: str, after: str = "") -> Iterator[Entry]:
        folder = Address.of(prefix)
        if (files := self._listed(folder)) is None:
            files = self._folders[folder] = sorted(self._list(folder))
        return (Entry(str(file), self._sizes[file], "") for file in files if str(file) > after)

    def children(self, prefix: str) -> Iterator[str]:
        start, key = len(str(Address.of(prefix))) + 1, prefix.removeprefix(f"{SCHEME}datasets/")
        return (key + "".join(entry.path[start:].partition("/")[:2]) for entry in self.walk(prefix))

    def put(self, *_: Any) -> NoReturn:
        raise RequestError("hf:// can only be read. Build into a folder, and upload that with `hf upload`.")

    copy = delete = put

    def _listed(self, folder: Address) -> list[Address] | None:
        """The files below it, if it or a folder above it has been listed."""
        for above, files in list(self._folders.items()):
            if _lies_in(folder, above):
                return [file for file in files if file != folder and _lies_in(file, folder)]
        return None

    def _list(self, folder: Address) -> Iterator[Address]:
        below = folder.file and f"/{quote(folder.file, safe='')}"
        url = f"{self._endpoint}/api/datasets/{folder.repo}/tree/{folder.quoted_revision}{below}?recursive=true"
        first = url
        while url:
            try:
                items, url = self._patiently(_json, url, folder)
            except FileNotFoundError:
                if url == first:
                    return
                raise PassingFault(str(folder), "its listing broke off") from None
            for item in items:
                if item["type"] == "file":
                    self._sizes[file := folder._replace(file=item["path"])] = item["size"]
                    yield file

    def _file_url(self, file: Address) -> str:
        return f"{self._endpoint}/datasets/{file.repo}/resolve/{file.quoted_revision}/{quote(file.file)}"


def _lies_in(inner: Address, folder: Address) -> bool:
    return inner[:2] == folder[:2] and (not folder.file or f"{inner.file}/".startswith(f"{folder.file}/"))


def _json(url: str, address: Address) -> tuple[Any, str]:
    """A page, and the URL of the next."""
    answer = _ask("GET", url, address, {})
    with suppress(ValueError):
        return answer.json(), answer.links.get("next", {}).get("url", "")
    raise RequestError(f"What answers for {address} is not a hub. Check HF_ENDPOINT, and any proxy.")


def _ask(method: str, url: str, address: Address, headers: dict[str, str]) -> Any:
    """Each process finds its own token, so none travels with the job."""
    from huggingface_hub.utils import build_hf_headers, get_session  # type: ignore[attr-defined]

    headers = {**build_hf_headers(library_name="fimbeam"), "Accept-Encoding": "identity", **headers}
    try:
        answer = get_session().request(method, url, headers=headers, timeout=_TIMEOUT_SECONDS)
    except MemoryError:
        raise
    except Exception as error:
        # Each version of the client has another library's errors. Their text may hold a signed URL.
        raise PassingFault(str(address), type(error).__name__) from None
    status, code = answer.status_code, answer.headers.get("X-Error-Code", "")
    if status in (200, 206, 416):
        return answer
    if is_passing(status):
        raise PassingFault(str(address), f"HTTP {status}", was_answered=True, wait=_asked_wait(answer))
    if status == 402:
        raise JobError("The hub's allowance of downloads is used up. Run the same command again later, to resume.")
    if code == "RevisionNotFound":
        raise RequestError(f"The data set {address.repo} has no revision {address.revision or 'main'}. Check it.")
    if status == 404 and code != "RepoNotFound":
        raise FileNotFoundError(errno.ENOENT, "No such file", str(address))
    raise _refusal(address, status)


def _asked_wait(answer: Any) -> float:
    if answer.status_code != 429:
        return 0
    reset, later = _RESET.search(answer.headers.get("RateLimit", "")), answer.headers.get("Retry-After", "")
    return int(reset[1]) if reset else int(later) if later.isdecimal() else 0


def _refusal(address: Address, status: int) -> RequestError:
    return RequestError(
        f"The hub did not give {address} (HTTP {status}). Check the name. "
        "A gated or private data set needs HF_TOKEN, on every worker too."
    )
