(** Symbolic execution of the statements that hold no other statement. Not trusted. *)
From Coq Require Import ZArith Reals List Bool Lia.
From Certgen Require Import C.Syntax C.Memory C.Semantics C.Exact Spec.Call.
From Certgen Require Import Loops.Table Loops.Layout Loops.Regions Loops.Operations.
From Certgen Require Import Loops.Expressions Loops.Continuations.
Import ListNotations.
Local Open Scope Z_scope.

Section Generic.
Context {V : Type} {M : mode V}.
Notation hint := (@hint V).
Notation entries := (@entries V).
Notation view := (@view V).
Notation region := (@region V).
Notation sketch := (@sketch V).

Definition with_known (a : sketch) (new : table (value V)) := Sketch new (regions a) (passed a).

Definition with_regions (a : sketch) (new : table region) := Sketch (known a) new (passed a).

Definition with_region (a : sketch) (key : positive) (r : region) :=
  with_regions a (put (regions a) key r).

Definition with_value (a : sketch) (x : ident) (v : value V) := with_known a (put (known a) x v).

Variable w : world V.

Definition evaluate (a : sketch) := check w (known a) (regions a).

(** That [pointer] points into the block that the next hint names. *)
Definition check_region (a : sketch) (pointer : value V) (hints : list hint)
    (next : positive -> region -> list Z -> Z -> list hint -> Prop) : Prop :=
  match pointer, hints with
  | Vpointer b offset, Whole key row :: rest =>
      lookup (regions a) key (fun r => check_block r row b (next key r row offset rest))
  | _, _ => False
  end.

Definition spans (r : region) (from count : Z) : Prop :=
  0 <= from /\ 0 <= count /\ from + count <= bytes r.

Definition zero_cells (l : layout) (_ : view) : entries := fun _ =>
  Some match element l with Tint _ => Vint 0 | Treal _ => Vreal (zero_in M) | Tpointer => Vnull end.

Fixpoint shifted (shift index : list Z) : list Z :=
  match shift, index with s :: shift, i :: index => i + s :: shifted shift index | _, _ => [] end.

(** The cells of an array in one row of [origin], as they appear [distance] bytes earlier. *)
Definition copied_cells (origin : region) (row : list Z) (source : layout) (seen : view)
    (axes shift : list Z) (distance : Z) (l : layout) (v : view) : entries := fun index =>
  let other := row ++ shifted shift (trailing axes index) in
  if scalar_eqb (element l) (element source)
  then when (inside (shape seen) other /\
             address source (position (outer origin) (shape seen) other)
             = address l (position axes (shape v) index) + distance)
            (content seen other) None
  else None.

Definition check_copy (a : sketch) (may_overlap : bool) (target source : value V) (count : Z)
    (hints : list hint) (next : sketch -> Prop) : Prop :=
  check_region a target hints (fun key r row to hints =>
  check_region a source hints (fun key' r' row' from hints =>
    match hints with
    | From array shift :: _ =>
        lookup (layouts r') array (fun l => lookup (views r') array (fun v =>
          computed (writable r = true) /\
          (spans r to count /\ spans r' from count /\
           if may_overlap || negb (Pos.eqb key key') then True
           else same_index row row' -> from + count <= to \/ to + count <= from) /\
          next (with_region a key
            (range_written r row to count (copied_cells r' row' l v (outer r) shift (from - to))))))
    | _ => False
    end)).

Definition check_allocation (a : sketch) (k : storage) (x : ident) (size : expr) (hints : list hint)
    (next : positive -> Z -> sketch -> Prop) : Prop :=
  evaluate a size hints (fun n hints =>
    match n, hints with
    | Vint n, Whole key _ :: _ =>
        0 <= n /\ forall b,
          next key b (with_value (with_region a key (Region (single b) k n [] [])) x (Vpointer b 0))
    | _, _ => False
    end).

