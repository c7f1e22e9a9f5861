(** [max_abs] is the least bound on a vector's entries. Not trusted. *)
From Coq Require Import ZArith Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Spec.Rounding.
Local Open Scope R_scope.

Lemma max_below_ge n f i : (0 <= i < Z.of_nat n)%Z -> f i <= max_below n f.
Proof.
  induction n as [|n earlier]; intros range; [lia|]. cbn [max_below].
  destruct (Z.eq_dec i (Z.of_nat n)) as [->|]; [apply Rmax_r|].
  eapply Rle_trans; [apply earlier; lia | apply Rmax_l].
Qed.

Lemma max_below_le n f bound :
  0 <= bound -> (forall i, (0 <= i < Z.of_nat n)%Z -> f i <= bound) -> max_below n f <= bound.
Proof.
  intros natural. induction n as [|n earlier]; intros all; [assumption|].
  apply Rmax_lub; [apply earlier; intros|]; apply all; lia.
Qed.

Lemma max_abs_ge shape index : inside shape index -> forall a, Cmod (a index) <= max_abs shape a.
Proof.
  induction 1 as [|n i shape index range _ deeper]; intros a; [apply Rle_refl|].
  eapply Rle_trans; [|apply max_below_ge with (i := i); lia].
  apply (deeper (fun rest => a (i :: rest))).
Qed.

Lemma max_abs_le shape bound :
  0 <= bound ->
  forall a,
    (forall index, inside shape index -> Cmod (a index) <= bound) -> max_abs shape a <= bound.
Proof.
  intros natural. induction shape as [|n shape deeper]; intros a all; [apply all; constructor|].
  apply max_below_le; [assumption|]. intros i range. apply deeper. intros index member.
  apply all. constructor; [lia | assumption].
Qed.

Lemma max_abs_nonnegative shape a : 0 <= max_abs shape a.
Proof.
  destruct shape as [|n shape]; [apply Cmod_ge_0|]. cbn [max_abs].
  induction (Z.to_nat n) as [|m earlier];
    [apply Rle_refl | exact (Rle_trans _ _ _ earlier (Rmax_l _ _))].
Qed.
