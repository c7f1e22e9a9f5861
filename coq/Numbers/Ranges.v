(** Proves that a term lies in a range, from the ranges among the hypotheses. Not trusted. *)
From Coq Require Import ZArith QArith Reals Lra.
From Certgen Require Import Numbers.Enclosure.
Local Open Scope R_scope.

Ltac work_out n :=
  let value := eval compute in n in
  lazymatch value with Z0 => idtac | Zpos _ => idtac | Zneg _ => idtac end;
  progress change (IZR n) with (IZR value) in *.

(** Linear arithmetic and products of two factors, with the instance's sizes and the equations
    among the hypotheses put in. *)
Ltac from_ranges :=
  pose proof pi_between; unfold pi_below, pi_above in *; rewrite ?Q2R_make in *;
  repeat match goal with
         | _ : context [IZR ?n] |- _ => work_out n
         | |- context [IZR ?n] => work_out n
         end;
  first [ lra | subst; simpl powerRZ in *; try split_Rabs; repeat split; (lra || nra) ].
