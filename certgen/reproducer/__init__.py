"""A C program that shows a refutation on the real compiler. No verdict depends on it."""
