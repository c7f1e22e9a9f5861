(** Each of the eight cosine and sine transforms is a sum over one period of a vector that is
    reflected, evenly or oddly, at two walls. Not trusted. *)
From Coq Require Import ZArith Reals List Bool Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier Spec.Trigonometric Fourier.Sums Fourier.Extension.
Import ListNotations.

Section Geometry.
Local Open Scope Z_scope.
Context (kind : trigonometric) (n : Z).

(** The distance between the walls. *)
Definition gap : Z := match kind with DCT1 => n - 1 | DST1 => n + 1 | _ => n end.

(** The walls take [J] to [left_centre - J] and to [right_centre - J]. *)
Definition left_centre : Z := match kind with DCT2 | DCT4 | DST2 | DST4 => -1 | _ => 0 end.
Definition right_centre : Z := left_centre + 2 * gap.

Definition is_sine : bool := match kind with DST1 | DST2 | DST3 | DST4 => true | _ => false end.
Definition walls_differ : bool :=
  match kind with DCT3 | DCT4 | DST3 | DST4 => true | _ => false end.
Definition left_sign : Z := if is_sine then -1 else 1.
Definition right_sign : Z := if walls_differ then - left_sign else left_sign.

Definition period : Z := if walls_differ then 4 * gap else 2 * gap.

(** Where entry 0 of the vector lies. *)
Definition offset : Z := match kind with DST1 | DST3 => 1 | _ => 0 end.

(** The number of quarter waves between the walls, for output [k]. *)
Definition quarter_waves (k : Z) : Z :=
  2 * k + if walls_differ then 1 else if is_sine then 2 else 0.

End Geometry.

Local Open Scope R_scope.

Definition profile (kind : trigonometric) (n k J : Z) : R :=
  (if is_sine kind then sin else cos)
    (PI * IZR (quarter_waves kind k) * IZR (2 * J - left_centre kind) / (4 * IZR (gap kind n))).

Definition share (kind : trigonometric) : R := if walls_differ kind then / 2 else 1.

Lemma profile_left kind n k J :
  profile kind n k (left_centre kind - J) = IZR (left_sign kind) * profile kind n k J.
Proof.
  unfold profile, left_sign.
  replace (2 * (left_centre kind - J) - left_centre kind)%Z with (- (2 * J - left_centre kind))%Z
    by lia.
  rewrite opp_IZR, <- Ropp_mult_distr_r, Ropp_div.
  destruct (is_sine kind); [rewrite sin_neg | rewrite cos_neg]; ring.
Qed.

Lemma profile_right kind n k J : (0 < gap kind n)%Z ->
  profile kind n k (right_centre kind n - J) = IZR (right_sign kind) * profile kind n k J.
Proof.
  intros size%IZR_lt. unfold profile at 1.
  replace (_ / _)
    with (PI * IZR (quarter_waves kind k)
          - PI * IZR (quarter_waves kind k) * IZR (2 * J - left_centre kind)
            / (4 * IZR (gap kind n)))
    by (unfold right_centre; rewrite !minus_IZR, !mult_IZR, !minus_IZR, plus_IZR, mult_IZR;
        field; lra).
  assert (sine : forall z, sin (PI * IZR z) = 0) by (intros z; apply sin_eq_0_1; exists z; ring).
  assert (even : forall z, cos (PI * IZR (2 * z)) = 1).
  { intros z. rewrite mult_IZR, (Rmult_comm PI), Rmult_assoc, cos_2a_sin, (Rmult_comm _ PI), sine.
    ring. }
  assert (cosine : cos (PI * IZR (quarter_waves kind k)) = if walls_differ kind then -1 else 1).
  { unfold quarter_waves. rewrite plus_IZR, Rmult_plus_distr_l, cos_plus, even, !sine.
    destruct (walls_differ kind), (is_sine kind);
      rewrite ?Rmult_1_r, ?cos_PI, ?(even 1%Z : cos (PI * 2) = 1), ?Rmult_0_r, ?cos_0; ring. }
  unfold profile, right_sign, left_sign.
  destruct (is_sine kind); [rewrite sin_minus | rewrite cos_minus]; rewrite sine, cosine;
    destruct (walls_differ kind); simpl (IZR (- _)); ring.
