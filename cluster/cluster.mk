# Flink and the object stores that the cluster tests run against. Tools are built once, into $(FIMBEAM_TOOLS).
# Flink needs Java 17 and Maven. The tests also need Linux, for `unshare`.

FIMBEAM_TOOLS ?= .tools
override FIMBEAM_TOOLS := $(abspath $(FIMBEAM_TOOLS))
export FIMBEAM_TOOLS

FLINK_VERSION := 2.0.2
JOB_SERVER := $(FIMBEAM_TOOLS)/flink-job-server.jar
FLINK := $(FIMBEAM_TOOLS)/flink
SEAWEEDFS := $(FIMBEAM_TOOLS)/seaweedfs/bin/weed
LLAMA_SERVER := $(FIMBEAM_TOOLS)/llama/bin/llama-server
WHEELS := $(FIMBEAM_TOOLS)/wheels
CLUSTER_PIP := $(PYTHON) -m pip --quiet --disable-pip-version-check

.PHONY: flink-tools flink-cluster cluster-tools test-cluster worker-wheels

flink-tools: $(JOB_SERVER) $(FLINK)  ## Build Beam's job server and fetch Flink

flink-cluster: flink-tools  ## Run a Flink cluster of two task managers, until Ctrl-C
	$(PYTHON) cluster/standalone.py

cluster-tools: flink-tools $(SEAWEEDFS) $(LLAMA_SERVER) worker-wheels  ## Fetch all that the cluster tests need

test-cluster: cluster-tools  ## Test on Flink, S3, GCS, Dataflow's runner and llama.cpp, with no network but loopback
	$(PYTHON) cluster/isolated.py $(PYTHON) -m pytest tests/cluster $(PYTEST_FLAGS)

$(JOB_SERVER): cluster/job-server/pom.xml
	rm -rf $@.build && mkdir -p $@.build && cp $< $@.build
	mvn --batch-mode --quiet --file $@.build/pom.xml package
	mv $@.build/target/flink-job-server.jar $@ && rm -rf $@.build

# Flink's distribution is published as two Python packages: scripts in the one, and jars in the other.
$(FLINK): | install
	rm -rf $@.build
	$(CLUSTER_PIP) install --no-deps --no-compile --target $@.build \
		--python-version 3.11 --only-binary apache-flink apache-flink==$(FLINK_VERSION)
	$(CLUSTER_PIP) install --no-deps --no-compile --target $@.build/jars apache-flink-libraries==$(FLINK_VERSION)
	cp -R $@.build/jars/pyflink/. $@.build/pyflink
	chmod +x $@.build/pyflink/bin/*.sh
	mv $@.build/pyflink $@ && rm -rf $@.build

# A program for $@: the one on the PATH, or else that of conda-forge's package $(1). Without either, its tests skip.
define program
	@if command -v $(@F) >/dev/null; then mkdir -p $(@D) && ln -sf "$$(command -v $(@F))" $@; \
	elif conda=$$(command -v micromamba || command -v mamba || command -v conda); then \
		"$$conda" create --yes --quiet --prefix $(dir $(@D)) --channel conda-forge '$(1)'; \
	else echo "Some tests need $(@F). Put it on the PATH, or install micromamba."; fi
endef

$(SEAWEEDFS):
	$(call program,seaweedfs)

# After SeaweedFS, since two installs at once would wait for each other's lock.
$(LLAMA_SERVER): | $(SEAWEEDFS)
	$(call program,llama.cpp=*=cpu*)

# What a worker with no network installs from: the packages that the staged wheel pins. Fetched again when pins change.
worker-wheels: install
	@mkdir -p $(WHEELS) && $(CLUSTER_PIP) freeze --exclude fimbeam > $(WHEELS)/pins.new
	@cmp -s $(WHEELS)/pins.new $(WHEELS)/pins || { \
		wheel=$$($(PYTHON) -c 'from fimbeam.pipeline.runners.staging import build_wheel as b; print(b("$(WHEELS)", ["gs"]))') && \
		$(CLUSTER_PIP) wheel --wheel-dir $(WHEELS) --constraint $(WHEELS)/pins.new "$$wheel" setuptools && \
		rm "$$wheel" && cp $(WHEELS)/pins.new $(WHEELS)/pins; }
