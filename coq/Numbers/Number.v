(** Exact complex numbers that depend on the parameters: quotients of polynomials.
    Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Fourier.Sums.
From Certgen Require Import Numbers.Enclosure Numbers.Roots Numbers.Polynomial Numbers.Sign
  Numbers.Quotient.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

(** Unlike [injection], this does not simplify the values. *)
Lemma Some_injective {A : Type} (a b : A) : Some a = Some b -> a = b.
Proof. congruence. Qed.

(** [None] is 1, which is by far the commonest. *)
Definition divisor := option poly.

Record number := Number { numerator : poly; denominator : divisor }.

Definition whole (p : poly) : number := Number p None.

Definition of_Q (q : Q) : number := whole (rational q).

Definition of_Z (z : Z) : number := of_Q (inject_Z z).

Definition number_is_zero (a : number) : bool := is_zero (numerator a).

Definition number_opp (a : number) : number := Number (opp (numerator a)) (denominator a).

Definition expand (d : divisor) : poly := match d with Some p => p | None => rational 1 end.

Definition same_divisor (d e : divisor) : bool :=
  match d, e with None, None => true | Some p, Some q => equal p q | _, _ => false end.

(** A quick test that, unlike [number_equal], needs nothing known of [a]. *)
Definition number_same (a b : number) : bool :=
  same_divisor (denominator a) (denominator b) && equal (numerator a) (numerator b).

Section Number.
Context (rs : roots).

Definition times_divisor (d : divisor) (p : poly) : poly :=
  match d with Some q => mul rs q p | None => p end.

Definition divisor_mul (d e : divisor) : divisor :=
  match e with Some p => Some (times_divisor d p) | None => d end.

Definition number_add (a b : number) : number :=
  if same_divisor (denominator a) (denominator b)
  then Number (add (numerator a) (numerator b)) (denominator a)
  else Number (add (times_divisor (denominator b) (numerator a))
                   (times_divisor (denominator a) (numerator b)))
              (divisor_mul (denominator a) (denominator b)).

Definition number_sub (a b : number) : number := number_add a (number_opp b).

Definition number_equal (a b : number) : bool := number_is_zero (number_sub a b).

Definition number_mul (a b : number) : number :=
  Number (mul rs (numerator a) (numerator b)) (divisor_mul (denominator a) (denominator b)).

Definition mean_of_two (a b : number) : number := number_mul (of_Q (1 # 2)) (number_add a b).

Definition number_conj (a : number) : number :=
  Number (conj rs (numerator a)) (option_map (conj rs) (denominator a)).

Fixpoint number_pow (a : number) (n : nat) : number :=
  match n with O => of_Z 1 | S m => number_mul a (number_pow a m) end.

Definition strict_sign (p : poly) : bool :=
  match poly_sign rs p with Some (Lt | Gt) => true | _ => false end.

Definition number_nonzero (a : number) : bool :=
  let p := numerator a in
  if forallb (fun t => angle t =? 0)%Z p then strict_sign p
  else if strict_sign (real_part rs p) then true
  else strict_sign (real_part rs (mul rs (imaginary_unit rs) p)).

Definition number_inverse (a : number) : option number :=
  if number_nonzero a then
    Some match numerator a with
         | [t] => whole (mul rs [term_inverse t] (expand (denominator a)))
         | p => Number (expand (denominator a)) (Some p)
         end
  else None.

(** Drops a denominator that divides the numerator. *)
Definition cancel (a : number) : number :=
  match a with
  | Number ((_ :: _ :: _) as p) (Some d) =>
      match quotient rs p d with Some q => whole q | None => a end
  | _ => a
  end.

Definition number_div (a b : number) : option number :=
  option_map (fun inverse => cancel (number_mul inverse a)) (number_inverse b).

(** For a real number. *)
Definition number_sign (a : number) : option comparison :=
  do c <- poly_sign rs (numerator a);
  match option_map (poly_sign rs) (denominator a) with
  | None | Some (Some Gt) => Some c
  | Some (Some Lt) => Some (CompOpp c)
  | _ => None
  end.

(** * Meaning *)

Context (parameters : list R).
Notation constant := (constant rs parameters).
Notation value := (value rs parameters).

Definition divisor_is (d : divisor) (z : C) : Prop := z <> 0 /\ constant (expand d) z.

Definition denotes (a : number) (z : C) : Prop :=
  exists d, divisor_is (denominator a) d /\ constant (numerator a) (z * d).

Lemma divisor_is_none : divisor_is None 1.
Proof.
  split; [apply RtoC_nonzero; lra|]. intros point. cbn [expand]. now rewrite value_rational, Q2R_1.
Qed.

Lemma value_times_divisor d z point p :
  divisor_is d z -> value point (times_divisor d p) = z * value point p.
Proof.
  intros [_ is_z]. rewrite <- (is_z point). destruct d; cbn [times_divisor expand].
  - apply value_mul.
  - rewrite value_rational, Q2R_1. ring.
Qed.

Lemma divisor_mul_sound d e y z :
  divisor_is d y -> divisor_is e z -> divisor_is (divisor_mul d e) (y * z).
Proof.
  intros is_y [nonzero is_z]. split; [apply Cmult_neq_0; [apply is_y|assumption]|].
  intros point. rewrite <- (is_z point). destruct e; cbn [divisor_mul expand].
  - now apply value_times_divisor.
  - rewrite value_rational, Q2R_1, (proj2 is_y). ring.
Qed.

Lemma same_divisor_sound d e y z :
  same_divisor d e = true -> divisor_is d y -> divisor_is e z -> y = z.
Proof.
  intros same [_ is_y] [_ is_z]. rewrite <- (is_y []), <- (is_z []).
  destruct d, e; try easy. now apply equal_sound.
Qed.

Lemma number_same_sound a b z : number_same a b = true -> denotes b z -> denotes a z.
Proof.
  intros [below above]%andb_prop (d & [nonzero is_d] & is_z). exists d.
  repeat split; [assumption|..].
  - intros point. rewrite <- (is_d point). destruct (denominator a), (denominator b); try easy.
    now apply equal_sound.
  - intros point. rewrite <- (is_z point). now apply equal_sound.
Qed.

Lemma whole_sound p z : constant p z -> denotes (whole p) z.
Proof. intros is_z. exists 1. split; [apply divisor_is_none|]. now rewrite Cmult_1_r. Qed.

Lemma whole_inverse p z : denotes (whole p) z -> constant p z.
Proof.
  intros (d & is_d & is_z).
  now rewrite <- (same_divisor_sound None None 1 d eq_refl divisor_is_none is_d), Cmult_1_r in is_z.
Qed.

Lemma of_Q_sound q : denotes (of_Q q) (Q2R q).
Proof. apply whole_sound. intros point. apply value_rational. Qed.

Lemma of_Z_sound z : denotes (of_Z z) (IZR z).
Proof. rewrite <- Q2R_inject_Z. apply of_Q_sound. Qed.

Lemma number_is_zero_sound a z : denotes a z -> number_is_zero a = true -> z = 0.
Proof.
  intros (d & [nonzero _] & is_z) zero. apply (Cmult_cancel d); [assumption|].
  rewrite Cmult_comm, <- (is_z []), is_zero_sound by assumption. ring.
Qed.

Lemma number_opp_sound a z : denotes a z -> denotes (number_opp a) (- z).
Proof.
  intros (d & is_d & is_z). exists d. split; [assumption|].
  intros point. cbn [number_opp numerator]. rewrite value_opp, is_z. ring.
Qed.

Lemma number_add_sound a b y z : denotes a y -> denotes b z -> denotes (number_add a b) (y + z).
Proof.
  intros (d & is_d & is_y) (e & is_e & is_z). unfold number_add.
  destruct (same_divisor _ _) eqn:same.
  - exists d. split; [assumption|]. intros point. cbn [numerator].
    rewrite value_add, is_y, is_z, (same_divisor_sound _ _ _ _ same is_d is_e). ring.
  - exists (d * e). split; [now apply divisor_mul_sound|]. intros point. cbn [numerator].
    rewrite value_add, (value_times_divisor _ _ _ _ is_d), (value_times_divisor _ _ _ _ is_e).
    rewrite is_y, is_z. ring.
Qed.

Lemma number_sub_sound a b y z : denotes a y -> denotes b z -> denotes (number_sub a b) (y - z).
Proof. intros is_y is_z. now apply number_add_sound, number_opp_sound. Qed.

Lemma number_equal_sound a b y z : denotes a y -> denotes b z -> number_equal a b = true -> y = z.
Proof.
  intros is_y is_z zero%(number_is_zero_sound _ (y - z)); [|now apply number_sub_sound].
  transitivity (y - z + z); [ring|rewrite zero; ring].
Qed.

Lemma number_mul_sound a b y z : denotes a y -> denotes b z -> denotes (number_mul a b) (y * z).
Proof.
  intros (d & is_d & is_y) (e & is_e & is_z). exists (d * e). split; [now apply divisor_mul_sound|].
  intros point. cbn [number_mul numerator]. rewrite value_mul, is_y, is_z. ring.
Qed.

Lemma mean_of_two_sound a b y z :
  denotes a y -> denotes b z -> denotes (mean_of_two a b) ((/ 2)%R * (y + z)).
Proof.
  intros is_y is_z. apply number_mul_sound; [|now apply number_add_sound].
  replace (/ 2)%R with (Q2R (1 # 2)) by (unfold Q2R; simpl; lra). apply of_Q_sound.
Qed.

Lemma number_conj_sound a z : denotes a z -> denotes (number_conj a) (Cconj z).
Proof.
  intros (d & [nonzero is_d] & is_z). exists (Cconj d). repeat split.
  - intros zero. apply nonzero. now rewrite <- (conj_conj d), zero, conj_real.
  - intros point. rewrite <- (is_d point). cbn [number_conj denominator].
    destruct (denominator a); cbn [option_map expand]; autorewrite with poly_value;
      now rewrite ?conj_real.
  - intros point. cbn [number_conj numerator]. now rewrite value_conj, is_z, conj_mult.
Qed.

Lemma number_pow_sound a z n :
  denotes a z -> denotes (number_pow a n) (Nat.iter n (Cmult z) 1).
Proof.
  intros is_z. induction n as [|n IH]; [apply of_Z_sound|now apply number_mul_sound].
Qed.

Lemma strict_sign_sound p : strict_sign p = true -> value [] p <> 0.
Proof.
  unfold strict_sign. destruct (poly_sign rs p) as [c|] eqn:sign; [|easy].
  apply (poly_sign_sound rs parameters) in sign. intros strict zero. rewrite zero in sign.
  destruct c; simpl in sign; [easy|lra|lra].
Qed.

Lemma number_nonzero_sound a z : denotes a z -> number_nonzero a = true -> z <> 0.
Proof.
  intros (d & _ & is_z) checked ->. specialize (is_z []). rewrite Cmult_0_l in is_z.
  unfold number_nonzero in checked. set (p := numerator a) in *. clearbody p.
  assert (general : (if strict_sign (real_part rs p) then true
                     else strict_sign (real_part rs (mul rs (imaginary_unit rs) p))) <> true).
  { destruct (strict_sign (real_part rs p)) eqn:real; [intros _; revert real|];
      intros []%strict_sign_sound; autorewrite with poly_value; now rewrite is_z, ?Cmult_0_r. }
  destruct (forallb _ p); [now apply strict_sign_sound in checked|contradiction].
Qed.

Lemma number_inverse_sound a z b :
  denotes a z -> number_inverse a = Some b -> z <> 0 /\ denotes b (/ z).
Proof.
  intros is_a. unfold number_inverse. destruct (number_nonzero a) eqn:nonzero; [|easy].
  apply (number_nonzero_sound _ _ is_a) in nonzero. destruct is_a as (d & [d_nonzero is_d] & is_z).
  intros <-%Some_injective. split; [assumption|].
  assert (product : z * d <> 0) by now apply Cmult_neq_0.
  assert (general : denotes (Number (expand (denominator a)) (Some (numerator a))) (/ z)).
  { exists (z * d). repeat split; try assumption. intros point. cbn [numerator]. rewrite is_d.
    now field. }
  destruct (numerator a) as [|t [|]]; try exact general.
  apply whole_sound. intros point. specialize (is_z point). rewrite value_mul, is_d.
  cbn [Polynomial.value] in *. rewrite Cplus_0_r in *. apply (Cmult_cancel z); [assumption|].
  rewrite Cinv_r, <- (term_value_inverse rs parameters point t), is_z by congruence. ring.
Qed.

Lemma cancel_sound a z : denotes a z -> denotes (cancel a) z.
Proof.
  intros is_a. destruct a as [[|s [|t p]] [divided|]]; try assumption. cbn [cancel].
  destruct (quotient rs _ _) as [q|] eqn:exact; [|assumption].
  destruct is_a as (d & [nonzero is_d] & is_z). apply whole_sound. intros point.
  cbn [numerator denominator expand] in *.
  apply (quotient_sound rs parameters point) in exact. rewrite (is_z point), (is_d point) in exact.
  apply (Cmult_cancel d); [assumption|]. now rewrite !(Cmult_comm d).
Qed.

Lemma number_div_sound a b y z c :
  denotes a y -> denotes b z -> number_div a b = Some c -> z <> 0 /\ denotes c (y / z).
Proof.
  intros is_y is_z. unfold number_div.
  destruct (number_inverse b) as [inverse|] eqn:inverted; [|easy].
  intros <-%Some_injective.
  destruct (number_inverse_sound _ _ _ is_z inverted) as [nonzero is_inverse].
  split; [assumption|]. unfold Cdiv. rewrite Cmult_comm. now apply cancel_sound, number_mul_sound.
Qed.

Lemma number_sign_sound a (x : R) c : denotes a x -> number_sign a = Some c -> has_sign c x.
Proof.
  intros (d & [_ is_d] & is_x). unfold number_sign.
  destruct (poly_sign rs (numerator a)) as [above|] eqn:sign; [|easy].
  apply (poly_sign_sound rs parameters) in sign. rewrite is_x in sign. specialize (is_d []).
  destruct (denominator a) as [p|]; cbn [option_map expand] in *.
  - destruct (poly_sign rs p) as [below|] eqn:sign_below; [|easy].
    apply (poly_sign_sound rs parameters) in sign_below. rewrite is_d in sign_below.
    destruct below; intros [= <-]; destruct above; unfold Re in *; simpl in *; nra.
  - rewrite value_rational, Q2R_1 in is_d. subst d. intros [= <-]. now rewrite Cmult_1_r in sign.
Qed.

End Number.
