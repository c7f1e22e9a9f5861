(** The sum that a loop accumulates. Not trusted: no statement mentions it. *)
From Coq Require Import ZArith Reals Lia Lra.
Local Open Scope R_scope.

Fixpoint sum_from (low : Z) (count : nat) (term : Z -> R) : R :=
  match count with
  | O => 0
  | S fewer => sum_from low fewer term + term (low + Z.of_nat fewer)%Z
  end.

(** Over [low <= i < high]. *)
Definition sum (low high : Z) (term : Z -> R) : R := sum_from low (Z.to_nat (high - low)) term.

Lemma sum_empty low high term : (high <= low)%Z -> sum low high term = 0.
Proof. intros empty. unfold sum. now replace (Z.to_nat (high - low)) with O by lia. Qed.

Lemma sum_next low high term :
  (low <= high)%Z -> sum low (high + 1) term = sum low high term + term high.
Proof.
  intros ordered. unfold sum.
  replace (Z.to_nat (high + 1 - low)) with (S (Z.to_nat (high - low))) by lia.
  cbn [sum_from]. do 2 f_equal. lia.
Qed.

Lemma sum_nonnegative low high term : (forall i, 0 <= term i) -> 0 <= sum low high term.
Proof.
  intros each. unfold sum. induction (Z.to_nat (high - low)); cbn [sum_from].
  - apply Rle_refl.
  - now apply Rplus_le_le_0_compat.
Qed.

Lemma sum_ext low high f g :
  (forall i, (low <= i < high)%Z -> f i = g i) -> sum low high f = sum low high g.
Proof.
  intros agree. unfold sum.
  enough (prefixes : forall n, (n <= Z.to_nat (high - low))%nat ->
    sum_from low n f = sum_from low n g)
    by now apply prefixes.
  induction n as [|n shorter]; intros within; cbn [sum_from]; [reflexivity|].
  rewrite shorter, agree by lia. reflexivity.
Qed.
