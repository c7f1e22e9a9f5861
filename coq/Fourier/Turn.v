(** Laws of [turn t = e^(2 pi i t)], and the sum of the roots of unity. Not trusted. *)
From Coq Require Import ZArith Reals Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Fourier.Sums.
Local Open Scope R_scope.
Local Open Scope C_scope.

Lemma turn_0 : turn 0 = 1.
Proof. unfold turn. now rewrite Rmult_0_r, cos_0, sin_0. Qed.

Lemma turn_plus (s t : R) : turn (s + t) = turn s * turn t.
Proof. unfold turn. rewrite Rmult_plus_distr_l, cos_plus, sin_plus. complex_parts; ring. Qed.

Lemma turn_opp (t : R) : turn (- t) = Cconj (turn t).
Proof. unfold turn. now rewrite <- Ropp_mult_distr_r, cos_neg, sin_neg. Qed.

Lemma turn_half : turn (/ 2) = - (1).
Proof.
  unfold turn. replace (2 * PI * / 2)%R with PI by field.
  rewrite cos_PI, sin_PI. complex_parts; ring.
Qed.

Lemma turn_quarter : turn (/ 4) = Ci.
Proof.
  unfold turn. replace (2 * PI * / 4)%R with (PI / 2)%R by field. now rewrite cos_PI2, sin_PI2.
Qed.

Lemma turn_integer (z : Z) : turn (IZR z) = 1.
Proof.
  assert (sine : sin (PI * IZR z) = 0%R) by (apply sin_eq_0_1; exists z; ring).
  unfold turn. rewrite Rmult_assoc, cos_2a_sin, sin_2a, sine. complex_parts; ring.
Qed.

(** Angles that differ by whole turns. *)
Lemma turn_congruent (z : Z) (s t : R) : s = (t + IZR z)%R -> turn s = turn t.
Proof. intros ->. rewrite turn_plus, turn_integer. ring. Qed.

Lemma turn_mod (m p : Z) : p <> 0%Z -> turn (IZR (m mod p) / IZR p) = turn (IZR m / IZR p).
Proof.
  intros nonzero. apply (turn_congruent (- (m / p))).
  rewrite Z.mod_eq, minus_IZR, mult_IZR, opp_IZR by exact nonzero. field. now apply not_0_IZR.
Qed.

Lemma turn_inverse (t : R) : turn t * turn (- t) = 1.
Proof. now rewrite <- turn_plus, Rplus_opp_r, turn_0. Qed.

Lemma turn_modulus (t : R) : Cmod (turn t) = 1%R.
Proof.
  unfold Cmod, turn. cbn [fst snd]. rewrite <- !Rsqr_pow2, Rplus_comm, sin2_cos2. apply sqrt_1.
Qed.

Lemma cos_turn (t : R) : RtoC (cos (2 * PI * t)) = (/ 2)%R * (turn t + turn (- t)).
Proof. rewrite turn_opp. complex_parts; field. Qed.

Lemma sin_turn (t : R) : RtoC (sin (2 * PI * t)) = (/ 2)%R * Ci * (turn (- t) - turn t).
Proof. rewrite turn_opp. complex_parts; field. Qed.

Lemma turn_is_1 (t : R) : turn t = 1 -> exists z, t = IZR z.
Proof.
  intros one. injection one as cosine _. rewrite Rmult_assoc, cos_2a_sin in cosine.
  destruct (sin_eq_0_0 (PI * t)) as [z multiple]; [nra|].
  exists z. pose proof PI_RGT_0. nra.
Qed.

Lemma geometric_sum n (t : R) :
  (turn t - 1) * sum_below n (fun i => turn (IZR i * t)) = turn (IZR (Z.of_nat n) * t) - 1.
Proof.
  induction n as [|n IH]; cbn [sum_below].
  - simpl. rewrite Rmult_0_l, turn_0. ring.
  - rewrite Cmult_plus_distr_l, IH, Nat2Z.inj_succ, succ_IZR.
    rewrite Rmult_plus_distr_r, Rmult_1_l, turn_plus. ring.
Qed.

Theorem sum_of_roots (p m : Z) :
  (0 < p)%Z ->
  sum_below (Z.to_nat p) (fun t => turn (IZR t * IZR m / IZR p))
  = if (m mod p =? 0)%Z then IZR p else 0%R.
Proof.
  intros positive. assert (nonzero : IZR p <> 0%R) by (apply not_0_IZR; lia).
  destruct (Z.eqb_spec (m mod p) 0) as [divides|remainder].
  - apply Z.mod_divide in divides as [q ->]; [|lia].
    rewrite (sum_below_ext _ _ (fun _ => 1)), sum_below_const, Z2Nat.id; [ring | lia |].
    intros t _. rewrite <- (turn_integer (t * q)), !mult_IZR. f_equal. now field.
  - apply (Cmult_cancel (turn (IZR m / IZR p) - 1)).
    + apply Cminus_eq_contra. intros [z whole]%turn_is_1. apply remainder.
      replace m with (z * p)%Z; [apply Z_mod_mult|].
      apply eq_IZR. rewrite mult_IZR, <- whole. now field.
    + rewrite (sum_below_ext _ _ (fun t => turn (IZR t * (IZR m / IZR p)))).
      * rewrite geometric_sum, Z2Nat.id by lia.
        replace (IZR p * (IZR m / IZR p))%R with (IZR m) by now field.
        rewrite turn_integer. ring.
      * intros t _. f_equal. now field.
Qed.
