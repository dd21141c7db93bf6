"""The recipe's read section."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import ClassVar, Literal

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.settings import MIB, Positive, setting
from fimbeam.transforms.storage.base import Access, bucket_of


@dataclass(frozen=True, kw_only=True)
class ReadSettings:
    """How inputs are read."""

    of_commits: ClassVar[bool] = False

    kind: Literal["auto", "source", "dataset"] = setting(
        "auto",
        'What a folder or a .json file is. With "auto", a folder of shards or archives, without code, is a data set.',
    )
    gitignore: bool = setting(True, "Skip what git ignores in a checkout. This needs the git command.")
    cut_off: str = setting(
        "", "Read each git repository as it was when this day began, in UTC, and make test/ from later commits."
    )
    prose: tuple[str, ...] = setting(
        (),
        "The inputs that are text and no code, as typed or by base name. They meet no rule for code, and get no FIM.",
    )
    legacy_encoding: str = setting("", "The code page of files that are not Unicode, such as gbk; else a guess.")
    quarantine: bool = setting(
        False, "List a damaged archive or shard, or an unreachable repository, in the manifest and go on."
    )

    anonymous: tuple[str, ...] = setting((), 'Public buckets, read without credentials, such as "s3://open-data".')
    requester_pays: tuple[str, ...] = setting((), "Buckets of inputs whose reader pays for the requests and the bytes.")
    billing_project: str = setting("", "The Google Cloud project that pays for the gs:// buckets among those.")

    max_file_bytes: Positive = setting(MIB, "A larger file, or a row or notebook with more text, is rejected.")
    max_record_bytes: Positive = setting(
        32 * MIB, "A JSON Lines row or a notebook that is larger as stored, outputs and all, is rejected unread."
    )
    max_archive_bytes: Positive = setting(16384 * MIB, "An archive that unpacks to more counts as damaged.")
    batch_bytes: Positive = setting(8 * MIB, "About how much text a worker takes at a time.")

    text_column: str = setting("", "The column of the text, if it is not recognised. `meta.body` names a nested one.")
    repo_column: str = setting("", "The column of the repository's name.")
    path_column: str = setting("", "The column of the file's path.")
    language_column: str = setting("", "The column of the language.")
    license_column: str = setting("", "The column of the licence, or of a list of licences.")
    stars_column: str = setting("", "The column of the repository's stars.")
    description_column: str = setting("", "The column that says what the code does.")
    keep_columns: tuple[str, ...] = setting((), "More columns to keep, for steps, select.min_scores and the index.")

    def __post_init__(self) -> None:
        try:
            "a".encode(self.legacy_encoding or "utf-8")
        except (LookupError, ValueError):
            raise RequestError(
                f"read.legacy_encoding is {self.legacy_encoding!r}. Give a code page, such as cp1252 or gbk."
            ) from None
        try:
            _ = self.cut_off_seconds
        except ValueError:
            raise RequestError(
                f"The cut-off is {self.cut_off!r}. Write it as 2026-09-01, or as 2026-09-01T18:00+02:00."
            ) from None
        self._check_buckets()
        if self.max_record_bytes < self.max_file_bytes:
            raise RequestError(
                f"read.max_record_bytes ({self.max_record_bytes}) is below read.max_file_bytes "
                f"({self.max_file_bytes}), so a file that fits would not fit as a row. Raise it."
            )

    def _check_buckets(self) -> None:
        for name in (*self.anonymous, *self.requester_pays):
            if not name.startswith(("s3://", "gs://")):
                raise RequestError(f"Write the bucket {name!r} as s3://BUCKET or gs://BUCKET.")
        if both := {*map(bucket_of, self.anonymous)} & {*map(bucket_of, self.requester_pays)}:
            raise RequestError(
                f"{min(both)} is in read.anonymous and read.requester_pays. Only a known reader can pay."
            )
        if any(name.startswith("gs://") for name in self.requester_pays) != bool(self.billing_project):
            raise RequestError("A gs:// bucket in read.requester_pays and read.billing_project need each other.")

    @property
    def access(self) -> dict[str, Access]:
        """By bucket, for those that are not read in the usual way."""
        paid = Access(requester_pays=True, project=self.billing_project)
        named = dict.fromkeys(self.anonymous, Access(anonymous=True)) | dict.fromkeys(self.requester_pays, paid)
        return {bucket_of(name): access for name, access in named.items()}

    @property
    def cut_off_seconds(self) -> int | None:
        if not self.cut_off:
            return None
        moment = datetime.fromisoformat(self.cut_off)
        return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


@dataclass(frozen=True, kw_only=True)
class CommitReading(ReadSettings):
    """The same for an objective that learns from commits: a checkout is its history, and a row is a change."""

    of_commits: ClassVar[bool] = True
