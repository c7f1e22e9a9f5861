(** Multiplying each coefficient of the input by the ratio of the two symbols solves the equation,
    for all sizes, any number of axes and every boundary. Not trusted. *)
From Coq Require Import ZArith Reals List Bool Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Spec.Equation.
From Certgen Require Import Fourier.Sums Fourier.Turn Fourier.Waves Fourier.Modes Fourier.Extension.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

(** * Operators that keep sines and cosines apart *)

Fixpoint even_orders (boundaries : list boundary) (orders : list nat) : bool :=
  match boundaries, orders with
  | b :: boundaries, order :: orders =>
      match b with Periodic => true | _ => Nat.even order end && even_orders boundaries orders
  | _, _ => true
  end.

(** [P] takes only even derivatives along the axes that have walls. *)
Definition respects_walls (axes : list axis) (P : operator) : Prop :=
  forallb (even_orders (map axis_boundary axes)) (map snd P) = true.

Fixpoint power (z : C) (n : nat) : C := match n with O => 1 | S n => z * power z n end.

Fixpoint monomial (orders : list nat) (f : list R) : C :=
  match orders with
  | [] => 1
  | order :: orders => power (slope 0 f) order * monomial orders (tl f)
  end.

Lemma path_symbol_monomial orders : forall i f,
  path_symbol (path_of i orders) f = monomial orders (skipn i f).
Proof.
  induction orders as [|order orders IH]; intros i f; [reflexivity|]. cbn [path_of monomial].
  assert (skipped : slope 0 (skipn i f) = slope i f /\ tl (skipn i f) = skipn (S i) f).
  { clear. revert f. induction i as [|i IH]; intros [|first f]; try now split. apply IH. }
  destruct skipped as [-> ->]. rewrite <- IH. unfold path_symbol.
  induction order as [|order lower]; cbn [repeat app fold_right power]; [|rewrite lower]; ring.
Qed.

Lemma symbol_cons c orders P f : symbol ((c, orders) :: P) f = c * monomial orders f + symbol P f.
Proof. cbn [symbol fold_right fst snd]. now rewrite path_symbol_monomial. Qed.

Lemma even_at_walls_combine (op : C -> C -> C) axes : forall r s t,
  even_at_walls axes r -> even_at_walls axes s -> (forall f, t f = op (r f) (s f)) ->
  even_at_walls axes t.
Proof.
  induction axes as [|a axes IH]; intros r s t r_even s_even value; [exact I|]. intros first.
  destruct (r_even first) as [r_here r_later], (s_even first) as [s_here s_later]. split.
  - intros walls f. now rewrite !value, r_here, s_here.
  - apply (IH _ _ _ r_later s_later). intros. apply value.
Qed.

Lemma even_at_walls_constant axes (c : C) : even_at_walls axes (fun _ => c).
Proof. induction axes; simpl; auto. Qed.

Lemma power_opposite z n : Nat.even n = true -> power (- z) n = power z n.
Proof.
  intros [half ->]%Nat.even_spec. induction half as [|half IH]; [reflexivity|].
  replace (2 * S half)%nat with (S (S (2 * half))) by lia. cbn [power]. rewrite IH. ring.
Qed.

Lemma monomial_even axes : forall orders,
  even_orders (map axis_boundary axes) orders = true -> even_at_walls axes (monomial orders).
Proof.
  induction axes as [|a axes IH]; intros [|order orders]; try easy.
  - intros _. apply (even_at_walls_constant _ 1).
  - intros [here later]%andb_prop first. split.
    + intros walls f. cbn [monomial tl]. f_equal. rewrite <- power_opposite.
      * f_equal. unfold slope. complex_parts; ring.
      * unfold has_walls in walls. now destruct (axis_boundary a).
    + apply (even_at_walls_combine (fun z _ => power (slope 0 [first]) order * z) _ _ _ _
               (IH _ later) (IH _ later)).
      reflexivity.
Qed.

