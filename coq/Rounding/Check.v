(** The checker for [\round_error]. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals List Bool Lia Lra.
From Coquelicot Require Import Complex.
From Certgen Require Import C.Syntax C.Memory C.Semantics Spec.Call Spec.Fourier Spec.Rounding.
From Certgen Require Import Numbers.Enclosure Spectral.Indices Eval.Items Eval.Run.
From Certgen Require Rounding.Intervals Rounding.Constants.
From Certgen Require Import Rounding.MaxAbs Rounding.Estimates Rounding.Tolerance
  Rounding.Quantities Rounding.ErrorDomain Rounding.UnitDomain.
Import ListNotations.
Local Open Scope R_scope.

(** * What the hypotheses say of the inputs *)

Inductive limit :=
| ArgumentBetween (position : nat) (low high : Q)
| CellBetween (p : precision) (at_ : place) (low high : Q)
| VectorWithin (shape : list Z) (v : view) (size : Q)
| StreamWithin (shape : list Z) (real : ident) (imaginary : option ident) (size : Q).

Definition respected (w : world R) (entry : scene R) (arguments : list (value R)) (l : limit)
    : Prop :=
  match l with
  | ArgumentBetween k low high =>
      match nth_error arguments k with Some (Vreal x) => Q2R low <= x <= Q2R high | _ => False end
  | CellBetween p at_ low high => Q2R low <= real_at entry p at_ <= Q2R high
  | VectorWithin shape v size => max_abs shape (vector_at entry v) <= Q2R size
  | StreamWithin shape real imaginary size =>
      max_abs shape (vector_from (input w) shape real imaginary) <= Q2R size
  end.

Definition places_of (shape : list Z) (v : view) : list place :=
  flat_map
    (fun index =>
       view_real v index
       :: match view_imaginary v with Some imaginary => [imaginary index] | None => [] end)
    (indices shape).

(** The range of a scalar that may serve as a unit. *)
Definition unit_limits (l : limit) : option Intervals.interval :=
  match l with
  | ArgumentBetween _ low high | CellBetween _ _ low high =>
      let i := Intervals.hull (Intervals.of_Q low) (Intervals.of_Q high) in
      if Intervals.nonzero i then Some i else None
  | _ => None
  end.

Definition range_as_unit (l : limit) : Intervals.interval :=
  match unit_limits l with Some i => i | None => Intervals.one end.

(** The scalar of the limit at [position] is a unit if it has a weight. *)
Definition marked (weights : list Z) (position : nat) (l : limit) : quantity -> scaled :=
  match nth position weights 0%Z, unit_limits l with
  | Z0, _ | _, None => Plain
  | _, _ => as_parameter position
  end.

Fixpoint learn_each (st : start scaled) (p : precision) (places : list place) (v : scaled) :=
  match places with
  | [] => Some st
  | at_ :: rest => do st' <- learn st p at_ v; learn_each st' p rest v
  end.

Definition apply_limit (types : list scalar) (mark : quantity -> scaled) (st : start scaled)
    (l : limit) : option (start scaled) :=
  match l with
  | ArgumentBetween k low high =>
      match nth k types Tpointer with
      | Treal p => Some (with_argument st k (mark (converted p low high)))
      | _ => None
      end
  | CellBetween p at_ low high => learn st p at_ (mark (stored p low high))
  | VectorWithin shape v size =>
      let p := view_precision v in
      learn_each st p (places_of shape v) (Plain (stored p (- size) size))
  | StreamWithin _ _ _ _ => Some st
  end.

Fixpoint apply_limits (types : list scalar) (limits : list limit) (weights : list Z)
    (st : start scaled) (positions : list nat) :=
  match positions with
  | [] => Some st
  | position :: rest =>
      do l <- nth_error limits position;
      do st' <- apply_limit types (marked weights position l) st l;
      apply_limits types limits weights st' rest
  end.

Fixpoint streams (limits : list limit) : ident -> Z -> quantity :=
  match limits with
  | [] => fun _ _ => anything
  | StreamWithin shape real imaginary size :: rest =>
      let bounded := stored Double (- size) size in
      let others := streams rest in
      fun name i =>
        let index := index_at shape i in
        if (Pos.eqb name real
            || match imaginary with Some other => Pos.eqb name other | None => false end)
           && is_inside shape index && (position shape index =? i)%Z
        then bounded else others name i
  | _ :: rest => streams rest
  end.

(** * What is claimed *)

Inductive measured :=
| OfVector (shape : list Z) (v : view)
| OfCell (p : precision) (at_ : place)
| OfRegister (x : ident).

Definition error_claim (m : measured) (small : R -> Prop) (s : scene tracked) : Prop :=
  match m with
  | OfVector shape v => round_errors s shape v small
  | OfCell p at_ => round_error (real_at s p at_) small
  | OfRegister x => round_error (real_in s x) small
  end.

Import Rounding.Intervals.

(** Floats decide nearly always, and far sooner than fractions. *)
Definition at_most (bound : Q) : option interval -> bool :=
  let allowed := of_Q bound in
  fun distance =>
    match distance with
    | Some i =>
        if negative (spread i - allowed) then true
        else match fraction_of (magnitude i) with Some q => Qle_bool q bound | None => false end
    | None => false
    end.

Definition error_of (v : option scaled) : option interval :=
  option_map (fun v => error (estimated (plain v))) v.

Definition entry_error (s : snapshot scaled) (v : view) (index : list Z) : option interval :=
  do x <- error_of (read_real s (view_precision v) (view_real v index));
  match view_imaginary v with
  | Some imaginary =>
      do y <- error_of (read_real s (view_precision v) (imaginary index));
      Some (root (x * x + y * y))
  | None => Some x
  end.

Definition errors_within (m : measured) (bound : Q) (s : snapshot scaled) : bool :=
  let is_small := at_most bound in
  match m with
  | OfVector shape v => every_index shape (fun index => is_small (entry_error s v index))
  | OfCell p at_ => is_small (error_of (read_real s p at_))
  | OfRegister x => is_small (error_of (held_real s x))
  end.

Definition check_rounding (o : outline) (types : list scalar) (limits : list limit)
    (weights : list Z) (at_ : point) (m : measured) (bound : Q) : bool :=
  let D := errors_in_units (map range_as_unit limits) weights (streams limits) in
  match apply_limits types limits weights (prepare D o) (seq 0 (length limits)) with
  | Some st => check_call D st at_ (errors_within m bound)
  | None => false
  end.

(** * Soundness *)

Lemma tracked_described o types c : described o c -> described o (tracked_call types c).
Proof.
  assert (mapped : forall (f : R -> tracked) s v, sketches s v -> sketches s (map_value f v))
    by (intros f s v []; now constructor).
  intros [p setup f sketched arguments outlined objects each all]. constructor; cbn.
  - revert types. induction each; constructor; auto.
  - induction all as [|? ? ? ? [k bytes segments parts every]]; constructor;
      [constructor; cbn | assumption].
    induction every as [|? ? ? ? []]; constructor; [constructor; cbn|]; auto.
Qed.

Lemma tracked_argument arguments x : forall k types, nth_error arguments k = Some (Vreal x) ->
  nth_error (tracked_arguments types arguments) k = Some (Vreal (handed (nth k types Tpointer) x)).
Proof.
  induction arguments as [|v rest others]; intros [|k] types; try discriminate; cbn.
  - intros [= ->]. now destruct types.
  - intros there. rewrite others by assumption. now destruct types, k.
Qed.

Lemma tracked_fetch objects t address :
  fetch (memory_of (map tracked_object objects)) t (option_map (map_value exactly) address)
  = option_map (map_value exactly) (fetch (memory_of objects) t address).
Proof.
  destruct address as [[| | |b offset|]|]; try reflexivity. unfold fetch, load; cbn.
  destruct (0 <? b)%Z; [|reflexivity]. rewrite nth_error_map.
  destruct (nth_error objects _) as [[k bytes parts]|]; [cbn | reflexivity].
  destruct (_ && _); [|reflexivity].
  induction parts as [|part parts others]; [reflexivity|]. cbn. now destruct (_ && _).
Qed.

Lemma tracked_entry j objects p at_ :
  real_at (on_entry (tracked_junk j) (map tracked_object objects)) p at_
  = exactly (real_at (on_entry j objects) p at_).
Proof.
  assert (located : forall at_, locate (on_entry (tracked_junk j) (map tracked_object objects)) at_
                                = option_map (map_value exactly) (locate (on_entry j objects) at_)).
  { intros place.
    induction place as [b|x|base same bytes|base same]; try reflexivity; cbn [locate]; rewrite same.
    - now destruct (locate (on_entry j objects) base) as [[]|].
    - apply tracked_fetch. }
  unfold real_at. rewrite located. cbn [scene_mem on_entry]. rewrite tracked_fetch.
  now destruct (fetch _ _ _) as [[]|].
Qed.

Lemma parts_within shape a size index : max_abs shape a <= Q2R size -> inside shape index ->
  Q2R (- size) <= fst (a index) <= Q2R size /\ Q2R (- size) <= snd (a index) <= Q2R size.
Proof.
  intros small member. pose proof (max_abs_ge _ _ member a). pose proof (Rmax_Cmod (a index)).
  pose proof (Rmax_l (Rabs (fst (a index))) (Rabs (snd (a index)))).
  pose proof (Rmax_r (Rabs (fst (a index))) (Rabs (snd (a index)))). rewrite Q2R_opp.
  split; apply Flocq.Core.Raux.Rabs_le_inv; lra.
Qed.

Section Soundness.
Context (w : world R) (j : junk R) (types : list scalar) (c : call R) (limits : list limit).
Notation entry := (on_entry j (call_objects c)).
Notation holds := (respected w entry (call_arguments c)).

Definition limited_value (l : limit) : R :=
  match l with
  | ArgumentBetween k _ _ =>
      match nth_error (call_arguments c) k with Some (Vreal x) => x | _ => 1 end
  | CellBetween p at_ _ _ => real_at entry p at_
  | _ => 1
  end.

Definition value_as_unit (l : limit) : R := if unit_limits l then limited_value l else 1.

Notation denotes := (scaled_bounds (map value_as_unit limits)).
Notation started st := (starts denotes st (tracked_call types c)).

Lemma units_enclosed : Forall holds limits ->
  Forall2 (fun i x => contains i x /\ x <> 0) (map range_as_unit limits) (map value_as_unit limits).
Proof.
  induction 1 as [|l rest limited _ others]; constructor; [|assumption].
  unfold range_as_unit, value_as_unit.
  destruct (unit_limits l) as [i|] eqn:found; [|split; [apply one_sound | apply R1_neq_R0]].
  assert (contains i (limited_value l) /\ nonzero i = true) as [member apart];
    [|eauto using nonzero_sound].
  destruct l; try discriminate; cbn [unit_limits respected limited_value] in *; cbv zeta in found;
    (destruct (nonzero (hull _ _)) eqn:apart; [injection found as <- | discriminate]);
    [destruct (nth_error _ _) as [[]|]; try contradiction|]; eauto using hull_sound, of_Q_sound.
Qed.

Lemma marked_sound weights position l v t :
  Forall holds limits -> nth_error limits position = Some l -> bounds v t ->
  ideal t = limited_value l ->
  denotes (marked weights position l v) t.
Proof.
  intros enclosed%units_enclosed there%(map_nth_error value_as_unit) bounded same. unfold marked.
  apply nth_error_nth with (d := 1) in there. unfold value_as_unit at 2 in there.
  destruct (nth position weights 0%Z), (unit_limits l); try (now apply plain_sound);
    apply (as_parameter_sound _ _ enclosed); congruence.
Qed.

Lemma learn_each_sound p v places :
  Forall (fun at_ => denotes v (exactly (real_at entry p at_))) places ->
  forall st st', started st -> learn_each st p places v = Some st' -> started st'.
Proof.
  induction 1 as [|at_ places known _ others]; intros st st' before; cbn [learn_each];
    [now intros [= <-]|].
  destruct (learn st p at_ _) eqn:learnt; [|discriminate]. apply others.
  refine (learn_sound _ _ _ (tracked_junk j) _ _ _ _ before _ learnt).
  cbn [call_objects tracked_call]. now rewrite tracked_entry.
Qed.

Lemma apply_limit_sound mark l st st' :
  (forall v t, bounds v t -> ideal t = limited_value l -> denotes (mark v) t) -> holds l ->
  started st -> apply_limit types mark st l = Some st' ->
  started st'.
Proof.
  destruct l as [k low high|p at_ low high|shape v size|];
    cbn [respected apply_limit limited_value]; intros marks limited before.
  - destruct (nth_error _ k) as [[|x| | |]|] eqn:there; try contradiction.
    apply (tracked_argument _ _ _ types) in there.
    destruct (nth k types Tpointer); intros [= <-].
    apply (with_argument_sound _ _ _ _ _ _ before there), marks; [|reflexivity].
    now apply converted_sound.
  - intros learnt.
    apply (learn_each_sound p (mark (stored p low high)) [at_]) with st; cbn [learn_each];
      rewrite ?learnt; auto using stored_sound.
  - apply learn_each_sound; [|assumption]. apply Forall_flat_map, Forall_forall.
    intros index member%in_indices%(parts_within _ _ _ _ limited). unfold vector_at in member.
    destruct (view_imaginary v);
      repeat (apply Forall_cons; [apply plain_sound, stored_sound, member|]); apply Forall_nil.
  - now intros [= <-].
Qed.

Lemma apply_limits_sound weights positions :
  Forall holds limits ->
  forall st st',
    started st -> apply_limits types limits weights st positions = Some st' -> started st'.
Proof.
  intros limited.
  induction positions as [|position rest others]; intros st st' before; cbn [apply_limits];
    [now intros [= <-]|].
  destruct (nth_error limits position) as [l|] eqn:there; [|discriminate].
  destruct (apply_limit types _ st l) eqn:applied; [|discriminate]. apply others.
  refine (apply_limit_sound _ _ _ _ _ _ before applied); [auto using marked_sound|].
  exact (proj1 (Forall_forall _ _) limited _ (nth_error_In _ _ there)).
Qed.

Lemma streams_sound given :
  Forall holds given -> forall name i, bounds (streams given name i) (exactly (input w name i)).
Proof.
  induction 1 as [|[| | |shape real imaginary size] rest limited _ others]; intros name i;
    cbn [streams];
    auto using anything_sound.
  destruct (_ && _) eqn:listed; [|apply others]. apply stored_sound.
  apply andb_prop in listed
    as [[named member%is_inside_sound%(parts_within _ _ _ _ limited)]%andb_prop same%Z.eqb_eq].
  unfold vector_from in member. rewrite same in member.
  apply orb_prop in named as [->%Pos.eqb_eq|named]; [apply member|].
  destruct imaginary; [|discriminate]. apply Pos.eqb_eq in named as ->. apply member.
Qed.

Lemma at_most_sound bound i x : at_most bound (Some i) = true -> contains i x ->
  Rabs x <= Q2R bound.
Proof.
  unfold at_most. cbv zeta. intros small member. destruct (negative _) eqn:clearly.
  - apply (negative_sound _ (Rabs x + - Q2R bound)) in clearly; [lra|].
    apply sum_sound; [|apply opposite_sound, of_Q_sound].
    apply (spread_sound _ _ _ member). rewrite Rabs_Rabsolu. apply Rle_refl.
  - destruct (fraction_of _) eqn:size; [|discriminate]. apply Qle_bool_imp_le, Qle_Rle in small.
    apply (fraction_of_sound _ _ _ (magnitude_sound _ _ member)) in size. lra.
Qed.

Lemma error_of_sound v t z :
  denotes v t -> possible t z -> contains (error (estimated (plain v))) (z - ideal t).
Proof. intros [[_ all] _] held. now apply all. Qed.

Lemma entry_error_sound a s v index z bound :
  shows denotes a s -> may_hold s v index z -> at_most bound (entry_error a v index) = true ->
  Cmod (Cminus z (ideal_vector s v index)) <= Q2R bound.
Proof.
  unfold may_hold, entry_error, ideal_vector, real_part, imaginary_part.
  intros shown [first second].
  destruct (read_real a _ (view_real v index)) eqn:read1; [|discriminate].
  apply (error_of_sound _ _ _ (read_real_sound _ _ _ _ _ _ shown read1)) in first.
  destruct z as [x y]. cbn [Re Im fst snd] in *.
  destruct (view_imaginary v) as [imaginary|]; cbn [error_of option_map].
  - destruct (read_real a _ (imaginary index)) eqn:read2; [|discriminate].
    apply (error_of_sound _ _ _ (read_real_sound _ _ _ _ _ _ shown read2)) in second.
    intros small. eapply Rle_trans; [apply Rle_abs | apply (at_most_sound _ _ _ small)].
    unfold Cmod; cbn [Cminus Cplus Copp fst snd pow]. rewrite !Rmult_1_r. enclose.
  - intros small. rewrite second. eapply Rle_trans; [|exact (at_most_sound _ _ _ small first)].
    rewrite <- Cmod_R. right. f_equal. unfold Cminus, Cplus, Copp, RtoC; cbn. f_equal; ring.
Qed.

Lemma errors_within_sound m bound (small : R -> Prop) a s :
  (forall e, e <= Q2R bound -> small e) -> shows denotes a s -> errors_within m bound a = true ->
  error_claim m small s.
Proof.
  intros enough shown checked. unfold errors_within in checked.
  destruct m as [shape v|p at_|x]; cbv zeta in checked; cbn.
  - intros index z member held.
    exact (enough _
             (entry_error_sound _ _ _ _ _ _ shown held (every_index_sound _ _ _ checked member))).
  - destruct (read_real a p at_) eqn:read; [|discriminate]. intros z held.
    exact (enough _
             (at_most_sound _ _ _ checked
                (error_of_sound _ _ _ (read_real_sound _ _ _ _ _ _ shown read) held))).
  - destruct (held_real a x) eqn:read; [|discriminate]. intros z held.
    exact (enough _
             (at_most_sound _ _ _ checked
                (error_of_sound _ _ _ (held_real_sound _ _ _ _ _ shown read) held))).
Qed.

Theorem check_rounding_sound o weights at_ m bound (small : R -> Prop) maths :
  libm_within libm_ulps maths -> described o c -> Forall holds limits ->
  (forall e, e <= Q2R bound -> small e) ->
  check_rounding o types limits weights at_ m bound = true ->
  machine_ensures maths w j types c at_ (error_claim m small).
Proof.
  intros accurate outlined limited enough. unfold check_rounding. cbv zeta.
  pose proof (errors_in_units_sound _ weights _ (units_enclosed limited) _ accurate _
                (tracked_world w) (streams_sound _ limited))
    as laws.
  destruct (apply_limits _ _ _ _ _) as [st|] eqn:applied; [|discriminate].
  apply (check_call_sound _ _ _ _ laws).
  - exact (apply_limits_sound _ _ limited _ _
             (prepare_sound _ _ _ _ _ _ laws (tracked_described _ _ _ outlined)) applied).
  - intros a s. now apply errors_within_sound.
Qed.

End Soundness.
