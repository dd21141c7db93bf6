import pytest

from fimbeam.transforms.syntax.imports.links import LANGUAGES, Links, scan_imports
from fimbeam.transforms.syntax.languages import language_of


def imported(files, repo="owner/project"):
    """The paths that the first file imports. The others are given as a path, or as a path and a text."""
    paths, texts = zip(*((file, "") if isinstance(file, str) else file for file in files), strict=True)
    languages = list(map(language_of, paths))
    links = Links(repo, paths, languages, list(map(scan_imports, texts, languages)))
    return [paths[number] for name in links.of(0) for number in links.units[name]]


PYTHON = ["app/__init__.py", "app/db/models.py", "app/db/query.py", "app/json.py", "app/web/forms.py", "tool.py"]


@pytest.mark.parametrize("prefix", ["", "src/", "usr/lib/python3/dist-packages/"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import os, app.db.models as m, tool", ["app/db/models.py", "tool.py"]),
        ("from app.db import (\n  query,  # not (models)\n  models as m,\n)", ["app/db/query.py", "app/db/models.py"]),
        ("from app.db import query, \\\n  models", ["app/db/query.py", "app/db/models.py"]),
        ("from app import VERSION", ["app/__init__.py"]),
        ("def f():\n\tfrom app.db.models import *", ["app/db/models.py"]),
        ("from . import forms\nfrom ..db.query import Q", ["app/web/forms.py", "app/db/query.py"]),
        ("from .. import VERSION", ["app/__init__.py"]),
        ("import json\nimport forms\nfrom ........ import tool\n# import tool\nimportant = tool", []),
    ],
)
def test_python(prefix, text, expected):
    files = [(prefix + "app/web/views.py", text), *(prefix + path for path in PYTHON)]
    assert imported(files) == [prefix + path for path in expected]


def test_a_python_package_may_be_the_repo_itself():
    files = [("views.py", "import app.db\nimport json"), "__init__.py", "db.py", "json.py"]
    assert imported(files, "owner/app") == ["db.py"]
    assert imported(files, "owner/scripts") == ["json.py"]


def test_of_two_modules_with_one_name_the_nearer_is_meant():
    assert imported([("b/main.py", "import util"), "a/util.py", "b/util.py", "c/util.py"]) == ["b/util.py"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import {\n a,\n} from './a';\nexport * from \"../lib\"", ["src/ui/a.ts", "src/lib/index.js"]),
        ("import './a.js'; const b = require( './b' )", ["src/ui/a.ts", "src/ui/b.jsx"]),
        ("await import('@/lib')", ["src/lib/index.js"]),
        ("import t from '@acme/types'", ["packages/types/src/index.ts"]),
        ('/// <reference path="a.ts" />', ["src/ui/a.ts"]),
        ("import a from 'a'; import lib from 'lib'; import c from '../../../../a'", []),
    ],
)
def test_javascript_and_typescript(text, expected):
    others = ["src/ui/a.ts", "src/ui/b.jsx", "src/lib/index.js", "packages/types/src/index.ts"]
    assert imported([("src/ui/main.tsx", text), *others]) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import com.acme.util.List;\nimport java.util.Map;", ["List"]),
        ("import static com.acme.util.Map.Entry.of;", ["Map"]),
        ("import static com.acme.util.Map.*;", ["Map"]),
        ("import com.acme.util.*;", ["List", "Map"]),
    ],
)
def test_java(text, expected):
    path = "core/src/main/java/com/acme/util/{}.java".format
    assert imported([("web/Main.java", text), path("List"), path("Map")]) == list(map(path, expected))


@pytest.mark.parametrize("repo", ["acme/tool", "renamed", ""])
def test_go_finds_its_module_without_go_mod(repo):
    text = """package main // import "example.com/acme/tool/unused"
import (
    "errors" // not "example.com/acme/tool/unused" (see above)
    wrap "github.com/pkg/errors"
    "example.com/acme/tool"
    _ "example.com/acme/tool/store"
)
import "golang.org/x/text"
const sample = `
import "example.com/acme/tool/unused"
`"""
    store = ("store/a.go", 'package store\nimport "example.com/acme/tool/pkg/errors"')
    generator = ("store/gen.go", "/* package store */\npackage main")
    others = ["store/b.go", "store/a_test.go", "pkg/errors/e.go", "tool.go", "unused/u.go"]
    found = imported([("cmd/main.go", text), store, generator, *others, "vendor/golang.org/x/text/t.go"], repo)
    assert found == ["tool.go", "store/a.go", "store/b.go", "vendor/golang.org/x/text/t.go"]


def test_gos_standard_library():
    files = [("go/src/cmd/vet/main.go", 'import "errors"'), "go/src/cmd/vet/errors/e.go", "go/src/errors/e.go"]
    assert imported(files) == ["go/src/errors/e.go"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pub(crate) mod tcp;\nmod inline {}", ["net/tcp.rs"]),
        ("use crate::{Error, io::{self, buf::Buf as B}, // net::tcp\n};", ["lib.rs", "io/mod.rs", "io/buf.rs"]),
        ("use super::io::*;\npub use self::tcp::Stream;", ["io/mod.rs", "net/tcp.rs"]),
        ("use tcp::Stream;", ["net/tcp.rs"]),
        ("use std::io;\nmod tests {\n    use super::*;\n}", []),
    ],
)
def test_rust(text, expected):
    others = [f"core/src/{path}" for path in ("lib.rs", "io/mod.rs", "io/buf.rs", "net/tcp.rs")]
    assert imported([("core/src/net.rs", text), *others]) == [f"core/src/{path}" for path in expected]


def test_rust_follows_a_workspaces_other_crates():
    files = [("cli/src/main.rs", "use my_core::io::Buf;"), "my-core/src/lib.rs", "my-core/src/io.rs"]
    assert imported(files) == ["my-core/src/io.rs"]


def test_c_and_cpp():
    text = '#include "a.h"\n # include <net/b.hpp>\n#include <string.h>\n#include "../c.h"\n#include <api.h>'
    others = ["a.h", "src/a.h", "third/net/b.hpp", "src/string.h", "c.h", "include/api.h"]
    assert imported([("src/main.cc", text), *others]) == ["src/a.h", "third/net/b.hpp", "c.h", "include/api.h"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_text_that_never_closes_an_import_is_scanned_in_one_pass(language):
    openers = ["import (\n", "from a import (\n", "use a::{", "/* ", "#include <", "require(", "import a.", "\n", " "]
    for opener in openers:
        assert len(scan_imports(opener * 20_000, language)) < 250_000


def test_an_absurdly_deep_path_imports_nothing():
    assert imported([("a/" * 100_000 + "a.c", '#include "b.h"'), "b.h"]) == []
