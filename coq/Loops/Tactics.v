(** The steps of a generated proof about loops. Not trusted.

    Between steps the goal is [proceeds ... todo Normal state]. Each step applies one rule, reduces
    its premise, and proves the conditions that come out. *)
From Coq Require Import ZArith Reals List Bool Lia Lra.
From Certgen Require Import C.Syntax C.Integers C.Memory C.Semantics C.Exact Spec.Call Spec.Copies.
From Certgen Require Export Loops.Sum Loops.Layout Loops.Regions Loops.Operations.
From Certgen Require Export Loops.Summaries Loops.Rows Loops.Stepping Loops.Congruence.
From Certgen Require Import Loops.Table Loops.Expressions Loops.Continuations Loops.Effects.
From Certgen Require Import Loops.Execute Loops.Scenes.
Import ListNotations.

(** Unfolds the executor, and no arithmetic. *)
Declare Reduction executor := cbv beta iota zeta delta [
  Pos.eqb Pos.succ negb orb implb option_map app
  find_function parameters body sequence int_bytes is_signed int_min int_max size_of
  scalar_eqb int_type_beq precision_beq truth equality repeats after_loop after_block results_of
  reals_of real_array cell_type first stride count cell object_kind object_size segments
  Table.find drop put map_table numbered each lookup
  volume flat inside same_index element start step Layout.length address width fits_in
  leading trailing Layout.position shape content directory duration bytes layouts views single outer
  with_views with_directory without_row writable stored in_row overwritten range_written
  decide integers_relate in_range check_wrap check_result is_quotient check_bits check_int_op
  reals_relate fraction literal check_real_fn check_real_op
  zero_in literal_in integer_in check_unary check_binary check_relation
  check_block check_cell check_load check_points_into check_equality check_compare check_truth check
  check_test check_list known regions passed
  with_known with_regions with_region with_value evaluate check_region spans zero_cells shifted
  copied_cells check_copy check_allocation check_effect
  check_bind check_receive is_at check_call perform finish move moves most_moves run
  every_index view_entails region_entails entails apply_change changed blank sampled
  real_held cell_held block_held no_rows with_row adopted
  group_shape group_size group_row rows_of with_groups well_grouped
  grid entry_at with_open from_step
  layout_of view_of region_of regions_of well_laid well_placed check_place check_read ].

Ltac reduce := lazymatch goal with |- ?P => let Q := eval executor in P in change_no_check Q end.

Ltac nonzero :=
  first [ assumption
        | lazymatch goal with
          | |- (_ * _)%R <> _ => apply Rmult_integral_contrapositive_currified; nonzero
          | |- (_ / _)%R <> _ =>
              apply Rmult_integral_contrapositive_currified; [|apply Rinv_neq_0_compat]; nonzero
          | |- (- _)%R <> _ => apply Ropp_neq_0_compat; nonzero
          | |- (_ ^ _)%R <> _ => apply pow_nonzero; nonzero
          | |- Rabs _ <> _ => apply Rabs_no_R0; nonzero
          | |- IZR _ <> _ => apply not_0_IZR; first [discriminate | arith]
          | |- PI <> _ => exact PI_neq0
          | |- exp _ <> _ => apply Rgt_not_eq, exp_pos
          end
        | evident ].

(** For the root of a sum of squares. *)
Ltac nonnegative :=
  lazymatch goal with
  | |- (0 <= ?x * ?x)%R => exact (Rle_0_sqr x)
  | |- (0 <= _ ^ 2)%R => apply pow2_ge_0
  | |- (0 <= Rabs _)%R => apply Rabs_pos
  | |- (0 <= sqrt _)%R => apply sqrt_pos
  | |- (0 <= _ + _)%R => apply Rplus_le_le_0_compat; nonnegative
  | |- (0 <= _ * _)%R => apply Rmult_le_pos; nonnegative
  | |- (0 <= if ?test then _ else _)%R => destruct test; nonnegative
  | |- (0 <= _ / _)%R => apply Rmult_le_pos; [nonnegative | apply Rlt_le, Rinv_0_lt_compat; evident]
  | |- (0 <= sum _ _ _)%R => apply sum_nonnegative; intro; nonnegative
  | |- _ => evident
  end.

(** Whether a condition, which stands on the left of a conjunction, is one for [lia] as a whole. *)
Ltac is_arithmetic P :=
  lazymatch P with
  | ?first /\ _ => is_arithmetic first
  | _ \/ _ => idtac
  | ?relation ?x _ => let t := type of x in constr_eq t Z
  end.

