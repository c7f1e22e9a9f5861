(** The error budget of a solver of [A u'' + B u = q g]: from the machine's output to the true
    solution, through rounding, the scheme, sampling and interpolation. Not trusted. *)
From Coq Require Import ZArith Reals List Bool Lia Lra.
From Coquelicot Require Import Rcomplements Hierarchy Derive Complex.
From Certgen Require Import Spec.Fourier Spec.Equation Spec.Error Fourier.Sums Fourier.Extension
  Fourier.Order.
From Certgen Require Import Error.Periodic Error.Existence Error.Sampling Error.Discretisation
  Error.Slope Error.SecondOrder Error.Grid.
Import ListNotations.
Local Open Scope R_scope.

(** Upper bounds, for the equation in the form [u'' = decay u + gain g]. *)
Record limits := Limits {
  curvature_sign : R;     (** of [A] *)
  longest_period : R;
  widest_spacing : R;
  greatest_gain : R;
  is_damped : bool;       (** whether [decay] may be other than 0 *)
  constant_gain : R;      (** of the constant mode: [1 / decay], or 0 if there is none *)
  extra_derivatives : nat;
  derivative_limit : R;   (** of the derivative of order [1 + extra_derivatives] *)
  extra_order : nat;
  order_constant : R }.   (** the scheme has order [2 + extra_order]; 0 for an exact one *)

Section Bounds.
Context (l : limits).
Let P := longest_period l.
Let h := widest_spacing l.

Definition input_slope : R := derivative_limit l * (P / 2) ^ extra_derivatives l.
Definition curvature_slope : R := (if is_damped l then 2 else 1) * (greatest_gain l * input_slope).

Definition sampling_error : R :=
  match extra_derivatives l with
  | O => curvature_slope * (h * (P ^ 2 / 78 + constant_gain l / 3) + h ^ 2 * P / 4)
  | S _ => 2 * ((P ^ 2 / 26 + constant_gain l) * (greatest_gain l * derivative_limit l)
                * (5 / 14 * h) ^ S (extra_derivatives l))
  end.

Definition scheme_error : R :=
  order_constant l * greatest_gain l * h ^ 2 * 3.2 ^ extra_order l * (5 / 9 * input_slope * P).

Definition interpolation_error : R := curvature_slope * P / 2 * h ^ 2 / 8.

Definition solution_slope_limit : R := curvature_slope * P ^ 2 / 26.

End Bounds.

(** The conditions are free of division, so that linear arithmetic can check them. *)
Record within (l : limits) (P Q : operator) (a : axis) (bounds : list (nat * R)) : Prop := {
  on_output_orders : second_order P;
  on_input_orders : zeroth_order Q;
  some_points : (0 < axis_points a)%Z;
  length_positive : 0 < axis_length a;
  period_limited : full_period a <= longest_period l;
  spacing_limited : spacing a <= widest_spacing l;
  signed_curvature :
    (curvature_sign l = 1 \/ curvature_sign l = -1) /\ 0 < curvature_sign l * weight_of 2 P;
  gain_limited :
    let most := greatest_gain l * (curvature_sign l * weight_of 2 P) in
    - most <= weight_of 0 Q <= most;
  damping_sign : if is_damped l then curvature_sign l * weight_of 0 P <= 0 else weight_of 0 P = 0;
  constant_limited :
    0 <= constant_gain l /\
    match is_damped l, axis_boundary a with
    | false, _ | _, Dirichlet => True
    | _, _ =>
        curvature_sign l * weight_of 2 P <= constant_gain l * - (curvature_sign l * weight_of 0 P)
    end;
  order_constant_sign : 0 <= order_constant l;
  derivative_limited :
    Exists (fun b => fst b = S (extra_derivatives l) /\ snd b <= derivative_limit l) bounds }.

Ltac nonnegative :=
  first [ assumption | lra | apply Rabs_pos
        | apply Rplus_le_le_0_compat; nonnegative
        | apply Rmult_le_pos; nonnegative
        | apply pow_le; nonnegative ].

