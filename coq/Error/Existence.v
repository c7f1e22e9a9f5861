(** [U'' = decay U + F] has a periodic solution for continuous periodic [F] and [decay >= 0],
    once [F] has lost its mean if [decay = 0]. Not trusted. *)
From Coq Require Import Reals Lra.
From Coquelicot Require Import Hierarchy Continuity Derive RInt RInt_analysis.
From Certgen Require Import Error.Periodic.
Local Open Scope R_scope.

Definition everywhere_continuous (F : R -> R) : Prop := forall x, continuity_pt F x.

Lemma primitive_exists F : everywhere_continuous F -> exists W, derives W F.
Proof.
  intros continuous. exists (RInt F 0). intros x.
  apply (is_derive_RInt F _ 0); [|apply continuity_pt_filterlim, continuous].
  apply filter_forall. intros y. apply (RInt_correct F), (ex_RInt_continuous F).
  intros z _. apply continuity_pt_filterlim, continuous.
Qed.

(** Some primitive of [F] gains [mean * P] over every period. *)
Definition has_mean (P : R) (F : R -> R) (mean : R) : Prop :=
  exists W, derives W F /\ forall x, W (x + P) = W x + mean * P.

Lemma mean_exists P F : 0 < P -> periodic P F -> everywhere_continuous F ->
  exists mean, has_mean P F mean.
Proof.
  intros positive repeats [W primitive]%primitive_exists. exists ((W (0 + P) - W 0) / P), W.
  split; [exact primitive|]. intros x.
  rewrite (zero_derivative (fun x => W (x + P) - W x) 0 x); [field; lra|]. differentiate.
  rewrite repeats. ring.
Qed.

Lemma mean_integral P F mean : everywhere_continuous F -> has_mean P F mean ->
  is_RInt F 0 P (mean * P).
Proof.
  intros continuous (W & primitive & gain).
  replace (mean * P) with (W P - W 0) by (rewrite <- (Rplus_0_l P) at 1; rewrite gain; ring).
  apply (is_RInt_derive W F); intros x _;
    [apply primitive | apply continuity_pt_filterlim, continuous].
Qed.

Lemma integral_mean P F mean :
  0 < P -> periodic P F -> everywhere_continuous F -> is_RInt F 0 P (mean * P) -> has_mean P F mean.
Proof.
  intros positive repeats continuous given.
  destruct (mean_exists P F) as [found average]; try assumption.
  replace mean with found; [exact average|]. apply (Rmult_eq_reg_r P); [|lra].
  rewrite <- (is_RInt_unique _ _ _ _ given). symmetry. now apply (is_RInt_unique F), mean_integral.
Qed.

Lemma centred_primitive P F mean :
  has_mean P F mean -> exists W, derives W (fun x => F x - mean) /\ periodic P W.
Proof.
  intros (W & primitive & gain). exists (fun x => W x - mean * x).
  split; [differentiate; ring | intros x; rewrite gain; ring].
Qed.

Lemma derives_everywhere_continuous F F' : derives F F' -> everywhere_continuous F.
Proof. intros derivative x. exact (derives_continuous _ _ x derivative). Qed.

Lemma first_order_solution P r F : 0 < P -> r <> 0 -> periodic P F -> everywhere_continuous F ->
  exists Y, derives Y (fun x => r * Y x + F x) /\ periodic P Y.
Proof.
  intros positive nonzero repeats continuous.
  destruct (primitive_exists (fun x => exp (- (r * x)) * F x)) as [W primitive].
  { intros x. apply continuity_pt_mult; [|apply continuous].
    apply (derives_continuous _ (fun x => - r * exp (- (r * x)))). differentiate. ring. }
  assert (cancels : forall x, exp (- x) = / exp x /\ exp x <> 0)
    by (intros x; split; [apply exp_Ropp | apply Rgt_not_eq, exp_pos]).
  assert (grows : 1 - exp (r * P) <> 0).
  { intros same. assert (r * P = 0) by (apply exp_inv; rewrite exp_0; lra). nra. }
  pose (gain x := exp (r * P) * W (x + P) - W x).
  exists (fun x => exp (r * x) * (gain 0 / (1 - exp (r * P)) + W x)). split.
  - generalize (gain 0 / (1 - exp (r * P))). intros start. differentiate. rewrite exp_Ropp. field.
    apply cancels.
  - intros x. rewrite (zero_derivative gain 0 x).
    + unfold gain. rewrite Rmult_plus_distr_l with (r1 := r), exp_plus. now field.
    + unfold gain. differentiate. rewrite repeats, !exp_Ropp, Rmult_plus_distr_l, exp_plus.
      field. split; apply cancels.
Qed.

