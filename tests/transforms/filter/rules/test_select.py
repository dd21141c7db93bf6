import pytest

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.engine import Blob
from fimbeam.transforms.filter.rules.repos import compile_repos
from fimbeam.transforms.filter.rules.select import Selection, select
from fimbeam.transforms.filter.rules.settings import SelectSettings


def verdict(path="a.py", text="x\n", language="python", license="", repo="repo", **keys):
    settings = SelectSettings(**keys)
    repos = compile_repos(settings)
    try:
        select(Document(repo, path, text, language, license), Selection(settings, Blob.of(repos) if repos else None))
    except Rejection as rejection:
        return rejection.reason, rejection.detail
    return None


def test_languages():
    assert verdict(language="") is None
    assert verdict(language="c++", languages=("Go", "CPP")) is None
    assert verdict(languages=("go",)) == ("excluded_language", "python is not in select.languages")
    assert verdict(language="", exclude_languages=("Unknown",)) == (
        "excluded_language",
        "unknown is in select.exclude_languages",
    )


@pytest.mark.parametrize(
    ("glob", "path", "matches"),
    [
        ("*.py", "deep/down/A.PY", True),
        ("src/*.py", "src/sub/a.py", False),
        ("./src/**/*.py", "src/a.py", True),
        ("Tests/", "pkg/tests/unit/a.py", True),
        ("tests", "contests/a.py", False),
        ("/tests", "pkg/tests/a.py", False),
        ("*.tsx", "pages/[slug].tsx", True),
        ("pages/[slug].tsx", "pages/[slug].tsx", True),
        ("repo/pages/[slug].tsx", "pages/[slug].tsx", True),
        ("./Repo/payroll/", "payroll/pay.py", True),
        ("repo/payroll", "old/payroll/pay.py", False),
        ("repo/payroll/", "repo/payroll/pay.py", True),
        ("other/payroll/", "payroll/pay.py", False),
        ("repo/", "setup.py", False),
        ("repo/**/*.py", "setup.py", False),
        ("#*#", "#draft#", True),
        ("源码/", "源码/main.go", True),
    ],
)
def test_paths(glob, path, matches):
    assert verdict(path, paths=(glob,)) == (
        None if matches else ("excluded_path", "it matches nothing in select.paths")
    )
    assert verdict(path, exclude_paths=(glob,)) == (
        ("excluded_path", "it matches select.exclude_paths") if matches else None
    )


def test_a_path_may_begin_with_a_repo_of_several_parts_and_have_exceptions():
    globs = ("org/app/", "!org/app/main.py")
    assert verdict("lib/a.py", repo="org/app", exclude_paths=globs)[0] == "excluded_path"
    assert verdict("main.py", repo="org/app", exclude_paths=globs) is None
    assert verdict("lib/a.py", repo="org/web", exclude_paths=globs) is None


@pytest.mark.parametrize(
    ("entry", "repo", "matches"),
    [
        ("Shop/API", "shop/api", True),
        ("shop/api", "shop/api-v2", False),
        ("api", "shop/api", False),
        ("shop", "shop/api", True),
        ("shop/*", "Shop/api", True),
        ("shop/*", "shop", False),
        ("shop/legacy-*", "shop/legacy-cart/libs/pay", True),
        ("https://git.example.com/shop/api.git", "shop/api", True),
        ("shop/api", "git@git.example.com:shop/api.git", True),
        ("*", "", False),
    ],
)
def test_repos(entry, repo, matches):
    assert (verdict(repo=repo, repos=(entry,)) is None) == matches
    assert (verdict(repo=repo, exclude_repos=(entry,)) is None) != matches


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_of_repos(tmp_path, line_end):
    lines = ["\ufeffa/first", "# Opted out", "", *(f"owner{n}/*" for n in range(5000)), " B/Last  # in May", "c/x-?"]
    (tmp_path / "list").write_bytes(line_end.join(lines).encode())
    for repo, is_out in {"a/first": True, "b/last": True, "owner77/x": True, "c/x-1": True, "a/second": False}.items():
        assert bool(verdict(repo=repo, exclude_repos=(f"@{tmp_path}/list",))) == is_out


@pytest.mark.parametrize(
    ("data", "message"),
    [(None, "Cannot read"), ("a/b".encode("utf-16"), "not UTF-8"), (b"a/b\nc/d,2026", "Line 2 .* holds ','")],
)
def test_a_file_of_repos_that_could_be_misread_is_refused(tmp_path, data, message):
    if data:
        (tmp_path / "list").write_bytes(data)
    with pytest.raises(RequestError, match=message):
        verdict(exclude_repos=(f"@{tmp_path}/list",))


@pytest.mark.parametrize("glob", ["src\\", "!", "*.{py,js}", ""])
def test_a_glob_that_cannot_work_is_refused(glob):
    with pytest.raises(RequestError, match=r"select\.paths"):
        SelectSettings(paths=(glob,))


@pytest.mark.parametrize(
    ("license", "is_kept"),
    [
        ("mit", True),
        ("Apache 2.0", True),
        ("BSD-3-Clause", True),
        ("GPL-3.0-or-later", False),
        ("MIT,Apache-2.0", True),
        ("MIT, GPL-2.0", False),
        ("['MIT', 'Apache-2.0']", True),
        ("GPL-2.0 OR MIT", True),
        ("GPL-2.0/MIT", True),
        ("GPL-2.0 and MIT", False),
        ("MIT OR GPL-2.0 AND GPL-3.0", True),
        ("(MIT OR GPL-2.0) AND GPL-3.0", False),
        ("GPL-2.0, GPL-3.0 OR MIT", False),
        ("MIT OR GPL-2.0, GPL-3.0", False),
        ("Apache-2.0 WITH GPL-linking-exception", True),
        ("((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause)", True),
        ("(GPL-2.0 OR MIT", True),
        pytest.param("(" * 5000 + "GPL-2.0", False, id="deep"),
    ],
)
def test_licence_expressions(license, is_kept):
    assert (verdict(license=license, licenses=("MIT", "apache-2.0", "BSD-*")) is None) == is_kept
    assert (verdict(license=license, exclude_licenses=("*GPL*",)) is None) == is_kept


@pytest.mark.parametrize("license", ["GPL-2.0", "GPL-2.0+", "GPL-2.0-only", "gpl-2.0-or-later"])
def test_a_licence_covers_its_only_and_later_forms(license):
    assert verdict(license=license, exclude_licenses=("GPL-2.0",)) == ("excluded_license", f"its licence is {license}")


@pytest.mark.parametrize("license", ["", "NOASSERTION", "[]"])
def test_unknown_licences(license):
    assert verdict(license=license, licenses=("MIT",))[0] == "excluded_license"
    assert verdict(license=license, licenses=("MIT", "unknown")) is None
    assert verdict(license=license, exclude_licenses=("GPL*",)) is None


@pytest.mark.parametrize("line", ["/* {} */", "<!-- {} -->", "# {}", "(* {} *)"])
def test_the_spdx_line_wins_over_the_column(line):
    text = "#!/bin/sh\n" + line.format("SPDX-License-Identifier: GPL-2.0") + "\ncode\n"
    assert verdict(text=text, license="MIT", licenses=("MIT",)) == ("excluded_license", "its SPDX line is GPL-2.0")
