(** The symbolic state on entry, and what a contract reads from a symbolic state. Not trusted. *)
From Coq Require Import ZArith Reals List Bool Lia.
From Certgen Require Import C.Syntax C.Memory C.Semantics Spec.Call.
From Certgen Require Import Loops.Table Loops.Layout Loops.Regions Loops.Operations.
From Certgen Require Import Loops.Expressions Loops.Continuations Loops.Execute.
Import ListNotations.
Local Open Scope Z_scope.

Section Generic.
Context {V : Type} {M : mode V}.
Notation hint := (@hint V).
Notation view := (@view V).
Notation region := (@region V).

Definition layout_of (_ : positive) (s : segment V) : layout :=
  Layout (cell_type s) (first s) (stride s) (count s).

Definition view_of (_ : positive) (s : segment V) : view :=
  Seen [count s] (fun index => match index with [i] => Some (cell s i) | _ => None end).

Definition region_of (key : positive) (o : object V) : region :=
  let all := numbered 1 (segments o) in
  Region (single (Zpos key)) (object_kind o) (object_size o)
         (map_table layout_of all) (map_table view_of all).

Definition regions_of (objects : list (object V)) : table region :=
  map_table region_of (numbered 1 objects).

Definition well_laid (r : region) : Prop :=
  computed (tidy (layouts r) = true) /\ each (layouts r) (fun _ => fits_in (bytes r)) True.

Definition well_placed (all : table region) : Prop := each all (fun _ => well_laid) True.

Lemma segment_found all from key (s : segment V) i :
  tidy (map_table layout_of (numbered from all)) = true -> find (numbered from all) key = Some s ->
  0 <= i < count s -> segment_contents all (cell_type s) (first s + stride s * i) = Some (cell s i).
Proof.
  revert from. induction all as [|head rest shorter]; intros from neat; [easy|].
  cbn [numbered find segment_contents]. destruct (Pos.eqb key from).
  - intros [= ->] range. cbn in neat. rewrite !andb_true_iff in neat.
    destruct neat as [[(_ & positive & _)%regular_meaning _] _]. cbn in positive.
    rewrite Z.add_simpl_l, (Z.mul_comm _ i), Z.div_mul, scalar_eqb_refl by lia.
    now replace (_ && _) with true by lia.
  - intros found range. set (k := (_ - first head) / stride head).
    destruct (_ && _) eqn:hit; [exfalso|].
    + assert (apart : disjoint (layout_of from head) k (layout_of key s) i).
      { apply (tidy_head _ _ _ key _ _ _ neat); [|cbn; lia | easy].
        change (find (map_table layout_of (numbered (Pos.succ from) rest)) key
          = Some (layout_of key s)).
        now rewrite find_map, found. }
      pose proof (size_positive (cell_type s)). pose proof (size_positive (cell_type head)).
      unfold disjoint, address, width in apart. cbn in apart. lia.
    + cbn in neat. apply andb_true_iff in neat. now apply (shorter (Pos.succ from)).
Qed.

Lemma object_holds key o :
  well_laid (region_of key o) -> region_holds (region_of key o) [] (block_of o).
Proof.
  intros [neat [fitting _]%each_holds]. split; try easy.
  intros array l v. cbn. rewrite !find_map. destruct (find _ array) as [s|] eqn:is_segment; [|easy].
  intros [= <-] [= <-] [|i []]; cbn; try easy. intros [range _] _.
  rewrite Z.mul_1_r, Z.add_0_r. split; [lia|]. intros x <-. now apply (segment_found _ 1 array).
Qed.

Lemma objects_hold objects :
  well_placed (regions_of objects) -> memory_holds (regions_of objects) (memory_of objects).
Proof.
  intros [placed _]%each_holds. unfold regions_of in *. split.
  - intros key r row n found. pose proof (placed _ _ found) as laid.
    rewrite find_map in found. destruct (find _ key) as [o|] eqn:is_object; [|easy].
    injection found as <-. apply find_numbered in is_object as [_ is_object].
    assert (Pos.to_nat key - Pos.to_nat 1 < List.length objects)%nat
      by (apply nth_error_Some; congruence).
    intros [alone [= <-]]. destruct row; [|easy].
    split; cbn [memory_of next_block blocks]; [lia|].
    replace (Z.to_nat (Z.pos key - 1)) with (Pos.to_nat key - Pos.to_nat 1)%nat by lia.
    rewrite is_object. eexists. split; [reflexivity | now apply object_holds].
  - intros k k' r r' row row' n. rewrite !find_map. destruct (find _ k), (find _ k'); try easy.
    intros [= <-] [= <-] [? [= <-]] [? [= <-]]. now destruct row, row'.
Qed.

Theorem entry_shows j objects :
  well_placed (regions_of objects) -> shows [] (regions_of objects) (on_entry j objects).
Proof. now split; [|apply objects_hold]. Qed.

Section Reads.
Variables (known : table (value V)) (regions : table region).

Fixpoint check_place (p : place) (hints : list hint) (next : value V -> list hint -> Prop) : Prop :=
  match p with
  | Start b => next (Vpointer b 0) hints
  | Held x => lookup known x (fun v => next v hints)
  | Plus base count => check_place base hints (fun v hints =>
      match v with Vpointer b offset => next (Vpointer b (offset + count)) hints | _ => False end)
  | Follow base => check_place base hints (fun v hints => check_load regions Tpointer v hints next)
  end.

Definition check_read (t : scalar) (p : place) (hints : list hint) (x : value V) : Prop :=
  check_place p hints (fun pointer hints => check_load regions t pointer hints (fun v _ => v = x)).

Variable s : scene V.
Hypothesis shown : shows known regions s.

Lemma check_place_sound p : yields (check_place p) (locate s p).
Proof.
  induction p as [b|x|base inner count|base inner]; intros hints next; cbn; [eauto | | |].
  - intros (v & ?%shown & ?)%lookup_found. eauto.
  - intros ([] & ? & -> & ?)%inner; try easy. eauto.
  - intros (v & ? & -> & checked)%inner. revert checked. apply check_load_sound, shown.
Qed.

Lemma check_read_sound t p hints x :
  check_read t p hints x -> fetch (scene_mem s) t (locate s p) = Some x.
Proof.
  intros (v & ? & -> & checked)%check_place_sound.
  now apply (check_load_sound _ _ (proj2 shown)) in checked as (? & _ & ? & <-).
Qed.

Theorem read_real hints t p x : check_read (Treal t) p hints (Vreal x) -> real_at s t p = x.
Proof. unfold real_at. now intros ->%check_read_sound. Qed.

Theorem read_int hints t p z : check_read (Tint t) p hints (Vint z) -> int_at s t p = z.
Proof. unfold int_at. now intros ->%check_read_sound. Qed.

Theorem held_real x y : lookup known x (fun v => v = Vreal y) -> real_in s x = y.
Proof. unfold real_in. now intros (? & ->%shown & ->)%lookup_found. Qed.

Theorem held_int x z : lookup known x (fun v => v = Vint z) -> int_in s x = z.
Proof. unfold int_in. now intros (? & ->%shown & ->)%lookup_found. Qed.

End Reads.

End Generic.
