(** Finite sums of complex numbers, along one axis and over a shape.
    [ring] and [field] work on [C]; [complex_parts] and [push_RtoC] connect it with [R].
    Not trusted. *)
From Coq Require Import ZArith Reals List Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import Spec.Fourier.
Import ListNotations.
Local Open Scope R_scope.
Local Open Scope C_scope.

(** * Complex numbers *)

(** Splits an equation on [C] into its real and imaginary parts. *)
Ltac complex_parts := apply injective_projections; simpl.

(** Distributes the embedding of [R] over the ring operations. *)
Ltac push_RtoC :=
  repeat (rewrite RtoC_plus || rewrite RtoC_mult || rewrite RtoC_minus || rewrite RtoC_opp).

Lemma conj_plus (a b : C) : Cconj (a + b) = Cconj a + Cconj b.
Proof. complex_parts; ring. Qed.

Lemma conj_mult (a b : C) : Cconj (a * b) = Cconj a * Cconj b.
Proof. complex_parts; ring. Qed.

Lemma conj_real (x : R) : Cconj x = x.
Proof. complex_parts; ring. Qed.

Lemma conj_conj (a : C) : Cconj (Cconj a) = a.
Proof. complex_parts; ring. Qed.

Lemma real_part_conj (a : C) : RtoC (Re a) = (/ 2)%R * (a + Cconj a).
Proof. unfold Re. complex_parts; field. Qed.

Lemma RtoC_nonzero (x : R) : x <> 0%R -> RtoC x <> 0.
Proof. intros nonzero equal. apply nonzero, RtoC_inj, equal. Qed.

Lemma Cmult_cancel (c a b : C) : c <> 0 -> c * a = c * b -> a = b.
Proof.
  intros nonzero equal. replace a with (/ c * (c * a)) by (field; exact nonzero).
  rewrite equal. field. exact nonzero.
Qed.

(** * One axis *)

Lemma sum_below_ext n f g :
  (forall i, (0 <= i < Z.of_nat n)%Z -> f i = g i) -> sum_below n f = sum_below n g.
Proof.
  induction n as [|n IH]; intros same; cbn [sum_below]; [reflexivity|].
  rewrite IH, same; [reflexivity | lia | intros; apply same; lia].
Qed.

Lemma sum_below_const n (c : C) : sum_below n (fun _ => c) = IZR (Z.of_nat n) * c.
Proof.
  induction n as [|n IH]; cbn [sum_below]; [simpl; ring|].
  rewrite IH, Nat2Z.inj_succ, succ_IZR, RtoC_plus. ring.
Qed.

Lemma sum_below_zero n (f : Z -> C) :
  (forall i, (0 <= i < Z.of_nat n)%Z -> f i = 0) -> sum_below n f = 0.
Proof. intros zero. rewrite (sum_below_ext _ _ _ zero), sum_below_const. ring. Qed.

Lemma sum_below_plus n f g :
  sum_below n (fun i => f i + g i) = sum_below n f + sum_below n g.
Proof. induction n as [|n IH]; cbn [sum_below]; [|rewrite IH]; ring. Qed.

Lemma sum_below_scale n c f : sum_below n (fun i => c * f i) = c * sum_below n f.
Proof. induction n as [|n IH]; cbn [sum_below]; [|rewrite IH]; ring. Qed.

Lemma sum_below_scale_right n c f : sum_below n (fun i => f i * c) = sum_below n f * c.
Proof. induction n as [|n IH]; cbn [sum_below]; [|rewrite IH]; ring. Qed.

Lemma sum_below_opp n f : sum_below n (fun i => - f i) = - sum_below n f.
Proof. induction n as [|n IH]; cbn [sum_below]; [|rewrite IH]; ring. Qed.

Lemma sum_below_conj n f : Cconj (sum_below n f) = sum_below n (fun i => Cconj (f i)).
Proof.
  induction n as [|n IH]; cbn [sum_below]; [apply conj_real | now rewrite conj_plus, IH].
Qed.

Lemma sum_below_exchange n m (f : Z -> Z -> C) :
  sum_below n (fun i => sum_below m (fun j => f i j))
  = sum_below m (fun j => sum_below n (fun i => f i j)).
Proof.
  induction n as [|n IH]; cbn [sum_below].
  - symmetry. now apply sum_below_zero.
  - now rewrite IH, sum_below_plus.
