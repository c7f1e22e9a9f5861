(** [solves] pins the output down: every solution is the one that [Fourier/Solution.v] builds. *)
From Coq Require Import ZArith Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Spec.Equation.
From Certgen Require Import Fourier.Sums Fourier.Turn Fourier.Inversion Fourier.Waves Fourier.Modes
  Fourier.Extension Fourier.Solution.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

(** * Distinct waves are linearly independent *)

Definition sized (axes : list axis) : series -> Prop := made_of axes (fun _ => True).

Lemma made_of_sized axes allowed s : made_of axes allowed s -> sized axes s.
Proof. apply Forall_impl. tauto. Qed.

(** A weight that vanishes at [origin] is a sum of multiples of the differences [f_i - origin_i]. *)
Lemma vanishing_weight axes s (w : list R -> C) origin : sized axes s ->
  (forall i h, total s (fun f => w f * (slope i f - slope i origin) * h f) = 0) ->
  forall count (h : list R -> C),
  (forall f, length f = length axes -> (forall i, (i < count)%nat -> slope i f = slope i origin) -> h f = 0) ->
  total s (fun f => w f * h f) = 0.
Proof.
  intros all differences. induction count as [|i IH]; intros h vanishes.
  - rewrite <- (total_zero s (fun _ => 0)) by reflexivity. apply (total_ext_on _ _ _ _ _ all).
    intros f size _. rewrite vanishes; [ring | exact size | lia].
  - pose (near f := if Ceq_dec (slope i f) (slope i origin) then h f else RtoC 0).
    rewrite (total_ext _ _ (fun f => 1 * (w f * near f)
      + w f * (slope i f - slope i origin) * (h f / (slope i f - slope i origin)))).
    + rewrite total_linear, differences, IH; [ring|]. intros f size earlier. unfold near.
      destruct (Ceq_dec _ _) as [same|]; [|reflexivity]. apply (vanishes f size).
      intros other bound. destruct (Nat.eq_dec other i) as [->|]; [exact same | apply earlier; lia].
    + intros f. unfold near. destruct (Ceq_dec _ _) as [->|different]; [ring|].
      field. now apply Cminus_eq_contra.
Qed.

Lemma slope_injective i f f' : slope i f = slope i f' -> nth i f 0%R = nth i f' 0%R.
Proof. intros [= _ same]. pose proof PI_RGT_0. nra. Qed.

Theorem waves_independent axes s : sized axes s -> forall w : list R -> C,
  (forall x, total s (fun f => w f * wave f x) = 0) -> forall h, total s (fun f => w f * h f) = 0.
Proof.
  induction 1 as [|[c origin] s [size _] all IH]; intros w zero h; [reflexivity|].
  assert (differences : forall i h, total s (fun f => w f * (slope i f - slope i origin) * h f) = 0).
  { intros i. apply IH. intros x.
    assert (derivative : total ((c, origin) :: s) (fun f => w f * slope i f * wave f x) = 0).
    { apply (partial_unique i _ _ (fun _ => 0) (partial_series i _ w)).
      apply (partial_ext i _ _ _ _ (fun y => eq_sym (zero y)) (fun _ => eq_refl) (partial_series i [] w)). }
    transitivity (total ((c, origin) :: s)
      (fun f => - slope i origin * (w f * wave f x) + w f * slope i f * wave f x)).
    - cbn [total]. rewrite (total_ext s _
        (fun f => - slope i origin * (w f * wave f x) + w f * slope i f * wave f x)); intros; ring.
    - rewrite total_linear, zero, derivative. ring. }
  rewrite (total_ext _ _ (fun f => h origin * (w f * wave f (fun _ => 0%R)) + w f * (h f - h origin)))
    by (intros; rewrite wave_origin; ring).
  rewrite total_linear, zero. cbn [total].
  rewrite (vanishing_weight axes s w origin all differences (length axes)); [ring|].
  intros f same_size same. replace f with origin; [ring|].
  apply (nth_ext _ _ 0%R 0%R); [now rewrite same_size|]. intros i bound.
  symmetry. apply slope_injective, same. now rewrite <- size.
Qed.

Corollary same_amplitudes axes s t (v w : list R -> C) : sized axes s -> sized axes t ->
  (forall x, total s (fun f => v f * wave f x) = total t (fun f => w f * wave f x)) ->
  forall h, total s (fun f => v f * h f) = total t (fun f => w f * h f).
