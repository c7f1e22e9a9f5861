# `make check` certifies the examples and `make test` runs the tests. Both install what they need.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
EXAMPLES := $(patsubst examples/%.c,example-%,$(wildcard examples/*.c))

check: $(EXAMPLES)

$(EXAMPLES): example-%: .venv/installed tools
	"$(BIN)/certgen" emit examples/$*.c -o build/examples/$*.cert
	$(MAKE) -C build/examples/$*.cert check

test: library test-tools
	"$(BIN)/pytest" -n $(JOBS) --dist worksteal

# BENCH selects rows: see docs/performance.md.
bench: library
	@sh scripts/install-tools.sh bench
	"$(BIN)/python" -m benchmarks $(BENCH)

lint: .venv/installed
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

library: .venv/installed tools
	"$(BIN)/certgen" doctor --build

# The library and the examples on another Coq, in a Debian root under build/. Needs root.
SUITE ?= trixie
test-newer-coq: .venv/installed
	@sh scripts/install-tools.sh debootstrap
	PIP="$(BIN)/pip" sh scripts/test-in-debian.sh $(SUITE)

# `make check` and `make test` from nothing, in a new Debian 12 root under build/. Needs root.
test-clean-debian:
	@sh scripts/install-tools.sh debootstrap
	sh scripts/test-clean-debian.sh

tools:
	@sh scripts/install-tools.sh check

test-tools: tools
	@sh scripts/install-tools.sh test

.venv/installed: pyproject.toml
	@PYTHON="$(PYTHON)" sh scripts/install-tools.sh python
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet --editable '.[dev]'
	@touch $@

clean:
	rm -rf build dist
	$(MAKE) -C coq clean

.PHONY: check test bench lint library test-newer-coq test-clean-debian tools test-tools clean $(EXAMPLES)
.NOTPARALLEL:
