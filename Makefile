# Needs only Python 3.11 or later. Examples:
#   make demo ARGS="--task spans"
#   make test PYTHON=python3.12
#   make test ARGS="-n 0 tests/core"
PYTHON ?= python3
VENV := .venv
PIP := $(VENV)/bin/python -m pip install -c constraints.txt

AXE := axe-core@4.14.1

# A test process for each core, with one numeric thread. Each takes whole files, in order, so that a file's
# fixtures are made once.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 TOKENIZERS_PARALLELISM=false
SIDE_BY_SIDE := -n logical --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: demo test dev axe

demo: $(VENV)/.installed
	$(VENV)/bin/dreamlabel $(if $(findstring --task,$(ARGS)),demo,label) $(ARGS)

test: dev
	$(ONE_THREAD) $(VENV)/bin/python -m pytest $(SIDE_BY_SIDE) $(ARGS)

dev: $(VENV)/.installed-dev

# The page's accessibility checker. It needs npm; without it, one test skips.
axe:
	npm install --prefix . --no-save --no-package-lock --ignore-scripts --no-audit --no-fund $(AXE)

$(VENV)/.installed: pyproject.toml constraints.txt | $(VENV)/bin/pip
	$(PIP) -e .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(VENV)/bin/pip
	$(PIP) -e '.[dev]'
	@touch $(VENV)/.installed $@

# pip is the last thing that venv makes, so a half-made environment is made again.
$(VENV)/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "dreamlabel needs Python 3.11 or later, and '$(PYTHON)' is older or missing." >&2; \
		echo "Name a newer one: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; \
		exit 1; }
	$(PYTHON) -m venv $(VENV)
