(** Upper bounds on real numbers, computed with Coq's primitive floats. Not trusted.

    An infinity or a NaN says nothing, and no operation here turns one into a finite number. *)
From Coq Require Import ZArith Reals Floats Uint63 Lia Lra.
From Flocq Require Import Core BinarySingleNaN.
From Flocq Require PrimFloat.
Import Flocq.IEEE754.PrimFloat.
Local Open Scope R_scope.

Notation float := Coq.Floats.PrimFloat.float.
Notation binary64 := (FLT_exp (-1074) 53).
Notation round64 := (round radix2 binary64 ZnearestE).

#[export] Instance digits64 : Prec_gt_0 53 := eq_refl.

Definition real (f : float) : R := B2R (Prim2B f).
Definition proper (f : float) : Prop := is_finite (Prim2B f) = true.

Definition upper (f : float) (x : R) : Prop := proper f -> x <= real f.

(** [f] bounds [x] but for one rounding, which [up] makes good. *)
Definition almost (f : float) (x : R) : Prop := proper f -> round64 x <= real f.

Definition up (f : float) : float := if (neg_infinity <? f)%float then next_up f else f.

Definition larger (a b : float) : float :=
  if (a <? b)%float then (if (neg_infinity <? a)%float then b else a)
  else if (neg_infinity <? b)%float then a else b.

(** Either is a bound, so prefer the one that says more. *)
Definition smaller (a b : float) : float :=
  if (a <=? b)%float then a else if (b =? b)%float then b else a.

Definition is_negative (f : float) : bool :=
  if (f <? 0)%float then (neg_infinity <? f)%float else false.

(** * Single operations *)

Lemma real_spec f : real f = SF2R radix2 (Prim2SF f).
Proof. unfold real, Prim2B. apply B2R_SF2B. Qed.

Lemma real_0 : real 0 = 0.
Proof. now rewrite real_spec. Qed.

Lemma real_1 : real 1 = 1.
Proof.
  rewrite real_spec. change (Prim2SF 1) with (S754_finite false 4503599627370496 (-52)).
  unfold SF2R, F2R; simpl. lra.
Qed.

Lemma improper_nan : ~ proper nan.
Proof. discriminate. Qed.

Lemma real_opp f : real (- f) = - real f.
Proof. unfold real. rewrite opp_equiv. apply B2R_Bopp. Qed.

Lemma proper_opp f : proper (- f) <-> proper f.
Proof. unfold proper. now rewrite opp_equiv, is_finite_Bopp. Qed.

Lemma overflowed (r : binary_float prec emax) s : B2SF r = binary_overflow prec emax mode_NE s ->
  is_finite r <> true.
Proof. now destruct r. Qed.

Ltac rounded correct :=
  revert correct; destruct (Rlt_bool _ _);
  [| intros overflow; exfalso; eapply overflowed; [apply overflow | eassumption]].

Lemma add_rounds a b :
  proper (a + b) -> proper a /\ proper b /\ real (a + b) = round64 (real a + real b).
Proof.
  unfold proper, real. rewrite add_equiv. intros finite.
  assert (both : is_finite (Prim2B a) = true /\ is_finite (Prim2B b) = true)
    by (destruct (Prim2B a) as [[]|[]| |], (Prim2B b) as [[]|[]| |]; try discriminate; auto).
  pose proof (Bplus_correct _ _ Hprec Hmax mode_NE _ _ (proj1 both) (proj2 both)) as correct.
  rounded correct. intros (-> & _). tauto.
Qed.

Lemma mul_rounds a b :
  proper (a * b) -> proper a /\ proper b /\ real (a * b) = round64 (real a * real b).
Proof.
  unfold proper, real. rewrite mul_equiv. intros finite.
  pose proof (Bmult_correct _ _ Hprec Hmax mode_NE (Prim2B a) (Prim2B b)) as correct.
  rounded correct. intros (-> & both & _). rewrite both in finite. apply andb_prop in finite. tauto.
Qed.

Lemma inverse_rounds b : real b <> 0 -> proper (1 / b) -> real (1 / b) = round64 (/ real b).
Proof.
  intros nonzero. replace (/ real b) with (real 1 / real b) by (rewrite real_1; lra).
  unfold proper, real. rewrite div_equiv. intros finite.
  pose proof (Bdiv_correct _ _ Hprec Hmax mode_NE (Prim2B 1) _ nonzero) as correct.
  rounded correct. now intros (-> & _).
Qed.

