(** Enclosures of the elementary functions. Not trusted.

    They only give the sizes of values, so seven digits are plenty. *)
From Coq Require Import ZArith QArith Qround Qreals Reals Floats Bool Lia Lra.
From Flocq Require Import Core.
From Certgen Require Import Numbers.Enclosure.
From Certgen Require Import Rounding.Floats Rounding.Intervals Rounding.Cosine Rounding.Constants.
Local Open Scope R_scope.

Definition half : interval := of_Q (1 # 2).
Definition pi : interval := hull (of_Q pi_low) (of_Q pi_high).
Definition half_pi : interval := half * pi.

Lemma half_sound : contains half (/ 2).
Proof. eapply contains_equal; [apply of_Q_sound | push_Q2R; lra]. Qed.

Lemma pi_sound : contains pi PI.
Proof. eapply hull_sound; try apply of_Q_sound. left. apply pi_closely. Qed.

Lemma half_pi_sound : contains half_pi (PI / 2).
Proof. eapply contains_equal; [exact (product_sound _ _ _ _ half_sound pi_sound) | lra]. Qed.

(** * Sine and cosine *)

Definition small_cosine : interval -> interval := cosine_by_halving of_Q sum product spread 9.

Definition eight : interval := of_Z 8.

(** Any integer would be sound. *)
Definition turns (angle : float) : Z :=
  match fraction_of (angle / (height pi + height pi)) with Some q => Qfloor q | None => 0 end.

Definition reduced (angle : float) : interval :=
  if (abs angle <? 7)%float then only_at angle else only_at angle - of_Z (2 * turns angle) * pi.

Definition cosine (i : interval) : interval :=
  let middle := ((height i - depth i) / 2)%float in
  let angle := reduced middle in
  if negative (spread angle - eight)
  then meet (small_cosine angle + spread (i - only_at middle)) (spread one) else spread one.

Definition sine (i : interval) : interval := cosine (half_pi - i).

Lemma cos_turns x k : cos (x + - (IZR (2 * k) * PI)) = cos x.
Proof.
  rewrite cos_plus, cos_neg, sin_neg, (sin_eq_0_1 (IZR (2 * k) * PI)) by now exists (2 * k)%Z.
  rewrite mult_IZR, Rmult_assoc, cos_2a_sin, (sin_eq_0_1 (IZR k * PI)) by now exists k. ring.
Qed.

Lemma reduced_sound angle : exists x, contains (reduced angle) x /\ cos x = cos (real angle).
Proof.
  pose proof (only_at_sound angle). pose proof pi_sound. unfold reduced.
  destruct (_ <? _)%float; [eauto|]. eexists. split; [enclose | apply cos_turns].
Qed.

Lemma gentle f f' x y : (forall c, derivable_pt_lim f c (f' c)) -> (forall c, -1 <= f' c <= 1) ->
  Rabs (f y - f x) <= Rabs (y - x).
Proof.
  intros derivative slope. destruct (MVT_abs f f' x y) as (c & -> & _); [auto|].
  pose proof (Rabs_le _ 1 (slope c)). pose proof (Rabs_pos (y - x)). nra.
Qed.

Lemma cos_gentle x y : Rabs (cos y - cos x) <= Rabs (y - x).
Proof.
  apply (gentle cos (fun c => - sin c)); [apply derivable_pt_lim_cos|]. intros c.
  pose proof (SIN_bound c). lra.
Qed.

Lemma sin_gentle x y : Rabs (sin y - sin x) <= Rabs (y - x).
Proof. exact (gentle sin cos x y derivable_pt_lim_sin COS_bound). Qed.

Lemma atan_gentle x y : Rabs (atan y - atan x) <= Rabs (y - x).
Proof.
  apply (gentle atan _ x y derivable_pt_lim_atan). intros c. assert (1 <= 1 + c ^ 2) by nra.
  pose proof (Rinv_0_lt_compat (1 + c ^ 2)). pose proof (Rinv_le_contravar 1 (1 + c ^ 2)). lra.
Qed.

Lemma cosine_sound i x : contains i x -> contains (cosine i) (cos x).
Proof.
  intros member.
  assert (bounded : contains (spread one) (cos x))
    by (apply (spread_sound _ _ _ one_sound); rewrite Rabs_R1; apply Rabs_le, COS_bound).
  unfold cosine. cbv zeta. generalize ((height i - depth i) / 2)%float. intros middle.
  destruct (reduced_sound middle) as (y & angle & same).
  destruct (negative _) eqn:small; [|assumption]. apply meet_sound; [|assumption].
  apply negative_sound with (x := Rabs y + - 8) in small.
  - replace (cos x) with (cos y + (cos x - cos (real middle))) by lra. apply sum_sound.
    + apply (cosine_by_halving_sound _ _ _ _ contains of_Q_sound sum_sound product_sound
               spread_sound);
        [assumption | simpl; lra].
    + eapply spread_sound; [|apply cos_gentle]. pose proof (only_at_sound middle). enclose.
  - apply sum_sound; [|exact (opposite_sound _ _ (of_Z_sound 8))].
    apply (spread_sound _ _ _ angle). now rewrite Rabs_Rabsolu; right.
Qed.

Lemma sine_sound i x : contains i x -> contains (sine i) (sin x).
Proof.
  intros member. rewrite <- cos_shift.
  now apply cosine_sound, sum_sound, opposite_sound; [apply half_pi_sound|].
Qed.

(** * Exponential and logarithm, by halving until they are nearly linear *)

Fixpoint exponential_by (halvings : nat) (i : interval) : interval :=
  match halvings with
  | O => if positive (one - i) then hull (one + i) (/ (one - i)) else whole
  | S k => let root := exponential_by k (half * i) in root * root
  end.

Lemma above_tangent x : 1 + x <= exp x.
Proof. apply exp_ineq1_le. Qed.

Lemma exponential_by_sound halvings :
  forall i x, contains i x -> contains (exponential_by halvings i) (exp x).
Proof.
  induction halvings as [|k halved]; intros i x member; cbn [exponential_by].
  - destruct (positive _) eqn:small; [|apply whole_sound].
    eapply positive_sound in small; [|enclose].
    eapply hull_sound; [enclose | enclose |]. left. split; [apply above_tangent|].
    rewrite <- (Ropp_involutive x) at 1. rewrite exp_Ropp. apply Rinv_le_contravar, above_tangent.
    assumption.
  - replace x with (/ 2 * x + / 2 * x) by lra. rewrite exp_plus.
    now apply product_sound; apply halved, product_sound; try apply half_sound.
Qed.

Fixpoint logarithm_by (halvings : nat) (i : interval) : interval :=
  match halvings with
  | O => hull (one - / i) (i - one)
  | S k => let part := logarithm_by k (root i) in part + part
  end.

Lemma logarithm_by_sound halvings : forall i x, 0 < x -> contains i x ->
  contains (logarithm_by halvings i) (ln x).
Proof.
  induction halvings as [|k halved]; intros i x positive member; cbn [logarithm_by].
  - eapply hull_sound; [enclose | enclose |]. pose proof (above_tangent (ln x)) as above.
    pose proof (above_tangent (- ln x)) as below. rewrite exp_Ropp in below.
    rewrite exp_ln in * by assumption. lra.
  - pose proof (sqrt_lt_R0 x positive). rewrite <- (sqrt_sqrt x), ln_mult by lra.
    now apply sum_sound; apply halved, root_sound.
Qed.

Definition exponential : interval -> interval := exponential_by 26.
Definition logarithm : interval -> interval := logarithm_by 26.

Definition exponential_sound i x : contains i x -> contains (exponential i) (exp x) :=
  exponential_by_sound 26 i x.

Definition logarithm_sound i x : 0 < x -> contains i x -> contains (logarithm i) (ln x) :=
  logarithm_by_sound 26 i x.

(** * Arc tangent *)

(** Halves the angle, as [tan (a / 2) = tan a / (1 + sqrt (1 + tan a ^ 2))]. *)
Fixpoint arc_tangent_by (halvings : nat) (i : interval) : interval :=
  match halvings with
  | O => i + spread (i * i * i)
  | S k => let part := arc_tangent_by k (i / (one + root (one + i * i))) in part + part
  end.

Lemma atan_halved x : let y := x / (1 + R_sqrt.sqrt (1 + x * x)) in atan x = atan y + atan y.
Proof.
  cbv zeta. pose proof (atan_bound x) as range. rewrite <- (tan_atan x) at 2 3 4 5 6 7.
  set (a := atan x / 2). replace (atan x) with (2 * a) in * by (unfold a; lra).
  assert (whole : 0 < cos (2 * a)) by (apply cos_gt_0; lra).
  assert (halved : 0 < cos a) by (apply cos_gt_0; lra).
  replace (1 + tan (2 * a) * tan (2 * a)) with (/ cos (2 * a) * / cos (2 * a)).
  - rewrite sqrt_square by now apply Rlt_le, Rinv_0_lt_compat.
    replace (tan (2 * a) / _) with (tan a); [rewrite atan_tan; lra|].
    transitivity (sin (2 * a) / (cos (2 * a) + 1)); [rewrite sin_2a, cos_2a_cos|]; unfold tan;
      field; nra.
  - pose proof (sin2_cos2 (2 * a)) as circle. unfold tan, Rsqr in *. field_simplify_eq; lra.
Qed.

Lemma atan_nearly_linear x : Rabs (atan x - x) <= Rabs (x * x * x).
Proof.
  destruct (MVT_abs (fun t => atan t - t) (fun t => / (1 + t ^ 2) - 1) 0 x) as (c & mean & between).
  { intros c _.
    apply (derivable_pt_lim_minus atan id);
      [apply derivable_pt_lim_atan | apply derivable_pt_lim_id]. }
  rewrite atan_0, !Rminus_0_r in mean. rewrite mean, (Rabs_mult _ x).
  apply Rmult_le_compat_r; [apply Rabs_pos|].
  assert (c * c <= x * x) by (unfold Rmin, Rmax in between; destruct (Rle_dec 0 x); nra).
  assert (0 <= c * c) by nra. pose proof (Rinv_r (1 + c ^ 2) ltac:(nra)).
  pose proof (Rinv_0_lt_compat (1 + c ^ 2) ltac:(nra)).
  rewrite (Rabs_pos_eq (x * x)) by lra. apply Rabs_le. split; nra.
Qed.

Lemma arc_tangent_by_sound halvings :
  forall i x, contains i x -> contains (arc_tangent_by halvings i) (atan x).
Proof.
  induction halvings as [|k halved]; intros i x member; cbn [arc_tangent_by].
  - replace (atan x) with (x + (atan x - x)) by ring. apply sum_sound; [assumption|].
    eapply spread_sound; [|apply atan_nearly_linear]. enclose.
  - rewrite atan_halved. apply sum_sound; apply halved; enclose.
Qed.

(** It increases, so its values at the two ends enclose it. *)
Definition arc_tangent (i : interval) : interval :=
  if is_finite (depth i) && is_finite (height i)
  then hull (arc_tangent_by 20 (- only_at (depth i))) (arc_tangent_by 20 (only_at (height i)))
  else whole.

Lemma arc_tangent_sound i x : contains i x -> contains (arc_tangent i) (atan x).
Proof.
  intros [low high]. unfold arc_tangent. rewrite !Flocq.IEEE754.PrimFloat.is_finite_equiv.
  destruct (_ && _) eqn:finite; [|apply whole_sound]. apply andb_prop in finite as [?%low ?%high].
  assert (increasing : forall a b, a <= b -> atan a <= atan b)
    by (intros a b [?%atan_increasing| ->]; lra).
  eapply hull_sound;
    [apply arc_tangent_by_sound, opposite_sound, only_at_sound
    | apply arc_tangent_by_sound, only_at_sound|].
  left. split; apply increasing; lra.
Qed.
