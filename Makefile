# Each target sets up what it needs, in a virtual environment of its own under .venv/.

PYTHON ?= python3

.PHONY: demo test

demo: .venv/demo/ready
	.venv/demo/bin/slqa ask "Who did Jack Swigert replace?" examples/apollo

test: .venv/test/ready
	.venv/test/bin/ruff check .
	.venv/test/bin/ruff format --check .
	.venv/test/bin/mypy
	OMP_NUM_THREADS=1 .venv/test/bin/pytest --numprocesses 2 --dist loadfile

.venv/demo/ready: pyproject.toml
	$(PYTHON) -m venv .venv/demo
	.venv/demo/bin/pip install --quiet --no-compile --editable .
	touch $@

.venv/test/ready: pyproject.toml
	$(PYTHON) -m venv .venv/test
	.venv/test/bin/pip install --quiet --no-compile torch==2.13.0
	.venv/test/bin/pip install --quiet --no-compile --editable ".[cluster,haystack,mcp,serve,test,train]"
	touch $@
