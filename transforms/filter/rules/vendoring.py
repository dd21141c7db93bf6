"""Tells a folder of copied libraries from an application's own `vendor` feature, by the file's path and text."""

import re

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.syntax.license import license_header_end

_FOLDER = re.compile(
    r"/(node_modules|bower_components|jspm_packages|site-packages|_vendor|vendored|(?i:(?:third|3rd)[-_]?party)"
    r"|Godeps|Carthage|Pods(?=/[A-Z])|[Vv]endors?(?=/[^/]+/|/[^/]+\.(?:js|css|[ch](?:pp)?)$))(?=/((?:@[^/]+/)?[^/]+))"
)
_LAYERS = {
    "components", "containers", "controllers", "domain", "domains", "entities", "features", "handlers", "hooks",
    "layouts", "middleware", "middlewares", "migrations", "models", "pages", "resolvers", "routers", "routes",
    "screens", "services", "templates", "usecases", "views",
}  # fmt: skip
"""The folders that an application is divided into."""
_OWN_ROOTS = (_LAYERS - {"services"}) | {"com", "java", "kotlin", "modules", "org", "scala"}
"""Below these, `vendor` is a word of the application's own, like `customer`. A service may be a whole program."""
_APPLICATIONS = {"api", "app", "apps", "packages", "services"}
_APPLICATION_LANGUAGES = ("dart", "markdown", "svelte", "tsx", "typescript", "vue")
_ASSETS = {"assets", "css", "dist", "javascripts", "js", "lib", "libs", "public", "scripts", "scss", "static", "styles"}
_GO_MODULE = re.compile(r"[a-z0-9.-]+\.[a-z]{2,}(?<!\.js)/")
_COMPOSER_PACKAGE = re.compile(r"(?:composer|[a-z0-9-]+/[a-z0-9._-]+)/.*(?<!\.blade)\.php\Z")
_SPEAKS_OF_VENDORS = re.compile(r"[Vv]endor(?!ed|ing|/|.?[Pp]refix|.specific)")


def vendor_folder(document: Document) -> str:
    """The folder of other people's code that the file is in, if any."""
    path = "/" + document.path
    own_name = document.repo.rpartition("/")[2].lower()
    for match in _FOLDER.finditer(path):
        folder, package = match.groups()
        above, below = path[1 : match.start()].lower().split("/"), path[match.end() + 1 :]
        # An installed package lies in such a folder itself, as in lib/node_modules/npm.
        if package.lower() != own_name and not _is_feature(folder, above, below, document):
            return folder
    return ""


def _is_feature(folder: str, above: list[str], below: str, document: Document) -> bool:
    parent, child = above[-1], below.partition("/")[0].lower()
    if folder.lower().endswith("party"):
        return parent in _LAYERS
    if not folder.lower().startswith("vendor") or folder == "vendored" or _GO_MODULE.match(below):
        return False
    if child in _LAYERS or parent in _OWN_ROOTS:
        return True
    is_in_own_code = not _OWN_ROOTS.isdisjoint(above)
    if folder != "vendor":
        # Package managers write no other spelling.
        return parent not in _ASSETS or is_in_own_code
    if not parent or parent in _ASSETS or _COMPOSER_PACKAGE.match(below):
        return False
    if is_in_own_code or (parent in _APPLICATIONS and document.language in _APPLICATION_LANGUAGES):
        return True
    return bool(_SPEAKS_OF_VENDORS.search(f"{below} {document.text}")) and not license_header_end(document.text)
