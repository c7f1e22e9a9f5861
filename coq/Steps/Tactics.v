(** The steps of a generated proof about one machine's run, beyond [Loops/Tactics.v].
    Not trusted. *)
From Coq Require Import ZArith QArith Reals List Lra.
From Certgen Require Import C.Syntax C.Memory Spec.Call Spec.Rounding Spec.Repeatable.
From Certgen Require Import Loops.Table Loops.Continuations Loops.Scenes Loops.Tactics.
From Certgen Require Export Steps.Formula.
Import ListNotations.

Declare Reduction handing := cbv beta iota delta [
  map tl map_value given_object given_segment received_arguments real_array
  object_kind object_size segments cell_type first stride count cell ].

Lemma map_copies {A B} (f : A -> B) count copy :
  map f (Copies.copies count copy) = Copies.copies count (fun row => f (copy row)).
Proof. apply map_map. Qed.

Ltac as_given objects :=
  lazymatch objects with
  | ?first ++ ?rest => let a := as_given first in let b := as_given rest in constr:(a ++ b)
  | Copies.copies ?count ?copy =>
      eval handing in (Copies.copies count (fun row => given_object (copy row)))
  | _ => eval handing in (map given_object objects)
  end.

(** Starts on [run_ensures]. [at_entry] describes the state that the hypotheses speak of. *)
Ltac enter_machine at_entry shapes :=
  lazymatch goal with
  | |- run_ensures ?m ?w ?j ?types (Call ?p ?setup ?f ?arguments ?objects) ?at_ ?claim =>
      let listed := eval cbv delta [objects] in objects in
      let handed := as_given listed in
      let values := eval handing in (received_arguments types arguments) in
      let M :=
        constr:(Total (given 0) written (fun t z => received t (IZR z)) (unary m) (binary m)) in
      let on_machine := fresh "on_machine" in
      let held_objects := fresh "objects" in
      describe_entry at_entry j objects shapes;
      pose (held_objects := handed);
      change (ensures (arithmetic_of M) (given_world w) (lost_junk j)
                (Call p setup f values (map given_object listed)) at_ claim);
      replace (map given_object listed) with held_objects by (now rewrite ?map_app, ?map_copies);
      enter_in M on_machine shapes
  end.

Declare Reduction formulas := cbv beta iota delta [
  computes unrounded leaf_size magnitude size_of_formula lies leaves_lie fraction ].

Ltac in_range :=
  lazymatch goal with
  | |- _ /\ _ => split; in_range
  | |- True => exact I
  | |- _ =>
      first [ assumption | apply Rle_refl | apply IZR_le; arith | lra | apply Rabs_le; lra
            | rewrite <- abs_IZR; apply IZR_le; arith
            | lazymatch goal with |- (?x <= _)%R => pose proof (Rle_abs x); lra end | recall ]
  end.

(** Puts in for [computes f] its value with nothing rounded, plus [off]. *)
Ltac unround m p f size error off :=
  let bound := fresh in let in_exact_run := fresh in let on_machine := fresh in
  pose proof (check_error_sound m p f size error
                (@eq_refl bool true <: check_error p f size error = true)) as bound;
  let stated := type of bound in let stated := eval formulas in stated in
  change stated in bound;
  destruct bound as (? & in_exact_run & off & on_machine & ?);
  [in_range | rewrite ?in_exact_run, ?on_machine; clear in_exact_run].

Lemma kept_below m p high x size bound (rest : Prop) :
  settled p x -> held m x = size -> (bound <= high)%R -> (Rabs size <= bound)%R /\ rest ->
  kept m p high x /\ (Rabs size <= bound)%R /\ rest.
Proof. intros ? <- ? []. repeat split; assumption || lra. Qed.

(** A cell is [kept] if it meets the invariant, which starts with a bound on its size. *)
Ltac keep_cell :=
  refine (kept_below _ _ _ _ _ _ _ _ _ _ _);
  [ first [assumption | match goal with known : kept _ _ _ _ |- _ => exact (proj1 known) end]
  | first [reflexivity | assumption] | in_range | ].
