(** The three-point Laplacian on a grid with any boundaries, its eigenvalues and its
    pseudoinverse. Not trusted. *)
From Coq Require Import ZArith Reals List Bool Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Spec.Equation Spec.Vectors.
From Certgen Require Import Fourier.Sums Fourier.Turn Fourier.Modes Fourier.Extension Fourier.Order
  Fourier.Chord.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

(** [v], with one more point at each end as the boundary conditions give it. *)
Definition padded (a : axis) (v : Z -> C) (j : Z) : C :=
  let n := axis_points a in
  match axis_boundary a with
  | Periodic => v (j mod n)%Z
  | Dirichlet => if ((0 <=? j) && (j <? n))%Z then v j else 0
  | Neumann => v (Z.max 0 (Z.min j (n - 1)))
  end.

Fixpoint laplacian (axes : list axis) (v : vector) (index : list Z) : C :=
  match axes, index with
  | a :: axes, j :: index =>
      let line := padded a (fun i => v (i :: index)) in
      (/ spacing a ^ 2)%R * (line (j + 1)%Z - 2 * v (j :: index) + line (j - 1)%Z)
      + laplacian axes (fun rest => v (j :: rest)) index
  | _, _ => 0
  end.

(** Half of wavenumber times spacing: [pi |k| / n] on a periodic axis. *)
Definition mode_angle (a : axis) (k : Z) : R :=
  PI * IZR (Z.abs (half_waves (layout_of a) k)) / (2 * IZR (cells (layout_of a))).

Fixpoint eigenvalue (axes : list axis) (k : list Z) : R :=
  match axes, k with
  | a :: axes, first :: k => - (2 * sin (mode_angle a first) / spacing a) ^ 2 + eigenvalue axes k
  | _, _ => 0
  end%R.

(** As [/ 0 = 0], it sends the constants to zero. *)
Definition pseudoinverse (axes : list axis) : vector -> vector :=
  filtered axes (fun k => (/ eigenvalue axes k)%R).

Definition has_constants (axes : list axis) : bool :=
  forallb (fun a => match axis_boundary a with Dirichlet => false | _ => true end) axes.

(** [I - 1/n], or [I] if an axis is Dirichlet. *)
Definition centred (axes : list axis) (g : vector) : vector :=
  fun j => g j - if has_constants axes then mean (shape_of axes) g else 0.

Fixpoint is_constant (grid : list layout) (k : list Z) : bool :=
  match grid, k with
  | a :: grid, first :: k => (half_waves a first =? 0)%Z && is_constant grid k
  | _, _ => true
  end.

(** * One axis *)

Lemma spacing_nonzero a : valid_axis a -> spacing a <> 0%R.
Proof.
  destruct a as [[] n L]; intros [size%IZR_lt nonzero]; cbn in *;
    (apply Rmult_integral_contrapositive_currified; [exact nonzero | apply Rinv_neq_0_compat; lra]).
Qed.

Lemma angle_of_frequency a k :
  valid_axis a ->
  (PI * frequency a k * spacing a = mode_angle a k \/
   PI * frequency a k * spacing a = - mode_angle a k)%R.
Proof.
  intros [size%IZR_lt nonzero]. rewrite frequency_half_waves. unfold mode_angle.
  generalize (half_waves (layout_of a) k). intros h.
  destruct (Z.abs_eq_or_opp h) as [-> | ->]; [left | right]; destruct a as [[] n L]; cbn in *;
    rewrite ?opp_IZR, ?plus_IZR; field; split; lra.
Qed.

Lemma mode_angle_range a k : (0 <= k < axis_points a)%Z ->
  0 <= mode_angle a k <= PI / 2 /\ (mode_angle a k = 0%R <-> half_waves (layout_of a) k = 0%Z).
Proof.
  intros range.
  assert (bounds :
    (0 <= Z.abs (half_waves (layout_of a) k) <= cells (layout_of a) /\ 0 < cells (layout_of a))%Z).
  { pose proof (signed_cases (axis_points a) k). destruct a as [[] n L]; cbn -[Z.mul] in *; lia. }
  destruct bounds as [[low%IZR_le high%IZR_le] size%IZR_lt]. pose proof PI_RGT_0.
  assert (product : (mode_angle a k * (2 * IZR (cells (layout_of a)))
    = PI * IZR (Z.abs (half_waves (layout_of a) k)))%R)
    by (unfold mode_angle; field; lra).
  split; [split; apply (Rmult_le_reg_r (2 * IZR (cells (layout_of a)))); nra|].
  rewrite <- Z.abs_0_iff.
  split; [intros zero; apply eq_IZR; nra | intros zero; rewrite zero in product; nra].
