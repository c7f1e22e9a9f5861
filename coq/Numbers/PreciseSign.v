(** Signs of polynomials whose terms nearly cancel, from a table of precise cosines. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List FMapPositive Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics.
From Certgen Require Import Numbers.Enclosure Numbers.Roots Numbers.Polynomial Numbers.Sign
  Numbers.Ball.
Import ListNotations.
Local Open Scope R_scope.

(** Key [e + 1] holds [cos (e pi / half)], for [e] below [half]. *)
Definition cosine_table := PositiveMap.t ball.

Fixpoint rotations (count : nat) (key : positive) (c s step_cos step_sin : ball)
    (t : cosine_table) :=
  match count with
  | O => t
  | S count =>
      rotations count (Pos.succ key)
        (ball_add (ball_mul c step_cos) (ball_opp (ball_mul s step_sin)))
        (ball_add (ball_mul s step_cos) (ball_mul c step_sin))
        step_cos step_sin (PositiveMap.add key c t)
  end.

Definition cosines (rs : roots) : cosine_table :=
  let cos_pi q := ball_cos (ball_scale q pi_ball) in
  let step := 1 # (quarter rs)~0 in
  rotations (Z.to_nat (half rs)) 1 (ball_of_Z 1) (ball_of_Z 0)
    (cos_pi step) (cos_pi ((1 # 2) - step)%Q) (PositiveMap.empty _).

Definition tabulates (step : R) (t : cosine_table) : Prop :=
  forall key b, PositiveMap.find key t = Some b -> contains b (cos ((IZR (Zpos key) - 1) * step)).

Lemma rotations_sound step step_cos step_sin :
  contains step_cos (cos step) -> contains step_sin (sin step) ->
  forall count key c s t,
    contains c (cos ((IZR (Zpos key) - 1) * step)) ->
    contains s (sin ((IZR (Zpos key) - 1) * step)) -> tabulates step t ->
    tabulates step (rotations count key c s step_cos step_sin t).
Proof.
  intros is_cos is_sin.
  induction count as [|count IH]; intros key c s t is_c is_s earlier; [exact earlier|].
  assert (next : (IZR (Zpos (Pos.succ key)) - 1) * step = (IZR (Zpos key) - 1) * step + step)
    by (rewrite Pos2Z.inj_succ, succ_IZR; ring).
  apply IH; rewrite ?next.
  - rewrite cos_plus. apply ball_add_sound, ball_opp_sound; now apply ball_mul_sound.
  - rewrite sin_plus. apply ball_add_sound; now apply ball_mul_sound.
  - intros other b. destruct (Pos.eq_dec other key) as [->|different].
    + rewrite PositiveMap.gss. now intros [= <-].
    + rewrite PositiveMap.gso by exact different. apply earlier.
Qed.

Lemma cosines_sound rs : tabulates (Q2R (1 # (quarter rs)~0) * PI) (cosines rs).
Proof.
  unfold cosines. set (step := 1 # (quarter rs)~0). pose proof pi_roughly.
  assert (small : 0 <= Q2R step <= Q2R (1 # 2))
    by (rewrite <- Q2R_0; split; apply Qle_Rle; unfold Qle; simpl; lia).
  assert (one_half : Q2R (1 # 2) = / 2) by (rewrite Q2R_make; lra).
  apply rotations_sound; rewrite ?Rminus_diag_eq, ?Rmult_0_l by reflexivity.
  - apply ball_cos_sound, ball_scale_sound, pi_ball_sound. nra.
  - rewrite <- cos_shift.
    replace (_ - _) with (Q2R ((1 # 2) - step) * PI) by (rewrite Q2R_minus; nra).
    apply ball_cos_sound, ball_scale_sound, pi_ball_sound. rewrite Q2R_minus. nra.
  - rewrite cos_0. apply ball_of_Z_sound.
  - rewrite sin_0. apply ball_of_Z_sound.
  - intros key b. now rewrite PositiveMap.gempty.
Qed.

(** For a term in a non-negative power of pi alone. *)
Definition term_ball (t : cosine_table) (a : term) : option ball :=
  let k := hd 0%Z (powers a) in
  match tl (powers a), (0 <=? k)%Z, (0 <=? angle a)%Z with
  | [], true, true =>
      do c <- PositiveMap.find (Z.to_pos (angle a + 1)) t;
      Some (ball_scale (weight a) (ball_mul (ball_pow pi_ball (Z.to_nat k)) c))
  | _, _, _ => None
  end.

Fixpoint poly_ball (t : cosine_table) (p : poly) : option ball :=
  match p with
  | [] => Some (ball_of_Z 0)
  | a :: p => do first <- term_ball t a; do rest <- poly_ball t p; Some (ball_add first rest)
  end.

Definition precisely_positive (rs : roots) (t : cosine_table) (p : poly) : bool :=
  groups_positive rs
    (fun group =>
       match poly_ball t group with Some b => (radius b <? centre b)%Z | None => false end)
    (length p) p.

Section Soundness.
Context (rs : roots) (parameters : list R).

Lemma term_ball_sound a b :
  term_ball (cosines rs) a = Some b -> contains b (Re (term_value rs parameters [] a)).
Proof.
  unfold term_ball. destruct (tl (powers a)) eqn:only_pi; [|discriminate].
  destruct (Z.leb_spec 0 (hd 0%Z (powers a))) as [power|], (Z.leb_spec 0 (angle a)) as [turned|];
    try discriminate.
  destruct (PositiveMap.find _ _) as [c|] eqn:found; [|discriminate]. apply cosines_sound in found.
  intros is_b.
  replace b
    with (ball_scale (weight a) (ball_mul (ball_pow pi_ball (Z.to_nat (hd 0%Z (powers a)))) c))
    by congruence.
  rewrite term_real_part, Rmult_assoc. apply ball_scale_sound, ball_mul_sound.
  - replace (magnitude _ _ _) with (PI ^ Z.to_nat (hd 0%Z (powers a)));
      [apply ball_pow_sound, pi_ball_sound|].
    rewrite <- Rpower_pow, INR_IZR_INZ, Z2Nat.id by (exact power || apply PI_RGT_0).
    unfold Rpower, magnitude. f_equal. destruct (powers a); simpl in *; subst; simpl; ring.
  - rewrite Z2Pos.id, plus_IZR in found by lia.
    replace (Q2R _ * PI) with ((IZR (angle a) + 1 - 1) * (Q2R (1 # (quarter rs)~0) * PI));
      [exact found|].
    rewrite !Q2R_make. unfold Rdiv. ring.
Qed.

Lemma poly_ball_sound p : forall b,
  poly_ball (cosines rs) p = Some b -> contains b (Re (value rs parameters [] p)).
Proof.
  induction p as [|a p IH]; intros b; cbn [poly_ball value];
    [intros [= <-]; apply (ball_of_Z_sound 0)|].
  destruct (term_ball _ a) as [first|] eqn:head; [|discriminate].
  destruct (poly_ball _ p) as [rest|]; [|discriminate]. intros [= <-].
  apply ball_add_sound; [now apply term_ball_sound | now apply IH].
Qed.

Theorem precisely_positive_sound p :
  precisely_positive rs (cosines rs) p = true -> 0 < Re (value rs parameters [] p).
Proof.
  apply groups_positive_sound. intros group.
  destruct (poly_ball _ group) as [b|] eqn:found; [|discriminate].
  now apply ball_positive, poly_ball_sound.
Qed.

End Soundness.
