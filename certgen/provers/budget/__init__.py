"""Bounds on the distance from the machine's output to the true solution."""
