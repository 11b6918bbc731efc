PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PACKAGES := $(patsubst %/py.typed,%,$(wildcard */py.typed))

# uv is quick, and unlike pip it takes SPADE on Python 3.14.1 and later and on arm64 Linux.
# pip is the fallback for a machine where only pip has been told how to reach the packages.
# Only owlready2's parser is compiled. Optimising it would take most of the time, and gain little.
install_with = export CFLAGS='-O0 -g0'; $(BIN)/python -m uv pip install --quiet $(2) --constraint constraints.txt --editable $(1) \
	|| $(BIN)/python -m pip install --quiet --ignore-requires-python --constraint constraints.txt --editable $(1)

.PHONY: docs demo test pytest lint install installed-layout

demo: $(VENV)/.installed
	$(BIN)/ostend demo

# Pyright uses one core for a minute, so it runs beside the tests. A fault in either fails the whole.
test: $(VENV)/.installed-dev
	$(MAKE) --no-print-directory --keep-going --jobs=2 lint pytest

# Where PYTHONDONTWRITEBYTECODE is set, each process that a test starts would compile ostend again.
pytest: $(VENV)/.installed-dev
	$(BIN)/python -m compileall -q $(PACKAGES)
	$(BIN)/pytest --numprocesses auto --dist loadfile $(if $(filter-out 0,$(CI) $(SLOW)),,-m 'not slow')

lint: $(VENV)/.installed-dev installed-layout
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright --pythonpath $(BIN)/python
	PYTHONPATH=build/lint $(BIN)/lint-imports

# Pyright and import-linter follow imports through folders, so they need the source laid out as it is installed.
installed-layout:
	rm -rf build/lint && mkdir -p build/lint/ostend
	cp -Rp api/. $(filter-out api,$(PACKAGES)) build/lint/ostend

docs: $(VENV)/.installed-dev
	$(BIN)/mkdocs build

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
