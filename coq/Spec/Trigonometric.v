(** FFTW's eight unnormalised cosine and sine transforms, as plain sums.
    Trusted. *)
From Coq Require Import ZArith Reals List.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier.
Import ListNotations.
Local Open Scope R_scope.

(** REDFT00, 10, 01, 11 and RODFT00, 10, 01, 11, in that order. *)
Inductive trigonometric := DCT1 | DCT2 | DCT3 | DCT4 | DST1 | DST2 | DST3 | DST4.

(** The factor of input [j] in output [k], at length [n]. [DCT1] needs [n >= 2]. *)
Definition trigonometric_entry (kind : trigonometric) (n j k : Z) : R :=
  let once_if (at_end : bool) := if at_end then 1 else 2 in
  let is_first := (j =? 0)%Z in
  let is_last := (j =? n - 1)%Z in
  let n := IZR n in let j := IZR j in let k := IZR k in
  match kind with
  | DCT1 => once_if (orb is_first is_last) * cos (PI * j * k / (n - 1))
  | DCT2 => 2 * cos (PI * (j + / 2) * k / n)
  | DCT3 => once_if is_first * cos (PI * j * (k + / 2) / n)
  | DCT4 => 2 * cos (PI * (j + / 2) * (k + / 2) / n)
  | DST1 => 2 * sin (PI * (j + 1) * (k + 1) / (n + 1))
  | DST2 => 2 * sin (PI * (j + / 2) * (k + 1) / n)
  | DST3 => once_if is_last * sin (PI * (j + 1) * (k + / 2) / n)
  | DST4 => 2 * sin (PI * (j + / 2) * (k + / 2) / n)
  end.

Fixpoint trigonometric_product (kinds : list trigonometric) (shape j k : list Z) : R :=
  match kinds, shape, j, k with
  | kind :: kinds, n :: shape, a :: j, b :: k =>
      trigonometric_entry kind n a b * trigonometric_product kinds shape j k
  | _, _, _, _ => 1
  end.

(** One kind of transform for each axis. *)
Definition r2r (kinds : list trigonometric) (shape : list Z) (a : vector) : vector :=
  fun k => sum_over shape (fun j => Cmult (a j) (trigonometric_product kinds shape j k)).

(** The same kind along every axis: a contract's [dct2(a)] is [transform DCT2 shape a]. *)
Definition transform (kind : trigonometric) (shape : list Z) (a : vector) : vector :=
  r2r (map (fun _ => kind) shape) shape a.
