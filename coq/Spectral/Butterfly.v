(** The arithmetic of a butterfly, on quick forms. Each rule may decline, and [QuickDomain] then
    falls back on the general operation. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Bool Lia Lra Uint63.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier Fourier.Sums Fourier.Turn.
From Certgen Require Import Numbers.Dyadic Numbers.Exponents Numbers.Enclosure Numbers.Roots
  Numbers.Polynomial Numbers.Number Numbers.Elementary Numbers.ElementaryProof Numbers.Formula.
From Certgen Require Import Spectral.Symbolic Spectral.SymbolicProof Spectral.Phase
  Spectral.Harmonic Spectral.Quick.
Import ListNotations.

(** The second is worked out only if the first declines. *)
Notation "a ?? b" := (match a with Some found => Some found | None => b end)
  (at level 90, right associativity).

Section Butterfly.
Context (P : plan) (step : int).
Local Open Scope lazy_bool_scope.

Definition turned (b : base) (a : int) : quick :=
  match b with
  | One => if (a + a =? half_turn)%uint63 then Zero else Part b a
  | _ => Part b a
  end.

Definition opposite_of (u : quick) : quick :=
  match u with
  | General v => General (negate v)
  | Zero => Zero
  | Part b a => Part b (a + half_turn)
  | Mean b p q => Mean b (p + half_turn) (q + half_turn)
  | Offset p q a => Offset (p + half_turn) (q + half_turn) (a + half_turn)
  end.

(** [cos (x - lag)]. *)
Definition cosine_of (lag : Q) (x : number) : option quick :=
  do q <- coefficient [1%Z] x;
  let late := weight_sum q (- lag) in
  do e <- exact_div (half P * Qnum late) (Qden late); do a <- phase_of step e; Some (turned One a).

(** * Products *)

Definition times_cosine (e : int) (u : quick) : option quick :=
  if (e =? 0)%uint63 then Some u
  else if (e =? half_turn)%uint63 then Some (opposite_of u)
  else match u with
       | Part b a => Some (Mean b (a + e) (a - e))
       | Offset p q a =>
           if (p =? q)%uint63 &&& same_part true (a + e) (a - e)
           then Some (Offset (p + e) (p - e) (a + e)) else None
       | _ => None
       end.

Definition times_monomial (factor : number) (u : quick) : option quick :=
  match numerator factor, u with
  | [t], Part (Coefficient l h v q) a =>
      do w <- coefficient (powers t) factor;
      let (size, a) := polar (w * q) a in Some (Part (Coefficient l h (vadd (powers t) v) size) a)
  | _, _ => None
  end.

Definition times (factor u : quick) : option quick :=
  match factor with
  | Zero => Some Zero
  | Part One e => times_cosine e u
  | General (Known a) => times_monomial a u
  | _ => None
  end.

Definition quick_product (u v : quick) : option quick :=
  match u, v with
  | Part One _, Part One e =>
      if (e + e =? 0)%uint63 then times v u else times u v
  | _, Zero => Some Zero
  | _, _ => times u v ?? times v u
  end.

(** * Sums *)

Definition same_size (v : exponents) (q : Q) (v' : exponents) (q' : Q) : bool :=
  (Qnum q =? Qnum q')%Z &&& (Qden q =? Qden q')%positive &&& veqb v v'.

Definition same_base (b c : base) : bool :=
  match b, c with
  | One, One => true
  | Coefficient l h v q, Coefficient m k v' q' =>
      same_level l m &&& same_harmonic h k &&& same_size v q v' q'
  | _, _ => false
  end.

Definition add_halves (u v : quick) : option quick :=
  match u, v with
  | Part (Coefficient l h p q) a, Part (Coefficient m k p' q') b =>
      let opposed := negb (a =? b)%uint63 in
      if (if opposed then (b =? a + half_turn)%uint63 else true)
         &&& same_level l m &&& same_size p q p' q'
      then do (both, angle) <- join_halves opposed h k;
           Some (Part (Coefficient l both p q) (a - angle))
      else None
  | _, _ => None
  end.

(** [Offset p q a] plus [v]. *)
Definition add_to_offset (p q a : int) (v : quick) : option quick :=
  match v with
  | Mean One r s => do c <- rotation true p q r s; Some (Offset c c a)
  | Part One b =>
      if same_part true b (a + half_turn)
      then Some (if (p =? q)%uint63 then turned One p else Mean One p q) else None
  | _ => None
  end.

(** * Soundness *)

Local Open Scope R_scope.
Context (parameters : list R) (X multiplier : vector).
Context (is_first : is_first_phase P step).
Notation is := (quickly_stands_for P parameters X multiplier).
Notation base_value := (base_value P parameters X multiplier).

Definition yields (result : option quick) (x : R) : Prop := forall u, result = Some u -> is u x.

Lemma yields_some u x : is u x -> yields (Some u) x.
Proof. now intros is_x ? [= <-]. Qed.

Lemma yields_or first second x : yields first x -> yields second x -> yields (first ?? second) x.
Proof. now destruct first. Qed.

Lemma yields_first {T : Type} (f : T -> option quick) candidates x :
  Forall (fun a => yields (f a) x) candidates -> yields (first_some f candidates) x.
Proof. induction 1; [easy|now apply yields_or]. Qed.

Lemma turned_sound b a : is (turned b a) (part (base_value b) a).
Proof.
  destruct b; [|reflexivity]. cbn [turned].
  destruct (_ =? _)%uint63 eqn:right_angle; [|reflexivity].
  now apply part_of_one_zero, eqb_correct.
Qed.

Lemma opposite_of_sound u x : is u x -> is (opposite_of u) (- x).
Proof.
  destruct u; [apply negate_sound|..]; cbn [opposite_of quickly_stands_for]; rewrite ?part_opposite;
    lra.
Qed.

Lemma cosine_of_sound lag a x :
  is_real P parameters a x -> yields (cosine_of lag a) (cos (x - Q2R lag * PI)).
Proof.
  intros is_x. unfold cosine_of. destruct (coefficient _ a) as [q|] eqn:multiple; [|easy].
  apply (coefficient_sound _ _ _ _ _ _ is_x), RtoC_inj in multiple.
  rewrite magnitude_pi in multiple.
  replace (x - _) with (Q2R (weight_sum q (- lag)) * PI) by (rewrite Q2R_weight_sum, Q2R_opp; lra).
  destruct (weight_sum _ _) as [n d]. cbn [Qnum Qden].
  destruct (exact_div _ _) as [e|] eqn:divided; [|easy]. apply exact_div_sound in divided.
  destruct (phase_of step e) as [angle|] eqn:is_angle; [|easy]. apply yields_some.
  replace (cos _) with (part 1 angle); [apply (turned_sound One)|]. unfold part.
  rewrite Cmult_1_r, <- (phase_of_sound _ _ is_first _ _ is_angle), Q2R_make.
  rewrite (root_fraction P e n (2 * Zpos d)) by (unfold half, order in *; lia).
  unfold turn, Re, fst. f_equal. rewrite mult_IZR. field. now apply not_0_IZR.
Qed.

Lemma times_cosine_sound e u x : is u x -> yields (times_cosine e u) (part 1 e * x).
Proof.
  intros is_x. unfold times_cosine. destruct (e =? 0)%uint63 eqn:one.
  { apply yields_some. unfold part. rewrite (eqb_correct _ _ one), spin_0.
    now replace (_ * x) with x by (simpl; ring). }
  destruct (e =? half_turn)%uint63 eqn:minus_one.
  { apply yields_some. unfold part. rewrite (eqb_correct _ _ minus_one), spin_half.
    replace (_ * x) with (- x) by (simpl; ring). now apply opposite_of_sound. }
  destruct u as [| | | |p q a]; try easy; rewrite (is_x : x = _).
  - apply yields_some, part_times_cosine.
  - destruct (p =? q)%uint63 eqn:single; [|easy].
    destruct (same_part _ _ _) eqn:unit; [|easy]. apply yields_some.
    apply eqb_correct in single as <-. apply (same_part_sound true 1 (fun _ => eq_refl)) in unit.
    pose proof (part_times_cosine 1 p e). pose proof (part_times_cosine 1 a e).
    cbn [quickly_stands_for]. lra.
Qed.

Lemma times_monomial_sound factor u c x :
  is_real P parameters factor c -> is u x -> yields (times_monomial factor u) (c * x).
Proof.
  intros is_c is_x. unfold times_monomial.
  destruct u as [| |[|l h v q] a| |], (numerator factor) as [|t [|]]; try easy.
  destruct (coefficient _ _) as [w|] eqn:multiple; [|easy].
  apply (coefficient_sound _ _ _ _ _ _ is_c), RtoC_inj in multiple as ->.
  generalize (polar_sound P parameters X multiplier (w * q) a l h (vadd (powers t) v)).
  destruct (polar _ _). intros same. apply yields_some. cbn [quickly_stands_for].
  rewrite same, (is_x : x = _). cbn [Quick.base_value].
  rewrite !part_scaled, Q2R_mult, magnitude_vadd. ring.
Qed.

Lemma times_sound factor u c x : is factor c -> is u x -> yields (times factor u) (c * x).
Proof.
  intros is_c is_x. destruct factor as [[a| | |]| |[|] e| |]; try easy.
  - now apply times_monomial_sound.
  - apply yields_some. rewrite (is_c : c = _). apply Rmult_0_l.
  - rewrite (is_c : c = _). now apply times_cosine_sound.
Qed.

Theorem quick_product_sound u v x y : is u x -> is v y -> yields (quick_product u v) (x * y).
Proof.
  intros is_x is_y. pose proof (times_sound _ _ _ _ is_x is_y) as first.
  pose proof (times_sound _ _ _ _ is_y is_x) as second. rewrite Rmult_comm in second.
  pose proof (yields_or _ _ _ first second) as either.
  destruct u as [| |[|] a| |], v as [| |[|] e| |]; try assumption.
  unfold quick_product. now destruct (_ =? _)%uint63.
Qed.

Lemma same_size_sound v q v' q' : same_size v q v' q' = true ->
  Q2R q * magnitude P parameters v = Q2R q' * magnitude P parameters v'.
Proof.
  unfold same_size, veqb, Q2R, magnitude.
  destruct (Z.eqb_spec (Qnum q) (Qnum q')) as [->|], (Pos.eqb_spec (Qden q) (Qden q')) as [->|],
    (vcompare v v') eqn:same; try discriminate.
  now rewrite (dot_vcompare _ _ _ same).
Qed.

Lemma same_base_sound b c : same_base b c = true -> base_value b = base_value c.
Proof.
  destruct b as [|l h v q], c as [|m k v' q']; try easy. cbn [same_base Quick.base_value].
  destruct (same_level l m) eqn:levels, (same_harmonic h k) eqn:waves; try discriminate.
  intros ->%same_size_sound.
  now rewrite (same_level_sound _ _ levels), (same_harmonic_sound _ _ waves).
Qed.

Lemma coefficient_of_halves l opposed h k both angle :
  join_halves opposed h k = Some (both, angle) ->
  let of_ := coefficient_of P X multiplier l in
  of_ both = Cmult (spin angle) (Cplus (of_ h) (Cmult (signed opposed 1) (of_ k))).
Proof.
  intros joined. unfold coefficient_of.
  rewrite <- sum_over_scale, <- sum_over_plus, <- sum_over_scale.
  apply sum_over_ext. intros j _. rewrite (join_halves_sound _ _ _ _ _ _ joined).
  destruct opposed; cbn [signed]; ring.
Qed.

Lemma add_halves_sound u v x y : is u x -> is v y -> yields (add_halves u v) (x + y).
Proof.
  destruct u as [| |[|l h p q] a| |]; try easy. destruct v as [| |[|m k p' q'] b| |]; try easy.
  intros -> ->.
  cbn [add_halves]. set (opposed := negb _).
  destruct (if opposed then _ else _) eqn:angles, (same_level l m) eqn:levels,
    (same_size p q p' q') eqn:sizes; try easy.
  assert (is_b : spin b = Cmult (spin a) (signed opposed 1)).
  { unfold opposed in *. destruct (a =? b)%uint63 eqn:same; cbn [negb signed] in *.
    - rewrite (eqb_correct _ _ same). ring.
    - now rewrite (eqb_correct _ _ angles), spin_plus, spin_half. }
  destruct (join_halves _ _ _) as [[both angle]|] eqn:joined; [|easy]. apply yields_some.
  apply same_level_sound in levels as <-. cbn [quickly_stands_for Quick.base_value].
  rewrite <- (same_size_sound _ _ _ _ sizes), (coefficient_of_halves _ _ _ _ _ _ joined).
  unfold part. change (Re ?y + Re ?z) with (Re (Cplus y z)). f_equal.
  rewrite <- (Cmult_1_l (Cplus _ _)), <- (spin_unit angle) at 1. rewrite spin_minus, is_b. ring.
Qed.

Lemma add_to_offset_sound p q a v x y :
  is (Offset p q a) x -> is v y -> yields (add_to_offset p q a v) (x + y).
Proof.
  destruct v as [| |[|] e|[|] r s|]; try easy; intros -> ->; cbn [add_to_offset Quick.base_value].
  - destruct (same_part _ _ _) eqn:cancels; [|easy]. apply yields_some.
    rewrite (same_part_sound true 1 (fun _ => eq_refl) _ _ cancels), part_opposite.
    destruct (p =? q)%uint63 eqn:single; [|cbn [quickly_stands_for Quick.base_value]; lra].
    apply eqb_correct in single as <-. replace (_ + - _) with (part 1 p) by lra.
    apply (turned_sound One).
  - destruct (rotation _ _ _ _ _) eqn:rotates; [|easy]. apply yields_some.
    apply (rotation_sound true 1 (fun _ => eq_refl)) in rotates. cbn [quickly_stands_for]. lra.
Qed.

End Butterfly.
