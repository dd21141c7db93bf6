"""A wheel of the running fimbeam, made from its installed files, so that a launcher needs no checkout."""

import base64
import hashlib
import zipfile
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from fimbeam.transforms.core.versions import requirements

_STORE_CLIENTS = {"s3": "boto3", "gs": "google-cloud-storage"}
_WHEEL = "Wheel-Version: 1.0\nGenerator: fimbeam\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def build_wheel(folder: str, locations: Iterable[str]) -> str:
    """It requires the very versions that are installed here, with the clients of the stores that the locations name."""
    version = metadata.version("fimbeam")
    schemes = {location.partition("://")[0] for location in locations}
    names = [*requirements(), *(client for scheme, client in _STORE_CLIENTS.items() if scheme in schemes)]
    lines = ["Metadata-Version: 2.1", "Name: fimbeam", f"Version: {version}"]
    lines += [f"Requires-Dist: {name}=={metadata.version(name)}" for name in names]
    info = f"fimbeam-{version}.dist-info"
    files = dict(_sources()) | {f"{info}/METADATA": "\n".join([*lines, ""]).encode(), f"{info}/WHEEL": _WHEEL.encode()}
    record = [f"{name},sha256={_checksum(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    path = Path(folder, f"fimbeam-{version}-py3-none-any.whl")
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in files.items():
            wheel.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return str(path)


def _sources() -> Iterator[tuple[str, bytes]]:
    root = Path(__file__).parents[2]
    for package in ("pipeline", "transforms"):
        for path in sorted((root / package).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                yield f"fimbeam/{path.relative_to(root).as_posix()}", path.read_bytes()


def _checksum(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
