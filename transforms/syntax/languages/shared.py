"""Names that do not settle a file's language: several languages use them, or other kinds of file do."""

from fimbeam.transforms.syntax.languages.tables import rows

# Names, then the languages whose signs are looked for. With no sign, a name has what `OWN_NAMES` gives it, if anything.
_TABLE = """
.al: perl
.app: erlang
.asc: asciidoc
.bb: bitbake clojure
.cake: c# coffeescript
.cl: opencl common-lisp
.cls: tex apex visual-basic openedge-abl
.cnf .container .network: ini
.cue: cue
.d: d makefile dtrace
.do: stata tcl
.e: eiffel
.es .gs: javascript erlang glsl
.f .for .fpp: fortran forth
.frag: glsl javascript
.fs: f# glsl forth
.fst: f*
.ftl: template
.fx: hlsl
.gd: gdscript gap
.h: c c++ objective-c
.hh: hack
.hic: clojure
.i: swig assembly
.inc: php c c++ pascal assembly html sql makefile
.l: lex common-lisp
.m: objective-c mercury m matlab wolfram-language
.mir .syntax .eslintrc: json yaml
.mysql: sql yaml
.p8: lua
.pl: perl prolog raku
.plt: prolog gnuplot
.pm: perl raku
.pp: puppet pascal
.pro: prolog qmake ini idl
.r: r rebol
.re: reason c++
.res: rescript
.rpy: ren'py python
.sc: scala supercollider scheme
.scd: supercollider
.sch .sps: scheme
.sls: scheme yaml
.spec: rpm-spec python ruby ini
.st: smalltalk template
.t: perl raku shell
.tab: sql
.trigger: apex
.ts .tsx .rs .mm .mojo .typ: xml
.tsp: typespec
.v: verilog coq v
.vba: vim-script visual-basic
.vs .fp .vp .frg .vrx .shader .comp: glsl hlsl
.workflow: hcl
.yy: yacc json
build workspace buck: starlark
cask eask: emacs-lisp
deps: python
profile: shell
"""
SHARED = {name: languages for names, languages in rows(_TABLE) for name in names.split()}