(** Compares two expressions of one shape, built from non-negative parts. *)
Ltac monotone :=
  first [ assumption | apply Rle_refl
        | apply Rplus_le_compat; monotone
        | apply Rmult_le_compat; [nonnegative | nonnegative | monotone | monotone]
        | apply pow_incr; split; [nonnegative | monotone]
        | lra ].

Section Budget.
Context (l : limits) (P Q : operator) (a : axis) (bounds : list (nat * R))
  (limited : within l P Q a bounds).

Lemma curved : weight_of 2 P <> 0.
Proof. destruct (signed_curvature _ _ _ _ _ limited) as [_ positive]. nra. Qed.

Lemma normalised :
  0 <= decay_of P /\ (is_damped l = false -> decay_of P = 0) /\
  Rabs (gain_of P Q) <= greatest_gain l /\ 0 <= - constant_multiplier a P <= constant_gain l.
Proof.
  destruct limited as [_ _ _ _ _ _ [unit positive] gain damping [sign constant] _ _].
  pose proof curved.
  replace (weight_of 0 P) with (- decay_of P * weight_of 2 P) in damping, constant
    by (unfold decay_of; now field).
  replace (weight_of 0 Q) with (gain_of P Q * weight_of 2 P) in gain by (unfold gain_of; now field).
  assert (undamped : is_damped l = false -> decay_of P = 0)
    by (intros none; rewrite none in damping; nra).
  assert (decays : 0 <= decay_of P)
    by (destruct (is_damped l); [nra | now rewrite undamped by reflexivity; apply Rle_refl]).
  split; [exact decays|]. split; [exact undamped|]. split.
  - cbv zeta in gain. apply Rabs_le. destruct unit as [same|same]; rewrite same in *; split; nra.
  - unfold constant_multiplier.
    destruct (is_damped l);
      [|rewrite undamped, Rinv_0 by reflexivity; destruct (axis_boundary a); lra].
    assert (inverse :
      1 <= constant_gain l * decay_of P -> 0 <= - - / decay_of P <= constant_gain l).
    { intros large. assert (damped : 0 < decay_of P) by nra. pose proof (Rinv_0_lt_compat _ damped).
      pose proof (Rinv_r (decay_of P)). split; nra. }
    destruct (axis_boundary a); [apply inverse; nra | lra | apply inverse; nra].
Qed.

Let size := some_points _ _ _ _ _ limited.
Let long := length_positive _ _ _ _ _ limited.
Let P_orders := on_output_orders _ _ _ _ _ limited.
Let Q_orders := on_input_orders _ _ _ _ _ limited.
Let wide := proj1 (period_positive a size long).

Lemma spacing_positive : 0 < spacing a.
Proof.
  rewrite <- step_is_spacing by assumption.
  apply step_positive; apply (period_positive a size long).
Qed.

Section Solution.
Context (g : vector) (G : R -> R) (allowed : admissible a bounds g G).

Lemma input_smooth : exists M,
  M <= derivative_limit l /\ 0 <= M /\ derivative_bound (S (extra_derivatives l)) M G.
Proof.
  destruct allowed as (_ & [repeats _] & all).
  pose proof (derivative_limited _ _ _ _ _ limited) as listed.
  apply Exists_exists in listed as ([p M] & listed & order & small). rewrite Forall_forall in all.
  apply all in listed. cbn [fst snd] in *. subst p. exists M. repeat split; try assumption.
  apply (smooth_is_lipschitz _ _ _ wide _ repeats), lipschitz_nonnegative in listed.
  pose proof (pow_lt (full_period a / 2) (extra_derivatives l) ltac:(lra)). nra.
Qed.

Lemma input_lipschitz : lipschitz (input_slope l) G.
Proof.
  destruct input_smooth as (M & small & sign & smooth).
  pose proof (period_limited _ _ _ _ _ limited).
  apply (lipschitz_weaken _ _ _
           (smooth_is_lipschitz _ _ _ wide _ (proj1 (proj1 (proj2 allowed))) smooth)).
  unfold input_slope. monotone.
Qed.

Lemma solution_exists : exists U, true_solution P Q a G U.
Proof.
  apply true_solution_exists; auto using curved; [apply allowed | | apply normalised].
  intros x. exact (lipschitz_continuous _ _ x input_lipschitz).
