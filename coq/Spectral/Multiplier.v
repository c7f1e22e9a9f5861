(** The part of a diagonal that acts between real vectors, in exact numbers. Not trusted. *)
From Coq Require Import ZArith Reals List.
From Certgen Require Import C.Semantics Spec.Fourier Fourier.Sums Fourier.Inversion.
From Certgen Require Import Numbers.Number Numbers.Formula.
From Certgen Require Import Spectral.Indices Spectral.Chain.

Section Numbers.
Context (s : setting) (parameters : list R) (shape : list Z).

Definition hermitian_numbers (d : list Z -> option number) (k : list Z) : option number :=
  do a <- d k; do b <- d (opposite shape k); Some (mean_of_two s a (number_conj s b)).

Definition computes (d : list Z -> option number) (D : vector) : Prop :=
  forall k a, inside shape k -> d k = Some a -> denotes s parameters a (D k).

Lemma hermitian_numbers_sound d D :
  computes d D -> computes (hermitian_numbers d) (hermitian_part shape D).
Proof.
  intros computed k c within. unfold hermitian_numbers.
  destruct (d k) as [a|] eqn:is_a; [|discriminate].
  destruct (d (opposite shape k)) as [b|] eqn:is_b; [|discriminate]. intros <-%Some_injective.
  apply mean_of_two_sound; [|apply number_conj_sound]; auto using opposite_inside.
Qed.

End Numbers.

Definition multiplier (parameters : list R) (shape : list Z) (entry : formula) : vector :=
  hermitian_part shape (diagonal parameters shape entry).

Definition multipliers (s : setting) (shape : list Z) (entry : formula) : table number :=
  let entries := table_of shape (fun k => compute s (wavenumbers shape k) entry) in
  table_of shape (hermitian_numbers s shape (look_up shape entries)).

Lemma multipliers_sound s parameters shape entry k a :
  describes s parameters -> look_up shape (multipliers s shape entry) k = Some a ->
  inside shape k /\ denotes s parameters a (multiplier parameters shape entry k).
Proof.
  intros described [in_range computed]%look_up_sound. split; [assumption|].
  revert in_range computed. apply hermitian_numbers_sound.
  intros index b _ [_ found]%look_up_sound. now apply compute_sound.
Qed.
