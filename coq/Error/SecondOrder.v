(** Equations [A u'' + B u = q g]: their symbols, and their true solutions as periodic ones.
    Not trusted. *)
From Coq Require Import ZArith Reals List Lia Lra.
From Coquelicot Require Import Hierarchy Derive RInt Complex.
From Certgen Require Import Spec.Equation Spec.Error Fourier.Sums Fourier.Waves Numbers.Formula.
From Certgen Require Import Error.Periodic Error.Existence.
Import ListNotations.
Local Open Scope R_scope.

(** The sum of the coefficients of the derivative of that order. *)
Definition weight_of (order : nat) (P : operator) : R :=
  fold_right
    (fun term sum => if Nat.eqb (hd 0%nat (snd term)) order then fst term + sum else sum)
    0 P.

Definition second_order (P : operator) : Prop :=
  Forall (fun term => snd term = [0%nat] \/ snd term = [2%nat]) P.
Definition zeroth_order (P : operator) : Prop := Forall (fun term => snd term = [0%nat]) P.

Lemma zeroth_is_second P : zeroth_order P -> second_order P /\ weight_of 2 P = 0.
Proof.
  intros all. split; [eapply Forall_impl; [|exact all]; auto|].
  induction all as [|term P order _ IH]; [reflexivity|]. cbn [weight_of fold_right].
  now rewrite order.
Qed.

Lemma applied_weights P F x : second_order P ->
  applied P F x = weight_of 2 P * Derive (Derive F) x + weight_of 0 P * F x.
Proof.
  unfold applied, weight_of. induction 1 as [|term P order _ IH]; cbn [fold_right]; [ring|].
  rewrite IH.
  change (Derive (Derive F) x) with (Derive_n F 2 x). change (F x) with (Derive_n F 0 x).
  destruct order as [-> | ->]; cbn [hd Nat.eqb]; ring.
Qed.

Lemma symbol_weights P f : second_order P ->
  symbol P [f] = RtoC (weight_of 0 P - weight_of 2 P * (2 * PI * f) ^ 2).
Proof.
  unfold symbol, weight_of. induction 1 as [|term P order _ IH]; cbn [fold_right]; [f_equal; ring|].
  rewrite IH.
  destruct order as [-> | ->]; complex_parts; ring.
Qed.

Lemma differentiable_twice P F : second_order P -> weight_of 2 P <> 0 -> differentiable_for P F ->
  derives F (Derive F) /\ derives (Derive F) (Derive (Derive F)).
Proof.
  induction 1 as [|term P order _ IH]; [easy|]. cbn [weight_of fold_right]. intros nonzero all.
  inversion_clear all as [|? ? first others].
  destruct order as [order|order]; rewrite order in *; [now apply IH|].
  split; intros x; apply Derive_correct; [apply (first 1%nat) | apply (first 2%nat)]; simpl; lia.
Qed.

Lemma twice_differentiable P F F' F'' : second_order P -> derives F F' -> derives F' F'' ->
  differentiable_for P F /\ forall x, Derive (Derive F) x = F'' x.
