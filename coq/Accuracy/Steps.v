(** Loads all that a generated lemma about accuracy needs, and imports none of it: such lemmas
    import it in a section of their own. Not trusted. *)
From Coq Require Lra Lia QArith.
From Certgen Require Accuracy.Algebra Accuracy.Derivatives Accuracy.Integrals Accuracy.Newton
  Accuracy.Stencil.
