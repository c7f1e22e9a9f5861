(** The sign of a polynomial's real part, whatever the parameters' sizes within their limits.
    Not trusted.

    Terms with the same powers of the parameters are bounded together, by enclosures of pi
    and of the cosines. The sign is known when all such groups agree, or when the limits show
    that some outweigh the others. *)
From Coq Require Import ZArith QArith Qreals Reals List Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Semantics Spec.Fourier Fourier.Sums Fourier.Turn.
From Certgen Require Import Numbers.Exponents Numbers.Enclosure Numbers.Roots Numbers.Polynomial
  Numbers.Sizes.
Import ListNotations.
Local Open Scope R_scope.

Definition has_sign (c : comparison) (x : R) : Prop :=
  match c with Eq => x = 0 | Lt => x < 0 | Gt => 0 < x end.

(** With no power of pi or of ln 2. *)
Definition of_parameters (v : exponents) : exponents := cons_trimmed 0 (cons_trimmed 0 v).

Definition above_zero (bound : option Q) : bool :=
  match bound with Some b => negb (Qle_bool b 0) | None => false end.

Lemma above_zero_sound bound x :
  (forall b, bound = Some b -> Q2R b <= x) -> above_zero bound = true -> 0 < x.
Proof.
  destruct bound as [b|]; [|easy]. intros below. specialize (below b eq_refl). cbn.
  destruct (Qle_bool_spec b 0) as [|positive]; [easy|]. rewrite Q2R_0 in positive. lra.
Qed.

Section Sign.
Context (rs : roots) (parameters : list R).
Notation value := (value rs parameters []).
Notation term_value := (term_value rs parameters []).

