(** Symbolic memory: each block is a few arrays, and each array is a function of its index.
    Not trusted. A description may leave out any block and any cell. *)
From Coq Require Import ZArith Reals List Bool Lia Classical.
From Certgen Require Import C.Syntax C.Integers C.Memory Loops.Table Loops.Layout.
Import ListNotations.
Local Open Scope Z_scope.

Definition when {A} (P : Prop) (yes no : A) : A :=
  if ClassicalDedekindReals.sig_not_dec P then yes else no.

Lemma when_true {A} (P : Prop) (yes no : A) : P -> when P yes no = yes.
Proof. unfold when. now destruct ClassicalDedekindReals.sig_not_dec. Qed.

Lemma when_false {A} (P : Prop) (yes no : A) : ~ P -> when P yes no = no.
Proof. unfold when. now destruct ClassicalDedekindReals.sig_not_dec. Qed.

Lemma when_cases {A} (Q : A -> Prop) (P : Prop) yes no :
  (P -> Q yes) -> (~ P -> Q no) -> Q (when P yes no).
Proof. intros. destruct (classic P); [rewrite when_true | rewrite when_false]; auto. Qed.

Section Generic.
Context {V : Type}.

(** [None] where nothing is known. *)
Definition entries := list Z -> option (value V).

Record view := Seen { shape : list Z; content : entries }.

(** A layout and a view with the same key make an array. *)
Record region := Region {
  number : Z; duration : storage; bytes : Z; layouts : table layout; views : table view }.

Definition with_views (r : region) (new : table view) : region :=
  Region (number r) (duration r) (bytes r) (layouts r) new.

Definition view_holds (held : contents V) (l : layout) (v : view) : Prop :=
  forall index, inside (shape v) index ->
    flat (shape v) index < length l /\
    forall x, content v index = Some x ->
      held (element l) (address l (flat (shape v) index)) = Some x.

Definition views_hold (held : contents V) (all : table layout) (seen : table view) : Prop :=
  forall key l v, find all key = Some l -> find seen key = Some v -> view_holds held l v.

Record region_holds (r : region) (b : block V) : Prop := {
  same_size : size b = bytes r;
  same_kind : kind b = duration r;
  is_tidy : tidy (layouts r) = true;
  all_fit : forall key l, find (layouts r) key = Some l -> fits_in (bytes r) l;
  all_hold : views_hold (cells b) (layouts r) (views r) }.

Record memory_holds (all : table region) (m : memory V) : Prop := {
  live : forall key r, find all key = Some r ->
    number r < next_block m /\ exists b, blocks m (number r) = Some b /\ region_holds r b;
  distinct : forall k k' r r',
    find all k = Some r -> find all k' = Some r' -> number r = number r' -> k = k' }.

(** * Changing one block *)

