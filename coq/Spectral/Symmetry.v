(** Symmetries of a signal, such as being real, Hermitian, odd or even, and how each turns
    a piece into another of the same value. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Bool Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier Fourier.Sums Fourier.Turn.
From Certgen Require Import Numbers.Exponents Numbers.Enclosure Numbers.Roots Numbers.Polynomial
  Numbers.Number Spectral.Coset Spectral.CosetProof.
Import ListNotations.

(** [X (mirror j) = gain j * X j], or its conjugate in place of [X j]. An axis with
    [Some centre] takes [j] to [centre - j]; the others stay. *)
Record symmetry := Symmetry { conjugates : bool; centres : list (option Z); gain : poly }.

Definition real_symmetry : symmetry := Symmetry true [] (rational 1).

Definition hermitian_symmetry (g : grid) : symmetry :=
  Symmetry true (map (fun _ => Some 0%Z) g) (rational 1).

Section Mirrors.
Local Open Scope Z_scope.

Fixpoint mirror (g : grid) (cs : list (option Z)) (index : list Z) : list Z :=
  match g, cs, index with
  | x :: g, centre :: cs, i :: index =>
      match centre with Some o => (o - i) mod points x | None => i end :: mirror g cs index
  | _, _, _ => index
  end.

Definition mirror_progression (o : Z) (a : progression) : progression :=
  let r := o - residue a in
  let laps := if r =? 0 then 0 else if (r <? 0) && (- r <=? stride a) then -1 else r / stride a in
  Progression (r - laps * stride a) (stride a) (span a).

Fixpoint mirror_coset (g : grid) (cs : list (option Z)) (c : coset) : coset :=
  match g, cs, c with
  | _ :: g, centre :: cs, a :: c =>
      match centre with Some o => mirror_progression o a | None => a end :: mirror_coset g cs c
  | _, _, _ => c
  end.

Fixpoint mirror_mode (g : grid) (cs : list (option Z)) (k : exponents) : exponents * Z :=
  match g, cs, k with
  | x :: g, centre :: cs, first :: k =>
      let '(rest, e) := mirror_mode g cs k in
      match centre with
      | Some o => (- first :: rest, e + unit_angle x * (o * first))
      | None => (first :: rest, e)
      end
  | _, _, _ => (k, 0)
  end.

Definition mirror_term (g : grid) (cs : list (option Z)) (t : term) : term :=
  let '(k, e) := mirror_mode g cs (mode t) in Term k (powers t) (angle t + e) (weight t).

Fixpoint divides_grid (g : grid) (c : coset) : bool :=
  match g, c with x :: g, a :: c => divides_axis x a && divides_grid g c | _, _ => true end.

End Mirrors.

Definition reflect (rs : roots) (g : grid) (s : symmetry) (p : piece) : piece :=
  if divides_grid g (support p) then
    let mirrored := map (mirror_term g (centres s)) (weights p) in
    let scaled := flat_map (fun t => map (term_mul t) mirrored) (gain s) in
    piece_on rs g (mirror_coset g (centres s) (support p))
      (if conjugates s then map term_conj scaled else scaled)
  else p.

(** The normal form on a coset that a symmetry fixes: the mean of the piece and its image. *)
Definition mean_with (rs : roots) (p image : piece) : piece :=
  if same_coset (support p) (support image)
  then Piece (support p) (halve rs (add (weights p) (weights image))) else p.

Definition average (rs : roots) (g : grid) (p : piece) (s : symmetry) : piece :=
  if same_coset (support p) (mirror_coset g (centres s) (support p))
  then mean_with rs p (reflect rs g s p) else p.

(** Two mirrors in one axis make a shift, which fixes cosets that neither of them does. *)
Definition average_shifted (rs : roots) (g : grid) (p : piece) (s t : symmetry) : piece :=
  if negb (conjugates s || conjugates t) && (length (centres s) =? length (centres t))%nat
  then mean_with rs p (reflect rs g t (reflect rs g s p)) else p.

Fixpoint symmetrise (rs : roots) (g : grid) (symmetries : list symmetry) (p : piece) : piece :=
  match symmetries with
  | [] => p
  | s :: rest =>
      let p := match rest with t :: _ => average_shifted rs g p s t | [] => p end in
      symmetrise rs g rest (average rs g p s)
  end.

(** * Soundness *)

Lemma symmetrise_support rs g symmetries :
  forall p, support (symmetrise rs g symmetries p) = support p.
Proof.
  assert (mean : forall p image, support (mean_with rs p image) = support p)
    by (intros; unfold mean_with; now destruct (same_coset _ _)).
  assert (mirrored : forall p s, support (average rs g p s) = support p)
    by (intros; unfold average; now destruct (same_coset _ _)).
  induction symmetries as [|s rest IH]; intros p; [reflexivity|].
  cbn [symmetrise]. rewrite IH, mirrored. destruct rest; [reflexivity|].
  unfold average_shifted. now destruct (negb _ && _).
Qed.

Local Open Scope R_scope.
Local Open Scope C_scope.

Lemma sum_below_mirror n o f :
  sum_below (Z.to_nat n) (fun i => f ((o - i) mod n)%Z) = sum_below (Z.to_nat n) f.
Proof.
  destruct (Z_lt_le_dec 0 n) as [positive|empty]; [|now replace (Z.to_nat n) with O by lia].
  pose proof (Z.mod_pos_bound o n positive). pose proof (Z.div_mod o n).
  replace (Z.to_nat n) with (Z.to_nat (o mod n + 1) + Z.to_nat (n - 1 - o mod n))%nat by lia.
  rewrite !sum_below_split.
  f_equal; rewrite <- sum_below_reverse; apply sum_below_ext; intros i range; f_equal; symmetry.
  - apply (Z.mod_unique_pos _ _ (o / n)); lia.
  - apply (Z.mod_unique_pos _ _ (o / n - 1)); lia.
Qed.

Lemma sum_over_mirror g : forall cs f,
  sum_over (grid_shape g) (fun j => f (mirror g cs j)) = sum_over (grid_shape g) f.
Proof.
  induction g as [|x g IH]; intros [|centre cs] f; try reflexivity.
  cbn [grid_shape map sum_over mirror].
  destruct centre as [o|].
  - rewrite <- (sum_below_mirror _ o (fun i => sum_over _ (fun j => f (i :: j)))).
    apply sum_below_ext. intros i _. apply (IH cs (fun j => f (_ :: j))).
  - apply sum_below_ext. intros i _. apply (IH cs (fun j => f (_ :: j))).
Qed.

Lemma covers_mirror g : forall cs c index, divides_grid g c = true ->
  covers c (mirror g cs index) = covers (mirror_coset g cs c) index.
Proof.
  induction g as [|x g IH]; intros [|centre cs] [|a c] [|i index]; try reflexivity.
  cbn [divides_grid mirror mirror_coset covers]. unfold divides_axis. intros [axis rest]%andb_prop.
  rewrite (IH _ _ _ rest). destruct centre as [o|]; [|reflexivity].
  replace (on_progression a _) with (on_progression (mirror_progression o a) i); [reflexivity|].
  apply Bool.eq_iff_eq_true. rewrite !on_progression_spec by (cbn [mirror_progression stride]; lia).
  cbn [mirror_progression stride residue]. set (laps := if (_ =? 0)%Z then _ else _).
  pose proof (Z_div_mod_eq_full (o - i) (points x)) as divided.
  set (turns := ((o - i) / points x)%Z) in *.
  replace (points x) with (stride a * span a)%Z in divided at 1 by lia.
  split; intros [q multiple]; exists (laps - span a * turns - q)%Z; lia.
Qed.

Section Soundness.
Context (rs : roots) (parameters : list R).
Notation value := (value rs parameters).

Lemma mirror_mode_sound g : forall cs k index,
  fits_roots rs g = true -> inside (grid_shape g) index ->
  root rs (snd (mirror_mode g cs k)) * turn (dot (fst (mirror_mode g cs k)) (point_of g index))
  = turn (dot k (point_of g (mirror g cs index))).
Proof.
  induction g as [|x g IH]; intros [|centre cs] [|first k] index;
    try (intros; cbn [mirror_mode mirror fst snd dot]; rewrite root_0; ring).
  intros [fits others]%fits_roots_cons (i & tail & -> & _ & in_range)%inside_cons.
  specialize (IH cs k tail others in_range). cbn [mirror_mode mirror].
  destruct (mirror_mode g cs k) as [rest e]. cbn [fst snd] in IH.
  destruct centre as [o|]; cbn [fst snd dot point_of hd tl]; rewrite !turn_plus, <- IH; [|ring].
  rewrite root_plus, root_unit_angle by assumption.
  assert (mirrored :
    turn (IZR first * (IZR ((o - i) mod points x) / IZR (points x)))
    = turn (IZR (o * first) / IZR (points x)) * turn (IZR (- first) * (IZR i / IZR (points x))));
    [|rewrite mirrored; ring].
  rewrite <- turn_plus. apply (turn_congruent (- first * ((o - i) / points x))).
  rewrite Z.mod_eq, !minus_IZR, !mult_IZR, opp_IZR by lia. field. apply not_0_IZR. lia.
Qed.

Context (g : grid) (fits : fits_roots rs g = true) (X : vector).
Notation piece_value := (piece_value rs parameters g X).

Definition symmetric (s : symmetry) : Prop :=
  forall j, inside (grid_shape g) j ->
    X (mirror g (centres s) j)
    = value (point_of g j) (gain s) * if conjugates s then Cconj (X j) else X j.

Lemma real_symmetric :
  (forall j, inside (grid_shape g) j -> Im (X j) = 0%R) -> symmetric real_symmetry.
Proof.
  intros real j in_range%real. cbn [real_symmetry centres gain conjugates].
  rewrite value_rational, Q2R_1.
  replace (mirror g [] j) with j by now destruct g. unfold Im in in_range. complex_parts; lra.
Qed.

Lemma hermitian_symmetric :
  (forall j, inside (grid_shape g) j -> X (opposite (grid_shape g) j) = Cconj (X j)) ->
  symmetric (hermitian_symmetry g).
Proof.
  intros hermitian j in_range. cbn [hermitian_symmetry centres gain conjugates].
  rewrite value_rational, Q2R_1, Cmult_1_l, <- hermitian by assumption. f_equal. clear -in_range.
  revert j in_range. induction g as [|x rest IH]; [now inversion 1|].
  intros j (i & tail & -> & _ & in_range)%inside_cons. simpl. now rewrite IH.
Qed.

Lemma value_mirror cs j p : inside (grid_shape g) j ->
  value (point_of g j) (map (mirror_term g cs) p) = value (point_of g (mirror g cs j)) p.
Proof.
  intros in_range. induction p as [|t p IH]; [reflexivity|]. cbn [map Polynomial.value].
  f_equal; [|exact IH].
  unfold mirror_term, term_value. rewrite <- (mirror_mode_sound g cs (mode t) j fits in_range).
  destruct (mirror_mode g cs (mode t)). cbn [fst snd weight powers angle mode].
  rewrite root_plus. ring.
Qed.

Lemma reflect_sound s p : symmetric s -> piece_value (reflect rs g s p) = piece_value p.
Proof.
  intros holds. unfold reflect. destruct (divides_grid g (support p)) eqn:divides; [|reflexivity].
  rewrite piece_on_sound by assumption. set (scaled := flat_map _ _).
  assert (is_scaled : forall j, inside (grid_shape g) j ->
    value (point_of g j) scaled
    = value (point_of g j) (gain s) * value (point_of g (mirror g (centres s) j)) (weights p)).
  { intros j in_range. rewrite <- value_mirror by assumption.
    apply value_flat_map. intros t. apply value_map, term_value_mul. }
  unfold CosetProof.piece_value, weighted_sum. cbn [support weights]. symmetry.
  rewrite <- (sum_over_mirror g (centres s)). unfold symmetric in holds. destruct (conjugates s).
  - change (Re ?z) with (Re (Cconj z)) at 1. rewrite sum_over_conj. f_equal. apply sum_over_ext.
    intros j in_range.
    rewrite holds, covers_mirror, <- (value_normalise rs _ _ (map _ _)) by assumption.
    fold (conj rs scaled). rewrite value_conj, is_scaled, !conj_mult, conj_conj by assumption.
    destruct (covers _ j); cbn [only_if]; rewrite ?conj_real; ring.
  - f_equal. apply sum_over_ext. intros j in_range.
    rewrite holds, covers_mirror, is_scaled by assumption.
    destruct (covers _ j); cbn [only_if]; ring.
Qed.

Lemma mean_with_sound p image :
  piece_value image = piece_value p -> piece_value (mean_with rs p image) = piece_value p.
Proof.
  intros equal. unfold mean_with. destruct (same_coset _ _) eqn:same; [|reflexivity].
  rewrite (piece_value_linear _ _ _ _ _ (weights p) (weights image) _ (/ 2) (/ 2)).
  - rewrite (piece_value_same_coset _ _ _ _ _ _ same), equal. destruct p. simpl. lra.
  - intros point. rewrite value_halve, value_add. ring.
Qed.

Lemma average_sound s p : symmetric s -> piece_value (average rs g p s) = piece_value p.
Proof.
  intros holds. unfold average. destruct (same_coset _ _); [|reflexivity].
  now apply mean_with_sound, reflect_sound.
Qed.

Lemma symmetrise_sound symmetries : Forall symmetric symmetries ->
  forall p, piece_value (symmetrise rs g symmetries p) = piece_value p.
Proof.
  induction 1 as [|s rest holds others IH]; intros p; [reflexivity|].
  cbn [symmetrise]. rewrite IH, average_sound by exact holds. destruct others; [reflexivity|].
  unfold average_shifted. destruct (negb _ && _); [|reflexivity].
  apply mean_with_sound. now rewrite !reflect_sound.
Qed.

End Soundness.
