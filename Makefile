# Each target sets up what it needs in $(VENV), once. Pass flags as in: make train ARGS="--game stud8"
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
AGILERL_VENV ?= $(VENV)-agilerl
VERIFIERS_VENV ?= $(VENV)-verifiers
GAME ?= passing
CHAMPION := agents/sevens_agents/champions/$(GAME)
STAGE := runs/champion-$(GAME)
train_stage = $(BIN)/sevens train $(if $(wildcard $1/config.toml),--resume $1,--config $2 --run-dir $1)
exploit_stage = $(BIN)/sevens exploit $(if $(wildcard $1-exploiter/config.toml),--resume,$1 \
	--from-weights --steps 10700000 --shards 2 --processes 2 --seed $2 --run-dir) $1-exploiter
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=loadfile

EXTRAS_core := test
EXTRAS_benchmarks := benchmarks
EXTRAS_docs := docs
EXTRAS_all := test,lint,benchmarks,browser,openspiel,ray,rllib,sb3,tianshou,torchrl,video

.PHONY: test train champion adaptive exhaustive integration agilerl verifiers lint docs benchmark

test: $(VENV)/installed-core
	$(PYTEST) $(ARGS)

train: $(VENV)/installed-core
	$(BIN)/sevens train $(ARGS)

# Trains a game's champion again, stage by stage, or goes on with it: make champion GAME=stud8
champion: $(VENV)/installed-core
ifeq ($(GAME),mini)
	$(BIN)/sevens solve --target 0.001 --run-dir $(STAGE)
else
	$(call train_stage,$(STAGE)-1,$(CHAMPION).toml)
	$(call train_stage,$(STAGE)-2,$(CHAMPION).second.toml)
endif
ifeq ($(GAME),passing)
	$(call exploit_stage,$(STAGE)-2,202)
	$(call train_stage,$(STAGE)-3,$(CHAMPION).third.toml)
	$(call exploit_stage,$(STAGE)-3,204)
	$(call train_stage,$(STAGE)-4,$(CHAMPION).fourth.toml)
endif

# Makes the adaptive player again in runs/adaptive, or goes on with it.
adaptive: $(VENV)/installed-core
	$(BIN)/sevens adapt $(ARGS)

exhaustive: $(VENV)/installed-all
	$(PYTEST) -m exhaustive $(ARGS)
	$(if $(ARGS),,$(PYTEST) -m exhaustive tests/integration)
	$(if $(ARGS),,.ci/versions oldest)

integration: $(VENV)/installed-all
	$(PYTEST) tests/integration $(ARGS)

# AgileRL conflicts with TorchRL and with the newest PettingZoo, so it has its own environment.
agilerl: $(AGILERL_VENV)/installed
	OMP_NUM_THREADS=1 $(AGILERL_VENV)/bin/pytest tests/integration/test_agilerl.py $(ARGS)

verifiers: $(VERIFIERS_VENV)/installed
	OMP_NUM_THREADS=1 $(VERIFIERS_VENV)/bin/python -m pytest tests/integration/test_verifiers.py $(ARGS)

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

# It takes an older PettingZoo and TensorDict, and a newer Gymnasium than RLlib allows.
# AgileRL 2.58 imports peft, though it does not list it as a dependency.
$(AGILERL_VENV)/installed: pyproject.toml constraints.txt constraints-agilerl.txt
	@echo "Installing into $(@D). The first time, this takes a few minutes."
	$(PYTHON) -m venv $(@D)
	grep -Ev '^(gymnasium|pettingzoo|tensordict)==' constraints.txt > $(@D)/constraints.txt
	$(@D)/bin/pip install --quiet --no-compile --constraint $(@D)/constraints.txt \
		--constraint constraints-agilerl.txt --editable . agilerl peft pytest
	@touch $@

# Its many dependencies stay out of $(VENV), whose own it reads instead of installing them again.
$(VERIFIERS_VENV)/installed: constraints-verifiers.txt $(VENV)/installed-core
	$(BIN)/python -m venv --without-pip $(@D)
	$(BIN)/python -c 'import site; print(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")' \
		> $$(echo $(@D)/lib/*/site-packages)/core.pth
	$(@D)/bin/python -m pip install --quiet --no-compile --constraint constraints.txt \
		--constraint constraints-verifiers.txt verifiers
	@touch $@
