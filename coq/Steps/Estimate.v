(** The rounding error of a term, as a multiple of its size. Not trusted.

    The size is the term with each sum made one of absolute values. It stays symbolic, since the
    ranges of [dt] and [dx] do not tell that [dt/dx^2] is small, and a CFL condition does. The
    ranges only rule out overflow, and bound the effect of underflow.
    The Python twin is [certgen/provers/loops/rounded/estimates.py]. *)
From Coq Require Import ZArith QArith Qreals Reals Bool Lia Lra.
From Flocq Require Import Core Relative.
From Certgen Require Import C.Syntax C.Ieee.
Local Open Scope R_scope.

Lemma at_most_sound a b : Qle_bool a b = true -> Q2R a <= Q2R b.
Proof. now intros ?%Qle_bool_iff%Qle_Rle. Qed.

Ltac to_reals := rewrite ?Q2R_plus, ?Q2R_mult, ?Q2R_plus, ?Q2R_mult, ?Q2R_plus, ?Q2R_mult,
  ?Q2R_plus, ?RMicromega.Q2R_1, ?RMicromega.Q2R_0 in *.

Definition power_of_two (e : Z) : Q :=
  if (0 <=? e)%Z then inject_Z (Z.shiftl 1 e) else 1 # Z.to_pos (Z.shiftl 1 (- e)).

Lemma power_of_two_value e : Q2R (power_of_two e) = bpow radix2 e.
Proof.
  unfold power_of_two, Q2R. rewrite !Z.shiftl_1_l.
  destruct (Z.leb_spec 0 e); cbn [Qnum Qden inject_Z].
  - rewrite (IZR_Zpower radix2) by assumption. field.
  - rewrite Z2Pos.id, (IZR_Zpower radix2), <- bpow_opp, Z.opp_involutive by lia. ring.
Qed.

