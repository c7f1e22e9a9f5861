(** Exact division of polynomials: guess, then multiply back. Not trusted. *)
From Coq Require Import ZArith QArith Reals List.
From Coquelicot Require Import Complex.
From Certgen Require Import Numbers.Exponents Numbers.Roots Numbers.Polynomial.
Import ListNotations.

Section Quotient.
Context (rs : roots).

(** The terms with the lowest powers: together, one cyclotomic coefficient. *)
Definition lowest_terms (p : poly) : poly :=
  match p with [] => [] | t :: _ => filter (fun s => veqb (powers s) (powers t)) p end.

(** [inverse] is that of [b]'s lowest terms. *)
Fixpoint long_division (fuel : nat) (a b inverse : poly) : poly :=
  match fuel, a with
  | S fuel, _ :: _ =>
      let step := mul rs inverse (lowest_terms a) in
      add step (long_division fuel (sub a (mul rs step b)) b inverse)
  | _, _ => []
  end.

Definition guesses (a b : poly) : list poly :=
  let lowest := lowest_terms b in
  let divide_by inverse := [long_division 12 a b inverse] in
  match lowest with
  | [t] => divide_by [term_inverse t]
  | _ => match mul rs lowest (conj rs lowest) with
         | [norm] => divide_by (mul rs [term_inverse norm] (conj rs lowest))
         | _ => map (fun t => mul rs [term_inverse t] (firstn 1 a)) lowest
         end
  end.

Definition quotient (a b : poly) : option poly :=
  find (fun q => equal (mul rs q b) a) (guesses a b).

Lemma quotient_sound parameters point a b q : quotient a b = Some q ->
  value rs parameters point a = Cmult (value rs parameters point q) (value rs parameters point b).
Proof.
  intros [_ checked]%find_some. rewrite <- value_mul. symmetry. now apply equal_sound.
Qed.

End Quotient.
