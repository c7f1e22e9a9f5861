(** The chord [2 sin (pi |k| / n)] that a first difference multiplies mode [k] by, against its
    arc. Not trusted. *)
From Coq Require Import ZArith Reals Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Spec.Equation Fourier.Sums Fourier.Turn Fourier.Extension.
Local Open Scope R_scope.

Definition half_angle (n k : Z) : R := PI * IZR (Z.abs (signed n k)) / IZR n.
Definition chord (n k : Z) : R := 2 * sin (half_angle n k).

Lemma signed_cases n k : (2 * k <= n /\ signed n k = k \/ n < 2 * k /\ signed n k = k - n)%Z.
Proof. unfold signed. destruct (Z.leb_spec (2 * k) n); lia. Qed.

Lemma signed_range n k :
  (0 <= k < n -> 2 * Z.abs (signed n k) <= n /\ (signed n k = 0 <-> k = 0))%Z.
Proof. pose proof (signed_cases n k). lia. Qed.

Lemma half_angle_range n k : (0 <= k < n)%Z -> 0 <= half_angle n k <= PI / 2.
Proof.
  intros range. destruct (signed_range n k range) as [at_most_half%IZR_le _].
  rewrite mult_IZR in at_most_half.
  assert (size : 0 < IZR n) by (apply IZR_lt; lia). pose proof PI_RGT_0.
  pose proof (IZR_le _ _ (Z.abs_nonneg (signed n k))).
  assert (half_angle n k * IZR n = PI * IZR (Z.abs (signed n k)))
    by (unfold half_angle; field; lra).
  split; apply (Rmult_le_reg_r (IZR n)); nra.
Qed.

Lemma half_angle_positive n k : (0 < k < n)%Z -> 0 < half_angle n k.
Proof.
  intros range. pose proof (signed_range n k).
  apply Rdiv_lt_0_compat; [apply Rmult_lt_0_compat; [apply PI_RGT_0|]|]; apply IZR_lt; lia.
Qed.

Lemma sine_bounds t : 0 <= t <= PI / 2 -> t - t ^ 3 / 6 <= sin t <= t.
Proof.
  intros range. pose proof PI_RGT_0. split.
  - destruct (sin_bound t 0) as [lower _]; try lra. unfold sin_approx, sin_term in lower.
    simpl in lower. lra.
  - destruct range as [[positive | <-] _]; [now apply Rlt_le, sin_lt_x | rewrite sin_0; lra].
Qed.

Lemma sine_square_gap t : 0 <= t <= PI / 2 -> 0 <= t ^ 2 - sin t ^ 2 <= t ^ 4 / 3.
Proof.
  intros range. pose proof (sine_bounds t range). pose proof PI_RGT_0.
  assert (0 <= sin t) by (apply sin_ge_0; lra).
  replace (t ^ 2 - sin t ^ 2) with ((t - sin t) * (t + sin t)) by ring.
  replace (t ^ 4 / 3) with (t ^ 3 / 6 * (2 * t)) by field.
  split; [apply Rmult_le_pos | apply Rmult_le_compat]; lra.
Qed.

Lemma chord_positive n k : (0 < k < n)%Z -> 0 < chord n k.
Proof.
  intros range. pose proof (half_angle_range n k ltac:(lia)).
  pose proof (half_angle_positive n k range).
  apply Rmult_lt_0_compat, sin_gt_0; lra.
Qed.

Lemma chord_nonnegative n k : (0 <= k < n)%Z -> 0 <= chord n k.
Proof.
  intros range%half_angle_range. pose proof PI_RGT_0. apply Rmult_le_pos, sin_ge_0; lra.
Qed.

Lemma root_cosine n k : (0 < n)%Z -> Re (root n k 1) = 1 - chord n k ^ 2 / 2.
Proof.
  intros size%IZR_lt. replace (root n k 1) with (turn (IZR (signed n k) / IZR n)).
  - transitivity (cos (2 * half_angle n k)); [|rewrite cos_2a_sin; unfold chord; field].
    unfold half_angle. cbn [Re turn fst].
    destruct (Z.abs_eq_or_opp (signed n k)) as [-> | ->]; [|rewrite <- cos_neg, opp_IZR]; f_equal;
      field; lra.
  - unfold signed.
    destruct (2 * k <=? n)%Z; [apply (turn_congruent 0) | apply (turn_congruent (-1))];
      rewrite ?minus_IZR; field; lra.
Qed.

Lemma root_chord n k : (0 <= k < n)%Z -> Cmod (root n k 1 - 1)%C = chord n k.
Proof.
  intros range. rewrite <- (sqrt_pow2 _ (chord_nonnegative n k range)). unfold Cmod. f_equal.
  pose proof (root_cosine n k ltac:(lia)) as cosine.
  pose proof (sin2_cos2 (2 * PI * (IZR k * 1 / IZR n))) as unit. unfold Rsqr in unit.
  unfold root, turn, Re in *. cbn [fst snd Cminus Cplus Copp RtoC] in *. lra.
Qed.
