(** Estimates in units of a product of powers of the parameters. Not trusted.

    Intervals forget that [1 / h^2] and [-2 / h^2] vary together, and so cannot keep the pivots of
    an elimination from zero. In units of [1 / h^2] they are just [1] and [-2]. *)
From Coq Require Import ZArith Reals List Lia Lra.
From Flocq Require Import Core.
From Certgen Require Import Rounding.Floats Rounding.Intervals Rounding.Estimates
  Rounding.Tolerance.
Import ListNotations.
Local Open Scope R_scope.

(** One exponent for each parameter. Those that are missing are 0. *)
Definition powers := list Z.

Fixpoint add_powers (a b : powers) : powers :=
  match a with [] => b | k :: a => (k + hd 0 b)%Z :: add_powers a (tl b) end.

Definition negate_powers : powers -> powers := map Z.opp.

Definition only_parameter (position : nat) : powers := repeat 0%Z position ++ [1%Z].

Fixpoint unit_value (xs : list R) (k : powers) : R :=
  match xs with [] => 1 | x :: xs => powerRZ x (hd 0%Z k) * unit_value xs (tl k) end.

Definition interval_power (i : interval) (k : Z) : interval :=
  let whole := Nat.iter (Z.abs_nat k) (product i) one in if (k <? 0)%Z then / whole else whole.

Fixpoint unit_range (ranges : list interval) (k : powers) : interval :=
  match ranges with
  | [] => one
  | i :: ranges => interval_power i (hd 0%Z k) * unit_range ranges (tl k)
  end.

(** A rounding that [t] allows, in a unit that lies in [i]. The gaps between floats do not scale,
    but each is more than [2 ^ -53] of the numbers beside it. *)
Definition in_unit (i : interval) (t : tolerance) : tolerance :=
  Tolerance (spread (per_size t) * of_dyadic 1 53) (per_size t) (at_least t * spread (/ i)).

Lemma unit_value_none xs : unit_value xs [] = 1.
Proof. induction xs as [|x xs others]; cbn; [|rewrite others]; ring. Qed.

Lemma unit_value_only xs position :
  unit_value xs (only_parameter position) = nth position xs 1.
Proof.
  revert position. induction xs as [|x xs others]; intros [|position]; try reflexivity; cbn.
  - rewrite unit_value_none. change (Pos.to_nat 1) with 1%nat. ring.
  - rewrite <- others. apply Rmult_1_l.
Qed.

Lemma interval_power_sound i x k : contains i x -> contains (interval_power i k) (powerRZ x k).
Proof.
  intros member.
  assert (each : forall n, contains (Nat.iter n (product i) one) (x ^ n))
    by (induction n; [exact one_sound | now apply product_sound]).
  destruct k; [exact one_sound | apply each | apply inverse_sound, each].
Qed.

Lemma in_unit_allows i t u y z : contains i u -> u <> 0 -> allows t y z ->
  allows (in_unit i t) (y / u) (z / u).
Proof.
  intros member nonzero (_ & b & c & _ & relative & least & _ & _ & by_size).
  exists (Rabs b * bpow radix2 53), b, (c * Rabs (/ u)). cbn [in_unit per_gap per_size at_least].
  assert (sizes : forall j x, contains j x -> contains (spread j) (Rabs x))
    by (intros j x inside; apply (spread_sound _ _ _ inside); rewrite Rabs_Rabsolu; apply Rle_refl).
  split; [auto using product_sound, power_of_two|]. split; [assumption|].
  split; [auto using product_sound, inverse_sound|].
  split; [apply Rmult_le_pos; [apply Rabs_pos | apply bpow_ge_0]|].
  assert (scaled : Rabs (z / u - y / u) <= Rabs (y / u) * b + c * Rabs (/ u)).
  { replace (z / u - y / u) with ((z - y) * / u) by now field.
    unfold Rdiv. rewrite !Rabs_mult. pose proof (Rabs_pos (/ u)). nra. }
  split; [|assumption]. apply (Rle_trans _ _ _ scaled), Rplus_le_compat_r.
  assert (gap : Rabs (y / u) <= ulp radix2 binary64 (y / u) * bpow radix2 53).
  { apply Rmult_le_reg_r with (bpow radix2 (- 53)); [apply bpow_gt_0|].
    rewrite Rmult_assoc, <- bpow_plus, Rmult_1_r. apply Rlt_le, (ulp_FLT_gt radix2 (-1074) 53). }
  pose proof (Rabs_pos (y / u)). pose proof (Rabs_pos b). pose proof (Rle_abs b). nra.
Qed.

Section Parameters.
Context (ranges : list interval) (xs : list R).
Hypothesis enclosed : Forall2 (fun i x => contains i x /\ x <> 0) ranges xs.

Lemma unit_range_sound k : contains (unit_range ranges k) (unit_value xs k).
Proof.
  revert k. induction enclosed as [|i x ? ? [member _] ? others]; intros k; [exact one_sound|].
  apply product_sound; auto using interval_power_sound.
Qed.

Lemma unit_nonzero k : unit_value xs k <> 0.
Proof.
  revert k. induction enclosed as [|i x ? ? [_ nonzero] ? others]; intros k; [apply R1_neq_R0|].
  apply Rmult_integral_contrapositive. auto using powerRZ_NOR.
Qed.

Lemma unit_add a b : unit_value xs (add_powers a b) = unit_value xs a * unit_value xs b.
Proof.
  revert a b. induction enclosed as [|i x ? rest [_ nonzero] ? others]; intros a b; [cbn; ring|].
  destruct a as [|k a]; [now rewrite unit_value_none, Rmult_1_l|].
  cbn [add_powers unit_value hd tl]. rewrite powerRZ_add, others by assumption. ring.
Qed.

Lemma unit_negate a : unit_value xs (negate_powers a) = / unit_value xs a.
Proof.
  apply Rmult_eq_reg_r with (unit_value xs a); [|apply unit_nonzero].
  rewrite Rinv_l, <- unit_add by apply unit_nonzero. clear enclosed. revert a.
  induction xs as [|x rest others]; intros [|k a]; try apply unit_value_none; [reflexivity|].
  cbn. fold (negate_powers a). rewrite others, Z.add_opp_diag_l. apply Rmult_1_l.
Qed.

End Parameters.
