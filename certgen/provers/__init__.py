"""One prover for each kind of claim. Untrusted: Coq checks all that they find."""
