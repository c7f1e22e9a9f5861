(** The error of a stencil: one rule of [Peano.v] along each axis, on a grid with steps of either
    sign. Nothing here is trusted. *)
From Coq Require Import QArith Reals Lra Lia List.
From Certgen Require Import Spec.Calculus Accuracy.Algebra Accuracy.Derivatives Accuracy.Peano.
Import ListNotations.
Local Open Scope R_scope.

(** Each node lies at [origin + position * step]; [coordinates] spells those points as the
    caller wants them. *)
Record axis := Axis { axis_rule : rule; origin : R; step : R; coordinates : list R }.

Definition slice (f : partials) (k : nat) (x : R) : partials :=
  fun orders point => f (k :: orders) (x :: point).

Fixpoint weighted_at (all : list node) (points : list R) (g : nat -> R -> R) : R :=
  match all, points with
  | n :: rest, x :: others => Q2R (weight n) * g (order n) x + weighted_at rest others g
  | _, _ => 0
  end.

Fixpoint applied (axes : list axis) (f : partials) : R :=
  match axes with
  | [] => f [] []
  | a :: rest =>
      weighted_at (nodes (axis_rule a)) (coordinates a)
        (fun k x => step a ^ k * applied rest (slice f k x))
  end.

Fixpoint placed (x h : R) (all : list node) (points : list R) : Prop :=
  match all, points with
  | [], [] => True
  | n :: rest, y :: others => y = x + Q2R (position n) * h /\ placed x h rest others
  | _, _ => False
  end.

Fixpoint all_placed (axes : list axis) : Prop :=
  match axes with
  | [] => True
  | a :: rest =>
      placed (origin a) (step a) (nodes (axis_rule a)) (coordinates a) /\ all_placed rest
  end.

(** [P] holds on the box that the stencil spans. *)
Fixpoint on_box (axes : list axis) (P : list R -> Prop) : Prop :=
  match axes with
  | [] => P []
  | a :: rest => forall s, Q2R (low (axis_rule a)) <= s <= Q2R (high (axis_rule a)) ->
      on_box rest (fun point => P (origin a + s * step a :: point))
  end.

Definition degrees (axes : list axis) : list nat := map (fun a => degree (axis_rule a)) axes.

