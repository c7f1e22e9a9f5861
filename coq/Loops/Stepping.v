(** Time loops, whose arrays have no closed form. Not trusted.

    One array is left open: all that is known is an invariant of each of its cells, such as that it
    lies within a bound of the true solution. If a step keeps the invariant with the bound of the
    next step, which is consistency and stability in one, then it holds after any number of steps.
    Buffers that trade places make a cycle of phases, each with an open array of its own. *)
From Coq Require Import ZArith Reals List Lia.
From Certgen Require Import C.Syntax C.Memory C.Semantics Spec.Call.
From Certgen Require Import Loops.Table Loops.Layout Loops.Regions Loops.Operations.
From Certgen Require Import Loops.Continuations Loops.Effects Loops.Summaries.
Import ListNotations.
Local Open Scope Z_scope.

Section Generic.
Context {V : Type} {M : mode V}.
Notation entries := (@entries V).
Notation view := (@view V).
Notation frame := (@frame V).
Notation sketch := (@sketch V).
Notation change := (@change V).

(** A function with one argument for each dimension. *)
Fixpoint grid (dimensions : list Z) : Type :=
  match dimensions with [] => V | _ :: inner => Z -> grid inner end.

Fixpoint entry_at (dimensions : list Z) : grid dimensions -> list Z -> V :=
  match dimensions with
  | [] => fun x _ => x
  | _ :: inner => fun g index =>
      match index with i :: rest => entry_at inner (g i) rest | [] => zero_in M end
  end.

Fixpoint grid_of (dimensions : list Z) (f : list Z -> V) : grid dimensions :=
  match dimensions with
  | [] => f []
  | _ :: inner => fun i => grid_of inner (fun rest => f (i :: rest))
  end.

Lemma entry_of_grid dimensions f index :
  inside dimensions index -> entry_at dimensions (grid_of dimensions f) index = f index.
Proof.
  revert f index. induction dimensions as [|n inner shorter]; intros f [|i rest]; cbn; try easy.
  intros [_ deeper]. now apply (shorter (fun rest => f (i :: rest))).
Qed.

Lemma every_index_intro dimensions (P : list Z -> Prop) :
  (forall index, inside dimensions index -> P index) -> every_index dimensions P.
Proof.
  revert P. induction dimensions as [|n inner shorter]; cbn; intros P all; [now apply all|].
  intros i range. apply shorter. intros rest ?. now apply all.
Qed.

Definition holds_real (P : V -> Prop) (cell : option (value V)) : Prop :=
  exists x, cell = Some (Vreal x) /\ P x.

Lemma holds_real_by x (P : V -> Prop) cell : cell = Some (Vreal x) -> P x -> holds_real P cell.
Proof. now exists x. Qed.

Record phase := Phase {
  open_region : positive; open_array : positive; open_where : list Z -> Prop;
  phase_changes : list change }.

Section Rules.
Variables (w : world V) (p : program) (j : junk V) (at_ : point) (claim : scene V -> Prop).
Variable todo : list frame.

Notation goes_well := (proceeds w p j at_ claim todo Normal).

(** For any cells that meet [invariant] where [guard] holds: [next] gets them, the cells that they
    hide, and the state that has them. *)
Definition with_open key array (guard : list Z -> Prop) (invariant : list Z -> V -> Prop)
    (a : sketch) (next : view -> entries -> sketch -> Prop) : Prop :=
  lookup (regions a) key (fun r => lookup (views r) array (fun v =>
    forall g : grid (shape v),
      every_index (shape v) (fun index => guard index -> invariant index (entry_at _ g index)) ->
      let cells := sampled guard (fun index => Some (Vreal (entry_at _ g index))) (content v) in
      next v cells
        (with_region a key (with_views r (put (views r) array (Seen (shape v) cells)))))).

(** Forgets all about some cells but an invariant. They can be had back until they are written. *)
Theorem open_cells key array (guard : list Z -> Prop) invariant a :
  lookup (regions a) key (fun r => lookup (views r) array (fun v =>
    every_index (shape v) (fun index =>
      guard index -> holds_real (invariant index) (content v index)))) /\
  with_open key array guard invariant a (fun v cells opened =>
    refines key array (shape v) cells (content v) -> goes_well opened) ->
  goes_well a.
Proof.
  intros [meets later]. unfold with_open, lookup in *.
  destruct (find (regions a) key) as [r|] eqn:found; [|easy].
  destruct (find (views r) array) as [v|] eqn:found_v; [|easy].
  pose (g := grid_of (shape v) (fun index =>
               match content v index with Some (Vreal x) => x | _ => zero_in M end)).
  assert (same : forall index, inside (shape v) index -> guard index ->
            content v index = Some (Vreal (entry_at _ g index)) /\
            invariant index (entry_at _ g index)).
  { intros index in_shape guarded. unfold g. rewrite entry_of_grid by assumption.
    now destruct (every_index_holds _ _ _ meets in_shape guarded) as (x & -> & ?). }
  apply (sample _ _ _ _ _ _ key array guard (fun index => Some (Vreal (entry_at _ g index)))).
  unfold lookup. rewrite found, found_v. split; [|apply later]; apply every_index_intro.
  1, 2: intros; now apply same.
  intros index in_shape _ x <-. unfold sampled. apply when_cases; [|reflexivity].
  intros guarded. symmetry. now apply same.
Qed.

(** The run goes well from the head of step [k], whichever of the phases that is in. *)
Fixpoint from_step (invariant : list Z -> V -> Prop) (a : sketch) (elapsed : Z -> Z -> Prop)
    (position : Z) (phases : list phase) : Prop :=
  match phases with
  | [] => True
  | Phase key array guard all :: rest =>
      (forall cycles, elapsed cycles position ->
         with_open key array guard invariant (changed all a)
           (fun _ _ opened => goes_well opened)) /\
      from_step invariant a elapsed (position + 1) rest
  end.

Theorem converge first last period (invariant : Z -> list Z -> V -> Prop)
    (phases : Z -> list phase) a :
  let from k :=
    from_step (invariant k) a (fun cycles position => k = first + period * cycles + position) 0
      (phases k) in
  first <= last -> (from first -> goes_well a) ->
  (forall k, first <= k < last -> from (k + 1) -> from k) -> from last -> goes_well a.
Proof. intros from ordered enters step leaves. now apply enters, (descend from first last). Qed.

End Rules.

End Generic.
