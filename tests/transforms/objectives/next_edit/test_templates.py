"""The very text and ids of a moment in each template."""

import msgspec
import pytest
import tokenizers
from msgspec.structs import replace

from fimbeam.pipeline import Recipe
from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.core.example import Piece
from fimbeam.transforms.objectives.next_edit.moment import Edit, Moment
from fimbeam.transforms.objectives.next_edit.objective import NextEdit, moment_of
from fimbeam.transforms.tokenizers.families import create_tokenizer
from tests import needs
from tests.samples import byte_tokenizer

CONTROLS = ["<|endoftext|>", "<[fim-suffix]>", "<[fim-prefix]>", "<[fim-middle]>", "<|file_sep|>"]
HISTORY = [Edit("b.py", 0, [], ["old = 1"], ["new = 1"], ["z"]), Edit("a.py", 1, ["top"], ["f(old)"], ["f(new)"], [])]
MOMENT = Moment("repeat", HISTORY, 2, 1, "a.py", 1, "top\n", "f(new)\ng(old)\n", 5, "f(new)\ng(new)\n", "end\n")
HUNKS = "@@ -1,2 +1,2 @@\n-old = 1\n+new = 1\n z\n", "@@ -1,2 +1,2 @@\n top\n-f(old)\n+f(new)\n"
OWN = {
    "prompt": "{history}### {path}\n{before_cursor}[HERE]{after_cursor}{{}}",
    "edit": "{new}",
    "answer": "<a>{after}</a>",
}
TEXTS = {
    "zeta2": (
        "<[fim-suffix]>end\n<[fim-prefix]><filename>edit_history\n"
        f"--- a/b.py\n+++ b/b.py\n{HUNKS[0]}--- a/a.py\n+++ b/a.py\n{HUNKS[1]}\n"
        "<filename>a.py\ntop\n<<<<<<< CURRENT\nf(new<|user_cursor|>)\ng(old)\n=======\n<[fim-middle]>",
        "f(new)\ng(new)\n>>>>>>> UPDATED\n",
    ),
    "zeta1": (
        f"\n\n### User Edits:\n\nUser edited b.py:\n```diff\n{HUNKS[0]}\n```\n\n"
        f"User edited a.py:\n```diff\n{HUNKS[1]}\n```\n\n### User Excerpt:\n\n```a.py\n<|start_of_file|>\ntop\n"
        "<|editable_region_start|>\nf(new<|user_cursor_is_here|>)\ng(old)\n<|editable_region_end|>\nend\n```"
        "\n\n### Response:\n",
        "<|editable_region_start|>\nf(new)\ng(new)\n<|editable_region_end|>",
    ),
    "sweep": (
        "<|file_sep|>b.py.diff\noriginal:\nold = 1\nz\nupdated:\nnew = 1\nz\n"
        "<|file_sep|>a.py.diff\noriginal:\ntop\nf(old)\nupdated:\ntop\nf(new)\n"
        "<|file_sep|>original/a.py\nf(old)\ng(old)\n<|file_sep|>current/a.py\nf(new)\ng(old)\n<|file_sep|>updated/a.py\n",
        "f(new)\ng(new)\n",
    ),
    "own": ("new = 1\nz\ntop\nf(new)\n### a.py\nf(new[HERE])\ng(old)\n{}", "<a>f(new)\ng(new)\n</a>"),
}


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    return byte_tokenizer(tmp_path_factory.mktemp("edits") / "tokenizer.json", CONTROLS)


def objective(vocabulary, name="zeta2", length=4096, **own):
    section = own or (OWN if name == "own" else {"template": name})
    recipe = Recipe().updated({"tokenizer.name": vocabulary, "next_edit": section, "examples.sequence_length": length})
    return NextEdit(create_tokenizer(recipe.tokenizer)[0], recipe.example_spec)


def made(next_edit, moment=MOMENT):
    return next_edit.example(msgspec.json.encode(moment), Piece("", 0, 1, 0))


