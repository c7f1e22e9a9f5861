(** The domain that spectral code runs on: quick forms where a rule applies, and [Symbolic]
    elsewhere. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals Lra.
From Certgen Require Import C.Syntax C.Semantics C.Exact Eval.Domain Spec.Fourier.
From Certgen Require Import Numbers.Enclosure Numbers.Number Numbers.ElementaryProof
  Numbers.Formula.
From Certgen Require Import Spectral.Symbolic Spectral.SymbolicProof Spectral.Phase Spectral.Quick
  Spectral.Butterfly Spectral.QuickSpectrum Spectral.QuickSum.

Section QuickDomain.
Context (P : plan) (step : Uint63.int) (streams : ident -> Z -> symbolic).
Let D := symbolic_domain P streams.
Let general := general P step.
Let recognise := recognise P step.
Let recognised (v : option symbolic) : option quick := option_map recognise v.

Definition unary_rule (f : real_fn) (u : quick) : option quick :=
  match f, u with
  | Fneg, _ => Some (opposite_of u)
  | Fconvert, _ => Some u
  | Fcos, General (Known x) => cosine_of P step 0 x
  | Fsin, General (Known x) => cosine_of P step (1 # 2) x
  | _, _ => None
  end.

Definition product_rule (u v : quick) : option quick :=
  quick_product u v ?? times_fraction P step u v ?? times_fraction P step v u.

Definition quotient_rule (u v : quick) : option quick :=
  match u, v with
  | Part (Coefficient _ _ _ _) _, General (Known a) =>
      do inverse <- number_inverse P a; product_rule (General (Known inverse)) u
  | _, _ => None
  end.

Definition binary_rule (op : real_op) : quick -> quick -> option quick :=
  match op with
  | Fadd => quick_sum P step
  | Fsub => fun u v => quick_sum P step u (opposite_of v)
  | Fmul => product_rule
  | Fdiv => quotient_rule
  | _ => fun _ _ => None
  end.

Definition quick_domain : domain quick := {|
  dom_zero := Zero;
  dom_any := General (dom_any D);
  dom_join u v := recognise (dom_join D (general u) (general v));
  dom_literal p written meant := recognised (dom_literal D p written meant);
  dom_of_int p z := recognised (dom_of_int D p z);
  dom_of_range p low high := recognised (dom_of_range D p low high);
  dom_truncate u := dom_truncate D (general u);
  dom_unary f p u :=
    match unary_rule f u with None => recognised (dom_unary D f p (general u)) | found => found end;
  dom_binary op p :=
    let rule := binary_rule op in
    fun u v => match rule u v with
               | None => recognised (dom_binary D op p (general u) (general v))
               | found => found
               end;
  dom_square p u := recognised (dom_square D p (general u));
  dom_compare r u v := dom_compare D r (general u) (general v);
  dom_input name i := recognised (dom_input D name i);
  dom_callback _ _ := None |}.

Local Open Scope R_scope.
Context (parameters : list R) (X multiplier : vector).
Context (holds : plan_holds P parameters X multiplier) (is_first : is_first_phase P step).
Notation is := (quickly_stands_for P parameters X multiplier).

Lemma yields_simulates result x :
  yields P parameters X multiplier result x -> simulates is result (Some x).
Proof. destruct result; [|easy]. intros sound. now apply simulates_some, sound. Qed.

Lemma unary_rule_sound f u x : is u x -> simulates is (unary_rule f u) (exact_unary f x).
Proof.
  intros is_x. destruct f; try exact I.
  - now apply simulates_some, opposite_of_sound.
  - now apply simulates_some.
  - destruct u as [[a| | |]| | | |]; try exact I. apply yields_simulates.
    replace (sin x) with (cos (x - Q2R (1 # 2) * PI)); [now apply cosine_of_sound|].
    rewrite <- cos_shift, <- cos_neg, Q2R_make. f_equal. lra.
  - destruct u as [[a| | |]| | | |]; try exact I. apply yields_simulates.
    replace (cos x) with (cos (x - Q2R 0 * PI)); [now apply cosine_of_sound|].
    rewrite Q2R_0. f_equal. lra.
Qed.

Lemma product_rule_sound u v x y :
  is u x -> is v y -> simulates is (product_rule u v) (Some (x * y)).
Proof.
  intros is_x is_y. apply yields_simulates, yields_or; [now apply quick_product_sound|].
  apply yields_or; [|rewrite Rmult_comm]; now apply times_fraction_sound.
Qed.

Lemma binary_rule_sound op u v x y :
  is u x -> is v y -> simulates is (binary_rule op u v) (exact_binary op x y).
Proof.
  intros is_x is_y. destruct op; try exact I; cbn [binary_rule exact_binary].
  - now apply yields_simulates, quick_sum_sound.
  - apply yields_simulates, quick_sum_sound; auto using opposite_of_sound.
  - now apply product_rule_sound.
  - destruct v as [[b| | |]| | | |], u as [| |[|] ?| |]; try exact I. cbn [quotient_rule].
    destruct (number_inverse P b) eqn:inverted; [|exact I].
    destruct (real_inverse _ _ _ _ _ is_y inverted). rewrite unless_zero_nonzero by assumption.
    unfold Rdiv. rewrite Rmult_comm. now apply product_rule_sound.
Qed.

Lemma recognised_sound v real :
  simulates (stands_for P parameters X multiplier) v real -> simulates is (recognised v) real.
Proof. destruct v; [|easy]. intros (x & -> & is_x). now apply simulates_some, recognise_sound. Qed.

Theorem quick_domain_sound (w : world R) :
  (forall name i, stands_for P parameters X multiplier (streams name i) (input w name i)) ->
  sound quick_domain exact w is.
Proof.
  intros laws%(symbolic_sound _ _ _ _ holds). fold D in laws.
  pose proof (general_sound _ _ _ _ _ holds is_first) as generally. split.
  - reflexivity.
  - apply laws.
  - intros u v x either. apply recognise_sound, laws; try assumption. destruct either; auto.
  - intros. apply recognised_sound, laws.
  - intros. apply recognised_sound, laws.
  - intros. now apply recognised_sound, laws.
  - intros u x is_x. now apply (truncate_sound _ _ _ _ laws), generally.
  - intros f p u x is_x. pose proof (unary_rule_sound f _ _ is_x) as quickly.
    cbn [dom_unary quick_domain]. destruct (unary_rule f u); [exact quickly|].
    now apply recognised_sound, laws, generally.
  - intros op p u v x y is_x is_y. pose proof (binary_rule_sound op _ _ _ _ is_x is_y) as quickly.
    cbn [dom_binary quick_domain]. destruct (binary_rule op u v); [exact quickly|].
    apply recognised_sound, laws; now apply generally.
  - intros p u x is_x. now apply recognised_sound, laws, generally.
  - intros r u v x y is_x is_y. apply (compare_sound _ _ _ _ laws); now apply generally.
  - intros. apply recognised_sound, laws.
  - easy.
Qed.

End QuickDomain.
