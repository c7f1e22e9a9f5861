(** A multiplier that is close to the exact one on every mode solves the equation to that order.
    Not trusted. *)
From Coq Require Import ZArith Reals List Bool Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Spec.Equation.
From Certgen Require Import Fourier.Sums Fourier.Waves Fourier.Modes Fourier.Extension
  Fourier.Solution.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

(** * The waves of a basis function *)

(** The number of half waves of basis function [k] along the axis. *)
Definition half_waves (a : layout) (k : Z) : Z :=
  match a with (Periodic, n) => 2 * signed n k | (Dirichlet, _) => k + 1 | (Neumann, _) => k end%Z.

Definition cells (a : layout) : Z := match a with (Dirichlet, n) => n + 1 | (_, n) => n end%Z.

Definition two_sided (a : layout) (k : Z) : bool :=
  match a with (Periodic, n) => (2 * k =? n)%Z | _ => true end.

(** Each wave of basis function [k], as a signed number of half waves along each axis. *)
Fixpoint waves_of (grid : list layout) (k : list Z) : list (list Z) :=
  match grid, k with
  | a :: grid, first :: k =>
      map (cons (half_waves a first)) (waves_of grid k)
      ++ if two_sided a first then map (cons (- half_waves a first)%Z) (waves_of grid k) else []
  | _, _ => [[]]
  end.

Fixpoint frequencies (axes : list axis) (halves : list Z) : list R :=
  match axes, halves with
  | a :: axes, h :: halves => (IZR h / (2 * axis_length a))%R :: frequencies axes halves
  | _, _ => []
  end.

Lemma frequency_half_waves a k :
  frequency a k = (IZR (half_waves (layout_of a) k) / (2 * axis_length a))%R.
Proof.
  destruct a as [[] n L]; try reflexivity. cbn -[Z.mul]. unfold Rdiv.
  rewrite mult_IZR, Rinv_mult. lra.
Qed.

Lemma opposite_frequency a k :
  (- frequency a k = IZR (- half_waves (layout_of a) k) / (2 * axis_length a))%R.
Proof. rewrite frequency_half_waves, opp_IZR. lra. Qed.

