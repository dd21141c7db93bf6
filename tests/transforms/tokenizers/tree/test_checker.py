from collections import Counter

import pytest

from benchmarks.tree_oracle import Oracle, edits
from fimbeam.transforms.tokenizers.families import load_tokenizer


@pytest.fixture
def spell(python, bpe_folder):
    """Ids from words: `R`, a symbol's name, a keyword or punctuation in backquotes, or text after a colon."""
    leaves = load_tokenizer(bpe_folder)

    def ids(word):
        if word[0] == ":":
            return leaves.encode(word[1:]).tolist()
        return python.to_ids(
            ["<REDUCE>" if word == "R" else f"<token:{word[1:-1]}>" if word[0] == "`" else f"<node:{word}>"]
        )

    return lambda words: [index for word in words.split() for index in ids(word)]


@pytest.mark.parametrize("language", ["python", "java"])
def test_every_prefix_is_accepted_and_only_the_last_is_complete(request, samples, language):
    tokenizer = request.getfixturevalue(language)
    checker = tokenizer.checker()
    for index in tokenizer.encode(samples[language]):
        assert not checker.is_complete
        assert index in checker.allowed()
        assert checker.advance([index])
    assert checker.is_complete


@pytest.mark.parametrize("language", ["python", "java"])
def test_allowed_ids_are_exactly_those_that_advance(request, samples, language):
    tokenizer = request.getfixturevalue(language)
    checker = tokenizer.checker()
    for position, index in enumerate([*tokenizer.encode(samples[language]), tokenizer.role("end")]):
        if position % 23 == 0 or checker.is_complete:
            assert checker.allowed().tolist() == [it for it in range(tokenizer.size) if checker.copy().advance([it])]
        checker.advance([index])


@pytest.mark.parametrize("language", ["python", "java"])
def test_no_edit_that_breaks_the_grammar_is_accepted(request, samples, grammar_of, bpe_folder, language):
    tokenizer = request.getfixturevalue(language)
    oracle = Oracle(grammar_of(language), tokenizer, load_tokenizer(bpe_folder))
    ids = tokenizer.encode(samples[language]).tolist()
    assert oracle.accepts(oracle.parse(ids))
    verdicts = Counter()
    for edited in edits(ids, tokenizer, 400, language):
        checker = tokenizer.checker()
        if root := oracle.parse(edited):
            verdicts[checker.advance(edited) and checker.is_complete, oracle.accepts(root)] += 1
        else:
            assert not (checker.advance(edited) and checker.is_complete)
    assert verdicts[True, False] == 0
    assert verdicts[True, True] > 10
    assert verdicts[False, False] > 200


@pytest.mark.parametrize(
    ("valid", "then"),
    [
        ("", "identifier"),
        ("module", "identifier"),
        ("module", ":x"),
        ("module R", "module"),
        ("module R", "R"),
        ("module expression_statement", "R"),
        ("module expression_statement assignment identifier :x R", "R"),
        ("module expression_statement assignment identifier :x R `=`", ":="),
        ("module expression_statement assignment identifier :x R `=` R", "pass_statement"),
        ("module expression_statement identifier", ":1"),
        ("module expression_statement identifier :x", ":€"),
        ("module expression_statement identifier :class", "R"),
        ("module expression_statement integer :0x", "R"),
        ("module expression_statement string string_start :' R string_end", ':"'),
        ("module expression_statement binary_operator", "lambda"),
        ("module if_statement `if` R true :True R `:` R block R else_clause `else` R `:` R block R R", "elif_clause"),
    ],
)
def test_what_the_rules_forbid_is_refused(python, spell, valid, then):
    checker = python.checker()
    assert checker.advance(spell(valid))
    before = checker.allowed().tolist()
    assert not checker.advance(spell(then))
    assert checker.allowed().tolist() == before


def test_a_piece_may_end_inside_a_character(python, spell):
    checker = python.checker()
    first, *rest = spell(":ж")
    assert rest
    assert checker.advance([*spell("module expression_statement identifier"), first])
    assert not checker.advance(spell("R"))
    assert not checker.advance(spell(":a"))
    assert checker.advance([*rest, *spell(":class R R R")])
    assert checker.is_complete


def test_start_and_end_tokens_stand_only_around_the_tree(python, spell):
    start, end = python.role("start"), python.role("end")
    checker = python.checker()
    assert set(checker.allowed()) == {start, *spell("module")}
    assert not checker.advance([end])
    assert not checker.advance([start, start])
    assert not checker.advance([-1])
    assert checker.advance([start, *spell("module R")])
    assert checker.allowed().tolist() == [end]
    assert checker.advance([end])
    assert checker.is_complete
    assert checker.allowed().tolist() == []