Lemma symbol_even axes P : respects_walls axes P -> even_at_walls axes (symbol P).
Proof.
  induction P as [|[c orders] P IH]; [intros _; apply (even_at_walls_constant _ 0)|].
  intros [first rest]%andb_prop.
  apply (even_at_walls_combine (fun y z => c * y + z) _ _ _ _ (monomial_even _ _ first) (IH rest)).
  apply symbol_cons.
Qed.

Lemma ratio_even axes P Q :
  respects_walls axes P -> respects_walls axes Q -> even_at_walls axes (ratio P Q).
Proof.
  intros on_output%symbol_even on_input%symbol_even.
  now apply (even_at_walls_combine Cdiv _ _ _ _ on_input on_output).
Qed.

(** * Boundary conditions *)

Lemma turn_at_wall (m : Z) L t : L <> 0%R -> t = 0%R \/ t = L ->
  turn (- (IZR m / (2 * L)) * t) = turn (IZR m / (2 * L) * t).
Proof.
  intros nonzero [-> | ->]; [now rewrite !Rmult_0_r|].
  apply (turn_congruent (- m)). rewrite opp_IZR. now field.
Qed.

Lemma combination_meets_boundaries axes c s r U :
  valid_axes axes -> combines axes c s -> even_at_walls axes r ->
  (forall x, U x = total s (fun f => r f * wave f x)) ->
  meets_boundaries axes U.
Proof.
  intros valid [_ expansion] even value i a found.
  assert (vanishes : forall x factor,
    (forall k, over_waves axes k (fun f => r f * factor (nth i f 0%R) * wave f x) = 0) ->
    total s (fun f => r f * factor (nth i f 0%R) * wave f x) = 0).
  { intros x factor each. rewrite expansion. apply sum_over_zero. intros k _. rewrite each. ring. }
  destruct (proj1 (Forall_forall _ _) valid a (nth_error_In _ _ found)) as [_ nonzero].
  destruct a as [[] n L]; cbn in nonzero.
  - intros x. rewrite <- (Cplus_0_r (U x)), <- (vanishes x (fun f => turn (f * L) - 1)).
    + rewrite <- (Cmult_1_l (U x)), !value, <- total_linear. apply total_ext.
      intros f. rewrite wave_moved. ring.
    + intros k. apply (over_waves_vanish (fun f => turn (f * L) - 1) _ _ _ _ _ _ found even).
      intros first A B _. cbn [frequency]. rewrite <- (Ropp_mult_distr_l _ L).
      replace (IZR (signed n first) / L * L)%R with (IZR (signed n first)) by now field.
      rewrite <- opp_IZR, !turn_integer. ring.
  - intros x wall. rewrite value, <- (vanishes x (fun _ => 1)).
    + apply total_ext. intros. ring.
    + intros k. apply (over_waves_vanish (fun _ => 1) _ _ _ _ _ _ found even).
      intros first A B ->; [|reflexivity]. cbn. rewrite turn_at_wall by assumption. ring.
  - eexists. split.
    + eapply partial_ext; [| |apply (partial_series i s r)]; intros x;
        [now rewrite value | reflexivity].
    + intros x wall. apply (vanishes x (fun f => Ci * (2 * PI * f)%R)). intros k.
      apply (over_waves_vanish (fun f => Ci * (2 * PI * f)%R) _ _ _ _ _ _ found even).
      intros first A B ->; [|reflexivity]. cbn. rewrite turn_at_wall by assumption.
      rewrite <- Ropp_mult_distr_r, RtoC_opp. ring.
Qed.

(** * The solution *)

Lemma combination_at_grid axes g s r j :
  valid_axes axes -> combines axes (coefficient axes g) s -> even_at_walls axes r ->
  inside (shape_of axes) j ->
  total s (fun f => r f * wave f (grid_point axes j))
  = filtered axes (fun k => alias_mean axes k r) g j.
Proof.
  intros valid [_ ->] even within. apply sum_over_ext. intros k inner.
  rewrite over_waves_at_grid by assumption. ring.
