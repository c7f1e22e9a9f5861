(** A solver on one axis, with or without walls, as a periodic spectral solver on the samples of
    the continued function, plus what an inexact scheme adds. Not trusted. *)
From Coq Require Import ZArith Reals List Bool Lia Lra.
From Coquelicot Require Import Rcomplements Complex.
From Certgen Require Import Spec.Fourier Spec.Equation Spec.Error.
From Certgen Require Import Fourier.Sums Fourier.Inversion Fourier.Waves Fourier.Modes
  Fourier.Extension Fourier.Solution Fourier.Order Fourier.Chord.
From Certgen Require Import Error.Periodic Error.Norms Error.Sampling Error.Discretisation
  Error.SecondOrder.
Import ListNotations.
Local Open Scope R_scope.

Definition period_points (a : axis) : Z := extended_points (layout_of a).
Definition first_point (a : axis) : R :=
  match axis_boundary a with Neumann => spacing a / 2 | _ => 0 end.

(** The basis function that mode [K] of the extension belongs to, if it is below [n]. *)
Definition mode_of (a : axis) (K : Z) : Z :=
  match axis_boundary a with
  | Periodic => K
  | Dirichlet => Z.min K (period_points a - K) - 1
  | Neumann => Z.min K (period_points a - K)
  end%Z.

Section Axis.
Context (a : axis) (size : (0 < axis_points a)%Z) (long : 0 < axis_length a).

Lemma period_positive : 0 < full_period a /\ (0 < period_points a)%Z.
Proof. destruct a as [[] n L]; cbn -[Z.mul] in *; split; (lra || lia). Qed.

Lemma step_is_spacing : step (full_period a) (period_points a) = spacing a.
Proof.
  apply IZR_lt in size. unfold step.
  destruct a as [[] n L]; cbn -[Z.mul] in *; rewrite ?mult_IZR, ?plus_IZR; field; lra.
Qed.

Lemma coordinate_embedded j :
  coordinate a j = first_point a + IZR (embedded (layout_of a) j) * spacing a.
Proof.
  unfold coordinate, first_point, embedded. cbn [layout_of fst].
  destruct (axis_boundary a); rewrite ?plus_IZR; field.
Qed.

(** The values of a continued function, all along a period, from those at the grid points. *)
Lemma continued_samples F J :
  continues a F -> (0 <= J < period_points a)%Z ->
  let l := layout_of a in
  F (first_point a + IZR J * spacing a) = IZR (parity l J) * F (coordinate a (source l J)) /\
  (parity l J = 0 \/ 0 <= source l J < axis_points a)%Z.
Proof.
  intros [repeats symmetric] range. pose proof (IZR_lt _ _ size) as points.
  destruct a as [[] n L]; cbn -[Z.mul] in *.
  - split; [rewrite Rplus_0_l; ring | lia].
  - assert (mirror : forall x y, x + y = 2 * L -> F x = - F y)
      by (intros x y sum; rewrite <- symmetric, <- (repeats (- y)); f_equal; lra).
    split; [|destruct (Z.eqb_spec J 0), (Z.leb_spec J n); lia].
    destruct (Z.eqb_spec J 0) as [->|inner]; [|destruct (Z.leb_spec J n)].
    + specialize (symmetric 0). rewrite Ropp_0 in symmetric. rewrite !Rmult_0_l, Rplus_0_l. lra.
    + rewrite Z.sgn_pos, Rmult_1_l, minus_IZR by lia. f_equal. ring.
    + destruct (Z.eq_dec J (n + 1)) as [->|beyond].
      * rewrite Z.sub_diag, Rmult_0_l, plus_IZR. replace (0 + _) with L by (field; lra).
        specialize (mirror L L). lra.
      * rewrite Z.sgn_neg, (mirror _ ((IZR (2 * n + 1 - J) + 1) * (L / (IZR n + 1))));
          [ring | | lia].
        rewrite minus_IZR, plus_IZR, mult_IZR. field. lra.
  - split; [|destruct (Z.ltb_spec J n); lia]. rewrite Rmult_1_l.
    destruct (Z.ltb_spec J n); [f_equal; field; lra|].
    rewrite <- symmetric, <- repeats. f_equal. rewrite !minus_IZR, mult_IZR. field. lra.
Qed.

Lemma extension_samples bounds g G J : admissible a bounds g G -> (0 <= J < period_points a)%Z ->
  extend [layout_of a] g [J] = G (first_point a + IZR J * step (full_period a) (period_points a)).
Proof.
  intros (sampled & continued & _) range. rewrite step_is_spacing. cbn [extend].
  destruct (continued_samples G J continued range) as [-> [-> | inner]]; rewrite RtoC_mult;
    [ring | now rewrite sampled].
Qed.

