(** Bounds the rounding error of one value that the code has computed. Not trusted.

    Cells that earlier steps have left count as inputs, at the numbers that the machine holds. So
    the bound is that of one step, and stability must carry it to the next. *)
From Coq Require Import ZArith QArith Qabs Qreals Reals List Bool Lra.
From Certgen Require Import C.Syntax C.Memory C.Semantics C.Exact C.Ieee Spec.Repeatable.
From Certgen Require Import Loops.Operations Steps.Estimate.
Local Open Scope R_scope.

(** Of a leaf. *)
Inductive extent := Between (low high : Q) | Below (size : R) (high : Q).

Inductive formula :=
| Stored (p : precision) (x : number) (high : Q)
| Given (x : R) (range : extent)
| Received (p : precision) (x : R) (range : extent)
| Integer (p : precision) (n : Z)
| Written (p : precision) (digits exact : Q)
| Applied (f : real_fn) (p : precision) (a : formula)
| Combined (op : real_op) (p : precision) (a b : formula).

(** What every cell of precision [p] is, unless it is lost. *)
Definition settled (p : precision) (x : number) : Prop :=
  exists exact y z, x = Finite exact y z /\
    Rabs (y - z) <= Q2R (roundoff p) * Rabs z + Q2R (underflow p).

(** What a time loop knows of each open cell, beyond its invariant. *)
Definition kept (m : machine) (p : precision) (high : R) (x : number) : Prop :=
  settled p x /\ Rabs (held m x) <= high.

Section Formula.
Variable m : machine.

Fixpoint computes (f : formula) : number :=
  match f with
  | Stored _ x _ => x
  | Given x _ => given x
  | Received p x _ => received p x
  | Integer p n => received p (IZR n)
  | Written p digits exact => written p digits (Rational exact)
  | Applied f p a => unary m f p (computes a)
  | Combined op p a b => binary m op p (computes a) (computes b)
  end.

(** With nothing rounded, from one [side] of each cell. *)
Fixpoint unrounded (side : number -> R) (f : formula) : R :=
  match f with
  | Stored _ x _ => side x
  | Given x _ | Received _ x _ => x
  | Integer _ n => IZR n
  | Written _ _ exact => fraction exact
  | Applied f _ a =>
      match f with Fneg => Ropp | Fabs => Rabs | _ => fun x => x end (unrounded side a)
  | Combined op _ a b =>
      match op with
      | Fadd => Rplus | Fsub => Rminus | Fmul => Rmult | Fdiv => Rdiv | Fmin => Rmin | _ => Rmax
      end (unrounded side a) (unrounded side b)
  end.

Definition leaf_size (x : R) (range : extent) : R :=
  match range with Between _ _ => x | Below size _ => size end.

Definition magnitude (q : Q) : Q := match q with Zneg n # d => Zpos n # d | _ => q end.

