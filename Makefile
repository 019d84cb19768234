PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt

# Tests run one to a core, so each keeps its linear algebra to one thread.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1 \
	JUPYTER_PREFER_ENV_PATH=1 $(BIN)/python -m pytest -n auto

.PHONY: start test lint benchmark

# JupyterLab's options go in ARGS: make start ARGS="--no-browser --port 8899"
start: .venv/learner
	$(BIN)/mlnotes start $(ARGS)

test: .venv/developer
	$(PYTEST) tests
	$(PYTEST) --dist loadscope --nbval --nbval-current-env solutions
	$(PYTEST) --dist loadscope --nbval-lax --nbval-current-env notebooks

lint: .venv/developer
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/developer
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("mlnotes needs Python 3.11 or later. Name one: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv

.venv/learner: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable .
	@touch $@

.venv/developer: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable '.[dev]'
	@touch $@ .venv/learner
