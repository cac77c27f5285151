# Each target does its own set-up in .venv. PYTHON is any Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check
INSTALL := $(PIP) install --quiet --constraint constraints.txt

.PHONY: run test lint bench schema pins clean

run: $(VENV)/.runtime
	$(BIN)/opcat ingest pypi:mindspore
	$(BIN)/opcat when EmptyLike pin_memory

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
