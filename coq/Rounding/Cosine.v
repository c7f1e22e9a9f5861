(** An enclosure of the cosine, over any arithmetic of enclosures. Not trusted.

    The angle is halved until a short Taylor series is accurate, and then doubled back as
    [1 - cos], which does not cancel. *)
From Coq Require Import ZArith QArith Qreals Reals Lia Lra.
From Flocq Require Import Core.
From Certgen Require Import Numbers.Enclosure Rounding.Fractions.
Local Open Scope R_scope.

Lemma versine_series t :
  Rabs t <= 2 ->
  let s := t * t in
  Rabs (1 - cos t - s * (1 / 2 + s * (-1 / 24 + 1 / 720 * s)))
  <= Rabs (1 / 40320 * (s * s * (s * s))).
Proof.
  intros small%Rabs_le_inv. pose proof (pre_cos_bound t 1 (proj1 small) (proj2 small)) as bounds.
  unfold cos_approx in bounds. cbn [Nat.mul Nat.add sum_f_R0] in bounds. unfold cos_term in bounds.
  rewrite !INR_factorial in bounds.
  repeat match type of bounds with
         | context [factorial ?n] =>
             let z := eval compute in (factorial n) in change (factorial n) with z in bounds
         end.
  cbn [Nat.mul Nat.add pow] in bounds. cbv zeta. eapply Rle_trans; [|apply Rle_abs]. apply Rabs_le.
  nra.
Qed.

Section Cosine.
Context {T : Type} (number : Q -> T) (add multiply : T -> T -> T) (spread : T -> T).

(** The constants stand outside [fun], to be computed once. *)
Definition cosine_by_halving (halvings : nat) : T -> T :=
  let shrink := number (two_to (- Z.of_nat halvings)) in
  let c2 := number (1 # 2) in let c4 := number (-1 # 24) in
  let c6 := number (1 # 720) in let c8 := number (1 # 40320) in
  let one := number 1 in let minus_one := number (-1) in
  let four := number 4 in let minus_two := number (-2) in
  fun x =>
    let t := multiply shrink x in
    let s := multiply t t in
    let s2 := multiply s s in
    let versine := add (multiply s (add c2 (multiply s (add c4 (multiply c6 s)))))
                       (spread (multiply c8 (multiply s2 s2))) in
    add one (multiply minus_one
      (Nat.iter halvings (fun v => multiply v (add four (multiply minus_two v))) versine)).

Context (contains : T -> R -> Prop).
Hypothesis number_sound : forall q, contains (number q) (Q2R q).
Hypothesis add_sound : forall a b x y, contains a x -> contains b y -> contains (add a b) (x + y).
Hypothesis multiply_sound : forall a b x y, contains a x -> contains b y ->
  contains (multiply a b) (x * y).
Hypothesis spread_sound : forall a x y, contains a y -> Rabs x <= Rabs y -> contains (spread a) x.

Lemma same_number a x y : contains a y -> x = y -> contains a x.
Proof. now intros member ->. Qed.

Ltac by_form :=
  repeat first [eassumption | apply add_sound | apply multiply_sound | apply number_sound].

Lemma doubling_sound v t halvings :
  contains v (1 - cos t) ->
  contains (Nat.iter halvings (fun v => multiply v (add (number 4) (multiply (number (-2)) v))) v)
    (1 - cos (bpow radix2 (Z.of_nat halvings) * t)).
Proof.
  intros start. induction halvings as [|k half]; [cbn; now rewrite Rmult_1_l|].
  rewrite Nat2Z.inj_succ. unfold Z.succ. rewrite bpow_plus_1, Rmult_assoc, cos_2a_cos.
  cbn [Nat.iter nat_rect]. eapply same_number; [by_form|]. push_Q2R. field.
Qed.

Theorem cosine_by_halving_sound halvings a x :
  contains a x -> Rabs x <= 2 * bpow radix2 (Z.of_nat halvings) ->
  contains (cosine_by_halving halvings a) (cos x).
Proof.
  intros member small. set (k := Z.of_nat halvings) in *.
  pose proof (bpow_gt_0 radix2 k) as positive.
  set (t := bpow radix2 (- k) * x). unfold cosine_by_halving. fold k. cbv zeta.
  assert (halved : contains (multiply (number (two_to (- k))) a) t)
    by (unfold t; rewrite <- Q2R_two_to; by_form).
  assert (whole : x = bpow radix2 k * t) by (unfold t; rewrite bpow_opp; field; lra).
  assert (tiny : Rabs t <= 2) by (rewrite whole, Rabs_mult, Rabs_pos_eq in small; nra).
  revert halved. generalize (multiply (number (two_to (- k))) a). intros b halved.
  eapply same_number; [by_form; apply (doubling_sound _ t)|].
  - set (s := t * t). eapply same_number.
    + apply add_sound; [by_form|].
      eapply (spread_sound _ (1 - cos t - s * (1 / 2 + s * (-1 / 24 + 1 / 720 * s)))); [by_form|].
      exact (versine_series t tiny).
    + unfold s. push_Q2R. field.
  - fold k. rewrite <- whole. push_Q2R. field.
Qed.

End Cosine.
