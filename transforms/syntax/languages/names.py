"""What the languages are called, by us and by others. A new name is Linguist's, in lower case with hyphens."""

from fimbeam.transforms.syntax.languages.file_names import OWN_NAMES
from fimbeam.transforms.syntax.languages.shared import SHARED
from fimbeam.transforms.syntax.languages.tables import inverse

# The libraries also know logs, dumps, keys and pictures, so they are asked about these and our own languages alone.
_FROM_LIBRARIES = """
abap actionscript apl applescript asp.net aspectj asymptote autohotkey autoit bitbake blitzmax boo boogie bqn
cap'n-proto carbon ceylon chapel cirru codeql coldfusion coldfusion-cfc csound csound-document cypher dylan
eiffel f* factor fancy fennel forth futhark gap gherkin gnuplot golo gosu hare hy igor-pro inform-7
isabelle j janet jcl koka kusto lasso lilypond logtalk lsl luau macaulay2 mcfunction monkey
moonscript nit nsis nushell odin ooc opa open-policy-agent openscad pan pddl pike pony praat prisma promela qml reason
red rexx robotframework scilab sed shen sieve smithy sparql stan stata stylus swig tablegen templ vcl
vyper webidl whiley wren x10 xquery xtend yang yara zeek zephir
"""
PROSE = "prose"
"""The language of text that is no code, and that the rules and objectives for code leave alone. No file name has it."""
LANGUAGES = frozenset(OWN_NAMES.values()).union([PROSE], _FROM_LIBRARIES.split(), *SHARED.values())

# What Linguist, data sets, editors and the libraries call a language. Its extensions and Pygments' aliases count too.
ALIASES = inverse("""
python: python2 python3 pypy uv scons snakemake
javascript: node nodejs bun js2 javascriptreact
tsx: typescriptreact
typescript: deno ts-node
go: golang
rust: rust-script
c++: cplusplus arduino
c#: c-sharp csharp cake cakescript
ruby: jruby macruby rbx
php: html+php
kotlin: gradle-kotlin-dsl
lua: luajit
shell: bash dash rc ash mksh shell-script shellscript gentoo-ebuild gentoo-eclass alpine-abuild slurm
jupyter-notebook: jupyter ipython-notebook
actionscript: actionscript-3
agda: literate-agda
applescript: osascript
asp.net: aspx aspx-cs aspx-vb
assembly: unix-assembly unix-asm gnu-asm gas motorola-68k-assembly
autoconf: m4sugar
autoit: autoit3 autoitscript
awk: gawk mawk nawk
clojure: bb clojurescript
coffeescript: coffee-script literate-coffeescript
coldfusion: coldfusion-html
common-lisp: sbcl clisp
coq: rocq rocq-prover
d: dlang
erlang: escript
f#: f-sharp fsharp
f*: fstar
fortran: fortran-free-form
go-module: go-mod go-workspace go-work
haskell: runghc runhaskell literate-haskell c2hs-haskell c2hs
hcl: opentofu hashicorp-configuration-language
igor-pro: igor igorpro
ini: java-properties systemd conf-unix
json: json-with-comments json-ld
lean: lean-4 lean4
lex: flex
m: mumps
makefile: bsdmake
markdown: rmarkdown quarto pandoc gfm
matlab: octave
nushell: nu-script
objective-c: objc obj-c
objective-c++: objective-cpp obj-c++ objc++
open-policy-agent: rego
pascal: instantfpc
perl: cperl
powershell: pwsh
prolog: swipl
protocol-buffer: protobuf protocol-buffers
r: rscript
raku: perl-6 rakudo
razor: html+razor
ren'py: renpy
robotframework: robot
scheme: guile chicken csi gosh chez
sql: plpgsql tsql transact-sql sqlpl hiveql
starlark: bazel
systemverilog: system-verilog
tcl: tclsh wish expect
template: html+erb rhtml html+ruby html+eex html+django html+jinja django java-server-pages smarty nunjucks freemarker
template: go-template jade
tex: latex bibtex
text: plain-text fundamental
v: vlang
vim-script: viml vimscript nvim
visual-basic: visual-basic-.net vb-.net visual-basic-6.0 vb6 vba visual-basic-for-applications vbscript
webassembly: wasm
wolfram-language: mathematica wolfram wolframscript
xml: msbuild maven-pom ant-build-system xml-property-list nxml
""")


def spelling(name: str) -> str:
    return "-".join(name.lower().replace("_", " ").split())


def own_name(name: str) -> str:
    """Our name for a language that is spelt as we spell ours; empty if it is none of ours."""
    return name if name in LANGUAGES else ALIASES.get(name, "")