Lemma sqrt_rounds a : proper (PrimFloat.sqrt a) ->
  proper a /\ real (PrimFloat.sqrt a) = round64 (R_sqrt.sqrt (real a)).
Proof.
  unfold proper, real. rewrite sqrt_equiv.
  destruct (Bsqrt_correct _ _ Hprec Hmax mode_NE (Prim2B a)) as (-> & -> & _).
  now destruct (Prim2B a).
Qed.

Lemma scale_rounds a e : proper (Z.ldexp a e) ->
  proper a /\ real (Z.ldexp a e) = round64 (real a * bpow radix2 e).
Proof.
  unfold proper, real. rewrite ldexp_equiv. intros finite.
  pose proof (Bldexp_correct _ _ Hprec Hmax mode_NE (Prim2B a) e) as correct.
  rounded correct. now intros (-> & <- & _).
Qed.

Lemma natural_rounds n : (0 <= n < 2 ^ 63)%Z -> proper (of_uint63 (of_Z n)) ->
  real (of_uint63 (of_Z n)) = round64 (IZR n).
Proof.
  intros small. unfold proper, real. rewrite of_int63_equiv, of_Z_spec, Z.mod_small by exact small.
  intros finite.
  pose proof (binary_normalize_correct _ _ Hprec Hmax mode_NE n 0 false) as correct.
  cbv zeta in correct.
  rounded correct. intros (-> & _). unfold F2R; cbn [Fnum Fexp bpow]. now rewrite Rmult_1_r.
Qed.

Lemma up_succeeds f : proper (up f) -> proper f /\ real (up f) = succ radix2 binary64 (real f).
Proof.
  unfold up, proper, real. rewrite ltb_equiv.
  change (Prim2B neg_infinity) with (@B754_infinity prec emax true).
  destruct (is_finite (Prim2B f)) eqn:finite.
  - replace (Bltb _ _) with true by now destruct (Prim2B f). rewrite next_up_equiv. intros after.
    pose proof (Bsucc_correct _ _ Hprec Hmax _ finite) as correct.
    destruct (Rlt_bool _ _); [tauto|].
    now destruct (Bsucc _).
  - destruct (Bltb _ _) eqn:above; [rewrite next_up_equiv | congruence].
    now destruct (Prim2B f) as [|[]| |].
Qed.

(** * Bounds *)

Lemma round64_le x y : x <= y -> round64 x <= round64 y.
Proof. apply round_le; auto with typeclass_instances. Qed.

Lemma up_sound f x : almost f x -> upper (up f) x.
Proof.
  intros close [finite ->]%up_succeeds. specialize (close finite).
  eapply Rle_trans; [apply (succ_round_ge_id radix2 binary64 ZnearestE)|].
  apply succ_le; auto using generic_format_round with typeclass_instances. apply generic_format_B2R.
Qed.

Lemma add_sound a b x y : upper a x -> upper b y -> upper (up (a + b)) (x + y).
Proof.
  intros left right. apply up_sound. intros (? & ? & ->)%add_rounds.
  apply round64_le, Rplus_le_compat; auto.
Qed.

Lemma mul_sound a b x y : 0 <= x -> 0 <= y -> upper a x -> upper b y -> upper (up (a * b)) (x * y).
Proof.
  intros natural natural' left right. apply up_sound. intros (? & ? & ->)%mul_rounds.
  apply round64_le, Rmult_le_compat; auto.
Qed.

Lemma larger_spec a b : proper (larger a b) ->
  proper a /\ proper b /\ real (larger a b) = Rmax (real a) (real b).
Proof.
  unfold larger. rewrite !ltb_equiv.
  change (Prim2B neg_infinity) with (@B754_infinity prec emax true).
  intros finite. assert (both : proper a /\ proper b).
  { unfold proper in *.
    destruct (Prim2B a) as [|[]| |] eqn:left, (Prim2B b) as [|[]| |] eqn:right; auto; cbn in finite;
      rewrite ?left, ?right in finite; discriminate. }
  do 2 (split; [tauto|]). destruct both as [left right]. rewrite (Bltb_correct _ _ _ _ left right).
  unfold proper in *. replace (Bltb _ (Prim2B a)) with true by now destruct (Prim2B a).
  replace (Bltb _ (Prim2B b)) with true by now destruct (Prim2B b).
  fold (real a) (real b).
  destruct (Rlt_bool_spec (real a) (real b)); [rewrite Rmax_right | rewrite Rmax_left]; lra.
Qed.

