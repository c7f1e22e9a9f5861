(** The step from a solver's first transform to its second. Not trusted.

    Between them each value is a multiple of one mode of the input, so it is also a multiple
    of one entry of [spectrum = multiplier * dft input]. Read that way, it is a piece on a
    single point again, and the second transform costs as little as the first. *)
From Coq Require Import ZArith QArith Qreals Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier Fourier.Sums Fourier.Turn.
From Certgen Require Import Numbers.Dyadic Numbers.Exponents Numbers.Enclosure Numbers.Roots
  Numbers.Polynomial Numbers.Quotient Numbers.Reciprocal Numbers.Number.
From Certgen Require Import Spectral.Indices Spectral.Coset Spectral.CosetProof Spectral.Symmetry
  Spectral.Form.
Import ListNotations.

(** The index at which [dft sign] has the wave [k]. *)
Fixpoint index_of_mode (sign : Z) (g : grid) (k : exponents) : list Z :=
  match g with
  | [] => []
  | x :: g => (sign * hd 0 k mod points x)%Z :: index_of_mode sign g (tl k)
  end.

(** [k], up to the sign on each axis. *)
Fixpoint unsigned_mode (g : grid) (k : exponents) : list Z :=
  match g with
  | [] => []
  | x :: g => Z.min (hd 0%Z k) (points x - hd 0%Z k) :: unsigned_mode g (tl k)
  end.

Definition only_mode (g : grid) (p : poly) : option (list Z) :=
  match p with
  | [] => None
  | t :: rest =>
      let k := unsigned_mode g (mode t) in
      if forallb (fun s => same_index (unsigned_mode g (mode s)) k) rest then Some k else None
  end.

(** A cheap test that rules out nearly all that is not one mode. A mode's cosine or sine may
    vanish at every other point. *)
Definition may_be_one_mode (f : form) : bool :=
  let within (most : Z) (p : piece) := forallb (fun a => (stride a <=? most)%Z) (support p) in
  if existsb (within 2%Z) f then forallb (within 8%Z) f else false.

Section Spectrum.
Context (rs : roots) (g : grid) (sign : Z) (multipliers : table number) (spectrum_signal : signal).

(** [amplitude / (d * m)], if that is a polynomial. *)
Definition long_ratio (amplitude : poly) (d : divisor) (m : number) : option poly :=
  match quotient rs (expand (denominator m)) (expand d) with
  | Some cofactor => thorough_quotient rs (mul rs cofactor amplitude) (numerator m)
  | None =>
      quotient rs (times_divisor rs (denominator m) amplitude) (times_divisor rs d (numerator m))
  end.

Definition reduced (p : poly) : poly := map (fun t => with_weight t (reduce (weight t))) p.

(** The same, with a short cut for a diagonal that is a monomial over [d]. *)
Definition exact_ratio (amplitude : poly) (d : divisor) (m : number) : option poly :=
  match numerator m, same_divisor d (denominator m) with
  | [_], true =>
      match number_inverse rs (whole (numerator m)) with
      | Some (Number inverse None) => Some (reduced (mul rs inverse amplitude))
      | _ => None
      end
  | _, _ => long_ratio amplitude d m
  end.

Definition mode_as_piece (d : divisor) (k : exponents) (terms : poly) : option piece :=
  let index := index_of_mode sign g k in
  do m <- look_up (grid_shape g) multipliers index;
  do ratio <- exact_ratio (map (fun t => with_mode t []) terms) d m;
  Some (Piece (single_point g index) ratio).

(** From weights on the whole input, over [d], to a form on the spectrum. *)
Fixpoint on_spectrum (fuel : nat) (d : divisor) (p : poly) : option form :=
  match p, fuel with
  | [], _ => Some []
  | t :: _, S fuel =>
      let parts := partition (fun s => veqb (mode s) (mode t)) p in
      do first <- mode_as_piece d (mode t) (fst parts);
      do others <- on_spectrum fuel d (snd parts);
      Some (insert rs g spectrum_signal 1 first others)
  | _, O => None
  end.

(** * Soundness *)

Local Open Scope R_scope.
Local Open Scope C_scope.
Context (parameters : list R) (X multiplier : vector).
Notation value := (value rs parameters).

Definition spectrum : vector := fun k => multiplier k * dft sign (grid_shape g) X k.

Context (fits : fits_roots rs g = true) (unit_sign : (sign = 1 \/ sign = -1)%Z).
Context (tabulated : forall k m,
  look_up (grid_shape g) multipliers k = Some m ->
  inside (grid_shape g) k /\ denotes rs parameters m (multiplier k)).
Context (known : knows rs g spectrum_signal parameters spectrum).

Lemma wave_of_mode : forall k j, inside (grid_shape g) j ->
  turn (dot k (point_of g j)) = turn (IZR sign * phase (grid_shape g) j (index_of_mode sign g k)).
Proof.
  clear -unit_sign. induction g as [|x rest IH]; intros k j.
  - intros _. cbn [point_of grid_shape map phase]. now rewrite dot_no_point, Rmult_0_r.
  - intros (i & tail & -> & range & in_range)%inside_cons.
    replace (dot k _)
      with (IZR (hd 0%Z k) * (IZR i / IZR (points x)) + dot (tl k) (point_of rest tail))%R
      by (destruct k; simpl; ring).
    cbn [index_of_mode grid_shape map phase].
    rewrite Rmult_plus_distr_l, !turn_plus, IH by assumption.
    f_equal. apply (turn_congruent (sign * i * (sign * hd 0 k / points x))%Z).
    rewrite Z.mod_eq by lia. set (laps := (_ / points x)%Z). rewrite minus_IZR, !mult_IZR.
    destruct unit_sign as [-> | ->]; field; apply not_0_IZR; lia.
Qed.

