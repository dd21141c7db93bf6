"""The languages: which one a file is in, what else each is called, and how it writes a comment."""

import re


def _inverse(table: str) -> dict[str, str]:
    rows = (line.split(": ") for line in table.strip().splitlines())
    return {key: language for language, keys in rows for key in keys.split()}


# One language a line: its name, then its extensions (with a dot) and whole file names, in lower case.
_BY_NAME = _inverse("""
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
""")
LANGUAGES = frozenset(_BY_NAME.values())

# Names that hold whatever follows a dot, unless that is a known extension: `Dockerfile.dev`, `Makefile.in`.
_BY_STEM = {name: _BY_NAME[name] for name in ("dockerfile", "containerfile", "makefile", "kconfig", "jenkinsfile")}
_PROSE = re.compile(r"(licen[cs]e|copying)([-.](mit|apache|bsd|l?gpl).*)?|readme|notice|authors|change(log|s)|news")

# What interpreters and data sets call a language, where that is neither its name nor one of its extensions.
_ALIASES = _inverse("""
python: python2 python3 pypy uv
javascript: node nodejs bun
typescript: deno ts-node
go: golang
c++: cplusplus
c#: c-sharp csharp
ruby: jruby
lua: luajit
shell: dash ash shell-script shellscript
jupyter-notebook: jupyter
awk: gawk mawk nawk
erlang: escript
f#: f-sharp fsharp
haskell: runghc runhaskell
objective-c: objc
objective-c++: objective-cpp
powershell: pwsh
protocol-buffer: protobuf
r: rscript
tcl: tclsh wish
tex: latex
text: plain-text
""")
# Any other language is given a `#`.
_COMMENTS = {
    language: form
    for form, languages in {
        "// {}": "c c# c++ cuda d dart devicetree f# gleam glsl go groovy haxe hlsl java javascript jsonnet kotlin "
        "less metal objective-c objective-c++ opencl pascal php protocol-buffer rust sass scala scss solidity swift "
        "systemverilog thrift tsx typescript typst vala verilog wgsl zig",
        "-- {}": "ada agda elm haskell idris lean lua purescript sql vhdl",
        "; {}": "assembly clojure common-lisp emacs-lisp ini llvm racket scheme",
        "% {}": "erlang matlab octave tex",
        "! {}": "fortran",
        "' {}": "visual-basic",
        '" {}': "vim-script",
        ".. {}": "restructuredtext",
        "REM {}": "batchfile",
        "/* {} */": "antlr css lex linker-script sas yacc",
        "(* {} *)": "ocaml standard-ml",
        "<!-- {} -->": "astro html markdown svelte vue xml xslt",
    }.items()
    for language in languages.split()
}

_LIBRARY_HEADER = re.compile(r"-\*-\s*(?:mode:\s*)?c\+\+\s*;?\s*-\*-", re.IGNORECASE)


def language_of(path: str, text: str = "") -> str:
    """The language that the name gives, else the first line; empty where neither does."""
    name = path.rpartition("/")[2].lower()
    stem, dot, extension = name.rpartition(".")
    if language := _BY_NAME.get(name) or _BY_NAME.get(dot + extension) or _BY_STEM.get(stem):
        return language
    if needs_text(path) and (language := _language_of_first_line(text[:200].partition("\n")[0])):
        return language
    return "text" if _PROSE.fullmatch(name) else ""


def needs_text(path: str) -> bool:
    """Whether the name has no extension, so that the first line may say what the file is. `python3.11` has none."""
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    return not stem or extension.isdigit()


def normal_language(name: str) -> str:
    """Our name for what a data set calls a language: `C-Sharp` is `c#`. Others are only put in lower case."""
    name = "-".join(name.lower().replace("_", " ").split())
    if name in LANGUAGES:
        return name
    return "" if name in ("unknown", "none", "null", "nan") else _ALIASES.get(name) or _BY_NAME.get(f".{name}", name)


def comment(line: str, language: str) -> str:
    return _COMMENTS.get(language, "# {}").format(line)


def _language_of_first_line(line: str) -> str:
    if not line.startswith("#!"):
        # C++ library headers, such as `vector`, have no extension and name their language for Emacs.
        return "c++" if _LIBRARY_HEADER.search(line) else ""
    programs = (word.rpartition("/")[2] for word in line[2:].lower().split() if word[0] != "-" and "=" not in word)
    program = next((word for word in programs if word != "env"), "").rstrip("0123456789.")
    language = "typescript" if program == "tsx" else normal_language(program)
    return language if language in LANGUAGES else ""