Qed.

Lemma padded_basis a k j : valid_axis a -> (-1 <= j <= axis_points a)%Z ->
  padded a (fun i => basis a k (coordinate a i)) j = basis a k (coordinate a j).
Proof.
  intros valid range.
  destruct a as [[] n L]; unfold padded; cbn [axis_boundary axis_points] in *;
    pose proof valid as [size nonzero]; cbn in size, nonzero; pose proof (IZR_lt _ _ size).
  - rewrite !periodic_basis_at_grid by exact valid.
    apply (root_congruent _ _ _ _ _ (- k * (j / n))); [lia|]. rewrite Z.mod_eq by lia. ring.
  - destruct (_ && _) eqn:inner; [reflexivity|]. cbn. f_equal. symmetry. apply sin_eq_0_1.
    assert (j = -1 \/ j = n)%Z as [-> | ->] by lia;
      [exists 0%Z | exists (k + 1)%Z; rewrite plus_IZR]; field; lra.
  - assert (j = -1 \/ j = n \/ 0 <= j < n)%Z as [-> | [-> | inner]] by lia;
      [| |now rewrite Z.min_l, Z.max_r by lia].
    + rewrite Z.max_l by lia. cbn. f_equal. rewrite <- cos_neg. f_equal. field. lra.
    + rewrite Z.min_r, Z.max_r by lia. cbn. rewrite minus_IZR. f_equal.
      pose (half := (PI * IZR k / (2 * IZR n))%R).
      transitivity (cos (IZR k * PI - half)); [f_equal; unfold half; field; lra|].
      transitivity (cos (IZR k * PI + half)); [|f_equal; unfold half; field; lra].
      rewrite cos_minus, cos_plus, (sin_eq_0_1 (IZR k * PI)) by now exists k. ring.
Qed.

Lemma basis_second_difference a k j :
  valid_axis a ->
  basis a k (coordinate a (j + 1)) - 2 * basis a k (coordinate a j)
  + basis a k (coordinate a (j - 1))
  = (- (2 * sin (mode_angle a k)) ^ 2)%R * basis a k (coordinate a j).
Proof.
  intros valid. replace (- _ ^ 2)%R with (2 * cos (2 * PI * (frequency a k * spacing a)) - 2)%R.
  2:{ replace (2 * PI * _)%R with (2 * (PI * frequency a k * spacing a))%R by ring.
  rewrite cos_2a_sin.
      destruct (angle_of_frequency a k valid) as [-> | ->]; rewrite ?sin_neg; ring. }
  replace (coordinate a (j + 1)) with (coordinate a j + spacing a)%R
    by (unfold coordinate; rewrite plus_IZR; destruct (axis_boundary a); ring).
  replace (coordinate a (j - 1)) with (coordinate a j + - spacing a)%R
    by (unfold coordinate; rewrite minus_IZR; destruct (axis_boundary a); ring).
  rewrite RtoC_minus, RtoC_mult, cos_turn, Cmult_assoc, <- RtoC_mult, Rinv_r by lra.
  rewrite !basis_as_waves, !Rmult_plus_distr_l, !turn_plus by exact valid.
  rewrite Rmult_opp_opp, <- (Ropp_mult_distr_l _ (spacing a)), <- Ropp_mult_distr_r. ring.
Qed.

(** * Every axis *)

Lemma laplacian_of_sum shape axes : forall (c : vector) (v : list Z -> vector) j,
  laplacian axes (fun i => sum_over shape (fun k => c k * v k i)) j
  = sum_over shape (fun k => c k * laplacian axes (v k) j).
