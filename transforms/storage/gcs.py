"""Google Cloud Storage."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from google.api_core.exceptions import GoogleAPICallError, GoogleAPIError, NotFound, RequestRangeNotSatisfiable
from google.auth.exceptions import DefaultCredentialsError, GoogleAuthError, RefreshError
from google.cloud.storage import Client  # type: ignore[import-untyped]
from google.cloud.storage.exceptions import DataCorruption, InvalidResponse  # type: ignore[import-untyped]
from google.cloud.storage.retry import DEFAULT_RETRY  # type: ignore[import-untyped]
from requests import RequestException
from requests.adapters import HTTPAdapter

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.storage.base import CONNECTIONS, Access, Entry, PassingFault, http_error, split


class Gcs:
    deletions_per_request = 100

    def __init__(self, access: Access) -> None:
        self._payer = access.project or None
        if access.anonymous or os.environ.get("STORAGE_EMULATOR_HOST"):
            self._client = Client.create_anonymous_client()
        else:
            with _errors("gs://"):
                self._client = Client(project=None)
        self._client._http.mount("https://", HTTPAdapter(pool_maxsize=CONNECTIONS))

    def get(self, path: str, offset: int, length: int) -> bytes:
        span = {"start": offset, "end": offset + length - 1} if length > 0 else {"start": offset or None}
        with _errors(path), suppress(RequestRangeNotSatisfiable):
            # Raw, or an object that is marked as gzipped would arrive unpacked, and longer than it is listed.
            return bytes(self._blob(path).download_as_bytes(raw_download=True, **span))
        return b""

    def put(self, path: str, data: bytes) -> None:
        with _errors(path, names_only_a_bucket=True):
            self._blob(path).upload_from_string(data, "application/octet-stream", retry=DEFAULT_RETRY)

    def copy(self, source: str, target: str) -> None:
        blob, token = self._blob(target), None
        with _errors(source):
            while token := blob.rewrite(self._blob(source), token, retry=DEFAULT_RETRY)[0]:
                pass

    def delete(self, paths: list[str]) -> None:
        with _errors(paths[0]):
            try:
                with self._client.batch():
                    for path in paths:
                        self._blob(path).delete()
            except (GoogleAPICallError, RequestException):
                # A batch is not retried, and fails for an object that is gone already.
                for path in paths:
                    with suppress(NotFound):
                        self._blob(path).delete()

    def entry(self, path: str) -> Entry:
        with _errors(path):
            blob = self._blob(path)
            blob.reload()
        return _entry(blob)

    def walk(self, prefix: str, after: str = "") -> Iterator[Entry]:
        with _errors(prefix, names_only_a_bucket=True):
            blobs = self._bucket(prefix).list_blobs(prefix=split(prefix)[1], start_offset=split(after)[1] or None)
            yield from (entry for entry in map(_entry, blobs) if entry.path > after)

    def children(self, prefix: str) -> Iterator[str]:
        with _errors(prefix, names_only_a_bucket=True):
            listing = self._bucket(prefix).list_blobs(prefix=split(prefix)[1], delimiter="/")
            yield from (blob.name for blob in listing)
            yield from listing.prefixes

    def _bucket(self, path: str) -> Any:
        return self._client.bucket(split(path)[0], user_project=self._payer)

    def _blob(self, path: str) -> Any:
        return self._bucket(path).blob(split(path)[1])


def _entry(blob: Any) -> Entry:
    return Entry(f"gs://{blob.bucket.name}/{blob.name}", blob.size, str(blob.generation))


@contextmanager
def _errors(path: str, names_only_a_bucket: bool = False) -> Iterator[None]:
    try:
        yield
    except GoogleAPICallError as error:
        cause = str(error.errors[0].get("message")) if error.errors else type(error).__name__
        raise http_error(path, error.code or 0, cause, names_only_a_bucket and error.code == 404) from None
    except (DefaultCredentialsError, RefreshError) as error:
        if error.retryable:
            raise PassingFault(path, error, was_answered=True) from None
        raise RequestError(
            f"There are no valid credentials for {path}. Run `gcloud auth application-default login`, "
            "or set GOOGLE_APPLICATION_CREDENTIALS. Name a public bucket in read.anonymous."
        ) from None
    except (GoogleAPIError, GoogleAuthError, DataCorruption, InvalidResponse, RequestException) as error:
        raise PassingFault(path, error) from None
