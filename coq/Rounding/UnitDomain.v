(** The domain of [ErrorDomain.v], in which a value may also have an estimate in units.
    Not trusted. *)
From Coq Require Import ZArith QArith Reals List Bool Lia Lra.
From Certgen Require Import C.Syntax C.Semantics C.Exact C.Ieee Eval.Domain.
From Certgen Require Import Rounding.Intervals Rounding.Estimates Rounding.Operations
  Rounding.Tolerance Rounding.Quantities Rounding.ErrorDomain Rounding.Units.
Import ListNotations.
Local Open Scope R_scope.

Inductive scaled := Plain (v : quantity) | Scaled (k : powers) (e : estimate) (v : quantity).

Definition plain (s : scaled) : quantity := match s with Plain v | Scaled _ _ v => v end.
Definition unit_of (s : scaled) : powers := match s with Scaled k _ _ => k | Plain _ => [] end.
Definition in_units (s : scaled) : estimate :=
  match s with Scaled _ e _ => e | Plain v => estimated v end.

(** A parameter is 1 in its own unit. *)
Definition as_parameter (position : nat) (v : quantity) : scaled :=
  let r := relative (estimated v) in Scaled (only_parameter position) (Estimate one r r) v.

Definition tolerance_of (o : operation) : precision -> tolerance :=
  if from_libm o then libm_units else half_unit.

Section Domain.
(** A sum takes the unit whose powers weigh more. Any [weights] are sound. *)
Context (ranges : list interval) (weights : list Z).

Definition weight (k : powers) : Z :=
  fold_right (fun pair sum => fst pair * snd pair + sum)%Z 0%Z (combine k weights).

Definition common_unit (a b : scaled) : powers :=
  if is_integer (known (plain a)) 0 then unit_of b
  else if is_integer (known (plain b)) 0 then unit_of a
  else if (weight (unit_of a) <? weight (unit_of b))%Z then unit_of b else unit_of a.

Definition converted_to (k : powers) (s : scaled) : estimate :=
  times (in_units s) (errorless (unit_range ranges (add_powers (unit_of s) (negate_powers k)))).

Definition binary_in_units (op : real_op) (a b : scaled) : option (powers * estimate) :=
  let product b := Some (add_powers (unit_of a) (unit_of b), times (in_units a) (in_units b)) in
  match op with
  | Fadd => let k := common_unit a b in Some (k, plus (converted_to k a) (converted_to k b))
  | Fsub => let k := common_unit a b in Some (k, plus (converted_to k a) (minus (converted_to k b)))
  | Fmul => product b
  | Fdiv => Some (add_powers (unit_of a) (negate_powers (unit_of b)),
                  times (in_units a) (reciprocal (in_units b)))
  | Fpow => match small_exponent (known (plain b)) with Some 2%Z => product a | _ => None end
  | _ => None
  end.

Definition unary_in_units (f : real_fn) (a : scaled) : option (powers * estimate) :=
  match a, f with
  | Scaled k e _, Fneg => Some (k, minus e)
  | Scaled k e _, Fconvert => Some (k, e)
  | _, _ => None
  end.

(** [v] is the plain result, and [unrounded] may say more. *)
Definition refined (o : operation) (p : precision) (unrounded : option (powers * estimate))
    (v : quantity) : scaled :=
  match known v, unrounded with
  | None, Some (k, e) =>
      let i := unit_range ranges k in
      let rounded := perturbed (in_unit i (tolerance_of o p)) e in
      Scaled k rounded (Quantity (times rounded (errorless i)) Loose)
  | _, _ => Plain v
  end.

Definition scaled_binary (op : real_op) (p : precision) : scaled -> scaled -> option scaled :=
  let operation := quick_binary op p in
  fun a b =>
    match a, b with
    | Plain u, Plain v => do result <- operation u v; Some (Plain result)
    | _, _ =>
        option_map (refined (Binary op) p (binary_in_units op a b)) (operation (plain a) (plain b))
    end.

Definition errors_in_units (inputs : ident -> Z -> quantity) : domain scaled :=
  let D := errors inputs in {|
  dom_zero := Plain (dom_zero D);
  dom_any := Plain anything;
  dom_join _ _ := Plain anything;
  dom_literal p written meant := option_map Plain (dom_literal D p written meant);
  dom_of_int p n := option_map Plain (dom_of_int D p n);
  dom_of_range p low high := option_map Plain (dom_of_range D p low high);
  dom_truncate a := dom_truncate D (plain a);
  dom_unary f p a := option_map (refined (Unary f) p (unary_in_units f a)) (unary f p (plain a));
  dom_binary := scaled_binary;
  dom_square p a := scaled_binary Fmul p a a;
  dom_compare r a b := dom_compare D r (plain a) (plain b);
  dom_input name i := option_map Plain (dom_input D name i);
  dom_callback _ _ := None |}.

