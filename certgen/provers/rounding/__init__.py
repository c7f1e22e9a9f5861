"""Bounds on rounding error. Python predicts the bound that `coq/Rounding/` then proves."""
