(** Short cuts for the integers and pointers of a typical loop, on primitive integers. Each
    falls back on the general operation. Not trusted. *)
From Coq Require Import ZArith Bool Lia Uint63 ZifyBool ZifyUint63.
From Certgen Require Import C.Syntax C.Integers C.Memory C.Semantics.
From Certgen Require Import Eval.Domain Eval.Items.
Local Open Scope Z_scope.

(** The types that hold every [Small] integer. C's arithmetic takes place in these. *)
Definition is_wide (t : int_type) : bool :=
  match t with I32 | U32 | I64 | U64 => true | _ => false end.

(** A result of [small_limit] or more means nothing. *)
Definition small_operation (op : int_op) : int -> int -> int :=
  match op with
  | Iadd => fun x y => x + y
  | Isub => fun x y => x - y
  | Imul => fun x y => x * y
  | Idiv => fun x y => if y =? 0 then small_limit else x / y
  | Irem => fun x y => if y =? 0 then small_limit else x mod y
  | Iand => fun x y => x land y
  | Ior => fun x y => x lor y
  | Ixor => fun x y => x lxor y
  | Ishl => fun x y => if y <? 32 then x << y else small_limit
  | Ishr => fun x y => if y <? 32 then x >> y else small_limit
  end%uint63.

Lemma small_fits t z : is_wide t = true -> 0 <= z < 2147483648 -> fits t z = true.
Proof. unfold fits. destruct t; try discriminate; cbn [int_min int_max]; lia. Qed.

Lemma small_operation_sound op t x y :
  is_wide t = true -> is_small x -> is_small y -> is_small (small_operation op x y) ->
  int_binary op t (to_Z x) (to_Z y) = Some (to_Z (small_operation op x y)).
Proof.
  unfold is_small. intros wide first second result.
  pose proof (to_Z_bounded x) as [x_natural _]. pose proof (to_Z_bounded y) as [y_natural _].
  pose proof (to_Z_bounded (small_operation op x y)) as [natural _].
  assert (exact : forall z, z = to_Z (small_operation op x y) -> int_result t z = Some z).
  { intros z ->. unfold int_result. now rewrite small_fits. }
  assert (allowed : (y <? 32)%uint63 = true -> shift_allowed t (to_Z y) = true).
  { unfold shift_allowed. destruct t; try discriminate; cbn [int_bytes]; lia. }
  destruct op; cbn [small_operation int_binary] in *; unfold small_limit in *.
  - rewrite exact; [f_equal|]; lia.
  - rewrite exact; [f_equal|]; lia.
  - assert (product : to_Z (x * y) = to_Z x * to_Z y).
    { rewrite mul_spec. apply Z.mod_small. change wB with 9223372036854775808. nia. }
    rewrite product in *. now apply exact.
  - destruct (y =? 0)%uint63 eqn:zero; [discriminate|]. replace (to_Z y =? 0) with false by lia.
    rewrite Z.quot_div_nonneg, <- div_spec by lia. now apply exact.
  - destruct (y =? 0)%uint63 eqn:zero; [discriminate|]. replace (to_Z y =? 0) with false by lia.
    assert (positive : 0 < to_Z y) by lia. clear exact allowed zero result natural.
    rewrite small_fits, Z.rem_mod_nonneg, mod_spec; try easy.
    pose proof (Z.quot_pos _ _ x_natural positive).
    pose proof (Z.quot_le_upper_bound (to_Z x) (to_Z y) (to_Z x) positive ltac:(nia)). lia.
  - now rewrite land_spec'.
  - now rewrite lor_spec'.
  - now rewrite lxor_spec'.
  - destruct (y <? 32)%uint63 eqn:short; [|discriminate]. rewrite allowed by reflexivity.
    replace (0 <=? to_Z x) with true by lia. apply ltb_spec in short.
    assert (power : 0 < 2 ^ to_Z y < 2 ^ 32)
      by (split; [apply Z.pow_pos_nonneg|apply Z.pow_lt_mono_r]; easy).
    assert (product : to_Z (x << y) = Z.shiftl (to_Z x) (to_Z y)).
    { rewrite lsl_spec, Z.shiftl_mul_pow2 by assumption. apply Z.mod_small.
      change wB with (2147483648 * 2 ^ 32). clear -power first x_natural.
      generalize dependent (2 ^ to_Z y). generalize dependent (to_Z x). intros. nia. }
    rewrite product in *. now apply exact.
  - destruct (y <? 32)%uint63; [|discriminate].
    now rewrite allowed, lsr_spec, Z.shiftr_div_pow2.
Qed.

Section Small.
Context {A : Type}.

Definition on_narrow_items (f : item A -> item A -> option (item A)) (a b : item A) :=
  do v <- f (widen a) (widen b); Some (narrow v).

Definition integer_operation (op : int_op) (t : int_type) : item A -> item A -> option (item A) :=
  let general := on_narrow_items (item_binary op t) in
  let quick := small_operation op in
  if is_wide t then fun a b =>
    match a, b with
    | Small x, Small y =>
        let z := quick x y in if (z <? small_limit)%uint63 then Some (Small z) else general a b
    | _, _ => general a b
    end
  else general.

Definition shift_pointer (unit : Z) (pointer count : item A) : option (item A) :=
  match pointer, count with
  | Pointer b offset, Known n => Some (Pointer b (offset + unit * n))
  | _, _ => None
  end.

Definition pointer_operation (unit : Z) : item A -> item A -> option (item A) :=
  let general := on_narrow_items (shift_pointer unit) in
  let step := of_Z unit in
  if (0 <=? unit) && (unit <? 2147483648) then fun pointer count =>
    match pointer, count with
    | Near b at_, Small n =>
        let moved := (at_ + step * n)%uint63 in
        if (moved <? near_limit)%uint63 then Some (Near b moved) else general pointer count
    | _, _ => general pointer count
    end
  else general.

Context {V : Type} (denotes : A -> V -> Prop).
Notation related := (stands_for denotes).

Definition simulates_binary (f : item A -> item A -> option (item A)) concrete : Prop :=
  forall a b u v, related a u -> related b v -> simulates related (f a b) (concrete u v).

Lemma on_narrow_items_sound f concrete :
  simulates_binary f concrete -> simulates_binary (on_narrow_items f) concrete.
Proof.
  intros general a b u v first%widen_sound second%widen_sound. unfold on_narrow_items.
  specialize (general _ _ _ _ first second). destruct (f _ _); [|exact I].
  destruct general as (result & -> & both). now apply simulates_some, narrow_sound.
Qed.

Lemma integer_operation_sound op t : simulates_binary (integer_operation op t) (value_binary op t).
Proof.
  pose proof (on_narrow_items_sound _ _ (item_binary_sound denotes op t)) as general.
  unfold integer_operation. destruct (is_wide t) eqn:wide; [|exact general].
  intros a b u v first second. specialize (general a b u v first second).
  destruct first; try exact general. destruct second; try exact general.
  destruct (_ <? small_limit)%uint63 eqn:small;
    [apply ltb_spec in small|exact general].
  cbn [value_binary]. rewrite small_operation_sound by assumption.
  apply simulates_some. now constructor.
Qed.

Definition value_shift (unit : Z) (pointer count : value V) : option (value V) :=
  match pointer, count with
  | Vpointer b offset, Vint n => Some (Vpointer b (offset + unit * n))
  | _, _ => None
  end.

Lemma pointer_operation_sound unit : simulates_binary (pointer_operation unit) (value_shift unit).
Proof.
  assert (general : simulates_binary (on_narrow_items (shift_pointer unit)) (value_shift unit)).
  { apply on_narrow_items_sound. intros a b u v [] []; try exact I. apply simulates_some.
    constructor. }
  unfold pointer_operation. destruct (_ && _) eqn:short; [|exact general].
  intros a b u v first second. specialize (general a b u v first second).
  destruct first as [| | | | | | | |block at_ near]; try exact general.
  destruct second as [| | | | | | |n small|]; try exact general.
  destruct (_ <? near_limit)%uint63 eqn:still_near; [apply ltb_spec in still_near|exact general].
  apply simulates_some. clear general.
  replace (_ + unit * _) with (to_Z (at_ + of_Z unit * n) - to_Z near_origin); [now constructor|].
  unfold is_small, is_near in *. clear still_near.
  pose proof (to_Z_bounded n) as [? _]. pose proof (to_Z_bounded at_) as [? _].
  rewrite add_spec, mul_spec, of_Z_spec. change wB with 9223372036854775808.
  generalize dependent (to_Z n). generalize dependent (to_Z at_). generalize (to_Z near_origin).
  intros. rewrite (Z.mod_small unit), (Z.mod_small (unit * _)), Z.mod_small; nia.
Qed.

End Small.
