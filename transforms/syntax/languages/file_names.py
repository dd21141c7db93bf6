"""Our own file names. They outrank the libraries', so that no new version of those renames a released language."""

from fimbeam.transforms.syntax.languages.tables import inverse

# A language, then its extensions (with a dot) and whole file names, in lower case.
OWN_NAMES = inverse("""
python: .py .pyi .pyw .gyp .gypi .wsgi sconstruct sconscript wscript .py3 .pyde .pyp .gclient .smk snakefile
java: .java .jsh
javascript: .js .mjs .cjs .jsx .jsm jakefile .jsb .jscad .xsjs .xsjslib
typescript: .ts .mts .cts
tsx: .tsx
go: .go
rust: .rs
c: .c .h .cats
c++: .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .tcc .ipp .tpp .inl .ixx .cppm .ino .txx
c#: .cs .csx .linq .cs.pp
ruby: .rb .rake .gemspec .podspec .ru .rbw rakefile gemfile vagrantfile podfile guardfile brewfile .rbi .rabl .prawn
ruby: .thor .simplecov appraisals berksfile capfile dangerfile steepfile thorfile deliverfile snapfile
php: .php .phtml .php3 .php4 .php5
kotlin: .kt .kts
scala: .scala .sc .sbt .kojo .mill
swift: .swift
lua: .lua .rockspec .pd_lua
shell: .sh .bash .ksh .ebuild .profile pkgbuild .command .pacscript apkbuild
jupyter-notebook: .ipynb
ada: .ada .adb .ads
agda: .agda
antlr: .g4
apex: .apex
asciidoc: .adoc .asciidoc
assembly: .s .asm .nasm .a51 .nas
astro: .astro
autoconf: .ac configure.in
autohotkey: .ah1 .ah2
awk: .awk
ballerina: .bal
batchfile: .bat .cmd
bicep: .bicep
blade: .blade .blade.php
cairo: .cairo
clojure: .clj .cljs .cljc .edn .cljx .cljscm .cl2 build.boot
cmake: .cmake cmakelists.txt
cobol: .cob .cbl .ccp
coffeescript: .coffee .cjsx cakefile
common-lisp: .lisp .lsp .asd
crystal: .cr
css: .css
csv: .csv .tsv
cuda: .cu .cuh
cython: .pyx .pxd .pxi
d: .d
dafny: .dfy
dart: .dart
devicetree: .dts .dtsi .dtso
dhall: .dhall
diff: .diff .patch
dockerfile: .dockerfile dockerfile containerfile
elixir: .ex .exs mix.lock
elm: .elm
emacs-lisp: .el .emacs _emacs .gnus .viper .ede
erlang: .erl .hrl .app.src .xrl .yrl emakefile rebar.lock rebar.config.lock
f#: .fs .fsi .fsx
fish: .fish
fortran: .f .for .f77 .f90 .f95 .f03 .f08 .ftn
gdscript: .gd
gleam: .gleam
glsl: .glsl .vert .frag .fsh .vsh .geom .tesc .tese .glslf .glslv
go-module: go.mod go.work
graphql: .graphql .gql .graphqls
groovy: .groovy .gradle jenkinsfile .gvy .grt .gtpl
hack: .hack .hhi
haskell: .hs .lhs .hsc
haxe: .hx
hcl: .hcl .tf .tfvars .nomad .tofu
hlsl: .hlsl .cginc .fxh
html: .html .htm .xhtml .hta .xht
idris: .idr
ini: .ini .cfg .properties .editorconfig .buckconfig .gitreview
json: .json .jsonc .json5 .avsc .jsonld
jsonnet: .jsonnet .libsonnet
julia: .jl
just: .just justfile
kconfig: kconfig
lean: .lean
less: .less
lex: .l .lex
linker-script: .ld .lds
llvm: .ll
m4: .m4
makefile: .mk .mak .make .am makefile gnumakefile kbuild bsdmakefile mkfile makefile.frag
markdown: .md .markdown .mdx .rmd .qmd .mdown .mkd .livemd .ronn .workbook .lr
meson: meson.build meson_options.txt
metal: .metal
mlir: .mlir
mojo: .mojo
move: .move
nextflow: .nf
nim: .nim .nims .nimble .nim.cfg nim.cfg
nix: .nix
objective-c: .m
objective-c++: .mm
ocaml: .ml .mli .mll .mly .eliom
opencl: .cl
org: .org
pascal: .pas .dpr .pascal
perl: .pl .pm .t .pod .psgi cpanfile rexfile
powershell: .ps1 .psm1 .psd1
processing: .pde
prolog: .yap
protocol-buffer: .proto
purescript: .purs
qmake: .pri
r: .r
racket: .rkt .scrbl
raku: .raku .rakumod
razor: .cshtml .razor
rbs: .rbs
rdoc: .rdoc
rescript: .resi
restructuredtext: .rst .rest .rst.txt
sas: .sas
sass: .sass
scheme: .scm .ss .sld
scss: .scss
smalltalk: .st
solidity: .sol
sql: .sql .ddl .psql .hql .pgsql .plsql .pks .pkb .prc .udf .viw
standard-ml: .sml
starlark: .bzl .bazel .star .bzlmod build.bazel tiltfile
svelte: .svelte
systemverilog: .sv .svh
tcl: .tcl .tk .tm .sdc .xdc
tcsh: .csh .tcsh .login
template: .jinja .jinja2 .j2 .erb .ejs .hbs .handlebars .mustache .twig .liquid .tmpl .tpl .haml .pug .jsp .eex .heex
template: .leex .njk .gotmpl .stub .vm
tex: .tex .sty .bib .bbx .cbx .lbx .dtx .ltx
text: .txt .text
thrift: .thrift
tla: .tla
toml: .toml pipfile gopkg.lock pdm.lock
typst: .typ
vala: .vala
verilog: .v .vh
vhdl: .vhd .vhdl
vim-script: .vim .vmb
visual-basic: .vb .vbs .bas .vbhtml .vba
vue: .vue
wdl: .wdl
webassembly: .wat .wast
wgsl: .wgsl
xml: .xml .xsd .xaml .plist .csproj .vbproj .fsproj .vcxproj .props .targets .wsdl
xslt: .xsl .xslt
yacc: .y .yy
yaml: .yaml .yml .cff .clangd .sublime-syntax .yaml-tmlanguage glide.lock pixi.lock yarn.lock
zig: .zig .zon
zsh: .zsh .zsh-theme
""")

# Collections of dotfiles keep them without the dot, and Windows has `_` in its place.
_DOTFILES = inverse("""
shell: bashrc bash_aliases bash_functions bash_login bash_logout bash_profile kshrc xinitrc xprofile xsession
shell: zlogin zlogout zprofile zshenv
emacs-lisp: abbrev_defs spacemacs
ini: pylintrc vlcrc
lua: luacheckrc
perl: latexmkrc
ruby: irbrc pryrc
tcsh: cshrc tcshrc
vim-script: vimrc gvimrc nvimrc
yaml: gemrc
zsh: zshrc
""")
OWN_NAMES |= {start + name: language for name, language in _DOTFILES.items() for start in (".", "_", "")}
