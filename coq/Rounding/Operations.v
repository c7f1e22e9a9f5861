(** C's floating-point operations before they round: on estimates, and on values that are known
    exactly. Not trusted. *)
From Coq Require Import ZArith QArith Qreals Reals Bool Lia Lra.
From Flocq Require Import Core.
From Certgen Require Import C.Syntax C.Semantics C.Exact C.Ieee Numbers.Enclosure Eval.Domain
  Eval.Rational.
From Certgen Require Import Rounding.Fractions Rounding.Intervals Rounding.Functions
  Rounding.Estimates.
Local Open Scope R_scope.

Definition is_integer (a : fraction) (n : Z) : bool :=
  match a with Some q => Qeq_bool q (inject_Z n) | None => false end.

Lemma is_integer_sound a n x : is_integer a n = true -> is_fraction a x -> x = IZR n.
Proof.
  destruct a; [|discriminate]. intros same%Qeq_bool_eq%Qeq_eqR ->. now rewrite <- Q2R_inject_Z.
Qed.

(** An exponent that is worth multiplying out. *)
Definition small_exponent (a : fraction) : option Z :=
  match a with Some (n # 1) => if (Z.abs n <=? 64)%Z then Some n else None | _ => None end.

Lemma small_exponent_sound a n x y :
  small_exponent a = Some n -> is_fraction a y -> (0 <= n)%Z \/ x <> 0 ->
  exact_power x y = Some (if (n <? 0)%Z then / x ^ Z.abs_nat n else x ^ Z.abs_nat n).
Proof.
  destruct a as [[m []]|]; try discriminate. cbn [small_exponent].
  destruct (_ <=? _)%Z; [|discriminate].
  intros [= ->] -> defined. unfold exact_power, unless_zero. rewrite floor_fraction, Z.div_1_r.
  change (n # 1) with (inject_Z n). rewrite Q2R_inject_Z.
  destruct (Req_EM_T (IZR n) (IZR n)); [|contradiction].
  destruct (Rle_dec 0 (IZR n)) as [|negative]; [|destruct (Req_EM_T x 0)]; try now destruct n.
  now destruct defined as [?%IZR_le|].
Qed.

Definition provided_that (defined : bool) (e : estimate) : option estimate :=
  if defined then Some e else None.

Definition constant_log (n : Z) : estimate := log_of (errorless (of_Z n)).

Definition hyperbolic (sign : estimate -> estimate) (e : estimate) : estimate :=
  times (plus (exp_of e) (sign (exp_of (minus e)))) (errorless half).

(** [a] is the operand, if it is known exactly. *)
Definition arc_sine (a : fraction) (e : estimate) : option estimate :=
  let rest := plus (errorless one) (minus (times e e)) in
  if is_integer a 1 then Some (errorless half_pi)
  else if is_integer a (-1) then Some (minus (errorless half_pi))
  else provided_that (surely_positive rest)
         (gently arc_tangent (times e (reciprocal (square_root rest)))).

Definition estimate_unary (f : real_fn) (a : fraction) (e : estimate) : option estimate :=
  match f with
  | Fneg => Some (minus e)
  | Fconvert => Some e
  | Fabs => Some (gently size e)
  | Fsqrt => provided_that (surely_positive e) (square_root e)
  | Fsin => Some (gently sine e)
  | Fcos => Some (gently cosine e)
  | Ftan => let divisor := gently cosine e in
            provided_that (invertible divisor) (times (gently sine e) (reciprocal divisor))
  | Fasin => arc_sine a e
  | Facos => do angle <- arc_sine a e; Some (plus (errorless half_pi) (minus angle))
  | Fatan => Some (gently arc_tangent e)
  | Fsinh => Some (hyperbolic minus e)
  | Fcosh => Some (hyperbolic (fun e => e) e)
  | Ftanh => Some (times (hyperbolic minus e) (reciprocal (hyperbolic (fun e => e) e)))
  | Fexp => Some (exp_of e)
  | Flog => provided_that (surely_positive e) (log_of e)
  | Flog2 => provided_that (surely_positive e) (times (log_of e) (reciprocal (constant_log 2)))
  | Flog10 => provided_that (surely_positive e) (times (log_of e) (reciprocal (constant_log 10)))
  | Ffloor | Fceil | Fround | Ftrunc => None
  end.

(** [b] is the second operand, if it is known exactly. *)
Definition estimate_binary (op : real_op) (b : fraction) (e f : estimate) : option estimate :=
  match op with
  | Fadd => Some (plus e f)
  | Fsub => Some (plus e (minus f))
  | Fmul => Some (times e f)
  | Fdiv => provided_that (invertible f) (times e (reciprocal f))
  | Fpow =>
      match small_exponent b with
      | Some n =>
          if (n <? 0)%Z then provided_that (invertible e) (reciprocal (power_of e (Z.abs_nat n)))
          else Some (power_of e (Z.abs_nat n))
      | None => provided_that (surely_positive e) (exp_of (times f (log_of e)))
      end
  | Fatan2 => provided_that (surely_positive f) (gently arc_tangent (times e (reciprocal f)))
  | Fmin | Fmax => Some (either e f)
  | Fhypot => Some (square_root (plus (times e e) (times f f)))
  | Fmod => None
  end.

(** The operation has a result in exact execution and on the machine, and they are near. *)
Definition estimates (r : option estimate) (meant result : option R) : Prop :=
  match r with
  | Some e => exists x z, meant = Some x /\ result = Some z /\ near e x z
  | None => True
  end.

Lemma estimates_intro e x z : near e x z -> estimates (Some e) (Some x) (Some z).
Proof. now exists x, z. Qed.

Lemma provided_yes (P : Prop) (test : {P} + {~ P}) x : P -> provided test x = Some x.
Proof. now destruct test. Qed.

Lemma not_zero divisor x : divisor <> 0 -> unless_zero divisor x = Some x.
Proof. unfold unless_zero. now destruct (Req_EM_T _ _). Qed.

Lemma positive_power x y : 0 < x -> exact_power x y = Some (exp (y * ln x)).
Proof.
  intros positive. unfold exact_power. destruct (Req_EM_T y _) as [whole|].
  - rewrite not_zero, powerRZ_Rpower, <- whole by lra. now destruct (Rle_dec _ _).
  - destruct (Req_EM_T x 0); [lra | now apply provided_yes].
Qed.

Lemma positive_atan2 y x :
  0 < x ->
  unsigned_binary Fatan2 y x = Some (atan (y / x)) /\ exact_atan2 y x = Some (atan (y / x)).
Proof.
  intros positive. cbn. unfold only_if, exact_atan2, compare_reals.
  destruct (Rlogic.sig_not_dec _); [|tauto]. destruct (total_order_T x 0) as [[]|]; auto; lra.
Qed.

Lemma arc_sine_sound a e r x z :
  is_fraction a x -> is_fraction a z -> near e x z -> arc_sine a e = Some r ->
  -1 <= x <= 1 /\ -1 <= z <= 1 /\ near r (asin x) (asin z).
Proof.
  intros meant held close. unfold arc_sine, provided_that. cbv zeta.
  destruct (is_integer a 1) eqn:top; [|destruct (is_integer a (-1)) eqn:bottom].
  - rewrite (is_integer_sound _ _ _ top meant), (is_integer_sound _ _ _ top held), asin_1.
    intros [= <-]. do 2 (split; [lra|]). follow.
  - rewrite (is_integer_sound _ _ _ bottom meant), (is_integer_sound _ _ _ bottom held), IZR_NEG,
      asin_opp, asin_1.
    intros [= <-]. do 2 (split; [lra|]). follow.
  - destruct (surely_positive _) eqn:inside; [|discriminate]. intros [= <-].
    apply surely_positive_sound with (x := 1 - x * x) (z := 1 - z * z) in inside; [|follow].
    do 2 (split; [nra|]). rewrite !asin_atan by nra. unfold Rsqr. follow.
Qed.

Ltac given test meaning :=
  unfold provided_that; destruct test eqn:defined; [|exact I];
  eapply meaning in defined; [destruct defined | solve [follow]].

Lemma estimate_unary_sound f a e x z : is_fraction a x -> is_fraction a z -> near e x z ->
  estimates (estimate_unary f a e) (exact_unary f x) (exact_unary f z).
Proof.
  intros meant held close. pose proof (fun r => arc_sine_sound a e r x z meant held close) as arc.
  destruct f; cbv [estimate_unary exact_unary hyperbolic constant_log tan tanh sinh cosh];
    try exact I;
    lazymatch goal with
    | |- context [surely_positive e] => given (surely_positive e) surely_positive_sound
    | |- context [invertible _] =>
        given (invertible (gently cosine e)) (fun e => invertible_nonzero e (cos x) (cos z))
    | |- context [arc_sine] =>
        destruct (arc_sine a e); [|exact I]; destruct (arc _ eq_refl) as (? & ? & ?);
        rewrite ?acos_asin by assumption
    | _ => idtac
    end;
    rewrite ?provided_yes, ?not_zero by (try apply Rabs_le; lra); apply estimates_intro; follow.
Qed.

Lemma estimate_binary_sound op b e f x y z t :
  is_fraction b y -> is_fraction b t -> near e x z -> near f y t ->
  estimates (estimate_binary op b e f) (exact_binary op x y) (unsigned_binary op z t).
Proof.
  intros meant held first second.
  destruct op; cbn [estimate_binary exact_binary]; try exact I;
    try (apply estimates_intro; solve [follow | apply either_sound; auto]).
  - given (invertible f) invertible_nonzero. cbn [unsigned_binary exact_binary].
    rewrite !not_zero by assumption. apply estimates_intro. follow.
  - cbn [unsigned_binary exact_binary]. destruct (small_exponent b) as [n|] eqn:small.
    + destruct (n <? 0)%Z eqn:sign; [given (invertible e) invertible_nonzero|];
        rewrite !(small_exponent_sound b n), sign by (auto; lia); apply estimates_intro; follow.
    + given (surely_positive e) surely_positive_sound. rewrite !positive_power by assumption.
      apply estimates_intro. follow.
  - given (surely_positive f) surely_positive_sound.
    rewrite (proj1 (positive_atan2 z t ltac:(assumption))),
      (proj2 (positive_atan2 x y ltac:(assumption))).
    apply estimates_intro. follow.
Qed.

(** * Results that are known exactly *)

Definition known_unary (f : real_fn) (a : fraction) : fraction :=
  match f with
  | Fsin => if is_integer a 0 then Some 0%Q else None
  | Fcos | Fexp => if is_integer a 0 then Some 1%Q else None
  | Flog => if is_integer a 1 then Some 0%Q else None
  | Flog2 => do q <- a; match dyadic q with Some (1%Z, e) => Some (inject_Z e) | _ => None end
  | Fsqrt =>
      do q <- a; let r := Z.sqrt (Qnum q) # Pos.sqrt (Qden q) in
      if Qeq_bool (r * r) q && Qle_bool 0 r then Some r else None
  | _ => do r <- fraction_unary f a; r
  end.

Lemma known_unary_sound f a q x : known_unary f a = Some q -> is_fraction a x ->
  exact_unary f x = Some (Q2R q).
Proof.
  intros found known. pose proof (fraction_unary_sound f a x known) as plain.
  destruct f; cbn [known_unary] in found;
    try (destruct (fraction_unary _ a);
           [subst; now destruct plain as (? & -> & ->) | discriminate]);
    try (destruct (is_integer a _) eqn:special; [|discriminate]; injection found as <-;
         rewrite (is_integer_sound _ _ _ special known); cbn [exact_unary];
         now rewrite ?provided_yes, ?sin_0, ?cos_0, ?exp_0, ?ln_1, ?Q2R_0, ?Q2R_1 by lra);
    (destruct a as [r|]; [|discriminate]); rewrite known; cbn [exact_unary].
  - cbv zeta in found. destruct (_ && _) eqn:checked; [|discriminate]. injection found as found.
    rewrite found in checked.
    apply andb_prop in checked as [<-%Qeq_bool_eq%Qeq_eqR natural%Qle_bool_imp_le%Qle_Rle].
    rewrite Q2R_0 in natural.
    now rewrite provided_yes, Q2R_mult, sqrt_square by (rewrite ?Q2R_mult; nra).
  - destruct (dyadic r) as [[[|[]|] e]|] eqn:split; try discriminate. injection found as <-.
    rewrite (dyadic_sound _ _ _ split), Rmult_1_l, provided_yes, bpow_exp, ln_exp, Q2R_inject_Z
      by apply bpow_gt_0.
    f_equal. pose proof ln_lt_2. simpl (IZR radix2). field. lra.
Qed.

(** [divides]: the second operand is not zero. *)
Definition known_binary (op : real_op) (a b : fraction) (divides : unit -> bool) : fraction :=
  match a, b, op with
  | None, None, _ => None
  | Some p, Some q, Fmin => Some (if Qle_bool p q then p else q)
  | Some p, Some q, Fmax => Some (if Qle_bool p q then q else p)
  | Some p, Some _, Fpow =>
      do n <- small_exponent b; let whole := power p (Z.abs_nat n) in
      if (n <? 0)%Z then if is_integer a 0 then None else Some (Qred (/ whole)) else Some whole
  | Some _, Some _, _ => do r <- fraction_binary op a b; r
  | _, _, Fmul => if is_integer a 0 || is_integer b 0 then Some 0%Q else None
  | _, _, Fdiv => if is_integer a 0 then if divides tt then Some 0%Q else None else None
  | _, _, _ => None
  end.

Lemma known_power_sound p b n divides q x y :
  small_exponent b = Some n -> known_binary Fpow (Some p) b divides = Some q -> x = Q2R p ->
  is_fraction b y ->
  exact_power x y = Some (Q2R q).
Proof.
  intros small found -> known. destruct b as [r|]; [|discriminate]. cbn [known_binary] in found.
  rewrite small in found.
  cbv zeta in found. destruct (n <? 0)%Z eqn:sign.
  - destruct (is_integer _ 0) eqn:zero; [discriminate|].
    replace q with (Qred (/ power p (Z.abs_nat n))) by congruence.
    assert (Q2R p <> 0) by (rewrite <- Q2R_0; intros ?%eqR_Qeq; now apply Qeq_bool_neq in zero).
    rewrite (small_exponent_sound _ _ _ _ small known), sign, Q2R_red, Q2R_inverse;
      rewrite ?Q2R_power; auto using pow_nonzero.
  - injection found as <-.
    now rewrite (small_exponent_sound _ _ _ _ small known), sign, Q2R_power by lia.
Qed.

Lemma known_binary_sound op a b divides q x y :
  known_binary op a b divides = Some q -> is_fraction a x -> is_fraction b y ->
  (divides tt = true -> y <> 0) ->
  exact_binary op x y = Some (Q2R q) /\ unsigned_binary op x y = Some (Q2R q).
Proof.
  intros found left right apart.
  enough (exact_binary op x y = Some (Q2R q))
    by (split; [|destruct op, a, b]; assumption || discriminate).
  pose proof (fraction_binary_sound op a b x y left right) as plain.
  destruct a as [p|], b as [r|], op; try discriminate; cbn [known_binary] in found;
    try (destruct (fraction_binary _ _ _);
           [subst; now destruct plain as (? & -> & ->) | discriminate]);
    clear plain.
  1: destruct (small_exponent (Some r)) eqn:small; [|discriminate];
     eapply (known_power_sound p _ _ divides); try eassumption; cbn [known_binary];
     now rewrite small.
  1, 2: injection found as <-; rewrite left, right; cbn; unfold Rmin, Rmax;
    now destruct (Rle_dec _ _), (Qle_bool_spec p r).
  1, 3: destruct (_ || _) eqn:zero; [|discriminate]; injection found as <-; cbn [exact_binary];
    rewrite Q2R_0; f_equal; apply orb_prop in zero as [zero|zero];
    [rewrite (is_integer_sound _ _ _ zero left) | rewrite (is_integer_sound _ _ _ zero right)];
    ring.
  destruct (is_integer _ 0) eqn:zero, (divides tt); try discriminate. injection found as <-.
  cbn [exact_binary].
  rewrite not_zero, (is_integer_sound _ _ _ zero left), Q2R_0 by auto. f_equal. lra.
Qed.
