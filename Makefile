PYTHON ?= python3
TORCH ?= 2.13.0
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed-torch-$(TORCH)

.PHONY: run test lint check-wheel

run: $(INSTALLED)
	$(BIN)/gdmfn app $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The wheel alone is installed, outside the checkout. Its dependencies are the environment's.
check-wheel: $(INSTALLED)
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir "$$scratch" .; \
	$(BIN)/python -m pip install --quiet --no-deps --target "$$scratch/site" "$$scratch"/*.whl; \
	$(BIN)/python -m tests.app.installed env PYTHONPATH="$$scratch/site" "$$scratch/site/bin/gdmfn"

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install "torch==$(TORCH)" -e ".[dev]"
	rm -f $(VENV)/.installed-*
	touch $@
