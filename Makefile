PYTHON ?= python3
MODEL ?= HuggingFaceTB/SmolLM2-135M-Instruct
BIN := .venv/bin

.PHONY: demo test lint lock

demo: .venv/ready
	$(BIN)/tigdata simulate --matches 30 --seed 1 --state-every 10 -o demo/frames.parquet
	$(BIN)/tigdata relabel demo/frames.parquet -o demo/labelled.parquet --priorities paper
	$(BIN)/tigdata bundle demo/labelled.parquet -o demo/bundle
	$(BIN)/tigdata validate demo/bundle
	$(BIN)/tigdata view demo/labelled.parquet -o demo/matches.html
	$(BIN)/tigbench run --model $(MODEL) --task tig_macro_choice --bundle demo/bundle --limit 20 -o demo/run
	$(BIN)/tigbench report demo/run --bundle demo/bundle -o demo/report.html

test: .venv/ready
	$(BIN)/pytest -n 2 --dist loadgroup

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

# lm-eval gets a copy of the task files, even from an editable install.
.venv/ready: pyproject.toml constraints.txt $(wildcard tig_bench/tasks/*.yaml)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable ".[dev]"
	touch $@
