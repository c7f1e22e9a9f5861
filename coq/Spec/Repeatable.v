(** What [\machine] means: one IEEE-754 run, side by side with exact execution. Trusted.

    The formats and the rounding are those of [C/Ieee.v]. There a value is the set of what any run
    may hold, and two reads of one cell may take different members. That makes the error of
    [v[i] + r * (v[i-1] - 2 * v[i] + v[i+1])] grow exponentially, which it does in no run.

    Here a value is the result of one operation, before and after rounding. Each operation takes
    either form of each operand, which covers fused multiply-add. The [machine] decides which, from
    the operation and the operands. So this assumes that one operation on the same two values is
    fused in the same way wherever it occurs. A machine that fuses nothing always meets that. *)
From Coq Require Import ZArith QArith Reals List.
From Certgen Require Import C.Syntax C.Memory C.Semantics C.Exact Spec.Call Spec.Rounding.
Import ListNotations.
Local Open Scope R_scope.

(** [Lost] is an infinity, a NaN, a result of libm, or anything that is computed from one. *)
Inductive number := Finite (in_exact_run unrounded rounded : R) | Lost.

Record machine := {
  (** Whether an operation takes its operand at this position unrounded. *)
  fuses : operation -> precision -> list number -> nat -> bool;
  (** Statements quantify over these, so no bound holds of a [Lost] number. All of them read
      alike, so a claim that only compares two does not say that they are finite. *)
  lost_meant : R; lost_held : R }.

Definition meant (m : machine) (x : number) : R :=
  match x with Finite exact _ _ => exact | Lost => lost_meant m end.

Definition held (m : machine) (x : number) : R :=
  match x with Finite _ _ rounded => rounded | Lost => lost_held m end.

(** * Operations *)

Definition given (x : R) : number := Finite x x x.

Definition rounding (p : precision) (exact unrounded : R) : number :=
  match only_if (~ overflows p unrounded) (Finite exact unrounded (nearest p unrounded)) with
  | Some x => x
  | None => Lost
  end.

(** An argument, or a converted integer. *)
Definition received (p : precision) (x : R) : number := rounding p x x.

Definition written (p : precision) (digits : Q) (exact : constant) : number :=
  rounding p (constant_value exact) (Q2R digits).

Definition result (o : operation) (p : precision) (exact unrounded : option R) : number :=
  match from_libm o, exact, unrounded with
  | false, Some x, Some y => rounding p x y
  | _, _, _ => Lost
  end.

Definition unary (m : machine) (f : real_fn) (p : precision) (x : number) : number :=
  match x with
  | Finite exact unrounded rounded =>
      let a := if fuses m (Unary f) p [x] 0 then unrounded else rounded in
      result (Unary f) p (exact_unary f exact) (exact_unary f a)
  | Lost => Lost
  end.

Definition binary (m : machine) (op : real_op) (p : precision) (x y : number) : number :=
  match x, y with
  | Finite exact unrounded rounded, Finite exact' unrounded' rounded' =>
      let a := if fuses m (Binary op) p [x; y] 0 then unrounded else rounded in
      let b := if fuses m (Binary op) p [x; y] 1 then unrounded' else rounded' in
      result (Binary op) p (exact_binary op exact exact') (exact_binary op a b)
  | _, _ => Lost
  end.

(** A run that compares two reals, or makes one an integer, has no result. *)
Definition arithmetic_on (m : machine) : arithmetic number := {|
  real_zero := given 0;
  real_literal p digits exact := Some (written p digits exact);
  real_of_int p z := Some (received p (IZR z));
  real_truncate _ := None;
  real_unary f p x := Some (unary m f p x);
  real_binary op p x y := Some (binary m op p x y);
  real_compare _ _ _ := None |}.

(** * Calls. Memory holds the same numbers in both executions, and an argument may be rounded. *)

Definition given_segment (s : segment R) : segment number :=
  Segment (cell_type s) (first s) (stride s) (count s) (fun i => map_value given (cell s i)).

Definition given_object (o : object R) : object number :=
  Object (object_kind o) (object_size o) (map given_segment (segments o)).

Fixpoint received_arguments (types : list scalar) (arguments : list (value R)) :=
  match arguments with
  | [] => []
  | v :: rest =>
      map_value match types with Treal p :: _ => received p | _ => given end v
        :: received_arguments (tl types) rest
  end.

(** Nothing is known of a callback's rounding, so a run that calls one has no result. *)
Definition given_world (w : world R) : world number :=
  {| callback _ _ := None; input name i := given (input w name i); choice := choice w |}.

Definition lost_junk (j : junk R) : junk number :=
  {| junk_real _ := Lost; junk_int := junk_int j |}.

(** [ensures], of the run on [m]. [types] are the parameters' types. *)
Definition run_ensures (m : machine) (w : world R) (j : junk R) (types : list scalar)
    (c : call R) (at_ : point) (claim : scene number -> Prop) : Prop :=
  ensures (arithmetic_on m) (given_world w) (lost_junk j)
    (Call (call_program c) (call_setup c) (call_function c)
       (received_arguments types (call_arguments c)) (map given_object (call_objects c)))
    at_ claim.
