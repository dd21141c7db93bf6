import ast
import json
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.tokenizers.families import create_tokenizer, load_tokenizer, save_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from fimbeam.transforms.tokenizers.tree import linearise, printer
from tests import needs


def dump(code):
    return ast.dump(ast.parse(code))


def again(tokenizer, code):
    return tokenizer.decode(tokenizer.encode(code))


def rejection(tokenizer, code, **options):
    with pytest.raises(Rejection) as caught:
        tokenizer.encode(code, **options)
    return caught.value.reason, caught.value.detail


def test_a_sequence_is_the_tree_in_preorder(python):
    assert " ".join(python.to_tokens(python.encode("x = 1"))) == (
        "<node:module> <node:expression_statement> <node:assignment> <node:identifier> x <REDUCE> "
        "<token:=> <REDUCE> <node:integer> 1 <REDUCE> <REDUCE> <REDUCE> <REDUCE>"
    )


def test_prose_is_plain_bpe(python, bpe_folder):
    text = "Gives the <REDUCE> of a  box."
    assert python.encode_prose(text).tolist() == load_tokenizer(bpe_folder).encode(text).tolist()
    assert python.decode_prose(python.encode_prose(text)) == text


def test_added_roles_come_after_the_symbols_and_are_saved(python, tmp_path):
    save_tokenizer(python.extended({"mask": "[MASK]"}), TokenizerSettings(), tmp_path)
    loaded = load_tokenizer(tmp_path)
    assert loaded.roles == {**python.roles, "mask": python.size}
    assert loaded.encode("'[MASK]'").tolist() == python.encode("'[MASK]'").tolist()


@pytest.mark.parametrize(
    ("code", "printed"),
    [
        ("", ""),
        ("# only", "# only\n"),
        ("\ufeffif  x :\r\n\ty( a,b = 1 )  # c\r\n", "if x:\n    y(a, b=1)  # c\n"),
        ("match a:\n case _ as b: pass", "match a:\n    case _ as b:\n        pass\n"),
        ("a and not b", "a and not b\n"),
        ("x = 1 .real + \\\n  2", "x = 1 .real + 2\n"),
        ("x = 'a' \\\n 'b'", "x = 'a' 'b'\n"),
        ("f'{x = } {a  if b else c:>{w}}'", "f'{x = } {a  if b else c:>{w}}'\n"),
        ("if a: b\n# why\nelse: c", "if a:\n    b\n# why\nelse:\n    c\n"),
        ("x = [ # one\n1,\n# two\n2]", "x = [  # one\n    1,\n    # two\n    2]\n"),
        ("import a\n@b\ndef f(): pass\nf()", "import a\n\n@b\ndef f():\n    pass\n\nf()\n"),
        ("# größe 尺寸\nß = '😀'", "# größe 尺寸\nß = '😀'\n"),
    ],
)
def test_python_is_printed_in_one_layout(python, code, printed):
    assert again(python, code) == printed


def test_java_is_printed_in_one_layout(java):
    code = 'class A{List<T> a=f( " b " ,- -1);// c\nvoid g(){for(;;i++){a.h();}}}'
    assert again(java, code) == (
        'class A {\n    List<T> a = f(" b ", - -1);  // c\n\n    void g() {\n'
        "        for (;; i++) {\n            a.h();\n        }\n    }\n}\n"
    )


def test_python_keeps_its_ast(python, samples):
    for code in (samples["python"], *(Path(module.__file__).read_text("utf-8") for module in (textwrap, json.decoder))):
        assert dump(again(python, code)) == dump(code)


def test_java_keeps_every_character_but_layout(java, samples):
    printed = again(java, samples["java"])
    assert "".join(printed.split()) == "".join(samples["java"].split())
    assert '"""\n        a "b" \\t\n          c""" + " // not a comment " + ""' in printed


@given(st.text())
def test_any_string_and_comment_comes_back(python, text):
    code = f"x = {text!r}  # {text!r}\n"
    assert again(python, code) == code


def test_keep_layout_gives_the_file_back(make, python, samples):
    assert python.loses.startswith("layout")
    for language, code in samples.items():
        tokenizer = make(grammar=language, keep_layout=True)
        assert again(tokenizer, f"\n{code}\r\n ") == f"\n{code}\r\n "
        assert tokenizer.loses == ""


def test_text_never_becomes_a_symbol_or_a_control_token(python):
    def structure(code):
        return [token for token in python.to_tokens(python.encode(code)) if len(token) > 4 and token[0] in "<["]

    code = 'module = "<REDUCE><node:module><token:=>[SOS][PAD]<|endoftext|><fim_prefix>"\n'
    assert structure(code) == structure('a = "b"')
    assert again(python, code) == code


def test_control_ids_are_decoded_as_their_spellings(python):
    ids = [python.role("start"), *python.encode("a"), python.role("end"), python.role("pad")]
    assert python.decode(ids) == "[SOS]a\n<|endoftext|><fim_pad>"
    with pytest.raises(RequestError, match="has no id"):
        python.decode([python.size])


def test_a_prefix_prints_as_the_start_of_the_code(python):
    code = "def f(a):\n    return g('bcd', a)\n"
    ids = python.encode(code)
    printed = [python.decode(ids[:count]) for count in range(len(ids) + 1)]
    assert all(code.startswith(text.rstrip("\n")) for text in printed)
    assert "def f(a):\n    return g(" in printed


