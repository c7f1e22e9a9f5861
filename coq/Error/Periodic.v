(** Calculus of periodic and Lipschitz functions of one variable. Not trusted. *)
From Coq Require Import ZArith Reals Lia Lra.
From Coquelicot Require Import Rcomplements Hierarchy Continuity Derive AutoDerive.
From Certgen Require Import Spec.Error.
Local Open Scope R_scope.

Definition derives (F F' : R -> R) : Prop := forall x, is_derive F x (F' x).
Definition periodic (P : R) (F : R -> R) : Prop := forall x, F (x + P) = F x.
Definition bounded (B : R) (F : R -> R) : Prop := forall x, Rabs (F x) <= B.

Lemma derives_exists F F' x : derives F F' -> ex_derive (fun y => F y) x.
Proof. intros derivative. eexists. apply derivative. Qed.

Lemma derives_value F F' x : derives F F' -> Derive (fun y => F y) x = F' x.
Proof. intros derivative. apply is_derive_unique, derivative. Qed.

(** Proves [derives] up to an equation, from the [derives] hypotheses about the unknown
    functions. *)
Ltac differentiate :=
  let x := fresh "x" in
  intros x; auto_derive;
  [repeat split; eauto using derives_exists
  | repeat match goal with
           | known : derives ?F _ |- context [Derive (fun y => ?F y) ?at_] =>
               rewrite (derives_value F _ at_ known)
           end].

Lemma derives_continuous F F' x : derives F F' -> continuity_pt F x.
Proof.
  intros derivative. apply derivable_continuous_pt. exists (F' x).
  apply is_derive_Reals, derivative.
Qed.

Lemma mean_value F F' a b : derives F F' -> a < b ->
  exists c, F b - F a = F' c * (b - a) /\ a < c < b.
Proof.
  intros derivative ordered. apply MVT_cor2; [exact ordered|]. intros c _.
  apply is_derive_Reals, derivative.
Qed.

Lemma bounded_derivative F F' B : derives F F' -> bounded B F' -> lipschitz B F.
Proof.
  intros derivative small x y.
  destruct (MVT_abs F F' y x) as (c & -> & _); [intros c _; apply is_derive_Reals, derivative|].
  apply Rmult_le_compat_r; [apply Rabs_pos | apply small].
Qed.

Lemma zero_derivative F x y : derives F (fun _ => 0) -> F x = F y.
Proof.
  intros derivative. assert (flat : lipschitz 0 F).
  { apply (bounded_derivative _ _ _ derivative). intros z. rewrite Rabs_R0. lra. }
  specialize (flat x y). split_Rabs; lra.
Qed.

Lemma lipschitz_nonnegative K F : lipschitz K F -> 0 <= K.
Proof. intros slow. specialize (slow 1 0). split_Rabs; lra. Qed.

Lemma lipschitz_weaken K K' F : lipschitz K F -> K <= K' -> lipschitz K' F.
Proof. intros slow larger x y. specialize (slow x y). pose proof (Rabs_pos (x - y)). nra. Qed.

Lemma lipschitz_step K F x t : lipschitz K F -> Rabs (F (x + t) - F x) <= K * Rabs t.
Proof.
  intros slow. specialize (slow (x + t) x). now replace (x + t - x) with t in slow by ring.
Qed.

Lemma lipschitz_continuous K F x : lipschitz K F -> continuity_pt F x.
Proof.
  intros slow epsilon positive. pose proof (lipschitz_nonnegative _ _ slow).
  exists (epsilon / (K + 1)). split; [apply Rdiv_lt_0_compat; lra|].
  intros y [_ near]. simpl in *. unfold R_dist in *. apply Rlt_div_r in near; [|lra].
  pose proof (slow y x). pose proof (Rabs_pos (y - x)). nra.
Qed.

(** * Taylor estimates *)

Lemma growth F F' C r :
  derives F F' -> F 0 = 0 -> (forall t, 0 <= t -> Rabs (F' t) <= C * t ^ r) ->
  forall t, 0 <= t -> Rabs (F t) <= C / INR (S r) * t ^ S r.
