# Each target sets up what it needs in .venv, at the versions in constraints.txt.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
BIOME := npx --yes @biomejs/biome@2.6.11
REDOCLY := REDOCLY_TELEMETRY=off REDOCLY_SUPPRESS_UPDATE_NOTICE=true npx --yes @redocly/cli@2.83.0

.PHONY: run test quick lint format openapi bench bench-readers bench-scale constraints

run: .venv/.run
	$(BIN)/highlow serve

# Many tests wait for a timeout or another process, so a third worker pays off even on two cores.
test: .venv/.dev
	$(BIN)/pytest --numprocesses 3 --dist worksteal $(ARGS)

quick: .venv/.dev
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "not postgres" tests/rules tests/services tests/web/routes \
		tests/web/http $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-logo
	$(BIOME) ci --error-on-warnings
	$(REDOCLY) lint --extends recommended-strict openapi/openapi.json

format: .venv/.dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	$(BIOME) check --write

openapi: .venv/.run
	$(BIN)/highlow openapi > openapi/openapi.json

bench: .venv/.dev
	$(BIN)/python -m benchmarks.throughput $(ARGS)

bench-readers: .venv/.dev
	$(BIN)/python -m benchmarks.readers $(ARGS)

bench-scale: .venv/.dev
	$(BIN)/python -m benchmarks.scale $(ARGS)

# Pins the newest versions that pyproject.toml allows.
constraints:
	rm -rf .venv
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Highlow needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[postgres]"
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[dev]"
	@touch $@ .venv/.run
