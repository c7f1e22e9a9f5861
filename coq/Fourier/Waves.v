(** Calculus of finite sums of waves: an operator multiplies each wave by its symbol.
    Not trusted. *)
From Coq Require Import ZArith Reals List Lia Lra.
From Coquelicot Require Import Hierarchy Derive Complex.
From Certgen Require Import Spec.Fourier Spec.Equation Fourier.Sums Fourier.Turn.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

(** * Series *)

Definition weighted (weight : list R -> C) (s : series) : series :=
  map (fun term => (fst term * weight (snd term), snd term)) s.

Definition only (wanted : list R -> bool) (s : series) : series :=
  filter (fun term => wanted (snd term)) s.

Lemma total_ext s h h' : (forall f, h f = h' f) -> total s h = total s h'.
Proof. intros same. induction s as [|[c f] s IH]; simpl; congruence. Qed.

Lemma total_ext_on axes allowed s h h' :
  made_of axes allowed s -> (forall f, length f = length axes -> allowed f -> h f = h' f) ->
  total s h = total s h'.
Proof.
  intros all same. induction all as [|[c f] s [size good] _ IH]; simpl; [reflexivity|].
  now rewrite IH, same.
Qed.

Lemma total_app s t h : total (s ++ t) h = total s h + total t h.
Proof. induction s as [|[c f] s IH]; simpl; [|rewrite IH]; ring. Qed.

Lemma total_linear s c h h' : total s (fun f => c * h f + h' f) = c * total s h + total s h'.
Proof. induction s as [|[a f] s IH]; simpl; [|rewrite IH]; ring. Qed.

Lemma total_scale s c h : total s (fun f => c * h f) = c * total s h.
Proof. induction s as [|[a f] s IH]; simpl; [|rewrite IH]; ring. Qed.

Lemma total_zero s (h : list R -> C) : (forall f, h f = 0) -> total s h = 0.
Proof. intros zero. induction s as [|[a f] s IH]; simpl; [|rewrite IH, zero]; ring. Qed.

Lemma total_weighted weight s h : total (weighted weight s) h = total s (fun f => weight f * h f).
Proof. induction s as [|[c f] s IH]; simpl; [|rewrite IH]; ring. Qed.

Lemma total_only wanted s h :
  total (only wanted s) h = total s (fun f => if wanted f then h f else 0).
Proof.
  induction s as [|[c f] s IH]; simpl; [reflexivity|].
  destruct (wanted f); simpl; rewrite IH; ring.
Qed.

Lemma made_of_app axes allowed s t :
  made_of axes allowed (s ++ t) -> made_of axes allowed s /\ made_of axes allowed t.
Proof. apply Forall_app. Qed.

Lemma made_of_weighted axes allowed weight s :
  made_of axes allowed s -> made_of axes allowed (weighted weight s).
Proof. intros all. apply Forall_map, all. Qed.

Lemma made_of_only axes (allowed : list R -> Prop) wanted s :
  made_of axes (fun _ => True) s -> (forall f, wanted f = true -> allowed f) ->
  made_of axes allowed (only wanted s).
Proof.
  unfold made_of. rewrite !Forall_forall. intros all implies term [listed chosen]%filter_In.
  split; [apply (all _ listed) | apply implies, chosen].
Qed.

(** * Derivatives *)

Lemma wave_ext f : forall x y, (forall i, x i = y i) -> wave f x = wave f y.
Proof.
  induction f as [|first f IH]; intros x y same; simpl; [reflexivity|].
  rewrite same. f_equal. apply IH. intros. apply same.
Qed.

Lemma wave_moved f : forall i t x, wave f (moved i t x) = turn (nth i f 0%R * t) * wave f x.
Proof.
  induction f as [|first f IH]; intros [|i] t x; simpl.
  1, 2: rewrite Rmult_0_l, turn_0; ring.
  - unfold moved. simpl. rewrite Rmult_plus_distr_l, turn_plus. ring.
  - change (fun other => moved (S i) t x (S other)) with (moved i t (fun other => x (S other))).
    rewrite IH. unfold moved. simpl. ring.
Qed.

Lemma wave_origin f : wave f (fun _ => 0%R) = 1.
Proof. induction f as [|first f IH]; simpl; [|rewrite IH, Rmult_0_r, turn_0]; ring. Qed.

(** What a derivative along axis [i] multiplies the wave of frequency [f] by. *)
Definition slope (i : nat) (f : list R) : C := Ci * (2 * PI * nth i f 0)%R.

Definition path_symbol (path : list nat) (f : list R) : C :=
  fold_right (fun i product => slope i f * product) 1 path.

Definition symbol (P : operator) (f : list R) : C :=
  fold_right (fun term sum => RtoC (fst term) * path_symbol (path_of 0 (snd term)) f + sum) 0 P.

Lemma sinusoid_derivative (a b w : R) :
  derivable_pt_lim (fun t => a * cos (w * t) + b * sin (w * t))%R 0 (b * w)%R.
Proof.
  pose proof (derivable_pt_lim_scal _ w _ _ (derivable_pt_lim_id 0)) as line.
  replace (b * w)%R with (a * (- sin (w * 0) * (w * 1)) + b * (cos (w * 0) * (w * 1)))%R
    by (rewrite Rmult_0_r, sin_0, cos_0; ring).
  apply (derivable_pt_lim_plus (mult_real_fct a (comp cos (Rmult w)))
           (mult_real_fct b (comp sin (Rmult w))));
    apply derivable_pt_lim_scal, derivable_pt_lim_comp;
    [exact line | apply derivable_pt_lim_cos | exact line | apply derivable_pt_lim_sin].
