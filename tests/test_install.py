"""fimbeam installed outside its checkout, as users install it."""

import os
import re
import runpy
import shutil
import subprocess
import sys

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from tests.built import rebuilt
from tests.manual import ROOT
from tests.samples import corpus, write_tree

PIP = [sys.executable, "-m", "pip", "--quiet"]
GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_builds_on_two_workers_beside_a_users_own_modules(tmp_path, source):
    copy, site, home = tmp_path / "copy", tmp_path / "site", tmp_path / "home"
    for name in ("pipeline", "transforms"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.py", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    if source == "wheel":
        subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, copy], check=True)
        (package,) = tmp_path.glob("*.whl")
    else:
        for words in (["init"], ["add", "."], ["commit", "--message", "All"]):
            subprocess.run([*GIT, *words], cwd=copy, check=True)
        package = f"git+{copy.as_uri()}"
    subprocess.run([*PIP, "install", *OFFLINE, "--no-compile", "--target", site, package], check=True)
    assert sorted(path.name for path in (site / "fimbeam").iterdir()) == ["pipeline", "transforms"]
    for name in ("pipeline", "transforms"):
        installed, written = (
            {path.relative_to(root) for path in (root / name).rglob("*.*") if path.suffix != ".pyc"}
            for root in (site / "fimbeam", ROOT)
        )
        assert installed == written

    repos = write_tree(home, corpus(8))
    for name in ("pipeline", "transforms"):
        (home / f"{name}.py").write_text("raise SystemExit('not fimbeam')")
    environment = os.environ | {"PYTHONPATH": str(site)}
    where = subprocess.check_output(
        [sys.executable, "-c", "import fimbeam.pipeline as p; print(p.__file__)"], env=environment, cwd=home
    )
    assert where.startswith(bytes(site))
    subprocess.run(
        [site / "bin/fimbeam", "build", *repos, "-o", "out", "--workers", "2"], cwd=home, env=environment, check=True
    )
    assert rebuilt(home / "out") == corpus(8)


@pytest.mark.parametrize("file", ["requirements.txt", "requirements-oldest.txt"])
def test_the_pins_meet_the_requirements_and_the_oldest_are_at_their_floors(monkeypatch, file):
    declared = {}
    monkeypatch.setattr("setuptools.setup", declared.update)
    runpy.run_path(str(ROOT / "setup.py"))
    pins = dict(re.findall(r"^([\w.-]+)==(\S+)", (ROOT / file).read_text(), re.MULTILINE))
    for required in map(Requirement, declared["install_requires"] + declared["extras_require"]["test"]):
        pinned = Version(pins[required.name])
        assert pinned in required.specifier, required
        if "oldest" in file:
            [floor] = (Version(it.version).release for it in required.specifier if it.operator == ">=")
            assert pinned.release[: len(floor)] == floor, required
