(** The true solution's own Lipschitz constant, which grows as the square of the period.
    Not trusted. *)
From Coq Require Import ZArith Reals Lia Lra.
From Coquelicot Require Import Rcomplements Hierarchy Derive Complex.
From Certgen Require Import Spec.Error Error.Periodic Error.Norms Error.Sampling
  Error.Discretisation.
Local Open Scope R_scope.

Section Slope.
Context (P K : R) (U U' U'' : R -> R) (long : 0 < P) (repeats : periodic P U).
Context (first : derives U U') (second : derives U' U'') (slow : lipschitz K U'').

(** A difference of [U] has no mean, so the three-point solver recovers it from its curvature. *)
Lemma difference_small n : (0 < n)%Z ->
  bounded (three_point_gain P n * (K * step P n)) (difference (step P n) U).
Proof.
  intros size x. pose proof (step_positive P long n size) as wide.
  set (W := difference (step P n) U).
  assert (curved : bounded (K * step P n) (second_difference P n W)).
  { intros y. unfold second_difference, Rdiv.
    rewrite Rabs_mult, (Rabs_pos_eq (/ _)) by (apply Rlt_le, Rinv_0_lt_compat; nra).
    apply Rle_div_l; [nra|].
    apply (second_difference_bounded W _ _ (differences_derive _ 1 _ _ first)
             (differences_derive _ 1 _ _ second)).
    intros z. rewrite <- (Rabs_pos_eq (step P n)) at 2 by lra. now apply lipschitz_step. }
  replace x with (x + 0 * step P n) by ring.
  rewrite <- Cmod_R, <- (synthesis_spectrum n (fun j => W (x + IZR j * step P n)) 0) by lia.
  fold (modes P x n W).
  eapply Rle_trans; [apply synthesis_split, size|]. unfold W at 1.
  rewrite mean_of_difference, Cmod_0, Rplus_0_l by assumption.
  eapply Rle_trans; [|apply (three_point_sum P 0 long (Rle_refl 0) x n _ _ size curved)].
  apply real_sum_le. intros k range. unfold off_zero. destruct (Z.eqb_spec k 0); [lra|].
  rewrite (three_point_inverts P 0 long (Rle_refl 0) x n k W), Cmod_mult, Cmod_R
    by (lia || now apply difference_periodic).
  right. do 2 f_equal. ring.
Qed.

Theorem solution_lipschitz : lipschitz (K * P ^ 2 / 26) U.
Proof.
  apply (bounded_derivative _ _ _ first). intros x. apply (below_every_halving _ _ (K * P ^ 2 / 2)).
  intros r.
  assert (size : (0 < 2 ^ Z.of_nat r)%Z) by lia. pose proof (step_positive P long _ size) as wide.
  pose proof (difference_small _ size x) as small.
  pose proof (taylor_first U U' U'' first second _ x (step P (2 ^ Z.of_nat r))
                (periodic_derivative_bounded P K U' U'' long second
                   (periodic_derivative _ _ _ first repeats) slow))
    as near.
  replace (K * P ^ 2 / 2 / 2 ^ r) with (K * P / 2 * step P (2 ^ Z.of_nat r))
    by (unfold step; rewrite <- pow_IZR; field; apply pow_nonzero; lra).
  unfold three_point_gain, difference in small. revert wide small near.
  generalize (step P (2 ^ Z.of_nat r)). intros h wide small near.
  apply (Rmult_le_reg_l h); [exact wide|]. rewrite <- (Rabs_pos_eq h) at 1 by lra.
  rewrite <- Rabs_mult.
  split_Rabs; lra.
Qed.

End Slope.
