(** One wave on a coset of the grid, in primitive integers: what a radix-2 FFT's values are made
    of. A butterfly joins two halves in a few machine operations. Not trusted. *)
From Coq Require Import ZArith Reals List Bool Lia Lra Uint63.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier Fourier.Sums Fourier.Turn.
From Certgen Require Import Numbers.Primitive Numbers.Dyadic Numbers.Exponents Numbers.Roots.
From Certgen Require Import Spectral.Phase Spectral.Coset Spectral.CosetProof.
Import ListNotations.

(** On one axis: the points [origin + spacing * j], and the angle from one index to the next. *)
Record ripple := Ripple { origin : int; spacing : int; frequency : int }.

Definition harmonic := list ripple.

Section Operations.
Local Open Scope uint63_scope.
Local Open Scope lazy_bool_scope.

Fixpoint same_harmonic (a b : harmonic) : bool :=
  match a, b with
  | Ripple o s f :: a, Ripple o' s' f' :: b =>
      (o =? o') &&& (s =? s') &&& (f =? f') &&& same_harmonic a b
  | [], [] => true
  | _, _ => false
  end.

(** The wave that is the first plus the second, or minus it if [opposed], turned by an angle. *)
Definition join_ripples (opposed : bool) (first second s f : int) : option (ripple * int) :=
  let low := if first <? second then first else second in
  let high := if first <? second then second else first in
  let step := s / 2 in
  let alternating := half_turn / step in
  if (step + step =? s) &&& (high - low =? step) &&& (alternating * step =? half_turn)
  then Some (if opposed then (Ripple low step (f + alternating), alternating * first)
             else (Ripple low step f, 0))
  else None.

Fixpoint join_halves (opposed : bool) (a b : harmonic) : option (harmonic * int) :=
  match a, b with
  | (Ripple o s f as same) :: a, Ripple o' s' f' :: b =>
      if (s =? s') &&& (f =? f') then
        if o =? o' then do (rest, angle) <- join_halves opposed a b; Some (same :: rest, angle)
        else if same_harmonic a b
        then do (both, angle) <- join_ripples opposed o o' s f; Some (both :: a, angle)
        else None
      else None
  | _, _ => None
  end.

(** * Guides to a search. Nothing is proved of these. *)

Fixpoint same_spacings (a b : harmonic) : bool :=
  match a, b with
  | x :: a, y :: b => (spacing x =? spacing y) &&& same_spacings a b
  | _, _ => true
  end.

Fixpoint same_unsigned_mode (a b : harmonic) : bool :=
  match a, b with
  | x :: a, y :: b => same_part true (frequency x) (frequency y) &&& same_unsigned_mode a b
  | _, _ => true
  end.

Definition on_whole_grid : harmonic -> bool := forallb (fun x => spacing x =? 1).

(** The same wave on each other half that starts at index 0. *)
Fixpoint first_halves (a : harmonic) : list harmonic :=
  match a with
  | [] => []
  | x :: rest =>
      (if origin x + origin x =? spacing x then [Ripple 0 (spacing x) (frequency x) :: rest]
       else [])
      ++ map (cons x) (first_halves rest)
  end.

End Operations.

(** * To and from a coset and a mode *)

Section Conversion.
Local Open Scope Z_scope.
Context (step : int).

Definition is_index (z : Z) : bool := (0 <=? z) && (z <? 4611686018427387904).

Fixpoint harmonic_of (g : grid) (c : coset) (k : exponents) : option harmonic :=
  match g, c with
  | [], [] => Some []
  | x :: g, a :: c =>
      if is_index (residue a) && is_index (stride a) then
        do f <- phase_of step (unit_angle x * hd 0 k); do rest <- harmonic_of g c (tl k);
        Some (Ripple (of_Z (residue a)) (of_Z (stride a)) f :: rest)
      else None
  | _, _ => None
  end.

Fixpoint guess_coset (g : grid) (h : harmonic) : coset * exponents :=
  match g, h with
  | x :: g, Ripple o s f :: h =>
      let (c, k) := guess_coset g h in
      (Progression (unsigned o) (unsigned s) (unsigned (of_Z (points x) / s)) :: c,
       cons_trimmed (unsigned (f / (of_Z (unit_angle x) * step))) k)
  | _, _ => ([], [])
  end.

Definition coset_of (g : grid) (h : harmonic) : option (coset * exponents) :=
  let (c, k) := guess_coset g h in
  do back <- harmonic_of g c k; if same_harmonic back h then Some (c, k) else None.

End Conversion.

(** * Meaning *)

Local Open Scope R_scope.
Local Open Scope C_scope.

Definition ripple_at (x : ripple) (i : Z) : C :=
  only_if (divides (to_Z (spacing x)) (i - to_Z (origin x))) (spin_by (to_Z (frequency x) * i)).

Fixpoint harmonic_at (h : harmonic) (index : list Z) : C :=
  match h, index with
  | x :: h, i :: index => ripple_at x i * harmonic_at h index
  | [], [] => 1
  | _, _ => 0
  end.

Definition signed (opposed : bool) (z : C) : C := if opposed then - z else z.

Lemma same_harmonic_sound a : forall b, same_harmonic a b = true -> a = b.
Proof.
  induction a as [|[o s f] a others]; intros [|[o' s' f'] b]; try easy. cbn [same_harmonic].
  destruct (o =? o')%uint63 eqn:origins, (s =? s')%uint63 eqn:spacings, (f =? f')%uint63 eqn:modes;
    try discriminate.
  intros ->%others. do 2 f_equal; now apply eqb_correct.
Qed.

Lemma alternates (alternating step : int) first count (odd : bool) :
  (alternating * step)%uint63 = half_turn ->
  spin_by (to_Z alternating * (to_Z first + to_Z step * (2 * count + Z.b2z odd)))
  = signed odd (spin (alternating * first)).
Proof.
  intros half%(f_equal to_Z). rewrite mul_spec, Z.mod_eq in half by easy.
  rewrite Z.mul_add_distr_l, spin_by_plus, spin_times, Z.mul_assoc.
  set (laps := (_ / wB)%Z) in half.
  replace (to_Z alternating * to_Z step)%Z with (to_Z half_turn + wB * laps)%Z by lia.
  rewrite (spin_by_laps (count + laps * (2 * count + Z.b2z odd)) (_ * (_ + _))
             (to_Z half_turn * Z.b2z odd))
    by (change wB with (2 * to_Z half_turn)%Z; ring).
  destruct odd; cbn [Z.b2z signed].
  - rewrite Z.mul_1_r, (spin_half : spin_by _ = _). ring.
  - rewrite Z.mul_0_r, (spin_0 : spin_by 0 = _). ring.
Qed.

Lemma halves_of_ripple (first second s : int) :
  let low := (if first <? second then first else second)%uint63 in
  let high := (if first <? second then second else first)%uint63 in
  (s / 2 + s / 2 = s -> high - low = s / 2 -> half_turn / (s / 2) * (s / 2) = half_turn ->
   exists step,
     to_Z (s / 2) = Zpos step /\ to_Z s = Zpos step~0 /\
     Z.abs (to_Z first - to_Z second) = Zpos step /\
     to_Z low = Z.min (to_Z first) (to_Z second))%uint63.
Proof.
  intros low high even%(f_equal to_Z) apart%(f_equal to_Z) nonzero%(f_equal to_Z).
  pose proof (to_Z_bounded s). pose proof (to_Z_bounded first). pose proof (to_Z_bounded second).
  assert (halved : (0 <= 2 * to_Z (s / 2) <= to_Z s)%Z)
    by (rewrite div_spec; change (to_Z 2) with 2%Z; Z.div_mod_to_equations; lia).
  rewrite add_spec, Z.mod_small in even by lia. rewrite mul_spec in nonzero.
  rewrite sub_spec in apart.
  destruct (to_Z (s / 2)) as [|step|]; [now rewrite Z.mul_0_r in nonzero| |lia].
  exists step. pose proof (ltb_spec first second). unfold low, high in *.
  destruct (first <? second)%uint63; rewrite Z.mod_small in apart by lia; lia.
Qed.

Lemma join_ripples_sound opposed first second s f both angle i :
  join_ripples opposed first second s f = Some (both, angle) ->
  ripple_at both i
  = spin angle
    * (ripple_at (Ripple first s f) i + signed opposed (ripple_at (Ripple second s f) i)).
Proof.
  unfold join_ripples. cbv zeta. generalize (halves_of_ripple first second s). cbv zeta.
  set (low := if (first <? second)%uint63 then first else second).
  destruct (_ =? s)%uint63 eqn:even; [|discriminate].
  destruct (_ =? s / 2)%uint63 eqn:apart; [|discriminate].
  destruct (_ =? half_turn)%uint63 eqn:half; [|discriminate].
  apply eqb_correct in even, apart, half.
  intros (step & is_step & is_double & distance & is_low); try assumption. clear even apart.
  destruct (two_halves step _ _ i distance) as [either not_both].
  rewrite <- !divides_spec, <- is_low, <- is_double, <- is_step in either by easy.
  rewrite <- !divides_spec, <- is_double in not_both by easy.
  set (alternating := (half_turn / _)%uint63) in *.
  assert (on_first : divides (to_Z s) (i - to_Z first) = true ->
                     spin_by (to_Z alternating * i) = spin (alternating * first)).
  { intros [count multiple]%divides_spec; [|lia].
    etransitivity; [|exact (alternates _ _ first count false half)]. do 2 f_equal.
    cbn [Z.b2z]. lia. }
  assert (on_second : divides (to_Z s) (i - to_Z second) = true ->
                      spin_by (to_Z alternating * i) = - spin (alternating * first)).
  { intros [count multiple]%divides_spec; [|lia].
    set (pairs := (if to_Z first <? to_Z second then count else count - 1)%Z).
    etransitivity; [|exact (alternates _ _ first pairs true half)]. do 2 f_equal. unfold pairs.
    destruct (Z.ltb_spec (to_Z first) (to_Z second)); cbn [Z.b2z]; lia. }
  destruct opposed; intros [= <- <-]; unfold ripple_at; cbn [origin spacing frequency signed];
    rewrite ?spin_0, ?add_spec, ?spin_by_wrapped, ?Z.mul_add_distr_r, ?spin_by_plus;
    destruct (divides (to_Z (s / 2)) _), (divides _ (i - to_Z first)),
      (divides _ (i - to_Z second));
    cbn [only_if]; rewrite ?on_first, ?on_second by reflexivity; try ring;
    clear -either not_both; intuition easy.
Qed.

Theorem join_halves_sound opposed a : forall b both angle index,
  join_halves opposed a b = Some (both, angle) ->
  harmonic_at both index
  = spin angle * (harmonic_at a index + signed opposed (harmonic_at b index)).
Proof.
  induction a as [|[o s f] a others]; intros [|[o' s' f'] b] both angle index; try discriminate.
  cbn [join_halves].
  destruct (s =? s')%uint63 eqn:spacings, (f =? f')%uint63 eqn:modes; try discriminate.
  apply eqb_correct in spacings as <-, modes as <-. destruct (o =? o')%uint63 eqn:origins.
  - apply eqb_correct in origins as <-.
    destruct (join_halves opposed a b) as [[rest turned]|] eqn:joined; [|discriminate].
    intros [= <- <-].
    destruct index; cbn [harmonic_at]; rewrite ?(others _ _ _ _ joined); destruct opposed;
      cbn [signed]; ring.
  - destruct (same_harmonic a b) eqn:same; [|discriminate]. apply same_harmonic_sound in same as <-.
    destruct (join_ripples _ _ _ _ _) as [[x turned]|] eqn:joined; [|discriminate].
    intros [= <- <-].
    destruct index; cbn [harmonic_at]; rewrite ?(join_ripples_sound _ _ _ _ _ _ _ _ joined);
      destruct opposed; cbn [signed]; ring.
Qed.

Lemma is_index_sound z : is_index z = true -> to_Z (of_Z z) = z.
Proof.
  unfold is_index. intros small. rewrite of_Z_spec. apply Z.mod_small. change wB with (2 ^ 63)%Z.
  lia.
Qed.

Lemma harmonic_of_sound rs step g : is_first_phase rs step -> forall c k h index,
  fits_roots rs g = true -> inside (grid_shape g) index -> harmonic_of step g c k = Some h ->
  harmonic_at h index = only_if (covers c index) (turn (dot k (point_of g index))).
Proof.
  intros is_first. induction g as [|x g others]; intros [|a c] k h index; try discriminate.
  - intros _ empty [= <-]. inversion empty. cbn. now rewrite dot_no_point, turn_0.
  - intros [fits fit]%fits_roots_cons (i & tail & -> & _ & in_range)%inside_cons. cbn [harmonic_of].
    destruct (is_index (residue a)) eqn:low, (is_index (stride a)) eqn:apart; try discriminate.
    destruct (phase_of _ _) as [f|] eqn:is_f; [|discriminate].
    destruct (harmonic_of step g c (tl k)) as [rest|] eqn:is_rest; [|discriminate]. intros [= <-].
    cbn [harmonic_at covers]. rewrite (others _ _ _ _ fit in_range is_rest). unfold ripple_at.
    cbn [origin spacing frequency]. rewrite !is_index_sound by assumption.
    rewrite (phase_of_multiples _ _ is_first _ _ _ is_f), <- Z.mul_assoc, root_unit_angle
      by assumption.
    replace (dot k _) with (IZR (hd 0%Z k * i) / IZR (points x) + dot (tl k) (point_of g tail))%R
      by (rewrite mult_IZR; destruct k; simpl; unfold Rdiv; ring).
    rewrite turn_plus. unfold on_progression.
    destruct (divides _ _), (covers c tail); cbn [only_if]; ring.
Qed.

Lemma coset_of_sound step g h c k :
  coset_of step g h = Some (c, k) -> harmonic_of step g c k = Some h.
Proof.
  unfold coset_of. destruct (guess_coset _ _ _).
  destruct (harmonic_of _ _ _ _) as [back|] eqn:found; [|discriminate].
  destruct (same_harmonic back h) eqn:same; [|discriminate]. apply same_harmonic_sound in same.
  congruence.
Qed.
