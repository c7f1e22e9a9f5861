(** The part of a diagonal that acts between real vectors. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier Fourier.Sums.
From Certgen Require Import Numbers.Enclosure Numbers.Number Numbers.Formula.
From Certgen Require Import Spectral.Indices Spectral.Chain.
Local Open Scope R_scope.
Local Open Scope C_scope.

Definition multiplier (parameters : list R) (shape : list Z) (entry : formula) : vector := fun k =>
  (/ 2)%R * (diagonal parameters shape entry k
             + Cconj (diagonal parameters shape entry (opposite shape k))).

Definition multipliers (s : setting) (shape : list Z) (entry : formula) : table number :=
  let entries := table_of shape (fun k => compute s (wavenumbers shape k) entry) in
  table_of shape (fun k =>
    do here <- look_up shape entries k;
    do mirrored <- look_up shape entries (opposite shape k);
    Some (number_mul s (of_Q (1 # 2)) (number_add s here (number_conj s mirrored)))).

Lemma multipliers_sound s parameters shape entry k a : describes s parameters ->
  look_up shape (multipliers s shape entry) k = Some a ->
  inside shape k /\ denotes s parameters a (multiplier parameters shape entry k).
Proof.
  intros described [in_range computed]%look_up_sound. split; [assumption|]. revert computed.
  destruct (look_up shape _ k) eqn:here; [|easy].
  destruct (look_up shape _ (opposite shape k)) eqn:mirrored; [|easy]. intros <-%Some_injective.
  apply look_up_sound in here as [_ here], mirrored as [_ mirrored].
  unfold multiplier. replace (/ 2)%R with (Q2R (1 # 2)) by (push_Q2R; lra).
  apply number_mul_sound, number_add_sound, number_conj_sound;
    [apply of_Q_sound|now apply compute_sound..].
Qed.
