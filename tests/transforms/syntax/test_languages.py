import pytest

from fimbeam.transforms.syntax.languages import LANGUAGES, comment, language_of, needs_text, normal_language
from fimbeam.transforms.syntax.languages.libraries import LIBRARY_NAMES
from fimbeam.transforms.syntax.languages.names import ALIASES
from fimbeam.transforms.syntax.languages.shared import SHARED

XML = '<?xml version="1.0"?>\n<shelf/>\n'
JSON = '{\n  "shelf": 1\n}\n'


def assert_language(path, text, language):
    assert language_of(path, text) == language
    assert language_of(path.upper(), text.replace("\n", "\r\n")) == language
    assert language_of(path, "\ufeff" + text) == language


@pytest.mark.parametrize(
    ("path", "language"),
    [
        ("a/b.py", "python"),
        ("box.h", "c"),
        ("box.m", "objective-c"),
        ("types.d.ts", "typescript"),
        ("pages/[slug].tsx", "tsx"),
        ("CMakeLists.txt", "cmake"),
        ("Makefile.in", "makefile"),
        ("Makefile.inc", "makefile"),
        ("Dockerfile.db", "dockerfile"),
        ("Dockerfile.md", "markdown"),
        ("LICENSE-MIT", "text"),
        (".bashrc", "shell"),
        ("dotfiles/bashrc", "shell"),
        ("_vimrc", "vim-script"),
        ("views/cart.blade.php", "blade"),
        ("blade.php", "php"),
        ("config.h.in", "c"),
        ("phpunit.xml.dist", "xml"),
        ("BUILD.bazel", "starlark"),
        ("policy.rego", "open-policy-agent"),
        ("schema.prisma", "prisma"),
        ("Cargo.lock", "toml"),
        ("requirements.in", ""),
        ("x" + ".in" * 5000, ""),
        ("v1.py/notes", ""),
        ("train.jsonl.1", ""),
    ],
    ids=lambda value: value[:30],
)
def test_the_name_alone_gives_the_usual_language(path, language):
    assert language_of(path) == language
    assert_language(path, "Nothing telling\n", language)


@pytest.mark.parametrize(
    ("path", "text", "language"),
    [
        ("a.h", "#include <map>\nint size(void);\n", "c++"),
        ("a.h", "struct Bag {\n  const std::size_t size;\n};\n", "c++"),
        ("a.h", '#ifdef __cplusplus\nextern "C" {\n#endif\nnamespace bag\n{\n', "c++"),
        ("a.h", "// -*- C++ -*-\nint size();\n", "c++"),
        ("a.h.in", "template <int N> int size();\n", "c++"),
        ("a.h", "int size(void);\n#ifdef __cplusplus\ntemplate <int N> int size();\n#endif\n", "c"),
        ("a.h", "/*\nclass Bag;\n*/\n// Like std::map.\nstruct bag *class;\n", "c"),
        ("a.h", '#import "Bag.h"\n', "objective-c"),
        ("a.m", "rate = 0.2;\nplot(rate)\n", "matlab"),
        ("a.m", "clear; close all\ndisp(1)\n", "matlab"),
        ("a.m", '#include "bag.h"\nstatic int n = 1;\nvoid f(void) {\n  n = 2;\n}\n', "objective-c"),
        ("a.m", "% Bags.\n:- module bag.\n", "mercury"),
        ("a.m", 'BeginPackage["Bag`"]\nsize = 1\n', "wolfram-language"),
        ("a.pl", "% Kin.\nparent(ann, bob).\n", "prolog"),
        ("a.pl", "#!/usr/bin/env swipl\n", "prolog"),
        ("a.pl", "use strict;\nprint <<END;\nkin(X) :- parent(X).\nEND\n", "perl"),
        ("a.pm", "unit module Bag;\n", "raku"),
        ("a.t", "#!/bin/sh\n", "shell"),
        ("a.v", "From Coq Require Import List.\n", "coq"),
        ("a.v", "(* keep *) wire a;\nmodule bag (input a);\nendmodule\n", "verilog"),
        ("a.v", "fn main() {\n}\n", "v"),
        ("a.r", "Rebol []\n", "rebol"),
        ("a.fs", "precision mediump float;\n", "glsl"),
        ("a.fs", ": square dup * ;\n", "forth"),
        ("a.cl", "(defun square (x) (* x x))\n", "common-lisp"),
        ("a.d", "bag.o: bag.c bag.h\n", "makefile"),
        ("a.pp", "unit Bag;\n", "pascal"),
        ("a.pp", "class bag (String $size) {\n}\n", "puppet"),
        ("a.cls", "\\ProvidesClass{bag}\n", "tex"),
        ("a.cls", "public with sharing class Bag {}\n", "apex"),
        ("a.pro", "QT += widgets\n", "qmake"),
        ("a.inc", "<?php\n", "php"),
        ("a.ts", XML, "xml"),
        ("a.ts", f"#!/usr/bin/env node\nconst page = `\n{XML}`;\n", "typescript"),
        ("lib/BUILD", 'go_library(\n    name = "bag",\n)\n', "starlark"),
        ("bin/build", "#!/bin/sh\n", "shell"),
        ("BUILD", "Run make to build.\n", ""),
        ("a.p8", "-----BEGIN PRIVATE KEY-----\n", ""),
    ],
)
def test_signs_tell_apart_the_languages_that_share_a_name(path, text, language):
    assert needs_text(path)
    assert_language(path, text, language)


