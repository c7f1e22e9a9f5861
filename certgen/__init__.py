"""Proof certificates for C numerical code."""