Ltac conditions :=
  lazymatch goal with
  | |- proceeds _ _ _ _ _ _ _ _ => idtac
  | |- claimed _ _ _ => idtac
  | |- forall _ : Z, _ => idtac
  | |- True => exact I
  | |- computed _ => exact eq_refl
  | |- ?P /\ ?Q => tryif is_arithmetic P then (refine (@conj P Q _ _); [arith | conditions])
                   else (refine (@conj P Q _ _); conditions)
  | |- refines _ _ _ ?given ?wanted =>
      tryif constr_eq given wanted then apply refines_itself
      else first [assumption | unfold refines; reduce; intros; agreeing]
  | |- @eq (value _) _ _ => same_value
  | |- _ -> @eq (option _) _ _ => intro; same_cell
  | |- @eq (option (value _)) _ (Some (Vpointer _ _)) => same_cell
  | |- input ?w ?name _ = _ =>
      lazymatch goal with entries := input w name |- _ => change (input w name) with entries end;
      first [recall | same]
  | |- callback _ _ _ = _ =>
      match goal with computes : context [callback] |- _ => apply computes end
  | |- _ <> 0%R => nonzero
  | |- (0 <= _)%R => first [evident | nonnegative]
  | |- _ => evident
  end.

(** A long conjunction is proved by one application, since each [conj] would repeat the rest of it,
    and that ends in a whole state. *)
Fixpoint chained (all : list Prop) (last : Prop) : Prop :=
  match all with [] => last | P :: rest => P /\ chained rest last end.

Fixpoint implied (all : list Prop) (last : Prop) : Prop :=
  match all with [] => last | P :: rest => P -> implied rest last end.

Lemma in_turn all (last : Prop) : implied all (last -> chained all last).
Proof.
  enough (forall goal : Prop, (chained all last -> goal) -> implied all (last -> goal)) by auto.
  induction all; cbn; auto.
Qed.

Ltac all_but_last G :=
  lazymatch G with
  | ?P /\ ?Q => let others := all_but_last Q in uconstr:(P :: others)
  | _ => uconstr:(@nil Prop)
  end.

Ltac last_of G := lazymatch G with _ /\ ?Q => last_of Q | _ => G end.

Ltac with_holes proof G :=
  lazymatch G with _ /\ ?Q => with_holes uconstr:(proof _) Q | _ => refine (proof _) end.

Ltac all_conditions :=
  lazymatch goal with
  | |- ?P /\ ?Q =>
      let others := all_but_last Q in
      let last := last_of Q in
      with_holes uconstr:(in_turn (P :: others) last _) Q;
      lazymatch goal with |- ?one => tryif is_arithmetic one then arith else conditions end
  | |- _ => conditions
  end.

Ltac by_rule rule := refine rule; reduce; all_conditions.

(** Pairs each of the [copies] in a list of objects with the shape of its rows. *)
Ltac groups_in objects shapes :=
  lazymatch constr:((objects, shapes)) with
  | (copies ?n ?row ++ ?rest, ?shape :: ?others) =>
      let later := groups_in rest others in constr:(Group shape n row :: later)
  | (copies ?n ?row, [?shape]) => constr:([Group shape n row])
  end.

(** Describes the state on entry, by a fact that is named [at_entry]. *)
Ltac describe_entry at_entry j objects shapes :=
  let listed := eval cbv delta [objects] in objects in
  lazymatch listed with
  | ?lone ++ ?rest =>
      let groups := groups_in rest shapes in
      let key := eval cbv in (Pos.of_succ_nat (List.length lone)) in
      assert (at_entry : shows [] (with_groups key (Zpos key) groups (regions_of lone))
                               (on_entry j objects))
        by by_rule uconstr:(entry_shows_rows j lone groups _)
  | _ =>
      assert (at_entry : shows [] (regions_of listed) (on_entry j objects))
        by by_rule uconstr:(entry_shows j listed _)
  end.

(** Starts on [ensures]. *)
Ltac enter_in M at_entry shapes :=
  lazymatch goal with
  | |- ensures _ ?w ?j (Call ?p ?setup ?f ?arguments ?objects) ?at_ ?claim =>
      let ready := eval vm_compute in setup in
      let named := fresh "claim" in
      describe_entry at_entry j objects shapes;
      pose (named := claim);
      refine (ensures_by_execution (M := M) w p j at_ named ready f arguments objects _
                (proj2 at_entry) _);
      reduce
  end.

Ltac enter := enter_in Exactly.

Ltac advance_among functions_of plan :=
  lazymatch goal with
  | |- @proceeds _ ?M ?w ?p ?j ?at_ ?claim ?todo ?o ?a =>
      let functions := functions_of p in
      by_rule uconstr:(run_sound (M := M) w p functions j at_ claim eq_refl plan todo o a _)
  end.

Tactic Notation "advance" uconstr(plan) := advance_among ltac:(fun p => p) plan.

(** The program is written out only where a function has to be found in it. *)
Tactic Notation "advance_calling" uconstr(plan) :=
  advance_among ltac:(fun p => eval vm_compute in p) plan.