Lemma term_real_part t :
  Re (term_value t)
  = Q2R (weight t) * magnitude rs parameters (powers t) * cos (Q2R (angle t # (quarter rs)~0) * PI).
Proof.
  unfold Polynomial.term_value. rewrite dot_no_point, turn_0, Q2R_make. unfold root, turn.
  replace (2 * PI * _) with (IZR (angle t) / IZR (Zpos (quarter rs)~0) * PI); [simpl; ring|].
  unfold order. rewrite (Pos2Z.inj_xO (quarter rs)~0), mult_IZR. field. now apply not_0_IZR.
Qed.

Section Groups.
Context (is_positive : poly -> bool)
  (is_positive_sound : forall p, is_positive p = true -> 0 < Re (value p)).

Fixpoint groups_positive (fuel : nat) (p : poly) : bool :=
  match fuel, p with
  | S fuel, t :: _ =>
      let parts := partition (fun s => veqb (tl (powers s)) (tl (powers t))) p in
      if is_positive (mul rs (monomial (vneg (powers t)) 1) (fst parts))
      then if is_zero (snd parts) then true else groups_positive fuel (snd parts)
      else false
  | _, _ => false
  end.

Lemma groups_positive_sound fuel : forall p, groups_positive fuel p = true -> 0 < Re (value p).
Proof.
  induction fuel as [|fuel IH]; intros [|t p]; try easy. cbn [groups_positive].
  set (test := fun s => veqb _ _). rewrite (value_partition _ _ _ test).
  destruct (partition test (t :: p)) as [group rest]. cbn [fst snd].
  destruct (is_positive _) eqn:first; [|easy]. apply is_positive_sound in first.
  rewrite value_mul, value_monomial, Q2R_1 in first.
  pose proof (magnitude_positive rs parameters (vneg (powers t))). intros others.
  assert (0 <= Re (value rest)) by (destruct rest; [apply Rle_refl|apply Rlt_le; auto]).
  unfold Re in *. simpl in *. nra.
Qed.

End Groups.

Section Bounds.
Context (below above : Q -> Q) (encloses : encloses_cosine below above).

(** A lower bound on [q * cos (x * pi)]. *)
Definition scaled_cosine_below (q x : Q) : Q :=
  if Qle_bool 0 q then (q * cosine_below below above x)%Q
  else (- q * cosine_below below above (x + 1))%Q.

Lemma scaled_cosine_below_sound q x : Q2R (scaled_cosine_below q x) <= Q2R q * cos (Q2R x * PI).
Proof.
  unfold scaled_cosine_below. destruct (Qle_bool_spec 0 q) as [sign|sign]; revert sign; push_Q2R.
  - pose proof (cosine_below_sound _ _ x encloses). nra.
  - generalize (cosine_below_sound _ _ (x + 1) encloses). push_Q2R.
    rewrite Rmult_plus_distr_r, Rmult_1_l, neg_cos. nra.
Qed.

(** For a term in pi alone. *)
Definition term_below (t : term) : option Q :=
  let bound := scaled_cosine_below (weight t) (angle t # (quarter rs)~0) in
  let '(least, most) := pi_power_bounds (hd 0%Z (powers t)) in
  match tl (powers t) with
  | [] => Some (bound * if Qle_bool 0 bound then least else most)%Q
  | _ => None
  end.

Lemma term_below_sound t b : term_below t = Some b -> Q2R b <= Re (term_value t).
Proof.
  unfold term_below. rewrite term_real_part.
  pose proof (scaled_cosine_below_sound (weight t) (angle t # (quarter rs)~0)) as cosine.
  pose proof (pi_power_bounds_sound (hd 0%Z (powers t))) as power.
  pose proof (magnitude_positive rs parameters (powers t)) as positive.
  destruct (pi_power_bounds _) as [least most]. destruct (tl (powers t)) eqn:only_pi; [|easy].
  replace (exp _) with (magnitude rs parameters (powers t)) in power.
  2:{ unfold magnitude. f_equal. destruct (powers t); simpl in *; subst; simpl; ring. }
  intros [= <-]. rewrite Q2R_mult. cbn [fst snd] in power.
  destruct (Qle_bool_spec 0 (scaled_cosine_below (weight t) (angle t # (quarter rs)~0)))
    as [sign|sign];
    rewrite Q2R_0 in sign; nra.
Qed.

Fixpoint sum_of_bounds (p : poly) : option Q :=
  match p with
  | [] => Some 0%Q
  | t :: rest => do a <- term_below t; do b <- sum_of_bounds rest; Some (weight_sum a b)
  end.

Lemma sum_of_bounds_sound p : forall b, sum_of_bounds p = Some b -> Q2R b <= Re (value p).
Proof.
  induction p as [|t p IH]; cbn [sum_of_bounds Polynomial.value]; intros b.
  - intros [= <-]. rewrite Q2R_0. apply Rle_refl.
  - destruct (term_below t) as [first|] eqn:head; [|easy]. destruct (sum_of_bounds p); [|easy].
    intros [= <-]. rewrite Q2R_weight_sum. apply Rplus_le_compat; auto using term_below_sound.
Qed.

Definition bounded_positive (p : poly) : bool := above_zero (sum_of_bounds p).

Lemma bounded_positive_sound p : bounded_positive p = true -> 0 < Re (value p).
Proof. apply above_zero_sound, sum_of_bounds_sound. Qed.

(** A lower bound on [b] times the parameters to the powers [v]. *)
Definition group_below (b : Q) (v : exponents) : option Q :=
  if Qle_bool 0 b then Some (b * least_product (size_limits rs) v)%Q
  else let reciprocal := least_product (size_limits rs) (vneg v) in
       if Qle_bool reciprocal 0 then None else Some (b / reciprocal)%Q.

Lemma group_below_sound b v bound : group_below b v = Some bound ->
  Q2R bound <= Q2R b * magnitude rs parameters (of_parameters v).
Proof.
  unfold group_below, magnitude, of_parameters.
  do 2 (rewrite dot_cons_trimmed; cbn [dot logarithms hd tl]). rewrite !Rmult_0_l, !Rplus_0_l.
  pose proof (least_product_sound v (size_limits rs) parameters) as low.
  pose proof (least_product_sound (vneg v) (size_limits rs) parameters) as high.
  rewrite dot_vneg, exp_Ropp in high. set (x := exp _) in *. assert (0 < x) by apply exp_pos.
  destruct (Qle_bool_spec 0 b) as [sign|sign]; rewrite Q2R_0 in sign.
  - intros [= <-]. rewrite Q2R_mult. nra.
  - destruct (Qle_bool_spec (least_product (size_limits rs) (vneg v)) 0) as [|apart]; [easy|].
    rewrite Q2R_0 in apart. intros [= <-]. unfold Qdiv. rewrite Q2R_mult, Q2R_inverse by lra.
    apply Rmult_le_compat_neg_l; [lra|]. rewrite <- (Rinv_inv x). apply Rinv_le_contravar; lra.
Qed.

Fixpoint groups_below (fuel : nat) (p : poly) : option Q :=
  match fuel, p with
  | _, [] => Some 0%Q
  | S fuel, t :: _ =>
      let v := tl (tl (powers t)) in
      let parts := partition (fun s => veqb (tl (tl (powers s))) v) p in
      do b <- sum_of_bounds (mul rs (monomial (vneg (of_parameters v)) 1) (fst parts));
      do first <- group_below b v; do rest <- groups_below fuel (snd parts); Some (first + rest)%Q
  | O, _ => None
  end.

Lemma groups_below_sound fuel : forall p b, groups_below fuel p = Some b -> Q2R b <= Re (value p).
Proof.
  induction fuel as [|fuel IH]; intros [|t p] bound; try discriminate;
    try (intros [= <-]; rewrite Q2R_0; apply Rle_refl).
  cbn [groups_below]. set (v := tl (tl (powers t))). set (test := fun s => veqb _ v).
  rewrite (value_partition _ _ _ test). destruct (partition test (t :: p)) as [group rest].
  cbn [fst snd]. destruct (sum_of_bounds _) as [b|] eqn:reduced; [|easy].
  destruct (group_below b v) as [first|] eqn:scaled; [|easy].
  destruct (groups_below fuel rest) as [others|] eqn:later; [|easy]. intros [= <-].
  apply sum_of_bounds_sound in reduced. apply group_below_sound in scaled. apply IH in later.
  rewrite value_mul, value_monomial, Q2R_1 in reduced. rewrite Q2R_plus.
  pose proof (magnitude_positive rs parameters (of_parameters v)) as positive.
  apply (Rmult_le_compat_r _ _ _ (Rlt_le _ _ positive)) in reduced.
  replace (Re (Cmult _ _) * _) with (Re (value group)) in reduced;
    [unfold Re in *; simpl fst in *; lra|].
  unfold magnitude. rewrite dot_vneg, exp_Ropp. cbv [Re Cmult RtoC fst snd]. field.
  apply Rgt_not_eq, exp_pos.
Qed.

Definition surely_positive (p : poly) : bool :=
  if groups_positive bounded_positive (length p) p then true
  else match size_limits rs with [] => false | _ => above_zero (groups_below (length p) p) end.

Lemma surely_positive_sound p : surely_positive p = true -> 0 < Re (value p).
Proof.
  unfold surely_positive. destruct (groups_positive _ _ p) eqn:each.
  - now apply (groups_positive_sound _ bounded_positive_sound) in each.
  - destruct (size_limits rs); [easy | apply above_zero_sound, groups_below_sound].
Qed.

Definition sign_by_bounds (p : poly) : option comparison :=
  if surely_positive p then Some Gt else if surely_positive (opp p) then Some Lt else None.

Lemma sign_by_bounds_sound p c : sign_by_bounds p = Some c -> has_sign c (Re (value p)).
Proof.
  unfold sign_by_bounds. destruct (surely_positive p) eqn:positive.
  - intros [= <-]. now apply surely_positive_sound.
  - destruct (surely_positive (opp p)) eqn:negative; [|easy]. intros [= <-].
    apply surely_positive_sound in negative. rewrite value_opp in negative.
    unfold Re in *. simpl in *. lra.
Qed.

End Bounds.

Definition term_sign (t : term) : option comparison :=
  match angle t with Z0 => Some (Qnum (weight t) ?= 0)%Z | _ => None end.

(** For terms that have no root of unity, and agree. *)
Fixpoint common_sign (p : poly) : option comparison :=
  match p with
  | [] => Some Eq
  | t :: rest =>
      match term_sign t, common_sign rest with
      | Some Gt, Some (Gt | Eq) => Some Gt
      | Some Lt, Some (Lt | Eq) => Some Lt
      | Some Eq, found => found
      | _, _ => None
      end
  end.

Definition poly_sign (p : poly) : option comparison :=
  match common_sign p with
  | None => match sign_by_bounds crude_below crude_above p with
            | None => sign_by_bounds taylor_below taylor_above p
            | found => found
            end
  | found => found
  end.

Lemma Qnum_sign q : has_sign (Qnum q ?= 0)%Z (Q2R q).
Proof.
  assert (0 < / IZR (Zpos (Qden q))) by now apply Rinv_0_lt_compat, IZR_lt. unfold Q2R.
  destruct (Z.compare_spec (Qnum q) 0) as [->|sign%IZR_lt|sign%IZR_lt]; simpl; nra.
Qed.

Lemma term_sign_sound t c : term_sign t = Some c -> has_sign c (Re (term_value t)).
Proof.
  destruct t as [k v [| |] q]; try discriminate. intros [= <-]. rewrite term_real_part.
  cbn [angle weight powers]. rewrite (Q2R_zero (0 # _)), Rmult_0_l, cos_0 by reflexivity.
  pose proof (magnitude_positive rs parameters v). pose proof (Qnum_sign q) as sign.
  destruct (Qnum q ?= 0)%Z; simpl in *; nra.
Qed.

Lemma common_sign_sound p : forall c, common_sign p = Some c -> has_sign c (Re (value p)).
Proof.
  induction p as [|t p others]; intros c; cbn [common_sign]; [now intros [= <-]|].
  destruct (term_sign t) as [first|] eqn:head; [apply term_sign_sound in head|discriminate].
  destruct (common_sign p) as [rest|]; [specialize (others _ eq_refl)|now destruct first].
  change (Re (value (t :: p))) with (Re (term_value t) + Re (value p)).
  destruct first, rest; intros [= <-]; cbn [has_sign] in *; lra.
Qed.

Lemma poly_sign_sound p c : poly_sign p = Some c -> has_sign c (Re (value p)).
Proof.
  unfold poly_sign.
  destruct (common_sign p) eqn:common; [intros [= <-]; now apply common_sign_sound|].
  destruct (sign_by_bounds crude_below crude_above p) eqn:crude.
  - intros [= <-]. exact (sign_by_bounds_sound _ _ crude_encloses _ _ crude).
  - apply (sign_by_bounds_sound _ _ taylor_encloses).
Qed.

End Sign.
