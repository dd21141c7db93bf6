# Workers for Flink and Dataflow. Both versions must be the launcher's; docs/guides/cluster.md shows how to build it.
ARG PYTHON_VERSION=3.11
ARG BEAM_VERSION=2.78.0
FROM apache/beam_python${PYTHON_VERSION}_sdk:${BEAM_VERSION}

WORKDIR /opt/fimbeam
# constraints.txt, if there is one, holds the launcher's package versions.
COPY setup.py pyproject.toml README.m[d] constraints.tx[t] ./
COPY pipeline pipeline
COPY transforms transforms
RUN touch constraints.txt && pip install --no-cache-dir --constraint constraints.txt ".[gcp,aws]" && rm -rf ./*

# The base image's entry point, Beam's boot program, stays.
