(** Checks that a function computes a scaled cosine or sine transform, by running it on one
    period of the reflected input. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Bool Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Syntax C.Semantics C.Exact Spec.Call Spec.Fourier Spec.Trigonometric
  Eval.Run.
From Certgen Require Import Fourier.Sums Fourier.Turn Fourier.Reflection.
From Certgen Require Import Numbers.Exponents Numbers.Enclosure Numbers.Roots Numbers.Polynomial
  Numbers.Number Numbers.Formula.
From Certgen Require Import Spectral.Indices Spectral.Coset Spectral.CosetProof Spectral.Symmetry
  Spectral.Form Spectral.Symbolic Spectral.SymbolicProof Spectral.Phase Spectral.Walls
  Spectral.Parameters Spectral.Run Spectral.Chain Spectral.Facts Spectral.CheckTransform.
Import ListNotations.

(** * The reflected vector *)

Section Axis.
Local Open Scope Z_scope.
Context (kind : trigonometric) (n : Z).

(** Entry [J] of the reflected vector, as a sign and an index of the vector. *)
Definition origin_of (J : Z) : Z * Z :=
  let '(sign, J) := if J <? 2 * gap kind n then (1, J) else (-1, J - 2 * gap kind n) in
  let '(sign, J) := if 2 * J <=? right_centre kind n then (sign, J)
                    else (sign * right_sign kind, right_centre kind n - J) in
  let j := J - offset kind in
  if (0 <=? j) && (j <? n) then (sign, j) else (0, 0).

Definition is_multiple (sign : Z) (a b : Z * Z) : bool :=
  (fst a =? sign * fst b) && (snd a =? snd b).

Definition check_reflects (centre sign : Z) : bool :=
  every_index [period kind n] (fun J =>
    is_multiple sign (origin_of ((centre - hd 0 J) mod period kind n)) (origin_of (hd 0 J))).

(** True of every size that the transform has, and quicker to compute than to prove. *)
Definition check_axis : bool :=
  (0 <? gap kind n) && (0 <=? n)
  && check_reflects (left_centre kind) (left_sign kind)
  && check_reflects (right_centre kind n) (right_sign kind)
  && every_index [n] (fun j => is_multiple 1 (origin_of (offset kind + hd 0 j)) (1, hd 0 j)).

End Axis.

Section Shape.
Context (kind : trigonometric).

Fixpoint reflected (shape : list Z) (v : vector) (index : list Z) : C :=
  match shape, index with
  | n :: shape, J :: index =>
      let origin := origin_of kind n J in
      Cmult (IZR (fst origin)) (reflected shape (fun j => v (snd origin :: j)) index)
  | _, _ => v []
  end.

Fixpoint reflection_walls (shape : list Z) : list wall :=
  match shape with
  | [] => []
  | n :: shape =>
      Wall [Some (left_centre kind)] (left_sign kind)
      :: (if walls_differ kind then [Wall [Some (right_centre kind n)] (right_sign kind)] else [])
      ++ map (fun a => Wall (None :: wall_centres a) (wall_sign a)) (reflection_walls shape)
  end.

Fixpoint profile_product (shape k index : list Z) : R :=
  match shape, k, index with
  | n :: shape, first :: k, J :: index =>
      share kind * profile kind n first J * profile_product shape k index
  | _, _, _ => 1
  end%R.

(** Whether the roots of unity can express the profiles' phases. *)
Definition fits_phases (rs : roots) (n : Z) : bool := (order rs mod (8 * gap kind n) =? 0)%Z.

(** [profile_product], as a polynomial in the waves of the period. *)
Fixpoint profile_weights (rs : roots) (shape k : list Z) : poly :=
  match shape, k with
  | n :: shape, first :: k =>
      let count := quarter_waves kind first in
      let m := (if walls_differ kind then count else first + if is_sine kind then 1 else 0)%Z in
      let e := (- left_centre kind * count * (order rs / (8 * gap kind n))
                - if is_sine kind then Zpos (quarter rs) else 0)%Z in
      let q := if walls_differ kind then 1 # 4 else 1 # 2 in
      let times m e :=
        map (fun t => Term (cons_trimmed m (mode t)) (powers t) (e + angle t) (q * weight t))
          (profile_weights rs shape k) in
      times m e ++ times (- m)%Z (- e)%Z
  | _, _ => rational 1
  end.

End Shape.

Definition check_trigonometric (task : job) (kind : trigonometric) (shape kept : list Z)
    (factor : formula) :=
  let periods := map (period kind) shape in
  let mirrors := map wall_symmetry (reflection_walls kind shape) in
  let known :=
    Signal ((if is_real_input (job_input task) then [real_symmetry] else []) ++ mirrors) [] in
  forallb (check_axis kind) shape && (length kept =? length shape)%nat &&
  every_case (job_numbers task) (fun s =>
    let P := transform_plan s periods (is_real_input (job_input task)) (Signal mirrors []) in
    match compute s [] factor,
          fits_roots s (grid_of s periods) && forallb (fits_phases kind s) shape with
    | Some (Number scale None), true =>
        quickly_or_not s (fun step =>
          check_run P step task shape (map (Z.add (offset kind))) (fun final =>
            every_index kept (fun k =>
              output_is P step task OnInput known final k
                (mul s scale (normalise s (profile_weights kind s shape k))))))
    | _, _ => false
    end).

(** * Soundness *)

Local Open Scope R_scope.
Local Open Scope C_scope.

Definition along (kind : trigonometric) (n : Z) (F : Z -> C) (J : Z) : C :=
  IZR (fst (origin_of kind n J)) * F (snd (origin_of kind n J)).

Lemma is_multiple_sound sign a b (F : Z -> C) : is_multiple sign a b = true ->
  IZR (fst a) * F (snd a) = IZR sign * (IZR (fst b) * F (snd b)).
Proof. intros [->%Z.eqb_eq ->%Z.eqb_eq]%andb_prop. rewrite mult_IZR, RtoC_mult. ring. Qed.

Lemma check_reflects_sound kind n centre sign F :
  check_reflects kind n centre sign = true -> reflects kind n centre sign (along kind n F).
Proof.
  intros all J range. apply is_multiple_sound, (every_index_sound _ _ [J] all).
  now repeat constructor.
Qed.

Record axis_holds (kind : trigonometric) (n : Z) (F : Z -> C) : Prop := {
  axis_gap : (0 < gap kind n)%Z;
  axis_size : (0 <= n)%Z;
  axis_left : reflects kind n (left_centre kind) (left_sign kind) (along kind n F);
  axis_right : reflects kind n (right_centre kind n) (right_sign kind) (along kind n F);
  axis_embeds : forall j, (0 <= j < n)%Z -> along kind n F (offset kind + j) = F j }.

Lemma check_axis_sound kind n F : check_axis kind n = true -> axis_holds kind n F.
Proof.
  unfold check_axis. rewrite !andb_true_iff. intros [[[[positive size] left] right] embeds].
  split; try lia; try now apply check_reflects_sound.
  intros j range. apply (every_index_sound _ _ [j]) in embeds; [|now repeat constructor].
  unfold along. cbn [hd] in embeds. rewrite (is_multiple_sound _ _ _ F embeds). cbn [fst snd hd].
  ring.
Qed.

Section Soundness.
Context (kind : trigonometric).

Lemma reflected_embeds shape j : inside shape j -> forallb (check_axis kind) shape = true ->
  forall v, reflected kind shape v (map (Z.add (offset kind)) j) = v j.
Proof.
  induction 1 as [|n i shape j range _ IH]; [reflexivity|]. intros [first others]%andb_prop v.
  cbn [map reflected]. rewrite IH by exact others.
  now apply (axis_embeds _ _ _ (check_axis_sound _ _ (fun i => v (i :: j)) first)).
Qed.

Lemma reflected_real shape : forall v index,
  (forall j, Im (v j) = 0%R) -> Im (reflected kind shape v index) = 0%R.
Proof.
  induction shape as [|n shape IH]; intros v [|J index] real; try apply real.
  cbn [reflected]. unfold Im in *. simpl. rewrite IH by easy. ring.
Qed.

Lemma reflected_mirrored rs shape :
  forallb (check_axis kind) shape = true ->
  forall v a,
    In a (reflection_walls kind shape) ->
    mirrored_by (grid_of rs (map (period kind) shape)) (reflected kind shape v) a.
Proof.
  induction shape as [|n shape IH]; [easy|].
  intros [first others]%andb_prop v a listed index (J & rest & -> & range & within)%inside_cons.
  pose proof (check_axis_sound _ _ (fun i => reflected kind shape (fun j => v (i :: j)) rest) first)
    as holds.
  destruct listed as [<-|[listed|(b & <- & listed)%in_map_iff]%in_app_or];
    [|destruct (walls_differ kind) in listed; [destruct listed as [<-|[]] | contradiction]|];
    cbn [grid_of map wall_centres wall_sign mirror reflected points]; rewrite ?mirror_nowhere.
  - exact (axis_left _ _ _ holds J range).
  - exact (axis_right _ _ _ holds J range).
  - rewrite (IH others _ b listed rest within : reflected _ _ _ (mirror (map _ (map _ _)) _ _) = _).
    ring.
Qed.

Lemma sum_of_reflected shape :
  forallb (check_axis kind) shape = true ->
  forall v k,
    length k = length shape ->
    sum_over (map (period kind) shape)
      (fun J => reflected kind shape v J * profile_product kind shape k J)
    = transform kind shape v k.
Proof.
  induction shape as [|n shape IH]; [reflexivity|].
  intros [first others]%andb_prop v [|b k] [= size].
  pose (F i := transform kind shape (fun j => v (i :: j)) k).
  destruct (check_axis_sound _ _ F first) as [positive length left right embeds].
  etransitivity; [|etransitivity; [apply (sum_over_period kind n b _ positive left right length)|]];
    apply sum_below_ext; intros J range.
  - unfold along, F. rewrite <- IH, <- sum_over_scale, <- sum_over_scale_right by assumption.
    apply sum_over_ext. intros rest _. cbn [reflected profile_product]. rewrite RtoC_mult. ring.
  - rewrite embeds by lia. unfold F, transform, r2r. rewrite <- sum_over_scale_right.
    apply sum_over_ext. intros rest _. cbn [map trigonometric_product]. rewrite RtoC_mult. ring.
Qed.

Context (rs : roots) (parameters : list R).
Notation value := (value rs parameters).

Lemma value_on_new_axis m e q x point p :
  value (x :: point)
    (map (fun t => Term (cons_trimmed m (mode t)) (powers t) (e + angle t) (q * weight t)) p)
  = Q2R q * turn (IZR m * x + IZR e / IZR (order rs)) * value point p.
Proof.
  induction p as [|t p IH]; cbn [map Polynomial.value]; [ring|]. rewrite IH. unfold term_value.
  cbn [mode powers angle weight]. rewrite dot_cons_trimmed. cbn [dot hd tl].
  rewrite root_plus, !turn_plus, Q2R_mult, RtoC_mult. unfold root. ring.
Qed.

Lemma profile_weights_sound shape :
  forallb (check_axis kind) shape = true -> forallb (fits_phases kind rs) shape = true ->
  forall k J,
    inside (map (period kind) shape) J ->
    value (point_of (grid_of rs (map (period kind) shape)) J) (profile_weights kind rs shape k)
    = profile_product kind shape k J.
Proof.
  induction shape as [|n shape IH];
    [intros; cbn [profile_weights]; now rewrite value_rational, Q2R_1|].
  intros [first others]%andb_prop [fits%Z.eqb_eq fit]%andb_prop [|b k] index
    (J & rest & -> & _ & within)%inside_cons;
    [cbn [profile_weights]; now rewrite value_rational, Q2R_1|].
  pose proof (axis_gap _ _ _ (check_axis_sound _ _ (fun _ => 0) first)) as positive.
  cbn [profile_weights profile_product map grid_of point_of points].
  rewrite value_app, !value_on_new_axis,
    (IH others fit k rest within : value (point_of (map _ (map _ _)) _) _ = _).
  rewrite RtoC_mult, <- Cmult_plus_distr_r, <- Cmult_plus_distr_l. f_equal.
  match goal with |- context [turn ?t + turn ?s] => set (phase := t);
    replace s with (- phase)%R end.
  2:{ unfold phase, Rdiv. rewrite !opp_IZR. ring. }
  replace (profile kind n b J) with (cos (2 * PI * phase)).
  { rewrite RtoC_mult, cos_turn, Cmult_assoc, <- RtoC_mult. do 2 f_equal.
    unfold share. destruct (walls_differ kind); rewrite Q2R_make; lra. }
  assert (steps : IZR (order rs / (8 * gap kind n)) = (IZR (order rs) / (8 * IZR (gap kind n)))%R).
  { rewrite (Z.div_mod (order rs) (8 * gap kind n)) at 2 by lia.
    rewrite fits, Z.add_0_r, !mult_IZR. field. apply not_0_IZR. lia. }
  assert (quarters : IZR (Zpos (quarter rs)) = (IZR (order rs) / 4)%R)
    by (change (order rs) with (4 * Zpos (quarter rs))%Z; rewrite mult_IZR; field).
  pose proof (order_nonzero rs). apply IZR_lt in positive.
  unfold phase, profile, period, quarter_waves.
  destruct (is_sine kind), (walls_differ kind); rewrite <- ?cos_shift;
    [rewrite <- cos_neg | rewrite <- cos_neg | |]; f_equal;
    repeat (rewrite plus_IZR || rewrite minus_IZR || rewrite mult_IZR || rewrite opp_IZR);
    rewrite steps, ?quarters; field; split; lra.
Qed.

End Soundness.

Theorem check_trigonometric_sound shape kept kind factor w j c parameters task :
  job_matches task j c parameters -> check_trigonometric task kind shape kept factor = true ->
  ensures exact w j c (job_point task)
    (fun exit =>
       with_facts parameters exit (job_facts task)
         (equal_on kept (vector_at exit (job_output task))
            (apply_chain parameters shape [Trigonometric kind; Scale factor]
               (input_vector w (on_entry j (call_objects c)) shape (job_input task))))).
Proof.
  unfold check_trigonometric. rewrite !andb_true_iff.
  intros matches
    [[axes rank%Nat.eqb_eq] (s & is_setting & checked)%(every_case_sound _ parameters)];
    [|apply matches].
  set (v := input_vector _ _ _ _). set (periods := map (period kind) shape) in *.
  destruct (compute s [] factor) as [[scale [|]]|] eqn:is_scale; try discriminate.
  apply (compute_sound _ _ _ _ is_setting), whole_inverse in is_scale.
  destruct (fits_roots _ _ && _) eqn:fits; [|discriminate].
  apply andb_prop in fits as [fits phases].
  assert (mirrored :
    Forall (symmetric s parameters (grid_of s periods) (reflected kind shape v))
      (map wall_symmetry (reflection_walls kind shape))).
  { apply Forall_map, Forall_forall. intros a listed. now apply wall_symmetric, reflected_mirrored.
    }
  assert (is_real : is_real_input (job_input task) = true ->
            symmetric s parameters (grid_of s periods) (reflected kind shape v) real_symmetry).
  { intros real. apply real_symmetric; [exact fits|]. intros index _. apply reflected_real.
    intros i. now apply real_input_sound. }
  pose proof (transform_plan_holds s periods _ (Signal _ []) parameters _ fits
                (Logic.conj mirrored (Forall_nil _)) is_real)
    as holds.
  apply quickly_or_not_sound in checked as (step & is_first & checked). revert checked.
  apply (check_run_sound _ _ _ _ _ _ _ _ holds is_first w j c is_setting matches).
  { intros index within. now apply reflected_embeds. }
  intros final exit shown all k within. apply (every_index_sound _ _ k) in all; [|exact within].
  eapply output_is_sound in all; [|exact holds|exact is_first| |exact shown].
  - cbn [apply_chain fold_left apply_link].
    rewrite all, <- (sum_of_reflected kind shape axes), <- sum_over_scale.
    + unfold weighted_sum. cbn [transform_plan plan_for plan_grid plan_setting vector_at_level].
      rewrite grid_shape_of. apply sum_over_ext. intros J inner.
      rewrite covers_whole_grid, value_mul, value_normalise, is_scale. unfold periods.
      rewrite profile_weights_sound by assumption. cbn [only_if]. ring.
    + rewrite <- rank. clear -within. induction within; simpl; congruence.
  - split; [|constructor]. apply Forall_app. split; [|exact mirrored].
    destruct (is_real_input _); repeat constructor. now apply is_real.
Qed.
