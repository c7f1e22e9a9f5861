"""Finds finite differences, quadrature rules and time steps in code with no contract."""
