(** What the error analysis knows of one floating-point value, and how an operation's result
    is rounded. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals Bool Lia Lra.
From Flocq Require Import Core.
From Certgen Require Import C.Syntax C.Semantics C.Exact C.Ieee Numbers.Enclosure Eval.Domain
  Eval.Rational.
From Certgen Require Import Rounding.Floats Rounding.Fractions Rounding.Intervals Rounding.Functions
  Rounding.Estimates Rounding.Tolerance Rounding.Constants.
Local Open Scope R_scope.

(** [Settled p]: the estimate already allows for rounding to [p], so rounding again is free.
    [Exact q]: both executions hold [q]. *)
Inductive form := Loose | Settled (p : precision) | Exact (q : Q).

Record quantity := Quantity { estimated : estimate; form_of : form }.

Definition known (v : quantity) : fraction :=
  match form_of v with Exact q => Some q | _ => None end.

Definition covers (v : quantity) (x z : R) : Prop :=
  near (estimated v) x z /\ is_fraction (known v) z.

Definition bounds (v : quantity) (t : tracked) : Prop :=
  covers v (ideal t) (ideal t) /\
  forall z, possible t z ->
    covers v (ideal t) z /\
    forall p, form_of v = Settled p -> near (estimated v) (ideal t) (unbounded_nearest p z).

Definition anything : quantity := Quantity unknown Loose.

Definition exact_range (p : precision) (q : Q) : option interval :=
  let in_general (_ : unit) :=
    do (m, e) <- dyadic q; if holds_dyadic p m e then Some (of_dyadic m e) else None in
  match q with
  | n # 1 => if (Z.abs n <? 16777216)%Z then Some (Interval (small_integer (- n)) (small_integer n))
             else in_general tt
  | _ => in_general tt
  end.

Definition exact_quantity (p : precision) (q : Q) : option quantity :=
  do i <- exact_range p q; Some (Quantity (errorless i) (Exact q)).

Definition settle (t : precision -> tolerance) (p : precision) (e : estimate) : quantity :=
  Quantity (perturbed (t p) e) (Settled p).

Definition if_finite (p : precision) (v : quantity) : option quantity :=
  if stays_finite p (estimated v) then Some v else None.

(** The result of operation [o]. [result] is its true result, if that is known exactly.
    [commutes]: rounding the operands first would round the result. *)
Definition conclude (o : operation) (p : precision) (result : fraction) (commutes : bool)
    (estimate : unit -> option estimate) : option quantity :=
  match (if negb (from_libm o) || exact_if_possible o
         then do q <- result; exact_quantity p q else None)
  with
  | Some v => if_finite p v
  | None =>
      do e <- estimate tt;
      if_finite p
        (settle (if from_libm o then libm_units else if commutes then underflow else half_unit)
           p e)
  end.

(** A number between [low] and [high]. [inexact] says what becomes of its estimate. *)
Definition ranging (inexact : estimate -> quantity) (p : precision) (low high : Q) : quantity :=
  match (if Qeq_bool low high then exact_quantity p low else None) with
  | Some v => v
  | None =>
      let i := hull (of_Q low) (of_Q high) in
      inexact (if Qeq_bool low (- high) then Data (magnitude i) (height zero) else errorless i)
  end.

Definition converted (p : precision) : Q -> Q -> quantity := ranging (settle half_unit p) p.

Definition stored (p : precision) : Q -> Q -> quantity := ranging (fun e => Quantity e Loose) p.

Definition literal (p : precision) (written : Q) (meant : constant) : option quantity :=
  do r <- nearest_fraction p written; do (a, b) <- constant_ends meant;
  if Qeq_bool a r && Qeq_bool b r then do v <- exact_quantity p r; if_finite p v
  else
    if_finite p
      (Quantity
         (estimate_of (hull (of_Q a) (of_Q b)) (spread (hull (of_Q (r - a)) (of_Q (r - b))))
            (fun _ => whole))
         (Settled p)).

(** * Soundness *)

Lemma anything_sound t : bounds anything t.
Proof. unfold bounds, covers; cbn. auto 6 using unknown_sound. Qed.

Lemma only_if_yes {T : Type} (P : Prop) (x : T) : P -> only_if P x = Some x.
Proof. unfold only_if. destruct (Rlogic.sig_not_dec P); tauto. Qed.

Lemma if_finite_sound p v t : bounds v t -> simulates bounds (if_finite p v) (finite p t).
Proof.
  intros bounded. unfold if_finite. destruct (stays_finite _ _) eqn:small; [|exact I].
  exists t. split; [|assumption]. apply only_if_yes. intros z held.
  eapply stays_finite_sound; [apply bounded|]; eassumption.
Qed.

Lemma exact_range_sound p q i : exact_range p q = Some i ->
  representable p (Q2R q) /\ contains i (Q2R q).
Proof.
  unfold exact_range. cbv beta zeta. set (general := do (m, e) <- dyadic q; _).
  assert (in_general : general = Some i -> representable p (Q2R q) /\ contains i (Q2R q)).
  { unfold general. destruct (dyadic q) as [[m e]|] eqn:split; [|discriminate].
    destruct (holds_dyadic p m e) eqn:fits; intros [= <-]. rewrite (dyadic_sound _ _ _ split).
    auto using holds_dyadic_sound, of_dyadic_sound. }
  clearbody general. destruct q as [n [| |]]; try exact in_general.
  destruct (Z.ltb_spec (Z.abs n) 16777216) as [small|]; [|exact in_general].
  intros [= <-]. change (n # 1) with (inject_Z n). rewrite Q2R_inject_Z. split.
  - apply generic_format_FLT.
    exists (Float radix2 n 0); [symmetry; apply Rmult_1_r| |now destruct p].
    apply (Z.lt_le_trans _ _ _ small). now destruct p.
  - split; rewrite <- ?opp_IZR; apply small_integer_sound; lia.
Qed.

Lemma exact_quantity_sound p q v (S : R -> Prop) :
  exact_quantity p q = Some v -> (representable p (Q2R q) -> forall z, S z -> z = Q2R q) ->
  bounds v (Tracked (Q2R q) S).
Proof.
  unfold exact_quantity. destruct (exact_range p q) as [i|] eqn:found; [|discriminate].
  intros [= <-] only. apply exact_range_sound in found as [fits member].
  assert (itself : covers (Quantity (errorless i) (Exact q)) (Q2R q) (Q2R q))
    by (split; [now apply errorless_sound | reflexivity]).
  split; [assumption|]. now intros z ->%(only fits).
Qed.

(** Every [z], and its rounding, is a tolerated change of something that [e] covers. *)
Lemma settle_sound t p e x (S : R -> Prop) :
  near e x x -> allows (t p) x x ->
  (forall z, S z ->
   forall z', z' = z \/ z' = unbounded_nearest p z ->
   exists y, near e x y /\ allows (t p) y z') ->
  bounds (settle t p e) (Tracked x S).
Proof.
  intros close idle each. split; [split; [now apply perturbed_sound with x | exact I]|].
  intros z held.
  destruct (each z held _ (or_introl eq_refl)) as (y & ? & ?), (each z held _ (or_intror eq_refl))
    as (y' & ? & ?).
  split;
    [split; [now apply perturbed_sound with y | exact I]
    | intros ? [= <-]; now apply perturbed_sound with y'].
Qed.

Lemma no_distance x bound : 0 <= bound -> Rabs (x - x) <= bound.
Proof. now rewrite Rminus_diag_eq, Rabs_R0. Qed.

Lemma last_place_natural p x : 0 <= last_place p x.
Proof. apply ulp_ge_0. Qed.

Lemma half_unit_allows p y z z' :
  rounded_or_not p y z -> z' = z \/ z' = unbounded_nearest p z -> allows (half_unit p) y z'.
Proof.
  intros first second. unfold half_unit. rewrite tabulated_spec.
  apply (within_units_allows _ _ _ _ _ half_sound); [lra|].
  pose proof (last_place_natural p y).
  destruct first as [-> | ->], second as [-> | ->];
    rewrite ?(unbounded_fixes _ _ (nearest_representable p y));
    auto using nearest_close, unbounded_close.
  apply no_distance. lra.
Qed.

Lemma libm_units_allows p y z : Rabs (z - y) <= IZR libm_ulps * last_place p y ->
  allows (libm_units p) y z.
Proof.
  unfold libm_units. rewrite tabulated_spec.
  apply within_units_allows; [apply of_Z_sound | now apply IZR_le].
Qed.

Lemma underflow_allows p y z : z = y \/ Rabs (z - y) <= tiniest p -> allows (underflow p) y z.
Proof.
  unfold underflow. rewrite tabulated_spec. intros close. apply only_underflow_allows.
  destruct close as [->|]; [apply no_distance, bpow_ge_0 | assumption].
Qed.

Section Operate.
Context (maths : libm) (accurate : libm_within libm_ulps maths).

Lemma exact_delivery o p y z :
  negb (from_libm o) || exact_if_possible o = true -> representable p y -> delivers maths o p y z ->
  z = y.
Proof.
  unfold delivers. intros faithful fits. destruct (from_libm o).
  - intros (_ & _ & same)%accurate. auto.
  - intros [-> | ->]; auto using nearest_fixes.
Qed.

Lemma rounded_delivery o p (commutes : bool) e x (results : R -> Prop) :
  near e x x ->
  (forall y, results y -> near e x y /\ (commutes = true -> near e x (unbounded_nearest p y))) ->
  bounds
    (settle (if from_libm o then libm_units else if commutes then underflow else half_unit) p e)
    (Tracked x (fun z => exists y, results y /\ delivers maths o p y z)).
Proof.
  intros close each. unfold delivers.
  destruct (from_libm o); [|destruct commutes]; apply settle_sound; try assumption.
  - apply libm_units_allows, no_distance, Rmult_le_pos, last_place_natural. now apply IZR_le.
  - intros z (y & [? _]%each & (fits & ? & _)%accurate) z'. rewrite unbounded_fixes by assumption.
    intros [-> | ->]; eauto using libm_units_allows.
  - apply underflow_allows. now left.
  - intros z (y & [plain rounded]%each & first) z' second. specialize (rounded eq_refl).
    destruct first as [-> | ->], second as [-> | ->];
      rewrite ?(unbounded_fixes _ _ (nearest_representable p y));
      eauto 6 using underflow_allows, roundings_agree.
  - apply (half_unit_allows _ _ x); [now right | now left].
  - intros z (y & [? _]%each & first) z' second. eauto using half_unit_allows.
Qed.

Theorem conclude_sound o p result commutes estimate meant (results : option R -> Prop) :
  (forall q, result = Some q -> meant = Some (Q2R q) /\ forall r, results r -> r = Some (Q2R q)) ->
  (forall e, estimate tt = Some e ->
   exists x,
     meant = Some x /\ near e x x /\
     forall r, results r ->
     exists y,
       r = Some y /\ near e x y /\ (commutes = true -> near e x (unbounded_nearest p y))) ->
  simulates bounds (conclude o p result commutes estimate) (operate maths o p meant results).
Proof.
  intros exactly_known estimated. unfold conclude, operate.
  destruct (if negb _ || _ then _ else _) as [v|] eqn:found.
  - destruct (_ || _) eqn:faithful, result as [q|]; try discriminate.
    destruct (exactly_known q eq_refl) as [-> all].
    rewrite only_if_yes by now intros ?%all.
    apply if_finite_sound, (exact_quantity_sound _ _ _ _ found).
    intros fits z (y & [= ->]%all & delivered). now apply (exact_delivery o p).
  - destruct (estimate tt) as [e|]; [|exact I].
    destruct (estimated e eq_refl) as (x & -> & close & all).
    rewrite only_if_yes by now intros (? & ? & _)%all.
    apply if_finite_sound, (rounded_delivery o p commutes e x (fun y => results (Some y)) close).
    now intros y (? & [= <-] & ?)%all.
Qed.

End Operate.

Lemma ranging_sound inexact p low high x (S : R -> Prop) :
  Q2R low <= x <= Q2R high -> (representable p x -> forall z, S z -> z = x) ->
  (forall e, near e x x -> bounds (inexact e) (Tracked x S)) ->
  bounds (ranging inexact p low high) (Tracked x S).
Proof.
  intros between only otherwise. unfold ranging.
  destruct (if Qeq_bool _ _ then _ else _) as [v|] eqn:found.
  - destruct (Qeq_bool low high) eqn:same; [|discriminate]. apply Qeq_bool_eq, Qeq_eqR in same.
    replace x with (Q2R low) in * by lra. now apply (exact_quantity_sound p).
  - assert (close : near (errorless (hull (of_Q low) (of_Q high))) x x)
      by (eapply errorless_sound, hull_sound; eauto using of_Q_sound).
    apply otherwise. destruct (Qeq_bool low (- high)); [apply near_data | assumption].
    split;
      [apply magnitude_sound, close
      | rewrite Rminus_diag_eq, Rabs_R0 by reflexivity; apply zero_sound].
Qed.

Lemma converted_sound p low high x : Q2R low <= x <= Q2R high ->
  bounds (converted p low high) (Tracked x (rounded_or_not p x)).
Proof.
  intros between.
  apply ranging_sound; [assumption | intros fits z [-> | ->]; auto using nearest_fixes |].
  intros e close.
  apply settle_sound; [assumption | apply (half_unit_allows _ _ x); [now right | now left] |].
  eauto using half_unit_allows.
Qed.

Lemma stored_sound p low high x :
  Q2R low <= x <= Q2R high -> bounds (stored p low high) (exactly x).
Proof.
  intros between. apply ranging_sound; [assumption | auto |]. intros e close.
  split; [now split | intros z ->; split; [now split | discriminate]].
Qed.

Lemma literal_sound p written meant :
  simulates bounds (literal p written meant)
    (finite p (Tracked (constant_value meant) (fun z => z = nearest p (Q2R written)))).
Proof.
  unfold literal. destruct (nearest_fraction p written) as [r|] eqn:rounds; [|exact I].
  destruct (constant_ends meant) as [[a b]|] eqn:between; [|exact I].
  pose proof (nearest_representable p (Q2R written)) as fits.
  apply nearest_fraction_sound in rounds. apply constant_ends_sound in between. rewrite rounds in *.
  set (x := constant_value meant) in *. destruct (_ && _) eqn:same.
  - apply andb_prop in same as [?%Qeq_bool_eq%Qeq_eqR ?%Qeq_bool_eq%Qeq_eqR].
    replace x with (Q2R r) by lra.
    destruct (exact_quantity p r) eqn:found; [|exact I].
    apply if_finite_sound, (exact_quantity_sound _ _ _ _ found). auto.
  - apply if_finite_sound. set (e := estimate_of _ _ _).
    assert (close : forall z, Rabs (z - x) <= Rabs (Q2R r - x) -> near e x z).
    { intros z nearer.
      apply estimate_of_sound;
        [| eapply spread_sound; [|exact nearer] | intros _; apply whole_sound];
        (eapply hull_sound; [apply of_Q_sound..|]); rewrite ?Q2R_minus; lra. }
    split; [split; [apply close, no_distance, Rabs_pos | exact I]|]. cbn [possible]. intros z ->.
    split; [split; [apply close, Rle_refl | exact I]|]. intros ? [= <-].
    rewrite unbounded_fixes by assumption. apply close, Rle_refl.
Qed.