(** The product of each rule's constant and its step to the power of its degree. *)
Fixpoint size (axes : list axis) : R :=
  match axes with
  | [] => 1
  | a :: rest => Q2R (constant (axis_rule a)) * Rabs (step a ^ degree (axis_rule a)) * size rest
  end.

Definition check_rules (axes : list axis) : bool := forallb check_rule (map axis_rule axes).

Lemma weighted_placed x h g all : forall points, placed x h all points ->
  weighted_at all points g = weighted all (fun k t => g k (x + t * h)).
Proof.
  induction all as [|n all IH]; intros [|y points]; cbn [placed weighted weighted_at]; try easy.
  intros [-> rest%IH]. now rewrite rest.
Qed.

Lemma applied_derives t axes : check_rules axes = true -> forall (f : R -> partials) f',
  (forall orders point, length orders = length axes -> length point = length axes ->
     (list_sum orders <= list_sum (degrees axes))%nat ->
     derives (fun s => f s orders point) t (f' orders point)) ->
  derives (fun s => applied axes (f s)) t (applied axes f').
Proof.
  induction axes as [|[r x h points] axes IH]; intros checked f f' members;
    cbn [applied axis_rule step coordinates].
  - now apply members.
  - apply andb_prop in checked as [[[_ orders_low]%andb_prop _]%andb_prop checked].
    cbn [axis_rule length degrees map list_sum fold_right] in orders_low, members.
    revert points orders_low. induction (nodes r) as [|n all IH_nodes]; intros [|y points];
      cbn [weighted_at forallb]; try (intros _; apply derives_constant).
    intros [order_low%Nat.leb_le orders_low]%andb_prop.
    apply derives_plus; [| now apply IH_nodes].
    apply derives_scale, derives_scale, (IH checked (fun s => slice (f s) (order n) y)).
    intros orders point same_orders same_point total.
    apply members; unfold degrees, list_sum in *; cbn [length fold_right]; lia.
Qed.

Lemma slice_differentiable arity p f k x :
  differentiable (S arity) p f -> differentiable arity (p - k) (slice f k x).
Proof.
  intros holds before j after first y last same_before same_after same_arity total.
  apply (holds (k :: before) j after (x :: first)); unfold list_sum in *;
    cbn [app length fold_right]; lia.
Qed.

Lemma stencil_bound_differentiable M axes : forall p f,
  differentiable (length axes) p f -> (list_sum (degrees axes) <= p)%nat ->
  check_rules axes = true -> all_placed axes ->
  on_box axes (fun point => Rabs (f (degrees axes) point) <= M) ->
  Rabs (applied axes f) <= size axes * M.
Proof.
  induction axes as [|[r x h points] axes IH]; intros p f holds total checked in_place bounded.
  { cbn in *. lra. }
  apply andb_prop in checked as [rule_checked checked]. destruct in_place as [here in_place].
  change (degree r + list_sum (degrees axes) <= p)%nat in total.
  cbn [applied size axis_rule origin step coordinates] in *.
  rewrite (weighted_placed _ _ _ _ _ here), !Rmult_assoc.
  apply check_rule_sound; [assumption | |].
  - intros k t below. eapply derives_same.
    + apply derives_scale, (derives_along (fun y => applied axes (slice f k y))).
      apply (applied_derives _ _ checked _ (slice f (S k) (x + t * h))).
      intros orders point same_orders same_point orders_total.
      apply (holds [] k orders []); unfold list_sum in *; cbn [app length fold_right]; lia.
    + cbn [pow]. ring.
  - intros t inside. rewrite Rabs_mult. apply Rmult_le_compat_l; [apply Rabs_pos |].
    apply (IH (p - degree r)%nat); try assumption; [now apply slice_differentiable | lia |].
    exact (bounded t inside).
Qed.

Theorem stencil_bound {arity p f} (holds : differentiable arity p f) axes M error bound :
  ((length axes =? arity) && (list_sum (degrees axes) <=? p) && check_rules axes)%bool = true ->
  on_box axes (fun point => Rabs (f (degrees axes) point) <= M) ->
  all_placed axes /\ error = applied axes f /\ bound = size axes * M ->
  Rabs error <= bound.
Proof.
  intros [[<-%Nat.eqb_eq total%Nat.leb_le]%andb_prop checked]%andb_prop bounded
    (in_place & -> & ->).
  now apply (stencil_bound_differentiable M axes p).
Qed.

Ltac unfold_stencil :=
  cbv beta iota delta [on_box all_placed placed applied weighted_at slice size degrees map
    axis_rule origin step coordinates degree low high constant nodes position order weight
    Q2R Qnum Qden].

(** [bounded] quantifies over one position for each axis. *)
Ltac use_box bounded :=
  lazymatch goal with
  | |- forall s : R, _ =>
      let s := fresh "s" in
      let inside := fresh "inside" in
      intros s inside;
      lazymatch type of (bounded s) with
      | ?range -> _ =>
          let within := fresh "within" in
          assert (within : range) by (clear - inside; lra); use_box (bounded s within)
      end
  | _ => exact bounded
  end.

Lemma unit_power n : Rabs (1 ^ n) = 1.
Proof. rewrite pow1. exact Rabs_R1. Qed.

Ltac drop_unit_powers :=
  repeat match goal with
  | |- context [Rabs (?h ^ 0)] => use (Rabs_R1 : Rabs (h ^ 0) = 1)
  | |- context [Rabs (1 ^ ?n)] => use (unit_power n)
  end.

(** Leaves equations of plain arithmetic: the nodes' coordinates, the error and the bound. *)
Ltac stencil f holds axes M bounded :=
  apply (stencil_bound (f := f) holds axes M);
  [vm_cast_no_check (eq_refl true) | unfold_stencil; use_box bounded |];
  unfold_stencil; drop_unit_powers.
