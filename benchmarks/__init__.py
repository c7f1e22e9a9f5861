"""Times certgen and its peers. `python -m benchmarks --help` says how."""
