(** The measures of a vector that is zero. They show that hypotheses can be met.
    Nothing here is trusted. *)
From Coq Require Import ZArith Reals List Bool.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Syntax C.Memory Spec.Call Spec.Fourier Spec.Vectors Spec.Rounding
  Witness.Meet.
Local Open Scope R_scope.

Definition is_zero (a : vector) : Prop := forall index, a index = RtoC 0.

Lemma max_abs_zero shape : forall a, is_zero a -> max_abs shape a = 0.
Proof.
  induction shape as [|n shape inner]; intros a zero; cbn [max_abs].
  - now rewrite zero, Cmod_0.
  - induction (Z.to_nat n) as [|m shorter]; cbn [max_below]; [reflexivity|].
    rewrite shorter, inner by (intros index; apply zero). apply Rmax_left, Rle_refl.
Qed.

Lemma sum_over_of_zero shape : forall a, is_zero a -> sum_over shape a = RtoC 0.
Proof.
  induction shape as [|n shape inner]; intros a zero; cbn [sum_over]; [apply zero|].
  induction (Z.to_nat n) as [|m shorter]; cbn [sum_below]; [reflexivity|].
  rewrite shorter, inner by (intros index; apply zero). apply Cplus_0_l.
Qed.

Lemma mean_zero shape a : is_zero a -> mean shape a = RtoC 0.
Proof. intros zero. unfold mean. rewrite sum_over_of_zero by assumption. apply Cmult_0_r. Qed.

Definition blank (o : object R) : Prop :=
  Forall (fun s => forall i x, cell s i = Vreal x -> x = 0) (segments o).

Lemma blank_contents o t offset x :
  blank o -> segment_contents (segments o) t offset = Some (Vreal x) -> x = 0.
Proof.
  induction 1 as [|s rest zero _ later]; cbn [segment_contents]; [discriminate|].
  destruct (_ && _); [|assumption]. intros [= found]. exact (zero _ _ found).
Qed.

Lemma real_at_blank objects t p :
  (forall b offset o,
     locate (on_entry zero_junk objects) p = Some (Vpointer b offset) ->
     nth_error objects (Z.to_nat (b - 1)) = Some o ->
     blank o) ->
  real_at (on_entry zero_junk objects) t p = 0.
Proof.
  intros is_blank. unfold real_at, fetch.
  destruct (locate _ p) as [[| | |b offset|]|]; try reflexivity.
  specialize (is_blank b offset). unfold load. cbn [on_entry scene_mem memory_of blocks].
  destruct (0 <? b)%Z; [|reflexivity].
  destruct (nth_error objects _) as [o|]; [cbn [option_map]|reflexivity].
  destruct (_ && _); [cbn [block_of cells]|reflexivity].
  destruct (segment_contents _ _ _) as [[|x| | |]|] eqn:found; try reflexivity.
  exact (blank_contents o _ _ _ (is_blank o eq_refl eq_refl) found).
Qed.

Ltac blank_object := repeat constructor; cbn [cell]; intros ? ? [=]; auto.

(** Either the place is in a known object, or every object is blank. *)
Ltac blank_place :=
  apply real_at_blank; intros ? ? ? located found;
  first [ injection located as <- _; injection found as <-; solve [blank_object]
        | apply nth_error_In in found; revert found; apply Forall_forall;
          repeat (apply Forall_nil || apply Forall_cons); solve [blank_object] ].

Ltac zero_vector :=
  intros ?; unfold vector_at, vector_from, RtoC;
  cbn [view_real view_imaginary view_precision]; apply f_equal2;
  lazymatch goal with |- real_at _ _ _ = _ => blank_place | _ => reflexivity end.

Ltac measure_zero_vectors :=
  repeat first [ rewrite max_abs_zero by zero_vector | rewrite mean_zero by zero_vector ];
  cbn [Re RtoC fst].
