# Each target does its own set-up in .venv. PYTHON is any Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check
INSTALL := $(PIP) install --quiet --constraint constraints.txt

# For `make ascend`. A repository is a URL or a path; without CANN_TAGS, every tag is read.
CANN_REPOS ?= https://github.com/hicann
OPS_NN ?= $(CANN_REPOS)/ops-nn
OPS_MATH ?= $(CANN_REPOS)/ops-math
OPS_CV ?= $(CANN_REPOS)/ops-cv
OPS_TRANSFORMER ?= $(CANN_REPOS)/ops-transformer
CANN_TAGS ?=
OP_PLUGIN ?= https://github.com/Ascend/op-plugin
OP_PLUGIN_BRANCHES ?= 7.3.0 26.0.0 26.1.0
PACKAGES ?= mindspore>=2.7 torch>=2.6 torch-npu>=2.6
hash := \#
at = $(if $(2),$(foreach ref,$(2),'git:$(1)$(hash)$(ref)'),'git:$(1)')
# ops-transformer lacks some of the other parts' tags, and may have none.
transformer_tags = $(notdir $(filter refs/%,$(shell \
  git ls-remote --tags --refs '$(OPS_TRANSFORMER)' $(or $(CANN_TAGS),'v[0-9]*'))))
with_transformer = $(if $(1),$(BIN)/opcat ingest $(call at,$(OPS_TRANSFORMER),$(1)) \
  --project cann --part ops-transformer,@echo 'Left out $(OPS_TRANSFORMER): it has no tag to read.')

.PHONY: run ascend test lint bench schema pins clean

run: $(VENV)/.runtime
	$(BIN)/opcat ingest pypi:mindspore
	$(BIN)/opcat when EmptyLike pin_memory

ascend: $(VENV)/.runtime
	$(BIN)/opcat ingest $(call at,$(OPS_NN),$(CANN_TAGS)) --project cann --part ops-nn
	$(BIN)/opcat ingest $(call at,$(OPS_MATH),$(CANN_TAGS)) --project cann --part ops-math
	$(BIN)/opcat ingest $(call at,$(OPS_CV),$(CANN_TAGS)) --project cann --part ops-cv
	$(call with_transformer,$(transformer_tags))
	$(BIN)/opcat ingest $(call at,$(OP_PLUGIN),$(OP_PLUGIN_BRANCHES)) --project op-plugin
	$(BIN)/opcat ingest $(foreach package,$(PACKAGES),'pypi:$(package)')
	$(BIN)/opcat stack npu::npu_rms_norm

test: $(VENV)/.dev
	$(BIN)/python -m pytest --numprocesses auto $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks $(ARGS)

schema: $(VENV)/.runtime
	$(BIN)/python -c 'from catalog.api.schema import schema; print(schema)' > docs/schema.graphql

# Pins the newest versions that pyproject.toml allows, resolved in an environment of their own.
pins:
	rm -rf $(VENV)/pins
	$(PYTHON) -m venv $(VENV)/pins
	$(VENV)/pins/bin/python -m pip install --quiet --editable '.[dev]'
	{ echo '# Written by `make pins`.'; \
	  $(VENV)/pins/bin/python -m pip list --format=freeze --exclude-editable \
	    --exclude pip --exclude setuptools; } > $(VENV)/pins/constraints.txt
	mv $(VENV)/pins/constraints.txt constraints.txt
	rm -rf $(VENV)/pins

clean:
	rm -rf $(VENV) dist .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache

$(VENV)/.created:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("opcat needs Python 3.11 or later; name one with: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.runtime: pyproject.toml constraints.txt $(VENV)/.created
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt $(VENV)/.created
	$(INSTALL) --editable '.[dev]'
	@touch $@ $(VENV)/.runtime