Qed.

Lemma combination_interpolates axes g s G :
  valid_axes axes -> combines axes (coefficient axes g) s -> (forall x, G x = field_of s x) ->
  interpolates axes G g.
Proof.
  intros valid [_ expansion] value.
  assert (spanned : forall x,
    G x = sum_over (shape_of axes) (fun k => coefficient axes g k * basis_product axes k x)).
  { intros x. rewrite value. unfold field_of. rewrite expansion. apply sum_over_ext.
    intros k within. now rewrite over_waves_wave. }
  split; [|now exists (coefficient axes g)].
  intros j within. rewrite spanned, <- (filtered_identity _ g valid j within).
  apply sum_over_ext. intros. ring.
Qed.

Theorem solution_exists P Q axes g s :
  valid_axes axes -> respects_walls axes P -> respects_walls axes Q ->
  combines axes (coefficient axes g) s ->
  exists U, solution P Q axes g U /\ forall h, total U h = total s (fun f => ratio P Q f * h f).
Proof.
  intros valid on_output on_input combination. pose proof (proj1 combination) as sized.
  pose (is_dropped f := if Ceq_dec (symbol P f) 0 then true else false).
  pose (kept := only (fun f => negb (is_dropped f)) s).
  assert (kept_waves : made_of axes (fun f => ~ annihilates P f) kept).
  { apply made_of_only; [exact sized|]. intros f. rewrite annihilates_symbol.
    unfold is_dropped. now destruct (Ceq_dec _ _). }
  assert (value : forall h,
    total (weighted (ratio P Q) kept) h = total s (fun f => ratio P Q f * h f)).
  { intros h. unfold kept, is_dropped. rewrite total_weighted, total_only. apply total_ext.
    intros f.
    destruct (Ceq_dec _ _) as [zero|]; simpl; [rewrite ratio_dropped by exact zero|]; ring. }
  exists (weighted (ratio P Q) kept). split; [|exact value].
  exists kept, (only is_dropped s), (fun x => total kept (fun f => symbol Q f * wave f x)).
  split; [|repeat split].
  - apply (combination_interpolates _ _ _ _ valid combination). intros x. unfold field_of, kept.
    rewrite total_app, !total_only, <- (Cmult_1_l (total _ _)), <- total_linear.
    apply total_ext. intros f. destruct (is_dropped f); simpl; ring.
  - apply made_of_only; [exact sized|]. intros f. rewrite annihilates_symbol.
    unfold is_dropped. now destruct (Ceq_dec _ _).
  - apply Forall_app. split; [exact kept_waves | apply (made_of_weighted _ _ _ _ kept_waves)].
  - apply (applies_series _ _ _ (fun _ => eq_refl)). intros x. rewrite total_weighted.
    apply (total_ext_on _ _ _ _ _ kept_waves). intros f _. rewrite annihilates_symbol.
    intros nonzero. unfold ratio. now field.
  - now apply (applies_series _ _ _ (fun _ => eq_refl)).
  - apply (combination_meets_boundaries _ _ _ (ratio P Q) _ valid combination).
    + now apply ratio_even.
    + intros x. apply value.
Qed.

(** What an exact solver multiplies the coefficient of basis function [k] by. *)
Definition exact_multiplier (P Q : operator) (axes : list axis) : vector :=
  fun k => alias_mean axes k (ratio P Q).

Theorem filtered_solves P Q axes g u :
  valid_axes axes -> respects_walls axes P -> respects_walls axes Q ->
  equal_on (shape_of axes) u (filtered axes (exact_multiplier P Q axes) g) ->
  solves P Q axes g u.
Proof.
  intros valid on_output on_input output.
  destruct (combination_exists axes (coefficient axes g)) as [s combination].
  destruct (solution_exists P Q axes g s) as (U & solved & value); try assumption.
  exists U. split; [exact solved|]. intros j within. unfold field_of.
  rewrite output, value by exact within. symmetry. apply combination_at_grid; auto using ratio_even.
Qed.
