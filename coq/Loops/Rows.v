(** Regions of many blocks: the rows that a loop allocates, and those of a parameter.
    Not trusted. *)
From Coq Require Import ZArith List Lia.
From Certgen Require Import C.Syntax C.Memory C.Semantics Spec.Call Spec.Copies.
From Certgen Require Import Loops.Table Loops.Layout Loops.Regions Loops.Operations.
From Certgen Require Import Loops.Continuations Loops.Effects Loops.Scenes.
Import ListNotations.
Local Open Scope Z_scope.

Section Generic.
Context {V : Type} {M : mode V}.
Notation entries := (@entries V).
Notation view := (@view V).
Notation region := (@region V).

(** * Rows that a loop allocates *)

Definition no_rows (shape : list Z) : view := Seen shape (fun _ => None).

(** [new] has one axis less than [old], and becomes its part [k]. *)
Definition with_row (k : Z) (new old : view) : view :=
  Seen (shape old) (fun index =>
    match index with
    | i :: rest => when (i = k) (content new rest) (content old index)
    | [] => None
    end).

Definition adopted (k : Z) (new r : region) : region :=
  Region (with_row k (directory new) (directory r)) (duration r) (bytes r) (layouts r)
    (map_table (fun array v =>
       match find (views new) array with Some u => with_row k u v | None => v end) (views r)).

Lemma adopted_lies k new r count row n :
  outer r = count :: outer new -> lies (adopted k new r) row n ->
  exists i rest, row = i :: rest /\ (i = k /\ lies new rest n \/ i <> k /\ lies r row n).
Proof.
  unfold lies, outer. cbn. intros ->. destruct row as [|i rest]; [easy|]. intros [[? ?] listed].
  exists i, rest. split; [reflexivity|]. revert listed. cbn. apply when_cases; auto.
Qed.

Section Adopted.
Variables (k count : Z) (new r : region).
Hypothesis axes : outer r = count :: outer new.
Hypothesis shapes : forall array v, find (views r) array = Some v ->
  lookup (views new) array (fun u => shape v = count :: shape u).

Lemma adopted_holds i rest b :
  (duration r, bytes r, layouts r) = (duration new, bytes new, layouts new) ->
  i = k /\ region_holds new rest b \/ i <> k /\ region_holds r (i :: rest) b ->
  region_holds (adopted k new r) (i :: rest) b.
