(** A quadrature rule for [f] is a difference formula for its primitive.
    Nothing here is trusted. *)
From Coq Require Import Reals Lra Lia List.
From Coquelicot Require Import Hierarchy RInt RInt_analysis.
From Certgen Require Import Spec.Calculus Accuracy.Derivatives.
Import ListNotations.
Local Open Scope R_scope.

Definition primitive_of (f : partials) : partials := fun orders point =>
  match orders, point with
  | [O], [x] => integral f 0 x
  | [S k], [x] => f [k] [x]
  | _, _ => 0
  end.

Lemma primitive_differentiable {p f} : smooth 1 p f -> differentiable 1 (S p) (primitive_of f).
Proof.
  intros is_smooth before k after first x last same_before same_after one_variable total.
  rewrite app_length in one_variable. cbn [length] in one_variable.
  destruct first, last; cbn [length] in *; try lia. destruct before, after; try discriminate.
  destruct k as [|k]; cbn [app primitive_of].
  - apply (is_derive_RInt (V := R_NormedModule) (fun s => f [O] [s]) (integral f 0) 0).
    + apply filter_forall. intros b. exact (integral_exists p f 0 b is_smooth).
    + exact (smooth_continuous_1 p f x is_smooth).
  - apply (smooth_differentiable is_smooth [] k [] [] x []); try reflexivity. cbn in *. lia.
Qed.

Lemma integral_by_primitive {p f a b} :
  smooth 1 p f -> integral f a b = primitive_of f [O] [b] - primitive_of f [O] [a].
Proof.
  intros is_smooth. cbn [primitive_of].
  enough (integral f 0 a + integral f a b = integral f 0 b) by lra.
  apply (RInt_Chasles (V := R_CompleteNormedModule));
    eexists; exact (integral_exists p f _ _ is_smooth).
Qed.
