"""Runs syntax trees as `coq/C/Semantics.v` does, in any domain of reals. Not trusted."""
