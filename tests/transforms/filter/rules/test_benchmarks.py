import ast
import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.filter.rules.benchmarks import Benchmarks, compile_benchmarks
from fimbeam.transforms.filter.rules.settings import DecontaminateSettings
from tests import needs

DOCSTRING = "Count the owls that are awake in the barn."
SOLUTION = "    awake = [owl for owl in barn if owl.state == 'awake']  # not dozing\n    return len(awake)\n"
ROWS = [
    {
        "task_id": "Owls/0",
        "prompt": f'import os\ndef owls(barn):\n    """{DOCSTRING}"""\n',
        "canonical_solution": SOLUTION,
    },
    {"task_id": "Owls/1", "prompt": 'def add(a, b):\n    """Add."""\n', "canonical_solution": "    return a + b\n"},
]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


@pytest.fixture
def pack(tmp_path):
    def pack(data=LINES, **settings):
        path = tmp_path / "quiz.jsonl"
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return compile_benchmarks(DecontaminateSettings(files=(str(path),), **settings))

    return pack


def task(benchmarks, text):
    try:
        benchmarks.check(Document("repo", "a.py", f"import sys\n{text}\nprint(1)\n"))
    except Rejection as rejection:
        assert rejection.reason == "contaminated"
        return rejection.detail
    return None


@pytest.mark.parametrize(
    "text",
    [
        SOLUTION,
        SOLUTION.replace("    ", "\t").replace(" = ", "=").upper(),
        'awake = [\n  owl\n  for owl in barn\n  if (owl.state == "awake")\n]\nreturn len(\n  awake,\n)',
        json.dumps(SOLUTION),
        SOLUTION.replace(" ", "\xa0"),
        "# Count the owls that are\n# awake in the barn.",
    ],
)
def test_a_task_is_found_in_any_layout(pack, text):
    assert task(Benchmarks(pack()), text) == "Owls/0"


@pytest.mark.parametrize(
    "text", ["return split(r',', barn)[int(2.0 * 0.5)]", "return split(',', barn)[int(2.0 * 0.5)]"]
)
def test_literals_that_tools_spell_differently(pack, text):
    data = json.dumps({"task_id": 7, "text": "Split.", "code": "return split(r',', barn)[int(2. * .5)]"})
    assert task(Benchmarks(pack(data)), text) == "quiz/7"


def test_trivial_solutions_signatures_and_other_code_are_not(pack):
    benchmarks = Benchmarks(pack())
    assert task(benchmarks, "import os\ndef owls(barn):\n    return a + b") is None
    assert task(benchmarks, SOLUTION.replace("==", "!=")) is None
    assert task(Benchmarks(pack(min_length=9)), "return a + b") == "Owls/1"


def test_no_benchmarks_find_nothing():
    assert compile_benchmarks(DecontaminateSettings()) == b""


def parquet(rows):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(rows), sink)
    return sink.getvalue().to_pybytes()


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(LINES.encode()),
        parquet(ROWS),
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        "\n" + LINES.replace("\n", "\r\n\r\n"),
        LINES.replace("task_id", "Task_ID").replace("prompt", "PROMPT"),
        json.dumps(ROWS[::-1], indent=2),
    ],
    ids=["gzip", "parquet", "bom", "utf-16", "blank lines", "case", "array"],
)
def test_every_way_of_saving_compiles_to_the_same_bytes(pack, data):
    assert pack(data) == pack()


def test_other_columns_and_lists(pack):
    data = json.dumps({"Question": DOCSTRING, "answers": [SOLUTION, None]})
    assert task(Benchmarks(pack(data, columns=("question",))), SOLUTION) is None
    assert task(Benchmarks(pack(data, columns=("question", "answers"))), SOLUTION) == "quiz/row 1"


def test_named_columns_add_to_those_of_a_known_benchmark(pack):
    assert task(Benchmarks(pack(columns=("prompt",))), SOLUTION) == "Owls/0"


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        ("", {}, "has no rows"),
        (LINES + "{oops\n", {}, "Line 3 of the benchmark .* is not a JSON object"),
        ("[" * 100_000, {}, "Line 1 of"),
        (gzip.compress(LINES.encode())[:-20], {}, "Cannot read the benchmark"),
        (parquet(ROWS)[:-20], {}, "Cannot read the benchmark"),
        ('{"q": "a", "n": 1}', {}, "Set decontaminate.columns to .*: n, q"),
        ('{"q": "a", "n": 1}', {"columns": ("n",)}, "Column 'n' .* does not hold text"),
        ('{"q": "a"}', {"columns": ("q",)}, "shorter than decontaminate.min_length"),
        (LINES, {"columns": ("anser",)}, "No benchmark has the column 'anser'"),
    ],
    ids=range(9),
)
def test_bad_files(pack, data, settings, message):
    with pytest.raises(RequestError, match=message):
        pack(data, **settings)


def test_a_missing_file(tmp_path):
    with pytest.raises(RequestError, match=r"Cannot read the benchmark .*gone\.jsonl"):
        compile_benchmarks(DecontaminateSettings(files=(str(tmp_path / "gone.jsonl"),)))


def test_humaneval_and_mbpp_as_published():
    files = [needs.shared_data("benchmarks", name) for name in ("HumanEval.jsonl.gz", "mbpp.jsonl")]
    benchmarks = Benchmarks(compile_benchmarks(DecontaminateSettings(files=tuple(map(str, files)))))
    rows = [json.loads(line) for line in gzip.decompress(files[0].read_bytes()).splitlines()]
    solutions = [f"def f():\n{row['canonical_solution']}" for row in rows]
    missed = [
        code for code in solutions if not (task(benchmarks, code) and task(benchmarks, ast.unparse(ast.parse(code))))
    ]
    assert len(missed) == 13
    assert all(len("".join(code.split())) < len("deff():") + 25 for code in missed)
    assert all(task(benchmarks, row["prompt"]) for row in rows)
    rows = [json.loads(line) for line in files[1].read_bytes().splitlines()]
    assert all(task(benchmarks, row["code"].replace("\r\n", "\n")) for row in rows if len(row["code"]) > 40)
    assert task(benchmarks, rows[10]["text"]) == "mbpp/11"
