"""How each language writes a comment."""

# Any other language is given a `#`.
_COMMENTS = {
    language: form
    for form, languages in {
        "// {}": "actionscript apex aspectj ballerina bicep c c# c++ cairo carbon ceylon chapel codeql cuda cue cypher "
        "d dafny dart devicetree dtrace f# f* gleam glsl go gosu groovy hack hare haxe hlsl java javascript jsonnet "
        "kotlin kusto less metal mlir move nextflow objective-c objective-c++ odin opencl openscad pascal php pike "
        "pony prisma processing protocol-buffer qml reason rescript rust sass scala scilab scss smithy solidity "
        "sourcepawn stan stata stylus supercollider swift swig systemverilog tablegen templ thrift tsx typescript "
        "typespec typst v vala verilog webidl wgsl wren xtend yang yara zephir zig",
        "-- {}": "ada agda applescript dhall eiffel elm futhark haskell idris lean lua luau moonscript purescript sql "
        "vhdl",
        "; {}": "assembly autohotkey autoit clojure common-lisp emacs-lisp fennel hy idl ini llvm nsis racket rebol "
        "red scheme",
        "% {}": "erlang lilypond logtalk matlab mercury prolog tex",
        "! {}": "factor fortran",
        "' {}": "visual-basic",
        '" {}': "abap vim-script",
        "\\ {}": "forth",
        ".. {}": "restructuredtext",
        "REM {}": "batchfile",
        "/* {} */": "antlr css lex linker-script openedge-abl rexx sas yacc",
        "(* {} *)": "coq isabelle ocaml standard-ml tla wolfram-language",
        "{{{{-- {} --}}}}": "blade",
        "<!-- {} -->": "astro html markdown svelte vue xml xslt",
    }.items()
    for language in languages.split()
}


def comment(line: str, language: str) -> str:
    return _COMMENTS.get(language, "# {}").format(line)


def comment_marks(language: str) -> tuple[str, str]:
    """What opens a comment and what closes it. The second is empty where the line's end does."""
    opener, _, closer = comment("\0", language).partition("\0")
    return opener.strip(), closer.strip()
