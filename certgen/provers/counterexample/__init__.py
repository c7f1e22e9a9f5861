"""Refutes claims about exact arithmetic by running the code on inputs that meet the hypotheses."""