Qed.

(** The real and imaginary parts are both of the form [Re (c * _)]. *)
Lemma total_derivative (c : C) s h i x :
  is_derive (fun t => Re (c * total s (fun f => h f * wave f (moved i t x)))) 0%R
    (Re (c * total s (fun f => h f * slope i f * wave f x))).
Proof.
  induction s as [|[a f] s IH]; cbn [total].
  - rewrite Cmult_0_r. apply is_derive_Reals, derivable_pt_lim_const.
  - set (z := c * a * h f * wave f x). apply is_derive_Reals in IH.
    pose proof (sinusoid_derivative (Re z) (- Im z) (2 * PI * nth i f 0%R)) as first.
    pose proof (derivable_pt_lim_plus _ _ _ _ _ first IH) as both. apply is_derive_Reals in both.
    match type of both with is_derive _ _ ?value => replace (Re _) with value end.
    + eapply is_derive_ext; [|exact both]. intros t. unfold plus_fct. rewrite wave_moved.
      unfold turn. rewrite <- (Rmult_assoc (2 * PI)). simpl. ring.
    + simpl. ring.
Qed.

Lemma partial_ext i F G F' G' :
  (forall x, F x = G x) -> (forall x, F' x = G' x) -> partial i F F' -> partial i G G'.
Proof.
  intros same same' derivative x. rewrite <- same'. destruct (derivative x) as [real imaginary].
  split; (eapply is_derive_ext; [|eassumption]); intros t; simpl; now rewrite same.
Qed.

Lemma partial_series i s h :
  partial i (fun x => total s (fun f => h f * wave f x))
    (fun x => total s (fun f => h f * slope i f * wave f x)).
Proof.
  assert (real : forall z, Re (1 * z) = Re z) by (intros; unfold Re; simpl; ring).
  assert (imaginary : forall z, Re (- Ci * z) = Im z) by (intros; unfold Im; simpl; ring).
  intros x. split.
  - rewrite <- real. eapply is_derive_ext; [|apply total_derivative]. intros t. apply real.
  - rewrite <- imaginary. eapply is_derive_ext; [|apply total_derivative].
    intros t. apply imaginary.
Qed.

Lemma partial_unique i F F' F'' : partial i F F' -> partial i F F'' -> forall x, F' x = F'' x.
Proof.
  intros first second x. destruct (first x) as [real imaginary], (second x) as [real' imaginary'].
  apply injective_projections; eapply uniqueness_limite; apply is_derive_Reals; eassumption.
Qed.

Lemma partials_series path s : forall h F D, (forall x, F x = total s (fun f => h f * wave f x)) ->
  partials path F D <-> forall x, D x = total s (fun f => h f * path_symbol path f * wave f x).
Proof.
  induction path as [|i path IH]; intros h F D expansion; simpl.
  - split; intros same x; rewrite same, expansion; apply total_ext; intros; ring.
  - assert (derivative : partial i F (fun x => total s (fun f => h f * slope i f * wave f x))).
    { eapply partial_ext; [| |apply partial_series]; intros x;
        [now rewrite expansion | reflexivity]. }
    split.
    + intros (F' & first & rest) x.
      rewrite (proj1 (IH _ _ _ (partial_unique _ _ _ _ first derivative)) rest).
      apply total_ext. intros. ring.
    + intros value. eexists. split; [exact derivative|].
      apply (IH (fun f => h f * slope i f)); [reflexivity|].
      intros x. rewrite value. apply total_ext. intros. ring.
Qed.

Theorem applies_series P s F : (forall x, F x = field_of s x) -> forall result,
  applies P F result <-> forall x, result x = total s (fun f => symbol P f * wave f x).
Proof.
  intros expansion.
  assert (plain : forall x, F x = total s (fun f => 1 * wave f x)).
  { intros x. rewrite expansion. apply total_ext. intros. ring. }
  induction P as [|[c orders] P IH]; intros result; simpl.
  - split; intros value x; rewrite value, total_zero; intros; ring.
  - pose proof (fun D => partials_series (path_of 0 orders) s _ F D plain) as derivative. split.
    + intros (D & others & first & rest & value) x.
      rewrite value, (proj1 (derivative _) first), (proj1 (IH _) rest), <- total_linear.
      apply total_ext. intros. ring.
    + intros value. do 2 eexists.
      split; [apply derivative; intros x; reflexivity|]. split; [apply IH; intros x; reflexivity|].
      intros x. rewrite value, <- total_linear. apply total_ext. intros. ring.
Qed.

Theorem annihilates_symbol P f : annihilates P f <-> symbol P f = 0.
Proof.
  unfold annihilates.
  rewrite (applies_series P [(RtoC 1, f)]) by (intros; unfold field_of; simpl; ring).
  simpl. split.
  - intros zero. rewrite (zero (fun _ => 0%R)) at 1. rewrite wave_origin. ring.
  - intros -> x. ring.
Qed.

(** * The exact multiplier *)

(** What solving multiplies a wave by. It is 0 on a dropped mode, as [/ 0 = 0] in [C]. *)
Definition ratio (on_output on_input : operator) (f : list R) : C :=
  symbol on_input f / symbol on_output f.

Lemma ratio_dropped P Q f : symbol P f = 0 -> ratio P Q f = 0.
Proof. unfold ratio. intros ->. unfold Cdiv, Cinv, Rdiv. complex_parts; ring. Qed.

Lemma ratio_kept P Q f d : symbol P f <> 0 -> symbol P f * d = symbol Q f -> ratio P Q f = d.
Proof. unfold ratio. intros nonzero <-. now field. Qed.
