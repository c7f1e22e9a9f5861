(** The few steps of a generated spectral proof. Not trusted. *)
From Coq Require Import ZArith Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Exact Spec.Call Spec.Fourier Spec.Trigonometric Spec.Vectors.
From Certgen Require Import Fourier.Sums Numbers.Enclosure Numbers.Ranges Eval.Run.
From Certgen Require Spectral.RoundTrip.
From Certgen Require Export C.Syntax C.Memory C.Semantics C.Determinism Numbers.Elementary
  Numbers.Formula Numbers.Sizes.
From Certgen Require Export Spectral.Chain Spectral.Facts Spectral.Parameters Spectral.Run.
Import ListNotations.

(** Runs a check once, in the kernel. *)
Ltac by_computation := vm_cast_no_check (eq_refl true).

Ltac unfold_formulas := cbv [real_value apply_function nth].

Ltac in_cases :=
  cbv [given]; repeat apply Forall2_cons; try apply Forall2_nil;
  cbv [in_some_case in_case cases fold_right]; unfold_formulas;
  first [ lra | nra | split_Rabs; lra | left; assumption | left; field_simplify_eq; nra ].

Ltac in_limits :=
  cbv [limited sizes_within respects least least_reciprocal hd tl]; repeat split; from_ranges.

(** The hypotheses put each parameter in one of its cases, and within its limits. *)
Ltac cover :=
  lazymatch goal with |- covered ?n ?parameters =>
    let listed := eval hnf in n in change (covered listed parameters)
  end;
  split; [in_cases | in_limits].

Ltac match_job :=
  split;
  [describe
  | cover
  | hnf; repeat apply Forall2_cons; try apply Forall2_nil; exact I || reflexivity].

(** Proves an [ensures] by the theorem [sound], which takes the job that [task] makes of the call's
    outline. *)
Ltac check_with sound parameters task :=
  lazymatch goal with |- ensures exact ?w ?j ?c _ _ =>
    let o := outline_of c in
    refine (sound w j c parameters (task o) _ _); [match_job | by_computation]
  end.

(** From [ensures ... (with_facts ... known)], leaves the claim to prove from [known]. *)
Ltac weaken proved known :=
  refine (ensures_weaken _ _ _ _ _ _ _ proved _); intros ? known;
  lazymatch type of known with with_facts _ _ ?facts _ =>
    let listed := eval hnf in facts in change facts with listed in known
  end;
  cbv beta iota delta [with_facts fold_right fact_holds] in known;
  repeat lazymatch type of known with
         | _ /\ _ =>
             let value := fresh in destruct known as [value known]; rewrite ?value; clear value
         end.

Lemma divided_by_real (z : C) (x : R) : Cdiv z x = Cmult (/ x)%R z.
Proof.
  transitivity (Cmult (Cdiv 1%R x) z); [unfold Cdiv; ring|]. rewrite <- RtoC_quotient.
  do 2 f_equal. lra.
Qed.

Ltac evaluate term := let value := eval compute in term in change term with value in *.

(** Puts in the instance's values, and works out their quotients. *)
Ltac with_sizes :=
  repeat match goal with n := _ : Z |- _ => subst n end;
  repeat match goal with
         | _ : context [Z.quot ?a ?b] |- _ => evaluate (Z.quot a b)
         | |- context [cell_count ?shape] => evaluate (cell_count shape)
         end.

Ltac conclude_integers := with_sizes; repeat split; first [ lia | now vm_compute | easy ].

(** A range may have been stated between reals, as [k <= n/2] is. *)
Ltac in_box :=
  repeat apply Forall2_cons; try apply Forall2_nil; split;
  first [ lia | (apply le_IZR || apply lt_IZR); rewrite ?plus_IZR, ?minus_IZR in *; lra ].

(** An equation between real multiples of one complex number. *)
Ltac same_multiple :=
  unfold_formulas; rewrite ?divided_by_real; unfold Rdiv;
  apply injective_projections; cbv [Cmult Copp RtoC fst snd];
  first [ ring | field; repeat split; first [ lra | apply Rgt_not_eq, sqrt_lt_R0; lra ] ].

(** Otherwise a conversion may unfold the transform first, into a sum of all its terms. *)
Strategy expand [apply_link].

(** [computed] says that the output is a chain, and [multiple] that the chain is a multiple of a
    transform. The goal says so too, of the whole vector or entry by entry. *)
Ltac conclude_transform computed multiple :=
  cbv beta delta [equal_on scaled idft]; intros;
  lazymatch type of computed with equal_on ?kept (vector_at ?exit ?cells) _ =>
    lazymatch goal with |- context [vector_at exit ?stated ?index] =>
      change (vector_at exit stated index) with (vector_at exit cells index);
      rewrite (computed index), multiple by first [ assumption | cover | with_sizes; in_box ]
    end
  end;
  lazymatch goal with |- context [apply_link ?parameters ?shape ?g ?first ?index] =>
    let found := constr:(apply_link parameters shape g first index) in
    lazymatch goal with
    | |- context [dft ?sign ?n ?a index] => change (dft sign n a index) with found
    | |- context [transform ?kind ?n ?a index] => change (transform kind n a index) with found
    end;
    generalize found; intros []
  end;
  with_sizes; same_multiple.

(** [solved] says that the output solves [u = c g]. The goal says that the vectors are equal. *)
Ltac conclude_round_trip solved :=
  let index := fresh "index" in let within := fresh "within" in let same := fresh "same" in
  intros index within;
  pose proof (RoundTrip.solves_by_factor _ _ _ _ _ solved eq_refl index within) as same;
  first [ refine (eq_trans same _) | symmetry; refine (eq_trans same _) ];
  first [ reflexivity | apply Cmult_1_l ].
