(** Fixed-point ball arithmetic with 96 fractional bits, with pi and the cosine. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals Machin Lia Lra.
From Certgen Require Import Numbers.Enclosure.
Local Open Scope R_scope.

Record ball := Ball { centre : Z; radius : Z }.

Definition unit_size : Z := Eval compute in (2 ^ 96)%Z.

Definition contains (b : ball) (x : R) : Prop :=
  Rabs (x * IZR unit_size - IZR (centre b)) <= IZR (radius b).

Section Operations.
Local Open Scope Z_scope.

Definition ball_of_Z (z : Z) : ball := Ball (z * unit_size) 0.

Definition ball_opp (a : ball) : ball := Ball (- centre a) (radius a).

Definition ball_add (a b : ball) : ball := Ball (centre a + centre b) (radius a + radius b).

Definition ball_mul (a b : ball) : ball :=
  let spread := radius b * Z.abs (centre a) + radius a * (Z.abs (centre b) + radius b) in
  Ball (Z.shiftr (centre a * centre b) 96) (Z.shiftr spread 96 + 2).

Definition ball_scale (q : Q) (a : ball) : ball :=
  Ball (Qnum q * centre a / Zpos (Qden q)) (Z.abs (Qnum q) * radius a / Zpos (Qden q) + 2).

Fixpoint ball_pow (a : ball) (n : nat) : ball :=
  match n with O => ball_of_Z 1 | S O => a | S m => ball_mul a (ball_pow a m) end.

Fixpoint ball_sum (term : nat -> ball) (last : nat) : ball :=
  match last with O => term O | S before => ball_add (ball_sum term before) (term last) end.

(** For a limit that lies between the sum up to [last] and the next one. *)
Definition ball_series (term : nat -> ball) (last : nat) : ball :=
  let sum := ball_sum term last in let next := term (S last) in
  Ball (centre sum) (radius sum + Z.abs (centre next) + radius next).

End Operations.

Lemma unit_size_positive : 0 < IZR unit_size.
Proof. now apply IZR_lt. Qed.

Lemma ball_of_Z_sound z : contains (ball_of_Z z) (IZR z).
Proof.
  unfold contains. cbn [ball_of_Z centre radius]. rewrite mult_IZR, Rminus_diag_eq, Rabs_R0; lra.
Qed.

Lemma ball_opp_sound a x : contains a x -> contains (ball_opp a) (- x).
Proof. unfold contains. cbn [ball_opp centre radius]. rewrite opp_IZR. split_Rabs; lra. Qed.

Lemma ball_add_sound a b x y : contains a x -> contains b y -> contains (ball_add a b) (x + y).
Proof. unfold contains. cbn [ball_add centre radius]. rewrite !plus_IZR. split_Rabs; lra. Qed.

Lemma quotient_bounds (a d : Z) : (0 < d)%Z ->
  IZR (a / d) * IZR d <= IZR a < (IZR (a / d) + 1) * IZR d.
Proof.
  intros positive. rewrite <- plus_IZR, <- !mult_IZR.
  pose proof (Z.div_mod a d). pose proof (Z.mod_pos_bound a d).
  split; [apply IZR_le | apply IZR_lt]; lia.
Qed.

Lemma divided_contains (c r d : Z) x :
  (0 < d)%Z -> Rabs (x * IZR unit_size * IZR d - IZR c) <= IZR r ->
  contains (Ball (c / d) (r / d + 2)) x.
Proof.
  intros positive. pose proof (quotient_bounds c d positive).
  pose proof (quotient_bounds r d positive).
  apply IZR_lt in positive. unfold contains. cbn [centre radius]. rewrite plus_IZR. split_Rabs; nra.
Qed.

Lemma ball_mul_sound a b x y : contains a x -> contains b y -> contains (ball_mul a b) (x * y).
Proof.
  intros near_x near_y. unfold ball_mul. rewrite !Z.shiftr_div_pow2 by lia.
  change (2 ^ 96)%Z with unit_size. apply divided_contains; [reflexivity|]. unfold contains in *.
  rewrite plus_IZR, !mult_IZR, plus_IZR, !abs_IZR.
  set (dx := x * IZR unit_size - _) in *. set (dy := y * IZR unit_size - _) in *.
  replace (_ - _) with (dy * IZR (centre a) + dx * (IZR (centre b) + dy)) by (unfold dx, dy; ring).
  eapply Rle_trans; [apply Rabs_triang|]. rewrite !Rabs_mult.
  pose proof (Rabs_triang (IZR (centre b)) dy).
  apply Rplus_le_compat; apply Rmult_le_compat; try apply Rabs_pos; lra.
Qed.

Lemma ball_scale_sound q a x : contains a x -> contains (ball_scale q a) (Q2R q * x).
Proof.
  intros near. apply divided_contains; [reflexivity|]. rewrite !mult_IZR, abs_IZR.
  replace (_ - _) with (IZR (Qnum q) * (x * IZR unit_size - IZR (centre a)))
    by (unfold Q2R; field; now apply not_0_IZR).
  rewrite Rabs_mult. apply Rmult_le_compat_l; [apply Rabs_pos | exact near].
Qed.

Lemma ball_pow_sound a x n : contains a x -> contains (ball_pow a n) (x ^ n).
Proof.
  intros near. induction n as [|[|n] IH];
    [apply ball_of_Z_sound | now rewrite pow_1 | now apply ball_mul_sound].
Qed.

Lemma ball_series_sound term exact last x :
  (forall i, contains (term i) (exact i)) -> sum_f_R0 exact last <= x <= sum_f_R0 exact (S last) ->
  contains (ball_series term last) x.
Proof.
  intros each between. cbn [sum_f_R0] in between.
  assert (sum : contains (ball_sum term last) (sum_f_R0 exact last)).
  { clear between. induction last; [apply each | now apply ball_add_sound]. }
  specialize (each (S last)). unfold contains, ball_series in *. cbn [centre radius].
  rewrite !plus_IZR, abs_IZR. pose proof unit_size_positive. split_Rabs; nra.
Qed.

Lemma ball_positive b x : contains b x -> (radius b <? centre b)%Z = true -> 0 < x.
Proof.
  unfold contains. intros near apart%Z.ltb_lt%IZR_lt. pose proof unit_size_positive.
  split_Rabs; nra.
Qed.

(** * Pi and the cosine *)

Definition alternating (i : nat) (divisor : Z) : Q := (Enclosure.power (-1) i / inject_Z divisor)%Q.

Lemma alternating_sound i divisor : divisor <> 0%Z ->
  Q2R (alternating i divisor) = (-1) ^ i / IZR divisor.
Proof.
  intros nonzero. unfold alternating, Qdiv.
  rewrite Q2R_mult, Q2R_inverse, Q2R_power, Q2R_inject_Z
    by (rewrite Q2R_inject_Z; now apply not_0_IZR).
  now rewrite (Q2R_inject_Z (-1) : Q2R (-1) = _).
Qed.

Definition arctangent_term (q : Q) (i : nat) : ball :=
  ball_scale (alternating i (Z.of_nat (2 * i + 1)) * Enclosure.power q (2 * i + 1)) (ball_of_Z 1).

Lemma arctangent_term_sound d i :
  contains (arctangent_term (1 # d) i) ((-1) ^ i * Ratan_seq (/ IZR (Zpos d)) i).
Proof.
  replace (_ * _)
    with (Q2R (alternating i (Z.of_nat (2 * i + 1)) * Enclosure.power (1 # d) (2 * i + 1)) * 1).
  - apply ball_scale_sound, ball_of_Z_sound.
  - rewrite Q2R_mult, alternating_sound, Q2R_power, Q2R_make, <- INR_IZR_INZ by lia.
    unfold Ratan_seq, Rdiv. rewrite Rmult_1_l. ring.
Qed.

(** Machin's formula: [pi / 4 = 2 atan (1/3) + atan (1/7)]. *)
Definition machin_ball : ball :=
  ball_scale 4
    (ball_series
       (fun i => ball_add (ball_scale 2 (arctangent_term (1 # 3) i)) (arctangent_term (1 # 7) i))
       29).

Definition pi_ball : ball := Eval vm_compute in machin_ball.

Lemma pi_ball_sound : contains pi_ball PI.
Proof.
  replace pi_ball with machin_ball by (vm_compute; reflexivity).
  replace PI with (Q2R 4 * (PI / 4)) by (unfold Q2R; simpl; field).
  apply ball_scale_sound, (ball_series_sound _ (tg_alt PI_2_3_7_tg)).
  - intros i.
    replace (tg_alt _ i)
      with (Q2R 2 * ((-1) ^ i * Ratan_seq (/ 3) i) + (-1) ^ i * Ratan_seq (/ 7) i)
      by (unfold tg_alt, PI_2_3_7_tg, Q2R; simpl; field).
    apply ball_add_sound; [apply ball_scale_sound|]; apply arctangent_term_sound.
  - split; [apply (PI_2_3_7_ineq 14) | apply (PI_2_3_7_ineq 15)].
Qed.

Definition ball_cos (a : ball) : ball :=
  let square := ball_mul a a in
  ball_series (fun i => ball_scale (alternating i (factorial (2 * i))) (ball_pow square i)) 15.

Lemma ball_cos_sound a x : -2 <= x <= 2 -> contains a x -> contains (ball_cos a) (cos x).
Proof.
  intros range near. apply (ball_series_sound _ (cos_term x)); [|now apply (pre_cos_bound x 7)].
  intros i. replace (cos_term x i) with (Q2R (alternating i (factorial (2 * i))) * (x * x) ^ i).
  - now apply ball_scale_sound, ball_pow_sound, ball_mul_sound.
  - unfold cos_term. rewrite alternating_sound, INR_factorial, pow_sqr; [unfold Rdiv; ring|].
    intros zero. apply (INR_fact_neq_0 (2 * i)). now rewrite INR_factorial, zero.
Qed.
