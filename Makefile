PYTHON ?= python3
JOBS ?= 2
RECORDS ?= $(basename $(notdir $(wildcard notebooks/results/*.json)))
BIN := .venv/bin
VENV := .venv/.installed
PYTEST := $(BIN)/pytest -q --numprocesses $(JOBS)

# One thread in each process: results then do not depend on the number of cores.
export OMP_NUM_THREADS := 1
export OPENBLAS_NUM_THREADS := 1
export MKL_NUM_THREADS := 1

.PHONY: book html quick test lint nbval test-install paper venv clean
.NOTPARALLEL:

# Run every chapter, then build _build/html.
book: $(VENV)
	$(BIN)/python -m tools.chapters
	$(BIN)/python -m tools.site

# Build _build/html from the notebooks as they are.
html: $(VENV)
	$(BIN)/python -m tools.site

# The inner loop: the core, every public name's example and the released surface. It needs no data.
quick: lint
	$(PYTEST) --dist worksteal -m "not (slow or real_data)" \
		puc_lib tests/paper tests/released tests/test_*.py

# Changes no notebook, so nbval compares a new run with the stored outputs.
test: lint nbval html
	$(PYTEST) --dist worksteal -m "not install"

lint: $(VENV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# loadfile keeps the cells of one notebook in one kernel.
nbval: $(VENV)
	$(PYTEST) --dist loadfile --nbval --nbval-current-env notebooks/*.ipynb

# Install from a wheel and from git, each in a new environment. Needs a package index.
test-install: $(VENV)
	$(PYTEST) -m install tests/book/test_install.py

# Recompute every record from the real data, downloading it if need be, then the book.
paper: $(VENV)
ifneq ($(findstring network,$(RECORDS)),)
	@$(BIN)/python -c 'import importlib.util, sys; importlib.util.find_spec("torch") or \
		sys.exit("The records of the network need PyTorch: $(BIN)/pip install torch==2.13.0")'
endif
	set -e; for record in $(RECORDS); do \
		$(BIN)/puc reproduce $$record --jobs $(JOBS) --out notebooks/results; \
	done
	$(MAKE) book

venv: $(VENV)

$(VENV): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and \
		"The pinned packages need Python 3.11 to 3.14: try make PYTHON=python3.14")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --editable .
	touch $@

clean:
	rm -rf _build
