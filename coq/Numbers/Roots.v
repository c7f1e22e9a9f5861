(** The roots of unity of one order, named by their exponents, and the linear relations
    between them that give sums of roots a normal form. Not trusted. *)
From Coq Require Import ZArith Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Fourier.Sums Fourier.Turn Numbers.Sizes.
Import ListNotations.
Local Open Scope R_scope.

(** An odd prime [p] of the order [M]: each root is minus the sum of the [p - 1] roots that
    are multiples of [M/p] further on. The normal form leaves out the roots whose exponent,
    modulo the [full_power] of [p] in [M], is at least [left_out_from]. *)
Record odd_prime := { prime : Z; spacing : Z; full_power : Z; left_out_from : Z }.

Definition divides_order (order : Z) (f : odd_prime) : bool :=
  ((1 <? prime f) && (prime f * spacing f =? order))%Z%bool.

(** All that numbers are written in terms of: the roots, and the parameters with their limits. *)
Record roots := {
  quarter : positive;
  size_limits : list size_limit;
  odd_primes : list odd_prime;
  odd_primes_divide : forall f, In f odd_primes -> divides_order (Zpos quarter~0~0) f = true }.

Definition half (rs : roots) : Z := Zpos (quarter rs)~0.
Definition order (rs : roots) : Z := Zpos (quarter rs)~0~0.

Fixpoint odd_part (n : positive) : positive := match n with xO m => odd_part m | _ => n end.

(** Trial division of [rest] by [p] and up. [power] is how much of [p] has been taken out. *)
Fixpoint factorise (fuel : nat) (whole rest p power : Z) : list odd_prime :=
  match fuel with
  | O => []
  | S fuel =>
      if rest mod p =? 0 then factorise fuel whole (rest / p) p (power * p)
      else (if power =? 1 then []
            else [{| prime := p; spacing := whole / p; full_power := power;
                     left_out_from := power - power / p |}])
           ++ (if rest =? 1 then [] else factorise fuel whole rest (p + 2) 1)
  end%Z.

(** The roots of order [4 * q]. *)
Definition roots_of (q : positive) (limits : list size_limit) : roots :=
  let whole := Zpos q~0~0 in
  let found := factorise (100 * 100) whole (Zpos (odd_part q)) 3 1 in
  {| quarter := q; size_limits := limits; odd_primes := filter (divides_order whole) found;
     odd_primes_divide f member := proj2 (proj1 (filter_In _ f found) member) |}.

Section Roots.
Context (rs : roots).

Definition root (e : Z) : C := turn (IZR e / IZR (order rs)).

Lemma order_nonzero : IZR (order rs) <> 0.
Proof. now apply not_0_IZR. Qed.

Lemma root_0 : root 0 = 1.
Proof. unfold root, Rdiv. rewrite Rmult_0_l. apply turn_0. Qed.

Lemma root_plus a b : root (a + b) = (root a * root b)%C.
Proof. unfold root. now rewrite plus_IZR, Rdiv_plus_distr, turn_plus. Qed.

Lemma root_opp a : root (- a) = Cconj (root a).
Proof. unfold root. now rewrite opp_IZR, Ropp_div, turn_opp. Qed.

(** The root that is [k/n] of a turn. *)
Lemma root_fraction e k n : (n <> 0 -> e * n = k * order rs -> root e = turn (IZR k / IZR n))%Z.
Proof.
  intros nonzero%not_0_IZR same%(f_equal IZR). rewrite !mult_IZR in same.
  pose proof order_nonzero. unfold root. f_equal.
  apply Rmult_eq_reg_r with (IZR n * IZR (order rs)); [field_simplify; auto; lra|].
  now apply Rmult_integral_contrapositive_currified.
Qed.

Lemma root_half : root (half rs) = (- (1))%C.
Proof.
  rewrite (root_fraction _ 1 2), <- turn_half by (unfold half, order; lia). f_equal. lra.
Qed.

Lemma root_quarter : root (Zpos (quarter rs)) = Ci.
Proof. rewrite (root_fraction _ 1 4), <- turn_quarter by (unfold order; lia). f_equal. lra. Qed.

Lemma root_order : root (order rs) = 1.
Proof. rewrite (root_fraction _ 1 1), <- (turn_integer 1) by lia. f_equal. lra. Qed.

(** [e] modulo the order, with no division for the exponents that usually arise. *)
Definition wrap_angle (e : Z) : Z :=
  let raised := match e with Zneg _ => (e + order rs)%Z | _ => e end in
  if ((0 <=? raised) && (raised <? order rs))%Z%bool then raised else (e mod order rs)%Z.

Lemma root_wrap_angle e : root (wrap_angle e) = root e.
Proof.
  unfold wrap_angle. destruct (_ && _)%bool; [|now apply turn_mod].
  destruct e; try reflexivity. rewrite root_plus, root_order. ring.
Qed.

Lemma odd_prime_relation f e : In f (odd_primes rs) ->
  sum_below (Z.to_nat (prime f - 1)) (fun t => root (e + (1 + t) * spacing f)) = (- root e)%C.
Proof.
  intros divides%odd_primes_divide. apply andb_prop in divides as [large%Z.ltb_lt exact%Z.eqb_eq].
  fold (order rs) in exact. assert (all := sum_of_roots (prime f) 1 ltac:(lia)).
  rewrite Z.mod_1_l in all by assumption.
  replace (Z.to_nat (prime f)) with (S (Z.to_nat (prime f - 1))) in all by lia.
  rewrite sum_below_first in all. unfold Rdiv in all. rewrite !Rmult_0_l, turn_0 in all.
  cbn [Z.eqb] in all.
  replace (- root e)%C with (root e * (0 - 1))%C by ring. rewrite <- all.
  match goal with |- _ = (_ * (?one + ?rest - ?one))%C =>
    replace (one + rest - one)%C with rest by ring
  end.
  rewrite <- sum_below_scale. apply sum_below_ext. intros t _.
  rewrite root_plus, (root_fraction ((1 + t) * spacing f) (1 + t) (prime f)) by nia.
  now rewrite Rmult_1_r.
Qed.

End Roots.