Qed.

(** A point on a wall is its own image. *)
Definition images (kind : trigonometric) (n J : Z) : R :=
  if ((2 * J =? left_centre kind) || (2 * J =? right_centre kind n))%Z then 1 else 2.

Lemma entry_as_profile kind n j k :
  (0 < gap kind n)%Z -> (0 <= j < n)%Z ->
  trigonometric_entry kind n j k
  = images kind n (offset kind + j) * profile kind n k (offset kind + j).
Proof.
  intros size range. pose proof (IZR_lt _ _ size) as positive. revert size positive.
  unfold trigonometric_entry, images, profile, right_centre, quarter_waves.
  destruct kind; cbn [gap left_centre offset is_sine walls_differ];
    repeat (rewrite plus_IZR || rewrite minus_IZR || rewrite mult_IZR); intros size positive;
    (f_equal; [|f_equal; field; lra]);
    repeat match goal with |- context [(?a =? ?b)%Z] => destruct (Z.eqb_spec a b) end;
    (reflexivity || lia).
Qed.

(** Between the walls, the vector leaves out only the points on an odd wall. *)
Lemma profile_off_vector kind n k J :
  (0 < gap kind n)%Z -> (0 <= J <= gap kind n + left_centre kind)%Z ->
  ~ (offset kind <= J < offset kind + n)%Z ->
  profile kind n k J = 0.
Proof.
  intros size range outside.
  assert (on_odd_wall :
    (left_centre kind - J = J /\ left_sign kind = -1 \/
     right_centre kind n - J = J /\ right_sign kind = -1)%Z)
    by (unfold right_centre; destruct kind; cbn -[Z.mul Z.add Z.sub] in *; lia).
  pose proof (profile_left kind n k J) as left. pose proof (profile_right kind n k J size) as right.
  destruct on_odd_wall as [[fixed odd]|[fixed odd]];
    [rewrite fixed, odd in left | rewrite fixed, odd in right]; lra.
Qed.

Local Open Scope C_scope.

Lemma sum_below_window total start n (f : Z -> C) :
  (0 <= start)%Z -> (0 <= n)%Z -> (start + n <= total)%Z ->
  (forall J, (0 <= J < total)%Z -> ~ (start <= J < start + n)%Z -> f J = 0) ->
  sum_below (Z.to_nat total) f = sum_below (Z.to_nat n) (fun j => f (start + j)%Z).
Proof.
  intros first size last outside.
  replace (Z.to_nat total) with (Z.to_nat start + Z.to_nat n + Z.to_nat (total - start - n))%nat
    by lia.
  rewrite !sum_below_split, (sum_below_zero (Z.to_nat start)), (sum_below_zero (Z.to_nat (_ - _)))
    by (intros; apply outside; lia).
  rewrite Z2Nat.id by exact first. ring.
Qed.

Lemma sum_between_walls kind n (H : Z -> C) :
  (0 < gap kind n)%Z -> (forall J, H (right_centre kind n - J)%Z = H J) ->
  sum_below (Z.to_nat (2 * gap kind n)) H
  = sum_below (Z.to_nat (gap kind n + left_centre kind + 1)) (fun J => images kind n J * H J).
