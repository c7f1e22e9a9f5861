(** What [\max_abs] and [\round_error] mean. Trusted. *)
From Coq Require Import ZArith Reals List.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Syntax C.Memory C.Semantics Spec.Call Spec.Fourier.
From Certgen Require Export C.Ieee.
Import ListNotations.
Local Open Scope R_scope.

Fixpoint max_below (n : nat) (f : Z -> R) : R :=
  match n with O => 0 | S m => Rmax (max_below m f) (f (Z.of_nat m)) end.

Fixpoint max_abs (shape : list Z) (a : vector) : R :=
  match shape with
  | [] => Cmod (a [])
  | n :: rest => max_below (Z.to_nat n) (fun i => max_abs rest (fun index => a (i :: index)))
  end.

(** * The machine's run of a call *)

Definition map_value {V W : Type} (f : V -> W) (v : value V) : value W :=
  match v with
  | Vint z => Vint z | Vreal x => Vreal (f x) | Vnull => Vnull
  | Vpointer b offset => Vpointer b offset | Vfunction g => Vfunction g
  end.

(** Memory holds the same numbers in both executions. *)
Definition tracked_segment (s : segment R) : segment tracked :=
  Segment (cell_type s) (first s) (stride s) (count s) (fun i => map_value exactly (cell s i)).

Definition tracked_object (o : object R) : object tracked :=
  Object (object_kind o) (object_size o) (map tracked_segment (segments o)).

(** An argument that its type cannot hold, as in [L == 0.1], may reach the machine rounded. *)
Definition handed (t : scalar) (x : R) : tracked :=
  match t with Treal p => Tracked x (rounded_or_not p x) | _ => exactly x end.

Fixpoint tracked_arguments (types : list scalar) (arguments : list (value R)) :=
  match arguments with
  | [] => []
  | v :: rest => map_value (handed (hd Tpointer types)) v :: tracked_arguments (tl types) rest
  end.

Definition tracked_call (types : list scalar) (c : call R) : call tracked :=
  Call (call_program c) (call_setup c) (call_function c)
    (tracked_arguments types (call_arguments c)) (map tracked_object (call_objects c)).

(** Nothing is known of a callback's rounding, so a run that calls one has no result. *)
Definition tracked_world (w : world R) : world tracked :=
  {| callback _ _ := None; input name i := exactly (input w name i); choice := choice w |}.

Definition tracked_junk (j : junk R) : junk tracked :=
  {| junk_real p := exactly (junk_real j p); junk_int := junk_int j |}.

(** [ensures], of the machine and exact execution together. [types] are the parameters' types. *)
Definition machine_ensures (maths : libm) (w : world R) (j : junk R) (types : list scalar)
    (c : call R) (at_ : point) (claim : scene tracked -> Prop) : Prop :=
  ensures (ieee maths) (tracked_world w) (tracked_junk j) (tracked_call types c) at_ claim.

(** * Errors *)

Definition real_part (s : scene tracked) (v : view) (index : list Z) : tracked :=
  real_at s (view_precision v) (view_real v index).

Definition imaginary_part (s : scene tracked) (v : view) (index : list Z) : tracked :=
  match view_imaginary v with
  | Some imaginary => real_at s (view_precision v) (imaginary index)
  | None => exactly 0
  end.

Definition ideal_vector (s : scene tracked) (v : view) : vector := fun index =>
  (ideal (real_part s v index), ideal (imaginary_part s v index)).

Definition may_hold (s : scene tracked) (v : view) (index : list Z) (z : C) : Prop :=
  possible (real_part s v index) (Re z) /\ possible (imaginary_part s v index) (Im z).

(** [\round_error(v) <= bound] is [round_errors s shape v (fun e => e <= bound)]. *)
Definition round_errors (s : scene tracked) (shape : list Z) (v : view) (small : R -> Prop)
    : Prop :=
  forall index z, inside shape index -> may_hold s v index z ->
    small (Cmod (Cminus z (ideal_vector s v index))).

(** The same, of one cell or a result. *)
Definition round_error (x : tracked) (small : R -> Prop) : Prop :=
  forall z, possible x z -> small (Rabs (z - ideal x)).
