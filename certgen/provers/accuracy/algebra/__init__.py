"""Data: rational functions, rules in one variable, and derivations."""