Proof.
  intros s_sized t_sized same h. pose (difference := weighted v s ++ weighted (fun f => - w f) t).
  assert (value : forall h, total difference (fun f => 1 * h f)
    = total s (fun f => v f * h f) - total t (fun f => w f * h f)).
  { clear h. intros h. unfold difference. rewrite total_scale, total_app, !total_weighted.
    rewrite (total_ext t _ (fun f => - (1) * (w f * h f))), total_scale; intros; ring. }
  rewrite <- (Cplus_0_l (total t _)), <- (waves_independent axes difference) with (w := fun _ => RtoC 1) (h := h).
  - rewrite value. ring.
  - apply Forall_app. split; now apply (made_of_weighted _ (fun _ => True)).
  - intros x. rewrite value, same. ring.
Qed.

(** * The basis functions are orthogonal on the grid *)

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
    assert (whole : m = (2 * n * z)%Z); [|destruct (Z.eq_dec z 0); nia]. apply eq_IZR, (Rmult_eq_reg_r PI); [|apply PI_neq0].
    rewrite !mult_IZR, (Rmult_assoc _ (IZR z)), <- multiple. unfold angle. field. lra.
  - rewrite telescoped, Z2Nat.id, sin_eq_0_1; [ring | | lia]. exists m. unfold angle. field. lra.
Qed.

