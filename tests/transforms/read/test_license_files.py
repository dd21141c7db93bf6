import pytest

from fimbeam.transforms.read.declarations import Declarations, Names
from fimbeam.transforms.read.license_texts import granted
from fimbeam.transforms.read.source import File
from tests.transforms.read.licenses import APACHE, GPL, MIT, PRIVATE


def license_of(path, files):
    names = Names()
    contents = {
        name: text.encode() if isinstance(text, str) else text for name, text in files.items() if names.add(name)
    }
    return Declarations(names.children, contents.__getitem__).applied(File(b"", "", path, 1), path).declared.license


@pytest.mark.parametrize(
    "text",
    [
        MIT.replace("MIT License", "# The MIT Licence (MIT)"),
        MIT.replace("Ann Lee", "王小明\nAll rights reserved."),
        MIT + "\nPortions are adapted from the library leftpad, by its authors, under the same licence.\n",
    ],
    ids=range(3),
)
def test_titles_holders_and_credits_change_nothing(text):
    assert granted(text) == {"MIT"}


@pytest.mark.parametrize(
    "text",
    [
        MIT + "\nThe Software may\nnot be used to make models.\n",
        MIT + "\nCommercial use needs a paid licence.\n",
        MIT + "\nDie Weitergabe an Dritte ist ohne unsere vorherige Zustimmung in jedem Falle ausgeschlossen.\n",
        MIT + "\n禁止商用\n",
        MIT.replace("Ann Lee", "Ann Lee. For evaluation only."),
        MIT.replace("Ann Lee", "Ann Lee\nYou must pay for each seat."),
        MIT + "\nAnother licence covers the rest of the code, as the authors see fit. " * 9,
    ],
    ids=range(7),
)
def test_a_rider_is_a_licence_of_its_own(text):
    assert granted(text) == {"MIT", "NOASSERTION"}


def test_an_altered_licence_is_not_recognised():
    assert granted(MIT.replace("without restriction", "for study only")) == {"NOASSERTION"}


@pytest.mark.parametrize(
    ("files", "expression"),
    [
        ({}, ""),
        ({"Licence.TXT": MIT}, "MIT"),
        ({"LICENSE": "\ufeff" + MIT.replace("\n", "\r\n")}, "MIT"),
        ({"LICENSE": MIT.encode("utf-16")}, "MIT"),
        ({"LICENSE": MIT + "\n---\n\n" + GPL}, "GPL-3.0-or-later AND MIT"),
        ({"LICENSE-MIT": MIT, "LICENSE-APACHE": APACHE}, "Apache-2.0 OR MIT"),
        ({"LICENSE.MIT": MIT, "LICENSE.APACHE": APACHE, "LICENSE": "LICENSE.MIT or LICENSE.APACHE."},
         "Apache-2.0 OR MIT"),
        ({"LICENSE-MIT": MIT, "LICENSE-APACHE": APACHE, "LICENSE-EE": PRIVATE}, "(Apache-2.0 OR MIT) AND NOASSERTION"),
        ({"LICENSE-MIT": MIT, "LICENSE-GPL": GPL}, "GPL-3.0-or-later AND MIT"),
        ({"LICENSE-CODE": MIT, "LICENSE-DOCS": APACHE}, "Apache-2.0 AND MIT"),
        ({"LICENSES/MIT.txt": MIT, "LICENSES/Apache-2.0": APACHE, "LICENSES/README.md": "Hello"}, "Apache-2.0 AND MIT"),
        ({"LICENSE": MIT, "COPYRIGHT": "Ann and Bob", "license.py": "x", "LICENSE_HEADER": "x"}, "MIT"),
        ({"LICENSE": MIT, "licenses/dependency.txt": GPL}, "MIT"),
        ({"licenses/a.txt": MIT, "licenses/models.py": "x"}, "MIT"),
        ({"LICENSE": MIT, "app/COPYING": GPL}, "GPL-3.0-or-later"),
        ({"COPYING": GPL, "app/MIT-LICENSE": MIT}, "MIT"),
        ({"COPYING": GPL, "app/icons-LICENSE.txt": MIT}, "GPL-3.0-or-later AND MIT"),
        ({"LICENSE": MIT, "application/LICENSE": GPL, "app/src/deep/LICENSE": GPL}, "MIT"),
        ({"LICENSE": MIT, "app/LICENSE": PRIVATE}, "NOASSERTION"),
        ({"LICENSE": MIT, "app/COPYRIGHT": PRIVATE}, "NOASSERTION"),
        ({"LICENSE": MIT, "app/license-shop.txt": PRIVATE}, "MIT AND NOASSERTION"),
        ({"LICENSE": MIT, "app/LICENSE": ""}, "NOASSERTION"),
        ({"LICENSE": MIT, "app/LICENSE": MIT + " " * 300_000 + PRIVATE}, "NOASSERTION"),
        ({"LICENSE": MIT, "app/LICENSE": "../LICENSE does not apply here."}, "NOASSERTION"),
        ({"LICENSE": MIT, "app/LICENSE": "../../LICENSE"}, "NOASSERTION"),
        ({"LICENSE-MIT": MIT, "LICENSE-GPL": GPL, "app/LICENSE": "../LICENSE-MIT"}, "MIT"),
        ({"LICENSE": "Ours. For the bundled code, see LICENSE-MIT.", "LICENSE-MIT": MIT}, "MIT AND NOASSERTION"),
        ({"LICENSE": "COPYING", "COPYING": "LICENSE"}, "NOASSERTION"),
        ({"LICENSE": MIT, "app/.git": "gitdir: ../.git/modules/app"}, ""),
    ],
    ids=range(29),
)  # fmt: skip
def test_the_licence_of_a_file(files, expression):
    assert license_of("app/src/a.py", files) == expression
