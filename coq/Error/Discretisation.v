(** How far the spectral solution of [U'' = decay U + F - mean] on [n] points is from the true one.

    The true solution nearly meets the three-point equation, whose multiplier is near the
    spectral one: that gives first order. For smoother [F], the solutions on [n] and [2 n]
    points differ only through its high modes, and these differences form a geometric series.
    Not trusted. *)
From Coq Require Import ZArith Reals Lia Lra.
From Coquelicot Require Import Rcomplements Hierarchy Derive Complex.
From Certgen Require Import Spec.Fourier Spec.Equation Spec.Error.
From Certgen Require Import Fourier.Sums Fourier.Turn Fourier.Extension Fourier.Chord.
From Certgen Require Import Error.Periodic Error.Existence Error.Norms Error.Sampling.
Local Open Scope R_scope.

(** * Multipliers *)

Section Multipliers.
Context (P decay : R) (long : 0 < P) (damping : 0 <= decay).

(** Of the wavenumber [s]. *)
Definition response (s : Z) : R := - / ((2 * PI * IZR s / P) ^ 2 + decay).

Definition three_point (n k : Z) : R := - / ((chord n k / step P n) ^ 2 + decay).

Lemma response_as_angle n k : (0 < n)%Z ->
  response (signed n k) = - / ((2 * half_angle n k / step P n) ^ 2 + decay).
Proof.
  intros size%IZR_lt. unfold response, half_angle, step. do 3 f_equal.
  destruct (Z.abs_eq_or_opp (signed n k)) as [-> | ->]; rewrite ?opp_IZR; field; lra.
Qed.

Lemma response_small s : s <> 0%Z ->
  - ((P / (2 * PI)) ^ 2 * (/ IZR (Z.abs s)) ^ 2) <= response s <= 0.
Proof.
  intros wavy%not_0_IZR. pose proof PI_RGT_0. unfold response.
  assert (positive : 0 < (2 * PI * IZR s / P) ^ 2).
  { apply pow2_gt_0.
    apply Rmult_integral_contrapositive_currified; [nra | apply Rinv_neq_0_compat; lra]. }
  replace (_ ^ 2 * _ ^ 2) with (/ (2 * PI * IZR s / P) ^ 2)
    by (destruct (Z.abs_eq_or_opp s) as [-> | ->]; rewrite ?opp_IZR; field; lra).
  split; [apply Ropp_le_contravar, Rinv_le_contravar; lra|].
  rewrite <- Ropp_0. apply Ropp_le_contravar, Rlt_le, Rinv_0_lt_compat. lra.
Qed.

Lemma response_energy n : (0 < n)%Z ->
  real_sum n (fun k => off_zero k (Rabs (response (signed n k))) ^ 2) <= (P ^ 2 / 26) ^ 2.
Proof.
  intros size. pose proof pi_closely. set (c := (P / (2 * PI)) ^ 2).
  assert (small : 0 <= c <= P ^ 2 / 39).
  { split; [apply pow2_ge_0|]. replace c with (P ^ 2 / (2 * PI) ^ 2) by (unfold c; field; lra).
    apply Rmult_le_compat_l, Rinv_le_contravar; nra. }
  apply Rle_trans with (c ^ 2 * real_sum n (fun k => (/ IZR (Z.abs (signed n k))) ^ 4)).
  - rewrite <- real_sum_scale. apply real_sum_le. intros k [_ vanishes]%signed_range.
    unfold off_zero.
    replace (c ^ 2 * _) with ((c * (/ IZR (Z.abs (signed n k))) ^ 2) ^ 2) by ring.
    destruct (Z.eqb_spec k 0); [rewrite pow_i by lia; apply pow2_ge_0|].
    pose proof (response_small (signed n k) ltac:(lia)) as range. fold c in range.
    apply pow_incr. split_Rabs; lra.
  - eapply Rle_trans; [apply Rmult_le_compat_l, (sum_of_inverse_fourths n size); apply pow2_ge_0|].
    nra.
Qed.

Lemma three_point_near n k : (0 < k < n)%Z ->
  Rabs (three_point n k - response (signed n k)) <= step P n ^ 2 / 4.
