(** Checks that one exact number is within a relative [c (wavenumber * spacing)^p] of another.
    Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Bool Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Equation.
From Certgen Require Import Numbers.Enclosure Numbers.Roots Numbers.Polynomial Numbers.Number
  Numbers.PreciseSign.
From Certgen Require Import Fourier.Sums Fourier.Modes Fourier.Extension Fourier.Order.
Import ListNotations.
Local Open Scope R_scope.

(** * A rational just below the tolerance *)

(** [coarseness_squared], in units of [pi^2]. *)
Fixpoint coarseness_number (grid : list layout) (halves : list Z) : Q :=
  match grid, halves with
  | a :: grid, h :: halves =>
      let part := h # Z.to_pos (cells a) in part * part + coarseness_number grid halves
  | _, _ => 0
  end%Q.

(** Exact for a square, and otherwise short by a relative 1/65536 at most. *)
Definition root_below (q : Q) : Q :=
  let candidate := Qred (Z.sqrt (Qnum q * Zpos (Qden q) * 2 ^ 32) # (Qden q * 2 ^ 16)) in
  if Qle_bool 0 candidate && Qle_bool (candidate * candidate) q then candidate else 0%Q.

Definition tolerance_below (p : nat) (c : Q) (grid : list layout) (halves : list Z) : Q :=
  Qred (c * Enclosure.power ((333 # 106) * root_below (coarseness_number grid halves)) p).

Lemma coarseness_number_sound axes :
  valid_axes axes ->
  forall halves,
    coarseness_squared axes (frequencies axes halves)
    = PI * PI * Q2R (coarseness_number (map layout_of axes) halves).
Proof.
  induction 1 as [|a axes [size nonzero] _ IH]; intros [|h halves];
    cbn [map frequencies coarseness_squared coarseness_number]; try (rewrite Q2R_0; ring).
  rewrite IH, Q2R_plus, Q2R_mult, Q2R_make.
  destruct a as [[] n L]; cbn in size, nonzero |- *; rewrite Z2Pos.id, ?plus_IZR by lia;
    apply IZR_lt in size; field; split; lra.
Qed.

Lemma root_below_sound q : 0 <= Q2R (root_below q) <= sqrt (Q2R q).
Proof.
  unfold root_below.
  generalize (Qred (Z.sqrt (Qnum q * Zpos (Qden q) * 2 ^ 32) # (Qden q * 2 ^ 16))).
  intros candidate. pose proof (sqrt_pos (Q2R q)).
  destruct (Qle_bool_spec 0 candidate) as [sign|],
    (Qle_bool_spec (candidate * candidate) q) as [square|];
    cbn [andb]; try (rewrite Q2R_0; lra).
  rewrite Q2R_0 in sign. rewrite Q2R_mult in square. split; [exact sign|].
  rewrite <- (sqrt_square _ sign). now apply sqrt_le_1_alt.
Qed.

Lemma tolerance_below_sound p c axes halves :
  valid_axes axes -> 0 <= Q2R c ->
  Q2R (tolerance_below p c (map layout_of axes) halves)
  <= tolerance p (Q2R c) axes (frequencies axes halves).
Proof.
  intros valid sign. unfold tolerance_below, tolerance.
  assert (pi : 333 / 106 <= PI) by (generalize pi_between; unfold pi_below; rewrite Q2R_make; lra).
  rewrite Q2R_red, Q2R_mult, Q2R_power, Q2R_mult, Q2R_make, coarseness_number_sound by exact valid.
  rewrite sqrt_mult_alt, sqrt_square by nra.
  apply Rmult_le_compat_l, pow_incr; [exact sign|].
  pose proof (root_below_sound (coarseness_number (map layout_of axes) halves)). nra.
Qed.

(** * Comparing *)

Section Close.
Context (rs : roots) (table : cosine_table).

(** Both have one strict sign. *)
Definition same_sign (p q : poly) : bool :=
  let positive := precisely_positive rs table in
  if positive p then positive q else positive (opp p) && positive (opp q).

Definition real_poly (p : poly) : bool := equal p (conj rs p).

(** Squaring costs time and digits, so real numbers are compared as they are. *)
Definition modulus_at_most (a : number) (bound : Q) : bool :=
  let top := numerator a in
  let limit := mul rs (rational bound) (expand (denominator a)) in
  if real_poly top && real_poly limit then same_sign (sub limit top) (add limit top)
  else precisely_positive rs table (sub (mul rs limit (conj rs limit)) (mul rs top (conj rs top))).

Definition check_close (bound : Q) (exact computed : number) : bool :=
  Qle_bool 0 bound &&
  if number_is_zero exact then number_is_zero computed
  else match number_div rs computed exact with
       | Some quotient => modulus_at_most (number_sub rs quotient (of_Z 1)) bound
       | None => false
       end.

End Close.

Section Soundness.
Context (rs : roots) (parameters : list R).
Notation denotes := (denotes rs parameters).
Notation value := (value rs parameters []).

Lemma same_sign_sound p q : same_sign rs (cosines rs) p q = true -> 0 < Re (value p) * Re (value q).
Proof.
  pose proof (precisely_positive_sound rs parameters) as positive.
  unfold same_sign. destruct (precisely_positive _ _ p) eqn:first.
  - intros second%positive. apply positive in first. nra.
  - intros [negative%positive second%positive]%andb_prop. rewrite value_opp in *.
    unfold Re in *. cbn [Copp fst] in *. nra.
Qed.

Lemma real_poly_sound p : real_poly rs p = true -> Im (value p) = 0.
Proof.
  intros same%(equal_sound rs parameters []). rewrite value_conj in same.
  apply (f_equal snd) in same. unfold Im. cbn [Cconj snd] in same. lra.
Qed.

Lemma modulus_at_most_sound a z bound :
  denotes a z -> 0 <= Q2R bound -> modulus_at_most rs (cosines rs) a bound = true ->
  Cmod z <= Q2R bound.
Proof.
  intros (d & [nonzero is_d] & is_top) sign. unfold modulus_at_most.
  set (top := numerator a) in *. set (limit := mul rs _ _). intros smaller.
  apply (Rmult_le_reg_r (Cmod d)); [now apply Cmod_gt_0|].
  rewrite <- (Rabs_pos_eq _ sign), <- Cmod_R, <- !Cmod_mult, <- (is_top []).
  replace (Q2R bound * d)%C with (value limit)
    by (unfold limit; now rewrite value_mul, value_rational, is_d).
  apply sqrt_le_1_alt. destruct (real_poly rs top && _) eqn:real.
  - apply andb_prop in real as [real_top%real_poly_sound real_limit%real_poly_sound].
    apply same_sign_sound in smaller. rewrite value_sub, value_add in smaller.
    destruct (value top), (value limit). simpl in *. nra.
  - apply (precisely_positive_sound rs parameters) in smaller.
    rewrite value_sub, !value_mul, !value_conj in smaller.
    destruct (value top), (value limit). simpl in *. nra.
Qed.

Theorem check_close_sound bound exact computed y z :
  denotes exact y -> denotes computed z ->
  check_close rs (cosines rs) bound exact computed = true ->
  relatively_close (Q2R bound) y z.
Proof.
  intros is_y is_z. unfold check_close.
  destruct (Qle_bool_spec 0 bound) as [sign|]; [|discriminate].
  rewrite Q2R_0 in sign. cbn [andb]. destruct (number_is_zero exact) eqn:zero.
  - intros ->%(number_is_zero_sound _ _ _ _ is_z). rewrite (number_is_zero_sound _ _ _ _ is_y zero).
    exists 0. rewrite Cmod_0. split; [ring | exact sign].
  - destruct (number_div _ _ _) as [quotient|] eqn:divided; [|discriminate].
    apply (number_div_sound _ _ _ _ _ _ _ is_z is_y) in divided as [nonzero is_quotient].
    intros small. exists (z / y - 1)%C. split; [now field|].
    refine (modulus_at_most_sound _ _ _ _ sign small).
    apply number_sub_sound; [assumption | apply of_Z_sound].
Qed.

End Soundness.