Lemma put_holds all m m' key r b :
  memory_holds all m ->
  (forall k other, find all k = Some other -> number other = number r -> k = key) ->
  (forall n, n <> number r -> blocks m' n = blocks m n) -> next_block m <= next_block m' ->
  number r < next_block m' -> blocks m' (number r) = Some b -> region_holds r b ->
  memory_holds (put all key r) m'.
Proof.
  intros [old_live old_distinct] alone elsewhere grows below here holds. split.
  - intros k other. rewrite find_put. destruct (Pos.eqb_spec k key).
    + intros [= <-]. eauto.
    + intros found. destruct (old_live _ _ found) as [? ?].
      rewrite elsewhere by eauto. split; [lia | assumption].
  - intros k k' a a'. rewrite !find_put.
    destruct (Pos.eqb_spec k key) as [->|], (Pos.eqb_spec k' key) as [->|]; eauto.
    + intros [= <-] found equal. symmetry. eauto.
    + intros found [= <-]. eauto.
Qed.

Lemma replace_holds all m key r r' b :
  memory_holds all m -> find all key = Some r -> number r' = number r -> region_holds r' b ->
  memory_holds (put all key r') (set_block m (number r) (Some b)).
Proof.
  intros holds found same new. apply (put_holds all m _ key r' b); cbn; rewrite ?same; try easy.
  - intros k other ? ?. eapply distinct; eauto.
  - now intros n ->%Z.eqb_neq.
  - eapply live; eauto.
  - now rewrite Z.eqb_refl.
Qed.

Lemma redescribe_holds all m key r r' :
  memory_holds all m -> find all key = Some r -> number r' = number r ->
  (forall b, region_holds r b -> region_holds r' b) -> memory_holds (put all key r') m.
Proof.
  intros holds found same weaker. destruct (live _ _ holds _ _ found) as (? & b & ? & ?).
  apply (put_holds all m m key r' b); rewrite ?same; auto; try easy.
  intros k other ? ?. eapply distinct; eauto.
Qed.

Lemma allocate_holds all m key k n :
  memory_holds all m ->
  memory_holds (put all key (Region (next_block m) k n [] [])) (allocate m k n).
Proof.
  intros holds. eapply put_holds with (m := m); cbn; try easy; try lia.
  - intros k' other [? _]%(live _ _ holds). lia.
  - now intros n' ->%Z.eqb_neq.
  - now rewrite Z.eqb_refl.
  - now split.
Qed.

Lemma drop_holds all m key r :
  memory_holds all m -> find all key = Some r ->
  memory_holds (drop all key) (set_block m (number r) None).
Proof.
  intros holds found. split.
  - intros k other. rewrite find_drop. destruct (Pos.eqb_spec k key) as [|differ]; [easy|].
    intros also. cbn. destruct (Z.eqb_spec (number other) (number r)).
    + destruct differ. eapply distinct; eauto.
    + eapply live; eauto.
  - intros k k' a a'. rewrite !find_drop.
    destruct (Pos.eqb k key), (Pos.eqb k' key); try easy. eapply distinct; eauto.
Qed.

Definition writable (r : region) : bool := match duration r with ReadOnly => false | _ => true end.

Lemma write_holds all m key r from count new seen :
  memory_holds all m -> find all key = Some r -> writable r = true ->
  within (bytes r) from count = true ->
  (forall old, views_hold old (layouts r) (views r) ->
     views_hold (overwrite old from count new) (layouts r) seen) ->
  exists m', write m (number r) from count new = Some m' /\
             memory_holds (put all key (with_views r seen)) m'.
Proof.
  intros holds found can_write in_block changed.
  destruct (live _ _ holds _ _ found) as (_ & [n k old] & here & [size_is kind_is ? ? ?]).
  cbn in *. subst n k. unfold write. rewrite here. unfold writable in can_write.
  eexists. split.
  - cbn. rewrite in_block. destruct (duration r) eqn:lasts at 1; [reflexivity.. | ].
    now rewrite lasts in can_write.
  - apply replace_holds; auto. split; cbn; auto.
Qed.

(** * One cell *)

Lemma scalar_eqb_true a b : scalar_eqb a b = true -> a = b.
Proof.
  destruct a, b; cbn; try easy; intros equal; f_equal.
  - now apply internal_int_type_dec_bl.
  - now apply internal_precision_dec_bl.
Qed.

Lemma scalar_eqb_refl a : scalar_eqb a a = true.
Proof. now destruct a as [[]|[]|]. Qed.

Section Cell.
Variables (all : table region) (m : memory V) (key array : positive).
Variables (r : region) (l : layout) (v : view) (index : list Z).
Hypothesis holds : memory_holds all m.
Hypothesis found : find all key = Some r.
Hypothesis found_layout : find (layouts r) array = Some l.
Hypothesis found_view : find (views r) array = Some v.
Hypothesis in_shape : inside (shape v) index.

Let offset := address l (flat (shape v) index).

Lemma cell_placed :
  0 <= flat (shape v) index < length l /\
  within (bytes r) offset (size_of (element l)) = true /\ aligned (element l) offset = true.
Proof.
  destruct (live _ _ holds _ _ found) as (_ & b & _ & [_ _ neat fitting seen]).
  destruct (seen _ _ _ found_layout found_view _ in_shape) as [below _].
  pose proof (flat_bounds _ _ in_shape). pose proof (tidy_regular _ _ _ neat found_layout).
  split; [lia|]. split; [apply cell_within; eauto; lia | now apply regular_meaning].
Qed.

Lemma load_cell x : content v index = Some x -> load m (element l) (number r) offset = Some x.
Proof.
  destruct (live _ _ holds _ _ found) as (_ & b & here & [size_is _ _ _ seen]).
  unfold load. rewrite here, size_is. destruct cell_placed as (_ & -> & ->).
  now apply (seen _ _ _ found_layout found_view).
Qed.

Definition stored (x : value V) : region :=
  with_views r (put (views r) array
    (Seen (shape v) (fun other => when (same_index index other) (Some x) (content v other)))).

Lemma overwrite_elsewhere (old new : contents V) from count t at_ :
  at_ + size_of t <= from \/ from + count <= at_ -> overwrite old from count new t at_ = old t at_.
Proof.
  intros apart. pose proof (size_positive t). unfold overwrite.
  destruct (Z.leb_spec from at_), (Z.leb_spec (at_ + size_of t) (from + count)),
    (Z.leb_spec (at_ + size_of t) from), (Z.leb_spec (from + count) at_); cbn; easy || lia.
Qed.

Lemma store_cell x : writable r = true ->
  exists m', store m (element l) (number r) offset x = Some m' /\
             memory_holds (put all key (stored x)) m'.
Proof.
  intros can_write. destruct cell_placed as (in_array & in_block & is_aligned).
  assert (neat : tidy (layouts r) = true)
    by now destruct (live _ _ holds _ _ found) as (_ & ? & _ & []).
  unfold store. rewrite is_aligned. apply write_holds; auto.
  intros old seen array' l' v' found_l'. rewrite find_put.
  destruct (Pos.eqb_spec array' array) as [->|other].
  - intros [= <-] other in_other. assert (l' = l) as -> by congruence. cbn in *.
    destruct (seen _ _ _ found_layout found_view _ in_other) as [below known].
    split; [assumption|]. pose proof (flat_bounds _ _ in_other).
    intros y. apply when_cases; rewrite same_index_iff.
    + intros <- [= <-]. unfold overwrite, only. fold offset.
      now rewrite !Z.leb_refl, scalar_eqb_refl.
    + intros differ. rewrite overwrite_elsewhere; [apply known|].
      eapply (tidy_disjoint _ _ _ l l); eauto; [lia|].
      right. intros equal. symmetry in equal. apply flat_injective in equal; auto.
  - intros found_v' other' in_other.
    destruct (seen _ _ _ found_l' found_v' _ in_other) as [below known].
    split; [assumption|]. pose proof (flat_bounds _ _ in_other).
    rewrite overwrite_elsewhere; [exact known|]. eapply (tidy_disjoint _ _ _ l' l); eauto. lia.
Qed.

End Cell.

(** * A range of bytes *)

(** The view after [count] bytes from [from] on have been replaced by [fresh]. *)
Definition overwritten (from count : Z) (fresh : layout -> view -> entries) (l : layout) (v : view)
    : view :=
  Seen (shape v) (fun index =>
    let at_ := address l (flat (shape v) index) in
    when (from <= at_ /\ at_ + width l <= from + count) (fresh l v index)
      (when (at_ + width l <= from \/ from + count <= at_) (content v index) None)).

Definition range_written (r : region) (from count : Z) (fresh : layout -> view -> entries)
    : region :=
  with_views r (map_table (fun key v =>
    match find (layouts r) key with Some l => overwritten from count fresh l v | None => v end)
    (views r)).

Lemma within_true limit from count :
  0 <= from /\ 0 <= count /\ from + count <= limit -> within limit from count = true.
Proof. unfold within. rewrite !andb_true_iff, !Z.leb_le. tauto. Qed.

Lemma write_range all m key r from count new fresh :
  memory_holds all m -> find all key = Some r -> writable r = true ->
  0 <= from /\ 0 <= count /\ from + count <= bytes r ->
  (forall l v index x, fresh l v index = Some x ->
     new (element l) (address l (flat (shape v) index) - from) = Some x) ->
  exists m', write m (number r) from count new = Some m' /\
             memory_holds (put all key (range_written r from count fresh)) m'.
Proof.
  intros holds found can_write in_block%within_true is_fresh. apply write_holds; auto.
  intros old seen array l v' found_layout. rewrite find_map, found_layout.
  destruct (find (views r) array) as [v|] eqn:found_view; [|easy]. intros [= <-] index in_shape.
  destruct (seen _ _ _ found_layout found_view _ in_shape) as [below known].
  split; [assumption|]. intros x. cbn. apply when_cases.
  - intros [after%Z.leb_le before%Z.leb_le]. unfold overwrite, width in *.
    rewrite after, before. apply is_fresh.
  - intros _. apply when_cases; [|easy]. intros apart. rewrite overwrite_elsewhere; auto.
Qed.

End Generic.
