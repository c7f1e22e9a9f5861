"""Error bounds, from Taylor expansions with sharp remainders."""
