"""How an input names a repository: a URL, a bare repository or a checkout, with an optional `@REVISION`."""

import os
import re
from typing import NamedTuple
from urllib.parse import unquote

from fimbeam.transforms.core.errors import RequestError, one_line
from fimbeam.transforms.core.normal import normal_name

_URL = re.compile(r"(?P<site>(?:https?|ssh|git|git\+ssh|file)://[^/]*+)(?P<path>.*)", re.IGNORECASE | re.DOTALL)
_SCP = re.compile(r"(?P<site>(?:[\w.+-]++@[\w.-]++|[\w-]++(?>\.[\w-]++)++|[\w-]++(?=:.*\.git\b)):)(?!//)(?P<path>.+)")
"""ssh's short form, as in `git@example.com:shop/api.git`."""
_HOST = re.compile(r"[^:]+://(?:.*@)?(?:\[[^]]*\]|[^:@]*)(?::\d*)?")
_REVISION_MARK = re.compile(r"(?<=[^/])/?@")
_WEB_LOGIN = re.compile(r"(?i)(https?://)[^/\s\"]*@")
_PASSWORD = re.compile(r"(://[^/\s\":@]*):[^/\s\"]*@")
_QUERY = re.compile(r"(?i)(https?://[^\s\"'?]*)\?[^\s\"'@]*")


class Address(NamedTuple):
    location: str
    """A URL, or a folder on this machine."""
    revision: str
    is_remote: bool

    @property
    def repo(self) -> str:
        """A URL's whole path, as `shop/api`. Where a folder lies must not change the output, so it gives its name."""
        path = _parts(self.location)["path"].partition("?")[0] if self.is_remote else self.location
        path = path.rstrip("/").removesuffix(".git").strip("/")
        return normal_name(unquote(path) if self.is_remote else os.path.basename(path))

    @property
    def has_credentials(self) -> bool:
        return without_credentials(self.location) != self.location

    def __str__(self) -> str:
        return one_line(without_credentials(self.location) + f"@{self.revision}" * bool(self.revision))


def address_of(spec: str) -> Address | None:
    """None for an input that is no repository, or only a folder in one."""
    if is_url(spec):
        return _url_address(spec)
    if os.path.lexists(spec):
        return Address(os.path.abspath(spec), "", False) if git_folder(spec) else None
    splits = ((spec[: mark.start()], spec[mark.end() :]) for mark in re.finditer("@", spec))
    return next((Address(os.path.abspath(it), rest, False) for it, rest in splits if rest and git_folder(it)), None)


def is_url(spec: str) -> bool:
    is_short_form = _SCP.fullmatch(spec) and not os.path.lexists(spec.partition("/")[0]) and "*" not in spec
    return bool(_URL.fullmatch(spec) or is_short_form)


def git_folder(folder: str) -> str:
    """A checkout's `.git`, or the folder itself if it is a bare repository. Empty for any other."""
    if folder and os.path.exists(inner := os.path.join(folder, ".git")):
        return inner
    is_bare = folder and all(os.path.exists(os.path.join(folder, name)) for name in ("HEAD", "objects", "refs"))
    return folder if is_bare else ""


def without_credentials(text: str) -> str:
    """On the web even a user's name or a query may be a token. With ssh, only a password is secret."""
    return _QUERY.sub(r"\1", _PASSWORD.sub(r"\1@", _WEB_LOGIN.sub(r"\1", text)))


def _url_address(url: str) -> Address:
    site, whole_path = _parts(url).values()
    if "://" in site and not (_HOST.fullmatch(site) and site.isprintable() and not re.search(r'[ "]', site)):
        # It is not shown, since what looks like its host and port may be a user and a password.
        raise RequestError(
            "A git URL's host cannot be read. In a password, write / as %2F, and a space or a quote in the same way."
        )
    if site.lower().startswith("file:"):
        if not (local := address_of(unquote(whole_path))):
            raise RequestError(f"{one_line(url)} is not a git repository. Name other folders and files by their paths.")
        # As a clone would, it leaves out what is not committed.
        return local._replace(revision=local.revision or "HEAD")
    path, *revision = _REVISION_MARK.split(whole_path, maxsplit=1)
    return Address(site + path, "".join(revision), True)


def _parts(url: str) -> dict[str, str]:
    match = _URL.fullmatch(url) or _SCP.fullmatch(url)
    assert match
    return match.groupdict()
