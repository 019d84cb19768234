PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt

# Tests run one to a core, so each keeps its linear algebra to one thread.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1 \
	JUPYTER_PREFER_ENV_PATH=1 $(BIN)/python -m pytest

.PHONY: start test lint benchmark

# JupyterLab's options go in ARGS: make start ARGS="--no-browser --port 8899"
start: .venv/learner
	$(BIN)/mlnotes start $(ARGS)

# Jupyter picks a kernel's ports before the kernel binds them, so two that start together can clash.
# A test is run again for that error alone. nbval needs all of a notebook's cells in one process.
test: .venv/developer
	$(PYTEST) -n auto --dist loadfile --no-loadscope-reorder \
		--reruns 2 --only-rerun "Kernel died before replying" \
		--nbval --nbval-current-env tests solutions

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