Lemma neumann_orthogonal n L k k' : let a := Axis Neumann n L in
  valid_axis a -> (0 <= k < n)%Z -> (0 <= k' < n)%Z ->
  sum_below (Z.to_nat n) (fun j => basis a k' (coordinate a j) * dual a k j)
  = if (k' =? k)%Z then 1 else 0.
Proof.
  intros a [size nonzero] range range'. cbn in size, nonzero. pose proof (IZR_lt _ _ size) as positive.
  pose (cosines m := sum_below (Z.to_nat n) (fun j => cos (PI * IZR m / IZR n * (IZR j + / 2)))).
  assert (constant : cosines 0%Z = IZR n).
  { unfold cosines. rewrite (sum_below_ext _ _ (fun _ => 1)), sum_below_const, Z2Nat.id; [ring | lia |].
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
Lemma basis_spans a j i : valid_axis a -> (0 <= j < axis_points a)%Z -> (0 <= i < axis_points a)%Z ->
  sum_below (Z.to_nat (axis_points a)) (fun k => kernel a k j i) = if (i =? j)%Z then 1 else 0.
Proof.
  intros valid j_range i_range.
  rewrite <- (filtered_identity [a] (fun index => if (hd 0 index =? j)%Z then 1 else 0)
    (Forall_cons _ valid (Forall_nil _)) [i] (Forall2_cons _ _ i_range (Forall2_nil _)) : _ = if (i =? j)%Z then _ else _).
  apply sum_below_ext. intros k _. unfold coefficient, kernel. simpl.
  rewrite (sum_below_single _ j), Z.eqb_refl; [ring | lia |].
  intros other _ ->%Z.eqb_neq. ring.
Qed.

Lemma basis_orthogonal a k k' : valid_axis a -> (0 <= k < axis_points a)%Z -> (0 <= k' < axis_points a)%Z ->
  sum_below (Z.to_nat (axis_points a)) (fun j => basis a k' (coordinate a j) * dual a k j)
  = if (k' =? k)%Z then 1 else 0.
Proof.
  intros valid range range'. destruct a as [[] n L]; [| |now apply neumann_orthogonal];
    rewrite <- (basis_spans _ k k' valid range range'); apply sum_below_ext; intros j _;
    unfold kernel, dual; rewrite ?periodic_basis_at_grid, ?dirichlet_basis_at_grid by exact valid;
    unfold root; cbn [inverse_norm].
  - rewrite !(Rmult_comm (IZR j)). ring.
  - rewrite !(Rmult_comm (IZR (j + 1))). ring.
Qed.

Lemma coefficient_of_basis axes : valid_axes axes -> forall k k',
  inside (shape_of axes) k -> inside (shape_of axes) k' ->
  coefficient axes (fun j => basis_product axes k' (grid_point axes j)) k
  = if list_eq_dec Z.eq_dec k' k then 1 else 0.
Proof.
  unfold coefficient. induction 1 as [|a axes valid _ IH]; intros index index' within within'.
  - inversion within. inversion within'. simpl. ring.
  - apply inside_cons in within as (first & k & -> & range & within).
    apply inside_cons in within' as (first' & k' & -> & range' & within').
    transitivity ((if (first' =? first)%Z then 1 else 0) * (if list_eq_dec Z.eq_dec k' k then 1 else 0)).
    + rewrite <- (basis_orthogonal a), <- IH, <- sum_below_scale_right by assumption.
      apply sum_below_ext. intros i _. rewrite <- sum_over_scale. apply sum_over_ext. intros j _.
      simpl. change (fun i => grid_point axes j i) with (grid_point axes j). ring.
    + destruct (list_eq_dec _ (_ :: _) _), (list_eq_dec _ k' k), (Z.eqb_spec first' first);
        try congruence; ring.
Qed.

Lemma coefficient_of_combination axes (c g : vector) : valid_axes axes ->
  samples axes (fun x => sum_over (shape_of axes) (fun k => c k * basis_product axes k x)) g ->
  equal_on (shape_of axes) (coefficient axes g) c.
Proof.
  intros valid sampled k within. unfold coefficient.
  erewrite sum_over_ext by (intros j inner; rewrite (sampled j inner); symmetry; apply sum_over_scale_right).
  rewrite sum_over_exchange, (sum_over_ext _ _ (fun k' => c k' * if list_eq_dec Z.eq_dec k' k then 1 else 0)).
  - rewrite (sum_over_single _ _ within).
    + destruct (list_eq_dec _ k k); [ring | congruence].
    + intros k' _ different. destruct (list_eq_dec _ k' k); [congruence | ring].
  - intros k' inner. rewrite <- (coefficient_of_basis axes) by assumption. unfold coefficient.
    rewrite <- sum_over_scale. apply sum_over_ext. intros. ring.
Qed.

Theorem interpolant_unique axes G g s : valid_axes axes -> interpolates axes G g ->
  combines axes (coefficient axes g) s -> forall x, G x = field_of s x.
Proof.
  intros valid (sampled & c & spanned) [_ expansion] x. unfold field_of. rewrite spanned, expansion.
  apply sum_over_ext. intros k within. rewrite over_waves_wave by assumption.
  rewrite (coefficient_of_combination axes c g); try easy.
  intros j inner. rewrite <- spanned. now apply sampled.
Qed.

(** * Solutions *)

Theorem solution_unique P Q axes g U s : valid_axes axes -> solution P Q axes g U ->
  combines axes (coefficient axes g) s -> forall h, total U h = total s (fun f => ratio P Q f * h f).
Proof.
  intros valid (kept & dropped & side & interpolant & null & [kept_waves U_waves]%made_of_app
    & on_output & on_input & _) combination h.
  pose proof (made_of_sized _ _ _ kept_waves) as kept_sized.
  rewrite (applies_series _ _ _ (fun _ => eq_refl)) in on_output.
  rewrite (applies_series _ _ _ (fun _ => eq_refl)) in on_input.
  transitivity (total (kept ++ dropped) (fun f => 1 * (ratio P Q f * h f))).
  - rewrite total_scale, total_app, (total_ext_on _ _ dropped _ (fun _ => 0) null), (total_zero dropped).
    + rewrite (total_ext_on _ _ U h (fun f => symbol P f * (h f / symbol P f)) U_waves).
      * rewrite (same_amplitudes axes U kept _ (symbol Q) (made_of_sized _ _ _ U_waves) kept_sized)
          by (intros x; now rewrite <- on_output).
        rewrite Cplus_0_r, Cmult_1_l. apply total_ext. intros f. unfold ratio, Cdiv. ring.
      * intros f _ nonzero. rewrite annihilates_symbol in nonzero. now field.
    + reflexivity.
    + intros f _ zero%annihilates_symbol. rewrite ratio_dropped by exact zero. ring.
  - rewrite (same_amplitudes axes _ s _ (fun _ => 1)), total_scale; [ring | | apply combination |].
    + apply Forall_app. split; [exact kept_sized | exact (made_of_sized _ _ _ null)].
    + intros x. rewrite !total_scale. f_equal. now apply (interpolant_unique axes _ g s valid interpolant).
Qed.

Theorem solves_unique P Q axes g u u' : valid_axes axes ->
  solves P Q axes g u -> solves P Q axes g u' -> equal_on (shape_of axes) u u'.
Proof.
  intros valid (U & solved & sampled) (U' & solved' & sampled') j within.
  destruct (combination_exists axes (coefficient axes g)) as [s combination].
  rewrite sampled, sampled' by exact within. unfold field_of.
  now rewrite (solution_unique P Q axes g U s), (solution_unique P Q axes g U' s).
Qed.

(** The converse of [filtered_solves]. *)
Theorem solves_filtered P Q axes g u :
  valid_axes axes -> respects_walls axes P -> respects_walls axes Q -> solves P Q axes g u ->
  equal_on (shape_of axes) u (filtered axes (exact_multiplier P Q axes) g).
Proof.
  intros valid on_output on_input solved. apply (solves_unique P Q axes g _ _ valid solved).
  now apply filtered_solves.
Qed.
