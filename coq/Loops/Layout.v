(** Where the cells of an array lie, and its indices in several dimensions. Not trusted.

    Row-major indexing is shown to be one-to-one here, once, so that what a proof has to show
    about the indices of a program is linear. *)
From Coq Require Import ZArith List Bool Lia.
From Certgen Require Import C.Syntax C.Integers C.Memory Loops.Table.
Import ListNotations.
Local Open Scope Z_scope.

Fixpoint volume (shape : list Z) : Z :=
  match shape with [] => 1 | n :: inner => n * volume inner end.

Fixpoint flat (shape index : list Z) : Z :=
  match shape, index with
  | _ :: inner, i :: rest => i * volume inner + flat inner rest
  | _, _ => 0
  end.

Fixpoint inside (shape index : list Z) : Prop :=
  match shape, index with
  | [], [] => True
  | n :: inner, i :: rest => 0 <= i < n /\ inside inner rest
  | _, _ => False
  end.

Fixpoint same_index (a b : list Z) : Prop :=
  match a, b with
  | [], [] => True
  | i :: a, j :: b => i = j /\ same_index a b
  | _, _ => False
  end.

Lemma same_index_iff a b : same_index a b <-> a = b.
Proof.
  revert b. induction a as [|i a shorter]; intros [|j b]; cbn; try easy.
  rewrite shorter. intuition congruence.
Qed.

Lemma flat_bounds shape index : inside shape index -> 0 <= flat shape index < volume shape.
Proof.
  revert index. induction shape as [|n inner shorter]; intros [|i rest]; cbn; try easy.
  intros [range deeper%shorter]. nia.
Qed.

Lemma flat_injective shape a b :
  inside shape a -> inside shape b -> flat shape a = flat shape b -> a = b.
Proof.
  revert a b. induction shape as [|n inner shorter]; intros [|i a] [|j b]; cbn; try easy.
  intros [_ in_a] [_ in_b] equal.
  pose proof (flat_bounds _ _ in_a). pose proof (flat_bounds _ _ in_b).
  assert (i = j) as -> by nia. f_equal. apply shorter; auto; lia.
Qed.

(** The first axes of an index choose a block, as many as [outer] has. The rest lie within it. *)
Fixpoint leading (outer index : list Z) : list Z :=
  match outer, index with _ :: outer, i :: rest => i :: leading outer rest | _, _ => [] end.

Fixpoint trailing (outer index : list Z) : list Z :=
  match outer, index with _ :: outer, _ :: rest => trailing outer rest | _, _ => index end.

Definition position (outer shape index : list Z) : Z :=
  flat (trailing outer shape) (trailing outer index).

Lemma leading_trailing outer index : leading outer index ++ trailing outer index = index.
Proof.
  revert index. induction outer as [|n outer shorter]; intros [|i rest]; cbn; now rewrite ?shorter.
Qed.

Lemma inside_trailing outer shape index :
  inside shape index -> inside (trailing outer shape) (trailing outer index).
Proof.
  revert shape index. induction outer as [|m outer shorter]; intros [|n inner] [|i rest]; try easy.
  intros [_ ?]. now apply shorter.
Qed.

Lemma position_nonnegative outer shape index :
  inside shape index -> 0 <= position outer shape index.
Proof. now intros ?%(inside_trailing outer)%flat_bounds. Qed.

Lemma position_injective outer shape a b :
  inside shape a -> inside shape b -> leading outer a = leading outer b ->
  position outer shape a = position outer shape b -> a = b.
Proof.
  intros in_a in_b same_block same_place%flat_injective; auto using inside_trailing.
  now rewrite <- (leading_trailing outer a), same_block, same_place, leading_trailing.
Qed.

Lemma leading_row outer row rest : inside outer row -> leading outer (row ++ rest) = row.
Proof.
  revert row. induction outer as [|n outer shorter]; intros [|i row]; try easy.
  intros [_ ?]. cbn. now rewrite shorter.
Qed.

(** [length] scalars, [step] bytes apart, from byte [start] on. *)
Record layout := Layout { element : scalar; start : Z; step : Z; length : Z }.

Definition address (l : layout) (i : Z) : Z := start l + step l * i.

Definition width (l : layout) : Z := size_of (element l).

Definition regular (l : layout) : bool :=
  (0 <=? start l) && (width l <=? step l)
  && aligned (element l) (start l) && aligned (element l) (step l).

Definition fits_in (bytes : Z) (l : layout) : Prop :=
  length l <= 0 \/ address l (length l - 1) + width l <= bytes.