Definition check_effect (c : stmt) (a : sketch) (hints : list hint)
    (next : sketch -> Prop) : Prop :=
  match c with
  | Sset x e => evaluate a e hints (fun v _ => next (with_value a x v))
  | Sstore t address e =>
      evaluate a address hints (fun pointer hints => evaluate a e hints (fun x hints =>
        match hints with
        | To key array index :: _ =>
            check_cell (regions a) t pointer key array index (fun r v =>
              if writable r then next (with_region a key (stored array r v index x)) else False)
        | _ => False
        end))
  | Smalloc x size => check_allocation a Heap x size hints (fun _ _ => next)
  | Sfree pointer => evaluate a pointer hints (fun pointer hints =>
      match pointer with
      | Vnull => next a
      | _ => check_region a pointer hints (fun key r row offset _ =>
          computed (duration r = Heap) /\ offset = 0 /\
          next (with_regions a (without_row (regions a) key r row)))
      end)
  | Szero address size =>
      evaluate a address hints (fun pointer hints => evaluate a size hints (fun n hints =>
        match n with
        | Vint n => check_region a pointer hints (fun key r row from _ =>
            computed (writable r = true) /\ spans r from n /\
            next (with_region a key (range_written r row from n zero_cells)))
        | _ => False
        end))
  | Scopy may_overlap target source size =>
      evaluate a target hints (fun to hints => evaluate a source hints (fun from hints =>
      evaluate a size hints (fun n hints =>
        match n with Vint n => check_copy a may_overlap to from n hints next | _ => False end)))
  | Sfreeze pointer => evaluate a pointer hints (fun pointer hints =>
      check_region a pointer hints (fun key r row _ _ =>
        computed (row = []) /\
        next (with_region a key (Region (directory r) ReadOnly (bytes r) (layouts r) (views r)))))
  | Sdiscard values => check_list w (known a) (regions a) values hints (fun _ _ => next a)
  | Schoose x low high =>
      low <= high /\ forall z, low <= z <= high -> next (with_value a x (Vint z))
  | _ => False
  end.

(** * Soundness *)

Lemma put_register known (r : registers V) x v :
  registers_hold known r -> registers_hold (put known x v) (set_register r x (Some v)).
Proof.
  intros holds y u. rewrite find_put. unfold set_register. destruct (Pos.eqb y x); auto.
Qed.

Lemma check_region_sound a pointer hints next :
  check_region a pointer hints next -> exists key r row n offset rest,
    pointer = Vpointer n offset /\ find (regions a) key = Some r /\ lies r row n /\
    next key r row offset rest.
Proof.
  destruct pointer, hints as [|[] rest]; try easy.
  intros (r & ? & [? ?]%check_block_sound)%lookup_found. eauto 12.
Qed.

Section Soundness.
Variables (j : junk V) (at_ : point) (claim : scene V -> Prop).
Variables (a : sketch) (s : state V).
Hypothesis described : describes j at_ claim a s.

Let registers_known := proj1 described.
Let memory_known := proj1 (proj2 described).
Let met := proj2 (proj2 described).

Definition reaches (result : option (state V)) (next : sketch -> Prop) : Prop :=
  exists s' a', result = Some s' /\ describes j at_ claim a' s' /\ next a'.

Lemma evaluate_sound e : yields (evaluate a e) (eval (arithmetic_of M) w (regs s) (mem s) e).
Proof. now apply check_sound. Qed.

Lemma reaches_memory result all (next : sketch -> Prop) :
  (exists m, result = Some m /\ memory_holds all m) -> next (with_regions a all) ->
  reaches (option_map (with_mem s) result) next.
Proof.
  intros (m & -> & ?) ?. exists (with_mem s m), (with_regions a all).
  now repeat apply conj.
Qed.

Lemma check_allocation_sound k x size hints next :
  check_allocation a k x size hints next ->
  exists key, reaches (new_object (arithmetic_of M) w s k x size) (next key (next_block (mem s))).
Proof.
  unfold new_object. intros ([n| | | |] & [|[] rest] & -> & checked)%evaluate_sound; try easy.
  destruct checked as [->%Z.leb_le later]. do 3 eexists. split; [reflexivity|].
  split; [|apply later]. repeat apply conj; [now apply put_register | | exact met].
  now apply allocate_holds.
Qed.

Lemma check_copy_sound may_overlap target source count hints next :
  check_copy a may_overlap target source count hints next ->
  exists b1 o1 b2 o2 copied, target = Vpointer b1 o1 /\ source = Vpointer b2 o2 /\
    may_overlap || negb (overlap b1 o1 b2 o2 count) = true /\
    read (mem s) b2 o2 count = Some copied /\
    reaches (option_map (with_mem s) (write (mem s) b1 o1 count copied)) next.
