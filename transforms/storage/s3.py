"""Amazon S3, and servers that speak its protocol."""

import io
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import boto3  # type: ignore[import-untyped]
import botocore.session  # type: ignore[import-untyped]
from boto3.s3.transfer import TransferConfig  # type: ignore[import-untyped]
from botocore import exceptions
from botocore.config import Config  # type: ignore[import-untyped]

from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.storage.base import CONNECTIONS, Access, Entry, PassingFault, http_error, split

# Objects above the threshold go in parts, which are discarded if one fails.
_TRANSFER = TransferConfig(multipart_threshold=1 << 30, multipart_chunksize=256 << 20, use_threads=False)
_CREDENTIALS = ("access_key_id", "secret_access_key", "session_token")
_RETRIES = {"mode": ("retry_mode", "standard"), "total_max_attempts": ("max_attempts", 3)}
"""Each of the client's settings, with its name in a profile and our default."""
_PASSING_CODES = ("RequestTimeout", "IncompleteBody", "BadDigest", "InternalError", "SlowDown", "ServiceUnavailable")
"""S3 gives the first three with status 400, and any of them for one key of a deletion."""


class S3:
    deletions_per_request = 1000

    def __init__(self, options: Mapping[str, Any], access: Access) -> None:
        """Takes Beam's `s3_` options, then its `aws_` options, then what the AWS tools would use."""
        self._payer = {"RequestPayer": "requester"} if access.requester_pays else {}
        try:
            session = botocore.session.get_session()
            config = Config(max_pool_connections=CONNECTIONS, retries=_unset_retries(session.get_scoped_config()))
            config = config.merge(Config(signature_version=botocore.UNSIGNED)) if access.anonymous else config
            self._client = boto3.Session(botocore_session=session).client("s3", config=config, **_arguments(options))
        except (exceptions.BotoCoreError, ValueError) as error:
            raise RequestError(f"The settings for S3 are wrong: {error}.") from None

    def get(self, path: str, offset: int, length: int) -> bytes:
        span = {"Range": f"bytes={offset}-{offset + length - 1 if length > 0 else ''}"} if offset or length > 0 else {}
        with _errors(path):
            try:
                return bytes(self._client.get_object(**_object(path), **span, **self._payer)["Body"].read())
            except exceptions.ClientError as error:
                if error.response["Error"]["Code"] != "InvalidRange":
                    raise
        return b""

    def put(self, path: str, data: bytes) -> None:
        with _errors(path):
            self._client.upload_fileobj(io.BytesIO(data), **_object(path), Config=_TRANSFER)

    def copy(self, source: str, target: str) -> None:
        with _errors(source):
            self._client.copy(_object(source), **_object(target), Config=_TRANSFER)

    def delete(self, paths: list[str]) -> None:
        keys = [{"Key": split(path)[1]} for path in paths]
        with _errors(paths[0]):
            answer = self._client.delete_objects(Bucket=split(paths[0])[0], Delete={"Objects": keys, "Quiet": True})
        for fault in answer.get("Errors", ()):
            error = PassingFault(fault["Key"], f"it was not deleted: {fault['Code']}", was_answered=True)
            raise error if fault["Code"] in _PASSING_CODES else JobError(str(error))

    def entry(self, path: str) -> Entry:
        with _errors(path):
            head = self._client.head_object(**_object(path), **self._payer)
        return Entry(path, head["ContentLength"], head["ETag"].strip('"'))

    def walk(self, prefix: str, after: str = "") -> Iterator[Entry]:
        for page in self._pages(prefix, **({"StartAfter": split(after)[1]} if after else {})):
            for item in page.get("Contents", ()):
                yield Entry(f"s3://{split(prefix)[0]}/{item['Key']}", item["Size"], item["ETag"].strip('"'))

    def children(self, prefix: str) -> Iterator[str]:
        for page in self._pages(prefix, Delimiter="/"):
            yield from (item["Key"] for item in page.get("Contents", ()))
            yield from (item["Prefix"] for item in page.get("CommonPrefixes", ()))

    def _pages(self, prefix: str, **more: str) -> Iterator[dict[str, Any]]:
        bucket, key = split(prefix)
        with _errors(prefix):
            pages = self._client.get_paginator("list_objects_v2")
            yield from pages.paginate(Bucket=bucket, Prefix=key, **more, **self._payer)


def _arguments(options: Mapping[str, Any]) -> dict[str, Any]:
    def option(name: str) -> Any:
        return options.get(f"s3_{name}") or options.get(f"aws_{name}")

    verify, stated = option("verify"), {f"aws_{name}": option(name) for name in _CREDENTIALS}
    return {
        **(_from_secrets(options) if options.get("aws_credentials_secret_manager") else stated),
        "endpoint_url": option("endpoint_url"),
        "region_name": option("region_name"),
        "use_ssl": not option("disable_ssl"),
        "verify": {"true": True, "false": False}.get(str(verify).lower(), verify),
    }


def _from_secrets(options: Mapping[str, Any]) -> dict[str, Any]:
    """The credentials that the options describe. Only then is Beam worth its import."""
    from apache_beam.io.aws.clients.client_options import get_client_kwargs
    from apache_beam.options.pipeline_options import S3Options

    try:
        found = get_client_kwargs(dict(options), S3Options)
    except Exception as error:
        raise RequestError(f"Cannot get the credentials from --aws_credentials_secret_manager: {error}") from None
    return {f"aws_{name}": found[f"aws_{name}"] for name in _CREDENTIALS}


def _unset_retries(profile: Mapping[str, Any]) -> dict[str, Any]:
    """A client's own settings would override the user's."""
    return {
        key: default
        for key, (name, default) in _RETRIES.items()
        if name not in profile and f"AWS_{name.upper()}" not in os.environ
    }


def _object(path: str) -> dict[str, str]:
    return dict(zip(("Bucket", "Key"), split(path), strict=True))


@contextmanager
def _errors(path: str) -> Iterator[None]:
    try:
        yield
    except exceptions.ClientError as error:
        fault, status = error.response["Error"], error.response["ResponseMetadata"]["HTTPStatusCode"]
        cause = f"{fault.get('Code')}: {fault.get('Message')}"
        if fault.get("Code") in _PASSING_CODES:
            raise PassingFault(path, cause, was_answered=True) from None
        raise http_error(path, status, cause, fault.get("Code") == "NoSuchBucket") from None
    except exceptions.NoCredentialsError:
        raise RequestError(
            f"There are no credentials for {path}. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE. "
            "Name a public bucket in read.anonymous."
        ) from None
    except exceptions.ParamValidationError:
        raise RequestError(f"{path} is not a valid location. Write it as s3://BUCKET/FOLDER.") from None
    except exceptions.BotoCoreError as error:
        raise PassingFault(path, error) from None
