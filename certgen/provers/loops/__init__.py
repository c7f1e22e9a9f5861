"""Proofs for all sizes, by symbolic execution with a summary of each loop."""