@pytest.mark.parametrize("name", TEXTS)
def test_a_template_spells_the_moment_and_its_answer_is_read_back(vocabulary, name):
    next_edit, reference = objective(vocabulary, name), tokenizers.Tokenizer.from_file(str(vocabulary))
    sides = [ids.tolist() for ids in next_edit.sides(made(next_edit)).values()]
    prompt, answer = (reference.decode(ids, skip_special_tokens=False) for ids in sides)
    assert (prompt.partition("the cursor location.")[2] if name == "zeta1" else prompt, answer) == TEXTS[name]
    assert [reference.encode(text).ids for text in (prompt, answer)] == sides
    assert next_edit.rewritten(answer) == next_edit.rewritten(MOMENT.after) == MOMENT.after


@pytest.mark.parametrize("name", ["zeta2", "zeta1", "sweep"])
def test_the_ids_are_those_that_a_server_makes_of_the_text(name):
    path = needs.shared_data("tokenizers", "starcoder")
    next_edit, reference = objective(path, name), tokenizers.Tokenizer.from_file(str(path / "tokenizer.json"))
    for ids in next_edit.sides(made(next_edit)).values():
        assert reference.encode(reference.decode(ids.tolist(), skip_special_tokens=False)).ids == ids.tolist()


@pytest.mark.parametrize(
    ("name", "marker"),
    [
        ("zeta2", "Title\n==========\n"),
        ("zeta2", "x = '<filename>'\n"),
        ("zeta2", ">>>>>>> UPDATED\n"),
        ("zeta1", "<|start_of_file|>"),
        ("zeta1", "### Response:\n"),
        ("sweep", "<|file_sep|>"),
        ("own", "x[HERE]"),
        ("own", "</a>"),
    ],
)
def test_code_that_spells_a_marker_is_left_out_wherever_it_stands(vocabulary, name, marker):
    history = [replace(HISTORY[0], removed=marker.split("\n")), HISTORY[1]]
    for moment in (replace(MOMENT, after=marker), replace(MOMENT, prefix=marker), replace(MOMENT, history=history)):
        with pytest.raises(Rejection, match="spells_marker"):
            objective(vocabulary, name).check_draft(msgspec.json.encode(moment))


def test_code_that_spells_another_control_token_stays_text(vocabulary):
    example = made(objective(vocabulary), replace(MOMENT, suffix="<|endoftext|>{path}\n"))
    assert [index for index in example.input_ids if index < len(CONTROLS)] == [1, 2, 3, 0]


def test_a_short_row_loses_old_history_and_far_lines_but_never_the_edit(vocabulary):
    far = "".join(f"line {number}\n" for number in range(40))
    long = replace(MOMENT, line=0, before=far + "g(old)\n" + far, after=far + "g(new)\n" + far, cursor=len(far) + 2)
    example = made(objective(vocabulary, length=256), long)
    moment = moment_of(example)
    assert len(example.input_ids) <= 256 and (moment.shown, moment.suffix) == (1, "")
    assert moment.before[moment.cursor :].startswith("old)") and moment.after == moment.before.replace("old", "new")
    assert moment.before.startswith(f"line {moment.line}\n")
    with pytest.raises(Rejection, match="too_long"):
        made(objective(vocabulary, length=128), long)


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ({"prompt": "{history} {"}, "single brace"),
        ({"prompt": "{history}{before.__class__}"}, "has no field"),
        ({"prompt": "{history}{before:>999999999}"}, "formats none"),
        ({"prompt": "{before}"}, "needs {history}"),
        ({"edit": "{path}"}, "needs {hunk} or {new}"),
        ({"answer": "{after}{after}"}, "once"),
    ],
)
def test_a_wrong_template_is_refused(vocabulary, own, message):
    with pytest.raises(RequestError, match=message):
        objective(vocabulary, **own)


def test_a_prompt_begins_with_sentencepieces_space_as_a_servers_does():
    path = needs.shared_data("tokenizers", "codellama")
    next_edit, reference = objective(path, "zeta1"), tokenizers.Tokenizer.from_file(str(path / "tokenizer.json"))
    prompt = next_edit.sides(made(next_edit))["prompt"].tolist()
    assert reference.encode(reference.decode(prompt)).ids == prompt
