(** What a piece means, and that the operations of [Coset] keep its meaning. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier Fourier.Sums Fourier.Turn.
From Certgen Require Import Numbers.Dyadic Numbers.Exponents Numbers.Enclosure Numbers.Roots
  Numbers.Polynomial Numbers.Number Spectral.Coset.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

Definition grid_shape (g : grid) : list Z := map points g.

Lemma grid_shape_of rs shape : grid_shape (grid_of rs shape) = shape.
Proof. unfold grid_shape, grid_of. rewrite map_map. apply map_id. Qed.

(** The point at which waves are taken: [j/n] on each axis. *)
Fixpoint point_of (g : grid) (index : list Z) : list R :=
  match g, index with
  | x :: g, i :: index => (IZR i / IZR (points x))%R :: point_of g index
  | _, _ => []
  end.

Lemma dot_phase sign g : forall j k,
  dot (map (Z.mul sign) k) (point_of g j) = (IZR sign * phase (grid_shape g) j k)%R.
Proof.
  induction g as [|x g IH]; intros [|i j] k;
    try (cbn [point_of]; rewrite dot_no_point; simpl; ring).
  destruct k as [|first k]; simpl; [ring|]. rewrite IH, mult_IZR. unfold Rdiv. fold (grid_shape g).
  ring.
Qed.

Definition only_if (b : bool) (z : C) : C := if b then z else 0.

Lemma on_progression_spec a i :
  (0 < stride a)%Z -> on_progression a i = true <-> (stride a | i - residue a)%Z.
Proof. apply divides_spec. Qed.

Lemma same_progression_sound a b i :
  same_progression a b = true -> on_progression a i = on_progression b i.
Proof.
  unfold same_progression, on_progression.
  destruct (Z.eqb_spec (stride a) (stride b)) as [->|]; [|easy].
  now intros ->%Z.eqb_eq.
Qed.

Lemma same_coset_sound c : forall d index, same_coset c d = true -> covers c index = covers d index.
Proof.
  induction c as [|a c IH]; intros [|b d] [|i index]; try easy. simpl.
  destruct (same_progression a b) eqn:same; [|easy]. intros rest.
  now rewrite (same_progression_sound _ _ _ same), (IH d).
Qed.

Lemma covers_whole_grid g : forall index, covers (whole_grid g) index = true.
Proof.
  induction g as [|x g IH]; intros [|i index]; try easy. cbn [whole_grid map covers].
  rewrite (proj2 (on_progression_spec (Progression 0 1 _) i eq_refl) (Z.divide_1_l _)). apply IH.
Qed.

Lemma covers_single_point g : forall k j, inside (grid_shape g) k -> inside (grid_shape g) j ->
  covers (single_point g k) j = true <-> j = k.
Proof.
  induction g as [|x g IH]; intros k j.
  - now do 2 inversion 1.
  - intros (a & k' & -> & a_range & k_inside)%inside_cons
      (i & j' & -> & i_range & j_inside)%inside_cons.
    specialize (IH _ _ k_inside j_inside). cbn [single_point covers].
    assert (axis := on_progression_spec (Progression a (points x) 1) i ltac:(simpl; lia)).
    cbn [stride residue] in axis. destruct (on_progression _ i).
    + destruct (proj1 axis eq_refl) as [q multiple]. assert (q = 0%Z) by nia.
      replace i with a by lia. rewrite IH. split; congruence.
    + split; [easy|]. intros [= -> _]. apply axis. exists 0%Z. lia.
Qed.

Lemma two_halves (step : positive) r s i :
  (Z.abs (r - s) = Zpos step ->
   ((Zpos step | i - Z.min r s) <-> (Zpos step~0 | i - r) \/ (Zpos step~0 | i - s)) /\
   ~ ((Zpos step~0 | i - r) /\ (Zpos step~0 | i - s)))%Z.
Proof.
  intros apart. repeat split.
  - intros [q multiple]. destruct (Z.Even_or_Odd q) as [[m ->]|[m ->]], (Z.le_ge_cases r s);
      [left|right|right|left]; exists m; lia.
  - intros [[q multiple]|[q multiple]]; destruct (Z.le_ge_cases r s);
      [exists (2 * q)%Z|exists (2 * q + 1)%Z|exists (2 * q + 1)%Z|exists (2 * q)%Z]; lia.
  - intros [[p first] [q second]]. assert (p = q \/ p < q \/ q < p)%Z as [|[|]] by lia; nia.
Qed.

Lemma covers_parent (z : C) c :
  forall d whole index, parent c d = Some whole -> length index = length c ->
  only_if (covers whole index) z = only_if (covers c index) z + only_if (covers d index) z.
Proof.
  induction c as [|a c IH]; intros [|b d] whole [|i index]; try easy. cbn [parent covers].
  destruct (same_progression a b) eqn:same.
  - destruct (parent c d) eqn:rest; [|easy]. intros [= <-] [= lengths]. cbn [covers].
    rewrite <- (same_progression_sound _ _ i same).
    destruct (on_progression a i); [auto|cbn [only_if]; ring].
  - destruct (stride a) as [|[|step|]|] eqn:even; try easy.
    destruct (_ && _)%bool eqn:checked; [|easy].
    apply andb_prop in checked as [[strides%Z.eqb_eq apart%Z.eqb_eq]%andb_prop others].
    intros <-%Some_injective _. cbn [covers].
    rewrite <- (same_coset_sound _ _ index others). set (both := Progression _ _ _).
    assert (in_a := on_progression_spec a i ltac:(lia)).
    assert (in_b := on_progression_spec b i ltac:(lia)).
    assert (in_both := on_progression_spec both i eq_refl). cbn [both stride residue] in in_both.
    replace (stride b) with (stride a) in in_b by lia. rewrite even in *.
    assert (halves :
      (on_progression both i = true <-> on_progression a i = true \/ on_progression b i = true) /\
      ~ (on_progression a i = true /\ on_progression b i = true)).
    { rewrite in_a, in_b, in_both. apply two_halves. lia. }
    destruct (on_progression both i), (on_progression a i), (on_progression b i); cbn [only_if];
      try ring; intuition easy.
Qed.

Section Meaning.
Context (rs : roots) (parameters : list R).
Notation value := (value rs parameters).

Lemma fits_roots_cons x g : fits_roots rs (x :: g) = true ->
  (0 < points x /\ points x * unit_angle x = order rs)%Z /\ fits_roots rs g = true.
Proof. cbn [fits_roots forallb]. intros [axis rest]%andb_prop. split; [lia|assumption]. Qed.

Lemma root_unit_angle x k : (0 < points x /\ points x * unit_angle x = order rs)%Z ->
  root rs (unit_angle x * k) = turn (IZR k / IZR (points x)).
Proof. intros [positive fits]. apply root_fraction; nia. Qed.

Lemma value_indicator embed x a b ratio point i :
  (0 < points x /\ points x * unit_angle x = order rs)%Z -> refines x a b = Some ratio ->
  (forall k, dot (embed (cons_trimmed k [])) point = IZR k * (IZR i / IZR (points x)))%R ->
  only_if (on_progression b i) (value point (indicator embed x a ratio))
  = only_if (on_progression a i) 1.
Proof.
  intros fits refined embedded. unfold refines, divides_axis in refined.
  destruct (exact_div _ _) as [[|p|]|]; try easy.
  destruct (_ && _)%bool eqn:checked; [|easy]. injection refined as ->.
  apply andb_prop in checked as [sizes contained].
  assert (strides : (0 < stride b /\ 0 < stride a /\ stride a = Zpos ratio * stride b)%Z) by nia.
  apply on_progression_spec in contained as [offset contained]; [|lia].
  assert (in_a := on_progression_spec a i ltac:(lia)).
  assert (in_b := on_progression_spec b i ltac:(lia)).
  destruct (on_progression b i).
  2:{ destruct (on_progression a i); [|reflexivity]. destruct (proj1 in_a eq_refl) as [q multiple].
      discriminate (proj2 in_b). exists (q * Zpos ratio + offset)%Z. nia. }
  destruct (proj1 in_b eq_refl) as [steps from_b]. set (m := (steps - offset)%Z).
  assert (from_a : (i = residue a + m * stride b)%Z) by (unfold m; lia).
  assert (nonzero : IZR (Zpos ratio) <> 0%R /\ IZR (stride b) <> 0%R /\ IZR (span a) <> 0%R)
    by (repeat split; apply not_0_IZR; nia).
  unfold only_if, indicator. rewrite value_tabulate.
  rewrite
    (sum_below_ext _ _ (fun t => (/ IZR (Zpos ratio))%R * turn (IZR t * IZR m / IZR (Zpos ratio)))).
  - rewrite sum_below_scale,
      (sum_of_roots (Zpos ratio) m eq_refl : sum_below (Pos.to_nat ratio) _ = _).
    replace (m mod Zpos ratio =? 0)%Z with (on_progression a i).
    + destruct (on_progression a i); rewrite <- RtoC_mult; f_equal; now field.
    + apply Bool.eq_iff_eq_true. rewrite in_a, Z.eqb_eq, Z.mod_divide by easy.
      split; intros [q multiple]; exists q; nia.
  - intros t _. unfold term_value. cbn [weight powers angle mode].
    rewrite magnitude_nil, embedded, Q2R_make, <- Z.mul_assoc, <- Z.mul_opp_r, root_unit_angle
      by assumption.
    rewrite Cmult_1_r, <- Cmult_assoc, <- turn_plus. f_equal; f_equal; [lra|].
    replace (points x) with (Zpos ratio * stride b * span a)%Z by nia.
    rewrite from_a, opp_IZR, plus_IZR, !mult_IZR. now field.
Qed.

Lemma lift_from_sound point p g : forall embed c d index lifted,
  fits_roots rs g = true -> inside (grid_shape g) index ->
  (forall k, dot (embed k) point = dot k (point_of g index)) ->
  lift_from embed g c d p = Some lifted ->
  only_if (covers d index) (value point lifted) = only_if (covers c index) (value point p).
Proof.
  induction g as [|x g IH]; intros embed [|a c] [|b d] index lifted; try easy.
  { now intros _ _ _ [= <-]. }
  intros [fits others]%fits_roots_cons (i & tail & -> & _ & in_range)%inside_cons embedded.
  cbn [lift_from covers]. destruct (lift_from _ g c d p) as [rest|] eqn:lifted_rest; [|easy].
  apply (IH _ _ _ tail _ others in_range) in lifted_rest.
  2:{ intros k. rewrite embedded, dot_cons_trimmed. simpl. ring. }
  destruct (same_progression a b) eqn:same.
  - intros [= <-]. rewrite (same_progression_sound _ _ _ same). now destruct (on_progression b i).
  - destruct (refines x a b) as [ratio|] eqn:refined; [|easy]. intros <-%Some_injective.
    rewrite (value_flat_map _ _ _ _ (value point rest))
      by (intros s; apply value_map, term_value_mul).
    apply (value_indicator embed _ _ _ _ point i fits) in refined.
    2:{ intros k. rewrite embedded, dot_cons_trimmed. simpl. ring. }
    transitivity (only_if (on_progression b i) (value point (indicator embed x a ratio))
                  * only_if (covers d tail) (value point rest)).
    + destruct (on_progression b i), (covers d tail); cbn [only_if]; ring.
    + rewrite refined, lifted_rest. destruct (on_progression a i); cbn [only_if]; ring.
Qed.

Lemma reduce_mode_sound g : forall c k index,
  fits_roots rs g = true -> inside (grid_shape g) index -> covers c index = true ->
  root rs (snd (reduce_mode g c k)) * turn (dot (fst (reduce_mode g c k)) (point_of g index))
  = turn (dot k (point_of g index)).
Proof.
  induction g as [|x g IH]; intros [|a c] [|first k] index;
    try (intros; cbn [reduce_mode fst snd]; rewrite root_0; ring).
  intros [fits others]%fits_roots_cons (i & tail & -> & _ & in_range)%inside_cons. cbn [covers].
  destruct (on_progression a i) eqn:on_axis; [|easy]. intros covered.
  specialize (IH c k tail others in_range covered). cbn [reduce_mode].
  destruct (reduce_mode g c k) as [rest e]. cbn [fst snd] in IH.
  destruct (_ || _)%bool eqn:reduced; cbn [fst snd]; rewrite dot_cons_trimmed;
    cbn [dot point_of hd tl]; rewrite !turn_plus, <- IH; [ring|].
  set (q := if (_ && _)%bool then _ else _). clearbody q. unfold divides_axis in reduced.
  apply on_progression_spec in on_axis as [steps from_a]; [|lia].
  rewrite root_plus, <- Z.mul_assoc, root_unit_angle by assumption.
  assert (shifted :
    turn (IZR first * (IZR i / IZR (points x)))
    = turn (IZR (span a * q * residue a) / IZR (points x))
      * turn (IZR (first - span a * q) * (IZR i / IZR (points x))));
    [|rewrite shifted; ring].
  rewrite <- turn_plus. apply (turn_congruent (q * steps)).
  replace i with (residue a + steps * stride a)%Z by lia.
  replace (points x) with (stride a * span a)%Z by lia.
  rewrite minus_IZR, plus_IZR, !mult_IZR. field. split; apply not_0_IZR; nia.
Qed.

(** * A piece, applied to a signal *)

Context (g : grid) (fits : fits_roots rs g = true) (X : vector).

Definition weighted_sum (c : coset) (p : poly) : C :=
  sum_over (grid_shape g) (fun j => X j * only_if (covers c j) (value (point_of g j) p)).

Definition piece_value (p : piece) : R := Re (weighted_sum (support p) (weights p)).

Lemma weighted_sum_ext c p d q :
  (forall j,
     inside (grid_shape g) j ->
     only_if (covers c j) (value (point_of g j) p)
     = only_if (covers d j) (value (point_of g j) q)) ->
  weighted_sum c p = weighted_sum d q.
Proof. intros same. apply sum_over_ext. intros j in_range. now rewrite same. Qed.

Lemma weighted_sum_linear c p q r (y z : C) :
  (forall point, value point r = y * value point p + z * value point q) ->
  weighted_sum c r = y * weighted_sum c p + z * weighted_sum c q.
Proof.
  intros linear. unfold weighted_sum. rewrite <- !sum_over_scale, <- sum_over_plus.
  apply sum_over_ext. intros j _. rewrite linear. destruct (covers c j); cbn [only_if]; ring.
Qed.

Lemma piece_value_linear c p q r (y z : R) :
  (forall point, value point r = y * value point p + z * value point q) ->
  piece_value (Piece c r) = (y * piece_value (Piece c p) + z * piece_value (Piece c q))%R.
Proof.
  intros linear. unfold piece_value. cbn [support weights].
  rewrite (weighted_sum_linear _ _ _ _ _ _ linear). unfold Re. simpl. ring.
Qed.

Lemma piece_value_scaled c p q (y : R) : (forall point, value point q = y * value point p) ->
  piece_value (Piece c q) = (y * piece_value (Piece c p))%R.
Proof.
  intros scaled. rewrite (piece_value_linear c p p q y 0); [ring|]. intros point.
  rewrite scaled. ring.
Qed.

Lemma piece_value_sum c p q r : (forall point, value point r = value point p + value point q) ->
  piece_value (Piece c r) = (piece_value (Piece c p) + piece_value (Piece c q))%R.
Proof.
  intros sum. rewrite (piece_value_linear c p q r 1 1); [ring|]. intros point. rewrite sum. ring.
Qed.

Lemma piece_value_normalise c p : piece_value (Piece c (normalise rs p)) = piece_value (Piece c p).
Proof.
  rewrite (piece_value_scaled c p _ 1); [ring|]. intros point. rewrite value_normalise. ring.
Qed.

Lemma piece_value_zero p : is_zero (weights p) = true -> piece_value p = 0%R.
Proof.
  destruct p as [c [|]]; [intros _|easy]. rewrite (piece_value_scaled c [] [] 0); [ring|].
  intros point. cbn [Polynomial.value]. ring.
Qed.

Lemma piece_value_same_coset c p :
  same_coset c (support p) = true -> piece_value (Piece c (weights p)) = piece_value p.
Proof.
  intros same. unfold piece_value. f_equal. apply weighted_sum_ext. intros j _. cbn [support].
  now rewrite (same_coset_sound _ _ j same).
Qed.

Lemma lift_sound d p lifted :
  lift g d p = Some lifted -> piece_value (Piece d lifted) = piece_value p.
Proof.
  intros computed. unfold piece_value. f_equal. apply weighted_sum_ext. intros j in_range.
  now apply (lift_from_sound _ _ g (fun k => k)).
Qed.

Lemma piece_value_parent c d whole p : parent c d = Some whole -> length c = length g ->
  piece_value (Piece whole p) = (piece_value (Piece c p) + piece_value (Piece d p))%R.
Proof.
  intros halves lengths. unfold piece_value, weighted_sum. cbn [support weights].
  change (Re ?a + Re ?b)%R with (Re (a + b)). rewrite <- sum_over_plus. f_equal. apply sum_over_ext.
  intros j in_range. rewrite (covers_parent _ _ _ _ _ halves); [ring|].
  rewrite lengths, <- (map_length points). fold (grid_shape g). clear -in_range.
  induction in_range; simpl; congruence.
Qed.

Lemma value_piece_on c p j : inside (grid_shape g) j -> covers c j = true ->
  value (point_of g j) (weights (piece_on rs g c p)) = value (point_of g j) p.
Proof.
  intros in_range covered. cbn [piece_on weights].
  rewrite value_normalise, (value_map _ _ _ _ 1); [ring|]. intros t. unfold reduce_term, term_value.
  rewrite <- (reduce_mode_sound g c (mode t) j fits in_range covered).
  destruct (reduce_mode g c (mode t)). cbn [fst snd weight powers angle mode].
  rewrite root_plus. ring.
Qed.

Lemma piece_on_sound c p : piece_value (piece_on rs g c p) = piece_value (Piece c p).
Proof.
  unfold piece_value. f_equal. apply weighted_sum_ext. intros j in_range. cbn [piece_on support].
  destruct (covers c j) eqn:covered; [now apply value_piece_on|reflexivity].
Qed.

Lemma weighted_sum_point k p : inside (grid_shape g) k ->
  weighted_sum (single_point g k) p = X k * value (point_of g k) p.
Proof.
  intros in_range. unfold weighted_sum. rewrite (sum_over_single _ k in_range).
  - now rewrite (proj2 (covers_single_point g k k in_range in_range)).
  - intros j j_inside different. rewrite <- (covers_single_point g k j) in different by assumption.
    destruct (covers _ j); [easy|]. cbn [only_if]. ring.
Qed.

End Meaning.
