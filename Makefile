# The interpreter that the project's environment is made from, and where that environment lives.
BASE_PYTHON ?= python3
VENV ?= .venv
PYTHON := $(VENV)/bin/python

# Cloud client libraries would otherwise look for credentials at a metadata address.
export NO_GCE_CHECK := true
export AWS_EC2_METADATA_DISABLED := true
# Every worker would otherwise compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test lint test-cases test-newest test-oldest test-consumers benchmark

install: $(VENV)/installed

$(VENV)/installed: requirements.txt setup.py
	$(BASE_PYTHON) -m venv $(VENV)
	$(PYTHON) -m pip install --quiet --no-deps --requirement requirements.txt
	$(PYTHON) -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

demo: install
	$(VENV)/bin/fimbeam build "$$($(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" \
		--recipe docs/demo.toml -o demo --overwrite
	$(VENV)/bin/fimbeam verify demo
	@echo "Now try: $(VENV)/bin/fimbeam inspect demo, or open demo/report.html"

test: install
	$(PYTHON) -m pytest --numprocesses 2 --dist worksteal $(PYTEST_FLAGS)

# A stray byte in UTF-8 is a stated limit: see "Text and language" in docs/concepts/inputs.md.
test-cases: install
	mkdir -p build
	grep -v '"kind": "stray-byte"' $(FIMBEAM_TEST_DATA)/../cases/cases.jsonl > build/cases.jsonl
	$(PYTHON) $(FIMBEAM_TEST_DATA)/../tools/run-cases build/cases.jsonl $(VENV)/bin/fimbeam

lint: install
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	mkdir -p build/typing/fimbeam
	ln -sfn ../../../pipeline build/typing/fimbeam/pipeline
	ln -sfn ../../../transforms build/typing/fimbeam/transforms
	$(PYTHON) -m mypy --package fimbeam
	PYTHONPATH=build/typing $(VENV)/bin/lint-imports --no-cache --no-logo

include cluster/cluster.mk

NEWEST := $(FIMBEAM_TOOLS)/python3.14
OLDEST := $(FIMBEAM_TOOLS)/oldest
CONSUMERS := $(FIMBEAM_TOOLS)/consumers
PLAIN := $(FIMBEAM_TOOLS)/plain
PEER := $(FIMBEAM_TOOLS)/datatrove

$(NEWEST)/bin/python:
	micromamba create --yes --quiet --prefix $(NEWEST) --channel conda-forge python=3.14

test-newest: $(NEWEST)/bin/python
	$(MAKE) test BASE_PYTHON=$< VENV=$(NEWEST)-venv

$(OLDEST)/installed: requirements-oldest.txt setup.py
	$(BASE_PYTHON) -m venv --clear $(OLDEST)
	$(OLDEST)/bin/python -m pip install --quiet --no-deps --no-compile --requirement $<
	$(OLDEST)/bin/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

# The tests that lean most on libraries. Pillow is left out, since some trainers need an older one than Beam allows.
OLDEST_TESTS ?= tests/test_golden.py tests/pipeline/test_dataset.py tests/pipeline/test_collation.py \
	tests/transforms/dataset tests/transforms/read/test_documents.py tests/transforms/read/test_rows.py \
	tests/transforms/read/test_tables.py tests/pipeline/test_hub_inputs.py \
	tests/transforms/tokenizers/bpe tests/transforms/tokenizers/lexical tests/transforms/tokenizers/wordpiece_glm \
	tests/transforms/tokenizers/test_hub.py

test-oldest: $(OLDEST)/installed
	$(OLDEST)/bin/python -m pytest --numprocesses 2 --dist worksteal $(OLDEST_TESTS)

$(CONSUMERS)/installed: tests/consumers/requirements.txt setup.py
	micromamba create --yes --quiet --prefix $(CONSUMERS) --channel conda-forge python=3.12 pytorch-cpu pip
	$(CONSUMERS)/bin/python -m pip install --quiet --requirement $< --editable .
	touch $@

test-consumers: $(CONSUMERS)/installed
	$(CONSUMERS)/bin/python -m pytest tests/consumers

$(PEER)/installed: benchmarks/requirements.txt
	$(BASE_PYTHON) -m venv --clear $(PEER)
	$(PEER)/bin/python -m pip install --quiet --requirement $<
	touch $@

# As a user installs it: the cloud extras and the tests' packages would slow every import of Beam and Arrow.
$(PLAIN)/installed: requirements.txt setup.py
	$(BASE_PYTHON) -m venv --clear $(PLAIN)
	$(PLAIN)/bin/python -m pip install --quiet --constraint requirements.txt psutil --editable .
	touch $@

benchmark: $(PLAIN)/installed $(PEER)/installed
	$(PLAIN)/bin/python benchmarks/speed.py $(CORPUS) $(LARGE) $(TOKENIZERS) \
		--peer-python $(PEER)/bin/python --scratch $(FIMBEAM_TOOLS)/benchmark $(if $(ONLY),--only $(ONLY))
