(** What the evaluator knows of one block of memory: for each word of 8 bytes, a short list of
    facts. A [long double] spans two words, and is never known. Not trusted. *)
From Coq Require Import ZArith Bool List Lia ZifyBool FMapPositive.
From Coq Require Uint63.
From Certgen Require Import C.Syntax C.Integers C.Memory C.Semantics Eval.Domain Eval.Items.
Import ListNotations.
Local Open Scope Z_scope.

(** A read of this type, this many bytes into the word, gives this item. *)
Record fact (A : Type) := Fact { fact_offset : Z; fact_type : scalar; fact_item : item A }.
Arguments Fact {A}. Arguments fact_offset {A}. Arguments fact_type {A}. Arguments fact_item {A}.

(** A size in bytes, with a lower bound that is quick to compare with. *)
Record byte_count := ByteCount {
  exact_length : Z;
  quick_length : Uint63.int;
  quick_length_sound : Uint63.to_Z quick_length <= Z.max 0 exact_length }.

Lemma truncated_length bytes : Uint63.to_Z (Uint63.of_Z (Z.max 0 bytes)) <= Z.max 0 bytes.
Proof. rewrite Uint63.of_Z_spec. apply Z.mod_le; [lia|reflexivity]. Qed.

Definition byte_count_of (bytes : Z) : byte_count := ByteCount bytes _ (truncated_length bytes).

(** [untouched] gives the words that are not in [touched], so a large array costs nothing. *)
Record region (A : Type) := Region {
  region_length : byte_count;
  region_kind : storage;
  untouched : positive -> list (fact A);
  touched : PositiveMap.t (list (fact A)) }.
Arguments Region {A}. Arguments region_length {A}. Arguments region_kind {A}.
Arguments untouched {A}. Arguments touched {A}.

Definition region_size {A : Type} (r : region A) : Z := exact_length (region_length r).

(** * Addresses *)

(** Words are numbered from 1. *)
Definition address (q : positive) (k : Z) : Z := 8 * (Zpos q - 1) + k.

Definition word_and_byte (offset : Z) : option (positive * Z) :=
  match 8 + offset with
  | Zpos q~0~0~0 => Some (q, 0) | Zpos q~0~0~1 => Some (q, 1)
  | Zpos q~0~1~0 => Some (q, 2) | Zpos q~0~1~1 => Some (q, 3)
  | Zpos q~1~0~0 => Some (q, 4) | Zpos q~1~0~1 => Some (q, 5)
  | Zpos q~1~1~0 => Some (q, 6) | Zpos q~1~1~1 => Some (q, 7)
  | _ => None
  end.

Lemma word_and_byte_spec offset q k : word_and_byte offset = Some (q, k) -> offset = address q k.
Proof.
  unfold word_and_byte, address. destruct (8 + offset) as [|p|] eqn:shifted; try discriminate.
  do 3 (destruct p as [p|p|]; try discriminate); intros [= <- <-]; lia.
Qed.

Lemma word_and_byte_complete offset q k :
  0 <= k < 8 -> offset = address q k -> word_and_byte offset = Some (q, k).
Proof.
  intros byte ->. unfold word_and_byte, address.
  replace (8 + _) with (k + 8 * Zpos q) by lia.
  assert (cases : In k [0; 1; 2; 3; 4; 5; 6; 7]) by (cbn; lia).
  now repeat (destruct cases as [<-|cases]; [reflexivity|]).
Qed.

Definition aligned_bytes (t : scalar) : list Z :=
  match size_of t with
  | 8 => [0] | 4 => [0; 4] | 2 => [0; 2; 4; 6] | 1 => [0; 1; 2; 3; 4; 5; 6; 7] | _ => []
  end.

Definition placed (t : scalar) (k : Z) : bool := existsb (Z.eqb k) (aligned_bytes t).

Lemma placed_in t k : In k (aligned_bytes t) -> placed t k = true.
Proof. intros listed. apply existsb_exists. exists k. split; [assumption | apply Z.eqb_refl]. Qed.

Lemma placed_spec t k q : placed t k = true ->
  0 <= k /\ 0 < size_of t /\ k + size_of t <= 8 /\ aligned t (address q k) = true.
