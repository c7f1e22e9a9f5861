(** The part of a call that can be computed with, and the evaluator's start from it.
    Not trusted.

    A statement's call mentions quantified reals and cells. Its outline is a closed term in which
    they are arbitrary. A prover then refines the start with what it knows of them. *)
From Coq Require Import ZArith Bool List Lia FMapPositive.
From Certgen Require Import C.Syntax C.Integers C.Memory C.Semantics Spec.Call.
From Certgen Require Import Eval.Domain Eval.Items Eval.Blocks Eval.Store Eval.Access
  Eval.Expressions.
Import ListNotations.
Local Open Scope Z_scope.

(** * Outlines *)

Definition sketch := item unit.

Definition sketches {V : Type} : sketch -> value V -> Prop := stands_for (fun _ _ => True).

Record segment_outline := SegmentOutline {
  outline_type : scalar; outline_first : Z; outline_stride : Z; outline_count : Z;
  outline_cell : Z -> sketch }.

Record object_outline := ObjectOutline {
  outline_kind : storage; outline_size : Z; outline_segments : list segment_outline }.

Record outline := Outline {
  outline_program : program; outline_setup : stmt; outline_function : ident;
  outline_arguments : list sketch; outline_objects : list object_outline }.

Section Described.
Context {V : Type}.

Inductive segment_described : segment_outline -> segment V -> Prop :=
| describe_segment t from step n outlined cells :
    (forall i, 0 <= i < n -> sketches (outlined i) (cells i)) ->
    segment_described (SegmentOutline t from step n outlined) (Segment t from step n cells).

Inductive object_described : object_outline -> object V -> Prop :=
| describe_object k bytes outlined parts : Forall2 segment_described outlined parts ->
    object_described (ObjectOutline k bytes outlined) (Object k bytes parts).

Inductive described : outline -> call V -> Prop :=
| describe_call p setup f sketched arguments outlined objects :
    Forall2 sketches sketched arguments -> Forall2 object_described outlined objects ->
    described (Outline p setup f sketched outlined) (Call p setup f arguments objects).

End Described.

(** * Inferring an outline *)

Ltac closed term := match term with context [?x] => is_var x; fail 1 | _ => idtac end.

Ltac without_lets term :=
  match term with
  | context [?x] => let _ := match goal with _ => is_var x end in
                    let unfolded := eval cbv delta [x] in term in without_lets unfolded
  | _ => term
  end.

