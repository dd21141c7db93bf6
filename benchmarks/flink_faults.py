"""Builds a corpus on a two-task-manager Flink, kills one of them part-way, and compares the result with a local build.

    make flink-tools
    python benchmarks/flink_faults.py CORPUS [--local FOLDER] [--kill-after TASKS] [flags of `fimbeam build`]

It runs with no network but loopback, so name a tokenizer by its path. It fails if a byte or a count differs, or if a
task that had finished was computed again.
"""

import argparse
import hashlib
import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from cluster.isolated import is_isolated, run_isolated
from cluster.standalone import Cluster

BUILD = [sys.executable, "-P", "-m", "fimbeam.pipeline", "build"]


def commits(folder: Path) -> dict[str, tuple[int, int]]:
    """Each finished task's record. A task that runs again replaces its file."""
    found = {}
    with suppress(FileNotFoundError):
        for path in folder.glob(".fimbeam-work/*/done/*/[0-9a-f]*"):
            found[path.name] = (path.stat().st_ino, path.stat().st_mtime_ns)
    return found


def contents(folder: Path) -> tuple[dict, dict[str, str]]:
    counts = json.loads((folder / "manifest.json").read_text())["counts"]
    return counts, {str(path.relative_to(folder)): _sha256(path) for path in folder.glob("[!.]*/*")}


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def build_with_a_loss(words: list[str], folder: Path, cluster: Cluster, kill_after: int) -> dict[str, int]:
    start, killed_at = time.monotonic(), 0.0
    before: dict[str, tuple[int, int]] = {}
    latest = dict(before)
    with subprocess.Popen([*words, "-o", folder, *cluster.options], stdout=subprocess.PIPE, text=True) as launcher:
        while launcher.poll() is None:
            time.sleep(0.5)
            latest |= commits(folder)
            if not before and len(latest) >= kill_after and cluster.ask("overview")["jobs-running"]:
                cluster.kill_task_manager()
                before, killed_at = commits(folder), time.monotonic() - start
        print(summary := launcher.communicate()[0])
    if launcher.returncode or not before:
        sys.exit("The build failed." if launcher.returncode else "The build ended first. Lower --kill-after.")
    reused = re.search(r"resuming ([\d,]+) finished", summary)
    return {
        "seconds on Flink": round(time.monotonic() - start),
        "task manager killed at second": round(killed_at),
        "tasks in all": len(latest),
        "tasks finished at the kill": len(before),
        "tasks reused after the restart": int(reused[1].replace(",", "")) if reused else 0,
        "finished tasks computed again": sum(latest[name] != stamp for name, stamp in before.items()),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("corpus")
    parser.add_argument("--local", type=Path, help="a finished local build with the same flags; else one is made")
    parser.add_argument("--kill-after", type=int, default=80, help="finished tasks; there is one for each 8 MB curated")
    arguments, flags = parser.parse_known_args()
    if not is_isolated():
        run_isolated([sys.executable, *sys.argv])
    words = [*BUILD, arguments.corpus, *flags]
    with tempfile.TemporaryDirectory(prefix="flink-faults-") as name:
        scratch = Path(name)
        if not arguments.local:
            subprocess.run([*words, "-o", scratch / "local"], check=True)
        expected = contents(arguments.local or scratch / "local")
        with Cluster(scratch / "cluster") as cluster:
            figures = build_with_a_loss(words, scratch / "flink", cluster, arguments.kill_after)
        counts, files = contents(scratch / "flink")
    figures["files compared"] = len(expected[1])
    figures["files that differ"] = len({name for name, _ in files.items() ^ expected[1].items()})
    for label, value in {**figures, "counts equal": counts == expected[0]}.items():
        print(f"{label:<32} {value}")
    if (counts, files) != expected or figures["finished tasks computed again"]:
        sys.exit("FAILED")
    if not figures["tasks reused after the restart"]:
        sys.exit("The kill fell between two jobs, and restarted none. Choose another --kill-after.")


if __name__ == "__main__":
    main()
