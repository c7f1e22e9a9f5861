(** IEEE-754 execution, side by side with exact execution. Trusted.

    C does not fix one result: a compiler may fuse a product into a later sum, even across
    statements, and libm may be a little off. So a value carries the set of numbers that the
    machine may hold for it, and any operation may pass its result on rounded or unrounded.
    Rounding is to nearest, ties to even, with gradual underflow.

    An operation has no result if any possible run overflows or leaves the operation's domain.
    A comparison or a conversion to an integer has one only if all runs agree with exact
    execution, so all runs take the same path. *)
From Coq Require Import ZArith QArith Reals Rlogic.
From Flocq Require Import Core.
From Certgen Require Import C.Syntax C.Integers C.Semantics C.Exact.
Local Open Scope R_scope.

(** * Formats: binary32, binary64 and x87's 80 bits *)

Definition digits (p : precision) : Z :=
  match p with Single => 24 | Double => 53 | Extended => 64 end.

(** Finite numbers are below [2 ^ exponent_limit p]. *)
Definition exponent_limit (p : precision) : Z :=
  match p with Single => 128 | Double => 1024 | Extended => 16384 end.

(** The least positive number is [2 ^ least_exponent p]. *)
Definition least_exponent (p : precision) : Z := (3 - exponent_limit p - digits p)%Z.

Definition format (p : precision) : Z -> Z := FLT_exp (least_exponent p) (digits p).

Definition representable (p : precision) : R -> Prop := generic_format radix2 (format p).

Definition nearest (p : precision) : R -> R := round radix2 (format p) ZnearestE.

Definition last_place (p : precision) : R -> R := ulp radix2 (format p).

Definition overflows (p : precision) (x : R) : Prop :=
  bpow radix2 (exponent_limit p) <= Rabs (nearest p x).

(** * The mathematical library *)

Inductive operation := Unary (f : real_fn) | Binary (op : real_op).

(** The others are correctly rounded, or exact. *)
Definition from_libm (o : operation) : bool :=
  match o with
  | Unary (Fneg | Fconvert | Fabs | Fsqrt | Ffloor | Fceil | Fround | Ftrunc)
  | Binary (Fadd | Fsub | Fmul | Fdiv | Fmin | Fmax | Fmod) => false
  | _ => true
  end.

(** [maths o p y z]: a call of [o] whose true result is [y] may return [z]. *)
Definition libm := operation -> precision -> R -> R -> Prop.

(** These return the true result whenever their type can hold it: [cos 0], [pow 2 k]. *)
Definition exact_if_possible (o : operation) : bool :=
  match o with Unary (Fsin | Fcos | Fexp | Flog | Flog2) | Binary Fpow => true | _ => false end.

(** Results are within [ulps] units in the last place. *)
Definition libm_within (ulps : Z) (maths : libm) : Prop := forall o p y z, maths o p y z ->
  representable p z /\ Rabs (z - y) <= IZR ulps * last_place p y /\
  (exact_if_possible o = true -> representable p y -> z = y).

(** * Values and operations *)

Record tracked := Tracked { ideal : R; possible : R -> Prop }.

Definition exactly (x : R) : tracked := Tracked x (fun z => z = x).

Definition rounded_or_not (p : precision) (y z : R) : Prop := z = nearest p y \/ z = y.

Definition only_if {T : Type} (P : Prop) (result : T) : option T :=
  if sig_not_dec P then Some result else None.

Definition finite (p : precision) (x : tracked) : option tracked :=
  only_if (forall z, possible x z -> ~ overflows p z) x.

(** Zeros have no sign here. It would show only in [atan2], which is given no result there. *)
Definition unsigned_binary (op : real_op) (a b : R) : option R :=
  match op with
  | Fatan2 => do _ <- only_if (a <> 0 \/ 0 < b) tt; exact_binary op a b
  | _ => exact_binary op a b
  end.

Section Ieee.
Context (maths : libm).

Definition delivers (o : operation) (p : precision) : R -> R -> Prop :=
  if from_libm o then maths o p else rounded_or_not p.

(** [meant] is the result in exact execution. [true_results] are those for the operands that
    the machine may hold. *)
Definition operate (o : operation) (p : precision) (meant : option R)
    (true_results : option R -> Prop) :=
  do x <- meant;
  do _ <- only_if (~ true_results None) tt;
  finite p (Tracked x (fun z => exists y, true_results (Some y) /\ delivers o p y z)).

Definition ieee : arithmetic tracked := {|
  real_zero := exactly 0;
  real_literal p written meant :=
    finite p (Tracked (constant_value meant) (fun z => z = nearest p (Q2R written)));
  real_of_int p n := finite p (Tracked (IZR n) (rounded_or_not p (IZR n)));
  real_truncate x :=
    only_if (forall a, possible x a -> truncate a = truncate (ideal x)) (truncate (ideal x));
  real_unary f p x :=
    operate (Unary f) p (exact_unary f (ideal x))
      (fun y => exists a, possible x a /\ y = exact_unary f a);
  real_binary op p x y :=
    operate (Binary op) p (exact_binary op (ideal x) (ideal y))
      (fun r => exists a b, possible x a /\ possible y b /\ r = unsigned_binary op a b);
  real_compare r x y :=
    let holds a b := relation_holds r (compare_reals a b) in
    only_if (forall a b, possible x a -> possible y b -> holds a b = holds (ideal x) (ideal y))
      (holds (ideal x) (ideal y)) |}.

End Ieee.
