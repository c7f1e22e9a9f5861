(** The evaluator's values: what it knows of an integer, a real or a pointer. Not trusted. *)
From Coq Require Import ZArith Bool Lia ZifyBool Uint63.
From Certgen Require Import C.Syntax C.Integers C.Memory C.Semantics Numbers.Primitive Eval.Domain.
Local Open Scope Z_scope.

(** [Range]: some integer between two bounds. [Opaque]: some value, which can only be copied.
    [Small] and [Near] are quicker forms of [Known] and [Pointer]. *)
Inductive item (A : Type) :=
| Known (z : Z) | Range (low high : Z) | Real (a : A)
| Null | Pointer (block : positive) (offset : Z) | FunctionPointer (f : ident) | Opaque
| Small (n : int) | Near (block : positive) (at_ : int).
Arguments Known {A}. Arguments Range {A}. Arguments Real {A}. Arguments Null {A}.
Arguments Pointer {A}. Arguments FunctionPointer {A}. Arguments Opaque {A}.
Arguments Small {A}. Arguments Near {A}.

(** [2^31]. *)
Definition small_limit : int := 2147483648%uint63.
Definition is_small (n : int) : Prop := to_Z n < 2147483648.

(** A [Near] pointer counts from [2^40] bytes before its block, and stays below [2^52]. *)
Definition near_origin : int := 1099511627776%uint63.
Definition near_limit : int := 4503599627370496%uint63.
Definition is_near (at_ : int) : Prop := to_Z at_ < 4503599627370496.

Inductive stands_for {A V : Type} (denotes : A -> V -> Prop) : item A -> value V -> Prop :=
| stands_known z : stands_for denotes (Known z) (Vint z)
| stands_range low high z : low <= z <= high -> stands_for denotes (Range low high) (Vint z)
| stands_real a x : denotes a x -> stands_for denotes (Real a) (Vreal x)
| stands_null : stands_for denotes Null Vnull
| stands_pointer b offset : stands_for denotes (Pointer b offset) (Vpointer (Zpos b) offset)
| stands_function f : stands_for denotes (FunctionPointer f) (Vfunction f)
| stands_opaque v : stands_for denotes Opaque v
| stands_small n : is_small n -> stands_for denotes (Small n) (Vint (to_Z n))
| stands_near b at_ : is_near at_ ->
    stands_for denotes (Near b at_) (Vpointer (Zpos b) (to_Z at_ - to_Z near_origin)).

(** * Integers that are not known exactly *)

Definition range_binary (op : int_op) (l1 h1 l2 h2 : Z) : option (Z * Z) :=
  let natural := (0 <=? l1) && (0 <=? l2) in
  match op with
  | Iadd => Some (l1 + l2, h1 + h2)
  | Isub => Some (l1 - h2, h1 - l2)
  | Imul =>
      let most := Z.max (- l1) h1 * Z.max (- l2) h2 in
      Some (if natural then l1 * l2 else - most, most)
  | Idiv => if natural && (0 <? l2) then Some (0, h1 / l2) else None
  | Irem => if natural && (0 <? l2) then Some (0, h2 - 1) else None
  | Iand | Ior | Ixor =>
      if natural then Some (0, 2 ^ Z.succ (Z.log2 (Z.max h1 h2)) - 1) else None
  | Ishl | Ishr => None
  end.

(** The result before it is fitted into a type. *)
Definition unbounded (op : int_op) (x y : Z) : Z :=
  match op with
  | Iadd => x + y | Isub => x - y | Imul => x * y | Idiv => Z.quot x y | Irem => Z.rem x y
  | Iand => Z.land x y | Ior => Z.lor x y | Ixor => Z.lxor x y
  | Ishl => Z.shiftl x y | Ishr => Z.shiftr x y
  end.

Lemma bitwise_bound z x y h1 h2 :
  0 <= z -> x <= h1 -> y <= h2 -> Z.log2 z <= Z.max (Z.log2 x) (Z.log2 y) ->
  0 <= z <= 2 ^ Z.succ (Z.log2 (Z.max h1 h2)) - 1.
Proof.
  intros natural below1 below2 short.
  pose proof (Z.log2_le_mono x (Z.max h1 h2)). pose proof (Z.log2_le_mono y (Z.max h1 h2)).
  enough (z < 2 ^ Z.succ (Z.log2 (Z.max h1 h2))) by lia.
  apply Z.log2_lt_cancel. rewrite Z.log2_pow2; pose proof (Z.log2_nonneg (Z.max h1 h2)); lia.
Qed.

Lemma range_binary_sound op l1 h1 l2 h2 low high x y :
  range_binary op l1 h1 l2 h2 = Some (low, high) -> l1 <= x <= h1 -> l2 <= y <= h2 ->
  low <= unbounded op x y <= high /\
  match op with Idiv | Irem => 0 <= x /\ 0 < y | Ishl | Ishr => False | _ => True end.
Proof.
  intros found in1 in2. unfold range_binary in found.
  assert (product : Z.abs (x * y) <= Z.max (- l1) h1 * Z.max (- l2) h2)
    by (rewrite Z.abs_mul; apply Z.mul_le_mono_nonneg; lia).
  destruct op, (Z.leb_spec 0 l1), (Z.leb_spec 0 l2), (Z.ltb_spec 0 l2); try discriminate;
    injection found as <- <-; cbn [unbounded]; split; try lia.
  all: try (split; [apply Z.mul_le_mono_nonneg|]; lia).
  all: try (apply (bitwise_bound _ x y); try lia).
  all: try (pose proof (Z.land_nonneg x y); pose proof (Z.log2_land x y); lia).
  all: try (pose proof (Z.lor_nonneg x y); pose proof (Z.log2_lor x y); lia).
  all: try (pose proof (Z.lxor_nonneg x y); pose proof (Z.log2_lxor x y); lia).
  - rewrite Z.quot_div_nonneg by lia. split; [apply Z.div_pos; lia|].
    transitivity (x / l2); [apply Z.div_le_compat_l | apply Z.div_le_mono]; lia.
  - pose proof (Z.rem_bound_pos x y). lia.
Qed.

Lemma fits_spec t z : fits t z = true <-> int_min t <= z <= int_max t.
Proof. unfold fits. lia. Qed.

Lemma wrap_fits t z : int_min t <= wrap t z <= int_max t.
Proof.
  unfold wrap. destruct (fits t z) eqn:fitting; [now apply fits_spec|].
  pose proof (Z.mod_pos_bound (z - int_min t) (int_max t - int_min t + 1)).
  enough (int_min t <= int_max t) by lia. destruct t; discriminate.
Qed.

Section Items.
Context {A : Type}.

(** The operations in this file know nothing of the quick forms. *)
Definition widen (v : item A) : item A :=
  match v with
  | Small n => Known (unsigned n)
  | Near b at_ =>
      Pointer b (if (near_origin <=? at_)%uint63 then unsigned (at_ - near_origin)
                 else - unsigned (near_origin - at_))
  | _ => v
  end.

Definition narrow (v : item A) : item A :=
  match v with
  | Known z => if (0 <=? z) && (z <? 2147483648) then Small (of_Z z) else v
  | Pointer b z => if Z.abs z <? 1099511627776 then Near b (near_origin + of_Z z) else v
  | _ => v
  end.

Definition bounds (v : item A) : option (Z * Z) :=
  match v with Known z => Some (z, z) | Range low high => Some (low, high) | _ => None end.

Definition between (low high : Z) : item A := if low =? high then Known low else Range low high.

Definition wrap_range (t : int_type) (low high : Z) : item A :=
  if fits t low && fits t high then between low high else Range (int_min t) (int_max t).

Definition uncertain_binary (op : int_op) (t : int_type) (a b : item A) : option (item A) :=
  do (l1, h1) <- bounds a; do (l2, h2) <- bounds b;
  do (low, high) <- range_binary op l1 h1 l2 h2;
  match op with
  | Iand | Ior | Ixor => Some (between low high)
  | Irem => if fits t h1 then Some (between low high) else None
  | _ => if negb (is_signed t) || fits t low && fits t high
         then Some (wrap_range t low high) else None
  end.

Definition item_binary (op : int_op) (t : int_type) (a b : item A) : option (item A) :=
  match a, b with
  | Known x, Known y => do z <- int_binary op t x y; Some (Known z)
  | _, _ => uncertain_binary op t a b
  end.

Definition compare_ranges (r : relation) (l1 h1 l2 h2 : Z) : answer :=
  let possible holds :=
    (l1 <? h2) && eqb (relation_holds r Lt) holds
    || (l1 <=? h2) && (l2 <=? h1) && eqb (relation_holds r Eq) holds
    || (l2 <? h1) && eqb (relation_holds r Gt) holds in
  if possible true then if possible false then Undecided else Decided true else Decided false.

Definition truth_of (v : item A) : answer :=
  match v with
  | Known 0 => Decided false
  | Known _ => Decided true
  | Small n => if (n =? 0)%uint63 then Decided false else Decided true
  | Range low high => compare_ranges Cne low high 0 0
  | _ => Fails
  end.

Definition join_items (D : domain A) (a b : item A) : item A :=
  match a, b with
  | Real x, Real y => Real (dom_join D x y)
  | Null, Null => Null
  | Pointer b1 o1, Pointer b2 o2 => if Pos.eqb b1 b2 && (o1 =? o2) then a else Opaque
  | FunctionPointer f, FunctionPointer g => if Pos.eqb f g then a else Opaque
  | _, _ =>
      match bounds a, bounds b with
      | Some (l1, h1), Some (l2, h2) => between (Z.min l1 l2) (Z.max h1 h2)
      | _, _ => Opaque
      end
  end.

Context {V : Type} (denotes : A -> V -> Prop).
Notation related := (stands_for denotes).

Lemma widen_sound a v : related a v -> related (widen a) v.
Proof.
  intros [| | | | | | |n _|b at_ _]; try (now constructor); cbn [widen]; rewrite !unsigned_spec.
  - constructor.
  - replace (if (_ <=? _)%uint63 then _ else _) with (to_Z at_ - to_Z near_origin); [constructor|].
    pose proof (to_Z_bounded at_). pose proof (to_Z_bounded near_origin).
    pose proof (leb_spec near_origin at_).
    destruct (_ <=? _)%uint63; rewrite sub_spec, Z.mod_small; lia.
Qed.

Lemma narrow_sound a v : related a v -> related (narrow a) v.
Proof.
  intros both. pose proof both as kept.
  destruct both as [z| | | |b z| | | |]; try exact kept; cbn [narrow].
  - destruct (_ && _) eqn:small; [|exact kept].
    assert (same : to_Z (of_Z z) = z)
      by (rewrite of_Z_spec; apply Z.mod_small; change wB with (2 ^ 63); lia).
    rewrite <- same at 2. constructor. unfold is_small. lia.
  - destruct (_ <? _) eqn:near; [|exact kept].
    assert (origin : to_Z near_origin = 1099511627776) by reflexivity.
    assert (same : to_Z (near_origin + of_Z z) = to_Z near_origin + z).
    { rewrite add_spec, of_Z_spec, Zplus_mod_idemp_r. apply Z.mod_small.
      change wB with (2 ^ 63). lia. }
    replace z with (to_Z (near_origin + of_Z z) - to_Z near_origin) at 2 by lia.
    constructor. unfold is_near. lia.
Qed.

Lemma bounds_sound a v low high :
  related a v -> bounds a = Some (low, high) -> exists z, v = Vint z /\ low <= z <= high.
Proof. intros [] [= <- <-]; eexists; split; eauto; lia. Qed.

Lemma between_sound low high z : low <= z <= high -> related (between low high) (Vint z).
Proof.
  intros inside. unfold between. destruct (Z.eqb_spec low high).
  - replace z with low by lia. constructor.
  - now constructor.
Qed.

Lemma wrap_range_sound t low high z :
  low <= z <= high -> related (wrap_range t low high) (Vint (wrap t z)).
Proof.
  intros inside. unfold wrap_range. destruct (fits t low && fits t high) eqn:ends.
  - unfold wrap. replace (fits t z) with true by (unfold fits in *; lia). now apply between_sound.
  - constructor. apply wrap_fits.
Qed.

Lemma int_result_range t low high z :
  low <= z <= high ->
  simulates related
    (if negb (is_signed t) || fits t low && fits t high then Some (wrap_range t low high) else None)
    (option_map Vint (int_result t z)).
Proof.
  intros inside. destruct (_ || _) eqn:defined; [|exact I].
  exists (Vint (wrap t z)). split; [|now apply wrap_range_sound].
  unfold int_result, wrap. destruct (fits t z) eqn:fitting; [reflexivity|].
  destruct (is_signed t); [unfold fits in *; lia | reflexivity].
Qed.

Definition value_binary (op : int_op) (t : int_type) (u v : value V) : option (value V) :=
  match u, v with Vint x, Vint y => option_map Vint (int_binary op t x y) | _, _ => None end.

Lemma uncertain_binary_sound op t a b u v : related a u -> related b v ->
  simulates related (uncertain_binary op t a b) (value_binary op t u v).
Proof.
  intros left right. unfold uncertain_binary.
  destruct (bounds a) as [[l1 h1]|] eqn:bounds1; [|exact I].
  destruct (bounds b) as [[l2 h2]|] eqn:bounds2; [|exact I].
  destruct (range_binary _ _ _ _ _) as [[low high]|] eqn:found; [|exact I].
  destruct (bounds_sound _ _ _ _ left bounds1) as (x & -> & in1).
  destruct (bounds_sound _ _ _ _ right bounds2) as (y & -> & in2).
  destruct (range_binary_sound _ _ _ _ _ _ _ x y found in1 in2) as [inside defined].
  destruct op; cbn [value_binary int_binary]; try contradiction;
    try replace (y =? 0) with false by lia;
    try (now apply int_result_range); try (now apply simulates_some, between_sound).
  destruct (fits t h1) eqn:fitting; [|exact I].
  replace (fits t (Z.quot x y)) with true; [now apply simulates_some, between_sound|].
  assert (0 <= Z.quot x y <= x) by (split; [apply Z.quot_pos | apply Z.quot_le_upper_bound]; nia).
  assert (int_min t <= 0) by (destruct t; discriminate). unfold fits in *. lia.
Qed.

Lemma item_binary_sound op t a b u v : related a u -> related b v ->
  simulates related (item_binary op t a b) (value_binary op t u v).
Proof.
  intros left right. pose proof (uncertain_binary_sound op t a b u v left right) as uncertain.
  destruct left; try exact uncertain. destruct right; try exact uncertain.
  cbn [item_binary value_binary].
  destruct (int_binary _ _ _ _); [apply simulates_some|]; constructor.
Qed.

Lemma compare_ranges_sound r l1 h1 l2 h2 x y : l1 <= x <= h1 -> l2 <= y <= h2 ->
  answers (compare_ranges r l1 h1 l2 h2) (Some (relation_holds r (x ?= y))).
Proof.
  intros in1 in2. unfold compare_ranges.
  destruct (Z.compare_spec x y), (Z.ltb_spec l1 h2), (Z.ltb_spec l2 h1),
    ((l1 <=? h2) && (l2 <=? h1)) eqn:meet; try lia; destruct r; cbn; eauto.
Qed.

Lemma truth_of_sound a v : related a v ->
  answers (truth_of a) (match v with Vint z => Some (negb (z =? 0)) | _ => None end).
Proof.
  intros [z|low high z inside| | | | | |n _|]; try exact I.
  - now destruct z.
  - replace (negb (z =? 0)) with (relation_holds Cne (z ?= 0)) by now destruct z.
    apply compare_ranges_sound; lia.
  - cbn [truth_of].
    destruct (eqbP n 0) as [zero|nonzero]; rewrite to_Z_0 in *; cbn [answers]; f_equal; lia.
Qed.

Lemma join_items_sound D arith w a b v :
  sound D arith w denotes -> related a v \/ related b v -> related (join_items D a b) v.
Proof.
  intros laws [either|either]; [destruct either, b|destruct either, a];
    cbn -[to_Z]; try (apply between_sound; lia); try (constructor; try apply laws; now auto).
  all: repeat match goal with
       | |- context [Pos.eqb ?x ?y] => destruct (Pos.eqb_spec x y)
       | |- context [Z.eqb ?x ?y] => destruct (Z.eqb_spec x y)
       end; subst; constructor.
Qed.

End Items.
