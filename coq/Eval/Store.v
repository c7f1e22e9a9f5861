(** The evaluator's memory. Whatever it allows, the real memory allows. Not trusted. *)
From Coq Require Import ZArith Bool List Lia ZifyBool FMapPositive.
From Certgen Require Import C.Syntax C.Memory C.Semantics Eval.Domain Eval.Items Eval.Blocks.
Import ListNotations.
Local Open Scope Z_scope.

Record heap (A : Type) := Regions { next_region : positive; regions : PositiveMap.t (region A) }.
Arguments Regions {A}. Arguments next_region {A}. Arguments regions {A}.

Section Store.
Context {A : Type}.

Definition find_region (h : heap A) (b : positive) := PositiveMap.find b (regions h).

Definition set_region (h : heap A) (b : positive) (r : region A) : heap A :=
  Regions (next_region h) (PositiveMap.add b r (regions h)).

Definition drop_region (h : heap A) (b : positive) : heap A :=
  Regions (next_region h) (PositiveMap.remove b (regions h)).

Definition heap_allocate (h : heap A) (k : storage) (bytes : Z) : heap A :=
  Regions (Pos.succ (next_region h)) (regions (set_region h (next_region h) (uniform bytes k []))).

Definition heap_load (h : heap A) (t : scalar) (b : positive) (offset : Z) : option (item A) :=
  do r <- find_region h b; region_load r t offset.

Definition writable (h : heap A) (b : positive) : option (region A) :=
  do r <- find_region h b; match region_kind r with ReadOnly => None | _ => Some r end.

Definition heap_store (h : heap A) t (b : positive) (offset : Z) (v : item A) : option (heap A) :=
  do r <- writable h b; do r' <- region_store r t offset v; Some (set_region h b r').

Definition heap_write (h : heap A) (b : positive) (start bytes : Z)
    (change : region A -> region A) :=
  do r <- writable h b;
  if within (region_size r) start bytes then Some (set_region h b (change r)) else None.

Definition heap_zero (zero : A) (h : heap A) (b : positive) (start bytes : Z) : option (heap A) :=
  heap_write h b start bytes (fun r => region_zero zero r start bytes).