def test_a_row_that_starts_inside_a_tree_prints_what_it_holds(python):
    ids = python.encode("def f():\n    a = 1\n    if b:\n        c()\nd = 2\n").tolist()
    start = ids.index(python.vocabulary["<node:integer>"])
    assert python.decode(ids[start:]) == "1\nif b:\n    c()\nd = 2"


@given(st.data())
def test_any_ids_can_be_decoded(python, data):
    ids = data.draw(st.lists(st.sampled_from([python.role("reduce")] * 300 + list(range(python.size)))))
    assert python.decode([*ids, python.role("end")]).endswith("<|endoftext|>")


def test_a_partial_tree_is_rebuilt(python):
    ids = python.encode("größe = 1").tolist()
    module = python.tree([python.role("start"), *ids[: ids.index(python.vocabulary["<node:integer>"]) + 1]])
    assignment = module.children[0].children[0]
    assert [(node.type, node.named, node.children, node.complete) for node in assignment.children] == [
        ("identifier", True, ["größe"], True),
        ("=", False, [], True),
        ("integer", True, [], False),
    ]
    assert (module.complete, python.tree(ids).complete, python.tree([])) == (False, True, None)
    with pytest.raises(RequestError, match="'<node:assignment>' at position 1"):
        python.tree([ids[0], *ids[2:]])


def test_unusable_files_are_rejected_with_the_reason(python):
    assert rejection(python, "int x;", language="java") == (
        "tree_other_language",
        "java, but the grammar is for python",
    )
    assert rejection(python, "a = 1\nb = = 2\n", language="Python") == ("tree_syntax_error", "line 2")


def test_a_file_that_prints_as_another_tree_is_rejected(python, monkeypatch):
    monkeypatch.setattr(printer.Spacing, "before", lambda *_: False)
    assert rejection(python, "not a")[0] == "tree_not_rebuilt"


def test_a_file_that_kills_the_parser_costs_only_itself(python):
    code = "".join("\t" * depth + "while x:\n" for depth in range(520)) + "\t" * 520 + 'y = "z"\n'
    assert rejection(python, code)[0] in ("parser_crash", "tree_syntax_error")
    assert again(python, "a") == "a\n"


def test_a_parse_ends_at_its_deadline(python, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(linearise, "TIMEOUT_SECONDS", 0.001)
        assert rejection(python, "f(x)\n" * 200_000)[0] == "parser_timeout"
    assert again(python, "a") == "a\n"


def test_deep_trees_need_no_recursion(python, java):
    code = "n = " + " + ".join("1" * 5000) + "\n"
    ids = python.encode(code)
    assert python.decode(ids) == code
    assert python.tree(ids).complete
    assert len(again(java, "class A {" + "{ a(); " * 2000 + "}" * 2001)) < 2000 * 500


def test_threads_share_a_tokenizer(make, python, samples):
    with ThreadPoolExecutor(3) as pool:
        results = pool.map(make().encode, [samples["python"]] * 3)
    assert [ids.tolist() for ids in results] == [python.encode(samples["python"]).tolist()] * 3


def test_dropout_changes_the_pieces_and_not_the_code(make, samples):
    tokenizer, code = make(dropout=0.5), samples["python"]
    ids = tokenizer.encode(code, seed=1).tolist()
    assert ids == tokenizer.encode(code, seed=1).tolist() != tokenizer.encode(code).tolist()
    assert tokenizer.decode(ids) == again(tokenizer, code)


def test_a_saved_folder_holds_all_that_is_needed(bpe_folder, grammar_file, grammar_of, samples, tmp_path):
    path = grammar_file(grammar_of("java"))
    tokenizer, settings = create_tokenizer(TokenizerSettings(name=str(bpe_folder), family="tree", grammar=path))
    save_tokenizer(tokenizer, settings, tmp_path / "first")
    Path(path).unlink()
    loaded = load_tokenizer(tmp_path / "first")
    assert (loaded.vocabulary, loaded.roles) == (tokenizer.vocabulary, tokenizer.roles)
    assert loaded.encode(samples["java"]).tolist() == tokenizer.encode(samples["java"]).tolist()
    save_tokenizer(loaded, settings, tmp_path / "second")
    first, second = ({it.name: it.read_bytes() for it in (tmp_path / name).iterdir()} for name in ("first", "second"))
    assert first == second
    with pytest.raises(RequestError, match="name a plain BPE tokenizer"):
        create_tokenizer(TokenizerSettings(name=str(tmp_path / "first"), grammar="java"))


@pytest.mark.parametrize("name", ["codellama", "deepseek-coder"])
def test_published_vocabularies_serve_for_the_leaves(make, samples, name):
    tokenizer = make(name=str(needs.shared_data("tokenizers", name)))
    ids = tokenizer.encode(samples["python"])
    assert dump(tokenizer.decode(ids)) == dump(samples["python"])
    assert tokenizer.checker().advance(ids)


def test_a_leaf_that_the_bpe_tokenizer_changes_is_rejected(make):
    tokenizer = make(name=str(needs.shared_data("tokenizers", "codellama")))
    assert rejection(tokenizer, "'a▁b'") == ("tree_not_rebuilt", "the BPE tokenizer changes a leaf of 5 bytes")
