(** A vector that is zero samples a function as smooth as any hypothesis asks.
    Nothing here is trusted. *)
From Coq Require Import ZArith Reals List Lra.
From Coquelicot Require Import Hierarchy Derive Complex.
From Certgen Require Import Spec.Fourier Spec.Equation Spec.Error Witness.Zero.
Import ListNotations.
Local Open Scope R_scope.

Lemma zero_is_smooth p M : 0 <= M -> derivative_bound (S p) M (fun _ => 0).
Proof.
  intros sign. induction p as [|p IH].
  - intros x y. rewrite Rminus_0_r, Rabs_R0. apply Rmult_le_pos; [exact sign | apply Rabs_pos].
  - exists (fun _ => 0).
    split; [intros x; apply is_derive_Reals, derivable_pt_lim_const | exact IH].
Qed.

Lemma zero_is_admissible a p M g : is_zero g -> 0 <= M -> exists G, admissible a [(S p, M)] g G.
Proof.
  intros zero sign. exists (fun _ => 0). split; [intros j _; apply zero|].
  split; [|constructor; [now apply zero_is_smooth | constructor]].
  split; [reflexivity|]. destruct (axis_boundary a); intros; (exact I || lra).
Qed.

Ltac sample_zero_function := try (apply zero_is_admissible; [zero_vector|]).