Proof.
  unfold images, right_centre.
  assert (centres : (left_centre kind = -1 \/ left_centre kind = 0)%Z) by (destruct kind; auto).
  generalize (gap kind n). intros M size even.
  destruct centres as [centre|centre]; rewrite centre in *.
  - replace (M + -1 + 1)%Z with M by lia. rewrite sum_below_mirrored by lia.
    apply sum_below_ext. intros J range. replace (2 * M - 1)%Z with (-1 + 2 * M)%Z by lia.
    rewrite even.
    rewrite !(proj2 (Z.eqb_neq _ _)) by lia. complex_parts; ring.
  - replace (2 * M)%Z with (2 * (M - 1 + 1))%Z at 1 by lia.
    replace (Z.to_nat (M + 0 + 1)) with (S (S (Z.to_nat (M - 1)))) by lia.
    rewrite sum_below_between_walls, sum_below_first by lia. cbn [sum_below].
    replace (1 + Z.of_nat (Z.to_nat (M - 1)))%Z with M by lia.
    rewrite Z.sub_add, Z.add_0_l, (Z.eqb_refl (2 * M)), orb_true_r, Z.mul_0_r. cbn [Z.eqb orb].
    rewrite !Cmult_1_l, <- Cplus_assoc, (Cplus_comm (H M)). do 2 f_equal.
    apply sum_below_ext. intros j range. rewrite !(proj2 (Z.eqb_neq _ _)), (Z.add_comm j) by lia.
    replace (2 * (M - 1) + 1 - j)%Z with (0 + 2 * M - (1 + j))%Z by lia. rewrite even.
    complex_parts; ring.
Qed.

Definition reflects (kind : trigonometric) (n centre sign : Z) (X : Z -> C) : Prop :=
  forall J, (0 <= J < period kind n)%Z -> X ((centre - J) mod period kind n)%Z = IZR sign * X J.

Theorem sum_over_period kind n k (X : Z -> C) :
  (0 < gap kind n)%Z -> reflects kind n (left_centre kind) (left_sign kind) X ->
  reflects kind n (right_centre kind n) (right_sign kind) X -> (0 <= n)%Z ->
  sum_below (Z.to_nat (period kind n)) (fun J => X J * (share kind * profile kind n k J)%R)
  = sum_below (Z.to_nat n) (fun j => X (offset kind + j)%Z * trigonometric_entry kind n j k).
Proof.
  intros size left right length.
  assert (long : (2 * gap kind n <= period kind n)%Z)
    by (unfold period; destruct (walls_differ kind); lia).
  pose (H J := X (J mod period kind n)%Z * profile kind n k J).
  assert (even : forall centre sign, (sign * sign = 1)%Z -> reflects kind n centre sign X ->
    (forall J, profile kind n k (centre - J) = IZR sign * profile kind n k J)%R ->
    forall J, H (centre - J)%Z = H J).
  { intros centre sign unit mirrored same J. unfold H.
    rewrite <- Zminus_mod_idemp_r, mirrored, same by (apply Z.mod_pos_bound; lia).
    symmetry. rewrite <- (Cmult_1_l (X _ * _)), <- unit, mult_IZR, !RtoC_mult. ring. }
  pose proof (even _ (left_sign kind) ltac:(now destruct kind) left (profile_left kind n k))
    as even_left.
  pose proof (even _ (right_sign kind) ltac:(now destruct kind) right
                (fun J => profile_right kind n k J size))
    as even_right.
  transitivity (sum_below (Z.to_nat (2 * gap kind n)) H).
  - rewrite (sum_below_ext _ _ (fun J => share kind * H J)), sum_below_scale
      by (intros; unfold H; rewrite Z.mod_small, RtoC_mult by lia; ring).
    unfold period, share. destruct (walls_differ kind); [|ring].
    replace (Z.to_nat (4 * gap kind n))
      with (Z.to_nat (2 * gap kind n) + Z.to_nat (2 * gap kind n))%nat by lia.
    rewrite sum_below_split, (sum_below_ext _ (fun J => H (_ + J)%Z) H); [complex_parts; field|].
    intros J _. rewrite <- even_right, <- (even_left J). f_equal. unfold right_centre. lia.
  - assert (window :
      (0 <= offset kind /\ offset kind + n <= gap kind n + left_centre kind + 1 /\
       left_centre kind <= 0)%Z)
      by (destruct kind; cbn [offset gap left_centre]; lia).
    rewrite sum_between_walls, (sum_below_window _ (offset kind) n); try (assumption || lia).
    + apply sum_below_ext. intros j range. unfold H.
      rewrite Z.mod_small, entry_as_profile, RtoC_mult by lia. ring.
    + intros J range outside. unfold H. rewrite profile_off_vector by lia. ring.
Qed.
