PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test lint bundled

demo: $(VENV)/.base
	$(BIN)/baobian score examples/reviews.csv -o demo/scored.xlsx --aspects --force
	$(BIN)/baobian report examples/reviews.csv -o demo/report.html --by product --force

test: $(VENV)/.dev
	$(BIN)/pytest -q -m "not browser and not spark"

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bundled DATA=folder; docs/accuracy.md describes the folder.
bundled: $(VENV)/.dev
	$(BIN)/python -m bundling $(DATA)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[train,syntax,serve,spark,dev]"
	@touch $@ $(VENV)/.base
