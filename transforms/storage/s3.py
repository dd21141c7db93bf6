"""Amazon S3, and servers that speak its protocol."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import boto3  # type: ignore[import-untyped]
from boto3.s3.transfer import TransferConfig  # type: ignore[import-untyped]
from botocore import exceptions  # type: ignore[import-untyped]
from botocore.config import Config  # type: ignore[import-untyped]

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.storage.base import CONNECTIONS, Entry, http_error, split, unreachable

# Objects above the threshold go in parts, which are discarded if one fails.
_TRANSFER = TransferConfig(multipart_threshold=1 << 30, multipart_chunksize=256 << 20, use_threads=False)
_READ_ATTEMPTS = 3


class S3:
    deletions_per_request = 1000

    def __init__(self, options: Mapping[str, Any]) -> None:
        """Takes Beam's `s3_` options, then its `aws_` options, then what the AWS tools would use."""

        def option(name: str) -> Any:
            return options.get(f"s3_{name}") or options.get(f"aws_{name}")

        verify = option("verify")
        try:
            self._client = boto3.Session().client(
                "s3",
                aws_access_key_id=option("access_key_id"),
                aws_secret_access_key=option("secret_access_key"),
                aws_session_token=option("session_token"),
                endpoint_url=option("endpoint_url"),
                region_name=option("region_name"),
                use_ssl=not option("disable_ssl"),
                verify={"true": True, "false": False}.get(str(verify).lower(), verify),
                config=Config(max_pool_connections=CONNECTIONS, retries={"mode": "standard", "max_attempts": 5}),
            )
        except (exceptions.BotoCoreError, ValueError) as error:
            raise RequestError(f"The settings for S3 are wrong: {error}.") from None

    def get(self, path: str, offset: int, length: int) -> bytes:
        span = {"Range": f"bytes={offset}-{offset + length - 1 if length > 0 else ''}"} if offset or length > 0 else {}
        with _errors(path):
            # The client retries a request, but not a body that breaks off.
            for attempts_left in reversed(range(_READ_ATTEMPTS)):
                try:
                    return bytes(self._client.get_object(**_object(path), **span)["Body"].read())
                except (exceptions.IncompleteReadError, exceptions.ResponseStreamingError, exceptions.ReadTimeoutError):
                    if not attempts_left:
                        raise
                except exceptions.ClientError as error:
                    if error.response["Error"]["Code"] != "InvalidRange":
                        raise
                    break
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
            raise unreachable(fault["Key"], f"it was not deleted: {fault['Code']}")

    def entry(self, path: str) -> Entry:
        with _errors(path):
            head = self._client.head_object(**_object(path))
        return Entry(path, head["ContentLength"], head["ETag"].strip('"'))

    def walk(self, prefix: str) -> Iterator[Entry]:
        for page in self._pages(prefix):
            for item in page.get("Contents", ()):
                yield Entry(f"s3://{split(prefix)[0]}/{item['Key']}", item["Size"], item["ETag"].strip('"'))

    def children(self, prefix: str) -> Iterator[str]:
        for page in self._pages(prefix, Delimiter="/"):
            yield from (item["Key"] for item in page.get("Contents", ()))
            yield from (item["Prefix"] for item in page.get("CommonPrefixes", ()))

    def _pages(self, prefix: str, **more: str) -> Iterator[dict[str, Any]]:
        bucket, key = split(prefix)
        with _errors(prefix):
            yield from self._client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=key, **more)


def _object(path: str) -> dict[str, str]:
    return dict(zip(("Bucket", "Key"), split(path), strict=True))


@contextmanager
def _errors(path: str) -> Iterator[None]:
    try:
        yield
    except exceptions.ClientError as error:
        fault, status = error.response["Error"], error.response["ResponseMetadata"]["HTTPStatusCode"]
        cause = f"{fault.get('Code')}: {fault.get('Message')}"
        raise http_error(path, status, cause, fault.get("Code") == "NoSuchBucket") from None
    except exceptions.NoCredentialsError:
        raise RequestError(
            f"There are no credentials for {path}. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE."
        ) from None
    except exceptions.ParamValidationError:
        raise RequestError(f"{path} is not a valid location. Write it as s3://BUCKET/FOLDER.") from None
    except exceptions.BotoCoreError as error:
        raise unreachable(path, error) from None
