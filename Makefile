PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# uv is quick, and unlike pip it takes SPADE on Python 3.14.1 and later and on arm64 Linux.
# pip is the fallback for a machine where only pip has been told how to reach the packages.
# Only owlready2's parser is compiled. Optimising it would take most of the time, and gain little.
install_with = export CFLAGS='-O0 -g0'; $(BIN)/python -m uv pip install --quiet $(2) --constraint constraints.txt --editable $(1) \
	|| $(BIN)/python -m pip install --quiet --ignore-requires-python --constraint constraints.txt --editable $(1)

.PHONY: demo test lint install

demo: $(VENV)/.installed
	$(BIN)/ostend demo

test: lint
	$(BIN)/pytest --numprocesses auto --dist loadfile

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright --pythonpath $(BIN)/python
	$(BIN)/lint-imports

install: $(VENV)/.installed

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "ostend needs Python 3.11 or later; set PYTHON")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(call install_with,.)
	touch $@

# The tests start hundreds of processes, which must not each compile what they import.
$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(call install_with,'.[dev]',--compile-bytecode)
	touch $@ $(VENV)/.installed
