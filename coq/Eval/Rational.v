(** The simplest domain: a real is a known fraction, or unknown. It runs programs on concrete
    data, to compare the semantics with a C compiler. Not trusted. *)
From Coq Require Import ZArith QArith Qabs Qreals Reals Lra Lia.
From Certgen Require Import C.Syntax C.Integers C.Semantics C.Exact Eval.Domain.

Definition fraction := option Q.

Definition is_fraction (a : fraction) (x : R) : Prop :=
  match a with Some q => x = Q2R q | None => True end.

Definition fraction_truncate (q : Q) : Z := Z.quot (Qnum q) (Zpos (Qden q)).

Definition fraction_unary (f : real_fn) (a : fraction) : option fraction :=
  match f with
  | Fneg => Some (option_map Qopp a)
  | Fconvert => Some a
  | Fabs => Some (option_map (fun q => if Qle_bool 0 q then q else - q) a)
  | Fsin | Fcos | Fatan | Fexp => Some None
  | _ => None
  end.

Definition fraction_binary (op : real_op) (a b : fraction) : option fraction :=
  let combine f := Some (do p <- a; do q <- b; Some (Qred (f p q))) in
  match op with
  | Fadd => combine Qplus
  | Fsub => combine Qminus
  | Fmul => combine Qmult
  | Fdiv => do q <- b; if Qeq_bool q 0 then None else combine Qdiv
  | _ => None
  end.

Definition rational : domain fraction := {|
  dom_zero := Some 0;
  dom_any := None;
  dom_join _ _ := None;
  dom_literal _ _ meant := Some match meant with Rational q => Some (Qred q) | _ => None end;
  dom_of_int _ z := Some (Some (inject_Z z));
  dom_of_range _ _ _ := Some None;
  dom_truncate := option_map fraction_truncate;
  dom_unary f _ := fraction_unary f;
  dom_binary op _ := fraction_binary op;
  dom_square _ a := fraction_binary Fmul a a;
  dom_compare r a b :=
    match a, b with Some p, Some q => Decided (relation_holds r (p ?= q)) | _, _ => Undecided end;
  dom_input _ _ := Some None;
  dom_callback _ _ := None |}.

Lemma Q2R_reduced q : Q2R (Qred q) = Q2R q.
Proof. apply Qeq_eqR, Qred_correct. Qed.

Lemma compare_fractions p q : compare_reals (Q2R p) (Q2R q) = (p ?= q).
Proof.
  unfold compare_reals.
  destruct (Qcompare_spec p q) as [order%Qeq_eqR|order%Qlt_Rlt|order%Qlt_Rlt],
    (total_order_T _ _) as [[]|]; reflexivity || lra.
Qed.

Lemma floor_fraction n d : floor (Q2R (n # d)) = (n / Zpos d)%Z.
Proof.
  unfold floor, Int_part. enough (up (Q2R (n # d)) = n / Zpos d + 1)%Z by lia.
  assert (whole : forall z, IZR z = Q2R (z # 1)) by (intros; unfold Q2R; cbn; lra).
  symmetry.
  apply up_tech; rewrite whole; [apply Qle_Rle | apply Qlt_Rlt]; unfold Qle, Qlt; cbn [Qnum Qden];
    Z.div_mod_to_equations; lia.
Qed.

Lemma truncate_fraction q : truncate (Q2R q) = fraction_truncate q.
Proof.
  unfold truncate, fraction_truncate. rewrite <- RMicromega.Q2R_0, <- Q2R_opp. destruct q as [n d].
  destruct (Rle_dec _ _) as [sign%Rle_Qle|sign%Rnot_le_lt%Rlt_Qlt]; unfold Qle, Qlt, Qopp in *;
    cbn [Qnum Qden] in *; rewrite floor_fraction, <- Z.quot_div_nonneg, ?Z.quot_opp_l by lia; lia.
Qed.

Lemma fraction_binary_sound op a b x y : is_fraction a x -> is_fraction b y ->
  simulates is_fraction (fraction_binary op a b) (exact_binary op x y).
Proof.
  intros left right. destruct op; try exact I; unfold fraction_binary, exact_binary.
  1-3: apply simulates_some; destruct a, b; try exact I; unfold is_fraction in *;
    now rewrite left, right, Q2R_reduced, ?Q2R_plus, ?Q2R_minus, ?Q2R_mult.
  destruct b as [q|]; [|exact I]. destruct (Qeq_bool q 0) eqn:zero; [exact I|].
  apply Qeq_bool_neq in zero. rewrite right. unfold unless_zero. destruct (Req_EM_T _ _).
  - exfalso. apply zero, eqR_Qeq. now rewrite RMicromega.Q2R_0.
  - apply simulates_some. destruct a; [|exact I]. unfold is_fraction in *.
    now rewrite left, Q2R_reduced, Q2R_div.
Qed.

Lemma fraction_unary_sound f a x : is_fraction a x ->
  simulates is_fraction (fraction_unary f a) (exact_unary f x).
Proof.
  intros known.
  destruct f; try exact I; apply simulates_some; try easy; (destruct a as [q|]; [|exact I]);
    rewrite known; cbn [option_map is_fraction].
  - now rewrite Q2R_opp.
  - pose proof RMicromega.Q2R_0. destruct (Qle_bool 0 q) eqn:sign.
    + apply Qle_bool_iff, Qle_Rle in sign. apply Rabs_pos_eq. lra.
    + rewrite Q2R_opp. apply Rabs_left, Rnot_le_lt. intros natural.
      enough (Qle_bool 0 q = true) by congruence. apply Qle_bool_iff, Rle_Qle. lra.
Qed.

Theorem rational_sound w : sound rational exact w is_fraction.
Proof.
  split; try easy; cbn -[Qred simulates].
  - symmetry. apply RMicromega.Q2R_0.
  - intros _ _ [q| | |]; apply simulates_some; try exact I. symmetry. apply Q2R_reduced.
  - intros _ z. apply simulates_some. unfold is_fraction, Q2R; cbn. lra.
  - intros. now apply simulates_some.
  - intros [q|] x known; [|exact I]. rewrite known, truncate_fraction. now apply simulates_some.
  - intros f _. apply fraction_unary_sound.
  - intros op _. apply fraction_binary_sound.
  - intros _ a x known. now apply (fraction_binary_sound Fmul).
  - intros r [p|] [q|] x y left right; cbn; eauto. now rewrite left, right, compare_fractions.
  - intros. now apply simulates_some.
Qed.
