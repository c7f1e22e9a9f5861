"""The limits on input. `docs/c-dialect.md` lists them."""

FILE_BYTES = 8 << 20
TOKENS = 1_000_000
"""In one file and its headers, after preprocessing."""
BRACKET_DEPTH = 256
TREE_DEPTH = 1000
"""Of one function's syntax. Each term of a sum and each `else if` adds one."""
BY_VALUE_SCALARS = 256
"""In a struct that is passed or returned by value."""
COMPILER_SECONDS = 30
COMPILER_BYTES = 1 << 30
PREPROCESSED_BYTES = 32 << 20
