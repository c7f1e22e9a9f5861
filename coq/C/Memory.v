(** Values, and memory as numbered blocks that are addressed in bytes.
    Trusted. [V] is the type of floating-point values.

    A scalar can be read only at the type and offset at which it was written, or
    from bytes that were set to zero. *)
From Coq Require Import ZArith Bool.
From Certgen Require Import C.Syntax C.Integers.
Local Open Scope Z_scope.

Inductive value (V : Type) :=
| Vint (z : Z) | Vreal (x : V) | Vnull | Vpointer (block offset : Z) | Vfunction (f : ident).
Arguments Vint {V}. Arguments Vreal {V}. Arguments Vnull {V}.
Arguments Vpointer {V}. Arguments Vfunction {V}.

Definition size_of (t : scalar) : Z :=
  match t with
  | Tint i => int_bytes i
  | Treal Single => 4
  | Treal Double | Tpointer => 8
  | Treal Extended => 16
  end.

Scheme Equality for int_type.
Scheme Equality for precision.

Definition scalar_eqb (a b : scalar) : bool :=
  match a, b with
  | Tint s, Tint t => int_type_beq s t
  | Treal p, Treal q => precision_beq p q
  | Tpointer, Tpointer => true
  | _, _ => false
  end.

(** What a read of each type at each offset gives. *)
Definition contents (V : Type) := scalar -> Z -> option (value V).

(** Only a [Heap] block can be freed, and a [ReadOnly] one cannot be written. *)
Inductive storage := Heap | Declared | ReadOnly.

Record block (V : Type) := { size : Z; kind : storage; cells : contents V }.
Arguments size {V}. Arguments kind {V}. Arguments cells {V}.

(** A block's number is never used again, so a dangling pointer leads to [None]. *)
Record memory (V : Type) := { next_block : Z; blocks : Z -> option (block V) }.
Arguments next_block {V}. Arguments blocks {V}.

Section Memory.
Context {V : Type}.

Definition uninitialised : contents V := fun _ _ => None.

Definition zeros (zero : V) : contents V := fun t _ =>
  Some match t with Tint _ => Vint 0 | Treal _ => Vreal zero | Tpointer => Vnull end.

Definition only (t : scalar) (v : value V) : contents V := fun t' _ =>
  if scalar_eqb t' t then Some v else None.

(** Replaces [bytes] bytes from [start] on. A scalar that is partly replaced is lost. *)
Definition overwrite (old : contents V) (start bytes : Z) (new : contents V) : contents V :=
  fun t offset =>
    if (start <=? offset) && (offset + size_of t <=? start + bytes) then new t (offset - start)
    else if (offset + size_of t <=? start) || (start + bytes <=? offset) then old t offset
    else None.

Definition within (limit start bytes : Z) : bool :=
  (0 <=? start) && (0 <=? bytes) && (start + bytes <=? limit).

Definition aligned (t : scalar) (offset : Z) : bool := offset mod size_of t =? 0.

Definition set_block (m : memory V) (b : Z) (new : option (block V)) : memory V :=
  {| next_block := next_block m; blocks := fun b' => if b' =? b then new else blocks m b' |}.

(** The new block is number [next_block m]. *)
Definition allocate (m : memory V) (k : storage) (bytes : Z) : memory V :=
  {| next_block := next_block m + 1;
     blocks := blocks (set_block m (next_block m)
                         (Some {| size := bytes; kind := k; cells := uninitialised |})) |}.

Definition read (m : memory V) (b start bytes : Z) : option (contents V) :=
  match blocks m b with
  | Some old =>
      if within (size old) start bytes then Some (fun t offset => cells old t (start + offset))
      else None
  | None => None
  end.

Definition write (m : memory V) (b start bytes : Z) (new : contents V) : option (memory V) :=
  match blocks m b with
  | Some {| kind := ReadOnly |} | None => None
  | Some old =>
      if within (size old) start bytes
      then Some (set_block m b (Some {| size := size old; kind := kind old;
                                        cells := overwrite (cells old) start bytes new |}))
      else None
  end.

Definition load (m : memory V) (t : scalar) (b offset : Z) : option (value V) :=
  match blocks m b with
  | Some old =>
      if within (size old) offset (size_of t) && aligned t offset then cells old t offset else None
  | None => None
  end.

Definition store (m : memory V) (t : scalar) (b offset : Z) (v : value V) : option (memory V) :=
  if aligned t offset then write m b offset (size_of t) (only t v) else None.

Definition free (m : memory V) (b : Z) : option (memory V) :=
  match blocks m b with
  | Some {| kind := Heap |} => Some (set_block m b None)
  | _ => None
  end.

Definition freeze (m : memory V) (b : Z) : option (memory V) :=
  match blocks m b with
  | Some old =>
      Some (set_block m b (Some {| size := size old; kind := ReadOnly; cells := cells old |}))
  | None => None
  end.

Definition points_inside (m : memory V) (b offset : Z) : bool :=
  match blocks m b with Some old => within (size old) offset 1 | None => false end.

End Memory.
