(** The basis functions of a grid as sums of waves, and multipliers that act on them one by one.
    Not trusted. *)
From Coq Require Import ZArith Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Spec.Equation Fourier.Sums Fourier.Turn Fourier.Waves.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

Definition valid_axis (a : axis) : Prop := (0 < axis_points a)%Z /\ axis_length a <> 0%R.
Definition valid_axes (axes : list axis) : Prop := Forall valid_axis axes.

Definition has_walls (a : axis) : bool :=
  match axis_boundary a with Periodic => false | _ => true end.

(** * One axis *)

Definition frequency (a : axis) (k : Z) : R :=
  match a with
  | Axis Periodic n L => IZR (signed n k) / L
  | Axis Dirichlet n L => IZR (k + 1) / (2 * L)
  | Axis Neumann n L => IZR k / (2 * L)
  end.

Definition is_nyquist (a : axis) (k : Z) : bool := negb (has_walls a) && (2 * k =? axis_points a)%Z.

(** The amplitudes of the waves of frequencies [f] and [-f] in a basis function. *)
Definition forward_weight (a : axis) (k : Z) : C :=
  match axis_boundary a with
  | Periodic => if is_nyquist a k then (/ 2)%R else 1%R
  | Dirichlet => - Ci * (/ 2)%R
  | Neumann => (/ 2)%R
  end.

Definition backward_weight (a : axis) (k : Z) : C :=
  match axis_boundary a with
  | Periodic => if is_nyquist a k then (/ 2)%R else 0%R
  | Dirichlet => Ci * (/ 2)%R
  | Neumann => (/ 2)%R
  end.

Lemma signed_nyquist n k : (2 * k = n)%Z -> signed n k = k.
Proof. intros half. unfold signed. destruct (Z.leb_spec (2 * k) n); lia. Qed.

Lemma basis_as_waves a k t :
  valid_axis a ->
  basis a k t
  = forward_weight a k * turn (frequency a k * t)
    + backward_weight a k * turn (- frequency a k * t).
Proof.
  destruct a as [[] n L]; intros [_ nonzero]; simpl in nonzero; rewrite <- Ropp_mult_distr_l;
    unfold forward_weight, backward_weight, is_nyquist; cbn -[Z.mul].
  - destruct (Z.eqb_spec (2 * k) n) as [half|_].
    + rewrite signed_nyquist, <- Cmult_plus_distr_l, <- cos_turn by exact half.
      do 2 f_equal. now field.
    + replace (IZR (signed n k) * t / L)%R with (IZR (signed n k) / L * t)%R by now field. ring.
  - replace (PI * (IZR k + 1) * t / L)%R with (2 * PI * (IZR (k + 1) / (2 * L) * t))%R
      by (rewrite plus_IZR; now field).
    rewrite sin_turn. ring.
  - rewrite <- Cmult_plus_distr_l, <- cos_turn. do 2 f_equal. now field.
Qed.

Lemma nyquist_aliases a k j : valid_axis a -> is_nyquist a k = true ->
  turn (- frequency a k * coordinate a j) = turn (frequency a k * coordinate a j).
Proof.
  destruct a as [[] n L]; try discriminate. intros [positive nonzero] half%Z.eqb_eq.
  cbn [axis_points axis_length] in *. apply (turn_congruent (- j)). cbn.
  rewrite signed_nyquist, <- half, opp_IZR, mult_IZR by exact half.
  field. split; [apply not_0_IZR; lia | exact nonzero].
Qed.

(** * Every axis *)

(** The sum of [h] over the waves of basis function [k], weighted by their amplitudes. *)
Fixpoint over_waves (axes : list axis) (k : list Z) (h : list R -> C) : C :=
  match axes with
  | [] => h []
  | a :: axes =>
      let first := hd 0%Z k in
      forward_weight a first * over_waves axes (tl k) (fun f => h (frequency a first :: f))
      + backward_weight a first * over_waves axes (tl k) (fun f => h ((- frequency a first)%R :: f))
  end.

(** The mean of [r] over the waves that the grid confuses with mode [k]. *)
Fixpoint alias_mean (axes : list axis) (k : list Z) (r : list R -> C) : C :=
  match axes, k with
  | a :: axes, first :: k =>
      let at_ frequency := alias_mean axes k (fun f => r (frequency :: f)) in
      if is_nyquist a first then (/ 2)%R * (at_ (frequency a first) + at_ (- frequency a first)%R)
      else at_ (frequency a first)
  | _, _ => r []
  end.

