(** Closed forms in the parameters and the wavenumbers, such as a chain's diagonal.
    [formula_value] gives a chain its meaning; the rest is not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Fourier.Sums.
From Certgen Require Import Numbers.Enclosure Numbers.Roots Numbers.Polynomial Numbers.Number
  Numbers.Elementary Numbers.ElementaryProof.
Import ListNotations.
Local Open Scope R_scope.

Inductive operation := Sum | Difference | Product | Ratio.

Inductive real_function := CosineOf | SineOf | RootOf.

Inductive formula :=
| Integer (z : Z)
| Pi
| Imaginary
| Param (position : nat)
| Wavenumber (axis : nat)
| Negate (a : formula)
| Combine (op : operation) (a b : formula)
| Raise (a : formula) (n : nat)
| Apply (f : real_function) (a : formula)
| IfZero (test yes no : formula).

Declare Scope formula_scope.
Delimit Scope formula_scope with formula.
Bind Scope formula_scope with formula.
Coercion Integer : Z >-> formula.
Notation "- a" := (Negate a) : formula_scope.
Infix "+" := (Combine Sum) : formula_scope.
Infix "-" := (Combine Difference) : formula_scope.
Infix "*" := (Combine Product) : formula_scope.
Infix "/" := (Combine Ratio) : formula_scope.
Infix "^" := Raise : formula_scope.

Definition apply_function (f : real_function) : R -> R :=
  match f with CosineOf => cos | SineOf => sin | RootOf => sqrt end.

Definition if_zero {A : Type} (z : C) (yes no : A) : A := if Req_EM_T (Cmod z) 0 then yes else no.

Fixpoint formula_value (parameters : list R) (wavenumbers : list Z) (f : formula) : C :=
  let value := formula_value parameters wavenumbers in
  match f with
  | Integer z => IZR z
  | Pi => PI
  | Imaginary => Ci
  | Param i => nth i parameters 0
  | Wavenumber axis => IZR (nth axis wavenumbers 0%Z)
  | Negate a => Copp (value a)
  | Combine op a b =>
      match op with Sum => Cplus | Difference => Cminus | Product => Cmult | Ratio => Cdiv end
        (value a) (value b)
  | Raise a n => Nat.iter n (Cmult (value a)) 1
  | Apply g a => apply_function g (Re (value a))
  | IfZero test yes no => if_zero (value test) (value yes) (value no)
  end.

(** * Real formulas, which unfold to the terms of a statement *)

Fixpoint real_value (parameters : list R) (f : formula) : R :=
  let value := real_value parameters in
  match f with
  | Integer z => IZR z
  | Pi => PI
  | Param i => nth i parameters 0
  | Negate a => - value a
  | Combine op a b =>
      match op with Sum => Rplus | Difference => Rminus | Product => Rmult | Ratio => Rdiv end
        (value a) (value b)
  | Raise a n => value a ^ n
  | Apply g a => apply_function g (value a)
  | Imaginary | Wavenumber _ | IfZero _ _ _ => 0
  end.

Fixpoint real_formula (f : formula) : bool :=
  match f with
  | Integer _ | Pi | Param _ => true
  | Negate a | Raise a _ | Apply _ a => real_formula a
  | Combine _ a b => real_formula a && real_formula b
  | Imaginary | Wavenumber _ | IfZero _ _ _ => false
  end.

Lemma RtoC_quotient x y : RtoC (x / y) = Cdiv x y.
Proof.
  destruct (Req_dec y 0) as [->|nonzero]; [|now apply RtoC_div].
  unfold Cdiv, Cinv, Rdiv. complex_parts; rewrite ?Rinv_0; ring.
Qed.

Lemma real_formula_value parameters wavenumbers f :
  real_formula f = true -> formula_value parameters wavenumbers f = real_value parameters f.
Proof.
  induction f as [| | | | |a IH|op a IHa b IHb|a IH n|g a IH|]; try easy;
    cbn [real_formula formula_value real_value].
  - intros ->%IH. now rewrite RtoC_opp.
  - intros [->%IHa ->%IHb]%andb_prop.
    destruct op; now rewrite ?RtoC_plus, ?RtoC_minus, ?RtoC_mult, ?RtoC_quotient.
  - intros ->%IH. induction n as [|n IHn]; [reflexivity|]. cbn [pow]. now rewrite RtoC_mult, <- IHn.
  - now intros ->%IH.
Qed.

(** * Computing a formula *)

(** One case of a run: exact numbers for the parameters. *)
Record setting :=
  Setting { setting_roots :> roots; radicals : list radical; arguments : list number }.

Definition describes (s : setting) (parameters : list R) : Prop :=
  forall i a, nth_error (arguments s) i = Some a -> is_real s parameters a (nth i parameters 0).

Fixpoint compute (s : setting) (wavenumbers : list Z) (f : formula) : option number :=
  let compute := compute s wavenumbers in
  match f with
  | Integer z => Some (of_Z z)
  | Pi => Some (pi_times 1)
  | Imaginary => Some (whole (imaginary_unit s))
  | Param i => nth_error (arguments s) i
  | Wavenumber axis => Some (of_Z (nth axis wavenumbers 0%Z))
  | Negate a => option_map number_opp (compute a)
  | Combine op a b =>
      do x <- compute a; do y <- compute b;
      match op with
      | Sum => Some (number_add s x y)
      | Difference => Some (number_sub s x y)
      | Product => Some (number_mul s x y)
      | Ratio => number_div s x y
      end
  | Raise a n => option_map (fun x => number_pow s x n) (compute a)
  | Apply g a =>
      do x <- compute a;
      match g with
      | CosineOf => number_cos s x
      | SineOf => number_sin s x
      | RootOf => number_sqrt s (radicals s) x
      end
  | IfZero test yes no =>
      do x <- compute test;
      if number_is_zero x then compute yes else if number_nonzero s x then compute no else None
  end.

Theorem compute_sound s parameters wavenumbers f :
  describes s parameters ->
  forall a,
    compute s wavenumbers f = Some a ->
    denotes s parameters a (formula_value parameters wavenumbers f).
Proof.
  intros described.
  induction f as [z| | |i|axis|f IH|op f IHf g IHg|f IH n|g f IH|test IH yes IHyes no IHno];
    intros a; cbn [compute formula_value].
  - intros <-%Some_injective. apply of_Z_sound.
  - intros <-%Some_injective. apply pi_times_sound. rewrite Q2R_1. ring.
  - intros <-%Some_injective. apply whole_sound. intros point. apply value_imaginary_unit.
  - apply described.
  - intros <-%Some_injective. apply of_Z_sound.
  - destruct (compute s wavenumbers f); [|easy]. intros <-%Some_injective.
    now apply number_opp_sound, IH.
  - destruct (compute s wavenumbers f) as [x|], (compute s wavenumbers g) as [y|]; try easy.
    specialize (IHf x eq_refl). specialize (IHg y eq_refl). destruct op.
    + intros <-%Some_injective. now apply number_add_sound.
    + intros <-%Some_injective. now apply number_sub_sound.
    + intros <-%Some_injective. now apply number_mul_sound.
    + now apply number_div_sound.
  - destruct (compute s wavenumbers f); [|easy]. intros <-%Some_injective.
    now apply number_pow_sound, IH.
  - destruct (compute s wavenumbers f) as [x|]; [|easy]. specialize (IH x eq_refl). destruct g.
    + now apply number_cos_sound.
    + now apply number_sin_sound.
    + now apply number_sqrt_sound.
  - destruct (compute s wavenumbers test) as [x|]; [|easy]. specialize (IH x eq_refl).
    unfold if_zero.
    destruct (number_is_zero x) eqn:zero.
    + rewrite (number_is_zero_sound _ _ _ _ IH zero), Cmod_0.
      destruct (Req_EM_T 0 0); [apply IHyes|easy].
    + destruct (number_nonzero s x) eqn:nonzero; [|easy].
      destruct (Req_EM_T _ 0) as [vanishes%Cmod_eq_0|_]; [|apply IHno].
      now apply (number_nonzero_sound _ _ _ _ IH) in nonzero.
Qed.
