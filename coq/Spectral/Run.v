(** One symbolic run of a call: feeding it the parameters and the input, and reading its
    output. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Bool Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Syntax C.Memory C.Semantics C.Exact Spec.Call Spec.Fourier Eval.Run.
From Certgen Require Import Fourier.Sums Fourier.Turn Fourier.Inversion.
From Certgen Require Import Numbers.Exponents Numbers.Enclosure Numbers.Roots Numbers.Polynomial
  Numbers.Number Numbers.Formula.
From Certgen Require Import Spectral.Indices Spectral.Coset Spectral.CosetProof Spectral.Form
  Spectral.Opaque Spectral.Symbolic Spectral.SymbolicProof Spectral.Phase Spectral.Quick
  Spectral.QuickDomain Spectral.Parameters Spectral.Facts.
Import ListNotations.

(** The contract's [input]: in memory on entry, or inside a body. *)
Inductive input_source := OnEntry (v : view) | InBody (real : ident) (imaginary : option ident).

Definition input_vector (w : world R) (entry : scene R) (shape : list Z) (from : input_source)
    : vector :=
  match from with
  | OnEntry v => vector_at entry v
  | InBody real imaginary => vector_from (input w) shape real imaginary
  end.

Definition is_real_input (from : input_source) : bool :=
  match from with OnEntry (View _ _ None) | InBody _ None => true | _ => false end.

Lemma real_input_sound w entry shape from index :
  is_real_input from = true -> Im (input_vector w entry shape from index) = 0%R.
Proof. now destruct from as [[? ? []]|? []]. Qed.

(** The closed part of a claim. *)
Record job := Job {
  job_numbers : numbers;
  job_outline : outline;
  job_point : point;
  job_facts : list fact;
  job_input : input_source;
  job_output : view }.

Definition supplied (j : junk R) (c : call R) (p : parameter) (x : R) : Prop :=
  match parameter_origin p with
  | Argument k => nth_error (call_arguments c) k = Some (Vreal x)
  | Cell t at_ => real_at (on_entry j (call_objects c)) t at_ = x
  | Ghost => True
  end.

Record job_matches (task : job) (j : junk R) (c : call R) (parameters : list R) : Prop := {
  job_described : described (job_outline task) c;
  job_covered : covered (job_numbers task) parameters;
  job_supplied : Forall2 (supplied j c) (given (job_numbers task)) parameters }.

(** Limits that keep a run near n log n. Small grids can afford dense forms. *)
Definition plan_for (s : setting) (shape : list Z) (real : bool) (on_input : signal) (sign : Z)
    (multipliers : table number) (on_spectrum : signal) : plan :=
  let count := cell_count shape in
  let small := (count <=? 128)%Z in
  let mirrors := Z.of_nat (length shape + 3 * length (symmetries on_input)) in
  let spread := fold_right (fun f n => (prime f - 1) * n)%Z 1%Z (odd_primes s) in
  {| plan_setting := s; plan_grid := grid_of s shape; input_signal := on_input; plan_real := real;
     forward_sign := sign; plan_multipliers := multipliers; spectrum_signal := on_spectrum;
     plan_stencil := None; loose_pieces := if small then 1 else 4;
     most_terms := Z.to_nat (spread * if small then 64 + count * count else 32 * 2 ^ mirrors) |}.

(** Turns the quick forms off. *)
Definition no_phase : Uint63.int := Uint63.of_Z 0.

(** Quick forms do not keep clear of holes, which a sum over all the outputs needs. So a check that
    fails with them is made again without. *)
Definition quickly_or_not (rs : roots) (check : Uint63.int -> bool) : bool :=
  let step := first_phase rs in
  if check step then true else if Uint63.eqb step no_phase then false else check no_phase.

Lemma quickly_or_not_sound rs check :
  quickly_or_not rs check = true -> exists step, is_first_phase rs step /\ check step = true.
Proof.
  unfold quickly_or_not.
  destruct (check (first_phase rs)) eqn:quickly; [eauto using first_phase_sound|].
  destruct (Uint63.eqb _ _); [discriminate|]. now exists no_phase.
Qed.

Section Run.
(** Entry [i] of the input, of the given [shape], is entry [embed i] of the plan's signal. *)
Context (P : plan) (step : Uint63.int) (task : job) (shape : list Z) (embed : list Z -> list Z).

Definition minus_i : poly := opp (imaginary_unit P).

Definition stream_entry (name : ident) (at_ : Z) : symbolic :=
  let index := index_at shape at_ in
  match job_input task, is_inside shape index && (position shape index =? at_)%Z with
  | InBody real imaginary, true =>
      if Pos.eqb name real then input_entry P (rational 1) (embed index)
      else if match imaginary with Some other => Pos.eqb name other | None => false end
           then input_entry P minus_i (embed index) else Opaque AnySign
  | _, _ => Opaque AnySign
  end.

Definition running_domain : domain quick := quick_domain P step stream_entry.

Definition quick_entry (factor : poly) (index : list Z) : quick :=
  recognise P step (input_entry P factor (embed index)).

Fixpoint supply (ps : list parameter) (found : list number) (st : start quick)
    : option (start quick) :=
  match ps, found with
  | p :: ps, a :: found =>
      do st <- match parameter_origin p with
               | Argument k => Some (with_argument st k (General (Known a)))
               | Cell t at_ => learn st t at_ (General (Known a))
               | Ghost => Some st
               end;
      supply ps found st
  | _, _ => Some st
  end.

Definition learn_entry (v : view) (st : option (start quick)) (index : list Z) :=
  do st <- st;
  do st <- learn st (view_precision v) (view_real v index) (quick_entry (rational 1) index);
  match view_imaginary v with
  | Some imaginary => learn st (view_precision v) (imaginary index) (quick_entry minus_i index)
  | None => Some st
  end.

Definition first_state : option (start quick) :=
  let st := supply (given (job_numbers task)) (arguments P)
              (prepare running_domain (job_outline task)) in
  match job_input task with
  | OnEntry v => fold_left (learn_entry v) (indices shape) st
  | InBody _ _ => st
  end.

Definition check_run (test : snapshot quick -> bool) : bool :=
  match first_state with
  | Some st =>
      check_call running_domain st (job_point task)
        (fun final => forallb (check_fact P step final) (job_facts task) && test final)
  | None => false
  end.

(** Whether the real part of an output entry is that of the signal's sum with these weights. *)
Definition real_output_is (l : level) (known : signal) (final : snapshot quick) (index : list Z)
    (expected : poly) : bool :=
  let v := job_output task in
  match read_real final (view_precision v) (view_real v index) with
  | Some found => is_weighted_sum P l known expected (general P step found)
  | None => false
  end.

Definition output_is (l : level) (known : signal) (final : snapshot quick) (index : list Z)
    (expected : poly) : bool :=
  let v := job_output task in
  match match view_imaginary v with
        | Some imaginary => read_real final (view_precision v) (imaginary index)
        | None => Some Zero
        end with
  | Some found =>
      real_output_is l known final index expected
      && is_weighted_sum P l known (mul P minus_i expected) (general P step found)
  | None => false
  end.

(** The weights of entry [k] of [dft sign], times [factor]. *)
Definition dft_weights (factor : poly) (sign : Z) (k : list Z) : poly :=
  mul P factor [Term (map (Z.mul sign) k) [] 0 1].

(** * Soundness *)

Local Open Scope R_scope.
Local Open Scope C_scope.
Context (parameters : list R) (X multiplier : vector).
Context (holds : plan_holds P parameters X multiplier) (is_first : is_first_phase P step).
Notation stands_for := (quickly_stands_for P parameters X multiplier).
Notation generally := (SymbolicProof.stands_for P parameters X multiplier).
Let general_sound := general_sound _ _ _ _ _ holds is_first.
Let recognise_sound := recognise_sound _ _ _ _ _ holds is_first.
Notation weighted l :=
  (weighted_sum P parameters (plan_grid P) (vector_at_level P X multiplier l)
     (whole_grid (plan_grid P))).

Lemma value_minus_i point : value P parameters point minus_i = - Ci.
Proof. unfold minus_i. now rewrite value_opp, value_imaginary_unit. Qed.

Lemma real_output_is_sound l known final exit index expected :
  knows P (plan_grid P) known parameters (vector_at_level P X multiplier l) ->
  shows stands_for final exit ->
  real_output_is l known final index expected = true ->
  Re (vector_at exit (job_output task) index) = Re (weighted l expected).
Proof.
  intros right shown. unfold real_output_is. destruct (read_real _ _ _) eqn:found; [|easy].
  apply (is_weighted_sum_sound _ _ _ _ holds _ _ _ _ _ right
           (general_sound _ _ (read_real_sound _ _ _ _ _ _ shown found))).
Qed.

Lemma output_is_sound l known final exit index expected :
  knows P (plan_grid P) known parameters (vector_at_level P X multiplier l) ->
  shows stands_for final exit -> output_is l known final index expected = true ->
  vector_at exit (job_output task) index = weighted l expected.
Proof.
  intros right shown. unfold output_is.
  destruct (match view_imaginary _ with Some _ => _ | None => _ end) as [found|] eqn:read; [|easy].
  assert (is_imaginary : stands_for found (Im (vector_at exit (job_output task) index))).
  { unfold vector_at.
    destruct (view_imaginary _); [exact (read_real_sound _ _ _ _ _ _ shown read)|].
    now injection read as <-. }
  intros [real imaginary]%andb_prop. apply injective_projections.
  - now apply (real_output_is_sound l known final).
  - apply (is_weighted_sum_sound _ _ _ _ holds _ _ _ _ _ right (general_sound _ _ is_imaginary))
      in imaginary.
    unfold piece_value in imaginary. cbn [support weights] in imaginary.
    rewrite (weighted_sum_linear _ _ _ _ _ expected expected _ (- Ci) 0) in imaginary.
    + etransitivity; [exact imaginary|]. simpl. ring.
    + intros point. rewrite value_mul, value_minus_i. ring.
Qed.

Lemma dft_weights_sound l factor z sign k :
  constant P parameters factor z ->
  weighted l (dft_weights factor sign k)
  = z * dft sign (grid_shape (plan_grid P)) (vector_at_level P X multiplier l) k.
Proof.
  intros is_z. unfold dft. rewrite <- sum_over_scale. apply sum_over_ext. intros i _.
  unfold dft_weights. rewrite covers_whole_grid, value_mul, is_z. cbn [only_if value].
  unfold term_value.
  cbn [weight powers angle mode]. rewrite Q2R_1, magnitude_nil, root_0, dot_phase. ring.
Qed.

Context (w : world R) (j : junk R) (c : call R).
Context (is_setting : describes P parameters) (matches : job_matches task j c parameters).
Notation g := (input_vector w (on_entry j (call_objects c)) shape (job_input task)).
Context (embedded : forall index, inside shape index -> X (embed index) = g index).

Lemma entry_parts index :
  inside shape index ->
  generally (input_entry P (rational 1) (embed index)) (Re (g index)) /\
  generally (input_entry P minus_i (embed index)) (Im (g index)).
Proof.
  intros <-%embedded. split.
  - rewrite <- (Cmult_1_r (X _)). apply (input_entry_sound _ _ _ _ holds). intros point.
    now rewrite value_rational, Q2R_1.
  - replace (Im _) with (Re (X (embed index) * - Ci)) by (unfold Re, Im; simpl; ring).
    apply (input_entry_sound _ _ _ _ holds). exact value_minus_i.
Qed.

Lemma stream_entry_sound name at_ : generally (stream_entry name at_) (input w name at_).
Proof.
  unfold stream_entry. generalize (entry_parts (index_at shape at_)).
  destruct (job_input task) as [|real imaginary]; [easy|].
  destruct (_ && _)%bool eqn:checked; [|easy].
  apply andb_prop in checked as [in_range%is_inside_sound placed%Z.eqb_eq].
  intros [is_real is_imaginary]; [assumption|]. cbn [input_vector vector_from Re Im fst snd] in *.
  rewrite placed in *. destruct (Pos.eqb_spec name real) as [->|_]; [assumption|].
  destruct imaginary as [other|]; [|easy]. now destruct (Pos.eqb_spec name other) as [->|].
Qed.

Lemma running_domain_sound : sound running_domain exact w stands_for.
Proof. exact (quick_domain_sound _ _ _ _ _ _ holds is_first w stream_entry_sound). Qed.

Lemma supply_sound ps xs :
  Forall2 (supplied j c) ps xs ->
  forall found st,
    (forall i a, nth_error found i = Some a -> generally (Known a) (nth i xs 0%R)) ->
    starts stands_for st c ->
    forall st', supply ps found st = Some st' -> starts stands_for st' c.
Proof.
  induction 1 as [|p x ps xs at_origin _ IH]; intros [|a found] st related ready st';
    try now intros [= <-].
  pose proof (related O a eq_refl : stands_for (General (Known a)) x) as is_x.
  pose proof (fun i => related (S i)) as others.
  cbn [supply]. unfold supplied in at_origin.
  destruct (parameter_origin p) as [k|t at_|]; [| |now apply IH].
  - apply IH; eauto using with_argument_sound.
  - destruct (learn st t at_ (General (Known a))) eqn:learnt; [|easy]. subst x.
    apply IH; eauto using learn_sound.
Qed.

Lemma first_state_sound st : first_state = Some st -> starts stands_for st c.
Proof.
  unfold first_state. set (supplied_state := supply _ _ _).
  assert (ready : forall st, supplied_state = Some st -> starts stands_for st c).
  { apply (supply_sound _ parameters); [apply matches|exact is_setting|].
    apply (prepare_sound _ _ _ _ _ _ running_domain_sound), matches. }
  clearbody supplied_state. generalize entry_parts. destruct (job_input task) as [v|]; [|auto].
  intros parts. generalize (fun index => proj1 (in_indices shape index)).
  revert supplied_state ready.
  induction (indices shape) as [|index rest IH]; intros before ready members; [apply ready|].
  apply IH; [|auto using in_cons].
  destruct (parts index) as [real%recognise_sound imaginary%recognise_sound]; [auto using in_eq|].
  unfold learn_entry. destruct before as [before|]; [|easy].
  destruct (learn before _ _ _) as [halfway|] eqn:learnt; [|easy].
  apply (learn_sound _ _ _ _ _ _ _ _ (ready _ eq_refl) real) in learnt.
  cbn [input_vector vector_at Im snd] in imaginary. destruct (view_imaginary v); [|congruence].
  intros after. exact (learn_sound _ _ _ _ _ _ _ _ learnt imaginary).
Qed.

Theorem check_run_sound test (claim : scene R -> Prop) :
  (forall final exit, shows stands_for final exit -> test final = true -> claim exit) ->
  check_run test = true ->
  ensures exact w j c (job_point task)
    (fun exit => with_facts parameters exit (job_facts task) (claim exit)).
Proof.
  intros concludes. unfold check_run. destruct first_state as [st|] eqn:prepared; [|easy].
  apply (check_call_sound _ _ _ _ running_domain_sound).
  - now apply first_state_sound.
  - intros final exit shown [facts passed]%andb_prop. eapply check_facts_sound; eauto.
Qed.

End Run.
