"""Transforms and spectral solvers, at concrete sizes."""
