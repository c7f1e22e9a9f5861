(** The steps of a generated proof of a rounding bound. Not trusted. *)
From Coq Require Import ZArith QArith Reals List Lra.
From Certgen Require Import C.Determinism Spec.Call Spec.Rounding Eval.Run Rounding.Check.
From Certgen Require Export Numbers.Ranges.
Local Open Scope R_scope.

Lemma error_claim_weaken m (small larger : R -> Prop) s :
  (forall e, small e -> larger e) -> error_claim m small s -> error_claim m larger s.
Proof. destruct m; cbv [error_claim round_errors round_error]; auto. Qed.

(** A limit on [term] follows from the hypotheses. *)
Ltac limit_of term :=
  lazymatch goal with
  | |- respected _ _ _ (ArgumentBetween _ ?low ?high) => change (Q2R low <= term <= Q2R high)
  | |- respected _ _ _ (CellBetween _ _ ?low ?high) => change (Q2R low <= term <= Q2R high)
  | |- respected _ _ _ (_ ?size) => change (term <= Q2R size)
  end;
  from_ranges.

(** Runs the checker, and leaves one goal for each limit. *)
Ltac check_rounding_with accurate weights limits :=
  lazymatch goal with
  | |- machine_ensures ?maths ?w ?j ?types ?c ?at_ (error_claim ?m (fun e => e <= Q2R ?bound)) =>
      let o := outline_of c in
      let limits := without_lets limits in
      let m := without_lets m in
      refine (check_rounding_sound w j types c limits o weights at_ m bound _ maths accurate _ _
        (fun _ small => small) _);
      [ describe
      | repeat apply Forall_cons; try apply Forall_nil
      | vm_cast_no_check (eq_refl true) ]
  end.

Ltac weaken_bound :=
  lazymatch goal with |- forall s, error_claim ?m _ s -> _ =>
    intros ?; refine (error_claim_weaken m _ _ _ _); intros ? ?; cbv beta in *; from_ranges
  end.

(** The claim allows more than the bound that is [proved]. *)
Ltac conclude_bound proved := refine (ensures_weaken _ _ _ _ _ _ _ proved _); weaken_bound.

Ltac conclude_first_bound proved := apply ensures_both; [conclude_bound proved|].