Proof.
  intros all first second.
  assert (again : derives (Derive F) F'').
  { intros x. apply (is_derive_ext F'); [|apply second]. intros t. symmetry.
    apply is_derive_unique, first. }
  split; [|intros x; apply is_derive_unique, again].
  eapply Forall_impl; [|exact all].
  intros term order [|[|[|m]]] x bound;
    [exact I
    | eexists; apply first
    | eexists; apply again
    | destruct order as [order|order]; rewrite order in bound; simpl in bound; lia].
Qed.

Lemma has_mean_scaled P F mean c : has_mean P F mean -> has_mean P (fun x => c * F x) (c * mean).
Proof.
  intros (W & primitive & gain). exists (fun x => c * W x).
  split; [differentiate; ring | intros x; rewrite gain; ring].
Qed.

Section Equation.
Context (P Q : operator) (P_orders : second_order P) (Q_orders : zeroth_order Q)
  (curved : weight_of 2 P <> 0).

(** The equation is [u'' = decay_of u + gain_of g]. *)
Definition decay_of : R := - weight_of 0 P / weight_of 2 P.
Definition gain_of : R := weight_of 0 Q / weight_of 2 P.

Lemma ratio_weights f : ratio P Q [f] = RtoC (gain_of * - / ((2 * PI * f) ^ 2 + decay_of)).
Proof.
  destruct (zeroth_is_second Q Q_orders) as [orders flat]. unfold ratio.
  rewrite !symbol_weights, <- RtoC_quotient, flat by assumption. f_equal.
  replace (weight_of 0 P - _) with (- weight_of 2 P * ((2 * PI * f) ^ 2 + decay_of))
    by (unfold decay_of; now field).
  unfold Rdiv. rewrite Rinv_mult. generalize (/ ((2 * PI * f) ^ 2 + decay_of)). intros.
  unfold gain_of. now field.
Qed.

Lemma drops_mean_iff : applied P (fun _ => 1) 0 = 0 <-> decay_of = 0.
Proof.
  rewrite applied_weights, (Derive_n_const 1 1 0 : Derive (Derive (fun _ => 1)) 0 = 0)
    by exact P_orders.
  replace (weight_of 0 P) with (- decay_of * weight_of 2 P) by (unfold decay_of; now field).
  split; nra.
Qed.

Lemma equation_iff U G mean x :
  applied P U x = applied Q (fun y => G y - mean) x <->
  Derive (Derive U) x = decay_of * U x + gain_of * G x - gain_of * mean.
Proof.
  destruct (zeroth_is_second Q Q_orders) as [orders flat].
  rewrite !applied_weights, flat by assumption.
  replace (weight_of 0 P) with (- decay_of * weight_of 2 P) by (unfold decay_of; now field).
  replace (weight_of 0 Q) with (gain_of * weight_of 2 P) by (unfold gain_of; now field).
  split; [intros equation; apply (Rmult_eq_reg_l (weight_of 2 P)); lra | intros ->; ring].
Qed.

Context (a : axis) (long : 0 < full_period a) (G : R -> R).
Context (G_continues : continues a G) (G_continuous : everywhere_continuous G).

Theorem true_is_periodic U :
  true_solution P Q a G U ->
  exists mean,
    periodic_solution (full_period a) decay_of (fun x => gain_of * G x) mean U (Derive U).
Proof.
  intros (mean & centred & uncentred & [repeats _] & smooth & _ & equation).
  rewrite drops_mean_iff in centred, uncentred.
  destruct (differentiable_twice P U P_orders curved smooth) as [first second].
  exists (gain_of * mean). split; try assumption.
  - apply (derives_ext _ _ _ second). intros x. apply equation_iff, equation.
  - intros [G_mean U_mean]%centred.
    split; [apply has_mean_scaled|]; apply integral_mean; try assumption.
    + exact (proj1 G_continues).
    + exact (derives_everywhere_continuous _ _ first).
    + now rewrite Rmult_0_l.
  - intros ->%uncentred. ring.
Qed.

Lemma continuing_solution_exists : 0 <= decay_of ->
  exists mean V V', periodic_solution (full_period a) decay_of G mean V V' /\ continues a V.
Proof.
  intros damping. destruct G_continues as [repeats symmetric].
  destruct (periodic_solution_exists _ _ G long damping repeats G_continuous)
    as (mean & V & V' & solved).
  unfold continues.
  destruct (axis_boundary a);
    [|apply (symmetric_solution _ _ (-1)) in solved | apply (symmetric_solution _ _ 1) in solved];
    try (intros; rewrite ?symmetric; lra); do 3 eexists; (split; [exact solved|]);
    (split; [apply solved|]); try exact I; intros x; unfold symmetric_part; rewrite Ropp_involutive;
    lra.
Qed.

Theorem true_solution_exists : 0 <= decay_of -> exists U, true_solution P Q a G U.
Proof.
  intros (mean & V & V' & [repeats slope curvature centred uncentred] & _ &
          symmetric)%continuing_solution_exists.
  assert (first : derives (fun x => gain_of * V x) (fun x => gain_of * V' x))
    by (differentiate; ring).
  destruct (twice_differentiable P _ _ (fun x => gain_of * (decay_of * V x + G x - mean)) P_orders
              first)
    as [smooth value];
    [differentiate; ring|].
  exists (fun x => gain_of * V x), mean. rewrite drops_mean_iff.
  split; [|repeat split; try assumption].
  - intros [G_mean V_mean]%centred. split; [now apply mean_integral|].
    replace 0 with (gain_of * 0 * full_period a) at 2 by ring.
    apply mean_integral;
      [exact (derives_everywhere_continuous _ _ first) | now apply has_mean_scaled].
  - intros x. now rewrite repeats.
  - destruct (axis_boundary a); [exact I|..]; intros x; rewrite symmetric; ring.
  - eapply Forall_impl; [|exact Q_orders].
    intros term -> [|m] x bound; [exact I | simpl in bound; lia].
  - intros x. apply equation_iff. rewrite value. ring.
Qed.

End Equation.
