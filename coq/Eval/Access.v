(** Loads and stores through an item. For a [Near] pointer they do what [Store] does, with
    primitive integers for the address. Not trusted. *)
From Coq Require Import ZArith Bool List Lia Uint63 ZifyBool ZifyUint63 FMapPositive.
From Certgen Require Import C.Syntax C.Memory C.Semantics Numbers.Primitive.
From Certgen Require Import Eval.Domain Eval.Items Eval.Blocks Eval.Store.
Import ListNotations.

(** * Maps, at a key that is given as a primitive integer *)

Section Maps.
Context {T : Type}.
Local Open Scope uint63_scope.

Definition key_of (q : int) : positive := Z.to_pos (unsigned q).

Fixpoint find_at (q : int) (m : PositiveMap.t T) : option T :=
  match m with
  | PositiveMap.Leaf _ => None
  | PositiveMap.Node even here odd =>
      if q =? 1 then here else find_at (q >> 1) (if q land 1 =? 0 then even else odd)
  end.

Fixpoint add_at (q : int) (v : T) (m : PositiveMap.t T) : PositiveMap.t T :=
  match m with
  | PositiveMap.Leaf _ => PositiveMap.add (key_of q) v m
  | PositiveMap.Node even here odd =>
      if q =? 1 then PositiveMap.Node even (Some v) odd
      else if q land 1 =? 0 then PositiveMap.Node (add_at (q >> 1) v even) here odd
      else PositiveMap.Node even here (add_at (q >> 1) v odd)
  end.

Lemma key_of_spec q p : to_Z q = Zpos p -> key_of q = p.
Proof. unfold key_of. rewrite unsigned_spec. now intros ->. Qed.

Lemma key_step q p : to_Z q = Zpos p ->
  match p with
  | xH => (q =? 1) = true
  | xO half => (q =? 1) = false /\ (q land 1 =? 0) = true /\ to_Z (q >> 1) = Zpos half
  | xI half => (q =? 1) = false /\ (q land 1 =? 0) = false /\ to_Z (q >> 1) = Zpos half
  end.
Proof.
  intros value. pose proof (masked q 1 1 ltac:(easy) eq_refl) as parity.
  pose proof (lsr_spec q 1) as halved. change (2 ^ to_Z 1)%Z with 2%Z in halved.
  change (2 ^ 1)%Z with 2%Z in parity. generalize dependent (q land 1).
  generalize dependent (q >> 1).
  destruct p; intros; Z.div_mod_to_equations; lia.
Qed.

Lemma find_at_spec m : forall q p, to_Z q = Zpos p -> find_at q m = PositiveMap.find p m.
Proof.
  induction m as [|even below here odd above]; intros q p step; [now destruct p|].
  apply key_step in step. cbn [find_at].
  destruct p; [destruct step as (-> & -> & half)..|now rewrite step]; cbn; auto.
Qed.

Lemma add_at_spec v m : forall q p, to_Z q = Zpos p -> add_at q v m = PositiveMap.add p v m.
Proof.
  induction m as [|even below here odd above]; intros q p step; cbn [add_at].
  - now rewrite (key_of_spec _ _ step).
  - apply key_step in step.
    destruct p; [destruct step as (-> & -> & half)..|now rewrite step]; cbn; f_equal; auto.
Qed.

End Maps.

(** * Words *)

Section Access.
Context {A : Type}.
Local Open Scope uint63_scope.

(** What [word_and_byte] gives for a [Near] pointer. *)
Definition word_number (at_ : int) : int := (at_ - near_origin + 8) >> 3.

Definition byte_number (at_ : int) : Z := if at_ land 7 =? 0 then 0%Z else unsigned (at_ land 7).

Definition lies_in (r : region A) (bytes at_ : int) : bool :=
  if near_origin <=? at_
  then at_ - near_origin + bytes <=? quick_length (region_length r) else false.

Definition word_at (r : region A) (q : int) : list (fact A) :=
  match find_at q (touched r) with Some facts => facts | None => untouched r (key_of q) end.

Definition load_item (t : scalar) : heap A -> item A -> option (item A) :=
  let bytes := of_Z (size_of t) in
  fun h address =>
    match address with
    | Near b at_ =>
        do r <- find_region h b;
        if lies_in r bytes at_ then look_up (word_at r (word_number at_)) t (byte_number at_)
        else None
    | Pointer b offset => heap_load h t b offset
    | _ => None
    end.