Proof.
  intros [= lasts sized laid] either.
  split; cbn [adopted duration bytes layouts];
    try (destruct either as [[_ []]|[_ []]]; [now rewrite ?lasts, ?sized, ?laid | assumption]).
  intros array l v' found_l. cbn [adopted views layouts] in *. rewrite find_map.
  change (outer (adopted k new r)) with (outer r).
  destruct (find (views r) array) as [v|] eqn:found_v; [|easy].
  destruct (lookup_found _ _ _ (shapes _ _ found_v)) as (u & found_u & deeper). rewrite found_u.
  intros [= <-] [|i' index] in_shape here; [now rewrite axes in here|].
  cbn [with_row shape content] in *.
  assert (i' = i) as -> by (rewrite axes in here; now injection here).
  destruct either as [[-> [_ _ _ _ hold]]|[differ [_ _ _ _ hold]]].
  - rewrite when_true, axes, deeper in * by reflexivity. rewrite laid in found_l.
    apply (hold _ _ _ found_l found_u); [apply in_shape | now injection here].
  - rewrite when_false by assumption. now apply (hold _ _ _ found_l found_v).
Qed.

End Adopted.

Section Rules.
Variables (w : world V) (p : program) (j : junk V) (at_ : point) (claim : scene V -> Prop).
Variable todo : list (@frame V).

Notation goes_well := (proceeds w p j at_ claim todo Normal).

(** Adds a region that has no rows yet. *)
Theorem expect key axes size all (shapes : table (list Z)) a :
  goes_well (with_region a key
    (Region (no_rows axes) Heap size all (map_table (fun _ => no_rows) shapes))) ->
  goes_well a.
Proof.
  intros later s (? & ? & ?). apply later. split; [assumption|]. split; [|assumption].
  apply (put_holds _ (mem s)); [assumption | lia | | now intros ? ? []].
  intros. split; [reflexivity | now intros ? []].
Qed.

(** Makes the region [fresh] part [k] of the region [key]. *)
Theorem adopt key fresh k a :
  lookup (regions a) fresh (fun new => lookup (drop (regions a) fresh) key (fun r =>
    match outer r with
    | count :: inner =>
        computed ((inner, duration r, layouts r) = (outer new, duration new, layouts new)) /\
        bytes r = bytes new /\
        each (views r)
          (fun array v => lookup (views new) array (fun u => computed (shape v = count :: shape u)))
          (goes_well (with_regions a (put (drop (regions a) fresh) key (adopted k new r))))
    | [] => False
    end)) ->
  goes_well a.
Proof.
  intros (new & found_new & (r & found & checked)%lookup_found)%lookup_found s (? & holds & ?).
  destruct (outer r) as [|count inner] eqn:axes; [easy|].
  destruct checked as ([= -> lasts laid] & sized & [shapes later]%each_holds).
  rewrite find_drop in found. destruct (Pos.eqb_spec key fresh) as [|differ]; [easy|].
  pose proof (distinct _ _ holds) as apart.
  apply later. split; [assumption|]. split; [|assumption].
  apply (put_holds _ (mem s)); [now apply (drop_holds _ (mem s)) | lia | |].
  - intros other_key other row n not_own. rewrite find_drop.
    destruct (Pos.eqb_spec other_key fresh); [easy|]. intros also placed. split; [reflexivity|].
    intros row' (i & rest & -> & [[_ too]|[_ too]])%(adopted_lies _ _ _ _ _ _ axes).
    + now destruct (apart _ _ _ _ _ _ _ also found_new placed too).
    + now destruct (apart _ _ _ _ _ _ _ also found placed too).
  - intros row n (i & rest & -> & either)%(adopted_lies _ _ _ _ _ _ axes). split.
    + destruct either as [[? (? & b & ? & ?)%(live _ _ holds _ _ _ _ found_new)]
                         |[? (? & b & ? & ?)%(live _ _ holds _ _ _ _ found)]].
      all: split; [assumption|]; exists b; split; [assumption|].
      all: apply (adopted_holds k count); auto; congruence.
    + intros row' (i' & rest' & -> & other)%(adopted_lies _ _ _ _ _ _ axes).
      destruct either as [[-> placed]|[_ placed]], other as [[-> too]|[_ too]].
      * now destruct (apart _ _ _ _ _ _ _ found_new found_new placed too) as [_ <-].
      * now destruct (apart _ _ _ _ _ _ _ found found_new too placed).
      * now destruct (apart _ _ _ _ _ _ _ found found_new placed too).
      * now destruct (apart _ _ _ _ _ _ _ found found placed too).
Qed.

End Rules.

(** * Rows on entry *)

(** The objects [copies group_size group_row], indexed in [group_shape]. *)
Record group := Group { group_shape : list Z; group_size : Z; group_row : Z -> object V }.

Definition rows_of (first : Z) (g : group) : region :=
  let axes := group_shape g in
  let model := region_of 1 (group_row g 0) in
  Region (Seen axes (fun row => Some (Vpointer (first + flat axes row) 0)))
    (duration model) (bytes model) (layouts model)
    (map_table (fun array l => Seen (axes ++ [length l]) (fun index =>
       do v <- find (views (region_of 1 (group_row g (flat axes (leading axes index))))) array;
       content v (trailing axes index))) (layouts model)).

Fixpoint with_groups key (first : Z) (groups : list group) (all : table region) : table region :=
  match groups with
  | [] => all
  | g :: rest =>
      with_groups (Pos.succ key) (first + Z.max 0 (group_size g)) rest
        (put all key (rows_of first g))
  end.

Fixpoint followed_by (before : list (object V)) (groups : list group) : list (object V) :=
  match groups with
  | [] => before
  | g :: rest => before ++ followed_by (copies (group_size g) (group_row g)) rest
  end.

Fixpoint well_grouped (groups : list group) : Prop :=
  match groups with
  | [] => True
  | g :: rest =>
      let outline i := with_views (region_of 1 (group_row g i)) [] in
      (volume (group_shape g) <= group_size g /\ True) /\ computed (outline = fun _ => outline 0) /\
      well_laid (outline 0) /\ well_grouped rest
  end.

Lemma trailing_shape axes inner : trailing axes (axes ++ inner) = inner.
Proof. now induction axes. Qed.

Lemma row_of_group_holds first g row :
  let outline i := with_views (region_of 1 (group_row g i)) [] in
  outline (flat (group_shape g) row) = outline 0 -> well_laid (outline 0) ->
  region_holds (rows_of first g) row (block_of (group_row g (flat (group_shape g) row))).
Proof.
  intros outline alike laid. rewrite <- alike in laid.
  destruct (object_holds 1 _ laid) as [? ? ? ? hold]. injection alike as lasts sized placed.
  split; cbn [rows_of region_of duration bytes layouts] in *;
    rewrite <- ?lasts, <- ?sized, <- ?placed;
    try assumption.
  intros array l v found_l. cbn [rows_of views]. rewrite find_map.
  cbn [rows_of layouts] in found_l. rewrite found_l. cbn [region_of layouts] in found_l.
  rewrite <- placed in found_l. change (outer (rows_of first g)) with (group_shape g).
  intros [= <-] index in_shape%(inside_trailing (group_shape g)) here.
  unfold position. cbn [shape content] in *. rewrite trailing_shape, here in *.
  specialize (hold array l). cbn [region_of layouts views] in *. rewrite !find_map in *.
  destruct (find (numbered 1 (segments (group_row g (flat _ row)))) array) as [s|]; [|easy].
  injection found_l as <-.
  exact (hold _ eq_refl eq_refl _ in_shape eq_refl).
Qed.

Lemma copies_length {A} count (copy : Z -> A) :
  Z.of_nat (List.length (copies count copy)) = Z.max 0 count.
Proof. unfold copies. rewrite map_length, seq_length. lia. Qed.

Lemma nth_copy {A} count (copy : Z -> A) i :
  0 <= i < count -> nth_error (copies count copy) (Z.to_nat i) = Some (copy i).
Proof.
  intros range. unfold copies. rewrite (map_nth_error _ _ _ (d := Z.to_nat i)).
  - now rewrite Z2Nat.id.
  - rewrite (nth_error_nth' _ O), seq_nth by (rewrite ?seq_length; lia). reflexivity.
Qed.

Lemma group_holds all objects key g :
  memory_holds all (memory_of objects) -> well_grouped [g] ->
  memory_holds (put all key (rows_of (Z.of_nat (List.length objects) + 1) g))
               (memory_of (objects ++ copies (group_size g) (group_row g))).
Proof.
  intros holds ([enough _] & alike & laid & _).
  pose proof (copies_length (group_size g) (group_row g)) as added.
  apply (put_holds _ (memory_of objects)); [assumption | cbn; rewrite app_length; lia | |].
  - intros k other row n _ found [below _]%(live _ _ holds _ _ _ _ found). cbn in below. split.
    + cbn. destruct (Z.ltb_spec 0 n); [|reflexivity]. now rewrite nth_error_app1 by lia.
    + intros row' [range%flat_bounds [= <-]]. cbn in range. lia.
  - intros row n [in_axes [= <-]]. pose proof (flat_bounds _ _ in_axes) as range.
    cbn in range. split.
    + split; cbn [memory_of next_block blocks]; [rewrite app_length; lia|].
      rewrite (proj2 (Z.ltb_lt _ _)), nth_error_app2 by lia.
      replace (_ - _)%nat with (Z.to_nat (flat (group_shape g) row)) by lia.
      rewrite nth_copy by lia.
      eexists. split; [reflexivity|]. apply row_of_group_holds; [|assumption].
      exact (f_equal (fun f => f _) alike).
    + intros row' [also [= equal]]. apply (flat_injective _ _ _ in_axes also). cbn. lia.
Qed.

Lemma followed_by_app before more groups :
  followed_by (before ++ more) groups = before ++ followed_by more groups.
Proof. destruct groups; cbn; now rewrite ?app_assoc. Qed.

Theorem entry_shows_rows j lone groups :
  let key := Pos.of_succ_nat (List.length lone) in
  well_placed (regions_of lone) /\ well_grouped groups ->
  shows [] (with_groups key (Zpos key) groups (regions_of lone))
    (on_entry j (followed_by lone groups)).
Proof.
  intros key [holds%objects_hold grouped]. split; [easy|]. cbn [on_entry scene_mem].
  replace (Zpos key) with (Z.of_nat (List.length lone) + 1) by lia. clearbody key.
  revert key holds. generalize (regions_of lone). revert lone.
  induction groups as [|g rest shorter]; intros lone all key holds; [assumption|].
  destruct grouped as (? & ? & ? & others). cbn [with_groups followed_by].
  rewrite <- followed_by_app.
  replace (_ + Z.max 0 _) with
    (Z.of_nat (List.length (lone ++ copies (group_size g) (group_row g))) + 1)
    by (rewrite app_length, Nat2Z.inj_add, copies_length; lia).
  now apply shorter, group_holds.
Qed.

End Generic.
