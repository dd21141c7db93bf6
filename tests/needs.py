"""What some tests need from outside the project. Without it they skip, except under `.ci/run`, where they fail."""

import importlib
import os
import shutil
from pathlib import Path

import pytest


def lacking(reason):
    if os.environ.get("FIMBEAM_NO_SKIPS"):
        pytest.fail(reason)
    pytest.skip(reason)


def shared_data(*names):
    """A path in the folder of public tokenizers and benchmarks."""
    if not os.environ.get("FIMBEAM_TEST_DATA"):
        lacking("needs the public test data: set FIMBEAM_TEST_DATA")
    return Path(os.environ["FIMBEAM_TEST_DATA"], *names)


def hub_model(name):
    """The name of a model whose tokenizer may be downloaded."""
    if not os.environ.get("FIMBEAM_TEST_HUB"):
        lacking(f"downloads {name}: set FIMBEAM_TEST_HUB=1")
    return name


def program(name):
    """Its path."""
    return shutil.which(name) or lacking(f"needs the program {name}")


def module(name):
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        return lacking(f"needs the package {name}")
