(** A solver's chain, checked against an equation. Not trusted. *)
From Coq Require Import ZArith QArith Reals List Bool Lia.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier Spec.Equation Numbers.Number Numbers.Formula.
From Certgen Require Import Fourier.Sums Fourier.Inversion Fourier.Extension.
From Certgen Require Import Spectral.Indices Spectral.Chain Spectral.Multiplier Spectral.ModeCheck.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

Definition oriented (sign : Z) (shape k : list Z) : list Z :=
  if (sign =? 1)%Z then opposite shape k else k.

Lemma there_and_back shape sign (c : C) d g j :
  (Z.abs sign = 1)%Z -> inside shape j ->
  c * dft (- sign) shape (fun k => d k * dft sign shape g k) j
  = chain shape (fun k => IZR (cell_count shape) * c * d (oriented sign shape k)) g j.
Proof.
  intros unit nonzero%cell_count_nonzero. set (scale := IZR (cell_count shape) * c).
  transitivity
    ((/ IZR (cell_count shape))%R
     * dft (- sign) shape (fun k => scale * d k * dft sign shape g k) j).
  - unfold dft at 1 3. rewrite <- !sum_over_scale. apply sum_over_ext. intros k _.
    unfold scale. rewrite RtoC_inv by exact nonzero. field. now apply RtoC_nonzero.
  - assert (sign = 1 \/ sign = -1)%Z as [-> | ->] by lia; [apply chain_other_sign | reflexivity].
Qed.

(** The diagonal that acts between real vectors. *)
Definition solver_diagonal (parameters : list R) (shape : list Z) (sign : Z)
    (entry factor : formula) : vector :=
  hermitian_part shape (fun k => IZR (cell_count shape) * formula_value parameters [] factor
                                 * diagonal parameters shape entry (oriented sign shape k)).

Definition solver_numbers (s : setting) (shape : list Z) (sign : Z) (entry factor : formula) :=
  let scale := option_map (number_mul s (of_Z (cell_count shape))) (compute s [] factor) in
  let entries := table_of shape (fun k =>
    do a <- scale; option_map (number_mul s a) (compute s (wavenumbers shape k) entry)) in
  hermitian_numbers s shape (fun k => look_up shape entries (oriented sign shape k)).

Definition check_solver (s : setting) (e : equation) (sign : Z) (entry factor : formula) : bool :=
  (Z.abs sign =? 1)%Z
  && check_modes s e (solver_numbers s (extended_shape (grid_of e)) sign entry factor).

Lemma solver_numbers_sound s parameters shape sign entry factor :
  describes s parameters ->
  computes s parameters shape (solver_numbers s shape sign entry factor)
    (solver_diagonal parameters shape sign entry factor).
Proof.
  intros described. apply hermitian_numbers_sound. intros k b _ [_ found]%look_up_sound.
  destruct (compute s [] factor) as [a|] eqn:is_factor; [|discriminate].
  destruct (compute s (wavenumbers _ _) entry) as [c|] eqn:is_entry; [|discriminate].
  apply Some_injective in found as <-.
  repeat apply number_mul_sound; [apply of_Z_sound | |]; now apply compute_sound.
Qed.

(** What each kind of chain needs in order to act as [solver_diagonal]. *)
Definition suits (real : bool) (shape : list Z) (factor : formula) (g : vector) : Prop :=
  if real then real_on shape g else real_formula factor = true.

Lemma solver_acts parameters e real sign entry factor g :
  let grid := grid_of e in
  let shape := extended_shape grid in
  (Z.abs sign = 1)%Z -> suits real (map snd grid) factor g ->
  equal_on (map snd grid)
    (apply_with_walls parameters grid (chain_between real sign entry factor) g)
    (fun j =>
       chain shape (solver_diagonal parameters shape sign entry factor) (extend grid g)
         (embed grid j)).
Proof.
  intros grid shape unit suited j within%embed_inside. unfold apply_with_walls. fold shape.
  destruct real;
    cbn [suits chain_between apply_chain solver_chain complex_chain fold_left apply_link] in *;
    rewrite there_and_back by assumption.
  - apply chain_real_part. revert suited. unfold shape, grid, grid_of.
    rewrite <- (Symbols.layouts_of_value parameters), shape_of_layouts. apply extend_real.
  - unfold chain, idft. f_equal. apply dft_ext. intros k _. f_equal.
    unfold solver_diagonal, hermitian_part, oriented.
    rewrite real_formula_value, !conj_mult, !conj_real by assumption.
    destruct (sign =? 1)%Z; ring.
Qed.

Theorem check_solver_extended s parameters e real sign entry factor g u :
  let grid := grid_of e in
  describes s parameters -> check_solver s e sign entry factor = true ->
  suits real (map snd grid) factor g ->
  equal_on (map snd grid) u
    (apply_with_walls parameters grid (chain_between real sign entry factor) g) ->
  solved_sharply parameters e g u.
Proof.
  intros grid described [unit%Z.eqb_eq checked]%andb_prop suited output.
  apply (check_modes_sound s parameters described e _ _ g u
           (solver_numbers_sound _ _ _ _ _ _ described) checked).
  intros j within. rewrite (output j within). now apply solver_acts.
Qed.