(** * Soundness *)

Context (xs : list R) (enclosed : Forall2 (fun i x => contains i x /\ x <> 0) ranges xs).
Notation U := (unit_value xs).

Definition near_in (k : powers) (e : estimate) (x z : R) : Prop := near e (x / U k) (z / U k).

Definition may_be (t : tracked) (z : R) : Prop := z = ideal t \/ possible t z.

Definition scaled_bounds (s : scaled) (t : tracked) : Prop :=
  bounds (plain s) t /\ forall z, may_be t z -> near_in (unit_of s) (in_units s) (ideal t) z.

Lemma may_be_covered v t z : bounds v t -> may_be t z -> covers v (ideal t) z.
Proof. intros [itself others] [->|held]; [assumption | now apply others]. Qed.

Lemma near_equal e x z x' z' : near e x' z' -> x = x' -> z = z' -> near e x z.
Proof. now intros close -> ->. Qed.

Lemma plain_sound v t : bounds v t -> scaled_bounds (Plain v) t.
Proof.
  intros bounded. split; [assumption|]. intros z [close _]%(may_be_covered _ _ _ bounded).
  apply (near_equal _ _ _ _ _ close); cbn [unit_of]; rewrite unit_value_none; field.
Qed.

Lemma as_parameter_sound position v t : bounds v t -> ideal t = nth position xs 1 ->
  scaled_bounds (as_parameter position v) t.
Proof.
  intros bounded same. split; [assumption|]. rewrite <- unit_value_only in same.
  intros z [(_ & _ & proportion) _]%(may_be_covered _ _ _ bounded).
  pose proof (unit_nonzero _ _ enclosed (only_parameter position)) as nonzero.
  unfold near_in. cbn [as_parameter unit_of in_units]. rewrite <- same in *.
  specialize (proportion nonzero).
  split; [|split; [|intros _]]; cbn [range error relative]; enclose_equal; now field.
Qed.

Ltac units :=
  rewrite ?(unit_add _ _ enclosed), ?(unit_negate _ _ enclosed);
  field; repeat split; try apply (unit_nonzero _ _ enclosed); assumption.

Lemma converted_to_sound k s x z :
  near_in (unit_of s) (in_units s) x z -> near_in k (converted_to k s) x z.
Proof.
  intros close.
  eapply near_equal;
    [exact (times_sound _ _ _ _ _ _ close (errorless_sound _ _ (unit_range_sound _ _ enclosed _)))
    |units..].
Qed.

Lemma binary_in_units_sound op a b k e x y z t meant result :
  binary_in_units op a b = Some (k, e) -> near_in (unit_of a) (in_units a) x z ->
  near_in (unit_of b) (in_units b) y t -> Rational.is_fraction (known (plain b)) y ->
  Rational.is_fraction (known (plain b)) t -> exact_binary op x y = Some meant ->
  exact_binary op z t = Some result ->
  near_in k e meant result.
Proof.
  intros found left right known_y known_t.
  pose proof (converted_to_sound (common_unit a b) _ _ _ left) as first.
  pose proof (converted_to_sound (common_unit a b) _ _ _ right) as second.
  unfold near_in in *. destruct op; try discriminate; cbn [binary_in_units exact_binary] in *.
  1-3: injection found as <- <-; intros [= <-] [= <-]; eapply near_equal; [follow | units..].
  - injection found as <- <-. unfold unless_zero.
    destruct (Req_EM_T y 0), (Req_EM_T t 0); try discriminate.
    intros [= <-] [= <-]. eapply near_equal; [follow | units..].
  - destruct (small_exponent _) as [[|[|[]|]|]|] eqn:small; try discriminate.
    injection found as <- <-. rewrite !(small_exponent_sound _ _ _ _ small) by (auto; lia).
    change (Z.abs_nat 2) with 2%nat. intros [= <-] [= <-].
    eapply near_equal; [exact (times_sound _ _ _ _ _ _ left left) | units..].
Qed.

Context (maths : libm) (accurate : libm_within libm_ulps maths).

Lemma tolerance_allows o p y z : z = y \/ delivers maths o p y z -> allows (tolerance_of o p) y z.
Proof.
  unfold delivers, tolerance_of. destruct (from_libm o); intros delivered.
  - apply libm_units_allows. destruct delivered as [->|(_ & ? & _)%accurate]; [|assumption].
    apply no_distance, Rmult_le_pos, last_place_natural. now apply IZR_le.
  - apply (half_unit_allows _ _ z); [|now left]. destruct delivered; [now right | assumption].
Qed.

Lemma refined_sound o p unrounded r meant (results : option R -> Prop) :
  simulates bounds r (operate maths o p meant results) ->
  (forall k e x y,
     unrounded = Some (k, e) -> meant = Some x -> y = x \/ results (Some y) -> near_in k e x y) ->
  simulates scaled_bounds (option_map (refined o p unrounded) r) (operate maths o p meant results).
