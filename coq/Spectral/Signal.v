(** Linear forms as sums of pieces, and what is known of the vector that they are applied to.
    Not trusted. *)
From Coq Require Import ZArith Reals List Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Numbers.Roots Numbers.Polynomial.
From Certgen Require Import Spectral.Coset Spectral.CosetProof Spectral.Symmetry.
Import ListNotations.
Local Open Scope R_scope.

Definition form := list piece.

(** A hole is a point where the vector is zero. *)
Record signal := Signal { symmetries : list symmetry; holes : list (list Z) }.

Definition form_map (f : poly -> poly) : form -> form :=
  map (fun p => Piece (support p) (f (weights p))).

Section Meaning.
Context (rs : roots) (g : grid) (known : signal) (parameters : list R) (X : vector).

Fixpoint form_value (f : form) : R :=
  match f with [] => 0 | p :: rest => piece_value rs parameters g X p + form_value rest end.

Definition knows : Prop :=
  Forall (symmetric rs parameters g X) (symmetries known) /\
  Forall (fun k => inside (grid_shape g) k /\ X k = 0) (holes known).

Lemma form_value_app a b : form_value (a ++ b) = form_value a + form_value b.
Proof. induction a as [|p a IH]; simpl; lra. Qed.

Lemma form_map_sound (f : poly -> poly) (y : R) a :
  (forall point p, value rs parameters point (f p) = Cmult y (value rs parameters point p)) ->
  form_value (form_map f a) = y * form_value a.
Proof.
  intros scales.
  induction a as [|[c p] a IH]; cbn [form_map map form_value support weights]; [lra|].
  rewrite (piece_value_scaled _ _ _ _ c p _ y) by auto. fold (form_map f a). rewrite IH. ring.
Qed.

End Meaning.
