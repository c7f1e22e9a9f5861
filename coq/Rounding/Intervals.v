(** Interval arithmetic on primitive floats. Not trusted. Every operation is total: at worst it
    gives an interval that says nothing. *)
From Coq Require Import ZArith QArith Qreals Reals Floats Bool Lia Lra.
From Flocq Require Import Core BinarySingleNaN.
From Certgen Require Import C.Semantics Numbers.Enclosure Rounding.Floats Rounding.Fractions.
Local Open Scope R_scope.

(** From [- depth] to [height], so that both ends are rounded upwards. *)
Record interval := Interval { depth : float; height : float }.

Definition contains (i : interval) (x : R) : Prop := upper (depth i) (- x) /\ upper (height i) x.

Definition whole : interval := Interval nan nan.
Definition only_at (f : float) : interval := Interval (- f) f.
Definition magnitude (i : interval) : float := larger (depth i) (height i).
Definition around (radius : float) : interval := Interval radius radius.

(** Everything that is no larger in size than something in [i]. *)
Definition spread (i : interval) : interval := around (magnitude i).

Definition hull (i j : interval) :=
  Interval (larger (depth i) (depth j)) (larger (height i) (height j)).
Definition meet (i j : interval) :=
  Interval (smaller (depth i) (depth j)) (smaller (height i) (height j)).

Definition positive (i : interval) : bool := is_negative (depth i).
Definition negative (i : interval) : bool := is_negative (height i).
Definition nonzero (i : interval) : bool := if positive i then true else negative i.

Definition opposite (i : interval) : interval := Interval (height i) (depth i).

Definition sum (i j : interval) := Interval (up (depth i + depth j)) (up (height i + height j)).

Definition product (i j : interval) : interval :=
  let (d1, h1) := i in let (d2, h2) := j in
  if (d1 =? h1)%float then around (up (larger d1 h1 * larger d2 h2))
  else if (d2 =? h2)%float then around (up (larger d1 h1 * larger d2 h2))
  else Interval (up (larger (larger (d1 * h2) (h1 * d2)) (larger (- d1 * d2) (- h1 * h2))))
                (up (larger (larger (h1 * h2) (d1 * d2)) (larger (- h1 * d2) (- d1 * h2)))).

Definition inverse (i : interval) : interval :=
  let (d, h) := i in
  if is_negative d && is_negative (- h) || is_negative h && is_negative (- d)
  then Interval (up (1 / - h)) (up (1 / - d)) else whole.

Definition root (i : interval) : interval :=
  Interval (if positive i then up (- PrimFloat.sqrt (- depth i)) else 0)
    (up (PrimFloat.sqrt (height i))).

Definition of_dyadic (m e : Z) : interval := Interval (ceiling (- m) e) (ceiling m e).

Definition of_Z (n : Z) : interval := of_dyadic n 0.

Definition of_Q (q : Q) : interval :=
  let bits := Z.max 0 (60 + Z.log2 (Zpos (Qden q)) - Z.log2 (Z.abs (Qnum q))) in
  let m := (Z.shiftl (Qnum q) bits / Zpos (Qden q))%Z in
  hull (of_dyadic m (- bits)) (of_dyadic (m + 1) (- bits)).

Definition fraction_of (f : float) : option Q :=
  match Prim2SF f with
  | S754_zero _ => Some 0%Q
  | S754_finite sign m e => Some (inject_Z (cond_Zopp sign (Zpos m)) * two_to e)%Q
  | _ => None
  end.

Definition ends (i : interval) : option (Q * Q) :=
  do d <- fraction_of (depth i); do h <- fraction_of (height i); Some ((- d)%Q, h).

Declare Scope interval_scope.
Delimit Scope interval_scope with interval.
Bind Scope interval_scope with interval.
Notation "- i" := (opposite i) : interval_scope.
Notation "/ i" := (inverse i) : interval_scope.
Infix "+" := sum : interval_scope.
Infix "*" := product : interval_scope.
Notation "i - j" := (sum i (opposite j)) : interval_scope.
Notation "i / j" := (product i (inverse j)) : interval_scope.

Definition zero : interval := only_at 0.
Definition one : interval := only_at 1.

(** * Soundness *)

Lemma whole_sound x : contains whole x.
Proof. split; intros []%improper_nan. Qed.

Lemma only_at_sound f : contains (only_at f) (real f).
Proof. split; intros _; cbn; rewrite ?real_opp; lra. Qed.

Lemma zero_sound : contains zero 0.
Proof. rewrite <- real_0. apply only_at_sound. Qed.

Lemma one_sound : contains one 1.
Proof. rewrite <- real_1. apply only_at_sound. Qed.

Lemma magnitude_sound i x : contains i x -> upper (magnitude i) (Rabs x).
Proof.
  intros [low high]. eapply upper_weaken; [apply larger_sound; eassumption|].
  pose proof (Rmax_l (- x) x). pose proof (Rmax_r (- x) x). split_Rabs; lra.
Qed.

