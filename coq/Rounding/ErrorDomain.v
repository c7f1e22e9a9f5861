(** The evaluator's domain for rounding errors, and its soundness for [ieee]. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals Bool Lia Lra.
From Flocq Require Import Core.
From Certgen Require Import C.Syntax C.Integers C.Memory C.Semantics C.Exact C.Ieee
  Numbers.Enclosure.
From Certgen Require Import Eval.Domain Eval.Rational.
From Certgen Require Import Rounding.Floats Rounding.Fractions Rounding.Intervals Rounding.Estimates
  Rounding.Operations Rounding.Tolerance Rounding.Quantities.
Local Open Scope R_scope.

Definition settled (p : precision) (v : quantity) : bool :=
  match form_of v with Settled q => precision_beq q p | _ => false end.

(** Plus or minus a power of two. *)
Definition scales (a : fraction) : bool :=
  match a with
  | Some q => match dyadic q with Some ((1 | -1)%Z, _) => true | _ => false end
  | None => false
  end.

(** With [other] as its second operand, [op] only copies or scales its first. *)
Definition passes_first (op : real_op) (other : fraction) : bool :=
  match op with Fadd | Fsub => is_integer other 0 | Fmul | Fdiv => scales other | _ => false end.

Definition passes_second (op : real_op) (other : fraction) : bool :=
  match op with Fadd | Fsub => is_integer other 0 | Fmul => scales other | _ => false end.

(** The one value of a function that jumps, in both executions. *)
Definition steady (f : real_fn) (v : quantity) : option Z :=
  do (low, high) <-
    match known v with Some q => Some (q, q) | None => ends (reach (estimated v)) end;
  steady_step f low high.

Definition unary (f : real_fn) (p : precision) (v : quantity) : option quantity :=
  conclude (Unary f) p
    (if is_step f then option_map inject_Z (steady f v) else known_unary f (known v))
    match f with Fneg | Fconvert => settled p v | _ => false end
    (fun _ => estimate_unary f (known v) (estimated v)).

Definition binary (op : real_op) (p : precision) (u v : quantity) : option quantity :=
  let a := known u in let b := known v in
  conclude (Binary op) p (known_binary op a b (fun _ => invertible (estimated v)))
    match a, b with
    | None, Some _ => settled p u && passes_first op b
    | Some _, None => settled p v && passes_second op a
    | _, _ => false
    end
    (fun _ => estimate_binary op b (estimated u) (estimated v)).

(** [binary], with what depends only on [op] and [p] done once, and with the commonest cases
    written out: a sum or a product of data, where no operand is known exactly. *)
Definition quick_binary (op : real_op) (p : precision) : quantity -> quantity -> option quantity :=
  let round := data_rounding (half_unit p) (safe_size p) in
  let form := Settled p in
  let quickly (combine : estimate -> estimate -> estimate) u v :=
    match form_of u, form_of v with
    | Exact _, _ | _, Exact _ => binary op p u v
    | _, _ =>
        match combine (estimated u) (estimated v) with
        | Data size error => do e <- round size error; Some (Quantity e form)
        | e => if_finite p (settle half_unit p e)
        end
    end in
  match op with
  | Fadd => quickly plus
  | Fsub => quickly (fun a b => plus a (minus b))
  | Fmul => quickly times
  | _ => binary op p
  end.

Definition order_of (u v : quantity) : option comparison :=
  match known u, known v with
  | Some p, Some q => Some (p ?= q)%Q
  | _, _ =>
      let difference := reach (plus (estimated u) (minus (estimated v))) in
      if positive difference then Some Gt else if negative difference then Some Lt else None
  end.

Definition integers (p : precision) (low high : Z) : option quantity :=
  if_finite p (converted p (inject_Z low) (inject_Z high)).

Definition errors (inputs : ident -> Z -> quantity) : domain quantity := {|
  dom_zero := stored Double 0 0;
  dom_any := anything;
  dom_join _ _ := anything;
  dom_literal := literal;
  dom_of_int p n := integers p n n;
  dom_of_range := integers;
  dom_truncate := steady Ftrunc;
  dom_unary := unary;
  dom_binary := quick_binary;
  dom_square p v := binary Fmul p v v;
  dom_compare r u v :=
    match order_of u v with Some c => Decided (relation_holds r c) | None => Fails end;
  dom_input name i := Some (inputs name i);
  dom_callback _ _ := None |}.

(** * Soundness *)

Lemma quick_binary_spec op p u v : quick_binary op p u v = binary op p u v.
Proof.
  destruct op; try reflexivity; destruct u as [a []], v as [b []]; try reflexivity;
    cbv [quick_binary binary conclude known known_binary form_of estimated estimate_binary from_libm
         negb orb];
    (destruct (plus _ _) || destruct (times _ _)); try reflexivity; rewrite data_rounding_spec;
    unfold if_finite, settle; cbn [estimated]; now destruct (stays_finite _ _).
Qed.

Lemma settled_sound p v t z : settled p v = true -> bounds v t -> possible t z ->
  near (estimated v) (ideal t) (unbounded_nearest p z).
Proof.
  unfold settled. destruct (form_of v) eqn:form; try discriminate.
  intros ->%internal_precision_dec_bl bounded held.
  now apply bounded.
Qed.

Lemma scales_sound a s : scales a = true -> is_fraction a s -> is_scale s /\ is_scale (/ s).
Proof.
  destruct a as [q|]; [|discriminate]. cbn.
  destruct (dyadic q) as [[m e]|] eqn:split; [|discriminate].
  rewrite (dyadic_sound _ _ _ split). intros unit ->. pose proof (bpow_gt_0 radix2 e).
  destruct m as [|[]|[]]; try discriminate;
    (split; [exists e; lra | exists (- e)%Z; rewrite bpow_opp]);
    [left | right]; field; lra.
Qed.

Lemma passes_first_sound op b p z t :
  passes_first op b = true -> is_fraction b t ->
  unsigned_binary op (unbounded_nearest p z) t
  = option_map (unbounded_nearest p) (unsigned_binary op z t).
Proof.
  intros passes other. destruct op; try discriminate; cbn in passes |- *.
  - now rewrite (is_integer_sound _ _ _ passes other), !Rplus_0_r.
  - now rewrite (is_integer_sound _ _ _ passes other), !Rminus_0_r.
  - now rewrite unbounded_scale by apply (scales_sound _ _ passes other).
  - unfold unless_zero, Rdiv. destruct (Req_EM_T t 0); [reflexivity|]. cbn.
    now rewrite unbounded_scale by apply (scales_sound _ _ passes other).
Qed.

Lemma passes_second_sound op a p z t :
  passes_second op a = true -> is_fraction a z ->
  unsigned_binary op z (unbounded_nearest p t)
  = option_map (unbounded_nearest p) (unsigned_binary op z t).
Proof.
  intros passes other. destruct op; try discriminate; cbn in passes |- *.
  - now rewrite (is_integer_sound _ _ _ passes other), !Rplus_0_l.
  - now rewrite (is_integer_sound _ _ _ passes other), !Rminus_0_l, unbounded_opposite.
  - now rewrite !(Rmult_comm z), unbounded_scale by apply (scales_sound _ _ passes other).
Qed.

Lemma steady_sound f v k x z : steady f v = Some k -> covers v x z -> step f z = k.
Proof.
  unfold steady. intros found [close%reach_sound same]. destruct (known v) as [q|].
  - apply (steady_step_sound _ _ _ _ _ found). rewrite same. lra.
  - destruct (ends _) as [[low high]|] eqn:ended; [|discriminate].
    apply (steady_step_sound _ _ _ _ _ found), (ends_sound _ _ _ _ (proj2 close) ended).
Qed.

Lemma order_of_sound u v c x y z t : order_of u v = Some c -> covers u x z -> covers v y t ->
  compare_reals z t = c.
Proof.
  intros found [first left] [second right]. unfold order_of in found. cbv zeta in found.
  set (difference := reach _) in found.
  assert (member : contains difference (z - t)) by (apply (reach_sound _ (x - y)); follow).
  assert (apart :
    (if positive difference then Some Gt else if negative difference then Some Lt else None)
    = Some c ->
    compare_reals z t = c).
  { pose proof (positive_sound _ _ member) as above.
    pose proof (negative_sound _ _ member) as below. unfold compare_reals.
    destruct (positive _);
      [specialize (above eq_refl) | destruct (negative _); [specialize (below eq_refl)|]];
      intros [= <-]; destruct (total_order_T z t) as [[]|]; reflexivity || lra. }
  destruct (known u), (known v); auto. injection found as <-. rewrite left, right.
  apply compare_fractions.
Qed.

Section Soundness.
Context (maths : libm) (accurate : libm_within libm_ulps maths).

(** Reads what [estimates] says of an estimate that is known to exist. *)
Lemma estimates_elim r e meant result x :
  estimates r meant result -> r = Some e -> meant = Some x ->
  exists y, result = Some y /\ near e x y.
Proof. intros both -> ->. destruct both as (? & y & [= <-] & ? & ?). eauto. Qed.

Lemma unary_sound f p v t :
  bounds v t -> simulates bounds (unary f p v) (real_unary (ieee maths) f p t).
Proof.
  intros bounded. pose proof bounded as [itself others]. apply conclude_sound; [assumption| |].
  - intros q found.
    enough (all : forall z, covers v (ideal t) z -> exact_unary f z = Some (Q2R q))
      by (split; [auto | intros r (z & held & ->); now apply all, others]).
    intros z covered.
    destruct (is_step f) eqn:jumps; [|apply (known_unary_sound _ _ _ _ found), covered].
    destruct (steady f v) as [k|] eqn:constant; [|discriminate]. injection found as <-.
    now rewrite exact_step, (steady_sound _ _ _ _ _ constant covered), Q2R_inject_Z.
  - intros e found. destruct itself as [close same].
    pose proof (fun z given => estimate_unary_sound f _ (estimated v) _ z same given) as estimated.
    pose proof (estimated _ same close) as plain. rewrite found in plain.
    destruct plain as (x & ? & meant & again & ?).
    exists x. split; [assumption|]. split; [congruence|]. intros r (z & held & ->).
    destruct (others z held) as [[nearby given] _].
    destruct (estimates_elim _ _ _ _ _ (estimated z given nearby) found meant) as (y & result & ?).
    exists y. do 2 (split; [assumption|]).
    destruct f; try discriminate;
      intros rounded%(fun test => settled_sound _ _ _ _ test bounded held); injection found as <-;
      injection meant as <-; injection result as <-; rewrite ?unbounded_opposite; follow.
Qed.

Lemma binary_sound op p u v s t : bounds u s -> bounds v t ->
  simulates bounds (binary op p u v) (real_binary (ieee maths) op p s t).
Proof.
  intros left right. pose proof left as [[close1 same1] others1].
  pose proof right as [[close2 same2] others2].
  apply conclude_sound; [assumption| |].
  - intros q found. split.
    + apply (known_binary_sound _ _ _ _ _ _ _ found same1 same2).
      apply (invertible_nonzero _ _ _ close2).
    + intros r (a & b & [[_ given1] _]%others1 & [[nearby given2] _]%others2 & ->).
      apply (known_binary_sound _ _ _ _ _ _ _ found given1 given2).
      apply (invertible_nonzero _ _ _ nearby).
  - intros e found.
    pose proof (fun a b given =>
                  estimate_binary_sound op _ (estimated u) (estimated v) (ideal s) _ a b
                    same2 given)
      as estimated.
    pose proof (estimated _ _ same2 close1 close2) as plain. rewrite found in plain.
    destruct plain as (x & x' & meant & again & ?).
    assert (x' = x) as ->
      by (destruct op; cbn in again, meant; try destruct (only_if _ _); congruence).
    exists x. do 2 (split; [assumption|]). intros r (a & b & held1 & held2 & ->).
    destruct (others1 a held1) as [[near1 given1] _], (others2 b held2) as [[near2 given2] _].
    assert (results : forall a' b',
      is_fraction (known v) b' -> near (Quantities.estimated u) (ideal s) a' ->
      near (Quantities.estimated v) (ideal t) b' ->
      exists y, unsigned_binary op a' b' = Some y /\ near e x y)
      by (intros; eapply estimates_elim; eauto).
    destruct (results a b given2 near1 near2) as (y & result & ?). exists y.
    do 2 (split; [assumption|]).
    destruct (known u), (known v); try discriminate; intros [rounded passes]%andb_prop.
    + destruct (results a _ I near1 (settled_sound _ _ _ _ rounded right held2))
        as (y' & result' & ?).
      rewrite (passes_second_sound _ _ _ _ _ passes given1), result in result'.
      now injection result' as <-.
    + destruct (results _ b given2 (settled_sound _ _ _ _ rounded left held1) near2)
        as (y' & result' & ?).
      rewrite (passes_first_sound _ _ _ _ _ passes given2), result in result'.
      now injection result' as <-.
Qed.

Lemma integers_sound p low high n : (low <= n <= high)%Z ->
  simulates bounds (integers p low high) (real_of_int (ieee maths) p n).
Proof.
  intros [?%IZR_le ?%IZR_le]. apply if_finite_sound, converted_sound. now rewrite !Q2R_inject_Z.
Qed.

Theorem errors_sound inputs w :
  (forall name i, bounds (inputs name i) (input w name i)) ->
  sound (errors inputs) (ieee maths) w bounds.
Proof.
  intros streams.
  split;
    cbv [errors dom_zero dom_any dom_join dom_literal dom_of_int dom_of_range dom_truncate dom_unary
         dom_binary dom_square dom_compare dom_input dom_callback].
  - apply stored_sound. rewrite Q2R_0. lra.
  - apply anything_sound.
  - intros. apply anything_sound.
  - intros. apply literal_sound.
  - intros. apply integers_sound. lia.
  - apply integers_sound.
  - intros v t [itself others]. destruct (steady Ftrunc v) as [k|] eqn:constant; [|exact I].
    pose proof (fun z => steady_sound _ _ _ (ideal t) z constant) as all. cbn [step] in all.
    exists k. split; [|reflexivity]. cbn [real_truncate ieee]. rewrite (all _ itself).
    apply only_if_yes. intros z held. now apply all, others.
  - intros. now apply unary_sound.
  - intros. rewrite quick_binary_spec. now apply binary_sound.
  - intros. now apply binary_sound.
  - intros r u v s t [itself1 others1] [itself2 others2].
    destruct (order_of u v) as [c|] eqn:ordered; [|exact I].
    cbn [answers real_compare ieee]. rewrite (order_of_sound _ _ _ _ _ _ _ ordered itself1 itself2).
    apply only_if_yes.
    intros a b [first _]%others1 [second _]%others2.
    now rewrite (order_of_sound _ _ _ _ _ _ _ ordered first second).
  - intros. now apply simulates_some.
  - easy.
Qed.

End Soundness.
