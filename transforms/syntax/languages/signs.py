"""The signs that tell apart the languages which share an extension."""

import re
from collections.abc import Iterable
from functools import cache

from fimbeam.transforms.core.patterns import linear

_CPP_HEADERS = (
    "algorithm|array|atomic|chrono|c(assert|math|std[a-z]+|string)|deque|exception|[fs]stream|functional|[io]+stream|"
    "iosfwd|iterator|limits|list|map|memory|mutex|optional|queue|set|span|stdexcept|string(_view)?|thread|tuple|"
    r"type_traits|unordered_(map|set)|utility|variant|vector|Q[A-Z]\w+|Qt\w+/Q\w+"
)
# Each is how a line starts, after its indent, or with `\A` how the text does.
_SIGNS = {
    "apex": r"(?i)trigger \w+ on \w+|(public|private|global) ([a-z]+ )*(class|interface|enum) \w|@istest",
    "asciidoc": r"=+ \w|:[\w-]+: |\w.*\n={4,}$",
    "assembly": r"(?i)(mov[a-z]?|push|jmp|lda|ldr)\s+[\w%$#\[]|%(macro|define) |\.macro |\w+:?\s+(equ|macro)\b",
    "bitbake": r"(SUMMARY|DESCRIPTION|LICENSE|SRC_URI) \??=|(inherit|require) [\w$]",
    # A C header may hold parts for C++ or Objective-C. The guard around `extern "C" {` is no such part.
    "c": r"#\s*if(n?def\s+|\s+!?defined\W*)(__cplusplus|__OBJC__).*\n\s*[^e}\s]",
    "c#": r"using [A-Z][\w.]*;|#(addin|tool|load) |var \w+ = |Task\(",
    "c++": rf'#\s*include\s*(<({_CPP_HEADERS})>|[<"].*\.h(pp|xx|h)[>"])|template\s*<|(public|private|protected):'
    r"|(inline )?namespace( [\w:]+)?\s*\{|using (namespace [\w:]+;|\w+ =|\w+::)|enum (class|struct) \w"
    r"|(class( [A-Z_]+)? \w+( final)?\s*([{;]|:\s*\w)|struct \w+\s*:\s*\w)"
    r"|(static |inline )*constexpr \w|virtual [\w~].*\("
    r"|[\w <>,&(=]*\bstd::\w|/\*!re2c|#\s*(el)?if .*__has_cpp_attribute",
    "clojure": r"\((ns|defn-?|require) |\[:\w",
    "coffeescript": r"""task ['"]|[\w{}, ]+ = require ['"]""",
    "common-lisp": r"(?i)\((def(un|macro|var|parameter|package|class|struct|method|generic)|in-package) ",
    "coq": r"(From \S+ )?Require\s|(Proof|Qed|Defined)\.|(Set|Unset) [A-Z]\w+ [A-Z]|(Import|Export|Section) [\w. ]+\.$"
    r"|(Theorem|Lemma|Definition|Fixpoint|Inductive|Record|Ltac|Axiom|Parameter|Instance) [\w']+.*:|Module [\w ]+\.$"
    r"|\(\* ?\*|(Reserved )?Notation ",
    "cue": r"package \w+$|#\w+: ",
    "d": r"(module|import) [\w.]+\s*[;:,]|(void|int) main\(",
    "dtrace": r"#pragma D |provider \w+ \{|[\w$*-]*:[\w$*.]*:[\w*]*:[\w*-]+,?$|(BEGIN|END)$",
    "eiffel": r"(note|indexing|feature|inherit)$|(deferred )?class\s+[A-Z_]+$",
    "emacs-lisp": r"\((package|package-file|source|depends-on) ",
    "erlang": r"-(module|export)\(|main\(.*\) ->|\{application,",
    "f#": r"(open|namespace|module|let|type) [\w\[(`]",
    "f*": r"module [A-Z]",
    "forth": r": \S+ |\\ ",
    "fortran": r"(?i)(subroutine|program|module|implicit|integer|real|double precision)\b",
    "gap": r"(Declare|Install|Bind)[A-Z]\w+\(",
    "gdscript": r"(extends|class_name|func|signal) \w",
    "glsl": r"#version \d|(uniform|varying|attribute) (\w+ )?([ibu]?vec\d|mat\d|sampler\w+|float) |precision \w+p "
    r"|layout\s*\(\w|(in|out) vec\d |gl_(FragColor|Position)\b|void main\s*\(",
    "gnuplot": r"s?plot\s|set (term|out|[xy]label|title)",
    "hack": r"<\?hh",
    "hcl": r'(workflow|action|job) "[^"]*" \{',
    "hlsl": r"(cbuffer|technique\d*|Texture2D|float[234](x[34])?)\s+\w",
    "html": r"(?i)<(!doctype html|/?(html|head|body|div|table|ul|p)[ >])",
    "idl": r"(?i)pro \w+(,|$)|function \w+,",
    "ini": r"\[[\w ./-]+\]\n([#;].*\n|\n)*[\w.-]+\s*=",
    "javascript": r"""(var|let|const) [\w$]+ = |\(?function\b.*\(|import .* from ['"]|export \w"""
    r"""|['"]use strict|\}\)\(""",
    "json": r'\{\s*"[^"\n]*"\s*:',
    "lex": r"%(%|\{|option )",
    "lua": r"pico-8 cartridge",
    "m": r"\A([%\w]*[ \t]+)?;",
    "makefile": r"[\w./+-]+\.\w+( [\w./+-]+)*: +(\\$|[\w./+-]+\.\w+)|ifn?eq \(|\.PHONY:",
    # C has no statements outside functions, and so none without an indent.
    "matlab": r"%|(function|classdef)\b|(end|clc|clear( all)?);?$"
    r"|^([\w.]+(\(.*\))?|\[[\w, ~]+\]) *=|^[a-z]\w*\(.*\);?$",
    "mercury": r"\A(\s*%.*\n)*\s*:- (module|interface)\b",
    "objective-c": r'@(interface|implementation|protocol|class|import) \w|#\s*import\s*[<"].*\.h[>"]|NS_ASSUME_NONNULL',
    "opencl": r"(__)?kernel\s+void|#(pragma OPENCL|include|define)",
    "openedge-abl": r"(?i)using [\w.*]+\.$|class [\w.]+.*:$|define variable ",
    "pascal": r"(?i)(program|unit) [\w.]+;|(procedure|function|operator)\b.*;|\{\$[a-z]|uses\s+[\w, ]+;|begin$",
    "perl": r"use (strict|warnings|v?5|[A-Z][\w:]+)\b|package [\w:]+;|my [$@%(]|sub \w+\s*\{",
    "php": r"<\?(php\b|=|\s)",
    "prolog": r"[:?]-\s*\S|[a-z]\w*(\(.*\))?\s*(:-|-->)|[a-z]\w*\(.*\)\.$",
    "puppet": r"(class|define) [\w:]+.*[{(]|node \S+ \{|[\w:]+ \{\s*\S.*:|include [\w:]+$|type [A-Z][\w:]* =",
    "python": r"\w+ = Analysis\(|(vars|deps) = \{|(from [\w.]+ )?import \w",
    "qmake": r"(TEMPLATE|TARGET|QT|CONFIG|SOURCES|HEADERS|SUBDIRS)\s*[-+]?=",
    "r": r"[\w.]+\s*<-|library\(",
    "raku": r"use v6|unit (module|class) |(my )?(class|grammar|role) [\w:]+ (is|does) ",
    "reason": r"(let|type|module) \w.*=|open [A-Z]",
    "rebol": r"(?i)rebol\s*\[",
    "ren'py": r"(label|screen) \w+.*:$|(define|default|image) [\w. ]+=|init (-?\d+ )?python",
    "rescript": r"(let|type|module|external) \w.*=|open [A-Z]",
    "rpm-spec": r"Name:\s|%(description|prep|define|global)\b",
    "ruby": r"""require[ _]|describe .* do$""",
    "scala": r"(import|val|def|object) \w",
    "scheme": r"\((define|library|import)\s",
    "shell": r"test_description=|export [A-Z_]+=",
    "smalltalk": r"\w+ subclass: #|(Class|Extension|Package|Trait) \{|!\w+.* methodsFor:",
    "sql": r"(?i)select .* from |(create|alter) (table|procedure|function|view) ",
    "starlark": r"""(load|package|workspace|licenses|exports_files)\(|[a-z_]+\(\s*name\s*=""",
    "stata": r"(use|gen|generate|replace|regress|capture|sysuse|program define) \w",
    "supercollider": r"\w+ : [A-Z]\w* ?\{|classvar |\*(new|ar) ?\{|\+ ?[A-Z]\w+ ?\{|SynthDef\(",
    "swig": r"%(module|include|typemap|extend|\{)",
    "tcl": r"(vsim|vlib|vlog|vcom|add wave) ",
    "template": r"\w+\(.*\) ::= |.*(<#[a-z]|\$\{\w)",
    "tex": r"\\(NeedsTeXFormat|Provides[A-Z]\w+|LoadClass|RequirePackage|documentclass|def\\|newcommand)",
    "typespec": r'import "|(model|namespace|using) [A-Z]',
    "v": r"(pub )?fn [\w(].*\{|module [a-z_]+\n\s*(import|pub|fn|const|struct) ",
    "verilog": r"module\s+\w+\s*[#(;]|`(timescale|define|include|ifn?def|default_nettype)\b|endmodule",
    "vim-script": r'" Vimball ',
    "visual-basic": r"VERSION \d.* CLASS|Attribute VB_|Option Explicit",
    "wolfram-language": r"\(\*\s|(BeginPackage|Needs)\[|\w+\[.*\] *:=",
    "xml": r"\A<(\?xml |!DOCTYPE |[\w:]+ (version|xmlns\S*)=)",
    "yacc": r"%(%|\{|token|union)",
    "yaml": r"(---|[\w./-]+:)\s*$",
}
_LEADING_COMMENTS = re.compile(r"(?>\s*+/\*.*?\*/)*+", re.DOTALL)


def by_signs(head: str, languages: Iterable[str]) -> str:
    """The language whose sign comes first, since later text may quote another language; empty if there is none."""
    code = _LEADING_COMMENTS.sub("", head, count=1).encode(errors="replace")
    matches = {language: _pattern(language).search(code) for language in languages}
    starts = {language: match.start() for language, match in matches.items() if match}
    return min(starts, key=starts.__getitem__, default="")


@cache
def _pattern(language: str) -> re.Pattern[bytes]:
    sign = _SIGNS[language]
    return linear(sign if sign.startswith(r"\A") else rf"(?m)^[ \t]*(?:{sign})")