Proof.
  intros range. rewrite response_as_angle by lia. unfold three_point, chord.
  pose proof (step_positive P long n ltac:(lia)) as wide.
  pose proof (half_angle_positive n k range) as turning.
  pose proof (half_angle_range n k ltac:(lia)) as acute.
  pose proof (sine_lower _ acute) as lower. pose proof (sine_square_gap _ acute) as gap.
  revert wide turning lower gap. generalize (sin (half_angle n k)). clear acute.
  generalize (half_angle n k), (step P n). intros t h s. intros.
  set (d := decay * h ^ 2 / 4). assert (0 <= d) by (unfold d; nra).
  assert (large : t ^ 2 / 3 <= s ^ 2) by nra.
  assert (0 < t ^ 2) by nra.
  replace (_ - _) with (- (h ^ 2 / 4 * ((t ^ 2 - s ^ 2) / ((s ^ 2 + d) * (t ^ 2 + d)))))
    by (unfold d in *; field; nra).
  rewrite Rabs_Ropp, Rabs_pos_eq by (apply Rmult_le_pos, Rdiv_le_0_compat; nra).
  rewrite <- (Rmult_1_r (h ^ 2 / 4)) at 2. apply Rmult_le_compat_l, Rle_div_l; nra.
Qed.

(** The three-point solver's gain on the modes other than the constant. *)
Definition three_point_gain (n : Z) : R := P ^ 2 / 26 + step P n * P / 4.

Lemma three_point_sum start n T F :
  (0 < n)%Z -> bounded T F ->
  real_sum n (fun k => off_zero k (Rabs (three_point n k) * Cmod (modes P start n F k)))
  <= three_point_gain n * T.
Proof.
  intros size small.
  assert (sign : 0 <= T) by (eapply Rle_trans; [apply Rabs_pos | apply (small 0)]).
  apply Rle_trans
    with (real_sum n (fun k =>
            off_zero k (Rabs (response (signed n k))) * Cmod (modes P start n F k)
            + step P n ^ 2 / 4 * T)).
  - apply real_sum_le. intros k range. unfold off_zero. destruct (Z.eqb_spec k 0); [nra|].
    pose proof (three_point_near n k ltac:(lia)).
    pose proof (Rabs_triang_inv (three_point n k) (response (signed n k))).
    pose proof (modes_bounded P start n size T F k small).
    pose proof (Cmod_ge_0 (modes P start n F k)). nra.
  - unfold three_point_gain. rewrite real_sum_plus, Rmult_plus_distr_r. apply Rplus_le_compat.
    + apply cauchy_schwarz; [nra | exact sign | now apply response_energy | now apply modes_energy].
    + apply Rle_trans with (IZR n * (step P n ^ 2 / 4 * T));
        [apply real_sum_bounded; [lia | intros; lra]|].
      right. unfold step. field. apply not_0_IZR. lia.
Qed.

Lemma three_point_inverts start n k U :
  (0 < k < n)%Z -> periodic P U ->
  modes P start n U k
  = (three_point n k
     * (modes P start n (second_difference P n U) k - decay * modes P start n U k))%C.
Proof.
  intros range repeats. rewrite modes_second_difference by (assumption || lia). unfold three_point.
  assert (positive : 0 < chord n k / step P n)
    by (apply Rdiv_lt_0_compat, step_positive; auto using chord_positive; lia).
  revert positive. generalize (chord n k / step P n). intros w positive. assert (0 < w ^ 2) by nra.
  destruct (modes P start n U k). complex_parts; field; lra.
Qed.

End Multipliers.

Lemma synthesis_split n c j : (0 < n)%Z ->
  Cmod (synthesis n c j) <= Cmod (c 0%Z) + real_sum n (fun k => off_zero k (Cmod (c k))).
Proof.
  intros size. eapply Rle_trans; [apply synthesis_bound|].
  rewrite <- (real_sum_single n (Cmod (c 0%Z)) size), <- real_sum_plus. apply real_sum_le.
  intros k _.
  unfold off_zero. destruct (Z.eqb_spec k 0) as [->|]; lra.
Qed.

Lemma below_every_halving x bound C : (forall r, x <= bound + C / 2 ^ r) -> x <= bound.
Proof.
  intros each. apply le_epsilon. intros epsilon positive.
  destruct (cv_pow_half C epsilon positive) as [r small]. specialize (small r (le_n r)).
  specialize (each r). unfold R_dist in small. split_Rabs; lra.
Qed.

(** * The error at the grid points *)

Section Error.
Context (P start decay mean K : R) (F U U' : R -> R).
Context (long : 0 < P) (damping : 0 <= decay) (F_repeats : periodic P F).
Context (solved : periodic_solution P decay F mean U U').
Let U'' x := decay * U x + F x - mean.
Context (F_slow : lipschitz K F) (U''_slow : lipschitz K U'').

Let U_repeats := solution_repeats _ _ _ _ _ _ solved.
Let slope := solution_slope _ _ _ _ _ _ solved.
Let curvature : derives U' U'' := solution_curvature _ _ _ _ _ _ solved.

Lemma curvature_bounded : bounded (K * P / 2) U''.
Proof.
  exact (periodic_derivative_bounded P K U' U'' long curvature
           (periodic_derivative _ _ _ slope U_repeats) U''_slow).
Qed.

Let truncation n x := second_difference P n U x - U'' x.

Lemma truncation_bounded n : (0 < n)%Z -> bounded (K * step P n / 3) (truncation n).
Proof.
  intros size x. pose proof (step_positive P long n size) as wide.
  pose proof (second_difference_consistent U U' U'' slope curvature K x (step P n) U''_slow
                ltac:(lra))
    as near.
  apply (Rmult_le_reg_r (Rabs (step P n ^ 2))); [apply Rabs_pos_lt; nra|].
  rewrite <- Rabs_mult, (Rabs_pos_eq (_ ^ 2)) by nra.
  eapply Rle_trans; [|eapply Rle_trans; [exact near|]]; right; [f_equal|];
    unfold truncation, second_difference; field; lra.
Qed.

Lemma three_point_equation n k :
  (modes P start n (second_difference P n U) k - decay * modes P start n U k
   = modes P start n (truncation n) k + modes P start n F k - modes P start n (fun _ => mean) k)%C.
Proof.
  rewrite (modes_linear _ _ _ 1 (truncation n) U'' (second_difference P n U))
    by (intros; unfold truncation; ring).
  rewrite (modes_linear _ _ _ decay U (fun x => F x - mean) U'') by (intros; unfold U''; ring).
  rewrite (modes_linear _ _ _ 1 (fun _ => mean) (fun x => F x - mean) F) by (intros; ring). ring.
Qed.

(** The solver multiplies the constant mode by [constant]. *)
Context (constant : R) (constant_sign : constant <= 0).

Definition keeps_constant_mode : Prop := forall n, (0 < n)%Z ->
  Cmod (constant * modes P start n F 0 - modes P start n U 0)%C
  <= K * (- constant * step P n / 3 + step P n ^ 2 * P / 48).

Lemma constant_mode_dropped : decay = 0 -> constant = 0 -> keeps_constant_mode.
Proof.
  intros undamped dropped n size. rewrite dropped. pose proof (step_positive P long n size) as wide.
  destruct (solution_centred _ _ _ _ _ _ solved undamped) as (_ & W & primitive & gain).
  pose (V x := W (x - step P n / 2) / step P n).
  assert (V_repeats : periodic P V).
  { intros x. unfold V. replace (x + P - _) with (x - step P n / 2 + P) by ring. rewrite gain.
    f_equal. ring. }
  replace (_ - _)%C with (modes P start n (fun x => difference (step P n) V x - U x) 0).
  - apply modes_bounded; [exact size|]. intros x.
    pose proof (midpoint_rule U U' U'' slope curvature W _ x (step P n) primitive curvature_bounded
                  ltac:(lra))
      as near.
    apply (Rmult_le_reg_r (Rabs (step P n))); [apply Rabs_pos_lt; lra|].
    rewrite <- Rabs_mult, (Rabs_pos_eq (step P n)) by lra.
    eapply Rle_trans; [|eapply Rle_trans; [exact near|]]; right; [f_equal | field].
    unfold difference, V.
    replace (x + step P n - step P n / 2) with (x + step P n / 2) by field. field. lra.
  - rewrite (modes_linear _ _ _ (- (1)) U (difference (step P n) V)), mean_of_difference, RtoC_opp;
      (assumption || intros; ring).
Qed.

Lemma constant_mode_damped : decay <> 0 -> constant = - / decay -> keeps_constant_mode.
Proof.
  intros damped kept n size. pose proof (step_positive P long n size) as wide.
  pose proof (lipschitz_nonnegative _ _ F_slow). pose proof (three_point_equation n 0) as equation.
  rewrite modes_second_difference in equation by assumption.
  replace (chord n 0) with 0 in equation.
  2:{ unfold chord, half_angle.
  rewrite (proj2 (proj2 (signed_range n 0 ltac:(lia)))) by reflexivity.
      cbn [Z.abs]. unfold Rdiv. rewrite Rmult_0_r, Rmult_0_l, sin_0. ring. }
  rewrite (solution_uncentred _ _ _ _ _ _ solved damped) in equation.
  replace (modes P start n (fun _ => 0) 0) with (RtoC 0) in equation
    by (unfold modes; rewrite spectrum_mean, sum_below_const; ring).
  replace (_ - _)%C with ((- constant)%R * modes P start n (truncation n) 0)%C.
  - rewrite Cmod_mult, Cmod_R, Rabs_pos_eq by lra.
    pose proof (modes_bounded P start n size _ _ 0 (truncation_bounded n size)) as small.
    apply (Rmult_le_compat_l (- constant)) in small; [|lra].
    assert (0 <= K * (step P n ^ 2 * P)) by (apply Rmult_le_pos; nra). lra.
  - replace (modes P start n (truncation n) 0)
      with (modes P start n (truncation n) 0 + modes P start n F 0 - 0 - modes P start n F 0)%C
      by ring.
    rewrite <- equation, kept. destruct (modes P start n U 0), (modes P start n F 0).
    complex_parts; field; lra.
Qed.

Lemma mean_of_odd n G : (0 < n)%Z -> start = 0 -> periodic P G -> (forall x, G (- x) = - G x) ->
  modes P start n G 0 = 0.
Proof.
  intros size -> repeats odd. unfold modes. rewrite spectrum_mean. set (sum := sum_below _ _).
  assert (opposite : sum = (- sum)%C);
    [|destruct sum; injection opposite as real imaginary; complex_parts; nra].
  unfold sum. rewrite <- sum_below_opp, <- sum_below_reflect. apply sum_below_ext. intros j _.
  rewrite <- RtoC_opp, <- odd, <- (periodic_multiple P G (- (- j / n)) (- _) repeats), Z2Nat.id,
    Z.mod_eq by lia.
  do 2 f_equal. rewrite minus_IZR, mult_IZR, !opp_IZR. unfold step. field. apply not_0_IZR. lia.
Qed.

Lemma constant_mode_odd : start = 0 -> (forall x, U (- x) = - U x) -> constant = 0 ->
  keeps_constant_mode.
Proof.
  intros centred odd dropped n size. rewrite (mean_of_odd n U), dropped by assumption.
  replace (_ - _)%C with (RtoC 0) by ring. rewrite Cmod_0.
  apply Rmult_le_pos; [apply (lipschitz_nonnegative _ _ F_slow) | nra].
Qed.

Definition multiplier (s : Z) : R := if (s =? 0)%Z then constant else response P decay s.

Definition spectral_solution (n j : Z) : C :=
  synthesis n (fun k => multiplier (signed n k) * modes P start n F k)%C j.

Let error n j := Cmod (spectral_solution n j - U (start + IZR j * step P n))%C.

Context (constant_mode : keeps_constant_mode).

Lemma multiplier_at n k : (0 <= k < n)%Z ->
  multiplier (signed n k) = if (k =? 0)%Z then constant else response P decay (signed n k).
Proof.
  intros [_ vanishes]%signed_range. unfold multiplier.
  destruct (Z.eqb_spec (signed n k) 0), (Z.eqb_spec k 0); (reflexivity || lia).
Qed.

Theorem first_order_error n j : (0 <= j < n)%Z ->
  error n j <= K * (step P n * (P ^ 2 / 78 - constant / 3) + step P n ^ 2 * P / 4).
Proof.
  intros range. assert (size : (0 < n)%Z) by lia. unfold error, spectral_solution.
  rewrite <- (synthesis_spectrum n (fun j => U (start + IZR j * step P n)) j range),
    synthesis_minus.
  eapply Rle_trans; [apply synthesis_split, size|]. cbv beta. rewrite multiplier_at by lia.
  cbn [Z.eqb]. fold (modes P start n U).
  eapply Rle_trans; [apply Rplus_le_compat; [apply constant_mode, size|]|].
  - apply (real_sum_le _ _ (fun k =>
             off_zero k (Rabs (three_point P decay n k) * Cmod (modes P start n (truncation n) k))
             + step P n ^ 2 / 4 * off_zero k (Cmod (modes P start n F k)))).
    intros k bounds. rewrite multiplier_at by exact bounds. unfold off_zero.
    destruct (Z.eqb_spec k 0); [lra|].
    rewrite (three_point_inverts P decay long damping start n k U), three_point_equation
      by (assumption || lia).
    unfold modes at 4. rewrite spectrum_constant by lia.
    replace (_ - _)%C
      with (- (three_point P decay n k * modes P start n (truncation n) k
               + (three_point P decay n k - response P decay (signed n k))%R
                 * modes P start n F k))%C
      by (push_RtoC; ring).
    rewrite Cmod_opp. eapply Rle_trans; [apply Cmod_triangle|]. rewrite !Cmod_mult, !Cmod_R.
    apply Rplus_le_compat_l, Rmult_le_compat_r;
      [apply Cmod_ge_0 | apply three_point_near; (assumption || lia)].
  - rewrite real_sum_plus, real_sum_scale.
    pose proof (three_point_sum P decay long damping start n _ _ size (truncation_bounded n size))
      as first.
    pose proof (modes_summable P start long n size K F F_repeats F_slow) as second.
    apply (Rmult_le_compat_l (step P n ^ 2 / 4)) in second; [|nra].
    unfold three_point_gain in first.
    assert (0 <= K * (step P n ^ 2 * P))
      by (apply Rmult_le_pos; [apply (lipschitz_nonnegative _ _ F_slow) | nra]).
    lra.
Qed.

Lemma multiplier_sign s : multiplier s <= 0.
Proof.
  unfold multiplier. destruct (Z.eqb_spec s 0); [exact constant_sign | now apply response_small].
Qed.

Lemma multiplier_energy n : (0 < n)%Z ->
  real_sum n (fun k => multiplier (signed n k) ^ 2) <= (P ^ 2 / 26 - constant) ^ 2.
Proof.
  intros size.
  rewrite (real_sum_ext _ _
             (fun k =>
                (if (k =? 0)%Z then constant ^ 2 else 0)
                + off_zero k (Rabs (response P decay (signed n k))) ^ 2)).
  - rewrite real_sum_plus, real_sum_single by exact size.
    pose proof (response_energy P decay long damping n size).
    assert (0 <= P ^ 2) by nra. nra.
  - intros k range. rewrite multiplier_at by exact range. unfold off_zero.
    destruct (k =? 0)%Z; rewrite ?pow2_abs; ring.
Qed.

(** What doubling the grid changes in the multiplier of mode [k] of the finer one. *)
Let change n k :=
  multiplier (signed n (if (k <? n)%Z then k else k - n)) - multiplier (signed (2 * n) k).

Lemma refinement_changes n j :
  (0 < n)%Z ->
  (spectral_solution n j - spectral_solution (2 * n) (2 * j)
   = synthesis (2 * n) (fun k => change n k * modes P start (2 * n) F k) (2 * j))%C.
Proof.
  intros size. pose proof (IZR_lt _ _ size). unfold spectral_solution.
  replace (synthesis n _ j)
    with (synthesis (2 * n)
           (fun k =>
              multiplier (signed n (if (k <? n)%Z then k else k - n)) * modes P start (2 * n) F k)%C
           (2 * j)).
  { rewrite synthesis_minus. apply sum_below_ext. intros k _. unfold change. push_RtoC. ring. }
  unfold synthesis. replace (Z.to_nat (2 * n)) with (Z.to_nat n + Z.to_nat n)%nat by lia.
  rewrite sum_below_split, <- sum_below_plus, Z2Nat.id by lia. apply sum_below_ext. intros k range.
  destruct (Z.ltb_spec k n), (Z.ltb_spec (n + k) n); try lia.
  rewrite Z.add_simpl_l, (root_congruent _ k (2 * j) (n + k) (2 * j) j) by lia.
  replace (root (2 * n) k (2 * j)) with (root n k j)
    by (unfold root; rewrite !mult_IZR; f_equal; field; lra).
  replace (modes P start n F k)
    with (modes P start (2 * n) F k + modes P start (2 * n) F (n + k))%C; [ring|].
  unfold modes. rewrite <- spectrum_aliases by exact size. apply spectrum_ext. intros i _.
  unfold step. rewrite !mult_IZR. do 3 f_equal. field. lra.
Qed.

Lemma change_energy n : (0 < n)%Z ->
  real_sum (2 * n) (fun k => Rabs (change n k) ^ 2) <= (P ^ 2 / 26 - constant) ^ 2.
Proof.
  intros size. eapply Rle_trans; [|apply (multiplier_energy (2 * n)); lia].
  rewrite !real_sum_halves by lia. apply real_sum_le. intros k range. rewrite !pow2_abs.
  unfold change.
  destruct (Z.ltb_spec k n), (Z.ltb_spec (n + k) n); try lia. rewrite Z.add_simpl_l.
  pose proof (multiplier_sign (signed (2 * n) k)).
  pose proof (multiplier_sign (signed (2 * n) (n + k))).
  assert (signed n k = signed (2 * n) k \/ signed n k = signed (2 * n) (n + k))%Z as [-> | ->];
    [|nra..].
  pose proof (signed_cases n k). pose proof (signed_cases (2 * n) k).
  pose proof (signed_cases (2 * n) (n + k)). lia.
Qed.

Lemma change_is_high n k : (0 <= k < 2 * n)%Z -> change n k = 0 \/ 7 / 5 <= chord (2 * n) k.
Proof.
  intros range. destruct (Z_lt_le_dec (2 * Z.abs (signed (2 * n) k)) n) as [low|high%IZR_le].
  - left. apply Rminus_diag_eq. f_equal. pose proof (signed_cases (2 * n) k).
    pose proof (signed_cases n k). pose proof (signed_cases n (k - n)).
    destruct (Z.ltb_spec k n); lia.
  - right. pose proof pi_closely. pose proof (half_angle_range _ _ range). rewrite mult_IZR in high.
    assert (size : 0 < IZR n) by (apply IZR_lt; lia).
    assert (0.785 <= half_angle (2 * n) k).
    { unfold half_angle. rewrite mult_IZR. apply (Rle_div_r 0.785); [lra|].
      apply Rle_trans with (3.14 * IZR (Z.abs (signed (2 * n) k)));
        [lra | apply Rmult_le_compat_r; lra]. }
    pose proof (sine_bounds 0.785 ltac:(lra)).
    assert (sin 0.785 <= sin (half_angle (2 * n) k)) by (apply sin_incr_1; lra). unfold chord. lra.
Qed.

Context (p : nat) (M : R) (smooth : derivative_bound p M F).

Lemma refinement_error n j :
  (0 < n)%Z ->
  Cmod (spectral_solution n j - spectral_solution (2 * n) (2 * j))%C
  <= (P ^ 2 / 26 - constant) * M * (5 / 14 * step P n) ^ p.
Proof.
  intros size. rewrite refinement_changes by exact size. eapply Rle_trans; [apply synthesis_bound|].
  assert (doubled : (0 < 2 * n)%Z) by lia. pose proof (step_positive P long _ doubled) as wide.
  apply Rle_trans
    with ((5 / 7) ^ p
          * real_sum (2 * n) (fun k =>
              Rabs (change n k) * (chord (2 * n) k ^ p * Cmod (modes P start (2 * n) F k)))).
  - rewrite <- real_sum_scale. apply real_sum_le. intros k range. rewrite Cmod_mult, Cmod_R.
    destruct (change_is_high n k range) as [-> | high]; [rewrite Rabs_R0; lra|].
    pose proof (pow_R1_Rle (5 / 7 * chord (2 * n) k) p ltac:(lra)) as large.
    rewrite Rpow_mult_distr in large.
    apply (Rmult_le_compat_r _ _ _
             (Rmult_le_pos _ _ (Rabs_pos (change n k)) (Cmod_ge_0 (modes P start (2 * n) F k))))
      in large.
    lra.
  - replace (5 / 14 * step P n) with (5 / 7 * step P (2 * n))
      by (unfold step; rewrite mult_IZR; field; apply not_0_IZR; lia).
    rewrite Rpow_mult_distr.
    replace (_ * M * _) with ((5 / 7) ^ p * ((P ^ 2 / 26 - constant) * (M * step P (2 * n) ^ p)))
      by ring.
    apply Rmult_le_compat_l; [apply pow_le; lra|].
    apply cauchy_schwarz; [nra | | now apply change_energy | now apply modes_decay].
    eapply Rle_trans;
      [apply Rabs_pos | apply (differences_bounded (step P (2 * n)) M p ltac:(lra) F smooth 0)].
Qed.

Theorem high_order_error n j : (0 <= j < n)%Z ->
  error n j <= 2 * ((P ^ 2 / 26 - constant) * M * (5 / 14 * step P n) ^ p).
Proof.
  set (crude := K * (P ^ 2 / 78 - constant / 3 + P ^ 2 / 4)). intros range.
  apply (below_every_halving _ _ (crude * step P n)). intros r. revert n j range.
  assert (level : forall n, (0 < n)%Z -> 0 <= (P ^ 2 / 26 - constant) * M * (5 / 14 * step P n) ^ p)
    by (intros n size; eapply Rle_trans; [apply Cmod_ge_0 | now apply (refinement_error n 0)]).
  induction r as [|r IH]; intros n j range; assert (size : (0 < n)%Z) by lia;
    pose proof (level n size) as sign;
    pose proof (step_positive P long n size) as wide.
  - eapply Rle_trans; [now apply first_order_error|]. pose proof (steps_make_period P n size).
    assert (1 <= IZR n) by (apply IZR_le; lia). pose proof (lipschitz_nonnegative _ _ F_slow).
    assert (0 <= K * (step P n * P * (P - step P n))) by (apply Rmult_le_pos, Rmult_le_pos; nra).
    unfold crude. lra.
  - specialize (IH (2 * n)%Z (2 * j)%Z ltac:(lia)). pose proof (refinement_error n j size) as near.
    unfold error in *.
    replace (step P (2 * n)) with (step P n / 2) in IH
      by (unfold step; rewrite mult_IZR; field; apply not_0_IZR; lia).
    replace (IZR (2 * j) * _) with (IZR j * step P n) in IH by (rewrite mult_IZR; field).
    replace (5 / 14 * (step P n / 2)) with (5 / 14 * step P n * / 2) in IH by field.
    rewrite (Rpow_mult_distr _ (/ 2)), <- (Rmult_assoc (_ * M)) in IH.
    assert (halved : (/ 2) ^ p <= / 2).
    { destruct p as [|lower]; [contradiction|].
      pose proof (pow_incr (/ 2) 1 lower ltac:(lra)) as small.
      rewrite pow1 in small. simpl. lra. }
    apply (Rmult_le_compat_l _ _ _ sign) in halved.
    replace (crude * step P n / 2 ^ S r) with (crude * (step P n / 2) / 2 ^ r)
      by (simpl; field; apply pow_nonzero; lra).
    pose proof (Cmod_triangle (spectral_solution n j - spectral_solution (2 * n) (2 * j))%C
                  (spectral_solution (2 * n) (2 * j) - U (start + IZR j * step P n)%R)%C)
      as triangle.
    replace (_ + _)%C with (spectral_solution n j - U (start + IZR j * step P n))%C in triangle
      by ring.
    lra.
Qed.

End Error.