Qed.

Let F x := gain_of P Q * G x.
Context (U : R -> R) (solved : true_solution P Q a G U).

Lemma solution_facts : exists mean,
  periodic_solution (full_period a) (decay_of P) F mean U (Derive U) /\
  lipschitz (curvature_slope l) F /\
  lipschitz (curvature_slope l) (fun x => decay_of P * U x + F x - mean).
Proof.
  destruct (true_is_periodic P Q P_orders Q_orders curved a wide G (proj1 (proj2 allowed))
              (fun x => lipschitz_continuous _ _ x input_lipschitz) U solved)
    as [mean periodic].
  destruct normalised as (damping & undamped & gain & _).
  pose proof (lipschitz_nonnegative _ _ input_lipschitz).
  assert (slow : lipschitz (greatest_gain l * input_slope l) F)
    by (apply (smooth_scaled _ 1 _ _ _ input_lipschitz); monotone).
  pose proof (lipschitz_nonnegative _ _ slow). exists mean. split; [exact periodic|].
  unfold curvature_slope.
  destruct (is_damped l); (split; [apply (lipschitz_weaken _ _ _ slow); lra|]).
  - destruct periodic as [repeats first second _ _].
    now apply (curvature_lipschitz _ _ mean _ F U _ _ wide damping repeats first second).
  - intros x y. rewrite undamped, Rmult_1_l by reflexivity. eapply Rle_trans; [|apply slow]. right.
    f_equal. ring.
Qed.

Lemma spectral_near j :
  (0 <= j < axis_points a)%Z ->
  Cmod (spectral_solution (full_period a) (first_point a) (decay_of P) F (constant_multiplier a P)
          (period_points a) (embedded (layout_of a) j)
        - U (coordinate a j))%C
  <= sampling_error l.
Proof.
  intros range. destruct solution_facts as (mean & periodic & F_slow & slow).
  destruct normalised as (damping & _ & gain & sign & constant).
  assert (repeats : Periodic.periodic (full_period a) F)
    by (intros x; unfold F; now rewrite (proj1 (proj1 (proj2 allowed)))).
  assert (inner : (0 <= embedded (layout_of a) j < period_points a)%Z)
    by (clear -range; destruct a as [[] n L]; cbn -[Z.mul] in *; lia).
  assert (negative : constant_multiplier a P <= 0) by lra.
  assert (kept :
    keeps_constant_mode (full_period a) (first_point a) (curvature_slope l) F U
      (constant_multiplier a P)).
  { assert (without_walls :
      constant_multiplier a P = - / decay_of P ->
      keeps_constant_mode (full_period a) (first_point a) (curvature_slope l) F U
        (constant_multiplier a P)).
    { intros value.
      destruct (Req_dec (decay_of P) 0) as [none|some];
        [|now apply (constant_mode_damped _ _ (decay_of P) mean _ _ _ (Derive U))].
      apply (constant_mode_dropped _ _ (decay_of P) mean _ _ _ (Derive U)); try assumption.
      rewrite value, none, Rinv_0. ring. }
    destruct solved as (_ & _ & _ & [_ symmetric] & _).
    unfold constant_multiplier, first_point in *.
    destruct (axis_boundary a); [auto | eapply constant_mode_odd; eauto | auto]. }
  pose proof (period_limited _ _ _ _ _ limited). pose proof (spacing_limited _ _ _ _ _ limited).
  pose proof spacing_positive. pose proof (lipschitz_nonnegative _ _ slow).
  rewrite coordinate_embedded, <- step_is_spacing by assumption. unfold sampling_error.
  destruct input_smooth as (M & small & M_sign & smooth).
  destruct (extra_derivatives l) as [|extra].
  - eapply Rle_trans; [eapply first_order_error; eassumption|].
    rewrite step_is_spacing by assumption. unfold Rminus. rewrite <- Ropp_div. monotone.
  - apply (smooth_scaled (gain_of P Q) _ _ _ _) with (2 := Rle_refl _) in smooth.
    eapply Rle_trans; [eapply high_order_error; eassumption|].
    rewrite step_is_spacing by assumption. unfold Rminus. monotone.
