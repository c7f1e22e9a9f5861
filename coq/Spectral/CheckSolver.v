(** Checks that a function computes a solver's chain: DFT, diagonal, DFT back. Not trusted. *)
From Coq Require Import ZArith Reals List Bool Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Syntax C.Semantics C.Exact Spec.Call Spec.Fourier Spec.Equation
  Eval.Run.
From Certgen Require Import Fourier.Sums Fourier.Turn Fourier.Inversion Fourier.Extension.
From Certgen Require Import Numbers.Polynomial Numbers.Number Numbers.Formula.
From Certgen Require Import Spectral.Indices Spectral.Chain Spectral.Multiplier Spectral.Coset
  Spectral.CosetProof Spectral.Symmetry Spectral.Form Spectral.Spectrum Spectral.Symbolic
  Spectral.SymbolicProof Spectral.Phase Spectral.Walls Spectral.Stencil Spectral.Parameters
  Spectral.Facts Spectral.Run.
From Certgen Require Spectral.ModeCheck Spectral.Solver.
Import ListNotations.

Section Plan.
Context (s : setting) (layouts : list layout) (real_input : bool) (sign : Z) (entry : formula).
Let shape := extended_shape layouts.
Let g := grid_of s shape.

Definition is_even (t : table number) (a : wall) : bool :=
  every_index shape (fun k =>
    let image := mirror g (about_zero (wall_centres a)) k in
    same_index image k
    || match look_up shape t image, look_up shape t k with
       | Some m, Some n => number_equal s m n
       | _, _ => false
       end).

Definition dropped_modes (t : table number) : list (list Z) :=
  filter (fun k => match look_up shape t k with Some m => number_is_zero m | None => false end)
    (indices shape).

Definition solver_plan : plan :=
  let t := multipliers s shape entry in
  plan_for s shape real_input (Signal (map wall_symmetry (walls layouts)) []) sign t
    (Signal ((if real_input then [hermitian_symmetry g] else [])
             ++ map (spectrum_symmetry sign) (filter (is_even t) (walls layouts)))
       (dropped_modes t)).

(** Code that does use a transform soon passes the limit on terms here. *)
Definition with_stencil (P : plan) (stencil : poly) : plan :=
  {| plan_setting := P; plan_grid := plan_grid P; input_signal := input_signal P;
     plan_real := plan_real P; forward_sign := forward_sign P;
     plan_multipliers := plan_multipliers P; spectrum_signal := spectrum_signal P;
     plan_stencil := Some stencil; loose_pieces := 1; most_terms := 64 |}.

Local Open Scope R_scope.
Local Open Scope C_scope.

Lemma solver_plan_holds parameters v :
  describes s parameters -> fits_roots s g = true -> (Z.abs sign = 1)%Z ->
  (real_input = true -> real_on shape (extend layouts v)) ->
  plan_holds solver_plan parameters (extend layouts v) (multiplier parameters shape entry).
Proof.
  intros is_setting fits unit_sign real.
  assert (same_shape : grid_shape g = shape) by apply grid_shape_of.
  pose proof (fun k m => multipliers_sound s parameters shape entry k m is_setting) as tabulated.
  split; cbn [solver_plan plan_for plan_setting plan_grid forward_sign plan_multipliers]; fold g.
  - assumption.
  - lia.
  - now rewrite same_shape.
  - intros []; split;
      cbn [signal_at solver_plan plan_for input_signal spectrum_signal symmetries holes
           vector_at_level plan_grid forward_sign];
      fold g.
    + apply Forall_map, Forall_forall. intros a member.
      now apply wall_symmetric, extension_mirrored.
    + constructor.
    + apply Forall_app. split.
      * destruct real_input; constructor; [specialize (real eq_refl) | constructor].
        apply hermitian_symmetric. unfold spectrum, multiplier, hermitian_part. rewrite same_shape.
        intros k in_range.
        now rewrite !conj_mult, conj_plus, conj_conj, conj_real, dft_hermitian, opposite_involutive,
          Cplus_comm.
      * apply Forall_map, Forall_forall. intros a [member even]%filter_In.
        apply spectrum_symmetric; [now apply extension_mirrored|]. rewrite same_shape.
        intros k in_range.
        destruct (orb_prop _ _ (every_index_sound _ _ k even in_range)) as [fixed|same].
        { now rewrite (same_index_sound _ _ fixed). }
        destruct (look_up shape _ (mirror _ _ k)) eqn:image; [|easy].
        destruct (look_up shape _ k) eqn:here; [|easy].
        exact (number_equal_sound _ _ _ _ _ _ (proj2 (tabulated _ _ image))
                 (proj2 (tabulated _ _ here)) same).
    + apply Forall_forall. intros k [_ zero]%filter_In. destruct (look_up _ _ k) eqn:found; [|easy].
      apply tabulated in found as [in_range is_m]. unfold spectrum. rewrite same_shape.
      rewrite (number_is_zero_sound _ _ _ _ is_m zero). split; [assumption|ring].
  - intros is_real%real. now apply real_symmetric; [|rewrite same_shape].
  - discriminate.
Qed.

Lemma with_stencil_holds parameters v D stencil :
  plan_holds solver_plan parameters (extend layouts v) D ->
  find_stencil s g (plan_multipliers solver_plan) (walls layouts) = Some stencil ->
  plan_holds (with_stencil solver_plan stencil) parameters (extend layouts v) D.
Proof.
  intros [fits unit_sign tabulated known real _] found. split; try assumption.
  intros ? index [= <-].
  exact (find_stencil_sound _ _ _ _ _ _ _ _ fits unit_sign tabulated
           (extension_mirrored s layouts v) _ _ found).
Qed.

(** Between real vectors, only the diagonal's Hermitian part acts. *)
Lemma real_part_of_chain parameters X j :
  real_on shape X ->
  Re (dft (- sign) shape (fun k => multiplier parameters shape entry k * dft sign shape X k) j)
  = Re (dft (- sign) shape (fun k => diagonal parameters shape entry k * dft sign shape X k) j).
Proof.
  intros real. set (d := diagonal parameters shape entry).
  set (plain := dft (- sign) shape (fun k => d k * _) j).
  transitivity (Re (Re plain)); [f_equal|reflexivity]. rewrite real_part_conj. unfold plain at 2.
  rewrite dft_conj. unfold plain, dft at 1 3 5.
  rewrite <- (sum_over_reflect shape (fun k => Cconj _ * _)), <- sum_over_plus, <- sum_over_scale.
  apply sum_over_ext. intros k in_range. unfold multiplier, hermitian_part. fold d.
  rewrite conj_mult, dft_hermitian, opposite_involutive by auto using opposite_inside.
  rewrite (phase_symmetric _ (opposite _ _)), turn_phase_opposite, !Z.opp_involutive,
    (phase_symmetric _ j) by assumption.
  ring.
Qed.

End Plan.

Definition has_real_output (task : job) : bool :=
  match view_imaginary (job_output task) with None => true | Some _ => false end.

Definition is_all_real (task : job) : bool :=
  is_real_input (job_input task) && has_real_output task.

Definition check_outputs (P : plan) (task : job) (layouts : list layout) (scale : poly) step
    : bool :=
  let test := if is_all_real task then real_output_is else output_is in
  check_run P step task (map snd layouts) (embed layouts) (fun final =>
    every_index (map snd layouts) (fun j =>
      test P step task OnSpectrum (spectrum_signal P) final j
        (dft_weights P scale (- forward_sign P) (embed layouts j)))).

Definition check_code (task : job) (layouts : list layout) (sign : Z) (entry factor : formula)
    : bool :=
  real_formula factor && (Z.abs sign =? 1)%Z &&
  every_case (job_numbers task) (fun s =>
    let P := solver_plan s layouts (is_real_input (job_input task)) sign entry in
    match compute s [] factor, fits_roots s (plan_grid P) with
    | Some (Number scale None), true =>
        if match find_stencil s (plan_grid P) (plan_multipliers P) (walls layouts) with
           | Some stencil => check_outputs (with_stencil P stencil) task layouts scale no_phase
           | None => false
           end
        then true else quickly_or_not s (check_outputs P task layouts scale)
    | _, _ => false
    end).

Definition axes_for (layouts : list layout) : list axis :=
  map (fun a => Axis (fst a) (snd a) 1) layouts.

Lemma axes_for_layouts layouts :
  map layout_of (axes_for layouts) = layouts /\ shape_of (axes_for layouts) = map snd layouts.
Proof.
  unfold axes_for, shape_of. rewrite !map_map. split; [|reflexivity].
  rewrite <- (map_id layouts) at 2. apply map_ext. now intros [].
Qed.

Theorem check_code_sound layouts sign entry factor w j c parameters task :
  job_matches task j c parameters -> check_code task layouts sign entry factor = true ->
  ensures exact w j c (job_point task)
    (fun exit =>
       with_facts parameters exit (job_facts task)
         (equal_on (map snd layouts) (vector_at exit (job_output task))
            (apply_with_walls parameters layouts
               (chain_between (is_all_real task) sign entry factor)
               (input_vector w (on_entry j (call_objects c)) (map snd layouts) (job_input task))))).
Proof.
  intros matches [[real_factor unit_sign%Z.eqb_eq]%andb_prop checked]%andb_prop.
  apply (every_case_sound _ parameters) in checked as (s & is_setting & checked); [|apply matches].
  set (v := input_vector _ _ _ _). cbv zeta in checked.
  destruct (compute s [] factor) as [[scale [|]]|] eqn:is_scale; try easy.
  apply (compute_sound _ _ _ _ is_setting), whole_inverse in is_scale.
  destruct (fits_roots _ _) eqn:fits; [|easy].
  destruct (axes_for_layouts layouts) as [same_layouts same_shape].
  assert (real : is_real_input (job_input task) = true ->
                 real_on (extended_shape layouts) (extend layouts v)).
  { intros real_input. rewrite <- same_layouts. apply extend_real.
    intros index _. now apply real_input_sound. }
  assert (holds :=
    solver_plan_holds s layouts _ sign entry parameters v is_setting fits unit_sign real).
  assert (exists P step,
            plan_holds P parameters (extend layouts v)
              (multiplier parameters (extended_shape layouts) entry) /\
            (is_first_phase P step /\ check_outputs P task layouts scale step = true) /\
            (plan_setting P, plan_grid P, forward_sign P)
            = (s, grid_of s (extended_shape layouts), sign))
    as (P & step & plan_ok & [is_first passed] & [= same_setting same_grid same_sign]).
  { destruct (match find_stencil _ _ _ _ with Some _ => _ | None => _ end) eqn:direct.
    - destruct (find_stencil _ _ _ _) as [stencil|] eqn:found; [|discriminate].
      eexists _, no_phase.
      split; [exact (with_stencil_holds _ _ _ _ _ _ _ _ _ holds found)|now split].
    - apply quickly_or_not_sound in checked as [step passed].
      eexists _, step. now split; [exact holds|]. }
  clear holds checked fits. rewrite <- same_setting in is_setting, is_scale.
  rename plan_ok into holds.
  revert passed. apply (check_run_sound _ _ _ _ _ _ _ _ holds is_first w j c is_setting matches).
  { fold v. intros index in_range. rewrite <- same_layouts. apply extend_embed.
    now rewrite same_shape. }
  intros final exit shown all index in_range.
  apply (every_index_sound _ _ index) in all; [|assumption].
  pose proof (plan_knows _ _ _ _ holds OnSpectrum) as known.
  destruct (is_all_real task) eqn:all_real;
    [ apply (real_output_is_sound _ _ _ _ _ _ holds is_first _ _ _ _ _ _ known shown) in all
    | apply (output_is_sound _ _ _ _ _ _ holds is_first _ _ _ _ _ _ known shown) in all ];
    rewrite (dft_weights_sound P _ _ _ _ _ _ _ _ is_scale) in all;
    cbn [vector_at_level] in all; unfold spectrum in all;
    rewrite same_grid, same_sign, grid_shape_of in all; [|exact all].
  apply andb_prop in all_real as [real_input%real real_output]. unfold apply_with_walls.
  cbn [apply_chain chain_between solver_chain fold_left apply_link].
  assert (scaled : forall (x : R) z, Re (Cmult x z) = (x * Re z)%R)
    by (intros; unfold Re; simpl; ring).
  rewrite real_formula_value, scaled in * by assumption.
  rewrite real_part_of_chain in all by assumption.
  apply injective_projections; [exact all|].
  unfold has_real_output, vector_at in *. now destruct (view_imaginary _).
Qed.

(** * The chain solves the equation, in every case of the parameters *)

Theorem check_chain_sound real n e sign entry factor :
  every_case n (fun s => Solver.check_solver s e sign entry factor) = true ->
  let layouts := ModeCheck.grid_of e in
  forall parameters v u,
    covered n parameters -> Solver.suits real (map snd layouts) factor v ->
    equal_on (map snd layouts) u
      (apply_with_walls parameters layouts (chain_between real sign entry factor) v) ->
    ModeCheck.solved_sharply parameters e v u.
Proof.
  intros checked layouts parameters v u members.
  destruct (every_case_sound _ _ _ members checked) as (s & is_setting & passed).
  now apply (Solver.check_solver_extended s _ _ real).
Qed.
