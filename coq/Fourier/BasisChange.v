(** The change of basis [B] between a Poisson solver and the three-point Laplacian's pseudoinverse.

    That an invertible [B] exists says little: a solver with the wrong sign has one too. What
    matters is its distance from the identity. Not trusted. *)
From Coq Require Import ZArith Reals List Bool Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Spec.Equation.
From Certgen Require Import Fourier.Sums Fourier.Inversion Fourier.Waves Fourier.Modes
  Fourier.Extension Fourier.Orthogonality Fourier.Solution Fourier.Order Fourier.Chord
  Fourier.Laplacian.
Import ListNotations.
Local Open Scope R_scope.

Definition squared_norm (f : list R) : R :=
  fold_right (fun first sum => (2 * PI * first) ^ 2 + sum) 0 f.

(** The equation is [A] times the Laplacian of [u] [= q g], in that many dimensions. *)
Definition is_poisson (dimensions : nat) (P Q : operator) (A q : R) : Prop :=
  forall f, length f = dimensions ->
    symbol P f = RtoC (- A * squared_norm f) /\ symbol Q f = RtoC q.

Fixpoint frequencies_of (axes : list axis) (k : list Z) : list R :=
  match axes, k with
  | a :: axes, first :: k => frequency a first :: frequencies_of axes k
  | _, _ => []
  end.

(** [B] for the spectral solver. *)
Definition spectral_witness (axes : list axis) (k : list Z) : R :=
  if is_constant (map layout_of axes) k then 1
  else - eigenvalue axes k / squared_norm (frequencies_of axes k).

(** [B] for a solver whose multiplier is [m]. *)
Definition witness_for (axes : list axis) (scale : R) (m : vector) : vector := fun k =>
  if is_constant (map layout_of axes) k then RtoC 1 else ((eigenvalue axes k / scale)%R * m k)%C.

