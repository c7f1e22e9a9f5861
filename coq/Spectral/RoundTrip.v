(** A transform and its inverse in turn solve an equation with no derivative. Not trusted. *)
From Coq Require Import ZArith Reals List Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Spec.Equation.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

Lemma applies_factor (c : R) orders F result :
  path_of 0 orders = [] -> applies [(c, orders)] F result -> forall x, result x = c * F x.
Proof.
  intros plain (D & others & derived & nothing & sum) x. rewrite plain in derived.
  rewrite sum, derived, nothing. ring.
Qed.

Lemma wave_at_origin f : wave f (fun _ => 0%R) = 1.
Proof.
  induction f as [|first f others]; [reflexivity|]. cbn [wave]. rewrite others. unfold turn.
  rewrite !Rmult_0_r, cos_0, sin_0. apply Cmult_1_r.
Qed.

Theorem solves_by_factor (c : R) orders axes g u :
  solves [(1%R, orders)] [(c, orders)] axes g u -> path_of 0 orders = [] ->
  equal_on (shape_of axes) u (fun index => c * g index).
Proof.
  intros (U & (kept & dropped & both & [given _] & lost & _ & left & right & _) & found) plain.
  destruct lost as [|[? f] ? [_ vanishes] _].
  - intros index within. rewrite (found index within), (given index within), app_nil_r.
    rewrite <- (applies_factor _ _ _ _ plain right), (applies_factor _ _ _ _ plain left). ring.
  - generalize (applies_factor _ _ _ _ plain vanishes (fun _ => 0%R)).
    rewrite wave_at_origin, Cmult_1_r. intros absurd%RtoC_inj. lra.
Qed.
