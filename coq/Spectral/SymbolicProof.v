(** The symbolic domain is sound for exact execution. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Lia Lra FMapPositive.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Syntax C.Semantics C.Exact Eval.Domain Spec.Fourier Fourier.Sums.
From Certgen Require Import Numbers.Enclosure Numbers.Roots Spectral.Symmetry.
From Certgen Require Import Numbers.Polynomial Numbers.Sign Numbers.Number Numbers.Elementary
  Numbers.ElementaryProof Numbers.Formula Numbers.WholePart.
From Certgen Require Import Spectral.Indices Spectral.Coset Spectral.CosetProof Spectral.Form
  Spectral.Spectrum Spectral.Opaque Spectral.Symbolic.
Import ListNotations.
Local Open Scope R_scope.

Section Soundness.
Context (P : plan) (parameters : list R) (X multiplier : vector).
Notation g := (plan_grid P).
Notation is_real := (is_real P parameters).
Notation divisor_is := (divisor_is P parameters).

Definition vector_at_level (l : level) : vector :=
  match l with OnInput => X | OnSpectrum => spectrum g (forward_sign P) X multiplier end.

Record plan_holds : Prop := {
  plan_fits : fits_roots P g = true;
  plan_sign : (forward_sign P = 1 \/ forward_sign P = -1)%Z;
  plan_table : forall k m, look_up (grid_shape g) (plan_multipliers P) k = Some m ->
    inside (grid_shape g) k /\ denotes P parameters m (multiplier k);
  plan_knows : forall l, knows P g (signal_at P l) parameters (vector_at_level l);
  plan_is_real : plan_real P = true -> symmetric P parameters g X real_symmetry;
  plan_inverts : forall stencil index,
    plan_stencil P = Some stencil -> inside (grid_shape g) index ->
    X index
    = dft (- forward_sign P) (grid_shape g)
        (fun k => Cmult (value P parameters (point_of g k) stencil) (vector_at_level OnSpectrum k))
        index }.

Notation form_value l := (form_value P g parameters (vector_at_level l)).

Definition is_linear (l : level) (d : divisor) (f : form) (x : R) : Prop :=
  exists D : R, divisor_is d D /\ form_value l f = x * D.

Definition stands_for (v : symbolic) (x : R) : Prop :=
  match v with
  | Known a => is_real a x
  | Linear l d f => is_linear l d f x
  | Inexact k => approximates k x
  | Opaque c => in_class c x
  end.

Context (holds : plan_holds).
Let fits := plan_fits holds.
Let known := plan_knows holds.

Lemma zero_stands x : x = 0 -> stands_for zero x.
Proof. intros ->. apply of_Z_sound. Qed.

Lemma real_divisor_nonzero d (D : R) : divisor_is d D -> D <> 0.
Proof. intros [nonzero _]. congruence. Qed.

Lemma is_linear_whole l f x : form_value l f = x -> is_linear l None f x.
Proof. exists 1. split; [apply divisor_is_none|lra]. Qed.

Lemma linear_sound l d f x : is_linear l d f x -> stands_for (linear P l d f) x.
Proof.
  intros is_x. destruct f as [|p f]; cbn [linear]; [|now destruct (longer_than _ _)].
  destruct is_x as (D & nonzero%real_divisor_nonzero & empty). apply zero_stands.
  simpl in empty. nra.
Qed.

Lemma class_of_sound v x : stands_for v x -> in_class (class_of P v) x.
Proof.
  destruct v as [a| |n|]; try easy; intros is_x; cbn [class_of].
  2: exact (approximates_positive _ _ is_x).
  destruct (number_sign P a) as [c|] eqn:sign; [|easy].
  apply (number_sign_sound _ _ _ _ _ is_x) in sign.
  destruct c; simpl in *; auto; lra.
Qed.

(** * Sums *)

Lemma times_divisor_form l d (D : R) f :
  divisor_is d D -> form_value l (form_map (times_divisor P d) f) = D * form_value l f.
Proof. intros is_D. apply form_map_sound. intros point p. now apply value_times_divisor. Qed.

Lemma add_forms_sound l d a e b x y :
  is_linear l d a x -> is_linear l e b y -> stands_for (add_forms P l d a e b) (x + y).
Proof.
  intros (D & is_D & is_x) (E & is_E & is_y). unfold add_forms.
  destruct (same_divisor d e) eqn:same; apply linear_sound.
  - exists D. split; [assumption|]. rewrite form_add_sound, is_x, is_y by auto.
    rewrite (RtoC_inj _ _ (same_divisor_sound _ _ _ _ _ _ same is_D is_E)). ring.
  - exists (D * E). split; [rewrite RtoC_mult; now apply divisor_mul_sound|].
    rewrite form_add_sound, (times_divisor_form _ _ _ _ is_D), (times_divisor_form _ _ _ _ is_E)
      by auto.
    rewrite is_x, is_y. ring.
Qed.

Lemma weights_to_spectrum_sound d f p f' x :
  is_linear OnInput d f x -> flatten P g (input_signal P) f = Some p ->
  weights_to_spectrum P d p = Some f' ->
  is_linear OnSpectrum None f' x.
Proof.
  intros (D & is_D & is_x) flat converted. apply is_linear_whole.
  apply (flatten_sound _ _ _ _ _ fits (known OnInput)) in flat.
  apply (on_spectrum_sound _ _ _ _ _ _ _ _ fits (plan_sign holds) (plan_table holds)
           (known OnSpectrum) _ _ _ is_D)
    in converted.
  apply (Rmult_eq_reg_r D); [|now apply (real_divisor_nonzero d)].
  now rewrite <- is_x, <- flat.
Qed.

Lemma to_spectrum_sound d f f' x :
  is_linear OnInput d f x -> to_spectrum P d f = Some f' -> is_linear OnSpectrum None f' x.
Proof.
  intros is_x. unfold to_spectrum. destruct (flatten _ _ _ f) eqn:flat; [|easy].
  now apply (weights_to_spectrum_sound d f).
Qed.

Lemma add_across_sound d a e b x y :
  is_linear OnInput d a x -> is_linear OnSpectrum e b y ->
  stands_for (add_across P d a e b) (x + y).
Proof.
  intros is_x is_y. unfold add_across. destruct (to_spectrum P d a) eqn:converted; [|exact I].
  apply add_forms_sound; eauto using to_spectrum_sound.
Qed.

Lemma add_linear_sound l d a m e b x y :
  is_linear l d a x -> is_linear m e b y -> stands_for (add_linear P l d a m e b) (x + y).
Proof.
  intros is_x is_y. destruct l, m; cbn [add_linear].
  - destruct (as_two_modes P d a e b) as [[a' b']|] eqn:converted; [|now apply add_forms_sound].
    revert converted. unfold as_two_modes. destruct (plan_multipliers P); [easy|].
    destruct (_ && _)%bool; [|easy].
    destruct (flatten _ _ _ a) as [p|] eqn:flat_a; [|easy]. destruct (only_mode g p); [|easy].
    destruct (flatten _ _ _ b) as [q|] eqn:flat_b; [|easy]. destruct (only_mode g q); [|easy].
    destruct (same_index _ _); [easy|]. destruct (weights_to_spectrum P d p) eqn:first; [|easy].
    destruct (weights_to_spectrum P e q) eqn:second; [|easy]. intros [= <- <-].
    apply add_forms_sound; eauto using weights_to_spectrum_sound.
  - now apply add_across_sound.
  - rewrite Rplus_comm. now apply add_across_sound.
  - now apply add_forms_sound.
Qed.

Lemma negate_sound v x : stands_for v x -> stands_for (negate v) (- x).
Proof.
  destruct v as [a|l d f| |]; [apply real_opp| |easy..]. intros (D & is_D & is_x). exists D.
  split; [assumption|]. rewrite (form_map_sound _ _ _ _ _ (- (1))), is_x; [ring|].
  intros point p. rewrite value_opp, RtoC_opp. ring.
Qed.

Definition gives (result : option symbolic) (x : R) : Prop := simulates stands_for result (Some x).

Lemma exact_sum_sound u v x y : stands_for u x -> stands_for v y -> gives (exact_sum P u v) (x + y).
Proof.
  intros is_x is_y.
  assert (plus_zero : forall a z other s, is_real a z -> stands_for other s ->
                      gives (if number_is_zero a then Some other else None) (z + s)).
  { intros a z other s is_z is_s. destruct (number_is_zero a) eqn:vanishes; [|exact I].
    rewrite (real_zero _ _ _ _ is_z vanishes), Rplus_0_l. now apply simulates_some. }
  destruct u, v; cbn [exact_sum]; try exact I; try (now apply plus_zero);
    try (rewrite Rplus_comm; now apply plus_zero).
  now apply simulates_some, add_linear_sound.
Qed.

(** * Products *)

Lemma tidy_sound l f : form_value l (tidy P l f) = form_value l f.
Proof.
  destruct f; [reflexivity|]. cbn [tidy]. destruct (longer_than (loose_pieces P) _); [|reflexivity].
  destruct (_ || _)%bool; [now apply gather_sound|reflexivity].
Qed.

Lemma real_divisor_sound d z : real_divisor P d = true -> divisor_is d z -> z = Re z.
Proof.
  intros real [_ is_z]. rewrite <- (is_z []). destruct d as [p|]; cbn [expand real_divisor] in *.
  - apply (equal_sound P parameters []) in real. rewrite value_conj in real.
    apply (f_equal snd) in real. simpl in real. complex_parts; [reflexivity|lra].
  - now rewrite value_rational.
Qed.

Lemma scale_sound a v c x : is_real a c -> stands_for v x -> gives (scale P a v) (c * x).
Proof.
  intros is_c is_x. unfold scale. destruct (number_is_zero a) eqn:vanishes.
  { apply simulates_some, zero_stands. rewrite (real_zero _ _ _ _ is_c vanishes). ring. }
  destruct v as [|l d f| |]; try exact I. destruct (real_divisor _ _) eqn:real; [|exact I].
  destruct is_c as (E & is_E & is_c), is_x as (D & is_D & is_x).
  apply (real_divisor_sound _ E) in real; [|assumption]. rewrite real in is_E, is_c.
  apply simulates_some, linear_sound. exists (D * Re E).
  split; [rewrite RtoC_mult; now apply divisor_mul_sound|].
  rewrite (form_map_sound _ _ _ _ _ (c * Re E)), tidy_sound, is_x; [ring|].
  intros point p. now rewrite value_mul, is_c, RtoC_mult.
Qed.

(** * The operations of C *)

Lemma known_sound result (real : option R) :
  simulates is_real result real -> simulates stands_for (option_map Known result) real.
Proof. now destruct result. Qed.

Lemma exact_operation_sound op u v x y : stands_for u x -> stands_for v y ->
  simulates stands_for (exact_operation P op u v) (exact_binary op x y).
Proof.
  intros is_x is_y. pose proof (exact_sum_sound _ _ _ _ is_x is_y) as sum.
  pose proof (exact_sum_sound _ _ _ _ is_x (negate_sound _ _ is_y)) as difference.
  destruct op, u as [a| | |], v as [b| | |]; try exact I; try exact sum; try exact difference;
    try (now apply known_sound, number_binary_sound); cbn [exact_operation exact_binary].
  1-3: now apply scale_sound.
  1-3: rewrite Rmult_comm; now apply scale_sound.
  destruct (number_inverse P b) eqn:inverted; [|exact I].
  destruct (real_inverse _ _ _ _ _ is_y inverted).
  rewrite unless_zero_nonzero by assumption. unfold Rdiv. rewrite Rmult_comm. now apply scale_sound.
Qed.

Lemma opaque_operation_sound op u v x y : stands_for u x -> stands_for v y ->
  simulates in_class (opaque_operation P op u v) (exact_binary op x y).
Proof.
  intros is_x%class_of_sound is_y. unfold opaque_operation.
  pose proof (class_binary_sound op _ _ _ _ is_x (class_of_sound _ _ is_y)) as by_class.
  destruct op; try exact by_class; destruct v as [b| | |]; try exact by_class.
  - destruct (class_binary _ _ _); [exact by_class|].
    destruct (number_nonzero P b) eqn:nonzero; [|exact I].
    apply (number_nonzero_sound _ _ _ _ is_y) in nonzero. cbn [exact_binary].
    rewrite unless_zero_nonzero by congruence. now apply simulates_some.
  - destruct (as_integer b) eqn:integer; [|exact by_class].
    rewrite (as_integer_sound _ _ _ _ _ is_y integer). now apply class_power_sound.
Qed.

Lemma antilogarithm_sound v x q :
  stands_for v x -> antilogarithm v = Some q -> approximates (LogarithmOf q) x.
Proof.
  destruct v as [a| |[|]|]; try discriminate; [|now intros is_x [= <-]]. intros is_x.
  cbn [antilogarithm].
  destruct (coefficient _ a) as [[[|k|] [| |]]|] eqn:multiple; try discriminate.
  intros <-%Some_injective. apply (coefficient_sound _ _ _ _ _ _ is_x), RtoC_inj in multiple as ->.
  cbn [approximates].
  rewrite (Q2R_inject_Z (2 ^ _)), (Q2R_inject_Z (Zpos k) : Q2R (Zpos k # 1) = _). split.
  - now apply IZR_lt, Z.pow_gt_1.
  - rewrite <- (positive_nat_Z k), <- pow_IZR, ln_pow, <- INR_IZR_INZ by lra. f_equal.
    unfold magnitude. rewrite <- (exp_ln _ ln2_positive). f_equal. simpl. ring.
Qed.

Lemma inexact_operation_sound op u v x y : stands_for u x -> stands_for v y ->
  simulates stands_for (inexact_operation op u v) (exact_binary op x y).
Proof.
  intros is_x is_y. destruct op; try exact I. cbn [inexact_operation exact_binary].
  destruct (antilogarithm u) eqn:first, (antilogarithm v) eqn:second; try exact I.
  destruct (antilogarithm_sound _ _ _ is_x first) as [_ ->].
  destruct (antilogarithm_sound _ _ _ is_y second) as [large ->].
  destruct (whole_logarithm _ _ _) eqn:part; [|exact I].
  rewrite unless_zero_nonzero by now apply Rgt_not_eq, ln_positive.
  exact (simulates_some _ (Inexact (JustAbove _)) _ (whole_logarithm_sound _ _ large _ _ part)).
Qed.

Lemma logarithm_sound a x :
  is_real a x -> simulates stands_for (do q <- as_rational a; logarithm q) (exact_unary Flog x).
Proof.
  intros is_x. destruct (as_rational a) as [q|] eqn:rational; [|exact I].
  rewrite (as_rational_sound _ _ _ _ _ is_x rational). unfold logarithm.
  destruct (Qle_bool_spec q 1) as [|large]; [exact I|]. rewrite Q2R_1 in large.
  cbn [exact_unary]. rewrite provided_true by lra. apply simulates_some. split; lra.
Qed.

Lemma or_opaque_sound exact fallback (real : option R) :
  simulates stands_for exact real -> simulates in_class (fallback tt) real ->
  simulates stands_for (or_opaque exact fallback) real.
Proof. unfold or_opaque. now destruct exact, (fallback tt). Qed.

Lemma whole_part_in_sound v x n : stands_for v x -> whole_part_in P v = Some n -> just_above n x.
Proof.
  destruct v as [| |[|]|]; try discriminate; [apply whole_part_sound|now intros range [= <-]].
Qed.

Lemma by_whole_part_sound f v x :
  stands_for v x -> simulates stands_for (by_whole_part P f v) (exact_unary f x).
Proof.
  intros is_x.
  assert (rounded :
    simulates stands_for (do n <- whole_part_in P v; do z <- round_from f n; Some (Known (of_Z z)))
      (exact_unary f x)).
  { destruct (whole_part_in P v) as [n|] eqn:part; [|exact I].
    destruct (round_from f n) eqn:result; [|exact I].
    rewrite (round_from_sound _ _ _ _ (whole_part_in_sound _ _ _ is_x part) result).
    apply simulates_some, of_Z_sound. }
  assert (bracketed :
    simulates stands_for
      match v with
      | Known a => option_map (fun n => Inexact (JustAbove n)) (whole_part_of P f a)
      | _ => None
      end
      (exact_unary f x)).
  { destruct v as [a| | |]; try exact I. destruct (whole_part_of P f a) eqn:part; [|exact I].
    exact (whole_part_of_sound _ _ _ _ _ _ is_x part). }
  destruct f; try assumption. destruct v; try exact I. now apply logarithm_sound.
Qed.

Lemma unary_stands f v x : stands_for v x -> simulates stands_for (unary P f v) (exact_unary f x).
Proof.
  intros is_x. unfold unary. set (exact := match f with Fneg => _ | _ => _ end).
  assert (is_exact : simulates stands_for exact (exact_unary f x)).
  { destruct v, f; try exact I; try (now apply known_sound, number_unary_sound);
      apply simulates_some; auto using negate_sound. }
  destruct exact; [assumption|].
  apply or_opaque_sound;
    [now apply by_whole_part_sound|now apply class_unary_sound, class_of_sound].
Qed.

Lemma to_integer_sound v x : stands_for v x -> simulates eq (to_integer P v) (Some (truncate x)).
Proof.
  intros is_x. unfold to_integer. destruct (match v with Known _ => _ | _ => _ end) eqn:rational.
  - destruct v; try discriminate. apply simulates_some.
    now rewrite (as_rational_sound _ _ _ _ _ is_x rational), truncate_Q2R.
  - destruct (whole_part_in P v) eqn:part; [|exact I]. apply simulates_some. symmetry.
    now apply truncate_just_above, (whole_part_in_sound v).
Qed.

Lemma order_of_sound u v x y c :
  stands_for u x -> stands_for v y -> order_of P u v = Some c -> has_sign c (x - y).
Proof.
  intros is_x is_y. destruct u as [a| |[n|]|], v as [b| |[m|]|]; try discriminate; cbn [order_of].
  - now apply (number_compare_sound _ parameters).
  - destruct (compare_from m a) as [other|] eqn:compared; [|easy]. intros [= <-].
    apply (compare_from_sound _ _ _ _ _ _ _ is_y is_x) in compared. destruct other; simpl in *; lra.
  - now apply (compare_from_sound P parameters).
Qed.

Lemma join_stands u v x : stands_for u x \/ stands_for v x -> stands_for (join P u v) x.
Proof.
  intros either. assert (by_class : in_class (weaker (class_of P u) (class_of P v)) x).
  { apply weaker_sound. destruct either; auto using class_of_sound. }
  destruct u as [a| | |], v as [b| | |]; try exact by_class. cbn [join].
  destruct (number_same a b) eqn:same; [|exact by_class]. destruct either as [|is_x]; [assumption|].
  now apply (number_same_sound _ _ a b).
Qed.

Theorem symbolic_sound (w : world R) streams :
  (forall name i, stands_for (streams name i) (input w name i)) ->
  sound (symbolic_domain P streams) exact w stands_for.
Proof.
  intros streamed.
  split;
    cbn [symbolic_domain exact dom_zero dom_any dom_join dom_literal dom_of_int dom_of_range
         dom_truncate dom_unary dom_binary dom_square dom_compare dom_input dom_callback real_zero
         real_literal real_of_int real_truncate real_unary real_binary real_compare].
  - now apply zero_stands.
  - easy.
  - apply join_stands.
  - intros _ _ meant. apply simulates_some.
    destruct (number_of_constant _ _ _) eqn:computed; [|exact I].
    exact (number_of_constant_sound _ _ _ _ _ computed).
  - intros _ z. apply simulates_some, of_Z_sound.
  - intros _ low high z range. apply simulates_some.
    destruct (Z.leb_spec 0 low); [apply IZR_le; lia|exact I].
  - apply to_integer_sound.
  - intros f _. apply unary_stands.
  - intros op _ u v x y is_x is_y.
    apply or_opaque_sound; [|now apply opaque_operation_sound].
    pose proof (exact_operation_sound op _ _ _ _ is_x is_y) as exactly.
    destruct (exact_operation P op u v); [exact exactly|now apply inexact_operation_sound].
  - intros _ v x is_x. apply simulates_some. destruct v; [now apply real_mul|apply Rle_0_sqr..].
  - intros r u v x y is_x is_y. unfold compare.
    destruct (order_of P u v) eqn:sign; [|eexists; reflexivity].
    now rewrite (compare_reals_sign _ _ _ (order_of_sound _ _ _ _ _ is_x is_y sign)).
  - intros name i. now apply simulates_some.
  - easy.
Qed.

(** * Inputs and outputs *)

Lemma input_entry_sound factor z index : constant P parameters factor z ->
  stands_for (input_entry P factor index) (Re (Cmult (X index) z)).
Proof.
  intros is_z. unfold input_entry. destruct (is_inside _ _) eqn:in_range; [|exact I].
  apply is_inside_sound in in_range.
  destruct (plan_stencil P) as [stencil|] eqn:given; apply is_linear_whole; cbn [Signal.form_value];
    rewrite Rplus_0_r;
    [|unfold piece_value; cbn [support weights]; now rewrite weighted_sum_point, is_z].
  rewrite symmetrise_sound, piece_on_sound by (assumption || apply (known OnSpectrum)).
  rewrite (plan_inverts holds _ _ given in_range). unfold piece_value, dft. f_equal.
  rewrite <- sum_over_scale_right. apply sum_over_ext. intros k _. cbn [support weights].
  rewrite covers_whole_grid, !value_mul, is_z. cbn [only_if value]. unfold term_value.
  cbn [weight powers angle mode]. rewrite Q2R_1, magnitude_nil, root_0, dot_phase. ring.
Qed.

Lemma at_level_sound l v x d f :
  stands_for v x -> at_level P l v = Some (d, f) -> is_linear l d f x.
Proof.
  intros is_x. destruct v as [a|m e h| |]; [| |now destruct l..].
  - replace (at_level P l (Known a))
      with (if number_is_zero a then Some (@None poly, @nil piece) else None)
      by now destruct l.
    destruct (number_is_zero a) eqn:vanishes; [|easy]. intros [= <- <-].
    apply is_linear_whole. now rewrite (real_zero _ _ _ _ is_x vanishes).
  - destruct l, m; cbn [at_level]; try easy; try now intros [= <- <-].
    destruct (to_spectrum P e h) eqn:converted; [|easy]. intros [= <- <-].
    now apply (to_spectrum_sound e h).
Qed.

Theorem is_weighted_sum_sound l more expected v x :
  knows P g more parameters (vector_at_level l) -> stands_for v x ->
  is_weighted_sum P l more expected v = true ->
  x = piece_value P parameters g (vector_at_level l) (Piece (whole_grid g) expected).
Proof.
  intros knows_more is_x. unfold is_weighted_sum.
  destruct (at_level P l v) as [[d f]|] eqn:found; [|easy].
  destruct (at_level_sound _ _ _ _ _ is_x found) as (D & is_D & is_form).
  intros same%(has_weights_sound _ _ _ _ _ fits knows_more).
  rewrite (piece_value_scaled _ _ _ _ _ expected _ D) in same
    by (intros; now apply value_times_divisor).
  apply (Rmult_eq_reg_r D); [lra|now apply (real_divisor_nonzero d)].
Qed.

End Soundness.
