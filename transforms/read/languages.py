"""A file's language, from its name, its shebang, or what a data set calls it."""

import re

# One language a line: its name, then its extensions (with a dot) and whole file names, in lower case.
_TABLE = """
python: .py .pyi .pyw .gyp .gypi .wsgi sconstruct sconscript wscript
java: .java
javascript: .js .mjs .cjs .jsx .jsm jakefile
typescript: .ts .mts .cts
tsx: .tsx
go: .go
rust: .rs
c: .c .h
c++: .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .tcc .ipp .tpp .inl .ixx .cppm .ino
c#: .cs .csx
ruby: .rb .rake .gemspec .podspec .ru .rbw rakefile gemfile vagrantfile podfile guardfile brewfile
php: .php .phtml .php3 .php4 .php5
kotlin: .kt .kts
scala: .scala .sc .sbt
swift: .swift
lua: .lua .rockspec
shell: .sh .bash .ksh .ebuild .bashrc .bash_profile .profile pkgbuild
jupyter-notebook: .ipynb
ada: .ada .adb .ads
agda: .agda
antlr: .g4
asciidoc: .adoc .asciidoc
assembly: .s .asm .nasm
astro: .astro
autoconf: .ac
awk: .awk
batchfile: .bat .cmd
clojure: .clj .cljs .cljc .edn
cmake: .cmake cmakelists.txt
cobol: .cob .cbl
coffeescript: .coffee
common-lisp: .lisp .lsp .asd
crystal: .cr
css: .css
csv: .csv .tsv
cuda: .cu .cuh
cython: .pyx .pxd .pxi
d: .d
dart: .dart
devicetree: .dts .dtsi .dtso
diff: .diff .patch
dockerfile: .dockerfile dockerfile containerfile
elixir: .ex .exs
elm: .elm
emacs-lisp: .el
erlang: .erl .hrl
f#: .fs .fsi .fsx
fish: .fish
fortran: .f .for .f77 .f90 .f95 .f03 .f08
gdscript: .gd
gleam: .gleam
glsl: .glsl .vert .frag
go-module: go.mod go.work
graphql: .graphql .gql
groovy: .groovy .gradle jenkinsfile
haskell: .hs .lhs .hsc
haxe: .hx
hcl: .hcl .tf .tfvars
hlsl: .hlsl
html: .html .htm .xhtml
idris: .idr
ini: .ini .cfg .properties .editorconfig
json: .json .jsonc .json5
jsonnet: .jsonnet .libsonnet
julia: .jl
kconfig: kconfig
lean: .lean
less: .less
lex: .l .lex
linker-script: .ld .lds
llvm: .ll
m4: .m4
makefile: .mk .mak .make .am makefile gnumakefile kbuild
markdown: .md .markdown .mdx .rmd .qmd
meson: meson.build meson_options.txt
metal: .metal
mojo: .mojo
nim: .nim .nims
nix: .nix
objective-c: .m
objective-c++: .mm
ocaml: .ml .mli .mll .mly
opencl: .cl
org: .org
pascal: .pas .dpr
perl: .pl .pm .t .pod
powershell: .ps1 .psm1 .psd1
protocol-buffer: .proto
purescript: .purs
r: .r
racket: .rkt
raku: .raku .rakumod
razor: .cshtml .razor
rbs: .rbs
rdoc: .rdoc
restructuredtext: .rst .rest
sas: .sas
sass: .sass
scheme: .scm .ss
scss: .scss
smalltalk: .st
solidity: .sol
sql: .sql .ddl .psql .hql
standard-ml: .sml
starlark: .bzl .bazel .star
svelte: .svelte
systemverilog: .sv .svh
tcl: .tcl .tk
tcsh: .csh .tcsh
template: .jinja .jinja2 .j2 .erb .ejs .hbs .handlebars .mustache .twig .liquid .tmpl .tpl .haml .pug .jsp
tex: .tex .sty .bib
text: .txt .text
thrift: .thrift
toml: .toml pipfile
typst: .typ
vala: .vala
verilog: .v .vh
vhdl: .vhd .vhdl
vim-script: .vim .vimrc
visual-basic: .vb .vbs .bas
vue: .vue
webassembly: .wat .wast
wgsl: .wgsl
xml: .xml .xsd .xaml .plist .csproj .vbproj .fsproj .vcxproj .props .targets .wsdl
xslt: .xsl .xslt
yacc: .y .yy
yaml: .yaml .yml
zig: .zig
zsh: .zsh .zshrc
"""
_ROWS = {name: keys.split() for name, keys in (line.split(": ") for line in _TABLE.strip().splitlines())}
LANGUAGES = frozenset(_ROWS)
_BY_NAME = {key: language for language, keys in _ROWS.items() for key in keys}

