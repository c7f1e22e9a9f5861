(** Finite maps as lists, which stay readable and reduce by [cbv] whatever they hold.
    Not trusted. *)
From Coq Require Import PArith List.
Import ListNotations.

Definition table (A : Type) := list (positive * A).

Section Table.
Context {A : Type}.

Fixpoint find (t : table A) (key : positive) : option A :=
  match t with
  | [] => None
  | (k, a) :: rest => if Pos.eqb key k then Some a else find rest key
  end.

Fixpoint drop (t : table A) (key : positive) : table A :=
  match t with
  | [] => []
  | (k, a) :: rest => if Pos.eqb key k then drop rest key else (k, a) :: drop rest key
  end.

Definition put (t : table A) (key : positive) (a : A) : table A := (key, a) :: drop t key.

Fixpoint map_table {B} (f : positive -> A -> B) (t : table A) : table B :=
  match t with [] => [] | (k, a) :: rest => (k, f k a) :: map_table f rest end.

Fixpoint numbered (from : positive) (all : list A) : table A :=
  match all with [] => [] | a :: rest => (from, a) :: numbered (Pos.succ from) rest end.

(** [P] holds of every entry, and then [last] holds. *)
Fixpoint each (t : table A) (P : positive -> A -> Prop) (last : Prop) : Prop :=
  match t with [] => last | (k, a) :: rest => P k a /\ each rest P last end.

Definition lookup (t : table A) (key : positive) (next : A -> Prop) : Prop :=
  match find t key with Some a => next a | None => False end.

Lemma lookup_found t key next : lookup t key next -> exists a, find t key = Some a /\ next a.
Proof. unfold lookup. destruct (find t key); [eauto | easy]. Qed.

Lemma find_drop t key k : find (drop t key) k = if Pos.eqb k key then None else find t k.
Proof.
  induction t as [|[k' a] rest shorter]; cbn; [now destruct (Pos.eqb k key)|].
  destruct (Pos.eqb_spec key k') as [<-|other]; cbn; rewrite shorter.
  - now destruct (Pos.eqb k key).
  - destruct (Pos.eqb_spec k k'), (Pos.eqb_spec k key); congruence.
Qed.

Lemma find_put t key a k : find (put t key a) k = if Pos.eqb k key then Some a else find t k.
Proof. cbn. rewrite find_drop. now destruct (Pos.eqb k key). Qed.

Lemma find_in t key a : find t key = Some a -> In (key, a) t.
Proof.
  induction t as [|[k b] rest shorter]; cbn; [easy|].
  destruct (Pos.eqb_spec key k); [left; congruence | auto].
Qed.

Lemma each_holds t P last : each t P last -> (forall k a, find t k = Some a -> P k a) /\ last.
Proof.
  induction t as [|[k b] rest shorter]; cbn; [easy|].
  intros [head [others holds]%shorter]. split; [|assumption].
  intros k' a. destruct (Pos.eqb_spec k' k); [congruence | apply others].
Qed.

End Table.

Lemma find_map {A B} (f : positive -> A -> B) t key :
  find (map_table f t) key = option_map (f key) (find t key).
Proof.
  induction t as [|[k a] rest shorter]; cbn; [reflexivity|].
  now destruct (Pos.eqb_spec key k) as [->|].
Qed.
