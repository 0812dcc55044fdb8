PYTHON ?= python3
VENV ?= .venv
SCRIPTS := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
BIN := $(VENV)/$(SCRIPTS)

NEWEST_PYTHON ?= python3.15
NEWEST_VENV ?= .venv-newest
LOWEST_PYTHON ?= python$(shell sed -n 's/^requires-python = ">=\(.*\)"/\1/p' pyproject.toml)
LOWEST_VENV ?= .venv-lowest

.PHONY: demo test test-newest test-lowest lint bench bench-findings bench-leaks test-integrations test-stores

demo: $(VENV)/.installed
	$(BIN)/reporter demo

# A file's tests stay in one process, so that its fixtures are built once.
test: $(VENV)/.installed-test
	$(BIN)/python -m pytest --numprocesses logical --dist loadfile

# --assume-new installs every time, as there may be new releases.
test-newest:
	$(MAKE) test --assume-new pyproject.toml VENV=$(NEWEST_VENV) PYTHON=$(NEWEST_PYTHON) \
		UPGRADE="--upgrade --upgrade-strategy eager"

test-lowest:
	$(MAKE) test VENV=$(LOWEST_VENV) PYTHON=$(LOWEST_PYTHON) PINS=$(LOWEST_VENV)/floors.txt

lint: $(VENV)/.installed-test $(VENV)/.installed-lint node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

bench: $(VENV)/.installed-test $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.parts
	$(BIN)/python -m benchmarks.tables
	$(BIN)/python -m benchmarks.shapes
	$(BIN)/python -m benchmarks.many_classes

bench-leaks: $(VENV)/.installed-test
	$(BIN)/python -m benchmarks.leaks

bench-findings: $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks.findings_real
	$(BIN)/python -m benchmarks.findings_photos
	$(BIN)/python -m benchmarks.findings
	$(BIN)/python -m benchmarks.findings_labels
	$(BIN)/python -m benchmarks.selection
	$(BIN)/python -m benchmarks.verdicts

# Ultralytics brings torch and the other OpenCV, so it gets an environment of its own.
test-integrations: .venv-integrations/.installed
	.venv-integrations/$(SCRIPTS)/python -m pytest -m integration tests/integrations

# Needs Postgres's own programs, such as Debian's postgresql.
test-stores: $(VENV)/.installed-test $(VENV)/.installed-stores
	$(BIN)/python -m pytest -m integration tests/tracking

.venv-integrations/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-integrations
	.venv-integrations/$(SCRIPTS)/python -m pip install --quiet --editable ".[integrations]" pytest
	touch $@

node_modules: package.json
	npm install --silent --no-audit --no-fund
	touch $@

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/floors.txt: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -c "import tomllib; \
		project = tomllib.load(open('pyproject.toml', 'rb'))['project']; \
		needed = project['dependencies'] + project['optional-dependencies']['cluster']; \
		print('\n'.join(needed).replace('>=', '=='))" > $@

$(VENV)/.installed: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# These two references ask for opencv-python, which would overwrite the headless build.
$(VENV)/.installed-test: pyproject.toml $(PINS) | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable ".[test]" $(UPGRADE) $(addprefix --constraint ,$(PINS))
	$(BIN)/python -m pip install --quiet --no-deps lvis==0.5.3 tidecv==1.0.1
	touch $@

$(VENV)/.installed-%: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