(** At least [q], with some 30 significant bits above and below. Long division would be slow. *)
Definition shortened (q : Q) : Q :=
  let above := Z.max 0 (Z.log2 (Qnum q) - 30) in
  let below := Z.max 0 (Z.log2 (Zpos (Qden q)) - 30) in
  (- Z.shiftr (- Z.abs (Qnum q)) above # Z.to_pos (Z.shiftr (Zpos (Qden q)) below))
  * power_of_two (above - below).

Lemma shortened_larger q : Q2R q <= Q2R (shortened q).
Proof.
  destruct q as [n d]. unfold shortened. cbn [Qnum Qden].
  pose proof (Z.log2_nonneg (Zpos d)). destruct (Z.log2_spec (Zpos d) eq_refl) as [high _].
  set (above := Z.max 0 (Z.log2 n - 30)). set (below := Z.max 0 _).
  rewrite Q2R_mult, power_of_two_value, !Z.shiftr_div_pow2 by lia.
  assert (0 < 2 ^ above /\ 0 < 2 ^ below <= Zpos d)%Z as [wide [wide' fitting]].
  { pose proof (Z.pow_le_mono_r 2 below (Z.log2 (Zpos d))). lia. }
  pose proof (Z.mul_div_le (- Z.abs n) _ wide). pose proof (Z.mul_div_le (Zpos d) _ wide') as less.
  pose proof (Z.div_str_pos _ _ (conj wide' fitting)) as positive.
  unfold Q2R, Z.sub. cbn [Qnum Qden]. rewrite Z2Pos.id, bpow_plus, bpow_opp by assumption.
  rewrite <- !(IZR_Zpower radix2) by lia. cbn [radix_val radix2].
  set (n' := (- (_ / _))%Z). set (d' := (Zpos d / _)%Z) in *.
  apply Rle_trans with (IZR (n' * 2 ^ above) * / IZR (2 ^ below * d')).
  - apply Rle_trans with (IZR (Z.abs n) * / IZR (Zpos d)).
    + apply Rmult_le_compat_r; [now apply Rlt_le, Rinv_0_lt_compat, IZR_lt | apply IZR_le; lia].
    + apply Rmult_le_compat; try (apply IZR_le; lia); [now apply Rlt_le, Rinv_0_lt_compat, IZR_lt|].
      apply Rinv_le_contravar; [apply IZR_lt; nia | now apply IZR_le].
  - right. rewrite !mult_IZR. field. split; apply not_0_IZR; lia.
Qed.

(** * One rounding *)

(** A little over the unit roundoff, so that it bounds the error relative to the result too. *)
Definition roundoff (p : precision) : Q := (1025 # 1024) * power_of_two (- digits p).

Definition underflow (p : precision) : Q := power_of_two (Z.max (-1074) (least_exponent p)).

Definition largest (p : precision) : Q := power_of_two (Z.min 1024 (exponent_limit p) - 1).

Lemma roundoff_sign p : 0 <= Q2R (roundoff p) /\ 0 <= Q2R (underflow p).
Proof. split; rewrite <- RMicromega.Q2R_0; apply at_most_sound; now destruct p. Qed.

Lemma nearest_error p y :
  Rabs (nearest p y - y)
  <= Q2R (roundoff p) * Rmin (Rabs y) (Rabs (nearest p y)) + Q2R (underflow p).
Proof.
  unfold nearest, format, roundoff, underflow. rewrite Q2R_mult, !power_of_two_value.
  destruct (error_N_FLT radix2 (least_exponent p) (digits p) ltac:(now destruct p)
              (fun n => negb (Z.even n)) y) as (eps & eta & small & tiny & _ & ->).
  rewrite bpow_plus in small. change (bpow radix2 1) with 2 in small.
  pose proof (bpow_le radix2 _ _ (Z.le_max_r (-1074) (least_exponent p))).
  assert (coarse : bpow radix2 (- digits p) <= / 2048)
    by (apply (bpow_le radix2 _ (-11)); now destruct p).
  set (z := y * (1 + eps) + eta). set (u := bpow radix2 (- digits p)) in *.
  assert (by_operand : Rabs (z - y) <= u * Rabs y + Rabs eta).
  { replace (z - y) with (eps * y + eta) by (unfold z; ring).
    pose proof (Rabs_triang (eps * y) eta) as split. rewrite Rabs_mult in split.
    pose proof (Rabs_pos y). nra. }
  assert (close : Rabs y <= Rabs z + Rabs (z - y)) by (clear; split_Rabs; lra).
  pose proof (Rabs_pos y). pose proof (Rabs_pos z). pose proof (Rabs_pos (z - y)).
  pose proof (Rabs_pos eps). pose proof (Rabs_pos eta).
  assert (u * Rabs y <= u * Rabs z + / 2048 * Rabs (z - y)) by nra.
  assert (0 <= u * Rabs y /\ 0 <= u * Rabs z) by (split; nra).
  apply Rmin_case; lra.
Qed.

Lemma no_overflow p y : Rabs y <= Q2R (largest p) -> ~ overflows p y.
Proof.
  unfold largest, overflows. rewrite power_of_two_value. intros small. apply Rlt_not_le.
  assert (Prec_gt_0 (digits p)) by now destruct p.
  eapply Rle_lt_trans; [apply abs_round_le_generic, small | apply bpow_lt; lia].
  - now apply FLT_exp_valid.
  - apply valid_rnd_N.
  - apply generic_format_FLT_bpow; [assumption | now destruct p].
Qed.

(** Whether every format holds it. *)
Definition is_short (q : Q) : bool :=
  let scale := Z.log2 (Zpos (Qden q)) in
  (Z.abs (Qnum q) <? 2 ^ 24)%Z && (scale <=? 100)%Z && (Zpos (Qden q) =? 2 ^ scale)%Z.

Lemma short_exact p q : is_short q = true -> nearest p (Q2R q) = Q2R q.
Proof.
  unfold is_short. set (scale := Z.log2 _). rewrite !andb_true_iff, Z.ltb_lt, Z.leb_le, Z.eqb_eq.
  intros [[narrow coarse] binary]. apply round_generic; [apply valid_rnd_N|].
  apply generic_format_FLT. exists (Float radix2 (Qnum q) (- scale)); cbn [Fnum Defs.Fexp].
  - unfold Q2R, F2R. cbn [Fnum Defs.Fexp].
    now rewrite binary, bpow_opp, (IZR_Zpower radix2) by apply Z.log2_nonneg.
  - eapply Z.lt_le_trans; [exact narrow | now destruct p].
  - apply Z.le_trans with (-100)%Z; [now destruct p | lia].
Qed.

(** * Estimates *)

Record estimate := Estimate {
  least : Q; most : Q; relative : Q; absolute : Q; is_its_size : bool }.

(** [z] is what the machine has for [x]. *)
Record encloses (e : estimate) (size x z : R) : Prop := {
  size_range : 0 <= Q2R (least e) <= size /\ size <= Q2R (most e);
  within_size : Rabs x <= size;
  equals_size : is_its_size e = true -> x = size;
  error_signs : 0 <= Q2R (relative e) /\ 0 <= Q2R (absolute e);
  error_bound : Rabs (z - x) <= Q2R (relative e) * size + Q2R (absolute e) }.

Definition unsigned (e : estimate) := Estimate (least e) (most e) (relative e) (absolute e) false.

(** For a function that keeps sizes and shrinks distances. *)
Lemma unsigned_sound e size x z x' z' :
  encloses e size x z -> Rabs x' <= Rabs x -> Rabs (z' - x') <= Rabs (z - x) ->
  encloses (unsigned e) size x' z'.
Proof. intros [] ? ?. split; cbn; easy || lra. Qed.

Definition sum (a b : estimate) : estimate :=
  Estimate (least a + least b) (most a + most b)
    (if Qle_bool (relative a) (relative b) then relative b else relative a)
    (absolute a + absolute b) (is_its_size a && is_its_size b).

(** For a sum, a difference, a minimum or a maximum. *)
Lemma sum_sound a b size size' x x' z z' y t :
  encloses a size x z -> encloses b size' x' z' ->
  Rabs y <= Rabs x + Rabs x' -> Rabs (t - y) <= Rabs (z - x) + Rabs (z' - x') ->
  (is_its_size b = true -> y = x + x') -> encloses (sum a b) (size + size') y t.
Proof.
  intros [? ? left ? ?] [? ? right ? ?] ? ? adds.
  assert (larger : Q2R (relative a) <= Q2R (relative (sum a b)) /\
                   Q2R (relative b) <= Q2R (relative (sum a b))).
  { cbn. destruct (Qle_bool _ _) eqn:order; [apply at_most_sound in order; lra|].
    split; [lra|]. apply Qle_Rle, Qlt_le_weak, Qnot_le_lt. now rewrite <- Qle_bool_iff, order. }
  split; cbn [least most absolute is_its_size sum]; to_reals; try lra; [|nra].
  intros [<-%left both]%andb_true_iff. now rewrite <- right, adds.
Qed.

Definition product (a b : estimate) : estimate :=
  Estimate (least a * least b) (most a * most b)
    (relative a + relative b + relative a * relative b)
    (absolute a * ((1 + relative b) * most b) + absolute b * ((1 + relative a) * most a)
     + absolute a * absolute b)
    (is_its_size a && is_its_size b).

Lemma product_below x y a b : Rabs x <= a -> Rabs y <= b -> Rabs (x * y) <= a * b.
Proof. intros. rewrite Rabs_mult. apply Rmult_le_compat; auto using Rabs_pos. Qed.

Lemma product_sound a b size size' x x' z z' :
  encloses a size x z -> encloses b size' x' z' ->
  encloses (product a b) (size * size') (x * x') (z * z').
Proof.
  intros [range within left [? ?] near] [range' within' right [? ?] near'].
  assert (reach : 0 <= (1 + Q2R (relative a)) * size <= (1 + Q2R (relative a)) * Q2R (most a))
    by (clear near near'; nra).
  assert (reach' : 0 <= (1 + Q2R (relative b)) * size' <= (1 + Q2R (relative b)) * Q2R (most b))
    by (clear near near' reach; nra).
  split; cbn [least most relative absolute is_its_size product]; to_reals.
  - clear - range range'. nra.
  - now apply product_below.
  - now intros [<-%left <-%right]%andb_true_iff.
  - clear near near'. split; [nra|].
    repeat apply Rplus_le_le_0_compat; apply Rmult_le_pos; lra.
  - replace (z * z' - x * x') with ((z - x) * x' + x * (z' - x') + (z - x) * (z' - x')) by ring.
    eapply Rle_trans; [apply Rabs_triang|].
    pose proof (Rabs_triang ((z - x) * x') (x * (z' - x'))).
    pose proof (product_below _ _ _ _ near within').
    pose proof (product_below _ _ _ _ within near').
    pose proof (product_below _ _ _ _ near near').
    pose proof (Rmult_le_compat_l (Q2R (absolute a)) _ _ ltac:(assumption) (proj2 reach')).
    pose proof (Rmult_le_compat_l (Q2R (absolute b)) _ _ ltac:(assumption) (proj2 reach)). lra.
Qed.

Definition reciprocal (e : estimate) : option estimate :=
  let share := (relative e + absolute e * / least e)%Q in
  if is_its_size e && negb (Qle_bool (least e) 0) && Qle_bool share (1 # 2)
  then Some (Estimate (/ most e) (/ least e) (shortened (share + 2 * share * share)) 0 true)
  else None.

Lemma reciprocal_error x z share : 0 < x -> 0 <= share <= 1 / 2 -> Rabs (z - x) <= share * x ->
  0 < z /\ Rabs (/ z - / x) <= (share + 2 * share * share) * / x.
Proof.
  intros positive small near. assert (above : (1 - share) * x <= z) by (split_Rabs; lra).
  assert (0 < z) by nra. split; [assumption|].
  replace (/ z - / x) with (- (z - x) * / z * / x) by (field; lra).
  apply product_below; [|rewrite Rabs_pos_eq; auto with real].
  rewrite Rabs_mult, Rabs_Ropp, (Rabs_pos_eq (/ z)) by auto with real.
  apply Rmult_le_reg_r with z; [assumption|]. rewrite Rmult_assoc, Rinv_l, Rmult_1_r by lra.
  assert (0 <= share * (1 - 2 * share) * x) by (repeat apply Rmult_le_pos; lra).
  assert (x <= (1 + 2 * share) * z) by nra. nra.
Qed.

Lemma reciprocal_sound e r size x z : reciprocal e = Some r -> encloses e size x z ->
  x <> 0 /\ z <> 0 /\ encloses r (/ size) (/ x) (/ z).
Proof.
  unfold reciprocal. set (share := (relative e + _)%Q).
  destruct (is_its_size e) eqn:signed, (Qle_bool (least e) 0) eqn:vanishes,
    (Qle_bool share _) eqn:small; try easy.
  intros [= <-] [range _ same [? ?] near]. apply at_most_sound in small.
  specialize (same signed). subst size.
  assert (positive : 0 < Q2R (least e)).
  { rewrite <- RMicromega.Q2R_0. apply Qlt_Rlt, Qnot_le_lt. now rewrite <- Qle_bool_iff, vanishes. }
  assert (inverse : forall q, 0 < Q2R q -> Q2R (/ q) = / Q2R q).
  { intros q ?. apply Q2R_inv. intros zero%Qeq_eqR. lra. }
  assert (shared : 0 <= Q2R share /\ Rabs (z - x) <= Q2R share * x).
  { unfold share. to_reals. rewrite inverse by assumption.
    pose proof (Rinv_0_lt_compat _ positive). pose proof (Rinv_l (Q2R (least e))).
    assert (1 <= / Q2R (least e) * x) by nra. split; nra. }
  destruct (reciprocal_error x z (Q2R share)) as [? error]; try lra. do 2 (split; [lra|]).
  pose proof (shortened_larger (share + 2 * share * share)) as larger.
  set (short := shortened _) in *. clearbody short share. to_reals.
  pose proof (Rinv_0_lt_compat x ltac:(lra)).
  split; cbn [least most relative absolute]; rewrite ?inverse by lra; try easy.
  - repeat split; [apply Rlt_le, Rinv_0_lt_compat | apply Rinv_le_contravar ..]; lra.
  - rewrite Rabs_pos_eq; lra.
  - split; nra.
  - nra.
Qed.

Definition widened (p : precision) (e : estimate) : estimate :=
  Estimate (least e) (most e) (shortened (relative e + roundoff p * (1 + relative e)))
    (shortened (absolute e + roundoff p * absolute e + underflow p)) (is_its_size e).

Lemma widened_sound p e size x y z : encloses e size x y ->
  Rabs (z - y) <= Q2R (roundoff p) * Rabs y + Q2R (underflow p) -> encloses (widened p e) size x z.
Proof.
  intros [? ? ? [? ?] near] close. destruct (roundoff_sign p).
  pose proof (shortened_larger (relative e + roundoff p * (1 + relative e))).
  pose proof (shortened_larger (absolute e + roundoff p * absolute e + underflow p)).
  unfold widened. set (r := shortened _) in *. set (a := shortened _) in *.
  set (u := roundoff p) in *. clearbody r a u. to_reals.
  split; cbn [least most relative absolute is_its_size]; try assumption; [split; nra|].
  assert (Rabs y <= Rabs x + Rabs (y - x)) by (clear; split_Rabs; lra).
  assert (Rabs (z - x) <= Rabs (z - y) + Rabs (y - x)) by (clear; split_Rabs; lra).
  assert (Q2R u * Rabs y <= Q2R u * (size + Q2R (relative e) * size + Q2R (absolute e)))
    by (apply Rmult_le_compat_l; lra).
  assert ((Q2R (relative e) + Q2R u * (1 + Q2R (relative e))) * size <= Q2R r * size)
    by (apply Rmult_le_compat_r; lra).
  lra.
Qed.

Definition is_finite (p : precision) (e : estimate) : bool :=
  Qle_bool ((1 + relative e) * most e + absolute e) (largest p).

Lemma is_finite_sound p e size x y :
  is_finite p e = true -> encloses e size x y -> ~ overflows p y.
Proof.
  intros small%at_most_sound [? ? _ [? ?] near]. apply no_overflow.
  set (limit := largest p) in *. clearbody limit. to_reals.
  assert (Rabs y <= Rabs x + Rabs (y - x)) by (clear; split_Rabs; lra). nra.
Qed.
