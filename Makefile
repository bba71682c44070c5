PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo app test quick lint docs bundled bench

demo: $(VENV)/.base
	$(BIN)/baobian score examples/reviews.csv -o demo/scored.xlsx --aspects --force
	$(BIN)/baobian report examples/reviews.csv -o demo/report.html --by product --force

app: $(VENV)/.serve
	$(BIN)/baobian app

test: $(VENV)/.dev
	$(BIN)/pytest -q -m "not browser and not spark"

quick: $(VENV)/.dev
	$(BIN)/pytest -q -m "not slow and not browser and not spark"

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Writes the manual to build/manual. A broken link or an unlisted page fails it.
docs: $(VENV)/.dev
	$(BIN)/mkdocs build --strict

# make bundled DATA=folder; docs/bundling.md describes the folder.
bundled: $(VENV)/.dev
	$(BIN)/python -m bundling $(DATA)

# make bench DATA=folder writes tables of speed and memory, and a plot, to runs/bench. Run nothing else meanwhile.
bench: $(VENV)/.dev
	$(INSTALL) ".[bench]"
	mkdir -p runs/bench
	$(BIN)/python -m benchmarks.speed $(DATA) --split test > runs/bench/speed.md
	$(BIN)/python -m benchmarks.kernels $(DATA) --split test > runs/bench/kernels.md
	$(BIN)/python -m benchmarks.growth $(DATA) > runs/bench/growth.md
	$(BIN)/python -m benchmarks.footprint > runs/bench/footprint.md
	$(BIN)/python -m benchmarks.encoder --plot runs/bench/encoder.png > runs/bench/encoder.md

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

$(VENV)/.serve: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[serve]"
	@touch $@ $(VENV)/.base

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[train,syntax,serve,spark,docs,dev]"
	@touch $@ $(VENV)/.base
