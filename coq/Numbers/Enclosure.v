(** Rational bounds on pi, its powers, and cosines. Not trusted.

    They only serve to find signs, so they are short rather than tight. *)
From Coq Require Import ZArith QArith Qround Qreals Reals Machin Lra Lia.
From Certgen Require Import Numbers.Dyadic.
Local Open Scope R_scope.

Lemma Qle_bool_spec a b : reflect (Q2R a <= Q2R b) (Qle_bool a b).
Proof.
  apply Bool.iff_reflect. rewrite Qle_bool_iff. split; [apply Rle_Qle|apply Qle_Rle].
Qed.

Lemma Q2R_inject_Z z : Q2R (inject_Z z) = IZR z.
Proof. unfold Q2R. simpl. field. Qed.

Lemma Q2R_red q : Q2R (Qred q) = Q2R q.
Proof. apply Qeq_eqR, Qred_correct. Qed.

Lemma Q2R_reduce q : Q2R (reduce q) = Q2R q.
Proof. apply Qeq_eqR, reduce_correct. Qed.

Lemma Q2R_make n d : Q2R (n # d) = IZR n / IZR (Zpos d).
Proof. reflexivity. Qed.

Lemma Q2R_0 : Q2R 0 = 0.
Proof. apply (Q2R_inject_Z 0). Qed.

Lemma Q2R_1 : Q2R 1 = 1.
Proof. apply (Q2R_inject_Z 1). Qed.

Lemma Q2R_inverse q : Q2R q <> 0 -> Q2R (/ q) = / Q2R q.
Proof. intros nonzero. apply Q2R_inv. intros zero%Qeq_eqR. now rewrite Q2R_0 in zero. Qed.

(** Moves [Q2R] down to the variables. *)
Ltac push_Q2R :=
  repeat first [rewrite Q2R_plus | rewrite Q2R_minus | rewrite Q2R_mult | rewrite Q2R_opp
               | rewrite Q2R_red | rewrite Q2R_inject_Z | rewrite Q2R_0 | rewrite Q2R_1
               | rewrite Q2R_make].

(** * Pi *)

Definition pi_below : Q := 103993 # 33102.
Definition pi_above : Q := 104348 # 33215.

Lemma pi_between : Q2R pi_below <= PI <= Q2R pi_above.
Proof.
  pose proof (PI_2_3_7_ineq 5) as machin.
  unfold pi_below, pi_above. push_Q2R.
  unfold sum_f_R0, tg_alt, PI_2_3_7_tg, Ratan_seq in machin.
  rewrite !INR_IZR_INZ in machin. simpl in machin. lra.
Qed.

Lemma pi_roughly : 3 < PI < 3.2.
Proof.
  pose proof pi_between as bounds. revert bounds. unfold pi_below, pi_above. push_Q2R. lra.
Qed.

Fixpoint power (q : Q) (n : nat) : Q := match n with O => 1%Q | S m => (q * power q m)%Q end.

Lemma Q2R_power q n : Q2R (power q n) = Q2R q ^ n.
Proof. induction n as [|n IH]; simpl; push_Q2R; congruence. Qed.

Lemma exp_power x k : 0 < x ->
  exp (IZR k * ln x) = (if (0 <=? k)%Z then x else / x) ^ Z.abs_nat k.
Proof.
  intros positive. pose proof (Rinv_0_lt_compat _ positive).
  destruct (Z.leb_spec 0 k); rewrite <- Rpower_pow, INR_IZR_INZ by assumption; unfold Rpower.
  - do 3 f_equal. lia.
  - replace (Z.of_nat _) with (- k)%Z by lia. rewrite opp_IZR, ln_Rinv by assumption. f_equal. ring.
Qed.

Definition pi_power_bounds (k : Z) : Q * Q :=
  let n := Z.abs_nat k in
  if (0 <=? k)%Z then (power pi_below n, power pi_above n)
  else (power (/ pi_above) n, power (/ pi_below) n).

Lemma pi_power_bounds_sound k :
  Q2R (fst (pi_power_bounds k)) <= exp (IZR k * ln PI) <= Q2R (snd (pi_power_bounds k)).
Proof.
  pose proof pi_between as bounds. pose proof pi_roughly as rough.
  assert (positive : 0 < Q2R pi_below) by (unfold pi_below; push_Q2R; lra).
  unfold pi_power_bounds. rewrite exp_power by lra.
  destruct (0 <=? k)%Z; cbn [fst snd]; rewrite !Q2R_power.
  - split; apply pow_incr; lra.
  - rewrite !Q2R_inverse by lra.
    split; apply pow_incr; split; try (apply Rlt_le, Rinv_0_lt_compat; lra);
      apply Rinv_le_contravar; lra.
Qed.

(** * Cosines of [x * pi], for [x] from 0 to 1/2 *)

Definition encloses_cosine (below above : Q -> Q) : Prop :=
  forall x, 0 <= Q2R x <= / 2 -> Q2R (below x) <= cos (Q2R x * PI) <= Q2R (above x).

(** Crude and quick, but strict wherever the cosine is strictly between 0 and 1. *)
Definition crude_below (x : Q) : Q := if Qle_bool x 0 then 1%Q else ((1 # 2) - x)%Q.
Definition crude_above (x : Q) : Q := (1 - x * x * (1 # 2))%Q.

Lemma sine_above_half y : 0 <= y <= PI / 2 -> y / 2 <= sin y.
Proof.
  intros range. pose proof pi_roughly as rough.
  destruct (sin_bound y 0) as [lower _]; try lra.
  unfold sin_approx, sin_term in lower. simpl in lower.
  assert (y * y <= 3) by nra. nra.
Qed.

Lemma crude_encloses : encloses_cosine crude_below crude_above.
Proof.
  intros x range. pose proof pi_roughly as rough. unfold crude_below, crude_above. split.
  - destruct (Qle_bool_spec x 0) as [zero|_]; push_Q2R.
    + rewrite Q2R_0 in zero. replace (Q2R x * PI) with 0 by nra. rewrite cos_0. lra.
    + rewrite <- sin_shift. eapply Rle_trans; [|apply sine_above_half]; nra.
  - push_Q2R. replace (Q2R x * PI) with (2 * (Q2R x * PI / 2)) by field. rewrite cos_2a_sin.
    assert (Q2R x / 2 <= sin (Q2R x * PI / 2))
      by (eapply Rle_trans; [|apply sine_above_half]; nra).
    nra.
Qed.

(** [count] further terms of the cosine's series, in Horner's form, from degree [2 * k] on. *)
Fixpoint cosine_series (count : nat) (k : positive) (square : Q) : Q :=
  match count with
  | O => 1%Q
  | S rest =>
      (1 - (1 # (2 * k * (2 * k - 1))) * square * cosine_series rest (Pos.succ k) square)%Q
  end.

(** One denominator for all keeps a long sum of bounds small. *)
Definition round_down (q : Q) : Q := Qfloor (q * inject_Z (2 ^ 64)) # 2 ^ 64.

Lemma round_down_sound q : Q2R (round_down q) <= Q2R q.
Proof.
  generalize (Qle_Rle _ _ (Qfloor_le (q * inject_Z (2 ^ 64)))). unfold round_down.
  rewrite Q2R_make, Q2R_mult, !Q2R_inject_Z. generalize (Qfloor (q * inject_Z (2 ^ 64))).
  intros z. change (Zpos (2 ^ 64)) with (2 ^ 64)%Z.
  change (2 ^ 64)%Z with 18446744073709551616%Z. lra.
Qed.

Definition taylor_below (x : Q) : Q :=
  let a := (x * pi_above)%Q in round_down (cosine_series 5 1 (a * a)).
Definition taylor_above (x : Q) : Q :=
  let a := (x * pi_below)%Q in (- round_down (- cosine_series 6 1 (a * a)))%Q.

Fixpoint factorial (n : nat) : Z :=
  match n with O => 1%Z | S m => (Z.of_nat n * factorial m)%Z end.

Lemma INR_factorial n : INR (fact n) = IZR (factorial n).
Proof.
  induction n as [|n IH]; [reflexivity|].
  rewrite fact_simpl, mult_INR, IH, INR_IZR_INZ, <- mult_IZR. reflexivity.
Qed.

Lemma cosine_series_sound a : 0 <= Q2R a <= 2 ->
  Q2R (cosine_series 5 1 (a * a)) <= cos (Q2R a) <= Q2R (cosine_series 6 1 (a * a)).
Proof.
  intros range. assert (bounds := pre_cos_bound (Q2R a) 2 ltac:(lra) ltac:(lra)).
  unfold cos_approx in bounds. cbn [Nat.mul Nat.add sum_f_R0] in bounds.
  unfold cos_term in bounds. rewrite !INR_factorial in bounds.
  repeat match type of bounds with
         | context [factorial ?n] => let z := eval compute in (factorial n) in
                                     change (factorial n) with z in bounds
         end.
  cbn [cosine_series]. push_Q2R. destruct bounds as [lower upper].
  split; [eapply Rle_trans; [|exact lower]|eapply Rle_trans; [exact upper|]]; apply Req_le;
    cbv [Pos.succ Pos.mul Pos.add Pos.sub Pos.sub_mask Pos.pred_double Nat.mul Nat.add]; field.
Qed.

Lemma taylor_encloses : encloses_cosine taylor_below taylor_above.
Proof.
  intros x range. pose proof pi_between as bounds. pose proof pi_roughly as rough.
  assert (3 < Q2R pi_below /\ Q2R pi_above < 3.2) by (unfold pi_below, pi_above; push_Q2R; lra).
  unfold taylor_below, taylor_above. cbv zeta. rewrite Q2R_opp.
  split;
    [eapply Rle_trans; [apply round_down_sound|]
    |eapply Rle_trans; [|apply Ropp_le_contravar, round_down_sound];
     rewrite Q2R_opp, Ropp_involutive];
    eapply Rle_trans.
  - apply cosine_series_sound. rewrite Q2R_mult. nra.
  - rewrite Q2R_mult. apply cos_decr_1; nra.
  - apply (cos_decr_1 (Q2R (x * pi_below))); rewrite ?Q2R_mult; nra.
  - apply cosine_series_sound. rewrite Q2R_mult. nra.
Qed.

(** * Cosines of any angle *)

(** A lower bound on [cos (x * pi)], which is trivial unless [x] is from 0 to 2. *)
Definition cosine_below (below above : Q -> Q) (x : Q) : Q :=
  let y := if Qle_bool x 1 then x else (2 - x)%Q in
  if Qle_bool 0 y then if Qle_bool y (1 # 2) then below y else (- above (1 - y))%Q else (-1)%Q.

Lemma cosine_below_sound below above x :
  encloses_cosine below above -> Q2R (cosine_below below above x) <= cos (Q2R x * PI).
Proof.
  intros encloses. unfold cosine_below. set (y := if Qle_bool x 1 then x else (2 - x)%Q).
  assert (folded : Q2R y <= 1 /\ cos (Q2R x * PI) = cos (Q2R y * PI)).
  { unfold y. destruct (Qle_bool_spec x 1) as [side|side]; rewrite Q2R_1 in side; [auto|].
    push_Q2R. split; [lra|].
    replace ((2 / 1 - Q2R x) * PI) with (2 * PI - Q2R x * PI) by field.
    rewrite cos_minus, cos_2PI, sin_2PI. ring. }
  destruct folded as [at_most_one ->].
  destruct (Qle_bool_spec 0 y) as [nonnegative|_];
    [|push_Q2R; pose proof (COS_bound (Q2R y * PI)); lra].
  rewrite Q2R_0 in nonnegative.
  destruct (Qle_bool_spec y (1 # 2)) as [side|side]; rewrite Q2R_make in side.
  - apply encloses. lra.
  - destruct (encloses (1 - y)%Q) as [_ upper]; [push_Q2R; lra|].
    rewrite Q2R_opp. revert upper. push_Q2R.
    replace ((1 - Q2R y) * PI) with (PI - Q2R y * PI) by ring.
    rewrite cos_minus, cos_PI, sin_PI. lra.
Qed.
