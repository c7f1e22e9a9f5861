(** Exact computations on fractions: which of them a format holds, and how they round.
    Not trusted. *)
From Coq Require Import ZArith QArith Qabs Qround Qreals Reals Bool Lia Lra.
From Flocq Require Import Core.
From Certgen Require Import C.Syntax C.Semantics C.Exact C.Ieee Numbers.Enclosure Eval.Rational.
Local Open Scope R_scope.

#[export] Instance digits_positive p : Prec_gt_0 (digits p).
Proof. now destruct p. Qed.

#[export] Instance format_valid p : Valid_exp (format p) := FLT_exp_valid _ _.

Definition two_to (e : Z) : Q :=
  match e with Zneg k => 1 # Pos.shiftl 1 (Npos k) | _ => inject_Z (Z.shiftl 1 e) end.

Lemma Q2R_two_to e : Q2R (two_to e) = bpow radix2 e.
Proof.
  destruct e as [|k|k]; unfold two_to.
  - apply Q2R_1.
  - now rewrite Q2R_inject_Z, Z.shiftl_1_l.
  - rewrite Q2R_make. replace (Zpos (Pos.shiftl 1 (Npos k))) with (Z.shiftl 1 (Zpos k)).
    + rewrite Z.shiftl_1_l. apply Rmult_1_l.
    + symmetry. now apply (Pos.iter_swap_gen _ _ Zpos).
Qed.

(** * Fractions whose denominator is a power of two *)

Fixpoint odd_part (n : positive) : positive * Z :=
  match n with
  | xO half => let (odd, twos) := odd_part half in (odd, Z.succ twos)
  | _ => (n, 0%Z)
  end.

Lemma odd_part_spec n :
  IZR (Zpos n) = IZR (Zpos (fst (odd_part n))) * bpow radix2 (snd (odd_part n)).
Proof.
  induction n as [|half halved|]; cbn [odd_part]; try (cbn [fst snd bpow]; lra).
  destruct (odd_part half) as [odd twos]. cbn [fst snd] in *.
  rewrite Pos2Z.inj_xO, mult_IZR, halved. unfold Z.succ. rewrite bpow_plus_1. simpl (IZR radix2).
  ring.
Qed.

(** [(m, e)] with [q = m * 2 ^ e]. *)
Definition dyadic (q : Q) : option (Z * Z) :=
  match Qnum q, odd_part (Qden q) with
  | Z0, _ => Some (0, 0)
  | Zpos n, (1%positive, down) => let (m, e) := odd_part n in Some (Zpos m, e - down)
  | Zneg n, (1%positive, down) => let (m, e) := odd_part n in Some (Zneg m, e - down)
  | _, _ => None
  end%Z.

Lemma dyadic_sound q m e : dyadic q = Some (m, e) -> Q2R q = IZR m * bpow radix2 e.
Proof.
  destruct q as [n d]. unfold dyadic. rewrite Q2R_make, (odd_part_spec d). cbn [Qnum Qden].
  destruct (odd_part d) as [odd down]. pose proof (bpow_gt_0 radix2 down).
  destruct n as [|n|n]; [intros [= <- <-]; lra | |]; destruct odd; try discriminate;
    pose proof (odd_part_spec n) as split; destruct (odd_part n); intros [= <- <-];
    rewrite ?IZR_NEG, split; unfold Z.sub; rewrite bpow_plus, bpow_opp; cbn [fst snd]; field; lra.
Qed.

Definition holds_dyadic (p : precision) (m e : Z) : bool :=
  ((Z.log2 (Z.abs m) <? digits p) && (least_exponent p <=? e))%Z.

Lemma holds_dyadic_sound p m e :
  holds_dyadic p m e = true -> representable p (IZR m * bpow radix2 e).
Proof.
  intros [short%Z.ltb_lt large%Z.leb_le]%andb_prop. apply generic_format_FLT.
  exists (Float radix2 m e); [reflexivity | | assumption].
  apply Z.log2_lt_cancel. cbn [Fnum radix_val radix2].
  rewrite Z.log2_pow2; [assumption | now destruct p].
Qed.

(** * Rounding *)

Definition size_of_fraction (q : Q) : Q := if Qle_bool 0 q then q else - q.

Lemma Q2R_size q : Q2R (size_of_fraction q) = Rabs (Q2R q).
Proof.
  unfold size_of_fraction.
  destruct (Qle_bool_spec 0 q) as [sign|sign]; rewrite Q2R_0 in sign; push_Q2R; split_Rabs; lra.
Qed.

