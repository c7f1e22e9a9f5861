(** The real parameters of a run, and the cases into which their signs split it. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Syntax C.Exact Spec.Call.
From Certgen Require Import Numbers.Exponents Numbers.Enclosure Numbers.Roots Numbers.Polynomial
  Numbers.Number Numbers.Elementary Numbers.ElementaryProof Numbers.Formula Numbers.Sizes.
Import ListNotations.
Local Open Scope R_scope.

(** Where the code gets a parameter. A [Ghost] is a constant of the contract alone. *)
Inductive origin := Argument (position : nat) | Cell (t : precision) (p : place) | Ghost.

(** A formula may use the parameters that come before. *)
Inductive case := IsPositive | IsNegative | IsZero | IsEqualTo (f : formula).

Record parameter := Given { parameter_origin : origin; cases : list case }.

(** How to write the numbers of a run: with the roots of unity of order [4 * quarter_order]. *)
Record numbers := Numbers {
  quarter_order : positive; square_roots : list radical; given : list parameter;
  limited : list size_limit }.

Definition in_case (parameters : list R) (c : case) (x : R) : Prop :=
  match c with
  | IsPositive => 0 < x
  | IsNegative => x < 0
  | IsZero => x = 0
  | IsEqualTo f => x = real_value parameters f
  end.

Definition in_some_case (parameters : list R) (p : parameter) (x : R) : Prop :=
  fold_right (fun c others => in_case parameters c x \/ others) False (cases p).

Definition covered (n : numbers) (parameters : list R) : Prop :=
  Forall2 (in_some_case parameters) (given n) parameters /\ sizes_within (limited n) parameters.

(** The next parameter's number. The first two indeterminates are pi and ln 2. *)
Definition case_number (s : setting) (c : case) : option number :=
  let signed q := Some (whole (monomial (unit_vector (2 + length (arguments s)) 1) q)) in
  match c with
  | IsPositive => signed 1%Q
  | IsNegative => signed (-1)%Q
  | IsZero => Some (of_Z 0)
  | IsEqualTo f => if real_formula f then compute s [] f else None
  end.

Definition with_next (s : setting) (a : number) : setting :=
  Setting s (radicals s) (arguments s ++ [a]).

Fixpoint every_case_from (s : setting) (rest : list parameter) (test : setting -> bool) : bool :=
  match rest with
  | [] => test s
  | p :: rest =>
      forallb (fun c => match case_number s c with
                        | Some a => every_case_from (with_next s a) rest test
                        | None => false
                        end) (cases p)
  end.

Definition every_case (n : numbers) : (setting -> bool) -> bool :=
  every_case_from (Setting (roots_of (quarter_order n) (limited n)) (square_roots n) []) (given n).

Lemma magnitude_parameter rs parameters i :
  sizes_within (size_limits rs) parameters -> nth i parameters 0 <> 0 ->
  magnitude rs parameters (unit_vector (2 + i) 1) = Rabs (nth i parameters 0).
Proof. unfold magnitude. rewrite dot_unit_vector, Rmult_1_l. apply log_sizes_within. Qed.

Lemma case_number_sound s parameters c a :
  let x := nth (length (arguments s)) parameters 0 in
  sizes_within (size_limits s) parameters -> describes s parameters -> in_case parameters c x ->
  case_number s c = Some a ->
  is_real s parameters a x.
Proof.
  intros x in_limits is_setting.
  assert (signed : forall q, x <> 0 -> x = Q2R q * Rabs x ->
    is_real s parameters (whole (monomial (unit_vector (2 + length (arguments s)) 1) q)) x).
  { intros q nonzero ->. unfold x. rewrite <- (magnitude_parameter s) by assumption.
    apply monomial_sound. }
  destruct c; cbn [in_case case_number]; intros member.
  - intros <-%Some_injective. apply signed; push_Q2R; rewrite ?Rabs_pos_eq; lra.
  - intros <-%Some_injective. apply signed; push_Q2R; rewrite ?Rabs_left; lra.
  - intros <-%Some_injective. rewrite member. apply of_Z_sound.
  - destruct (real_formula f) eqn:real; [|easy]. unfold is_real.
    rewrite member, <- (real_formula_value _ [] _ real). now apply compute_sound.
Qed.

Lemma with_next_describes s parameters a :
  describes s parameters -> is_real s parameters a (nth (length (arguments s)) parameters 0) ->
  describes (with_next s a) parameters.
Proof.
  intros is_setting is_next i b. cbn [with_next arguments setting_roots].
  destruct (Nat.lt_ge_cases i (length (arguments s))).
  - rewrite nth_error_app1 by assumption. apply is_setting.
  - rewrite nth_error_app2 by assumption. destruct (i - _)%nat as [|[|]] eqn:offset; try easy.
    intros [= <-]. now replace i with (length (arguments s)) by lia.
Qed.

Lemma every_case_from_sound parameters test rest xs :
  Forall2 (in_some_case parameters) rest xs ->
  forall s : setting,
    sizes_within (size_limits s) parameters -> describes s parameters ->
    (forall i, nth (length (arguments s) + i) parameters 0 = nth i xs 0) ->
    every_case_from s rest test = true ->
    exists found, describes found parameters /\ test found = true.
Proof.
  induction 1 as [|p x rest xs member _ IH]; intros s in_limits is_setting remaining;
    [now exists s|].
  cbn [every_case_from]. unfold in_some_case in member.
  induction (cases p) as [|c others IHcases]; [easy|]. cbn [forallb].
  intros [first later]%andb_prop. destruct member as [member|]; [|auto].
  destruct (case_number s c) as [a|] eqn:is_a; [|easy].
  apply (IH (with_next s a)); [assumption| | |assumption].
  - apply with_next_describes, (case_number_sound _ _ c); try assumption.
    now rewrite <- (Nat.add_0_r (length _)), remaining.
  - intros i. cbn [with_next arguments]. rewrite app_length, <- Nat.add_assoc.
    apply (remaining (S i)).
Qed.

Theorem every_case_sound n parameters test : covered n parameters -> every_case n test = true ->
  exists s, describes s parameters /\ test s = true.
Proof.
  intros [members in_limits].
  apply (every_case_from_sound _ _ _ _ members); [exact in_limits | now intros [] | reflexivity].
Qed.
