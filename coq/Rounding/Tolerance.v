(** What one rounding, or one call of libm, adds to an estimate. Not trusted. *)
From Coq Require Import ZArith QArith Reals Floats Lia Lra.
From Flocq Require Import Core.
From Certgen Require Import C.Syntax C.Ieee.
From Certgen Require Import Rounding.Floats Rounding.Fractions Rounding.Intervals Rounding.Functions
  Rounding.Estimates.
Local Open Scope R_scope.

(** * Facts about the formats *)

(** Rounding as if nothing underflowed. Unlike [nearest], it commutes with scaling. *)
Definition unbounded_nearest (p : precision) : R -> R :=
  round radix2 (FLX_exp (digits p)) ZnearestE.

Definition tiniest (p : precision) : R := bpow radix2 (least_exponent p).

Lemma last_place_small p x : Rabs x < bpow radix2 (least_exponent p + digits p) ->
  last_place p x = tiniest p.
Proof. apply ulp_FLT_small, digits_positive. Qed.

Lemma last_place_at_most p x (y : R) :
  (x <> 0 -> bpow radix2 (mag radix2 x - digits p) <= y) -> 0 <= y ->
  last_place p x <= y + tiniest p.
Proof.
  intros normal natural. pose proof (bpow_gt_0 radix2 (least_exponent p)).
  destruct (Req_dec x 0) as [->|nonzero].
  - rewrite last_place_small; [lra | rewrite Rabs_R0; apply bpow_gt_0].
  - specialize (normal nonzero). unfold last_place, tiniest. rewrite ulp_neq_0 by assumption.
    unfold cexp, format, FLT_exp. apply Z.max_case; lra.
Qed.

Lemma last_place_by_gap p x :
  last_place p x <= ulp radix2 binary64 x * bpow radix2 (53 - digits p) + tiniest p.
Proof.
  apply last_place_at_most; [|apply Rmult_le_pos; [apply ulp_ge_0 | apply bpow_ge_0]].
  intros nonzero. rewrite ulp_neq_0, <- bpow_plus by assumption. apply bpow_le.
  unfold cexp, FLT_exp. lia.
Qed.

Lemma last_place_by_size p x : last_place p x <= Rabs x * bpow radix2 (1 - digits p) + tiniest p.
Proof.
  apply last_place_at_most; [|apply Rmult_le_pos; [apply Rabs_pos | apply bpow_ge_0]].
  intros nonzero. replace (_ - digits p)%Z with (mag radix2 x - 1 + (1 - digits p))%Z by ring.
  rewrite bpow_plus. apply Rmult_le_compat_r; [apply bpow_ge_0 | now apply bpow_mag_le].
Qed.

Lemma nearest_close p x : Rabs (nearest p x - x) <= / 2 * last_place p x.
Proof. apply error_le_half_ulp, format_valid. Qed.

Lemma unbounded_close p x : Rabs (unbounded_nearest p x - x) <= / 2 * last_place p x.
Proof.
  eapply Rle_trans; [apply error_le_half_ulp; auto with typeclass_instances|].
  apply Rmult_le_compat_l; [lra|].
  destruct (Req_dec x 0) as [->|]; [rewrite ulp_FLX_0 by apply digits_positive; apply ulp_ge_0|].
  unfold last_place. rewrite !ulp_neq_0 by assumption. apply bpow_le.
  unfold cexp, format, FLT_exp, FLX_exp. lia.
Qed.

Lemma nearest_representable p x : representable p (nearest p x).
Proof. apply generic_format_round; auto with typeclass_instances. Qed.

Lemma nearest_fixes p x : representable p x -> nearest p x = x.
Proof. apply round_generic. auto with typeclass_instances. Qed.

Lemma unbounded_fixes p x : representable p x -> unbounded_nearest p x = x.
Proof.
  intros held.
  apply round_generic;
    [auto with typeclass_instances | exact (generic_format_FLX_FLT _ _ _ _ held)].
Qed.

Lemma roundings_agree p x : Rabs (nearest p x - unbounded_nearest p x) <= tiniest p.
Proof.
  destruct (Rlt_le_dec (Rabs x) (bpow radix2 (least_exponent p + digits p))) as [small|large].
  - pose proof (nearest_close p x) as one. pose proof (unbounded_close p x) as other.
    rewrite last_place_small in one, other by assumption. apply Rabs_le_inv in one, other.
    apply Rabs_le. lra.
  - unfold nearest, format.
    rewrite round_FLT_FLX by (eapply Rle_trans; [apply bpow_le | exact large]; lia).
    rewrite Rminus_diag_eq, Rabs_R0 by reflexivity. apply bpow_ge_0.