Fixpoint size_of_formula (f : formula) : R :=
  match f with
  | Stored _ _ high => fraction high
  | Given x range | Received _ x range => leaf_size x range
  | Integer _ n => fraction (magnitude (n # 1))
  | Written _ _ exact => fraction (magnitude exact)
  | Applied _ _ a => size_of_formula a
  | Combined op _ a b =>
      match op with Fmul => Rmult | Fdiv => Rdiv | _ => Rplus end
        (size_of_formula a) (size_of_formula b)
  end.

Definition lies (x : R) (range : extent) : Prop :=
  match range with
  | Between low high => 0 <= fraction low /\ fraction low <= x /\ x <= fraction high
  | Below size high => Rabs x <= size /\ size <= fraction high
  end.

Fixpoint leaves_lie (f : formula) : Prop :=
  match f with
  | Stored p x high => kept m p (fraction high) x
  | Given x range | Received _ x range => lies x range
  | Integer _ _ | Written _ _ _ => True
  | Applied _ _ a => leaves_lie a
  | Combined _ _ a b => leaves_lie a /\ leaves_lie b
  end.

(** * The check *)

Definition of_extent (range : extent) : estimate :=
  match range with
  | Between low high => Estimate low high 0 0 true
  | Below _ high => Estimate 0 high 0 0 false
  end.

Definition rounded (p : precision) (e : estimate) : option estimate :=
  if is_finite p e then Some (widened p e) else None.

Definition of_constant (p : precision) (digits exact : Q) : option estimate :=
  let size := magnitude exact in
  let gap := magnitude (digits - exact) in
  let share := magnitude (gap / size) in
  let e := Estimate size size share 0 (Qle_bool 0 exact) in
  if Qle_bool gap (share * size) && is_finite p e
  then Some (if is_short digits then e else widened p e) else None.

Definition of_operation (op : real_op) (a b : estimate) : option estimate :=
  match op with
  | Fadd => Some (sum a b)
  | Fsub | Fmin | Fmax => Some (sum a (unsigned b))
  | Fmul => Some (product a b)
  | Fdiv => option_map (product a) (reciprocal b)
  | _ => None
  end.

Fixpoint estimate_of (f : formula) : option estimate :=
  match f with
  | Stored p _ high => Some (widened p (Estimate 0 high 0 0 false))
  | Given _ range => Some (of_extent range)
  | Received p _ range => rounded p (of_extent range)
  | Integer p n => of_constant p (n # 1) (n # 1)
  | Written p digits exact => of_constant p digits exact
  | Applied f p a =>
      do e <- estimate_of a;
      match f with Fconvert => rounded p e | Fneg | Fabs => rounded p (unsigned e) | _ => None end
  | Combined op p a b =>
      do x <- estimate_of a; do y <- estimate_of b; do e <- of_operation op x y; rounded p e
  end.

Definition has_precision (p : precision) (f : formula) : bool :=
  match f with
  | Given _ _ => true
  | Stored q _ _ | Received q _ _ | Integer q _ | Written q _ _ | Applied _ q _
  | Combined _ q _ _ => precision_beq p q
  end.

Definition check_error (p : precision) (f : formula) (size error : Q) : bool :=
  match estimate_of f with
  | Some e => has_precision p f && Qle_bool (relative e * size + absolute e) error
  | None => false
  end.

(** * Soundness *)

(** Both forms of [x] are near [centre]. *)
Definition describes (e : estimate) (size centre exact : R) (x : number) : Prop :=
  exists y z, x = Finite exact y z /\ encloses e size centre y /\ encloses e size centre z.

Lemma magnitude_value q : Q2R (magnitude q) = Rabs (Q2R q).
Proof.
  unfold Q2R. rewrite Rabs_mult, <- abs_IZR, (Rabs_pos_eq (/ _)); [now destruct q as [[] ?]|].
  now apply Rlt_le, Rinv_0_lt_compat, IZR_lt.
Qed.

Lemma of_extent_sound x range : lies x range -> encloses (of_extent range) (leaf_size x range) x x.
Proof.
  destruct range; cbn; rewrite !fraction_value; intros within;
    split; cbn [least most relative absolute is_its_size]; try easy;
    unfold Rabs in *; repeat destruct Rcase_abs; lra.
Qed.

Lemma rounding_finite p x y : ~ overflows p y -> rounding p x y = Finite x y (nearest p y).
Proof. unfold rounding, only_if. now destruct (Rlogic.sig_not_dec _). Qed.

Lemma widened_keeps p e size x y : encloses e size x y -> encloses (widened p e) size x y.
Proof.
  intros near. apply (widened_sound _ _ _ _ _ _ near). destruct (roundoff_sign p).
  rewrite Rminus_diag_eq, Rabs_R0 by reflexivity. pose proof (Rabs_pos y). nra.
Qed.

Lemma rounded_sound p e r size centre exact y :
  rounded p e = Some r -> encloses e size centre y ->
  describes r size centre exact (rounding p exact y).
Proof.
  unfold rounded. destruct (is_finite p e) eqn:finite; [|easy]. intros [= <-] near.
  exists y, (nearest p y). split; [eapply rounding_finite, is_finite_sound; eassumption|].
  split; [now apply widened_keeps | apply (widened_sound _ _ _ _ _ _ near)].
  pose proof (nearest_error p y). pose proof (Rmin_l (Rabs y) (Rabs (nearest p y))).
  destruct (roundoff_sign p). nra.
Qed.

Lemma of_constant_sound p digits exact r : of_constant p digits exact = Some r ->
  describes r (fraction (magnitude exact)) (Q2R exact) (Q2R exact)
    (rounding p (Q2R exact) (Q2R digits)).
Proof.
  unfold of_constant. set (share := (_ / _)%Q). clearbody share. set (e := Estimate _ _ _ _ _).
  destruct (Qle_bool (magnitude _) _) eqn:close, (is_finite p e) eqn:finite; try easy.
  assert (near : encloses e (fraction (magnitude exact)) (Q2R exact) (Q2R digits)).
  { apply at_most_sound in close. rewrite Q2R_mult, !magnitude_value, Q2R_minus in close.
    pose proof (Rabs_pos (Q2R exact)). pose proof (Rabs_pos (Q2R share)).
    split; cbn [e least most relative absolute is_its_size];
      rewrite ?fraction_value, ?magnitude_value; try lra.
    intros sign%at_most_sound. rewrite Rabs_pos_eq; lra. }
  intros [= <-]. destruct (is_short digits) eqn:short.
  - do 2 eexists. split; [eapply rounding_finite, is_finite_sound; eassumption|].
    now rewrite short_exact.
  - apply (rounded_sound p e); [unfold rounded; now rewrite finite | assumption].
Qed.

(** A divisor is its size, so it has no cell in it, and is the same from either side. *)
Lemma signed_has_no_cell f : forall e, estimate_of f = Some e -> is_its_size e = true ->
  unrounded (meant m) f = unrounded (held m) f.
Proof.
  assert (kept : forall p e r, rounded p e = Some r -> is_its_size r = is_its_size e).
  { unfold rounded. intros p e r. destruct (is_finite p e); [now intros [= <-] | easy]. }
  induction f as [| | | | |f p a inner|op p a left b right]; intros e; try reflexivity; cbn.
  - now intros [= <-].
  - destruct (estimate_of a); [|easy]. destruct f; try easy; intros ->%kept; try easy. eauto.
  - destruct (estimate_of a) as [x|], (estimate_of b) as [y|]; try easy.
    destruct (of_operation op x y) as [r|] eqn:operated; [|easy]. intros ->%kept signed.
    enough (is_its_size x && is_its_size y = true) as [? ?]%andb_true_iff
      by now rewrite (left x), (right y).
    destruct op; try easy; cbn in operated; try (injection operated as <-; cbn in signed);
      rewrite ?andb_false_r in signed; try easy.
    unfold reciprocal in operated. destruct (is_its_size y); [|easy].
    destruct (true && _ && _); [|easy]. now injection operated as <-.
Qed.

Lemma of_operation_sound op p a b x y e za zb :
  estimate_of b = Some y -> of_operation op x y = Some e ->
  encloses x (size_of_formula a) (unrounded (held m) a) za ->
  encloses y (size_of_formula b) (unrounded (held m) b) zb ->
  let f := Combined op p a b in
  exists z, result (Binary op) p (exact_binary op (unrounded (meant m) a) (unrounded (meant m) b))
              (exact_binary op za zb) = rounding p (unrounded (meant m) f) z /\
            encloses e (size_of_formula f) (unrounded (held m) f) z.
Proof.
  intros of_b operated left right.
  pose proof (unsigned_sound _ _ _ _ _ _ right (Rle_refl _) (Rle_refl _)) as any_sign.
  destruct op; try easy; cbn in operated |- *.
  4: { destruct (reciprocal y) as [r|] eqn:inverted; [|easy]. injection operated as <-.
       destruct (reciprocal_sound _ _ _ _ _ inverted right) as (? & ? & inverse).
       rewrite (signed_has_no_cell b y of_b)
         by (unfold reciprocal in inverted; now destruct (is_its_size y)).
       unfold unless_zero. do 2 (destruct Req_EM_T; [easy|]).
       eexists. split; [reflexivity | now apply product_sound]. }
  all: injection operated as <-; eexists; (split; [reflexivity|]).
  3: now apply product_sound.
  all: eapply sum_sound; try eassumption; try easy; clear.
  all: unfold Rmin, Rmax; repeat destruct Rle_dec; split_Rabs; lra.
Qed.

Lemma estimate_of_sound f : forall e, estimate_of f = Some e -> leaves_lie f ->
  describes e (size_of_formula f) (unrounded (held m) f) (unrounded (meant m) f) (computes f).
Proof.
  induction f as [p x high|x range|p x range|p n|p digits exact|f p a inner|op p a left b right];
    intros e; cbn [estimate_of leaves_lie computes].
  - intros [= <-] [(exact & y & z & -> & close) small]. exists y, z. split; [reflexivity|].
    pose proof (of_extent_sound z (Below (fraction high) high) (conj small (Rle_refl _))) as near.
    split; [now apply (widened_sound _ _ _ _ _ _ near) | now apply widened_keeps].
  - intros [= <-] near%of_extent_sound. now exists x, x.
  - intros finite near%of_extent_sound. eapply rounded_sound; eassumption.
  - intros constant%of_constant_sound _. now rewrite <- (fraction_value (n # 1)) in constant.
  - intros constant%of_constant_sound _. cbn [unrounded]. now rewrite fraction_value.
  - destruct (estimate_of a) as [x|]; [|easy].
    intros finite (y & z & -> & near_y & near_z)%(inner x eq_refl). cbn [unary].
    set (taken := if fuses _ _ _ _ _ then y else z).
    assert (near : encloses x (size_of_formula a) (unrounded (held m) a) taken)
      by (unfold taken; now destruct (fuses _ _ _ _ _)).
    clearbody taken. destruct f; try easy; apply (rounded_sound _ _ _ _ _ _ _ finite);
      try assumption; apply (unsigned_sound _ _ _ _ _ _ near); cbn; clear; split_Rabs; lra.
  - destruct (estimate_of a) as [x|], (estimate_of b) as [y|] eqn:of_b; try easy.
    destruct (of_operation op x y) as [r|] eqn:operated; [|easy].
    intros finite [(? & ? & -> & ? & ?)%(left x eq_refl) (? & ? & -> & ? & ?)%(right y eq_refl)].
    cbn [binary]. edestruct (of_operation_sound op p a b x y r) as (z & -> & near); try assumption.
    3: eapply rounded_sound; eassumption.
    all: now destruct (fuses _ _ _ _ _).
Qed.

Lemma rounding_settled p x y : rounding p x y <> Lost -> settled p (rounding p x y).
Proof.
  unfold rounding, only_if. destruct (Rlogic.sig_not_dec _); [intros _ | easy].
  do 3 eexists. split; [reflexivity|]. rewrite Rabs_minus_sym.
  pose proof (nearest_error p y). pose proof (Rmin_r (Rabs y) (Rabs (nearest p y))).
  destruct (roundoff_sign p). nra.
Qed.

Lemma computes_settled p f :
  has_precision p f = true -> leaves_lie f -> computes f <> Lost -> settled p (computes f).
Proof.
  assert (by_result : forall o x y, result o p x y <> Lost -> settled p (result o p x y)).
  { unfold result. intros o [] []; destruct (from_libm o); try easy. apply rounding_settled. }
  destruct f as [|x| | | |? ? a|? ? a b]; cbn [has_precision computes];
    try (intros <-%internal_precision_dec_bl leaves); try apply rounding_settled.
  - intros _. apply leaves.
  - intros _ _ _. exists x, x, x. split; [reflexivity|]. destruct (roundoff_sign p).
    rewrite Rminus_diag_eq, Rabs_R0 by reflexivity. pose proof (Rabs_pos x). nra.
  - destruct (computes a); [apply by_result | easy].
  - destruct (computes a), (computes b); try easy. apply by_result.
Qed.

Theorem check_error_sound p f size error :
  check_error p f size error = true -> leaves_lie f /\ size_of_formula f <= fraction size ->
  settled p (computes f) /\ meant m (computes f) = unrounded (meant m) f /\
  exists off, held m (computes f) = unrounded (held m) f + off /\ Rabs off <= fraction error.
Proof.
  unfold check_error. destruct (estimate_of f) as [e|] eqn:estimated; [|easy].
  intros [precise small%at_most_sound]%andb_true_iff [leaves sized].
  destruct (estimate_of_sound f e estimated leaves) as (y & z & finite & _ & [_ _ _ [? _] near]).
  split; [apply computes_settled; congruence|]. rewrite finite. split; [reflexivity|].
  exists (z - unrounded (held m) f). split; [cbn; ring|].
  rewrite fraction_value in *. to_reals. nra.
Qed.

End Formula.
