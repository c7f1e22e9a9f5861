"""Proof certificates for C numerical code. The Python interface is `certgen.api`."""

__version__ = "0.1.0"
