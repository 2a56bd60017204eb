PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/.run
	$(BIN)/cutline serve $(ARGS)

test: .venv/.test
	$(BIN)/pytest $(ARGS)

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

# The accessibility scanner. Without it, that one browser test is skipped.
.venv/.axe: | $(BIN)/python
	npm install --silent --no-save --no-package-lock --prefix .venv axe-core
	@touch $@

# Firefox's driver, which Debian doesn't package. Without it, the tests in Firefox are skipped.
.venv/.gecko: | $(BIN)/python
	command -v geckodriver || micromamba create --quiet --yes --prefix $(CURDIR)/.venv/gecko --channel conda-forge geckodriver
	@touch $@

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.test .venv/.lint .venv/.bench .venv/.spark: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
