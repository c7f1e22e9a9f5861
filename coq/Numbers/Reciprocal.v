(** Exact division by a cyclotomic number of several terms, such as the [10 + 2 cos t] of a
    compact scheme. As in [Quotient], it guesses and multiplies back. Not trusted. *)
From Coq Require Import ZArith QArith Reals List.
From Coquelicot Require Import Complex.
From Certgen Require Import Numbers.Exponents Numbers.Roots Numbers.Polynomial Numbers.Quotient.
Import ListNotations.

Section Reciprocal.
Context (rs : roots).

(** Quotients of two terms, such as a sine. *)
Definition two_term_guesses (a b : poly) : list poly :=
  let leading a := map (fun t => mul rs [term_inverse t] (firstn 1 a)) b in
  flat_map (fun first => map (add first) (leading (sub a (mul rs first b)))) (leading a).

Definition galois_image (k : Z) (b : poly) : poly :=
  normalise rs (map (fun t => with_angle t (k * angle t mod order rs)) b).

Definition reduced_product (a b : poly) : poly :=
  map (fun t => with_weight t (Qred (weight t))) (mul rs a b).

(** The product of the other distinct conjugates of [b], which times [b] is rational. *)
Definition other_conjugates (b : poly) : poly :=
  let units :=
    filter (fun k => Z.gcd k (order rs) =? 1)%Z (tabulate (Z.to_nat (order rs)) (fun k => k)) in
  let distinct seen image := if existsb (equal image) seen then seen else image :: seen in
  let conjugates := fold_left distinct (map (fun k => galois_image k b) units) [b] in
  fold_left reduced_product (removelast conjugates) (rational 1).

Definition by_the_norm (a b : poly) : list poly :=
  let others := other_conjugates b in
  match reduced_product b others with
  | [norm] => [reduced_product (reduced_product [term_inverse norm] others) a]
  | _ => []
  end.

Definition thorough_quotient (a b : poly) : option poly :=
  let right := find (fun q => equal (mul rs q b) a) in
  match quotient rs a b, b with
  | None, first :: _ :: _ =>
      if forallb (fun t => veqb (powers t) (powers first)) b
      then match right (two_term_guesses a b) with
           | None => right (by_the_norm a b)
           | found => found
           end
      else None
  | found, _ => found
  end.

Lemma thorough_quotient_sound parameters point a b q : thorough_quotient a b = Some q ->
  value rs parameters point a = Cmult (value rs parameters point q) (value rs parameters point b).
Proof.
  assert (checked : forall guesses, find (fun q => equal (mul rs q b) a) guesses = Some q ->
    value rs parameters point a
    = Cmult (value rs parameters point q) (value rs parameters point b)).
  { intros guesses [_ same]%find_some. rewrite <- value_mul. symmetry. now apply equal_sound. }
  unfold thorough_quotient. destruct (quotient rs a b) eqn:plain.
  - intros [= <-]. now apply quotient_sound.
  - destruct b as [|first [|second rest]]; try discriminate.
    destruct (forallb _ _); [|discriminate].
    destruct (find _ (two_term_guesses _ _)) eqn:short; [intros [= ->]|]; eauto.
Qed.

End Reciprocal.
