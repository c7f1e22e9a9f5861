(** Polynomials in several variables are smooth. They show that hypotheses can be met.
    Nothing here is trusted. *)
From Coq Require Import Reals Lra List.
From Coquelicot Require Import Rbar Hierarchy Continuity Derive RInt.
From Certgen Require Import Spec.Calculus.
Import ListNotations.
Local Open Scope R_scope.

(** Derivative [k] of [x ^ e]. *)
Fixpoint power_derivative (k e : nat) (x : R) : R :=
  match k, e with
  | O, _ => x ^ e
  | S _, O => 0
  | S k', S e' => IZR (Z.of_nat e) * power_derivative k' e' x
  end.

Fixpoint monomial (exponents orders : list nat) (point : list R) : R :=
  match orders, point with
  | k :: orders', x :: point' =>
      power_derivative k (hd O exponents) x * monomial (tl exponents) orders' point'
  | _, _ => 1
  end.

(** Each term is a coefficient and an exponent for each variable. No terms give zero. *)
Fixpoint polynomial (terms : list (R * list nat)) (orders : list nat) (point : list R) : R :=
  match terms with
  | [] => 0
  | (c, exponents) :: rest => c * monomial exponents orders point + polynomial rest orders point
  end.

Lemma integral_of_zero a b : integral (polynomial []) a b = 0.
Proof.
  exact (eq_trans (RInt_const (V := R_CompleteNormedModule) a b 0) (Rmult_0_r (b - a))).
Qed.

(** Turns each [polynomial] at explicit orders into plain arithmetic. *)
Ltac expand_polynomials :=
  repeat lazymatch goal with |- context [integral] => rewrite integral_of_zero end;
  cbv [polynomial monomial power_derivative hd tl Z.of_nat Pos.of_succ_nat Pos.succ] in *.

Lemma power_derivative_correct k : forall e x,
  is_derive (power_derivative k e) x (power_derivative (S k) e x).
Proof.
  induction k as [|k IH]; intros [|e] x.
  - exact (is_derive_const 1 x).
  - cbn [power_derivative]. rewrite <- INR_IZR_INZ.
    apply is_derive_Reals, (derivable_pt_lim_pow x (S e)).
  - exact (is_derive_const 0 x).
  - apply (is_derive_scal (power_derivative k e)), IH.
Qed.

Lemma monomial_derivative k after x last before : forall first exponents,
  length before = length first ->
  is_derive (fun s => monomial exponents (before ++ k :: after) (first ++ s :: last)) x
            (monomial exponents (before ++ S k :: after) (first ++ x :: last)).
Proof.
  induction before as [|order before IH]; intros [|y first] exponents same; try discriminate.
  - apply (is_derive_scal_l (V := R_NormedModule)), power_derivative_correct.
  - cbn [app monomial]. apply is_derive_scal, IH. now injection same.
Qed.

Definition near (x : list R) (P : list R -> Prop) : Prop :=
  exists delta, 0 < delta /\ forall y, Forall2 (fun a b => Rabs (b - a) < delta) x y -> P y.

Lemma closer delta delta' x y : delta <= delta' ->
  Forall2 (fun a b => Rabs (b - a) < delta) x y -> Forall2 (fun a b => Rabs (b - a) < delta') x y.
Proof. intros smaller close. induction close; constructor; [lra | assumption]. Qed.

Local Instance near_filter x : Filter (near x).
Proof.
  constructor.
  - exists 1. split; [lra | trivial].
  - intros P Q (d & d_positive & holds_P) (e & e_positive & holds_Q).
    exists (Rmin d e). split; [now apply Rmin_pos |]. intros y close. split.
    + exact (holds_P y (closer _ _ _ _ (Rmin_l d e) close)).
    + exact (holds_Q y (closer _ _ _ _ (Rmin_r d e) close)).
  - intros P Q weaker (d & d_positive & holds). exists d. auto.
Qed.

Definition tends (g : list R -> R) (x : list R) : Prop := filterlim g (near x) (locally (g x)).

Lemma tends_constant c x : tends (fun _ => c) x.
Proof. apply filterlim_const. Qed.

Lemma tends_mult g h x : tends g x -> tends h x -> tends (fun y => g y * h y) x.
Proof.
  intros g_tends h_tends.
  exact (filterlim_comp_2 g h Rmult g_tends h_tends (filterlim_mult (K := R_AbsRing) _ _)).
Qed.

Lemma monomial_tends orders : forall exponents x, tends (monomial exponents orders) x.
Proof.
  induction orders as [|k orders IH]; intros exponents x; [exact (tends_constant 1 x) |].
  destruct x as [|a x].
  - intros P holds. exists 1. split; [lra |]. intros y close. inversion close.
    exact (locally_singleton _ _ holds).
  - set (first := fun y => power_derivative k (hd O exponents) (hd 0 y)).
    set (rest := fun y => monomial (tl exponents) orders (tl y)).
    apply (filterlim_ext_loc (fun y => first y * rest y)).
    { exists 1. split; [lra |]. intros y close. now inversion close. }
    apply (tends_mult first rest (a :: x)); intros P holds.
    + destruct (ex_derive_continuous _ a (ex_intro _ _ (power_derivative_correct k _ a)) P holds)
        as ([delta positive] & inside).
      exists delta. split; [assumption |]. intros y close. inversion close. now apply inside.
    + destruct (IH _ x P holds) as (delta & positive & inside).
      exists delta. split; [assumption |]. intros y close. inversion close. now apply inside.
Qed.

Lemma polynomial_tends terms orders x : tends (polynomial terms orders) x.
Proof.
  induction terms as [|[c exponents] terms IH]; [exact (tends_constant 0 x) |].
  refine (filterlim_comp_2 _ _ Rplus _ IH (filterlim_plus (V := R_NormedModule) _ _)).
  apply (tends_mult (fun _ => c)); [apply tends_constant | apply monomial_tends].
Qed.

Theorem polynomial_smooth arity p terms : smooth arity p (polynomial terms).
Proof.
  constructor.
  - intros before k after first x last same _ _ _.
    induction terms as [|[c exponents] terms IH]; cbn [polynomial].
    + exact (is_derive_const 0 x).
    + refine (is_derive_plus (V := R_NormedModule) _ _ _ _ _ _ IH).
      now apply is_derive_scal, monomial_derivative.
  - intros orders x _ _ _ epsilon positive.
    exact (polynomial_tends terms orders x _ (locally_ball _ (mkposreal epsilon positive))).
Qed.