Definition heap_copy (h : heap A) (b : positive) (start : Z) (b' : positive) (from bytes : Z) :=
  do source <- find_region h b';
  if within (region_size source) from bytes
  then heap_write h b start bytes (fun r => region_copy r start source from bytes) else None.

Definition heap_free (h : heap A) (b : positive) : option (heap A) :=
  do r <- find_region h b; match region_kind r with Heap => Some (drop_region h b) | _ => None end.

Definition heap_freeze (h : heap A) (b : positive) : option (heap A) :=
  do r <- find_region h b;
  Some (set_region h b (Region (region_length r) ReadOnly (untouched r) (touched r))).

Definition heap_inside (h : heap A) (b : positive) (offset : Z) : bool :=
  match find_region h b with Some r => within (region_size r) offset 1 | None => false end.

(** [v] is a better description of a cell that is known to hold something. *)
Definition heap_learn (h : heap A) t (b : positive) (offset : Z) (v : item A) : option (heap A) :=
  do r <- find_region h b; Some (set_region h b (region_learn r t offset v)).

Context {V : Type} (denotes : A -> V -> Prop).
Notation related := (stands_for denotes).

Definition regions_hold (h : heap A) (m : memory V) : Prop :=
  forall b, simulates (region_holds denotes) (find_region h b) (blocks m (Zpos b)).

Definition heap_holds (h : heap A) (m : memory V) : Prop :=
  next_block m = Zpos (next_region h) /\ regions_hold h m.

Lemma found_region h m b r : regions_hold h m -> find_region h b = Some r ->
  exists old, blocks m (Zpos b) = Some old /\ region_holds denotes r old.
Proof. intros all found. specialize (all b). now rewrite found in all. Qed.

Lemma set_region_sound h m b r new : heap_holds h m -> region_holds denotes r new ->
  heap_holds (set_region h b r) (set_block m (Zpos b) (Some new)).
Proof.
  intros [next all] holds. split; [assumption|]. intros b'. unfold find_region; cbn.
  destruct (Pos.eqb_spec b' b) as [->|].
  - rewrite PositiveMap.gss. now apply simulates_some.
  - rewrite PositiveMap.gso by assumption. apply all.
Qed.

Lemma drop_region_sound h m b : heap_holds h m ->
  heap_holds (drop_region h b) (set_block m (Zpos b) None).
Proof.
  intros [next all]. split; [assumption|]. intros b'. unfold find_region; cbn.
  destruct (Pos.eqb_spec b' b) as [->|].
  - now rewrite PositiveMap.grs.
  - rewrite PositiveMap.gro by assumption. apply all.
Qed.

Lemma heap_allocate_sound h m k bytes : heap_holds h m ->
  heap_holds (heap_allocate h k bytes) (allocate m k bytes).
Proof.
  intros holds. unfold allocate. rewrite (proj1 holds). split; [cbn; lia|].
  apply (set_region_sound h m); [assumption|]. apply fresh_region_holds. intros q f [].
Qed.

Lemma heap_load_sound h m t b offset : regions_hold h m ->
  simulates related (heap_load h t b offset) (load m t (Zpos b) offset).
Proof.
  intros all. eapply simulates_bind; [apply all|]. intros r old. apply region_load_sound.
Qed.

Lemma writable_sound h m b r :
  heap_holds h m -> writable h b = Some r ->
  exists old,
    region_holds denotes r old /\
    forall start bytes new, within (size old) start bytes = true ->
      write m (Zpos b) start bytes new
      = Some (set_block m (Zpos b) (Some (overwritten old start bytes new))).
Proof.
  intros holds. unfold writable, write.
  destruct (find_region h b) as [r'|] eqn:found; [|discriminate].
  destruct (found_region _ _ _ _ (proj2 holds) found) as (old & -> & same). intros allowed.
  assert (r' = r /\ kind old <> ReadOnly) as [-> changeable]
    by (rewrite <- (proj1 (proj2 same)); destruct (region_kind r'); split; congruence).
  exists old. split; [assumption|]. intros start bytes new ->. now destruct old as [? [] ?].
Qed.

Lemma heap_store_sound h m t b offset a v : heap_holds h m -> related a v ->
  simulates heap_holds (heap_store h t b offset a) (store m t (Zpos b) offset v).
Proof.
  intros holds stored. unfold heap_store, store.
  destruct (writable h b) as [r|] eqn:found; [|exact I].
  destruct (region_store r t offset a) as [r'|] eqn:changed; [|exact I].
  destruct (writable_sound _ _ _ _ holds found) as (old & same & writes).
  destruct (region_store_sound _ _ _ _ _ _ _ _ same stored changed) as (-> & inside & after).
  rewrite writes by assumption. now apply simulates_some, set_region_sound.
Qed.

Lemma heap_write_sound h m b start bytes change new :
  heap_holds h m ->
  (forall r old,
     region_holds denotes r old -> 0 <= start ->
     region_holds denotes (change r) (overwritten old start bytes new)) ->
  simulates heap_holds (heap_write h b start bytes change) (write m (Zpos b) start bytes new).
Proof.
  intros holds changes. unfold heap_write. destruct (writable h b) as [r|] eqn:found; [|exact I].
  destruct (writable_sound _ _ _ _ holds found) as (old & same & writes). rewrite (proj1 same).
  destruct (within _ _ _) eqn:inside; [|exact I]. rewrite writes by assumption.
  apply simulates_some, set_region_sound, changes; auto. unfold within in inside. lia.
Qed.

Lemma heap_zero_sound zero x h m b start bytes : denotes zero x -> heap_holds h m ->
  simulates heap_holds (heap_zero zero h b start bytes) (write m (Zpos b) start bytes (zeros x)).
Proof. intros. apply heap_write_sound; auto using region_zero_sound. Qed.

Lemma heap_copy_sound h m b start b' from bytes :
  heap_holds h m ->
  simulates heap_holds (heap_copy h b start b' from bytes)
    (do copied <- read m (Zpos b') from bytes; write m (Zpos b) start bytes copied).
Proof.
  intros holds. unfold heap_copy, read.
  destruct (find_region h b') as [source|] eqn:found; [|exact I].
  destruct (found_region _ _ _ _ (proj2 holds) found) as (old & -> & same). rewrite (proj1 same).
  destruct (within _ _ _) eqn:inside; [|exact I].
  apply heap_write_sound; auto using region_copy_sound.
Qed.

Lemma heap_free_sound h m b : heap_holds h m ->
  simulates heap_holds (heap_free h b) (free m (Zpos b)).
Proof.
  intros holds. eapply simulates_bind; [apply holds|]. intros r [bytes k c] (_ & -> & _).
  destruct k; try exact I. now apply simulates_some, drop_region_sound.
Qed.

Lemma heap_freeze_sound h m b : heap_holds h m ->
  simulates heap_holds (heap_freeze h b) (freeze m (Zpos b)).
Proof.
  intros holds. eapply simulates_bind; [apply holds|]. intros r old (same_size & _ & all).
  apply simulates_some, set_region_sound; [assumption|]. now do 2 (split; [easy|]).
Qed.

Lemma heap_inside_sound h m b offset :
  regions_hold h m -> heap_inside h b offset = true -> points_inside m (Zpos b) offset = true.
Proof.
  intros holds. unfold heap_inside, points_inside.
  destruct (find_region h b) as [r|] eqn:found; [|discriminate].
  now destruct (found_region _ _ _ _ holds found) as (old & -> & -> & _).
Qed.

Lemma heap_learn_sound h m t b offset a v h' :
  heap_holds h m -> load m t (Zpos b) offset = Some v -> related a v ->
  heap_learn h t b offset a = Some h' ->
  heap_holds h' m.
Proof.
  intros holds loaded known. unfold heap_learn.
  destruct (find_region h b) as [r|] eqn:found; [|discriminate]. intros [= <-].
  destruct (found_region _ _ _ _ (proj2 holds) found) as (old & there & same).
  unfold load in loaded. rewrite there in loaded. destruct (_ && _); [|discriminate].
  destruct (set_region_sound h m b _ old holds (region_learn_sound _ _ _ _ _ _ _ same loaded known))
    as [next all].
  split; [assumption|]. intros b'. specialize (all b'). cbn [blocks set_block] in all.
  destruct (Z.eqb_spec (Zpos b') (Zpos b)) as [->|]; [now rewrite there | assumption].
Qed.

End Store.