Lemma larger_sound a b x y : upper a x -> upper b y -> upper (larger a b) (Rmax x y).
Proof.
  intros left right (?%left & ?%right & ->)%larger_spec. unfold Rmax.
  repeat destruct (Rle_dec _ _); lra.
Qed.

Lemma upper_weaken f x y : upper f y -> x <= y -> upper f x.
Proof. intros bound less finite%bound. lra. Qed.

Lemma smaller_sound a b x : upper a x -> upper b x -> upper (smaller a b) x.
Proof. unfold smaller. now destruct (a <=? b)%float, (b =? b)%float. Qed.

Lemma is_negative_spec f : is_negative f = true -> proper f /\ real f < 0.
Proof.
  unfold is_negative, proper, real. rewrite !ltb_equiv.
  change (Prim2B neg_infinity) with (@B754_infinity prec emax true).
  change (Prim2B 0) with (@B754_zero prec emax false).
  destruct (Prim2B f) as [|[]| |[] m e valid]; try discriminate. intros _. split; [reflexivity|].
  now apply F2R_lt_0.
Qed.

Lemma is_negative_sound f x : upper f x -> is_negative f = true -> x < 0.
Proof. intros bound [?%bound ?]%is_negative_spec. lra. Qed.

(** The gap between floats at [f], which is no less than at any smaller number. *)
Definition gap (f : float) : float := up (up f + - f).

Lemma gap_sound f x : upper f (Rabs x) -> upper (gap f) (ulp radix2 binary64 x).
Proof.
  intros bound. apply up_sound. intros ([finite%bound next]%up_succeeds & _ & ->)%add_rounds.
  pose proof (Rabs_pos x). rewrite next, real_opp, succ_eq_pos by lra. apply round64_le.
  enough (ulp radix2 binary64 x <= ulp radix2 binary64 (real f)) by lra.
  apply ulp_le; auto with typeclass_instances. rewrite (Rabs_pos_eq (real f)); lra.
Qed.

(** * From integers *)

Definition small_integer (n : Z) : float :=
  up (if (n <? 0)%Z then - of_uint63 (of_Z (- n)) else of_uint63 (of_Z n))%float.

Lemma small_integer_sound n : (Z.abs n < 2 ^ 63)%Z -> upper (small_integer n) (IZR n).
Proof.
  intros small. apply up_sound. destruct (Z.ltb_spec n 0); intros finite.
  - apply -> proper_opp in finite.
    rewrite real_opp, natural_rounds, opp_IZR, round_NE_opp by (lia || assumption). lra.
  - rewrite natural_rounds by (lia || assumption). lra.
Qed.

Lemma scale_sound f x e : upper f x -> upper (up (Z.ldexp f e)) (x * bpow radix2 e).
Proof.
  intros bound. apply up_sound. intros [? ->]%scale_rounds.
  apply round64_le, Rmult_le_compat_r; auto using bpow_ge_0.
Qed.

(** An upper bound on [m * 2 ^ e]. *)
Definition ceiling (m e : Z) : float :=
  let excess := (Z.log2 (Z.abs m) - 60)%Z in
  if (excess <=? 0)%Z then up (Z.ldexp (small_integer m) e)
  else up (Z.ldexp (small_integer (Z.shiftr m excess + 1)) (excess + e)).

Lemma ceiling_sound m e : upper (ceiling m e) (IZR m * bpow radix2 e).
Proof.
  unfold ceiling. set (excess := (_ - 60)%Z).
  assert (size : (Z.abs m < 2 ^ (61 + excess))%Z).
  { apply Z.log2_lt_cancel. pose proof (Z.log2_nonneg (Z.abs m)). rewrite Z.log2_pow2; lia. }
  destruct (Z.leb_spec excess 0).
  - apply scale_sound, small_integer_sound. pose proof (Z.pow_le_mono_r 2 (61 + excess) 63). lia.
  - rewrite Z.shiftr_div_pow2 by lia. rewrite Z.pow_add_r in size by lia.
    assert (positive : (0 < 2 ^ excess)%Z) by (apply Z.pow_pos_nonneg; lia).
    pose proof (Z.mul_succ_div_gt m _ positive). pose proof (Z.mul_div_le m _ positive).
    eapply upper_weaken; [apply scale_sound, small_integer_sound; nia|].
    rewrite bpow_plus, <- Rmult_assoc, <- (IZR_Zpower radix2 excess), <- mult_IZR by lia.
    apply Rmult_le_compat_r, IZR_le; [apply bpow_ge_0 | cbn [radix_val radix2]; lia].
Qed.
