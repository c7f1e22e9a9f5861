(** Restating a symbolic state, and the rule that skips all the trips of a loop. Not trusted.

    A summary gives the state at the head of a loop as a function of the trip [k]. It is right if
    one trip leads from its state at [k] to its state at [k + 1]. The loop's test is not special:
    execution goes on from the last state, and finds there that the loop ends. *)
From Coq Require Import ZArith Reals List Bool Lia.
From Certgen Require Import C.Syntax C.Memory C.Semantics Spec.Call.
From Certgen Require Import Loops.Table Loops.Layout Loops.Regions Loops.Operations.
From Certgen Require Import Loops.Expressions Loops.Continuations Loops.Effects.
Import ListNotations.
Local Open Scope Z_scope.

Section Generic.
Context {V : Type} {M : mode V}.
Notation entries := (@entries V).
Notation view := (@view V).
Notation region := (@region V).
Notation frame := (@frame V).
Notation sketch := (@sketch V).

(** * Entailment *)

Definition agrees (given wanted : option (value V)) : Prop :=
  forall x, wanted = Some x -> given = Some x.

Fixpoint every_index (shape : list Z) (P : list Z -> Prop) : Prop :=
  match shape with
  | [] => P []
  | n :: inner => forall i, 0 <= i < n -> every_index inner (fun rest => P (i :: rest))
  end.

Lemma every_index_holds shape P index : every_index shape P -> inside shape index -> P index.
Proof.
  revert P index. induction shape as [|n inner shorter]; intros P [|i rest]; cbn; try easy.
  intros all [? ?]. apply (shorter (fun rest => P (i :: rest))); auto.
Qed.

(** The keys only tell a proof which array this is. *)
Definition refines (key array : positive) (dimensions : list Z) (given wanted : entries) : Prop :=
  every_index dimensions (fun index =>
    0 <= flat dimensions index < volume dimensions -> agrees (given index) (wanted index)).

Lemma refines_itself key array dimensions cells : refines key array dimensions cells cells.
Proof.
  enough (always : forall P : list Z -> Prop, (forall index, P index) -> every_index dimensions P)
    by now apply always.
  induction dimensions; cbn; auto.
Qed.

Definition view_entails (key array : positive) (given wanted : view) : Prop :=
  computed (shape given = shape wanted) /\
  refines key array (shape wanted) (content given) (content wanted).

Definition region_entails (key : positive) (given wanted : region) : Prop :=
  each (views wanted)
    (fun array v => lookup (views given) array (fun u => view_entails key array u v))
    match outer wanted with
    | [] => computed (with_views given [] = with_views wanted [])
    | _ => computed ((duration given, bytes given, layouts given)
                     = (duration wanted, bytes wanted, layouts wanted)) /\
           view_entails key 1 (directory given) (directory wanted)
    end.

Definition entails (given wanted : sketch) : Prop :=
  each (known wanted) (fun x v => lookup (known given) x (fun u => u = v))
    (each (regions wanted)
      (fun key r => lookup (regions given) key (fun u => region_entails key u r))
       (computed (implb (passed wanted) (passed given) = true))).

Lemma view_entails_sound key array given wanted :
  view_entails key array given wanted -> shape given = shape wanted /\
  forall index, inside (shape wanted) index -> agrees (content given index) (content wanted index).
Proof.
  intros [same weaker]. split; [exact same|]. intros index in_shape.
  exact (every_index_holds _ _ _ weaker in_shape (flat_bounds _ _ in_shape)).
Qed.

Lemma region_entails_sound key given wanted row n :
  region_entails key given wanted -> lies wanted row n ->
  lies given row n /\ forall b, region_holds given row b -> region_holds wanted row b.
