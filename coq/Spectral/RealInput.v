(** Sums in the FFT of a real input. Not trusted.

    The highest mode of a real coset is a real number times a root of unity, so the code holds a
    plain 0 for half of it. Such a value has several quick forms, and a sum tries them all. *)
From Coq Require Import ZArith QArith Qreals Reals List Bool Lia Lra Uint63.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier Fourier.Sums Fourier.Turn.
From Certgen Require Import Numbers.Dyadic Numbers.Enclosure Numbers.Polynomial Numbers.Elementary
  Numbers.Formula.
From Certgen Require Import Spectral.CosetProof Spectral.Symmetry Spectral.Symbolic
  Spectral.SymbolicProof Spectral.Phase Spectral.Harmonic Spectral.Quick Spectral.Butterfly.
Import ListNotations.

Section RealInput.
Context (P : plan).
Local Open Scope uint63_scope.

(** The angle at the first point, if the wave only changes sign from each point to the next. *)
Fixpoint common_phase (h : harmonic) : option int :=
  match h with
  | [] => Some 0
  | Ripple o s f :: rest =>
      if ((f * s =? 0) || (f * s =? half_turn)) && (0 <? s)
      then do others <- common_phase rest; Some (f * o + others) else None
  end.

(** The angle of a base that is a real number times a root of unity. *)
Definition real_phase (b : base) : option int :=
  match b, plan_real P with Coefficient OnInput h _ _, true => common_phase h | _, _ => None end.

(** A real number times a cosine is a part, at either of two angles. *)
Definition as_parts (u : quick) : list quick :=
  match u with
  | Mean b p q =>
      match real_phase b with
      | Some phase => if same_part true (p + phase) (q + phase) then [Part b p; Part b q] else []
      | None => []
      end
  | _ => []
  end.

Definition vanishes (b : base) (a : int) : bool :=
  match real_phase b with Some phase => (a + phase) + (a + phase) =? half_turn | None => false end.

Fixpoint other_halves (h : harmonic) : list harmonic :=
  match h with
  | [] => []
  | (Ripple o s f as x) :: rest =>
      (Ripple (o lxor (s / 2)) s f :: rest) :: map (cons x) (other_halves rest)
  end.

(** [u] on a coset twice as large, whose other half adds nothing. *)
Definition widened (u : quick) : list quick :=
  match u with
  | Part (Coefficient l h v q) a =>
      let joined b angle :=
        if vanishes b angle
        then match add_halves u (Part b angle) with Some w => [w] | None => [] end
        else [] in
      flat_map (fun k => let b := Coefficient l k v q in joined b a ++ joined b (a + half_turn))
        (other_halves h)
  | _ => []
  end.

Definition same_angle (u v : quick) : bool :=
  match u, v with Part _ a, Part _ b => a =? b | _, _ => false end.

(** Of two conjugate modes this gives the lower, as [recognise] does. *)
Definition add_on_real_input (u v : quick) : option quick :=
  match u, v with
  | Mean _ _ _, Mean _ _ _ =>
      first_some
        (fun u => first_some (fun v => if same_angle u v then add_halves u v else None)
                    (as_parts v))
        (as_parts u)
  | Part (Coefficient OnInput _ _ _) _, Part _ _ =>
      first_some (fun u => add_halves u v) (widened u) ?? first_some (add_halves u) (widened v)
  | _, _ => None
  end.

(** * Soundness *)

Local Close Scope uint63_scope.
Local Open Scope R_scope.
Context (parameters : list R) (X multiplier : vector)
  (holds : plan_holds P parameters X multiplier).
Notation is := (quickly_stands_for P parameters X multiplier).
Notation yields := (yields P parameters X multiplier).
Notation base_value := (base_value P parameters X multiplier).

Definition along (phase : int) (z : C) : Prop := exists size : R, z = Cmult (spin phase) size.

Lemma along_real phase (x : R) z : along phase z -> along phase (Cmult x z).
Proof. intros [size ->]. exists (x * size). rewrite RtoC_mult. ring. Qed.

Lemma along_zero phase : along phase 0.
Proof. exists 0. ring. Qed.

Lemma along_sum phase shape : forall f,
  (forall j, inside shape j -> along phase (f j)) -> along phase (sum_over shape f).
Proof.
  intros f each. exists (Re (sum_over shape (fun j => Cmult (Cconj (spin phase)) (f j)))).
  rewrite real_part_conj, sum_over_conj, <- sum_over_plus, <- !sum_over_scale.
  apply sum_over_ext. intros j [size ->]%each.
  rewrite (Cmult_assoc (Cconj _)), (Cmult_comm (Cconj _)), spin_unit, Cmult_1_l, conj_real. f_equal.
  complex_parts; lra.
Qed.

Lemma ripple_along o s f i : (((f * s =? 0) || (f * s =? half_turn)) && (0 <? s))%uint63 = true ->
  along (f * o) (ripple_at (Ripple o s f) i).