Qed.

Lemma exact_near u j :
  filters_accurately (2 + extra_order l) (order_constant l) P Q [a] g u ->
  (0 <= j < axis_points a)%Z ->
  Cmod (u [j] - U (coordinate a j))%C <= scheme_error l + sampling_error l.
Proof.
  intros (m & output & accurate) range.
  rewrite (output [j] (Forall2_cons _ _ range (Forall2_nil _))).
  destruct normalised as (damping & _ & gain & _).
  pose proof (order_constant_sign _ _ _ _ _ limited) as sign.
  eapply Rle_trans; [|apply Rplus_le_compat; [eapply Rle_trans | apply (spectral_near j range)]].
  - eapply Rle_trans; [|apply Cmod_triangle]. right. f_equal.
    instantiate (1 :=
      (filtered [a] m g [j]
       - spectral_solution (full_period a) (first_point a) (decay_of P) F
           (constant_multiplier a P) (period_points a) (embedded (layout_of a) j))%C).
    ring.
  - eapply filtered_is_spectral; eauto using curved, input_lipschitz.
  - pose proof (period_limited _ _ _ _ _ limited). pose proof (spacing_limited _ _ _ _ _ limited).
    pose proof spacing_positive. pose proof (lipschitz_nonnegative _ _ input_lipschitz).
    unfold scheme_error. monotone.
Qed.

Lemma line_near x t : 0 <= t <= 1 ->
  Rabs ((1 - t) * U x + t * U (x + spacing a) - U (x + t * spacing a)) <= interpolation_error l.
Proof.
  intros range. destruct solution_facts as (mean & periodic & _ & slow).
  pose proof (period_limited _ _ _ _ _ limited). pose proof (spacing_limited _ _ _ _ _ limited).
  pose proof spacing_positive. pose proof (lipschitz_nonnegative _ _ slow).
  pose proof (curvature_bounded _ _ _ _ _ _ _ wide periodic slow) as small.
  destruct periodic as [_ first second _ _].
  eapply Rle_trans; [exact (straight_line_error _ _ _ first second _ x (spacing a) t small range)|].
  unfold interpolation_error. monotone.
Qed.

Lemma slope_limited : lipschitz (solution_slope_limit l) U.
Proof.
  destruct solution_facts as (mean & [repeats first second _ _] & _ & slow).
  pose proof (period_limited _ _ _ _ _ limited). pose proof (lipschitz_nonnegative _ _ slow).
  apply (lipschitz_weaken _ _ _ (solution_lipschitz _ _ _ _ _ wide repeats first second slow)).
  unfold solution_slope_limit. monotone.
Qed.

(** The points beyond the ends are as near as those that they repeat. *)
Lemma padded_near holds bound :
  0 <= bound -> errors_at_points a holds (fun e => e <= bound) U ->
  forall j z,
    (-1 <= j <= axis_points a)%Z -> holds_padded a holds j z ->
    Cmod (z - U (coordinate a j))%C <= bound.
Proof.
  intros sign near j z range. destruct solved as (_ & _ & _ & [repeats symmetric] & _).
  pose proof size as points. pose proof (IZR_lt _ _ points).
  revert near points range repeats symmetric.
  unfold errors_at_points, holds_padded.
  destruct a as [[] n L]; cbn -[Z.mul] in *; intros near points range repeats symmetric.
  - intros held%near; [|apply Z.mod_pos_bound, points].
    rewrite <- (periodic_multiple L U (- (j / n)) _ repeats).
    replace (_ + _) with (IZR (j mod n) * (L / IZR n)); [exact held|].
    rewrite Z.mod_eq, minus_IZR, mult_IZR, opp_IZR by lia. field. lra.
  - destruct (_ && _) eqn:inner; [apply near; lia|]. intros ->.
    replace (U _) with 0; [unfold Cminus; now rewrite Cplus_opp_r, Cmod_0|].
    assert (j = -1 \/ j = n)%Z as [-> | ->] by lia.
    + specialize (symmetric 0). rewrite Ropp_0 in symmetric. replace (_ * _) with 0 by ring. lra.
    + specialize (symmetric L). rewrite <- repeats in symmetric.
      replace (- L + 2 * L) with L in symmetric by ring.
      replace (_ * _) with L by (field; lra). lra.
  - intros held%near; [|lia].
    replace (U _) with (U ((IZR (Z.max 0 (Z.min j (n - 1))) + / 2) * (L / IZR n))); [exact held|].
    assert (j = -1 \/ j = n \/ 0 <= j < n)%Z as [-> | [-> | inner]] by lia.
    + rewrite <- symmetric, Z.max_l by lia. f_equal. field. lra.
    + rewrite <- symmetric, <- repeats, Z.min_r, Z.max_r, minus_IZR by lia. f_equal. field. lra.
    + now rewrite Z.min_l, Z.max_r by lia.
