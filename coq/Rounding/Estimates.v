(** How errors pass through an operation, before it rounds. Not trusted.

    An error is bounded both absolutely and relatively. The first suits data, which may cancel.
    The second suits coefficients made from parameters with wide ranges. *)
From Coq Require Import ZArith QArith Reals Floats Bool Lia Lra.
From Certgen Require Import Rounding.Floats Rounding.Intervals Rounding.Functions.
Local Open Scope R_scope.

(** Most operations are on [Data], whose range and error are centred on zero. It is the quick
    case. *)
Inductive estimate := Estimate (range error relative : interval) | Data (size error : float).

Definition range (e : estimate) :=
  match e with Estimate i _ _ => i | Data size _ => around size end.
Definition error (e : estimate) :=
  match e with Estimate _ i _ => i | Data _ error => around error end.
Definition relative (e : estimate) := match e with Estimate _ _ i => i | Data _ _ => whole end.

(** [x] is the value in exact execution, and [z] one that the machine may hold. *)
Definition near (e : estimate) (x z : R) : Prop :=
  contains (range e) x /\
  contains (error e) (z - x) /\
  (x <> 0 -> contains (relative e) ((z - x) / x)).

Definition unknown : estimate := Estimate whole whole whole.

Definition errorless (i : interval) : estimate := Estimate i zero zero.

Definition held (e : estimate) : interval := range e + error e.

(** Each kind of error improves the other. A relative error is of no use near zero. *)
Definition estimate_of (i absolute : interval) (relatively : unit -> interval) : estimate :=
  if nonzero i
  then let r := relatively tt in
       Estimate i (meet absolute (r * i)) (meet r (absolute / i))
  else Estimate i absolute whole.

Definition invertible (e : estimate) : bool :=
  if nonzero (range e) then positive (one + relative e) else false.

Definition surely_positive (e : estimate) : bool := positive (range e) && invertible e.

Definition minus (a : estimate) : estimate :=
  match a with Estimate i absolute r => Estimate (- i) (- absolute) r | Data _ _ => a end.

Definition general_plus (a b : estimate) : estimate :=
  estimate_of (range a + range b) (error a + error b)
    (fun _ =>
       if positive (range a) && positive (range b) || negative (range a) && negative (range b)
       then hull (relative a) (relative b) else whole).

Definition as_data (e : estimate) : estimate :=
  match e with
  | Estimate i absolute _ =>
      if (depth i =? height i)%float then Data (magnitude i) (magnitude absolute) else e
  | Data _ _ => e
  end.

Definition plus (a b : estimate) : estimate :=
  match as_data a, as_data b with
  | Data s1 e1, Data s2 e2 => Data (up (s1 + s2)) (up (e1 + e2))
  | _, _ => general_plus a b
  end.

Definition general_times (a b : estimate) : estimate :=
  estimate_of (range a * range b) (range a * error b + error a * held b)
    (fun _ => relative a + relative b + relative a * relative b)%interval.

Definition data_times (s1 e1 : float) (b : estimate) : estimate :=
  let s2 := magnitude (range b) in let e2 := magnitude (error b) in
  Data (up (s1 * s2)) (up (up (s1 * e2) + up (e1 * up (s2 + e2)))).

Definition times (a b : estimate) : estimate :=
  match a, b with
  | Data s e, _ => data_times s e b
  | _, Data s e => data_times s e a
  | _, _ => general_times a b
  end.

Definition reciprocal (a : estimate) : estimate :=
  if invertible a
  then estimate_of (/ range a) whole (fun _ => - relative a / (one + relative a))%interval
  else unknown.

Definition square_root (a : estimate) : estimate :=
  if surely_positive a
  then estimate_of (root (range a)) whole (fun _ => spread (relative a))
  else unknown.

(** For a function that does not increase distances. *)
Definition gently (image : interval -> interval) (a : estimate) : estimate :=
  estimate_of (image (range a)) (spread (error a)) (fun _ => whole).

Definition size (i : interval) : interval :=
  if positive i then i else if negative i then - i else Interval 0 (magnitude i).

(** For [Rmin] and [Rmax]. *)
Definition either (a b : estimate) : estimate :=
  estimate_of (hull (range a) (range b)) (hull (error a) (error b)) (fun _ => whole).