Proof.
  destruct given as [d k size all seen], wanted as [d' k' size' all' seen'].
  intros [arrays same]%each_holds [in_rows listed]. unfold lies, outer in *. cbn in *.
  assert (alike : (k, size, all) = (k', size', all') /\ shape d = shape d' /\
                  content d row = Some (Vpointer n 0)).
  { destruct (shape d') eqn:axes; [now injection same as -> -> -> ->|]. rewrite <- axes in *.
    destruct same as [? [? weaker]%view_entails_sound]. repeat split; auto. now apply weaker. }
  destruct alike as ([= <- <- <-] & same_axes & ?). rewrite same_axes. split; [easy|].
  intros b [? ? ? ? hold]. split; try assumption.
  intros array l v found_l
    (u & found_u & [same_shape weaker]%view_entails_sound)%arrays%lookup_found.
  intros index in_shape here. pose proof (hold _ _ _ found_l found_u index) as held.
  unfold outer in *. cbn in *. rewrite same_shape, same_axes in held.
  destruct (held in_shape here) as [? is_known]. split; [assumption|].
  intros x ?. now apply is_known, weaker.
Qed.

(** * Changes to a state *)

Inductive change :=
| Holds (x : ident) (v : value V)
| Forget (x : ident)
| Cells (key array : positive) (new : entries -> entries)  (** from the old entries *)
| Blocks (key : positive) (new : entries -> entries).      (** the same, for the directory *)

Definition apply_change (c : change) (a : sketch) : sketch :=
  match c with
  | Holds x v => with_value a x v
  | Forget x => with_known a (drop (known a) x)
  | Cells key array new =>
      match find (regions a) key with
      | Some r => with_region a key (with_views r (map_table (fun k v =>
          if Pos.eqb k array then Seen (shape v) (new (content v)) else v) (views r)))
      | None => a
      end
  | Blocks key new =>
      match find (regions a) key with
      | Some r => with_region a key (with_directory r (new (content (directory r))))
      | None => a
      end
  end.

Fixpoint changed (all : list change) (a : sketch) : sketch :=
  match all with [] => a | c :: rest => changed rest (apply_change c a) end.

(** Witnesses for what a summary leaves open: they are whatever the state has. *)
Definition real_of (cell : option (value V)) : V :=
  match cell with Some (Vreal x) => x | _ => zero_in M end.

Definition number_of (cell : option (value V)) : Z :=
  match cell with Some (Vpointer b _) => b | _ => 0 end.

Definition real_held (a : sketch) (x : ident) : V :=
  match find (known a) x with Some (Vreal y) => y | _ => zero_in M end.

Definition cell_held (a : sketch) (key array : positive) (index : list Z) : V :=
  real_of (do r <- find (regions a) key; do v <- find (views r) array; content v index).

Definition block_held (a : sketch) (key : positive) (row : list Z) : Z :=
  number_of (do r <- find (regions a) key; content (directory r) row).

Definition sampled (guard : list Z -> Prop) (new old : entries) : entries :=
  fun index => when (guard index) (new index) (old index).

Section Rules.
Variables (w : world V) (p : program) (j : junk V) (at_ : point) (claim : scene V -> Prop).
Variable todo : list frame.

Notation goes_well := (proceeds w p j at_ claim todo Normal).

Theorem weaken given wanted : goes_well wanted -> entails given wanted -> goes_well given.
Proof.
  intros later (values & (blocks & flag)%each_holds)%each_holds s (in_regs & in_mem & met).
  apply later. split; [|split; [split|]].
  - intros x v (u & ? & <-)%values%lookup_found. auto.
  - intros key r row n (u & found & weaker)%blocks%lookup_found placed.
    destruct (region_entails_sound _ _ _ _ _ weaker placed) as [also ?].
    destruct (live _ _ in_mem _ _ _ _ found also) as (? & b & ? & ?). split; eauto.
  - intros k k' r r' row row' n (u & ? & weaker)%blocks%lookup_found
      (u' & ? & weaker')%blocks%lookup_found
      [? _]%(region_entails_sound _ _ _ _ _ weaker) [? _]%(region_entails_sound _ _ _ _ _ weaker').
    now apply (distinct _ _ in_mem k k' u u' row row' n).
  - unfold met_so_far, computed in *. destruct at_; [easy|].
    destruct (passed wanted), (passed given); now intuition.
Qed.

Theorem restate all a : entails a (changed all a) /\ goes_well (changed all a) -> goes_well a.
Proof. intros [? ?]. eauto using weaken. Qed.

Lemma descend (P : Z -> Prop) first last :
  first <= last -> P last -> (forall k, first <= k < last -> P (k + 1) -> P k) -> P first.
Proof.
  intros ordered at_last back. replace first with (last - (last - first)) by lia.
  assert (bounded : last - first <= last - first) by lia. revert bounded.
  pattern (last - first) at 1 3. apply natlike_ind; [| |lia].
  - now rewrite Z.sub_0_r.
  - intros n ? later ?. apply back; [lia|].
    replace (last - Z.succ n + 1) with (last - n) by lia. apply later. lia.
Qed.

Theorem skip_trips first last (summary : Z -> list change) a :
  first <= last /\ entails a (changed (summary first) a) /\
  (forall k, first <= k < last ->
     goes_well (changed (summary (k + 1)) a) -> goes_well (changed (summary k) a)) /\
  goes_well (changed (summary last) a) ->
  goes_well a.
Proof.
  intros (ordered & enters & trip & leaves). eapply weaken; [|exact enters].
  now apply (descend (fun k => goes_well (changed (summary k) a)) first last).
Qed.

(** For a state with no closed form. [summary k] quantifies what is left open: a real, the cells
    of an array, or the blocks of rows. *)
Theorem skip_trips_with first last (summary : Z -> (list change -> Prop) -> Prop) a :
  let from k := summary k (fun all => goes_well (changed all a)) in
  first <= last -> (from first -> goes_well a) ->
  (forall k, first <= k < last -> from (k + 1) -> from k) -> from last -> goes_well a.
Proof. intros from ordered enters trip leaves. now apply enters, (descend from first last). Qed.

(** * Choosing how to see a region *)

Fixpoint blank (all : table layout) : table view :=
  match all with
  | [] => []
  | (key, l) :: rest => (key, Seen [length l] (fun _ => None)) :: blank rest
  end.

Lemma redescribe a key r r' :
  find (regions a) key = Some r -> directory r' = directory r ->
  (forall row b, inside (outer r) row -> region_holds r row b -> region_holds r' row b) ->
  goes_well (with_region a key r') -> goes_well a.
Proof.
  intros found same weaker later s (? & ? & ?). apply later.
  split; [assumption|]. split; [now apply redescribe_holds with r | assumption].
Qed.

(** Gives a region new arrays, of which nothing is known. *)
Theorem declare key all a :
  lookup (regions a) key (fun r =>
    computed ((outer r, tidy all) = ([], true)) /\ each all (fun _ => fits_in (bytes r))
      (goes_well (with_region a key
        (Region (directory r) (duration r) (bytes r) all (blank all))))) ->
  goes_well a.
Proof.
  intros (r & found & [= alone neat] & [fitting later]%each_holds)%lookup_found.
  eapply redescribe; [exact found | | | exact later]; [reflexivity|].
  intros row b _ []. split; try assumption. unfold views_hold, outer in *. cbn.
  rewrite alone. clear.
  intros array l v. induction all as [|[k first] rest shorter]; cbn; [easy|].
  destruct (Pos.eqb array k); [|assumption].
  intros [= ->] [= <-] [|i []]; cbn; try easy. split; [lia | easy].
Qed.

Lemma flattened axes old n dimensions index :
  trailing axes old = [n] -> volume dimensions <= n ->
  inside (leading axes old ++ dimensions) index ->
  let before := leading axes index ++ [flat dimensions (trailing axes index)] in
  inside old before /\ leading axes before = leading axes index /\
  position axes old before = position axes (leading axes old ++ dimensions) index.
Proof.
  unfold position. revert old index. induction axes as [|m axes shorter].
  - cbn. intros ? index -> ? ?%flat_bounds. cbn. repeat split; lia.
  - intros [|k old] [|i index]; try easy. cbn. intros last fitting [? deeper].
    now destruct (shorter _ _ last fitting deeper) as (? & -> & ->).
Qed.

(** Indexes an array that has one dimension within a block in several. *)
Theorem reshape key array dimensions a :
  lookup (regions a) key (fun r => lookup (views r) array (fun v =>
    match trailing (outer r) (shape v) with
    | [n] => volume dimensions <= n /\
        goes_well (with_region a key (with_views r (put (views r) array
          (Seen (leading (outer r) (shape v) ++ dimensions) (fun index =>
             content v (leading (outer r) index
                        ++ [flat dimensions (trailing (outer r) index)]))))))
    | _ => False
    end)) ->
  goes_well a.
Proof.
  intros (r & found & (u & found_u & checked)%lookup_found)%lookup_found.
  destruct (trailing _ _) as [|n []] eqn:last; try easy. destruct checked as [fitting later].
  eapply redescribe; [exact found | | | exact later]; [reflexivity|].
  intros row b _ [? ? ? ? hold]. split; try assumption. intros k l v found_l.
  cbn [views with_views]. rewrite find_put.
  destruct (Pos.eqb_spec k array) as [->|]; [|now apply hold]. intros [= <-] index in_shape here.
  destruct (flattened _ _ _ _ _ last fitting in_shape) as (in_old & same_row & same_place).
  change (outer (with_views r _)) with (outer r) in *. cbn [shape content]. rewrite <- same_place.
  apply (hold _ _ _ found_l found_u _ in_old). congruence.
Qed.

(** Respells the cells of an array where [guard] holds. *)
Theorem sample key array (guard : list Z -> Prop) (new : entries) a :
  lookup (regions a) key (fun r => lookup (views r) array (fun v =>
    every_index (shape v) (fun index => guard index -> content v index = new index) /\
    goes_well (with_region a key (with_views r (put (views r) array
      (Seen (shape v) (sampled guard new (content v)))))))) ->
  goes_well a.
Proof.
  intros (r & found & (v & found_v & equal & later)%lookup_found)%lookup_found.
  eapply redescribe; [exact found | | | exact later]; [reflexivity|].
  intros row b _ [? ? ? ? hold]. split; try assumption. intros k l u found_l.
  cbn [views with_views]. rewrite find_put.
  destruct (Pos.eqb_spec k array) as [->|]; [|now apply hold]. intros [= <-] index in_shape here.
  destruct (hold _ _ _ found_l found_v index in_shape here) as [? is_known]. split; [assumption|].
  intros x. cbn. unfold sampled. apply when_cases; [|auto].
  intros <-%(every_index_holds _ _ _ equal in_shape). auto.
Qed.

End Rules.

End Generic.
