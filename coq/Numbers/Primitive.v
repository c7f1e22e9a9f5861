(** Primitive integers, whose operations cost a tenth of those on [Z]. Not trusted. *)
From Coq Require Import ZArith Lia Uint63.
Local Open Scope Z_scope.

Fixpoint low_bits (count : nat) (n : int) : Z :=
  match count with
  | S count =>
      if (n =? 0)%uint63 then 0
      else if is_even n then Z.double (low_bits count (n >> 1))
      else Z.succ_double (low_bits count (n >> 1))
  | O => 0
  end.

(** [to_Z], without the steps for leading zeros. *)
Definition unsigned : int -> Z := low_bits size.

Lemma unsigned_spec n : unsigned n = to_Z n.
Proof.
  assert (zero : forall count, to_Z_rec count 0 = 0).
  { induction count as [|count shorter]; [reflexivity|exact (f_equal Z.double shorter)]. }
  unfold unsigned, to_Z. generalize size. intros count. revert n.
  induction count as [|count shorter]; intros n; [reflexivity|]. cbn [low_bits].
  destruct (n =? 0)%uint63 eqn:is_zero; [now rewrite (eqb_correct _ _ is_zero), zero|].
  cbn [to_Z_rec]. rewrite shorter. now destruct (is_even n).
Qed.

Lemma masked n mask bits : 0 <= bits -> to_Z mask = Z.ones bits ->
  to_Z (n land mask) = to_Z n mod 2 ^ bits.
Proof. intros natural ones. now rewrite land_spec', ones, Z.land_ones. Qed.
