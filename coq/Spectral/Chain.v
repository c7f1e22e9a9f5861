(** Operator chains: what a spectral routine computes, as a list of links in the order in
    which they act. These definitions give the theorem "the code equals the chain" its
    meaning. A claim's own statement does not depend on them. Not trusted. *)
From Coq Require Import ZArith Reals List.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Spec.Equation Spec.Trigonometric Fourier.Extension
  Numbers.Formula.
From Certgen Require Fourier.Inversion.
Import ListNotations.

Inductive link :=
| Dft (sign : Z)
| Trigonometric (kind : trigonometric)
| Diag (entry : formula)   (** of the signed wavenumbers *)
| HermitianDiag (entry : formula)
| Scale (factor : formula)
| RealPart.

Fixpoint wavenumbers (shape index : list Z) : list Z :=
  match shape, index with
  | n :: shape, k :: index => signed n k :: wavenumbers shape index
  | _, _ => []
  end.

Definition diagonal (parameters : list R) (shape : list Z) (entry : formula) : vector :=
  fun k => formula_value parameters (wavenumbers shape k) entry.

Definition apply_link (parameters : list R) (shape : list Z) (v : vector) (l : link) : vector :=
  match l with
  | Dft sign => dft sign shape v
  | Trigonometric kind => transform kind shape v
  | Diag entry => fun k => Cmult (diagonal parameters shape entry k) (v k)
  | HermitianDiag entry =>
      fun k => Cmult (Inversion.hermitian_part shape (diagonal parameters shape entry) k) (v k)
  | Scale factor => fun k => Cmult (formula_value parameters [] factor) (v k)
  | RealPart => fun k => Re (v k)
  end.

Definition apply_chain (parameters : list R) (shape : list Z) (chain : list link) (v : vector)
    : vector :=
  fold_left (apply_link parameters shape) chain v.

(** Along a Dirichlet axis the chain acts on the vector's odd extension, and along a Neumann
    axis on its even one. With periodic axes alone this is [apply_chain]. *)
Definition apply_with_walls (parameters : list R) (axes : list layout) (chain : list link)
    (v : vector) : vector :=
  fun j => apply_chain parameters (extended_shape axes) chain (extend axes v) (embed axes j).

Definition solver_chain (sign : Z) (entry factor : formula) : list link :=
  [Dft sign; Diag entry; Dft (- sign); Scale factor; RealPart].

(** Where a vector is complex. The equation's coefficients are real, so its diagonal is Hermitian,
    and an odd derivative sends the highest mode of an even axis to zero. *)
Definition complex_chain (sign : Z) (entry factor : formula) : list link :=
  [Dft sign; HermitianDiag entry; Dft (- sign); Scale factor].

Definition chain_between (real : bool) := if real then solver_chain else complex_chain.