Qed.

(** Kronecker's delta: a sum with one term that may not vanish. *)
Lemma sum_below_single n k (f : Z -> C) :
  (0 <= k < Z.of_nat n)%Z -> (forall i, (0 <= i < Z.of_nat n)%Z -> i <> k -> f i = 0) ->
  sum_below n f = f k.
Proof.
  induction n as [|n IH]; intros range others; [lia|]. cbn [sum_below].
  destruct (Z.eq_dec k (Z.of_nat n)) as [->|earlier].
  - rewrite sum_below_zero; [ring | intros; apply others; lia].
  - rewrite IH, (others (Z.of_nat n)); try lia; [ring | intros; apply others; lia].
Qed.

Lemma sum_below_split n m f :
  sum_below (n + m) f = sum_below n f + sum_below m (fun i => f (Z.of_nat n + i)%Z).
Proof.
  induction m as [|m IH].
  - rewrite Nat.add_0_r. cbn [sum_below]. ring.
  - rewrite Nat.add_succ_r. cbn [sum_below]. rewrite IH, Nat2Z.inj_add. ring.
Qed.

Lemma sum_below_first n f : sum_below (S n) f = f 0%Z + sum_below n (fun i => f (1 + i)%Z).
Proof.
  rewrite (sum_below_split 1 n). cbn [sum_below]. change (Z.of_nat 1) with 1%Z.
  simpl (Z.of_nat 0). ring.
Qed.

Lemma sum_below_reverse n f : sum_below n (fun i => f (Z.of_nat n - 1 - i)%Z) = sum_below n f.
Proof.
  induction n as [|n IH]; [reflexivity|].
  rewrite sum_below_first. cbn [sum_below]. rewrite <- IH, Cplus_comm.
  f_equal; [apply sum_below_ext; intros|]; f_equal; lia.
Qed.

(** The indices below [p q], as [p] cosets [r + p t]. *)
Lemma sum_below_cosets p q f :
  sum_below (p * q) f = sum_below p (fun r => sum_below q (fun t => f (r + Z.of_nat p * t)%Z)).
Proof.
  rewrite sum_below_exchange. induction q as [|q IH]; [now rewrite Nat.mul_0_r|].
  rewrite Nat.mul_succ_r, sum_below_split, IH. cbn [sum_below].
  f_equal. apply sum_below_ext. intros. f_equal. lia.
Qed.

Lemma opposite_mod n i : (0 < i < n -> (- i) mod n = n - i)%Z.
Proof. intros range. symmetry. apply Z.mod_unique with (-1)%Z; lia. Qed.

Lemma sum_below_reflect n f : sum_below n (fun i => f ((- i) mod Z.of_nat n)%Z) = sum_below n f.
Proof.
  destruct n as [|n]; [reflexivity|]. rewrite !sum_below_first. f_equal.
  rewrite <- (sum_below_reverse n (fun i => f (1 + i)%Z)).
  apply sum_below_ext. intros i range. rewrite opposite_mod by lia. f_equal. lia.
Qed.

(** * Shapes *)

Definition positive_shape (shape : list Z) : Prop := Forall (fun n => (0 < n)%Z) shape.

Lemma inside_positive shape index : inside shape index -> positive_shape shape.
Proof. induction 1; constructor; [lia | assumption]. Qed.

Lemma cell_count_positive shape : positive_shape shape -> (0 < cell_count shape)%Z.
Proof. unfold cell_count. induction 1; simpl; lia. Qed.

Lemma inside_cons n shape index :
  inside (n :: shape) index ->
  exists i rest, index = i :: rest /\ (0 <= i < n)%Z /\ inside shape rest.
Proof. inversion 1. eauto. Qed.

(** The index [-k], on every axis. *)
Fixpoint opposite (shape index : list Z) : list Z :=
  match shape, index with
  | n :: shape, i :: index => ((- i) mod n)%Z :: opposite shape index
  | _, _ => []
  end.

Lemma opposite_inside shape index : inside shape index -> inside shape (opposite shape index).
Proof. induction 1; constructor; [apply Z.mod_pos_bound; lia | assumption]. Qed.

Lemma opposite_involutive shape index :
  inside shape index -> opposite shape (opposite shape index) = index.
Proof.
  induction 1 as [|n i shape index range _ IH]; simpl; [reflexivity|]. rewrite IH. f_equal.
  destruct (Z.eq_dec i 0) as [->|nonzero]; [reflexivity|].
  rewrite (opposite_mod n i), opposite_mod; lia.
Qed.

(** * Every axis *)

Lemma sum_over_ext shape : forall f g,
  (forall index, inside shape index -> f index = g index) -> sum_over shape f = sum_over shape g.
Proof.
  induction shape as [|n shape IH]; intros f g same; simpl.
  - apply same. constructor.
  - apply sum_below_ext. intros i range. apply IH. intros index within.
    apply same. constructor; [lia | exact within].
Qed.

Lemma sum_over_plus shape : forall f g,
  sum_over shape (fun j => f j + g j) = sum_over shape f + sum_over shape g.
Proof.
  induction shape as [|n shape IH]; intros f g; simpl; [reflexivity|].
  rewrite <- sum_below_plus. apply sum_below_ext. intros. apply IH.
Qed.

Lemma sum_over_scale shape c : forall f, sum_over shape (fun j => c * f j) = c * sum_over shape f.
Proof.
  induction shape as [|n shape IH]; intros f; simpl; [reflexivity|].
  rewrite <- sum_below_scale. apply sum_below_ext. intros. apply IH.
Qed.

Lemma sum_over_scale_right shape c f : sum_over shape (fun j => f j * c) = sum_over shape f * c.
Proof. rewrite Cmult_comm, <- sum_over_scale. apply sum_over_ext. intros. ring. Qed.

Lemma sum_over_opp shape f : sum_over shape (fun j => - f j) = - sum_over shape f.
Proof.
  replace (- sum_over shape f) with (- (1) * sum_over shape f) by ring.
  rewrite <- sum_over_scale. apply sum_over_ext. intros. ring.
Qed.

Lemma sum_over_zero shape (f : vector) :
  (forall index, inside shape index -> f index = 0) -> sum_over shape f = 0.
Proof.
  intros zero. rewrite <- (Cmult_0_l (sum_over shape f)), <- sum_over_scale.
  apply sum_over_ext. intros index within. rewrite (zero _ within). ring.
Qed.

Lemma sum_over_conj shape : forall f,
  Cconj (sum_over shape f) = sum_over shape (fun j => Cconj (f j)).
Proof.
  induction shape as [|n shape IH]; intros f; simpl; [reflexivity|].
  rewrite sum_below_conj. apply sum_below_ext. intros. apply IH.
Qed.

Lemma sum_over_below_exchange shape n : forall f : list Z -> Z -> C,
  sum_over shape (fun j => sum_below n (fun i => f j i))
  = sum_below n (fun i => sum_over shape (fun j => f j i)).
Proof.
  intros f. induction n as [|n IH]; cbn [sum_below].
  - now apply sum_over_zero.
  - now rewrite sum_over_plus, IH.
Qed.

Lemma sum_over_exchange shape other : forall f : list Z -> list Z -> C,
  sum_over shape (fun j => sum_over other (fun k => f j k))
  = sum_over other (fun k => sum_over shape (fun j => f j k)).
Proof.
  induction other as [|n other IH]; intros f; simpl; [reflexivity|].
  rewrite sum_over_below_exchange. apply sum_below_ext. intros. apply IH.
Qed.

Lemma sum_over_single shape k :
  inside shape k ->
  forall f : vector, (forall j, inside shape j -> j <> k -> f j = 0) -> sum_over shape f = f k.
Proof.
  induction 1 as [|n a shape k range within IH]; intros f others; simpl; [reflexivity|].
  rewrite (sum_below_single _ a); [|lia|].
  - apply (IH (fun index => f (a :: index))). intros j inner different.
    apply others; [now constructor | congruence].
  - intros i bounds different. apply sum_over_zero. intros j inner.
    apply others; [constructor; [lia | exact inner] | congruence].
Qed.

Lemma sum_over_reflect shape : forall f,
  sum_over shape (fun j => f (opposite shape j)) = sum_over shape f.
Proof.
  induction shape as [|n shape IH]; intros f; simpl; [reflexivity|].
  symmetry. rewrite <- sum_below_reflect. apply sum_below_ext. intros i range.
  rewrite Z2Nat.id by lia. symmetry. apply (IH (fun index => f (_ :: index))).
Qed.