(** All that lies between the exact value and the machine's. *)
Definition reach (e : estimate) : interval := hull (range e) (held e).

Definition exp_of (a : estimate) : estimate :=
  estimate_of (exponential (range a)) whole
    (fun _ => spread (exponential (spread (error a)) * error a)).

Definition log_of (a : estimate) : estimate :=
  if surely_positive a
  then estimate_of (logarithm (range a)) (spread (relative a / hull one (one + relative a)))
         (fun _ => whole)
  else unknown.

Definition power_of (a : estimate) (n : nat) : estimate := Nat.iter n (times a) (errorless one).

(** * Soundness *)

Lemma unknown_sound x z : near unknown x z.
Proof. split; [|split; [|intros _]]; apply whole_sound. Qed.

Lemma errorless_sound i x : contains i x -> near (errorless i) x x.
Proof.
  intros member. split; [assumption|].
  split; [|intros _]; apply (contains_equal _ _ _ zero_sound); lra.
Qed.

Lemma near_data size error x z :
  near (Data size error) x z <-> upper size (Rabs x) /\ upper error (Rabs (z - x)).
Proof. unfold near; cbn. intuition auto using around_sound, around_elim, whole_sound. Qed.

Lemma add_sizes a b x y : upper a (Rabs x) -> upper b (Rabs y) -> upper (up (a + b)) (Rabs (x + y)).
Proof.
  intros left right. exact (upper_weaken _ _ _ (add_sound _ _ _ _ left right) (Rabs_triang x y)).
Qed.

Lemma multiply_sizes a b x y : upper a (Rabs x) -> upper b (Rabs y) ->
  upper (up (a * b)) (Rabs (x * y)).
Proof. rewrite Rabs_mult. apply mul_sound; apply Rabs_pos. Qed.

Lemma held_sound e x z : near e x z -> contains (held e) z.
Proof. intros (? & ? & _). unfold held. enclose_equal. ring. Qed.

Lemma reach_sound e x z : near e x z -> contains (reach e) x /\ contains (reach e) z.
Proof.
  intros close. split; apply (hull_sound _ _ _ _ _ (proj1 close) (held_sound _ _ _ close)); lra.
Qed.

Lemma estimate_of_sound i absolute relatively x z :
  contains i x -> contains absolute (z - x) -> (x <> 0 -> contains (relatively tt) ((z - x) / x)) ->
  near (estimate_of i absolute relatively) x z.
Proof.
  intros member close proportion. unfold estimate_of. destruct (nonzero i) eqn:apart.
  - apply (nonzero_sound _ _ member) in apart. specialize (proportion apart).
    split; [assumption|].
    split; [|intros _]; apply meet_sound; try assumption; enclose_equal; now field.
  - do 2 (split; [assumption|]). intros _. apply whole_sound.
Qed.

Lemma invertible_sound e x z : near e x z -> invertible e = true -> x <> 0 /\ 0 < z / x.
Proof.
  intros (member & _ & proportion). unfold invertible.
  destruct (nonzero _) eqn:apart; [|discriminate].
  apply (nonzero_sound _ _ member) in apart. specialize (proportion apart). intros same_sign.
  split; [assumption|]. refine (positive_sound _ _ _ same_sign). enclose_equal. now field.
Qed.

Lemma invertible_nonzero e x z : near e x z -> invertible e = true -> x <> 0 /\ z <> 0.
Proof. intros close [? ?]%(invertible_sound _ _ _ close). split; [assumption | intros ->; lra]. Qed.

Lemma surely_positive_sound e x z : near e x z -> surely_positive e = true -> 0 < x /\ 0 < z.
Proof.
  intros close
    [?%(positive_sound _ _ (proj1 close)) [? ?]%(invertible_sound _ _ _ close)]%andb_prop.
  split; [assumption|]. replace z with (z / x * x) by now field. now apply Rmult_lt_0_compat.
Qed.

Lemma minus_sound a x z : near a x z -> near (minus a) (- x) (- z).
Proof.
  intros (? & ? & proportion).
  enough (near (Estimate (- range a) (- error a) (relative a)) (- x) (- z)) by now destruct a.
  split; [|split]; cbn [range error relative].
  - enclose.
  - enclose_equal. ring.
  - intros apart. eapply contains_equal; [apply proportion | field]; lra.
Qed.

Lemma general_plus_sound a b x y z t :
  near a x z -> near b y t -> near (general_plus a b) (x + y) (z + t).
Proof.
  intros (first & ? & left) (second & ? & right).
  apply estimate_of_sound; [enclose | enclose_equal; ring |].
  intros _. destruct (_ || _) eqn:signs; [|apply whole_sound].
  assert (alike : 0 < x /\ 0 < y \/ x < 0 /\ y < 0)
    by (apply orb_prop in signs as [[]%andb_prop|[]%andb_prop];
        eauto 6 using positive_sound, negative_sound).
  eapply hull_sound; [apply left; lra | apply right; lra |].
  set (d := (z - x) / x). set (e := (t - y) / y). set (share := x / (x + y)).
  replace (_ / (x + y)) with (share * d + (1 - share) * e) by (unfold d, e, share; field; lra).
  assert (whole : share * (x + y) = x) by (unfold share; field; lra).
  assert (0 <= share <= 1) by (destruct alike; nra). destruct (Rle_dec d e); [left | right]; nra.
Qed.

Lemma as_data_sound e x z : near e x z -> near (as_data e) x z.
Proof.
  destruct e; cbn [as_data]; [destruct (_ =? _)%float|]; try easy.
  intros (? & ? & _). apply near_data. auto using magnitude_sound.
Qed.

Lemma plus_sound a b x y z t : near a x z -> near b y t -> near (plus a b) (x + y) (z + t).
Proof.
  intros first second. generalize (as_data_sound _ _ _ first), (as_data_sound _ _ _ second).
  unfold plus.
  destruct (as_data a), (as_data b); auto using general_plus_sound.
  intros []%near_data []%near_data. apply near_data.
  replace (z + t - (x + y)) with (z - x + (t - y)) by ring. auto using add_sizes.
Qed.

Lemma general_times_sound a b x y z t :
  near a x z -> near b y t -> near (general_times a b) (x * y) (z * t).
Proof.
  intros (? & ? & left) close. pose proof (held_sound _ _ _ close).
  destruct close as (? & ? & right).
  apply estimate_of_sound; [enclose | enclose_equal; ring |].
  intros [apart apart']%Rmult_neq_0_reg. specialize (left apart). specialize (right apart').
  enclose_equal. now field.
Qed.

Lemma data_times_sound s e b x y z t : near (Data s e) x z -> near b y t ->
  near (data_times s e b) (x * y) (z * t).
Proof.
  intros []%near_data (?%magnitude_sound & ?%magnitude_sound & _). apply near_data.
  replace (z * t - x * y) with (x * (t - y) + (z - x) * (y + (t - y))) by ring.
  auto 6 using add_sizes, multiply_sizes.
Qed.

Lemma times_sound a b x y z t : near a x z -> near b y t -> near (times a b) (x * y) (z * t).
Proof.
  intros first second.
  destruct a; [destruct b|]; cbn [times]; auto using general_times_sound, data_times_sound.
  rewrite (Rmult_comm x), (Rmult_comm z). now apply data_times_sound.
Qed.

Lemma reciprocal_sound a x z : near a x z -> near (reciprocal a) (/ x) (/ z).
Proof.
  intros close. unfold reciprocal. destruct (invertible a) eqn:test; [|apply unknown_sound].
  destruct (invertible_nonzero _ _ _ close test) as [apart ?].
  destruct close as (? & _ & proportion).
  specialize (proportion apart). apply estimate_of_sound; [enclose..|]. intros _. enclose_equal.
  field. lra.
Qed.

Lemma square_root_sound a x z : near a x z -> near (square_root a) (R_sqrt.sqrt x) (R_sqrt.sqrt z).
Proof.
  intros close. unfold square_root. destruct (surely_positive a) eqn:test; [|apply unknown_sound].
  destruct (surely_positive_sound _ _ _ close test) as [above above'].
  destruct close as (? & _ & proportion).
  apply estimate_of_sound; [enclose..|]. intros _. eapply spread_sound; [apply proportion; lra|].
  rewrite <- (sqrt_sqrt x) at 3 4 by lra. rewrite <- (sqrt_sqrt z) at 2 by lra.
  apply sqrt_lt_R0 in above, above'.
  set (r := R_sqrt.sqrt x) in *. set (s := R_sqrt.sqrt z) in *.
  replace ((s * s - r * r) / (r * r)) with ((s - r) / r * (1 + s / r)) by (field; lra).
  pose proof (Rdiv_lt_0_compat s r above' above). pose proof (Rabs_pos ((s - r) / r)).
  rewrite (Rabs_mult _ (1 + _)), (Rabs_pos_eq (1 + _)); nra.
Qed.

Lemma gently_sound f image a x z :
  (forall i y, contains i y -> contains (image i) (f y)) ->
  (forall u v, Rabs (f v - f u) <= Rabs (v - u)) -> near a x z ->
  near (gently image a) (f x) (f z).
Proof.
  intros encloses gentle (? & ? & _).
  apply estimate_of_sound; eauto using spread_sound, whole_sound.
Qed.

Lemma size_sound i x : contains i x -> contains (size i) (Rabs x).
Proof.
  intros member. unfold size. destruct (positive i) eqn:above; [|destruct (negative i) eqn:below].
  - apply (positive_sound _ _ member) in above. now rewrite Rabs_pos_eq by lra.
  - apply (negative_sound _ _ member) in below. rewrite Rabs_left by assumption. enclose.
  - split; [|now apply magnitude_sound]. intros _. cbn [depth]. rewrite real_0.
    pose proof (Rabs_pos x). lra.
Qed.

Lemma either_sound f a b x y z t : f = Rmin \/ f = Rmax -> near a x z -> near b y t ->
  near (either a b) (f x y) (f z t).
Proof.
  intros which (? & ? & _) (? & ? & _).
  apply estimate_of_sound; [| |intros _; apply whole_sound]; (eapply hull_sound; [eassumption..|]);
    destruct which as [-> | ->]; unfold Rmin, Rmax; repeat destruct (Rle_dec _ _); lra.
Qed.

Lemma exp_of_sound a x z : near a x z -> near (exp_of a) (exp x) (exp z).
Proof.
  intros (member & close & _).
  apply estimate_of_sound; [now apply exponential_sound | apply whole_sound |]. intros apart.
  destruct (MVT_abs exp exp 0 (z - x)) as (c & mean & between);
    [intros; apply derivable_pt_lim_exp|].
  apply spread_sound with (exp c * (z - x)).
  - apply product_sound; [|assumption]. apply exponential_sound, (spread_sound _ _ _ close).
    unfold Rmin, Rmax in between. destruct (Rle_dec _ _); split_Rabs; lra.
  - rewrite Rminus_0_r, <- Rabs_mult, exp_0 in mean. rewrite <- mean. right. f_equal.
    unfold Rminus. rewrite exp_plus, exp_Ropp. now field.
Qed.

Lemma log_of_sound a x z : near a x z -> near (log_of a) (ln x) (ln z).
Proof.
  intros close. unfold log_of. destruct (surely_positive a) eqn:test; [|apply unknown_sound].
  destruct (surely_positive_sound _ _ _ close test) as [above above'].
  destruct close as (? & _ & proportion).
  specialize (proportion ltac:(lra)).
  apply estimate_of_sound; [now apply logarithm_sound | | intros _; apply whole_sound].
  pose proof (Rdiv_lt_0_compat z x above' above).
  assert (ratio : (z - x) / x = z / x - 1) by (field; lra).
  destruct (MVT_abs ln Rinv 1 (z / x)) as (c & mean & between); unfold Rmin, Rmax in *.
  { intros c between. apply derivable_pt_lim_ln. destruct (Rle_dec _ _); lra. }
  apply spread_sound with ((z - x) / x * / c).
  - apply product_sound, inverse_sound; [assumption|]. eapply hull_sound; [enclose | enclose |].
    destruct (Rle_dec _ _); lra.
  - rewrite ratio, Rabs_mult, Rmult_comm, <- mean, ln_1. right. f_equal. unfold Rdiv.
    rewrite ln_mult, ln_Rinv by auto using Rinv_0_lt_compat. ring.
Qed.

Lemma power_of_sound a x z n : near a x z -> near (power_of a n) (x ^ n) (z ^ n).
Proof.
  intros close. induction n; [exact (errorless_sound _ _ one_sound) | now apply times_sound].
Qed.

Arguments minus : simpl never. Arguments plus : simpl never. Arguments times : simpl never.

(** Proves [near e x z] where the three have the same form. *)
Ltac follow :=
  unfold Rminus, Rdiv;
  repeat lazymatch goal with
  | |- near (minus _) _ _ => apply minus_sound
  | |- near (plus _ _) _ _ => apply plus_sound
  | |- near (times _ _) _ _ => apply times_sound
  | |- near (reciprocal _) _ _ => apply reciprocal_sound
  | |- near (square_root _) _ _ => apply square_root_sound
  | |- near (exp_of _) _ _ => apply exp_of_sound
  | |- near (log_of _) _ _ => apply log_of_sound
  | |- near (power_of _ _) _ _ => apply power_of_sound
  | |- near (gently sine _) _ _ => apply (gently_sound sin _ _ _ _ sine_sound sin_gentle)
  | |- near (gently cosine _) _ _ => apply (gently_sound cos _ _ _ _ cosine_sound cos_gentle)
  | |- near (gently arc_tangent _) _ _ =>
      apply (gently_sound atan _ _ _ _ arc_tangent_sound atan_gentle)
  | |- near (gently size _) _ _ =>
      apply (gently_sound Rabs _ _ _ _ size_sound (fun u v => Rabs_triang_inv2 v u))
  | |- near (errorless half) _ _ => exact (errorless_sound _ _ half_sound)
  | |- near (errorless half_pi) _ _ => exact (errorless_sound _ _ half_pi_sound)
  | |- near (errorless _) _ _ => apply errorless_sound; enclose
  | |- _ => eassumption
  end.
