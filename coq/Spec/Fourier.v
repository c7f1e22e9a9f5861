(** Vectors with any number of axes, and the discrete Fourier transform as a plain sum.
    Trusted. *)
From Coq Require Import ZArith Reals List.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Syntax Spec.Call.
Import ListNotations.

(** A shape is the list of the axes' lengths, and an index has one entry for each axis. *)
Definition vector := list Z -> C.

Definition inside (shape index : list Z) : Prop :=
  Forall2 (fun n i => (0 <= i < n)%Z) shape index.

Definition cell_count (shape : list Z) : Z := fold_right Z.mul 1%Z shape.

Definition equal_on (shape : list Z) (a b : vector) : Prop :=
  forall index, inside shape index -> a index = b index.

Fixpoint sum_below (n : nat) (f : Z -> C) : C :=
  match n with O => RtoC 0 | S m => Cplus (sum_below m f) (f (Z.of_nat m)) end.

Fixpoint sum_over (shape : list Z) (f : vector) : C :=
  match shape with
  | [] => f []
  | n :: rest => sum_below (Z.to_nat n) (fun i => sum_over rest (fun index => f (i :: index)))
  end.

(** [e^(2 pi i t)] *)
Definition turn (t : R) : C := (cos (2 * PI * t), sin (2 * PI * t)).

(** The sum of [j k / n] over the axes. *)
Fixpoint phase (shape j k : list Z) : R :=
  match shape, j, k with
  | n :: shape, a :: j, b :: k => (IZR a * IZR b / IZR n + phase shape j k)%R
  | _, _, _ => 0%R
  end.

(** [sign] is the sign of the exponent: a contract's [dft(a)] has [-1]. *)
Definition dft (sign : Z) (shape : list Z) (a : vector) : vector :=
  fun k => sum_over shape (fun j => Cmult (a j) (turn (IZR sign * phase shape j k))).

Definition idft (shape : list Z) (a : vector) : vector :=
  fun j => Cmult (/ IZR (cell_count shape))%R (dft 1 shape a j).

(** * Vectors that a contract names *)

(** Where the real part of each entry lies, and the imaginary part if there is one. *)
Record view := View {
  view_precision : precision;
  view_real : list Z -> place;
  view_imaginary : option (list Z -> place) }.

Definition vector_at (s : scene R) (v : view) : vector := fun index =>
  (real_at s (view_precision v) (view_real v index),
   match view_imaginary v with
   | Some imaginary => real_at s (view_precision v) (imaginary index)
   | None => 0%R
   end).

(** The position of an index in row-major order. *)
Fixpoint position (shape index : list Z) : Z :=
  match shape, index with
  | _ :: shape, i :: index => (i * cell_count shape + position shape index)%Z
  | _, _ => 0%Z
  end.

(** An [input] inside a body, from the world's [input] streams of the given names. *)
Definition vector_from (streams : ident -> Z -> R) (shape : list Z)
    (real : ident) (imaginary : option ident) : vector := fun index =>
  (streams real (position shape index),
   match imaginary with Some name => streams name (position shape index) | None => 0%R end).
