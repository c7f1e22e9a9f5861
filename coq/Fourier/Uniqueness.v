(** [solves] pins the output down: every solution is the one that [Fourier/Solution.v] builds.
    Not trusted. *)
From Coq Require Import ZArith Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Spec.Equation.
From Certgen Require Import Fourier.Sums Fourier.Waves Fourier.Modes Fourier.Extension
  Fourier.Orthogonality Fourier.Solution.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

(** * Distinct waves are linearly independent *)

Definition sized (axes : list axis) : series -> Prop := made_of axes (fun _ => True).

Lemma made_of_sized axes allowed s : made_of axes allowed s -> sized axes s.
Proof. apply Forall_impl. tauto. Qed.

(** A weight that vanishes at [origin] is a sum of multiples of the differences [f_i - origin_i]. *)
Lemma vanishing_weight axes s (w : list R -> C) origin :
  sized axes s -> (forall i h, total s (fun f => w f * (slope i f - slope i origin) * h f) = 0) ->
  forall count (h : list R -> C),
    (forall f,
       length f = length axes -> (forall i, (i < count)%nat -> slope i f = slope i origin) ->
       h f = 0) ->
    total s (fun f => w f * h f) = 0.
Proof.
  intros all differences. induction count as [|i IH]; intros h vanishes.
  - rewrite <- (total_zero s (fun _ => 0)) by reflexivity. apply (total_ext_on _ _ _ _ _ all).
    intros f size _. rewrite vanishes; [ring | exact size | lia].
  - pose (near f := if Ceq_dec (slope i f) (slope i origin) then h f else RtoC 0).
    rewrite (total_ext _ _ (fun f =>
               1 * (w f * near f)
               + w f * (slope i f - slope i origin) * (h f / (slope i f - slope i origin)))).
    + rewrite total_linear, differences, IH; [ring|]. intros f size earlier. unfold near.
      destruct (Ceq_dec _ _) as [same|]; [|reflexivity]. apply (vanishes f size).
      intros other bound. destruct (Nat.eq_dec other i) as [->|]; [exact same | apply earlier; lia].
    + intros f. unfold near. destruct (Ceq_dec _ _) as [->|different]; [ring|].
      field. now apply Cminus_eq_contra.
Qed.

Lemma slope_injective i f f' : slope i f = slope i f' -> nth i f 0%R = nth i f' 0%R.
Proof. intros [= _ same]. pose proof PI_RGT_0. nra. Qed.

Theorem waves_independent axes s :
  sized axes s ->
  forall w : list R -> C,
    (forall x, total s (fun f => w f * wave f x) = 0) -> forall h, total s (fun f => w f * h f) = 0.
Proof.
  induction 1 as [|[c origin] s [size _] all IH]; intros w zero h; [reflexivity|].
  assert (differences :
    forall i h, total s (fun f => w f * (slope i f - slope i origin) * h f) = 0).
  { intros i. apply IH. intros x.
    assert (derivative : total ((c, origin) :: s) (fun f => w f * slope i f * wave f x) = 0).
    { apply (partial_unique i _ _ (fun _ => 0) (partial_series i _ w)).
      apply (partial_ext i _ _ _ _ (fun y => eq_sym (zero y)) (fun _ => eq_refl)
               (partial_series i [] w)). }
    transitivity (total ((c, origin) :: s)
        (fun f => - slope i origin * (w f * wave f x) + w f * slope i f * wave f x)).
    - cbn [total].
      rewrite (total_ext s _ (fun f =>
                 - slope i origin * (w f * wave f x) + w f * slope i f * wave f x));
        intros; ring.
    - rewrite total_linear, zero, derivative. ring. }
  rewrite (total_ext _ _ (fun f =>
             h origin * (w f * wave f (fun _ => 0%R)) + w f * (h f - h origin)))
    by (intros; rewrite wave_origin; ring).
  rewrite total_linear, zero. cbn [total].
  rewrite (vanishing_weight axes s w origin all differences (length axes)); [ring|].
  intros f same_size same. replace f with origin; [ring|].
  apply (nth_ext _ _ 0%R 0%R); [now rewrite same_size|]. intros i bound.
  symmetry. apply slope_injective, same. now rewrite <- size.
