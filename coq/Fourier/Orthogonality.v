(** The basis functions of a grid are orthogonal on it, so coefficients are unique. Not trusted. *)
From Coq Require Import ZArith Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Spec.Equation Fourier.Sums Fourier.Modes Fourier.Extension.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

Lemma sum_of_half_cosines n m : (0 < n)%Z -> (0 < Z.abs m < 2 * n)%Z ->
  sum_below (Z.to_nat n) (fun j => cos (PI * IZR m / IZR n * (IZR j + / 2))) = 0.
Proof.
  intros size range. assert (positive : 0 < IZR n) by now apply IZR_lt.
  set (angle := (PI * IZR m / IZR n)%R).
  assert (telescoped : forall count,
    (2 * sin (angle / 2))%R * sum_below count (fun j => cos (angle * (IZR j + / 2)))
    = sin (angle * IZR (Z.of_nat count))).
  { induction count as [|count IH]; cbn [sum_below]; [rewrite Rmult_0_r, sin_0; ring|].
    rewrite Cmult_plus_distr_l, IH, <- RtoC_mult, <- RtoC_plus, Nat2Z.inj_succ, succ_IZR. f_equal.
    set (middle := (angle * (_ + / 2))%R).
    replace (angle * IZR _)%R with (middle - angle / 2)%R by (unfold middle; field).
    replace (angle * (_ + 1))%R with (middle + angle / 2)%R by (unfold middle; field).
    rewrite sin_plus, sin_minus. ring. }
  apply (Cmult_cancel (2 * sin (angle / 2))%R).
  - apply RtoC_nonzero. intros zero. destruct (sin_eq_0_0 (angle / 2)) as [z multiple]; [lra|].
    assert (whole : m = (2 * n * z)%Z); [|destruct (Z.eq_dec z 0); nia].
    apply eq_IZR, (Rmult_eq_reg_r PI); [|apply PI_neq0].
    rewrite !mult_IZR, (Rmult_assoc _ (IZR z)), <- multiple. unfold angle. field. lra.
  - rewrite telescoped, Z2Nat.id, sin_eq_0_1; [ring | | lia]. exists m. unfold angle. field. lra.
Qed.

