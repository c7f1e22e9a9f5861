(** Irrational numbers of which only the whole part matters, as in [floor(sqrt(n))],
    [ceil(log2(n))] or [(int)(log(n) / log(1.99))]. Not trusted. *)
From Coq Require Import ZArith QArith Qround Qreals Reals Lia Lra.
From Certgen Require Import C.Syntax C.Semantics C.Exact.
From Certgen Require Import Numbers.Enclosure Numbers.Roots Numbers.Sign Numbers.Number
  Numbers.Elementary Numbers.ElementaryProof.
Local Open Scope R_scope.

Definition just_above (n : N) (x : R) : Prop := IZR (Z.of_N n) < x < IZR (Z.of_N n) + 1.

(** What is known of a number that has no exact form. A logarithm is of a rational above 1. *)
Inductive inexact := JustAbove (n : N) | LogarithmOf (q : Q).

Definition approximates (k : inexact) (x : R) : Prop :=
  match k with JustAbove n => just_above n x | LogarithmOf q => 1 < Q2R q /\ x = ln (Q2R q) end.

Lemma ln_positive x : 1 < x -> 0 < ln x.
Proof. intros large. rewrite <- ln_1. apply ln_increasing; lra. Qed.

Lemma approximates_positive k x : approximates k x -> 0 < x.
Proof.
  destruct k as [n|q]; [|intros [large ->]; now apply ln_positive].
  intros [above _]. eapply Rle_lt_trans; [|exact above]. apply IZR_le. lia.
Qed.

(** The whole part of [log a / log base]. *)
Fixpoint whole_logarithm (fuel : nat) (a base : Q) : option N :=
  match fuel with
  | S fuel =>
      if Qle_bool a 1 then None
      else if Qle_bool base a then option_map N.succ (whole_logarithm fuel (a / base) base)
      else Some 0%N
  | O => None
  end.

Lemma whole_logarithm_sound base fuel :
  1 < Q2R base ->
  forall a n, whole_logarithm fuel a base = Some n -> just_above n (ln (Q2R a) / ln (Q2R base)).
Proof.
  intros large. pose proof (ln_positive _ large) as positive.
  induction fuel as [|fuel smaller]; intros a n; [discriminate|]. cbn [whole_logarithm].
  destruct (Qle_bool_spec a 1) as [|above]; [discriminate|]. rewrite Q2R_1 in above.
  unfold just_above in *. destruct (Qle_bool_spec base a) as [_|below].
  - destruct (whole_logarithm _ _ _) as [m|] eqn:found; [|discriminate]. intros [= <-].
    apply smaller in found. unfold Qdiv, Rdiv in *.
    rewrite Q2R_mult, Q2R_inverse, ln_mult, ln_Rinv, Rmult_plus_distr_r, <- Ropp_mult_distr_l,
      Rinv_r in found
      by (try apply Rinv_0_lt_compat; lra).
    rewrite N2Z.inj_succ, succ_IZR. lra.
  - intros [= <-]. pose proof (ln_positive (Q2R a)). pose proof (ln_increasing (Q2R a) (Q2R base)).
    split; [apply Rdiv_lt_0_compat; lra|]. apply (Rmult_lt_reg_r _ _ _ positive).
    unfold Rdiv. rewrite Rmult_assoc, Rinv_l; simpl; lra.
Qed.

Section WholePart.
Context (rs : roots).

Definition exceeds (a : number) (z : Z) : bool :=
  match number_compare rs a (of_Z z) with Some Gt => true | _ => false end.

Definition falls_short (a : number) (z : Z) : bool :=
  match number_compare rs a (of_Z z) with Some Lt => true | _ => false end.

Definition strictly_within (a : number) (low high : Z) :
  bool := exceeds a low && falls_short a high.

(** The largest [n] for which [a] exceeds [f n], bit by bit. *)
Fixpoint largest (a : number) (f : Z -> Z) (bits : nat) (found : N) : N :=
  match bits with
  | O => found
  | S rest => let more := (found + 2 ^ N.of_nat rest)%N in
              largest a f rest (if exceeds a (f (Z.of_N more)) then more else found)
  end.

(** The [n] for which [a] is strictly between [f n] and [f (n + 1)]. *)
Definition bracket (f : Z -> Z) (bits : nat) (a : number) : option N :=
  let n := largest a f bits 0 in
  if strictly_within a (f (Z.of_N n)) (f (Z.of_N n + 1)%Z) then Some n else None.

Definition whole_part : number -> option N := bracket (fun n => n) 32.

Definition whole_part_of (f : real_fn) (a : number) : option N :=
  match f, as_rational a with
  | Fsqrt, Some _ => bracket Z.square 32 a
  | Flog2, Some _ => bracket (Z.pow 2) 6 a
  | _, _ => None
  end.

