(** The constants that literals stand for, to more digits than any format has. The distance
    from a literal to its constant comes from these. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals Bool Lia Lra.
From Flocq Require Import Core.
From Certgen Require Import C.Syntax C.Exact Numbers.Enclosure.
From Certgen Require Import Rounding.Fractions Rounding.Cosine.
From Certgen Require Rounding.Intervals.
Local Open Scope R_scope.

(** * Fixed point *)

Definition bits : Z := 112.

(** A centre and a radius, in units of [2 ^ - bits]. *)
Definition ball := (Z * Z)%type.

Definition unit_count : R := bpow radix2 bits.

Definition in_ball (b : ball) (x : R) : Prop := Rabs (x * unit_count - IZR (fst b)) <= IZR (snd b).

Definition ball_of (q : Q) : ball := (Z.shiftl (Qnum q) bits / Zpos (Qden q), 1)%Z.

Definition ball_add (a b : ball) : ball := (fst a + fst b, snd a + snd b)%Z.

Definition ball_multiply (a b : ball) : ball :=
  let (m1, r1) := a in let (m2, r2) := b in
  (Z.shiftr (m1 * m2) bits, Z.shiftr (r2 * Z.abs m1 + r1 * Z.abs m2 + r1 * r2) bits + 2)%Z.

Definition ball_spread (a : ball) : ball := (0, Z.abs (fst a) + snd a)%Z.

Lemma unit_count_positive : 0 < unit_count.
Proof. apply bpow_gt_0. Qed.

Lemma ball_of_sound q : in_ball (ball_of q) (Q2R q).
Proof.
  pose proof (Intervals.scaled_floor q bits ltac:(discriminate)) as floor. cbv zeta in floor.
  apply Rabs_le. unfold ball_of, unit_count. cbn [fst snd]. lra.
Qed.

Lemma ball_add_sound a b x y : in_ball a x -> in_ball b y -> in_ball (ball_add a b) (x + y).
Proof.
  intros ?%Rabs_le_inv ?%Rabs_le_inv. apply Rabs_le. cbn [ball_add fst snd]. rewrite !plus_IZR. lra.
Qed.

Lemma shifted_down n :
  exists lost, 0 <= lost <= 1 /\ IZR (Z.shiftr n bits) = IZR n / unit_count - lost.
Proof.
  rewrite Z.shiftr_div_pow2, <- Zfloor_div, (IZR_Zpower radix2) by discriminate. fold unit_count.
  set (y := _ / _). exists (y - IZR (Zfloor y)). pose proof (Zfloor_lb y). pose proof (Zfloor_ub y).
  lra.
Qed.

Lemma ball_multiply_sound a b x y :
  in_ball a x -> in_ball b y -> in_ball (ball_multiply a b) (x * y).
Proof.
  destruct a as [m1 r1], b as [m2 r2]. unfold in_ball, ball_multiply. cbn [fst snd].
  intros left right.
  pose proof unit_count_positive as positive. rewrite plus_IZR.
  destruct (shifted_down (m1 * m2)) as (lost & ? & ->).
  destruct (shifted_down (r2 * Z.abs m1 + r1 * Z.abs m2 + r1 * r2)) as (lost' & ? & ->).
  rewrite !plus_IZR, !mult_IZR, !abs_IZR. set (d1 := x * _ - _) in *. set (d2 := y * _ - _) in *.
  replace (x * y * _ - _) with ((d2 * IZR m1 + d1 * IZR m2 + d1 * d2) / unit_count + lost)
    by (unfold d1, d2; field; lra).
  eapply Rle_trans; [apply Rabs_triang|]. rewrite (Rabs_pos_eq lost) by lra.
  enough (Rabs ((d2 * IZR m1 + d1 * IZR m2 + d1 * d2) / unit_count)
          <= (IZR r2 * Rabs (IZR m1) + IZR r1 * Rabs (IZR m2) + IZR r1 * IZR r2) / unit_count)
    by lra.
  apply Rinv_0_lt_compat in positive. unfold Rdiv. rewrite Rabs_mult, (Rabs_pos_eq (/ _)) by lra.
  apply Rmult_le_compat_r; [lra|].
  repeat (eapply Rle_trans; [apply Rabs_triang | apply Rplus_le_compat]);
    rewrite Rabs_mult; apply Rmult_le_compat; auto using Rabs_pos, Rle_refl.
Qed.

Lemma ball_spread_sound a x y : in_ball a y -> Rabs x <= Rabs y -> in_ball (ball_spread a) x.
Proof.
  unfold in_ball, ball_spread. cbn [fst snd]. rewrite plus_IZR, abs_IZR, Rminus_0_r.
  intros member less.
  pose proof unit_count_positive.
  pose proof (Rabs_triang_inv (y * unit_count) (IZR (fst a))) as apart.
  rewrite Rabs_mult, (Rabs_pos_eq unit_count) in * by lra. nra.
Qed.

Definition ball_end (b : ball) (side : Z) : Q :=
  (inject_Z (fst b + side * snd b) * two_to (- bits))%Q.

Lemma ball_ends b x : in_ball b x -> Q2R (ball_end b (-1)) <= x <= Q2R (ball_end b 1).
Proof.
  intros member%Rabs_le_inv. unfold ball_end.
  rewrite !Q2R_mult, !Q2R_inject_Z, Q2R_two_to, bpow_opp, !plus_IZR, !mult_IZR.
  fold unit_count. pose proof unit_count_positive as positive.
  replace x with (x * unit_count * / unit_count) by (field; lra).
  apply Rinv_0_lt_compat in positive.
  split; apply Rmult_le_compat_r; lra.
Qed.

Definition ball_between (low high : Q) : ball :=
  ball_add (ball_of low) (ball_spread (ball_of (high - low))).

Lemma ball_between_sound low high x : Q2R low <= x <= Q2R high -> in_ball (ball_between low high) x.
Proof.
  intros between. replace x with (Q2R low + (x - Q2R low)) by ring.
  eapply ball_add_sound, ball_spread_sound; try apply ball_of_sound. rewrite Q2R_minus.
  split_Rabs; lra.
Qed.

Definition ball_cosine : ball -> ball :=
  cosine_by_halving ball_of ball_add ball_multiply ball_spread 12.

Lemma ball_cosine_sound b x : in_ball b x -> Rabs x <= 8192 -> in_ball (ball_cosine b) (cos x).
Proof.
  intros member small.
  apply (cosine_by_halving_sound _ _ _ _ in_ball ball_of_sound ball_add_sound ball_multiply_sound
           ball_spread_sound);
    [assumption | simpl; lra].
Qed.

(** * Pi, where the cosine of its half changes sign *)

Definition pi_low : Q := 314159265358979323846264 # 100000000000000000000000.
Definition pi_high : Q := 314159265358979323846265 # 100000000000000000000000.

Lemma pi_closely : Q2R pi_low <= PI <= Q2R pi_high.
Proof.
  pose proof pi_roughly as rough.
  assert (near : 3 < Q2R pi_low < 3.2 /\ 3 < Q2R pi_high < 3.2)
    by (unfold pi_low, pi_high; push_Q2R; lra).
  assert (cosine : forall q, 3 < Q2R q < 3.2 ->
    in_ball (ball_cosine (ball_of (q * (1 # 2)))) (cos (Q2R q * (1 / 2)))).
  { intros q range. rewrite <- Q2R_make, <- Q2R_mult.
    apply ball_cosine_sound; [apply ball_of_sound|].
    apply Rabs_le. push_Q2R. lra. }
  destruct (ball_ends _ _ (cosine _ (proj1 near))) as [before _].
  destruct (ball_ends _ _ (cosine _ (proj2 near))) as [_ after].
  eapply Rle_trans in before; [|apply (Qle_Rle 0), Qle_bool_imp_le; vm_compute; reflexivity].
  apply (fun bound => Rle_trans _ _ (Q2R 0) bound) in after;
    [|apply Qle_Rle, Qle_bool_imp_le; vm_compute; reflexivity].
  rewrite Q2R_0, <- cos_PI2 in before, after. apply cos_decr_0 in before, after; lra.
Qed.

Definition pi_ball : ball := ball_between pi_low pi_high.
Definition inverse_pi_ball : ball := ball_between (/ pi_high) (/ pi_low).

Lemma inverse_pi_ball_sound : in_ball inverse_pi_ball (/ PI).
Proof.
  pose proof pi_closely. assert (0 < Q2R pi_low) by (unfold pi_low; push_Q2R; lra).
  apply ball_between_sound. rewrite !Q2R_inverse by lra. split; apply Rinv_le_contravar; lra.
Qed.

(** * Constants *)

Definition ball_power (b : ball) (n : nat) : ball := Nat.iter n (ball_multiply b) (ball_of 1).

Lemma ball_power_sound b x n : in_ball b x -> in_ball (ball_power b n) (x ^ n).
Proof.
  intros member.
  induction n; [cbn [pow]; rewrite <- Q2R_1; apply ball_of_sound | now apply ball_multiply_sound].
Qed.

Definition ball_root (q : Q) : option ball :=
  let guess := Z.sqrt (Z.shiftl (Qnum q) (2 * bits) / Zpos (Qden q)) in
  let low := ball_end (guess, 0%Z) 0 in let high := ball_end (guess, 1%Z) 1 in
  if Qle_bool (low * low) q && Qle_bool q (high * high) && Qle_bool 0 high
  then Some (ball_between low high) else None.

Lemma ball_root_sound q b : ball_root q = Some b -> in_ball b (sqrt (Q2R q)).
Proof.
  unfold ball_root. cbv zeta. generalize (Z.sqrt (Z.shiftl (Qnum q) (2 * bits) / Zpos (Qden q))).
  intros guess.
  generalize (ball_end (guess, 0%Z) 0) (ball_end (guess, 1%Z) 1). intros low high.
  destruct (Qle_bool_spec (low * low) q) as [below|], (Qle_bool_spec q (high * high)) as [above|],
    (Qle_bool_spec 0 high) as [natural|]; try discriminate.
  intros [= <-]. apply ball_between_sound.
  rewrite ?Q2R_mult, ?Q2R_0 in *. pose proof (sqrt_pos (Q2R q)).
  pose proof (sqrt_sqrt (Q2R q) ltac:(nra)). split; nra.
Qed.

(** The constant lies between the two fractions, in either order. *)
Definition constant_ends (c : constant) : option (Q * Q) :=
  let scaled q b := Some (q * ball_end b (-1), q * ball_end b 1)%Q in
  match c with
  | Rational q => Some (q, q)
  | PiPower q k =>
      scaled q (ball_power (if (k <? 0)%Z then inverse_pi_ball else pi_ball) (Z.abs_nat k))
  | Root q radicand => match ball_root radicand with Some b => scaled q b | None => None end
  | Cosine q =>
      if Qle_bool (size_of_fraction q) 2
      then scaled 1%Q (ball_cosine (ball_multiply (ball_of q) pi_ball))
      else None
  end.

Theorem constant_ends_sound c a b : constant_ends c = Some (a, b) ->
  Q2R a <= constant_value c <= Q2R b \/ Q2R b <= constant_value c <= Q2R a.
Proof.
  assert (scaled : forall q around x, in_ball around x ->
    Some (q * ball_end around (-1), q * ball_end around 1)%Q = Some (a, b) ->
    Q2R a <= Q2R q * x <= Q2R b \/ Q2R b <= Q2R q * x <= Q2R a).
  { intros q around x between%ball_ends. revert between.
    generalize (ball_end around (-1)) (ball_end around 1).
    intros low high between [= <- <-]. rewrite !Q2R_mult.
    destruct (Rle_dec 0 (Q2R q)); [left | right]; nra. }
  pose proof (ball_between_sound _ _ _ pi_closely) as pi_sound.
  destruct c as [q|q k|q radicand|q]; unfold constant_ends, constant_value.
  - intros [= <- <-]. lra.
  - apply scaled. destruct k; cbn [Z.ltb Z.compare Z.abs_nat powerRZ]; rewrite <- ?pow_inv.
    + exact (ball_power_sound _ _ 0 pi_sound).
    + exact (ball_power_sound _ _ _ pi_sound).
    + exact (ball_power_sound _ _ _ inverse_pi_ball_sound).
  - destruct (ball_root radicand) eqn:found; [|discriminate]. now apply scaled, ball_root_sound.
  - destruct (Qle_bool_spec (size_of_fraction q) 2) as [small|]; [|discriminate].
    rewrite <- (Rmult_1_l (cos _)), <- Q2R_1. apply scaled, ball_cosine_sound.
    + exact (ball_multiply_sound _ _ _ _ (ball_of_sound q) pi_sound).
    + rewrite Q2R_size, Q2R_make in small. apply Rabs_le_inv in small. pose proof pi_roughly.
      apply Rabs_le. nra.
Qed.
