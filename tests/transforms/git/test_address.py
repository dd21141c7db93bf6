import pytest

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.git.address import address_of
from tests.repositories import Checkout


@pytest.mark.parametrize(
    ("spec", "repo", "revision", "shown"),
    [
        ("https://git.example.com/shop/api.git", "shop/api", "", None),
        ("HTTPS://git.example.com:8443/shop/api/", "shop/api", "", None),
        ("https://git.example.com/shop/api.git@release/1.2", "shop/api", "release/1.2", None),
        ("https://git.example.com/@shop/my%20api@v1@2", "@shop/my api", "v1@2", None),
        ("https://me:p@ss@git.example.com/api.git@v1", "api", "v1", "https://git.example.com/api.git@v1"),
        ("https://t0ken@git.example.com/api", "api", "", "https://git.example.com/api"),
        ("https://git.example.com/api.git?key=t0ken", "api", "", "https://git.example.com/api.git"),
        ("ssh://git@[::1]:22/shop/api.git@main~2", "shop/api", "main~2", None),
        ("ssh://git:pass@git.example.com/api", "api", "", "ssh://git@git.example.com/api"),
        ("git@git.example.com:shop/api.git@v1", "shop/api", "v1", None),
        ("work:shop/api.git", "shop/api", "", None),
    ],
)
def test_a_url_gives_its_repo_and_revision_and_is_shown_without_credentials(spec, repo, revision, shown):
    address = address_of(spec)
    assert (address.repo, address.revision, address.is_remote, str(address)) == (repo, revision, True, shown or spec)


@pytest.mark.parametrize(
    "spec", ["src", "src@v1", "s3://bucket/a.git", "gs://bucket/x@y", "a.b:*.py", "notes:2026", ""]
)
def test_other_inputs_are_no_repositories(spec):
    assert address_of(spec) is None


def test_a_password_that_breaks_its_url_is_not_repeated():
    with pytest.raises(RequestError, match="%2F") as refusal:
        address_of("https://me:hunter/two@git.example.com/api.git")
    assert "hunter" not in str(refusal.value)


def test_a_folder_is_named_alike_however_it_is_given(tmp_path):
    checkout = Checkout(tmp_path / "a@b" / "my api")
    checkout.commit({"a.py": "x = 1\n"})
    bare = checkout.bare(tmp_path / "my api.git")
    given = [checkout.folder, f"{checkout.folder}/@a/b", checkout.folder / ".git", f"{bare}@v1", bare.as_uri()]
    addresses = [address_of(str(spec)) for spec in given]
    assert {address.repo for address in addresses} == {"my api"}
    assert [address.revision for address in addresses] == ["", "a/b", "", "v1", "HEAD"]