(** [B] is [filtered axes witness]. [p] and [c] are the solver's order and constant. *)
Record basis_change (axes : list axis) (solver : vector -> vector) (scale : R) (p : nat) (c : R)
    (witness : vector) : Prop := {
  three_point_pseudoinverse : forall g,
    equal_on (shape_of axes) (laplacian axes (pseudoinverse axes g)) (centred axes g);
  witness_links : forall g,
    real_on (shape_of axes) g ->
    equal_on (shape_of axes) (solver g)
      (fun j => scale * filtered axes witness (pseudoinverse axes g) j)%C;
  witness_inverts : forall g,
    equal_on (shape_of axes) (filtered axes (fun k => / witness k)%C (filtered axes witness g)) g /\
    equal_on (shape_of axes) (filtered axes witness (filtered axes (fun k => / witness k)%C g)) g;
  witness_closed_form : forall k, inside (shape_of axes) k ->
    Cmod (witness k - spectral_witness axes k)%C <= tolerance p c axes (frequencies_of axes k);
  witness_near_identity : forall k, inside (shape_of axes) k ->
    let f := frequencies_of axes k in
    Cmod (witness k - 1)%C <= tolerance p c axes f + coarseness_squared axes f / 12 }.

(** * The closed form *)

Lemma squared_angle a k : valid_axis a ->
  (2 * PI * frequency a k) ^ 2 = (2 * mode_angle a k / spacing a) ^ 2.
Proof.
  intros valid. pose proof (spacing_nonzero a valid).
  replace (2 * PI * frequency a k) with (2 * (PI * frequency a k * spacing a) / spacing a)
    by now field.
  destruct (angle_of_frequency a k valid) as [-> | ->]; now field.
Qed.

Lemma eigenvalue_near axes :
  valid_axes axes ->
  forall k,
    inside (shape_of axes) k ->
    let f := frequencies_of axes k in
    0 <= squared_norm f /\ 0 <= coarseness_squared axes f /\
    0 <= squared_norm f + eigenvalue axes k <= squared_norm f * coarseness_squared axes f / 12 /\
    (is_constant (map layout_of axes) k = true -> squared_norm f = 0).
Proof.
  induction 1 as [|a axes valid _ IH]; intros index within; [simpl; lra|].
  apply inside_cons in within
    as (first & k & -> & [acute vanishes]%mode_angle_range & (norm & coarse & gap & flat)%IH).
  cbn [frequencies_of squared_norm fold_right coarseness_squared eigenvalue map is_constant].
  fold (squared_norm (frequencies_of axes k)).
  rewrite (Rpow_mult_distr (2 * PI * _)), squared_angle by exact valid.
  pose proof (sine_square_gap _ acute) as [lower upper]. pose proof (spacing_nonzero a valid).
  set (t := mode_angle a first) in *. set (w := (2 / spacing a) ^ 2).
  assert (sign : 0 <= w) by apply pow2_ge_0.
  replace ((2 * t / spacing a) ^ 2 * spacing a ^ 2) with (4 * t ^ 2) by now field.
  replace ((2 * t / spacing a) ^ 2) with (w * t ^ 2) by (unfold w; now field).
  replace ((2 * sin t / spacing a) ^ 2) with (w * sin t ^ 2) by (unfold w; now field).
  apply (Rmult_le_compat_l _ _ _ sign) in lower, upper. pose proof (pow2_ge_0 t) as square.
  pose proof (Rmult_le_pos _ _ sign square) as part. pose proof (Rmult_le_pos _ _ part coarse).
  pose proof (Rmult_le_pos _ _ norm square). repeat split; try lra.
  intros [->%Z.eqb_eq%vanishes ->%flat]%andb_prop. ring.
Qed.

Lemma spectral_witness_range axes k :
  valid_axes axes -> inside (shape_of axes) k ->
  0 < spectral_witness axes k <= 1 /\
  1 - spectral_witness axes k <= coarseness_squared axes (frequencies_of axes k) / 12.
Proof.
  intros valid within. destruct (eigenvalue_near axes valid k within) as (norm & coarse & gap & _).
  pose proof (eigenvalue_sign axes valid k within) as sign. unfold spectral_witness.
  destruct (is_constant _ k); [lra|].
  set (w := squared_norm _) in *.
  assert (product : - eigenvalue axes k / w * w = - eigenvalue axes k) by (field; lra).
  repeat split; [apply Rdiv_lt_0_compat; lra | apply (Rmult_le_reg_r w); lra..].
Qed.

(** * Solvers *)

Lemma alias_mean_of_norm axes : forall k (r : list R -> C) (F : R -> C),
  inside (shape_of axes) k -> (forall f, length f = length axes -> r f = F (squared_norm f)) ->
  alias_mean axes k r = F (squared_norm (frequencies_of axes k)).
Proof.
  induction axes as [|a axes IH]; intros index r F within radial; [now apply (radial [])|].
  apply inside_cons in within as (first & k & -> & _ & within). cbn [alias_mean frequencies_of].
  rewrite !(IH k _ (fun x => F ((2 * PI * frequency a first) ^ 2 + x)) within).
  - destruct (is_nyquist a first); [|reflexivity]. cbn [squared_norm fold_right].
    fold (squared_norm (frequencies_of axes k)).
    destruct (F _). complex_parts; field.
  - intros f size. rewrite radial by (simpl; lia). f_equal. simpl. ring.
  - intros f size. apply radial. simpl. lia.
Qed.

Lemma first_wave axes : forall k,
  inside (shape_of axes) k ->
  length (frequencies_of axes k) = length axes /\
  exists halves,
    In halves (waves_of (map layout_of axes) k) /\ frequencies axes halves = frequencies_of axes k.
Proof.
  induction axes as [|a axes IH]; intros index within;
    [split; [reflexivity | exists []; split; now constructor]|].
  apply inside_cons in within as (first & k & -> & _ & (size & halves & listed & same)%IH).
  split; [simpl; lia|].
  exists (half_waves (layout_of a) first :: halves).
  split; [apply in_or_app; left; now apply in_map|].
  cbn [frequencies frequencies_of]. now rewrite same, frequency_half_waves.
Qed.

Section Solver.
Context (axes : list axis) (P Q : operator) (A q : R) (p : nat) (c : R) (m : vector).
Context (valid : valid_axes axes) (poisson : is_poisson (length axes) P Q A q) (curved : A <> 0)
  (forced : q <> 0).
Context (sign : 0 <= c)
  (accurate : forall k, inside (shape_of axes) k -> accurate_mode p c P Q axes k (m k)).

Lemma poisson_ratio f : length f = length axes -> ratio P Q f = RtoC (- (q / A) * / squared_norm f).
Proof.
  intros [on_output on_input]%poisson. destruct (Req_dec (squared_norm f) 0) as [zero|nonzero].
  - rewrite zero in *. rewrite Rinv_0, Rmult_0_r in *. now apply ratio_dropped.
  - apply ratio_kept; rewrite on_output;
      [apply RtoC_nonzero; nra | rewrite on_input, <- RtoC_mult; f_equal; now field].
Qed.

Lemma exact_poisson_multiplier k : inside (shape_of axes) k ->
  exact_multiplier P Q axes k = RtoC (- (q / A) * / squared_norm (frequencies_of axes k)).
Proof.
  intros within.
  exact (alias_mean_of_norm axes k _ (fun x => RtoC (- (q / A) * / x)) within poisson_ratio).
Qed.

Lemma exact_poisson_nonzero k :
  inside (shape_of axes) k -> is_constant (map layout_of axes) k = false ->
  exact_multiplier P Q axes k <> 0.
Proof.
  intros within wavy. rewrite exact_poisson_multiplier by exact within.
  pose proof (eigenvalue_sign axes valid k within) as negative. rewrite wavy in negative.
  destruct (eigenvalue_near axes valid k within) as (_ & _ & gap & _). apply RtoC_nonzero.
  apply Rmult_integral_contrapositive_currified, Rinv_neq_0_compat; [|lra].
  now apply Ropp_neq_0_compat, Rmult_integral_contrapositive_currified, Rinv_neq_0_compat.
Qed.

Lemma witness_close k :
  inside (shape_of axes) k ->
  (is_constant (map layout_of axes) k = true -> m k = 0) /\
  relatively_close (tolerance p c axes (frequencies_of axes k)) (spectral_witness axes k)
    (witness_for axes (q / A) m k).
Proof.
  intros within. pose proof (tolerance_nonnegative p c axes (frequencies_of axes k) sign) as room.
  assert (close :
    relatively_close (tolerance p c axes (frequencies_of axes k)) (exact_multiplier P Q axes k)
      (m k)).
  { destruct (accurate k within) as [-> | close];
      [exists 0; rewrite Cmod_0; split; [ring | exact room]|].
    destruct (first_wave axes k within) as (size & halves & listed%close & same).
    cbv zeta in listed.
    now rewrite same, poisson_ratio, <- exact_poisson_multiplier in listed. }
  destruct close as (error & value & small).
  rewrite exact_poisson_multiplier in value by exact within.
  destruct (eigenvalue_near axes valid k within) as (_ & _ & _ & flat).
  unfold witness_for, spectral_witness. rewrite value.
  destruct (is_constant _ k); split; try discriminate.
  - intros ->%flat. rewrite Rinv_0, Rmult_0_r. ring.
  - exists 0. rewrite Cmod_0. split; [ring | exact room].
  - exists error. split; [|exact small].
    rewrite Cmult_assoc, (Cmult_comm _ (1 + error)%C), <- Cmult_assoc, <- RtoC_mult.
    do 2 f_equal. unfold Rdiv at 4. generalize (/ squared_norm (frequencies_of axes k)). intros.
    now field.
Qed.

Theorem solver_basis_change solver :
  (forall g,
     real_on (shape_of axes) g -> equal_on (shape_of axes) (solver g) (filtered axes m g)) ->
  (forall k, inside (shape_of axes) k -> is_constant (map layout_of axes) k = false -> m k <> 0) ->
  basis_change axes solver (q / A) p c (witness_for axes (q / A) m).
Proof.
  intros acts nonzero.
  assert (scaled : q / A <> 0)
    by now apply Rmult_integral_contrapositive_currified, Rinv_neq_0_compat.
  assert (invertible : forall k, inside (shape_of axes) k -> witness_for axes (q / A) m k <> 0).
  { intros k within. pose proof (eigenvalue_sign axes valid k within) as negative.
    specialize (nonzero k within).
    unfold witness_for. destruct (is_constant _ k); [apply RtoC_nonzero; lra|].
    apply Cmult_neq_0; [|auto].
    apply RtoC_nonzero, Rmult_integral_contrapositive_currified, Rinv_neq_0_compat; lra. }
  assert (near : forall k, inside (shape_of axes) k ->
    Cmod (witness_for axes (q / A) m k - spectral_witness axes k)%C
    <= tolerance p c axes (frequencies_of axes k)).
  { intros k within. destruct (witness_close k within) as (_ & error & -> & small).
    destruct (spectral_witness_range axes k valid within) as [range _].
    replace (_ - _)%C with (error * spectral_witness axes k)%C by ring.
    rewrite Cmod_mult, Cmod_R, Rabs_pos_eq by lra. pose proof (Cmod_ge_0 error). nra. }
  split; [intros g; now apply laplacian_pseudoinverse | | | exact near |].
  - intros g real j within. unfold pseudoinverse. rewrite acts, filtered_twice by assumption.
    unfold filtered. rewrite <- sum_over_scale. apply sum_over_ext. intros k inner.
    pose proof (eigenvalue_sign axes valid k inner) as negative.
    destruct (witness_close k inner) as [flat _].
    unfold witness_for.
    destruct (is_constant _ k); [rewrite negative, Rinv_0, flat by reflexivity; ring|].
    rewrite (RtoC_div (eigenvalue _ _)), RtoC_inv by lra. field. split; apply RtoC_nonzero; lra.
  - intros g.
    split; intros j within;
      rewrite filtered_twice, <- (filtered_identity axes g valid j within) by exact valid;
      apply filtered_ext; intros k inner%invertible; now field.
  - intros k within f. destruct (spectral_witness_range axes k valid within) as [range gap].
    replace (_ - 1)%C
      with (witness_for axes (q / A) m k - spectral_witness axes k
            + (spectral_witness axes k - 1)%R)%C
      by (push_RtoC; ring).
    eapply Rle_trans; [apply Cmod_triangle | apply Rplus_le_compat; [now apply near|]].
    rewrite Cmod_R, Rabs_left1 by lra. unfold f. lra.
Qed.

End Solver.