Lemma long_ratio_sound point amplitude d D m z ratio :
  divisor_is rs parameters d D -> denotes rs parameters m z ->
  long_ratio amplitude d m = Some ratio ->
  value point amplitude = value point ratio * z * D.
Proof.
  intros is_D (E & is_E & is_z). unfold long_ratio.
  destruct (quotient rs (expand _) _) as [cofactor|] eqn:divided;
    [intros exact%(thorough_quotient_sound rs parameters point)|intros
       exact%(quotient_sound rs parameters point)];
    apply (Cmult_cancel E); try apply is_E.
  - apply (quotient_sound rs parameters point) in divided.
    rewrite (proj2 is_E), (proj2 is_D) in divided. rewrite value_mul, is_z in exact.
    transitivity (D * (value point cofactor * value point amplitude));
      [rewrite divided|rewrite exact]; ring.
  - rewrite (value_times_divisor _ _ _ _ _ _ is_E), (value_times_divisor _ _ _ _ _ _ is_D), is_z
      in exact.
    rewrite exact. ring.
Qed.

Lemma exact_ratio_sound point amplitude d D m z ratio :
  divisor_is rs parameters d D -> denotes rs parameters m z ->
  exact_ratio amplitude d m = Some ratio ->
  value point amplitude = value point ratio * z * D.
Proof.
  intros is_D is_z. pose proof (long_ratio_sound point amplitude _ _ _ _ ratio is_D is_z) as long.
  unfold exact_ratio.
  destruct (same_divisor _ _) eqn:same, (numerator m) as [|t [|]] eqn:above; try exact long.
  destruct is_z as (E & is_E & is_z%whole_sound). rewrite above in is_z.
  destruct (same_divisor_sound _ _ _ _ _ _ same is_D is_E).
  destruct (number_inverse _ _) as [[inverse [|]]|] eqn:inverted; try discriminate.
  apply (number_inverse_sound _ _ _ _ _ is_z) in inverted as [nonzero is_inverse%whole_inverse].
  intros <-%Some_injective. unfold reduced. rewrite (value_map _ _ _ _ 1), value_mul, is_inverse.
  - field. split; intros ->; apply nonzero; ring.
  - intros s. unfold term_value. cbn [with_weight weight powers angle mode].
    rewrite Q2R_reduce. ring.
Qed.

Lemma value_one_mode k point other terms : Forall (fun s => veqb (mode s) k = true) terms ->
  value point terms = value other (map (fun t => with_mode t []) terms) * turn (dot k point).
Proof.
  induction 1 as [|t rest same _ IH]; cbn [map Polynomial.value]; [ring|]. rewrite IH.
  unfold veqb in same. destruct (vcompare (mode t) k) eqn:compared; try easy.
  unfold term_value. cbn [with_mode weight powers angle mode dot].
  rewrite (dot_vcompare _ _ _ compared), turn_0. ring.
Qed.

Lemma mode_as_piece_sound d (D : R) k terms p :
  divisor_is rs parameters d D -> Forall (fun s => veqb (mode s) k = true) terms ->
  mode_as_piece d k terms = Some p ->
  piece_value rs parameters g X (Piece (whole_grid g) terms)
  = (piece_value rs parameters g spectrum p * D)%R.
Proof.
  intros is_D one_mode. unfold mode_as_piece. set (index := index_of_mode sign g k).
  destruct (look_up _ _ index) as [m|] eqn:found; [|easy].
  apply tabulated in found as [in_range is_m].
  destruct (exact_ratio _ d m) as [ratio|] eqn:divided; [|easy]. intros <-%Some_injective.
  apply (exact_ratio_sound (point_of g index) _ _ _ _ _ _ is_D is_m) in divided.
  unfold piece_value. cbn [support weights]. rewrite weighted_sum_point by assumption.
  transitivity (Re (spectrum index * value (point_of g index) ratio * D));
    [f_equal|unfold Re; simpl; ring].
  transitivity
    (value (point_of g index) ratio * multiplier index * D * dft sign (grid_shape g) X index);
    [|unfold spectrum; ring].
  rewrite <- divided. unfold dft. rewrite <- sum_over_scale. apply sum_over_ext. intros j j_inside.
  rewrite covers_whole_grid, (value_one_mode k _ (point_of g index) _ one_mode), wave_of_mode
    by assumption.
  cbn [only_if]. fold index. ring.
Qed.

Lemma partition_true {A : Type} (test : A -> bool) l :
  Forall (fun a => test a = true) (fst (partition test l)).
Proof.
  induction l as [|a l IH]; simpl; [constructor|].
  destruct (partition test l), (test a) eqn:tested; simpl; auto.
Qed.

Lemma on_spectrum_sound d (D : R) fuel :
  divisor_is rs parameters d D ->
  forall p f,
    on_spectrum fuel d p = Some f ->
    piece_value rs parameters g X (Piece (whole_grid g) p)
    = (form_value rs g parameters spectrum f * D)%R.
Proof.
  intros is_D. induction fuel as [|fuel IH]; intros [|t p] f; try easy;
    try (intros [= <-]; rewrite piece_value_zero by reflexivity; simpl; ring).
  cbn [on_spectrum]. set (test := fun s => veqb _ _).
  destruct (mode_as_piece _ _ _) as [first|] eqn:head; [|easy].
  destruct (on_spectrum fuel _ _) as [others|] eqn:rest; [|easy]. intros <-%Some_injective.
  rewrite (piece_value_sum _ _ _ _ _ _ _ _
             (fun point => value_partition rs parameters point test (t :: p))).
  rewrite insert_sound, (IH _ _ rest) by assumption.
  rewrite (mode_as_piece_sound _ _ _ _ _ is_D (partition_true test _) head). ring.
Qed.

End Spectrum.
