"""Stands in for Dataflow's API. It hands each job to a worker that has nothing but what the job staged."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from apache_beam.portability.api import beam_runner_api_pb2

from fimbeam.transforms import storage

# Dataflow would start the image that the graph names. Here, the worker's own interpreter takes its place.
WORKER = """
import sys
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability import python_urns
from apache_beam.portability.api import beam_runner_api_pb2
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

graph = beam_runner_api_pb2.Pipeline.FromString(sys.stdin.buffer.read())
for environment in graph.components.environments.values():
    environment.urn, environment.payload = python_urns.EMBEDDED_PYTHON, b""
FnApiRunner().run_via_runner_api(graph, PipelineOptions([]))
"""


class Service:
    def __init__(self, folder):
        self.folder = folder
        self.python = folder / "environment" / "bin" / "python"
        self.requests, self.graphs, self.logs = [], [], []

    def run(self, request):
        self.requests.append(request)
        job = json.loads(request)
        graph = storage.read(job["environment"]["sdkPipelineOptions"]["options"]["pipelineUrl"])
        self.graphs.append(beam_runner_api_pb2.Pipeline.FromString(graph))
        try:
            if not self.python.exists():
                self._install(job["environment"]["workerPools"][0]["packages"])
            self._call(self.python, "-I", "-c", WORKER, input=graph)
        except Exception as error:
            self.logs.append(getattr(error, "stderr", error))
            return "JOB_STATE_FAILED"
        return "JOB_STATE_DONE"

    def _install(self, packages):
        for package in packages:
            (self.folder / package["name"]).write_bytes(
                storage.read(package["location"].replace("storage.googleapis.com/", "gs://"))
            )
        self._call(sys.executable, "-m", "venv", "--without-pip", self.python.parents[1])
        wheels = (self.folder / "extra_packages.txt").read_text().split()
        self._call(sys.executable, "-m", "pip", "--python", self.python, "install", "--no-compile", *wheels)

    def _call(self, *words, **options):
        subprocess.run(words, cwd=self.folder, check=True, capture_output=True, **options)


@contextmanager
def dataflow(folder):
    service, worker, jobs = Service(folder), ThreadPoolExecutor(1), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            jobs.append(worker.submit(service.run, self.rfile.read(int(self.headers["Content-Length"]))))
            self.do_GET()

        def do_GET(self):
            state = jobs[-1].result() if jobs[-1].done() else "JOB_STATE_RUNNING"
            body = json.dumps({"id": f"job-{len(jobs)}", "currentState": state}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with worker, ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        service.endpoint = f"http://localhost:{server.server_port}"
        try:
            yield service
        finally:
            server.shutdown()
