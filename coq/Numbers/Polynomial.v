(** Sparse sums of terms [q * pi^a * (ln 2)^b * |L|^c ... * root * wave]. Not trusted.

    The indeterminates are pi, ln 2 and the magnitudes of the real parameters, all with
    integer powers of either sign. A wave is [turn (mode . point)], for a point of a grid:
    with waves, a polynomial is the weight that a linear form gives to each point.
    Every operation keeps terms sorted and in normal form, so zero is always [[]]. *)
From Coq Require Import ZArith QArith Qreals Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Fourier.Sums Fourier.Turn.
From Certgen Require Import Numbers.Dyadic Numbers.Exponents Numbers.Enclosure Numbers.Roots.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

Record term := Term { mode : exponents; powers : exponents; angle : Z; weight : Q }.

Definition poly := list term.

Definition is_zero (p : poly) : bool := match p with [] => true | _ => false end.

Definition monomial (v : exponents) (q : Q) : poly :=
  match Qnum q with Z0 => [] | _ => [Term [] v 0 q] end.

Definition rational (q : Q) : poly := monomial [] q.

Definition with_weight (t : term) (q : Q) : term := Term (mode t) (powers t) (angle t) q.
Definition with_angle (t : term) (e : Z) : term := Term (mode t) (powers t) e (weight t).
Definition with_mode (t : term) (k : exponents) : term := Term k (powers t) (angle t) (weight t).

Definition term_opp (t : term) : term := with_weight t (- weight t).

Definition term_mul (s t : term) : term :=
  Term (vadd (mode s) (mode t)) (vadd (powers s) (powers t)) (angle s + angle t)
       (weight s * weight t).

Definition term_conj (t : term) : term := Term (vneg (mode t)) (powers t) (- angle t) (weight t).

Definition term_inverse (t : term) : term :=
  Term (vneg (mode t)) (vneg (powers t)) (- angle t) (/ weight t).

Definition term_compare (s t : term) : comparison :=
  match vcompare (mode s) (mode t) with
  | Eq => match vcompare (powers s) (powers t) with
          | Eq => (angle s ?= angle t)%Z
          | other => other
          end
  | other => other
  end.

Definition weight_sum (a b : Q) : Q :=
  if Pos.eqb (Qden a) (Qden b) then (Qnum a + Qnum b)%Z # Qden a else (a + b)%Q.

Fixpoint add (p : poly) : poly -> poly :=
  match p with
  | [] => fun q => q
  | s :: p' =>
      fix add_to (q : poly) : poly :=
        match q with
        | [] => p
        | t :: q' =>
            match term_compare s t with
            | Lt => s :: add p' q
            | Gt => t :: add_to q'
            | Eq => let sum := weight_sum (weight s) (weight t) in
                    match Qnum sum with
                    | Z0 => add p' q'
                    | _ => with_weight s (reduce sum) :: add p' q'
                    end
            end
        end
  end.

Definition opp : poly -> poly := map term_opp.

Definition sub (p q : poly) : poly := add p (opp q).

Definition equal (p q : poly) : bool := is_zero (sub p q).

(** Merge sort, on a stack whose n-th place is free or holds a run of about [2^n] terms. *)
Fixpoint push_run (run : poly) (stack : list poly) : list poly :=
  match stack with
  | [] => [run]
  | [] :: rest => run :: rest
  | top :: rest => [] :: push_run (add top run) rest
  end.

Definition sort (p : poly) : poly :=
  match p with
  | [] | [_] => p
  | [s; t] => add [s] [t]
  | [s; t; u; v] => add (add [s] [t]) (add [u] [v])
  | _ => fold_left add (fold_left (fun stack t => push_run [t] stack) p []) []
  end.

(** [f (n - 1); ...; f 0] *)
Fixpoint tabulate {A : Type} (n : nat) (f : Z -> A) : list A :=
  match n with O => [] | S m => f (Z.of_nat m) :: tabulate m f end.

Section Polynomial.
Context (rs : roots).

Definition avoid_prime (f : odd_prime) (t : term) : poly :=
  if (angle t mod full_power f <? left_out_from f)%Z then [t]
  else tabulate (Z.to_nat (prime f - 1))
         (fun i => term_opp (with_angle t (angle t + (1 + i) * spacing f))).