Proof.
  induction axes as [|a axes IH]; intros c v [|j index]; cbn [laplacian];
    try (symmetry; apply sum_over_zero; intros; ring).
  assert (line : forall i,
    padded a (fun i => sum_over shape (fun k => c k * v k (i :: index))) i
    = sum_over shape (fun k => c k * padded a (fun i => v k (i :: index)) i)).
  { intros i. unfold padded.
    destruct (axis_boundary a), ((0 <=? i) && (i <? axis_points a))%Z; try reflexivity.
    symmetry. apply sum_over_zero. intros. ring. }
  rewrite IH, !line. unfold Cminus.
  rewrite <- sum_over_scale, <- sum_over_opp, <- !sum_over_plus, <- sum_over_scale,
    <- sum_over_plus.
  apply sum_over_ext. intros. ring.
Qed.

Lemma laplacian_of_basis axes : valid_axes axes -> forall k j (c : C) (v : vector),
  inside (shape_of axes) k -> inside (shape_of axes) j ->
  (forall i, inside (shape_of axes) i -> v i = c * basis_product axes k (grid_point axes i)) ->
  laplacian axes v j = eigenvalue axes k * v j.
Proof.
  induction 1 as [|a axes valid _ IH]; intros mode index c v k_within j_within value;
    [simpl; ring|].
  apply inside_cons in k_within as (first & k & -> & _ & k_within).
  apply inside_cons in j_within as (j & rest & -> & range & j_within). cbn [laplacian eigenvalue].
  assert (factored : forall i other, (0 <= i < axis_points a)%Z -> inside (shape_of axes) other ->
    v (i :: other)
    = c * basis a first (coordinate a i) * basis_product axes k (grid_point axes other)).
  { intros i other bounds within. rewrite value by now constructor. apply Cmult_assoc. }
  assert (line : forall i, (-1 <= i <= axis_points a)%Z ->
    padded a (fun i => v (i :: rest)) i
    = c * basis a first (coordinate a i) * basis_product axes k (grid_point axes rest)).
  { intros i bounds. rewrite <- padded_basis by assumption. unfold padded.
    destruct (axis_boundary a), ((0 <=? i) && (i <? axis_points a))%Z eqn:inner; try ring;
      apply factored; auto using Z.mod_pos_bound with zarith. }
  rewrite (IH k rest _ _ k_within j_within (fun other => factored j other range)), !line, factored
    by (assumption || lia).
  rewrite RtoC_plus.
  replace (- (_ / _) ^ 2)%R with (/ spacing a ^ 2 * - (2 * sin (mode_angle a first)) ^ 2)%R
    by (field; now apply spacing_nonzero).
  replace (basis a first (coordinate a (j + 1)))
    with ((- (2 * sin (mode_angle a first)) ^ 2)%R * basis a first (coordinate a j)
          + 2 * basis a first (coordinate a j) - basis a first (coordinate a (j - 1)))
    by (rewrite <- basis_second_difference by exact valid; ring).
  rewrite RtoC_mult. ring.
Qed.

Lemma eigenvalue_sign axes : valid_axes axes -> forall k, inside (shape_of axes) k ->
  if is_constant (map layout_of axes) k then eigenvalue axes k = 0%R else eigenvalue axes k < 0.
Proof.
  induction 1 as [|a axes valid _ IH]; intros index within; [reflexivity|].
  apply inside_cons in within as (first & k & -> & [acute vanishes]%mode_angle_range & within%IH).
  cbn [map is_constant eigenvalue].
  destruct (Z.eqb_spec (half_waves (layout_of a) first) 0) as [flat|wavy]; cbn [andb].
  - rewrite (proj2 vanishes flat), sin_0. destruct (is_constant _ k); lra.
  - assert (0 < (2 * sin (mode_angle a first) / spacing a) ^ 2); [|destruct (is_constant _ k); lra].
    assert (mode_angle a first <> 0%R) by tauto.
    assert (0 < sin (mode_angle a first)) by (apply sin_gt_0; lra).
    rewrite <- Rsqr_pow2. apply Rsqr_pos_lt, Rmult_integral_contrapositive_currified; [lra|].
    now apply Rinv_neq_0_compat, spacing_nonzero.
Qed.

Lemma constant_kernel axes : valid_axes axes -> forall j i,
  inside (shape_of axes) j -> inside (shape_of axes) i ->
  sum_over (shape_of axes)
    (fun k =>
       (if is_constant (map layout_of axes) k then 1 else 0)
       * dual_product axes k j * basis_product axes k (grid_point axes i))
  = if has_constants axes then (/ IZR (cell_count (shape_of axes)))%R else 0%R.
