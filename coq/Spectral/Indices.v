(** The list of a shape's indices, and tables over it. Not trusted. *)
From Coq Require Import ZArith List Lia FMapPositive.
From Certgen Require Import Spec.Fourier.
Import ListNotations.
Local Open Scope Z_scope.

Fixpoint range_from (start : Z) (count : nat) : list Z :=
  match count with O => [] | S rest => start :: range_from (start + 1) rest end.

Lemma in_range_from count : forall start i,
  In i (range_from start count) <-> start <= i < start + Z.of_nat count.
Proof. induction count as [|count IH]; intros start i; cbn [range_from In]; rewrite ?IH; lia. Qed.

Fixpoint indices (shape : list Z) : list (list Z) :=
  match shape with
  | [] => [[]]
  | n :: rest =>
      let tails := indices rest in
      flat_map (fun i => map (cons i) tails) (range_from 0 (Z.to_nat n))
  end.

Lemma in_indices shape : forall index, In index (indices shape) <-> inside shape index.
Proof.
  induction shape as [|n rest IH]; intros index; cbn [indices].
  - split; [intros [<-|[]]; constructor|inversion 1; now left].
  - rewrite in_flat_map. split.
    + intros (i & range%in_range_from & (tail & <- & member%IH)%in_map_iff).
      constructor; [lia|easy].
    + inversion 1 as [|? i ? tail range member]; subst. exists i.
      split; [apply in_range_from; lia|now apply in_map, IH].
Qed.

Definition every_index (shape : list Z) (test : list Z -> bool) : bool :=
  forallb test (indices shape).

Lemma every_index_sound shape test index :
  every_index shape test = true -> inside shape index -> test index = true.
Proof.
  unfold every_index. rewrite forallb_forall. intros all member. now apply all, in_indices.
Qed.

Fixpoint same_index (a b : list Z) : bool :=
  match a, b with
  | [], [] => true
  | i :: a, j :: b => if i =? j then same_index a b else false
  | _, _ => false
  end.

Lemma same_index_sound a : forall b, same_index a b = true -> a = b.
Proof.
  induction a as [|i a IH]; intros [|j b]; try easy. simpl.
  destruct (Z.eqb_spec i j) as [->|]; [|easy]. now intros ->%IH.
Qed.

(** The index at a row-major position. *)
Fixpoint index_at (shape : list Z) (at_ : Z) : list Z :=
  match shape with
  | [] => []
  | _ :: rest => let '(i, within) := Z.div_eucl at_ (cell_count rest) in i :: index_at rest within
  end.

Fixpoint is_inside (shape index : list Z) : bool :=
  match shape, index with
  | [], [] => true
  | n :: shape, i :: index => (0 <=? i) && (i <? n) && is_inside shape index
  | _, _ => false
  end.

Lemma is_inside_sound shape : forall index, is_inside shape index = true -> inside shape index.
Proof.
  induction shape as [|n shape IH]; intros [|i index]; try easy; [constructor|]. simpl.
  intros [range rest%IH]%andb_prop. constructor; [lia|assumption].
Qed.

(** * A function of the index, computed once *)

Section Table.
Context {A : Type} (shape : list Z).

Definition table := PositiveMap.t (list Z * A).

Definition key (index : list Z) : positive := Z.to_pos (1 + position shape index).

Definition table_of (f : list Z -> option A) : table :=
  fold_right
    (fun index t =>
       match f index with
       | Some a => PositiveMap.add (key index) (index, a) t
       | None => t
       end)
    (PositiveMap.empty _) (indices shape).

Definition look_up (t : table) (index : list Z) : option A :=
  match PositiveMap.find (key index) t with
  | Some (stored, a) => if same_index stored index then Some a else None
  | None => None
  end.

Lemma look_up_sound f index a :
  look_up (table_of f) index = Some a -> inside shape index /\ f index = Some a.
Proof.
  rewrite <- in_indices. unfold look_up, table_of.
  destruct (PositiveMap.find _ _) as [[stored b]|] eqn:found; [|easy].
  destruct (same_index stored index) eqn:same; [|easy]. apply same_index_sound in same as ->.
  intros [= ->]. induction (indices shape) as [|first rest IH]; cbn [fold_right In] in *.
  - now rewrite PositiveMap.gempty in found.
  - destruct (f first) eqn:computed; [|tauto].
    destruct (Pos.eq_dec (key index) (key first)) as [same|different].
    + rewrite same, PositiveMap.gss in found. injection found as <- <-. auto.
    + rewrite PositiveMap.gso in found by assumption. tauto.
Qed.

End Table.
Arguments table : clear implicits.
