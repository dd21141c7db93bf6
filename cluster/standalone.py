"""A standalone Flink cluster on this machine, at Flink's default memory settings. `make flink-cluster` starts one."""

import argparse
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

TOOLS = Path(os.environ.get("FIMBEAM_TOOLS") or Path(__file__).parents[1] / ".tools").absolute()
FLINK, JOB_SERVER = TOOLS / "flink", TOOLS / "flink-job-server.jar"
_START_SECONDS = 300


class Cluster:
    """Keeps its settings, logs and temporary files in `folder`."""

    def __init__(self, folder: Path, managers: int = 2, slots: int = 2, port: int = 8081) -> None:
        self.folder, self.slots, self.master = folder, slots, f"localhost:{port}"
        self._wanted = managers
        self._settings = {
            "rest.port": port,
            "rest.bind-address": "localhost",
            "taskmanager.numberOfTaskSlots": slots,
            "taskmanager.load-balance.mode": "SLOTS",
            "io.tmp.dirs": folder,
            "web.tmpdir": folder,
        }
        self._processes: list[subprocess.Popen] = []

    @property
    def options(self) -> list[str]:
        """What `fimbeam build` needs to run here."""
        return [
            "--runner=FlinkRunner",
            f"--flink_master={self.master}",
            f"--flink_job_server_jar={JOB_SERVER}",
            "--environment_type=PROCESS",
            f"--environment_option=process_command={self.folder / 'boot'}",
        ]

    def __enter__(self) -> "Cluster":
        shutil.copytree(FLINK / "conf", self.folder / "conf")
        self._write_boot()
        try:
            self._start("jobmanager")
            for _ in range(self._wanted):
                self._start("taskmanager")
            self._wait_for_slots()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        while self._processes:
            self.kill_task_manager()

    def kill_task_manager(self) -> None:
        """The one that started last, with its workers, as if its machine were lost."""
        process = self._processes.pop()
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def ask(self, path: str):
        with urllib.request.urlopen(f"http://{self.master}/{path}", timeout=60) as answer:
            return json.load(answer)

    def _write_boot(self) -> None:
        # With -S, an editable install of fimbeam is out of the workers' sight, and they depend on what is staged.
        command = shlex.join([sys.executable, "-S", "-P", str(Path(__file__).with_name("boot.py").absolute())])
        variables = {"PYTHONPATH": sysconfig.get_path("purelib"), "TMPDIR": str(self.folder)}
        exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
        (boot := self.folder / "boot").write_text(f'#!/bin/sh\n{exports}exec {command} "$@"\n')
        boot.chmod(0o755)

    def _start(self, role: str) -> None:
        settings = [word for name, value in self._settings.items() for word in ("-D", f"{name}={value}")]
        folders = {"FLINK_CONF_DIR": self.folder / "conf", "FLINK_LOG_DIR": self.folder, "FLINK_PID_DIR": self.folder}
        with (self.folder / f"{role}-{len(self._processes)}.out").open("w") as log:
            process = subprocess.Popen(
                [FLINK / "bin" / f"{role}.sh", "start-foreground", *settings],
                cwd=self.folder,
                env={**os.environ, **folders, "NO_GCE_CHECK": "true"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._processes.append(process)

    def _wait_for_slots(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline and all(process.poll() is None for process in self._processes):
            with suppress(OSError):
                if self.ask("overview")["slots-total"] == self._wanted * self.slots:
                    return
            time.sleep(0.5)
        logs = "".join(log.read_text(errors="replace")[-2000:] for log in sorted(self.folder.glob("*.out")))
        raise RuntimeError(f"Flink did not start. Its logs end:\n{logs}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task-managers", type=int, default=2)
    parser.add_argument("--slots", type=int, default=2, help="of each task manager")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory(prefix="flink-") as folder,
        Cluster(Path(folder), arguments.task_managers, arguments.slots) as cluster,
    ):
        print(f"Flink is up at http://{cluster.master}, with its logs in {folder}. Ctrl-C stops it. Build with:\n")
        print(f"  fimbeam build INPUT -o DIR {shlex.join(cluster.options)}", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