Qed.

Corollary same_amplitudes axes s t (v w : list R -> C) :
  sized axes s -> sized axes t ->
  (forall x, total s (fun f => v f * wave f x) = total t (fun f => w f * wave f x)) ->
  forall h, total s (fun f => v f * h f) = total t (fun f => w f * h f).
Proof.
  intros s_sized t_sized same h. pose (difference := weighted v s ++ weighted (fun f => - w f) t).
  assert (value : forall h,
    total difference (fun f => 1 * h f)
    = total s (fun f => v f * h f) - total t (fun f => w f * h f)).
  { clear h. intros h. unfold difference. rewrite total_scale, total_app, !total_weighted.
    rewrite (total_ext t _ (fun f => - (1) * (w f * h f))), total_scale; intros; ring. }
  rewrite <- (Cplus_0_l (total t _)), <- (waves_independent axes difference)
    with (w := fun _ => RtoC 1) (h := h).
  - rewrite value. ring.
  - apply Forall_app. split; now apply (made_of_weighted _ (fun _ => True)).
  - intros x. rewrite value, same. ring.
Qed.

(** * Solutions *)

Theorem interpolant_unique axes G g s :
  valid_axes axes -> interpolates axes G g -> combines axes (coefficient axes g) s ->
  forall x, G x = field_of s x.
Proof.
  intros valid (sampled & c & spanned) [_ expansion] x. unfold field_of. rewrite spanned, expansion.
  apply sum_over_ext. intros k within. rewrite over_waves_wave by assumption.
  rewrite (coefficient_of_combination axes c g); try easy.
  intros j inner. rewrite <- spanned. now apply sampled.
Qed.

Theorem solution_unique P Q axes g U s :
  valid_axes axes -> solution P Q axes g U -> combines axes (coefficient axes g) s ->
  forall h, total U h = total s (fun f => ratio P Q f * h f).
Proof.
  intros valid
    (kept & dropped & side & interpolant & null & [kept_waves U_waves]%made_of_app &
     on_output & on_input & _)
    combination h.
  pose proof (made_of_sized _ _ _ kept_waves) as kept_sized.
  rewrite (applies_series _ _ _ (fun _ => eq_refl)) in on_output.
  rewrite (applies_series _ _ _ (fun _ => eq_refl)) in on_input.
  transitivity (total (kept ++ dropped) (fun f => 1 * (ratio P Q f * h f))).
  - rewrite total_scale, total_app, (total_ext_on _ _ dropped _ (fun _ => 0) null),
      (total_zero dropped).
    + rewrite (total_ext_on _ _ U h (fun f => symbol P f * (h f / symbol P f)) U_waves).
      * rewrite (same_amplitudes axes U kept _ (symbol Q) (made_of_sized _ _ _ U_waves) kept_sized)
          by (intros x; now rewrite <- on_output).
        rewrite Cplus_0_r, Cmult_1_l. apply total_ext. intros f. unfold ratio, Cdiv. ring.
      * intros f _ nonzero. rewrite annihilates_symbol in nonzero. now field.
    + reflexivity.
    + intros f _ zero%annihilates_symbol. rewrite ratio_dropped by exact zero. ring.
  - rewrite (same_amplitudes axes _ s _ (fun _ => 1)), total_scale; [ring | | apply combination |].
    + apply Forall_app. split; [exact kept_sized | exact (made_of_sized _ _ _ null)].
    + intros x. rewrite !total_scale. f_equal.
      now apply (interpolant_unique axes _ g s valid interpolant).
Qed.

Theorem solves_unique P Q axes g u u' :
  valid_axes axes -> solves P Q axes g u -> solves P Q axes g u' -> equal_on (shape_of axes) u u'.
Proof.
  intros valid (U & solved & sampled) (U' & solved' & sampled') j within.
  destruct (combination_exists axes (coefficient axes g)) as [s combination].
  rewrite sampled, sampled' by exact within. unfold field_of.
  now rewrite (solution_unique P Q axes g U s), (solution_unique P Q axes g U' s).
Qed.
