(** A direct sum over an axis whose length has a large prime factor. Not trusted.

    No order of merging keeps such a sum small: each point spreads over every mode. So the few
    modes of the total are guessed in floating point, and the guess is checked point by point. *)
From Coq Require Import ZArith QArith Reals List Bool Lia Lra.
From Coq Require Uint63 PrimFloat.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier Fourier.Sums.
From Certgen Require Import Numbers.Dyadic Numbers.Exponents Numbers.Roots Numbers.Polynomial.
From Certgen Require Import Spectral.Indices Spectral.Coset Spectral.CosetProof Spectral.Symmetry
  Spectral.Signal.
Import ListNotations.

(** * The guess. Nothing is proved of it. *)

Module Numerical.
Import PrimFloat.
Local Open Scope float_scope.

Definition of_Z (z : Z) : float :=
  let size := of_uint63 (Uint63.of_Z (Z.abs z)) in if (z <? 0)%Z then - size else size.

Definition plus (a b : float * float) := (fst a + fst b, snd a + snd b).

Definition times (a b : float * float) :=
  let (x, y) := a in let (u, v) := b in (x * u - y * v, x * v + y * u).

(** [k/n] of a turn, by doubling a small angle. *)
Definition turn (k n : Z) : float * float :=
  let t := of_Z 6283185307179586 / of_Z 1000000000000000 * of_Z k / of_Z n / 4096 in
  Nat.iter 12 (fun z => times z z) (1 - t * t / 2, t - t * t * t / 6).

(** With 1 for pi and the parameters. *)
Definition value (rs : roots) : poly -> float * float :=
  fold_right
    (fun t =>
       let size := of_Z (Qnum (weight t)) / of_Z (Zpos (Qden (weight t))) in
       plus (times (size, 0) (turn (angle t) (order rs))))
    (0, 0).