Lemma mirror_mode_of k K : (0 <= k < axis_points a)%Z -> In K (mirrors (layout_of a) k) ->
  mode_of a K = k /\ (0 <= K < period_points a)%Z.
Proof. destruct a as [[] n L]; cbn -[Z.mul] in *; destruct (Z.eqb_spec k 0); cbn [In]; lia. Qed.

Lemma frequency_mode_of K :
  (0 <= K < period_points a)%Z -> (0 <= mode_of a K < axis_points a)%Z ->
  (2 * PI * frequency a (mode_of a K)) ^ 2
  = (2 * PI * IZR (signed (period_points a) K) / full_period a) ^ 2.
Proof.
  intros range inner.
  destruct a as [[] n L]; cbn -[Z.mul pow] in *; [field; lra|..];
    match goal with |- context [IZR ?m / (2 * L)] =>
      match goal with |- context [signed ?N K] =>
        assert (same : (m = signed N K \/ m = - signed N K)%Z)
          by (unfold signed; destruct (Z.leb_spec (2 * K) N); lia)
      end
    end;
    destruct same as [-> | ->]; rewrite ?opp_IZR; field; lra.
Qed.

Context (P Q : operator) (P_orders : second_order P) (Q_orders : zeroth_order Q)
  (curved : weight_of 2 P <> 0).
Context (damping : 0 <= decay_of P).
Notation N := (period_points a).

Definition constant_multiplier : R :=
  match axis_boundary a with Dirichlet => 0 | _ => - / decay_of P end.

Lemma exact_multiplier_on_axis k : exact_multiplier P Q [a] [k] = ratio P Q [frequency a k].
Proof.
  unfold exact_multiplier. cbn [alias_mean]. destruct (is_nyquist a k); [|reflexivity].
  rewrite !ratio_weights by assumption.
  replace ((2 * PI * - frequency a k) ^ 2) with ((2 * PI * frequency a k) ^ 2) by ring.
  generalize (gain_of P Q * - / ((2 * PI * frequency a k) ^ 2 + decay_of P)). intros.
  complex_parts; field.
Qed.

Lemma ratio_mode_of K :
  (0 <= K < N)%Z -> (0 <= mode_of a K < axis_points a)%Z ->
  ratio P Q [frequency a (mode_of a K)]
  = (gain_of P Q * multiplier (full_period a) (decay_of P) constant_multiplier (signed N K))%R.
Proof.
  intros range inner. rewrite ratio_weights, frequency_mode_of by assumption. unfold multiplier.
  destruct (Z.eqb_spec (signed N K) 0) as [zero|]; [|reflexivity]. rewrite zero. do 2 f_equal.
  apply (signed_range _ _ range) in zero. unfold constant_multiplier, mode_of in *.
  destruct (axis_boundary a); try lia; do 2 f_equal; unfold Rdiv; ring.
Qed.

Context (order : nat) (c : R) (c_sign : 0 <= c) (m : vector).
Context (accurate : forall k,
  inside [axis_points a] k -> accurate_mode (2 + order) c P Q [a] k (m k)).

Definition deviation (K : Z) : C :=
  let k := mode_of a K in
  if ((0 <=? k) && (k <? axis_points a))%Z then (m [k] - ratio P Q [frequency a k])%C else 0.

Lemma deviation_small K : (0 <= K < N)%Z ->
  Cmod (deviation K) <= off_zero K (c * Rabs (gain_of P Q) * spacing a ^ 2 * 3.2 ^ order).
