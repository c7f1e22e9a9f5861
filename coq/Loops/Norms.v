(** Turns [\max_abs] of a real vector into statements about its cells. Not trusted. *)
From Coq Require Import ZArith Reals List.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Call Spec.Fourier Spec.Rounding Rounding.MaxAbs.
From Certgen Require Loops.Layout Loops.Summaries.
Import ListNotations.
Local Open Scope R_scope.

Lemma inside_iff shape index : inside shape index <-> Layout.inside shape index.
Proof.
  split; [now induction 1|]. revert index.
  induction shape as [|n inner shorter]; intros [|i rest]; cbn; try easy.
  - constructor.
  - intros [range deeper%shorter]. now constructor.
Qed.

Lemma real_modulus s t locate index :
  Cmod (vector_at s (View t locate None) index) = Rabs (real_at s t (locate index)).
Proof. apply Cmod_R. Qed.

Lemma norm_at_most shape s t locate bound :
  0 <= bound /\
  Summaries.every_index shape (fun index => Rabs (real_at s t (locate index)) <= bound) ->
  max_abs shape (vector_at s (View t locate None)) <= bound.
Proof.
  intros [nonnegative cells]. apply max_abs_le; [assumption|]. intros index in_shape%inside_iff.
  rewrite real_modulus. exact (Summaries.every_index_holds _ _ _ cells in_shape).
Qed.

Lemma within_norm shape s t locate index x :
  Layout.inside shape index /\ x = real_at s t (locate index) ->
  Rabs x <= max_abs shape (vector_at s (View t locate None)).
Proof. intros [in_shape%inside_iff ->]. rewrite <- real_modulus. now apply max_abs_ge. Qed.

Lemma within_input_norm shape streams name index i :
  Layout.inside shape index /\ i = position shape index ->
  Rabs (streams name i) <= max_abs shape (vector_from streams shape name None).
Proof.
  intros [in_shape%inside_iff ->]. rewrite <- Cmod_R.
  change (RtoC _) with (vector_from streams shape name None index). now apply max_abs_ge.
Qed.

Definition norm_nonnegative := max_abs_nonnegative.

Ltac bound_each_cell := apply norm_at_most; cbn [Summaries.every_index nth].

Ltac entry_of_norm index :=
  lazymatch goal with
  | |- Rabs (_ ?i) <= max_abs ?shape (vector_from ?streams _ ?name _) =>
      refine (within_input_norm shape streams name index i _)
  end;
  cbv [Layout.inside position cell_count fold_right].

Ltac cell_of_norm index := apply (within_norm _ _ _ _ index); cbn [Layout.inside nth]; split.