Definition round_from (f : real_fn) (n : N) : option Z :=
  match f with
  | Ffloor | Ftrunc => Some (Z.of_N n)
  | Fceil => Some (Z.of_N n + 1)%Z
  | _ => None
  end.

(** How a number just above [n] compares with [a]. *)
Definition compare_from (n : N) (a : number) : option comparison :=
  do z <- as_integer a; Some (if (z <=? Z.of_N n)%Z then Gt else Lt).

Context (parameters : list R).
Notation is_real := (is_real rs parameters).

Lemma bracket_sound f bits a x n :
  is_real a x -> bracket f bits a = Some n -> IZR (f (Z.of_N n)) < x < IZR (f (Z.of_N n + 1)%Z).
Proof.
  intros is_x. unfold bracket, strictly_within, exceeds at 1, falls_short.
  generalize (largest a f bits 0).
  intros m. destruct (number_compare rs a (of_Z (f (Z.of_N m)))) as [[]|] eqn:lower; try easy.
  destruct (number_compare rs a (of_Z (f (Z.of_N m + 1)%Z))) as [[]|] eqn:upper; try easy.
  intros [= <-].
  apply (number_compare_sound _ _ _ _ _ _ _ is_x (of_Z_sound _ _ _)) in lower, upper.
  simpl in *. lra.
Qed.

Lemma whole_part_sound a x n : is_real a x -> whole_part a = Some n -> just_above n x.
Proof.
  intros is_x range%(bracket_sound _ _ _ _ _ is_x). cbv beta in range.
  now rewrite plus_IZR in range.
Qed.

Lemma whole_part_of_sound f a x n :
  is_real a x -> whole_part_of f a = Some n -> exists y, exact_unary f x = Some y /\ just_above n y.
Proof.
  intros is_x. assert (natural : 0 <= IZR (Z.of_N n)) by (apply IZR_le; lia).
  unfold whole_part_of, just_above.
  destruct f; try discriminate; (destruct (as_rational a); [|discriminate]);
    intros range%(bracket_sound _ _ _ _ _ is_x); cbn [exact_unary].
  - rewrite !Z.square_spec, !mult_IZR, plus_IZR in range. rewrite provided_true by nra.
    eexists. split; [reflexivity|]. pose proof (sqrt_sqrt x ltac:(nra)). pose proof (sqrt_pos x).
    nra.
  - assert (power : forall k, (0 <= k)%Z -> 0 < IZR (2 ^ k) /\ ln (IZR (2 ^ k)) = IZR k * ln 2).
    { intros k sign. rewrite <- (Z2Nat.id k sign), <- pow_IZR, <- INR_IZR_INZ.
      split; [apply pow_lt|apply ln_pow]; lra. }
    destruct (power (Z.of_N n)) as [positive lower], (power (Z.of_N n + 1)%Z) as [_ upper]; try lia.
    rewrite provided_true by lra. eexists. split; [reflexivity|]. rewrite plus_IZR in upper.
    pose proof (ln_increasing _ _ positive (proj1 range)).
    pose proof (ln_increasing x _ ltac:(lra) (proj2 range)). pose proof ln2_positive.
    assert (ln x / ln 2 * ln 2 = ln x) by (field; lra). nra.
Qed.

Lemma truncate_just_above n x : just_above n x -> truncate x = Z.of_N n.
Proof.
  intros [lower upper]. assert (0 <= IZR (Z.of_N n)) by (apply IZR_le; lia).
  unfold truncate. destruct (Rle_dec 0 x); [apply floor_unique|]; lra.
Qed.

Lemma round_from_sound f n x z :
  just_above n x -> round_from f n = Some z -> exact_unary f x = Some (IZR z).
Proof.
  intros range. destruct f; try discriminate; intros [= <-]; cbn [exact_unary]; f_equal.
  - f_equal. apply floor_unique. destruct range. lra.
  - rewrite (floor_unique (- (Z.of_N n + 1))); rewrite opp_IZR, plus_IZR; destruct range; lra.
  - now rewrite (truncate_just_above n).
Qed.

Lemma compare_from_sound n a x y c :
  just_above n x -> is_real a y -> compare_from n a = Some c -> has_sign c (x - y).
Proof.
  intros [lower upper] is_y. unfold compare_from.
  destruct (as_integer a) as [z|] eqn:integer; [|easy].
  rewrite (as_integer_sound _ _ _ _ _ is_y integer). intros [= <-].
  destruct (Z.leb_spec z (Z.of_N n)) as [side%IZR_le|side%Zlt_le_succ%IZR_le];
    rewrite ?succ_IZR in side; simpl; lra.
Qed.

End WholePart.