Record periodic_solution (P decay : R) (F : R -> R) (mean : R) (U U' : R -> R) : Prop := {
  solution_repeats : periodic P U;
  solution_slope : derives U U';
  solution_curvature : derives U' (fun x => decay * U x + F x - mean);
  solution_centred : decay = 0 -> has_mean P F mean /\ has_mean P U 0;
  solution_uncentred : decay <> 0 -> mean = 0 }.

Theorem periodic_solution_exists P decay F :
  0 < P -> 0 <= decay -> periodic P F -> everywhere_continuous F ->
  exists mean U U', periodic_solution P decay F mean U U'.
Proof.
  intros positive [damped | <-] repeats continuous.
  - pose proof (sqrt_lt_R0 _ damped) as root. pose proof (sqrt_sqrt decay ltac:(lra)) as square.
    destruct (first_order_solution P (sqrt decay) F) as (Y & first & Y_repeats);
      (assumption || lra || idtac).
    destruct (first_order_solution P (- sqrt decay) Y) as (U & second & U_repeats);
      eauto using derives_everywhere_continuous; [lra|].
    exists 0, U, (fun x => - sqrt decay * U x + Y x). split; try easy; [|lra].
    revert first second square. generalize (sqrt decay). intros r first second <-. differentiate.
    ring.
  - destruct (mean_exists P F) as [mean F_mean]; try assumption.
    destruct (centred_primitive _ _ _ F_mean) as (Y & first & Y_repeats).
    destruct (mean_exists P Y) as [drift (V & second & V_repeats)%centred_primitive];
      eauto using derives_everywhere_continuous.
    destruct (mean_exists P V) as [level (W & third & W_repeats)%centred_primitive];
      eauto using derives_everywhere_continuous.
    exists mean, (fun x => V x - level), (fun x => Y x - drift).
    split; [intros x; now rewrite V_repeats | differentiate; ring | differentiate; ring | | easy].
    intros _. split; [exact F_mean|]. exists W.
    split; [exact third | intros x; rewrite W_repeats; ring].
Qed.

(** * Solutions with the symmetry of [F] *)

Definition symmetric_part (sign : R) (F : R -> R) (x : R) : R := (F x + sign * F (- x)) / 2.

Lemma symmetric_part_derives sign F F' :
  derives F F' -> derives (symmetric_part sign F) (symmetric_part (- sign) F').
Proof. intros derivative. unfold symmetric_part. differentiate. field. Qed.

Lemma derives_ext F F' G' : derives F F' -> (forall x, F' x = G' x) -> derives F G'.
Proof. intros derivative same x. rewrite <- same. apply derivative. Qed.

Lemma symmetric_part_gain P sign gain W : (forall x, W (x + P) = W x + gain) ->
  forall x, symmetric_part sign W (x + P) = symmetric_part sign W x + (1 - sign) / 2 * gain.
Proof.
  intros gains x. unfold symmetric_part. replace (- x) with (- (x + P) + P) by ring. rewrite !gains.
  field.
Qed.

Lemma symmetric_part_mean P sign F G mean :
  has_mean P F mean -> (forall x, symmetric_part sign F x = G x) ->
  has_mean P G ((1 + sign) / 2 * mean).
Proof.
  intros (W & primitive & gain) same. exists (symmetric_part (- sign) W). split.
  - apply (derives_ext _ _ _ (symmetric_part_derives _ _ _ primitive)). now rewrite Ropp_involutive.
  - intros x. rewrite (symmetric_part_gain _ _ _ _ gain). field.
Qed.

Theorem symmetric_solution P decay sign F mean U U' :
  sign * sign = 1 -> (forall x, F (- x) = sign * F x) -> periodic_solution P decay F mean U U' ->
  periodic_solution P decay F ((1 + sign) / 2 * mean) (symmetric_part sign U)
    (symmetric_part (- sign) U').
Proof.
  intros unit symmetric [repeats slope curvature centred uncentred].
  assert (unchanged : forall x, symmetric_part sign F x = F x).
  { intros x. unfold symmetric_part. rewrite symmetric, <- Rmult_assoc, unit. field. }
  split.
  - intros x. rewrite (symmetric_part_gain P sign 0); [ring | intros y; rewrite repeats; ring].
  - now apply symmetric_part_derives.
  - apply (derives_ext _ _ _ (symmetric_part_derives _ _ _ curvature)). intros x.
    rewrite <- (unchanged x). unfold symmetric_part. field.
  - intros [F_mean U_mean]%centred. split; [now apply (symmetric_part_mean _ _ F)|].
    rewrite <- (Rmult_0_r ((1 + sign) / 2)). now apply (symmetric_part_mean _ _ U).
  - intros ->%uncentred. ring.
Qed.
