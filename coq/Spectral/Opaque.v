(** Reals of which at most the sign is known: enough to run the code around a solver, which
    fills in an example or measures an error. Not trusted. *)
From Coq Require Import ZArith Reals Lra.
From Certgen Require Import C.Syntax C.Semantics C.Exact Eval.Domain Numbers.ElementaryProof.
Local Open Scope R_scope.

Inductive sign_class := AnySign | NonNegative | Positive.

Definition in_class (c : sign_class) (x : R) : Prop :=
  match c with AnySign => True | NonNegative => 0 <= x | Positive => 0 < x end.

Definition weaker (a b : sign_class) : sign_class :=
  match a, b with
  | AnySign, _ | _, AnySign => AnySign
  | Positive, Positive => Positive
  | _, _ => NonNegative
  end.

Definition stronger (a b : sign_class) : sign_class :=
  match a, b with
  | Positive, _ | _, Positive => Positive
  | AnySign, AnySign => AnySign
  | _, _ => NonNegative
  end.

Definition class_unary (f : real_fn) (c : sign_class) : option sign_class :=
  match f, c with
  | Fconvert, _ | Fsqrt, (NonNegative | Positive) => Some c
  | Fabs, _ => Some (stronger c NonNegative)
  | (Fexp | Fcosh), _ => Some Positive
  | (Flog | Flog2 | Flog10), Positive => Some AnySign
  | (Fsqrt | Ftan | Fasin | Facos | Flog | Flog2 | Flog10), _ => None
  | _, _ => Some AnySign
  end.

Definition class_binary (op : real_op) (a b : sign_class) : option sign_class :=
  match op, a, b with
  | Fadd, _, _ => Some match weaker a b with AnySign => AnySign | _ => stronger a b end
  | (Fmul | Fmin), _, _ | Fdiv, _, Positive => Some (weaker a b)
  | Fmax, _, _ => Some (stronger a b)
  | Fhypot, _, _ => Some NonNegative
  | (Fsub | Fatan2), _, _ | Fpow, Positive, _ | Fmod, _, Positive => Some AnySign
  | _, _, _ => None
  end.

Definition class_power (c : sign_class) (k : Z) : option sign_class :=
  match c, k with
  | Positive, _ => Some Positive
  | _, Zneg _ => None
  | _, Zpos (xO _) => Some NonNegative
  | _, _ => Some AnySign
  end.

Lemma weaker_sound a b x : in_class a x \/ in_class b x -> in_class (weaker a b) x.
Proof. destruct a, b; simpl; intros [|]; auto; lra. Qed.

Lemma class_unary_sound f c x :
  in_class c x -> simulates in_class (class_unary f c) (exact_unary f x).
Proof.
  pose proof (exp_pos x). pose proof (exp_pos (- x)).
  destruct f, c; cbn [class_unary exact_unary]; intros member; try exact I; simpl in member;
    rewrite ?provided_true by lra; apply simulates_some; simpl; unfold cosh;
    auto using Rabs_pos, sqrt_pos, sqrt_lt_R0; try apply Rabs_pos_lt; lra.
Qed.

Lemma class_binary_sound op a b x y :
  in_class a x -> in_class b y -> simulates in_class (class_binary op a b) (exact_binary op x y).
Proof.
  intros first second. destruct op; cbn [class_binary exact_binary].
  - apply simulates_some. destruct a, b; simpl in *; auto; lra.
  - now apply simulates_some.
  - apply simulates_some. destruct a, b; simpl in *; auto; nra.
  - destruct b; try exact I. simpl in second. rewrite unless_zero_nonzero by lra.
    apply simulates_some.
    apply Rinv_0_lt_compat in second. unfold Rdiv. destruct a; simpl in *; auto; nra.
  - destruct a; try exact I. simpl in first. unfold exact_power.
    rewrite unless_zero_nonzero, (provided_true (Rlt_dec 0 x)) by lra.
    destruct (Req_EM_T y _), (Rle_dec 0 y), (Req_EM_T x 0); try lra; now apply simulates_some.
  - unfold exact_atan2. destruct (compare_reals x 0), (compare_reals y 0); now apply simulates_some.
  - apply simulates_some. unfold Rmin. destruct (Rle_dec x y), a, b; simpl in *; auto; lra.
  - apply simulates_some. unfold Rmax. destruct (Rle_dec x y), a, b; simpl in *; auto; lra.
  - apply simulates_some, sqrt_pos.
  - destruct b; try exact I. simpl in second. rewrite unless_zero_nonzero by lra.
    now apply simulates_some.
Qed.

Lemma class_power_sound c x k :
  in_class c x -> simulates in_class (class_power c k) (exact_power x (IZR k)).
Proof.
  intros member. assert (even : forall p, 0 <= powerRZ x (Zpos p~0)).
  { intros p. cbn [powerRZ]. rewrite Pos2Nat.inj_xO, pow_mult. apply pow_le, pow2_ge_0. }
  destruct c.
  1, 2: destruct k as [|[]|]; try exact I; rewrite exact_power_integer by (now left);
    apply simulates_some; exact I || apply even.
  simpl in member. rewrite exact_power_integer by (right; lra).
  now apply simulates_some, powerRZ_lt.
Qed.
