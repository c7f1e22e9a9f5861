(** What [solves] means: the output samples the continuous solution of a linear equation with
    constant coefficients, whose right-hand side interpolates the input.
    Trusted. [Fourier/Uniqueness.v] proves that at most one output does. *)
From Coq Require Import ZArith Reals List.
From Coquelicot Require Import Hierarchy Derive Complex.
From Certgen Require Import Spec.Fourier.
Import ListNotations.
Local Open Scope R_scope.

(** * Differential operators *)

(** [x i] is the coordinate along axis [i], counted from 0. *)
Definition location := nat -> R.
Definition field := location -> C.

Definition moved (i : nat) (t : R) (x : location) : location :=
  fun other => if Nat.eqb other i then x other + t else x other.

(** Everywhere, [F] has a derivative along axis [i], and it is [F']. *)
Definition partial (i : nat) (F F' : field) : Prop := forall x,
  is_derive (fun t => Re (F (moved i t x))) 0 (Re (F' x)) /\
  is_derive (fun t => Im (F (moved i t x))) 0 (Im (F' x)).

(** Differentiating [F] along each axis of [path] in turn gives [D]. *)
Fixpoint partials (path : list nat) (F D : field) : Prop :=
  match path with
  | [] => forall x, D x = F x
  | i :: path => exists F', partial i F F' /\ partials path F' D
  end.

(** [path_of 0 [2; 1]] is [[0; 0; 1]]. *)
Fixpoint path_of (i : nat) (orders : list nat) : list nat :=
  match orders with [] => [] | order :: orders => repeat i order ++ path_of (S i) orders end.

(** A sum of terms: a coefficient, and the order of the derivative along each axis. *)
Definition operator := list (R * list nat).

(** The derivatives that [P] takes of [F] exist, and [P F = result]. *)
Fixpoint applies (P : operator) (F result : field) : Prop :=
  match P with
  | [] => forall x, result x = RtoC 0
  | (coefficient, orders) :: P => exists D others,
      partials (path_of 0 orders) F D /\ applies P F others /\
      forall x, result x = (coefficient * D x + others x)%C
  end.

(** * Grids and interpolation *)

Inductive boundary := Periodic | Dirichlet | Neumann.
Record axis := Axis { axis_boundary : boundary; axis_points : Z; axis_length : R }.

Definition shape_of (axes : list axis) : list Z := map axis_points axes.

Definition spacing (a : axis) : R :=
  match a with
  | Axis Dirichlet n L => L / (IZR n + 1)
  | Axis _ n L => L / IZR n
  end.

Definition coordinate (a : axis) (j : Z) : R :=
  match axis_boundary a with
  | Periodic => IZR j * spacing a
  | Dirichlet => (IZR j + 1) * spacing a
  | Neumann => (IZR j + / 2) * spacing a
  end.

Fixpoint grid_point (axes : list axis) (index : list Z) (i : nat) : R :=
  match axes, index with
  | a :: axes, j :: index => match i with O => coordinate a j | S i => grid_point axes index i end
  | _, _ => 0
  end.

Definition samples (axes : list axis) (F : field) (v : vector) : Prop :=
  equal_on (shape_of axes) v (fun index => F (grid_point axes index)).

(** The wavenumber of least size that the grid confuses with [k]. *)
Definition signed (n k : Z) : Z := if (2 * k <=? n)%Z then k else (k - n)%Z.

(** The [n] basis functions of an axis, for [0 <= k < n]. *)
Definition basis (a : axis) (k : Z) (t : R) : C :=
  match a with
  | Axis Periodic n L =>
      if (2 * k =? n)%Z then RtoC (cos (2 * PI * IZR k * t / L))
      else turn (IZR (signed n k) * t / L)
  | Axis Dirichlet n L => RtoC (sin (PI * (IZR k + 1) * t / L))
  | Axis Neumann n L => RtoC (cos (PI * IZR k * t / L))
  end.

Fixpoint basis_product (axes : list axis) (k : list Z) (x : location) : C :=
  match axes, k with
  | a :: axes, first :: k => (basis a first (x O) * basis_product axes k (fun i => x (S i)))%C
  | _, _ => RtoC 1
  end.

Definition interpolates (axes : list axis) (G : field) (g : vector) : Prop :=
  samples axes G g /\
  exists c : vector, forall x,
    G x = sum_over (shape_of axes) (fun k => c k * basis_product axes k x)%C.

Definition meets_boundary (i : nat) (a : axis) (U : field) : Prop :=
  match a with
  | Axis Periodic _ L => forall x, U (moved i L x) = U x
  | Axis Dirichlet _ L => forall x, x i = 0 \/ x i = L -> U x = RtoC 0
  | Axis Neumann _ L =>
      exists U', partial i U U' /\ forall x, x i = 0 \/ x i = L -> U' x = RtoC 0
  end.

Definition meets_boundaries (axes : list axis) (U : field) : Prop :=
  forall i a, nth_error axes i = Some a -> meets_boundary i a U.

(** * Modes *)

(** [e^(2 pi i f.x)]: the frequency [f] counts cycles per unit length, along each axis. *)
Fixpoint wave (f : list R) (x : location) : C :=
  match f with
  | [] => RtoC 1
  | first :: f => (turn (first * x O) * wave f (fun i => x (S i)))%C
  end.

(** A finite sum of waves, each with its amplitude. A sine or a cosine is two waves. *)
Definition series := list (C * list R).

Fixpoint total (s : series) (term : list R -> C) : C :=
  match s with
  | [] => RtoC 0
  | (amplitude, f) :: s => (amplitude * term f + total s term)%C
  end.

Definition field_of (s : series) : field := fun x => total s (fun f => wave f x).

Definition made_of (axes : list axis) (allowed : list R -> Prop) (s : series) : Prop :=
  Forall (fun term => length (snd term) = length axes /\ allowed (snd term)) s.

Definition annihilates (P : operator) (f : list R) : Prop := applies P (wave f) (fun _ => RtoC 0).

(** * Solutions *)

(** [on_output U = on_input G] at every real point, where [G] interpolates [g], once the modes
    that [on_output] sends to zero are dropped from both. *)
Definition solution (on_output on_input : operator) (axes : list axis) (g : vector) (U : series)
    : Prop :=
  exists (kept dropped : series) (both_sides : field),
    interpolates axes (field_of (kept ++ dropped)) g /\
    made_of axes (annihilates on_output) dropped /\
    made_of axes (fun f => ~ annihilates on_output f) (kept ++ U) /\
    applies on_output (field_of U) both_sides /\
    applies on_input (field_of kept) both_sides /\
    meets_boundaries axes (field_of U).

Definition solves (on_output on_input : operator) (axes : list axis) (g u : vector) : Prop :=
  exists U, solution on_output on_input axes g U /\ samples axes (field_of U) u.

(** The square of angular wavenumber times spacing, summed over the axes. *)
Fixpoint coarseness_squared (axes : list axis) (f : list R) : R :=
  match axes, f with
  | a :: axes, first :: f => (2 * PI * first * spacing a) ^ 2 + coarseness_squared axes f
  | _, _ => 0
  end.

(** Each mode of the solution may be off by a relative [c (wavenumber * spacing)^p]. *)
Definition solves_to_order (p : nat) (c : R) (on_output on_input : operator) (axes : list axis)
    (g u : vector) : Prop :=
  exists (U : series) (error : list R -> C),
    solution on_output on_input axes g U /\
    (forall f, Cmod (error f) <= c * sqrt (coarseness_squared axes f) ^ p) /\
    samples axes (fun x => total U (fun f => (1 + error f) * wave f x)%C) u.
