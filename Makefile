# Each target sets up what it needs in $(VENV), once. Pass flags as in: make train ARGS="--game stud8"
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=loadfile

EXTRAS_core := test
EXTRAS_benchmarks := benchmarks
EXTRAS_docs := docs
EXTRAS_all := test,lint,benchmarks,ray,rllib,sb3,tianshou,torchrl,video

.PHONY: test train exhaustive integration lint docs benchmark

test: $(VENV)/installed-core
	$(PYTEST) $(ARGS)

train: $(VENV)/installed-core
	$(BIN)/sevens train $(ARGS)

exhaustive: $(VENV)/installed-core
	$(PYTEST) -m exhaustive $(ARGS)

integration: $(VENV)/installed-all
	$(PYTEST) tests/integration $(ARGS)

# With every extra, since mypy reads the libraries that the adapters import.
lint: $(VENV)/installed-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The manual as a website, in site/. A broken link or a docstring that does not parse is an error.
docs: $(VENV)/installed-docs
	$(BIN)/mkdocs build --strict $(ARGS)

benchmark: $(VENV)/installed-benchmarks
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into $(VENV). The first time, this takes a few minutes."
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[$(EXTRAS_$*)]"
	@touch $@
