"""One entry for each language that has a grammar. To add one, list it here and its wheel in `setup.py`."""

import importlib
import re
from dataclasses import dataclass, replace
from functools import cache

from tree_sitter import Language, Parser

_HEAD = 8192


@dataclass(frozen=True, kw_only=True)
class Grammar:
    """Lists of node kinds and tokens are separated by spaces."""

    module: str
    loader: str = "language"
    tolerance: float = 0.15
    """The share of a file's nodes that may be out of place, from `benchmarks/grammar.py`."""
    rivals: tuple[str, ...] = ()
    """Other grammars that files under this name may need."""
    signature: bytes
    """Matches the start of a line that is typical of the language."""
    openers: str = "( [ {"
    """Tokens that need one of `closers`, which a cut-off file lacks."""
    closers: str = ") ] }"
    preprocessed: bool = False
    """`#if` branches and macros may unbalance the brackets that the parser sees."""
    lenient: bool = False
    """Nearly any text parses, so the absence of errors says little."""
    block_comments: bool = True
    """It has comments between `/*` and `*/`."""
    indented: bool = False
    """Indentation alone makes its blocks."""
    functions: str
    containers: str = ""
    """The kinds between the root and its functions, in which a file may be cut."""
    lists: str = ""
    """Those containers that hold their definitions directly, with no node for a body."""
    defines_by_calls: bool = False
    """A definition is a call, and the name that is called stands for its kind."""
    attributes: str = "attribute_item decorator"
    """The kinds that belong to the definition after them."""
    docs: tuple[bytes, ...] = ()
    """How an attribute starts if it is a doc comment."""
    nested: tuple[bytes, ...] = ()
    """Patterns, each with a fixed prefix for speed, that give away a function inside any other node."""


_C = Grammar(
    module="tree_sitter_c",
    tolerance=0.2,
    rivals=("c++",),
    signature=rb'#\s?include\s*[<"]|#(?:define|ifn?def|pragma)[ \t]++\w|typedef \w',
    openers="( [ { #if #ifdef #ifndef",
    closers=") ] } #endif",
    preprocessed=True,
    functions="function_definition",
    containers="preproc_if preproc_ifdef preproc_else preproc_elif preproc_elifdef linkage_specification "
    "declaration_list",
)
_JAVASCRIPT = Grammar(
    module="tree_sitter_javascript",
    rivals=("tsx", "typescript"),
    signature=rb"""(?:var|let|const) .{1,80} = require\(|import .{1,200} from ['"]"""
    rb"""|export (?:default|const|function|class)|['"]use strict|module\.exports""",
    openers="( [ { ${",
    functions="function_declaration generator_function_declaration function_expression generator_function "
    "method_definition arrow_function",
    containers="export_statement class_declaration abstract_class_declaration class class_body internal_module module "
    "statement_block ambient_declaration interface_declaration interface_body object lexical_declaration "
    "variable_declarator",
    nested=(rb"function\b", rb"=>", rb"class "),
)
_TYPESCRIPT = replace(
    _JAVASCRIPT,
    module="tree_sitter_typescript",
    loader="language_typescript",
    rivals=("tsx",),
    openers="( [ { ${ {|",
    closers=") ] } |}",
)

