(** Short forms in which a certificate prints a syntax tree, so that it reads beside the source.
    Trusted. Each stands for one constructor. Operators are always written in parentheses. *)
From Certgen Require Import C.Syntax.

Notation "$ x" := (Evar x) (at level 0, x at level 0, only parsing).
Notation "x <- e" := (Sset x e) (at level 80, only parsing).
Notation literal p q := (Ereal p q (Rational q)) (only parsing).

Notation "a +[ t ] b" := (Eint_op Iadd t a b) (at level 50, only parsing).
Notation "a -[ t ] b" := (Eint_op Isub t a b) (at level 50, only parsing).
Notation "a *[ t ] b" := (Eint_op Imul t a b) (at level 50, only parsing).
Notation "a /[ t ] b" := (Eint_op Idiv t a b) (at level 50, only parsing).

Notation "a +.[ p ] b" := (Ereal_op Fadd p a b) (at level 50, only parsing).
Notation "a -.[ p ] b" := (Ereal_op Fsub p a b) (at level 50, only parsing).
Notation "a *.[ p ] b" := (Ereal_op Fmul p a b) (at level 50, only parsing).
Notation "a /.[ p ] b" := (Ereal_op Fdiv p a b) (at level 50, only parsing).
