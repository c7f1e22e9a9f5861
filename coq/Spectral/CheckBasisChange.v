(** The basis-change witness of a checked Poisson solver's chain. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Bool Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Spec.Equation Numbers.Number Numbers.Formula.
From Certgen Require Import Fourier.Sums Fourier.Waves Fourier.Extension Fourier.Order
  Fourier.Laplacian.
From Certgen Require Import Spectral.Indices Spectral.Chain Spectral.Parameters Spectral.Symbols
  Spectral.ModeCheck Spectral.Solver.
From Certgen Require Export Fourier.BasisChange.
Import ListNotations.
Local Open Scope R_scope.

Definition leading (parameters : list R) (P : operator_formula) : R :=
  real_value parameters (fst (hd (Integer 0, []) P)).

Section Chain.
Context (e : equation) (sign : Z) (entry factor : formula).
Let grid := grid_of e.

(** An exact solver loses no mode. One of some order may, and then it has no inverse. *)
Definition keeps_modes (s : setting) : bool :=
  if accuracy e then
    let d := solver_numbers s (extended_shape grid) sign entry factor in
    every_index (map snd grid) (fun k =>
      is_constant grid k
      || match d (hd [] (all_mirrors grid k)) with Some m => number_nonzero s m | None => false end)
  else true.

(** For the equation [A] times the Laplacian of [u] [= q g]. *)
Definition chain_has_witness (parameters : list R) : Prop :=
  let A := leading parameters (on_output e) in let q := leading parameters (on_input e) in
  let axes := axes_value parameters (equation_axes e) in
  let '(p, c) := match accuracy e with Some (p, c) => (p, Q2R c) | None => (2%nat, 0) end in
  let multiplier k :=
    solver_diagonal parameters (extended_shape grid) sign entry factor (hd [] (all_mirrors grid k))
  in
  A <> 0 -> q <> 0 ->
  basis_change axes (apply_with_walls parameters grid (solver_chain sign entry factor)) (q / A) p c
    (witness_for axes (q / A) multiplier).

Theorem check_witness_sound n parameters :
  every_case n (fun s => check_solver s e sign entry factor) = true ->
  every_case n keeps_modes = true ->
  is_poisson (length (equation_axes e)) (operator_value parameters (on_output e))
    (operator_value parameters (on_input e)) (leading parameters (on_output e))
    (leading parameters (on_input e)) ->
  covered n parameters ->
  chain_has_witness parameters.
Proof.
  intros solving keeping poisson members.
  destruct (every_case_sound _ _ _ members solving)
    as (s & described & [unit%Z.eqb_eq checked]%andb_prop).
  destruct (every_case_sound _ _ _ members keeping) as (t & t_described & kept).
  destruct (check_modes_multiplier s parameters described e _ _
              (solver_numbers_sound _ _ _ _ _ _ described) checked)
    as (valid & (_ & _ & range)%(well_formed_sound parameters) & acts & modes).
  unfold chain_has_witness, keeps_modes in *.
  set (axes := axes_value parameters (equation_axes e)) in *.
  assert (layouts : map layout_of axes = grid) by apply layouts_of_value.
  assert (shapes : map snd grid = shape_of axes) by (rewrite <- layouts; apply shape_of_layouts).
  replace (length _) with (length axes) in poisson by apply map_length.
  pose proof (fun g real j within =>
                eq_trans
                  (solver_acts parameters e true sign entry factor g unit
                     (eq_ind_r (fun x => Inversion.real_on x g) real shapes) j
                     (eq_ind_r (fun x => inside x j) within shapes))
                  (acts g j within))
    as filters.
  destruct (accuracy e) as [[p c]|]; intros curved forced;
    apply (solver_basis_change axes _ _ _ _ _ _ _ valid poisson curved forced); try exact filters;
    try lra.
  - intros k within. now apply modes.
  - intros k within wavy. pose proof (all_mirrors_inside axes k within) as mirrored.
    rewrite layouts in *.
    rewrite <- shapes in within. apply (every_index_sound _ _ k kept) in within.
    rewrite wavy in within.
    destruct (solver_numbers _ _ _ _ _ _) as [m|] eqn:is_m; [|discriminate].
    refine (number_nonzero_sound _ _ _ _ (solver_numbers_sound _ _ _ _ _ _ t_described _ _ _ is_m)
              within).
    pose proof (all_mirrors_nonempty grid k). now destruct mirrored.
  - left. now apply modes.
  - intros k within wavy. unfold grid. rewrite (modes k within).
    now apply (exact_poisson_nonzero axes _ _ _ _ valid poisson).
Qed.

End Chain.

Ltac poisson_symbols :=
  let f := fresh "f" in let size := fresh "size" in
  intros f size; repeat (destruct f as [|? f]; try discriminate size);
  split; apply injective_projections; cbn; ring.
