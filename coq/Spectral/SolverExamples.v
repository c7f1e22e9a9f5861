(** Diagonals that [check_solver] accepts, each beside a near miss that it rejects. Not trusted. *)
From Coq Require Import ZArith QArith List.
From Certgen Require Import Spec.Equation Numbers.Roots Numbers.Polynomial Numbers.Number
  Numbers.Formula.
From Certgen Require Import Spectral.ModeCheck Spectral.Solver.
Import ListNotations.
Local Open Scope Z_scope.

(** Two positive parameters, and a ring of 16 points. *)
Definition positive_parameters : setting :=
  Setting (roots_of 4 []) [] [whole (monomial [0; 0; 1] 1); whole (monomial [0; 0; 0; 1] 1)].
Definition L := Param 0.
Definition speed := Param 1.
Definition k := Wavenumber 0.

Definition accepts (e : equation) (sign : Z) (entry : formula) : bool :=
  check_solver positive_parameters e sign entry (Integer 1 / Integer 16).

Definition derivative (order : nat) := [(Integer 1, [order])].
Definition ring (on_output on_input : list (formula * list nat)) :=
  Equation on_output on_input [((Periodic, 16), L)].
Definition poisson := ring (derivative 2) (derivative 0).

Definition slope : formula := Integer 2 * Pi * Imaginary * k / L.
Definition but_the_mean (entry : formula) := IfZero k (Integer 0) entry.
Definition spectral := but_the_mean (Integer 1 / slope ^ 2).
Definition three_point :=
  but_the_mean
    ((L / Integer 16) ^ 2 / (Integer 2 * Apply CosineOf (Pi * k / Integer 8) - Integer 2)).

Example spectral_poisson : accepts (poisson None) (-1) spectral = true.
Proof. now vm_compute. Qed.

Example wrong_sign : accepts (poisson None) (-1) (- spectral) = false.
Proof. now vm_compute. Qed.

Example mean_kept : accepts (poisson None) (-1) (IfZero k (Integer 1) spectral) = false.
Proof. now vm_compute. Qed.

Example three_points_are_inexact : accepts (poisson None) (-1) three_point = false.
Proof. now vm_compute. Qed.

Example second_order : accepts (poisson (Some (2%nat, 149 # 1000))) (-1) three_point = true.
Proof. now vm_compute. Qed.

Example constant_too_small : accepts (poisson (Some (2%nat, 148 # 1000))) (-1) three_point = false.
Proof. now vm_compute. Qed.

Example constant_above_one : accepts (poisson (Some (2%nat, 2 # 1))) (-1) three_point = false.
Proof. now vm_compute. Qed.

(** An odd derivative shows which way the first transform turns. *)
Example first_derivative : accepts (ring (derivative 0) (derivative 1) None) (-1) slope = true.
Proof. now vm_compute. Qed.

Example turned_the_other_way : accepts (ring (derivative 0) (derivative 1) None) 1 slope = false.
Proof. now vm_compute. Qed.

(** The highest mode is two waves, whose multipliers have a mean that is not zero. *)
Definition advection := ring (derivative 2 ++ [(speed, [1%nat])]) (derivative 0) None.
Definition advected := but_the_mean (Integer 1 / (slope ^ 2 + speed * slope)).

Example advection_diffusion : accepts advection (-1) advected = true.
Proof. now vm_compute. Qed.

Example highest_mode_zeroed :
  accepts advection (-1) (IfZero (k - Integer 8) (Integer 0) advected) = false.
Proof. now vm_compute. Qed.

(** Seven points between walls unfold into a ring of twice the length. *)
Definition between_walls (on_output on_input : list (formula * list nat)) :=
  Equation on_output on_input [((Dirichlet, 7), L / Integer 2)%formula] None.

Example dirichlet_poisson :
  accepts (between_walls (derivative 2) (derivative 0)) (-1) spectral = true.
Proof. now vm_compute. Qed.

Example slope_of_sines : accepts (between_walls (derivative 0) (derivative 1)) (-1) slope = false.
Proof. now vm_compute. Qed.
