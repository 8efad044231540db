PYTHON ?= python3
BIN := .venv/bin
EXTRAS ?= dev

.PHONY: demo test lint docs pictures snapshots bench simulate pango

demo: .venv/installed pango
	$(BIN)/reportgen build configs/flights.yaml

test: lint pango
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-$(EXTRAS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/installed
	$(BIN)/python scripts/references.py

pictures: .venv/installed pango
	$(BIN)/python scripts/pictures.py

snapshots: .venv/installed-$(EXTRAS)
	REPORTGEN_WRITE_SNAPSHOTS=1 $(BIN)/pytest -q tests/document/test_snapshots.py tests/document/test_sentences.py

bench: .venv/installed-$(EXTRAS) pango
	bash benchmarks/peers/setup.sh
	$(BIN)/python benchmarks/side_by_side.py
	$(BIN)/python benchmarks/shapes.py
	$(BIN)/python benchmarks/options.py
	$(BIN)/python benchmarks/portfolio.py

simulate: .venv/installed
	$(BIN)/python benchmarks/intervals.py
	$(BIN)/python benchmarks/alarms.py
	$(BIN)/python benchmarks/decline.py

pango: .venv/installed
	@$(BIN)/python -c "import weasyprint" >/dev/null 2>&1 || sh scripts/install-pango.sh

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-$(EXTRAS): .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[$(EXTRAS)]"
	touch $@