Definition into_half_turn (t : term) : term :=
  let e := wrap_angle rs (angle t) in
  if (e <? half rs)%Z then with_angle t e else Term (mode t) (powers t) (e - half rs) (- weight t).

Definition normalise (p : poly) : poly :=
  sort (map into_half_turn (fold_right (fun f => flat_map (avoid_prime f)) p (odd_primes rs))).

Definition mul (p q : poly) : poly :=
  match p with
  | [Term [] _ Z0 _ as s] => map (term_mul s) q
  | _ => normalise (flat_map (fun s => map (term_mul s) q) p)
  end.

Definition conj (p : poly) : poly := normalise (map term_conj p).

Definition halve : poly -> poly := mul (rational (1 # 2)).

Definition real_part (p : poly) : poly := halve (add p (conj p)).

Definition imaginary_unit : poly := [Term [] [] (Zpos (quarter rs)) 1].

(** * Meaning *)

Context (parameters : list R).

Definition logarithms : list R :=
  ln PI :: ln (ln 2) :: Sizes.log_sizes (size_limits rs) parameters.

Definition magnitude (v : exponents) : R := exp (dot v logarithms).

Lemma magnitude_positive v : 0 < magnitude v.
Proof. apply exp_pos. Qed.

Lemma magnitude_nil : magnitude [] = 1%R.
Proof. apply exp_0. Qed.

Lemma magnitude_vadd u v : magnitude (vadd u v) = (magnitude u * magnitude v)%R.
Proof. unfold magnitude. now rewrite dot_vadd, exp_plus. Qed.

Section AtPoint.
Context (point : list R).

Definition term_value (t : term) : C :=
  Q2R (weight t) * magnitude (powers t) * root rs (angle t) * turn (dot (mode t) point).

Fixpoint value (p : poly) : C := match p with [] => 0 | t :: rest => term_value t + value rest end.

Lemma value_app p q : value (p ++ q) = value p + value q.
Proof. induction p as [|t p IH]; cbn [value app]; rewrite ?IH; ring. Qed.

Lemma value_map (f : term -> term) (c : C) p :
  (forall t, term_value (f t) = c * term_value t) -> value (map f p) = c * value p.
Proof. intros each. induction p as [|t p IH]; cbn [value map]; rewrite ?each, ?IH; ring. Qed.

Lemma value_flat_map (f : term -> poly) (c : C) p :
  (forall t, value (f t) = term_value t * c) -> value (flat_map f p) = value p * c.
Proof.
  intros each. induction p as [|t p IH]; cbn [value flat_map]; rewrite ?value_app, ?each, ?IH; ring.
Qed.

Lemma value_tabulate n f : value (tabulate n f) = sum_below n (fun i => term_value (f i)).
Proof. induction n as [|n IH]; cbn [value tabulate sum_below]; rewrite ?IH; ring. Qed.

Lemma value_partition test p :
  value p = value (fst (partition test p)) + value (snd (partition test p)).
Proof.
  induction p as [|t p IH]; cbn [partition value fst snd]; [ring|].
  rewrite IH. destruct (partition test p), (test t); cbn [value fst snd]; ring.
Qed.

Lemma Q2R_zero q : Qnum q = 0%Z -> Q2R q = 0%R.
Proof. unfold Q2R. intros ->. ring. Qed.

Lemma value_monomial v q : value (monomial v q) = (Q2R q * magnitude v)%R.
Proof.
  unfold monomial. rewrite RtoC_mult.
  destruct (Qnum q) eqn:numerator; cbn [value]; [rewrite Q2R_zero by assumption; ring| |];
    unfold term_value; cbn [weight powers angle mode dot]; rewrite root_0, turn_0; ring.
Qed.

Lemma value_rational q : value (rational q) = Q2R q.
Proof. unfold rational. now rewrite value_monomial, magnitude_nil, Rmult_1_r. Qed.

Lemma value_imaginary_unit : value imaginary_unit = Ci.
Proof.
  cbn [imaginary_unit value]. unfold term_value. cbn [weight powers angle mode dot].
  rewrite root_quarter, turn_0, magnitude_nil, Q2R_1. ring.
Qed.

Lemma term_value_opp t : term_value (term_opp t) = - (1) * term_value t.
Proof.
  unfold term_value. cbn [term_opp with_weight weight powers angle mode].
  rewrite Q2R_opp, RtoC_opp. ring.
Qed.

Lemma term_value_mul s t : term_value (term_mul s t) = term_value s * term_value t.
Proof.
  unfold term_value. cbn [term_mul weight powers angle mode].
  rewrite Q2R_mult, magnitude_vadd, root_plus, dot_vadd, turn_plus, !RtoC_mult. ring.
Qed.

Lemma term_value_conj t : term_value (term_conj t) = Cconj (term_value t).
Proof.
  unfold term_value. cbn [term_conj weight powers angle mode].
  now rewrite root_opp, dot_vneg, turn_opp, !conj_mult, !conj_real.
Qed.

Lemma term_value_inverse t : term_value t <> 0 -> term_value (term_inverse t) * term_value t = 1.
Proof.
  intros nonzero.
  assert (Q2R (weight t) <> 0%R)
    by (intros zero; apply nonzero; unfold term_value; rewrite zero; ring).
  rewrite <- term_value_mul. unfold term_value, magnitude.
  cbn [term_mul term_inverse weight powers angle mode].
  rewrite !dot_vadd, !dot_vneg, !Rplus_opp_l, Z.add_opp_diag_l, Q2R_mult, Q2R_inverse, Rinv_l
    by assumption.
  rewrite exp_0, root_0, turn_0. ring.
Qed.

Lemma Q2R_weight_sum a b : Q2R (weight_sum a b) = (Q2R a + Q2R b)%R.
Proof.
  unfold weight_sum. destruct (Pos.eqb_spec (Qden a) (Qden b)) as [same|_]; [|apply Q2R_plus].
  unfold Q2R. cbn [Qnum Qden]. rewrite same, plus_IZR. ring.
Qed.

Lemma like_terms s t q : term_compare s t = Eq -> Q2R q = Q2R (weight_sum (weight s) (weight t)) ->
  term_value (with_weight s q) = term_value s + term_value t.
Proof.
  unfold term_compare, term_value, magnitude. cbn [with_weight weight powers angle mode].
  destruct (vcompare (mode s) (mode t)) eqn:modes; try easy.
  destruct (vcompare (powers s) (powers t)) eqn:same_powers; try easy. intros ->%Z.compare_eq ->.
  rewrite (dot_vcompare _ _ _ modes), (dot_vcompare _ _ _ same_powers), Q2R_weight_sum, RtoC_plus.
  ring.
Qed.

Lemma value_add p : forall q, value (add p q) = value p + value q.
Proof.
  induction p as [|s p IHp]; intros q; [cbn [add value]; ring|].
  induction q as [|t q IHq]; [cbn [add value]; ring|].
  cbn [add] in *. destruct (term_compare s t) eqn:compared.
  - destruct (Qnum (weight_sum _ _)) eqn:numerator; cbn [value]; rewrite IHp;
      try (rewrite (like_terms s t) by (auto using Q2R_reduce); ring).
    transitivity (term_value s + term_value t + (value p + value q)); [|ring].
    rewrite <- (like_terms s t _ compared eq_refl). unfold term_value. cbn [with_weight weight].
    rewrite (Q2R_zero _ numerator). ring.
  - cbn [value]. rewrite IHp. cbn [value]. ring.
  - cbn [value]. rewrite IHq. cbn [value]. ring.
Qed.

Lemma value_opp p : value (opp p) = - value p.
Proof. unfold opp. rewrite (value_map _ _ _ term_value_opp). ring. Qed.

Lemma value_sub p q : value (sub p q) = value p - value q.
Proof. unfold sub. now rewrite value_add, value_opp. Qed.

Lemma is_zero_sound p : is_zero p = true -> value p = 0.
Proof. now destruct p. Qed.

Lemma equal_sound p q : equal p q = true -> value p = value q.
Proof.
  intros zero%is_zero_sound. rewrite value_sub in zero.
  transitivity (value p - value q + value q); [ring|rewrite zero; ring].
Qed.

Lemma value_push_run stack : forall run,
  value (concat (push_run run stack)) = value run + value (concat stack).
Proof.
  induction stack as [|[|t top] rest IH]; intros run; cbn [push_run concat];
    rewrite !value_app, ?IH, ?value_add; cbn [value]; ring.
Qed.

Lemma value_sort p : value (sort p) = value p.
Proof.
  assert (merged : forall stack q, value (fold_left add stack q) = value q + value (concat stack)).
  { induction stack as [|run stack IH]; intros q; cbn [fold_left concat value]; [ring|].
    rewrite IH, value_add, value_app. ring. }
  assert (pushed : forall stack,
    value (concat (fold_left (fun stack t => push_run [t] stack) p stack))
    = value p + value (concat stack)).
  { induction p as [|t p IH]; intros stack; cbn [fold_left value]; [ring|].
    rewrite IH, value_push_run. cbn [value]. ring. }
  destruct p as [|? [|? [|? [|? [|]]]]]; unfold sort; rewrite ?merged, ?pushed, ?value_add;
    cbn [concat value]; ring.
Qed.

Lemma value_avoid_prime f t : In f (odd_primes rs) -> value (avoid_prime f t) = term_value t * 1.
Proof.
  intros member. unfold avoid_prime. destruct (_ <? _)%Z; [cbn [value]; ring|].
  set (others := - (Q2R (weight t) * magnitude (powers t) * turn (dot (mode t) point))).
  transitivity (others * - root rs (angle t)); [|unfold others, term_value; ring].
  rewrite value_tabulate, <- (odd_prime_relation rs f _ member), <- sum_below_scale.
  apply sum_below_ext. intros i _. rewrite term_value_opp. unfold others, term_value.
  cbn [with_angle weight powers angle mode]. ring.
Qed.

Lemma term_value_into_half_turn t : term_value (into_half_turn t) = 1 * term_value t.
Proof.
  unfold into_half_turn, term_value. rewrite <- (root_wrap_angle rs (angle t)).
  set (e := wrap_angle rs (angle t)).
  destruct (_ <? _)%Z; cbn [with_angle weight powers angle mode]; [ring|].
  replace e with (e - half rs + half rs)%Z at 2 by ring.
  rewrite root_plus, root_half, Q2R_opp, RtoC_opp. ring.
Qed.

Lemma value_normalise p : value (normalise p) = value p.
Proof.
  unfold normalise. rewrite value_sort, (value_map _ _ _ term_value_into_half_turn), Cmult_1_l.
  generalize (incl_refl (odd_primes rs)). generalize (odd_primes rs) at 1 3.
  intros primes. induction primes as [|f primes IH]; [reflexivity|].
  intros [member rest]%incl_cons_inv. cbn [fold_right].
  rewrite (value_flat_map _ 1), (IH rest) by auto using value_avoid_prime. ring.
Qed.

Lemma value_mul p q : value (mul p q) = value p * value q.
Proof.
  assert (general :
    value (normalise (flat_map (fun s => map (term_mul s) q) p)) = value p * value q).
  { rewrite value_normalise. apply value_flat_map. intros s. apply value_map, term_value_mul. }
  destruct p as [|[[|] v [| |] w] [|]]; try exact general.
  cbn [mul]. rewrite (value_map _ _ _ (term_value_mul _)). cbn [value]. ring.
Qed.

Lemma value_conj p : value (conj p) = Cconj (value p).
Proof.
  unfold conj. rewrite value_normalise. induction p as [|t p IH]; cbn [map value].
  - now rewrite conj_real.
  - now rewrite term_value_conj, IH, conj_plus.
Qed.

Lemma value_halve p : value (halve p) = (/ 2)%R * value p.
Proof. unfold halve. rewrite value_mul, value_rational, Q2R_make. do 2 f_equal. lra. Qed.

Lemma value_real_part p : value (real_part p) = Re (value p).
Proof. unfold real_part. now rewrite value_halve, value_add, value_conj, real_part_conj. Qed.

End AtPoint.

(** [p] is [z] at every point. *)
Definition constant (p : poly) (z : C) : Prop := forall point, value point p = z.

End Polynomial.

#[export] Hint Rewrite value_add value_opp value_sub value_mul value_conj value_halve
  value_real_part value_rational value_monomial value_imaginary_unit value_normalise : poly_value.
