"""From the syntax tree and the claims to their Coq text. Trusted."""