Definition store_item (t : scalar) : heap A -> item A -> item A -> option (heap A) :=
  let bytes := of_Z (size_of t) in
  let alone := (size_of t =? 8)%Z in
  let places := aligned_bytes t in
  fun h address v =>
    match address with
    | Near b at_ =>
        do r <- writable h b;
        let q := word_number at_ in
        let k := byte_number at_ in
        if existsb (Z.eqb k) places && lies_in r bytes at_ then
          let others := if alone then [] else filter (clear_of k (size_of t)) (word_at r q) in
          Some (set_region h b (with_touched r (add_at q (Fact k t v :: others) (touched r))))
        else None
    | Pointer b offset => heap_store h t b offset v
    | _ => None
    end.

Lemma lies_in_sound r t at_ :
  is_near at_ -> lies_in r (of_Z (size_of t)) at_ = true ->
  let offset := (to_Z at_ - to_Z near_origin)%Z in
  (size_of t + offset <=? region_size r)%Z = true /\
  exists q, to_Z (word_number at_) = Zpos q /\ word_and_byte offset = Some (q, byte_number at_).
Proof.
  unfold is_near, lies_in, region_size, near_origin. intros near.
  destruct (_ <=? at_) eqn:natural; [|discriminate]. intros inside. split.
  - pose proof (quick_length_sound (region_length r)).
    assert (0 < size_of t <= 16)%Z by now destruct t as [[]|[]|]. lia.
  - assert (byte : byte_number at_ = (to_Z at_ mod 8)%Z).
    { unfold byte_number. change 8%Z with (2 ^ 3)%Z. rewrite <- (masked at_ 7 3) by easy.
      destruct (_ =? 0) eqn:zero; [now rewrite (eqb_correct _ _ zero)|apply unsigned_spec]. }
    assert (word : to_Z (word_number at_) = ((to_Z at_ - to_Z near_origin + 8) / 8)%Z).
    { unfold word_number, near_origin. rewrite lsr_spec. f_equal. clear -near natural. lia. }
    exists (Z.to_pos (to_Z (word_number at_))). rewrite byte, word. clear byte word inside.
    apply leb_spec in natural. unfold near_origin.
    change (to_Z 1099511627776) with 1099511627776%Z in *.
    generalize dependent (to_Z at_). intros z _ natural.
    split; [|apply word_and_byte_complete; unfold address]; Z.div_mod_to_equations; lia.
Qed.

Lemma word_at_spec r q p : to_Z q = Zpos p -> word_at r q = word r p.
Proof.
  intros same. unfold word_at, word. now rewrite (find_at_spec _ _ _ same), (key_of_spec _ _ same).
Qed.

Context {V : Type} (denotes : A -> V -> Prop).
Notation related := (stands_for denotes).

Lemma load_item_sound t h m address u : regions_hold denotes h m -> related address u ->
  simulates related (load_item t h address)
    match u with Vpointer b offset => load m t b offset | _ => None end.
Proof.
  intros holds [| | | |b offset| | | |b at_ near]; try exact I; [now apply heap_load_sound|].
  generalize (heap_load_sound denotes h m t b (to_Z at_ - to_Z near_origin) holds).
  unfold load_item, heap_load, region_load. destruct (find_region h b) as [r|]; [|easy].
  destruct (lies_in _ _ _) eqn:inside; [|easy].
  destruct (lies_in_sound _ _ _ near inside) as (-> & q & number & ->).
  now rewrite (word_at_spec _ _ _ number).
Qed.

Lemma store_item_sound t h m address u a v :
  heap_holds denotes h m -> related address u -> related a v ->
  simulates (heap_holds denotes) (store_item t h address a)
    match u with Vpointer b offset => store m t b offset v | _ => None end.
Proof.
  intros holds [| | | |b offset| | | |b at_ near] stored; try exact I;
    [now apply heap_store_sound|].
  generalize (heap_store_sound denotes h m t b (to_Z at_ - to_Z near_origin) a v holds stored).
  unfold store_item, heap_store, region_store, placed. destruct (writable h b) as [r|]; [|easy].
  destruct (lies_in _ _ _) eqn:inside; [|now rewrite andb_false_r].
  destruct (lies_in_sound _ _ _ near inside) as (-> & q & number & ->).
  rewrite (word_at_spec _ _ _ number), (add_at_spec _ _ _ _ number).
  now destruct (existsb _ _).
Qed.

End Access.
