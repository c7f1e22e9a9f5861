"""Rounding for all sizes: the loops prover on the numbers of one machine."""
