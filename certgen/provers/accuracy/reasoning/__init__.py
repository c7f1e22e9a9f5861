"""Reasoning about numbers: identities, signs, instances of hypotheses and case splits."""
