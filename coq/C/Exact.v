(** Exact execution: floating-point values are real numbers, and nothing is rounded.
    Trusted. An operation outside its mathematical domain has no result. *)
From Coq Require Import ZArith QArith Reals.
From Certgen Require Import C.Syntax C.Integers C.Semantics.
Local Open Scope R_scope.

Definition constant_value (c : constant) : R :=
  match c with
  | Rational q => Q2R q
  | PiPower q power => Q2R q * powerRZ PI power
  | Root q radicand => Q2R q * sqrt (Q2R radicand)
  | Cosine q => cos (Q2R q * PI)
  end.

Definition compare_reals (x y : R) : comparison :=
  match total_order_T x y with
  | inleft (left _) => Lt
  | inleft (right _) => Eq
  | inright _ => Gt
  end.

Definition floor (x : R) : Z := Int_part x.

Definition truncate (x : R) : Z := if Rle_dec 0 x then floor x else (- floor (- x))%Z.

Definition provided {P : Prop} (condition : {P} + {~ P}) (x : R) : option R :=
  if condition then Some x else None.

Definition unless_zero (divisor x : R) : option R := if Req_EM_T divisor 0 then None else Some x.

Definition exact_unary (f : real_fn) (x : R) : option R :=
  match f with
  | Fneg => Some (- x)
  | Fconvert => Some x
  | Fabs => Some (Rabs x)
  | Fsqrt => provided (Rle_dec 0 x) (sqrt x)
  | Fsin => Some (sin x)
  | Fcos => Some (cos x)
  | Ftan => unless_zero (cos x) (tan x)
  | Fasin => provided (Rle_dec (Rabs x) 1) (asin x)
  | Facos => provided (Rle_dec (Rabs x) 1) (acos x)
  | Fatan => Some (atan x)
  | Fsinh => Some (sinh x)
  | Fcosh => Some (cosh x)
  | Ftanh => Some (tanh x)
  | Fexp => Some (exp x)
  | Flog => provided (Rlt_dec 0 x) (ln x)
  | Flog2 => provided (Rlt_dec 0 x) (ln x / ln 2)
  | Flog10 => provided (Rlt_dec 0 x) (ln x / ln 10)
  | Ffloor => Some (IZR (floor x))
  | Fceil => Some (- IZR (floor (- x)))
  | Fround => Some (IZR (truncate (if Rle_dec 0 x then x + /2 else x - /2)))
  | Ftrunc => Some (IZR (truncate x))
  end.

Definition exact_power (x y : R) : option R :=
  if Req_EM_T y (IZR (floor y))
  then if Rle_dec 0 y then Some (powerRZ x (floor y)) else unless_zero x (powerRZ x (floor y))
  else if Req_EM_T x 0 then provided (Rlt_dec 0 y) 0
  else provided (Rlt_dec 0 x) (Rpower x y).

(** On the negative axis this is [pi], as for a [y] of [+0]. *)
Definition exact_atan2 (y x : R) : option R :=
  match compare_reals x 0, compare_reals y 0 with
  | Gt, _ => Some (atan (y / x))
  | Lt, Lt => Some (atan (y / x) - PI)
  | Lt, _ => Some (atan (y / x) + PI)
  | Eq, Gt => Some (PI / 2)
  | Eq, Lt => Some (- PI / 2)
  | Eq, Eq => Some 0
  end.

Definition exact_binary (op : real_op) (x y : R) : option R :=
  match op with
  | Fadd => Some (x + y)
  | Fsub => Some (x - y)
  | Fmul => Some (x * y)
  | Fdiv => unless_zero y (x / y)
  | Fpow => exact_power x y
  | Fatan2 => exact_atan2 x y
  | Fmin => Some (Rmin x y)
  | Fmax => Some (Rmax x y)
  | Fhypot => Some (sqrt (x * x + y * y))
  | Fmod => unless_zero y (x - y * IZR (truncate (x / y)))
  end.

Definition exact : arithmetic R := {|
  real_zero := 0;
  real_literal _ _ meant := Some (constant_value meant);
  real_of_int _ z := Some (IZR z);
  real_truncate x := Some (truncate x);
  real_unary f _ := exact_unary f;
  real_binary op _ := exact_binary op;
  real_compare r x y := Some (relation_holds r (compare_reals x y)) |}.