Ltac cases P := destruct (Classical_Prop.classic P).

(** A product is not negative, as none of its factors is. It has one more than [more]. *)
Tactic Notation "multiply" int_or_var(more) := do more (apply Z.mul_nonneg_nonneg; [|arith]); arith.

Tactic Notation "lay_out" uconstr(key) uconstr(all) :=
  by_rule uconstr:(declare _ _ _ _ _ _ key all _ _).

Tactic Notation "index_by" uconstr(key) uconstr(array) uconstr(dimensions) :=
  by_rule uconstr:(reshape _ _ _ _ _ _ key array dimensions _ _).

Tactic Notation "restate" uconstr(all) := by_rule uconstr:(restate _ _ _ _ _ _ all _ _).

(** Puts samples in an array. Leaves to show that a cell is its sample, and the rest of the run. *)
Tactic Notation "sample" uconstr(key) uconstr(array) uconstr(guard) uconstr(value) :=
  refine (sample _ _ _ _ _ _ key array guard value _ _); reduce; split.

(** Leaves one trip, and the rest of the run. *)
Tactic Notation "summarise" uconstr(from) uconstr(to) uconstr(summary) :=
  by_rule uconstr:(skip_trips _ _ _ _ _ _ from to summary _ _).

(** Leaves the first trip's state, one trip, and the rest of the run. *)
Tactic Notation "summarise_with" uconstr(from) uconstr(to) uconstr(summary) :=
  refine (skip_trips_with _ _ _ _ _ _ from to summary _ _ _ _ _); [arith | reduce ..].

Ltac the_state := lazymatch goal with |- proceeds _ _ _ _ _ _ _ ?a => a end.

Ltac the_mode := lazymatch goal with |- @proceeds _ ?M _ _ _ _ _ _ _ _ => M end.

Tactic Notation "expect" uconstr(key) uconstr(axes) uconstr(size) uconstr(all) uconstr(shapes) :=
  by_rule uconstr:(expect _ _ _ _ _ _ key axes size all shapes _ _).

Tactic Notation "adopt" uconstr(key) uconstr(new) uconstr(row) :=
  by_rule uconstr:(adopt _ _ _ _ _ _ key new row _ _).

(** Ends a trip: the state is the one from which [later] goes on. *)
Tactic Notation "arrive" uconstr(later) := by_rule uconstr:(weaken _ _ _ _ _ _ _ _ later _).

(** Leaves the first step's state, one step, and the rest of the run. *)
Tactic Notation "step_through"
    uconstr(from) uconstr(to) uconstr(period) ident(invariant) uconstr(phases) :=
  refine (converge _ _ _ _ _ _ from to period invariant phases _ _ _ _ _);
  [arith | unfold invariant; reduce ..].

(** Leaves to show that the cells meet the invariant, and the rest of the run. *)
Tactic Notation "open_cells"
    uconstr(key) uconstr(array) uconstr(guard) ident(invariant) uconstr(k) :=
  refine (open_cells _ _ _ _ _ _ key array guard (invariant k) _ _); unfold invariant;
    reduce; split.

Tactic Notation "cell_is" uconstr(x) := refine (holds_real_by x _ _ _ _); [same_cell | cbv beta].

(** Has back the cells that [open_cells] hid. *)
Ltac close_cells hidden :=
  lazymatch type of hidden with
  | refines ?key ?array _ _ ?old => restate [Cells key array (fun _ => old)]
  end.

Ltac open_claim scene shown :=
  lazymatch goal with |- claimed ?claim _ _ => intros scene shown; unfold claim end.

(** Introduces the left side of an implication, conjunct by conjunct. *)
Ltac suppose :=
  lazymatch goal with
  | |- _ /\ _ -> _ => refine (and_ind _); do 2 suppose
  | |- _ => intro
  end.

(** Proves what a read of the contract gives. *)
Tactic Notation "read" constr(shown) uconstr(hints) :=
  symmetry;
  lazymatch goal with
  | |- real_at _ _ _ = _ => by_rule uconstr:(read_real _ _ _ shown hints _ _ _ _)
  | |- int_at _ _ _ = _ => by_rule uconstr:(read_int _ _ _ shown hints _ _ _ _)
  | |- real_in _ _ = _ => by_rule uconstr:(held_real _ _ _ shown _ _ _)
  | |- int_in _ _ = _ => by_rule uconstr:(held_int _ _ _ shown _ _ _)
  end.

(** Proves what a contract's [/] or [%] by a size gives, from the quotient [q]. *)
Ltac divided q :=
  lazymatch goal with
  | |- _ = ?operator ?x ?y =>
      let known := constr:(quotient_known x y q ltac:(unfold is_quotient; arith)) in
      rewrite ?(proj1 known), ?(proj2 known); arith
  end.
