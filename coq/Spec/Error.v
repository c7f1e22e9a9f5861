(** What [\lipschitz], [\derivative_bound], [\error] and [\error_between] mean, on one axis.
    Trusted. *)
From Coq Require Import ZArith Reals List.
From Coquelicot Require Import Hierarchy Derive RInt Complex.
From Certgen Require Import Spec.Fourier Spec.Equation.
Import ListNotations.
Local Open Scope R_scope.

(** * The functions that an input may sample *)

Definition full_period (a : axis) : R :=
  match axis_boundary a with Periodic => axis_length a | _ => 2 * axis_length a end.

(** [F] meets the boundary conditions, and is continued beyond the ends as they imply: oddly
    across a Dirichlet wall, so that it is 0 there, and evenly across a Neumann one. *)
Definition continues (a : axis) (F : R -> R) : Prop :=
  (forall x, F (x + full_period a) = F x) /\
  match axis_boundary a with
  | Periodic => True
  | Dirichlet => forall x, F (- x) = - F x
  | Neumann => forall x, F (- x) = F x
  end.

Definition lipschitz (K : R) (F : R -> R) : Prop :=
  forall x y, Rabs (F x - F y) <= K * Rabs (x - y).

(** The [p]-th derivative is at most [M] in size, in the weak sense that the one before it is
    [M]-Lipschitz. [\lipschitz(g) <= K] is the case [p = 1]. *)
Fixpoint derivative_bound (p : nat) (M : R) (F : R -> R) : Prop :=
  match p with
  | 0%nat => False
  | 1%nat => lipschitz M F
  | S lower => exists F', (forall x, is_derive F x (F' x)) /\ derivative_bound lower M F'
  end.

(** [g] samples [G], which meets the boundary conditions and each of the [bounds]. *)
Definition admissible (a : axis) (bounds : list (nat * R)) (g : vector) (G : R -> R) : Prop :=
  (forall j, (0 <= j < axis_points a)%Z -> g [j] = RtoC (G (coordinate a j))) /\
  continues a G /\ Forall (fun bound => derivative_bound (fst bound) (snd bound) G) bounds.

(** * The true solution *)

Definition differentiable_for (P : operator) (F : R -> R) : Prop :=
  Forall (fun term => forall m x, (m <= hd 0 (snd term))%nat -> ex_derive_n F m x) P.

Definition applied (P : operator) (F : R -> R) (x : R) : R :=
  fold_right (fun term sum => fst term * Derive_n F (hd 0%nat (snd term)) x + sum) 0 P.

(** If [on_output] sends constants to zero, then [G] loses its mean and [U] has none. The mean
    is over a full period, so on a Dirichlet axis there is none to lose. *)
Definition true_solution (on_output on_input : operator) (a : axis) (G U : R -> R) : Prop :=
  let drops_mean := applied on_output (fun _ => 1) 0 = 0 in
  exists mean,
    (drops_mean ->
     is_RInt G 0 (full_period a) (mean * full_period a) /\ is_RInt U 0 (full_period a) 0) /\
    (~ drops_mean -> mean = 0) /\
    continues a U /\ differentiable_for on_output U /\
    differentiable_for on_input (fun x => G x - mean) /\
    forall x, applied on_output U x = applied on_input (fun x => G x - mean) x.

(** For every function that [g] may sample there is a true solution, and each is [close]. *)
Definition true_solutions (on_output on_input : operator) (a : axis) (bounds : list (nat * R))
    (g : vector) (close : (R -> R) -> Prop) : Prop :=
  forall G, admissible a bounds g G ->
    (exists U, true_solution on_output on_input a G U) /\
    forall U, true_solution on_output on_input a G U -> close U.

(** * Distances from it. [holds index z] says that the output may hold [z] at [index]. *)

Definition errors_at_points (a : axis) (holds : list Z -> C -> Prop) (small : R -> Prop)
    (U : R -> R) :=
  forall j z, (0 <= j < axis_points a)%Z -> holds [j] z -> small (Cmod (z - U (coordinate a j))%C).

(** The output, with one more point at each end as the boundary conditions give it. *)
Definition holds_padded (a : axis) (holds : list Z -> C -> Prop) (j : Z) (z : C) : Prop :=
  let n := axis_points a in
  match axis_boundary a with
  | Periodic => holds [j mod n]%Z z
  | Dirichlet => if ((0 <=? j) && (j <? n))%Z%bool then holds [j] z else z = RtoC 0
  | Neumann => holds [Z.max 0 (Z.min j (n - 1))] z
  end.

(** Along the straight line from each point to the next. These lines cover the whole axis. *)
Definition errors_between (a : axis) (holds : list Z -> C -> Prop) (small : R -> Prop)
    (U : R -> R) :=
  forall j t y z, (-1 <= j < axis_points a)%Z -> 0 <= t <= 1 ->
    holds_padded a holds j y -> holds_padded a holds (j + 1) z ->
    small (Cmod (RtoC (1 - t) * y + t * z - U (coordinate a j + t * spacing a)%R)%C).
