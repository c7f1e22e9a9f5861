(** Symbolic memory: each block is a few arrays, and each array is a function of its index.
    Not trusted. A description may leave out any block and any cell.

    A region is one block, or many that are alike, such as the rows of a [double **]. The first
    axes of its arrays then choose the row. *)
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

(** A layout and a view with the same key make an array.
    The directory has a pointer to each row. For one block, it has no axes. *)
Record region := Region {
  directory : view; duration : storage; bytes : Z; layouts : table layout; views : table view }.

Definition single (number : Z) : view := Seen [] (fun _ => Some (Vpointer number 0)).

Definition outer (r : region) : list Z := shape (directory r).

Definition lies (r : region) (row : list Z) (number : Z) : Prop :=
  inside (outer r) row /\ content (directory r) row = Some (Vpointer number 0).

Definition with_views (r : region) (new : table view) : region :=
  Region (directory r) (duration r) (bytes r) (layouts r) new.

Definition with_directory (r : region) (new : entries) : region :=
  Region (Seen (outer r) new) (duration r) (bytes r) (layouts r) (views r).

Definition view_holds (axes row : list Z) (held : contents V) (l : layout) (v : view) : Prop :=
  forall index, inside (shape v) index -> leading axes index = row ->
    position axes (shape v) index < length l /\
    forall x, content v index = Some x ->
      held (element l) (address l (position axes (shape v) index)) = Some x.

Definition views_hold (r : region) (row : list Z) (held : contents V) (seen : table view) : Prop :=
  forall key l v,
    find (layouts r) key = Some l -> find seen key = Some v -> view_holds (outer r) row held l v.

Record region_holds (r : region) (row : list Z) (b : block V) : Prop := {
  same_size : size b = bytes r;
  same_kind : kind b = duration r;
  is_tidy : tidy (layouts r) = true;
  all_fit : forall key l, find (layouts r) key = Some l -> fits_in (bytes r) l;
  all_hold : views_hold r row (cells b) (views r) }.

Definition row_holds (m : memory V) (r : region) (row : list Z) (n : Z) : Prop :=
  n < next_block m /\ exists b, blocks m n = Some b /\ region_holds r row b.

Record memory_holds (all : table region) (m : memory V) : Prop := {
  live : forall key r row n, find all key = Some r -> lies r row n -> row_holds m r row n;
  distinct : forall k k' r r' row row' n, find all k = Some r -> find all k' = Some r' ->
    lies r row n -> lies r' row' n -> k = k' /\ row = row' }.

Lemma lies_once r row n n' : lies r row n -> lies r row n' -> n = n'.
Proof. intros [_ ?] [_ ?]. congruence. Qed.

Lemma lies_alone r row n n' : lies r [] n -> lies r row n' -> row = [].
Proof. unfold lies. now destruct (outer r), row. Qed.

(** * Changing one region *)