GRAMMARS = {
    "c": _C,
    "c#": Grammar(
        module="tree_sitter_c_sharp",
        signature=rb"using [A-Z][\w.]*;",
        preprocessed=True,
        functions="method_declaration constructor_declaration destructor_declaration operator_declaration "
        "conversion_operator_declaration local_function_statement",
        containers="namespace_declaration file_scoped_namespace_declaration class_declaration struct_declaration "
        "interface_declaration record_declaration declaration_list global_statement preproc_if preproc_else",
    ),
    "c++": replace(
        _C,
        module="tree_sitter_cpp",
        rivals=(),
        containers=f"{_C.containers} namespace_definition template_declaration class_specifier struct_specifier "
        "union_specifier field_declaration_list field_declaration friend_declaration",
    ),
    "elixir": Grammar(
        module="tree_sitter_elixir",
        block_comments=False,
        signature=rb"defmodule [A-Z]",
        openers="( [ { #{ << do fn",
        closers=") ] } >> end",
        defines_by_calls=True,
        functions="def defp defmacro defmacrop test",
        containers="defmodule defimpl defprotocol describe do_block",
        attributes="unary_operator",
        docs=(b"@doc ",),
    ),
    "go": Grammar(
        module="tree_sitter_go",
        signature=rb"package \w+$|func (?:\(\w+ [^)]+\) )?\w+\(",
        functions="function_declaration method_declaration",
    ),
    "hcl": Grammar(
        module="tree_sitter_hcl",
        signature=rb'(?:resource|variable|output|module|provider|data) "[\w-]++" ["{]|(?:locals|terraform) \{$',
        openers="( [ { block_start object_start tuple_start",
        closers=") ] } block_end object_end tuple_end",
        functions="",
        containers="body",
    ),
    "java": Grammar(
        module="tree_sitter_java",
        signature=rb"(?:package|import) [a-z]\w*\.[\w.*]+;",
        functions="method_declaration constructor_declaration compact_constructor_declaration",
        containers="class_declaration interface_declaration enum_declaration record_declaration class_body "
        "interface_body enum_body enum_body_declarations enum_constant",
        nested=(rb"new [\w.<>]+\([^()\n]*\) ?\{",),
    ),
    "javascript": _JAVASCRIPT,
    "julia": Grammar(
        module="tree_sitter_julia",
        block_comments=False,
        signature=rb"using [A-Z.][\w,:! .]*+$|@testset |(?:mutable )?struct [A-Z]\w*+(?:$| <:)|include\(\".{1,80}\.jl"
        rb"|module [A-Z]\w*+$|function [\w.!]++\(\w*+::|    \w++::[A-Z][\w{}]*+,?$",
        openers="( [ { function macro module baremodule struct begin let quote try if for while do",
        closers=") ] } end",
        functions="function_definition macro_definition",
        containers="module_definition",
        lists="module_definition",
        attributes="string_literal",
        docs=(b'"',),
        nested=(rb"function ",),
    ),
    "kotlin": Grammar(
        module="tree_sitter_kotlin",
        tolerance=0.06,
        signature=rb"package \w+\.[\w.]+$|[\w ]{0,40}\bfun [\w<]",
        openers="( [ { ${",
        functions="function_declaration secondary_constructor",
        containers="class_declaration object_declaration companion_object class_body enum_class_body",
        nested=(rb"fun ",),
    ),
    "lua": Grammar(
        module="tree_sitter_lua",
        block_comments=False,
        signature=rb"local (?:function \w|\w+ += )",
        openers="( [ { function if do repeat [[",
        closers=") ] } end until ]]",
        functions="function_declaration function_definition",
        nested=(rb"function\b",),
    ),
    "objective-c": replace(
        _C,
        module="tree_sitter_objc",
        rivals=(),
        signature=rb'#import [<"]|@(?:interface|implementation|protocol|import) \w|' + _C.signature,
        openers=f"{_C.openers} @interface @implementation @protocol",
        closers=f"{_C.closers} @end",
        functions="function_definition method_definition",
        containers=f"{_C.containers} class_implementation implementation_definition",
        lists="class_implementation",
    ),
    "php": Grammar(
        module="tree_sitter_php",
        loader="language_php",
        signature=rb"<\?php",
        openers="( [ { #[",
        functions="function_definition method_declaration",
        containers="namespace_definition compound_statement class_declaration trait_declaration "
        "interface_declaration enum_declaration declaration_list enum_declaration_list",
        nested=(rb"function \w",),
    ),
    "powershell": Grammar(
        module="tree_sitter_powershell",
        block_comments=False,
        signature=rb"[Ff]unction [A-Z]\w+-[A-Z]|[ \t]*+(?:\[CmdletBinding|(?:Write|Set|Get|New|Import)-[A-Z])",
        openers="( [ { @( @{ $(",
        lenient=True,
        functions="function_statement class_method_definition",
        containers="statement_list class_statement",
        lists="class_statement",
    ),
    "python": Grammar(
        module="tree_sitter_python",
        block_comments=False,
        indented=True,
        signature=rb"from [\w.]+ import |def \w+\(.*\):$|class \w+(?:\(.*\))?:$",
        openers="( [ { string_start",
        closers=") ] } string_end",
        functions="function_definition",
        containers="class_definition decorated_definition block",
        nested=(rb"def ",),
    ),
    "ruby": Grammar(
        module="tree_sitter_ruby",
        block_comments=False,
        signature=rb"""require(?:_relative)? ['"]|module [A-Z][\w:]*$|class [A-Z][\w:]* < |# frozen_string""",
        openers="( [ { #{ %w( %i( def class module begin case do if unless",
        closers=") ] } end",
        lenient=True,
        functions="method singleton_method",
        containers="module class singleton_class body_statement",
        nested=(rb"def ",),
    ),
    "rust": Grammar(
        module="tree_sitter_rust",
        signature=rb"(?:pub )?(?:use \w+::|fn \w+[(<]|mod \w+;)|impl[ <]|#!?\[\w",
        functions="function_item",
        containers="mod_item impl_item trait_item declaration_list",
        nested=(rb"fn ",),
    ),
    "scala": Grammar(
        module="tree_sitter_scala",
        tolerance=0.05,
        lenient=True,
        signature=rb"import (?:scala\.|[\w.]{1,200}\.[_{])|(?:\w\S{1,40} ){0,2}(?:case class|object|trait) [A-Z]"
        rb"|[\w ]{0,40}\bclass .{1,200} extends .{1,200}:$|[\w ]{0,40}\bdef \w.{0,200} =(?: \{)?$",
        functions="function_definition",
        containers="package_clause package_object object_definition class_definition trait_definition "
        "enum_definition template_body enum_body",
        nested=(rb"def ",),
    ),
    "shell": Grammar(
        module="tree_sitter_bash",
        tolerance=0.09,
        block_comments=False,
        signature=rb"#! ?/.*sh\b|[ \t]*+(?:fi|esac|done)$|# shellcheck ",
        openers="( { $( ${ <( if do case",
        closers=") } fi done esac",
        lenient=True,
        functions="function_definition",
        nested=(rb"\(\)", rb"function "),
    ),
    "swift": Grammar(
        module="tree_sitter_swift",
        signature=rb"import [A-Z]\w+$|(?:public )?(?:extension|protocol) [A-Z]",
        openers="( [ { \\(",
        functions="function_declaration init_declaration deinit_declaration",
        containers="class_declaration class_body enum_class_body",
        nested=(rb"func ",),
    ),
    "tsx": replace(_TYPESCRIPT, loader="language_tsx", rivals=("typescript",)),
    "typescript": _TYPESCRIPT,
    "zig": Grammar(
        module="tree_sitter_zig",
        block_comments=False,
        signature=rb"(?:pub )?const \w+ = @import\(",
        functions="function_declaration test_declaration",
        containers="variable_declaration struct_declaration enum_declaration union_declaration opaque_declaration",
        lists="struct_declaration enum_declaration union_declaration opaque_declaration",
        nested=(rb"fn ",),
    ),
}


def parser_for(language: str) -> Parser:
    """A new parser, which costs microseconds. One thread uses it at a time."""
    return Parser(_load(language))


def has_typical_line(source: bytes, language: str) -> bool:
    return _signature(language).search(b"\n" + source[:_HEAD]) is not None


@cache
def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


@cache
def _signature(language: str) -> re.Pattern[bytes]:
    return re.compile(rb"\n(?:%s)" % GRAMMARS[language].signature, re.MULTILINE)


@cache
def _load(language: str) -> Language:
    grammar = GRAMMARS[language]
    return Language(getattr(importlib.import_module(grammar.module), grammar.loader)())