Proof.
  intros [either positive%ltb_spec]%andb_prop. unfold ripple_at. cbn [origin spacing frequency].
  destruct (divides _ _) eqn:on_axis; [|apply along_zero].
  apply divides_spec in on_axis as [count multiple]; [|exact positive]. cbn [only_if].
  replace i with (to_Z o + to_Z s * count)%Z by lia.
  apply orb_prop in either as [same|same]; apply eqb_correct in same.
  - exists 1. rewrite Z.mul_add_distr_l, spin_by_plus, <- spin_times, Z.mul_assoc. f_equal.
    rewrite <- spin_by_wrapped, <- mul_spec, same. exact spin_0.
  - rewrite (Z.div2_odd count), (alternates _ _ _ _ _ same).
    destruct (Z.odd count); [exists (- (1))|exists 1]; cbn [signed]; rewrite ?RtoC_opp; ring.
Qed.

Lemma common_phase_sound h : forall phase index,
  common_phase h = Some phase -> along phase (harmonic_at h index).
Proof.
  induction h as [|[o s f] h others]; intros phase [|i index]; try (intros _; apply along_zero).
  - intros [= <-]. exists 1. rewrite spin_0. cbn. ring.
  - cbn [common_phase harmonic_at]. destruct (_ && _) eqn:checked; [|discriminate].
    destruct (common_phase h) as [rest|]; [|discriminate]. intros [= <-].
    destruct (ripple_along o _ _ i checked) as [first ->], (others _ index eq_refl) as [second ->].
    exists (first * second). rewrite spin_plus, RtoC_mult. ring.
Qed.

Lemma real_phase_sound b phase : real_phase b = Some phase ->
  exists size : R, forall a, part (base_value b) a = size * part 1 (a + phase).
Proof.
  destruct b as [|[|] h v q]; try discriminate. cbn [real_phase].
  destruct (plan_real P) eqn:real; [|discriminate]. intros common.
  assert (along phase (base_value (Coefficient OnInput h v q))) as [size ->].
  { apply along_real, along_sum. intros j in_range. cbn [vector_at_level].
    replace (X j) with (RtoC (Re (X j))); [now apply along_real, common_phase_sound|].
    generalize (plan_is_real _ _ _ _ holds real j in_range).
    cbn [real_symmetry centres gain conjugates].
    rewrite value_rational, Q2R_1, Cmult_1_l.
    replace (mirror _ [] j) with j by now destruct (plan_grid P).
    destruct (X j). intros [= same]. complex_parts; lra. }
  exists size. intros a. unfold part. rewrite spin_plus. unfold Re. destruct (spin a), (spin phase).
  simpl. ring.
Qed.

Lemma as_parts_sound u x : is u x -> Forall (fun w => is w x) (as_parts u).
Proof.
  destruct u as [| | |b p q|]; try constructor. intros ->. cbn [as_parts].
  destruct (real_phase b) as [phase|] eqn:real; [|constructor].
  destruct (same_part _ _ _) eqn:same; [|constructor].
  apply (same_part_sound true 1 (fun _ => eq_refl)) in same.
  apply real_phase_sound in real as [size parts].
  repeat constructor; cbn [quickly_stands_for]; rewrite !parts, same; lra.
Qed.

Lemma vanishes_sound b a : vanishes b a = true -> is (Part b a) 0.
Proof.
  unfold vanishes. destruct (real_phase b) as [phase|] eqn:real; [|discriminate].
  apply real_phase_sound in real as [size parts]. intros zero%eqb_correct%part_of_one_zero.
  cbn [quickly_stands_for]. rewrite parts, zero. ring.
Qed.

Lemma widened_sound u x : is u x -> Forall (fun w => is w x) (widened u).
Proof.
  intros is_x. destruct u as [| |[|l h v q] a| |]; try constructor.
  apply Forall_flat_map, Forall_forall. intros k _. apply Forall_app.
  split; (destruct (vanishes _ _) eqn:zero; [|constructor]);
    (destruct (add_halves _ _) eqn:joined; constructor; [|constructor]); rewrite <- (Rplus_0_r x);
    exact (add_halves_sound _ _ _ _ _ _ _ _ is_x (vanishes_sound _ _ zero) _ joined).
Qed.

Lemma yields_from_any candidates y f x :
  Forall (fun w => is w y) candidates -> (forall w, is w y -> yields (f w) x) ->
  yields (first_some f candidates) x.
Proof. intros all each. exact (yields_first _ _ _ _ _ _ _ (Forall_impl _ each all)). Qed.

Theorem add_on_real_input_sound u v x y :
  is u x -> is v y -> yields (add_on_real_input u v) (x + y).
Proof.
  intros is_x is_y. destruct u as [| |[|[|] h p q] a| |], v; try easy; unfold add_on_real_input.
  - apply yields_or; [apply (yields_from_any _ x)|apply (yields_from_any _ y)];
      auto using widened_sound; intros; now apply add_halves_sound.
  - apply (yields_from_any _ x); [now apply as_parts_sound|]. intros first is_first.
    apply (yields_from_any _ y); [now apply as_parts_sound|]. intros second is_second.
    destruct (same_angle _ _); [now apply add_halves_sound|easy].
Qed.

End RealInput.
