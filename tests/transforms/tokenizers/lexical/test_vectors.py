"""Against what CodeGen itself gives, and its real dictionaries."""

import ast
import json

import pytest

from fimbeam.transforms.tokenizers.families import load_tokenizer, save_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from tests import needs


@pytest.fixture(scope="module")
def cases():
    lines = needs.shared_data("codegen", "vectors.jsonl").read_bytes().splitlines()
    return [case | {"language": case["language"].replace("cpp", "c++")} for case in map(json.loads, lines)]


def loses_or_splits_code(case):
    """Whether CodeGen's own tokens lack a character of the code, or cut a name in two."""
    tokens, source = case["tokens"], case["source"]
    if case["language"] == "python":
        lost_escape = "\\r" in source and not any("\\r" in token for token in tokens)
        return lost_escape or any(tokens[i : i + 2] == [":", "NEW_LINE"] and "INDENT" not in tokens for i in range(99))
    return any(token.isalpha() and not token.isascii() and len(token) == 1 for token in tokens)


def test_tokens_pieces_and_ids_are_codegens_unless_those_lose_code(cases, codegen):
    assert (len(cases), sum(map(loses_or_splits_code, cases))) == (216, 10)
    for case in cases:
        tokenizer = codegen(keep_comments=case["keep_comments"], process_strings=case["process_strings"])
        source, language = case["source"], case["language"]
        if loses_or_splits_code(case):
            assert case["lossy"]
            assert tokenizer.tokenize(source, language) != case["tokens"]
            continue
        assert tokenizer.tokenize(source, language) == case["tokens"]
        if case["ids"] is not None:
            assert tokenizer.pieces(source, language) == case["pieces"]
            assert tokenizer.encode(source, language=language).tolist() == case["ids"]


def test_detokenized_text_is_codegens_unless_that_is_lossy(cases, codegen):
    for case in (case for case in cases if not case["lossy"]):
        tokenizer = codegen(keep_comments=case["keep_comments"], process_strings=case["process_strings"])
        assert tokenizer.detokenize(case["tokens"], case["language"]) == case["detokenized"]
        if case["ids"] is not None and 3 not in case["ids"]:
            assert tokenizer.decode(case["ids"], language=case["language"]) == case["detokenized"]


def test_python_that_codegen_damages_comes_back_whole(cases, codegen):
    tokenizer = codegen()
    for source in {case["source"] for case in cases if case["language"] == "python" and case["lossy"]}:
        text = tokenizer.decode(tokenizer.encode(source, language="python"), language="python")
        # Docstrings are squeezed, as comments are.
        assert ast.dump(ast.parse(text)).split() == ast.dump(ast.parse(source)).split()


def test_the_dictionary_has_the_published_ids(codegen):
    tokenizer = codegen()
    assert tokenizer.size == 64461
    markers = ["▁", "NEW_LINE", "STRNEWLINE", "ENDCOM", "INDENT", "DEDENT", "TABSYMBOL"]
    assert tokenizer.to_ids(markers) == [514, 524, 526, 530, 540, 541, 577]
    assert tokenizer.encode("fibonacci", language="java").tolist() == [2482, 10662, 1537, 4473]


def test_roberta_mode_has_robertas_pieces_and_codegens_ids(codegen, tmp_path):
    theirs = needs.module("transformers").AutoTokenizer.from_pretrained(needs.hub_model("FacebookAI/roberta-base"))
    tokenizer = codegen(roberta=True)
    source = 'def f(x):\n    return x.y + "a  b\t▁🌏"  # so\n'
    ids = tokenizer.encode(source, language="python")
    words = 'def f ( x ) : NEW_LINE INDENT return x . y + "a  b\t▁🌏" # so ENDCOM NEW_LINE DEDENT'
    assert tokenizer.to_tokens(ids) == tokenizer.pieces(source, "python") == theirs.tokenize(words)
    assert tokenizer.vocabulary["."] == 514
    assert tokenizer.decode(ids, language="python") == 'def f ( x ) :\n    return x.y + "a  b\t▁🌏" # so\n\n'

    save_tokenizer(tokenizer, TokenizerSettings(roberta=True), tmp_path)
    assert (tmp_path / "roberta" / "tokenizer.json").is_file()
    assert load_tokenizer(tmp_path).encode(source, language="python").tolist() == ids.tolist()


@pytest.mark.parametrize("roberta", [False, True])
def test_real_dictionaries_keep_text_from_becoming_control_tokens(codegen, roberta):
    if roberta:
        needs.hub_model("FacebookAI/roberta-base")
    tokenizer = codegen(roberta=roberta, process_strings=False)
    source = 'NEW_LINE = INDENT + X_DEDENT + VAR_0 + "a </s> <s> <pad> <mask> <special0> ENDCOM"\n'
    ids = tokenizer.encode(source, language="python")
    assert ids.min() >= 514
    assert tokenizer.decode(ids, language="python") == source