Lemma put_holds all m m' key r :
  memory_holds all m -> next_block m <= next_block m' ->
  (forall k other row n, k <> key -> find all k = Some other -> lies other row n ->
     blocks m' n = blocks m n /\ forall row', ~ lies r row' n) ->
  (forall row n, lies r row n ->
     row_holds m' r row n /\ forall row', lies r row' n -> row = row') ->
  memory_holds (put all key r) m'.
Proof.
  intros [old_live old_distinct] grows others own. split.
  - intros k other row n. rewrite find_put. destruct (Pos.eqb_spec k key) as [|differ].
    + now intros [= <-] ?%own.
    + intros found placed. destruct (old_live _ _ _ _ found placed) as [? ?]. unfold row_holds.
      destruct (others _ _ _ _ differ found placed) as [-> _]. split; [lia | assumption].
  - intros k k' a a' row row' n. rewrite !find_put.
    destruct (Pos.eqb_spec k key) as [->|differ], (Pos.eqb_spec k' key) as [->|differ']; eauto.
    + intros [= <-] [= <-] [_ alone]%own. auto.
    + intros [= <-] found placed also. now destruct (proj2 (others _ _ _ _ differ' found also) row).
    + intros found [= <-] placed also.
      now destruct (proj2 (others _ _ _ _ differ found placed) row').
Qed.

(** The region gains no block, and no other region's block changes. *)
Lemma revise_holds all m m' key r r' :
  memory_holds all m -> find all key = Some r -> next_block m' = next_block m ->
  (forall n, (forall row, ~ lies r row n) -> blocks m' n = blocks m n) ->
  (forall row n, lies r' row n -> lies r row n /\
     forall b, blocks m n = Some b -> region_holds r row b ->
       exists b', blocks m' n = Some b' /\ region_holds r' row b') ->
  memory_holds (put all key r') m'.
Proof.
  intros holds found same elsewhere own. apply (put_holds all m); [assumption | lia | |].
  - intros k other row n differ also placed.
    assert (foreign : forall row', ~ lies r row' n).
    { intros row' too. now destruct (distinct _ _ holds _ _ _ _ _ _ _ also found placed too). }
    split; [auto|]. intros row' [too _]%own. now apply foreign in too.
  - intros row n [placed changed]%own.
    destruct (live _ _ holds _ _ _ _ found placed) as (? & b & ? & ?). split.
    + split; [lia | eauto].
    + intros row' [too _]%own. now apply (distinct _ _ holds _ _ _ _ _ _ _ found found placed too).
Qed.

Lemma replace_holds all m key r r' row n new :
  memory_holds all m -> find all key = Some r -> lies r row n ->
  (forall row' n', lies r' row' n' -> lies r row' n') ->
  (lies r' row n -> exists b, new = Some b /\ region_holds r' row b) ->
  (forall row' n' b, lies r row' n' -> row' <> row ->
     region_holds r row' b -> region_holds r' row' b) ->
  memory_holds (put all key r') (set_block m n new).
Proof.
  intros holds found placed fewer here others. apply (revise_holds all m _ key r); try easy; cbn.
  - intros n' foreign. destruct (Z.eqb_spec n' n) as [->|]; [now apply foreign in placed | easy].
  - intros row' n' now_placed. pose proof (fewer _ _ now_placed) as too. split; [assumption|].
    intros b ? ?. destruct (Z.eqb_spec n' n) as [->|differ].
    + destruct (distinct _ _ holds _ _ _ _ _ _ _ found found placed too) as [_ <-]. auto.
    + exists b. split; [assumption|]. apply (others _ n'); auto. intros ->. eauto using lies_once.
Qed.

Lemma redescribe_holds all m key r r' :
  memory_holds all m -> find all key = Some r -> directory r' = directory r ->
  (forall row b, inside (outer r) row -> region_holds r row b -> region_holds r' row b) ->
  memory_holds (put all key r') m.
Proof.
  intros holds found same weaker. apply (revise_holds all m m key r); try easy.
  unfold lies, outer in *. rewrite same. intros row n [? ?]. split; eauto.
Qed.

Lemma allocate_holds all m key k n :
  memory_holds all m ->
  memory_holds (put all key (Region (single (next_block m)) k n [] [])) (allocate m k n).
Proof.
  intros holds. apply (put_holds all m); [assumption | cbn; lia | |].
  - intros k' other row n' _ found [? _]%(live _ _ holds _ _ _ _ found). cbn.
    destruct (Z.eqb_spec n' (next_block m)); [lia|]. split; [easy|]. intros row' [_ [= ?]]. lia.
  - intros [|] n' [? [= <-]]; [|easy]. split; [|now intros [|] []].
    split; cbn; [lia|]. rewrite Z.eqb_refl. eexists. now split.
Qed.

Lemma drop_holds all m m' key :
  memory_holds all m -> next_block m' = next_block m ->
  (forall k r row n, k <> key -> find all k = Some r -> lies r row n -> blocks m' n = blocks m n) ->
  memory_holds (drop all key) m'.
Proof.
  intros holds same others. split.
  - intros k r row n. rewrite find_drop. destruct (Pos.eqb_spec k key); [easy|].
    intros found placed. unfold row_holds. erewrite same, others by eassumption.
    now apply (live _ _ holds k).
  - intros k k' a a' row row' n. rewrite !find_drop.
    destruct (Pos.eqb k key), (Pos.eqb k' key); try easy. now apply (distinct _ _ holds).
Qed.

Lemma release_holds all m key r row n :
  memory_holds all m -> find all key = Some r -> lies r row n ->
  memory_holds (drop all key) (set_block m n None).
Proof.
  intros holds found placed. apply (drop_holds all m); try easy.
  intros k other row' n' differ also too. cbn. destruct (Z.eqb_spec n' n) as [->|]; [|easy].
  now destruct (distinct _ _ holds _ _ _ _ _ _ _ also found too placed).
Qed.

Definition without_row (all : table region) key (r : region) (row : list Z) : table region :=
  match row with
  | [] => drop all key
  | _ => put all key (with_directory r (fun other =>
           when (same_index row other) None (content (directory r) other)))
  end.

Lemma free_holds all m key r row n :
  memory_holds all m -> find all key = Some r -> lies r row n ->
  memory_holds (without_row all key r row) (set_block m n None).
Proof.
  intros holds found placed. destruct row as [|i rest]; [eauto using release_holds|].
  apply (replace_holds all m key r _ (i :: rest)); try assumption.
  - intros row' n' [? listed]. split; [assumption|]. revert listed. cbn -[same_index].
    now apply when_cases.
  - intros [_ listed]. cbn -[same_index] in listed.
    now rewrite when_true in listed by now apply same_index_iff.
  - now intros row' n' b _ _ [].
Qed.

Definition writable (r : region) : bool := match duration r with ReadOnly => false | _ => true end.

Lemma write_holds all m key r row n from count new seen :
  memory_holds all m -> find all key = Some r -> lies r row n -> writable r = true ->
  within (bytes r) from count = true ->
  (forall old, views_hold r row old (views r) ->
     views_hold r row (overwrite old from count new) seen) ->
  (forall row' old, row' <> row -> views_hold r row' old (views r) -> views_hold r row' old seen) ->
  exists m', write m n from count new = Some m' /\
             memory_holds (put all key (with_views r seen)) m'.
Proof.
  intros holds found placed can_write in_block changed others.
  destruct (live _ _ holds _ _ _ _ found placed)
    as (_ & [s k old] & here & [size_is kind_is ? ? ?]).
  cbn in *. subst s k. unfold write. rewrite here. unfold writable in can_write.
  eexists. split.
  - cbn. rewrite in_block. destruct (duration r) eqn:lasts at 1; [reflexivity.. | ].
    now rewrite lasts in can_write.
  - apply (replace_holds all m key r _ row); auto.
    + intros _. eexists. split; [reflexivity|]. split; try easy. now apply changed.
    + intros row' _ b _ ? []. split; try easy. now apply others.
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
Variables (r : region) (l : layout) (v : view) (index : list Z) (n : Z).
Hypothesis holds : memory_holds all m.
Hypothesis found : find all key = Some r.
Hypothesis found_layout : find (layouts r) array = Some l.
Hypothesis found_view : find (views r) array = Some v.
Hypothesis in_shape : inside (shape v) index.

Hypothesis placed : lies r (leading (outer r) index) n.

Let offset := address l (position (outer r) (shape v) index).

Lemma cell_placed :
  0 <= position (outer r) (shape v) index < length l /\
  within (bytes r) offset (size_of (element l)) = true /\ aligned (element l) offset = true.
Proof.
  destruct (live _ _ holds _ _ _ _ found placed) as (_ & b & _ & [_ _ neat fitting seen]).
  destruct (seen _ _ _ found_layout found_view _ in_shape eq_refl) as [below _].
  pose proof (position_nonnegative (outer r) _ _ in_shape).
  pose proof (tidy_regular _ _ _ neat found_layout).
  split; [lia|]. split; [apply cell_within; eauto; lia | now apply regular_meaning].
Qed.

Lemma load_cell x : content v index = Some x -> load m (element l) n offset = Some x.
Proof.
  destruct (live _ _ holds _ _ _ _ found placed) as (_ & b & here & [size_is _ _ _ seen]).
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
  exists m', store m (element l) n offset x = Some m' /\ memory_holds (put all key (stored x)) m'.
Proof.
  intros can_write. destruct cell_placed as (in_array & in_block & is_aligned).
  assert (neat : tidy (layouts r) = true)
    by now destruct (live _ _ holds _ _ _ _ found placed) as (_ & ? & _ & []).
  unfold store. rewrite is_aligned. eapply write_holds; eauto.
  - intros old seen array' l' v' found_l'. rewrite find_put.
    destruct (Pos.eqb_spec array' array) as [->|other].
    + intros [= <-] other in_other in_row. assert (l' = l) as -> by congruence. cbn in *.
      destruct (seen _ _ _ found_layout found_view _ in_other in_row) as [below known].
      split; [assumption|]. pose proof (position_nonnegative (outer r) _ _ in_other).
      intros y. apply when_cases; rewrite same_index_iff.
      * intros <- [= <-]. unfold overwrite, only. fold offset.
        now rewrite !Z.leb_refl, scalar_eqb_refl.
      * intros differ. rewrite overwrite_elsewhere; [apply known|].
        eapply (tidy_disjoint _ _ _ l l); eauto.
        right. intros equal%position_injective; auto.
    + intros found_v' other' in_other in_row.
      destruct (seen _ _ _ found_l' found_v' _ in_other in_row) as [below known].
      split; [assumption|]. pose proof (position_nonnegative (outer r) _ _ in_other).
      rewrite overwrite_elsewhere; [exact known|]. eapply (tidy_disjoint _ _ _ l' l); eauto.
  - intros row old differ seen array' l' v' found_l'. rewrite find_put.
    destruct (Pos.eqb_spec array' array) as [->|]; [|now apply seen].
    intros [= <-] other in_other in_row. cbn. rewrite when_false.
    + now apply (seen _ _ _ found_l' found_view).
    + rewrite same_index_iff. congruence.
Qed.

End Cell.

(** * A range of bytes *)

(** [yes] for the cells of one block. *)
Definition in_row {A} (row index : list Z) (yes no : A) : A :=
  match row with [] => yes | _ => when (same_index row (leading row index)) yes no end.

Lemma in_row_cases {A} (Q : A -> Prop) axes row index yes no : inside axes row ->
  (leading axes index = row -> Q yes) -> (leading axes index <> row -> Q no) ->
  Q (in_row row index yes no).
Proof.
  intros in_axes. replace (leading axes index) with (leading row index).
  - destruct row; [auto|]. intros ? ?. unfold in_row.
    apply when_cases; rewrite same_index_iff; auto.
  - revert row index in_axes. induction axes as [|n axes shorter]; intros [|i row] [|]; try easy.
    intros [_ ?]. cbn. now rewrite shorter.
Qed.

(** The view after [count] bytes of one block, from [from] on, have been replaced by [fresh]. *)
Definition overwritten (axes row : list Z) (from count : Z) (fresh : layout -> view -> entries)
    (l : layout) (v : view) : view :=
  Seen (shape v) (fun index =>
    let at_ := address l (position axes (shape v) index) in
    in_row row index
      (when (from <= at_ /\ at_ + width l <= from + count) (fresh l v index)
         (when (at_ + width l <= from \/ from + count <= at_) (content v index) None))
      (content v index)).

Definition range_written (r : region) (row : list Z) (from count : Z)
    (fresh : layout -> view -> entries) : region :=
  with_views r (map_table (fun key v =>
    match find (layouts r) key with
    | Some l => overwritten (outer r) row from count fresh l v
    | None => v
    end) (views r)).

Lemma within_true limit from count :
  0 <= from /\ 0 <= count /\ from + count <= limit -> within limit from count = true.
Proof. unfold within. rewrite !andb_true_iff, !Z.leb_le. tauto. Qed.

Lemma write_range all m key r row n from count new fresh :
  memory_holds all m -> find all key = Some r -> lies r row n -> writable r = true ->
  0 <= from /\ 0 <= count /\ from + count <= bytes r ->
  (forall l v index x, fresh l v index = Some x ->
     new (element l) (address l (position (outer r) (shape v) index) - from) = Some x) ->
  exists m', write m n from count new = Some m' /\
             memory_holds (put all key (range_written r row from count fresh)) m'.
Proof.
  intros holds found placed can_write in_block%within_true is_fresh.
  eapply write_holds; eauto; [intros old | intros row' old differ].
  all: intros seen array l v' found_layout; rewrite find_map, found_layout.
  all: destruct (find (views r) array) as [v|] eqn:found_view; [|easy].
  all: intros [= <-] index in_shape here.
  all: destruct (seen _ _ _ found_layout found_view _ in_shape here) as [below known].
  all: split; [assumption|]; intros x; cbn.
  all: apply (in_row_cases (fun cell => cell = Some x -> (_ : Prop)) (outer r)); try apply placed.
  2-4: congruence || auto.
  intros _. apply when_cases.
  - intros [after%Z.leb_le before%Z.leb_le]. unfold overwrite, width in *.
    rewrite after, before. apply is_fresh.
  - intros _. apply when_cases; [|easy]. intros apart. rewrite overwrite_elsewhere; auto.
Qed.

End Generic.