Proof.
  intros (key & r & row & n & to & more & -> & found & placed & checked)%check_region_sound.
  apply check_region_sound in checked
    as (key' & r' & row' & n' & from & [|[] rest] & -> & found' & placed' & checked); try easy.
  apply lookup_found in checked as (l & found_l & (v & found_v & checked)%lookup_found).
  destruct checked as (can_write & (to_fits & from_fits%within_true & apart) & later).
  destruct (live _ _ memory_known _ _ _ _ found' placed') as (_ & b & here & [size_is _ _ _ seen]).
  do 5 eexists. do 2 (split; [reflexivity|]). split; [|split].
  - destruct may_overlap; [reflexivity|]. unfold overlap. cbn in *.
    destruct (Z.eqb_spec n n') as [<-|]; [|reflexivity].
    destruct (distinct _ _ memory_known _ _ _ _ _ _ _ found found' placed placed') as [<- <-].
    rewrite Pos.eqb_refl in apart. specialize (apart (proj2 (same_index_iff _ _) eq_refl)). lia.
  - unfold read. now rewrite here, size_is, from_fits.
  - eapply reaches_memory; [|exact later]. apply write_range; auto.
    intros l' v' index y. unfold copied_cells.
    destruct (scalar_eqb (element l') (element l)) eqn:same_type; [|easy].
    apply scalar_eqb_true in same_type as ->. apply when_cases; [|easy].
    intros [in_shape moved] is_known.
    apply (seen _ _ _ found_l found_v _ in_shape (leading_row _ _ _ (proj1 placed'))) in is_known.
    rewrite <- is_known. f_equal. lia.
Qed.

Lemma check_effect_sound c hints next :
  check_effect c a hints next -> reaches (effect (arithmetic_of M) w c s) next.
Proof.
  destruct c; try easy; cbn [check_effect effect].
  - intros (v & _ & -> & later)%evaluate_sound. do 2 eexists. split; [reflexivity|].
    split; [|exact later]. split; [now apply put_register | exact (proj2 described)].
  - intros (pointer & ? & -> & (x & [|[] rest] & -> & checked)%evaluate_sound)%evaluate_sound;
      try easy.
    apply check_cell_sound in checked as (r & l & v & n & ? & ? & ? & ? & -> & -> & ? & later).
    destruct (writable r) eqn:can_write; [|easy].
    eapply reaches_memory; [|exact later]. now apply store_cell.
  - now intros [_ ?]%check_allocation_sound.
  - intros ([] & rest & -> & checked)%evaluate_sound; try easy; [now exists s, a|].
    apply check_region_sound in checked
      as (key & r & row & n & ? & _ & [= -> <-] & found & placed & heap & -> & later).
    eapply reaches_memory; [|exact later]. unfold free.
    destruct (live _ _ memory_known _ _ _ _ found placed) as (_ & [] & -> & [_ kind_is _ _ _]).
    cbn in kind_is. rewrite kind_is, heap. eauto using free_holds.
  - intros (pointer & ? & -> & ([] & rest & -> & checked)%evaluate_sound)%evaluate_sound; try easy.
    apply check_region_sound in checked
      as (key & r & row & n & from & _ & -> & ? & ? & ? & ? & later).
    eapply reaches_memory; [|exact later]. rewrite zero_in_sound. now apply write_range.
  - intros (to & ? & -> & (from & ? & -> & checked)%evaluate_sound)%evaluate_sound.
    apply evaluate_sound in checked as ([] & rest & -> & checked); try easy.
    now apply check_copy_sound in checked as (? & ? & ? & ? & ? & -> & -> & -> & -> & ?).
  - intros (? & ? & -> & checked)%evaluate_sound.
    apply check_region_sound in checked
      as (key & r & ? & n & ? & _ & -> & found & placed & -> & later).
    eapply reaches_memory; [|exact later]. unfold freeze.
    destruct (live _ _ memory_known _ _ _ _ found placed) as (_ & b & -> & []).
    eexists. split; [reflexivity|]. apply (replace_holds _ _ key r _ []); auto.
    + intros _. eexists. now split.
    + now intros row n' ? ?%(lies_alone _ _ _ _ placed).
  - intros (? & _ & -> & later)%(check_list_sound w _ _ _ _ registers_known memory_known).
    now exists s, a.
  - intros [? later]. do 2 eexists. split; [reflexivity|].
    split; [|apply later with (z := Z.max low (Z.min high (choice w (choices_made s)))); lia].
    split; [now apply put_register | exact (proj2 described)].
Qed.

End Soundness.

End Generic.
