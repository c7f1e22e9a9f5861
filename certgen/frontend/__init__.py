"""From C source to the syntax tree. Trusted."""