# Names that hold whatever follows a dot, unless that is a known extension: `Dockerfile.dev`, `LICENSE.MIT`.
_BY_STEM = {name: _BY_NAME[name] for name in ("dockerfile", "containerfile", "makefile", "kconfig", "jenkinsfile")}
_PROSE = ("readme", "license", "licence", "copying", "notice", "authors", "changelog", "changes", "news", "todo")

_INTERPRETERS = {
    **dict.fromkeys(("sh", "bash", "dash", "ash", "ksh"), "shell"),
    **dict.fromkeys(("node", "nodejs", "bun"), "javascript"),
    **dict.fromkeys(("deno", "ts-node", "tsx"), "typescript"),
    **dict.fromkeys(("gawk", "mawk", "nawk"), "awk"),
    **{"pypy": "python", "uv": "python", "jruby": "ruby", "luajit": "lua", "rscript": "r", "make": "makefile"},
    **{"tclsh": "tcl", "wish": "tcl", "pwsh": "powershell", "escript": "erlang", "runghc": "haskell", "csh": "tcsh"},
}
_ALIASES = {
    **dict.fromkeys(("cpp", "cxx", "cplusplus"), "c++"),
    **dict.fromkeys(("c-sharp", "csharp", "cs"), "c#"),
    **dict.fromkeys(("f-sharp", "fsharp"), "f#"),
    **dict.fromkeys(("sh", "bash", "shell-script", "shellscript"), "shell"),
    **dict.fromkeys(("py", "python2", "python3"), "python"),
    **dict.fromkeys(("js", "jsx", "node"), "javascript"),
    **dict.fromkeys(("", "unknown", "none", "null", "nan"), ""),
    **{"ts": "typescript", "golang": "go", "rs": "rust", "rb": "ruby", "kt": "kotlin", "objc": "objective-c"},
    **{"md": "markdown", "rst": "restructuredtext", "yml": "yaml", "latex": "tex", "make": "makefile"},
    **{"txt": "text", "plain-text": "text", "ipynb": "jupyter-notebook", "jupyter": "jupyter-notebook"},
    **{"objective-cpp": "objective-c++", "protobuf": "protocol-buffer", "ir": "r"},
}
_LIBRARY_HEADER = re.compile(r"-\*-\s*(?:mode:\s*)?c\+\+\s*;?\s*-\*-", re.IGNORECASE)


def language_of(path: str, text: str = "") -> str:
    """The language that the name gives, else the first line; empty where neither does."""
    name = path.rpartition("/")[2].lower()
    stem, dot, extension = name.rpartition(".")
    if language := _BY_NAME.get(name) or _BY_NAME.get(dot + extension) or _BY_STEM.get(stem):
        return language
    if name in _PROSE or name.partition("-")[0] in _PROSE[1:4]:
        return "text"
    return _language_of_first_line(text[:200].partition("\n")[0]) if needs_text(path) else ""


def needs_text(path: str) -> bool:
    """Whether the name has no extension, so that the first line may say what the file is. `python3.11` has none."""
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    return not stem or extension.isdigit()


def normal_language(name: str) -> str:
    """Our name for what a data set calls a language: `C-Sharp` is `c#`. Others are only put in lower case."""
    name = "-".join(name.lower().replace("_", " ").split())
    return _ALIASES.get(name, name)


def _language_of_first_line(line: str) -> str:
    if not line.startswith("#!"):
        # C++ library headers, such as `vector`, have no extension and name their language for Emacs.
        return "c++" if _LIBRARY_HEADER.search(line) else ""
    programs = (word.rpartition("/")[2] for word in line[2:].lower().split() if word[0] != "-" and "=" not in word)
    program = next((word for word in programs if word != "env"), "").rstrip("0123456789.")
    return _INTERPRETERS.get(program) or (program if program in LANGUAGES else "")
