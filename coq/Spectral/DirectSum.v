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

(** With 1 for pi and the parameters, and at an arbitrary point of the other axes. *)
Definition value (rs : roots) : poly -> float * float :=
  fold_right
    (fun t =>
       let size := of_Z (Qnum (weight t)) / of_Z (Zpos (Qden (weight t))) in
       let wave := fold_left (fun phase k => (phase * 37 + k * 101) mod 1009)%Z (mode t) 0%Z in
       let term := times (size, 0) (turn (angle t) (order rs)) in
       plus match wave with Z0 => term | _ => times term (turn wave 1009) end)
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

(** * Cosets that differ along one axis only *)

Fixpoint with_axis (axis : nat) (a : progression) (c : coset) : coset :=
  match c, axis with
  | [], _ => []
  | _ :: c, O => a :: c
  | first :: c, S axis => first :: with_axis axis a c
  end.

(** [on_progression], with no division for a single point. *)
Definition reaches (a : progression) (j : Z) : bool :=
  let offset := (j - residue a)%Z in
  if (Z.abs offset <? stride a)%Z then (offset =? 0)%Z else on_progression a j.

Lemma reaches_spec a j : reaches a j = on_progression a j.
Proof.
  unfold reaches. destruct (Z.ltb_spec (Z.abs (j - residue a)) (stride a)); [|reflexivity].
  apply eq_iff_eq_true. rewrite on_progression_spec, Z.eqb_eq by lia.
  split; [intros ->; apply Z.divide_0_r|]. intros [q multiple]. assert (q = 0%Z) by nia. lia.
Qed.

Lemma covers_with_axis whole :
  (forall j, on_progression whole j = true) ->
  forall axis c index a, (axis < length c)%nat -> (axis < length index)%nat ->
  covers (with_axis axis a c) index
  = covers (with_axis axis whole c) index && on_progression a (nth axis index 0%Z).
Proof.
  intros all. induction axis as [|axis later]; intros [|first c] [|i index] a; cbn; try lia.
  - intros _ _. rewrite all. destruct (on_progression a i), (covers c index); reflexivity.
  - intros long enough. destruct (on_progression first i); [apply later; lia | reflexivity].
Qed.

Lemma with_own_axis default axis : forall c, with_axis axis (nth axis c default) c = c.
Proof. induction axis as [|axis later]; intros [|a c]; cbn; congruence. Qed.

Section DirectSum.
(** [x] is that [axis] of the grid. Off it, the pieces lie on the coset [line]. *)
Context (rs : roots) (g : grid) (known : signal) (axis : nat) (x : extent) (line : coset).
Local Open Scope Z_scope.

Definition whole_axis : progression := Progression 0 1 (points x).

Definition whole_line : coset := with_axis axis whole_axis line.

Definition is_on_line (c : coset) : bool :=
  (axis <? length c)%nat && same_coset (with_axis axis whole_axis c) whole_line.

