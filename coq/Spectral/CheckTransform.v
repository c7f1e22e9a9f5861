(** Checks that a function computes a scaled DFT. Not trusted. *)
From Coq Require Import ZArith Reals List Lia FMapPositive.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Syntax C.Semantics C.Exact Spec.Call Spec.Fourier Eval.Run
  Fourier.Sums.
From Certgen Require Import Numbers.Polynomial Numbers.Number Numbers.Formula.
From Certgen Require Import Spectral.Indices Spectral.Chain Spectral.Coset Spectral.CosetProof
  Spectral.Symmetry Spectral.Form Spectral.Symbolic Spectral.SymbolicProof Spectral.Phase
  Spectral.Parameters Spectral.Facts Spectral.Run.
Import ListNotations.

(** A plan with no second transform. *)
Definition transform_plan (s : setting) (shape : list Z) (real : bool) (known : signal) : plan :=
  plan_for s shape real known 1 (PositiveMap.empty _) (Signal [] []).

Lemma transform_plan_holds (s : setting) shape real known parameters X :
  fits_roots s (grid_of s shape) = true -> knows s (grid_of s shape) known parameters X ->
  (real = true -> symmetric s parameters (grid_of s shape) X real_symmetry) ->
  plan_holds (transform_plan s shape real known) parameters X X.
Proof.
  intros fits right is_real. split; [assumption|now left| | |assumption|discriminate].
  - intros k m. unfold look_up. cbn [transform_plan plan_for plan_multipliers].
    now rewrite PositiveMap.gempty.
  - intros []; [assumption|repeat constructor].
Qed.

(** The output may hold only the first entries of the transform: it has the shape [kept]. *)
Definition check_transform (task : job) (shape kept : list Z) (sign : Z) (factor : formula)
    : bool :=
  every_case (job_numbers task) (fun s =>
    let P := transform_plan s shape (is_real_input (job_input task)) (Signal [] []) in
    let known := Signal (if is_real_input (job_input task) then [real_symmetry] else []) [] in
    match compute s [] factor, fits_roots s (grid_of s shape) with
    | Some (Number scale None), true =>
        quickly_or_not s (fun step =>
          check_run P step task shape (fun index => index) (fun final =>
            every_index kept (fun k =>
              output_is P step task OnInput known final k (dft_weights P scale sign k))))
    | _, _ => false
    end).

Theorem check_transform_sound shape kept sign factor w j c parameters task :
  job_matches task j c parameters -> check_transform task shape kept sign factor = true ->
  ensures exact w j c (job_point task)
    (fun exit =>
       with_facts parameters exit (job_facts task)
         (equal_on kept (vector_at exit (job_output task))
            (apply_chain parameters shape [Dft sign; Scale factor]
               (input_vector w (on_entry j (call_objects c)) shape (job_input task))))).
Proof.
  intros matches (s & is_setting & checked)%(every_case_sound _ parameters); [|apply matches].
  set (g := input_vector _ _ _ _). cbv zeta in checked.
  destruct (compute s [] factor) as [[scale [|]]|] eqn:is_scale; try easy.
  apply (compute_sound _ _ _ _ is_setting), whole_inverse in is_scale.
  destruct (fits_roots _ _) eqn:fits; [|easy].
  assert (is_real : is_real_input (job_input task) = true ->
                    symmetric s parameters (grid_of s shape) g real_symmetry).
  { intros real. apply real_symmetric; [assumption|]. intros index _. now apply real_input_sound. }
  assert (holds :=
    transform_plan_holds s shape _ (Signal [] []) parameters g fits ltac:(repeat constructor)
      is_real).
  apply quickly_or_not_sound in checked as (step & is_first & checked). revert checked.
  apply (check_run_sound _ _ _ _ _ _ _ _ holds is_first w j c is_setting matches);
    [reflexivity|].
  intros final exit shown all k in_range. apply (every_index_sound _ _ k) in all; [|assumption].
  eapply output_is_sound in all; [|exact holds|exact is_first| |exact shown].
  - rewrite all, (dft_weights_sound (transform_plan s shape _ _) _ _ _ _ _ _ _ _ is_scale).
    cbn [transform_plan plan_for plan_grid]. now rewrite grid_shape_of.
  - split; [|constructor]. destruct (is_real_input _); repeat constructor. now apply is_real.
Qed.

(** A chain whose factor equals the claim's. *)
Definition same_factor (n : numbers) (found claimed : formula) : bool :=
  real_formula claimed && every_case n (fun s =>
    match compute s [] found, compute s [] claimed with
    | Some a, Some b => number_equal s a b
    | _, _ => false
    end).

Theorem same_factor_sound n shape first found claimed :
  same_factor n found claimed = true -> forall parameters g k, covered n parameters ->
  apply_chain parameters shape [first; Scale found] g k
  = Cmult (real_value parameters claimed) (apply_link parameters shape g first k).
Proof.
  intros [real same]%andb_prop parameters g k members.
  destruct (every_case_sound _ _ _ members same) as (s & is_setting & equal).
  destruct (compute s [] found) eqn:is_found, (compute s [] claimed) eqn:is_claimed; try easy.
  apply (f_equal (fun z => Cmult z _)). rewrite <- (real_formula_value _ [] _ real).
  eapply number_equal_sound; eauto using compute_sound.
Qed.

(** * A claim about scalars alone, such as a status code *)

Definition job_without_vectors (n : numbers) (o : outline) (at_ : point) (facts : list fact)
    : job :=
  let unused := View Double (fun _ => Start 0) None in
  Job n o at_ facts (InBody 1%positive None) unused.

(** With no index inside the shape [[0]], the input is never looked at. *)
Definition check_facts (task : job) : bool :=
  every_case (job_numbers task) (fun s =>
    check_run (transform_plan s [] false (Signal [] [])) (first_phase s) task [0%Z]
      (fun index => index) (fun _ => true)).

Theorem check_facts_alone_sound w j c parameters task :
  job_matches task j c parameters -> check_facts task = true ->
  ensures exact w j c (job_point task)
    (fun exit => with_facts parameters exit (job_facts task) True).
Proof.
  intros matches (s & is_setting & checked)%(every_case_sound _ parameters); [|apply matches].
  set (g := input_vector w (on_entry j (call_objects c)) [0%Z] (job_input task)).
  assert (holds :=
    transform_plan_holds s [] false (Signal [] []) parameters g eq_refl ltac:(repeat constructor)
      ltac:(discriminate)).
  revert checked.
  now apply (check_run_sound _ _ _ _ _ _ _ _ holds (first_phase_sound s) w j c is_setting matches).
Qed.