Qed.

End Solution.

Theorem true_solutions_are_slow g :
  true_solutions P Q a bounds g (lipschitz (solution_slope_limit l)).
Proof.
  intros G allowed.
  split; [exact (solution_exists g G allowed) | apply (slope_limited g G allowed)].
Qed.

Context (g u : vector) (holds : list Z -> C -> Prop) (rounding : R) (small : R -> Prop).
Context (accurate : filters_accurately (2 + extra_order l) (order_constant l) P Q [a] g u).
Context (rounded : forall index z,
  inside [axis_points a] index -> holds index z -> Cmod (z - u index)%C <= rounding).

Lemma points_near G U : admissible a bounds g G -> true_solution P Q a G U ->
  errors_at_points a holds (fun e => e <= rounding + (scheme_error l + sampling_error l)) U.
Proof.
  intros allowed solved j z range held.
  replace (z - _)%C with (z - u [j] + (u [j] - U (coordinate a j)))%C by ring.
  eapply Rle_trans; [apply Cmod_triangle | apply Rplus_le_compat]; [|now apply (exact_near g G)].
  apply rounded; [exact (Forall2_cons _ _ range (Forall2_nil _)) | exact held].
Qed.

Theorem budget_at_points :
  (forall e, e <= rounding + (scheme_error l + sampling_error l) -> small e) ->
  true_solutions P Q a bounds g (errors_at_points a holds small).
Proof.
  intros enough G allowed. split; [exact (solution_exists g G allowed)|].
  intros U solved j z range held. now apply enough, (points_near G).
Qed.

Theorem budget_between :
  0 <= rounding ->
  (forall e,
     e <= rounding + (scheme_error l + sampling_error l) + interpolation_error l -> small e) ->
  true_solutions P Q a bounds g (errors_between a holds small).
Proof.
  intros sign enough G allowed. split; [exact (solution_exists g G allowed)|].
  intros U solved j t y z range along first second. apply enough.
  assert (total : 0 <= rounding + (scheme_error l + sampling_error l)).
  { apply Rplus_le_le_0_compat; [exact sign|]. eapply Rle_trans; [apply Cmod_ge_0|].
    apply (exact_near g G allowed U solved u 0 accurate). lia. }
  apply (padded_near g G allowed U solved _ _ total (points_near G U allowed solved))
    in first, second;
    [|lia..].
  replace (coordinate a (j + 1)) with (coordinate a j + spacing a) in second
    by (unfold coordinate; rewrite plus_IZR; destruct (axis_boundary a); ring).
  pose proof (line_near g G allowed U solved (coordinate a j) t along) as line.
  rewrite <- Cmod_R in line.
  set (x := coordinate a j) in *.
  replace (_ - U _)%C
    with (RtoC (1 - t) * (y - U x) + t * (z - U (x + spacing a)%R)
          + ((1 - t) * U x + t * U (x + spacing a) - U (x + t * spacing a))%R)%C
    by (push_RtoC; ring).
  eapply Rle_trans; [apply Cmod_triangle | apply Rplus_le_compat; [|exact line]].
  eapply Rle_trans; [apply Cmod_triangle|]. rewrite !Cmod_mult, !Cmod_R, !Rabs_pos_eq by lra. nra.
Qed.

End Budget.