(** [a] and [b] are members of the same array of structs, or [a] ends before [b] starts. *)
Definition precedes (a b : layout) : bool :=
  (step a =? step b) && (start a + width a <=? start b) && (start b + width b <=? start a + step a)
  || (address a (length a - 1) + width a <=? start b).

Fixpoint tidy (all : table layout) : bool :=
  match all with
  | [] => true
  | (_, a) :: rest =>
      regular a && forallb (fun b => precedes a (snd b) || precedes (snd b) a) rest && tidy rest
  end.

Definition disjoint (a : layout) (i : Z) (b : layout) (j : Z) : Prop :=
  address a i + width a <= address b j \/ address b j + width b <= address a i.

Lemma size_positive t : 0 < size_of t.
Proof. now destruct t as [[]|[]|]. Qed.

Lemma regular_meaning l : regular l = true ->
  0 <= start l /\ 0 < width l <= step l /\ forall i, aligned (element l) (address l i) = true.
Proof.
  unfold regular, aligned, address, width. rewrite !andb_true_iff, !Z.leb_le, !Z.eqb_eq.
  pose proof (size_positive (element l)) as positive.
  intros [[[? ?] at_start] at_step]. repeat split; try assumption. intros i.
  apply Z.eqb_eq, Z.mod_divide; [lia|].
  apply Z.divide_add_r; [|apply Z.divide_mul_l]; apply Z.mod_divide; lia.
Qed.

Lemma precedes_disjoint a b i j :
  regular a = true -> regular b = true -> precedes a b = true ->
  0 <= i < length a -> 0 <= j -> disjoint a i b j.
Proof.
  intros (_ & ? & _)%regular_meaning (_ & ? & _)%regular_meaning.
  unfold precedes, disjoint, address. rewrite orb_true_iff, !andb_true_iff, !Z.leb_le, Z.eqb_eq.
  intros [[[<- ?] ?]|?] ? ?.
  - destruct (Z_le_gt_dec i j); [left | right]; nia.
  - left. nia.
Qed.

Lemma tidy_regular all key l : tidy all = true -> find all key = Some l -> regular l = true.
Proof.
  induction all as [|[k a] rest shorter]; cbn; [easy|]. rewrite !andb_true_iff.
  intros [[? _] ?]. destruct (Pos.eqb key k); [congruence | auto].
Qed.

Lemma tidy_head k a rest key b i j :
  tidy ((k, a) :: rest) = true -> find rest key = Some b ->
  0 <= i < length a -> 0 <= j < length b -> disjoint a i b j.
Proof.
  cbn. rewrite !andb_true_iff, forallb_forall. intros [[regular_a ordered] tidy_rest] found ? ?.
  pose proof (tidy_regular _ _ _ tidy_rest found) as regular_b.
  apply find_in, ordered, orb_true_iff in found. destruct found.
  - now apply precedes_disjoint.
  - apply or_comm. now apply (precedes_disjoint b a).
Qed.

Lemma tidy_disjoint all ka kb a b i j :
  tidy all = true -> find all ka = Some a -> find all kb = Some b ->
  0 <= i < length a -> 0 <= j < length b -> ka <> kb \/ i <> j -> disjoint a i b j.
Proof.
  intros is_tidy found_a found_b in_a in_b differ.
  destruct (Pos.eq_dec ka kb) as [<-|other].
  - assert (b = a) as -> by congruence.
    destruct (regular_meaning _ (tidy_regular _ _ _ is_tidy found_a)) as (_ & ? & _).
    unfold disjoint, address. destruct (Z_lt_le_dec i j); [left | right]; nia.
  - induction all as [|[k c] rest shorter]; [easy|]. cbn in found_a, found_b.
    destruct (Pos.eqb_spec ka k), (Pos.eqb_spec kb k); [congruence | | |].
    + injection found_a as ->. eapply tidy_head; eauto.
    + injection found_b as ->. apply or_comm. eapply (tidy_head k b); eauto.
    + apply andb_true_iff in is_tidy. now apply shorter.
Qed.

Lemma cell_within bytes l i :
  regular l = true -> fits_in bytes l -> 0 <= i < length l ->
  within bytes (address l i) (size_of (element l)) = true.
Proof.
  intros (? & ? & _)%regular_meaning fitting ?. unfold within, fits_in, address, width in *.
  rewrite !andb_true_iff, !Z.leb_le. nia.
Qed.
