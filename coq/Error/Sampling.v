(** The spectrum of the samples of a periodic function: differences, and decay with smoothness.
    Not trusted. *)
From Coq Require Import ZArith Reals Lia Lra.
From Coquelicot Require Import Hierarchy Derive Complex.
From Certgen Require Import Spec.Fourier Spec.Equation Spec.Error Numbers.Enclosure.
From Certgen Require Import Fourier.Sums Fourier.Turn Fourier.Extension Fourier.Chord Error.Periodic
  Error.Norms.
Local Open Scope R_scope.

Lemma pi_closely : 3.1415 <= PI <= 3.1416.
Proof. generalize pi_between. unfold pi_below, pi_above. rewrite !Q2R_make. lra. Qed.

Lemma sine_lower t : 0 <= t <= PI / 2 -> 0.58 * t <= sin t.
Proof.
  intros range. pose proof (sine_bounds t range). pose proof pi_closely.
  assert (t ^ 2 <= 2.5) by nra. nra.
Qed.

Definition difference (h : R) (F : R -> R) (x : R) : R := F (x + h) - F x.

Lemma differences_derive h p F F' : derives F F' ->
  derives (Nat.iter p (difference h) F) (Nat.iter p (difference h) F').
Proof.
  intros derivative. induction p as [|p IH]; [exact derivative|]. simpl. revert IH.
  generalize (Nat.iter p (difference h) F), (Nat.iter p (difference h) F'). intros G G' IH.
  unfold difference. differentiate. ring.
Qed.

Lemma differences_bounded h M p :
  0 <= h -> forall F, derivative_bound p M F -> bounded (M * h ^ p) (Nat.iter p (difference h) F).
Proof.
  intros sign. induction p as [|p IH]; intros F smooth x; [contradiction|].
  replace (M * h ^ S p) with (M * h ^ p * Rabs h)
    by (rewrite Rabs_pos_eq by exact sign; simpl; ring).
  apply (lipschitz_step _ (Nat.iter p (difference h) F)).
  destruct p as [|p]; [now rewrite Rmult_1_r|].
  destruct smooth as (F' & derivative & smooth).
  apply (bounded_derivative _ _ _ (differences_derive h _ _ _ derivative)), IH, smooth.
Qed.

Lemma difference_periodic P h F : periodic P F -> periodic P (difference h F).
Proof.
  intros repeats x. unfold difference. rewrite <- (repeats (x + h)), (repeats x). do 2 f_equal.
  ring.
Qed.

Definition off_zero (k : Z) (x : R) : R := if (k =? 0)%Z then 0 else x.

Section Sampling.
Context (P start : R) (long : 0 < P) (n : Z) (size : (0 < n)%Z).

Definition step : R := P / IZR n.

Lemma step_positive : 0 < step.
Proof. apply Rdiv_lt_0_compat; [exact long | now apply IZR_lt]. Qed.

Lemma steps_make_period : IZR n * step = P.
Proof. unfold step. field. apply not_0_IZR. lia. Qed.

Definition modes (F : R -> R) : Z -> C := spectrum n (fun j => F (start + IZR j * step)).

Lemma modes_linear a F G H k : (forall x, H x = a * F x + G x) ->
  modes H k = (a * modes F k + modes G k)%C.
Proof.
  intros value. unfold modes. rewrite <- spectrum_linear. apply spectrum_ext. intros j _.
  now rewrite value, RtoC_plus, RtoC_mult.
Qed.

Lemma modes_bounded B F k : bounded B F -> Cmod (modes F k) <= B.
Proof. intros small. apply spectrum_bounded; [exact size|]. intros j. now rewrite Cmod_R. Qed.

Lemma modes_energy B F : bounded B F -> real_sum n (fun k => Cmod (modes F k) ^ 2) <= B ^ 2.
Proof. intros small. apply spectrum_energy; [exact size|]. intros j. now rewrite Cmod_R. Qed.

Lemma modes_shift F G k : periodic P F -> (forall x, G x = F (x + step)) ->
  modes G k = (root n k 1 * modes F k)%C.
Proof.
  intros repeats value. unfold modes. rewrite <- spectrum_shift; [|exact size|].
  - apply spectrum_ext. intros j _. rewrite value, plus_IZR. do 2 f_equal. ring.
  - now rewrite steps_make_period, repeats, Rmult_0_l, Rplus_0_r.
Qed.

Lemma modes_difference F k : periodic P F ->
  modes (difference step F) k = ((root n k 1 - 1) * modes F k)%C.
Proof.
  intros repeats.
  rewrite (modes_linear (- (1)) F (fun x => F (x + step))) by (intros; unfold difference; ring).
  rewrite (modes_shift F (fun x => F (x + step))), RtoC_opp by easy. ring.
Qed.

Lemma mean_of_difference F : periodic P F -> modes (difference step F) 0 = 0.
Proof.
  intros repeats. rewrite modes_difference by exact repeats. unfold root, Rdiv.
  rewrite !Rmult_0_l, turn_0. ring.
Qed.

Definition second_difference (F : R -> R) (x : R) : R :=
  (F (x + step) - 2 * F x + F (x - step)) / step ^ 2.

Lemma modes_second_difference F k : periodic P F ->
  modes (second_difference F) k = ((- (chord n k / step) ^ 2)%R * modes F k)%C.
Proof.
  intros repeats. pose proof step_positive. pose (behind x := F (x - step)).
  assert (behind_repeats : periodic P behind)
    by (intros x; unfold behind; rewrite <- (repeats (x - step)); f_equal; ring).
  assert (same : forall x, F x = behind (x + step)) by (intros; unfold behind; f_equal; ring).
  rewrite (modes_shift behind F k behind_repeats same).
  transitivity ((/ step ^ 2)%R * modes (difference step (difference step behind)) k)%C.
  - unfold modes, spectrum. rewrite <- !sum_below_scale. apply sum_below_ext. intros j _.
    unfold second_difference, difference. rewrite <- !same. unfold behind, Rdiv. push_RtoC.
    replace (RtoC 2) with (1 + 1)%C by (complex_parts; ring). ring.
  - rewrite !modes_difference, !Cmult_assoc by auto using difference_periodic. f_equal.
    replace (- (chord n k / step) ^ 2) with (/ step ^ 2 * (2 * Re (root n k 1) - 2))
      by (rewrite root_cosine by exact size; field; lra).
    rewrite RtoC_mult, <- !Cmult_assoc. f_equal.
    pose proof (sin2_cos2 (2 * PI * (IZR k * 1 / IZR n))) as unit. unfold Rsqr in unit.
    complex_parts; lra.
Qed.

Theorem modes_decay p M F : periodic P F -> derivative_bound p M F ->
  real_sum n (fun k => (chord n k ^ p * Cmod (modes F k)) ^ 2) <= (M * step ^ p) ^ 2.
Proof.
  intros repeats smooth. pose proof step_positive.
  eapply Rle_trans; [|apply modes_energy, (differences_bounded step M p ltac:(lra) F smooth)].
  right. apply real_sum_ext. intros k range. f_equal. clear smooth.
  induction p as [|p IH]; [apply Rmult_1_l|]. simpl Nat.iter.
  rewrite modes_difference, Cmod_mult, root_chord, <- IH; [simpl; ring | exact range |].
  clear IH. induction p; simpl; auto using difference_periodic.
Qed.

(** The modes of a Lipschitz function have a sum that does not grow with [n]. *)
Theorem modes_summable K F : periodic P F -> lipschitz K F ->
  real_sum n (fun k => off_zero k (Cmod (modes F k))) <= 5 / 9 * K * P.
Proof.
  intros repeats slow. pose proof step_positive. pose proof (IZR_lt _ _ size) as points.
  pose proof (lipschitz_nonnegative _ _ slow).
  apply Rle_trans
    with (5 / 18 * IZR n
          * real_sum n (fun k => / IZR (Z.abs (signed n k)) * (chord n k ^ 1 * Cmod (modes F k)))).
  - rewrite <- real_sum_scale. apply real_sum_le. intros k range. unfold off_zero.
    destruct (signed_range n k range) as [_ vanishes]. destruct (Z.eqb_spec k 0) as [zero|wavy].
    + rewrite (proj2 vanishes zero). cbn [Z.abs]. rewrite Rinv_0. lra.
    + assert (away : 0 < IZR (Z.abs (signed n k))) by (apply IZR_lt; lia).
      pose proof (sine_lower _ (half_angle_range n k range)). pose proof pi_closely.
      pose proof (half_angle_positive n k ltac:(lia)).
      replace (_ * _) with (5 / 9 * PI * sin (half_angle n k) / half_angle n k * Cmod (modes F k))
        by (unfold chord; generalize (sin (half_angle n k)); intros; unfold half_angle; field; lra).
      rewrite <- (Rmult_1_l (Cmod _)) at 1. apply Rmult_le_compat_r; [apply Cmod_ge_0|].
      apply Rcomplements.Rle_div_r; nra.
  - rewrite <- steps_make_period at 1.
    replace (5 / 9 * K * _) with (5 / 18 * IZR n * (2 * (K * step ^ 1))) by field.
    apply Rmult_le_compat_l, cauchy_schwarz; try nra; [|now apply modes_decay].
    pose proof (sum_of_inverse_squares n size). lra.
Qed.

End Sampling.