@pytest.mark.parametrize(
    ("path", "text", "language"),
    [
        ("a.py", "#!/bin/sh\n", "python"),
        ("Makefile", "#!/bin/sh\n", "makefile"),
        ("bin/run", "#!/usr/bin/env -S LANG=C python3.11 -u\n", "python"),
        ("bin/pydoc3.11", "#!/opt/bin/python\n", "python"),
        ("bin/news", "#! /bin/bash -e\n", "shell"),
        ("cli", "#!/usr/bin/env node\n", "javascript"),
        ("cli", "#!/usr/bin/env -S npx tsx\n", "typescript"),
        ("form.cgi", "#!/usr/bin/perl -T\n", "perl"),
        ("a.sh", "#!/bin/zsh\n", "zsh"),
        ("a.sh", "#!/usr/bin/env -S nix shell\n", "shell"),
        ("run", "#!/usr/bin/unheard-of\n", ""),
        ("run", "#!", ""),
        ("vector", "// <vector> -*- C++ -*-\n", "c++"),
        ("site.rules", "# -*- coding: utf-8; mode: python; tab-width: 4 -*-\n", "python"),
        ("site.rules", "# -*- coding: utf-8 -*-\n", ""),
        ("site.rules", "x = 1\n" * 100 + "# vim: set ts=2 ft=ruby:\n", "ruby"),
        ("app.nuspec", XML, "xml"),
        ("app.axaml", '<!-- The shelf. -->\n<Window Title="Shelf"/>\n', "xml"),
        ("app.page", "<!DOCTYPE html>\n", "html"),
        ("app.module", "<?php\n", "php"),
        ("app.tcs", "#version 410\n", "glsl"),
        (".shelfrc", JSON, "json"),
        ("events.rows", '{"shelf": 1}\n{"shelf": 2}\n', ""),
        ("cache/5f3a", JSON, ""),
        ("icon.vec", '<?xml version="1.0"?>\n<svg/>\n', ""),
    ],
)
def test_a_file_may_declare_its_language(path, text, language):
    assert_language(path, text, language)


@pytest.mark.parametrize(
    ("line", "language"),
    [
        ('exec wish8.6 "$0" ${1+"$@"}', "tcl"),
        ("exec perl -x $0", "perl"),
        ("""eval 'exec /usr/bin/perl -S $0 "$@"'""", "perl"),
        ('exec ${GUILE:-guile} -e main -s "$0" "$@"', "scheme"),
        ('"exec" "python3" "$0" "$@"', "python"),
        ('''':' //; exec /usr/bin/env node "${0}" "$@"''', "javascript"),
        ('exec python3 "$0.py" "$@"', "shell"),
        ('exec python3 "$(dirname "$0")/main.py"', "shell"),
        ('exec python3 helper.py "$0"', "shell"),
        ('exec java -jar "$0"', "shell"),
        ('exec sudo "$0"', "shell"),
        ('exec sed -n 2,9p "$0"', "shell"),
        ('exec awk -f "$0"', "awk"),
        ('# exec ruby "$0"', "shell"),
    ],
)
@pytest.mark.parametrize("path", ["run", "run.sh"])
def test_a_shell_may_only_launch_the_files_interpreter(path, line, language):
    assert_language(path, f"#!/bin/sh\n{line}\n", language)


@pytest.mark.parametrize(
    "path",
    [
        "logo.png",
        "logo.svg",
        "id.pem",
        ".env",
        ".env.example",
        "run.log",
        "a.py.bak",
        "a.js.map",
        "a.tfstate",
        "a.jsonl",
    ],
)
def test_what_is_no_code_is_not_opened(path):
    assert not needs_text(path)
    assert [language_of(path, text) for text in ("", XML, JSON, "#!/bin/sh\n")] == [""] * 4


def test_every_answer_is_a_listed_language_with_its_own_name():
    assert {*ALIASES.values(), *LIBRARY_NAMES.values()} <= LANGUAGES
    assert {normal_language(language) for language in LANGUAGES} == LANGUAGES
    # Tries every sign, so that none is missing or malformed.
    assert {language_of(f"a{name}" if name[0] == "." else name, "?\ud800") for name in SHARED} <= {"", *LANGUAGES}


def test_others_names_become_ours():
    names = {
        "C-Sharp": "c#",
        "cpp": "c++",
        "GO": "go",
        " Python ": "python",
        "Jupyter Notebook": "jupyter-notebook",
        "TSX": "tsx",
        "bash": "shell",
        "Emacs Lisp": "emacs-lisp",
        "elisp": "emacs-lisp",
        "Rocq Prover": "coq",
        "Visual Basic .NET": "visual-basic",
        "HTML+ERB": "template",
        "JSON with Comments": "json",
        "V": "v",
        "Unknown": "",
        "": "",
        "Roff Manpage": "roff-manpage",
    }
    assert {name: normal_language(name) for name in names} == names


def test_comments():
    languages = ["matlab", "coq", "blade", "unheard-of"]
    assert [comment("a", language) for language in languages] == ["% a", "(* a *)", "{{-- a --}}", "# a"]
