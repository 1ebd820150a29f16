PYTHON ?= python3
BIN := .venv/bin

# Use the series beside the checkout, where they are, and download nothing.
ifneq ($(wildcard ../shared/data/keds),)
export DGM_DATA_DIR ?= $(abspath ../shared/data/keds)
endif

.PHONY: run test lint benchmark pictures requirements

run: .venv/.installed
	$(BIN)/dgm serve --open $(ARGS)

test: .venv/.installed-dev
	$(BIN)/python -m tests.prerequisites
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/.installed-dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --no-install biome ci --error-on-warnings
	npx --no-install tsc

benchmark: .venv/.installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

pictures: .venv/.installed-dev
	$(BIN)/python -m tests.prerequisites
	$(BIN)/python -m docs.pictures

COMPILE := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
requirements: .venv/.installed-dev
	$(COMPILE) -o requirements.txt
	$(COMPILE) --extra redis --constraint requirements.txt -o requirements-redis.txt
	$(COMPILE) --extra redis --extra dev --constraint requirements-redis.txt -o requirements-dev.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "dgm needs Python 3.11 or newer: set PYTHON")'
	$(PYTHON) -m venv .venv

.venv/.installed: requirements.txt pyproject.toml | $(BIN)/python
	@echo "Installing into .venv; this takes a minute, once."
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	@touch $@

.venv/.installed-dev: requirements-dev.txt .venv/.installed
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	@touch $@

node_modules/.installed: package-lock.json | .venv/.installed-dev
	$(BIN)/python -m tests.prerequisites node
	npm ci --silent
	@touch $@
