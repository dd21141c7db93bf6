"""The recipe's scrub section."""

from dataclasses import dataclass

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.settings import setting

KINDS = ("private_key", "password", "key", "email", "ip_address")


@dataclass(frozen=True, kw_only=True)
class ScrubSettings:
    """Secrets and personal data are replaced."""

    kinds: tuple[str, ...] = setting(KINDS, "What is replaced. Leave a kind out to keep it.")
    strip_license_headers: bool = setting(False, "Remove the licence or copyright comment at the top of each file.")

    def __post_init__(self) -> None:
        for kind in self.kinds:
            if kind not in KINDS:
                raise RequestError(f"scrub.kinds has no kind {kind!r}. Choose from {', '.join(KINDS)}.")
