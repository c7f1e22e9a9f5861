(** The values of scalars where a claim stands, such as a local size or a status code.
    Not trusted. *)
From Coq Require Import ZArith Reals List.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Syntax C.Exact C.Determinism Spec.Call Eval.Run Numbers.Number
  Numbers.Formula.
From Certgen Require Import Spectral.Symbolic Spectral.SymbolicProof Spectral.Phase Spectral.Quick.

Inductive fact :=
| IntIn (x : ident) (z : Z)
| IntAt (t : int_type) (p : place) (z : Z)
| RealIn (x : ident) (f : formula)
| RealAt (t : precision) (p : place) (f : formula).

Definition fact_holds (parameters : list R) (exit : scene R) (known : fact) : Prop :=
  match known with
  | IntIn x z => int_in exit x = z
  | IntAt t p z => int_at exit t p = z
  | RealIn x f => real_in exit x = real_value parameters f
  | RealAt t p f => real_at exit t p = real_value parameters f
  end.

(** The facts, and [claim]. *)
Definition with_facts (parameters : list R) (exit : scene R) (facts : list fact) (claim : Prop)
    : Prop :=
  fold_right (fun known rest => fact_holds parameters exit known /\ rest) claim facts.

Lemma with_facts_weaken {w j c at_ parameters facts} {P Q : scene R -> Prop} :
  ensures exact w j c at_ (fun exit => with_facts parameters exit facts (P exit)) ->
  (forall exit, P exit -> Q exit) ->
  ensures exact w j c at_ (fun exit => with_facts parameters exit facts (Q exit)).
Proof.
  intros proved weaker. apply (ensures_weaken _ _ _ _ _ _ _ proved). intros exit. clear proved.
  induction facts as [|known rest IH]; [apply weaker|]. intros [first others]. split; auto.
Qed.

Definition is_integer (found : option Z) (z : Z) : bool :=
  match found with Some n => (n =? z)%Z | None => false end.

Definition is_formula (P : plan) step (found : option quick) (f : formula) : bool :=
  match option_map (general P step) found, compute P nil f with
  | Some (Known a), Some b => real_formula f && number_equal P a b
  | _, _ => false
  end.

Definition check_fact (P : plan) step (final : snapshot quick) (known : fact) : bool :=
  match known with
  | IntIn x z => is_integer (held_int final x) z
  | IntAt t p z => is_integer (read_int final t p) z
  | RealIn x f => is_formula P step (held_real final x) f
  | RealAt t p f => is_formula P step (read_real final t p) f
  end.

Section Soundness.
Context (P : plan) (step : Uint63.int) (parameters : list R) (X multiplier : Fourier.vector).
Context (is_setting : describes P parameters).
Context (holds : plan_holds P parameters X multiplier) (is_first : is_first_phase P step).
Notation stands_for := (quickly_stands_for P parameters X multiplier).

Lemma is_integer_sound found z : is_integer found z = true -> found = Some z.
Proof. destruct found; [|easy]. now intros ->%Z.eqb_eq. Qed.

Lemma is_formula_sound found f x :
  (forall v, found = Some v -> stands_for v x) -> is_formula P step found f = true ->
  x = real_value parameters f.
Proof.
  unfold is_formula. destruct found as [u|]; [|easy]. intros is_u. cbn [option_map].
  pose proof (general_sound _ _ _ _ _ holds is_first _ _ (is_u _ eq_refl)) as is_x.
  destruct (general P step u), (compute P nil f) eqn:computed; try easy.
  intros [real same]%andb_prop. apply RtoC_inj. rewrite <- (real_formula_value _ nil _ real).
  exact (number_equal_sound _ _ _ _ _ _ is_x (compute_sound _ _ _ _ is_setting _ computed) same).
Qed.

Lemma check_facts_sound final exit facts (claim : Prop) :
  shows stands_for final exit -> forallb (check_fact P step final) facts = true -> claim ->
  with_facts parameters exit facts claim.
Proof.
  intros shown. induction facts as [|known rest IH]; [easy|].
  intros [first others]%andb_prop claimed.
  split; [|now apply IH]. destruct known; cbn [check_fact fact_holds] in *.
  - now apply (held_int_sound _ _ _ _ _ shown), is_integer_sound.
  - now apply (read_int_sound _ _ _ _ _ _ shown), is_integer_sound.
  - revert first. apply is_formula_sound. intros v. apply (held_real_sound _ _ _ _ _ shown).
  - revert first. apply is_formula_sound. intros v. apply (read_real_sound _ _ _ _ _ _ shown).
Qed.

End Soundness.
