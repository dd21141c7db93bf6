"""Object stores on loopback, and what the cluster tests do with any of them."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from fimbeam.transforms import storage
from tests.samples import corpus, python_file, rows_of, write_jsonl

# Small enough that a small corpus has many parts and several shards. All else is the default recipe.
FLAGS = [
    "--format=parquet,tfrecord",
    "--sequence-length=512",
    "--set=read.batch_bytes=16384",
    "--set=output.shard_bytes=32768",
    "--set=tokenizer.vocab_size=1000",
    f'--set=steps=[{{use = "{Path(__file__).with_name("own_step.py")}:Length", options = {{unit = 100}}}}]',
    "--set=select.min_scores.length=3",
]
# The network is the tests' own. These are below the ports that the kernel hands out, so no other socket is given one.
_PORTS = count(21000)


def write_corpus(path):
    """With a copy, a near copy, a secret and a broken file, so that every stage has something to do."""
    long = python_file("long", 30)
    more = {
        ("repo0", "long.py"): long,
        ("repo1", "copy.py"): long,
        ("repo2", "near.py"): long + "\n\nLIMIT = 3\n",
        ("repo3", "author.py"): python_file("author") + '\nAUTHOR = "grace.hopper@navy-labs.org"\n',
        ("repo3", "empty.py"): "",
    }
    return write_jsonl(path, rows_of(corpus(200) | more))


def command(*words, python=sys.executable):
    return [str(python), "-P", "-m", "fimbeam.pipeline", "build", *map(str, words)]


def fimbeam(*words, python=sys.executable, **options):
    return subprocess.run(command(*words, python=python), capture_output=True, text=True, timeout=1500, **options)


def succeeded(result):
    assert result.returncode == 0, result.stderr
    assert all(line.endswith(" ...") for line in result.stderr.splitlines()), result.stderr
    return result.stdout


def refusal(result, status):
    """The message, which has to be short and to stand alone."""
    lines = [line for line in result.stderr.splitlines() if not line.endswith(" ...")]
    assert result.returncode == status, result.stderr
    assert 1 <= len(lines) <= 2 and lines[0].startswith("fimbeam: ") and len(lines[0]) < 700, result.stderr
    return "\n".join(lines)


def data_set(folder):
    """The counts, and every byte but those of the files that say where and when it was built."""
    names = {entry.path.removeprefix(f"{folder}/") for entry in storage.walk(str(folder))}
    names -= {"manifest.json", "README.md", "report.html"}
    counts = json.loads(storage.read(f"{folder}/manifest.json"))["counts"]
    return counts, {name: storage.read(f"{folder}/{name}") for name in names}


def free_port():
    return next(_PORTS)


def until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return result


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@contextmanager
def serving(words, port, folder):
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(list(map(str, words)), cwd=folder, stdout=log, stderr=log, start_new_session=True)
    try:
        until(lambda: listens(port) or process.poll() is not None)
        assert process.poll() is None, (folder / "log").read_text()
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
