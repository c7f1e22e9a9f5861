(** The rows of a [double **] on entry: one object for each. Trusted. *)
From Coq Require Import ZArith List.

Definition copies {A : Type} (count : Z) (copy : Z -> A) : list A :=
  map (fun r => copy (Z.of_nat r)) (seq 0 (Z.to_nat count)).
