(** The vocabulary in which a statement calls a function and reads its state.
    Trusted. *)
From Coq Require Import ZArith List Bool.
From Certgen Require Import C.Syntax C.Memory C.Semantics.
Import ListNotations.
Local Open Scope Z_scope.

(** * Memory on entry *)

(** [count] scalars, [stride] bytes apart, the first at byte [first]. *)
Record segment (V : Type) := Segment {
  cell_type : scalar; first : Z; stride : Z; count : Z; cell : Z -> value V }.
Arguments Segment {V}. Arguments cell_type {V}. Arguments first {V}.
Arguments stride {V}. Arguments count {V}. Arguments cell {V}.

(** A global, or what a pointer parameter points to. Bytes in no segment are uninitialised. *)
Record object (V : Type) := Object {
  object_kind : storage; object_size : Z; segments : list (segment V) }.
Arguments Object {V}. Arguments object_kind {V}. Arguments object_size {V}. Arguments segments {V}.

(** * Reading a state *)

(** An address, as a contract spells it. *)
Inductive place :=
| Start (block : Z)             (** of an object on entry *)
| Held (x : ident)              (** in a register *)
| Plus (p : place) (bytes : Z)
| Follow (p : place).           (** stored at [p] *)

(** What a contract reads at each place that holds nothing. Statements quantify over it. *)
Record junk (V : Type) := { junk_real : place -> V; junk_int : place -> Z }.
Arguments junk_real {V}. Arguments junk_int {V}.

(** A state as a contract sees it. On exit, registers 1, 2, ... hold the result's scalars. *)
Record scene (V : Type) := Scene {
  scene_junk : junk V; scene_regs : registers V; scene_mem : memory V }.
Arguments Scene {V}. Arguments scene_junk {V}. Arguments scene_regs {V}. Arguments scene_mem {V}.

Section Call.
Context {V : Type}.

Definition real_array (k : storage) (p : precision) (length : Z) (entries : Z -> V) : object V :=
  Object k (size_of (Treal p) * length)
    [Segment (Treal p) 0 (size_of (Treal p)) length (fun i => Vreal (entries i))].

Fixpoint segment_contents (all : list (segment V)) : contents V := fun t offset =>
  match all with
  | [] => None
  | s :: rest =>
      let i := (offset - first s) / stride s in
      if scalar_eqb t (cell_type s) && (offset =? first s + stride s * i)
         && (0 <=? i) && (i <? count s)
      then Some (cell s i) else segment_contents rest t offset
  end.

Definition block_of (o : object V) : block V :=
  {| size := object_size o; kind := object_kind o; cells := segment_contents (segments o) |}.

(** The objects become blocks 1, 2, ...: first the globals, then what the parameters reach. *)
Definition memory_of (objects : list (object V)) : memory V :=
  {| next_block := Z.of_nat (length objects) + 1;
     blocks := fun b =>
       if 0 <? b then option_map block_of (nth_error objects (Z.to_nat (b - 1))) else None |}.

Definition on_entry (j : junk V) (objects : list (object V)) : scene V :=
  Scene j no_registers (memory_of objects).

Definition fetch (m : memory V) (t : scalar) (address : option (value V)) : option (value V) :=
  match address with Some (Vpointer b offset) => load m t b offset | _ => None end.

Fixpoint locate (s : scene V) (p : place) : option (value V) :=
  match p with
  | Start b => Some (Vpointer b 0)
  | Held x => scene_regs s x
  | Plus base bytes =>
      match locate s base with
      | Some (Vpointer b offset) => Some (Vpointer b (offset + bytes))
      | _ => None
      end
  | Follow base => fetch (scene_mem s) Tpointer (locate s base)
  end.

Definition as_real (s : scene V) (p : place) (v : option (value V)) : V :=
  match v with Some (Vreal x) => x | _ => junk_real (scene_junk s) p end.

Definition as_int (s : scene V) (p : place) (v : option (value V)) : Z :=
  match v with Some (Vint z) => z | _ => junk_int (scene_junk s) p end.

Definition real_at (s : scene V) (t : precision) (p : place) : V :=
  as_real s p (fetch (scene_mem s) (Treal t) (locate s p)).

Definition int_at (s : scene V) (t : int_type) (p : place) : Z :=
  as_int s p (fetch (scene_mem s) (Tint t) (locate s p)).

Definition real_in (s : scene V) (x : ident) : V := as_real s (Held x) (scene_regs s x).

Definition int_in (s : scene V) (x : ident) : Z := as_int s (Held x) (scene_regs s x).

(** * Calls *)

(** [setup] runs the initialisers of the globals that keep their initial values. *)
Record call := Call {
  call_program : program;
  call_setup : stmt;
  call_function : ident;
  call_arguments : list (value V);
  call_objects : list (object V) }.

Definition initial_state (c : call) : state V :=
  {| regs := no_registers; mem := memory_of (call_objects c); observed := []; choices_made := 0 |}.

(** The call returns [results] in state [final], having done nothing undefined. *)
Definition returns (A : arithmetic V) (w : world V) (c : call)
    (results : list (value V)) (final : state V) : Prop :=
  exists ready definition locals o,
    exec A w (call_program c) (call_setup c) (initial_state c) Normal ready /\
    find_function (call_program c) (call_function c) = Some definition /\
    bind (parameters definition) (call_arguments c) no_registers = Some locals /\
    exec A w (call_program c) (body definition) (with_regs ready locals) o final /\
    results_of o = Some results.

(** Where a claim stands. *)
Inductive point := Exit | Inside (label : ident).

Definition scenes_at (at_ : point) (j : junk V) (results : list (value V)) (final : state V)
    : list (scene V) :=
  match at_ with
  | Exit => [Scene j (fun x => nth_error results (Nat.pred (Pos.to_nat x))) (mem final)]
  | Inside label =>
      map (fun seen => Scene j (fst (snd seen)) (snd (snd seen)))
          (filter (fun seen => Pos.eqb (fst seen) label) (observed final))
  end.

(** The call returns, it passes the point, and [claim] holds each time that it does. *)
Definition ensures (A : arithmetic V) (w : world V) (j : junk V) (c : call) (at_ : point)
    (claim : scene V -> Prop) : Prop :=
  exists results final,
    returns A w c results final /\
    scenes_at at_ j results final <> [] /\
    Forall claim (scenes_at at_ j results final).

End Call.
Arguments call : clear implicits.
