"""The certificate folder: deriving it, storing it, and checking it."""
