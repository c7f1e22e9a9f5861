(** Smooth functions, their derivatives and their integrals, as contracts name them.
    Trusted: the definitions. The lemma at the end shows that a named integral exists.

    A function of several variables is given together with its partial derivatives:
    [u [1; 2]%nat [t; x]] is [u] differentiated once in [t] and twice in [x], and
    [u [0; 0]%nat [t; x]] is [u] itself. [smooth] ties the members of this family together, so
    every derivative that a contract may name exists. By Schwarz's theorem each function with [p]
    continuous derivatives gives such a family, so a claim about all families covers them all. *)
From Coq Require Import Reals Arith List.
From Coquelicot Require Import Hierarchy Continuity Derive RInt.
Import ListNotations.
Local Open Scope R_scope.

(** From the order of differentiation in each variable, and the point, to the value. *)
Definition partials := list nat -> list R -> R.

Definition jointly_continuous (g : list R -> R) (x : list R) : Prop :=
  forall epsilon, 0 < epsilon -> exists delta, 0 < delta /\
    forall y, Forall2 (fun a b => Rabs (b - a) < delta) x y -> Rabs (g y - g x) < epsilon.

(** [C(p) real f(...)], with [arity] arguments. *)
Record smooth (arity p : nat) (f : partials) : Prop := {
  (** In the variable that stands between [first] and [last], order [k + 1] is the derivative
      of order [k]. *)
  smooth_derivative : forall before k after first x last,
    length before = length first -> length after = length last ->
    length (first ++ x :: last) = arity -> (list_sum (before ++ k :: after) < p)%nat ->
    is_derive (fun s => f (before ++ k :: after) (first ++ s :: last)) x
              (f (before ++ S k :: after) (first ++ x :: last));
  smooth_continuous : forall orders x,
    length orders = arity -> length x = arity -> (list_sum orders <= p)%nat ->
    jointly_continuous (f orders) x }.

(** [\int(f, a, b)]. *)
Definition integral (f : partials) (a b : R) : R := RInt (fun x => f [0%nat] [x]) a b.

Lemma smooth_continuous_1 p f x : smooth 1 p f -> continuous (fun s => f [0%nat] [s]) x.
Proof.
  intros is_smooth. apply filterlim_locally. intros [epsilon positive].
  destruct (smooth_continuous _ _ _ is_smooth [0%nat] [x] eq_refl eq_refl (Nat.le_0_l p) epsilon
              positive)
    as (delta & delta_positive & close).
  exists (mkposreal delta delta_positive). intros y near. apply close. now repeat constructor.
Qed.

Lemma integral_exists p f a b :
  smooth 1 p f -> is_RInt (fun x => f [0%nat] [x]) a b (integral f a b).
Proof.
  intros is_smooth. apply (RInt_correct (V := R_CompleteNormedModule)), ex_RInt_continuous.
  intros x _. exact (smooth_continuous_1 p f x is_smooth).
Qed.