Lemma neumann_orthogonal n L k k' :
  let a := Axis Neumann n L in
  valid_axis a -> (0 <= k < n)%Z -> (0 <= k' < n)%Z ->
  sum_below (Z.to_nat n) (fun j => basis a k' (coordinate a j) * dual a k j)
  = if (k' =? k)%Z then 1 else 0.
Proof.
  intros a [size nonzero] range range'. cbn in size, nonzero.
  pose proof (IZR_lt _ _ size) as positive.
  pose (cosines m := sum_below (Z.to_nat n) (fun j => cos (PI * IZR m / IZR n * (IZR j + / 2)))).
  assert (constant : cosines 0%Z = IZR n).
  { unfold cosines.
    rewrite (sum_below_ext _ _ (fun _ => 1)), sum_below_const, Z2Nat.id; [ring | lia |].
    intros. rewrite <- cos_0. do 2 f_equal. lra. }
  transitivity ((inverse_norm a k / 2)%R * (cosines (k' - k)%Z + cosines (k' + k)%Z)).
  - unfold cosines. rewrite <- sum_below_plus, <- sum_below_scale. apply sum_below_ext. intros j _.
    unfold dual. generalize (inverse_norm a k). intros norm. cbn -[Cconj]. rewrite conj_real.
    set (first := (PI * IZR k' * _ / L)%R). set (second := (PI * IZR k * _ / L)%R).
    replace (PI * IZR (k' - k) / _ * _)%R with (first - second)%R
      by (unfold first, second; rewrite minus_IZR; field; lra).
    replace (PI * IZR (k' + k) / _ * _)%R with (first + second)%R
      by (unfold first, second; rewrite plus_IZR; field; lra).
    rewrite cos_plus, cos_minus. complex_parts; field.
  - destruct (Z.eqb_spec k' k) as [->|different].
    + rewrite Z.sub_diag, constant. cbn [a inverse_norm]. destruct (Z.eqb_spec k 0) as [->|wavy].
      * cbn [Z.add]. rewrite constant. complex_parts; field; lra.
      * unfold cosines. rewrite sum_of_half_cosines by lia. complex_parts; field; lra.
    + unfold cosines. rewrite !sum_of_half_cosines by lia. ring.
Qed.

(** On the other axes the matrix of samples is symmetric, so its spanning gives orthogonality. *)
Lemma basis_spans a j i :
  valid_axis a -> (0 <= j < axis_points a)%Z -> (0 <= i < axis_points a)%Z ->
  sum_below (Z.to_nat (axis_points a)) (fun k => kernel a k j i) = if (i =? j)%Z then 1 else 0.
Proof.
  intros valid j_range i_range.
  rewrite <- (filtered_identity [a] (fun index => if (hd 0 index =? j)%Z then 1 else 0)
                (Forall_cons _ valid (Forall_nil _)) [i] (Forall2_cons _ _ i_range (Forall2_nil _))
              : _ = if (i =? j)%Z then _ else _).
  apply sum_below_ext. intros k _. unfold coefficient, kernel. simpl.
  rewrite (sum_below_single _ j), Z.eqb_refl; [ring | lia |].
  intros other _ ->%Z.eqb_neq. ring.
Qed.

Lemma basis_orthogonal a k k' :
  valid_axis a -> (0 <= k < axis_points a)%Z -> (0 <= k' < axis_points a)%Z ->
  sum_below (Z.to_nat (axis_points a)) (fun j => basis a k' (coordinate a j) * dual a k j)
  = if (k' =? k)%Z then 1 else 0.
Proof.
  intros valid range range'.
  destruct a as [[] n L]; [| |now apply neumann_orthogonal];
    rewrite <- (basis_spans _ k k' valid range range'); apply sum_below_ext; intros j _;
    unfold kernel, dual; rewrite ?periodic_basis_at_grid, ?dirichlet_basis_at_grid by exact valid;
    unfold root; cbn [inverse_norm].
  - rewrite !(Rmult_comm (IZR j)). ring.
  - rewrite !(Rmult_comm (IZR (j + 1))). ring.
Qed.

Lemma coefficient_of_basis axes :
  valid_axes axes ->
  forall k k',
    inside (shape_of axes) k -> inside (shape_of axes) k' ->
    coefficient axes (fun j => basis_product axes k' (grid_point axes j)) k
    = if list_eq_dec Z.eq_dec k' k then 1 else 0.
Proof.
  unfold coefficient. induction 1 as [|a axes valid _ IH]; intros index index' within within'.
  - inversion within. inversion within'. simpl. ring.
  - apply inside_cons in within as (first & k & -> & range & within).
    apply inside_cons in within' as (first' & k' & -> & range' & within').
    transitivity
      ((if (first' =? first)%Z then 1 else 0) * (if list_eq_dec Z.eq_dec k' k then 1 else 0)).
    + rewrite <- (basis_orthogonal a), <- IH, <- sum_below_scale_right by assumption.
      apply sum_below_ext. intros i _. rewrite <- sum_over_scale. apply sum_over_ext. intros j _.
      simpl. change (fun i => grid_point axes j i) with (grid_point axes j). ring.
    + destruct (list_eq_dec _ (_ :: _) _), (list_eq_dec _ k' k), (Z.eqb_spec first' first);
        try congruence; ring.
Qed.

Lemma coefficient_of_combination axes (c g : vector) :
  valid_axes axes ->
  samples axes (fun x => sum_over (shape_of axes) (fun k => c k * basis_product axes k x)) g ->
  equal_on (shape_of axes) (coefficient axes g) c.
Proof.
  intros valid sampled k within. unfold coefficient.
  erewrite sum_over_ext
    by (intros j inner; rewrite (sampled j inner); symmetry; apply sum_over_scale_right).
  rewrite sum_over_exchange,
    (sum_over_ext _ _ (fun k' => c k' * if list_eq_dec Z.eq_dec k' k then 1 else 0)).
  - rewrite (sum_over_single _ _ within).
    + destruct (list_eq_dec _ k k); [ring | congruence].
    + intros k' _ different. destruct (list_eq_dec _ k' k); [congruence | ring].
  - intros k' inner. rewrite <- (coefficient_of_basis axes) by assumption. unfold coefficient.
    rewrite <- sum_over_scale. apply sum_over_ext. intros. ring.
Qed.

Theorem filtered_twice axes m m' g j : valid_axes axes ->
  filtered axes m (filtered axes m' g) j = filtered axes (fun k => m k * m' k) g j.
Proof.
  intros valid. apply sum_over_ext. intros k within.
  rewrite (coefficient_of_combination axes (fun k => m' k * coefficient axes g k)); [ring | easy..].
Qed.
