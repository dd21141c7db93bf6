"""Git's own answer to which files of a checkout count."""

import os
import subprocess
from pathlib import Path

from fimbeam.transforms.core.errors import RequestError

# A checkout's configuration can name commands. Listing files would run its monitor, and a fetch its transport.
# The last two make the answer the same on every file system.
_OPTIONS = ("core.fsmonitor=", "core.ignoreCase=false", "core.precomposeUnicode=false")
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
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
    # Inside a git hook, GIT_DIR and its like point to another repository.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith("GIT_CONFIG")}
    environment = inherited | _ENVIRONMENT | {"GIT_CEILING_DIRECTORIES": str(checkout.parent)}
    try:
        done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    except FileNotFoundError:
        raise RequestError(f"{checkout} is a git checkout, but there is no git. Install it, {_WAY_OUT}.") from None
    if done.returncode == 0:
        return [name.rstrip("/") for name in os.fsdecode(done.stdout).split("\0") if name]
    message = done.stderr.decode(errors="replace").strip()
    if "not a git repository" in message or "invalid gitfile" in message:
        return None
    raise RequestError(f"git cannot list the files of {checkout}. Mend that, {_WAY_OUT}. It says:\n{message}")