(** The sketch of [cells i] for [0 <= i < n]. An unknown integer gets the range of the first of
    C's types that the hypotheses put it in. *)
Ltac sketch_cells cells n :=
  let within t integers :=
    let low := eval compute in (int_min t) in let high := eval compute in (int_max t) in
    let _ := match goal with
             | _ => assert_succeeds (assert (forall i, 0 <= i < n -> low <= integers i <= high)
                      by (intros; cbv beta; solve [auto | lia]))
             end in
    constr:(fun _ : Z => @Range unit low high) in
  let sure term := match goal with _ => closed term end in
  match eval cbv beta in cells with
  | fun i => Vreal _ => constr:(fun _ : Z => Real tt)
  | fun i => Vnull => constr:(fun _ : Z => @Null unit)
  | fun i => Vint (@?z i) => let _ := sure z in constr:(fun i : Z => @Known unit (z i))
  | fun i => Vint (@?z i) => within Boolean z
  | fun i => Vint (@?z i) => within I8 z
  | fun i => Vint (@?z i) => within U8 z
  | fun i => Vint (@?z i) => within I16 z
  | fun i => Vint (@?z i) => within U16 z
  | fun i => Vint (@?z i) => within I32 z
  | fun i => Vint (@?z i) => within U32 z
  | fun i => Vint (@?z i) => within I64 z
  | fun i => Vint (@?z i) => within U64 z
  | fun i => Vfunction ?f => let _ := sure f in constr:(fun _ : Z => @FunctionPointer unit f)
  | fun i => Vpointer (@?b i) (@?offset i) =>
      let _ := sure (b, offset) in
      constr:(fun i : Z => match b i with Zpos p => @Pointer unit p (offset i) | _ => Opaque end)
  | _ => constr:(fun _ : Z => @Opaque unit)
  end.

Ltac map_list T f items :=
  lazymatch eval hnf in items with
  | [] => constr:(@nil T)
  | ?x :: ?rest => let y := f x in let others := map_list T f rest in constr:(y :: others)
  end.

Ltac outline_segment s :=
  lazymatch eval hnf in s with
  | Segment ?t ?from ?step ?n ?cells =>
      let outlined := sketch_cells cells n in constr:(SegmentOutline t from step n outlined)
  end.

Ltac outline_object o :=
  lazymatch eval hnf in o with
  | Object ?k ?bytes ?parts =>
      let outlined := map_list segment_outline outline_segment parts in
      constr:(ObjectOutline k bytes outlined)
  end.

Ltac outline_argument v :=
  let cells := sketch_cells (fun _ : Z => v) 1 in eval cbv beta iota in (cells 0).

(** The outline of the call [c]. *)
Ltac outline_of c :=
  let c := without_lets c in
  lazymatch eval hnf in c with
  | Call ?p ?setup ?f ?arguments ?objects =>
      let sketched := map_list sketch outline_argument arguments in
      let outlined := map_list object_outline outline_object objects in
      eval cbv beta in (Outline p setup f sketched outlined)
  end.

Lemma sketches_pointer {V : Type} b offset :
  @sketches V match b with Zpos p => Pointer p offset | _ => Opaque end (Vpointer b offset).
Proof. destruct b; constructor. Qed.

Ltac describe_value :=
  cbv beta; first [ apply sketches_pointer | constructor; solve [exact I | auto | lia] ].

(** Proves [described o c], for the [o] that [outline_of c] gives. *)
Ltac describe :=
  apply describe_call; repeat (apply Forall2_nil || apply Forall2_cons);
  first [ apply describe_object; repeat (apply Forall2_nil || apply Forall2_cons);
          apply describe_segment; intros; describe_value
        | describe_value ].

(** * States as a contract sees them *)

Record snapshot (A : Type) := Snapshot { snapshot_locals : locals A; snapshot_heap : heap A }.
Arguments Snapshot {A}. Arguments snapshot_locals {A}. Arguments snapshot_heap {A}.

Record start (A : Type) := Start_at {
  start_program : program; start_setup : stmt; start_function : ident;
  start_arguments : list (item A); start_heap : heap A }.
Arguments Start_at {A}. Arguments start_program {A}. Arguments start_setup {A}.
Arguments start_function {A}. Arguments start_arguments {A}. Arguments start_heap {A}.

Section Start.
Context {A : Type}.

Definition fetch_item (h : heap A) (t : scalar) (address : option (item A)) : option (item A) :=
  do pointer <- address; load_item t h pointer.

Fixpoint locate_item (s : snapshot A) (p : place) : option (item A) :=
  match p with
  | Start b => match b with Zpos b => Some (Pointer b 0) | _ => None end
  | Held x => PositiveMap.find x (snapshot_locals s)
  | Plus base bytes =>
      match option_map widen (locate_item s base) with
      | Some (Pointer b offset) => Some (Pointer b (offset + bytes))
      | _ => None
      end
  | Follow base => fetch_item (snapshot_heap s) Tpointer (locate_item s base)
  end.

Definition known_real (v : option (item A)) : option A :=
  match v with Some (Real a) => Some a | _ => None end.

Definition known_int (v : option (item A)) : option Z :=
  match option_map widen v with Some (Known z) => Some z | _ => None end.

Definition read_real (s : snapshot A) (t : precision) (p : place) : option A :=
  known_real (fetch_item (snapshot_heap s) (Treal t) (locate_item s p)).

Definition read_int (s : snapshot A) (t : int_type) (p : place) : option Z :=
  known_int (fetch_item (snapshot_heap s) (Tint t) (locate_item s p)).

Definition held_real (s : snapshot A) (x : ident) : option A :=
  known_real (PositiveMap.find x (snapshot_locals s)).

Definition held_int (s : snapshot A) (x : ident) : option Z :=
  known_int (PositiveMap.find x (snapshot_locals s)).

(** * The start *)

Definition item_of (any : A) (s : sketch) : item A :=
  narrow match s with
         | Known z => Known z | Range low high => Range low high | Real _ => Real any | Null => Null
         | Pointer b offset => Pointer b offset | FunctionPointer f => FunctionPointer f
         | _ => Opaque
         end.

Fixpoint outlined_cell (all : list segment_outline) (t : scalar) (offset : Z) : option sketch :=
  match all with
  | [] => None
  | SegmentOutline t' from step n cells :: rest =>
      if scalar_eqb t t' then
        let i := (offset - from) / step in
        if (offset =? from + step * i) && (0 <=? i) && (i <? n)
        then Some (cells i) else outlined_cell rest t offset
      else outlined_cell rest t offset
  end.

Definition outlined_word (any : A) (all : list segment_outline) (q : positive) : list (fact A) :=
  flat_map
    (fun t =>
       flat_map
         (fun k =>
            match outlined_cell all t (address q k) with
            | Some s => [Fact k t (item_of any s)]
            | None => []
            end)
         (aligned_bytes t))
    (map outline_type all).

Definition outlined_region (any : A) (o : object_outline) : region A :=
  Region (byte_count_of (outline_size o)) (outline_kind o)
    (outlined_word any (outline_segments o)) (PositiveMap.empty _).

Definition outlined_heap (any : A) (objects : list object_outline) : heap A :=
  fold_left (fun h o => Regions (Pos.succ (next_region h))
                          (PositiveMap.add (next_region h) (outlined_region any o) (regions h)))
    objects (Regions 1 (PositiveMap.empty _)).

Definition prepare (D : domain A) (o : outline) : start A :=
  Start_at (outline_program o) (outline_setup o) (outline_function o)
    (map (item_of (dom_any D)) (outline_arguments o))
    (outlined_heap (dom_any D) (outline_objects o)).

Definition entry_snapshot (st : start A) : snapshot A :=
  Snapshot (PositiveMap.empty _) (start_heap st).

Fixpoint replace_nth (k : nat) (new : item A) (items : list (item A)) : list (item A) :=
  match items, k with
  | [], _ => []
  | _ :: rest, O => new :: rest
  | old :: rest, S k => old :: replace_nth k new rest
  end.

(** Argument [k], counted from 0, is a real that [a] denotes. *)
Definition with_argument (st : start A) (k : nat) (a : A) : start A :=
  Start_at (start_program st) (start_setup st) (start_function st)
    (replace_nth k (Real a) (start_arguments st)) (start_heap st).

(** The real at [p] on entry is one that [a] denotes. Fails if no real is known to be there. *)
Definition learn (st : start A) (t : precision) (p : place) (a : A) : option (start A) :=
  match option_map widen (locate_item (entry_snapshot st) p) with
  | Some (Pointer b offset) =>
      do _ <- known_real (heap_load (start_heap st) (Treal t) b offset);
      option_map
        (Start_at (start_program st) (start_setup st) (start_function st) (start_arguments st))
        (heap_learn (start_heap st) (Treal t) b offset (Real a))
  | _ => None
  end.

(** * Soundness *)

Context {V : Type} (denotes : A -> V -> Prop).
Notation related := (stands_for denotes).

Definition shows (a : snapshot A) (s : scene V) : Prop :=
  locals_hold denotes (snapshot_locals a) (scene_regs s) /\
  heap_holds denotes (snapshot_heap a) (scene_mem s).

Record starts (st : start A) (c : call V) : Prop := {
  same_program : start_program st = call_program c;
  same_setup : start_setup st = call_setup c;
  same_function : start_function st = call_function c;
  arguments_hold : Forall2 related (start_arguments st) (call_arguments c);
  objects_hold : heap_holds denotes (start_heap st) (memory_of (call_objects c)) }.

Lemma fetch_item_sound h m t a v : heap_holds denotes h m -> simulates related a v ->
  simulates related (fetch_item h t a) (fetch m t v).
Proof.
  intros holds both. eapply simulates_bind; [exact both|]. intros pointer u.
  apply load_item_sound, holds.
Qed.

Lemma widened_sound a v : simulates related a v -> simulates related (option_map widen a) v.
Proof. destruct a; [|easy]. intros (u & -> & both). now apply simulates_some, widen_sound. Qed.

Lemma locate_item_sound a s p : shows a s -> simulates related (locate_item a p) (locate s p).
Proof.
  intros [registers_hold memory_holds]. induction p as [b|x|base located bytes|base located]; cbn.
  - destruct b; try exact I. apply simulates_some; constructor.
  - apply registers_hold.
  - eapply simulates_bind; [exact (widened_sound _ _ located)|]. intros ? ? []; try exact I.
    apply simulates_some; constructor.
  - now apply fetch_item_sound.
Qed.

Lemma known_real_sound s p a v x :
  simulates related a v -> known_real a = Some x -> denotes x (as_real s p v).
Proof. destruct a; [|discriminate]. now intros (? & -> & []) [= <-]. Qed.

Lemma known_int_sound s p a v z : simulates related a v -> known_int a = Some z -> as_int s p v = z.
Proof.
  intros both%widened_sound. unfold known_int. destruct (option_map widen a); [|discriminate].
  destruct both as (? & -> & []); now intros [= <-].
Qed.

Lemma read_real_sound a s t p x : shows a s -> read_real a t p = Some x ->
  denotes x (real_at s t p).
Proof. intros shown. apply known_real_sound, fetch_item_sound, locate_item_sound; apply shown. Qed.

Lemma read_int_sound a s t p z : shows a s -> read_int a t p = Some z -> int_at s t p = z.
Proof. intros shown. apply known_int_sound, fetch_item_sound, locate_item_sound; apply shown. Qed.

Lemma held_real_sound a s name x : shows a s -> held_real a name = Some x ->
  denotes x (real_in s name).
Proof. intros shown. apply known_real_sound, shown. Qed.

Lemma held_int_sound a s name z : shows a s -> held_int a name = Some z -> int_in s name = z.
Proof. intros shown. apply known_int_sound, shown. Qed.

Lemma entry_snapshot_sound st c j :
  starts st c -> shows (entry_snapshot st) (on_entry j (call_objects c)).
Proof. intros started. split; [apply no_locals_hold | apply started]. Qed.

Section Arbitrary.
Context (any : A) (any_denotes : forall x, denotes any x).

Lemma item_of_sound s v : sketches s v -> related (item_of any s) v.
Proof. intros both. apply narrow_sound. destruct both; now constructor. Qed.

Lemma outlined_cell_sound outlined (parts : list (segment V)) t offset :
  Forall2 segment_described outlined parts ->
  simulates sketches (outlined_cell outlined t offset) (segment_contents parts t offset).
Proof.
  induction 1 as [|? ? ? ? [t' from step n ? ? cells_sketched] _ others]; [exact I|].
  cbn [outlined_cell segment_contents cell_type first stride count cell].
  destruct (scalar_eqb t t'); [cbn [andb] | assumption].
  destruct (_ && _) eqn:inside; [|assumption]. apply simulates_some, cells_sketched. lia.
Qed.

Lemma outlined_region_sound o (object : object V) :
  object_described o object -> region_holds denotes (outlined_region any o) (block_of object).
Proof.
  intros [k bytes outlined parts all]. apply fresh_region_holds.
  intros q f (t & _ & (i & fits & listed)%in_flat_map)%in_flat_map.
  cbn [outline_segments] in listed.
  pose proof (outlined_cell_sound _ _ t (address q i) all) as found.
  destruct (outlined_cell _ _ _); [|contradiction]. destruct listed as [<-|[]].
  split; [now apply placed_in|]. intros _ _. destruct found as (v & found & sketched).
  exists v. rewrite address_add. split; [exact found | now apply item_of_sound].
Qed.

Lemma outlined_heap_sound outlined : forall objects : list (object V),
  Forall2 object_described outlined objects ->
  heap_holds denotes (outlined_heap any outlined) (memory_of objects).
Proof.
  induction outlined as [|o outlined earlier] using rev_ind; intros objects all.
  - inversion all. split; [reflexivity|]. intros b. now destruct b.
  - apply Forall2_app_inv_l in all as (before & last & [next others]%earlier & one & ->).
    inversion one as [|? object ? ? last_described none]; subst. inversion none; subst.
    unfold outlined_heap. rewrite fold_left_app. fold (outlined_heap any outlined).
    cbn [next_block memory_of] in next.
    split; [cbn [next_block memory_of]; rewrite app_length; cbn; lia|].
    intros b. specialize (others b). unfold find_region in *.
    cbn [fold_left regions blocks memory_of Z.ltb Z.compare] in *.
    destruct (Pos.eq_dec b (next_region (outlined_heap any outlined))) as [->|].
    + rewrite PositiveMap.gss, nth_error_app2 by lia. replace (_ - length before)%nat with O by lia.
      now apply simulates_some, outlined_region_sound.
    + rewrite PositiveMap.gso by assumption. destruct (PositiveMap.find _ _); [|exact I].
      rewrite nth_error_app1; [assumption|]. apply nth_error_Some. intros missing.
      rewrite missing in others. now destruct others as (? & ? & _).
Qed.

End Arbitrary.

Theorem prepare_sound D arith w o c : sound D arith w denotes -> described o c ->
  starts (prepare D o) c.
Proof.
  intros laws [p setup f sketched arguments outlined objects each all]. split; try reflexivity; cbn.
  - induction each; constructor; [apply item_of_sound; [apply laws|] |]; assumption.
  - apply outlined_heap_sound; [apply laws | assumption].
Qed.

Theorem with_argument_sound st c k a x :
  starts st c -> nth_error (call_arguments c) k = Some (Vreal x) -> denotes a x ->
  starts (with_argument st k a) c.
Proof.
  intros [? ? ? each ?] there known. split; try assumption. cbn. revert k there.
  induction each; intros [|k] there; try discriminate; constructor; auto.
  injection there as ->. now constructor.
Qed.

Theorem learn_sound st c j t p a st' :
  starts st c -> denotes a (real_at (on_entry j (call_objects c)) t p) ->
  learn st t p a = Some st' ->
  starts st' c.
Proof.
  intros started.
  pose proof (locate_item_sound _ _ p (entry_snapshot_sound _ _ j started)) as located.
  apply widened_sound in located. unfold learn, real_at.
  destruct (option_map widen _); [|discriminate].
  destruct located as (? & -> & [| | | |b offset| | | |]); try discriminate.
  destruct started as [? ? ? ? holds].
  pose proof (heap_load_sound _ _ _ (Treal t) b offset (proj2 holds)) as loaded.
  destruct (heap_load _ _ _ _); [|discriminate]. destruct loaded as (v & loaded & old).
  cbn [fetch scene_mem on_entry]. rewrite loaded. destruct old; try discriminate. intros known.
  cbn [known_real]. destruct (heap_learn _ _ _ _ _) eqn:learnt; [|discriminate]. intros [= <-].
  split; try assumption. eapply heap_learn_sound; try eassumption. now constructor.
Qed.

End Start.
