"""Proofs of what is left of a claim once the code is gone: algebra, signs and error bounds."""