Proof.
  unfold placed, aligned_bytes, aligned, address.
  assert (sizes : In (size_of t) [1; 2; 4; 8; 16]) by (destruct t as [[]|[]|]; cbn; tauto).
  rewrite Z.eqb_eq.
  destruct sizes as [<-|[<-|[<-|[<-|[<-|[]]]]]]; cbn [existsb]; Z.div_mod_to_equations; lia.
Qed.

Lemma scalar_eqb_eq s t : scalar_eqb s t = true <-> s = t.
Proof. destruct s as [[]|[]|], t as [[]|[]|]; cbn; split; congruence. Qed.

Section Blocks.
Context {A : Type}.

(** * Operations *)

Definition word (r : region A) (q : positive) : list (fact A) :=
  match PositiveMap.find q (touched r) with Some facts => facts | None => untouched r q end.

Definition with_touched (r : region A) (words : PositiveMap.t (list (fact A))) : region A :=
  Region (region_length r) (region_kind r) (untouched r) words.

Definition set_word (r : region A) (q : positive) (facts : list (fact A)) : region A :=
  with_touched r (PositiveMap.add q facts (touched r)).

Definition uniform (bytes : Z) (k : storage) (facts : list (fact A)) : region A :=
  Region (byte_count_of bytes) k (fun _ => facts) (PositiveMap.empty _).

Fixpoint look_up (facts : list (fact A)) (t : scalar) (k : Z) : option (item A) :=
  match facts with
  | [] => None
  | Fact k' t' v :: rest =>
      if k' =? k then if scalar_eqb t' t then Some v else look_up rest t k else look_up rest t k
  end.

Definition region_load (r : region A) (t : scalar) (offset : Z) : option (item A) :=
  if size_of t + offset <=? region_size r
  then do (q, k) <- word_and_byte offset; look_up (word r q) t k else None.

