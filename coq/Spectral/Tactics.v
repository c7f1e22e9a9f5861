(** The few steps of a generated spectral proof. Not trusted. *)
From Coq Require Import ZArith Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Exact Spec.Call Spec.Fourier Fourier.Sums Eval.Run.
From Certgen Require Export C.Syntax C.Memory C.Semantics C.Determinism Numbers.Elementary Numbers.Formula.
From Certgen Require Export Spectral.Chain Spectral.Facts Spectral.Parameters Spectral.Run.
Import ListNotations.

(** Runs a check once, in the kernel. *)
Ltac by_computation := vm_cast_no_check (eq_refl true).

Ltac unfold_formulas := cbv [real_value apply_function nth].

(** The hypotheses put each parameter in one of its cases. *)
Ltac cover :=
  hnf; cbv [given]; repeat apply Forall2_cons; try apply Forall2_nil;
  cbv [in_some_case in_case cases fold_right]; unfold_formulas;
  first [ lra | nra | split_Rabs; lra | left; assumption | left; field_simplify_eq; nra ].

Ltac match_job :=
  split; [describe | cover | hnf; repeat apply Forall2_cons; try apply Forall2_nil; exact I || reflexivity].

(** Proves an [ensures] by the theorem [sound], which takes the job that [task] makes of the call's
    outline. *)
Ltac check_with sound parameters task :=
  lazymatch goal with |- ensures exact ?w ?j ?c _ _ =>
    let o := outline_of c in
    let theorem := sound w j c parameters (task o) in
    refine (theorem _ _); [match_job | by_computation]
  end.

(** From [ensures ... (with_facts ... known)], leaves the claim to prove from [known]. *)
Ltac weaken proved known :=
  refine (ensures_weaken _ _ _ _ _ _ _ _ proved); intros ? known;
  cbv [with_facts fold_right fact_holds] in known;
  repeat lazymatch type of known with
         | _ /\ _ => let value := fresh in destruct known as [value known]; rewrite ?value; clear value
         end.

Lemma divided_by_real (z : C) (x : R) : Cdiv z x = Cmult (/ x)%R z.
Proof.
  transitivity (Cmult (Cdiv 1%R x) z); [unfold Cdiv; ring|]. rewrite <- RtoC_quotient. do 2 f_equal. lra.
Qed.

(** An equation between real multiples of one complex number. *)
Ltac same_multiple :=
  unfold_formulas; repeat match goal with n := _ : Z |- _ => subst n end;
  rewrite ?divided_by_real; unfold Rdiv; rewrite ?RtoC_mult, ?RtoC_opp; change (RtoC 1) with (RtoC R1);
  apply injective_projections; cbv [Cmult Copp RtoC fst snd]; ring.
