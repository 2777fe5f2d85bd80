PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraints constraints.txt

.PHONY: demo quick test lint bench docs

demo: .venv/.product
	$(BIN)/firehorizon demo

quick: .venv/.test
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile -q -m "not slow"

test: .venv/.test
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 4 --dist loadfile --no-loadscope-reorder

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@# mypy does not follow `package-dir`, so it is shown the installed layout as a folder of links.
	rm -rf build/typed && mkdir -p build/typed/firehorizon
	ln -s "$(CURDIR)"/firehorizon/*.py "$(CURDIR)"/models "$(CURDIR)"/orchestration "$(CURDIR)"/warehouse build/typed/firehorizon
	cd build/typed && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache

bench: .venv/.bench
	$(BIN)/python -m benchmarks $(ROWS)

docs: .venv/.product
	$(BIN)/python -m firehorizon.orchestration.reference docs

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 12) else "Python 3.12 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable .
	@touch $@

.venv/.test .venv/.bench: .venv/.%: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable '.[excel,grib,jags,postgres,s3]' --group $*
	@touch $@ .venv/.product
