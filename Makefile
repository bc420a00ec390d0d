PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable
# mypy and import-linter don't follow setuptools' package-dir, so they check a tree of links laid out as installed.
INSIDE := cli client dashboard models scheduler worker
TREE := build/tree

.PHONY: run test lint pins

run: .venv/installed
	@$(BIN)/puzzlemill solve examples

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 5 --dist worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(TREE)/puzzlemill && mkdir -p $(TREE)/puzzlemill
	ln -s $(addprefix ../../../,$(wildcard puzzlemill/*) $(INSIDE)) $(TREE)/puzzlemill
	cd $(TREE) && ../../$(BIN)/mypy --config-file ../../pyproject.toml
	cd $(TREE) && ../../$(BIN)/lint-imports --no-logo ../../pyproject.toml

# Needs uv.
pins:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-annotate --no-header \
		pyproject.toml --output-file constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	@touch $@ .venv/installed
