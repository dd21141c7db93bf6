import re
from itertools import product
from pathlib import Path

import pytest

from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from fimbeam.transforms.tokenizers.tree.leaves import Leaves
from fimbeam.transforms.tokenizers.tree.source import find_source
from fimbeam.transforms.tokenizers.tree.tokenizer import TreeTokenizer


def rule(words):
    """A choice of sequences of hidden rules and literals, such as `a _rest | b`."""

    def entry(word):
        return {"type": "SYMBOL", "name": word} if word[0] == "_" else {"type": "STRING", "value": word}

    options = [{"type": "SEQ", "members": list(map(entry, option.split()))} for option in words.split("|")]
    return {"type": "CHOICE", "members": options}


@pytest.fixture
def toy(bpe_folder, grammar_file):
    """A tokenizer for a grammar that has no parser, which checking does not need."""
    settings = TokenizerSettings(name=str(bpe_folder))
    return lambda **rules: TreeTokenizer(
        Leaves.create(settings), find_source(grammar_file({"name": "toy", "rules": rules})), settings
    )


def is_whole(tokenizer, inside):
    checker = tokenizer.checker()
    return checker.advance([tokenizer.vocabulary["<node:root>"], *inside, tokenizer.role("reduce")])


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({"_x": "a _x b | "}, {"", "ab", "aabb"}),
        ({"_x": "_x a | b"}, {"b", "ba", "baa", "baaa", "baaaa"}),
        ({"_x": "_y a | b", "_y": "_x b"}, {"b", "bba", "bbaba"}),
        ({"_x": "_y _y a _y", "_y": "b | "}, {"a", "ba", "ab", "bba", "bab", "bbab"}),
    ],
)
def test_hidden_rules_may_recur_or_be_empty(toy, rules, expected):
    tokenizer = toy(root=rule("_x"), **{name: rule(words) for name, words in rules.items()})
    words = ("".join(letters) for length in range(6) for letters in product("ab", repeat=length))

    def ids(word):
        return tokenizer.to_ids(token for letter in word for token in (f"<token:{letter}>", "<REDUCE>"))

    assert {word for word in words if is_whole(tokenizer, ids(word))} == expected


@pytest.mark.parametrize("pattern", [r"a{2,3}b?", r"(?:a|b-)*a{2,}", r"[^a\]]+?\-", r"(a+-?)+b{2}", r"(?i:A)[\x61-b]|"])
def test_patterns_match_as_regular_expressions_do(toy, pattern):
    tokenizer = toy(root={"type": "PATTERN", "value": pattern})
    for letters in (letters for length in range(6) for letters in product("ab-", repeat=length)):
        assert is_whole(tokenizer, tokenizer.to_ids(letters)) == bool(re.fullmatch(pattern, "".join(letters)))


def test_a_grammar_file_gives_what_the_built_in_one_does(make, java, grammar_file, grammar_of, samples):
    path = Path(grammar_file(grammar_of("java")))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes() + b"\r\n")
    assert make(grammar=str(path)).encode(samples["java"]).tolist() == java.encode(samples["java"]).tolist()


def test_an_unknown_scanner_keeps_layout_until_its_tokens_are_described(make, grammar_file, grammar_of):
    keys = {"grammar": grammar_file(grammar_of("python") | {"name": "snake"}), "grammar_language": "python"}
    tokenizer = make(**keys)
    assert tokenizer.decode(tokenizer.encode("if a :\n\tb( 'c' )", language="python")) == "if a :\n\tb( 'c' )"
    assert "_dedent, _indent, _newline" in tokenizer.notes[-1]
    patterns = {"_newline": r"\n", "_indent": "", "_dedent": "", "_string_content": ".+", "escape_interpolation": "x"}
    tokenizer = make(**keys, scanner_tokens=patterns | {"string_start": "'", "string_end": "'"})
    assert tokenizer.decode(tokenizer.encode("a\n\nb( ' c' )")) == "a\nb(' c')\n"
    assert tokenizer.notes == ()
    with pytest.raises(Rejection, match=r"tree_breaks_grammar.*<node:string_start> does not allow its text at item 4"):
        tokenizer.encode('"c"')


@pytest.mark.parametrize(
    ("grammar", "message"),
    [
        ([], "Expected `object`"),
        ({"name": "java"}, "missing required field `rules`"),
        ({"name": "a.b", "rules": {"root": rule("a")}}, "name"),
        ({"name": "java", "rules": {"root": {"type": "MAYBE"}}}, "MAYBE"),
        ({"name": "java", "rules": {"root": {"type": "REPEAT"}}}, "REPEAT rule has no content"),
        ({"name": "java", "rules": {"root": rule("_absent")}}, "refers to the rule _absent"),
        ({"name": "java", "rules": {"root": {"type": "PATTERN", "value": "(?=a)"}}}, "cannot read the pattern"),
        ({"name": "java", "rules": {"root": rule("a")}}, "does not match the installed tree-sitter-java"),
        ({"name": "no_such", "rules": {"root": rule("a")}}, "Install tree-sitter-no-such"),
    ],
)
def test_an_unusable_grammar_is_refused(make, grammar_file, grammar, message):
    with pytest.raises(RequestError, match=message):
        make(grammar=grammar_file(grammar))


def test_a_grammar_that_cannot_be_read_is_refused(make, tmp_path):
    (tmp_path / "grammar.js").write_text("module.exports = grammar({})")
    (tmp_path / "deep.json").write_text('{"name": "a", "rules": {"b": ' + '{"type": "PREC", "content": ' * 100_000)
    for setting in ("go", str(tmp_path), str(tmp_path / "grammar.js"), str(tmp_path / "deep.json")):
        with pytest.raises(RequestError, match=r"Set tokenizer\.grammar to java, python or"):
            make(grammar=setting)


def test_a_scanner_token_that_no_rule_uses_is_no_mismatch(make, grammar_file, grammar_of):
    grammar = grammar_of("python")
    del grammar["rules"]["string_content"]["content"]["content"]["members"][0]
    assert "<node:escape_interpolation>" not in make(grammar=grammar_file(grammar)).vocabulary


def test_a_pattern_for_a_token_that_the_scanner_lacks_is_refused(make):
    with pytest.raises(RequestError, match="names _newlin, but the scanner's tokens are: _dedent"):
        make(scanner_tokens={"_newlin": ""})
