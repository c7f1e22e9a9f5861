"""Derivations as Coq, as SMT-LIB and as notes for people."""
