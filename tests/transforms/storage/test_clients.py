"""What the clients send, and what is made of their answers. No request leaves the process."""

import io

import pytest

from fimbeam.pipeline import Recipe, build
from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.storage.base import Access, PassingFault
from tests import needs
from tests.memory_store import install

KEYS = {"s3_access_key_id": "key-id", "s3_secret_access_key": "secret", "s3_endpoint_url": "http://127.0.0.1:1"}
EMPTY_LISTING = b"<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>"


@pytest.fixture(autouse=True)
def clean(monkeypatch):
    for name in ("AWS_MAX_ATTEMPTS", "AWS_RETRY_MODE", "AWS_PROFILE", "STORAGE_EMULATOR_HOST"):
        monkeypatch.delenv(name, raising=False)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, "/nonexistent")
    yield
    storage.configure({storage.ACCESS: {}})


class Body(io.BytesIO):
    def stream(self):
        yield self.getvalue()


def answering(store, status=200, body=EMPTY_LISTING):
    """Gives the list of the requests' headers."""
    response, sent = needs.module("botocore.awsrequest").AWSResponse, []

    def answer(request, **_):
        sent.append(request.headers)
        return response(request.url, status, {"Content-Length": str(len(body)), "ETag": "x"}, Body(body))

    store._client.meta.events.register("before-send", answer)
    return sent


def s3(options=KEYS):
    needs.module("boto3")
    return needs.module("fimbeam.transforms.storage.s3").S3(options, Access())


@pytest.mark.parametrize(
    ("bucket", "signed", "payer"), [("open", False, None), ("paid", True, b"requester"), ("own", True, None)]
)
def test_only_the_named_buckets_are_read_unsigned_or_paid_for(bucket, signed, payer):
    needs.module("boto3")
    access = ReadSettings(anonymous=("s3://open/code",), requester_pays=("s3://paid",)).access
    storage.configure(KEYS | {storage.ACCESS: access})
    sent = answering(storage._store(path := f"s3://{bucket}/a").store)
    storage.read(path), storage.entry(path), list(storage.walk(path)), storage.children(path)
    assert [("Authorization" in it, it.get("x-amz-request-payer")) for it in sent] == [(signed, payer)] * 4


def test_gcs_is_read_without_credentials_and_bills_the_named_project():
    needs.module("google.cloud.storage")
    gcs = needs.module("fimbeam.transforms.storage.gcs").Gcs(Access(anonymous=True, project="payer"))
    assert type(gcs._client._credentials).__name__ == "AnonymousCredentials"
    assert gcs._blob("gs://paid/a").user_project == "payer"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"anonymous": ["open"]}, "as s3://BUCKET"),
        ({"anonymous": ["s3://out"]}, "only hold inputs"),
        ({"anonymous": ["s3://other"]}, "only hold inputs"),
        ({"anonymous": ["s3://in"], "requester_pays": ["s3://in/a"]}, "Only a known reader"),
        ({"requester_pays": ["gs://in"]}, "read.billing_project"),
    ],
)
def test_access_that_cannot_apply_is_refused(monkeypatch, settings, message):
    install(monkeypatch).objects.update({"s3://in/a.py": b"x = 1\n", "s3://out/b.py": b"x = 2\n"})
    with pytest.raises(RequestError, match=message):
        build(["s3://in/a.py", "s3://out/b.py"], "s3://out/data", Recipe().updated({"read": settings}))


@pytest.mark.parametrize("place", ["environment", "profile"])
def test_the_user_s_retry_settings_stand(monkeypatch, tmp_path, place):
    assert s3()._client.meta.config.retries == {"mode": "standard", "total_max_attempts": 3}
    (tmp_path / "config").write_text("[default]\nmax_attempts = 9\nretry_mode = adaptive\n")
    stated = {"AWS_MAX_ATTEMPTS": "9", "AWS_RETRY_MODE": "adaptive"}
    for name, value in (stated if place == "environment" else {"AWS_CONFIG_FILE": tmp_path / "config"}).items():
        monkeypatch.setenv(name, str(value))
    assert s3()._client.meta.config.retries == {"mode": "adaptive", "total_max_attempts": 9}


@pytest.mark.parametrize(
    ("status", "code", "kind"),
    [(400, "RequestTimeout", PassingFault), (503, "SlowDown", PassingFault), (400, "InvalidToken", RequestError)],
)
def test_a_passing_fault_is_not_a_wrong_request(monkeypatch, status, code, kind):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    answering(store := s3(), status, f"<Error><Code>{code}</Code></Error>".encode())
    with pytest.raises(kind):
        store.put("s3://bucket/a", b"data")


@pytest.mark.parametrize(("code", "kind"), [("InternalError", PassingFault), ("AccessDenied", JobError)])
def test_a_key_that_a_deletion_left_is_tried_again_if_that_can_help(code, kind):
    answering(
        store := s3(), body=f"<DeleteResult><Error><Key>a</Key><Code>{code}</Code></Error></DeleteResult>".encode()
    )
    with pytest.raises(JobError) as caught:
        store.delete(["s3://bucket/a"])
    assert caught.type is kind


@pytest.mark.parametrize(("retryable", "kind"), [(True, PassingFault), (False, RequestError)])
def test_a_token_that_could_not_be_refreshed_just_now_is_a_passing_fault(retryable, kind):
    needs.module("google.cloud.storage")
    with pytest.raises(kind), needs.module("fimbeam.transforms.storage.gcs")._errors("gs://bucket/a"):
        raise needs.module("google.auth.exceptions").RefreshError("no token", retryable=retryable)


def test_credentials_come_from_the_secret_manager_that_is_named(monkeypatch):
    needs.module("boto3")
    client_options = needs.module("apache_beam.io.aws.clients.client_options")
    monkeypatch.setattr(client_options, "_fetch_secret", lambda spec, manager: f"{manager}-{spec}")
    sent = answering(store := s3(KEYS | {"aws_credentials_secret_manager": "vault"}))
    store.entry("s3://bucket/a")
    assert b"Credential=vault-key-id/" in sent[0]["Authorization"]
