(** An equation as data, and its symbols and exact multiplier computed as exact numbers.
    Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Bool Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier Spec.Equation.
From Certgen Require Import Numbers.Number Numbers.Formula.
From Certgen Require Import Fourier.Sums Fourier.Waves Fourier.Modes Fourier.Extension
  Fourier.Solution Fourier.Order.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

Definition operator_formula := list (formula * list nat).

(** Each axis with its length. *)
Definition axes_formula := list (layout * formula).

Definition operator_value (parameters : list R) (P : operator_formula) : operator :=
  map (fun term => (real_value parameters (fst term), snd term)) P.

Definition axes_value (parameters : list R) (axes : axes_formula) : list axis :=
  map (fun a => Axis (fst (fst a)) (snd (fst a)) (real_value parameters (snd a))) axes.

Lemma layouts_of_value parameters axes : map layout_of (axes_value parameters axes) = map fst axes.
Proof. unfold axes_value. rewrite map_map. apply map_ext. now intros [[b n] L]. Qed.

Section Symbols.
Context (s : setting).

Definition compute_real (f : formula) : option number :=
  if real_formula f then compute s [] f else None.

Fixpoint compute_operator (P : operator_formula) : option (list (number * list nat)) :=
  match P with
  | [] => Some []
  | (c, orders) :: P =>
      do a <- compute_real c; do rest <- compute_operator P; Some ((a, orders) :: rest)
  end.

(** For each axis, the slope [pi i / L] of one half wave. *)
Fixpoint compute_unit_slopes (axes : axes_formula) : option (list number) :=
  match axes with
  | [] => Some []
  | ((_, n), L) :: axes =>
      do length <- compute_real L; do turning <- compute s [] (Imaginary * Pi);
      do slope <- number_div s turning length; do rest <- compute_unit_slopes axes;
      if (0 <? n)%Z then Some (slope :: rest) else None
  end.

Fixpoint slopes_of (units : list number) (halves : list Z) : list number :=
  match units, halves with
  | unit :: units, h :: halves => number_mul s (of_Z h) unit :: slopes_of units halves
  | _, _ => []
  end.

Fixpoint monomial_number (orders : list nat) (slopes : list number) : number :=
  match orders with
  | [] => of_Z 1
  | order :: orders =>
      number_mul s (number_pow s (hd (of_Z 0) slopes) order) (monomial_number orders (tl slopes))
  end.

Definition symbol_number (P : list (number * list nat)) (slopes : list number) : number :=
  fold_right
    (fun term => number_add s (number_mul s (fst term) (monomial_number (snd term) slopes)))
    (of_Z 0) P.

Definition ratio_number (P Q : list (number * list nat)) (slopes : list number) : option number :=
  let divisor := symbol_number P slopes in
  if number_is_zero divisor then Some (of_Z 0)
  else do inverse <- number_inverse s divisor; Some (number_mul s (symbol_number Q slopes) inverse).

Definition aliased (a : layout) (k : Z) : bool :=
  match a with (Periodic, n) => (2 * k =? n)%Z | _ => false end.

Fixpoint alias_mean_number (grid : list layout) (k : list Z) (r : list Z -> option number)
    : option number :=
  match grid, k with
  | a :: grid, first :: k =>
      let at_ h := alias_mean_number grid k (fun halves => r (h :: halves)) in
      if aliased a first
      then do x <- at_ (half_waves a first); do y <- at_ (- half_waves a first)%Z;
           Some (mean_of_two s x y)
      else at_ (half_waves a first)
  | _, _ => r []
  end.

(** The ratio of the symbols, as a function of the numbers of half waves. *)
Definition compute_ratios (P Q : operator_formula) (axes : axes_formula)
    : option (list Z -> option number) :=
  do on_output <- compute_operator P; do on_input <- compute_operator Q;
  do units <- compute_unit_slopes axes;
  Some (fun halves => ratio_number on_output on_input (slopes_of units halves)).

(** * Soundness *)

Context (parameters : list R) (described : describes s parameters).
Notation denotes := (denotes s parameters).

Lemma compute_real_sound f a : compute_real f = Some a -> denotes a (real_value parameters f).
Proof.
  unfold compute_real. destruct (real_formula f) eqn:real; [|discriminate].
  rewrite <- (real_formula_value _ [] _ real). now apply compute_sound.
Qed.

Definition are_slopes : list number -> list R -> Prop :=
  Forall2 (fun a f => denotes a (Ci * (2 * PI * f)%R)).

Lemma unit_slopes_sound axes : forall units,
  compute_unit_slopes axes = Some units ->
  valid_axes (axes_value parameters axes) /\
  forall halves,
    are_slopes (slopes_of units halves) (frequencies (axes_value parameters axes) halves).
Proof.
  induction axes as [|[[b n] L] axes IH]; intros units; cbn [compute_unit_slopes].
  - intros [= <-]. split; constructor.
  - destruct (compute_real L) as [length|] eqn:is_length; [|discriminate].
    destruct (compute s [] _) as [turning|] eqn:is_turning; [|discriminate].
    destruct (number_div s _ _) as [slope|] eqn:is_slope; [|discriminate].
    destruct (compute_unit_slopes axes) as [rest|]; [|discriminate].
    destruct (Z.ltb_spec 0 n) as [size|]; [|discriminate]. intros <-%Some_injective.
    apply compute_real_sound in is_length. apply (compute_sound _ _ _ _ described) in is_turning.
    apply (number_div_sound _ _ _ _ _ _ _ is_turning is_length) in is_slope as [nonzero is_slope].
    assert (real_nonzero : real_value parameters L <> 0%R) by congruence.
    destruct (IH rest eq_refl) as [valid slopes]. split; [now constructor|].
    intros [|h halves]; constructor; [|apply slopes]. cbn [axis_length fst snd formula_value] in *.
    replace (Ci * _) with (IZR h * (Ci * PI / real_value parameters L)).
    + apply number_mul_sound; [apply of_Z_sound | exact is_slope].
    + complex_parts; now field.
Qed.

Lemma monomial_number_sound orders : forall slopes f,
  are_slopes slopes f -> denotes (monomial_number orders slopes) (monomial orders f).
Proof.
  induction orders as [|order orders IH]; intros slopes f related; [apply of_Z_sound|].
  apply number_mul_sound; [|apply IH; destruct related; [constructor | assumption]].
  assert (first : denotes (hd (of_Z 0) slopes) (slope 0 f)).
  { destruct related; [|assumption]. unfold slope. cbn [nth hd].
    rewrite Rmult_0_r, Cmult_0_r. apply of_Z_sound. }
  induction order; [apply of_Z_sound | now apply number_mul_sound].
Qed.

Lemma symbol_number_sound slopes f P : are_slopes slopes f -> forall terms,
  compute_operator P = Some terms ->
  denotes (symbol_number terms slopes) (symbol (operator_value parameters P) f).
Proof.
  intros related. induction P as [|[c orders] P IH]; intros terms; cbn [compute_operator].
  - intros [= <-]. apply of_Z_sound.
  - destruct (compute_real c) as [a|] eqn:is_c; [|discriminate].
    destruct (compute_operator P) as [rest|]; [|discriminate]. intros <-%Some_injective.
    cbn [operator_value map fst snd]. rewrite symbol_cons.
    apply number_add_sound; [apply number_mul_sound | now apply IH];
      [now apply compute_real_sound | now apply monomial_number_sound].
Qed.

(** [r] computes [exact] at the frequencies that the numbers of half waves stand for. *)
Definition computes_on_waves (axes : list axis) (r : list Z -> option number)
    (exact : list R -> C) :=
  forall halves a, r halves = Some a -> denotes a (exact (frequencies axes halves)).

Theorem compute_ratios_sound P Q axes r :
  compute_ratios P Q axes = Some r ->
  valid_axes (axes_value parameters axes) /\
  computes_on_waves (axes_value parameters axes) r
    (ratio (operator_value parameters P) (operator_value parameters Q)).
Proof.
  unfold compute_ratios. destruct (compute_operator P) as [on_output|] eqn:is_P; [|discriminate].
  destruct (compute_operator Q) as [on_input|] eqn:is_Q; [|discriminate].
  destruct (compute_unit_slopes axes) as [units|] eqn:is_units; [|discriminate].
  intros <-%Some_injective. apply unit_slopes_sound in is_units as [valid slopes].
  split; [exact valid|]. intros halves a. unfold ratio_number.
  apply (symbol_number_sound _ _ _ (slopes halves)) in is_P, is_Q.
  destruct (number_is_zero _) eqn:zero.
  - intros <-%Some_injective. rewrite ratio_dropped; [apply of_Z_sound|].
    apply (number_is_zero_sound _ _ _ _ is_P zero).
  - destruct (number_inverse s _) as [inverse|] eqn:is_inverse; [|discriminate].
    intros <-%Some_injective. apply number_mul_sound; [exact is_Q|].
    apply (number_inverse_sound _ _ _ _ _ is_P is_inverse).
Qed.

Theorem alias_mean_number_sound axes : forall k r exact a,
  computes_on_waves axes r exact -> alias_mean_number (map layout_of axes) k r = Some a ->
  denotes a (alias_mean axes k exact).
Proof.
  induction axes as [|b axes IH]; intros [|first k] r exact a computed; try apply (computed []).
  cbn [map alias_mean_number alias_mean]. rewrite opposite_frequency, frequency_half_waves.
  pose proof (fun h a =>
                IH k (fun halves => r (h :: halves))
                  (fun f => exact ((IZR h / (2 * axis_length b))%R :: f)) a
                  (fun halves => computed (h :: halves)))
    as inner.
  replace (aliased (layout_of b) first) with (is_nyquist b first) by now destruct b as [[] n L].
  destruct (is_nyquist b first); [|apply inner].
  destruct (alias_mean_number _ k _) as [x|] eqn:is_x; [|discriminate].
  destruct (alias_mean_number _ k (fun halves => r ((- _)%Z :: halves))) as [y|] eqn:is_y;
    [|discriminate].
  intros <-%Some_injective. apply mean_of_two_sound; now apply inner.
Qed.

End Symbols.
