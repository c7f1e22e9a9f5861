(** The short cuts at work. One that declines costs time and changes no verdict, so these
    examples run with no general operation to fall back on. Not trusted. *)
From Coq Require Import ZArith QArith List Uint63.
From Certgen Require Import C.Syntax C.Semantics Numbers.Roots Numbers.Polynomial Numbers.Number
  Numbers.Formula.
From Certgen Require Import Spectral.Indices Spectral.Coset Spectral.DirectSum Spectral.Form
  Spectral.Symbolic Spectral.Phase Spectral.Harmonic Spectral.Quick Spectral.Butterfly
  Spectral.QuickDomain Spectral.Run Spectral.CheckTransform.
Import ListNotations.
Local Open Scope Z_scope.

Definition P (real : bool) : plan :=
  transform_plan (Setting (roots_of 8 []) [] []) [32] real (Signal [] []).

Definition step : int := first_phase (P false).

Definition cosine (k : Z) : quick := turned One (Uint63.of_Z k * step).
Definition sine (k : Z) : quick := cosine (k - 8).

Section Transform.
Context (real : bool) (twiddle : Z -> Z).

Definition apply (op : real_op) (u v : option quick) : option quick :=
  do u <- u; do v <- v; binary_rule (P real) step op u v.

Definition entry (i : Z) : option quick * option quick :=
  let part factor := Some (recognise (P real) step (input_entry (P real) factor [i])) in
  (part (rational 1), if real then Some Zero else part (minus_i (P real))).

Definition butterfly (op : real_op) (k : Z) (even odd : option quick * option quick) :=
  let times f part := apply Fmul (Some (f (twiddle k))) part in
  (apply op (fst even) (apply Fsub (times cosine (fst odd)) (times sine (snd odd))),
   apply op (snd even) (apply Fadd (times cosine (snd odd)) (times sine (fst odd)))).

Fixpoint fft (depth : nat) (first apart : Z) :=
  match depth with
  | O => [entry first]
  | S depth =>
      let halves := combine (fft depth first (2 * apart)) (fft depth (first + apart) (2 * apart)) in
      let numbered := combine (range_from 0 (length halves)) halves in
      flat_map (fun op => map (fun '(k, (even, odd)) => butterfly op (k * apart) even odd) numbered)
        [Fadd; Fsub]
  end.

End Transform.

Definition completes (outputs : list (option quick * option quick)) : bool :=
  forallb (fun output => match output with (Some _, Some _) => true | _ => false end) outputs.

Example complex_and_real_transforms :
  map (fun real => completes (fft real Z.opp 5 0 1)) [false; true] = [true; true].
Proof. now vm_compute. Qed.

Example fifth_output :
  option_map fst (nth_error (fft false (fun k => k) 5 0 1) 5)
  = Some (Some (Part (Coefficient OnInput [Ripple 0 1 (5 * step)] [] 1) 0)).
Proof. now vm_compute. Qed.

Example wrong_twiddle : completes (fft false (fun k => if k =? 3 then 2 else k) 5 0 1) = false.
Proof. now vm_compute. Qed.

(** [c + (c * (cos t - 1) - s * sin t)] turns the twiddle by [t]. *)
Example twiddle_recurrence :
  let less_one :=
    match general (P false) step (cosine 1) with
    | Known a => Some (recognise (P false) step (Known (number_sub (P false) a (Number.of_Z 1))))
    | _ => None
    end in
  let apply := apply false in
  apply Fadd (Some (cosine 3))
    (apply Fsub (apply Fmul (Some (cosine 3)) less_one)
       (apply Fmul (Some (sine 3)) (Some (sine 1))))
  = Some (cosine 4).
Proof. now vm_compute. Qed.

(** The sum of [x j * w^(5 j)] over 11 points is one wave. With a term left out it is none. *)
Example direct_sum :
  let rs := roots_of 11 [] in
  let x := Extent 11 4 in
  let term j := Piece (single_point [x] [j]) (normalise rs [Term [] [] (20 * j) 1]) in
  let modes count :=
    option_map (fun p => map mode (weights p))
      (as_few_waves rs [x] (Signal [] []) 0 x (whole_grid [x]) (map term (range_from 0 count))) in
  (modes 11%nat, modes 10%nat) = (Some [[5]], None).
Proof. now vm_compute. Qed.