Qed.

Definition is_scale (s : R) : Prop := exists k, s = bpow radix2 k \/ s = - bpow radix2 k.

Lemma unbounded_opposite p x : unbounded_nearest p (- x) = - unbounded_nearest p x.
Proof. apply round_NE_opp. Qed.

Lemma unbounded_scale p x s : is_scale s -> unbounded_nearest p (x * s) = unbounded_nearest p x * s.
Proof.
  intros [k sign].
  enough (plain : unbounded_nearest p (x * bpow radix2 k) = unbounded_nearest p x * bpow radix2 k)
    by (destruct sign as [-> | ->]; now rewrite <- ?Ropp_mult_distr_r, ?unbounded_opposite, plain).
  unfold unbounded_nearest. destruct (Req_dec x 0) as [->|nonzero].
  - now rewrite Rmult_0_l, round_0, Rmult_0_l by auto with typeclass_instances.
  - unfold round, F2R, scaled_mantissa, cexp, FLX_exp. cbn [Fnum Defs.Fexp].
    rewrite mag_mult_bpow, !Rmult_assoc, <- !bpow_plus by assumption.
    replace (k + - _)%Z with (- (mag radix2 x - digits p))%Z by ring. do 2 f_equal. ring.
Qed.

(** * Tolerances *)

(** A change is at most [per_gap] times the gap between doubles there, and at most [per_size]
    times the value, each plus [at_least]. *)
Record tolerance := Tolerance { per_gap : interval; per_size : interval; at_least : interval }.

Definition within_units (units : interval) (p : precision) : tolerance :=
  Tolerance (units * of_dyadic 1 (53 - digits p)) (units * of_dyadic 1 (1 - digits p))
    (units * of_dyadic 1 (least_exponent p)).

Definition only_underflow (p : precision) : tolerance :=
  Tolerance zero zero (of_dyadic 1 (least_exponent p)).

Definition allows (t : tolerance) (z z' : R) : Prop :=
  exists a b c,
    contains (per_gap t) a /\ contains (per_size t) b /\ contains (at_least t) c /\ 0 <= a /\
    Rabs (z' - z) <= ulp radix2 binary64 z * a + c /\ Rabs (z' - z) <= Rabs z * b + c.

Definition general_perturbed (t : tolerance) (e : estimate) : estimate :=
  estimate_of (range e)
    (error e + spread (around (gap (magnitude (held e))) * per_gap t + at_least t))
    (fun _ =>
       relative e
       + spread (spread (one + relative e) * per_size t
                 + at_least t * spread (/ range e)))%interval.

Definition perturbed (t : tolerance) (e : estimate) : estimate :=
  match e with
  | Data size error =>
      Data size
        (up (error + up (up (gap (up (size + error)) * height (per_gap t)) + height (at_least t))))
  | _ => general_perturbed t e
  end.

Lemma power_of_two k : contains (of_dyadic 1 k) (bpow radix2 k).
Proof. rewrite <- (Rmult_1_l (bpow _ _)). apply of_dyadic_sound. Qed.

Lemma within_units_allows units k p z z' :
  contains units k -> 0 <= k -> Rabs (z' - z) <= k * last_place p z ->
  allows (within_units units p) z z'.
Proof.
  intros member natural close. do 3 eexists.
  do 3 (split; [exact (product_sound _ _ _ _ member (power_of_two _))|]).
  pose proof (last_place_by_gap p z). pose proof (last_place_by_size p z). unfold tiniest in *.
  pose proof (bpow_ge_0 radix2 (53 - digits p)). repeat split; nra.
Qed.

Lemma only_underflow_allows p z z' : Rabs (z' - z) <= tiniest p -> allows (only_underflow p) z z'.
Proof.
  intros close. exists 0, 0, (tiniest p). do 2 (split; [apply zero_sound|]).
  split; [apply power_of_two | lra].
Qed.

Lemma general_perturbed_sound t e x z z' : near e x z -> allows t z z' ->
  near (general_perturbed t e) x z'.
Proof.
  intros close (a & b & c & ? & ? & ? & _ & by_gap & by_size).
  pose proof (held_sound _ _ _ close) as holding.
  destruct close as (member & absolute & proportion). apply estimate_of_sound; [assumption| |].
  - replace (z' - x) with (z - x + (z' - z)) by ring. apply sum_sound; [assumption|].
    eapply spread_sound; [|exact (Rle_trans _ _ _ by_gap (Rle_abs _))].
    apply sum_sound; [|assumption].
    apply product_sound; [|assumption]. apply around_sound. rewrite Rabs_pos_eq by apply ulp_ge_0.
    now apply gap_sound, magnitude_sound.
  - intros nonzero. specialize (proportion nonzero).
    replace ((z' - x) / x) with ((z - x) / x + (z' - z) / x) by now field.
    apply sum_sound; [assumption|].
    apply spread_sound with (Rabs (z / x) * b + c * Rabs (/ x)).
    + apply sum_sound; apply product_sound; try assumption;
        (eapply spread_sound; [|rewrite Rabs_Rabsolu; apply Rle_refl]).
      * enclose_equal. now field.
      * enclose.
    + eapply Rle_trans; [|apply Rle_abs]. unfold Rdiv. rewrite !Rabs_mult.
      pose proof (Rabs_pos (/ x)). nra.
