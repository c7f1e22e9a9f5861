(** A contract's [c * a] and [\mean(a)]. Trusted. *)
From Coq Require Import ZArith Reals List.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier.

Definition scaled (factor : C) (a : vector) : vector := fun index => Cmult factor (a index).

Definition mean (shape : list Z) (a : vector) : C :=
  Cmult (/ IZR (cell_count shape))%R (sum_over shape a).
