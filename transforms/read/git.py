"""Git's own answer to which files of a checkout count."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.git.address import Address
from fimbeam.transforms.git.command import GitFailed, environment, git
from fimbeam.transforms.git.opening import pinned
from fimbeam.transforms.git.repository import Unusable

# A checkout's configuration can name commands. Listing files would run its monitor, and a fetch its transport.
# The last two make the answer the same on every file system.
_OPTIONS = ("core.fsmonitor=", "core.ignoreCase=false", "core.precomposeUnicode=false")
_WAY_OUT = "or set read.gitignore = false to read ignored files too"


def checkout_of(folder: Path) -> Path | None:
    return next((parent for parent in (folder, *folder.parents) if os.path.lexists(parent / ".git")), None)


def unignored(folder: str) -> set[str] | None:
    """The files and folders below the folder that git does not ignore. None where git has no say."""
    real = Path(os.path.realpath(folder))
    checkout = checkout_of(real)
    names = _list_files(real, checkout) if checkout else None
    # Whoever names an ignored folder, such as a virtual environment, wants it read. It may keep a `.gitkeep`.
    if names is None or (checkout != real and all(name.startswith(".") for name in names)):
        return None
    paths: set[str] = set()
    for name in names:
        while name and name not in paths:
            paths.add(name)
            name = name.rpartition("/")[0]
    return paths


def _list_files(folder: Path, checkout: Path) -> list[str] | None:
    command = ["git", "-C", str(folder), f"--work-tree={checkout}"]
    command += [word for option in _OPTIONS for word in ("-c", option)]
    command += ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    variables = environment(GIT_CEILING_DIRECTORIES=str(checkout.parent))
    try:
        done = subprocess.run(command, env=variables, stdin=subprocess.DEVNULL, capture_output=True)
    except FileNotFoundError:
        raise RequestError(f"{checkout} is a git checkout, but there is no git. Install it, {_WAY_OUT}.") from None
    if done.returncode == 0:
        return [name.rstrip("/") for name in os.fsdecode(done.stdout).split("\0") if name]
    message = done.stderr.decode(errors="replace").strip()
    if "not a git repository" in message or "invalid gitfile" in message:
        return None
    raise RequestError(f"git cannot list the files of {checkout}. Mend that, {_WAY_OUT}. It says:\n{message}")


def working_tree(checkout: Address) -> tuple[str, bool]:
    """Its commit, if git can tell, and whether the folder of one of its submodules is empty."""
    commit, submodules = "", ""
    with suppress(Unusable, GitFailed, RequestError):
        commit = pinned(checkout)
        if os.path.isfile(listing := os.path.join(checkout.location, ".gitmodules")):
            submodules = git("config", "--null", "--file", listing, "--get-regexp", r"\.path$")
    folders = (Path(checkout.location, entry.partition("\n")[2]) for entry in submodules.split("\0") if entry)
    return commit, any(os.path.isdir(folder) and not os.listdir(folder) for folder in folders)
