"""From contract text to typed claims. Trusted."""
