(** A solver's chain, checked against an equation. Not trusted. *)
From Coq Require Import ZArith QArith Reals List Bool Lia.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier Spec.Equation Numbers.Number Numbers.Formula.
From Certgen Require Import Fourier.Sums Fourier.Inversion Fourier.Extension.
From Certgen Require Import Spectral.Indices Spectral.Chain Spectral.ModeCheck.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

Definition oriented (sign : Z) (shape k : list Z) : list Z :=
  if (sign =? 1)%Z then opposite shape k else k.

Lemma solver_chain_is_chain parameters shape sign entry factor g j :
  (Z.abs sign = 1)%Z -> inside shape j ->
  apply_chain parameters shape (solver_chain sign entry factor) g j
  = Re (chain shape (fun k => IZR (cell_count shape) * formula_value parameters [] factor
                              * diagonal parameters shape entry (oriented sign shape k)) g j).
Proof.
  intros unit nonzero%cell_count_nonzero. cbn [apply_chain solver_chain fold_left apply_link].
  do 2 f_equal. set (scale := IZR (cell_count shape) * _).
  transitivity ((/ IZR (cell_count shape))%R
    * dft (- sign) shape (fun k => scale * diagonal parameters shape entry k * dft sign shape g k) j).
  - unfold dft at 1 3. rewrite <- !sum_over_scale. apply sum_over_ext. intros k _.
    unfold scale. rewrite RtoC_inv by exact nonzero. field. now apply RtoC_nonzero.
  - assert (sign = 1 \/ sign = -1)%Z as [-> | ->] by lia; [apply chain_other_sign | reflexivity].
Qed.

Definition check_solver (s : setting) (e : equation) (sign : Z) (entry factor : formula) : bool :=
  let shape := extended_shape (grid_of e) in
  match compute s [] factor with
  | Some a =>
      let scale := number_mul s (of_Z (cell_count shape)) a in
      let entries := table_of shape (fun k =>
        option_map (number_mul s scale) (compute s (wavenumbers shape k) entry)) in
      (Z.abs sign =? 1)%Z
      && check_modes s e (hermitian_numbers s shape (fun k => look_up shape entries (oriented sign shape k)))
  | None => false
  end.

(** With walls, the chain acts on the extended vector. *)
Theorem check_solver_extended s parameters e sign entry factor g u :
  let grid := grid_of e in
  describes s parameters -> check_solver s e sign entry factor = true -> real_on (map snd grid) g ->
  equal_on (map snd grid) u (fun j =>
    apply_chain parameters (extended_shape grid) (solver_chain sign entry factor) (extend grid g) (embed grid j)) ->
  solved_sharply parameters e g u.
Proof.
  unfold check_solver. intros described checked real output.
  destruct (compute s [] factor) as [a|] eqn:is_factor; [|discriminate].
  apply andb_prop in checked as [unit%Z.eqb_eq checked].
  eapply (check_modes_real s parameters described); [|exact checked | exact real |].
  2:{ intros j within. rewrite (output j within). apply solver_chain_is_chain; [exact unit|].
      now apply embed_inside. }
  intros k b _ [_ found]%look_up_sound.
  destruct (compute s (wavenumbers _ _) entry) as [c|] eqn:is_entry; [|discriminate].
  apply Some_injective in found as <-.
  repeat apply number_mul_sound; [apply of_Z_sound | |]; now apply compute_sound.
Qed.

Definition all_periodic (grid : list layout) : bool :=
  forallb (fun a => match fst a with Periodic => true | _ => false end) grid.

Lemma periodic_extension grid : all_periodic grid = true ->
  extended_shape grid = map snd grid /\
  forall j, inside (map snd grid) j -> embed grid j = j /\ forall g, extend grid g j = g j.
Proof.
  induction grid as [|[[] n] grid IH]; try discriminate.
  - split; [reflexivity|]. now inversion 1.
  - intros [same_shape same_entries]%IH. split; [cbn; now rewrite <- same_shape|].
    intros index (i & j & -> & _ & [same_index same_value]%same_entries)%inside_cons. cbn.
    split; [now rewrite same_index | intros g; rewrite same_value; ring].
Qed.

Theorem check_solver_periodic s parameters e sign entry factor g u :
  let shape := map snd (grid_of e) in
  describes s parameters -> all_periodic (grid_of e) = true ->
  check_solver s e sign entry factor = true -> real_on shape g ->
  equal_on shape u (apply_chain parameters shape (solver_chain sign entry factor) g) ->
  solved_sharply parameters e g u.
Proof.
  intros shape described [same_shape same_entries]%periodic_extension checked real output.
  apply (check_solver_extended s parameters e sign entry factor g u described checked real).
  intros j within. rewrite (output j within), same_shape, (proj1 (same_entries j within)).
  cbn [apply_chain solver_chain fold_left apply_link]. do 3 f_equal. apply dft_ext. intros k _.
  f_equal. apply dft_ext. intros i inner. symmetry. now apply same_entries.
Qed.