(** [start] counts from the word's first byte. *)
Definition clear_of (start bytes : Z) (f : fact A) : bool :=
  (fact_offset f + size_of (fact_type f) <=? start) || (start + bytes <=? fact_offset f).

Definition covered_by (start bytes : Z) (f : fact A) : bool :=
  placed (fact_type f) (fact_offset f) && (start <=? fact_offset f)
  && (fact_offset f + size_of (fact_type f) <=? start + bytes).

Definition region_store (r : region A) (t : scalar) (offset : Z) (v : item A) : option (region A) :=
  do (q, k) <- word_and_byte offset;
  if placed t k && (size_of t + offset <=? region_size r)
  then Some (set_word r q
         (Fact k t v :: if size_of t =? 8 then [] else filter (clear_of k (size_of t)) (word r q)))
  else None.

(** Records one more thing that is true of the block as it is. *)
Definition region_learn (r : region A) (t : scalar) (offset : Z) (v : item A) : region A :=
  match word_and_byte offset with
  | Some (q, k) => if placed t k then set_word r q (Fact k t v :: word r q) else r
  | None => r
  end.

Definition set_words (r : region A) (first : Z) (new : positive -> list (fact A)) : N -> region A :=
  N.peano_rect _ r (fun i r' => let q := Z.to_pos (first + Z.of_N i) in set_word r' q (new q)).

Definition region_write (r : region A) (start bytes : Z) (new : positive -> list (fact A)) :=
  set_words r (start / 8 + 1)
    (fun q => let from := start - address q 0 in
              filter (covered_by from bytes) (new q) ++ filter (clear_of from bytes) (word r q))
    (Z.to_N ((start + bytes + 7) / 8 - start / 8)).

Definition zero_word (zero : A) : list (fact A) :=
  flat_map (fun '(t, v) => map (fun k => Fact k t v) (aligned_bytes t))
    ([(Treal Double, Real zero); (Treal Single, Real zero); (Tpointer, Null)]
     ++ map (fun t => (Tint t, Known 0)) [I32; U32; I64; U64; I16; U16; I8; U8; Boolean]).

Definition region_zero (zero : A) (r : region A) (start bytes : Z) : region A :=
  let facts := zero_word zero in
  if (start =? 0) && (bytes =? region_size r) then uniform bytes (region_kind r) facts
  else region_write r start bytes (fun _ => facts).

(** The facts of the word that holds [offset], with their offsets counted from [base]. *)
Definition facts_near (r : region A) (base offset : Z) : list (fact A) :=
  match word_and_byte offset with
  | Some (q, _) =>
      let shift := address q 0 - base in
      map (fun f => Fact (shift + fact_offset f) (fact_type f) (fact_item f)) (word r q)
  | None => []
  end.

Definition region_copy (target : region A) (start : Z) (source : region A) (from bytes : Z) :=
  region_write target start bytes
    (fun q => let base := address q 0 - start + from in
              facts_near source base base ++ facts_near source base (base + 8)).

(** * Soundness *)

Context {V : Type} (denotes : A -> V -> Prop).
Notation related := (stands_for denotes).

(** [f] is true of the word that starts at [base], if it lies between 0 and [limit]. *)
Definition true_of (limit : Z) (c : contents V) (base : Z) (f : fact A) : Prop :=
  0 <= base + fact_offset f -> base + fact_offset f + size_of (fact_type f) <= limit ->
  simulates related (Some (fact_item f)) (c (fact_type f) (base + fact_offset f)).

Definition words_hold (limit : Z) (words : positive -> list (fact A)) (c : contents V) : Prop :=
  forall q f, In f (words q) ->
    placed (fact_type f) (fact_offset f) = true /\ true_of limit c (address q 0) f.

Definition region_holds (r : region A) (b : block V) : Prop :=
  region_size r = size b /\ region_kind r = kind b /\ words_hold (size b) (word r) (cells b).

Lemma word_set r q facts q' :
  word (set_word r q facts) q' = if Pos.eqb q' q then facts else word r q'.
Proof.
  unfold word, set_word; cbn.
  destruct (Pos.eqb_spec q' q) as [->|]; now rewrite ?PositiveMap.gss, ?PositiveMap.gso.
Qed.

Lemma fresh_region_holds bytes k words c :
  words_hold bytes words c ->
  region_holds (Region (byte_count_of bytes) k words (PositiveMap.empty _))
    {| size := bytes; kind := k; cells := c |}.
Proof.
  intros all. do 2 (split; [reflexivity|]). intros q f. unfold word; cbn [touched].
  rewrite PositiveMap.gempty. apply all.
Qed.

Lemma look_up_in facts t k v : look_up facts t k = Some v -> In (Fact k t v) facts.
Proof.
  induction facts as [|[k' t' v'] rest further]; cbn; [discriminate|].
  destruct (Z.eqb_spec k' k) as [->|], (scalar_eqb t' t) eqn:same; auto.
  apply scalar_eqb_eq in same. left. congruence.
Qed.

Lemma address_add q k : address q 0 + k = address q k.
Proof. unfold address. lia. Qed.

Lemma region_load_sound r b t offset :
  region_holds r b ->
  simulates related (region_load r t offset)
    (if within (size b) offset (size_of t) && aligned t offset then cells b t offset else None).
Proof.
  intros (same_size & _ & all). unfold region_load.
  destruct (Z.leb_spec (size_of t + offset) (region_size r)); [|exact I].
  destruct (word_and_byte offset) as [[q k]|] eqn:split; [|exact I].
  destruct (look_up _ _ _) as [v|] eqn:found; [|exact I].
  apply word_and_byte_spec in split as ->. apply look_up_in, all in found as [fits known].
  unfold true_of in known. cbn [fact_offset fact_type fact_item] in *. rewrite address_add in known.
  apply (placed_spec _ _ q) in fits as (? & ? & ? & ->).
  replace (within _ _ _) with true by (unfold within, address in *; lia).
  apply known; unfold address in *; lia.
Qed.

Lemma overwrite_clear limit old start bytes new base f :
  0 < size_of (fact_type f) -> clear_of (start - base) bytes f = true -> true_of limit old base f ->
  true_of limit (overwrite old start bytes new) base f.
Proof.
  unfold clear_of, true_of, overwrite. intros positive clear before low high.
  destruct (_ && _) eqn:inside; [lia|]. replace (_ || _) with true by lia. auto.
Qed.

Lemma overwrite_covered limit old start bytes new base f :
  covered_by (start - base) bytes f = true -> true_of bytes new (base - start) f ->
  true_of limit (overwrite old start bytes new) base f.
Proof.
  unfold covered_by, true_of, overwrite. intros covered fresh _ _.
  replace ((start <=? _) && _) with true by lia.
  replace (base + _ - start) with (base - start + fact_offset f) by lia. apply fresh; lia.
Qed.

Definition overwritten (b : block V) (start bytes : Z) (new : contents V) : block V :=
  {| size := size b; kind := kind b; cells := overwrite (cells b) start bytes new |}.

Lemma survives r b start bytes new q f :
  region_holds r b -> In f (word r q) ->
  clear_of (start - address q 0) bytes f = true \/
    address q 8 <= start \/ start + bytes <= address q 0 ->
  placed (fact_type f) (fact_offset f) = true /\
  true_of (size b) (overwrite (cells b) start bytes new) (address q 0) f.
Proof.
  intros (_ & _ & all) listed apart. destruct (all q f listed) as [fits before].
  split; [assumption|]. apply (placed_spec _ _ q) in fits.
  apply overwrite_clear; [lia | unfold clear_of, address in *; lia | assumption].
Qed.

Lemma region_store_sound r b t offset a v r' :
  region_holds r b -> related a v -> region_store r t offset a = Some r' ->
  aligned t offset = true /\ within (size b) offset (size_of t) = true /\
  region_holds r' (overwritten b offset (size_of t) (only t v)).
Proof.
  intros holds stored. pose proof holds as (same_size & same_kind & _). unfold region_store.
  destruct (word_and_byte offset) as [[q k]|] eqn:split; [|discriminate].
  apply word_and_byte_spec in split as ->.
  destruct (placed t k) eqn:fits; [|discriminate]. pose proof (placed_spec _ _ q fits) as facts.
  destruct (Z.leb_spec (size_of t + address q k) (region_size r)); [|discriminate].
  intros [= <-]. split; [tauto|]. split; [unfold within, address in *; lia|].
  do 2 (split; [assumption|]). intros q' f. rewrite word_set.
  destruct (Pos.eqb_spec q' q) as [->|other]; [intros [<-|older] | intros older].
  - split; [assumption|]. apply overwrite_covered.
    + unfold covered_by, address; cbn [fact_offset fact_type]. lia.
    + intros _ _. unfold only; cbn [fact_type]. rewrite (proj2 (scalar_eqb_eq t t) eq_refl).
      now apply simulates_some.
  - destruct (size_of t =? 8); [contradiction|]. apply filter_In in older as [older clear].
    apply (survives r b); auto. left.
    now replace (address q k - address q 0) with k by (unfold address; lia).
  - apply (survives r b); auto. right. unfold address. lia.
Qed.

Lemma region_learn_sound r b t offset a v :
  region_holds r b -> cells b t offset = Some v -> related a v ->
  region_holds (region_learn r t offset a) b.
Proof.
  intros holds there known. unfold region_learn.
  destruct (word_and_byte offset) as [[q k]|] eqn:split; [|assumption].
  apply word_and_byte_spec in split as ->. destruct (placed t k) eqn:fits; [|assumption].
  destruct holds as (same_size & same_kind & all). do 2 (split; [assumption|]).
  intros q' f. rewrite word_set. destruct (Pos.eqb_spec q' q) as [->|]; [intros [<-|]|]; auto.
  split; [assumption|]. intros _ _. exists v. now rewrite address_add.
Qed.

Lemma set_words_spec r first new count : 0 < first ->
  let r' := set_words r first new count in
  region_size r' = region_size r /\ region_kind r' = region_kind r /\
  forall q,
    word r' q = if (first <=? Zpos q) && (Zpos q <? first + Z.of_N count) then new q else word r q.
Proof.
  intros positive. unfold set_words. induction count as [|count before] using N.peano_ind.
  - repeat split. intros q. now replace (_ && _) with false by lia.
  - rewrite N.peano_rect_succ. destruct before as (same_size & same_kind & words).
    do 2 (split; [assumption|]). intros q. cbv zeta. rewrite word_set, words.
    destruct (Pos.eqb_spec q (Z.to_pos (first + Z.of_N count))) as [last|earlier].
    + replace (_ && _) with true by lia. now rewrite <- last.
    + now replace (Zpos q <? first + Z.of_N (N.succ count))
        with (Zpos q <? first + Z.of_N count) by lia.
Qed.

Lemma region_write_sound r b start bytes words new :
  region_holds r b -> 0 <= start ->
  (forall q f, In f (words q) -> true_of bytes new (address q 0 - start) f) ->
  region_holds (region_write r start bytes words) (overwritten b start bytes new).
Proof.
  intros holds natural fresh. pose proof holds as (same_size & same_kind & _).
  unfold region_write, region_holds.
  match goal with |- context [set_words r ?first ?facts ?count] =>
    destruct (set_words_spec r first facts count) as (-> & -> & written)
  end; [Z.div_mod_to_equations; lia|].
  do 2 (split; [assumption|]). intros q f. rewrite written. clear written.
  destruct (_ && _) eqn:reached.
  - cbv zeta. rewrite in_app_iff, !filter_In. intros [[listed covered]|[older clear]].
    + split; [unfold covered_by in covered; lia | apply overwrite_covered; auto].
    + apply (survives r b); auto.
  - intros older. apply (survives r b); auto. right. unfold address. Z.div_mod_to_equations. lia.
Qed.

Lemma zero_word_sound zero x f : denotes zero x -> In f (zero_word zero) ->
  placed (fact_type f) (fact_offset f) = true /\ forall limit base, true_of limit (zeros x) base f.
Proof.
  intros is_zero listed. apply in_flat_map in listed as ([t v] & typed & listed).
  apply in_map_iff in listed as (k & <- & fits). split; [now apply placed_in|].
  intros limit base _ _. apply simulates_some. cbn in typed.
  repeat (destruct typed as [[= <- <-]|typed]; [now constructor|]). contradiction.
Qed.

Lemma region_zero_sound zero x r b start bytes :
  denotes zero x -> region_holds r b -> 0 <= start ->
  region_holds (region_zero zero r start bytes) (overwritten b start bytes (zeros x)).
Proof.
  intros is_zero holds natural. unfold region_zero. destruct (_ && _) eqn:whole.
  - destruct holds as (same_size & -> & _). replace start with 0 by lia.
    replace bytes with (size b) by lia. apply fresh_region_holds. intros q f listed.
    destruct (zero_word_sound _ _ _ is_zero listed) as [fits zeroed]. split; [assumption|].
    intros low high. unfold overwrite. replace ((0 <=? _) && _) with true by lia.
    exact (zeroed _ _ low high).
  - apply region_write_sound; auto. intros q f listed. now apply (zero_word_sound zero).
Qed.

Lemma facts_near_sound r b base offset f :
  region_holds r b -> In f (facts_near r base offset) -> true_of (size b) (cells b) base f.
Proof.
  intros (_ & _ & all). unfold facts_near.
  destruct (word_and_byte offset) as [[q k]|]; [|contradiction].
  intros (g & <- & listed)%in_map_iff. unfold true_of; cbn [fact_offset fact_type fact_item].
  replace (base + _) with (address q 0 + fact_offset g) by lia. now apply all.
Qed.

Lemma region_copy_sound target b start source b' from bytes :
  region_holds target b -> region_holds source b' -> 0 <= start ->
  within (size b') from bytes = true ->
  region_holds (region_copy target start source from bytes)
    (overwritten b start bytes (fun t offset => cells b' t (from + offset))).
Proof.
  intros holds holds' natural inside. apply region_write_sound; auto. intros q f listed low high.
  assert (copied : true_of (size b') (cells b') (address q 0 - start + from) f)
    by (apply in_app_iff in listed as [listed|listed]; eapply facts_near_sound; eassumption).
  replace (from + _) with (address q 0 - start + from + fact_offset f) by lia.
  unfold within in inside. apply copied; lia.
Qed.

End Blocks.
