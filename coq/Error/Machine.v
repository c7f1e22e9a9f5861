(** Joins a rounding bound and an exact solver into the error budget of the machine's run, and
    gives the steps of a generated proof. Not trusted. *)
From Coq Require Import ZArith QArith Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Exact C.Determinism Spec.Call Spec.Fourier Spec.Equation Spec.Rounding
  Spec.Error.
From Certgen Require Import Fourier.Order Rounding.Projection Rounding.Tactics Error.SecondOrder.
From Certgen Require Export Error.Budget.
Import ListNotations.
Local Open Scope R_scope.

Record budget_holds (l : limits) (rounding : R) (P Q : operator) (a : axis)
    (bounds : list (nat * R)) (g : vector) (v : view) (s : scene tracked) : Prop := {
  of_rounding : forall small : R -> Prop,
    (forall e, e <= rounding -> small e) -> round_errors s [axis_points a] v small;
  at_the_points : forall small : R -> Prop,
    (forall e, e <= rounding + (scheme_error l + sampling_error l) -> small e) ->
    true_solutions P Q a bounds g (errors_at_points a (may_hold s v) small);
  between_the_points : forall small : R -> Prop,
    (forall e, e <= rounding + (scheme_error l + sampling_error l) + interpolation_error l ->
     small e) ->
    true_solutions P Q a bounds g (errors_between a (may_hold s v) small);
  of_the_slope : forall K,
    solution_slope_limit l <= K -> true_solutions P Q a bounds g (lipschitz K) }.

Theorem machine_budget maths w j types c at_ l rounding P Q a bounds g v :
  machine_ensures maths w j types c at_
    (fun s => round_errors s [axis_points a] v (fun e => e <= rounding)) ->
  ensures exact w j c at_
    (fun s =>
       filters_accurately (2 + extra_order l) (order_constant l) P Q [a] g (vector_at s v)) ->
  0 <= rounding -> within l P Q a bounds ->
  machine_ensures maths w j types c at_ (budget_holds l rounding P Q a bounds g v).
Proof.
  intros machine exact sign limited.
  apply (ensures_weaken _ _ _ _ _ _ _ (machine_and_exact _ _ _ _ _ _ _ _ machine exact)).
  intros s [rounded accurate]. rewrite ideal_vector_at in accurate. split.
  - intros small enough index z within held. now apply enough, rounded.
  - intros small. now apply (budget_at_points _ _ _ _ _ limited _ _ _ _ _ accurate).
  - intros small. now apply (budget_between _ _ _ _ _ limited _ _ _ _ _ accurate).
  - intros K larger G allowed.
    destruct (true_solutions_are_slow _ _ _ _ _ limited g G allowed) as [some each].
    split; [exact some|]. intros U slow%each. exact (Periodic.lipschitz_weaken _ _ _ slow larger).
Qed.

Ltac unfold_budget :=
  cbv [scheme_error sampling_error interpolation_error solution_slope_limit curvature_slope
       input_slope curvature_sign longest_period widest_spacing greatest_gain is_damped
       constant_gain extra_derivatives derivative_limit extra_order order_constant second_order
       zeroth_order weight_of fold_right hd fst snd Nat.eqb full_period spacing axis_boundary
       axis_points axis_length].

Ltac some_bound :=
  first [ apply Exists_cons_hd; split; [reflexivity | cbv [snd]; from_ranges]
        | apply Exists_cons_tl; some_bound ].

(** The hypotheses keep the equation within the limits. *)
Ltac within_limits :=
  split; unfold_budget;
  lazymatch goal with
  | |- Forall _ _ => repeat apply Forall_cons; auto
  | |- (_ < _)%Z => reflexivity
  | |- Exists _ _ => some_bound
  | _ => repeat split; from_ranges
  end.

(** Each conjunct of the goal follows from [proved], a [machine_ensures] of [budget_holds].
    [compare] shows that a total is small enough. *)
Ltac conclude_budget proved compare :=
  let budget := fresh "budget" in
  refine (ensures_weaken _ _ _ _ _ _ _ proved _); intros ? budget;
  repeat lazymatch goal with |- _ /\ _ => split end;
  lazymatch goal with
  | |- round_errors _ _ _ _ => apply (of_rounding _ _ _ _ _ _ _ _ _ budget)
  | |- true_solutions _ _ _ _ _ (errors_at_points _ _ _) =>
    apply (at_the_points _ _ _ _ _ _ _ _ _ budget)
  | |- true_solutions _ _ _ _ _ (errors_between _ _ _) =>
    apply (between_the_points _ _ _ _ _ _ _ _ _ budget)
  | |- true_solutions _ _ _ _ _ (lipschitz _) => apply (of_the_slope _ _ _ _ _ _ _ _ _ budget)
  end; clear budget;
  try (let small := fresh in intros ? small;
       first [apply (Rle_trans _ _ _ small) | apply (Rle_lt_trans _ _ _ small)];
       clear small);
  unfold_budget; compare.

Ltac work_out_sizes :=
  rewrite ?Enclosure.Q2R_make;
  repeat match goal with |- context [IZR ?n] => work_out n end.
