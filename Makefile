PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint setup

run: setup
	$(BIN)/python main.py

test: setup
	$(BIN)/python -m pytest -n 2

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

setup:
	@PYTHON="$(PYTHON)" sh .ci/system-packages
	@$(MAKE) --silent .venv/ready

# Only the dependencies are installed. The checkout runs as it stands.
.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -c "import tomllib; p = tomllib.load(open('pyproject.toml', 'rb'))['project']; print(*p['dependencies'], *p['optional-dependencies']['dev'], sep='\n')" > .venv/requirements.txt
	$(BIN)/python -m pip install --requirement .venv/requirements.txt
	touch $@