Definition coefficient_of_mode (cells : list (Z * poly)) (m : Z) : poly :=
  let wave j :=
    Term (unit_vector axis m) [] (- unit_angle x * (m * j mod points x))
      (1 # Z.to_pos (points x)) in
  normalise rs (flat_map (fun '(j, p) => map (term_mul (wave j)) p) cells).

Definition guess_waves (cells : list (Z * poly)) : option poly :=
  let modes := Numerical.large_modes rs (points x) cells in
  if (length modes <=? 8)%nat then Some (flat_map (coefficient_of_mode cells) modes) else None.

(** * The check *)

Definition keeps_line (s : symmetry) : bool := is_on_line (mirror_coset g (centres s) line).

(** [f], shared equally between each piece and its images on the line. *)
Definition spread (f : form) : form :=
  fold_left
    (fun f s => if keeps_line s then form_map (halve rs) (f ++ map (reflect rs g s) f) else f)
    (symmetries known) f.

Definition terms_at (f : form) (j : Z) : poly :=
  flat_map (fun p => if reaches (nth axis (support p) whole_axis) j then weights p else []) f.

Definition weight_at (f : form) (j : Z) : poly :=
  weights (piece_on rs g (with_axis axis (Progression j (points x) 1) line) (terms_at f j)).

Definition all_on_line (f : form) : bool := forallb (fun p => is_on_line (support p)) f.

Definition fits_line : bool :=
  (axis <? length line)%nat && (axis <? length g)%nat && (nth axis (grid_shape g) 0 =? points x).

(** The weights of [f] on the whole line, if they are a few waves. *)
Definition as_few_waves (f : form) : option piece :=
  let shared := if all_on_line f then spread f else f in
  if fits_line && all_on_line shared then
    let cells := map (fun j => (j, weight_at shared j)) (range_from 0 (Z.to_nat (points x))) in
    do waves <- guess_waves cells;
    let whole := Piece whole_line (sort waves) in
    if all_on_line [whole] && forallb (fun '(j, p) => equal p (weight_at [whole] j)) cells
    then Some whole else None
  else None.

(** * Soundness *)

Local Close Scope Z_scope.
Local Open Scope R_scope.
Context (parameters : list R) (X : vector).
Context (fits : fits_roots rs g = true) (right : knows rs g known parameters X).
Notation form_value := (form_value rs g parameters X).

Lemma spread_sound f : form_value (spread f) = form_value f.
Proof.
  unfold spread. revert f. induction (proj1 right) as [|s rest holds _ others]; intros f; [easy|].
  cbn [fold_left]. rewrite others. destruct (keeps_line s); [|reflexivity].
  rewrite (form_map_sound _ _ _ _ _ (/ 2)), form_value_app by (intros; apply value_halve).
  enough (form_value (map (reflect rs g s) f) = form_value f) by lra.
  induction f as [|p f tail]; [reflexivity|]. cbn [map Signal.form_value].
  now rewrite tail, reflect_sound.
Qed.

Lemma on_whole_axis j : on_progression whole_axis j = true.
Proof. apply on_progression_spec; [reflexivity | apply Z.divide_1_l]. Qed.

Lemma place_on_axis index : fits_line = true -> inside (grid_shape g) index ->
  (axis < length line)%nat /\ (axis < length index)%nat /\ (0 <= nth axis index 0 < points x)%Z.
Proof.
  intros [[long%Nat.ltb_lt exists_axis%Nat.ltb_lt]%andb_prop <-%Z.eqb_eq]%andb_prop in_range.
  split; [assumption|]. rewrite <- (map_length points g) in exists_axis. fold (grid_shape g) in *.
  clear - exists_axis in_range. revert axis exists_axis.
  induction in_range as [|n i shape index range _ later]; intros [|a] short; cbn in *; try lia.
  specialize (later a). lia.
Qed.

Lemma form_by_points f : fits_line = true -> all_on_line f = true ->
  form_value f
  = Re (sum_over (grid_shape g) (fun index =>
          Cmult (X index)
            (only_if (covers whole_line index)
               (value rs parameters (point_of g index) (weight_at f (nth axis index 0%Z)))))).
Proof.
  intros fitting aligned.
  transitivity
    (Re (sum_over (grid_shape g) (fun index =>
           Cmult (X index)
             (only_if (covers whole_line index)
                (value rs parameters (point_of g index) (terms_at f (nth axis index 0%Z))))))).
  - induction f as [|p f others]; cbn [Signal.form_value].
    + symmetry. exact (piece_value_zero rs parameters g X (Piece whole_line []) eq_refl).
    + apply andb_prop in aligned as [[long%Nat.ltb_lt same]%andb_prop aligned].
      rewrite (others aligned). unfold piece_value, weighted_sum.
      change (Re ?a + Re ?b) with (Re (Cplus a b)). rewrite <- sum_over_plus. f_equal.
      apply sum_over_ext. intros index (_ & enough & _)%(place_on_axis _ fitting).
      unfold terms_at. cbn [flat_map]. rewrite value_app, reaches_spec.
      rewrite <- (with_own_axis whole_axis axis (support p)) at 1.
      rewrite (covers_with_axis _ on_whole_axis), (same_coset_sound _ _ _ same) by assumption.
      destruct (covers _ _), (on_progression _ _); cbn [andb only_if value]; ring.
  - f_equal. apply sum_over_ext. intros index in_range.
    destruct (place_on_axis _ fitting in_range) as (long & enough & range).
    destruct (covers whole_line index) eqn:covered; [|reflexivity].
    unfold weight_at. rewrite value_piece_on; try easy.
    rewrite (covers_with_axis _ on_whole_axis) by assumption. apply andb_true_intro.
    split; [exact covered|]. apply on_progression_spec; cbn [stride residue]; [lia|].
    rewrite Z.sub_diag. apply Z.divide_0_r.
Qed.

Theorem as_few_waves_sound f whole :
  as_few_waves f = Some whole -> form_value [whole] = form_value f.
Proof.
  unfold as_few_waves. set (shared := if all_on_line f then _ else _).
  replace (form_value f) with (form_value shared)
    by (unfold shared; destruct (all_on_line f); auto using spread_sound).
  destruct (fits_line && _) eqn:ready; [apply andb_prop in ready as [fitting aligned]|discriminate].
  destruct (guess_waves _) as [waves|]; [|discriminate].
  destruct (_ && _) eqn:checked; [|discriminate]. intros [= <-].
  apply andb_prop in checked as [on_line checked].
  rewrite !form_by_points by assumption. f_equal. apply sum_over_ext.
  intros index (_ & _ & range)%(place_on_axis _ fitting). do 2 f_equal. symmetry. apply equal_sound.
  apply (proj1 (forallb_forall _ _) checked (nth axis index 0%Z, _)), in_map_iff.
  eexists. split; [reflexivity|]. apply in_range_from. lia.
Qed.

End DirectSum.
