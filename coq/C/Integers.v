(** C's integer arithmetic on LP64, as gcc and clang define it. [None] is undefined behaviour.
    Trusted. *)
From Coq Require Import ZArith Bool.
From Certgen Require Import C.Syntax.
Local Open Scope Z_scope.

Definition int_bytes (t : int_type) : Z :=
  match t with
  | Boolean | I8 | U8 => 1 | I16 | U16 => 2 | I32 | U32 => 4 | I64 | U64 => 8
  end.

Definition is_signed (t : int_type) : bool :=
  match t with I8 | I16 | I32 | I64 => true | _ => false end.

Definition int_min (t : int_type) : Z :=
  match t with
  | I8 => -128 | I16 => -32768 | I32 => -2147483648 | I64 => -9223372036854775808
  | _ => 0
  end.

Definition int_max (t : int_type) : Z :=
  match t with
  | Boolean => 1
  | I8 => 127 | I16 => 32767 | I32 => 2147483647 | I64 => 9223372036854775807
  | U8 => 255 | U16 => 65535 | U32 => 4294967295 | U64 => 18446744073709551615
  end.

Definition fits (t : int_type) (z : Z) : bool := (int_min t <=? z) && (z <=? int_max t).

(** Conversion to [t]. A conversion to [_Bool] is written as a comparison instead. *)
Definition wrap (t : int_type) (z : Z) : Z :=
  if fits t z then z else int_min t + (z - int_min t) mod (int_max t - int_min t + 1).

(** Unsigned arithmetic wraps around; signed overflow is undefined. *)
Definition int_result (t : int_type) (z : Z) : option Z :=
  if fits t z then Some z else if is_signed t then None else Some (wrap t z).

Definition shift_allowed (t : int_type) (count : Z) : bool :=
  (0 <=? count) && (count <? 8 * int_bytes t).

Definition int_binary (op : int_op) (t : int_type) (a b : Z) : option Z :=
  match op with
  | Iadd => int_result t (a + b)
  | Isub => int_result t (a - b)
  | Imul => int_result t (a * b)
  | Idiv => if b =? 0 then None else int_result t (Z.quot a b)
  | Irem => if b =? 0 then None else if fits t (Z.quot a b) then Some (Z.rem a b) else None
  | Iand => Some (Z.land a b)
  | Ior => Some (Z.lor a b)
  | Ixor => Some (Z.lxor a b)
  | Ishl => if shift_allowed t b && (0 <=? a) then int_result t (Z.shiftl a b) else None
  | Ishr => if shift_allowed t b then Some (Z.shiftr a b) else None
  end.

(** Whether [r] holds between two things that compare as [c]. *)
Definition relation_holds (r : relation) (c : comparison) : bool :=
  match r, c with
  | (Ceq | Cle | Cge), Eq | (Cne | Clt | Cle), Lt | (Cne | Cgt | Cge), Gt => true
  | _, _ => false
  end.