Lemma around_sound radius x : upper radius (Rabs x) -> contains (around radius) x.
Proof. intros bound. split; apply (upper_weaken _ _ _ bound); split_Rabs; lra. Qed.

Lemma around_elim radius x : contains (around radius) x -> upper radius (Rabs x).
Proof. intros [low high]. unfold Rabs. now destruct (Rcase_abs x). Qed.

Lemma spread_sound i x y : contains i y -> Rabs x <= Rabs y -> contains (spread i) x.
Proof. intros bound%magnitude_sound less. now apply around_sound, (upper_weaken _ _ _ bound). Qed.

Lemma hull_sound i j x y z :
  contains i x -> contains j y -> x <= z <= y \/ y <= z <= x -> contains (hull i j) z.
Proof.
  intros [] [] between.
  split; (eapply upper_weaken; [apply larger_sound; eassumption|]); unfold Rmax;
    destruct (Rle_dec _ _); lra.
Qed.

Lemma meet_sound i j x : contains i x -> contains j x -> contains (meet i j) x.
Proof. intros [] []. split; now apply smaller_sound. Qed.

Lemma positive_sound i x : contains i x -> positive i = true -> 0 < x.
Proof. intros [low _] sign%(is_negative_sound _ _ low). lra. Qed.

Lemma negative_sound i x : contains i x -> negative i = true -> x < 0.
Proof. intros [_ high]. now apply is_negative_sound. Qed.

Lemma nonzero_sound i x : contains i x -> nonzero i = true -> x <> 0.
Proof.
  unfold nonzero. intros member. destruct (positive i) eqn:sign.
  - apply (positive_sound _ _ member) in sign. lra.
  - intros ?%(negative_sound _ _ member). lra.
Qed.

Lemma opposite_sound i x : contains i x -> contains (- i) (- x).
Proof. intros []. split; cbn; now rewrite ?Ropp_involutive. Qed.

Lemma sum_sound i j x y : contains i x -> contains j y -> contains (i + j) (x + y).
Proof. intros [] []. split; rewrite ?Ropp_plus_distr; now apply add_sound. Qed.

Lemma corners_sound d1 h1 d2 h2 x y : contains (Interval d1 h1) x -> contains (Interval d2 h2) y ->
  upper (up (larger (larger (h1 * h2) (d1 * d2)) (larger (- h1 * d2) (- d1 * h2)))) (x * y).
Proof.
  intros [low1 high1] [low2 high2]. apply up_sound.
  intros ((first & second & outer)%larger_spec &
          (third & fourth & inner)%larger_spec & ->)%larger_spec.
  rewrite outer, inner.
  apply mul_rounds
    in first as (?%high1 & ?%high2 & ->), second as (?%low1 & ?%low2 & ->),
       third as (_ & _ & ->), fourth as (_ & _ & ->).
  cbn [depth height] in *.
  rewrite !real_opp, !Rmax_Rle.
  destruct (Rle_dec 0 y); [destruct (Rle_dec 0 (real h1)) | destruct (Rle_dec 0 (real d1))];
    [left; left | right; left | left; right | right; right]; apply round64_le; nra.
Qed.

Lemma product_sound i j x y : contains i x -> contains j y -> contains (i * j) (x * y).
Proof.
  intros left right. assert (crude : contains (around (up (magnitude i * magnitude j))) (x * y)).
  { apply around_sound. rewrite Rabs_mult. auto using mul_sound, magnitude_sound, Rabs_pos. }
  destruct i as [d1 h1], j as [d2 h2]. unfold product.
  destruct (d1 =? h1)%float; [exact crude|]. destruct (d2 =? h2)%float; [exact crude|]. split.
  - rewrite Ropp_mult_distr_l. apply corners_sound; [exact (opposite_sound _ _ left) | assumption].
  - now apply corners_sound.
Qed.

Lemma inverse_end d h x :
  contains (Interval d h) x ->
  is_negative d && is_negative (- h) || is_negative h && is_negative (- d) = true ->
  upper (up (1 / - d)) (/ x).
Proof.
  intros [low high] signs. cbn [depth height] in *.
  assert (apart : - real d <= x /\ (real d < 0 \/ x < 0 < real d)).
  { apply orb_prop in signs
      as [[[? ?]%is_negative_spec _]%andb_prop
         |[[?%high ?]%is_negative_spec [finite sign]%is_negative_spec]%andb_prop].
    - specialize (low ltac:(assumption)). lra.
    - rewrite real_opp in sign. specialize (low (proj1 (proper_opp _) finite)). lra. }
  apply up_sound. intros finite.
  rewrite inverse_rounds, real_opp by (rewrite ?real_opp; lra || assumption).
  apply round64_le. destruct apart as [? [?|?]]; [apply Rinv_le_contravar; lra|].
  replace (/ x) with (- / - x) by (field; lra).
  replace (/ - real d) with (- / real d) by (field; lra).
  apply Ropp_le_contravar, Rinv_le_contravar; lra.
