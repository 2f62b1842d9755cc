PYTHON ?= python3
BIN := .venv/bin
# Only linting needs Node. The scripts in quantlab/ui/static run as they are.
BIOME := npx --yes @biomejs/biome@2.6.11
TSC := npx --yes --package typescript@7.1.2 tsc

.PHONY: run test test-lowest lint

run: .venv/installed
	$(BIN)/quantlab $(ARGS)

test: .venv/installed
	$(BIN)/pytest -n 3 --dist worksteal $(ARGS)

# The tests that lean most on other libraries. ARGS=tests adds all the others.
LOWEST_TESTS := quantlab tests/counts/test_engines.py tests/designs/test_against_r.py \
	tests/designs/test_properties.py tests/readers/test_samples.py tests/readers/test_faults.py \
	tests/released/test_library.py tests/test_docs.py tests/test_notebook.py

test-lowest: build/lowest/installed
	build/lowest/bin/pytest -n 2 --dist worksteal $(LOWEST_TESTS) $(ARGS)

build/lowest/installed: pyproject.toml
	$(PYTHON) -m venv --clear build/lowest
	sed -n '/^dependencies/,/^]/s/^ *"\(.*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml > build/lowest/floors.txt
	build/lowest/bin/pip install --quiet --no-compile -r build/lowest/floors.txt -e ".[test]"
	touch $@

lint: .venv/installed
	$(BIN)/pip install --quiet -e ".[lint]"
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIOME) ci
	$(TSC) --project jsconfig.json

.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "quantlab needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	touch $@
