"""Long histories, written at once by `git fast-import`: renames, new parameters, imports, new and deleted code."""

import random
import subprocess

from tests import needs

START, DAY = 1_700_000_000, 86_400
WORDS = ("order", "item", "price", "total", "user", "cart", "stock", "tax", "ship", "rate", "label", "batch")
IMPORTS = {"py": "import {0}", "go": 'import "{0}"', "ts": "import {0} from '{0}'"}
FUNCTIONS = {
    "py": ("def {0}({1}):", "    {2} = load_{2}({1})", "    log({2}, {1})", "    return {2}", ""),
    "go": ("func {0}({1} int) int {{", "\t{2} := load_{2}({1})", "\tlog({2}, {1})", "\treturn {2}", "}}"),
    "ts": ("function {0}({1}) {{", "  let {2} = load_{2}({1})", "  log({2}, {1})", "  return {2}", "}}"),
}


def imported(folder, commits):
    """Each commit is its message and its files. A text of None deletes one. They are a day apart."""
    stream = []
    for number, (message, files) in enumerate(commits):
        stream.append(f"commit refs/heads/main\ncommitter Ann Lee <ann@shopmail.org> {START + number * DAY} +0000\n")
        stream.append(_data(message))
        stream += [f"D {path}\n" if it is None else f"M 644 inline {path}\n{_data(it)}" for path, it in files.items()]
    git = needs.program("git")
    subprocess.run([git, "init", "--quiet", "--bare", "--template=", "--initial-branch=main", folder], check=True)
    subprocess.run([git, "fast-import", "--quiet"], input="".join(stream).encode(), cwd=folder, check=True)
    return folder


def history(count, seed=0):
    rng = random.Random(seed)
    files = {f"src/m{number}.{ending}": [] for number in range(2) for ending in FUNCTIONS}
    for path, lines in files.items():
        lines += [line for _ in range(8) for line in _function(path, rng)]
    yield "Begin", {path: _text(lines) for path, lines in files.items()}
    for number in range(count - 1):
        paths = rng.sample(sorted(files), rng.choice([1, 1, 2]))
        for path in paths:
            rng.choice([_rename, _rename, _add_parameter, _use_module, _add, _delete])(path, files[path], rng)
        yield f"Change number {number}", {path: _text(files[path]) for path in paths}


def _data(text):
    return f"data {len(text.encode())}\n{text}\n"


def _text(lines):
    return "".join(f"{line}\n" for line in lines)


def _name(rng):
    return "_".join(rng.sample(WORDS, 2)) + f"_{rng.randrange(10**6)}"


def _function(path, rng):
    names = [_name(rng) for _ in range(3)]
    return [line.format(*names) for line in FUNCTIONS[path[-2:]]] + [""]


def _starts(lines):
    return [number for number, line in enumerate(lines) if line.startswith(("def ", "func"))]


def _rename(_, lines, rng):
    start = rng.choice(_starts(lines))
    old, new = lines[start].partition("(")[2].partition(")")[0].split()[0].rstrip(","), _name(rng)
    lines[:] = [line.replace(old, new) for line in lines]


def _add_parameter(_, lines, rng):
    name = _name(rng)
    for start in rng.sample(_starts(lines), 3):
        lines[start + 2] = lines[start + 2].replace("log(", f"log({name}, ")[:100].rstrip(")") + ")"


def _use_module(path, lines, rng):
    start, name = rng.choice(_starts(lines)), _name(rng)
    lines[start + 1] = f"{lines[start + 1].partition('=')[0]}= {name}.fetch()"
    lines.insert(0, IMPORTS[path[-2:]].format(name))


def _add(path, lines, rng):
    start = rng.choice(_starts(lines))
    lines[start:start] = [line for _ in range(rng.choice([1, 1, 5])) for line in _function(path, rng)]


def _delete(path, lines, rng):
    if len(starts := _starts(lines)) < 6:
        return _add(path, lines, rng)
    start = rng.choice(starts)
    del lines[start : start + 6]
    return None