Qed.

Lemma inverse_sound i x : contains i x -> contains (/ i) (/ x).
Proof.
  destruct i as [d h]. intros member. unfold inverse.
  destruct (_ || _) eqn:signs; [|apply whole_sound]. split.
  - rewrite <- Rinv_opp.
    apply (inverse_end h d); [exact (opposite_sound _ _ member) | now rewrite orb_comm].
  - now apply (inverse_end d h).
Qed.

Lemma root_sound i x : contains i x -> contains (root i) (R_sqrt.sqrt x).
Proof.
  intros [low high]. split; cbn [root depth height].
  - destruct (positive i); [|intros _; rewrite real_0; pose proof (sqrt_pos x); lra].
    apply up_sound. intros finite. apply -> proper_opp in finite.
    apply sqrt_rounds in finite as [finite rounds].
    rewrite real_opp, rounds, real_opp, round_NE_opp.
    specialize (low (proj1 (proper_opp _) finite)).
    apply Ropp_le_contravar, round64_le, sqrt_le_1_alt. lra.
  - apply up_sound. intros [? ->]%sqrt_rounds. apply round64_le, sqrt_le_1_alt. auto.
Qed.

Lemma of_dyadic_sound m e : contains (of_dyadic m e) (IZR m * bpow radix2 e).
Proof. split; rewrite ?Ropp_mult_distr_l, <- ?opp_IZR; apply ceiling_sound. Qed.

Lemma of_Z_sound n : contains (of_Z n) (IZR n).
Proof. rewrite <- (Rmult_1_r (IZR n)). apply (of_dyadic_sound n 0). Qed.

(** Division, rounded down, of a fraction scaled by [2 ^ bits]. *)
Lemma scaled_floor q bits : (0 <= bits)%Z ->
  let m := IZR (Z.shiftl (Qnum q) bits / Zpos (Qden q)) in
  m <= Q2R q * bpow radix2 bits <= m + 1.
Proof.
  intros natural. rewrite <- Zfloor_div by discriminate.
  rewrite Z.shiftl_mul_pow2, mult_IZR by assumption.
  rewrite (IZR_Zpower radix2) by assumption.
  replace (_ / _) with (Q2R q * bpow radix2 bits) by (unfold Q2R; lra).
  split; [apply Zfloor_lb | apply Rlt_le, Zfloor_ub].
Qed.

Lemma of_Q_sound q : contains (of_Q q) (Q2R q).
Proof.
  unfold of_Q. set (bits := Z.max _ _). pose proof (scaled_floor q bits ltac:(lia)) as floor.
  cbv zeta in *.
  eapply hull_sound; try apply of_dyadic_sound. left. rewrite plus_IZR.
  replace (Q2R q) with (Q2R q * bpow radix2 bits * bpow radix2 (- bits))
    by (rewrite bpow_opp; field; apply Rgt_not_eq, bpow_gt_0).
  split; apply Rmult_le_compat_r; try apply bpow_ge_0; tauto.
Qed.

Lemma fraction_of_sound f x q : upper f x -> fraction_of f = Some q -> x <= Q2R q.
Proof.
  unfold upper, proper, fraction_of.
  rewrite real_spec, <- is_finite_SF_B2SF, Flocq.IEEE754.PrimFloat.B2SF_Prim2B.
  destruct (Prim2SF f); intros bound [= <-]; push_Q2R; rewrite ?Q2R_two_to; now apply bound.
Qed.

Lemma ends_sound i x low high : contains i x -> ends i = Some (low, high) ->
  Q2R low <= x <= Q2R high.
Proof.
  intros [below above]. unfold ends.
  destruct (fraction_of (depth i)) eqn:d, (fraction_of (height i)) eqn:h; intros [= <- <-].
  apply (fraction_of_sound _ _ _ below) in d. apply (fraction_of_sound _ _ _ above) in h. push_Q2R.
  lra.
Qed.

(** Proves [contains i x] where [i] and [x] have the same form. *)
Ltac enclose :=
  unfold Rminus, Rdiv;
  repeat lazymatch goal with
  | |- contains (sum _ _) _ => apply sum_sound
  | |- contains (product _ _) _ => apply product_sound
  | |- contains (opposite _) _ => apply opposite_sound
  | |- contains (inverse _) _ => apply inverse_sound
  | |- contains (root _) _ => apply root_sound
  | |- contains (of_dyadic _ _) _ => apply of_dyadic_sound
  | |- contains (of_Z _) _ => apply of_Z_sound
  | |- contains (of_Q _) _ => apply of_Q_sound
  | |- contains zero _ => apply zero_sound
  | |- contains one _ => apply one_sound
  | |- contains whole _ => apply whole_sound
  | |- _ => eassumption
  end.

Lemma contains_equal i x y : contains i y -> x = y -> contains i x.
Proof. now intros member ->. Qed.

(** The same, where the two forms differ. Leaves their equality to prove. *)
Ltac enclose_equal := eapply contains_equal; [enclose|].