(** Along an axis with walls, [r] does not depend on the sign of the frequency. *)
Fixpoint even_at_walls (axes : list axis) (r : list R -> C) : Prop :=
  match axes with
  | [] => True
  | a :: axes =>
      forall first,
        (has_walls a = true -> forall f, r ((- first)%R :: f) = r (first :: f)) /\
        even_at_walls axes (fun f => r (first :: f))
  end.

Lemma over_waves_ext axes : forall k h h',
  (forall f, h f = h' f) -> over_waves axes k h = over_waves axes k h'.
Proof.
  induction axes as [|a axes IH]; intros k h h' same; simpl; [apply same|].
  f_equal; f_equal; apply IH; intros; apply same.
Qed.

Lemma over_waves_scale axes c : forall k h,
  over_waves axes k (fun f => c * h f) = c * over_waves axes k h.
Proof. induction axes as [|a axes IH]; intros k h; simpl; [|rewrite !IH]; ring. Qed.

Lemma over_waves_factor axes c k h h' :
  (forall f, h f = c * h' f) -> over_waves axes k h = c * over_waves axes k h'.
Proof. intros factor. rewrite <- over_waves_scale. apply over_waves_ext, factor. Qed.

Lemma alias_mean_ext axes : forall k r r',
  (forall f, r f = r' f) -> alias_mean axes k r = alias_mean axes k r'.
Proof.
  induction axes as [|a axes IH]; intros [|first k] r r' same; simpl; try apply same.
  now rewrite !(IH k (fun f => r (_ :: f)) _ (fun f => same (_ :: f))).
Qed.

Lemma over_waves_wave axes : valid_axes axes -> forall k x, inside (shape_of axes) k ->
  over_waves axes k (fun f => wave f x) = basis_product axes k x.
Proof.
  induction 1 as [|a axes valid _ IH]; intros index x within; [reflexivity|].
  apply inside_cons in within as (first & k & -> & _ & within). simpl.
  rewrite !over_waves_scale, IH, basis_as_waves by assumption. ring.
Qed.

(** At the grid points, multiplying each wave by [r] multiplies the basis function by a number. *)
Lemma over_waves_at_grid axes :
  valid_axes axes ->
  forall k j r,
    inside (shape_of axes) k -> inside (shape_of axes) j -> even_at_walls axes r ->
    over_waves axes k (fun f => r f * wave f (grid_point axes j))
    = alias_mean axes k r * basis_product axes k (grid_point axes j).
Proof.
  induction 1 as [|a axes valid _ IH]; intros mode index r k_within j_within even; [reflexivity|].
  apply inside_cons in k_within as (first & k & -> & _ & k_within).
  apply inside_cons in j_within as (i & j & -> & _ & j_within).
  assert (inner : forall frequency,
    over_waves axes k
      (fun f => r (frequency :: f) * wave (frequency :: f) (grid_point (a :: axes) (i :: j)))
    = turn (frequency * coordinate a i)
      * (alias_mean axes k (fun f => r (frequency :: f))
         * basis_product axes k (grid_point axes j))).
  { intros frequency. rewrite <- IH by (assumption || apply even).
    apply over_waves_factor. intros f. simpl.
    change (fun i => grid_point axes j i) with (grid_point axes j). ring. }
  cbn [over_waves hd tl]. rewrite !inner. simpl. rewrite basis_as_waves by exact valid.
  change (fun i => grid_point axes j i) with (grid_point axes j).
  destruct (has_walls a) eqn:walls.
  - rewrite (alias_mean_ext _ _ _ _ (proj1 (even _) walls)).
    unfold is_nyquist. rewrite walls. simpl. ring.
  - unfold forward_weight, backward_weight. unfold has_walls in walls.
    destruct (axis_boundary a); try discriminate.
    destruct (is_nyquist a first) eqn:nyquist; [|ring].
    rewrite nyquist_aliases by assumption. complex_parts; field.
Qed.

(** A condition along axis [i] that holds for the two waves of each of that axis's basis
    functions holds for the waves of every product. *)
Lemma over_waves_vanish (s : R -> C) a axes : forall i k r x,
  nth_error axes i = Some a -> even_at_walls axes r ->
  (forall first A B,
     (has_walls a = true -> B = A) ->
     forward_weight a first * s (frequency a first) * turn (frequency a first * x i) * A
     + backward_weight a first * s (- frequency a first)%R * turn (- frequency a first * x i) * B
     = 0) ->
  over_waves axes k (fun f => r f * s (nth i f 0%R) * wave f x) = 0.
Proof.
  induction axes as [|b axes IH]; intros [|i] k r x found even cancels; try discriminate; simpl.
  - injection found as ->.
    pose (rest frequency :=
      over_waves axes (tl k) (fun f => r (frequency :: f) * wave f (fun i => x (S i)))).
    assert (inner : forall frequency,
      over_waves axes (tl k) (fun f =>
        r (frequency :: f) * s frequency * (turn (frequency * x O) * wave f (fun i => x (S i))))
      = s frequency * turn (frequency * x O) * rest frequency).
    { intros frequency. apply over_waves_factor. intros. ring. }
    rewrite !inner, !Cmult_assoc. apply cancels. intros walls.
    apply over_waves_ext. intros f. now rewrite (proj1 (even _) walls).
  - assert (inner : forall frequency,
      over_waves axes (tl k)
        (fun f => r (frequency :: f) * s (nth i f 0%R)
                 * (turn (frequency * x O) * wave f (fun i => x (S i))))
      = 0).
    { intros frequency. rewrite <- (Cmult_0_r (turn (frequency * x O))).
      rewrite <- (IH i (tl k) _ (fun i => x (S i)) found (proj2 (even frequency)) cancels).
      apply over_waves_factor. intros. ring. }
    rewrite !inner. ring.
Qed.

(** * Combinations of basis functions, as series *)

Definition expands (axes : list axis) (sum : (list R -> C) -> C) : Prop :=
  exists s, made_of axes (fun _ => True) s /\ forall h, total s h = sum h.

Lemma expands_linear axes c first second : expands axes first -> expands axes second ->
  expands axes (fun h => first h + c * second h).
Proof.
  intros (s & s_sized & s_total) (t & t_sized & t_total). exists (s ++ weighted (fun _ => c) t).
  split;
    [apply Forall_app; split;
       [exact s_sized | apply (made_of_weighted _ (fun _ => True)), t_sized]|].
  intros h. now rewrite total_app, total_weighted, total_scale, s_total, t_total.
Qed.

Lemma expands_ext axes sum sum' :
  (forall h, sum h = sum' h) -> expands axes sum -> expands axes sum'.
Proof.
  intros same (s & sized & value). exists s. split; [exact sized|]. intros h. now rewrite value.
Qed.

Lemma expands_zero axes : expands axes (fun _ => 0).
Proof. exists []. split; constructor. Qed.

Lemma expands_scale axes c sum : expands axes sum -> expands axes (fun h => c * sum h).
Proof.
  intros expansion.
  eapply expands_ext; [|apply (expands_linear _ c _ _ (expands_zero _) expansion)].
  intros h. apply Cplus_0_l.
Qed.

Lemma expands_over_waves axes : forall k, expands axes (over_waves axes k).
Proof.
  induction axes as [|a axes IH]; intros k.
  - exists [(RtoC 1, [])]. split; [repeat constructor | intros; simpl; ring].
  - assert (extended : forall first,
      expands (a :: axes) (fun h => over_waves axes (tl k) (fun f => h (first :: f)))).
    { intros first. destruct (IH (tl k)) as (s & sized & value).
      exists (map (fun term => (fst term, first :: snd term)) s). split.
      - apply Forall_map. eapply Forall_impl; [|exact sized]. simpl. intuition.
      - intros h. rewrite <- value. clear. induction s as [|[c f] s IH]; simpl; congruence. }
    apply expands_linear; [apply expands_scale|]; apply extended.
Qed.

Lemma expands_sum_over axes shape : forall sums, (forall k, expands axes (sums k)) ->
  expands axes (fun h => sum_over shape (fun k => sums k h)).
Proof.
  induction shape as [|n shape IH]; intros sums each; simpl; [apply each|].
  induction (Z.to_nat n) as [|m earlier]; simpl; [apply expands_zero|].
  eapply expands_ext;
    [|apply (expands_linear _ 1 _ _ earlier (IH _ (fun k => each (Z.of_nat m :: k))))].
  intros h. simpl. now rewrite Cmult_1_l.
Qed.

(** [s] is the sum of the basis functions with coefficients [c]. *)
Definition combines (axes : list axis) (c : vector) (s : series) : Prop :=
  made_of axes (fun _ => True) s /\
  forall h, total s h = sum_over (shape_of axes) (fun k => c k * over_waves axes k h).

Theorem combination_exists axes c : exists s, combines axes c s.
Proof.
  apply (expands_sum_over axes _ (fun k h => c k * over_waves axes k h)).
  intros k. apply expands_scale, expands_over_waves.
Qed.