Proof.
  destruct r as [v|]; [|constructor]. intros (t & result & bounded) close. exists t.
  split; [assumption|]. unfold refined.
  destruct (known v), unrounded as [[k e]|]; try now apply plain_sound.
  cbv zeta. set (rounded := perturbed _ e).
  assert (all : forall z, may_be t z -> near_in k rounded (ideal t) z).
  { unfold operate, finite, only_if in result. destruct meant as [x|]; [|discriminate].
    repeat (destruct (Rlogic.sig_not_dec _); [|discriminate]). injection result as <-.
    intros z [->|(y & ? & ?)]; (eapply perturbed_sound; [eapply close; eauto|]);
      apply in_unit_allows;
      eauto using unit_range_sound, unit_nonzero, tolerance_allows. }
  assert (covered : forall z,
    may_be t z ->
    covers (Quantity (times rounded (errorless (unit_range ranges k))) Loose) (ideal t) z).
  { intros z scaled%all. split; [|exact I].
    pose proof (errorless_sound _ _ (unit_range_sound _ _ enclosed k)) as unit.
    eapply near_equal; [exact (times_sound _ _ _ _ _ _ scaled unit) | units..]. }
  split; [|exact all]. split; [apply covered; now left|].
  intros z held. split; [apply covered; now right | discriminate].
Qed.

Lemma lifted r t : simulates bounds r t -> simulates scaled_bounds (option_map Plain r) t.
Proof. destruct r; [|constructor]. intros (? & ? & ?%plain_sound). cbn. eauto. Qed.

Lemma scaled_binary_sound op p a b s t : scaled_bounds a s -> scaled_bounds b t ->
  simulates scaled_bounds (scaled_binary op p a b) (real_binary (ieee maths) op p s t).
Proof.
  intros [left near_left] [right near_right].
  pose proof (binary_sound _ accurate op p _ _ _ _ left right) as result.
  rewrite <- quick_binary_spec in result.
  enough (simulates scaled_bounds
            (option_map (refined (Binary op) p (binary_in_units op a b))
               (quick_binary op p (plain a) (plain b)))
            (real_binary (ieee maths) op p s t))
    by (destruct a, b; try assumption; exact (lifted _ _ result)).
  apply (refined_sound _ _ _ _ _ _ result). intros k e x y found meant delivered.
  assert (exists z w, may_be s z /\ may_be t w /\ exact_binary op z w = Some y)
    as (z & w & first & second & computed).
  { unfold may_be. destruct delivered as [->|(z & w & ? & ? & computed)].
    - exists (ideal s), (ideal t). auto.
    - exists z, w. destruct op; try discriminate; auto. }
  exact (binary_in_units_sound _ _ _ _ _ _ _ _ _ _ _ found (near_left _ first) (near_right _ second)
           (proj2 (proj1 right)) (proj2 (may_be_covered _ _ _ right second)) meant computed).
Qed.

Lemma scaled_unary_sound f p a t :
  scaled_bounds a t ->
  simulates scaled_bounds
    (option_map (refined (Unary f) p (unary_in_units f a)) (unary f p (plain a)))
    (real_unary (ieee maths) f p t).
Proof.
  intros [bounded close].
  apply (refined_sound _ _ _ _ _ _ (unary_sound _ accurate f p _ _ bounded)).
  intros k e x y found meant delivered.
  assert (exists z, may_be t z /\ exact_unary f z = Some y) as (z & operand%close & computed)
    by (unfold may_be; destruct delivered as [->|(? & ? & ?)]; eauto).
  destruct a, f; try discriminate; injection found as <- <-; injection meant as <-;
    injection computed as <-; [|assumption].
  eapply near_equal; [exact (minus_sound _ _ _ operand) | cbn [unit_of]; units..].
Qed.

Theorem errors_in_units_sound inputs w : (forall name i, bounds (inputs name i) (input w name i)) ->
  sound (errors_in_units inputs) (ieee maths) w scaled_bounds.
Proof.
  intros laws%(errors_sound _ accurate). split.
  - apply plain_sound, laws.
  - intros. apply plain_sound, anything_sound.
  - intros. apply plain_sound, anything_sound.
  - intros. apply lifted, laws.
  - intros. apply lifted, laws.
  - intros. now apply lifted, laws.
  - intros a x [bounded _]. exact (truncate_sound _ _ _ _ laws _ _ bounded).
  - intros. now apply scaled_unary_sound.
  - intros. now apply scaled_binary_sound.
  - intros. now apply scaled_binary_sound.
  - intros r a b x y [left _] [right _]. exact (compare_sound _ _ _ _ laws r _ _ _ _ left right).
  - intros. apply lifted, laws.
  - constructor.
Qed.

End Domain.