(** Gives up on a tie. *)
Definition nearest_fraction (p : precision) (q : Q) : option Q :=
  let size := size_of_fraction q in
  let rough := (Z.log2 (Qnum size) - Z.log2 (Zpos (Qden size)))%Z in
  let k := if Qle_bool (two_to rough) size then (rough + 1)%Z else rough in
  let scaled := (q * two_to (- format p k))%Q in
  let m := inject_Z (Qfloor (scaled + (1 # 2))) in
  if Qle_bool size 0 then Some 0%Q
  else if Qle_bool (two_to (k - 1)) size && negb (Qle_bool (two_to k) size)
          && negb (Qle_bool (1 # 2) (size_of_fraction (scaled - m)))
  then Some (Qred (m * two_to (format p k))) else None.

Lemma nearest_fraction_sound p q r : nearest_fraction p q = Some r -> nearest p (Q2R q) = Q2R r.
Proof.
  unfold nearest_fraction. cbv zeta. set (k := if Qle_bool (two_to (_ - _)) _ then _ else _).
  set (m := Qfloor _). clearbody m k. destruct (Qle_bool_spec (size_of_fraction q) 0) as [zero|_].
  - intros [= <-]. rewrite Q2R_size, Q2R_0 in *. replace (Q2R q) with 0 by (split_Rabs; lra).
    apply round_0; auto with typeclass_instances.
  - destruct (Qle_bool_spec (two_to (k - 1)) (size_of_fraction q)) as [low|]; [|discriminate].
    destruct (Qle_bool_spec (two_to k) (size_of_fraction q)) as [|high]; [discriminate|].
    destruct (Qle_bool_spec (1 # 2) (size_of_fraction (q * two_to (- format p k) - inject_Z m)))
      as [|close]; [discriminate|].
    cbn [andb negb]. intros found.
    replace r with (Qred (inject_Z m * two_to (format p k))) by congruence.
    revert low high close. rewrite !Q2R_size. push_Q2R. rewrite !Q2R_two_to. intros low high close.
    unfold nearest, round, scaled_mantissa, cexp. rewrite (mag_unique radix2 _ k) by lra.
    now rewrite (Znearest_imp _ _ m) by lra.
Qed.

(** * The functions that jump *)

Definition is_step (f : real_fn) : bool :=
  match f with Ffloor | Fceil | Fround | Ftrunc => true | _ => false end.

Definition step (f : real_fn) (x : R) : Z :=
  match f with
  | Ffloor => floor x
  | Fceil => (- floor (- x))%Z
  | Fround => truncate (if Rle_dec 0 x then x + /2 else x - /2)
  | _ => truncate x
  end.

Definition fraction_step (f : real_fn) (q : Q) : Z :=
  match f with
  | Ffloor => Qfloor q
  | Fceil => (- Qfloor (- q))%Z
  | Fround => fraction_truncate (if Qle_bool 0 q then q + (1 # 2) else q - (1 # 2))
  | _ => fraction_truncate q
  end.

Lemma exact_step f x : is_step f = true -> exact_unary f x = Some (IZR (step f x)).
Proof. destruct f; try discriminate; cbn [step]; now rewrite ?opp_IZR. Qed.

Lemma fraction_step_sound f q : step f (Q2R q) = fraction_step f q.
Proof.
  assert (floors : forall r, floor (Q2R r) = Qfloor r) by (intros []; apply floor_fraction).
  destruct f; cbn [step fraction_step]; rewrite <- ?truncate_fraction, <- ?floors, ?Q2R_opp;
    try reflexivity.
  f_equal. pose proof Q2R_0. destruct (Rle_dec _ _), (Qle_bool_spec 0 q); push_Q2R; lra.
Qed.

Lemma floor_le x y : x <= y -> (floor x <= floor y)%Z.
Proof.
  intros less. unfold floor. pose proof (base_Int_part x). pose proof (base_Int_part y).
  apply Zlt_succ_le, lt_IZR. rewrite succ_IZR. lra.
Qed.

Lemma truncate_le x y : x <= y -> (truncate x <= truncate y)%Z.
Proof.
  intros less. unfold truncate.
  assert (zero : floor 0 = 0%Z) by (rewrite <- Q2R_0; apply floor_fraction).
  destruct (Rle_dec 0 x), (Rle_dec 0 y); [now apply floor_le | lra | |].
  - pose proof (floor_le 0 (- x) ltac:(lra)). pose proof (floor_le 0 y ltac:(lra)). lia.
  - pose proof (floor_le (- y) (- x) ltac:(lra)). lia.
Qed.

Lemma step_le f x y : x <= y -> (step f x <= step f y)%Z.
Proof.
  intros less. destruct f; cbn [step]; auto using floor_le, truncate_le.
  - pose proof (floor_le (- y) (- x) ltac:(lra)). lia.
  - apply truncate_le. destruct (Rle_dec 0 x), (Rle_dec 0 y); lra.
Qed.

(** The one value that [f] takes between [low] and [high], if it does not jump there. *)
Definition steady_step (f : real_fn) (low high : Q) : option Z :=
  let k := fraction_step f low in if (k =? fraction_step f high)%Z then Some k else None.

Lemma steady_step_sound f low high k x :
  steady_step f low high = Some k -> Q2R low <= x <= Q2R high -> step f x = k.
Proof.
  unfold steady_step. rewrite <- !fraction_step_sound.
  destruct (Z.eqb_spec (step f (Q2R low)) (step f (Q2R high))); [|discriminate].
  intros [= <-] [above%(step_le f) below%(step_le f)]. lia.
Qed.
