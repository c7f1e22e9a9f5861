(** The hints that steer symbolic execution, and C's operators on symbolic values. Not trusted. *)
From Coq Require Import ZArith QArith Reals List Bool Lia Lra.
From Certgen Require Import C.Syntax C.Integers C.Memory C.Semantics C.Exact.
Import ListNotations.
Local Open Scope Z_scope.

Section Generic.
Context {V : Type}.

Inductive hint :=
| Yes | No                          (** how a comparison or a test turns out *)
| Fits | Wraps (times : Z)          (** for unsigned arithmetic, and a conversion *)
| Is (z : Z)                        (** a quotient, a distance, or what becomes a real *)
| Bits (count power : Z)            (** a shift or a mask, with [power = 2 ^ count] *)
| Constants (x y result : Z)        (** any other operation on bits *)
| Exponent (n : nat)                (** of [pow] *)
| Apart (first second : positive)   (** the regions of two pointers that are compared *)
| At (region array : positive) (index : list Z) (x : value V)  (** a load *)
| To (region array : positive) (index : list Z)                (** a store *)
| Whole (region : positive) (row : list Z)  (** a block that is allocated, freed, copied... *)
| From (array : positive) (shift : list Z)  (** the source of a copy *)
| Gives (y : V).                    (** the result of a callback, or an input *)

(** Takes some hints, and passes a result and the other hints on. *)
Definition checker (A : Type) := list hint -> (A -> list hint -> Prop) -> Prop.

Definition yields {A} (check : checker A) (result : option A) : Prop :=
  forall hints next, check hints next -> exists a rest, result = Some a /\ next a rest.

(** Marks a condition that holds by computation. *)
Definition computed (P : Prop) : Prop := P.

Definition decide (P : Prop) : checker bool := fun hints next =>
  match hints with
  | Yes :: rest => P /\ next true rest
  | No :: rest => ~ P /\ next false rest
  | _ => False
  end.

Lemma decide_sound P b : (P <-> b = true) -> yields (decide P) (Some b).
Proof.
  intros reflects [|[] rest] next; try easy; intros [decided ?]; exists b, rest;
    destruct b; intuition easy.
Qed.

(** * Integers *)

Definition integers_relate (r : relation) (x y : Z) : Prop :=
  match r with
  | Ceq => x = y | Cne => x <> y | Clt => x < y | Cle => x <= y | Cgt => x > y | Cge => x >= y
  end.

Lemma integers_relate_iff r x y : integers_relate r x y <-> relation_holds r (x ?= y) = true.
Proof. destruct (Z.compare_spec x y), r; cbn; lia. Qed.

Definition in_range (t : int_type) (z : Z) : Prop := int_min t <= z <= int_max t.

Lemma in_range_fits t z : in_range t z -> fits t z = true.
Proof. unfold in_range, fits. lia. Qed.

Definition check_wrap (t : int_type) (z : Z) : checker Z := fun hints next =>
  match hints with
  | Fits :: rest => in_range t z /\ next z rest
  | Wraps times :: rest =>
      let z' := z - times * (int_max t - int_min t + 1) in in_range t z' /\ next z' rest
  | _ => False
  end.

Lemma wrap_unique t z times :
  in_range t (z - times * (int_max t - int_min t + 1)) ->
  wrap t z = z - times * (int_max t - int_min t + 1).
Proof.
  unfold wrap, in_range, fits. intros range. destruct (_ && _) eqn:fitting.
  - assert (times = 0) by nia. lia.
  - rewrite <- (Z.mod_unique_pos _ _ times
      (z - times * (int_max t - int_min t + 1) - int_min t)); lia.
Qed.

Lemma check_wrap_sound t z : yields (check_wrap t z) (Some (wrap t z)).
Proof.
  intros [|[] rest] next; try easy; intros [range ?].
  - unfold wrap. rewrite in_range_fits; eauto.
  - rewrite (wrap_unique _ _ _ range). eauto.
Qed.

Definition check_result (t : int_type) (z : Z) : checker Z := fun hints next =>
  if is_signed t then in_range t z /\ next z hints else check_wrap t z hints next.

Lemma check_result_sound t z : yields (check_result t z) (int_result t z).
Proof.
  intros hints next. unfold check_result, int_result. destruct (is_signed t).
  - intros [->%in_range_fits ?]. eauto.
  - intros checked%check_wrap_sound. unfold wrap in *. now destruct (fits t z).
Qed.

Definition is_quotient (x y q : Z) : Prop :=
  0 <= x /\ 0 <= x - q * y < y \/ x < 0 /\ - y < x - q * y <= 0.

Lemma quotient_known x y q : is_quotient x y q -> Z.quot x y = q /\ Z.rem x y = x - q * y.
Proof.
  intros bounds. unfold is_quotient in bounds.
  assert (quotient : Z.quot x y = q).
  { destruct bounds.
    - symmetry. apply Z.quot_unique with (x - q * y); lia.
    - apply Z.opp_inj. rewrite <- Z.quot_opp_l by lia. symmetry.
      apply Z.quot_unique with (q * y - x); lia. }
  pose proof (Z.quot_rem' x y). subst q. lia.
Qed.

Definition check_bits (op : int_op) (t : int_type) (x y count power : Z) : checker Z :=
  fun hints next =>
  computed ((shift_allowed t count, 2 ^ count) = (true, power)) /\
  match op, hints with
  | Ishl, _ => (0 <= x /\ y = count) /\ check_result t (x * power) hints next
  | Ishr, Is q :: rest => (y = count /\ 0 <= x - q * power < power) /\ next q rest
  | Iand, Is q :: rest => (y = power - 1 /\ 0 <= x - q * power < power) /\ next (x - q * power) rest
  | _, _ => False
  end.

Lemma check_bits_sound op t x y count power :
  yields (check_bits op t x y count power) (int_binary op t x y).
Proof.
  intros hints next [[= allowed <-] checked].
  assert (0 <= count) by (unfold shift_allowed in allowed; lia).
  destruct op; try easy; cbn [int_binary].
  - destruct hints as [|[] rest]; try easy. destruct checked as [[-> ?] ?].
    rewrite Z.sub_1_r, <- Z.ones_equiv, Z.land_ones by assumption.
    rewrite <- (Z.mod_unique_pos x _ z (x - z * 2 ^ count)) by lia. eauto.
  - destruct checked as [[->%Z.leb_le ->] checked].
    rewrite allowed, Z.shiftl_mul_pow2 by assumption.
    now apply check_result_sound in checked.
  - destruct hints as [|[] rest]; try easy. destruct checked as [[-> ?] ?].
    rewrite allowed, Z.shiftr_div_pow2 by assumption.
    rewrite <- (Z.div_unique_pos x _ z (x - z * 2 ^ count)) by lia. eauto.
Qed.

Definition check_int_op (op : int_op) (t : int_type) (x y : Z) : checker Z := fun hints next =>
  match op, hints with
  | Iadd, _ => check_result t (x + y) hints next
  | Isub, _ => check_result t (x - y) hints next
  | Imul, _ => check_result t (x * y) hints next
  | Idiv, Is q :: rest => (is_quotient x y q /\ in_range t q) /\ next q rest
  | Irem, Is q :: rest => (is_quotient x y q /\ in_range t q) /\ next (x - q * y) rest
  | _, Bits count power :: rest => check_bits op t x y count power rest next
  | _, Constants x' y' z :: rest =>
      (x = x' /\ y = y') /\ computed (int_binary op t x' y' = Some z) /\ next z rest
  | _, _ => False
  end.

Lemma check_int_op_sound op t x y : yields (check_int_op op t x y) (int_binary op t x y).
Proof.
  intros hints next.
  destruct op; try apply check_result_sound;
    destruct hints as [|[] rest]; try easy; try apply check_bits_sound;
    try (intros ([-> ->] & -> & ?); now eauto).
  all: intros [[quotient fitting%in_range_fits] ?]; cbn; unfold int_result.
  all: destruct (quotient_known _ _ _ quotient) as [-> remainder].
  all: rewrite fitting, ?remainder; destruct (Z.eqb_spec y 0); [red in quotient; lia | eauto].
Qed.

End Generic.

(** * Reals *)

Local Open Scope R_scope.

Definition reals_relate (r : relation) (x y : R) : Prop :=
  match r with
  | Ceq => x = y | Cne => x <> y | Clt => x < y | Cle => x <= y | Cgt => x > y | Cge => x >= y
  end.

Lemma reals_relate_iff r x y : reals_relate r x y <-> relation_holds r (compare_reals x y) = true.
Proof.
  unfold compare_reals. destruct (total_order_T x y) as [[|]|], r; cbn; split; easy || lra.
Qed.

(** As a contract would spell it. *)
Definition fraction (q : Q) : R :=
  match q with n # 1 => IZR n | n # d => IZR n / IZR (Zpos d) end.

Definition literal (c : constant) : R :=
  match c with
  | Rational q => fraction q
  | PiPower q 1 => fraction q * PI
  | PiPower q 2 => fraction q * (PI * PI)
  | PiPower q (-1) => fraction q / PI
  | PiPower q power => fraction q * powerRZ PI power
  | Root q radicand => fraction q * sqrt (fraction radicand)
  | Cosine q => cos (fraction q * PI)
  end.

Lemma fraction_value q : fraction q = Q2R q.
Proof. destruct q as [n []]; try reflexivity. unfold Q2R. cbn. field. Qed.

Lemma literal_value c : literal c = constant_value c.
Proof.
  destruct c as [q|q [|[|[]|]|[]]|q radicand|q]; cbn [literal constant_value];
    rewrite !fraction_value; try reflexivity; simpl; now rewrite !Rmult_1_r.
Qed.

Definition check_real_fn (f : real_fn) (x : R) : @checker R R := fun hints next =>
  match f with
  | Fneg => next (- x) hints
  | Fconvert => next x hints
  | Fabs => next (Rabs x) hints
  | Fsqrt => 0 <= x /\ next (sqrt x) hints
  | Flog => 0 < x /\ next (ln x) hints
  | Fsin => next (sin x) hints
  | Fcos => next (cos x) hints
  | Fatan => next (atan x) hints
  | Fsinh => next (sinh x) hints
  | Fcosh => next (cosh x) hints
  | Ftanh => next (tanh x) hints
  | Fexp => next (exp x) hints
  | _ => False
  end.

Lemma check_real_fn_sound f x : yields (check_real_fn f x) (exact_unary f x).
Proof.
  intros hints next. destruct f; cbn; try easy; eauto; intros [? ?].
  - destruct (Rle_dec 0 x); cbn; [eauto | easy].
  - destruct (Rlt_dec 0 x); cbn; [eauto | easy].
Qed.

Definition check_real_op (op : real_op) (x y : R) : @checker R R := fun hints next =>
  match op, hints with
  | Fadd, _ => next (x + y) hints
  | Fsub, _ => next (x - y) hints
  | Fmul, _ => next (x * y) hints
  | Fdiv, _ => y <> 0 /\ next (x / y) hints
  | Fmin, _ => next (Rmin x y) hints
  | Fmax, _ => next (Rmax x y) hints
  | Fpow, Exponent n :: rest => computed (y = IZR (Z.of_nat n)) /\ next (x ^ n) rest
  | _, _ => False
  end.

Lemma floor_integer z : floor (IZR z) = z.
Proof.
  unfold floor, Int_part. rewrite <- (tech_up (IZR z) (z + 1)); rewrite ?plus_IZR; lia || lra.
Qed.

Lemma check_real_op_sound op x y : yields (check_real_op op x y) (exact_binary op x y).
Proof.
  intros hints next. destruct op; cbn; try easy; eauto.
  - intros [? ?]. unfold unless_zero. destruct (Req_EM_T y 0); [easy | eauto].
  - destruct hints as [|[] rest]; try easy. intros [-> ?]. unfold exact_power.
    rewrite floor_integer, <- pow_powerRZ. destruct Req_EM_T; [|easy].
    destruct Rle_dec as [|negative]; [eauto|]. destruct negative. apply IZR_le. lia.
Qed.

(** * The arithmetic of a run *)

(** Exact, or one whose operations always have a result and whose values are never compared. *)
Inductive mode : Type -> Type :=
| Exactly : mode R
| Total {V} (zero : V) (written : precision -> Q -> constant -> V) (of_int : precision -> Z -> V)
    (unary : real_fn -> precision -> V -> V) (binary : real_op -> precision -> V -> V -> V)
    : mode V.
Existing Class mode.

Definition arithmetic_of {V} (M : mode V) : arithmetic V :=
  match M with
  | Exactly => exact
  | Total zero written of_int unary binary => {|
      real_zero := zero;
      real_literal p q meant := Some (written p q meant);
      real_of_int p z := Some (of_int p z);
      real_truncate _ := None;
      real_unary f p x := Some (unary f p x);
      real_binary op p x y := Some (binary op p x y);
      real_compare _ _ _ := None |}
  end.

Definition zero_in {V} (M : mode V) : V :=
  match M with Exactly => 0 | Total zero _ _ _ _ => zero end.

Definition literal_in {V} (M : mode V) : precision -> Q -> constant -> V :=
  match M with Exactly => fun _ _ => literal | Total _ written _ _ _ => written end.

Definition integer_in {V} (M : mode V) : precision -> Z -> V :=
  match M with Exactly => fun _ => IZR | Total _ _ of_int _ _ => of_int end.

Definition check_unary {V} (M : mode V) : real_fn -> precision -> V -> @checker V V :=
  match M with
  | Exactly => fun f _ => check_real_fn f
  | Total _ _ _ unary _ => fun f p x hints next => next (unary f p x) hints
  end.

Definition check_binary {V} (M : mode V) : real_op -> precision -> V -> V -> @checker V V :=
  match M with
  | Exactly => fun op _ => check_real_op op
  | Total _ _ _ _ binary => fun op p x y hints next => next (binary op p x y) hints
  end.

Definition check_relation {V} (M : mode V) : relation -> V -> V -> @checker V bool :=
  match M with
  | Exactly => fun r x y => decide (reals_relate r x y)
  | Total _ _ _ _ _ => fun _ _ _ _ _ => False
  end.

Section Soundness.
Context {V : Type} (M : mode V).

Lemma zero_in_sound : real_zero (arithmetic_of M) = zero_in M.
Proof. now destruct M. Qed.

Lemma literal_in_sound p q c : real_literal (arithmetic_of M) p q c = Some (literal_in M p q c).
Proof. destruct M; cbn; now rewrite ?literal_value. Qed.

Lemma integer_in_sound p z : real_of_int (arithmetic_of M) p z = Some (integer_in M p z).
Proof. now destruct M. Qed.

Lemma check_unary_sound f p x : yields (check_unary M f p x) (real_unary (arithmetic_of M) f p x).
Proof. destruct M; [apply check_real_fn_sound | intros hints next; cbn; eauto]. Qed.

Lemma check_binary_sound op p x y :
  yields (check_binary M op p x y) (real_binary (arithmetic_of M) op p x y).
Proof. destruct M; [apply check_real_op_sound | intros hints next; cbn; eauto]. Qed.

Lemma check_relation_sound r x y :
  yields (check_relation M r x y) (real_compare (arithmetic_of M) r x y).
Proof. destruct M; [apply decide_sound, reals_relate_iff | easy]. Qed.

End Soundness.