(** The size of each mode. A point is its present term and its turn from mode to mode. *)
Fixpoint sizes (modes : nat) (points : list (float * float * (float * float))) : list float :=
  match modes with
  | O => []
  | S modes =>
      let (x, y) := fold_right (fun p => plus (fst p)) (0, 0) points in
      abs x + abs y :: sizes modes (map (fun '(z, by_) => (times z by_, by_)) points)
  end.

Definition large_modes (rs : roots) (n : Z) (cells : list (Z * poly)) : list Z :=
  let found := sizes (Z.to_nat n) (map (fun '(j, p) => (value rs p, turn (- j) n)) cells) in
  let least := fold_right add 0 found / 10000 in
  map fst (filter (fun m => least <? snd m) (combine (range_from 0 (Z.to_nat n)) found)).

End Numerical.

Section DirectSum.
Context (rs : roots) (x : extent) (known : signal).
Notation g := [x].
Local Open Scope Z_scope.

Definition coefficient_of_mode (cells : list (Z * poly)) (m : Z) : poly :=
  let wave j :=
    Term (cons_trimmed m []) [] (- unit_angle x * (m * j mod points x)) (1 # Z.to_pos (points x)) in
  normalise rs (flat_map (fun '(j, p) => map (term_mul (wave j)) p) cells).

Definition guess_waves (cells : list (Z * poly)) : option poly :=
  let modes := Numerical.large_modes rs (points x) cells in
  if (length modes <=? 8)%nat then Some (flat_map (coefficient_of_mode cells) modes) else None.

(** * The check *)

(** [f], shared equally between each piece and its images. *)
Definition spread (f : form) : form :=
  fold_left (fun f s => form_map (halve rs) (f ++ map (reflect rs g s) f)) (symmetries known) f.

(** [covers], with no division for a single point. *)
Definition reaches (c : coset) (j : Z) : bool :=
  match c with
  | [a] => let offset := j - residue a in
           if Z.abs offset <? stride a then offset =? 0 else on_progression a j
  | _ => covers c [j]
  end.

Definition weight_at (f : form) (j : Z) : poly :=
  weights (piece_on rs g (single_point g [j])
             (flat_map (fun p => if reaches (support p) j then weights p else []) f)).

(** The weights of [f] on the whole grid, if they are a few waves. *)
Definition as_few_waves (f : form) : option piece :=
  let shared := spread f in
  let cells := map (fun j => (j, weight_at shared j)) (range_from 0 (Z.to_nat (points x))) in
  do waves <- guess_waves cells;
  let whole := Piece (whole_grid g) (sort waves) in
  if forallb (fun '(j, p) => equal p (weight_at [whole] j)) cells then Some whole else None.

(** * Soundness *)

Local Close Scope Z_scope.
Local Open Scope R_scope.
Context (parameters : list R) (X : vector).
Context (fits : fits_roots rs g = true) (right : knows rs g known parameters X).
Notation form_value := (form_value rs g parameters X).

Lemma spread_sound f : form_value (spread f) = form_value f.
Proof.
  unfold spread. revert f. induction (proj1 right) as [|s rest holds _ others]; intros f; [easy|].
  cbn [fold_left].
  rewrite others, (form_map_sound _ _ _ _ _ (/ 2)), form_value_app by (intros; apply value_halve).
  enough (form_value (map (reflect rs g s) f) = form_value f) by lra.
  induction f as [|p f tail]; [reflexivity|]. cbn [map Signal.form_value].
  now rewrite tail, reflect_sound.
Qed.

Lemma reaches_spec c j : reaches c j = covers c [j].
Proof.
  destruct c as [|a [|]]; try reflexivity. cbn [reaches covers].
  destruct (Z.ltb_spec (Z.abs (j - residue a)) (stride a)); [|now destruct (on_progression a j)].
  transitivity (on_progression a j); [|now destruct (on_progression a j)].
  apply eq_iff_eq_true. rewrite on_progression_spec, Z.eqb_eq by lia.
  split; [intros ->; apply Z.divide_0_r|]. intros [q multiple]. assert (q = 0%Z) by nia. lia.
Qed.

Lemma form_by_points f :
  form_value f
  = Re (sum_over (grid_shape g) (fun index =>
          Cmult (X index) (value rs parameters (point_of g index) (weight_at f (hd 0%Z index))))).
Proof.
  transitivity
    (Re (sum_over (grid_shape g) (fun index =>
           Cmult (X index)
             (value rs parameters (point_of g index)
                (flat_map (fun p => if covers (support p) index then weights p else []) f))))).
  - induction f as [|p f others]; cbn [Signal.form_value flat_map].
    + rewrite (sum_over_scale_right _ 0 X : sum_over _ (fun _ => Cmult _ (value _ _ _ [])) = _).
      now rewrite Cmult_0_r.
    + rewrite others. unfold piece_value, weighted_sum.
      change (Re ?a + Re ?b) with (Re (Cplus a b)). rewrite <- sum_over_plus. f_equal.
      apply sum_over_ext. intros index _. rewrite value_app.
      destruct (covers _ _); cbn [only_if value]; ring.
  - f_equal. apply sum_over_ext. intros index in_range.
    destruct (inside_cons _ _ _ in_range) as (j & tail & -> & _ & none). inversion none. subst tail.
    unfold weight_at. cbn [hd]. rewrite value_piece_on by now try apply covers_single_point.
    do 2 f_equal. apply flat_map_ext. intros p. now rewrite reaches_spec.
Qed.

Theorem as_few_waves_sound f whole :
  as_few_waves f = Some whole -> form_value [whole] = form_value f.
Proof.
  unfold as_few_waves. destruct (guess_waves _) as [waves|]; [|discriminate].
  destruct (forallb _ _) eqn:checked; [|discriminate]. intros [= <-].
  rewrite <- (spread_sound f), !form_by_points. f_equal. apply sum_over_ext.
  intros index (j & tail & -> & range & _)%inside_cons. f_equal. symmetry. apply equal_sound.
  apply (proj1 (forallb_forall _ _) checked (j, weight_at (spread f) j)), in_map_iff.
  exists j. split; [reflexivity|]. apply in_range_from. lia.
Qed.

End DirectSum.
