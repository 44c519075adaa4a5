# The first supported interpreter on PATH; choose another with `make PYTHON=...`.
SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11 python; do \
	$$p -c '$(SUPPORTED)' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
READY := .venv/ready
# uv, where it is on PATH, installs several times as fast as pip.
INSTALL := $(if $(shell command -v uv),uv pip install --python $(BIN)/python,$(BIN)/python -m pip install --no-compile)
# Three processes keep two cores busy while one waits for a server or a browser.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n 3

.PHONY: run test long quick lint ui lock

run: $(READY)
	$(BIN)/python -m dialexp $(ARGS)

test: $(READY)
	$(PYTEST) -m "not long" $(ARGS)

long: $(READY)
	$(PYTEST) -m long $(ARGS)

quick: $(READY)
	$(PYTEST) -m "not slow and not long" $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy

ui: $(READY)
	$(BIN)/python -m dialexp ui

# Needs uv.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

# Without bytecode, importing MLflow takes four times as long. The solver and the patterns of keys are compiled here too, so that no run waits for them.
$(READY): pyproject.toml requirements.lock
	@test -n "$(PYTHON)" || { echo "dialexp needs Python 3.11 to 3.13: install one, or run make PYTHON=/path/to/python"; exit 1; }
	@echo "Setting up .venv (once, a few minutes)"
	$(PYTHON) -m venv .venv
	$(INSTALL) --quiet --no-deps --requirement requirements.lock
	$(INSTALL) --quiet --no-deps --no-build-isolation --editable .
	$(BIN)/python -m compileall -qq -j 0 -x '/tests/' .venv/lib dialexp & \
	$(BIN)/python -c "from dialexp.solver.path import warm_up; warm_up()" && \
	$(BIN)/python -c "from dialexp.masking.forms import scanner; scanner()" && wait
	touch $@