Proof.
  induction 1 as [|a axes valid _ IH]; intros input output j_within i_within;
    [simpl; rewrite Rinv_1; ring|].
  apply inside_cons in j_within as (j & js & -> & size & j_within).
  apply inside_cons in i_within as (i & is & -> & _ & i_within).
  transitivity
    (sum_below (Z.to_nat (axis_points a))
       (fun k => if (half_waves (layout_of a) k =? 0)%Z then kernel a k j i else 0)
     * if has_constants axes then (/ IZR (cell_count (shape_of axes)))%R else 0%R).
  - rewrite <- (IH js is), <- sum_below_scale_right by assumption. apply sum_below_ext. intros k _.
    rewrite <- sum_over_scale. apply sum_over_ext. intros rest _.
    cbn [map is_constant dual_product basis_product grid_point].
    change (fun i => grid_point axes is i) with (grid_point axes is). unfold kernel.
    destruct (_ =? _)%Z; cbn [andb]; ring.
  - rewrite (sum_below_single _ 0); [|lia|].
    + cbn [has_constants forallb shape_of map cell_count fold_right]. fold (has_constants axes).
      rewrite mult_IZR, Rinv_mult.
      destruct a as [[] n L]; cbn [axis_boundary axis_points andb layout_of half_waves] in *;
        [|simpl; ring|].
      * replace (signed n 0) with 0%Z by (pose proof (signed_cases n 0); lia). unfold kernel, dual.
        rewrite !periodic_basis_at_grid by exact valid. unfold root, Rdiv.
        rewrite !Rmult_0_l, turn_0.
        destruct (has_constants axes); complex_parts; unfold cell_count, shape_of; ring.
      * unfold kernel, dual. cbn -[Cconj Cmult]. unfold Rdiv. rewrite Rmult_0_r, !Rmult_0_l, cos_0.
        destruct (has_constants axes); complex_parts; unfold cell_count, shape_of; ring.
    + intros k range wavy. pose proof (signed_cases (axis_points a) k).
      rewrite (proj2 (Z.eqb_neq _ _));
        [reflexivity | destruct a as [[] n L]; cbn -[Z.mul] in *; lia].
Qed.

Lemma filtered_constant axes g j :
  valid_axes axes -> inside (shape_of axes) j ->
  filtered axes (fun k => if is_constant (map layout_of axes) k then 1 else 0) g j
  = if has_constants axes then mean (shape_of axes) g else 0.
Proof.
  intros valid within.
  transitivity (sum_over (shape_of axes)
      (fun i =>
         (if has_constants axes then (/ IZR (cell_count (shape_of axes)))%R else 0%R) * g i)).
  - symmetry.
    erewrite sum_over_ext
      by (intros i inner; rewrite <- (constant_kernel axes valid i j inner within); symmetry;
          apply sum_over_scale_right).
    rewrite sum_over_exchange. apply sum_over_ext. intros k _. unfold coefficient.
    rewrite <- sum_over_scale, <- sum_over_scale_right. apply sum_over_ext. intros. ring.
  - rewrite sum_over_scale. destruct (has_constants axes); [reflexivity | ring].
Qed.

Theorem laplacian_pseudoinverse axes g : valid_axes axes ->
  equal_on (shape_of axes) (laplacian axes (pseudoinverse axes g)) (centred axes g).
Proof.
  intros valid j within. unfold centred.
  rewrite <- (filtered_identity axes g valid j within),
    <- (filtered_constant axes g j valid within).
  unfold pseudoinverse, filtered, Cminus.
  rewrite (laplacian_of_sum _ _ _ (fun k i => basis_product axes k (grid_point axes i))),
    <- sum_over_opp, <- sum_over_plus.
  apply sum_over_ext. intros k inner.
  rewrite (laplacian_of_basis axes valid k j 1) by (assumption || intros; ring).
  pose proof (eigenvalue_sign axes valid k inner) as sign.
  destruct (is_constant _ k); [rewrite sign; ring|].
  rewrite RtoC_inv by lra. field. apply RtoC_nonzero. lra.
Qed.