Qed.

Lemma data_held size error x z : near (Data size error) x z -> upper (up (size + error)) (Rabs z).
Proof. intros holding%held_sound. now apply around_elim. Qed.

Lemma perturbed_sound t e x z z' : near e x z -> allows t z z' -> near (perturbed t e) x z'.
Proof.
  destruct e as [|size error]; [apply general_perturbed_sound|].
  intros close (a & b & c & [_ ?] & _ & [_ ?] & ? & by_gap & _).
  pose proof (data_held _ _ _ _ close).
  apply near_data in close as [? ?]. apply near_data. split; [assumption|].
  replace (z' - x) with (z - x + (z' - z)) by ring. apply add_sizes; [assumption|].
  refine (upper_weaken _ _ _ _ by_gap). auto using add_sound, mul_sound, gap_sound, ulp_ge_0.
Qed.

(** A function of the precision, computed once. *)
Definition tabulated {T : Type} (f : precision -> T) : precision -> T :=
  let single := f Single in let double := f Double in let extended := f Extended in
  fun p => match p with Single => single | Double => double | Extended => extended end.

Lemma tabulated_spec {T : Type} (f : precision -> T) p : tabulated f p = f p.
Proof. now destruct p. Qed.

(** The ulps of libm's error that the bounds allow for. *)
Definition libm_ulps : Z := 2.

Definition half_unit : precision -> tolerance := tabulated (within_units half).
Definition libm_units : precision -> tolerance := tabulated (within_units (of_Z libm_ulps)).
Definition underflow : precision -> tolerance := tabulated only_underflow.

(** Half of the largest number, or of the largest [double] if that is less. *)
Definition safe_size : precision -> interval :=
  tabulated (fun p => of_dyadic 1 (Z.min 1024 (exponent_limit p) - 1)).

Definition stays_finite (p : precision) (e : estimate) : bool :=
  let largest := match e with Data size error => up (size + error) | _ => magnitude (held e) end in
  is_negative (up (largest + depth (safe_size p))).

(** [perturbed] and then [stays_finite], for [Data]. *)
Definition data_rounding (t : tolerance) (safe : interval) : float -> float -> option estimate :=
  let step := height (per_gap t) in let least := height (at_least t) in let room := depth safe in
  fun size error =>
    let error := up (error + up (up (gap (up (size + error)) * step) + least)) in
    if is_negative (up (up (size + error) + room)) then Some (Data size error) else None.

Lemma data_rounding_spec t p size error : let e := perturbed t (Data size error) in
  data_rounding t (safe_size p) size error = if stays_finite p e then Some e else None.
Proof. reflexivity. Qed.

Lemma stays_finite_sound p e x z : near e x z -> stays_finite p e = true -> ~ overflows p z.
Proof.
  intros close. unfold stays_finite, safe_size. rewrite tabulated_spec. set (k := (_ - 1)%Z).
  intros small.
  apply is_negative_sound with (x := Rabs z + - bpow radix2 k) in small.
  - apply Rlt_not_le, Rle_lt_trans with (bpow radix2 k); [|apply bpow_lt; lia].
    apply abs_round_le_generic; auto with typeclass_instances; [|lra].
    apply generic_format_FLT_bpow; [apply digits_positive | now destruct p].
  - apply add_sound, power_of_two.
    destruct e;
      [exact (magnitude_sound _ _ (held_sound _ _ _ close)) | exact (data_held _ _ _ _ close)].
Qed.