Proof.
  intros derivative start small t [positive | <-]; [|rewrite start, Rabs_R0; simpl; lra].
  assert (one_side : forall sign, sign = 1 \/ sign = -1 -> sign * F t <= C / INR (S r) * t ^ S r).
  { intros sign unit. pose proof (lt_0_INR (S r) (Nat.lt_0_succ r)).
    destruct (mean_value (fun t => C / INR (S r) * t ^ S r - sign * F t)
                (fun t => C * t ^ r - sign * F' t) 0 t)
      as (c & rise & range);
      [|exact positive|].
    - intros x.
      apply (is_derive_minus (fun t => C / INR (S r) * t ^ S r) (fun t => sign * F t));
        [|apply is_derive_scal, derivative].
      replace (C * x ^ r) with (C / INR (S r) * (INR (S r) * x ^ r)) by (field; lra).
      apply is_derive_scal, is_derive_Reals, (derivable_pt_lim_pow x (S r)).
    - rewrite start, pow_i in rise by lia. assert (bound := small c ltac:(lra)).
      assert (0 <= C * c ^ r - sign * F' c) by (destruct unit; subst; split_Rabs; lra). nra. }
  pose proof (one_side 1). pose proof (one_side (-1)). split_Rabs; lra.
Qed.

Section Twice.
Context (U U' U'' : R -> R) (first : derives U U') (second : derives U' U'').

Lemma taylor_first C x d : bounded C U'' -> Rabs (U (x + d) - U x - d * U' x) <= C * d ^ 2 / 2.
Proof.
  intros small. pose proof (bounded_derivative _ _ _ second small) as slow.
  replace (C * d ^ 2 / 2) with (C * d ^ 2 / INR 2 * 1 ^ 2) by (simpl; field).
  rewrite <- (Rmult_1_l d) at 1 2.
  apply (growth (fun t => U (x + t * d) - U x - t * d * U' x)
           (fun t => d * (U' (x + t * d) - U' x)));
    [| | |lra].
  - differentiate. ring.
  - rewrite Rmult_0_l, Rplus_0_r. ring.
  - intros t sign. pose proof (lipschitz_step _ _ x (t * d) slow) as step.
    rewrite Rabs_mult, (Rabs_pos_eq t) in step by exact sign.
    rewrite Rabs_mult, <- (pow2_abs d). pose proof (Rabs_pos d). nra.
Qed.

Lemma second_difference_bounded C x h : bounded C U'' ->
  Rabs (U (x + h) - 2 * U x + U (x - h)) <= C * h ^ 2.
Proof.
  intros small. pose proof (taylor_first C x h small). pose proof (taylor_first C x (- h) small).
  unfold Rminus in *. split_Rabs; lra.
Qed.

Lemma second_difference_consistent K x h : lipschitz K U'' -> 0 <= h ->
  Rabs (U (x + h) - 2 * U x + U (x - h) - h ^ 2 * U'' x) <= K / 3 * h ^ 3.
Proof.
  intros slow sign. replace (K / 3) with (2 * K / INR 2 / INR 3) by (simpl; field).
  apply (growth (fun t => U (x + t) - 2 * U x + U (x - t) - t ^ 2 * U'' x)
           (fun t => U' (x + t) - U' (x - t) - 2 * t * U'' x));
    [| | |exact sign].
  - differentiate. unfold Rminus. ring.
  - rewrite Rplus_0_r, Rminus_0_r. ring.
  - apply (growth _ (fun t => U'' (x + t) + U'' (x - t) - 2 * U'' x)).
    + differentiate. unfold Rminus. ring.
    + rewrite Rplus_0_r, Rminus_0_r. ring.
    + intros t positive. pose proof (lipschitz_step _ _ x t slow) as ahead.
      pose proof (lipschitz_step _ _ x (- t) slow) as behind. rewrite Rabs_Ropp in behind.
      rewrite (Rabs_pos_eq t) in * by exact positive. unfold Rminus in *. split_Rabs; lra.
Qed.

Lemma midpoint_rule W C x h : derives W U -> bounded C U'' -> 0 <= h ->
  Rabs (W (x + h / 2) - W (x - h / 2) - h * U x) <= C / 24 * h ^ 3.
Proof.
  intros primitive small sign.
  replace (C / 24 * h ^ 3) with (C / INR 3 * (h / 2) ^ 3) by (simpl; field).
  replace (h * U x) with (2 * (h / 2) * U x) by field.
  apply (growth (fun t => W (x + t) - W (x - t) - 2 * t * U x)
           (fun t => U (x + t) - 2 * U x + U (x - t)));
    [| | |lra].
  - differentiate. unfold Rminus. ring.
  - rewrite Rplus_0_r, Rminus_0_r. ring.
  - intros t _. now apply second_difference_bounded.
Qed.

Lemma straight_line_error C a h t : bounded C U'' -> 0 <= t <= 1 ->
  Rabs ((1 - t) * U a + t * U (a + h) - U (a + t * h)) <= C * h ^ 2 / 8.
Proof.
  intros small range. set (x := a + t * h).
  pose proof (taylor_first C x (- t * h) small) as behind.
  pose proof (taylor_first C x ((1 - t) * h) small) as ahead.
  replace (x + - t * h) with a in behind by (unfold x; ring).
  replace (x + (1 - t) * h) with (a + h) in ahead by (unfold x; ring).
  replace (_ + _ - U x)
    with ((1 - t) * (U a - U x - - t * h * U' x) + t * (U (a + h) - U x - (1 - t) * h * U' x))
    by ring.
  eapply Rle_trans; [apply Rabs_triang|].
  rewrite !Rabs_mult, (Rabs_pos_eq (1 - t)), (Rabs_pos_eq t) by lra.
  apply (Rmult_le_compat_l (1 - t)) in behind; [|lra]. apply (Rmult_le_compat_l t) in ahead; [|lra].
  assert (sign : 0 <= C) by (eapply Rle_trans; [apply Rabs_pos | apply (small 0)]).
  pose proof (Rmult_le_pos _ _ sign (pow2_ge_0 (h * (2 * t - 1)))). lra.
Qed.

End Twice.

(** * Periodic functions *)

Lemma periodic_multiple P F z x : periodic P F -> F (x + IZR z * P) = F x.
Proof.
  intros repeats. induction z as [|z IH|z IH] using Z.peano_ind; [f_equal; ring | rewrite <- IH..].
  - rewrite <- (repeats (x + IZR z * P)), succ_IZR. f_equal. ring.
  - rewrite <- repeats, <- Z.sub_1_r, minus_IZR. f_equal. ring.
Qed.

Lemma periodic_window P F a x : 0 < P -> periodic P F -> exists y, a <= y <= a + P /\ F x = F y.
Proof.
  intros positive repeats. destruct (archimed ((a - x) / P)) as [above below].
  exists (x + IZR (up ((a - x) / P)) * P). split; [|symmetry; now apply periodic_multiple].
  assert (a - x = (a - x) / P * P) by (field; lra). nra.
Qed.

Lemma periodic_derivative P F F' : derives F F' -> periodic P F -> periodic P F'.
Proof.
  intros derivative repeats x. rewrite <- (derives_value _ _ x derivative). symmetry.
  apply is_derive_unique, (is_derive_ext (fun y => F (y + P))); [exact repeats|].
  revert x. differentiate. ring.
Qed.

(** A periodic derivative vanishes somewhere, and every point is within half a period of there. *)
Lemma periodic_derivative_bounded P K F F' :
  0 < P -> derives F F' -> periodic P F -> lipschitz K F' -> bounded (K * P / 2) F'.
Proof.
  intros positive derivative repeats slow x.
  destruct (mean_value F F' 0 (0 + P) derivative) as (c & flat & _); [lra|].
  rewrite repeats in flat.
  destruct (periodic_window P F' (c - P / 2) x) as (y & near & ->); eauto using periodic_derivative.
  pose proof (lipschitz_nonnegative _ _ slow). specialize (slow y c).
  replace (F' c) with 0 in slow by nra. rewrite Rminus_0_r in slow.
  assert (Rabs (y - c) <= P / 2) by (apply Rabs_le; lra). nra.
Qed.

Lemma smooth_is_lipschitz P M p :
  0 < P -> forall F, periodic P F -> derivative_bound (S p) M F -> lipschitz (M * (P / 2) ^ p) F.
Proof.
  intros positive. induction p as [|p IH]; intros F repeats smooth; [now rewrite Rmult_1_r|].
  destruct smooth as (F' & derivative & smooth). apply (bounded_derivative _ _ _ derivative).
  replace (M * _) with (M * (P / 2) ^ p * P / 2) by (simpl; field).
  apply (periodic_derivative_bounded _ _ F); eauto using periodic_derivative.
Qed.

Lemma smooth_scaled c p : forall M M' F,
  derivative_bound p M F -> Rabs c * M <= M' -> derivative_bound p M' (fun x => c * F x).
Proof.
  induction p as [|[|p] IH]; intros M M' F smooth larger; [exact smooth| |].
  - refine (lipschitz_weaken _ _ _ _ larger). intros x y.
    rewrite <- Rmult_minus_distr_l, Rabs_mult, Rmult_assoc.
    apply Rmult_le_compat_l; [apply Rabs_pos | apply smooth].
  - destruct smooth as (F' & derivative & smooth). exists (fun x => c * F' x).
    split; [intros x; apply is_derive_scal, derivative | now apply (IH M)].
Qed.

(** * The maximum principle *)

Lemma periodic_maximum P W W' W'' : 0 < P -> periodic P W -> derives W W' -> derives W' W'' ->
  exists top, (forall x, W x <= W top) /\ W'' top <= 0.
Proof.
  intros positive repeats first second.
  destruct (continuity_ab_maj W 0 (0 + P)) as (top & highest & _);
    [lra | eauto using derives_continuous|].
  assert (global : forall x, W x <= W top).
  { intros x. destruct (periodic_window P W 0 x positive repeats) as (y & range & ->).
    now apply highest. }
  exists top. split; [exact global|]. apply Rnot_lt_le. intros convex.
  assert (flat : W' top = 0).
  { pose proof (proj1 (is_derive_Reals _ _ _) (first top)) as limit.
    apply (deriv_maximum W (top - 1) (top + 1) top (exist _ (W' top) limit)); auto; lra. }
  destruct (proj1 (is_derive_Reals _ _ _) (second top) _ convex) as [[delta wide] near].
  simpl in near.
  destruct (mean_value W W' top (top + delta) first) as (c & rise & range); [lra|].
  assert (slope : 0 < W' c / (c - top)).
  { specialize (near (c - top) ltac:(lra) ltac:(split_Rabs; lra)).
    rewrite Rplus_minus, flat, Rminus_0_r in near. split_Rabs; lra. }
  apply Rlt_div_r in slope; [|lra]. specialize (global (top + delta)). nra.
Qed.

Lemma maximum_principle P decay B W W' W'' :
  0 < P -> 0 <= decay -> periodic P W -> derives W W' -> derives W' W'' ->
  bounded B (fun x => W'' x - decay * W x) ->
  bounded B (fun x => decay * W x).
Proof.
  intros positive sign repeats first second small x.
  destruct (periodic_maximum P W W' W'') as (top & highest & concave); try assumption.
  destruct (periodic_maximum P (fun x => - W x) (fun x => - W' x) (fun x => - W'' x))
    as (bottom & lowest & convex);
    [exact positive | intros y; now rewrite repeats | differentiate; ring | differentiate; ring |].
  pose proof (small top) as above%Rabs_le_between.
  pose proof (small bottom) as below%Rabs_le_between.
  specialize (highest x). specialize (lowest x). apply Rabs_le. nra.
Qed.

(** If [U'' = decay U + F - mean], then [U''] varies at most twice as fast as [F]. *)
Lemma curvature_lipschitz P decay mean K F U U' U'' :
  0 < P -> 0 <= decay -> periodic P U -> derives U U' -> derives U' U'' ->
  (forall x, U'' x = decay * U x + F x - mean) -> lipschitz K F ->
  lipschitz (2 * K) U''.
Proof.
  intros positive sign repeats first second equation slow x y. set (t := x - y).
  assert (damped : Rabs (decay * (U (y + t) - U y)) <= K * Rabs t).
  { apply (maximum_principle P decay _ (fun y => U (y + t) - U y) (fun y => U' (y + t) - U' y)
             (fun y => U'' (y + t) - U'' y) positive sign);
      [| differentiate; ring | differentiate; ring |].
    - intros z. rewrite <- (repeats (z + t)), (repeats z). do 2 f_equal. ring.
    - intros z. eapply Rle_trans; [|apply (lipschitz_step _ _ z t slow)]. rewrite !equation. right.
      f_equal. ring. }
  replace (y + t) with x in damped by (unfold t; ring). specialize (slow x y). fold t in slow.
  rewrite !equation. revert damped slow. generalize (Rabs t). intros. split_Rabs; lra.
Qed.
