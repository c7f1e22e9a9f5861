(** The real parameters of a run, and the cases into which their signs split it. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Syntax C.Exact Spec.Call.
From Certgen Require Import Numbers.Exponents Numbers.Enclosure Numbers.Roots Numbers.Polynomial
  Numbers.Number Numbers.Elementary Numbers.ElementaryProof Numbers.Formula.
Import ListNotations.
Local Open Scope R_scope.

(** Where the code gets a parameter. A [Ghost] is a constant of the contract alone. *)
Inductive origin := Argument (position : nat) | Cell (t : precision) (p : place) | Ghost.

Inductive case := IsPositive | IsNegative | IsZero | IsExactly (c : Syntax.constant).

Record parameter := Given { parameter_origin : origin; cases : list case }.

(** How to write the numbers of a run: with the roots of unity of order [4 * quarter_order]. *)
Record numbers := Numbers {
  quarter_order : positive; square_roots : list radical; given : list parameter }.

Definition in_case (c : case) (x : R) : Prop :=
  match c with
  | IsPositive => 0 < x
  | IsNegative => x < 0
  | IsZero => x = 0
  | IsExactly value => x = constant_value value
  end.

Definition in_some_case (p : parameter) (x : R) : Prop :=
  fold_right (fun c others => in_case c x \/ others) False (cases p).

Definition covered (n : numbers) (parameters : list R) : Prop :=
  Forall2 in_some_case (given n) parameters.

Section Cases.
Context (rs : roots) (candidates : list radical).

(** The first two indeterminates are pi and ln 2. *)
Definition case_number (position : nat) (c : case) : option number :=
  let signed q := Some (whole (monomial (unit_vector (2 + position) 1) q)) in
  match c with
  | IsPositive => signed 1%Q
  | IsNegative => signed (-1)%Q
  | IsZero => Some (of_Z 0)
  | IsExactly value => number_of_constant rs candidates value
  end.

Fixpoint every_case_from (position : nat) (rest : list parameter) (test : list number -> bool) : bool :=
  match rest with
  | [] => test []
  | p :: rest =>
      forallb (fun c => match case_number position c with
                        | Some a => every_case_from (S position) rest (fun others => test (a :: others))
                        | None => false
                        end) (cases p)
  end.

Lemma case_number_sound before x after c a : in_case c x -> case_number (length before) c = Some a ->
  is_real rs (before ++ x :: after) a x.
Proof.
  assert (signed : forall q, x <> 0 -> x = Q2R q * Rabs x ->
    is_real rs (before ++ x :: after) (whole (monomial (unit_vector (2 + length before) 1) q)) x).
  { intros q nonzero is_x. rewrite is_x at 2.
    replace (Rabs x) with (magnitude (before ++ x :: after) (unit_vector (2 + length before) 1));
      [apply monomial_sound|].
    unfold magnitude, logarithms. rewrite dot_unit_vector, map_app, Rmult_1_l. cbn [Nat.add nth map].
    rewrite <- (map_length (fun x => ln (Rabs x)) before), nth_middle. now apply exp_ln, Rabs_pos_lt. }
  destruct c; cbn [in_case case_number]; intros member.
  - intros <-%Some_injective. apply signed; push_Q2R; rewrite ?Rabs_pos_eq; lra.
  - intros <-%Some_injective. apply signed; push_Q2R; rewrite ?Rabs_left; lra.
  - intros <-%Some_injective. subst x. apply of_Z_sound.
  - subst x. apply number_of_constant_sound.
Qed.

Lemma every_case_from_sound rest xs : Forall2 in_some_case rest xs -> forall before test,
  every_case_from (length before) rest test = true ->
  exists found, Forall2 (is_real rs (before ++ xs)) found xs /\ test found = true.
Proof.
  induction 1 as [|p x rest xs member _ IH]; intros before test; [now exists []|].
  cbn [every_case_from]. unfold in_some_case in member.
  induction (cases p) as [|c others IHcases]; [easy|]. cbn [forallb].
  intros [first later]%andb_prop. destruct member as [member|]; [|auto].
  destruct (case_number _ c) as [a|] eqn:is_a; [|easy].
  rewrite <- (last_length before x) in first. apply IH in first as (found & related & passed).
  rewrite <- app_assoc in related. exists (a :: found). eauto using case_number_sound.
Qed.

End Cases.

Definition every_case (n : numbers) (test : setting -> bool) : bool :=
  let rs := roots_of (quarter_order n) in
  every_case_from rs (square_roots n) 0 (given n) (fun found => test (Setting rs (square_roots n) found)).

Theorem every_case_sound n parameters test : covered n parameters -> every_case n test = true ->
  exists s, describes s parameters /\ test s = true.
Proof.
  intros members (found & related & passed)%(every_case_from_sound _ _ _ _ members []).
  eexists. split; [|exact passed]. exact related.
Qed.
