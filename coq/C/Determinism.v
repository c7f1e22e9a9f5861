(** A statement, and so a call, has at most one outcome in a given world. Not trusted: this is
    why a theorem about one run is a theorem about every run. *)
From Coq Require Import ZArith List.
From Certgen Require Import C.Syntax C.Memory C.Semantics Spec.Call.

Section Determinism.
Context {V : Type} (A : arithmetic V) (w : world V).

(** Identifies the results of two evaluations, or of two runs, of the same thing. *)
Ltac agree p :=
  repeat match goal with
  | one : ?e = Some ?x, other : ?e = Some ?y |- _ =>
      rewrite one in other; first [discriminate other | injection other as <- | clear other]
  | unique : forall o s', exec A w p ?c ?s o s' -> _, other : exec A w p ?c ?s _ _ |- _ =>
      destruct (unique _ _ other); clear unique other; subst
  end.

Theorem exec_deterministic p c s o1 s1 :
  exec A w p c s o1 s1 -> forall o2 s2, exec A w p c s o2 s2 -> o1 = o2 /\ s1 = s2.
Proof.
  induction 1; intros other_outcome other_state other_run; inversion other_run;
    clear other_run; subst; try discriminate; agree p; try split; congruence.
Qed.

Theorem returns_deterministic c results1 final1 results2 final2 :
  returns A w c results1 final1 -> returns A w c results2 final2 ->
  results1 = results2 /\ final1 = final2.
Proof.
  intros (? & ? & ? & ? & setup & ? & ? & run & ?) (? & ? & ? & ? & ? & ? & ? & ? & ?).
  pose proof (exec_deterministic _ _ _ _ _ setup). pose proof (exec_deterministic _ _ _ _ _ run).
  clear setup run. agree (call_program c). auto.
Qed.

(** Two claims about one call hold of the same run. *)
Theorem ensures_both j c at_ (P Q : scene V -> Prop) :
  ensures A w j c at_ P -> ensures A w j c at_ Q -> ensures A w j c at_ (fun s => P s /\ Q s).
Proof.
  intros (results & final & returning & met & all) (results' & final' & again & _ & others).
  destruct (returns_deterministic _ _ _ _ _ returning again) as [<- <-].
  exists results, final. auto using Forall_and.
Qed.

Theorem ensures_weaken j c at_ (P Q : scene V -> Prop) :
  ensures A w j c at_ P -> (forall s, P s -> Q s) -> ensures A w j c at_ Q.
Proof.
  intros (results & final & returning & met & all) weaker. exists results, final.
  eauto using Forall_impl.
Qed.

End Determinism.