Proof.
  intros range. pose proof (Rabs_pos (gain_of P Q)) as gain_sign.
  assert (sign : Cmod 0 <= off_zero K (c * Rabs (gain_of P Q) * spacing a ^ 2 * 3.2 ^ order)).
  { rewrite Cmod_0. unfold off_zero. destruct (K =? 0)%Z; [lra|].
    apply Rmult_le_pos; [apply Rmult_le_pos; nra | apply pow_le; lra]. }
  unfold deviation. destruct (_ && _) eqn:inner; [|exact sign].
  assert (bounds : (0 <= mode_of a K < axis_points a)%Z) by lia.
  destruct (accurate _ (Forall2_cons _ _ bounds (Forall2_nil _))) as [-> | close].
  { rewrite exact_multiplier_on_axis. unfold Cminus. now rewrite Cplus_opp_r. }
  destruct (close _ (or_introl eq_refl)) as (error & -> & small). cbn [frequencies] in *.
  rewrite <- frequency_half_waves in *. unfold tolerance in small.
  cbn [coarseness_squared] in small.
  replace (_ - _)%C with (error * ratio P Q [frequency a (mode_of a K)])%C by ring.
  destruct period_positive as [wide points]. pose proof (step_positive _ wide _ points) as apart.
  pose proof (half_angle_range _ _ range) as acute. pose proof pi_closely.
  assert (angle : (2 * PI * frequency a (mode_of a K)) ^ 2 = (2 * half_angle N K / spacing a) ^ 2).
  { rewrite frequency_mode_of, <- step_is_spacing by assumption. unfold half_angle, step.
    apply IZR_lt in points.
    destruct (Z.abs_eq_or_opp (signed N K)) as [-> | ->]; rewrite ?opp_IZR; field; lra. }
  rewrite step_is_spacing in apart. rewrite Rpow_mult_distr, angle in small.
  replace (_ + 0) with ((2 * half_angle N K) ^ 2) in small by (field; lra).
  rewrite sqrt_pow2, pow_add in small by lra.
  rewrite Cmod_mult, ratio_weights, angle, Cmod_R, Rabs_mult, Rabs_Ropp by assumption.
  eapply Rle_trans; [apply Rmult_le_compat_r; [apply Rmult_le_pos; apply Rabs_pos | exact small]|].
  unfold off_zero. destruct (Z.eqb_spec K 0) as [zero|wavy].
  - apply (signed_range _ _ range) in zero. unfold half_angle at 1. rewrite zero. cbn [Z.abs]. lra.
  - pose proof (half_angle_positive N K ltac:(lia)). set (w := 2 * half_angle N K / spacing a).
    assert (positive : 0 < w) by (apply Rdiv_lt_0_compat; lra).
    rewrite (Rabs_pos_eq (/ _)) by (apply Rlt_le, Rinv_0_lt_compat; nra).
    replace (_ * (_ * / _))
      with (c * Rabs (gain_of P Q) * spacing a ^ 2
            * ((2 * half_angle N K) ^ order * (w ^ 2 / (w ^ 2 + decay_of P))))
      by (replace ((2 * half_angle N K) ^ 2) with (spacing a ^ 2 * w ^ 2) by (unfold w; field; lra);
          field; nra).
    apply Rmult_le_compat_l; [apply Rmult_le_pos; nra|]. rewrite <- (Rmult_1_r (3.2 ^ order)).
    apply Rmult_le_compat;
      [apply pow_le; lra | apply Rdiv_le_0_compat; nra
      | apply pow_incr; lra | apply Rle_div_l; nra].
Qed.

Theorem filtered_is_spectral bounds g G K j :
  admissible a bounds g G -> lipschitz K G -> (0 <= j < axis_points a)%Z ->
  Cmod
    (filtered [a] m g [j]
     - spectral_solution (full_period a) (first_point a) (decay_of P) (fun x => gain_of P Q * G x)%R
         constant_multiplier N (embedded (layout_of a) j))%C
  <= c * Rabs (gain_of P Q) * spacing a ^ 2 * 3.2 ^ order * (5 / 9 * K * full_period a).
Proof.
  intros allowed slow range. destruct period_positive as [wide points].
  rewrite <- (chain_of_extension [a]
                (fun index =>
                   let K := hd 0%Z index in
                   (gain_of P Q
                    * multiplier (full_period a) (decay_of P) constant_multiplier (signed N K))%R
                   + deviation K)%C).
  - cbn [map extended_shape embed]. fold N. unfold spectral_solution.
    rewrite chain_along_axis, synthesis_minus.
    eapply Rle_trans; [apply synthesis_bound|].
    eapply Rle_trans;
      [|apply Rmult_le_compat_l,
          (modes_summable _ (first_point a) wide N points K G
             (proj1 (proj1 (proj2 allowed))) slow)].
    + rewrite <- real_sum_scale. apply real_sum_le. intros k inner. cbn [hd].
      rewrite (spectrum_ext _ _ _ _ (fun J => extension_samples bounds g G J allowed)).
      fold (modes (full_period a) (first_point a) N G).
      rewrite (modes_linear _ _ _ (gain_of P Q - 1) G G (fun x => gain_of P Q * G x))
        by (intros; ring).
      replace (_ - _)%C with (deviation k * modes (full_period a) (first_point a) N G k)%C
        by (push_RtoC; ring).
      rewrite Cmod_mult.
      eapply Rle_trans;
        [apply Rmult_le_compat_r, deviation_small; [apply Cmod_ge_0 | exact inner]|].
      unfold off_zero. destruct (k =? 0)%Z; lra.
    + pose proof (Rabs_pos (gain_of P Q)).
      apply Rmult_le_pos; [apply Rmult_le_pos; nra | apply pow_le; lra].
  - constructor; [split; [exact size | lra] | constructor].
  - exact (Forall2_cons _ _ range (Forall2_nil _)).
  - intros index mirrored (k & rest & -> & bound & none)%inside_cons. inversion none.
    cbn [map all_mirrors].
    intros (first & [same inner]%(mirror_mode_of k first bound) & [<- | []])%in_flat_map. cbn [hd].
    unfold deviation. rewrite <- ratio_mode_of, same by lia. replace (_ && _) with true by lia.
    ring.
Qed.

End Axis.
