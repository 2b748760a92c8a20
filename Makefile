PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-detect lint

demo: .venv/has-train
	$(BIN)/ripeline demo

# One thread a worker: the tests' matrices are too small to gain from more.
test: .venv/has-test
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile

# PyTorch has an environment of its own, so that `make test` shows that nothing else needs it.
test-detect: .venv-detect/ready
	OMP_NUM_THREADS=1 .venv-detect/bin/pytest -q tests/export/finders tests/export/teachers tests/export/features/test_mobilenet.py tests/export/test_default_recipe.py

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/has-%: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@

.venv-detect/ready: pyproject.toml
	$(PYTHON) -m venv .venv-detect
	.venv-detect/bin/pip install --quiet --editable ".[test,detect]"
	touch $@
