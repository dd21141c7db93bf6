import pytest

from fimbeam.transforms.syntax.languages import language_of, normal_language


@pytest.mark.parametrize(
    ("path", "text", "language"),
    [
        ("a/b.PY", "", "python"),
        ("box.h", "", "c"),
        ("types.d.ts", "", "typescript"),
        ("pages/[slug].tsx", "", "tsx"),
        ("CMakeLists.txt", "", "cmake"),
        ("Makefile.in", "", "makefile"),
        ("Dockerfile.md", "", "markdown"),
        ("LICENSE-MIT", "", "text"),
        (".bashrc", "", "shell"),
        ("a.py", "#!/bin/sh\n", "python"),
        ("bin/run", "#!/usr/bin/env -S LANG=C python3.11 -u\n", "python"),
        ("bin/pydoc3.11", "#!/opt/bin/python\n", "python"),
        ("bin/news", "#! /bin/bash -e\n", "shell"),
        ("cli", "#!/usr/bin/env node\n", "javascript"),
        ("vector", "// <vector> -*- C++ -*-\n", "c++"),
        ("run", "#!/usr/bin/unheard-of\n", ""),
        ("run", "#!", ""),
        ("v1.py/notes", "", ""),
        ("logo.png", "#!/bin/sh\n", ""),
    ],
)
def test_language_comes_from_the_name_then_the_first_line(path, text, language):
    assert language_of(path, text) == language


def test_data_sets_names_become_ours():
    given = ["C-Sharp", "cpp", "GO", " Python ", "Jupyter Notebook", "TSX", "bash", "Emacs Lisp", "Unknown", "", "Coq"]
    ours = ["c#", "c++", "go", "python", "jupyter-notebook", "tsx", "shell", "emacs-lisp", "", "", "coq"]
    assert list(map(normal_language, given)) == ours