Lemma over_waves_ext_on axes : forall k h h',
  inside (shape_of axes) k ->
  (forall halves,
     In halves (waves_of (map layout_of axes) k) ->
     h (frequencies axes halves) = h' (frequencies axes halves)) ->
  over_waves axes k h = over_waves axes k h'.
Proof.
  induction axes as [|a axes IH]; intros index h h' within same; [apply (same []); now left|].
  apply inside_cons in within as (first & k & -> & _ & within).
  cbn [over_waves hd tl map waves_of] in *. f_equal.
  - f_equal. apply IH; [exact within|]. intros halves listed. rewrite frequency_half_waves.
    apply (same (_ :: halves)), in_or_app. left. now apply in_map.
  - destruct (two_sided (layout_of a) first) eqn:both.
    + f_equal. apply IH; [exact within|]. intros halves listed. rewrite opposite_frequency.
      apply (same (_ :: halves)), in_or_app. right. now apply in_map.
    + destruct a as [[] n L]; try discriminate. unfold backward_weight, is_nyquist.
      cbn -[Z.mul] in *. rewrite both. ring.
Qed.

(** The basis function that a wave belongs to. *)
Fixpoint owner (axes : list axis) (f : list R) : list Z :=
  match axes, f with
  | a :: axes, first :: f =>
      let h := (up (first * (2 * axis_length a)) - 1)%Z in
      match axis_boundary a with
      | Periodic => (h / 2) mod axis_points a
      | Dirichlet => Z.abs h - 1
      | Neumann => Z.abs h
      end%Z :: owner axes f
  | _, _ => []
  end.

Lemma owner_of_wave axes :
  valid_axes axes ->
  forall k halves,
    inside (shape_of axes) k -> In halves (waves_of (map layout_of axes) k) ->
    owner axes (frequencies axes halves) = k.
Proof.
  induction 1 as [|a axes [size nonzero] _ IH]; intros index all within listed;
    [now inversion within|].
  apply inside_cons in within as (first & k & -> & range & within). cbn [map waves_of] in listed.
  assert (cases : exists h halves,
    all = h :: halves /\ In halves (waves_of (map layout_of axes) k) /\
    (h = half_waves (layout_of a) first \/
     two_sided (layout_of a) first = true /\ h = (- half_waves (layout_of a) first)%Z)).
  { destruct (two_sided _ _); apply in_app_or in listed as [listed|listed]; try contradiction;
      apply in_map_iff in listed as (halves & <- & listed); eauto 8. }
  destruct cases as (h & halves & -> & inner & sign). cbn [frequencies owner].
  rewrite (IH k) by assumption. f_equal.
  replace (IZR h / _ * _)%R with (IZR h) by now field.
  rewrite <- (tech_up (IZR h) (h + 1)), Z.add_simpl_r by (rewrite plus_IZR; lra).
  destruct a as [[] n L]; cbn -[Z.mul] in *; try lia.
  unfold signed in sign.
  destruct (Z.leb_spec (2 * first) n), sign as [-> | [half ->]]; try lia;
    rewrite ?Zopp_mult_distr_r, Z.mul_comm, Z.div_mul by lia; symmetry;
    [apply Z.mod_unique with 0%Z | apply Z.mod_unique with (-1)%Z..]; lia.
Qed.

(** * The order of a multiplier *)

Definition tolerance (p : nat) (c : R) (axes : list axis) (f : list R) : R :=
  c * sqrt (coarseness_squared axes f) ^ p.

Lemma tolerance_monotone p c c' axes f : (c <= c')%R ->
  (tolerance p c axes f <= tolerance p c' axes f)%R.
Proof. intros larger. apply Rmult_le_compat_r; [apply pow_le, sqrt_pos | exact larger]. Qed.

Lemma tolerance_nonnegative p c axes f : (0 <= c)%R -> (0 <= tolerance p c axes f)%R.
Proof. intros sign. apply Rmult_le_pos; [exact sign | apply pow_le, sqrt_pos]. Qed.

Theorem solves_to_order_monotone p c c' P Q axes g u :
  (c <= c')%R -> solves_to_order p c P Q axes g u -> solves_to_order p c' P Q axes g u.
Proof.
  intros larger (U & error & solved & small & sampled). exists U, error.
  split; [exact solved|]. split; [|exact sampled].
  intros f. eapply Rle_trans; [apply small | now apply tolerance_monotone].
Qed.

Definition relatively_close (bound : R) (exact computed : C) : Prop :=
  exists error, computed = (1 + error) * exact /\ (Cmod error <= bound)%R.

(** The multiplier [m] of basis function [k] is exact, or close on each of its waves. *)
Definition accurate_mode (p : nat) (c : R) (P Q : operator) (axes : list axis) (k : list Z)
    (m : C) :=
  m = exact_multiplier P Q axes k \/
  forall halves, In halves (waves_of (map layout_of axes) k) ->
    let f := frequencies axes halves in relatively_close (tolerance p c axes f) (ratio P Q f) m.

Definition filters_accurately (p : nat) (c : R) (P Q : operator) (axes : list axis)
    (g u : vector) :=
  exists m, equal_on (shape_of axes) u (filtered axes m g) /\
            forall k, inside (shape_of axes) k -> accurate_mode p c P Q axes k (m k).

(** The relative error, if it is within the bound. *)
Definition clipped_error (bound : R) (exact computed : C) : C :=
  let error := computed / exact - 1 in if Rle_dec (Cmod error) bound then error else 0.

Lemma clipped_error_small bound exact computed :
  (0 <= bound)%R -> (Cmod (clipped_error bound exact computed) <= bound)%R.
Proof.
  intros sign. unfold clipped_error. destruct (Rle_dec _ _); [assumption | now rewrite Cmod_0].
Qed.

Lemma clipped_error_exact bound exact computed : relatively_close bound exact computed ->
  exact * (1 + clipped_error bound exact computed) = computed.
Proof.
  intros (error & -> & small). destruct (Ceq_dec exact 0) as [->|nonzero]; [ring|].
  unfold clipped_error. replace ((1 + error) * exact / exact - 1) with error by now field.
  destruct (Rle_dec _ _); [ring | contradiction].
Qed.

Theorem filtered_solves_to_order p c P Q axes g u :
  valid_axes axes -> respects_walls axes P -> respects_walls axes Q -> (0 <= c)%R ->
  filters_accurately p c P Q axes g u ->
  solves_to_order p c P Q axes g u.
Proof.
  intros valid on_output on_input sign (m & output & accurate).
  destruct (combination_exists axes (coefficient axes g)) as [s combination].
  destruct (solution_exists P Q axes g s) as (U & solved & value); try assumption.
  exists U,
    (fun f =>
       let k := owner axes f in
       if Ceq_dec (m k) (exact_multiplier P Q axes k) then RtoC 0
       else clipped_error (tolerance p c axes f) (ratio P Q f) (m k)).
  split; [exact solved|]. cbv zeta. split.
  - intros f. pose proof (tolerance_nonnegative p c axes f sign).
    destruct (Ceq_dec _ _); [now rewrite Cmod_0 | now apply clipped_error_small].
  - intros j within. rewrite output, value, (proj2 combination) by exact within.
    apply sum_over_ext. intros k inner. rewrite (Cmult_comm (m k)), <- Cmult_assoc. f_equal.
    destruct (Ceq_dec (m k) (exact_multiplier P Q axes k)) as [exact|inexact].
    + rewrite exact. unfold exact_multiplier at 1.
      rewrite <- over_waves_at_grid by auto using ratio_even.
      apply over_waves_ext_on; [exact inner|]. intros halves listed.
      rewrite (owner_of_wave _ valid k) by assumption.
      destruct (Ceq_dec _ _); [ring | contradiction].
    + destruct (accurate k inner) as [|close]; [contradiction|].
      rewrite <- over_waves_wave, <- over_waves_scale by assumption.
      apply over_waves_ext_on; [exact inner|]. intros halves listed.
      rewrite (owner_of_wave _ valid k) by assumption. destruct (Ceq_dec _ _); [contradiction|].
      now rewrite Cmult_assoc, clipped_error_exact by now apply close.
Qed.
